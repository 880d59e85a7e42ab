"""Checks the OPTIONS section."""

from __future__ import annotations

import codecs
from collections.abc import Sequence
from typing import Any

from ...hel import nodes as n
from ...hel.diagnostics import Report, respell, rewrite
from ...hel.printer import quote
from ...hel.vocabulary import OPTIONS, is_known_tag
from ...runtime.options import Options
from ..selectors import as_in_a_browser
from .embedded import Queries
from .types import check_locale

# The least value of each number, and whether it is a whole one.
_NUMBERS = {
    "delay": (0, False),
    "timeout": (0.001, False),
    "max_page_mb": (0.001, False),
    "max_file_mb": (0.001, False),
    "concurrency": (1, True),
    "retries": (0, True),
}
_MAX_NUMBER = 1_000_000


def check_options(report: Report, queries: Queries, options: Sequence[n.Option]) -> tuple[Options, str | None]:
    """The options that a wrapper carries, and the locale if one is named."""
    values: dict[str, Any] = {}
    first: dict[str, n.Option] = {}
    for option in options:
        name = option.name.text.lower()
        if name not in OPTIONS:
            report.error(option.name, f"there is no option {option.name.text}", respell(option.name, name, OPTIONS))
        elif first.setdefault(name, option) is not option:
            report.twice(option.name, first[name], f"the option {name}")
        elif name == "ignore":
            values[name] = tuple(dict.fromkeys(_tag(report, value) for value in option.values))
        elif name == "ignore_params":
            values[name] = tuple(dict.fromkeys(_parameter(report, value) for value in option.values))
        elif len(option.values) > 1:
            report.error(option.values[1], f"the option {name} takes one value")
        elif (value := _value(report, queries, name, option.values[0])) is not None:
            values[name] = value
    locale = values.pop("locale", None)
    return Options(**values), locale


def _tag(report: Report, value: n.Text | n.Number | n.Name) -> str:
    tag = (value.value if isinstance(value, n.Text) else value.text).lower()
    if tag == "html" or not (is_known_tag(tag) or (isinstance(value, n.Text) and tag.replace(":", "").isalnum())):
        report.error(value, "ignore takes tags other than html", 'write ignore: b, font, tag("o:p");')
    return tag


def _parameter(report: Report, value: n.Text | n.Number | n.Name) -> str:
    name = value.value if isinstance(value, n.Text) else value.text
    if not name or any(mark in name for mark in "=&, "):
        report.error(value, "ignore_params takes the names of parameters", 'write ignore_params: "sid", "ref_*";')
    return name


def _value(report: Report, queries: Queries, name: str, value: n.Text | n.Number | n.Name) -> object:
    if name == "delay" and isinstance(value, n.Name) and value.text.lower() == "auto":
        return "auto"
    if name in _NUMBERS:
        least, whole = _NUMBERS[name]
        if isinstance(value, n.Number) and least <= float(value.text) <= _MAX_NUMBER:
            if "." not in value.text:
                return int(value.text)
            if not whole:
                return float(value.text)
        message = f"{name} takes a {'whole number' if whole else 'number'} from {least} to {_MAX_NUMBER:,}"
        report.error(value, f"{message}, or auto" if name == "delay" else message)
    elif "true" in OPTIONS[name].choices:
        if isinstance(value, n.Name) and value.text.lower() in ("true", "false"):
            return value.text.lower() == "true"
        report.error(value, f"{name} takes true or false")
    elif not isinstance(value, n.Text):
        quoted = quote(value.text)
        report.error(value, f"{name} takes a string", rewrite(value, quoted, f"write {name}: {quoted};"))
    elif name == "locale":
        return value.value if check_locale(report, value) else None
    elif name == "encoding":
        return _encoding(report, value)
    else:
        if name == "drop":
            queries.selector(value, value.value)
            return as_in_a_browser(value.value)
        if not value.value.isprintable():
            report.error(value, f"{name} cannot hold a line break or a control character")
        return value.value
    return None


def _encoding(report: Report, label: n.Text) -> str | None:
    """The standard's name for an encoding that is given by a label of the web's, or of Python's."""
    import webencodings

    try:
        found = webencodings.lookup(label.value) or webencodings.lookup(codecs.lookup(label.value).name)
    except (LookupError, ValueError):
        found = None
    if found is None:
        report.error(label, f"browsers know no encoding {quote(label.value)}", 'write "utf-8" or "windows-1252", say')
    return None if found is None else str(found.name)
