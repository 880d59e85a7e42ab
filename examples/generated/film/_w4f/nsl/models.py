"""Fills a user's own dataclass or pydantic model from a result, by name. pydantic is never imported here."""

from __future__ import annotations

import dataclasses
import re
import typing
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal
from enum import EnumMeta
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, get_args, get_origin, get_type_hints

from .errors import ExtractionError, glimpse
from .links import Errors
from .mapping import Place, warn
from .plain import to_plain
from .schema import Record, RecordField, Type, members

_NUMBERS = (int, float, Decimal)
SEQUENCES = {list: list, tuple: tuple, set: set, frozenset: frozenset, Sequence: list, Collection: list, Iterable: list}


class ModelField(NamedTuple):
    """A field of a model. `names` are its aliases and then its name. Without a `hint`, a validator converts it."""

    names: list[Any]
    hint: Any
    is_required: bool

    def source(self, record: Record) -> RecordField | None:
        return next((f for name in self.names for f in record.fields if name in (f.name, f.attribute)), None)


def fields_of(model: Any) -> list[ModelField]:
    if not hasattr(model, "__pydantic_fields__"):
        hints = get_type_hints(model)
        fields = [each for each in dataclasses.fields(model) if each.init]
        return [ModelField([f.name], hints[f.name], f.default is f.default_factory) for f in fields]
    model.__pydantic_validator__.title  # noqa: B018 - this resolves forward references
    validators = [each.info for each in model.__pydantic_decorators__.field_validators.values()]
    converted = {name for each in validators if each.mode != "after" for name in each.fields}
    found = []
    for name, field in model.__pydantic_fields__.items():
        marks = {type(each).__name__ for each in field.metadata}
        is_converted = converted & {name, "*"} or marks & {"BeforeValidator", "PlainValidator", "WrapValidator"}
        aliases = getattr(field.validation_alias, "choices", [field.validation_alias])
        found.append(ModelField([*aliases, name], None if is_converted else field.annotation, field.is_required()))
    return found


def is_model(hint: Any) -> bool:
    return isinstance(hint, type) and (dataclasses.is_dataclass(hint) or hasattr(hint, "__pydantic_fields__"))


def is_for_pydantic(hint: Any) -> bool:
    """Whether this is a type that only pydantic can judge a value by, such as `HttpUrl`."""
    is_standard = hint.__module__ in ("builtins", "collections.abc", "datetime", "decimal", "typing")
    return not (is_standard or is_model(hint) or isinstance(hint, EnumMeta) or "w4f." in hint.__module__)


def hint_name(hint: Any) -> str:
    return hint.__name__ if isinstance(hint, type) else re.sub(r"(?<![\w'])([A-Za-z_]\w*\.)+", "", str(hint))


def choices(hint: Any) -> list[Any]:
    """The types that a hint allows: the members of a union, without annotations and other names."""
    if get_origin(hint) in (typing.Union, UnionType):
        return [each for member in get_args(hint) for each in choices(member)]
    if get_origin(hint) is typing.Annotated:
        return choices(get_args(hint)[0])
    inner = getattr(hint, "__supertype__", None) or getattr(hint, "__value__", None)
    return choices(inner) if inner else [hint]


def fill_page(model: type, kind: Record, result: object, errors: Errors) -> Any:
    """The result as the model. What does not fit raises `ExtractionError`."""
    if not is_model(model):
        raise TypeError(f"into is a dataclass or a pydantic model, not {model!r}")
    return fill(model, kind, result, Place(), errors)


def fill(hint: Any, type_: Type, value: Any, place: Place, errors: Errors, in_pydantic: bool = False) -> Any:
    """The value as the first of the hint's types that holds it without loss."""
    wanted = choices(hint)
    if Any in wanted or object in wanted or (value is None and NoneType in wanted):
        return value
    reasons = []
    for each in sorted(wanted, key=lambda each: each is NoneType):
        try:
            return _convert(each, type_, value, place, errors, in_pydantic)
        except ExtractionError as error:
            reasons.append(str(error))
        except (ValueError, OverflowError) as error:
            line = f" (spec line {place.line})" if place.line else ""
            reasons.append(f"{place.path or 'the result'}{line} does not fit {hint_name(each)}: {_reason(error)}")
    raise ExtractionError(reasons[0])


