"""Fetches one page, and makes of it all that the job keeps."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from enum import IntEnum
from hashlib import blake2b
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from ..nsl.errors import BadValue, glimpse
from ..nsl.links import Errors, Request
from ..nsl.plain import to_json, to_plain
from ..nsl.schema import ListOf, Record, Scalar, TupleOf, Type, walk
from ..runtime import sites
from ..runtime.document import Document
from ..runtime.forms.clicks import SCRIPTED
from ..runtime.http.visits import Visitor
from ..runtime.page import Page

RULE = "RULE "
_KEY_LENGTH = 200
_UNRESERVED = re.compile(r"[\w~-]", re.ASCII)
_SAFE = "!#$%&'()*+,/:;=?@[]"
# How many pages of a series may be alike before its pagination is given up. Equal pages are given up at once, but
# a filter may leave pages empty, and pages that differ in a number may be different things.
_EMPTY, _SIMILAR = 10, 200


class Role(IntEnum):
    DOWN = 0
    NEXT = 1  # Pagination: a link to the page's own kind that belongs to no record of a list.
    SAME = 2  # The page is the other, under a second address.


class Task(NamedTuple):
    id: int
    kind: str
    request: str
    host: str
    series: int
    via: str | None


class Target(NamedTuple):
    """`place` is the keys and positions that lead to the link in its page's data, as JSON."""

    key: str
    kind: str
    request: str
    host: str
    role: Role = Role.DOWN
    place: str = "[]"


class Fetched(NamedTuple):
    markup: Document
    moved: Target | None


class Harvest(NamedTuple):
    """`marks` are digests of the page, each with the number of pages of a series that may have it."""

    url: str
    data: str
    nsl: str
    links: list[Target]
    marks: list[tuple[bytes, int]]
    moved: Target | None
    note: str | None = None


class Moved(Exception):
    """The page redirects to one that the job has already."""

    def __init__(self, target: Target) -> None:
        self.target = target


class Harvester:
    """`is_known` tells whether another page than the one given has a key, and if asked so, one that a link led to."""

    def __init__(self, visitor: Visitor, errors: Errors, is_known: Callable[[str, int, bool], bool]) -> None:
        self._visitor = visitor
        self._wrapper = wrapper = visitor.wrapper
        self._errors = errors
        self._is_known = is_known
        self._hide = visitor.secrets.hide
        self._linking = {id(each) for kind in wrapper.kinds.values() for each in walk(kind.schema) if has_links(each)}
        self._paginated = {name for name, kind in wrapper.kinds.items() if _paginates(kind.schema)}

    def target(self, kind: str, text: str, role: Role = Role.DOWN, place: str = "[]") -> Target:
        request = Request.decode(text)
        origin, credentials, rest = sites.split(request.url)
        if credentials:
            text = request._replace(url=origin + rest).encode()
        rest, _, fragment = rest.partition("#")
        if fragment.startswith(("/", "!")) and self._visitor.uses_browser(self._wrapper.follows.get(kind)):
            rest += f"#{fragment}"  # A script's own address for a page.
        text = self._hide(storable(text))
        same = self._hide(f"{kind} {request.method} {origin}{_spelt_one_way(rest)} {request.body}")
        return Target(_key(same), kind, text, origin.partition("://")[2], role, place)

    def start(self, name: str, texts: dict[str, str]) -> Target:
        """A rule that does no more than get an address is the same page as a link to that address."""
        rule = self._wrapper.rules[name]
        url = sites.bare(rule.address(texts))
        text = RULE + json.dumps([url, name, texts])
        if rule.method == "GET" and not rule.secrets and all(step.action in ("WAIT", "EXPECT") for step in rule.steps):
            return self.target(rule.kind, rule.request(texts).url)._replace(request=text)
        return Target(_key(text), rule.kind, text, sites.host(url))

    def harvest(self, task: Task, fetched: Fetched) -> Harvest:
        wrapper, kind = self._wrapper, self._wrapper.kinds[task.kind]
        page = wrapper.open(fetched.markup)
        strings = wrapper.strings(page, kind)
        try:
            record = kind.build(page, strings)
        except BadValue:
            record = wrapper.typed(page, kind, self._errors)
        data = to_plain(kind.schema, record)
        links = [*self._links(task.kind, kind.schema, record, (), Role.NEXT)]
        marks = _marks(page, kind.schema, data, task) if task.kind in self._paginated else []
        nsl = json.dumps(strings, separators=(",", ":"))
        url, note = storable(page.url or ""), None
        if task.kind in self._paginated and SCRIPTED in page.memo and all(each.role is Role.DOWN for each in links):
            note = self._hide(f"pagination may stop early at {url}: {glimpse(page.memo[SCRIPTED])} needs a browser")
        return Harvest(url, self._hide(to_json(data)), self._hide(nsl), links, marks, fetched.moved, note)

    def fetch(self, task: Task) -> Fetched:
        if task.request.startswith(RULE):
            url, name, texts = json.loads(task.request.removeprefix(RULE))
            markup, request, rule = self._visitor.call(name, texts), Request(url), self._wrapper.rules[name]
            is_plain = rule.method == "GET" and not (rule.steps or rule.params)
        else:
            request, follow = Request.decode(task.request), self._wrapper.follows.get(task.kind)
            is_plain = request.method == "GET" and not (follow and follow.steps)

            def moved(url: str, status: int) -> None:
                # An address that only passing redirects lead to may show something else each time.
                target = self.target(task.kind, url, Role.SAME)
                if self._is_known(target.key, task.id, status not in (301, 308)):
                    raise Moved(target)

            markup = self._visitor.follow(request, task.kind, moved if is_plain else None)
        has_moved = is_plain and markup.url != request.url
        return Fetched(markup, self.target(task.kind, markup.url or "", Role.SAME) if has_moved else None)

    def _links(self, own: str, type_: Type, value: Any, place: tuple[str | int, ...], role: Role) -> Iterator[Target]:
        if value is None or id(type_) not in self._linking:
            return
        match type_:
            case Scalar(kind=kind):
                role = role if kind == own else Role.DOWN
                yield self.target(kind or "", value.request.encode(), role, json.dumps(place))
            case Record(_, fields):
                for field in fields:
                    yield from self._links(own, field.type, getattr(value, field.attribute), (*place, field.name), role)
            case TupleOf(items):
                for at, item in enumerate(items):
                    yield from self._links(own, item, value[at], (*place, at), role)
            case ListOf(item):
                for at, each in enumerate(value):
                    yield from self._links(own, item, each, (*place, at), Role.DOWN if _holds_records(type_) else role)


