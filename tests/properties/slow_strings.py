"""The slow evaluator's indices and operators, and the shape that a rule has by its text alone."""

import json
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import html5lib
import jmespath
import regex

from tests.properties.pages import SCRIPTS
from tests.properties.tree import Node
from w4f.hel import nodes as n

ALL = n.Index((n.Range(0, None),))
STRING = "string"
FETCHED = datetime(2024, 3, 4, 12, tzinfo=UTC)


def compiled(written):
    if isinstance(written, n.Text):
        return regex.compile(written.value)
    return regex.compile(f"(?{written.flags}){written.pattern}" if written.flags else written.pattern)


def pick(index, items, then=lambda item: item):
    index, picked = index or n.Index(), []
    for each in index.picks:
        first, last = (each, each) if isinstance(each, int) else (each.first, -1 if each.last is None else each.last)
        first, last = (end + len(items) if end < 0 else end for end in (first, last))
        found = [then(item) for position, item in enumerate(items) if first <= position <= last]
        picked += found or [None] * isinstance(each, int)
    return picked if index.many else picked[0]


def strings(value):
    if isinstance(value, list):
        return [text for item in value for text in strings(item)]
    return [] if value is None else [value]


def each_string(value, change):
    if isinstance(value, list):
        return [each_string(item, change) for item in value]
    return None if value is None else change(value)


def without_repeats(items):
    if items is None:
        return None
    if any(isinstance(item, list) for item in items):
        return list(map(without_repeats, items))
    return [item for position, item in enumerate(items) if item not in items[:position]]


def apply(operator, value):
    if operator.name == "unique":
        return without_repeats(value)
    if operator.name == "flatten":
        return list(filter(None, strings(value)))
    if operator.name in ("lower", "upper"):
        return each_string(value, getattr(str, operator.name))
    if operator.name == "map":
        *entries, other = operator.arguments[0].entries
        table = {entry.key.value.lower(): entry.value.value for entry in entries}
        return each_string(value, lambda text: table.get(" ".join(text.lower().split()), other.value.value))
    if operator.name == "join":
        return operator.arguments[0].value.join(filter(None, strings(value))) or None
    return each_string(value, lambda text: _on_string(operator, text))


def _on_string(operator, text):
    if operator.name == "plain":
        return _tree(html5lib.parse(f"<body>{text}", namespaceHTMLElements=False)).txt()
    if operator.name == "json":
        return pick(operator.index, _query(operator.arguments[0].value, text))
    if operator.name == "prop":
        return pick(operator.index, _property(operator.arguments[0].value, text))
    if operator.name == "js":
        return pick(operator.index, list(map(_json_text, SCRIPTS.get(text, []))))
    if operator.name == "expand":
        return str(int(Decimal(text[:-1]) * {"K": 1000, "M": 1_000_000}[text[-1]]))
    if operator.name == "ago":
        count, unit, _ = text.split()
        return (FETCHED - timedelta(**{unit: int(count)})).isoformat()
    pattern = compiled(operator.arguments[0])
    if operator.name == "replace":
        return pattern.sub(operator.arguments[1].value, text)
    matches = list(pattern.finditer(text))
    if operator.name == "split":
        cuts = [0, *(edge for found in matches for edge in found.span()), len(text)] if text else []
        return pick(operator.index or ALL, [text[a:b].strip() for a, b in zip(cuts[::2], cuts[1::2], strict=True)])
    taken = [list(found.groups()) if pattern.groups > 1 else found[pattern.groups] for found in matches]
    return pick(operator.index, each_string(taken, str.strip))


def _tree(element):
    children = [Node(text=element.text or "")]
    for child in element:
        children += [_tree(child), Node(text=child.tail or "")]
    return Node(element.tag, children=children)


def _json_text(item):
    return item if item is None or isinstance(item, str) else json.dumps(item, separators=(",", ":"))


def _query(expression, text):
    try:
        result = jmespath.search(expression, json.loads(text, strict=False))
    except json.JSONDecodeError:
        return []
    return list(map(_json_text, result if isinstance(result, list) else [result] * (result is not None)))


def _property(path, text):
    found = [json.loads(text)]
    for name in path.split("."):
        found = [value for thing in found for value in strings(thing.get(name)) if value != ""]
    return [value["name"] if isinstance(value, dict) else _json_text(value) for value in found]


def objects(scripts, name):
    """The JSON-LD objects of that type in these scripts, the page's own first."""

    def inside(data, keys):
        if isinstance(data, list):
            return [each for member in data for each in inside(member, keys)]
        if not isinstance(data, dict):
            return []
        is_candidate = name in strings(data.get("@type")) and set(data) - {"@id", "@type"}
        own = [(bool(keys - {"@graph", "mainEntity"}), data)] if is_candidate else []
        return own + [each for key, member in data.items() for each in inside(member, keys | {key})]

    found = inside(list(map(json.loads, scripts)), set())
    return [_json_text(data) for _, data in sorted(found, key=lambda each: each[0])]


# A shape is STRING, [item] for a list, or a tuple of the members of a record.


def shape_of(choice):
    chain = choice.chains[0]
    head, tail, shape = chain.head, list(chain.tail), STRING
    if isinstance(head, n.Choice):
        shape = shape_of(head)
    elif isinstance(head, n.JsonLd):
        shape = _indexed(head.index, shape)
    elif isinstance(head, n.Pattern):
        shape = [tuple(member for part in n.captures(head.root) for member in _record(part.fork))]
        head = head.context
    elif isinstance(head, n.Path) and head.value is None:
        shape = _record(tail.pop(0))
    elif isinstance(head, n.Path) and head.value.name in ("lines", "comments"):
        shape = _indexed(head.value.index or ALL, shape)
    for step in head.steps if isinstance(head, n.Path) else ():
        shape = _indexed(step.index, shape)
    for part in tail:
        if isinstance(part, n.Fork):
            shape = _in_place_of_strings(shape, _record(part))
        elif part.name in ("flatten", "join"):
            shape = [STRING] if part.name == "flatten" else STRING
        else:
            groups = compiled(part.arguments[0]).groups if part.name == "match" else 0
            index = part.index or (ALL if part.name == "split" else None)
            shape = _in_place_of_strings(shape, _indexed(index, (STRING,) * groups if groups > 1 else STRING))
    return shape


def _record(fork):
    return tuple(shape_of(branch.choice) for branch in fork.branches)


def _indexed(index, shape):
    return [shape] if index and index.many else shape


def _in_place_of_strings(shape, new):
    return new if shape == STRING else type(shape)(_in_place_of_strings(each, new) for each in shape)


def has_shape(value, shape):
    if value is None or shape == STRING:
        return value is None or isinstance(value, str)
    members = shape if isinstance(shape, tuple) else shape * len(value)
    return type(value) is list and len(value) == len(members) and all(map(has_shape, value, members))
