"""Random pages. Each is made as a tree that a browser would keep as it is, so the tree is known without a parser."""

import json
from itertools import count, pairwise

from tests.properties.tree import CODE, VOID, Node, escaped, numbered

LABELS = ["Price", "Size", "List price", "Maß"]
WORDS = ["tea", "5", "12", " 7 ", "$1,000", "3.5", "fig, plum; 4", "Ann 31", "n/a", "yes", "2024-03-04", "é\x01&<b>"]
WORDS += [
    *LABELS,
    "price:",
    "Size :",
    ": 9",
    ":",
    " ",
    "\n  ",
    "\xa0",
    " list\xa0PRICE:",
    "List\n price",
    "MASS",
    "Pri",
    "ce",
    "Pri\xadce\u200e:",
    "\u200b",
    "\u200f42",
    "[1]",
]
INLINE = ["b", "span", "i", "a", "x-y", "b", "span", "sup"]
TAGS = ["div", "p", "b", "span", "li", "td", "tr", "h2", "a", "i", "ul", "dt", "dd", "th", "table", "br", "script"]
CLASSES = ["a", "b", "a b", "c"]
DATA = [
    {"@type": "Offer", "name": "Tea", "price": 19.5, "tags": ["x", "y"]},
    [{"@graph": [{"@type": ["Offer", "Thing"], "name": "<b>Fig</b> &amp; co", "tags": []}, {"@type": "Shop"}]}],
    {"@type": "Shop", "mainEntity": {"@type": "Offer", "name": "Jam"}, "seller": {"@type": "Shop", "@id": "#s"}},
    {"@type": "Shop", "name": "", "tags": "z", "offer": {"@type": "Offer", "price": 7, "sold": False}},
]
# The attributes of a picture, and the address that they come to.
PICTURES = [
    ({"src": "tea.jpg", "alt": "Tea"}, "tea.jpg"),
    ({"src": "data:,", "data-src": "/late.jpg"}, "/late.jpg"),
    ({"src": "s.jpg", "srcset": "m.jpg 400w, l,1.jpg 1200w, s.jpg 100w"}, "l,1.jpg"),
    ({"src": "data:,"}, None),
]
# A script, and the literals that it gives to the name STATE.
SCRIPTS = {
    'window.STATE = {"name": "Tea", "price": 19.5};': [{"name": "Tea", "price": 19.5}],
    "var STATE = {}; STATE = {name: 'Fig', tags: ['x', 'y',]}; STATE([7]);": [{"name": "Fig", "tags": ["x", "y"]}, [7]],
    "/* STATE = [1] */ var other = {STATE: 'STATE = [2]'};": [],
}
# What is in the markup but not in the tree.
UNSEEN = '<b>Price</b><script type="application/ld+json">{"@type": "Offer", "name": "unseen"}</script>'


def document_of(blocks):
    return numbered(Node("#document", children=[Node("html", children=[Node("head"), Node("body", children=blocks)])]))


