"""Says what each rule did on a page: every step with what it found, where it ran dry and what stands there instead."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..compiler import Checked
from ..hel import nodes as n
from ..hel.diagnostics import printable
from ..hel.printer import show
from ..nsl.errors import ExtractionError
from ..nsl.links import RequestText
from ..nsl.mapping import Mapper, Place
from ..nsl.plain import to_json
from ..nsl.strings import NSL, flatten
from ..runtime.extract.jsons import Deferred
from ..runtime.extract.trace import Event, Site
from ..runtime.page import Page
from ..runtime.wrapper import Kind, Wrapper
from . import instead
from .glimpses import count, glimpses, shorten

_STEP_WIDTH, _VALUE_WIDTH = 44, 110


class Outcome(NamedTuple):
    """What a step, a value or an operator found in all its `tries`, of which `dry` found nothing.

    `summary` says so in words, and `notes` say what stands there instead.
    """

    span: n.Span
    found: int
    tries: int
    dry: int
    summary: str
    notes: tuple[str, ...]


class ExplainedStep(NamedTuple):
    """A part of a rule as it is written. One without an `outcome` is a heading, such as a branch's name."""

    depth: int
    text: str
    outcome: Outcome | None = None


class ExplainedRule(NamedTuple):
    """`value` is the rule's NSL, unless the rules `stopped` before they had one. `str` gives the lines for a person."""

    name: str
    line: int
    steps: tuple[ExplainedStep, ...]
    value: NSL = None
    error: str | None = None
    stopped: bool = False
    note: str | None = None

    def __str__(self) -> str:
        lines = [f"{self.name} (line {self.line})", *_step_lines(self.steps)]
        if self.note:
            lines.append(f"  {self.note}")
        if not self.stopped:
            lines.append(f"  = {shorten(to_json(self.value), _VALUE_WIDTH)}")
        if self.error is not None:
            lines.append(f"  error: {self.error}")
        return "\n".join(map(printable, lines))


class Explanation(NamedTuple):
    """The rules that ran. `error` is why the page as a whole was refused after they had."""

    rules: tuple[ExplainedRule, ...]
    error: str | None = None

    @property
    def failed(self) -> bool:
        """Whether the page would raise an error."""
        return self.error is not None or any(rule.error is not None for rule in self.rules)

    @property
    def text(self) -> str:
        refusal = [] if self.error is None else [printable(f"error: {self.error}")]
        return "\n\n".join([*map(str, self.rules), *refusal])


def explain(checked: Checked, wrapper: Wrapper, kind: Kind, page: Page) -> Explanation:
    rules = next(each.rules for each in checked.kinds if each.schema.name == kind.schema.name)
    nsl: list[NSL] = []
    stopped = None
    try:
        nsl = wrapper.trace(page, kind)[0]
    except ExtractionError as error:
        stopped = str(error).removeprefix(f"{page.name}: ")
    by_rule: dict[int, dict[Site, list[Event]]] = {}
    for event in page.trace.events:
        by_rule.setdefault(event.position[0], {}).setdefault(event.site, []).append(event)
    mapper = Mapper(wrapper.classes, page.base, why_missing=page.trace.why_missing)

    explained: list[ExplainedRule] = []
    for at, (rule, field) in enumerate(zip(rules, kind.schema.fields, strict=True)):
        sites = by_rule.get(at, {})
        own = ExplainedRule(field.name, field.line, tuple(_steps(page, rule, sites)), stopped=stopped is not None)
        if stopped is None:
            own = own._replace(value=nsl[at])
            if nsl[at] is None and any(map(_counts_on, sites.values())):
                own = own._replace(note="the page's lists are empty, so the counting ends here")
            try:
                mapper.map(field.type, nsl[at], Place(field.name, (at,), field.line))
            except ExtractionError as error:
                own = own._replace(error=str(error))
        elif page.trace.position[:1] == (at,):
            return Explanation((*explained, own._replace(error=stopped)))
        explained.append(own)
    return Explanation(tuple(explained), stopped)


def _counts_on(events: list[Event]) -> bool:
    return any(isinstance(event.result, RequestText) and event.result.counts for event in events)


