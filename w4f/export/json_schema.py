"""The JSON Schema of a kind's results, as the JSON formats write them."""

from __future__ import annotations

from typing import Any

from ..nsl.schema import DictOf, ListOf, Record, Scalar, TupleOf, Type, as_written, walk

_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_DATE = r"\d{4}-\d\d-\d\d"
# The formats date-time, duration and uri allow no time without a zone, no part of a second and no `|`.
_SCALARS: dict[str, dict[str, Any]] = {
    "int": {"type": "integer"},
    "float": {"type": "number"},
    "Decimal": {"type": "number"},
    "bool": {"type": "boolean"},
    "date": {"type": "string", "format": "date", "pattern": f"^{_DATE}$"},
    "datetime": {"type": "string", "pattern": rf"^{_DATE}T\d\d:\d\d:\d\d(\.\d+)?([+-]\d\d:\d\d(:\d\d)?)?$"},
    "timedelta": {"type": "string", "pattern": r"^-?P(\d+D)?(T(\d+H)?(\d+M)?(\d+(\.\d+)?S)?)?$"},
}
_NUMBER_KEY = {"pattern": r"^-?\d+(\.\d+)?([eE][+-]?\d+)?$"}
_KEYS: dict[str, dict[str, Any]] = {
    "int": {"pattern": r"^-?\d+$"},
    "float": _NUMBER_KEY,
    "Decimal": _NUMBER_KEY,
    "bool": {"enum": ["true", "false"]},
}


def json_schema(kind: Record) -> dict[str, Any]:
    """Each class is a definition. A page may have further keys that begin with `_`, as those of a run do."""
    *inner, page = (each for each in walk(as_written(kind)) if isinstance(each, Record))
    schema = {"$schema": _DIALECT, **_object(page), "patternProperties": {"^_": {}}}
    if inner:
        schema["$defs"] = {each.name: _object(each) for each in inner}
    return schema


def _object(record: Record) -> dict[str, Any]:
    return {
        "title": record.name,
        "type": "object",
        "properties": {field.name: _value(field.type) for field in record.fields},
        "required": [field.name for field in record.fields],
        "additionalProperties": False,
    }


def _value(type_: Type) -> dict[str, Any]:
    schema = _present(type_)
    if not type_.optional:
        return schema
    if "type" in schema:
        return {**schema, "type": [schema["type"], "null"]}
    return {"anyOf": [schema, {"type": "null"}]}


def _present(type_: Type) -> dict[str, Any]:
    schema: dict[str, Any]
    match type_:
        case Scalar(name):
            return _SCALARS.get(name, {"type": "string"})
        case DictOf(TupleOf((Scalar() as key, item)), nonempty):
            schema = {"type": "object", "additionalProperties": _value(item)}
            if names := _KEYS.get(key.name) or _SCALARS.get(key.name):
                schema["propertyNames"] = names
            return {**schema, "minProperties": 1} if nonempty else schema
        case ListOf(item, nonempty):
            schema = {"type": "array", "items": _value(item)}
            return {**schema, "minItems": 1} if nonempty else schema
        case TupleOf(items):
            return {"type": "array", "prefixItems": list(map(_value, items)), "items": False, "minItems": len(items)}
        case Record(name):
            return {"$ref": f"#/$defs/{name}"}
