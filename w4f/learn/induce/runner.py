"""Runs candidate rules. They are compiled many to a spec, so what is judged is what the user's wrapper will do."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ...compiler import compile_tracer, compile_wrapper
from ...hel.diagnostics import Source, SpecError
from ...nsl.errors import ExtractionError
from ...nsl.strings import leaves
from ...runtime.engines import Node
from ...runtime.extract.trace import Trace
from ..pages.page_index import Scope, Sheet

# A value that costs nothing to read, for when only a path's nodes matter.
PROBE = ".getAttr(id)"


class Outcome(NamedTuple):
    """What a rule gave in one scope. `nodes` are those whose value was read; only a traced run knows them."""

    result: Any
    nodes: Sequence[Node] = ()

    @property
    def values(self) -> list[str]:
        return [text for text in leaves(self.result) if text]

    @property
    def has_gaps(self) -> bool:
        return isinstance(self.result, list) and not all(isinstance(item, str) for item in self.result)


Outcomes = dict[Scope, Outcome]


@dataclass(frozen=True)
class Bench:
    """Some pages, and the paths that lead from a page to the records in which rules are tried, outermost first."""

    sheets: tuple[Sheet, ...]
    context: tuple[str, ...] = ()

    def inside(self, path: str) -> Bench:
        return Bench(self.sheets, (*self.context, path))

    @cached_property
    def scopes(self) -> list[Scope]:
        if not self.context:
            return [sheet.scope for sheet in self.sheets]
        source = self._source([PROBE])
        trace, start = compile_tracer(source), source.text.rindex(PROBE)
        return [
            Scope(sheet, event.given, event.position[1:-1])
            for sheet in self.sheets
            for event in trace(sheet.page)[1].events
            if event.site.start == start and event.given in sheet.number
        ]

    def scope_of(self, sheet: Sheet, node: Node) -> Scope | None:
        """The scope that a node stands in, or else the record that it follows as a sibling or inside one."""
        for scope in reversed(self.scopes):
            if scope.sheet is sheet and sheet.number[scope.node] <= sheet.number[node]:
                return scope if scope.is_page or sheet.holds(sheet.dom.parent(scope.node), node) else None
        return None

    def run(self, rules: Sequence[str], *, traced: bool = False) -> dict[str, Outcomes]:
        """Each rule's outcome in each scope. A rule that is wrong, or fails on a page, is left out."""
        rules = list(dict.fromkeys(rules))
        try:
            return self._run(rules, traced) if rules else {}
        except (SpecError, ExtractionError):
            if len(rules) == 1:
                return {}
        half = len(rules) // 2
        return self.run(rules[:half], traced=traced) | self.run(rules[half:], traced=traced)

    def _run(self, rules: list[str], traced: bool) -> dict[str, Outcomes]:
        source = self._source(rules)
        strings: dict[Sheet, Any] = {}
        nodes: dict[tuple[Sheet, tuple[int, ...]], list[Node]] = defaultdict(list)
        if traced:
            tracer = compile_tracer(source)
            for sheet in self.sheets:
                strings[sheet], trace = tracer(sheet.page)
                depths = {len(scope.position) for scope in self.scopes if scope.sheet is sheet}
                for position, node in readings(trace, sheet):
                    inner = position[1:] if self.context else position
                    for depth in depths:
                        nodes[sheet, inner[: depth + 1]].append(node)
        else:
            wrapper = compile_wrapper(source)
            strings = {sheet: wrapper.strings(sheet.page, wrapper.default) for sheet in self.sheets}
        outcomes: dict[str, Outcomes] = {rule: {} for rule in rules}
        for scope in self.scopes:
            record = strings[scope.sheet]
            for at in (0, *scope.position) if self.context else ():
                record = record[at]
            for at, rule in enumerate(rules):
                outcomes[rule][scope] = Outcome(record[at], nodes.get((scope.sheet, (*scope.position, at)), ()))
        return outcomes

    def _source(self, rules: Sequence[str]) -> Source:
        fields = [f"r{at} = {rule}" for at, rule in enumerate(rules)]
        for depth, path in enumerate(reversed(self.context)):
            fields = [f"c{depth} = {path} ( {' # '.join(fields)} )"]
        return Source("EXTRACTION_RULES {\n" + "".join(f"{field};\n" for field in fields) + "}")


def readings(trace: Trace, sheet: Sheet) -> list[tuple[tuple[int, ...], Node]]:
    """Each node whose value a traced run read, with the position in the NSL that it was read for."""
    return [
        (event.position, event.given)
        for event in trace.events
        if event.offered is None and event.site.written.startswith(".") and event.given in sheet.number
    ]
