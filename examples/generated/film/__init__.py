"""Compiled by w4fc from film.w4f. Change the spec, not this file."""

from __future__ import annotations

from dataclasses import dataclass as _dataclass
from datetime import datetime as _datetime
from typing import Any
from typing import TypeVar as _TypeVar
from typing import overload as _overload

from ._w4f.nsl import models as _models
from ._w4f.nsl import schema as _schema
from ._w4f.nsl import xml as _xml
from ._w4f.nsl.errors import ExtractionError, RetrievalError
from ._w4f.nsl.errors import missing as _missing
from ._w4f.nsl.errors import need as _need
from ._w4f.nsl.links import Errors as _Errors
from ._w4f.nsl.links import Link, Url
from ._w4f.nsl.numbers import Numbers as _Numbers
from ._w4f.nsl.strings import NSL as _NSL
from ._w4f.runtime.document import Html as _Html
from ._w4f.runtime.engines import turbo as _dom
from ._w4f.runtime.extract import header_rows as _header_rows
from ._w4f.runtime.extract import labels as _labels
from ._w4f.runtime.extract import records as _records
from ._w4f.runtime.extract import steps as _steps
from ._w4f.runtime.extract import tables as _tables
from ._w4f.runtime.extract.regexes import TimedRegex as _TimedRegex
from ._w4f.runtime.extractor import Extractor as _Extractor
from ._w4f.runtime.extractor import Kind as _Kind
from ._w4f.runtime.page import Page as _Page
from ._w4f.runtime.session import Session

__all__ = [
    "ExtractionError",
    "Film",
    "Link",
    "RetrievalError",
    "Role",
    "Session",
    "Url",
    "dtd",
    "extract",
    "parse",
    "to_dict",
    "to_xml",
]


@_dataclass(frozen=True, slots=True)
class Role:
    actor: str
    role: str | None


@_dataclass(frozen=True, slots=True)
class Film:
    title: str
    year: int
    genres: list[str]
    cast: list[Role]


_K = _TypeVar("_K")


@_overload
def parse(
    html: _Html,
    kind: type[Film] | None = None,
    *,
    url: str | None = None,
    errors: _Errors = "raise",
    fetched: _datetime | None = None,
    into: None = None,
) -> Film: ...


@_overload
def parse(
    html: _Html,
    kind: type | None = None,
    *,
    url: str | None = None,
    errors: _Errors = "raise",
    fetched: _datetime | None = None,
    into: type[_K],
) -> _K: ...


def parse(
    html: _Html,
    kind: type | None = None,
    *,
    url: str | None = None,
    errors: _Errors = "raise",
    fetched: _datetime | None = None,
    into: type | None = None,
) -> object:
    """A page as the dataclass of its kind, or `into` a model. `html` is str, bytes, a Path or an HTTP response.

    `fetched` is when the page was fetched, which the operator `ago` counts from.
    """
    return _WRAPPER.parse(html, kind, url, errors, fetched, into)


def extract(
    html: _Html,
    kind: type | None = None,
    *,
    url: str | None = None,
    errors: _Errors = "raise",
    fetched: _datetime | None = None,
) -> list[_NSL]:
    """A page as a Nested String List, with one item for each rule. Strings have no types, so `errors` has no effect."""
    return _WRAPPER.extract(html, kind, url, fetched)


def to_dict(record: object) -> dict[str, Any]:
    """A page or a record under the spec's own names, with links as URLs."""
    return _WRAPPER.to_dict(record)


def to_xml(page: object) -> str:
    """A page as an XML document that holds its DTD."""
    return _WRAPPER.to_xml(page)


def dtd(kind: type | None = None) -> str:
    """The DTD of a kind's XML."""
    return _WRAPPER.kind(kind).xml.dtd


_TITLE_RE = _TimedRegex(r"(.*) \(")
_YEAR_RE = _TimedRegex(r"\((\d{4})\)")
_GENRES_RE = _TimedRegex(",")
_NUMBERS = _Numbers()
_NEW_ROLE = _records.constructor(Role)


