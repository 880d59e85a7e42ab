"""Suggests the rule for a list of records: the path to its items, their fields, and the link to each one's page."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from ...hel.printer import quote
from ...runtime.engines import Node
from ...runtime.extract import labels, steps
from ...runtime.extract.tables import Table
from ..induce import records
from ..induce.candidates import Case, Goal
from ..induce.lists import list_paths
from ..induce.runner import RuleRunner
from ..induce.search import rules_for
from ..naming import list_name
from ..pages import repeats
from ..pages.columns import ItemColumn, columns, value_nodes
from ..pages.page_index import PageIndex, Scope
from ..pages.selectors import css
from ..pages.texts import is_truncated
from . import record_names, record_prices
from .kinds import stock
from .suggestions import ListSuggestion, Suggestion
from .survey import locators, tables
from .survey.landmarks import Landmarks
from .survey.lists import SAMPLE
from .value_types import ANY, TEXT

# The kind of the pages that the records link to.
DETAIL_KIND = "Detail"
_DETAIL_LINK = (f"Link[{DETAIL_KIND}]",)
# A page with this many records is a list, and is not searched for prices or a body.
LONG_LIST = 1000
_MAX_FIELDS, _MAX_SELECTORS, _MAX_PATHS = 15, 40, 2
# The shares of the records that must have a value, or a link or picture, for it to be a field.
_MIN_FILLED, _MIN_LINKED = 0.2, 0.5
# Records share two fields that this share of them have, or else one, and then fill this share of all their columns.
_USUALLY_FILLED, _MIN_DENSITY = 0.7, 0.4
# The full search for a rule is slow, and is only needed for values that lie beside their item.
_MAX_SEARCHES = 3
# How many records are the examples for a search, and how many of their links are tried as the one to their page.
_EXAMPLES, _MAX_LINKS_TRIED = 3, 3
# A link is a record's title if a heading is one of this many elements around it.
_HEADING_LEVELS = 3
_RATING = "[class*=rating i], [class*=stars i]"


def suggest(index: PageIndex, items: list[Node]) -> ListSuggestion | None:
    """A list with a record for each of these similar elements, and for those like them elsewhere on the page."""
    sample = repeats.best_named({index.scope: items[:SAMPLE]})[index.scope]
    found = _text_columns(index, sample)
    if not _are_records(found, len(sample)):
        return None
    paths = _item_paths(index, sample, len(items), list_name(index, sample[0]))
    if not paths:
        return None
    prices, found = (
        record_prices.whole_prices(index, sample, found, _step_to) if len(items) < LONG_LIST else ([], found)
    )
    fields = list(islice(_text_fields(index, sample, found, paths[0]), _MAX_FIELDS))
    # The prices follow the title, unless another amount would take their name.
    at = 0 if fields and fields[0].name == "price" else 1
    fields[at:at] = prices
    # A former price needs a present one beside it.
    if all(each.name != "price" for each in fields):
        fields = [each._replace(name="price") if each.name == "old_price" else each for each in fields]
    fields += _rating_field(index, sample) + _link_field(index, sample) + _image_field(index, sample)
    name = record_names.list_name(index, sample[0], [each.name for each in fields])
    return ListSuggestion(name, paths, fields) if len(fields) > 1 else None


def table_link(index: PageIndex, table: tables.DataTable) -> list[Suggestion]:
    """The field for the first column in which most rows link to a page of their own."""
    grid, sample = index.page.once(Table, table.node), table.body[:SAMPLE]
    for position in table.columns:
        cells = (steps.at(grid.slots(row), position) for row in sample)
        links = [link for cell in cells if cell is not None for link in index.select(cell, "a")[:1]]
        if len(_targets(index, links)) > _MIN_LINKED * len(sample):
            return [Suggestion("link", [f"{tables.cell_step(index, table, position)}..a.click()"], _DETAIL_LINK)]
    return []


def _item_paths(index: PageIndex, sample: list[Node], count: int, name: str) -> list[str]:
    marks, found = Landmarks.of(index), []
    for selector, _ in locators.selectors(index, sample[len(sample) // 2])[:_MAX_SELECTORS]:
        matches = index.select(index.page.top, selector)
        if not set(sample) <= set(matches):
            continue
        # More of the same list may stand under another heading, but only a class can vouch for that.
        is_same_list = len(matches) == count or (
            re.search(r"[.\[][^ ]*$", selector)
            and all(marks.shape(each)[1:] == marks.shape(sample[0])[1:] for each in matches)
        )
        if is_same_list:
            found.append(f"{css(selector)}[*]")
        if len(found) == _MAX_PATHS:
            break
    if found:
        return found
    examples = {index.scope: sample[:_EXAMPLES] + sample[_EXAMPLES:][-1:]}
    return [path.text for path in list_paths(RuleRunner((index,)), name, examples)[:1]]


def _text_columns(index: PageIndex, sample: list[Node]) -> list[ItemColumn]:
    dom = index.dom
    regions = records.regions([Scope(index, item) for item in sample], sample)
    if dom.tag(sample[0]) == "tr" and all(len(tops) == 1 for tops in regions.values()):
        values = {item: [cell for cell in dom.children(item, None) if index.length(cell)] for item in sample}
    else:
        values = {item: [node for top in tops for node in value_nodes(index, top)] for item, tops in regions.items()}
    return columns(index, dict(values))


def _are_records(found: list[ItemColumn], count: int) -> bool:
    """Whether items have their fields in common. The sections of a page look alike, but each holds other things."""
    shared = sum(not each.many and len(each.nodes) >= _USUALLY_FILLED * count for each in found)
    return shared > 1 or (shared == 1 and sum(len(each.nodes) for each in found) >= _MIN_DENSITY * count * len(found))


def _text_fields(index: PageIndex, sample: list[Node], found: list[ItemColumn], path: str) -> Iterator[Suggestion]:
    searches = 0
    for column in found:
        texts = list(map(index.text, column.every))
        is_filled = len(column.nodes) >= _MIN_FILLED * len(sample) and any(map(str.isalnum, "".join(texts)))
        phrases = stock.phrases_of(index, column.every)
        is_constant = len(set(texts)) == 1 and not phrases
        if not is_filled or is_constant or all(map(Landmarks.of(index).is_hidden, column.every)):
            continue
        name = record_names.column_name(index, column, len(sample))
        # A text that is cut short often stands whole in the element's title.
        is_whole = any(map(is_truncated, texts)) and all(steps.attr(index.page, e, "title") for e in column.every)
        value = ".getAttr(title)" if is_whole else locators.text_value(index, column.every)
        step = _step_to(index, sample, column, name)
        # A time is often shown as "3 days ago", and written out for programs.
        if step and step.startswith(".css") and all(steps.attr(index.page, each, "datetime") for each in column.every):
            value = ".getAttr(datetime)"
        rule = None if step is None else step + value
        if rule is None and searches < _MAX_SEARCHES:
            searches += 1
            rule = _searched_rule(index, path, column, Goal(name, column.many, accessor=value))
        if rule is not None and phrases and not column.many:
            yield Suggestion("in_stock", [f"{rule}, {stock.reading(phrases)}"], ("bool",), may_agree=True)
        elif rule is not None:
            yield Suggestion(name, [rule], TEXT if name == "title" else ANY, column.many)


def _step_to(index: PageIndex, sample: list[Node], column: ItemColumn, name: str) -> str | None:
    """A step that leads from each item to its nodes of the column, and to nothing in an item that has none."""
    item, (node, *_) = next(iter(column.nodes.items()))
    if node is item:
        return ""
    if not index.contains(item, node):
        return None
    if not column.many and (step := _step_by_label(index, column)):
        return step
    if index.is_text(node):
        return _step_to_text(index, sample, column, name)
    by_position = None
    for selector, _ in locators.selectors(index, node, name, within=item)[:_MAX_SELECTORS]:
        matches = {each: index.select(each, selector) for each in sample}
        if column.many:
            if all(found == column.nodes.get(each, []) for each, found in matches.items()):
                return f".{css(selector)}[*]"
        elif node in matches[item]:
            at = matches[item].index(node)
            if all(found[at : at + 1] == column.nodes.get(each, []) for each, found in matches.items()):
                if at == 0:
                    return f".{css(selector)}"
                by_position = by_position or f".{css(selector)}[{at}]"
    return by_position


def _step_by_label(index: PageIndex, column: ItemColumn) -> str | None:
    before = set(map(Landmarks.of(index).text_before, column.every))
    label = before.pop()
    if before or not label.endswith(labels.COLONS) or not label.isprintable():
        return None
    for item, (node,) in column.nodes.items():
        value = next(labels.after(index.page, item, labels.key(label), None), None)
        if value is None or index.text_range(value) != index.text_range(node):
            return None
    return f".after({quote(label[:-1].strip())})"


def _step_to_text(index: PageIndex, sample: list[Node], column: ItemColumn, name: str) -> str | None:
    parents = {item: index.dom.parent(nodes[0]) for item, nodes in column.nodes.items()}
    places = {steps.own_texts(index.page, parents[item]).index(nodes[0]) for item, nodes in column.nodes.items()}
    step = _step_to(index, sample, ItemColumn({item: [parent] for item, parent in parents.items()}), name)
    if step is None or len(places) > 1 or column.many:
        return None
    place = places.pop()
    return f"{step}.pcdata[{place}]" if place else f"{step}.pcdata"


def _searched_rule(index: PageIndex, path: str, column: ItemColumn, goal: Goal) -> str | None:
    # The first records show all that is needed, and a page may have thousands.
    runner = RuleRunner((index,)).inside(re.sub(r"\[\*\]$", f"[0-{SAMPLE}]", path))
    scopes = [scope for scope in runner.scopes if scope.node in column.nodes][:_EXAMPLES]
    cases = [Case(scope, tuple(goal.node_key(scope, node) for node in column.nodes[scope.node])) for scope in scopes]
    rules = rules_for(runner, goal, cases, brief=True) if cases else []
    # The second text of each paragraph is a piece of prose, and no value.
    if not rules or re.search(r"\[\*\].*pcdata\[\d", rules[0].text):
        return None
    return f"{rules[0].text}, flatten" if goal.many and not rules[0].text.endswith("].txt") else rules[0].text


def _rating_field(index: PageIndex, sample: list[Node]) -> list[Suggestion]:
    """A rating that is drawn as stars, and so stands only in an attribute or a class."""
    found = {
        item: own for item in sample if (own := [e for e in index.select(item, _RATING)[:1] if not index.length(e)])
    }
    step = _step_to(index, sample, ItemColumn(found), "rating") if len(found) >= _MIN_LINKED * len(sample) else None
    if step is None:
        return []
    for attribute in ("data-rating", "aria-label", "title", "class"):
        values = [index.dom.attr(own[0], attribute) or "" for own in found.values()]
        if all(values) and len(set(values)) > 1:
            rule = f"{step}.getAttr({attribute})"
            return [Suggestion("rating", [rf"{rule}, match /\S+$/" if attribute == "class" else rule], ANY)]
    return []


def _link_field(index: PageIndex, sample: list[Node]) -> list[Suggestion]:
    """The link to a record's own page: it differs from record to record, and as a rule it is the record's title."""

    def promise(column: ItemColumn) -> tuple[int, bool, int]:
        is_title = any(
            index.dom.tag(each)[0] == "h" for each in islice(index.ancestors_or_self(column.every[0]), _HEADING_LEVELS)
        )
        return len(_targets(index, column.every)), is_title, sum(map(index.length, column.every))

    links = {item: [item] if index.dom.tag(item) == "a" else index.select(item, "a[href]") for item in sample}
    # Links of which a record has any number are its tags.
    single = (each for each in columns(index, dict(links)) if not each.many)
    for column in sorted(single, key=promise, reverse=True)[:_MAX_LINKS_TRIED]:
        is_own = len(_targets(index, column.every)) > _MIN_LINKED * len(sample)
        if is_own and (step := _step_to(index, sample, column, "title link")) is not None:
            return [Suggestion("link", [f"{step}.click()"], _DETAIL_LINK)]
    return []


def _image_field(index: PageIndex, sample: list[Node]) -> list[Suggestion]:
    pictured = sum(bool(index.select(item, "img")) for item in sample)
    return [Suggestion("image", [".getImage()"], ("Url",))] if pictured >= _MIN_LINKED * len(sample) else []


def _targets(index: PageIndex, links: Sequence[Node]) -> set[str]:
    addresses = ((index.dom.attr(link, "href") or "").strip().partition("#")[0] for link in links)
    return {each for each in addresses if each and not each.lower().startswith(("javascript:", "mailto:", "tel:"))}
