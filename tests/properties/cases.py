"""A random spec with the page that it was grown on, and random types and XML templates for it."""

from dataclasses import dataclass, replace
from itertools import count

from tests.properties.pages import LABELS, Pages, document_of
from tests.properties.rules import Rules
from tests.properties.slow import Ambiguous, Evaluator
from tests.properties.slow_strings import STRING, shape_of, strings
from tests.properties.tree import Node, numbered, tidied
from w4f.compiler import compile_wrapper
from w4f.hel import nodes as n
from w4f.hel.diagnostics import Source
from w4f.hel.parser import parse
from w4f.hel.printer import show

SCALARS = ["str"] * 8 + ["Url", "Url", "Link", "int", "float", "Decimal", "bool", "date", "datetime"]
ERROR = "an error"


@dataclass(repr=False)
class Case:
    """`document` is the tree that the rules see."""

    spec: n.Spec
    markup: str
    document: Node

    def __repr__(self):
        return f"\n{show(self.spec)}{self.markup!r}\n"

    def _repr_pretty_(self, printer, _cycle):
        printer.text(repr(self))

    @property
    def rules(self):
        return self.spec.kinds[0].rules

    def wrapper(self, engine="turbohtml"):
        return compile_wrapper(Source(show(self.spec), "<spec>"), engine)

    def expected(self):
        try:
            return [Evaluator(self.document).rule(rule) for rule in self.rules]
        except Ambiguous:
            return ERROR


def case(dice):
    pages = Pages(dice)
    document, options = pages.document(), []
    markup = pages.markup(document)
    if dice.chance(15):
        ignore, drop = dice.pick([(["b"], None), (["span", "i"], ".c"), ([], "b, p + p")])
        document = numbered(tidied(document, ignore, drop))
        options += [n.Option(n.Name("ignore"), tuple(map(n.Name, ignore)))] if ignore else []
        options += [n.Option(n.Name("drop"), (n.Text(drop),))] if drop else []
    maker = Rules(dice, document)
    rules = tuple(maker.rule(at) for at in range(dice.roll(1, 4)))
    return Case(n.Spec(tuple(options), kinds=(n.KindBlock(None, rules),)), markup, document)


def _flat(dice, tags):
    """Siblings of a few kinds, each with a text of its own, on which patterns and fences have much to choose from."""
    numbers = count()

    def child(depth):
        tag = dice.pick([*tags, None, *["span"] * depth])
        if tag == "span":
            return Node(tag, children=dice.several(1, 4, lambda: child(depth - 1)))
        text = Node(text=f"{next(numbers)} ")
        return Node(tag, children=[text]) if tag else text

    return document_of(dice.several(2, 4, lambda: Node("p", children=dice.several(2, 7, lambda: child(1)))))


def _written(dice, rule, document):
    """A case of a few rules that `rule()` writes. One that finds nothing is written once more."""

    def of(rules):
        spec = parse("EXTRACTION_RULES {" + "".join(f"r{at} = {text};" for at, text in enumerate(rules)) + "}")
        return Case(spec, document.children[0].src(), document)

    return of(first if any(strings(of([first]).expected())) else rule() for first in dice.several(1, 3, rule))


def pattern_case(dice):
    def part(depth):
        if depth and dice.chance(35):
            return f"( {parts(depth - 1)} )" + "?" * dice.chance(50)
        if depth and dice.chance(10):
            return f"span < {parts(depth - 1)} >" + "?" * dice.chance(50)
        test = dice.pick(["b", "i", "b", "i", "*", "pcdata", 'css("b, span")', "b{->i}", "*{.txt > 4}"])
        return test + dice.pick(["( .txt )", "( .txt )", "( .txt # ->i[*].txt )", ""]) + "?" * dice.chance(45)

    def parts(depth):
        return ", ".join(dice.several(1, 3, lambda: part(depth)))

    def rule():
        return f"PATTERN {dice.pick(['p', 'p', 'span', '*'])} ( .txt ) < {parts(2)} >"

    return _written(dice, rule, _flat(dice, ["b", "i"]))


def fence_case(dice):
    def step(depth):
        test = dice.pick(["b", "i", "span", "*", "pcdata", "p", 'css("b, u")'])
        if dice.chance(15):
            return f".until({test})"
        written = dice.pick([*["->{}"] * 6, "..{}", ".next({})", ".prev({})", ".parent()", ".after(/[02468]$/)"])
        condition = f"{{{dice.pick(['', 'NOT '])}{steps(depth - 1)}}}" if depth and dice.chance(25) else ""
        return written.format(test) + condition + dice.pick(["", "[*]", "[*]", "[1-]", "[-1]"])

    def steps(depth):
        return "".join(dice.several(1, 2, lambda: step(depth)))

    def rule():
        start = dice.pick(["b", "p", "span", "i"]) + dice.pick(["[*]", "[*]", ""])
        return start + dice.pick([f"{steps(1)}.txt", f"{step(1)} ( {steps(1)}.txt # {steps(0)}.txt )"])

    return _written(dice, rule, _flat(dice, ["b", "i", "u"]))


