"""Rules for a page that comes without examples: for its tables, its repeated records and its labelled values."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ...compiler.names import unused
from ...runtime.engines import Node
from ...runtime.extract import labels, steps
from ..induce import records
from ..induce.candidates import Case, Goal
from ..induce.induction import LearnedField, forked
from ..induce.lists import list_paths
from ..induce.runner import RuleRunner
from ..induce.search import LearnedRule, rules_for
from ..naming import field_name, list_name, value_name
from ..pages import repeats
from ..pages.columns import ItemColumn, columns, value_nodes
from ..pages.page_index import PageIndex, Scope
from ..pages.paths import PathFinder, column_names
from ..pages.selectors import FieldHints
from ..pages.texts import is_truncated, value_kind, without_spaces, words

_MAX_LISTS, _MAX_FIELDS, _SAMPLE = 4, 30, 40
_INLINE = re.compile(r"([^\W\d]+(?: [^\W\d]+)?): (\S.{0,59})")
_TITLES = frozenset({"title", "h1", "h2", "h3", "h4", "a", "option"})
_BOILERPLATE_TAGS = frozenset({"nav", "header", "footer", "aside", "select", "button"})
_BOILERPLATE_NAMES = words("nav navbar navbox navigation menu footer breadcrumb pager pagination sidebar")


class _Pair(NamedTuple):
    """A labelled value. `part` is the value's text, if the node's text begins with the label."""

    name: str
    node: Node
    part: str | None = None


def propose(index: PageIndex) -> tuple[list[LearnedField], bool]:
    """The fields, and whether any is a list of records."""
    runner = RuleRunner((index,))
    lists: list[LearnedField] = []
    used: list[Node] = []
    for items in _lists(index):
        if len(lists) < _MAX_LISTS and not any(
            index.contains(a, items[0]) or index.contains(items[0], a) for a in used
        ):
            for written, found in _records(runner, index, items):
                lists.append(written)
                used += [index.dom.parent(items[0])] if index.dom.tag(items[0]) == "tr" else found
    inside = set(used)
    pairs = [pair for pair in _pairs(index) if inside.isdisjoint(index.ancestors_or_self(pair.node))]
    singles = [
        LearnedField(pair.name, "", rule.chains) for pair in pairs[:_MAX_FIELDS] for rule in _rules(runner, pair)[:1]
    ]
    return _with_unique_names(singles + lists), bool(lists)


def _rules(runner: RuleRunner, pair: _Pair) -> list[LearnedRule]:
    (index,) = runner.indexes
    if pair.part is None:
        return rules_for(runner, Goal(pair.name, accessor=".txt"), [Case(index.scope, (index.innermost(pair.node),))])
    return rules_for(
        runner, Goal(pair.name), [Case(index.scope, (without_spaces(pair.part),), region=(index.element(pair.node),))]
    )


def _with_unique_names(fields: Sequence[LearnedField]) -> list[LearnedField]:
    found: list[LearnedField] = []
    for each in fields:
        found.append(each._replace(name=unused(each.name, [other.name for other in found])))
    return found


def _is_boilerplate(index: PageIndex, node: Node) -> bool:
    dom = index.dom
    for each in index.ancestors_or_self(index.element(node)):
        # What holds most of the page is no menu, whatever it is called.
        if 2 * index.length(each) > index.length(index.page.root):
            return False
        names = words(f"{dom.attr(each, 'class') or ''} {dom.attr(each, 'id') or ''} {dom.attr(each, 'role') or ''}")
        if dom.tag(each) in _BOILERPLATE_TAGS or names & _BOILERPLATE_NAMES:
            return True
    return False


def _pairs(index: PageIndex) -> Iterator[_Pair]:
    finder = PathFinder(index.scope, FieldHints())
    for heading in islice((each for each in index.select(index.page.top, "h1") if index.length(each)), 1):
        yield _Pair("title", heading)
    for text in index.texts:
        label, cost = index.text(text), finder.label_cost(text)
        inline = _INLINE.fullmatch(label)
        if inline and index.dom.tag(index.dom.parent(text)) not in _TITLES and not _is_boilerplate(index, text):
            yield _Pair(field_name(inline[1]) or "value", text, inline[2])
        if cost is None or cost > 1.5 or not (name := field_name(label)) or _is_boilerplate(index, text):
            continue
        value = next(labels.after(index.page, index.dom.parent(text), labels.key(label), None), None)
        if value is None or not 0 < index.length(value) <= 300 or index.dom.tag(value) in ("th", "select"):
            continue
        if not index.text(value).endswith(":") and len(index.labelled[labels.key(label)]) <= 2:
            yield _Pair(name, value)


def _lists(index: PageIndex) -> list[list[Node]]:
    """The groups of similar elements that look like records, those with the most text first."""
    weighed = []
    for items in repeats.repeated_groups(index.scope):
        sizes = sorted(len(list(islice(value_nodes(index, item), 60))) for item in items[:_SAMPLE])
        tag, usual = index.dom.tag(items[0]), sizes[len(sizes) // 2]
        if tag == "dt" or (tag == "tr" and repeats.is_header(index, items[0])) or _is_boilerplate(index, items[0]):
            continue
        cells = index.dom.children(items[0], None) if tag == "tr" else []
        headed = any(column_names(index.scope, cell) for cell in cells) and not _is_pairs(index, items)
        if 2 <= usual < 60 and (headed or (len(items) >= 3 and not _is_pairs(index, items))):
            regular = sum(usual / 2 <= size <= usual * 2 for size in sizes) / len(sizes)
            weighed.append((sum(min(index.length(item), 300) for item in items) * regular**2, items))
    weighed.sort(key=lambda each: -each[0])
    return [items for weight, items in weighed if weight >= weighed[0][0] / 20 or index.dom.tag(items[0]) == "tr"]


def _is_pairs(index: PageIndex, items: Sequence[Node]) -> bool:
    """Whether the items are each a label with its value."""
    finder = PathFinder(index.scope, FieldHints())
    firsts = [index.texts[span[0]] for item in items[:_SAMPLE] if (span := index.text_range(item))]
    named = {index.dom.raw(text) for text in firsts if (finder.label_cost(text) or 9) <= 1.5}
    return 2 * len(named) > len(firsts) and all(len(index.dom.children(i, "td")) <= 2 for i in items[:_SAMPLE])


def _records(runner: RuleRunner, index: PageIndex, items: list[Node]) -> Iterator[tuple[LearnedField, list[Node]]]:
    items = repeats.best_named({index.scope: items})[index.scope]
    name = list_name(index, items[0])
    for path in list_paths(runner, name, {index.scope: items[:3] + items[3:][-1:]})[:1]:
        # The first records show all that is needed, and a page may have thousands.
        inner = runner.inside(re.sub(r"\[\*\]$", f"[0-{2 * _SAMPLE}]", path.text))
        scopes = {scope.node: scope for scope in inner.scopes[:_SAMPLE]}
        fields: list[LearnedField] = []
        given: list[object] = []
        for column, accessor, title in islice(
            _columns(index, scopes, [scope.node for scope in inner.scopes]), _MAX_FIELDS
        ):
            goal = Goal(title, column.many, accessor=accessor)
            taught = sorted(column.nodes.items(), key=lambda each: -len(each[1]))[:3]
            cases = [Case(scopes[i], tuple(goal.node_key(scopes[i], node) for node in own)) for i, own in taught]
            for rule in rules_for(inner, goal, cases)[:1]:
                values = [result.values for result in inner.run([rule.text])[rule.text].values()]
                if values not in given and (len(values) < 3 or any(each != values[0] for each in values)):
                    given.append(values)
                    fields.append(_column_field(title, rule, accessor, column.many))
        if len(fields) > 1:
            written = LearnedField(name, "", (forked(path.text, _with_unique_names(fields)),))
            yield written, [*items, *(scope.node for scope in inner.scopes)]


def _column_field(name: str, rule: LearnedRule, accessor: str, many: bool) -> LearnedField:
    is_url = accessor in (".getAttr(href)", ".getAttr(src)")
    if not many:
        return LearnedField(name, "Url | None" if is_url else "", rule.chains)
    chains = tuple(chain if chain.endswith("].txt") else f"{chain}, flatten" for chain in rule.chains)
    return LearnedField(name, "list[Url]" if is_url else "list[str]", chains)


def _columns(index: PageIndex, scopes: dict[Node, Scope], every: list[Node]) -> Iterator[tuple[ItemColumn, str, str]]:
    """Each column that enough records have, with how it is read and what it might be called."""
    dom = index.dom
    regions = records.regions(list(scopes.values()), every)
    if dom.tag(every[0]) == "tr" and all(len(tops) == 1 for tops in regions.values()):
        texts = {item: [cell for cell in dom.children(item, None) if index.length(cell)] for item in scopes}
    else:
        texts = {item: [unit for top in tops for unit in value_nodes(index, top)] for item, tops in regions.items()}
    for column in columns(index, dict(texts)):
        values = list(map(dom.text, column.every))
        varies = len(set(values)) > 1 or len(scopes) < 3
        if 5 * len(column.nodes) >= len(scopes) and varies and any(any(map(str.isalnum, each)) for each in values):
            item, (node, *_) = next(iter(column.nodes.items()))
            title = value_name(scopes[item], node) or field_name(value_kind(index.text(node)))
            # A text that is cut short often stands whole in the element's title.
            whole = any(map(is_truncated, values)) and all(steps.attr(index.page, e, "title") for e in column.every)
            yield column, ".getAttr(title)" if whole else ".txt", title
    for selector, attribute, title in (("a[href]", "href", "link"), ("img[src]", "src", "image")):
        found = {
            item: [item] if dom.tag(item) == "a" == selector[0] else index.select(item, selector) for item in scopes
        }
        for column in columns(index, dict(found)):
            if 2 * len(column.nodes) >= len(scopes) and not column.many:
                yield column, f".getAttr({attribute})", title