def _film_title(page: _Page, h1: Any) -> str | None:
    r"""title: str        = h1.txt, match /(.*) \(/;"""
    if h1 is None:
        return None
    text = _dom.text(h1)
    return _TITLE_RE.first(text)


def _film_year(page: _Page, h1: Any) -> str | None:
    r"""year: int         = h1.txt, match /\((\d{4})\)/;"""
    if h1 is None:
        return None
    text = _dom.text(h1)
    return _YEAR_RE.first(text)


def _film_genres(page: _Page) -> list[Any] | None:
    """genres: list[str] = after("Genre").txt, split /,/;"""
    genre_node = next(_labels.after(page, page.top, "genre", None), None)
    return None if genre_node is None else _GENRES_RE.split(_labels.text(page, genre_node))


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
    if cast_node is None:
        return None
    cast: list[Any] = []
    for tr in _header_rows.data_rows(
        page, [tr for tr in _steps.rows(page, cast_node) if _cast_filter(page, tr)], by_name=True
    ):
        grid = _tables.table_of(page, tr)
        slots = grid.slots(tr)
        actor_node = grid.cell(slots, "Actor")
        actor = None if actor_node is None else _dom.text(actor_node)
        role_node = grid.cell(slots, "Role")
        role = None if role_node is None else _dom.text(role_node)
        cast.append((actor, role))
    return cast


def _film_rules(page: _Page) -> tuple[Any, ...]:
    _steps.join_texts(page)
    h1 = _dom.descendant(page.top, "h1")
    return (_film_title(page, h1), _film_year(page, h1), _film_genres(page), _film_cast(page))


def _build_role(page: _Page, strings: Any) -> Role:
    actor, role = strings
    return _NEW_ROLE(actor or _missing(), role or None)


def _build_film(page: _Page, strings: Any) -> Film:
    title, year, genres, cast = strings
    return Film(
        title or _missing(),
        _need(_NUMBERS.integer(year)),
        [item or _missing() for item in genres or () if item != ""],
        [_build_role(page, item or _missing()) for item in cast or ()] or _missing(),
    )


_FILM_DTD = (
    "<!ELEMENT Film (title, year, genres, cast)>\n"
    "<!ELEMENT title (#PCDATA)>\n"
    "<!ELEMENT year (#PCDATA)>\n"
    "<!ELEMENT genres (item)*>\n"
    "<!ELEMENT item (#PCDATA)>\n"
    "<!ELEMENT cast (Role)*>\n"
    "<!ELEMENT Role (actor, role?)>\n"
    "<!ELEMENT actor (#PCDATA)>\n"
    "<!ELEMENT role (#PCDATA)>\n"
)
_FILM_KIND = _Kind(
    Film,
    _schema.Record(
        "Film",
        (
            _schema.RecordField("title", "title", _schema.Scalar("str"), line=3),
            _schema.RecordField("year", "year", _schema.Scalar("int", notation=_NUMBERS), line=4),
            _schema.RecordField("genres", "genres", _schema.ListOf(_schema.Scalar("str")), line=5),
            _schema.RecordField(
                "cast",
                "cast",
                _schema.ListOf(
                    _schema.Record(
                        "Role",
                        (
                            _schema.RecordField("actor", "actor", _schema.Scalar("str"), line=7),
                            _schema.RecordField("role", "role", _schema.Scalar("str", optional=True), line=8),
                        ),
                    ),
                    nonempty=True,
                ),
                line=6,
            ),
        ),
    ),
    _film_rules,
    _build_film,
    _xml.XmlLayout(
        _xml.Group(
            "Film",
            (
                _xml.Leaf("title"),
                _xml.Leaf("year"),
                _xml.Many("genres", _xml.Leaf("item")),
                _xml.Many("cast", _xml.Group("Role", (_xml.Leaf("actor"), _xml.Leaf("role")))),
            ),
        ),
        _FILM_DTD,
    ),
    needs_markup=True,
)
_WRAPPER = _Extractor(__name__, _dom, [_FILM_KIND], records=[Role], fill=_models.fill_page)
