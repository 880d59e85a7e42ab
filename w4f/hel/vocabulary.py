"""The words of the language. Each step, source, value, operator and type is declared here and nowhere else.

The lexer, the checker, the emitter, the printer and the studio's editor all read these tables. A word's `code` is the
Python that a wrapper runs for it. There `page` is the page, `_dom` its engine, `_steps` and the like are the modules
of `runtime/extract` and `nsl`, and each argument goes by its name in `takes`.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum, auto
from types import UnionType
from typing import Literal, TypeVar

from .nodes import Css, Node, Number, Regex, Tag, Text, TextMap


@dataclass(frozen=True, eq=False)
class Word:
    """A word of the language: its name, an example of it, one line on what it does, and its code."""

    name: str
    example: str
    doc: str
    code: str = ""
    _: KW_ONLY
    # Its arguments, in order, each with the syntax that it may have. `None` among those makes it optional.
    takes: Mapping[str, type[Node] | UnionType] = field(default_factory=dict)
    # Code that gives only the first result, where that is quicker.
    first_code: str = ""
    # Whether it may be the first thing in a path that starts at the page.
    starts_path: bool = False
    # Whether it could tell that a comment was in the tree.
    sees_comments: bool = False

    @property
    def is_call(self) -> bool:
        """Whether it is written with parentheses."""
        return self.example.lstrip(".").startswith(f"{self.name}(")


@dataclass(frozen=True, eq=False, kw_only=True)
class StepWord(Word):
    """A named step. Its code gives the candidates from `node`, and may stop at `fence`."""

    # Whether the code gives an iterator and not a list.
    lazy: bool = False
    # Code that also applies the filter `keep`, where that is quicker.
    filtering_code: str = ""
    # Variables that the code uses, and that other steps from the same node can share.
    prepare: Mapping[str, str] = field(default_factory=dict)
    # What the candidates are: elements, any nodes, or the values of labels.
    finds: Literal["elements", "nodes", "labelled"] = "elements"
    # Whether it looks at single texts, so that one which a comment splits must be joined first.
    reads_texts: bool = False


class Gives(Enum):
    """What the code of a `Function` gives."""

    STRING = auto()
    # A list that takes no index.
    LIST = auto()
    # A list that takes an index, which is `[*]` if none is written.
    EVERY_ITEM = auto()
    # A list that takes an index, which is `[0]` if none is written.
    FIRST_ITEM = auto()


@dataclass(frozen=True, eq=False, kw_only=True)
class Function(Word):
    """A source, a value or an operator.

    A value's code reads `node`, or `content`, which is the node without a label's colon. An operator's reads `text`.
    """

    gives: Gives = Gives.STRING
    # A value's code for a node that `.after` found, where that differs.
    labelled_code: str = ""
    # Whether the string, or an item of the list, may be `None`.
    optional: bool = False
    # Whether it gives JSON data in place of text, and whether it can take such data as its `text`.
    gives_json: bool = False
    reads_json: bool = False
    # Whether an operator takes all that came before it, as `value`, and not each string.
    takes_all: bool = False
    # Whether what it takes in that way is each innermost list, so that the shape stays as it is.
    takes_lists: bool = False
    # Constants that the code uses. Each is made from the arguments when the wrapper is imported.
    constants: Mapping[str, str] = field(default_factory=dict)
    # For an operator that is called like a tag: a regex for what must follow it, so that the tag can still be written.
    followed_by: str = ""
    # What the spec's locale gives to do it with, which the code calls `locale`.
    notation: Literal["multiples", "relative_times"] | None = None
    # What generated code calls the result.
    variable: str = "text"

    @property
    def indexed(self) -> bool:
        return self.gives in (Gives.EVERY_ITEM, Gives.FIRST_ITEM)


@dataclass(frozen=True, eq=False, kw_only=True)
class TypeWord(Word):
    """A type. The code of one that is read from a string gives the value of `text`, or `None` if it is missing."""

    # What the studio calls it.
    label: str = ""
    # Where wrappers import it from, unless Python has it built in. A module of ours begins with a dot.
    module: str = ""
    # What the locale gives to read it with. The code's `read` is the method of that which `nsl.schema.READERS` names.
    notation: Literal["numbers", "prices", "dates", "durations"] | None = None
    # What a string in parentheses after it names.
    detail: Literal["locale", "format"] | None = None
    # Whether it takes types in square brackets.
    generic: bool = False
    # Whether a value that is there can be false in Python, as 0 is.
    may_be_false: bool = False
    # Whether a spec's own kind, class or rule of this name takes its place.
    gives_way: bool = False


_W = TypeVar("_W", bound=Word)


def _by_name(*words: _W) -> dict[str, _W]:
    return {word.name: word for word in words}


STEPS = _by_name(
    # These two are node tests, which follow any of the marks `.`, `..` and `->`.
    StepWord(
        "css",
        '.css("div.price")',
        "The descendants that a CSS selector finds.",
        takes={"selector": Text},
        starts_path=True,
    ),
    StepWord(
        "tag",
        '.tag("loc")',
        "The elements with a tag that HTML does not define.",
        takes={"name": Text},
        starts_path=True,
    ),
    StepWord(
        "xpath",
        '.xpath(".//td[2]")',
        "What an XPath 1.0 expression finds from the node.",
        "_steps.xpath(page, node, expression)",
        takes={"expression": Text},
        finds="nodes",
        starts_path=True,
        sees_comments=True,
    ),
    StepWord(
        "parent",
        ".parent(div)",
        "The node's ancestors, nearest first.",
        "_steps.ancestors(page, node, test)",
        takes={"test": Tag | Css | None},
        lazy=True,
    ),
    StepWord(
        "next",
        ".next(td)",
        "The node's later siblings, nearest first.",
        "_steps.siblings(page, node, test, forward=True)",
        filtering_code="_steps.siblings(page, node, test, forward=True, keep=keep)",
        takes={"test": Tag | Css | None},
        lazy=True,
    ),
    StepWord(
        "prev",
        ".prev(h2)",
        "The node's earlier siblings, nearest first.",
        "_steps.siblings(page, node, test, forward=False)",
        filtering_code="_steps.siblings(page, node, test, forward=False, keep=keep)",
        takes={"test": Tag | Css | None},
        lazy=True,
    ),
    StepWord(
        "after",
        '.after("ISBN")',
        "The value that stands after each such label below the node.",
        "_labels.after(page, node, label, fence)",
        takes={"label": Text | Regex},
        lazy=True,
        finds="labelled",
        starts_path=True,
        reads_texts=True,
    ),
    StepWord(
        "cell",
        '.cell("Price")',
        "The row's cell in the column with this header or position.",
        "grid.cells(slots, column)",
        first_code="grid.cell(slots, column)",
        prepare={"grid": "_tables.table_of(page, node)", "slots": "grid.slots(node)"},
        takes={"column": Text | Regex | Number},
    ),
    StepWord(
        "until",
        ".until(h2)",
        "The node itself, with its fence moved to the next such element.",
        "_flow.until(page, node, test, fence)",
        takes={"test": Tag | Css},
    ),
)

SOURCES = _by_name(
    Function(
        "jsonld",
        'jsonld("Recipe")',
        "Each JSON-LD object of this type on the page, as JSON text.",
        "list(_jsons.jsonld(page, type))",
        first_code="_jsons.first_jsonld(page, type)",
        takes={"type": Text},
        gives=Gives.FIRST_ITEM,
        gives_json=True,
        starts_path=True,
    ),
    Function(
        "schema",
        'schema("Product")',
        "Each schema.org item of this type or a subtype, from JSON-LD, microdata or RDFa, as JSON text.",
        "list(_schema_org.items(page, types))",
        first_code="next(_schema_org.items(page, types), None)",
        takes={"type": Text},
        gives=Gives.FIRST_ITEM,
        gives_json=True,
        starts_path=True,
    ),
)

VALUES = _by_name(
    Function(
        "txt",
        ".txt",
        "The node's readable text, with its whitespace folded.",
        "_dom.text(node)",
        labelled_code="_labels.text(page, node)",
    ),
    Function(
        "visible",
        ".visible",
        "The node's readable text, without what the markup hides.",
        "_visibility.text(page, node)",
        labelled_code="_labels.text(page, node, _visibility.hidden_from(page, node))",
    ),
    Function(
        "restOfLine",
        ".restOfLine",
        "The readable text from the node to the next line break, edge of a block or label.",
        "_labels.rest_of_line(page, node)",
        labelled_code="_labels.rest_of_line(page, node, is_value=True)",
        sees_comments=True,
    ),
    Function(
        "lines",
        ".lines",
        "The node's readable text as a list, cut at line breaks and blocks.",
        "_steps.lines(page, node)",
        labelled_code="_labels.lines(page, node)",
        gives=Gives.EVERY_ITEM,
        variable="lines",
    ),
    Function("raw", ".raw", "All the text below the node, exactly as the page has it.", "_dom.raw(content)"),
    Function("src", ".src", "The node's HTML, with its own tags.", "_dom.source(content)", sees_comments=True),
    Function(
        "comments",
        ".comments",
        "The text of each comment below the node.",
        "_comments.below(page, node)",
        gives=Gives.EVERY_ITEM,
        variable="comments",
    ),
    Function(
        "getAttr",
        ".getAttr(href)",
        "The value of an attribute, as it is written.",
        "_steps.attr(page, node, name)",
        takes={"name": Text},
        optional=True,
    ),
    Function(
        "getImage",
        ".getImage()",
        "The address of the largest picture of this img or picture, or of the first below the node.",
        "_images.largest(page, node)",
        optional=True,
        variable="image",
    ),
    Function(
        "markdown",
        ".markdown",
        "The node as CommonMark with tables, in which links and pictures are absolute.",
        "_markdown.markdown(page, content)",
    ),
    Function(
        "numberOf",
        ".numberOf(td)",
        "How many children with this tag the node has.",
        "str(len(children))",
        takes={"tag": Tag},
        variable="count",
    ),
    Function("getUrl", ".getUrl()", "The address of the page.", "page.url", optional=True, variable="url"),
    Function(
        "click",
        ".click()",
        "The request that a click on the node would send.",
        "_clicks.click(page, node)",
        optional=True,
        variable="request",
    ),
)

OPERATORS = _by_name(
    Function(
        "match",
        r"match /\d+/",
        "The first match of a regex: all of it, its one group, or a record of its groups.",
        "regex.every(text)",
        first_code="regex.first(text)",
        takes={"regex": Regex},
        gives=Gives.FIRST_ITEM,
        variable="found",
    ),
    Function(
        "split",
        "split /,/",
        "The pieces of the text between the matches of a regex.",
        "regex.split(text)",
        takes={"regex": Regex},
        gives=Gives.EVERY_ITEM,
        variable="pieces",
    ),
    Function(
        "replace",
        'replace /-/ " "',
        "The text with every match of a regex replaced.",
        "regex.replace(text, replacement)",
        takes={"regex": Regex, "replacement": Text},
    ),
    Function("plain", "plain", "The readable text of a string of HTML.", "_steps.plain(page, text)"),
    Function(
        "json",
        'json "offers.price"',
        "What a JMESPath query finds in JSON text. First in a rule, it reads the page as JSON.",
        "query.items(page, text)",
        first_code="query.first(page, text)",
        constants={"query": "_jsons.Query(expression)"},
        takes={"expression": Text},
        gives=Gives.FIRST_ITEM,
        optional=True,
        gives_json=True,
        reads_json=True,
        variable="data",
    ),
    Function(
        "expand",
        "expand",
        "The text with compact numbers, such as 1.2K, written out.",
        "locale.expand(text)",
        notation="multiples",
    ),
    Function(
        "ago",
        "ago",
        "The time that a phrase such as 3 days ago meant when the page was fetched, in ISO 8601.",
        "locale.ago(text, page.fetched_at)",
        notation="relative_times",
    ),
    Function(
        "prop",
        'prop "offers.price"',
        "The values of a schema.org property, through lists. A thing stands for its name.",
        "_schema_org.values(page, text, path)",
        takes={"path": Text},
        gives=Gives.FIRST_ITEM,
        gives_json=True,
        reads_json=True,
        variable="value",
    ),
    Function(
        "js",
        'js "window.STATE"',
        "The object or array that a script assigns to this name or passes to this function, as JSON text.",
        "_scripts.every(page, text, name)",
        first_code="_scripts.first(page, text, name)",
        takes={"name": Text},
        gives=Gives.FIRST_ITEM,
        gives_json=True,
        variable="data",
    ),
    Function(
        "map",
        'map { "One": 1, "None": null, *: 0 }',
        "The value for the text, in any case. Without *, another text fails the page.",
        "_text_maps.look_up(table, text, field)",
        takes={"table": TextMap},
        optional=True,
        # A filter never begins with a string, or with a word and a colon.
        followed_by=r"""(?:\s|\/\/.*+)*+\{(?:\s|\/\/.*+)*+(?:["'}]|[\w*]+\s*:)""",
    ),
    Function("lower", "lower", "The text in lower case.", "text.lower()"),
    Function("upper", "upper", "The text in upper case.", "text.upper()"),
    Function(
        "unique",
        "unique",
        "Each innermost list without its repeats.",
        "list(dict.fromkeys(value))",
        takes_all=True,
        takes_lists=True,
        variable="distinct",
    ),
    Function(
        "flatten",
        "flatten",
        "All the strings before it as one list, without the empty ones.",
        "_strings.flatten(value)",
        gives=Gives.LIST,
        takes_all=True,
        variable="texts",
    ),
    Function(
        "join",
        'join "; "',
        "All the strings before it as one, with this text between them.",
        "_strings.join(value, separator)",
        takes={"separator": Text},
        optional=True,
        takes_all=True,
    ),
)

# The types that are read from one string.
TYPES = _by_name(
    TypeWord("str", "str", "Text that is not empty.", label="Text"),
    TypeWord(
        "int",
        "int",
        "A whole number, grouped as in the locale.",
        "read(text)",
        label="Whole number",
        notation="numbers",
        detail="locale",
        may_be_false=True,
    ),
    TypeWord(
        "float",
        "float",
        "A number as a binary fraction.",
        "read(text)",
        label="Float",
        notation="numbers",
        detail="locale",
        may_be_false=True,
    ),
    TypeWord(
        "Decimal",
        'Decimal("de")',
        "A number with its digits kept, as prices need.",
        "read(text)",
        label="Decimal",
        module="decimal",
        notation="numbers",
        detail="locale",
        may_be_false=True,
    ),
    TypeWord(
        "Money",
        "Money",
        "A price: its amount as a Decimal, and its currency.",
        "read(text)",
        label="Money",
        module=".nsl.money",
        notation="prices",
        detail="locale",
        gives_way=True,
    ),
    TypeWord(
        "date",
        'date("%d/%m/%Y")',
        "A day: in ISO 8601, with its month's name, or in the given format.",
        "read(text)",
        label="Date",
        module="datetime",
        notation="dates",
        detail="format",
    ),
    TypeWord(
        "datetime",
        "datetime",
        'A day with its time: in ISO 8601, with its month\'s name, in the given format, or as "epoch".',
        "read(text)",
        label="Date and time",
        module="datetime",
        notation="dates",
        detail="format",
    ),
    TypeWord(
        "timedelta",
        "timedelta",
        "A length of time: in ISO 8601, in words, as 1:02:03, or in the given format.",
        "read(text)",
        label="Duration",
        module="datetime",
        notation="durations",
        detail="format",
        may_be_false=True,
        gives_way=True,
    ),
    TypeWord("bool", "bool", "True, false, yes, no, 1 or 0.", "_boolean(text)", label="Yes or no", may_be_false=True),
    TypeWord("Url", "Url", "An address, made absolute.", "page.absolute(text)", label="Address", module=".nsl.links"),
    TypeWord(
        "File",
        "File",
        "The address of a file, which can be saved.",
        "page.base.file(text, __name__)",
        label="File",
        module=".nsl.files",
        gives_way=True,
    ),
    TypeWord(
        "Link",
        "Link[Page]",
        "A link to a page of that kind, which can be fetched and which a crawl follows.",
        "page.base.link(text, kind)",
        module=".nsl.links",
        generic=True,
    ),
)

# The types that hold others.
CONTAINERS = _by_name(
    TypeWord("list", "list[str]", "A list, which is never None. With + after it, it needs an item.", generic=True),
    TypeWord("dict", "dict[str, int]", "A dictionary, made of a list of records of a key and a value.", generic=True),
    TypeWord("tuple", "tuple[str, int]", "A record whose branches have no names.", generic=True),
)

# The words that are written as `name(…)`.
CALLS: dict[str, Word] = {name: word for name, word in (STEPS | SOURCES | VALUES).items() if word.is_call}

_HTML = """
    a abbr acronym address applet area article aside audio b base basefont bdi bdo bgsound big blink blockquote body
    br button canvas caption center cite code col colgroup command content data datalist dd del details dfn dialog
    dir div dl dt em embed fencedframe fieldset figcaption figure font footer form frame frameset h1 h2 h3 h4 h5 h6
    head header hgroup hr html i iframe ilayer image img input ins isindex kbd keygen label layer legend li link
    listing main map mark marquee menu menuitem meta meter multicol nav nextid nobr noembed noframes nolayer noscript
    object ol optgroup option output p param picture plaintext pre progress q rb rp rt rtc ruby s samp script search
    section select selectedcontent shadow slot small source spacer span strike strong style sub summary sup table
    tbody td template textarea tfoot th thead time title tr track tt u ul var video wbr xmp
"""
_SVG = """
    altglyph altglyphdef altglyphitem animate animatecolor animatemotion animatetransform circle clippath cursor defs
    desc discard ellipse feblend fecolormatrix fecomponenttransfer fecomposite feconvolvematrix fediffuselighting
    fedisplacementmap fedistantlight fedropshadow feflood fefunca fefuncb fefuncg fefuncr fegaussianblur feimage
    femerge femergenode femorphology feoffset fepointlight fespecularlighting fespotlight fetile feturbulence filter
    foreignobject g glyph glyphref hkern line lineargradient marker mask metadata mpath path pattern polygon polyline
    radialgradient rect set stop svg switch symbol text textpath tref tspan use view vkern
"""
_MATHML = """
    annotation maction maligngroup malignmark math menclose merror mfenced mfrac mglyph mi mlabeledtr mlongdiv
    mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow ms mscarries mscarry msgroup msline mspace msqrt
    msrow mstack mstyle msub msubsup msup mtable mtd mtext mtr munder munderover none semantics
"""
HTML_TAGS = frozenset(_HTML.split())
FOREIGN_TAGS = frozenset((_SVG + _MATHML).split())


def is_known_tag(name: str) -> bool:
    """Whether a lower-case tag may be written bare; any other is written `tag("…")`."""
    return name in HTML_TAGS or name in FOREIGN_TAGS or "-" in name
