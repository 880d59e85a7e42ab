"""Checks a path's start, its steps and its value."""

from __future__ import annotations

from itertools import pairwise

from ...hel import nodes as n
from ...hel.diagnostics import Hint, Report, nearest, rewrite
from ...hel.printer import quote, show, show_step
from ...hel.spans import Edit
from ...hel.vocabulary import CALLS, HTML_TAGS, STEPS, VALUES, is_known_tag
from ..shapes import TreeNode, found_by
from . import embedded
from .embedded import Queries

MAX_STEPS = 200
_HAVE_SRC = ("img", "script", "iframe", "source", "video", "audio", "embed")


def check_path(report: Report, queries: Queries, path: n.Path, start: TreeNode | None) -> TreeNode | None:
    """Checks all but the filters, and gives what is known of the path's last node."""
    if len(path.steps) > MAX_STEPS:
        report.error(path, f"this path has more steps than the limit of {MAX_STEPS}")
    node, before = None if path.rooted else start, None
    for step in path.steps:
        first = path.rooted and before is None
        match step.axis, step.argument:
            case _, n.Tag() | n.Css() as test:
                check_test(report, queries, test, before if step.axis == "child" else None, first)
            case "xpath", n.Text() as expression:
                queries.xpath(expression, relative=not (first or before == n.Step("xml")))
            case _, n.Regex() as pattern:
                embedded.regex(report, pattern)
            case _, n.Number(text) as number if "." in text:
                report.error(number, "a column's position is a whole number")
        if step.axis == "until" and (step.filter or step.index):
            report.error(step, ".until(…) takes no filter or index", "it gives the node itself")
        if step.axis == "cell" and node and node.tag not in ("tr", "*", None):
            report.warn(step, f".cell(…) finds nothing on {node.tag}", "it is a step from a row: table.tr[*].cell(…)")
        node, before = node if step.axis == "until" else found_by(step.axis, step.argument), step
    for before, step in pairwise(path.steps):
        if before.axis == "xpath" and isinstance(before.argument, n.Text) and queries.gives_text(before.argument.value):
            report.error(step, "this XPath gives text, which has no place to step from", "go on inside the XPath")
        if _finds_own_label(before, step):
            report.warn(step, "->pcdata finds the label itself, the node's own text", 'write .after("the label")')
    if path.value:
        _check_value(report, queries, path.value, node)
    return node


def check_test(
    report: Report, queries: Queries, test: n.NodeTest, before: n.Step | None = None, first: bool = False
) -> None:
    """`before` is the step that a child step follows, since a class may have been meant."""
    if isinstance(test, n.Css):
        queries.selector(test, test.selector)
    elif test.quoted:
        starts_well = test.name[:1].isalpha() or (queries.is_xml and test.name.startswith("_"))
        if not starts_well or any(c.isspace() or c in "/>" for c in test.name):
            report.error(test, f"{quote(test.name)} cannot be the name of a tag")
    elif not queries.is_xml and test.name not in ("*", "pcdata") and not is_known_tag(test.name):
        written = report.source.quote(test) or test.name
        tag = show(before.argument) if before and isinstance(before.argument, n.Tag) else ""
        hints = [f"for a class write css({quote(f'{tag}.{written}')})", f"for such a tag, tag({quote(test.name)})"]
        words = {**({} if first else VALUES), **STEPS}
        fix = None
        if near := _MEANT.get(test.name) or nearest(test.name, [*words, "pcdata", *sorted(HTML_TAGS)], 0.8):
            hints.insert(0, f"did you mean {words[near].example if near in words else near}? Otherwise")
            hints[:2] = [" ".join(hints[:2])]
            # What takes an argument cannot be written for the user, and a value cannot start a path.
            needs_argument = "…" in near or near in CALLS
            if not needs_argument and not (first and test.name in _MEANT):
                fix = Edit(*test.span, near.removeprefix("."))
        report.error(test, f"{written} is not a tag, a step or a value", Hint("; ".join(hints), fix))


_MEANT = {
    "href": ".getAttr(href)",
    "attr": ".getAttr(…)",
    "innertext": ".txt",
    "textcontent": ".raw",
    "innerhtml": ".src",
    "outerhtml": ".src",
}


def misspelt_call(chain: n.Chain) -> bool:
    """Whether the chain's fork is really the brackets of a call whose name is wrong."""
    if not (isinstance(chain.head, n.Path) and chain.head.steps and not chain.head.value):
        return False
    last = chain.head.steps[-1].argument
    return isinstance(last, n.Tag) and not (last.quoted or last.name in ("*", "pcdata") or is_known_tag(last.name))


def bare_start(report: Report, path: n.Path, place: str) -> None:
    step = show_step(n.Step(path.steps[0].axis, path.steps[0].argument))
    if step.startswith(".."):
        step = f"{step[1:]} for a child or {step} for a descendant"
    hint = f"write {step}; start at html to search the whole page"
    report.error(path.steps[0], f"in a {place} this would search the whole page, and give every record the same", hint)


def _finds_own_label(before: n.Step, step: n.Step) -> bool:
    if not (step.axis == "flow" and step.argument == n.Tag("pcdata") and before.filter and step.filter is None):
        return False
    reads_own = any(isinstance(node, n.Path) and node.value and not node.steps for node in n.walk(before.filter))
    own_text = any(isinstance(node, n.Value) and node.name in ("txt", "raw") for node in n.walk(before.filter))
    return reads_own and own_text and before.argument != n.Tag("pcdata") and (step.index or n.Index()).picks == (0,)


def _check_value(report: Report, queries: Queries, value: n.Value, node: TreeNode | None) -> None:
    tag = node.tag if node else None
    if isinstance(value.argument, n.Tag):
        check_test(report, queries, value.argument)
    elif isinstance(value.argument, n.Css):
        report.error(value.argument, ".numberOf(…) counts children by their tag", "write .numberOf(td)")
    if value.name == "src" and tag in _HAVE_SRC and not queries.is_xml:
        report.warn(value, f".src is the HTML of the {tag}, not its address", rewrite(value, ".getAttr(src)"))
    if value.name == "getAttr" and tag == "pcdata":
        hint = rewrite(n.Span(value.span.start, value.span.start), ".parent()", "write .parent().getAttr(…)")
        report.warn(value, "pcdata has no attributes", hint)
