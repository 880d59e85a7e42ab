"""Times that are written as a count from 1970."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

from .errors import BadValue
from .strings import is_missing

# The formats, each with the microseconds in its unit.
EPOCHS = {"epoch": 1_000_000, "epoch_ms": 1000}
_COUNT = re.compile(r"\s*-?[0-9]{1,20}(?:\.[0-9]{1,20})?(?:[eE]\+?[0-9]{1,2})?\s*")


@dataclass(frozen=True)
class Epoch:
    """Reads a count of seconds or milliseconds, as `format` says, as a time in UTC."""

    format: str

    def moment(self, text: str | None) -> datetime | None:
        if text is None or is_missing(text):
            return None
        if not _COUNT.fullmatch(text):
            raise BadValue(text, f'is not a count from 1970, which the format "{self.format}" asks for')
        try:
            return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=round(Decimal(text) * EPOCHS[self.format]))
        except OverflowError:
            hint = '; if it counts milliseconds, write "epoch_ms"' if self.format == "epoch" else ""
            raise BadValue(text, f"is out of range{hint}") from None

    def day(self, text: str | None) -> date | None:
        moment = self.moment(text)
        return moment and moment.date()
