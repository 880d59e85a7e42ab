"""The classes, labels and headers that the saved pages have. This runs in the worker."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple, TypeAlias

from ..compiler import compile_tracer
from ..hel.diagnostics import Source, SpecError
from ..nsl.errors import ExtractionError
from ..proof.glimpses import glimpse, shorten
from ..runtime.engines import CODE_TAGS, Node
from ..runtime.engines.readable import fold
from ..runtime.extract import labels, tables
from ..runtime.extract.trace import Event
from ..runtime.page import Page
from .evaluation import open_pages
from .excerpts import KindPages

# An editor shows a dozen at a time, and asks again as more is typed.
_MAX_WORDS = 200
# Records are alike, so the first tell what the rest have.
_MAX_STARTS = 200
_LONGEST_LABEL = 60
_SAMPLE_WIDTH = 40
_LABEL_TAGS = frozenset({"th", "dt", "label", "b", "strong"})
# The nodes that a step goes from, each with the page or the fragment that it is in.
Starts: TypeAlias = list[tuple[Page, Node]]


class Probe(NamedTuple):
    """A spec whose step at `offset` starts from the same nodes as the one that is being typed."""

    text: str
    offset: int


class Question(NamedTuple):
    """In the string of this `step`, `before` is followed by the word of which `typed` is there so far."""

    step: str
    before: str
    typed: str
    probe: Probe | None


def find(which: KindPages, question: Question) -> list[tuple[str, str]]:
    """Each word with a sample of what it finds. Those that more pages have come first."""
    samples: dict[str, str] = {}
    pages: Counter[str] = Counter()
    tracer = None
    with suppress(SpecError):
        tracer = compile_tracer(Source(question.probe.text)) if question.probe else None
    for page in open_pages(which).pages.values():
        if page.format == "json":
            continue
        with suppress(ExtractionError):
            starts = [(page, page.top)]
            if tracer and question.probe:
                starts = _starts(page, tracer(page)[1].events, question.probe.offset) or starts
            for word, sample in islice(FINDERS[question.step](starts, question), _MAX_WORDS):
                samples.setdefault(word, sample)
                pages[word] += 1
    return [(word, samples[word]) for word, _ in pages.most_common(_MAX_WORDS)]


def _starts(page: Page, events: list[Event], offset: int) -> Starts:
    own = (each for each in events if each.site.start == offset and each.offered is not None)
    return [(each.fragment or page, each.given) for each in islice(own, _MAX_STARTS)]


def _fits(typed: str, word: str) -> bool:
    """Whether the word has the typed letters in their order, as editors match."""
    letters = iter(word.casefold())
    return all(letter in letters for letter in typed.casefold())


def _selectors(starts: Starts, question: Question) -> Iterator[tuple[str, str]]:
    """The classes, ids and tags of the elements that the selector so far leaves to choose from."""
    before = re.sub(r"\[[^\]]*\]|\([^()]*\)", lambda part: "x" * len(part[0]), question.before)
    if "[" in before or before.endswith(":"):
        return
    so_far = question.before[max(before.rfind(","), before.rfind("(")) + 1 :].lstrip()
    is_new_element = not so_far or so_far[-1] in " >+~"
    marks = (question.typed[0],) if question.typed.startswith((".", "#")) else (".", "#", "")
    counts: Counter[tuple[str, str]] = Counter()
    first: dict[tuple[str, str], tuple[Page, Node]] = {}
    for page, start in starts:
        with suppress(ValueError):
            for element in page.dom.select(start, f"{so_far}*" if is_new_element else so_far):
                names = [(".", name) for name in re.findall(r"[^ \t\n\f\r]+", page.dom.attr(element, "class") or "")]
                names += [("#", page.dom.attr(element, "id") or ""), ("", page.dom.tag(element))]
                counts.update(names)
                for marked in names:
                    first.setdefault(marked, (page, element))
    for mark in marks if is_new_element else filter(None, marks):
        found = [name for own_mark, name in counts if own_mark == mark and name]
        for name in sorted(found, key=lambda name: question.typed.lstrip(".#") not in name):
            if _fits(question.typed, word := mark + _css_identifier(name)):
                yield word, f"{counts[mark, name]}× {glimpse(*first[mark, name])}"


def _css_identifier(name: str) -> str:
    """A name as a selector writes it, by the rules of CSSOM."""
    name = re.sub(r"[^\w\x80-\U0010ffff\x00-\x1f\x7f-]|^-\Z", r"\\\g<0>", name)
    return re.sub(r"[\x00-\x1f\x7f]|^[0-9]|(?<=^-)[0-9]", lambda found: f"\\{ord(found[0]):x} ", name)


def _labels(starts: Starts, question: Question) -> Iterator[tuple[str, str]]:
    """The short texts that `after` finds a value for. Those that look like labels come first."""
    candidates = []
    for page, start in starts:
        for node in page.dom.texts(start):
            parent = page.dom.parent(node)
            if page.dom.tag(parent) not in CODE_TAGS and not (raw := page.dom.raw(node)).isspace():
                text = fold(raw)
                if len(text) <= _LONGEST_LABEL and re.search(r"[^\W\d]", text) and _fits(question.typed, text):
                    has_colon = text.endswith(labels.COLONS)
                    is_marked = has_colon or page.dom.tag(parent) in _LABEL_TAGS
                    candidates.append((not is_marked, page, parent, text[:-1].rstrip() if has_colon else text))
    seen = set()
    for _, page, parent, label in sorted(candidates, key=lambda each: each[0]):
        key = labels.key(label)
        if key not in seen and (value := next(labels.after(page, parent, key, None), None)) is not None:
            seen.add(key)
            yield label, shorten(labels.text(page, value), _SAMPLE_WIDTH)


def _headers(starts: Starts, question: Question) -> Iterator[tuple[str, str]]:
    """The names of the columns of the rows' tables, or of all the tables below what is no row."""
    found: dict[tables.Table, Page] = {}
    for page, start in starts:
        for row in [start] if page.dom.tag(start) == "tr" else page.dom.descendants(start, "tr"):
            found.setdefault(tables.table_of(page, row), page)
    seen = set()
    for table, page in found.items():
        body = table.rows()[len(table.header()) :]
        cells = table.slots(body[0]) if body else ()
        for at, names in enumerate(table.names()):
            if names and names[-1] and names[-1] not in seen and _fits(question.typed, names[-1]):
                seen.add(names[-1])
                cell = cells[at] if at < len(cells) else None
                yield names[-1], "" if cell is None else shorten(page.dom.text(cell), _SAMPLE_WIDTH)


FINDERS: dict[str, Callable[[Starts, Question], Iterator[tuple[str, str]]]] = {
    "css": _selectors,
    "after": _labels,
    "cell": _headers,
}
