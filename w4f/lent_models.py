"""`into=` for a wrapper that does not carry `nsl/models.py`: a loaded one, or a small package.

Packages import this module by its name, so `fill_page` must keep its arguments.
"""

from __future__ import annotations

from dataclasses import is_dataclass
from typing import Any

from .nsl import models, schema
from .nsl.links import Errors


def fill_page(model: type, kind: object, result: object, errors: Errors) -> Any:
    return models.fill_page(model, kind if isinstance(kind, schema.Record) else _own(kind), result, errors)


def _own(part: Any) -> Any:
    """A part of a package's schema, in the classes of ours."""
    if type(part) is tuple:
        return tuple(map(_own, part))
    if is_dataclass(part) and (cls := getattr(schema, type(part).__name__, None)):
        return cls(**{name: _own(value) for name, value in vars(part).items()})
    return part
