"""What an outline is made of."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple


class OutlineEntry(NamedTuple):
    """A value of the page with its rule; or, if it has `fields`, a record or `many`, from which those go on.

    `more` counts further fields that are not listed.
    """

    name: str
    rule: str
    fields: Sequence[OutlineEntry] = ()
    many: bool = False
    note: str = ""
    more: int = 0

    @property
    def whole_rule(self) -> str:
        """The rule with a branch for each field."""
        branches = " # ".join(f"field{at} = {each.rule}" for at, each in enumerate(self.fields))
        return f"{self.rule} ( {branches} )" if branches else self.rule


class Section(NamedTuple):
    """Entries of one sort, best first. `noun` is what one of them is called, and `more` counts those not listed.

    `fading` is how quickly its single values lose their claim to a line: after 1, as a second record has.
    """

    title: str
    noun: str
    entries: Sequence[OutlineEntry]
    more: int = 0
    fading: float = 0.12
