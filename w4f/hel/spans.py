"""Places in a spec's text."""

from typing import NamedTuple


class Span(NamedTuple):
    """Offsets into `Source.text`."""

    start: int
    end: int
