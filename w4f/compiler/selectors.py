"""Rewrites the parts of a selector that the engines read otherwise than a browser."""

from __future__ import annotations

import re

_ENABLED = "option:not([disabled])"
_GROUP = f"optgroup:not([disabled]):has(> {_ENABLED})"
_FIRST = f":not(:is({_ENABLED}, {_GROUP}) ~ *)"
_ONE_CHOICE = "select:not([multiple])"
_DROP_DOWN = f'{_ONE_CHOICE}:is(:not([size]), [size=""], [size="0"], [size="1"]):not(:has(option[selected]))'
_BEFORE_SELECTED = ":has(~ option[selected], ~ optgroup > option[selected])"
# An option is overruled by a later one that is selected. Where none is selected, the first is.
_OVERRULED = f"{_ONE_CHOICE} option{_BEFORE_SELECTED}, {_ONE_CHOICE} optgroup{_BEFORE_SELECTED} > option"
_DEFAULT = f"{_DROP_DOWN} > {_ENABLED}{_FIRST}, {_DROP_DOWN} > {_GROUP}{_FIRST} > {_ENABLED}{_FIRST}"
_CHECKED = f":is(:checked:not({_OVERRULED}), {_DEFAULT})"
# Strings and escapes are matched only to be passed over.
_TOKENS = re.compile(r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\\.)|:checked(?![\w-])""", re.IGNORECASE | re.DOTALL)


def as_in_a_browser(selector: str) -> str:
    """The engines' `:checked` goes by attributes alone; this one finds the option that a list shows."""
    return _TOKENS.sub(lambda found: found[1] or _CHECKED, selector)