class Pages:
    def __init__(self, dice):
        self.dice = dice
        self.has_comments = dice.chance(60)
        self._comment_numbers = count()

    def document(self):
        return document_of(self.dice.several(2, 4, lambda: self.block(2)))

    def element(self, tag, children):
        dice, attributes = self.dice, {}
        if dice.chance(35):
            attributes["class"] = dice.pick(CLASSES)
        if tag == "a":
            attributes["href"] = dice.pick(["p1", "/p2?a=1&b=2", "mailto:shop@shop.example"])
        if dice.chance(10):
            attributes[dice.pick(["title", "@click"])] = dice.pick(["", json.dumps(DATA[0]), *WORDS[:6]])
        if dice.chance(5):
            attributes |= dice.pick([{"hidden": ""}, {"style": "display: none"}, {"style": "visibility:hidden"}])
        if tag in ("td", "th") and dice.chance(15):
            attributes |= dice.pick([{"colspan": "2"}, {"rowspan": "2"}, {"rowspan": "0"}, {"rowspan": "3"}])
        return Node(tag, attributes, children)

    def inline(self, depth, in_link=False):
        dice = self.dice
        kind = dice.pick(["text"] * 5 + ["element"] * 5 * (depth > 0) + ["br"])
        if dice.chance(3):
            word = Node(text=dice.pick(WORDS))
            drawing = Node("svg", children=[Node(dice.pick(["clippath", "clippath", "desc"]), children=[word])])
            ruby = Node("ruby", children=[Node(text="5"), Node("rt", children=[Node(text="go")])])
            return dice.pick([Node("template"), drawing, drawing, ruby])
        if dice.chance(4):
            return Node("img", dice.pick(PICTURES)[0])
        if kind != "element":
            return Node("br") if kind == "br" else Node(text=dice.pick(WORDS))
        tag = dice.pick(tag for tag in INLINE if tag != "a" or not in_link)
        return self.element(tag, dice.several(1, 2, lambda: self.inline(depth - 1, in_link or tag == "a")))

    def holder(self, tag, depth, most=3):
        """An element of blocks and inline content."""
        dice = self.dice
        inner = dice.several(
            0, most, lambda: self.block(depth - 1) if depth > 0 and dice.chance(25) else self.inline(1)
        )
        return self.element(tag, inner)

    def block(self, depth):
        dice = self.dice
        match dice.pick(["p", "div", "div", "ul", "dl", "table", "h2", "script"] if depth else ["p", "h2", "div"]):
            case "p" | "h2" as tag:
                return self.element(tag, dice.several(1, 5, lambda: self.inline(2)))
            case "ul":
                return self.element("ul", dice.several(1, 4, lambda: self.holder("li", depth)))
            case "dl":
                return self.element("dl", dice.several(2, 5, lambda: self.holder(dice.pick(["dt", "dd"]), depth, 2)))
            case "table":
                return self.table(depth)
            case "script":
                script = Node("script", {"type": "application/ld+json"}, [Node(text=json.dumps(dice.pick(DATA)))])
                code = dice.several(0, 1, lambda: Node("script", children=[Node(text=dice.pick(SCRIPTS))]))
                return self.element("div", [self.inline(0), script, *code, self.inline(1)])
        if depth and dice.chance(60):
            return self.element("div", dice.several(2, 4, lambda: self.block(depth - 1)))
        return self.holder("div", depth, 6)

    def table(self, depth):
        dice = self.dice

        def heading():
            names = dice.several(1, 3, lambda: self.element("th", [Node(text=dice.pick(LABELS))]))
            return self.element("tr", names)

        def row():
            cells = dice.several(0, 3, lambda: self.holder(dice.pick(["td", "td", "td", "th"]), depth - 1, 2))
            return self.element("tr", cells)

        head, body = dice.several(0, 2, heading), dice.several(1, 3, row)
        groups = [("thead", head), ("tbody", body)] if head and dice.chance(50) else [("tbody", head + body)]
        groups += [("tfoot", [row()])] if dice.chance(15) else []
        return self.element("table", [Node(tag, children=rows) for tag, rows in groups])

    def markup(self, node):
        """The node as HTML, with what is not in the tree strewn in."""
        dice = self.dice
        if node.tag is None:
            cuts = sorted(dice.roll(0, len(node.text)) for _ in range(dice.pick([0] * 8 + [1, 2]) * self.has_comments))
            first, *rest = (escaped(node.text[a:b]) for a, b in pairwise([0, *cuts, None]))
            return first + "".join(self._comment(node.parent, f" {len(piece)} ") + piece for piece in rest)
        if node.tag in (*CODE, *VOID, "head"):
            return node.src()
        inner = UNSEEN if node.tag == "template" else "".join(map(self.markup, node.children))
        if node.tag == "#document":
            return dice.pick(["<!doctype html>", ""]) + inner
        after = self._comment(node.parent, UNSEEN) if self.has_comments and dice.chance(5) else ""
        return f"{node.opening()}{inner}</{node.tag}>{after}"

    def _comment(self, parent, text):
        parent.own_comments.append((next(self._comment_numbers), text.strip()))
        return f"<!--{text}-->"
