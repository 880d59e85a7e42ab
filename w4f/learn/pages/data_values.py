"""Finds a wanted value in JSON data, and the queries that lead to it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice, product
from math import log2
from typing import Any, NamedTuple, TypeAlias

from ...hel.printer import quote
from ...runtime.extract import jsons, steps
from ...runtime.page import Page
from ..weights.induction import COSTS
from .data_sources import DataSource, attribute_sources, declared_sources, script_literals
from .occurrences import Normalizer, most_like
from .page_index import Scope
from .selectors import FieldHints, looks_generated

Keys: TypeAlias = tuple[str | int, ...]

_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
# A script may escape any other character.
_PLAIN_START = re.compile(r"[A-Za-z0-9]{0,12}")
_MARKUP = re.compile(r"<\w|&#?\w+;")
# The members by which the items of an array of properties say what they are.
_NAMING_KEYS = ("name", "label", "key", "type", "code", "title")
# `prop` gives these members for the things that have them, however the page nests those.
_IMPLIED_KEYS = ("text", "itemListElement")
_LONGEST_TEXT, _MAX_DEPTH, _MAX_FOUND, _MAX_QUERIES = 5000, 30, 12, 32


class DataValue(NamedTuple):
    """A string, number or truth value, and the keys and positions that lead to it in its source."""

    source: DataSource
    keys: Keys
    text: str


class DataMatch(NamedTuple):
    """A value that holds a wanted one once the operators in `ending` have run. If it `is_bare`, it holds no more."""

    value: DataValue
    ending: str
    is_bare: bool


class _Step(NamedTuple):
    text: str
    cost: float
    many: bool = False


def metadata_values(page: Page) -> Iterator[tuple[str, str]]:
    """Each value of the page's JSON-LD and JSON scripts, after a name for its place that has no positions."""
    for source, keys, text in page.once(_declared_values):
        if source.syntax != "markup":
            yield f"{source.start} {'.'.join(key for key in keys if isinstance(key, str))}", text


def find_in_data(scope: Scope, key: object, normalizer: Normalizer, *, in_programs: bool) -> list[DataMatch]:
    """The values of a scope's data that hold a wanted one, the bare ones first. Programs take long to parse."""
    page, anchor = scope.index.page, normalizer.anchor(key)
    if scope.item is not None:
        values = list(_values_of(page, DataSource("", scope.item)))
    elif scope.is_page:
        values = list(page.once(_declared_values))
        start = _PLAIN_START.findall(key)[0] if isinstance(key, str) else anchor
        if in_programs and page.format == "html":
            for source in (*script_literals(page, start), *page.once(attribute_sources)):
                values += _values_of(page, source)
    else:
        return []
    found = [match for each in values if anchor in each.text for match in _match(page, each, key, normalizer)]
    return sorted(found, key=lambda match: not match.is_bare)[:_MAX_FOUND]


def nearest_in_data(scope: Scope, value: str) -> str | None:
    """The value of a JSON page or record that is most like this one."""
    page = scope.index.page
    source = DataSource("", page.data if scope.item is None else scope.item)
    return most_like(value, (each.text for each in _values_of(page, source)))


def _values_of(page: Page, source: DataSource) -> Iterator[DataValue]:
    def walk(data: Any, keys: Keys) -> Iterator[DataValue]:
        if isinstance(data, dict | list):
            members = data.items() if isinstance(data, dict) else enumerate(data)
            for key, member in members if len(keys) < _MAX_DEPTH else ():
                yield from walk(member, (*keys, key))
        elif data is not None and (keys or source.start):
            yield DataValue(source, keys, jsons.text(page, data))

    return walk(source.data, ())


def rules_to(value: DataValue, hints: FieldHints) -> Iterator[tuple[str, bool, float]]:
    """The rules that give a value, each with whether it gives a list, and its cost."""
    source, names = value.source, [key for key in value.keys if isinstance(key, str)]
    if not value.keys:
        yield source.start, False, source.cost
        return
    cost = source.cost - COSTS["field_in_query_bonus"] * hints.affinity(" ".join(names))
    if source.syntax != "json" and all(map(_NAME.fullmatch, names)):
        while len(names) > 1 and names[-1] in _IMPLIED_KEYS:
            names.pop()
        path, own_cost = quote(".".join(names)), cost + COSTS["query_step"] * (len(names) - 1)
        yield source.rule(f"prop {path}"), False, own_cost
        yield source.rule(f"prop[*] {path}"), True, own_cost
        cost += COSTS["query_step"]
    for query, many, query_cost in queries(source.data, value.keys, hints):
        if query != "[*]":
            yield source.rule(f"json {quote(query)}"), False, cost + query_cost + COSTS["query_first_item"] * many
        if many:
            yield source.rule(f"json[*] {quote(query)}"), True, cost + query_cost


def queries(data: Any, keys: Keys, hints: FieldHints) -> Iterator[tuple[str, bool, float]]:
    """The JMESPath queries for what these keys lead to, each with whether it finds several things, and its cost."""
    choices = []
    for key in keys:
        choices.append(_array_steps(data, key, hints) if isinstance(key, int) else _member_steps(key, hints))
        data = data[key]
    for chosen in islice(product(*choices), _MAX_QUERIES):
        cost = sum(step.cost for step in chosen) + COSTS["query_step"] * (len(keys) - 1)
        yield _written(chosen), any(step.many for step in chosen), cost


def _written(chosen: Sequence[_Step]) -> str:
    texts = [step.text for step in chosen]
    # Only an array inside another has to be flattened, and the last one is taken apart by `json` itself.
    arrays = [at for at, step in enumerate(chosen) if step.many]
    if len(arrays) > 1:
        texts += ["[]"] * (len(arrays) - 1)
    elif len(texts) > 1 and texts[-1] == "[*]":
        texts.pop()
    return "".join(texts).removeprefix(".")


def _member_steps(key: str, hints: FieldHints) -> list[_Step]:
    written = f".{key if _NAME.fullmatch(key) else json.dumps(key)}"
    if hints.contains_data(key) or (looks_generated(key) and any(map(str.isdigit, key))) or key.isdigit():
        return [_Step(".*", COSTS["query_any_key"], many=True), _Step(written, COSTS["generated_name"])]
    return [_Step(written, 0.0)]


def _array_steps(array: list[Any], at: int, hints: FieldHints) -> list[_Step]:
    found = [
        _Step("[*]", 0.0, many=True),
        _Step(f"[{at}]", COSTS["query_position"] + COSTS["late_position"] * log2(1 + at)),
    ]
    item = array[at] if isinstance(array[at], dict) else {}
    for key in _NAMING_KEYS:
        name = item.get(key)
        if isinstance(name, str) and re.fullmatch(r"[\w :-]{1,40}", name) and not hints.contains_data(name):
            cost = COSTS["query_filter"] - COSTS["field_in_query_bonus"] * hints.affinity(name)
            return [*found, _Step(f"[?{key}=='{name}']", cost, many=True)]
    return found


def _declared_values(page: Page) -> list[DataValue]:
    return [value for source in declared_sources(page) for value in _values_of(page, source)]


def _match(page: Page, value: DataValue, key: object, normalizer: Normalizer) -> Iterator[DataMatch]:
    if len(value.text) > _LONGEST_TEXT:
        return
    readings = {", plain": steps.plain(page, value.text)} if _MARKUP.search(value.text) else {}
    found = (
        DataMatch(value, ending, parts[0].is_bare)
        for ending, text in {"": value.text, **readings}.items()
        if (parts := normalizer.substrings(text, key))
    )
    yield from sorted(found, key=lambda match: not match.is_bare)[:1]
