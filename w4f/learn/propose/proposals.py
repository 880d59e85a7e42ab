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
from ..induce.induction import Written, forked
from ..induce.lists import list_paths
from ..induce.runner import Bench
from ..induce.search import Rule, rules_for
from ..naming import field_name, list_name, value_name
from ..pages import repeats
from ..pages.columns import Column, columns, units
from ..pages.page_index import Scope, Sheet
from ..pages.paths import Router, column_names
from ..pages.selectors import Topic
from ..pages.texts import is_cut_short, kind_of, squeezed, words

_MOST_LISTS, _MOST_FIELDS, _SAMPLE = 4, 30, 40
_INLINE = re.compile(r"([^\W\d]+(?: [^\W\d]+)?): (\S.{0,59})")
_TITLES = frozenset({"title", "h1", "h2", "h3", "h4", "a", "option"})
_FURNITURE = frozenset({"nav", "header", "footer", "aside", "select", "button"})
_FURNITURE_NAMES = words("nav navbar navbox navigation menu footer breadcrumb pager pagination sidebar")


class _Pair(NamedTuple):
    """`part` is the value, where the node's text begins with its label."""

    name: str
    node: Node
    part: str | None = None


def propose(sheet: Sheet) -> tuple[list[Written], bool]:
    """The fields, and whether any is a list of records."""
    bench = Bench((sheet,))
    lists: list[Written] = []
    used: list[Node] = []
    for items in _lists(sheet):
        if len(lists) < _MOST_LISTS and not any(sheet.holds(a, items[0]) or sheet.holds(items[0], a) for a in used):
            for written, found in _records(bench, sheet, items):
                lists.append(written)
                used += [sheet.dom.parent(items[0])] if sheet.dom.tag(items[0]) == "tr" else found
    inside = set(used)
    pairs = [pair for pair in _pairs(sheet) if inside.isdisjoint(sheet.lineage(pair.node))]
    singles = [Written(pair.name, "", rule.chains) for pair in pairs[:_MOST_FIELDS] for rule in _rules(bench, pair)[:1]]
    return _named_apart(singles + lists), bool(lists)


def _rules(bench: Bench, pair: _Pair) -> list[Rule]:
    (sheet,) = bench.sheets
    if pair.part is None:
        return rules_for(bench, Goal(pair.name, reading=".txt"), [Case(sheet.scope, (sheet.core(pair.node),))])
    return rules_for(
        bench, Goal(pair.name), [Case(sheet.scope, (squeezed(pair.part),), region=(sheet.element(pair.node),))]
    )


def _named_apart(fields: Sequence[Written]) -> list[Written]:
    found: list[Written] = []
    for each in fields:
        found.append(each._replace(name=unused(each.name, [other.name for other in found])))
    return found


def _is_furniture(sheet: Sheet, node: Node) -> bool:
    dom = sheet.dom
    for each in sheet.lineage(sheet.element(node)):
        # What holds most of the page is no menu, whatever it is called.
        if 2 * sheet.length(each) > sheet.length(sheet.page.root):
            return False
        names = words(f"{dom.attr(each, 'class') or ''} {dom.attr(each, 'id') or ''} {dom.attr(each, 'role') or ''}")
        if dom.tag(each) in _FURNITURE or names & _FURNITURE_NAMES:
            return True
    return False


def _pairs(sheet: Sheet) -> Iterator[_Pair]:
    router = Router(sheet.scope, Topic())
    for heading in islice((each for each in sheet.select(sheet.page.top, "h1") if sheet.length(each)), 1):
        yield _Pair("title", heading)
    for text in sheet.texts:
        label, cost = sheet.text(text), router.label_cost(text)
        inline = _INLINE.fullmatch(label)
        if inline and sheet.dom.tag(sheet.dom.parent(text)) not in _TITLES and not _is_furniture(sheet, text):
            yield _Pair(field_name(inline[1]) or "value", text, inline[2])
        if cost is None or cost > 1.5 or not (name := field_name(label)) or _is_furniture(sheet, text):
            continue
        value = next(labels.after(sheet.page, sheet.dom.parent(text), labels.key(label), None), None)
        if value is None or not 0 < sheet.length(value) <= 300 or sheet.dom.tag(value) in ("th", "select"):
            continue
        if not sheet.text(value).endswith(":") and len(sheet.labelled[labels.key(label)]) <= 2:
            yield _Pair(name, value)


