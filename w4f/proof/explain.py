"""Says what each rule did on a page: every step with what it found, where it ran dry and what stands there instead."""

from __future__ import annotations

from collections.abc import Iterator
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

_STEP_WIDTH = 44


class Explanation(NamedTuple):
    """`failed` tells that the page would raise an error."""

    text: str
    failed: bool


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

    lines, failed = [], stopped is not None
    for at, (rule, field) in enumerate(zip(rules, kind.schema.fields, strict=True)):
        lines += [f"{field.name} (line {field.line})", *_steps(page, rule, by_rule.get(at, {}))]
        if stopped is None:
            if nsl[at] is None and any(map(_counts_on, by_rule.get(at, {}).values())):
                lines.append("  the page's lists are empty, so the counting ends here")
            lines.append(f"  = {shorten(to_json(nsl[at]), 110)}")
            try:
                mapper.map(field.type, nsl[at], Place(field.name, (at,), field.line))
            except ExtractionError as error:
                lines.append(f"  error: {error}")
                failed = True
        elif page.trace.position[:1] == (at,):
            lines.append(f"  error: {stopped}")
            break
        lines.append("")
    if stopped is not None and not page.trace.position:  # The rules ran, and the page as a whole was refused.
        lines.append(f"error: {stopped}")
    return Explanation("\n".join(map(printable, lines)).rstrip(), failed)


def _counts_on(events: list[Event]) -> bool:
    return any(isinstance(event.result, RequestText) and event.result.counts for event in events)


def _steps(page: Page, rule: n.Field, sites: dict[Site, list[Event]]) -> Iterator[str]:
    by_span = {n.Span(site.start, site.end): site for site in sites}
    rows: list[tuple[int, n.Node, Site | None]] = []
    for depth, part in reversed(list(_outline(rule.choice, 1))):
        # A heading is left out where nothing under it was tried.
        below = depth if part == n.Name("|") else depth + 1
        leads = isinstance(part, n.Name) and rows and rows[0][0] >= below and rows[0][1] != part
        if leads or part.span in by_span:
            rows.insert(0, (depth, part, None if leads else by_span[part.span]))
    titles = ["  " * depth + (site.written if site else show(part)) for depth, part, site in rows]
    width = max((len(title) for title, row in zip(titles, rows, strict=True) if row[2]), default=0)
    width = min(width, _STEP_WIDTH)
    for title, (depth, part, site) in zip(titles, rows, strict=True):
        if site is None:
            yield title
            continue
        events = sites[site]
        if len(title) > width:
            yield title
            title = ""
        fragment = events[0].fragment
        yield f"{title:<{width}}  {_outcome(fragment or page, events)}"
        if events[0].pattern:
            notes = instead.near_misses(fragment or page, [event for event in events if event.fragment is fragment])
        else:
            # Of many records the first is often a heading, and the one in the middle more like the rest.
            dry = [event for event in events if event.dry]
            middle = dry[len(dry) // 2] if dry else None
            notes = instead.stands_there(middle.fragment or page, part, middle) if middle else []
        yield from ("  " * (depth + 2) + note for note in notes)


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


def _outcome(page: Page, events: list[Event]) -> str:
    dry = sum(event.dry for event in events)
    if events[0].offered is None:
        results = [text for event in events for text in _texts(event.result)]
        found = f"{count(len(results), 'value')}: {glimpses(page, results)}"
    else:
        results = [node for event in events for node in event.result]
        offered = len(events[0].candidates or ()) if len(events) == 1 else 0
        of = f" of {offered}" if offered > len(results) else ""
        found = f"{count(len(results), 'node')}{of}: {glimpses(page, results)}"
    if dry == len(events):
        cause = events[0].why_dry().removeprefix(events[0].site.written + " ")
        return f"DRY: {cause}, in all {dry}" if dry > 1 else f"DRY: {cause}"
    return f"{found}; DRY in {dry} of {len(events)}" if dry else found


def _texts(result: object) -> list[str]:
    """An operator's result, which after `json` may still be data."""
    if isinstance(result, Deferred):
        result = result.shown()
    if isinstance(result, list | tuple):
        return [text for item in result for text in _texts(item)]
    return flatten(result) if result is None or isinstance(result, str) else [to_json(result)]
