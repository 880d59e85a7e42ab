"""Maps an NSL onto typed values by its schema, and says exactly where it does not fit."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from .errors import BadValue, ExtractionError
from .links import Errors
from .schema import READERS, ListOf, Record, Scalar, TupleOf, Type
from .strings import boolean
from .urls import Base


class Place(NamedTuple):
    """Where a value stands: as the user would write it, as positions in the NSL, and in the spec."""

    path: str = ""
    position: tuple[int, ...] = ()
    line: int = 0

    def item(self, at: int) -> Place:
        return Place(f"{self.path}[{at}]", (*self.position, at), self.line)


@dataclass
class Mapper:
    """`why_missing` tells, for a position in the NSL, which step found nothing."""

    classes: Mapping[str, Any]
    base: Base
    errors: Errors = "raise"
    page: str = ""
    why_missing: Callable[[tuple[int, ...]], str | None] = lambda _: None

    def map(self, type_: Type, value: Any, place: Place | None = None) -> Any:
        place = place or Place()
        if isinstance(type_, ListOf):
            return self._list(type_, value, place)
        if isinstance(type_, Scalar):
            result = self._scalar(type_, value, place)
        else:
            result = None if value is None else self._record(type_, value, place)
        if result is None and not type_.optional:
            cause = self.why_missing(place.position) if not value else f"{value!r} stands for no value"
            if value and isinstance(type_, Scalar) and type_.name == "Link":
                cause = f"{BadValue(value, 'is not an http or https address')}"
            raise self._error(place, "is missing", cause)
        return result

    def _scalar(self, type_: Scalar, text: Any, place: Place) -> Any:
        if text is not None and not isinstance(text, str):
            raise self._error(place, f"is a {type_.name}, but the NSL has a list there")
        try:
            return self._read(type_, text or None)
        except BadValue as bad:
            error = self._error(place, f"is not a valid {type_.name}", str(bad))
            if self.errors == "skip" and type_.optional:
                warn(f"{error}; it is left empty")
                return None
            raise error from None

    def _read(self, type_: Scalar, text: str | None) -> Any:
        if type_.notation:
            return getattr(type_.notation, READERS[type_.name])(text)
        if type_.name == "bool":
            return boolean(text)
        if type_.name == "Url":
            return self.base.url(text)
        if type_.name == "Link":
            return self.base.link(text, self.classes[type_.kind or ""])
        return text and str(text)

    def _list(self, type_: ListOf, value: Any, place: Place) -> list[Any]:
        if isinstance(value, str):
            raise self._error(place, "is a list, but the NSL has a string there")
        items = []
        for at, item in enumerate(value or ()):
            if item == "" and not type_.item.optional:
                continue
            try:
                items.append(self.map(type_.item, item, place.item(at)))
            except ExtractionError as error:
                if self.errors != "skip":
                    raise
                warn(f"{error}; {place.item(at).path} is left out")
        if type_.nonempty and not items:
            cause = "no item has a usable value" if value else self.why_missing(place.position)
            raise self._error(place, "needs at least one item", cause)
        return items

    def _record(self, type_: Record | TupleOf, value: Any, place: Place) -> Any:
        size = len(type_.items if isinstance(type_, TupleOf) else type_.fields)
        if isinstance(value, str) or len(value) != size:
            found = "a string" if isinstance(value, str) else f"{len(value)} items"
            raise self._error(place, f"has {size} fields, but the NSL has {found} there")
        if isinstance(type_, TupleOf):
            return tuple(self.map(item, value[at], place.item(at)) for at, item in enumerate(type_.items))
        arguments = {}
        for at, field in enumerate(type_.fields):
            inner = Place(f"{place.path}.{field.name}".removeprefix("."), (*place.position, at), field.line)
            arguments[field.attribute] = self.map(field.type, value[at], inner)
        return self.classes[type_.name](**arguments)

    def _error(self, place: Place, fault: str, cause: str | None = None) -> ExtractionError:
        line = f" (spec line {place.line})" if place.line else ""
        return ExtractionError(
            ": ".join(filter(None, [self.page, f"{place.path or 'the value'}{line} {fault}", cause]))
        )


def warn(message: str) -> None:
    import logging

    logging.getLogger("w4f").warning(message)
