"""Finds a locale's words, such as the names of months, however a page spells them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

# Letters that pages write for one another, and marks that nobody sees.
_VARIANTS = str.maketrans("ıيىكأإآ’׳−άέήίόύώ", "iییکااا''-αεηιουω", "\u0307\u200c\u200e\u200f\u061c")


def fold(text: str) -> str:
    """`text` in the one spelling in which names are compared: in lower case, and with ASCII digits."""
    if text.isascii():
        return text.lower()
    folded = unicodedata.normalize("NFC", text.casefold()).translate(_VARIANTS)
    return re.sub(r"\d", lambda digit: str(int(digit[0])), re.sub(r"\s", " ", folded))


def any_of(names: Iterable[str]) -> re.Pattern[str]:
    """Finds whole names. Scripts that are written without spaces have no word edges to ask for."""

    def edge(character: str, look: str) -> str:
        return rf"(?{look}\d)" if character.isdigit() else rf"(?{look}[^\W\d])" if character < "\u0e00" else ""

    ordered = sorted(filter(None, names), key=len, reverse=True)
    choices = "|".join(edge(name[0], "<!") + re.escape(name) + edge(name[-1], "!") for name in ordered)
    return re.compile(f"({choices or '(?!)'})")
