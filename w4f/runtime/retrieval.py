"""Retrieval rules as data, and the requests that they make of their arguments."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeAlias
from urllib.parse import quote, urlencode, urlsplit

from ..nsl.links import Request
from ..nsl.plain import to_text

FORM = "application/x-www-form-urlencoded"


@dataclass(frozen=True)
class Parameter:
    """`search` finds the parameter's `=~` pattern, anchored at both ends, and `pattern` is how that is written."""

    name: str
    type: str = "str"
    default: object = None
    pattern: str | None = None
    search: Callable[[str], object] | None = None

    def text(self, value: object) -> str:
        text = to_text(value)
        if value is None:
            raise ValueError(f"the argument {self.name} is missing")
        if self.search and not self.search(text):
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
        texts = {each.name: each.text(arguments.get(each.name, each.default)) for each in self.parameters}
        in_url = {
            each.name: texts[each.name] if each.type == "Url" else _encoded(texts[each.name]) for each in self.parameters
        }
        url = _fill(self.url, in_url)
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
