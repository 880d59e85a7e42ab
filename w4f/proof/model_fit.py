"""Tells, without any page, where a kind's results would not go `into` a model. `nsl/models.py` does the filling."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date, datetime, timedelta
from decimal import Decimal
from difflib import get_close_matches
from enum import EnumMeta
from types import NoneType
from typing import Any, Literal, NamedTuple, get_args, get_origin

from ..nsl import models
from ..nsl.mapping import Place
from ..nsl.schema import DictOf, ListOf, Record, Scalar, TupleOf, Type, money_parts
from ..nsl.validation import is_named

# The types that take a value of each of the spec's. Only a number with more digits than a float has would not fit.
_HOLDERS: dict[str, tuple[type, ...]] = {
    "int": (int, float, Decimal),
    "float": (float, Decimal),
    "Decimal": (Decimal, float),
    "bool": (bool,),
    "date": (date,),
    "datetime": (datetime,),
    "timedelta": (timedelta,),
    "Money": (),
}


class Misfit(NamedTuple):
    """A place where a spec and a model differ. A warning is of a value that would be left out."""

    line: int
    message: str
    severity: Literal["error", "warning"] = "error"


def misfits(kind: Record, model: type) -> list[Misfit]:
    """In the order of the spec's lines; what concerns the whole page has the line 0."""
    return sorted(_model(model, kind, Place()), key=lambda each: each.line)


def _model(model: Any, record: Record, place: Place) -> list[Misfit]:
    in_pydantic = hasattr(model, "__pydantic_fields__")
    fields = models.fields_of(model)
    # A validator of the whole model may make any field of any other.
    if in_pydantic and any(v.info.mode != "after" for v in model.__pydantic_decorators__.model_validators.values()):
        return []
    paths = {name.path[0] for field in fields for name in field.names if hasattr(name, "path")}
    sources = [field.source(record) for field in fields]
    left_out = [each for each in record.fields if each not in sources and each.name not in paths]
    found = []
    for field, source in zip(fields, sources, strict=True):
        target = f"{model.__name__}.{field.names[-1]}"
        if source and field.hint:
            at = place.field(0, source)._replace(line=source.line or place.line)
            found += _value(field.hint, source.type, at, target, in_pydantic, has_default=not field.is_required)
        elif not source and field.is_required and not any(_has_path(record, name) for name in field.names):
            message = f"{target} is required, and {record.name} has no field of that name"
            if close := get_close_matches(field.names[-1], [each.name for each in left_out], 1):
                message += f"; did you mean {close[0]}?"
            found.append(Misfit(place.line, message))
    extra = getattr(model, "model_config", {}).get("extra")
    for each in left_out:
        line, message = each.line or place.line, f"{model.__name__} has no field for {place.field(0, each).path}"
        if extra == "forbid":
            found.append(Misfit(line, f"{message}, and forbids others"))
        elif extra != "allow":
            found.append(Misfit(line, f"{message}, which is left out", "warning"))
    return found


def _has_path(record: Record, alias: Any) -> bool:
    return hasattr(alias, "path") and any(each.name == alias.path[0] for each in record.fields)


def _value(
    hint: Any, type_: Type, place: Place, target: str, in_pydantic: bool, *, has_default: bool = False
) -> list[Misfit]:
    """`target` names the model's field."""
    wanted = models.choices(hint)
    if Any in wanted or object in wanted:
        return []
    tries = [_present(each, type_, place, target, in_pydantic) for each in wanted if each is not NoneType]
    found = min(tries, key=lambda faults: sum(each.severity == "error" for each in faults), default=[])
    if type_.optional and NoneType not in wanted and not has_default:
        found.append(Misfit(place.line, f"{place.path} may be missing, and {target} takes no None"))
    return found


def _present(hint: Any, type_: Type, place: Place, target: str, in_pydantic: bool) -> list[Misfit]:
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    item = place._replace(path=f"{place.path}[*]")
    match type_:
        case Scalar("Money") if models.is_model(hint):
            return _model(hint, money_parts(optional=False), place)
        case Record() if models.is_model(hint):
            return _model(hint, type_, place)
        case DictOf(TupleOf(parts)) if origin in (dict, Mapping):
            pairs = zip(arguments or (Any, Any), parts, strict=True)
            return [each for pair in pairs for each in _value(*pair, item, target, in_pydantic)]
        case ListOf(inner) if type(type_) is ListOf and origin in models.SEQUENCES:
            hints = [each for each in arguments if each is not ...]
            return [each for own in hints for each in _value(own, inner, item, target, in_pydantic)]
        case TupleOf(parts) if origin in models.SEQUENCES:
            if len(hints := list(models.item_hints(hint, len(parts)))) == len(parts):
                found = (_value(hints[at], parts[at], place.item(at), target, in_pydantic) for at in range(len(parts)))
                return [each for faults in found for each in faults]
        case Scalar() if _holds(hint, type_):
            return []
    if in_pydantic and models.is_for_pydantic(hint):
        return []
    return [Misfit(place.line, f"{place.path} is {_written(type_)}, and {target} takes {models.hint_name(hint)}")]


def _holds(hint: Any, type_: Scalar) -> bool:
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if is_named(origin, type_.name):
        return all(each is Any or each.__name__ == type_.kind for each in arguments)
    holders = _HOLDERS.get(type_.name, (str,))
    if isinstance(hint, EnumMeta):
        arguments = tuple(each.value for each in dict[str, Any](hint.__members__).values())
    elif origin is not Literal:
        return hint in holders
    return any(type(each) in holders[:1] for each in arguments)


def _written(type_: Type) -> str:
    match type_:
        case Scalar("Link", kind=kind):
            return f"Link[{kind}]"
        case DictOf(TupleOf((key, item))):
            return f"dict[{_written(key)}, {_written(item)}]"
        case ListOf(item):
            return f"list[{_written(item)}]"
        case TupleOf(items):
            return f"tuple[{', '.join(map(_written, items))}]"
    return type_.name
