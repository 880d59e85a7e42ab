"""Retrieval rules as data, and the requests that they make of their arguments."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias
from urllib.parse import quote, urlencode, urlsplit

from ..nsl.links import Request
from ..nsl.plain import to_text

if TYPE_CHECKING:
    from .regexes import Regex

FORM = "application/x-www-form-urlencoded"
_NUMBER = (r"[-+]?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:e[-+]?[0-9]{1,2})?", "a number")
PARAMETER_TYPES = {
    "str": (".*", "text"),
    "Url": (".*", "text"),
    "int": ("[-+]?[0-9]{1,100}", "a whole number"),
    "float": _NUMBER,
    "Decimal": _NUMBER,
    "bool": ("true|false", "true or false"),
}


@dataclass(frozen=True)
class Parameter:
    """`default` is the text of the argument, and `pattern` its `=~`."""

    name: str
    type: str = "str"
    default: str | None = None
    pattern: Regex | None = None

    def text(self, value: object) -> str:
        """An argument, given as a value or as typed on a command line, as it is sent."""
        if value is None:
            raise ValueError(f"the argument {self.name} is missing")
        text = to_text(value)
        if self.type == "bool":
            text = text.lower()
        form, description = PARAMETER_TYPES[self.type]
        if not re.fullmatch(form, text, re.DOTALL):
            raise ValueError(f"the argument {self.name} must be {description}, and {text!r} is not")
        if self.pattern and not self.pattern.fits(text):
            raise ValueError(f"the argument {self.name} must match {self.pattern}, and {text!r} does not")
        return text


@dataclass(frozen=True)
class Argument:
    name: str


# Literal text with arguments in between.
Template: TypeAlias = tuple[str | Argument, ...]


@dataclass(frozen=True)
class Rule:
    name: str
    kind: str
    url: Template
    parameters: tuple[Parameter, ...] = ()
    method: str = "GET"
    params: tuple[tuple[str, Template], ...] = ()
    headers: tuple[tuple[str, Template], ...] = ()

    def request(self, arguments: Mapping[str, object]) -> tuple[Request, dict[str, str]]:
        """The request and its headers. An argument that does not fit raises `ValueError`."""
        if unknown := sorted(arguments.keys() - {each.name for each in self.parameters}):
            known = ", ".join(each.name for each in self.parameters) or "none"
            raise ValueError(f"{self.name} has no parameter {unknown[0]}; it has {known}")
        texts = {each.name: each.text(arguments.get(each.name, each.default)) for each in self.parameters}
        encoded = {each.name: _encoded(texts[each.name]) for each in self.parameters if each.type != "Url"}
        url = _fill(self.url, texts | encoded)
        query = urlencode([(name, _fill(value, texts)) for name, value in self.params])
        headers = {name: _fill(value, texts) for name, value in self.headers}
        if unfit := [name for name, value in headers.items() if not value.isprintable()]:
            raise ValueError(f"the header {unfit[0]} cannot hold a line break or a control character")
        if self.method == "POST":
            return Request(url, "POST", query, FORM), headers
        if query:
            parts = urlsplit(url)
            url = parts._replace(query="&".join(filter(None, [parts.query, query]))).geturl()
        return Request(url), headers


def _encoded(text: str) -> str:
    # Left as they are, "." and ".." would be steps in the path.
    return text.replace(".", "%2E") if text in (".", "..") else quote(text, safe="")


def _fill(template: Template, texts: Mapping[str, str]) -> str:
    return "".join(part if isinstance(part, str) else texts[part.name] for part in template)
