"""HEL's evaluator as the language's manual reads, with no thought of speed. It shares only the syntax tree with W4F."""

import operator
from decimal import Decimal
from typing import NamedTuple
from urllib.parse import urljoin

import regex

from tests.properties import slow_labels, slow_markdown, slow_strings, slow_tables
from tests.properties.slow_strings import compiled, pick, strings
from tests.properties.tree import CODE, NODE_XPATHS, TEXT_XPATHS, Node, selects
from w4f.hel import nodes as n

URL = "https://shop.example/all/"
ORDER = {"==": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Ambiguous(Exception):
    """Several columns answer to a name."""


class Spot(NamedTuple):
    """A node under its fences, the innermost last. `bound` holds the index variables on the way to it."""

    node: Node
    fences: tuple = ()
    is_value: bool = False
    bound: tuple = ()


def passes(test, node):
    if isinstance(test, n.Css):
        return selects(test.selector, node)
    return node.is_pcdata if test.name == "pcdata" else node.is_element and test.name in ("*", node.tag)


def searched(test, nodes):
    return [node for node in nodes if passes(test, node) and not (node.tag is None and node.parent.tag in CODE)]


def children(node, test):
    return node.rows() if test == n.Tag("tr") else [child for child in node.children if passes(test, child)]


def fenced(fences, item, candidates):
    """The fences under one item of a repetition."""
    if item.parent is None:
        return fences
    later = [other.start for other in candidates if other.parent and other.start >= item.end]
    return (*fences, min([item.parent.end, *later, *fences]))


def is_label(label, text):
    if isinstance(label, n.Regex):
        return compiled(label).search(text)
    return len({each.casefold().removesuffix(":").strip() for each in (label.value, text)}) == 1


def number(text):
    found = regex.fullmatch(r"(\$ ?)?((?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+)", text.strip())
    return found and Decimal(found[2].replace(",", ""))


def conjuncts(condition):
    if isinstance(condition, n.And):
        return [each for operand in condition.operands for each in conjuncts(operand)]
    return [condition] if condition else []


def variables(node):
    return [each.variable for each in n.walk(node) if isinstance(each, n.Index) and each.variable]


def columns_read(steps, fork):
    """The columns that these steps, or else the fork after them, ask of the node that they start from."""
    if steps:
        return [steps[0].argument] if steps[0].axis == "cell" else []
    return [column for branch in (fork.branches if fork else ()) for column in _columns_of(branch.choice)]


def _columns_of(choice):
    for chain in choice.chains:
        if isinstance(chain.head, n.Choice):
            yield from _columns_of(chain.head)
        elif isinstance(chain.head, n.Path) and not chain.head.rooted:
            fork = chain.tail[0] if chain.tail and not chain.head.value else None
            yield from columns_read(chain.head.steps, fork)


class Evaluator:
    def __init__(self, document):
        self.document = document
        self.everything = document.descendants()
        self.where = {}
        self.conditions = 0  # How many are being tested. They see a table's every row.

    def rule(self, rule):
        self.where = {}
        for condition in conjuncts(rule.where):
            last = max(variables(condition), key=variables(rule.choice).index)
            self.where.setdefault(last, []).append(condition)
        return self.choice(rule.choice, Spot(self.document))

    def choice(self, choice, here):
        """`here` is a `Spot`, or in a fork on strings a string."""
        for chain in choice.chains:
            result = self.chain(chain, here)
            if any(strings(result)):
                break
        return result

    def chain(self, chain, here):
        tail = list(chain.tail)
        match chain.head:
            case None:
                result = here
            case n.Path() if isinstance(here, str) and not chain.head.rooted:
                result = here
            case n.Path(value=None):
                fork = tail.pop(0) if tail else None
                result = self.path(chain.head, here, lambda spot: self.fork(fork, spot) if fork else "a node", fork)
            case n.Path(value=value):
                result = self.path(chain.head, here, lambda spot: self.value(value, spot))
            case n.Text(text):
                result = text
            case n.Test(condition):
                result = "true" if self.holds(condition, here) else "false"
            case n.Choice():
                result = self.choice(chain.head, here)
            case n.JsonLd(name, index):
                scripts = [e for e in self.everything if e.attributes.get("type") == "application/ld+json"]
                result = pick(index, slow_strings.objects([e.raw() for e in scripts], name))
            case n.Pattern(context, root):
                result = self.path(context or n.Path(), here, lambda spot: self.pattern(root, spot))
        for part in tail:
            if isinstance(part, n.Fork):
                result = slow_strings.each_string(result, lambda text, fork=part: self.fork(fork, text))
            else:
                result = slow_strings.apply(part, result)
        return result

    def fork(self, fork, here):
        return [self.choice(branch.choice, here) for branch in fork.branches]

    # Paths

    def path(self, path, here, finish, fork=None):
        bound = () if isinstance(here, str) else here.bound
        for at, step in reversed(list(enumerate(path.steps))):
            if step.index and (start := dict(bound).get(step.index.variable)):  # A path after WHERE.
                return self.steps(path.steps[at + 1 :], start._replace(bound=bound), finish, fork)
        return self.steps(path.steps, Spot(self.document, bound=bound) if path.rooted else here, finish, fork)

    def steps(self, steps, spot, finish, fork):
        if not steps:
            return finish(spot)
        step, rest = steps[0], steps[1:]
        picked = pick(step.index, self.spots(step, spot), lambda each: each)
        if not step.many:
            return picked and self.steps(rest, picked, finish, fork)
        if (columns := columns_read(rest, fork)) and not self.conditions:
            by_name = not all(isinstance(each, n.Number) for each in columns)
            picked = [each for each in picked if not (each and slow_tables.is_further_header(each.node, by_name))]
        return [each and self.steps(rest, each, finish, fork) for each in picked]

    def spots(self, step, spot):
        """The step's candidates that pass its filter and its WHERE conditions."""
        if step.axis == "until":
            ends = [node.start for node in searched(step.argument, self.everything) if node.start >= spot.node.end]
            around = spot.fences[:-1]
            return [spot._replace(fences=(*around, min([*ends, *around, self.document.end])))]
        candidates = self.candidates(step, spot)
        variable = step.index and step.index.variable
        conditions = [*conjuncts(step.filter), *self.where.get(variable, ())]

        def at(node, fences):
            own = Spot(node, fences, step.axis == "after")
            return own._replace(bound=(*spot.bound, (variable, own)) if variable else spot.bound)

        kept = []
        for node in candidates:
            inner = fenced(spot.fences, node, candidates)
            if all(self.holds(condition, at(node, inner)) for condition in conditions):
                kept.append(at(node, inner if step.many else spot.fences))
        if step.axis == "cell" and step.index is None and len(kept) > 1:  # A filter may settle which is meant.
            raise Ambiguous
        return kept

    def candidates(self, step, spot):
        node, argument = spot.node, step.argument
        fence = min([*spot.fences, self.document.end])
        match step.axis:
            case "html":
                return self.document.children
            case "child":
                return children(node, argument)
            case "descendant":
                is_tag_at_start = node is self.document and isinstance(argument, n.Tag)
                return searched(argument, (node.children[0] if is_tag_at_start else node).descendants())
            case "flow":
                onward = [each for each in self.everything if node.parent and node.end <= each.start < fence]
                return searched(argument, node.descendants() + onward)
            case "xpath":
                return (NODE_XPATHS | TEXT_XPATHS)[argument.value](node) if node.tag else []
            case "parent" | "next" | "prev":
                near = {"parent": node.ancestors, "next": node.later, "prev": node.earlier}[step.axis]()
                return [each for each in near if passes(argument, each)]
            case "after":
                texts = searched(n.Tag("pcdata"), node.descendants())
                values = filter(
                    None, (slow_labels.label_value(text) for text in texts if is_label(argument, text.txt()))
                )
                return [value for value in values if value.start < max(node.end, fence)]
        if node.tag != "tr":
            return []
        table = node.parent.parent
        found, cells = slow_tables.columns(table, argument), slow_tables.grid(table)
        if len(found) > 1 and step.index is None and step.filter is None:
            raise Ambiguous
        return [cells[node, column] for column in found if (node, column) in cells]

    def value(self, value, spot):
        node = spot.node
        match value.name:
            case "txt" | "visible" if spot.is_value:
                return slow_labels.value_text(node, visible=value.name == "visible")
            case "lines" if spot.is_value:
                return pick(value.index or slow_strings.ALL, slow_labels.value_lines(node))
            case "raw" | "src" | "markdown" if spot.is_value and node.text.lstrip().startswith(":"):
                node = Node(text=node.text.lstrip()[1:])
            case "restOfLine":
                return slow_labels.rest_of_line(node, spot.is_value)
            case "lines":
                return pick(value.index or slow_strings.ALL, node.lines())
            case "getAttr":
                return node.attributes.get(value.argument.value)
            case "numberOf":
                return str(len(children(node, value.argument)))
            case "comments":
                return pick(value.index or slow_strings.ALL, node.comments())
            case "getImage":
                return slow_markdown.picture(node)
            case "getUrl":
                return URL
            case "click":
                address = urljoin(URL, node.attributes["href"])
                return address if address.startswith("http") else None
        return slow_markdown.markdown(node, URL) if value.name == "markdown" else getattr(node, value.name)()

    def holds(self, condition, here):
        match condition:
            case n.Not(operand):
                return not self.holds(operand, here)
            case n.And(operands):
                return all(self.holds(each, here) for each in operands)
            case n.Or(operands):
                return any(self.holds(each, here) for each in operands)
            case n.Comparison(operand, "!=" | "!~" as relation, literal):
                return not self.holds(n.Comparison(operand, "=" + relation[1], literal), here)
        operand, relation, literal = condition.operand, condition.relation, condition.literal
        self.conditions += 1
        texts = strings(self.chain(operand, here))
        self.conditions -= 1
        if relation is None:
            is_attribute = not operand.tail and operand.head.value and operand.head.value.name == "getAttr"
            return bool(texts) if is_attribute else any(texts)
        if relation == "=~":
            return any(map(compiled(literal).search, texts))
        if isinstance(literal, n.Text):
            return literal.value in texts
        return any(ORDER[relation](each, Decimal(literal.text)) for each in map(number, texts) if each is not None)

    # Patterns, by trying every placing of the children in the order of preference

    def pattern(self, root, spot):
        candidates = searched(root.test, spot.node.descendants())
        matches = {node: self.match(root, node, candidates, spot.fences) for node in candidates}
        matches = {node: found for node, found in matches.items() if found is not None}
        records = []
        for node, found in matches.items():
            fences = fenced(spot.fences, node, matches)
            records.append([])
            for part, taken in found:
                records[-1] += self.fork(part.fork, Spot(taken, fences)) if taken else [None] * len(part.fork.branches)
        return records

    def match(self, part, node, candidates, fences):
        """Each pattern node that has a fork with its node of the page; `None` if `node` has not the shape."""
        if part.filter and not self.holds(part.filter, Spot(node, fenced(fences, node, candidates))):
            return None
        row = [child for child in node.children if child.is_element or child.is_pcdata]
        if node.tag == "table" and any(test == n.Tag("tr") or isinstance(test, n.Css) for test in _tests(part)):
            row = node.rows()
        for _, found in self.placings(part.children, row, 0, False, fences):
            return [(part, node)] * bool(part.fork) + found
        return None

    def placings(self, parts, row, position, in_group, fences):
        if not parts:
            yield position, []
            return
        for end, found in self.occurrences(parts[0], row, position, in_group, fences):
            for last, rest in self.placings(parts[1:], row, end, in_group, fences):
                yield last, found + rest

    def occurrences(self, part, row, position, in_group, fences):
        is_group = isinstance(part, n.PatternGroup)
        for start in range(position, len(row)):
            if is_group:
                yield from (each for each in self.placings(part.children, row, start, True, fences) if each[0] > start)
            elif passes(part.test, row[start]):
                found = self.match(part, row[start], [each for each in row if passes(part.test, each)], fences)
                if found is not None:
                    yield start + 1, found
            if in_group and row[start].is_element:
                break
        if part.optional or (is_group and any(self.placings(part.children, [], 0, True, fences))):
            yield position, [(each, None) for each in n.captures(part)]


def _tests(part):
    return [test for each in part.children for test in ([each.test] if hasattr(each, "test") else _tests(each))]
