"""Checks that a kind reads one format, and warns of rules that read JSON or a feed as HTML."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from ...hel import nodes as n
from ...hel.diagnostics import Report, rewrite
from ...hel.printer import show
from ...hel.vocabulary import VALUES
from ..formats import page_reads

_HINTS = {
    "json": 'start each rule with json "…"; HTML in a string is read by json "key", html..a.txt',
    "xml": "start each rule at xml, as in xml..title.txt; HTML in a text is read by .raw, html..a.txt",
    "html": 'give each format a kind of its own; JSON in the page is read by script.raw, json "…"',
}
# The elements of RSS, Atom and sitemaps that tell that a path is meant for one.
_FEED_TAGS = re.compile(r"(?:rss|channel|feed|item|entry|urlset|sitemapindex|sitemap|url|loc)(?![\w:-])")
_WHOLE_TEXT_STEPS = (n.Step("html"), n.Step("child", n.Tag("body")), n.Step("descendant", n.Tag("body")))


def check_format(report: Report, rules: Sequence[n.Field]) -> None:
    reads = [read for rule in rules for read in page_reads(rule)]
    if other := next((read for read in reads if read.format != reads[0].format), None):
        first, line = reads[0].format, report.source.position(reads[0].at.span.start)[0]
        message = f"this reads the page as {other.format.upper()}, but line {line} reads it as {first.upper()}"
        report.error(other.at, f"{message}, and a kind reads one format", _HINTS[first])
        return
    chains = [chain for rule in rules for chain in rule.choice.chains]
    if chain := next(filter(_reads_json_as_html, chains), None):
        better = show(n.Chain(None, chain.tail))
        report.warn(chain.head or chain, "this reads JSON as HTML, which can alter it", rewrite(chain, better))
    elif chain := next(filter(_reads_feed_as_html, chains), None):
        message = "this reads a feed or a sitemap as HTML, which loses each link and CDATA"
        report.warn(chain.head or chain, message, f"start each rule at xml, as in {show(_from_xml(chain))}")


def check_steps_read_html(report: Report, spec: n.Spec) -> None:
    for read in (read for rule in spec.retrieval for read in page_reads(rule)):
        if read.format == "xml":
            report.error(read.at, "a retrieval step works on HTML", "follow a link in XML with a field of type Link")


def _reads_json_as_html(chain: n.Chain) -> bool:
    match chain:
        case n.Chain(n.Path(steps, n.Value("txt" | "raw"), True), (n.Operator("json"), *_)):
            return all(step in _WHOLE_TEXT_STEPS for step in steps)
    return False


def _reads_feed_as_html(chain: n.Chain) -> bool:
    match _steps_below_html(chain):
        case (n.Step("child" | "descendant", n.Tag(name) | n.Css(name)), *_):
            return _FEED_TAGS.match(name) is not None
    return False


def _steps_below_html(chain: n.Chain) -> tuple[n.Step, ...]:
    path = chain.head
    if not isinstance(path, n.Path) or not path.rooted or path.steps[0].axis == "xml":
        return ()
    return tuple(step for step in path.steps if step not in _WHOLE_TEXT_STEPS)


def _from_xml(chain: n.Chain) -> n.Chain:
    assert isinstance(chain.head, n.Path)
    first, *rest = map(_with_bare_tag, _steps_below_html(chain))
    return replace(chain, head=replace(chain.head, steps=(n.Step("xml"), replace(first, axis="descendant"), *rest)))


def _with_bare_tag(step: n.Step) -> n.Step:
    match step.argument:
        case n.Tag(name) | n.Css(name) if name.isalpha() and name not in (*VALUES, "pcdata"):
            return replace(step, argument=n.Tag(name))
    return step
