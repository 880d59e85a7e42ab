"""Learns the fields that examples want, for a page or for the records of a list."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from ...compiler.checker import locales
from ...compiler.names import python_name
from ...nsl.errors import glimpse
from ...runtime.engines import Node
from ..naming import field_name
from ..pages.occurrences import Normalizer, find_occurrences, json_values, nearest
from ..pages.page_index import Scope
from ..pages.texts import without_spaces
from ..weights import UNSTABLE_COST
from . import records
from .candidates import Case, Goal
from .lists import list_paths
from .runner import RuleRunner
from .search import LearnedRule, relative, rules_for

# One locale for each way of writing 1,234.5.
NOTATIONS = ("en", "de", "fr", "de_CH")
_FRAGILE = "found nothing lasting to go by, and may fail on other pages; check the examples, or add one"
_NAME = re.compile(r"[^\W\d](?:\w|-(?=\w))*")


class Problem(NamedTuple):
    """Why a field was not learned, or how its rule departs from the examples."""

    field: str
    reason: str
    nearest: str | None = None

    def __str__(self) -> str:
        nearest = f"; the nearest text is {glimpse(self.nearest, 120)}" if self.nearest else ""
        return f"{self.field}: {self.reason}{nearest}"


class LearnedField(NamedTuple):
    """A learned field as HEL text: its name, its type if it has one, and its alternatives."""

    name: str
    type: str
    chains: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.name}{': ' + self.type if self.type else ''} = {' | '.join(self.chains)}"


@dataclass(frozen=True)
class ScopedExample:
    """An example for one page, or for one record of it."""

    scope: Scope
    want: Mapping[str, Any]
    reject: Mapping[str, Any] = field(default_factory=dict)
    region: tuple[Node, ...] = ()


class _NotLearned(Exception):
    def __init__(self, reason: str, nearest: str | None = None) -> None:
        self.reason = reason
        self.nearest = nearest


def _items(value: Any) -> list[Any]:
    every = value if isinstance(value, list | tuple) else [value]
    return [item for item in every if item is not None and not (isinstance(item, str) and not without_spaces(item))]


def _key(value: Any, normalizer: Normalizer) -> object:
    if isinstance(value, str):
        return normalizer.key(value)
    return Decimal(str(value)) if normalizer.numbers else str(value)


def _scalars(value: Any) -> Iterator[Any]:
    for item in _items(value):
        if isinstance(item, Mapping):
            yield from (scalar for member in item.values() for scalar in _scalars(member))
        else:
            yield from _scalars(item) if isinstance(item, list | tuple) else [item]


class Inducer:
    """Learns fields, and collects the failures and remarks.

    `locale` is the spec's. Numbers are tried in each of `notations`, and their type names the one that fits.
    """

    def __init__(self, locale: str, notations: Sequence[str]) -> None:
        self.locale = locale
        self.notations = notations
        self.failures: list[Problem] = []
        self.remarks: list[Problem] = []

    def fields(self, runner: RuleRunner, examples: Sequence[ScopedExample], prefix: str = "") -> list[LearnedField]:
        found: list[LearnedField] = []
        names = dict.fromkeys(name for example in examples for name in example.want)
        for name in dict.fromkeys(name for example in examples for name in example.reject):
            if name.partition(".")[0] not in names:
                self.failures.append(Problem(prefix + name, "it has rejected values, but no example wants one"))
        for name in names:
            try:
                if not _NAME.fullmatch(name) or not python_name(name).isidentifier():
                    raise _NotLearned(f"this cannot be a field's name; call it {field_name(name) or 'value'}")
                if any(python_name(name) == python_name(other.name) for other in found):
                    raise _NotLearned("Python cannot tell its name from another field's")
                found.append(self._field(runner, examples, name, prefix + name))
            except _NotLearned as error:
                self.failures.append(Problem(prefix + name, error.reason, error.nearest))
        return found

    def _field(self, runner: RuleRunner, examples: Sequence[ScopedExample], name: str, title: str) -> LearnedField:
        wants = [example.want[name] for example in examples if name in example.want]
        items = [item for want in wants for item in _items(want)]
        many = any(isinstance(want, list | tuple) for want in wants)
        if not items:
            raise _NotLearned("no example gives it a value")
        if any(isinstance(item, list | tuple) for item in items):
            raise _NotLearned("a list of lists is not learned; give a list of records, with a name for each value")
        if all(isinstance(item, Mapping) for item in items):
            return (self._records if many else self._record)(runner, examples, name, title)
        if any(isinstance(item, Mapping) for item in items):
            raise _NotLearned("it is a record in one example and a value in another")
        if any(isinstance(item, str) for item in items):
            rule = self._rule(runner, examples, Goal(name, many), title)
            return LearnedField(name, "list[str]" if many else "", rule.chains)
        return self._number(runner, examples, Goal(name, many), title, items)

    def _number(
        self, runner: RuleRunner, examples: Sequence[ScopedExample], goal: Goal, title: str, items: list[Any]
    ) -> LearnedField:
        errors = []
        for locale in self.notations:
            normalizer = Normalizer(locales.numbers(locale))
            try:
                rule = self._rule(runner, examples, Goal(goal.name, goal.many, normalizer), title)
            except _NotLearned as error:
                errors.append(error)
                continue
            # A price of 12 is followed by one of 12.50, so the page's own figures decide.
            texts = [text for result in runner.run([rule.text])[rule.text].values() for text in result.values]
            numbers = [number for text in texts if isinstance(number := normalizer.key(text), Decimal)]
            whole = all(isinstance(item, int) for item in items) and all("." not in str(each) for each in numbers)
            money = any(re.search(r"[$£¥€₠-₿]", text) for text in texts)
            type_ = "int" if whole and not money else "Decimal"
            # Unless English is named, "1.299 €" is refused.
            named, unnamed = locales.numbers(locale), locales.numbers(None if locale == "en" else locale)
            if locale != self.locale or any(unnamed.or_none(text) != named.or_none(text) for text in texts):
                type_ += f'("{locale}")'
            return LearnedField(goal.name, f"list[{type_}]" if goal.many else f"{type_} | None", rule.chains)
        raise next((error for error in errors if error.nearest is None), errors[0])

    def _rule(self, runner: RuleRunner, examples: Sequence[ScopedExample], goal: Goal, title: str) -> LearnedRule:
        name, normalizer, cases = goal.name, goal.normalizer, []
        for example in examples:
            wanted = (
                tuple(_key(item, normalizer) for item in _items(example.want[name])) if name in example.want else None
            )
            rejected = frozenset(_key(item, normalizer) for item in _items(example.reject.get(name)))
            if rejected.intersection(wanted or ()):
                raise _NotLearned(f"{example.scope.index.page.name} both wants and rejects a value")
            if wanted is not None or rejected:
                others = frozenset(each for each in example.want.values() if isinstance(each, str))
                cases.append(Case(example.scope, wanted, rejected, example.region, others))
        if rules := rules_for(runner, goal, cases):
            if rules[0].remark or rules[0].cost > UNSTABLE_COST + 2:
                self.remarks.append(Problem(title, f"the rule {rules[0].remark or _FRAGILE}"))
            return rules[0]
        for example in examples:
            for item in _items(example.want.get(name)):
                self._require_on_page(example, item, normalizer)
        raise _NotLearned(_conflict(runner, goal, cases))

    def _require_on_page(self, example: ScopedExample, item: Any, normalizer: Normalizer) -> None:
        scope, key = example.scope, _key(item, normalizer)
        embedded = scope.is_page and any(
            normalizer.substrings(each.text, key) for each in scope.index.page.once(json_values)
        )
        if not embedded and not find_occurrences(scope, key, normalizer, list(example.region)):
            where = scope.index.page.name if scope.is_page else f"its record in {scope.index.page.name}"
            shown = glimpse(item) if isinstance(item, str) else str(item)
            raise _NotLearned(f"{shown} is not in {where}", nearest(scope, str(item)))

    def _record(self, runner: RuleRunner, examples: Sequence[ScopedExample], name: str, title: str) -> LearnedField:
        """Each field of a single record is found on its own, wherever it stands."""
        names = {inner for example in examples for inner in example.want.get(name) or ()}
        inner = [
            ScopedExample(
                example.scope,
                example.want.get(name) or dict.fromkeys(sorted(names) if name in example.want else ()),
                _inner_rejects(example, name),
                example.region,
            )
            for example in sorted(examples, key=lambda example: not example.want.get(name))
        ]
        fields = self.fields(runner, inner, f"{title}.")
        if not fields:
            raise _NotLearned("none of its fields was learned")
        if not runner.context:
            fields = [each._replace(chains=tuple(map(relative, each.chains))) for each in fields]
        start = ".xpath('.')" if runner.context else "html"
        plain = [chain for each in fields for chain in each.chains if " ( " not in chain and "jsonld(" not in chain]
        if plain and any(name in example.want and not example.want[name] for example in examples):
            start += f"{{{' OR '.join(plain)}}}"
        return LearnedField(name, "", (forked(start, fields),))

    def _records(self, runner: RuleRunner, examples: Sequence[ScopedExample], name: str, title: str) -> LearnedField:
        places: dict[Scope, list[records.RecordExtent]] = {}
        wants: dict[Scope, list[Any]] = {}
        rejected, empty = [], []
        for example in examples:
            for want in _items(example.want.get(name)):
                own = places.setdefault(example.scope, [])
                own.append(self._extent(example, want, own))
                wants.setdefault(example.scope, []).append(want)
            rejected += [
                (example.scope, self._extent(example, each, []).head) for each in _items(example.reject.get(name))
            ]
            if name in example.want and example.scope not in places:
                empty.append(example.scope)
        best: tuple[Inducer, LearnedField] | None = None
        for items in records.item_choices(places):
            for path in list_paths(runner, name, items, rejected, empty)[:1]:
                inducer, inner = Inducer(self.locale, self.notations), runner.inside(path.text)
                scopes = {scope.node: scope for scope in inner.scopes}
                wanted_by_item = {
                    node: want for s, nodes in items.items() for node, want in zip(nodes, wants[s], strict=True)
                }
                reject = {k: v for example in examples for k, v in _inner_rejects(example, name).items()}
                regions = records.regions(inner.scopes, list(scopes))
                below = [
                    ScopedExample(scopes[node], want, reject, regions[node]) for node, want in wanted_by_item.items()
                ]
                below += [
                    ScopedExample(scope, {}, reject)
                    for node, scope in scopes.items()
                    if reject and node not in wanted_by_item
                ]
                fields = inducer.fields(inner, below, f"{title}.")
                if fields and (best is None or len(inducer.failures) < len(best[0].failures)):
                    best = inducer, LearnedField(name, "", (forked(path.text, fields),))
            if best and not best[0].failures:
                break
        if best is None:
            raise _NotLearned("its example records are not items of one list")
        self.failures += best[0].failures
        self.remarks += best[0].remarks
        return best[1]

    def _extent(self, example: ScopedExample, want: Any, taken: Sequence[records.RecordExtent]) -> records.RecordExtent:
        scalars, values = list(_scalars(want)), []
        for item in scalars:
            normalizers = (
                [Normalizer()] if isinstance(item, str) else [Normalizer(locales.numbers(n)) for n in self.notations]
            )
            present = (
                each
                for each in normalizers
                if len(normalizers) == 1 or find_occurrences(example.scope, _key(item, each), each)
            )
            normalizer = next(present, normalizers[0])
            values.append((_key(item, normalizer), normalizer))
        if place := records.extent_of(example.scope, values, taken):
            return place
        for item, (_, normalizer) in zip(scalars, values, strict=True):
            self._require_on_page(example, item, normalizer)
        raise _NotLearned("an example record has no value that the page shows")


def _inner_rejects(example: ScopedExample, name: str) -> dict[str, Any]:
    return {key.partition(".")[2]: values for key, values in example.reject.items() if key.startswith(f"{name}.")}


def _conflict(runner: RuleRunner, goal: Goal, cases: Sequence[Case]) -> str:
    """Names the example that the others cannot be reconciled with, if there is one."""
    for odd in cases[:8] if len(cases) > 1 else ():
        if rules := rules_for(runner, goal, [case for case in cases if case is not odd], brief=True):
            given = runner.run([rules[0].text])[rules[0].text][odd.scope].values
            shown = ", ".join(map(glimpse, given[:3])) or "nothing"
            page = odd.scope.index.page.name
            return f"no rule fits all examples: {rules[0].text} fits the rest, but gives {shown} in {page}"
    return "its values are in the pages, but no rule gives them and nothing else"


def forked(path: str, fields: Sequence[LearnedField]) -> str:
    return f"{path} ( {' # '.join(map(str, fields))} )"
