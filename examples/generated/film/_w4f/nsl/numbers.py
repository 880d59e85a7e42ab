"""Numbers as pages write them."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache

from .errors import BadValue, glimpse
from .strings import is_missing

# ISO 4217, with the withdrawn codes that older pages still show.
_CODES = """
    AED AFN ALL AMD ANG AOA ARS ATS AUD AWG AZN BAM BBD BDT BEF BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BYR BZD
    CAD CDF CHF CLF CLP CNY COP CRC CUC CUP CVE CYP CZK DEM DJF DKK DOP DZD EEK EGP ERN ESP ETB EUR FIM FJD FKP FRF
    GBP GEL GHS GIP GMD GNF GRD GTQ GYD HKD HNL HRK HTG HUF IDR IEP ILS INR IQD IRR ISK ITL JMD JOD JPY KES KGS KHR
    KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LTL LUF LVL LYD MAD MDL MGA MKD MMK MNT MOP MRU MTL MUR MVR MWK MXN
    MYR MZN NAD NGN NIO NLG NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PTE PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK
    SGD SHP SIT SKK SLE SLL SOS SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VED
    VEF VES VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG ZWL
"""
_WORD_SYMBOLS = "kr kr. Kr Kr. zł Kč Ft lei руб руб. грн грн. лв лв. Rs Rs. Rp 円 元 원"
_CURRENCIES = frozenset((_CODES + _WORD_SYMBOLS).split())
# A price in cents would be read a hundred times too large.
_MINOR_UNITS = "¢￠₥"
_COMMON_SYMBOLS = ("$", "£", "€")
_MAX_DIGITS = 400
# A pattern that few pages need stays a string, so that it is not compiled at each start.
# After these, three digits behind a dot are hardly a fraction: they have none, or their countries group with dots.
_DOT_MARKS_THOUSANDS = (
    "[¥￥₩￦₫₲₺₡]|Rp|Ft|[kK]r|R\\$|zł|Kč|lei|ARS|BIF|BRL|CLP|COP|CRC|DJF|DKK|ESP|GNF|HUF|IDR|IRR|ISK|ITL|JPY|KMF|KRW|PYG"
    "|RON|RSD|RWF|TRY|UGX|UYU|VND|VUV|XAF|XOF|XPF|€\\s"
)
_THREE_DECIMALS = "BHD|IQD|JOD|KWD|LYD|OMR|TND"
_ONE_DOTTED_GROUP = re.compile(r"(?!0)\d{1,3}\.\d{3}")
_FULL_WIDTH = str.maketrans("，．％＋－", ",.%+-")
_ARABIC_POINT, _ARABIC_GROUP = "٫", "٬"
_MULTIPLE = (
    r"(?i)\s*(?:[千万萬亿億만천억]|(?:[kmbt]|[mb]n|mio|mrd|mil|mln|mld|tsd|тыс|млн|млрд|cr|crores?|lakhs?|thousands?"
    r"|hundreds?|(?:m|b|tr)illi[oa]\w+)(?![^\W\d]))"
)
_SET_LOCALE = 'set the page\'s locale, as in OPTIONS { locale: "de"; }'
_KEPT_APART = (
    "write .visible to leave hidden text out, .pcdata for a node's own text, or the option drop for a part such as"
    r' sup or del; raised cents are joined by replace / (\d\d)\b/ ".\1"'
)


@dataclass(frozen=True)
class Numbers:
    """How one locale writes numbers. Each reader gives `None` for a missing value and raises for a bad one."""

    locale: str = "en"
    point: str = "."
    group: str = ","
    lakhs: bool = False
    currencies: tuple[str, ...] = ()
    # False for a field's own locale, which also holds for what comes from JSON.
    trusts_json: bool = True
    # False where nobody named a locale, so that English is only assumed.
    named: bool = False

    def integer(self, text: str | None) -> int | None:
        if text is None or (text.isdecimal() and len(text) < _MAX_DIGITS):
            return None if text is None else int(text)
        value = self.decimal(text)
        if value is not None and value != value.to_integral_value():
            raise BadValue(text, "is not a whole number")
        return None if value is None else int(value)

    def decimal(self, text: str | None) -> Decimal | None:
        if text is None or (digits := self._digits(text)) is None:
            return None
        return Decimal(digits)

    def split(self, text: str) -> tuple[str, str, str]:
        """The text before the one number in `text`, that number as it is written, and the text after it."""
        found = self._parts.fullmatch(text.translate(_FULL_WIDTH))
        if found:
            return found[1], found[2], found[3]
        if re.search(r"\d\W*\s\W*\d", text):
            raise BadValue(text, f"is not one number: take one out with match, or {_KEPT_APART}")
        raise BadValue(text, "is not one number")

    def _digits(self, text: str) -> str | None:
        """The number in Python's notation."""
        if len(text) > _MAX_DIGITS and len(text.strip()) > _MAX_DIGITS:
            raise BadValue(text, "is too long for a number")
        bare = text[1:] if text.startswith(_COMMON_SYMBOLS) else text
        if bare.replace(self.point, "", 1).isdecimal() and bare[-1] != self.point:
            return bare.replace(self.point, ".")
        if self.group == "," and self._grouped.fullmatch(bare) and bare:
            return bare.replace(",", "").replace(self.point, ".")
        return None if is_missing(text) else self._decorated(text)

    def _decorated(self, text: str) -> str:
        """As `_digits`, for a number with a sign, a currency or separators that the short paths do not know."""
        before, number, after = self.split(text.strip())
        doubtful = not self.named and _may_mark_thousands(before, number, after)
        sign = _sign(before, after, self.currencies)
        if sign is None:
            around = " and ".join(glimpse(side.strip()) for side in (before, after) if side.strip())
            advice = _advice(before, after)
            if doubtful:
                advice += f", and {_SET_LOCALE}"
            raise BadValue(text, f"has {around} beside its number; {advice}")
        if doubtful:
            raise BadValue(text, f'has a dot that may mark thousands; {_SET_LOCALE}, or "en" if it is a fraction')
        if sign and number[0] == ",":
            raise BadValue(text, "may be negative, or have a dash for its zero")
        if _ARABIC_POINT in number or _ARABIC_GROUP in number:
            # These two mean the same in every locale, so beside them the locale's own group mark has no meaning.
            number = re.sub(self._separator, "?", number.replace(_ARABIC_GROUP, "_"))
            number = number.replace("_", self.group).replace(_ARABIC_POINT, self.point)
        if self._grouped.fullmatch(number):
            return sign + re.sub(self._separator, "", number).replace(self.point, ".")
        if " " not in number:
            raise BadValue(text, f"is not a number as the locale {self.locale} writes them; {_SET_LOCALE}")
        if re.fullmatch(r"\d{1,3}(?: \d{3})+(?:[.,]\d+)?", number):
            raise BadValue(text, f"has digits that stand apart: if they are groups, {_SET_LOCALE}; else {_KEPT_APART}")
        raise BadValue(text, f"has digits that stand apart: {_KEPT_APART}")

    @cached_property
    def _separator(self) -> str:
        return r"\s" if self.group.isspace() else "['’]" if self.group in "'’" else re.escape(self.group)

    @cached_property
    def _parts(self) -> re.Pattern[str]:
        mark = rf"(?:[.,'’٫٬\s]|{re.escape(self.point)}|{self._separator})"
        # The dot of "Rs.5" or "S/.5" belongs to the currency.
        return re.compile(rf"(\D*?)((?:(?<![^\W\d]|/)[{self.point}٫])?\d+(?:{mark}\d+)*)(\D*)")

    @cached_property
    def _grouped(self) -> re.Pattern[str]:
        mark, point = self._separator, re.escape(self.point)
        lakhs = rf"|(?!0)\d\d?(?:{mark}\d\d)+{mark}\d\d\d" if self.lakhs else ""
        return re.compile(rf"(?:\d*|(?!0)\d{{1,3}}(?:{mark}\d\d\d)+{lakhs})(?:{point}\d+)?")


