"""The calls that find one step's candidates, each in the cheapest form that the step allows."""

from __future__ import annotations

import re
from typing import NamedTuple

from ...hel import nodes as n
from ...hel.vocabulary import STEPS
from ...runtime.engines import MIXED_CASE, TEXT
from ...runtime.extract import labels
from .. import shapes
from ..plan.operations import Find, FirstMatch, Mark
from . import python
from .block import NONE, ROOT, TOP, Block, Operand
from .module import Module
from .python import Argument, Expression, code

_ANY_ELEMENT, _PCDATA = n.Tag("*"), n.Tag("pcdata")


class Candidates(NamedTuple):
    """The ways to get a step's candidates.

    `listed` is a list of them. `lazy` is for a loop, and `first` finds the first alone, where those are quicker.
    """

    listed: Expression
    first: Expression | None = None
    lazy: Expression | None = None

    @property
    def every(self) -> Expression:
        return self.lazy or self.listed


def _ways(every: str, first: str = "", *, lazy: bool = False, **placeholders: Argument) -> Candidates:
    found = code(every, **placeholders)
    alone = code(first, **placeholders) if first else None
    return Candidates(code("list(found)", found=found), alone, found) if lazy else Candidates(found, alone)


def tag_of(node: Operand) -> str | None:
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


def argument(block: Block, written: n.Node | None) -> Expression:
    """An argument of a word, as the runtime takes it."""
    match written:
        case n.Text(text):
            return python.literal(text)
        case n.Number(text):
            return python.literal(int(text))
        case n.Tag(name):
            return python.literal(TEXT if written == _PCDATA else name)
        case n.Css(selector):
            hint = hint_for(written).removesuffix("_node") + "_css"
            return block.module.constant(hint, code("_CssSelector(selector)", selector=selector))
        case n.Regex(pattern, flags):
            template = "_TimedRegex(pattern, flags)" if flags else "_TimedRegex(pattern)"
            return block.module.constant(f"{block.field}_re", code(template, pattern=pattern, flags=flags))
    raise TypeError(f"{written!r} cannot be an argument")


def step_argument(block: Block, step: Find) -> Expression:
    """A step takes a regex as the function that searches with it, and a label in the form that is compared."""
    if isinstance(step.argument, n.Regex):
        return python.attribute(argument(block, step.argument), "search")
    if isinstance(step.argument, n.Text) and step.axis == "after":
        return python.literal(labels.key(step.argument.value))
    return argument(block, step.argument)


def candidates(
    block: Block, step: Find, node: Operand, fence: Expression, keep: Expression | None = None
) -> Candidates:
    """`keep` is the step's filter as a function, for a step that can apply it as it goes."""
    match step.axis, step.argument:
        case "html", _:
            return _ways("[page.root]", "page.root")
        case "xml", _:
            return _ways("[page.top]", "page.top")
        case "child", n.Tag() as tag:
            return children(node, tag)
        case "descendant", n.Css() as test if step.first_match:
            known = code("needed.node(page)", needed=first_match(block.module, step.first_match))
            return _descendants(node, test)._replace(first=known)
        case "descendant", n.Tag() | n.Css() as test:
            return _descendants(node, test)
        case "flow", n.Tag() | n.Css() as test:
            return _flow(block, node, test, fence)
    word = STEPS[step.axis]
    placeholders = {"node": node.code, "fence": fence, "keep": keep}
    for name, template in word.prepare.items():
        placeholders[name] = block.store(code(template, **placeholders), name)
    placeholders |= dict.fromkeys(word.takes, step_argument(block, step))
    every = word.filtering_code if keep else word.code
    return _ways(every, word.first_code if step.index is None else "", lazy=word.lazy, **placeholders)


def first_match(module: Module, match: FirstMatch) -> Expression:
    """The name of the constant that stands for it."""
    marks = tuple(_named_tuple(module, "_early_stop.MarkSearch", mark) for mark in match.marks)
    value = _named_tuple(module, "_early_stop.MatchSearch", match, marks=marks)
    return module.constant(f"first_{match.marks[-1].text}", value)


def _named_tuple(module: Module, constructor: str, value: Mark | FirstMatch, **written: object) -> Expression:
    """A call with the value's members, but for those that have their default. Some may be `written` already."""
    members, defaults = value._asdict() | written, value._field_defaults
    arguments = [module.data(member) for name, member in members.items() if name not in defaults]
    keywords = {name: module.data(members[name]) for name in defaults if members[name] != defaults[name]}
    return python.call(code(constructor), *arguments, **keywords)


def selected(step: Find, node: Operand) -> Candidates | None:
    """What the step's fused selector finds, if it has one and all its candidates lie below the node."""
    if step.selector and node.code == ROOT.code:
        return _ways("_dom.select(page.top, selector)", selector=step.selector)
    if step.selector and step.axis == "descendant":
        return _ways("_dom.select(node, selector)", node=node.code, selector=step.selector)
    return None


def children(node: Operand, tag: n.Tag) -> Candidates:
    first = ""
    if tag == _PCDATA:
        every = "_steps.own_texts(page, node)"
    elif tag == _ANY_ELEMENT:
        every = "_dom.children(node, None)"
    elif tag.name in MIXED_CASE:
        every = "_steps.svg_children(page, node, tag)"
    elif tag.name == "tr" and tag_of(node) in ("table", "*", None):
        every, first = "_steps.rows(page, node)", "_steps.first_row(page, node)"
    else:
        every, first = "_dom.children(node, tag)", "_dom.child(node, tag)"
    return _ways(every, first, lazy=False, node=node.code, tag=tag.name)


def _descendants(node: Operand, test: n.NodeTest) -> Candidates:
    if isinstance(test, n.Css):
        return _ways("_dom.select(node, css)", "_dom.select_one(node, css)", node=node.code, css=test.selector)
    if test == _PCDATA:
        return _ways("_steps.texts(page, node)", node=node.code)
    if test == _ANY_ELEMENT:
        return _ways("_dom.descendants(node, None)", node=node.code)
    if test.name in MIXED_CASE:
        return _descendants(node, n.Css(test.name))
    # The engine has an index of tags for the document, but none for an element.
    start = TOP.code if node.code == ROOT.code and test.name != "html" else node.code
    found = _ways("_dom.descendants(node, tag)", "_dom.descendant(node, tag)", node=start, tag=test.name)
    # Only a search of the whole page is likely to find so many that holding them matters.
    return found._replace(lazy=code("_dom.each(page.top, tag)", tag=test.name)) if start == TOP.code else found


def _flow(block: Block, node: Operand, test: n.NodeTest, fence: Expression) -> Candidates:
    if node.code == ROOT.code:  # Nothing follows it.
        return _descendants(node, test)
    is_tag = isinstance(test, n.Tag) and test not in (_ANY_ELEMENT, _PCDATA) and test.name not in MIXED_CASE
    if is_tag and fence == NONE and tag_of(node) is not None:
        every, first, lazy = "_flow.onward(page, node, test)", "_flow.first_onward(page, node, test)", False
    else:
        every, first, lazy = "_flow.flow(page, node, test, fence)", "_flow.first(page, node, test, fence)", True
    return _ways(every, first, lazy=lazy, node=node.code, test=argument(block, test), fence=fence)
