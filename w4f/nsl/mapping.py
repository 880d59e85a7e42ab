"""Maps an NSL onto typed values by its schema, and says exactly where it does not fit."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from .errors import BadValue, ExtractionError
from .links import Errors
from .schema import READERS, ListOf, Record, RecordField, Scalar, TupleOf, Type, members
from .strings import boolean

_NAMED_ITEMS = 2  # Of a long list's items with one fault, a message names no more than these besides the first.


class Place(NamedTuple):
    """Where a value stands: as the user would write it, as positions in the NSL, and in the spec."""

    path: str = ""
    position: tuple[int, ...] = ()
    line: int = 0

    def item(self, at: int) -> Place:
        return Place(f"{self.path}[{at}]", (*self.position, at), self.line)

    def field(self, at: int, field: RecordField) -> Place:
        return Place(f"{self.path}.{field.name}".removeprefix("."), (*self.position, at), field.line)


class Fault(NamedTuple):
    """A value that does not fit. Without a `cause` it is absent, and only a trace can tell why."""

    place: Place
    what: str
    cause: str | None = None


@dataclass
class Mapper:
    """`why_missing` tells, for a position in the NSL, which step found nothing."""

    classes: Mapping[str, Any]
    addresses: Any  # A `urls.Base`, if any type is an address.
    errors: Errors = "raise"
    page: str = ""
    why_missing: Callable[[tuple[int, ...]], str | None] = lambda _: None
    # Only with: File
    module: str = ""  # The wrapper that downloads a `File`.

    def map(self, type_: Type, value: Any, place: Place | None = None) -> Any:
        """The typed value. If there is none, one `ExtractionError` names every field that is at fault."""
        faults: list[Fault] = []
        result = self.value(type_, value, place or Place(), faults)
        if faults:
            raise ExtractionError(self.report(faults))
        return result

    def value(self, type_: Type, value: Any, place: Place, faults: list[Fault]) -> Any:
        """As `map`, but what does not fit is added to `faults`."""
        if value is not None and isinstance(value, str) != isinstance(type_, Scalar):
            found = "a string" if isinstance(value, str) else "a list"
            faults.append(Fault(place, f"{_describe(type_)}, but the NSL has {found} there", ""))
        # Only with: schema.ListOf
        elif isinstance(type_, ListOf):
            if type_.notation:
                items = type_.notation.map(self, type_, value, place, faults)
            else:
                items = self._list(type_, value, place, faults)
            if type_.nonempty and not items:
                faults.append(Fault(place, "needs at least one item", "no item has a usable value" if value else None))
            return items
        elif value is None or value == "":
            if not type_.optional:
                faults.append(Fault(place, "is missing"))
        elif isinstance(type_, Scalar):
            return self._scalar(type_, value, place, faults)
        elif len(value) != len(members(type_)):
            faults.append(Fault(place, f"{_describe(type_)}, but the NSL has {len(value)} items there", ""))
        # Only with: schema.TupleOf
        elif isinstance(type_, TupleOf):
            return tuple(self.value(item, value[at], place.item(at), faults) for at, item in enumerate(type_.items))
        else:
            return self._record(type_, value, place, faults)
        return None

    def _scalar(self, type_: Scalar, text: str, place: Place, faults: list[Fault]) -> Any:
        try:
            result = self._read(type_, text)
        except BadValue as bad:
            fault = Fault(place, f"is not a valid {type_.name}", str(bad))
            if self.errors == "skip" and type_.optional:
                warn(f"{self.report([fault])}; it is left empty")
            else:
                faults.append(fault)
            return None
        if result is None and not type_.optional:
            reason = "is not an http or https address" if type_.name in ("Link", "File") else "stands for no value"
            faults.append(Fault(place, "is missing", str(BadValue(text, reason))))
        return result

    def _read(self, type_: Scalar, text: str) -> Any:
        if type_.notation:
            return getattr(type_.notation, READERS[type_.name])(text)
        # Only with: bool
        if type_.name == "bool":
            return boolean(text)
        # Only with: Url
        if type_.name == "Url":
            return self.addresses.url(text)
        # Only with: Link
        if type_.name == "Link":
            return self.addresses.link(text, self.classes[type_.kind or ""])
        # Only with: File
        if type_.name == "File":
            return self.addresses.file(text, self.module)
        return str(text)

    def _list(self, type_: ListOf, value: Any, place: Place, faults: list[Fault]) -> Any:
        items = []
        for at, item in enumerate(value or ()):
            if item == "" and not type_.item.optional:
                continue
            own: list[Fault] = []
            result = self.value(type_.item, item, place.item(at), own)
            if own and self.errors == "skip":
                warn(f"{self.report(own)}; {place.item(at).path} is left out")
            else:
                items.append(result)
                faults += own
        return items

    def _record(self, type_: Record, value: Any, place: Place, faults: list[Fault]) -> Any:
        earlier = len(faults)
        arguments = {
            field.attribute: self.value(field.type, value[at], place.field(at, field), faults)
            for at, field in enumerate(type_.fields)
        }
        return self.classes[type_.name](**arguments) if len(faults) == earlier else None

    def report(self, faults: list[Fault]) -> str:
        """One line, which tells of each field's first fault in full and names the other items that have it."""
        by_field: dict[tuple[str, str], list[Fault]] = {}
        for fault in faults:
            by_field.setdefault((re.sub(r"\[.*?\]", "", fault.place.path), fault.what), []).append(fault)
        sentences = []
        for (place, what, cause), *others in by_field.values():
            line = f" (spec line {place.line})" if place.line else ""
            sentence = f"{place.path or 'the value'}{line} {what}"
            if cause := self.why_missing(place.position) if cause is None else cause:
                sentence += f": {cause}"
            if others:
                more = f" and {len(others) - _NAMED_ITEMS:,} more" if len(others) > _NAMED_ITEMS else ""
                sentence += f" (likewise {', '.join(each.place.path for each in others[:_NAMED_ITEMS])}{more})"
            sentences.append(sentence)
        return ": ".join(filter(None, [self.page, ". Also, ".join(sentences)]))


def _describe(type_: Type) -> str:
    if isinstance(type_, Scalar):
        return f"is a {type_.name}"
    # Only with: schema.ListOf
    if isinstance(type_, ListOf):
        return "is a list"
    return f"has {len(members(type_))} fields"


def warn(message: str) -> None:
    import logging

    logging.getLogger("w4f").warning(message)