def has_links(type_: Type) -> bool:
    return any(isinstance(each, Scalar) and each.name == "Link" for each in walk(type_))


def address(request: str) -> str:
    """The address of a page's `request`."""
    return str(json.loads(request.removeprefix(RULE))[0]) if request.startswith(RULE) else Request.decode(request).url


def storable(text: str) -> str:
    """SQLite cannot hold a NUL or half a surrogate pair, which an escape in a page's JSON can make."""
    return (text if text.isascii() else text.encode("utf-8", "replace").decode()).replace("\0", "%00")


def _key(text: str) -> str:
    """Left as text, the keys of one page's links lie together in the index, which keeps a large job quick."""
    return text if len(text) < _KEY_LENGTH and text.isprintable() else _digest(text).hex()


def _digest(text: str) -> bytes:
    return blake2b(text.encode("utf-8", "replace"), digest_size=16).digest()


def _spelt_one_way(rest: str) -> str:
    if "/." in rest:
        path, mark, query = rest.partition("?")
        steps: list[str] = []
        for step in path.split("/")[1:]:
            steps = steps[:-1] if step == ".." else steps if step == "." else [*steps, step]
        rest = "/".join(["", *steps]) + "/" * path.endswith(("/.", "/..")) + mark + query
    rest = quote(rest, _SAFE, errors="replace")
    if "%" in rest:
        rest = re.sub("%([0-9a-fA-F]{2})", _unescaped, rest)
    return rest if rest.startswith("/") else f"/{rest}"


def _unescaped(found: re.Match[str]) -> str:
    character = chr(int(found[1], 16))
    return character if _UNRESERVED.match(character) else found[0].upper()


def _holds_records(type_: Type) -> bool:
    return isinstance(type_, ListOf) and any(isinstance(each, Record | TupleOf) for each in walk(type_))


def _is_pagination(type_: Type, own: str) -> bool:
    return not _holds_records(type_) and any(isinstance(each, Scalar) and each.kind == own for each in walk(type_))


def _paginates(schema: Record) -> bool:
    return any(_is_pagination(field.type, schema.name) for field in schema.fields)


def _content(type_: Type, value: Any, own: str, lists: list[tuple[ListOf, Any]]) -> list[Any]:
    """The single values of a page without its pagination. Its lists are added to `lists`."""
    if value is None:
        return []
    if isinstance(type_, Record):
        return [each for field in type_.fields for each in _content(field.type, value[field.name], own, lists)]
    if isinstance(type_, TupleOf):
        return [
            each for item, part in zip(type_.items, value, strict=True) for each in _content(item, part, own, lists)
        ]
    if _is_pagination(type_, own):
        return []
    if isinstance(type_, ListOf):
        lists.append((type_, value))
        return []
    return [value]


def _marks(page: Page, schema: Record, data: dict[str, Any], task: Task) -> list[tuple[bytes, int]]:
    lists: list[tuple[ListOf, Any]] = []
    singles = to_json(_content(schema, data, schema.name, lists))
    items = to_json([value for _, value in lists])
    is_empty = not any(value for _, value in lists) if lists else singles == "[]"
    text = re.sub(r"\d+", "", page.dom.text(page.root)) if is_empty else ""
    marks = [(_digest(f"={singles}{items}{text}"), _EMPTY if is_empty else 1)]
    if lists:
        has_records = any(value and (_holds_records(type_) or has_links(type_)) for type_, value in lists)
        if has_records and task.via is not None and isinstance(json.loads(task.via)[-1], str):
            # The same records behind a single "next" are the same page, if it adds only the number asked for.
            asked = set(re.findall(r"\d+", unquote(task.request).replace(task.host, "", 1)))
            unnumbered = re.sub(r"\d+", lambda number: "" if number[0] in asked else number[0], singles)
            marks.append((_digest(f"#{unnumbered}{items}"), 1))
        marks.append((_digest("~" + re.sub(r"\d+", "", singles) + items + text), _SIMILAR))
    return marks
