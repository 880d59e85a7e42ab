"""Finds the data that a page has for programs: its own JSON, its schema.org items, and its scripts' state."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, Literal, NamedTuple

from ...compiler.schema_org import with_subtypes
from ...hel.printer import quote
from ...nsl.errors import ExtractionError
from ...runtime.engines import Node
from ...runtime.extract import jsons, schema_org, scripts
from ...runtime.extract.schema_org.json_ld import json_ld
from ...runtime.page import Page
from ..weights.induction import COSTS
from .occurrences import attributes, get_attr
from .page_index import PageIndex
from .selectors import css
from .substrings import escaped

# A name that is assigned a literal, or is called with one.
_RECEIVER = re.compile(r"(?<![\w$.])((?:[\w$]{1,60}\.){0,4}[\w$]{1,60})\s*([=(])\s*(?:[\[{]|JSON\.parse\()")
# Each name has its script parsed, and the names of a program are no state.
_MAX_RECEIVERS, _MAX_PLACES = 4, 50
# A name that is given an object with at least one member. The programs of a page assign many more.
_ASSIGNED_OBJECT = re.compile(
    r"""(?:window\.|\b(?:var|let|const) )([A-Za-z_$][\w$]{2,60})\s*=\s*(?=\[?\s*\{\s*["'\w])"""
)
_MAX_ASSIGNED = 3
_NUMBER = r"-?\d+(?:\.\d+)?"
_ASSIGNED_SCALAR = re.compile(rf"""\b([A-Za-z_]\w{{2,60}})\s*=\s*(?:(["'])([^"'\\]{{1,200}})\2|({_NUMBER})\s*[;,\n])""")
_WORD = re.compile(r"[A-Za-z_][A-Za-z_-]*")
_MAX_ITEMS_OF_A_TYPE = 3
# These describe the site's navigation, in which a page's own values stand by chance.
_SITE_WIDE_TYPES = frozenset({"SiteNavigationElement", "BreadcrumbList", "WPHeader", "WPFooter", "WPSideBar"})


class DataSource(NamedTuple):
    """Some JSON data, and the `start` of a rule that gives it. That is empty for a JSON page or record."""

    start: str
    data: Any
    cost: float = 0.0
    syntax: Literal["json", "json-ld", "markup"] = "json"

    def rule(self, operator: str) -> str:
        return f"{self.start}, {operator}" if self.start else operator


def declared_sources(page: Page) -> list[DataSource]:
    """The page itself if it is JSON, else its schema.org items and its scripts that are JSON."""
    if page.format == "json":
        return [DataSource("", page.data)]
    found: list[DataSource] = []
    with suppress(ExtractionError):
        found += _schema_items(page)
    return found + page.once(_json_scripts)


def script_sources(page: Page) -> list[DataSource]:
    """The scripts that are JSON, and the first objects that each other script assigns to a name."""
    found = list(page.once(_json_scripts))
    for text in _programs(page):
        for name in islice(dict.fromkeys(_ASSIGNED_OBJECT.findall(text)), _MAX_ASSIGNED):
            found += _literal(page, text, name, "=")
    return found


def script_literals(page: Page, start: str) -> Iterator[DataSource]:
    """The literals in the page's programs that may hold a value. `start` is some of it, without its spaces."""
    sought = re.compile(r"\s*".join(map(re.escape, start)))
    for text in _programs(page):
        places = [found.start() for found in islice(sought.finditer(text), _MAX_PLACES)]
        receivers = list(_RECEIVER.finditer(text)) if places else []
        before = (bisect_right(receivers, place, key=re.Match.end) for place in places)
        nearest = dict.fromkeys(receivers[at - 1].groups() for at in before if at)
        for name, sign in islice(nearest or dict.fromkeys(map(re.Match.groups, receivers)), _MAX_RECEIVERS):
            yield from _literal(page, text, scripts.plain_name(name), sign)
        yield from islice(_scalars(text, sought), _MAX_RECEIVERS) if places else ()


def attribute_sources(page: Page) -> list[DataSource]:
    """The `data-` attributes that are JSON, as the properties of a script's component are."""
    index, found = PageIndex.of(page), []
    holders = (each for each in attributes(index, page.top) if each[1].startswith("data-") and each[2][0] in "{[")
    for element, name, value in islice(holders, _MAX_PLACES):
        with suppress(ValueError, RecursionError):
            if _WORD.fullmatch(name) and index.select(page.top, f"[{name}]")[0] is element:
                found.append(
                    DataSource(css(f"[{name}]") + get_attr(name), jsons.decode(value), COSTS["json_attribute"])
                )
    return found


def _scalars(program: str, sought: re.Pattern[str]) -> Iterator[DataSource]:
    """The plain strings and numbers that are assigned to a name. `js` reads only objects and arrays."""
    for found in _ASSIGNED_SCALAR.finditer(program):
        name, mark, text, number = found.groups()
        if sought.search(text or number):
            start = rf"\b{name}\s*=\s*"
            value = rf"{mark}([^{mark}\\]*){mark}" if mark else f"({_NUMBER})"
            yield DataSource(
                f"script{{.raw =~ /{start}/}}.raw, match /{start}{value}/", text or number, COSTS["script_state"]
            )


def _programs(page: Page) -> Iterator[str]:
    return map(page.dom.raw, page.dom.select(page.top, 'script:not([src], [type*="json" i])'))


def _literal(page: Page, program: str, name: str, sign: str) -> Iterator[DataSource]:
    """The literal that a name is assigned or called with. `sign` is what follows the name."""
    with suppress(ExtractionError):
        if data := scripts.first(page, program, name):
            boundary = "" if name.startswith("$") else r"\b"
            rule = rf"script{{.raw =~ /{boundary}{escaped(name)}\s*{escaped(sign)}/}}.raw, js {quote(name)}"
            yield DataSource(rule, data, COSTS["script_state"])


def _schema_items(page: Page) -> Iterator[DataSource]:
    names = schema_org.type_names(page)
    site_wide = _SITE_WIDE_TYPES | {"ListItem"} if "BreadcrumbList" in names else _SITE_WIDE_TYPES
    for name in filter(str.isalnum, names):
        items = schema_org.items(page, frozenset(with_subtypes(name)))
        for at, item in enumerate(islice(items, _MAX_ITEMS_OF_A_TYPE)):
            start, cost = f"schema({quote(name)})", COSTS["schema_item"]
            if id(item.thing) not in item.graph.own:
                cost += COSTS["nested_schema_item"]
            if name in site_wide:
                cost += COSTS["site_wide_schema_item"]
            if at:
                start, cost = f"{start}[{at}]", cost + COSTS["query_position"]
            yield DataSource(start, item.data(), cost, "json-ld" if item.graph is page.once(json_ld) else "markup")


def _json_scripts(page: Page) -> list[DataSource]:
    found = []
    for script in page.dom.select(page.top, 'script[type*="json" i]:not([src], [type*="ld+json" i])'):
        with suppress(ValueError, RecursionError):
            data = jsons.decode(page.dom.raw(script))
            path, cost = _script_path(PageIndex.of(page), script)
            found.append(DataSource(f"{path}.raw", data, COSTS["script_state"] + cost))
    return found


def _script_path(index: PageIndex, script: Node) -> tuple[str, float]:
    """A path by the script's id, by one of its `data-` attributes or by its type, and else by its position too."""
    attributes = index.dom.attributes(script)
    selectors = [f"script#{attributes['id']}"] if _WORD.fullmatch(attributes.get("id", "")) else []
    marks = [name for name in attributes if re.fullmatch(r"data-[a-z-]+", name)]
    selectors += (f"script[{name}]" for name in marks)
    selectors += (f"script[{name}='{attributes[name]}']" for name in marks if _WORD.fullmatch(attributes[name]))
    selectors.append("script[type='application/json']")
    for selector in selectors:
        if index.select(index.page.top, selector) == [script]:
            return css(selector), 0.0
    selector = next((each for each in selectors if script in index.select(index.page.top, each)), "script")
    at = index.select(index.page.top, selector).index(script)
    return css(selector) + (f"[{at}]" if at else ""), COSTS["position"]