def table_case(dice):
    """Cells by column, and filters on a child: the paths for which the compiler has most short cuts."""
    pages = Pages(dice)

    def cell():
        names = [f'"{first} {second}"' for first in LABELS for second in LABELS]
        column = dice.pick([f'"{dice.pick(LABELS)}"', dice.pick(names), "/ice/", "0", "1", "2", "-1"])
        index = dice.pick(["[*]", "[0]", "[-1]", "[1-]"] + [""] * (1 if column[0] in '"/' else 6))
        return f".cell({column}){dice.pick(['', '', '{.txt}', '{->b}'])}{index}.txt"

    def condition():
        child = dice.pick(["b", "i", "td", "th", "tr", "span", "pcdata"])
        tests = ["", ".txt", '.txt != "5"', ".txt !~ /e/", '.txt =~ "e"', ".numberOf(b) == 0", '.txt, join "" != "5"']
        return dice.pick(["", "", "NOT "]) + f".{child}{dice.pick(['', '[*]', '[1]'])}{dice.pick(tests)}"

    def rule():
        if dice.chance(50):
            return f"{dice.pick(['table.tr', 'tr'])}{dice.pick(['[*]', '[1-]', '[-1]'])} ( {cell()} # {cell()} )"
        test = dice.pick([" AND ", " OR "]).join(dice.several(1, 2, condition))
        start = dice.pick(["", "html->", "table.."]) + dice.pick(["td", "tr", "th", "table"])
        return f"{start}{{{test}}}{dice.pick(['', '[*]', '[*]', '[-1]'])}{dice.pick(['', '->pcdata[*]'])}.txt"

    return _written(dice, rule, document_of(dice.several(1, 2, lambda: pages.table(2))))


def label_case(dice):
    """Labels, and every way of reading text, on lines that are crowded with labels and digits."""
    pages = Pages(dice)

    def part():
        word = Node(text=dice.pick(["Price:", "Size:", "Size", ":", " ", "5", "12", "[1]", "tea"]))
        tag = dice.pick([None, None, "b", "b", "i", "span", "sup"])
        if dice.chance(20):
            return pages.inline(2)
        return word if tag is None else pages.element(tag, [word, *dice.several(0, dice.chance(20), part)])

    def rule():
        start = dice.pick(['after("Price")', 'after("Size")', "after(/:$/)", "html..b", "html..pcdata", "html..p"])
        return f"{start}[*] ( .txt # .visible # .restOfLine # .lines )"

    return _written(dice, rule, document_of(dice.several(2, 4, lambda: pages.element("p", dice.several(1, 6, part)))))


def typed_case(dice):
    """A case in which most fields have types, and which may have an XML template."""
    plain, numbers = case(dice), count()
    rules = tuple(_typed(dice, rule, numbers) for rule in plain.rules)
    bindings = ()
    if dice.chance(60):
        shapes = {rules[0].name.text: shape_of(rules[0].choice), "Page": tuple(shape_of(rule.choice) for rule in rules)}
        target = dice.pick(shapes)
        bindings = (n.Binding((n.Name(target),), _template(dice, shapes[target], numbers)),)
    return replace(plain, spec=replace(plain.spec, kinds=(n.KindBlock(None, rules),), bindings=bindings))


def _typed(dice, field, numbers):
    chain, *others = field.choice.chains
    if not others and chain.tail and isinstance(fork := chain.tail[-1], n.Fork) and fork.branches[0].name:
        fork = n.Fork(tuple(_typed(dice, branch, numbers) for branch in fork.branches))
        field = replace(field, choice=n.Choice((replace(chain, tail=(*chain.tail[:-1], fork)),)))
        return replace(field, type=_type(dice, shape_of(field.choice), f"Item{next(numbers)}"))
    is_named = any(getattr(each, "name", None) for each in n.walk(field.choice) if isinstance(each, n.Field))
    if is_named or "?P<" in show(field) or dice.chance(20):
        return field
    return replace(field, type=_type(dice, shape_of(field.choice), None))


def _type(dice, shape, class_name):
    optional = dice.chance(75)
    if isinstance(shape, list):
        return n.Type("list", (_type(dice, shape[0], class_name),), nonempty=dice.chance(10))
    if shape == STRING:
        name = dice.pick(SCALARS)
        return n.Type(name, (n.Type("Page"),) if name == "Link" else (), optional=optional)
    if class_name:
        return n.Type(class_name, optional=optional)
    if set(map(str, shape)) == {STRING} and dice.chance(25):
        return n.Type("list", (_type(dice, STRING, None),))
    return n.Type("tuple", tuple(_type(dice, member, None) for member in shape), optional=optional)


def _template(dice, shape, numbers, in_record=False):
    name = n.Name(f"T{next(numbers)}")
    if shape == STRING:
        form = dice.pick(["", "!", *["^"] * in_record])
        return n.Template(name, form, attribute=n.Name("value") if form == "!" else None)
    if isinstance(shape, tuple) or dice.chance(15):
        members = shape if isinstance(shape, tuple) else shape * dice.roll(2, 4)
        return n.Template(name, "(", tuple(_template(dice, member, numbers, True) for member in members))
    stars, item = "*", shape[0]
    while isinstance(item, list) and dice.chance(50):
        stars, item = stars + "*", item[0]
    return n.Template(name, stars, (_template(dice, item, numbers),))