def _steps(page: Page, rule: n.Field, sites: dict[Site, list[Event]]) -> Iterator[ExplainedStep]:
    by_span = {n.Span(site.start, site.end): site for site in sites}
    rows: list[tuple[int, n.Node, Site | None]] = []
    for depth, part in reversed(list(_outline(rule.choice, 0))):
        # A heading is left out where nothing under it was tried.
        below = depth if part == n.Name("|") else depth + 1
        leads = isinstance(part, n.Name) and rows and rows[0][0] >= below and rows[0][1] != part
        if leads or part.span in by_span:
            rows.insert(0, (depth, part, None if leads else by_span[part.span]))
    for depth, part, site in rows:
        if site is None:
            yield ExplainedStep(depth, show(part))
        else:
            yield ExplainedStep(depth, site.written, _outcome(page, part, sites[site]))


def _step_lines(steps: Sequence[ExplainedStep]) -> Iterator[str]:
    titles = ["  " * (step.depth + 1) + step.text for step in steps]
    width = max((len(title) for title, step in zip(titles, steps, strict=True) if step.outcome), default=0)
    width = min(width, _STEP_WIDTH)
    for title, (depth, _, outcome) in zip(titles, steps, strict=True):
        if outcome is None or len(title) > width:
            yield title
            title = ""
        if outcome is not None:
            yield f"{title:<{width}}  {outcome.summary}"
            yield from ("  " * (depth + 3) + note for note in outcome.notes)


def _outline(node: n.Node, depth: int) -> Iterator[tuple[int, n.Node]]:
    """What can have a line of its own, in written order. A filter is part of its step's line."""
    if isinstance(node, n.Choice):
        for at, chain in enumerate(node.chains):
            if at > 0:
                yield depth, n.Name("|")
            yield from _outline(chain, depth)
    elif isinstance(node, n.Fork):
        for at, branch in enumerate(node.branches):
            yield depth, n.Name(f"# {branch.name.text if branch.name else at}")
            yield from _outline(branch.choice, depth + 1)
    elif isinstance(node, n.CallExpression):
        for argument in node.arguments:
            yield depth, n.Name(f"# {argument.name.text}")
            yield from _outline(argument.value, depth + 1)
        yield depth, node
    elif isinstance(node, n.Fragment):
        yield depth, n.Name("html")
        yield from _outline(node.chain, depth + 1)
    elif isinstance(node, n.Pattern):
        yield from _outline(node.context, depth) if node.context else ()
        yield depth, node.root
        for capture in n.captures(node.root):
            yield from _outline(capture.fork, depth) if capture.fork else ()
    elif isinstance(node, n.Chain | n.Path):
        # A chain that starts at the page is traced as one where it stands in a repetition.
        spans = {part.span for part in n.walk(node) if not isinstance(part, n.Chain | n.Path)}
        if isinstance(node, n.Chain) and node.span not in spans:
            yield depth, node
        for part in n.parts(node):
            yield from _outline(part, depth)
    else:
        yield depth, node


def _outcome(page: Page, part: n.Node, events: list[Event]) -> Outcome:
    first, dry = events[0], sum(event.dry for event in events)
    if first.offered is None:
        results = [text for event in events for text in _texts(event.result)]
        amount = count(len(results), "value")
    else:
        results = [node for event in events for node in event.result]
        amount = count(len(results), "node")
        if len(events) == 1 and (offered := len(first.candidates or ())) > len(results):
            amount += f" of {offered}"
    summary = f"{amount}: {glimpses(first.fragment or page, results)}"
    if dry == len(events):
        cause = first.why_dry().removeprefix(first.site.written + " ")
        summary = f"DRY: {cause}, in all {dry}" if dry > 1 else f"DRY: {cause}"
    elif dry:
        summary += f"; DRY in {dry} of {len(events)}"
    return Outcome(part.span, len(results), len(events), dry, summary, tuple(_notes(page, part, events)))


def _notes(page: Page, part: n.Node, events: list[Event]) -> Iterable[str]:
    fragment = events[0].fragment
    if events[0].pattern:
        return instead.near_misses(fragment or page, [event for event in events if event.fragment is fragment])
    # Of many records the first is often a heading, and the one in the middle more like the rest.
    dry = [event for event in events if event.dry]
    middle = dry[len(dry) // 2] if dry else None
    return instead.stands_there(middle.fragment or page, part, middle) if middle else []


def _texts(result: object) -> list[str]:
    """An operator's result, which after `json` may still be data."""
    if isinstance(result, Deferred):
        result = result.shown()
    if isinstance(result, list | tuple):
        return [text for item in result for text in _texts(item)]
    return flatten(result) if result is None or isinstance(result, str) else [to_json(result)]
