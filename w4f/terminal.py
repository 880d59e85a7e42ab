"""Keeps text from a page from steering a terminal."""

from __future__ import annotations

import re
from typing import Any, TextIO

# Control characters but for tab and line feed, and the marks that change the direction of text.
_STEERING = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    """`text` with whatever could steer a terminal written as an escape."""
    return _STEERING.sub(lambda found: ascii(found[0])[1:-1], text)


class HarmlessStream:
    """A text stream that makes all that is printed to it `harmless`."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        return self._stream.write(harmless(text))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
