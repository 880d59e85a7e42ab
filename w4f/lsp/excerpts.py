"""Small specs that are cut from the one being typed.

Each rule is compiled and run apart from the others where that gives the same value. So a faulty or slow rule hides no
other's value, and a keystroke costs only the rule that it changes. Many new rules are first tried in batches, since
most of the time for a small spec is the same whatever it holds.
"""

from __future__ import annotations

import os
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..compiler.formats import format_of, page_reads
from ..compiler.names import python_name
from ..hel import nodes as n
from ..hel.diagnostics import Source
from ..proof.saved import folder_of

# For each format, a rule that has its pages opened with all that any other rule may ask for.
_STAND_INS = {"html": "value = p.comments;", "xml": "value = xml.comments;", "json": 'value = json "a";'}
# A larger batch saves little more, and one faulty rule has all of its batch run again one by one.
_BATCH_RULES = 20


class KindPages(NamedTuple):
    """The saved pages of one kind. `frame` is a spec of only the options and kinds; `stamp` is the files' state."""

    spec: Path
    frame: str
    kind: str
    stamp: int


class Excerpt(NamedTuple):
    """A spec that gives the value of one `rule` on some pages."""

    pages: KindPages
    text: str
    rule: str


class Batch(NamedTuple):
    """A spec that gives the values of several excerpts at once, if none of them fails."""

    text: str
    excerpts: tuple[Excerpt, ...]


def stamp(spec: Path) -> int:
    """A number that changes when a saved page is added, changed or removed."""
    return hash(frozenset(_file_states(os.fspath(folder_of(spec)), levels=2)))


def _file_states(folder: str, levels: int) -> Iterator[tuple[str, int, int, int]]:
    with suppress(OSError):
        for entry in list(os.scandir(folder)):
            if entry.is_file():
                state = entry.stat()
                yield entry.path, state.st_size, state.st_mtime_ns, state.st_ctime_ns
            elif levels > 1:
                yield from _file_states(entry.path, levels - 1)


class Excerpts:
    """Cuts the excerpts of one version of a spec."""

    def __init__(self, path: Path, source: Source, spec: n.Spec) -> None:
        self._path, self.stamp = path, stamp(path)
        self._formats = {kind.title: format_of(kind.rules) for kind in spec.kinds}
        self._quote = source.quote
        # The excerpts that have been cut, by the `id` of their rules.
        self._cut: dict[int, Excerpt] = {}
        self._options = _section("OPTIONS", map(source.quote, spec.options))
        self._frame = self._options + "".join(map(self._stand_in, self._formats))
        self._whole = self._options + _section("RETRIEVAL_RULES", map(source.quote, spec.retrieval))
        for kind in spec.kinds:
            self._whole += self._kind(kind.title, kind.rules) if kind.rules else self._stand_in(kind.title)

    def pages(self, kind: n.KindBlock) -> KindPages:
        return KindPages(self._path, self._frame, python_name(kind.title), self.stamp)

    def of(self, kind: n.KindBlock, rule: n.Field) -> Excerpt:
        assert rule.name is not None
        if id(rule) not in self._cut:
            self._cut[id(rule)] = Excerpt(self.pages(kind), self._text(kind, [rule]), rule.name.text)
        return self._cut[id(rule)]

    def batches(self, kind: n.KindBlock, known: Container[Excerpt]) -> Iterator[Batch]:
        """The kind's rules that are not `known`, in written order. Those that need the whole spec come last."""
        new = [rule for rule in kind.rules if self.of(kind, rule) not in known]
        apart = [rule for rule in new if self.of(kind, rule).text != self._whole]
        for at in range(0, len(apart), _BATCH_RULES):
            rules = apart[at : at + _BATCH_RULES]
            yield Batch(self._text(kind, rules), tuple(self.of(kind, rule) for rule in rules))
        if others := tuple(each for rule in new if (each := self.of(kind, rule)).text == self._whole):
            yield Batch(self._whole, others)

    def _text(self, kind: n.KindBlock, rules: Sequence[n.Field]) -> str:
        nodes = [node for rule in rules for node in n.walk(rule)]
        linked = {node.name for node in nodes if isinstance(node, n.Type)}
        page_format = self._formats[kind.title]
        # Paging ends where the kind's lists are empty, and a rule that does not read the page cannot tell its format.
        calls = any(isinstance(node, n.CallExpression) for node in nodes)
        pages_json = page_format == "json" and kind.title in linked
        if calls or pages_json or (page_format != "html" and not all(any(page_reads(rule)) for rule in rules)):
            return self._whole
        others = "".join(self._stand_in(title) for title in self._formats if title in linked - {kind.title})
        return self._options + self._kind(kind.title, rules) + others

    def _kind(self, title: str, rules: Iterable[n.Field]) -> str:
        return _section(f"EXTRACTION_RULES {title}", map(self._quote, rules))

    def _stand_in(self, title: str) -> str:
        return _section(f"EXTRACTION_RULES {title}", [_STAND_INS[self._formats[title]]])


def _section(heading: str, statements: Iterable[str]) -> str:
    return f"{heading} {{ {' '.join(statements)} }}\n"