def _convert(hint: Any, type_: Type, value: Any, place: Place, errors: Errors, in_pydantic: bool) -> Any:
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if value is None:
        raise ValueError("it is missing")
    if type(value) is origin and not arguments:
        return value
    if isinstance(type_, Record) and is_model(hint):
        return _model(hint, type_, value, place, errors)
    if isinstance(value, list | tuple) and origin in SEQUENCES:
        return SEQUENCES[origin](_items(hint, type_, value, place, errors, in_pydantic))
    if type(value) in _NUMBERS and hint in _NUMBERS:
        if Decimal(str(number := hint(Decimal(str(value))))) != Decimal(str(value)):
            raise ValueError(f"{value} would become {number}")
        return number
    if isinstance(hint, EnumMeta):
        return hint(value)
    if origin is Literal and any(type(each) is type(value) and each == value for each in arguments):
        return value
    if in_pydantic and is_for_pydantic(hint):
        return to_plain(type_, value) if type(value) is not str else value
    shown = f"the text {glimpse(value)}" if isinstance(value, str) else f"of type {type(value).__name__}"
    raise ValueError(f"it is {shown}")


def _model(model: Any, record: Record, value: Any, place: Place, errors: Errors) -> Any:
    in_pydantic = hasattr(model, "__pydantic_fields__")
    # pydantic sees every field, for the sake of its alias paths, its `extra` and its validators.
    plain: dict[str, Any] = to_plain(record, value) if in_pydantic else {}
    others, given = dict(plain), {}
    for field in fields_of(model):
        if source := field.source(record):
            others.pop(source.name, None)
            if (own := getattr(value, source.attribute)) is not None or field.is_required:
                at = place.field(0, source)._replace(line=source.line or place.line)
                filled = (
                    fill(field.hint, source.type, own, at, errors, in_pydantic) if field.hint else plain[source.name]
                )
                # pydantic looks at an alias first, and that may be another field's name.
                given[next(name for name in field.names if isinstance(name, str))] = filled
        elif field.is_required and not in_pydantic:
            raise ValueError(f"the spec has no field {field.names[-1]}")
    if not in_pydantic:
        return model(**given)
    return model.__pydantic_validator__.validate_python(others | given, by_alias=True, by_name=True)


def item_hints(hint: Any, count: int) -> Sequence[Any]:
    """The hint for each of so many items of a sequence. A tuple of a fixed length gives its own."""
    arguments = get_args(hint) or (Any, ...)
    return arguments if get_origin(hint) is tuple and ... not in arguments else arguments[:1] * count


def _items(hint: Any, type_: Type, value: Any, place: Place, errors: Errors, in_pydantic: bool) -> list[Any]:
    types = members(type_) if isinstance(value, tuple) else members(type_) * len(value)
    is_fixed = isinstance(value, tuple) or (get_origin(hint) is tuple and ... not in get_args(hint))
    if len(hints := item_hints(hint, len(value))) != len(value):
        raise ValueError(f"it has {len(value)} items")
    items = []
    for at, item_hint in enumerate(hints):
        try:
            items.append(fill(item_hint, types[at], value[at], place.item(at), errors, in_pydantic))
        except ExtractionError as error:
            if errors == "raise" or is_fixed:
                raise
            warn(f"{error}; {place.item(at).path} is left out")
    return items


def _reason(error: Any) -> str:
    if not hasattr(error, "errors"):
        return str(error)
    return "; ".join(": ".join([*map(str, each["loc"]), each["msg"]]) for each in error.errors())
