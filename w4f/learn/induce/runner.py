"""Runs candidate rules. Many are compiled into one spec, so they behave exactly as the user's wrapper will."""

from __future__ import annotations

import logging
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ...compiler import compile_tracer, compile_wrapper
from ...hel.diagnostics import Source, SpecError
from ...nsl.errors import ExtractionError
from ...nsl.strings import leaves
from ...runtime.engines import Node
from ...runtime.extract.trace import Trace
from ..pages.page_index import PageIndex, Scope

# A value that costs nothing to read, for when only a path's nodes matter.
PROBE = ".getAttr(id)"


class RuleResult(NamedTuple):
    """What a rule gave in one scope. `nodes` are those whose value was read; only a traced run knows them."""

    result: Any
    nodes: Sequence[Node] = ()

    @property
    def values(self) -> list[str]:
        return [text for text in leaves(self.result) if text]

    @property
    def has_gaps(self) -> bool:
        return isinstance(self.result, list) and not all(isinstance(item, str) for item in self.result)


RuleResults = dict[Scope, RuleResult]


@dataclass(frozen=True)
class RuleRunner:
    """Runs rules on some pages. `context` has the paths to the records in which they start, outermost first.

    Where the records are JSON, `items` are those of them that count. A runner in a sample of a long list has the runner
    in all of it as `whole`.
    """

    indexes: tuple[PageIndex, ...]
    context: tuple[str, ...] = ()
    items: tuple[Scope, ...] | None = None
    whole: RuleRunner | None = None

    @property
    def unsampled(self) -> RuleRunner:
        return self.whole or self

    def inside(self, path: str, items: tuple[Scope, ...] | None = None) -> RuleRunner:
        return RuleRunner(self.indexes, (*self.context, path), items)

    @cached_property
    def scopes(self) -> list[Scope]:
        if self.items is not None:
            return list(self.items)
        if not self.context:
            return [index.scope for index in self.indexes]
        source = self._source([PROBE])
        trace, start = compile_tracer(source), source.text.rindex(PROBE)
        with without_warnings():
            return [
                Scope(index, event.given, event.position[1:-1])
                for index in self.indexes
                for event in trace(index.page)[1].events
                if event.site.start == start and event.given in index.number
            ]

    def scope_of(self, index: PageIndex, node: Node) -> Scope | None:
        """The scope that a node stands in, or else the record that it follows as a sibling or inside one."""
        for scope in reversed(self.scopes):
            if scope.index is index and index.number[scope.node] <= index.number[node]:
                return scope if scope.is_page or index.contains(index.dom.parent(scope.node), node) else None
        return None

    def run(self, rules: Sequence[str], *, traced: bool = False) -> dict[str, RuleResults]:
        """Each rule's outcome in each scope. A rule that is wrong, or fails on a page, is left out."""
        rules = list(dict.fromkeys(rules))
        try:
            with without_warnings():
                return self._run(rules, traced) if rules else {}
        except (SpecError, ExtractionError):
            if len(rules) == 1:
                return {}
        half = len(rules) // 2
        return self.run(rules[:half], traced=traced) | self.run(rules[half:], traced=traced)

    def _run(self, rules: list[str], traced: bool) -> dict[str, RuleResults]:
        source = self._source(rules)
        strings: dict[PageIndex, Any] = {}
        nodes: dict[tuple[PageIndex, tuple[int, ...]], list[Node]] = defaultdict(list)
        if traced:
            tracer = compile_tracer(source)
            for index in self.indexes:
                strings[index], trace = tracer(index.page)
                depths = {len(scope.position) for scope in self.scopes if scope.index is index}
                for position, node in nodes_read(trace, index):
                    inner = position[1:] if self.context else position
                    for depth in depths:
                        nodes[index, inner[: depth + 1]].append(node)
        else:
            wrapper = compile_wrapper(source)
            strings = {index: wrapper.strings(index.page, wrapper.default) for index in self.indexes}
        results: dict[str, RuleResults] = {rule: {} for rule in rules}
        for scope in self.scopes:
            record = strings[scope.index]
            for at in (0, *scope.position) if self.context else ():
                record = record[at]
            for at, rule in enumerate(rules):
                results[rule][scope] = RuleResult(record[at], nodes.get((scope.index, (*scope.position, at)), ()))
        return results

    def _source(self, rules: Sequence[str]) -> Source:
        fields = [f"r{at} = {rule}" for at, rule in enumerate(rules)]
        for depth, path in enumerate(reversed(self.context)):
            fields = [f"c{depth} = {path} ( {' # '.join(fields)} )"]
        return Source("EXTRACTION_RULES {\n" + "".join(f"{field};\n" for field in fields) + "}")


@contextmanager
def without_warnings() -> Iterator[None]:
    """Drops this thread's warnings. Most rules that are tried are never shown, so a warning would only puzzle."""
    thread, logger = threading.get_ident(), logging.getLogger("w4f")

    def is_of_another_thread(record: logging.LogRecord) -> bool:
        return record.thread != thread

    logger.addFilter(is_of_another_thread)
    try:
        yield
    finally:
        logger.removeFilter(is_of_another_thread)


def nodes_read(trace: Trace, index: PageIndex) -> list[tuple[tuple[int, ...], Node]]:
    """Each node whose value a traced run read, with the position in the NSL that it was read for."""
    return [
        (event.position, event.given)
        for event in trace.events
        if event.offered is None and event.site.written.startswith(".") and event.given in index.number
    ]
