"""Tells whether a click or a scroll has brought more to a page."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

# A growing page also changes a few texts in place: its button's label, "10 of 15", a clock.
_INCIDENTAL_CHANGES = 2
_DIGITS = re.compile(r"\d+")


class Growth:
    """The contents of one page over time. Its contents are its texts and the addresses of its links and pictures."""

    def __init__(self, contents: Iterable[str]) -> None:
        self._last = Counter(contents)
        self._seen = set(self._last)
        self.has_replaced = False

    def has_more(self, contents: Iterable[str]) -> bool:
        """Whether these contents add to the earlier ones. Sets `has_replaced` if they push earlier ones out."""
        now = Counter(contents)
        lost, new = self._last.keys() - now.keys(), now.keys() - self._seen
        lost_words = [text for text in lost if any(map(str.isalpha, text))]
        if new and len(lost_words) > max(_INCIDENTAL_CHANGES, len(new) / 2):
            self.has_replaced = True
        # A text that only counts on, as a clock does, is nothing new.
        counters = {_DIGITS.sub("", text) for text in lost}
        has_more = now.total() > self._last.total() or any(_DIGITS.sub("", text) not in counters for text in new)
        if has_more:
            self._last = now
            self._seen |= new
        return has_more or self.has_replaced
