"""The prices of a list's records, where no one column holds them.

A price may be spread over several elements, as a currency's sign and its amount are, and a sale's may stand elsewhere.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from ...runtime.engines import Node
from ..pages.columns import ItemColumn
from ..pages.page_index import PageIndex
from .kinds import price
from .suggestions import Suggestion
from .survey.landmarks import Landmarks

# What finds the step from each of some records to its node of a column.
StepFinder = Callable[[PageIndex, list[Node], ItemColumn, str], str | None]
# The share of the records that must show a price.
_MIN_PRICED = 0.7


def whole_prices(
    index: PageIndex, sample: list[Node], columns: Sequence[ItemColumn], step_to: StepFinder
) -> tuple[list[Suggestion], list[ItemColumn]]:
    """The fields `price` and `old_price`, and the columns that are no parts of those. No fields if a column will do."""
    current, former, shown = _prices(index, sample)
    spans = {item: [index.text_range(each.element)] for item, each in current.items()}
    is_column = any(
        spans == {item: list(map(index.text_range, own)) for item, own in each.nodes.items()} for each in columns
    )
    if len(current) < _MIN_PRICED * len(sample) or is_column:
        return [], list(columns)

    def rule(items: list[Node], prices: dict[Node, price.ShownPrice], name: str) -> str | None:
        own = {item: [prices[item].element] for item in items if item in prices}
        step = step_to(index, items, ItemColumn(own), name) if own else None
        return None if step is None else f"{step}.txt{price.joining(index, prices[next(iter(own))])}"

    present = rule(sample, current, "price")
    if present is None:
        on_sale = rule(sample, {item: current[item] for item in current if item in former}, "price")
        regular = rule([item for item in sample if item not in former], current, "price")
        if on_sale is None or regular is None:
            return [], list(columns)
        present = f"{on_sale} | {regular}"
    elif not former:
        # Another page may have a sale, whose former price comes first and has the same markup.
        present = re.sub(r'^(\.css\("[^"]*)"\)\.', r'\1:not(del *, s *)").', present)
    fields = [Suggestion("price", [present], ("Money", "str"), may_agree=True)]
    if old := rule(sample, former, "old price"):
        fields.append(Suggestion("old_price", [old], ("Money", "str"), may_agree=True))
    taken = {each.element for prices in (current, former if old else {}) for each in prices.values()}
    others = [each for each in columns if not _lies_in(index, each, taken, shown)]
    return fields, others


def _prices(
    index: PageIndex, sample: list[Node]
) -> tuple[dict[Node, price.ShownPrice], dict[Node, price.ShownPrice], set[Node]]:
    """Each record's first present price and its first former one, and the elements of all prices."""
    marks, items = Landmarks.of(index), set(sample)
    current: dict[Node, price.ShownPrice] = {}
    former: dict[Node, price.ShownPrice] = {}
    shown = set()
    for each, features in price.candidates(index):
        item = next((outer for outer in index.ancestors_or_self(each.element) if outer in items), None)
        if item is not None and price.is_bare(each) and not marks.is_hidden(each.element):
            shown.add(each.element)
            if features["struck_through"] or features["named_former"]:
                former.setdefault(item, each)
            elif not features["named_other_amount"]:
                current.setdefault(item, each)
    return current, former, shown


def _lies_in(index: PageIndex, column: ItemColumn, taken: set[Node], shown: set[Node]) -> bool:
    """Whether all of a column's nodes are prices or parts of prices, and some of them of those that are `taken`."""

    def is_in(node: Node, elements: set[Node]) -> bool:
        return not elements.isdisjoint(index.ancestors_or_self(index.innermost(node)))

    return all(is_in(each, shown) for each in column.every) and any(is_in(each, taken) for each in column.every)
