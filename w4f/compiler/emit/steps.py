"""The calls that find one step's candidates, each in the cheapest form that the step allows."""

from __future__ import annotations

import re
from typing import NamedTuple

from ...hel import nodes as n
from ...runtime.engines import MIXED_CASE, TEXT
from ...runtime.extract import labels
from .. import plan, shapes
from .python import literal
from .scope import Scope, Value


class Candidates(NamedTuple):
    """`every` is a list, or if it is `lazy` an iterator. `first` finds the first alone, where that is quicker."""

    every: str
    first: str | None = None
    lazy: bool = False

    @property
    def listed(self) -> str:
        if self.every.startswith("("):
            return f"[{self.every[1:-1]}]"
        return f"list({self.every})" if self.lazy else self.every


def tag_of(node: Value) -> str | None:
    return node.shape.tag if isinstance(node.shape, shapes.TreeNode) else None


def hint_for(argument: object) -> str:
    """A name for the node that a step or a part of a pattern finds."""
    match argument:
        case n.Tag(name) if name != "*":
            return "text_node" if name == "pcdata" else name
        case n.Css(selector):
            words = re.findall(r"[^\W\d][\w-]*", re.sub(r"\[.*?\]|:[\w-]+(\(.*?\))?", "", selector[-200:]))
            return f"{words[-1]}_node" if words else "node"
        case n.Text(text) if text.replace(" ", "").isalnum():
            return f"{text}_node"
    return "node"


def node_test(scope: Scope, test: n.NodeTest) -> str:
    if isinstance(test, n.Css):
        return scope.module.constant(hint_for(test).removesuffix("_node") + "_css", f"_Css({literal(test.selector)})")
    return literal(TEXT if test == n.Tag("pcdata") else test.name)


def regex(scope: Scope, written: n.Regex | n.Text) -> str:
    arguments = [written.value] if isinstance(written, n.Text) else [written.pattern, *filter(None, [written.flags])]
    return scope.module.constant(f"{scope.field}_re", f"_Regex({', '.join(map(literal, arguments))})")


def column(scope: Scope, argument: object) -> str:
    if isinstance(argument, n.Regex):
        return regex(scope, argument) + ".search"
    return literal(argument.value) if isinstance(argument, n.Text) else str(int(getattr(argument, "text", 0)))


def candidates(scope: Scope, step: n.Step, node: Value, fence: str | None, keep: str = "") -> Candidates:
    """`keep` names a filter for a walk along siblings to apply as it goes."""
    code = node.code
    match step.axis, step.argument:
        case "child", n.Tag() as tag:
            return children(node, tag)
        case "descendant", n.Tag() | n.Css() as test:
            return _descendants(node, test)
        case "flow", n.Tag() | n.Css() as test:
            return _flow(scope, node, test, fence)
        case "xpath", n.Text(expression):
            return Candidates(f"_steps.xpath(page, {code}, {literal(expression)})")
        case "parent", n.Tag() | n.Css() as test:
            return Candidates(f"_steps.ancestors(page, {code}, {node_test(scope, test)})", lazy=True)
        case "next" | "prev", n.Tag() | n.Css() as test:
            options = f"forward={step.axis == 'next'}" + f", keep={keep}" * bool(keep)
            return Candidates(f"_steps.siblings(page, {code}, {node_test(scope, test)}, {options})", lazy=True)
        case "after", n.Text() | n.Regex() as label:
            sought = literal(labels.key(label.value)) if isinstance(label, n.Text) else regex(scope, label) + ".search"
            return Candidates(f"_labels.after(page, {code}, {sought}, {fence})", lazy=True)
        case "cell", argument:
            table = scope.bind(Value(f"_tables.table_of(page, {code})", shapes.FAULTY, "grid")).code
            slots = scope.bind(Value(f"{table}.slots({code})", shapes.FAULTY, "slots")).code
            arguments = f"({slots}, {column(scope, argument)})"
            return Candidates(f"{table}.cells{arguments}", f"{table}.cell{arguments}" if step.index is None else None)
    return Candidates("[page.root]", "page.root")


def narrowed(step: n.Step, node: Value) -> Candidates | None:
    """Those candidates that have the child which the step's filter needs, if one call of the engine can find them."""
    is_below = step.axis == "descendant" or (step.axis == "flow" and node.code == "page.root")
    selector = plan.narrowing_selector(step) if is_below else None
    start = "page.top" if node.code == "page.root" else node.code
    return Candidates(f"_dom.select({start}, {literal(selector)})") if selector else None


def children(node: Value, tag: n.Tag) -> Candidates:
    code = node.code
    if tag == n.Tag("pcdata"):
        return Candidates(f"_steps.own_texts(page, {code})")
    if tag == n.Tag("*"):
        return Candidates(f"_dom.children({code}, None)")
    if tag.name in MIXED_CASE:
        return Candidates(f"_steps.svg_children(page, {code}, {literal(tag.name)})")
    if tag.name == "tr" and tag_of(node) in ("table", "*", None):
        return Candidates(f"_steps.rows(page, {code})", f"_steps.first_row(page, {code})")
    return Candidates(f"_dom.children({code}, {literal(tag.name)})", f"_dom.child({code}, {literal(tag.name)})")


def _descendants(node: Value, test: n.NodeTest) -> Candidates:
    code = node.code
    if isinstance(test, n.Css):
        selector = literal(test.selector)
        return Candidates(f"_dom.select({code}, {selector})", f"_dom.select_one({code}, {selector})")
    if test == n.Tag("pcdata"):
        return Candidates(f"_steps.texts(page, {code})")
    if test == n.Tag("*"):
        return Candidates(f"_dom.descendants({code}, None)")
    if test.name in MIXED_CASE:
        return _descendants(node, n.Css(test.name))
    # The engine has an index of tags for the document, but none for an element.
    code = "page.top" if code == "page.root" and test.name != "html" else code
    name = literal(test.name)
    return Candidates(f"_dom.descendants({code}, {name})", f"_dom.descendant({code}, {name})")


def _flow(scope: Scope, node: Value, test: n.NodeTest, fence: str | None) -> Candidates:
    if node.code == "page.root":  # Nothing follows it.
        return _descendants(node, test)
    arguments = f"page, {node.code}, {node_test(scope, test)}"
    is_tag = isinstance(test, n.Tag) and test not in (n.Tag("*"), n.Tag("pcdata")) and test.name not in MIXED_CASE
    if is_tag and fence is None and tag_of(node) is not None:
        return Candidates(f"_flow.onward({arguments})", f"_flow.first_onward({arguments})")
    return Candidates(f"_flow.flow({arguments}, {fence})", f"_flow.first({arguments}, {fence})", lazy=True)
