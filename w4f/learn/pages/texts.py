"""How texts are compared, and what kind of value a text is."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from ...runtime.engines import readable

# What a person cannot see or would not type: soft hyphens, zero-width and direction marks, and curly quotes.
INVISIBLE = readable.INVISIBLE + "\u200c\u200d"
_AS_TYPED = str.maketrans("‘’“”", "''\"\"", INVISIBLE)
_WORD = re.compile(r"[A-Z]+(?![^\W\d_A-Z])|[^\W\d_][^\W\d_A-Z]*")
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\.?"
_NUMBER = r"[-+−]?(?:\d[\d.,'’ ]*|[.,]\d+)"
CURRENCY = r"(?:[A-Z]{0,3} ?[$£¥€₠-₿]|USD|EUR|GBP|CHF|JPY|CAD|AUD|SEK|NOK|DKK|PLN|INR|kr\.?|zł|円|元)"
_TIME = r"(?:[T, ]+(?:at )?\d\d?:\d\d.{0,16})?"
_KINDS = {
    "address": r"(?:https?://|www\.|\.{0,2}/)\S+|[\w./-]+\.(?:html?|php|aspx?|jpe?g|png|gif|webp|svg|pdf)(?:\?\S*)?",
    "e-mail address": r"(?:mailto:)?[^\s@]+@[^\s@]+\.\w+",
    "date": rf"(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?([-/.])\d\d?\1\d\d(?:\d\d)?"
    rf"|(?i:(?:\w+,? )?(?:\d\d?\w{{0,2}}\.?[ -])?{_MONTH}[ -](?:\d\d?\w{{0,2}},? )?\d{{2,4}})){_TIME}",
    "price": rf"-?{CURRENCY} ?{_NUMBER}|{_NUMBER} ?{CURRENCY}",
    "percentage": rf"{_NUMBER} ?%",
    "code": r"\d{9,}X?|[+(]*\d+(?:[-() ]+\d+){2,}X?|\d{3,}-\d{4,}X?|(?=\S*\d\S*\d)(?=\S*[A-Za-z])[\w-]{8,}",
    "number": _NUMBER,
}
_KIND_TESTS = [(name, re.compile(pattern)) for name, pattern in _KINDS.items()]
FREE_KINDS = ("text", "long text")
_LONG = 200


def without_spaces(text: str) -> str:
    """A text without whitespace and invisible characters, and with straight quotes."""
    return "".join((text if text.isascii() else unicodedata.normalize("NFC", text).translate(_AS_TYPED)).split())


def alphanumeric(text: str) -> str:
    """The letters and digits of a text, in one case."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


@lru_cache(maxsize=8192)
def words(text: str) -> frozenset[str]:
    """The words of a text or of an identifier such as `lblListPrice`, in lower case and without a plural's s."""
    found = (word.casefold() for word in _WORD.findall(text))
    return frozenset(word.removesuffix("s") if len(word) > 3 else word for word in found if len(word) > 1)


# Users and sites call the same field by any word of a group.
_SYNONYMS = [
    words(group)
    for group in (
        "title name headline",
        "author byline creator",
        "price cost",
        "description summary",
        "image photo picture",
        "steps instructions directions method",
        "phone telephone tel",
        "stock availability",
    )
]


def with_synonyms(word: str) -> frozenset[str]:
    return next((group for group in _SYNONYMS if word in group), frozenset({word}))


# Words that make a value another one: the old price is not the price.
QUALIFIERS = words(
    "shipping delivery postage tax vat fee old was previous original rrp msrp saving discount total subtotal "
    "related similar recommended sponsored comment reply count footer"
)


@lru_cache(maxsize=8192)
def value_kind(text: str) -> str:
    """The kind of value that a text is, such as `price`, `date` or `text`."""
    if len(text) > _LONG:
        return "long text" if " " in text or not text.isascii() else "address"
    return next((name for name, test in _KIND_TESTS if test.fullmatch(text)), "text")


def text_shape(text: str) -> str:
    """A text with each number as 9 and each run of words as a, so that `6 ft 5 in` is `9a9a`."""
    numbers = re.sub(r"\d+(?:[.,]\d+)*", "9", text[:_LONG])
    return "".join(re.sub(r"[^\W\d]+(?:[-\s'’.]+[^\W\d]+)*", "a", numbers).split())


def is_truncated(text: str) -> bool:
    return text.endswith(("...", "…"))
