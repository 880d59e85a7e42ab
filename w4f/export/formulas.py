"""Which text a spreadsheet would run as a formula when it opens a CSV or TSV file."""

from __future__ import annotations

import re

_FORMULA = re.compile(
    r"""\s*(?:
        =\s*\S
      | [-+@] .* (?: \w\( | \| | !\$?\w | \[ )                      # a call, a DDE command, another sheet or file
      | @ \s* (?: [-+=("'] | [\w.$]+ \s* [(+*^&=] )                 # more than a handle
      | [-+] [-+\s]* (?: [^\W\d] | [("'{=@] | \$[A-Z] )             # a name, a cell or a string
      | [-+] [-+\s]* [\d.,][\d.,\s]*+ (?:E[-+]?\d+)? [%\s]* [-+*/^&=<>]  # arithmetic
    )""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_PHONE_NUMBER = re.compile(r"\s*\+ ?\(?\d[\d\s()./-]{6,}(?:(?:x|ext\.?) ?\d+\s*)?", re.IGNORECASE)
_FORMULA_START = re.compile(r"\s*(?:[=@]|[-+](?![\d.,\s]*\Z))")


def is_formula(text: str) -> bool:
    """A signed number with its unit, a phone number and a handle are not."""
    return _FORMULA.match(text) is not None and _PHONE_NUMBER.fullmatch(text) is None


def begins_as_formula(text: str) -> bool:
    """The wider test: all that begins with a formula's first character, but for a plain number."""
    return _FORMULA_START.match(text) is not None