def _may_mark_thousands(before: str, number: str, after: str) -> bool:
    """Whether this is a price such as `1.299 €`, which English would read a thousand times too small."""
    if not _ONE_DOTTED_GROUP.fullmatch(number) or re.search(_THREE_DECIMALS, before + after):
        return False
    return any(map(is_currency, after.split()[:1])) or re.search(_DOT_MARKS_THOUSANDS, before) is not None


def _advice(before: str, after: str) -> str:
    """What to do about this text around a number. `match` is no cure where the text changes the number's value."""
    mark = after.strip()[:1]
    if found := re.match(_MULTIPLE, after):
        return f"if {found[0].strip()} is a multiple, add the operator expand, which gives the number in full"
    if mark and unicodedata.numeric(mark, 0) % 1:
        return 'that is a fraction, so write it out first, as in replace /\\s*½/ ".5"'
    if mark and mark in _MINOR_UNITS:
        return "it counts in cents, so read it into a field of its own with match"
    if mark == ")" and "(" in before:
        return 'if the brackets mean a negative number, write replace /\\((.*)\\)/ "-\\1"; else match /\\((.*)\\)/'
    if after.strip() in ("-", "−") or before.strip() in ("–", "—", "‐", "‑"):
        return "if the dash is a minus, put one in front with replace; else take the number out with match"
    return "take the number out with match"


@lru_cache(maxsize=256)
def _sign(before: str, after: str, own: tuple[str, ...]) -> str | None:
    """The sign of a number with this text around it, or `None` if that text would change its meaning."""
    before, after = ("".join(re.split(r"[\s\u200e\u200f\u061c]+", side)) for side in (before, after))
    signs = [mark for mark in (before[:1], before[1:][-1:]) if mark and mark in "+-−"]
    unit = before.strip("+-−")
    if len(signs) > 1 or len(unit) + len(signs) != len(before) or (unit and after and "%" in (unit, after)):
        return None
    if after.upper() in ("K", "M", "B"):  # Some countries write their money so, but a multiple is likelier.
        return None
    if all(side in ("", "%", "٪") or side in own or is_currency(side) for side in (unit, after)):
        return "-" if signs and signs[0] != "+" else ""
    return None


def is_currency(text: str) -> bool:
    """Whether `text` is a currency's ISO code, or a symbol that is known in every locale."""
    if text in _CURRENCIES or (text[-1] == "$" and text[:-1] in _CURRENCIES):
        return True
    # A symbol may name its country, as in US$ and CN¥. After the number, "5M$" and "5K€" are multiples instead.
    found = re.fullmatch(r"(?:US|CA|AU|NZ|HK|MX|NT|CN|JP|EC|SG|RD|[ACRS])?(.)|(\$)(?:US|CA|AU)", text)
    symbol = found and (found[1] or found[2])
    return bool(symbol and unicodedata.category(symbol) == "Sc" and symbol not in _MINOR_UNITS)
