"""A person makes records of a table's rows and adds each column. The truth is what pandas reads."""

from __future__ import annotations

import random
from collections.abc import Iterator
from io import StringIO
from pathlib import Path
from typing import Any, NamedTuple

import lxml.html
import pandas as pd

from w4f.runtime.extract import steps

from .sight import Sight
from .tab import Tab, default_button

# A table of one row and a header is no list.
_MIN_ROWS = 2


class Table(NamedTuple):
    """A regular table: the cells of its body, and their texts without spaces, both by row."""

    cells: list[list[Any]]
    texts: list[list[str]]
    has_header: bool


class TableResult(NamedTuple):
    """`wrong` has a line for each column that did not come whole by the default buttons."""

    page: Path
    has_header: bool
    columns: int
    wrong: list[str]
    spec: str


def teach_tables(page: Path, seed: int, seen: set[str]) -> Iterator[TableResult]:
    """Teaches each regular table of a page whose text is not among those `seen`."""
    if b"<table" not in page.read_bytes().lower():
        return
    tab = Tab([page])
    sight = None
    for at in range(len(_tables(tab, page))):
        tab.start_over()
        tree = tab.tree(page)
        node = _tables(tab, page)[at]
        if (text := tree.text(node)) in seen or not _is_regular(tree, node):
            continue
        sight = sight if sight and sight.tree is tree else Sight(tree)
        if sight.is_shown[tree.numbers[node]] and (table := _read(sight, node)):
            seen.add(text)
            tab.open(page)
            columns = [at for at in range(len(table.texts[0])) if any(row[at] for row in table.texts)]
            wrong = _teach(tab, page, at, table, columns, random.Random(f"{page.name} {at} {seed}"))
            yield TableResult(page, table.has_header, len(columns), wrong, tab.text)


def _tables(tab: Tab, page: Path) -> list[Any]:
    parsed = tab.tree(page).page
    return list(parsed.dom.select(parsed.top, "table"))


def _body(tree: Any, table: Any) -> list[list[Any]]:
    """The cells of the rows after the `thead`, the leading rows of `th`, or a header of plain cells."""
    dom, rows = tree.page.dom, steps.rows(tree.page, table)
    cells = [[cell for cell in dom.children(row, None) if dom.tag(cell) in ("td", "th")] for row in rows]
    if dom.child(table, "thead") is not None:
        return [own for row, own in zip(rows, cells, strict=True) if dom.tag(dom.parent(row)) != "thead"]
    start = next((at for at, row in enumerate(rows) if dom.child(row, "td") is not None), len(rows))
    return cells[1:] if not start and _has_plain_header(tree, cells) else cells[start:]


def _has_plain_header(tree: Any, cells: list[list[Any]]) -> bool:
    """Whether only the first row is all bold; or has three cells or more and no digit, where a column has digits."""
    if [all(_is_bold(tree, cell) for cell in row) for row in cells[:2]] == [True, False]:
        return True
    digits = [[any(map(str.isdigit, tree.text(cell))) for cell in row] for row in cells]
    return len(cells) > 2 and len(cells[0]) > 2 and not any(digits[0]) and any(map(all, zip(*digits[1:], strict=False)))


def _is_bold(tree: Any, cell: Any) -> bool:
    return any(tree.text(each) == tree.text(cell) != "" for each in tree.page.dom.select(cell, "b, strong"))


def _is_regular(tree: Any, table: Any) -> bool:
    """Whether the body has rows of equally many cells, with text in each row, no spans and no table inside."""
    dom, body = tree.page.dom, _body(tree, table)
    if len(body) < _MIN_ROWS or len({len(row) for row in body}) > 1 or dom.select_one(table, "table") is not None:
        return False
    spans = {dom.attr(cell, name) or "1" for row in body for cell in row for name in ("rowspan", "colspan")}
    return len(body[0]) > 1 and spans == {"1"} and all(any(map(tree.text, row)) for row in body)


def _read(sight: Sight, table: Any) -> Table | None:
    """The table as pandas reads it, unless that has fewer than two columns of text, or hidden cells."""
    tree = sight.tree
    body = _body(tree, table)
    if not all(sight.is_shown[tree.numbers[cell]] for row in body for cell in row):
        return None
    # pandas would read scripts, and sort keys that a style sheet hides.
    markup = lxml.html.fromstring(tree.page.dom.source(table))
    for unseen in markup.xpath(".//script | .//style | .//template | .//*[@hidden or contains(@class, 'sortkey')]"):
        unseen.drop_tree()
    source = StringIO(lxml.html.tostring(markup, encoding="unicode"))
    as_text = dict.fromkeys(range(len(body[0])), str)
    try:
        (frame,) = pd.read_html(source, flavor="lxml", keep_default_na=False, thousands=None, converters=as_text)
    except ValueError:
        return None
    texts = [[_bare(text) for text in row[: len(body[0])]] for row in frame.to_numpy().tolist()]
    # To pandas, a header of plain cells is a row like any other.
    texts = texts[-len(body) :]
    if len(texts) != len(body) or sum(map(any, zip(*texts, strict=True))) < 2:
        return None
    is_startable = any(all(pair) for pair in zip(*texts[:2], strict=True))
    return Table(body, texts, len(body) < len(steps.rows(tree.page, table))) if is_startable else None


def _bare(text: object) -> str:
    return "".join(filter(str.isprintable, "".join(str(text).split()))) if isinstance(text, str) else ""


def _teach(tab: Tab, page: Path, number: int, table: Table, columns: list[int], chance: random.Random) -> list[str]:
    def click(row: int, column: int) -> tuple[int, dict[str, Any]]:
        # The tree is another once an option drops something from it.
        tree = tab.tree(page)
        cell = _body(tree, _tables(tab, page)[number])[row][column]
        inside = [cell, *tree.page.dom.descendants(cell, None)]
        holders = [each for each in inside if each is cell or _bare(tree.text(each)) == table.texts[row][column]]
        node = tree.numbers[chance.choice(holders)]
        return node, tab.click(node)

    def add(column: int) -> str:
        """Adds a column's first value, and says what went wrong."""
        node, card = click(next(at for at, row in enumerate(table.texts) if row[column]), column)
        take = card["take"]
        if default_button(card):
            return "the default is not Add field"
        is_added = tab.edit("add", node=node, name=card["takes"][take]["name"], take=take, within=card["within"])
        return "" if is_added else "refused"

    def make_records(column: int) -> str:
        node, card = click(1, column)
        if (default_button(card) or {}).get("how") != "records":
            return "the default is not to make records"
        return "" if tab.edit("teach", node=node, names=tab.selected, how="records") else "records refused"

    def difference(column: int) -> str:
        assert tab.selected is not None
        found = {position[1]: _bare(text) for _, position, text in tab.results(page, tab.selected) if position[1:]}
        given = [found.get(at, "") for at in range(max(len(table.texts), max(found, default=0) + 1))]
        wanted = [row[column] for row in table.texts]
        unequal = (
            f"{one[:40]!r} for {other[:40]!r}" for one, other in zip(given, wanted, strict=False) if one != other
        )
        return next(unequal, "") or (f"{len(given)} rows for {len(wanted)}" if given != wanted else "")

    first = next(at for at in columns if table.texts[0][at] and table.texts[1][at])
    if fault := add(first) or make_records(first):
        return [f"column {at}: {fault}" for at in columns]
    faults = {first: difference(first)}
    for column in columns:
        if column != first:
            faults[column] = add(column) or difference(column)
    return [f"column {at}: {fault}" for at, fault in faults.items() if fault]
