"""Puts the path of each downloaded file beside its address: a field `image` gets a field `image_path`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from ...export import Results
from ...nsl.schema import DictOf, ListOf, Record, RecordField, Scalar, TupleOf, Type, members
from ...nsl.templates import derive
from ..discovery.targets import file_key
from ..results import CrawledPage
from ..store import Store
from .downloads import saved_name

PathOf: TypeAlias = Callable[[str], str | None]


class FilePaths:
    """Adds the paths to results that have the layout `plain`. `layout` is theirs then."""

    def __init__(self, plain: Results, folder: str, ignored: Sequence[str]) -> None:
        self._schema, self._parents = plain.schema, Record("", plain.trailing)
        self._folder = folder
        self._ignored = ignored
        schema, xml = schema_with_paths(plain.schema), plain.xml
        if xml == derive(plain.schema):
            xml = derive(schema)
        self.layout = replace(plain, schema=schema, xml=xml, trailing=schema_with_paths(self._parents).fields)

    def added(self, store: Store, results: Iterable[CrawledPage]) -> Iterator[CrawledPage]:
        def path_of(url: str) -> str | None:
            page = store.find(file_key(url, self._ignored))
            saved = store.result(page.id) if page and page.state == "done" else None
            return os.path.join(self._folder, saved_name(saved.data)) if saved else None

        for each in results:
            data, parents = (
                with_paths(self._schema, each.data, path_of),
                with_paths(self._parents, each.parents, path_of),
            )
            yield each._replace(data=data, parents=parents)


def schema_with_paths(record: Record) -> Record:
    fields = []
    for field in record.fields:
        fields.append(replace(field, type=_type_with_paths(field.type)))
        if _holds_files(field.type):
            name = _path_name(record, field)
            fields.append(RecordField(name, name, _path_type(field.type)))
    return replace(record, fields=tuple(fields))


def with_paths(type_: Type, value: Any, path_of: PathOf) -> Any:
    """A plain value of `type_` as one of `schema_with_paths`. `path_of` gives the path for an address."""
    if value is None:
        return None
    if not isinstance(type_, Record):
        return _each(type_, value, lambda inner, part: with_paths(inner, part, path_of))
    row = {}
    for field in type_.fields:
        row[field.name] = with_paths(field.type, value[field.name], path_of)
        if _holds_files(field.type):
            row[_path_name(type_, field)] = _paths(field.type, value[field.name], path_of)
    return row


def _holds_files(type_: Type) -> bool:
    """Whether it has a file that is not a field of an inner record."""
    if isinstance(type_, Scalar):
        return type_.name == "File"
    return not isinstance(type_, Record) and any(map(_holds_files, members(type_)))


def _path_name(record: Record, field: RecordField) -> str:
    name = f"{field.name}_path"
    while any(each.name == name for each in record.fields):
        name += "_"
    return name


def _type_with_paths(type_: Type) -> Type:
    return schema_with_paths(type_) if isinstance(type_, Record) else _each_type(type_, _type_with_paths)


def _path_type(type_: Type) -> Type:
    """The same lists and tuples, with a path in the place of each file."""
    if isinstance(type_, Scalar) and type_.name == "File":
        return Scalar("str", optional=True)
    return _each_type(type_, _path_type)


def _paths(type_: Type, value: Any, path_of: PathOf) -> Any:
    if value is None:
        return None
    if isinstance(type_, Scalar) and type_.name == "File":
        return path_of(value)
    return _each(type_, value, lambda inner, part: _paths(inner, part, path_of))


def _each_type(type_: Type, change: Callable[[Type], Type]) -> Type:
    if isinstance(type_, ListOf):
        return replace(type_, item=change(type_.item))
    if isinstance(type_, TupleOf):
        return replace(type_, items=tuple(map(change, type_.items)))
    return type_


def _each(type_: Type, value: Any, change: Callable[[Type, Any], Any]) -> Any:
    """Changes the parts of a dictionary, a list or a tuple, and leaves any other value as it is."""
    if isinstance(type_, DictOf):
        return {key: change(type_.item.items[1], part) for key, part in value.items()}
    if isinstance(type_, ListOf):
        return [change(type_.item, part) for part in value]
    if isinstance(type_, TupleOf):
        return list(map(change, type_.items, value))
    return value
