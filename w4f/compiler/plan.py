"""Finds the work that a wrapper can be spared: what its rules have in common, and what they cannot need."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from ..hel import nodes as n
from ..hel.vocabulary import HTML_TAGS

Prefix = tuple[n.Step, ...] | n.JsonLd


def shared_prefixes(rules: Sequence[n.Field]) -> list[Prefix]:
    """The longest beginnings that several rules have, shorter ones first.

    Only a rule's first alternative counts: the others may never run, and so must not be made to.
    """
    own = [_prefixes(rule.choice.chains[0]) for rule in rules]
    users = Counter(prefix for prefixes in own for prefix in prefixes)
    shared: dict[Prefix, None] = {}
    for prefixes in own:
        counts = [*(users[prefix] for prefix in prefixes), 0]
        for at, prefix in enumerate(prefixes):
            if counts[at] > 1 and counts[at] > counts[at + 1] and prefix != (n.Step("html"),):
                shared[prefix] = None
    return sorted(shared, key=lambda prefix: len(prefix) if isinstance(prefix, tuple) else 0)


def _prefixes(chain: n.Chain) -> list[Prefix]:
    head = chain.head.context if isinstance(chain.head, n.Pattern) else chain.head
    if isinstance(head, n.JsonLd):
        return [head]
    steps = tuple(takewhile(_leads_to_one_node, head.steps)) if isinstance(head, n.Path) else ()
    return [steps[:length] for length in range(1, len(steps) + 1)]


def _leads_to_one_node(step: n.Step) -> bool:
    """A step that sets a fence or a variable leaves more behind than its node."""
    return not (step.many or step.axis == "until" or (step.index and step.index.variable))


def narrowing_selector(step: n.Step) -> str | None:
    """`div:has(>h4)` for `div{.h4.txt == "x"}`: no other candidate can pass the filter."""
    test = step.filter.operands[0] if isinstance(step.filter, n.And) else step.filter
    if not isinstance(test, n.Comparison) or test.relation in ("!=", "!~"):
        return None
    path = test.operand.head
    if not isinstance(path, n.Path) or path.rooted or path.anchor or not path.steps or path.steps[0].axis != "child":
        return None
    outer, inner = (each.name if isinstance(each, n.Tag) else "" for each in (step.argument, path.steps[0].argument))
    # A table's rows need not be its children.
    return f"{outer}:has(>{inner})" if outer in HTML_TAGS - {"html"} and inner in HTML_TAGS - {"tr"} else None


def plain_text(regex: n.Regex | n.Text) -> str | None:
    """The text that a regex looks for, if that is all it does."""
    pattern = regex.value if isinstance(regex, n.Text) else "" if regex.flags else regex.pattern
    return pattern if re.fullmatch(r"[\w :,;!@%=<>'-]+", pattern) else None


def reads_pcdata(nodes: Sequence[n.Node]) -> bool:
    return any(node == n.Tag("pcdata") or (isinstance(node, n.Step) and node.axis == "after") for node in nodes)


def sees_comments(nodes: Sequence[n.Node]) -> bool:
    """Whether any of these could tell a comment that has only whitespace beside it. If none can, such comments stay."""
    seeing = ("src", "raw") if reads_pcdata(nodes) else ("src",)
    return any(
        (isinstance(node, n.Step) and node.axis == "xpath") or (isinstance(node, n.Value) and node.name in seeing)
        for node in nodes
    )


def needs_only_jsonld(nodes: Sequence[n.Node]) -> bool:
    """Whether a page need be parsed no further than to its first JSON-LD object of some type."""
    starts = [node for node in nodes if isinstance(node, n.JsonLd | n.Step | n.Pattern)]
    return all(isinstance(node, n.JsonLd) and (node.index or n.Index()).picks == (0,) for node in starts)
