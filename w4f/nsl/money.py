"""Prices: an amount with its currency."""

from __future__ import annotations

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

from .errors import BadValue
from .numbers import Numbers

# Symbols that stand for one currency wherever they are written.
_CODES = {
    "€": "EUR", "£": "GBP", "￡": "GBP", "₹": "INR", "₩": "KRW", "￦": "KRW", "원": "KRW", "円": "JPY", "₽": "RUB",
    "₺": "TRY", "₴": "UAH", "грн": "UAH", "₪": "ILS", "₫": "VND", "₱": "PHP", "฿": "THB", "₦": "NGN", "₸": "KZT",
    "₾": "GEL", "₼": "AZN", "֏": "AMD", "₲": "PYG", "₭": "LAK", "₮": "MNT", "₵": "GHS", "৳": "BDT", "zł": "PLN",
    "Kč": "CZK", "Ft": "HUF", "лв": "BGN", "Rp": "IDR", "US$": "USD", "$US": "USD", "CA$": "CAD", "$CA": "CAD",
    "A$": "AUD", "AU$": "AUD", "$AU": "AUD", "NZ$": "NZD", "HK$": "HKD", "MX$": "MXN", "NT$": "TWD", "EC$": "XCD",
    "S$": "SGD", "SG$": "SGD", "RD$": "DOP", "R$": "BRL", "CN¥": "CNY", "JP¥": "JPY",
}  # fmt: skip
_ISO_CODE = re.compile(r"([A-Z]{3})\$?")
_NOT_OF_A_SYMBOL = re.compile(r"[-+−\s\u200e\u200f\u061c]")


@dataclass(frozen=True, slots=True)
class Money:
    """A price. `currency` is an ISO code where that is certain, else the symbol as written, else `None`."""

    amount: Decimal
    currency: str | None = None

    def __str__(self) -> str:
        return f"{self.amount:f} {self.currency}" if self.currency else f"{self.amount:f}"

    @classmethod
    def __get_pydantic_core_schema__(cls, source: type, handler: Any) -> Any:
        """Has pydantic take the `Money` of any compiled package, each of which has a class of its own."""
        from pydantic_core import core_schema as core

        def adopt(value: Any) -> Any:
            is_money = f"{type(value).__module__}.{type(value).__name__}".endswith("w4f.nsl.money.Money")
            return cls(value.amount, value.currency) if is_money else value

        own = handler(source)
        return core.json_or_python_schema(own, core.no_info_before_validator_function(adopt, own))


@dataclass(frozen=True)
class Prices:
    """How one locale writes prices. `symbols` pairs those of its country's money with their ISO codes."""

    numbers: Numbers = Numbers()  # noqa: RUF009 - it is frozen
    symbols: tuple[tuple[str, str], ...] = ()

    def money(self, text: str | None) -> Money | None:
        amount = self.numbers.decimal(text)
        if text is None or amount is None:
            return None
        if hasattr(text, "from_json"):
            return Money(amount)
        before, _, after = self.numbers.split(text)
        marks = [mark for side in (before, after) if (mark := _NOT_OF_A_SYMBOL.sub("", side))]
        if "%" in marks or "٪" in marks:
            raise BadValue(text, "is a percentage")
        # Beside a code, as in "$5 USD", a symbol of several currencies says nothing more.
        codes = {self._own.get(mark.rstrip(".")) or _code(mark) for mark in marks if _code(mark)}
        codes = codes or {self._own.get(mark.rstrip("."), mark) for mark in marks}
        if len(codes) > 1:
            raise BadValue(text, "names two currencies")
        return Money(amount, codes.pop() if codes else None)

    @cached_property
    def _own(self) -> dict[str, str]:
        return dict(self.symbols)


def _code(mark: str) -> str | None:
    found = _ISO_CODE.fullmatch(mark)
    return found[1] if found else _CODES.get(mark.rstrip("."))
