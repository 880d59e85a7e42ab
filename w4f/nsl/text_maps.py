"""`map`: a table from texts to values."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .errors import ExtractionError, glimpse

# In a table, this key stands for the `*` of a spec.
OTHER = None


def key(text: str) -> str:
    """A text in the form that is compared, in which neither case nor spacing counts."""
    return " ".join(text.split()).casefold()


def look_up(table: Mapping[Any, str | None], text: str, field: str) -> str | None:
    sought = key(text)
    if sought in table:
        return table[sought]
    if OTHER in table or not sought:
        return table.get(OTHER)
    raise ExtractionError(f"{field}: the map has no value for {glimpse(text)}; add that text, or * for all others")
