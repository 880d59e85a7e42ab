"""The dataclasses that the compiler's trees are made of."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

_T = TypeVar("_T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def immutable(cls: type[_T]) -> type[_T]:
    """A dataclass that is compared and hashed by its fields, and that the type checker keeps from being changed.

    For a frozen dataclass Python compiles six methods at each start, and for this only `__init__`, which also runs
    four times as quickly. With some eighty such classes, that is a fifth of the time that a new spec takes.
    """
    made: Any = cls
    made.__doc__ = cls.__doc__ or cls.__name__  # Else `dataclass` works one out from the signature.
    dataclass(made, eq=False, repr=False)
    content = attrgetter("__class__", *(each.name for each in fields(made) if each.compare))
    made.__eq__ = lambda self, other: content(self) == content(other) if type(other) is type(self) else NotImplemented
    made.__hash__ = lambda self: hash(content(self))
    made.__repr__ = _written
    return cls


def changed(value: _T, /, **changes: object) -> _T:
    """As `dataclasses.replace`, which is several times as slow. The type checker does not see the names."""
    copy = object.__new__(type(value))
    copy.__dict__ = vars(value) | changes
    return copy


def _written(self: Any) -> str:
    members = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr)
    return f"{type(self).__qualname__}({', '.join(members)})"
