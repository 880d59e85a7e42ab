"""`Link` and `File` as types of pydantic and FastAPI. Neither is imported unless the program uses it."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from typing import Any

from .errors import glimpse

# An http or https address, or a relative one, such as a page without a `url` gives.
_ADDRESS = re.compile(r"(?i:https?)://[^\s/?#][^\x00-\x1f]*|(?![A-Za-z][A-Za-z0-9+.-]*:)[^\s\x00-\x1f]+")


def is_named(cls: object, name: str) -> bool:
    """Whether this is our `Link` or `File` of that name. Each compiled package has its own."""
    return isinstance(cls, type) and f"{cls.__module__}.{cls.__name__}".endswith(f"w4f.nsl.{name.lower()}s.{name}")


def address(value: object) -> str:
    """Text that is to become a link or a file, as a plain `str`, which can only be sent as a GET."""
    if not isinstance(value, str) or not _ADDRESS.fullmatch(value):
        raise ValueError(f"{glimpse(str(value))} is not an http or https address")
    return str(value)


def core_schema(validate: Callable[[Any], Any]) -> Any:
    """The schema of a type that JSON shows as its address."""
    from pydantic_core import core_schema as core

    text = core.str_schema()
    as_text = core.plain_serializer_function_ser_schema(str, return_schema=text, when_used="json")
    return core.no_info_plain_validator_function(validate, json_schema_input_schema=text, serialization=as_text)


def register_with_fastapi(cls: type) -> None:
    """Has FastAPI write this type as its address. For a route that declares no type, it does not ask pydantic."""
    getattr(sys.modules.get("fastapi.encoders"), "ENCODERS_BY_TYPE", {}).setdefault(cls, str)
