"""Keeps text from a page from steering a terminal, and passwords from showing in one."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, TextIO

# Control characters but for tab and line feed, and the marks that change the direction of text.
_STEERING = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    """`text` with whatever could steer a terminal written as an escape."""
    return _STEERING.sub(lambda found: ascii(found[0])[1:-1], text)


class HarmlessStream:
    """A text stream that makes all that is printed to it `harmless`, or passes it through another `clean`."""

    def __init__(self, stream: TextIO, clean: Callable[[str], str] = harmless) -> None:
        self._stream = stream
        self._clean = clean

    def write(self, text: str) -> int:
        return self._stream.write(self._clean(text))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
