"""Retrieval rules as data, and the requests that they make of their arguments."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias
from urllib.parse import quote, urlencode

from ..nsl import urls
from ..nsl.errors import RetrievalError
from ..nsl.links import Request
from ..nsl.plain import to_text

if TYPE_CHECKING:
    from .engines import Node
    from .extract.regexes import TimedRegex
    from .page import Page

FORM = "application/x-www-form-urlencoded"
JSON = "application/json"
BROWSER_STEPS = ("WAIT", "CLICK", "SCROLL")
_ESCAPED_DOT_SEGMENT = re.compile(r"/(?:%2E|%2E%2E|\.%2E|%2E\.)(?:/|#|$)")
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
    pattern: TimedRegex | None = None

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

    def json_value(self, text: str) -> str:
        """An argument as JSON, which has no "+1", "007" or ".5"."""
        if self.type in ("str", "Url"):
            return json.dumps(text)
        return text if self.type == "bool" else str(Decimal(text))


@dataclass(frozen=True)
class Argument:
    name: str


@dataclass(frozen=True)
class Env:
    """A secret: the name of an environment variable, which is read when it is sent."""

    name: str

    def read(self, environment: Mapping[str, str]) -> str:
        if not (value := environment.get(self.name)):
            raise RetrievalError(f"the spec needs the environment variable {self.name}, which is not set")
        return value


# Literal text with arguments in between.
Template: TypeAlias = tuple[str | Argument | Env, ...]
Pairs: TypeAlias = tuple[tuple[str, Template], ...]


@dataclass(frozen=True)
class RetrievalStep:
    """SUBMIT, EXPECT or a browser's step. `find` gives the node of the path `written`; `times` is SCROLL's.

    A step with a `limit` is written UNTIL END: it is repeated until nothing more comes, at most that often.
    """

    action: str
    written: str = ""
    find: Callable[[Page], Node] | None = None
    values: Pairs = ()
    times: int = 0
    limit: int = 0

    def node(self, page: Page) -> Node | None:
        return self.find(page) if self.find else None

    def __str__(self) -> str:
        if self.limit:
            return " ".join(filter(None, [f"{self.action}:", self.written, "UNTIL END"]))
        return f"{self.action}: {self.written or self.times}"


@dataclass(frozen=True)
class Rule:
    """A retrieval rule, a FOLLOW (which has no `url`) or the LOGIN (which has no `kind`).

    `body` is its JSON clause. It `is_called` if some link of the spec calls it.
    """

    name: str
    kind: str = ""
    url: Template = ()
    parameters: tuple[Parameter, ...] = ()
    method: str = "GET"
    params: Pairs = ()
    headers: Pairs = ()
    steps: tuple[RetrievalStep, ...] = ()
    basic: Pairs = ()
    body: Template = ()
    is_called: bool = False

    @cached_property
    def needs_browser(self) -> bool:
        return any(step.action in BROWSER_STEPS for step in self.steps)

    @property
    def secrets(self) -> list[tuple[str, Env]]:
        """Each secret, with the name that it is sent under."""
        pairs = (*self.params, *self.headers, *self.basic, *(pair for step in self.steps for pair in step.values))
        return [(name, part) for name, value in pairs for part in value if isinstance(part, Env)]

    @cached_property
    def has_secret_params(self) -> bool:
        return any(is_secret(value) for _, value in self.params)

    @property
    def named_site(self) -> str:
        """The start of the URL, if that names its site whatever the arguments are."""
        start = self.url[0] if self.url else None
        return start if isinstance(start, str) and (len(self.url) == 1 or urls.split(start)[2]) else ""

    @property
    def has_header_arguments(self) -> bool:
        return any(isinstance(part, Argument) for _, value in self.headers for part in value)

    def texts(self, arguments: Mapping[str, object]) -> dict[str, str]:
        """Every argument as it is sent. One that does not fit raises `ValueError`."""
        if unknown := sorted(arguments.keys() - {each.name for each in self.parameters}):
            known = ", ".join(each.name for each in self.parameters) or "none"
            raise ValueError(f"{self.name} has no parameter {unknown[0]}; it has {known}")
        texts = {each.name: each.text(arguments.get(each.name, each.default)) for each in self.parameters}
        for name, value in self.headers:
            if not all(texts[part.name].isprintable() for part in value if isinstance(part, Argument)):
                raise ValueError(f"the header {name} cannot hold a line break or a control character")
        return texts

    def address(self, texts: Mapping[str, str]) -> str:
        """The URL, without what PARAM adds."""
        parts: list[str] = []
        raw = {each.name for each in self.parameters if each.type == "Url"}
        for at, part in enumerate(self.url):
            if isinstance(part, str):
                # A site is as often typed with a final slash as without.
                parts.append(part.removeprefix("/") if at == 1 and parts[0].endswith("/") else part)
            else:
                parts.append(texts[part.name] if part.name in raw else _encoded(texts[part.name]))
        return "".join(parts)

    def request(self, arguments: Mapping[str, object], environment: Mapping[str, str]) -> Request:
        """The rule's first request, without the user and password of its address."""
        texts = self.texts(arguments)
        url, query = urls.bare(self.address(texts)), urlencode(filled(self.params, texts, environment))
        if not has_dot_argument(url, texts):
            url = urls.normalize(url)
        if self.method == "POST" and not self.body:
            return Request(url, "POST", query, FORM)
        if query:
            address, mark, fragment = url.partition("#")
            path, _, own_query = address.partition("?")
            url = f"{path}?{'&'.join(filter(None, [own_query, query]))}{mark}{fragment}"
        return Request(url, "POST", self._json_body(texts), JSON) if self.body else Request(url)

    def _json_body(self, texts: Mapping[str, str]) -> str:
        values = {each.name: each.json_value(texts[each.name]) for each in self.parameters}
        body = "".join(part if isinstance(part, str) else values[part.name] for part in self.body)
        return body.encode().decode("latin-1")


class Retrieval:
    """A spec's retrieval rules by name, each FOLLOW by its kind, and the LOGIN."""

    def __init__(self, rules: Sequence[Rule], follows: Sequence[Rule], login: Rule | None) -> None:
        self.rules = {rule.name: rule for rule in rules}
        self.follows = {rule.kind: rule for rule in follows}
        self.login = login
        self.everything = [*rules, *follows, *filter(None, [login])]


def filled(pairs: Pairs, texts: Mapping[str, str], environment: Mapping[str, str]) -> list[tuple[str, str]]:
    def text(part: str | Argument | Env) -> str:
        return part if isinstance(part, str) else part.read(environment) if isinstance(part, Env) else texts[part.name]

    return [(name, "".join(map(text, value))) for name, value in pairs]


def has_dot_argument(url: str, texts: Mapping[str, str]) -> bool:
    """Whether an argument "." or ".." is a segment of the path, which a browser would resolve even when escaped."""
    return bool({".", ".."} & set(texts.values()) and _ESCAPED_DOT_SEGMENT.search(url.partition("?")[0]))


def is_secret(value: Template) -> bool:
    return any(isinstance(part, Env) for part in value)


def _encoded(text: str) -> str:
    # Left as they are, "." and ".." would be steps in the path.
    return text.replace(".", "%2E") if text in (".", "..") else quote(text, safe="")
