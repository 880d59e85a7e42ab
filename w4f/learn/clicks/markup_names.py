"""The names that a page's classes, ids and other attributes give its elements."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ...runtime.engines import Node
from .. import naming
from ..pages.page_index import PageIndex
from ..pages.selectors import STYLE_WORDS, is_presentational, looks_generated
from ..pages.texts import QUALIFIERS, words

# The usual names of fields and of records. One of these in a class says more than the rest of it.
FIELD_WORDS = words(
    "title name headline subtitle author byline creator publisher brand company category genre tag price amount "
    "currency salary date time year duration description summary excerpt snippet caption rating score availability "
    "stock quantity unit sku isbn address location city country phone email website ingredient instruction direction "
    "step method serving"
)
RECORD_WORDS = words(
    "product article post story book film movie quote review comment job offer listing result event recipe step "
    "ingredient instruction thread topic discussion question member person course hotel store slide"
)
# What a class says of an element's place in the layout, or of its being part of something.
_FILLER_WORDS = STYLE_WORDS | words(
    "area atom base body breadcrumb button card carousel cell content crumb data detail display dropdown element entry "
    "external field footer group header holder icon image img info inside item js label larger link list main media "
    "menu meta nav page panel paragraph photo pod primary scroller secondary section sep single slider smaller "
    "spacing text thumb thumbnail tile txt unstyled value vcard widget wp alt gradient none scroll with"
)
# These fillers are also run together with another word, as in `smalltext`.
_FILLER_ENDINGS = ("border", "box", "head", "label", "nav", "text", "texts", "wrap", "wrapper")
_SHORT_FORMS = {"desc": "description", "qty": "quantity", "tel": "phone", "telephone": "phone"}
_ATTRIBUTES = ("itemprop", "class", "id", "data-testid")
# A class of more words is a path through the page's components.
_MAX_WORDS = 3
_SHORTEST_WORD = 3
# So many elements of a class show whether it has one place in the page.
_MAX_COMPARED = 30


def identifiers(index: PageIndex, elements: Sequence[Node]) -> list[list[str]]:
    """The words of each name that the page's author gave these elements."""
    return [_parts(name) for each in elements for name in _names(index, each)]


def known_names(index: PageIndex, elements: Sequence[Node]) -> list[str]:
    """The usual names of fields in the markup, with what qualifies them: `old_price` for `tile-old-price-box`."""
    kept = (
        [word for word in parts if words(word) & (FIELD_WORDS | QUALIFIERS)] for parts in identifiers(index, elements)
    )
    return [_joined(parts) for parts in kept if words(" ".join(parts)) & FIELD_WORDS]


def plain_names(index: PageIndex, elements: Sequence[Node]) -> Iterator[str]:
    """The other names in the markup that may say what a value is."""
    for element in elements:
        for name in _names(index, element):
            if (plain := plain_name(_parts(name))) and not is_presentational(name) and _has_one_place(index, name):
                yield plain


def plain_name(parts: list[str]) -> str:
    """An identifier without its prefix and its words for the layout, unless it is long or about the looks."""
    is_style = any(words(word) & STYLE_WORDS for word in parts[:-1])
    kept = list(filter(_is_telling, parts))
    return "_".join(kept) if len(parts) <= _MAX_WORDS and not is_style and all(map(str.isalpha, kept)) else ""


def _names(index: PageIndex, element: Node) -> list[str]:
    values = (index.dom.attr(element, attribute) or "" for attribute in _ATTRIBUTES)
    return [name for value in values for name in value.split() if not looks_generated(name)]


def _parts(name: str) -> list[str]:
    return [_SHORT_FORMS.get(word, word) for word in naming.field_name(name).split("_")]


def _joined(parts: list[str]) -> str:
    """An author's name is the `author`."""
    return "_".join(dict.fromkeys(parts)).removesuffix("_name")


def _is_telling(word: str) -> bool:
    """Whether a word can be spoken, and is about neither the layout nor the whole record. `reviews` is a value."""
    is_spoken = len(word) >= _SHORTEST_WORD and (not word.isascii() or bool(re.search("[aeiouy]", word)))
    is_filler = bool(words(word) & _FILLER_WORDS) or word.endswith(_FILLER_ENDINGS)
    return is_spoken and not is_filler and word not in RECORD_WORDS


def _has_one_place(index: PageIndex, name: str) -> bool:
    """Whether a class is on one sort of element. One that gives a colour or a size is on all sorts."""
    found = index.select(index.page.top, f".{name}") if re.fullmatch(r"[A-Za-z][\w-]*", name) else []
    return len({(index.dom.tag(each), index.dom.tag(index.dom.parent(each))) for each in found[:_MAX_COMPARED]}) <= 1
