"""Places in a spec's text, and changes to them."""

from typing import NamedTuple


class Span(NamedTuple):
    """Offsets into `Source.text`."""

    start: int
    end: int


class Edit(NamedTuple):
    """A replacement of the text from `start` to `end`."""

    start: int
    end: int
    new: str