def _lists(sheet: Sheet) -> list[list[Node]]:
    """The groups of like elements that look like records, those with the most to say first."""
    weighed = []
    for items in repeats.groups(sheet.scope):
        sizes = sorted(len(list(islice(units(sheet, item), 60))) for item in items[:_SAMPLE])
        tag, usual = sheet.dom.tag(items[0]), sizes[len(sizes) // 2]
        if tag == "dt" or (tag == "tr" and repeats.is_header(sheet, items[0])) or _is_furniture(sheet, items[0]):
            continue
        cells = sheet.dom.children(items[0], None) if tag == "tr" else []
        headed = any(column_names(sheet.scope, cell) for cell in cells) and not _is_pairs(sheet, items)
        if 2 <= usual < 60 and (headed or (len(items) >= 3 and not _is_pairs(sheet, items))):
            regular = sum(usual / 2 <= size <= usual * 2 for size in sizes) / len(sizes)
            weighed.append((sum(min(sheet.length(item), 300) for item in items) * regular**2, items))
    weighed.sort(key=lambda each: -each[0])
    return [items for weight, items in weighed if weight >= weighed[0][0] / 20 or sheet.dom.tag(items[0]) == "tr"]


def _is_pairs(sheet: Sheet, items: Sequence[Node]) -> bool:
    """Whether the items are each a label with its value."""
    router = Router(sheet.scope, Topic())
    firsts = [sheet.texts[span[0]] for item in items[:_SAMPLE] if (span := sheet.span(item))]
    named = {sheet.dom.raw(text) for text in firsts if (router.label_cost(text) or 9) <= 1.5}
    return 2 * len(named) > len(firsts) and all(len(sheet.dom.children(i, "td")) <= 2 for i in items[:_SAMPLE])


def _records(bench: Bench, sheet: Sheet, items: list[Node]) -> Iterator[tuple[Written, list[Node]]]:
    items = repeats.best_named({sheet.scope: items})[sheet.scope]
    name = list_name(sheet, items[0])
    for path in list_paths(bench, name, {sheet.scope: items[:3] + items[3:][-1:]})[:1]:
        # The first records show all that is needed, and a page may have thousands.
        inner = bench.inside(re.sub(r"\[\*\]$", f"[0-{2 * _SAMPLE}]", path.text))
        scopes = {scope.node: scope for scope in inner.scopes[:_SAMPLE]}
        fields: list[Written] = []
        given: list[object] = []
        for column, reading, title in islice(
            _columns(sheet, scopes, [scope.node for scope in inner.scopes]), _MOST_FIELDS
        ):
            goal = Goal(title, column.many, reading=reading)
            taught = sorted(column.nodes.items(), key=lambda each: -len(each[1]))[:3]
            cases = [Case(scopes[i], tuple(goal.node_key(scopes[i], node) for node in own)) for i, own in taught]
            for rule in rules_for(inner, goal, cases)[:1]:
                values = [outcome.values for outcome in inner.run([rule.text])[rule.text].values()]
                if values not in given and (len(values) < 3 or any(each != values[0] for each in values)):
                    given.append(values)
                    fields.append(_column_field(title, rule, reading, column.many))
        if len(fields) > 1:
            written = Written(name, "", (forked(path.text, _named_apart(fields)),))
            yield written, [*items, *(scope.node for scope in inner.scopes)]


def _column_field(name: str, rule: Rule, reading: str, many: bool) -> Written:
    is_url = reading in (".getAttr(href)", ".getAttr(src)")
    if not many:
        return Written(name, "Url | None" if is_url else "", rule.chains)
    chains = tuple(chain if chain.endswith("].txt") else f"{chain}, flatten" for chain in rule.chains)
    return Written(name, "list[Url]" if is_url else "list[str]", chains)


def _columns(sheet: Sheet, scopes: dict[Node, Scope], every: list[Node]) -> Iterator[tuple[Column, str, str]]:
    """Each column that enough records have, with how it is read and what it might be called."""
    dom = sheet.dom
    regions = records.regions(list(scopes.values()), every)
    if dom.tag(every[0]) == "tr" and all(len(tops) == 1 for tops in regions.values()):
        texts = {item: [cell for cell in dom.children(item, None) if sheet.length(cell)] for item in scopes}
    else:
        texts = {item: [unit for top in tops for unit in units(sheet, top)] for item, tops in regions.items()}
    for column in columns(sheet, dict(texts)):
        values = list(map(dom.text, column.every))
        varies = len(set(values)) > 1 or len(scopes) < 3
        if 5 * len(column.nodes) >= len(scopes) and varies and any(any(map(str.isalnum, each)) for each in values):
            item, (node, *_) = next(iter(column.nodes.items()))
            title = value_name(scopes[item], node) or field_name(kind_of(sheet.text(node)))
            # A text that is cut short often stands whole in the element's title.
            whole = any(map(is_cut_short, values)) and all(steps.attr(sheet.page, e, "title") for e in column.every)
            yield column, ".getAttr(title)" if whole else ".txt", title
    for selector, attribute, title in (("a[href]", "href", "link"), ("img[src]", "src", "image")):
        found = {
            item: [item] if dom.tag(item) == "a" == selector[0] else sheet.select(item, selector) for item in scopes
        }
        for column in columns(sheet, dict(found)):
            if 2 * len(column.nodes) >= len(scopes) and not column.many:
                yield column, f".getAttr({attribute})", title


