"""A page as the plainest of trees, with what the language says of a single node. No engine has a part in it."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

BLOCKS = {"html", "head", "body", "div", "section", "p", "h2", "ul", "li", "dl", "dt", "dd", "br"}
BLOCKS |= {"table", "thead", "tbody", "tfoot", "tr", "td", "th"}
ROW_GROUPS = ("thead", "tbody", "tfoot")
CODE = ("script", "style")
NUMBER_EDGES = ("sup", "sub", "small", "del", "ins", "s", "strike", "a", "svg", "img")
VOID = ("br", "img")
INVISIBLE = "\xad\u200b\u200e\u200f\u2060\ufeff"


@dataclass(eq=False, repr=False)
class Node:
    """An element, a text (no `tag`) or the document. `start` and `end` count nodes in reading order.

    Comments are no nodes: `own_comments` has those that stand directly in it, each after its number on the page.
    """

    tag: str | None = None
    attributes: dict = field(default_factory=dict)
    children: list = field(default_factory=list)
    text: str = ""
    own_comments: list = field(default_factory=list)
    parent: "Node | None" = None
    start: int = 0
    end: int = 0

    @property
    def is_element(self):
        return self.tag not in (None, "#document")

    @property
    def is_pcdata(self):
        return self.tag is None and self.text.strip() != ""

    @property
    def true_case(self):
        return "clipPath" if self.tag == "clippath" else self.tag

    def descendants(self):
        found, pending = [], self.children[::-1]
        while pending:
            found.append(pending.pop())
            pending += found[-1].children[::-1]
        return found

    def ancestors(self):
        return [self.parent, *self.parent.ancestors()] if self.parent else []

    def later(self):
        return self.parent.children[self.parent.children.index(self) + 1 :] if self.parent else []

    def earlier(self):
        return self.parent.children[: self.parent.children.index(self)][::-1] if self.parent else []

    def named(self, *tags):
        return [child for child in self.children if child.tag in tags]

    def rows(self):
        groups = ROW_GROUPS if self.tag == "table" else ()
        return [row for child in self.named("tr", *groups) for row in (child.named("tr") or [child]) if row.tag == "tr"]

    def raw(self):
        return self.text + "".join(child.raw() for child in self.children)

    def comments(self):
        return [text for _, text in sorted(pair for each in (self, *self.descendants()) for pair in each.own_comments)]

    @property
    def classes(self):
        return set(self.attributes.get("class", "").split())

    @property
    def is_hidden(self):
        return "hidden" in self.attributes or self.attributes.get("style") in ("display: none", "visibility:hidden")

    def is_left_out(self, visible):
        in_svg = any(each.tag == "svg" for each in self.ancestors())
        return self.tag in (*CODE, "rt") or (self.tag == "desc" and in_svg) or (visible and self.is_hidden)

    def edge(self):
        if self.tag in BLOCKS:
            return Mark("line")
        if self.is_hidden:
            return " "
        return Mark("number") if self.tag in NUMBER_EDGES else ""

    def lines(self, visible=False):
        return lines_of([self.text, *tokens(self.children, visible)])

    def txt(self):
        return " ".join(self.lines())

    def visible(self):
        return "" if any(each.is_hidden for each in (self, *self.ancestors())) else " ".join(self.lines(visible=True))

    def src(self):
        if self.tag is None:
            return escaped(self.text)
        inner = "".join(child.text if self.tag in CODE else child.src() for child in self.children)
        return self.opening() + ("" if self.tag in VOID else f"{inner}</{self.true_case}>")

    def opening(self):
        values = {name: escaped(value).replace('"', "&quot;") for name, value in self.attributes.items()}
        return f"<{self.true_case}" + "".join(f' {name}="{value}"' for name, value in values.items()) + ">"


class Mark(NamedTuple):
    """A place in a text: the edge of a `line` or of a `number`, or the `start` of an element."""

    kind: str
    element: Node | None = None


def tokens(siblings, visible=False):
    """The texts of these nodes, with the marks between them."""
    kept = [node for node in siblings if not node.is_left_out(visible) and (node.tag or node.text.strip(INVISIBLE))]
    found = []
    for node in siblings:
        if node.tag is None:
            found.append(node.text)
        elif not (visible and node.is_hidden):
            found.append(Mark("start", node))
        if node.tag and node in kept:
            before = kept[kept.index(node) - 1] if node is not kept[0] else Node()
            if before.tag and before.classes != node.classes:
                found.append(Mark("number"))
            found += [node.edge(), *tokens(node.children, visible), node.edge()]
    return found


def lines_of(tokens):
    lines, at_edge = [""], False
    for token in tokens:
        if isinstance(token, Mark):
            at_edge = at_edge or token.kind == "number"
            if token.kind == "line":
                lines.append("")
        elif text := "".join(character for character in token if character not in INVISIBLE):
            if at_edge and lines[-1][-1:].isdecimal() and text[0].isdecimal():
                lines[-1] += " "
            lines[-1] += text
            at_edge = False
    return [" ".join(line.split()) for line in lines if line.strip()]


def escaped(text):
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("\xa0", "&nbsp;")


def numbered(node, start=0):
    """Gives each node its parent and its place, and joins texts that are neighbours."""
    joined = []
    for child in node.children:
        if child.tag is None and joined and joined[-1].tag is None:
            joined[-1] = Node(text=joined[-1].text + child.text)
        else:
            joined.append(child)
    node.children, node.start, node.end = joined, start, start + 1
    for child in joined:
        child.parent = node
        node.end = numbered(child, node.end).end
    return node


def tidied(node, ignore, drop):
    """A copy, as the options `ignore` and `drop` leave it."""
    children, comments = [], list(node.own_comments)
    for child in node.children:
        if not (drop and selects(drop, child)):
            copy = tidied(child, ignore, drop)
            children += copy.children if child.tag in ignore else [copy]
            comments += copy.own_comments if child.tag in ignore else []
    return Node(node.tag, node.attributes, children, node.text, comments)


def selects(selector, node):
    """CSS, as far as the random rules use it. Combinators stand between spaces."""
    if not node.is_element:
        return False
    if ", " in selector:
        return any(selects(each, node) for each in selector.split(", "))
    *before, last = selector.split(" ")
    if not all(_is(part, node) for part in re.findall(r":[\w-]+(?:\(.*?\))?|\[.*?\]|\.?[\w*-]+", last)):
        return False
    if not before:
        return True
    elder = [each for each in node.earlier() if each.is_element]
    near = {">": [node.parent], "+": elder[:1], "~": elder}
    if before[-1] in near:
        return any(selects(" ".join(before[:-1]), each) for each in near[before[-1]])
    return any(selects(" ".join(before), each) for each in node.ancestors())


def _is(part, node):
    name, _, argument = part.rstrip(")").partition("(")
    before = sum(each.is_element for each in node.earlier())
    match name:
        case ":first-child":
            return before == 0
        case ":last-child":
            return not any(each.is_element for each in node.later())
        case ":nth-child":
            return before % 2 == 0 if argument == "odd" else before + 1 == int(argument)
        case ":not":
            return not selects(argument, node)
        case ":has":
            return any(selects(argument, each) for each in node.descendants())
    if part[0] == "[":
        return part[1:-1] in node.attributes
    return part[1:] in node.attributes.get("class", "").split() if part[0] == "." else part in ("*", node.tag)


def _strings(texts):
    return [Node(text=text) for text in texts if text is not None]


# The XPath expressions that random rules use, each with its meaning.
NODE_XPATHS = {
    ".": lambda node: [node] if node.is_element else [],
    "*": lambda node: [each for each in node.children if each.is_element],
    "..": lambda node: [each for each in node.ancestors()[:1] if each.is_element],
    "*[last()]": lambda node: [each for each in node.children if each.is_element][-1:],
    ".//b | .//a": lambda node: [each for each in node.descendants() if each.tag in ("a", "b")],
    ".//*[@class]": lambda node: [each for each in node.descendants() if "class" in each.attributes],
    "preceding-sibling::*": lambda node: [each for each in node.earlier() if each.is_element][::-1],
    "ancestor::div": lambda node: [each for each in node.ancestors() if each.tag == "div"][::-1],
}
TEXT_XPATHS = {
    "@class": lambda node: _strings([node.attributes.get("class")]),
    ".//@href": lambda node: _strings(each.attributes.get("href") for each in (node, *node.descendants())),
    "text()": lambda node: _strings(each.text for each in node.named(None)),
    "string(.)": lambda node: _strings([node.raw()]),
    "count(*)": lambda node: _strings([str(sum(each.is_element for each in node.children))]),
    "boolean(b)": lambda node: _strings(["true" if node.named("b") else "false"]),
}
