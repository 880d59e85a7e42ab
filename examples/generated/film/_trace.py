"""The rules once more, noting what each step finds. This is imported only to explain a missing value."""

from __future__ import annotations

from typing import Any

from ._w4f.runtime.engines import turbo as _dom
from ._w4f.runtime.extract import header_rows as _header_rows
from ._w4f.runtime.extract import labels as _labels
from ._w4f.runtime.extract import steps as _steps
from ._w4f.runtime.extract import tables as _tables
from ._w4f.runtime.extract.regexes import TimedRegex as _TimedRegex
from ._w4f.runtime.extract.trace import Site as _Site
from ._w4f.runtime.page import Page as _Page

_SITE = _Site(80, 82, "h1")
_SITE_2 = _Site(82, 86, ".txt")
_TITLE_RE = _TimedRegex(r"(.*) \(")
_SITE_3 = _Site(88, 103, r"match /(.*) \(/")
_SITE_4 = _Site(127, 129, "h1")
_SITE_5 = _Site(129, 133, ".txt")
_YEAR_RE = _TimedRegex(r"\((\d{4})\)")
_SITE_6 = _Site(135, 154, r"match /\((\d{4})\)/")
_SITE_7 = _Site(178, 192, 'after("Genre")')
_SITE_8 = _Site(192, 196, ".txt")
_GENRES_RE = _TimedRegex(",")
_SITE_9 = _Site(198, 207, "split /,/")
_SITE_10 = _Site(231, 248, 'css("table.cast")')
_SITE_11 = _Site(281, 295, '.cell("Actor")')
_SITE_12 = _Site(295, 299, ".txt")
_SITE_13 = _Site(319, 332, '.cell("Role")')
_SITE_14 = _Site(332, 336, ".txt")
_SITE_15 = _Site(248, 259, ".tr{.td}[*]", filtered=True)


def _film_title(page: _Page) -> str | None:
    r"""title: str        = h1.txt, match /(.*) \(/;"""
    h1 = _dom.descendant(page.top, "h1")
    page.trace.step(_SITE, page.root, _dom.each(page.top, "h1"), h1)
    if h1 is None:
        return None
    text = _dom.text(h1)
    page.trace.value(_SITE_2, h1, text)
    found = _TITLE_RE.first(text)
    page.trace.value(_SITE_3, text, found)
    return found


def _film_year(page: _Page) -> str | None:
    r"""year: int         = h1.txt, match /\((\d{4})\)/;"""
    h1 = _dom.descendant(page.top, "h1")
    page.trace.step(_SITE_4, page.root, _dom.each(page.top, "h1"), h1)
    if h1 is None:
        return None
    text = _dom.text(h1)
    page.trace.value(_SITE_5, h1, text)
    found = _YEAR_RE.first(text)
    page.trace.value(_SITE_6, text, found)
    return found


def _film_genres(page: _Page) -> list[Any] | None:
    """genres: list[str] = after("Genre").txt, split /,/;"""
    genre_node = next(_labels.after(page, page.top, "genre", None), None)
    page.trace.step(_SITE_7, page.top, _labels.after(page, page.top, "genre", None), genre_node)
    if genre_node is None:
        return None
    text = _labels.text(page, genre_node)
    page.trace.value(_SITE_8, genre_node, text)
    pieces = _GENRES_RE.split(text)
    page.trace.value(_SITE_9, text, pieces)
    return pieces


def _cast_filter(page: _Page, tr: Any) -> bool:
    """{.td}"""
    td = _dom.child(tr, "td")
    return td is not None


def _film_cast(page: _Page) -> list[Any] | None:
    """cast: list[Role]+ = css("table.cast").tr{.td}[*] (
        actor: str = .cell("Actor").txt
      # role       = .cell("Role").txt
    );
    """
    cast_node = _dom.select_one(page.top, "table.cast")
    page.trace.step(_SITE_10, page.top, _dom.select(page.top, "table.cast"), cast_node)
    if cast_node is None:
        return None
    nodes = _header_rows.data_rows(
        page, [tr for tr in _steps.rows(page, cast_node) if _cast_filter(page, tr)], by_name=True
    )
    page.trace.step(_SITE_15, cast_node, _steps.rows(page, cast_node), nodes)
    cast: list[Any] = []
    for tr in page.trace.numbered(nodes):
        page.trace.enter(0)
        grid = _tables.table_of(page, tr)
        slots = grid.slots(tr)
        actor_node = grid.cell(slots, "Actor")
        page.trace.step(_SITE_11, tr, grid.cells(slots, "Actor"), actor_node)
        text_2: str | None = None
        if actor_node is not None:
            text = _dom.text(actor_node)
            page.trace.value(_SITE_12, actor_node, text)
            text_2 = text
        page.trace.leave()
        page.trace.enter(1)
        role_node = grid.cell(slots, "Role")
        page.trace.step(_SITE_13, tr, grid.cells(slots, "Role"), role_node)
        text_4: str | None = None
        if role_node is not None:
            text_3 = _dom.text(role_node)
            page.trace.value(_SITE_14, role_node, text_3)
            text_4 = text_3
        page.trace.leave()
        cast.append((text_2, text_4))
    return cast


def _film_rules(page: _Page) -> tuple[Any, ...]:
    _steps.join_texts(page)
    page.trace.enter(0)
    title = _film_title(page)
    page.trace.leave()
    page.trace.enter(1)
    year = _film_year(page)
    page.trace.leave()
    page.trace.enter(2)
    genres = _film_genres(page)
    page.trace.leave()
    page.trace.enter(3)
    cast = _film_cast(page)
    page.trace.leave()
    return (title, year, genres, cast)


KINDS = {"Film": _film_rules}
