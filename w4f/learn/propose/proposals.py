"""Rules for pages that come without examples."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from ...runtime.engines import Node
from ..induce.induction import LearnedField
from ..induce.runner import RuleRunner
from ..naming import field_name
from ..pages.page_index import PageIndex
from . import pagination, records
from .kinds import article, body, common, item, price, product, recognition, state, wording
from .suggestions import ListSuggestion, Suggestion, settle_list, settle_values, with_unique_names
from .survey import embedded, labelled, lists, tables
from .survey.landmarks import Landmarks
from .survey.lists import RepeatedRegion
from .value_types import ANY, TEXT, TypeChooser

_MAX_TABLES, _MAX_LISTS, _MAX_LABELLED = 6, 2, 20
# Such an item is no product, though its page shows a cost or a wage.
_NEVER_SOLD = ("Recipe", "JobPosting", "HowTo")
# A further list is proposed only if it has this share of the first one's weight.
_MIN_LIST_SHARE = 0.5
_MAX_LISTS_TRIED = 5
# A table with no header and fewer rows than this lays out the page.
_MIN_PLAIN_ROWS = 8
# The characters that make a text a body, and the labelled values that make a page a data sheet.
_MIN_BODY, _MIN_DATA_SHEET = 500, 3
# On a page that has nothing else, a shorter text is worth having.
_MIN_LONE_BODY = 100
# What is called so stays a text, though this page has only digits there.
_CODE_LABEL = re.compile(r"(?i)\b(?:number|no|nr|id|zip|version)$|nummer|num[eé]ro (?:de |du )?mod|mod[eè]l|size")
# Text that is less than this share of the lists beside it is their introduction and notes, and no body.
_MIN_BODY_SHARE = 0.25


def propose(indexes: Sequence[PageIndex], chooser: TypeChooser) -> list[LearnedField]:
    """The fields that hold on all the pages and differ between them. The first page tells what kind they are."""
    runner, first = RuleRunner(tuple(indexes)), indexes[0]
    data_tables, regions, weighed = listings(first)
    is_long_list = bool(weighed) and len(weighed[0].items) >= records.LONG_LIST
    kind: str | None = None if is_long_list else recognition.page_kind(first, weighed)
    is_article = kind == "article"
    if kind != "product":
        kind = item.main_type(first, beside_article=is_article) or kind
    elif not embedded.schema_items(first, "Product") and (own := item.main_type(first, beside_article=False)):
        kind = own if own in _NEVER_SOLD else kind
    if kind == "product":
        data_tables = [each for each in data_tables if len(each.body) > 1 and not _compares_items(each)]
    suggested = list(_table_suggestions(first, data_tables, with_links=kind is None))
    list_fields = [field for each in suggested if (field := settle_list(runner, chooser, each))]
    listed = {each.node for each in data_tables}
    if kind is None:
        main = [each for each in regions if each.weight >= _MIN_LIST_SHARE * weighed[0].weight]
        # A list of bare links is proposed only for a page that has nothing else, such as an index.
        if any(lists.is_menu(first, each.items) for each in main) and _has_body_beside(first, listed, _MIN_BODY):
            main = [each for each in main if not lists.is_menu(first, each.items)]
        for field, items in islice(_record_lists(runner, chooser, main), _MAX_LISTS):
            list_fields.append(field)
            listed.update(items)
        if not list_fields and (hidden := state.longest_list(first) or item.listed_items(first)):
            list_fields += filter(None, [settle_list(runner, chooser, hidden)])
        if not list_fields:
            for field, items in islice(_record_lists(runner, chooser, lists.linked_regions(first)), 1):
                list_fields.append(field)
                listed.update(items)
        # A long text is worth having, also on a page that does not call itself an article.
        is_article = not is_long_list and _has_body_beside(first, listed, _MIN_BODY)
        is_bare = not list_fields and len(labelled.labelled_values(first)) < _MIN_DATA_SHEET
        if is_bare and not price.is_plain(first) and _has_body_beside(first, listed, _MIN_LONE_BODY):
            kind = "article"
    pages = [_value_suggestions(index, kind, listed, is_long_list) for index in indexes]
    if is_article and kind != "article":
        # Beside a list, an author or a date may be that of one of its records.
        is_alone = kind is None and all("comment" in Landmarks.of(first).regions(each) for each in listed)
        pages = [[*own, *_text_suggestions(index, own, is_alone)] for own, index in zip(pages, indexes, strict=True)]
    if kind and _show_one_item(indexes):
        pages = [[each._replace(may_agree=True) for each in own] for own in pages]
    fields = with_unique_names(_without_repeats(settle_values(runner, chooser, pages)) + list_fields)
    # What follows a product or a recipe is another one, unless a pager with numbers leads through a list on its page.
    if kind in (None, "article") or any(map(pagination.has_numbered_pager, indexes)):
        links = {each.name: each for each in pagination.proposed_fields(indexes)}
        fields = [*(each for each in fields if each.name not in links), *links.values()]
    return fields


def listings(index: PageIndex) -> tuple[list[tables.DataTable], list[RepeatedRegion], list[RepeatedRegion]]:
    """The page's tables, its other repeated regions, and both as regions with the weightiest first."""
    data_tables = _content_tables(index)
    regions = lists.repeated_regions(index, skipped={each.node for each in data_tables})
    rows = [RepeatedRegion(each.body, index.length(each.node)) for each in data_tables]
    return data_tables, regions, sorted(regions + rows, key=lambda each: -each.weight)


def _show_one_item(indexes: Sequence[PageIndex]) -> bool:
    """Whether all the pages have one headline and one title, and so cannot show which values differ between items."""
    marks = [Landmarks.of(index) for index in indexes]
    names = {(each.title, each.headline is not None and each.index.text(each.headline)) for each in marks}
    return len(names) == 1 and all(names.pop())


def _has_body_beside(index: PageIndex, listed: set[Node], least: int) -> bool:
    return body.prose_length(index, listed) >= max(least, _MIN_BODY_SHARE * sum(map(index.length, listed)))


def _content_tables(index: PageIndex) -> list[tables.DataTable]:
    """The largest tables of data, in the page's order."""
    marks = Landmarks.of(index)
    named = (each for each in tables.data_tables(index) if each.header or _is_report(index, each))
    found = [each for each in named if not marks.is_boilerplate(each.node)]
    shown = (each for each in found if not marks.is_hidden(each.node) and not marks.is_related(each.node))
    largest = sorted(shown, key=lambda each: -index.length(each.node))[:_MAX_TABLES]
    return sorted(largest, key=lambda each: index.number[each.node])


def _is_report(index: PageIndex, table: tables.DataTable) -> bool:
    """Whether a table is most of its page and has no links, and so holds data even if no header is found."""
    is_large = len(table.columns) > 2 and len(table.body) >= _MIN_PLAIN_ROWS
    is_main = 2 * index.length(table.node) > index.length(index.page.root)
    return is_large and is_main and not index.select(table.node, "a[href]")


def _compares_items(table: tables.DataTable) -> bool:
    """Whether a table's headers are data, as in a chart of sizes or of similar products, and so differ on each page."""
    headers = list(table.columns.values())
    return not headers[0] or any(map(str.isdigit, "".join(headers)))


def _table_suggestions(
    index: PageIndex, found: list[tables.DataTable], *, with_links: bool
) -> Iterator[ListSuggestion]:
    for table, suggestion in zip(found, tables.suggestions(index, found), strict=True):
        links = records.table_link(index, table) if with_links else []
        yield suggestion._replace(fields=[*suggestion.fields, *links])


def _record_lists(
    runner: RuleRunner, chooser: TypeChooser, regions: list[RepeatedRegion]
) -> Iterator[tuple[LearnedField, list[Node]]]:
    index = runner.indexes[0]
    taken: set[Node] = set()
    around: set[Node] = set()
    paths = set()
    for items, _ in regions[:_MAX_LISTS_TRIED]:
        if not around.isdisjoint(items) or not taken.isdisjoint(index.ancestors_or_self(items[0])):
            continue
        suggestion = records.suggest(index, items)
        if suggestion and suggestion.paths[0] not in paths and (field := settle_list(runner, chooser, suggestion)):
            paths.add(suggestion.paths[0])
            taken.update(items)
            around.update(index.ancestors_or_self(items[0]))
            yield field, items


def _value_suggestions(index: PageIndex, kind: str | None, listed: set[Node], is_long_list: bool) -> list[Suggestion]:
    """`kind` is a product, an article or a type of schema.org. What lies in the `listed` elements is left to them."""
    if kind is None:
        found = [Suggestion("title", common.headline_rules(index))]
        if not is_long_list:
            found += _price_beside(index, listed)
    elif kind == "product":
        found = product.suggest(index)
    else:
        found = article.suggest(index) if kind == "article" else item.suggest(index, kind)
        return found + (_price_beside(index, listed) if price.is_plain(index) else [])
    marks, known = Landmarks.of(index), {each.name for each in found if each.rules}
    values = labelled.labelled_values(index)
    pairs = (
        Suggestion(field_name(each.label), [each.rule], TEXT if _is_code(each.label) else ANY)
        for each in (labelled.largest_group(index, values) if kind else values)
        if listed.isdisjoint(index.ancestors_or_self(each.node)) and not marks.is_related(each.node)
    )
    further = (each for each in pairs if each.name and each.name not in known)
    return [each for each in found if each.rules] + list(islice(further, _MAX_LABELLED))


def _text_suggestions(index: PageIndex, known: list[Suggestion], with_byline: bool) -> list[Suggestion]:
    """The body of a page that is not taken for an article, and perhaps its author and its date."""
    byline = article.byline(index) if with_byline else []
    names = {each.name for each in known}
    return [*(each for each in byline if each.name not in names), Suggestion("body", body.rules(index))]


def _price_beside(index: PageIndex, listed: set[Node]) -> list[Suggestion]:
    """The price of a page that is not taken for a product's, unless it is one of a list's."""
    shown = price.named_price(index)
    is_own = shown is not None and listed.isdisjoint(index.ancestors_or_self(shown.element))
    return [Suggestion("price", price.rules(index), ("Money",), may_agree=True)] if is_own else []


def _is_code(label: str) -> bool:
    return any(each.search(label) for each in (_CODE_LABEL, wording.SKU_LABEL, wording.OTHER_CODE_LABEL))


def _without_repeats(fields: list[LearnedField]) -> list[LearnedField]:
    """Of the fields that have the same rule, the first."""
    return [each for at, each in enumerate(fields) if all(each.chains != other.chains for other in fields[:at])]
