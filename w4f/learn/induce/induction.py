"""Learns the fields that examples want, for a page or for the records of a list."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any, NamedTuple

from ...compiler.names import python_name
from ...nsl.errors import glimpse
from ...nsl.money import Money
from ...runtime.engines import Node
from ..naming import field_name
from ..pages.data_values import find_in_data, nearest_in_data
from ..pages.occurrences import find_occurrences, nearest
from ..pages.page_index import Scope
from ..pages.surroundings import ShownValue
from ..pages.texts import without_spaces
from . import records
from .candidates import Case, Goal
from .data_records import data_lists
from .lists import list_paths
from .readings import Reading, as_written, readings, typed_value, written_type
from .remarks import remarks_on
from .runner import RuleRunner
from .samples import whole_list
from .search import relative, rules_for

# One locale for each way of writing 1,234.5.
NOTATIONS = ("en", "de", "fr", "de_CH")
# A value that is shorter, or stands in more places, does not show where its item is.
_SHORTEST_LANDMARK, _MAX_LANDMARKS = 4, 10
_MAX_SUSPECTS, _MAX_SHOWN, _LONGEST_SHOWN = 8, 3, 120
# Where a page has no price, its currency alone must not pass for one.
_JOINED_PRICE = r'join " ", match /.*\d.*/'
_NAME = re.compile(r"[^\W\d](?:\w|-(?=\w))*")


class Problem(NamedTuple):
    """Why a field was not learned, or how its rule departs from the examples."""

    field: str
    reason: str
    nearest: str | None = None

    def __str__(self) -> str:
        nearest = f"; the nearest text is {glimpse(self.nearest, _LONGEST_SHOWN)}" if self.nearest else ""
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


class _TaughtList(NamedTuple):
    """The path to a list's items, a runner in some of them, and the examples among those."""

    path: str
    runner: RuleRunner
    examples: list[ScopedExample]


class _NotLearned(Exception):
    def __init__(self, reason: str, nearest: str | None = None) -> None:
        self.reason = reason
        self.nearest = nearest


def _items(value: Any) -> list[Any]:
    every = value if isinstance(value, list | tuple) else [value]
    return [item for item in every if item is not None and not (isinstance(item, str) and not without_spaces(item))]


def scalars(value: Any) -> Iterator[Any]:
    """The single values in an example's lists and records."""
    for item in _items(value):
        if isinstance(item, Mapping) and not typed_value(item):
            yield from (scalar for member in item.values() for scalar in scalars(member))
        else:
            yield from scalars(item) if isinstance(item, list | tuple) else [item]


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
            if all(map(typed_value, items)):
                with suppress(_NotLearned):
                    return self._value_or_parts(runner, examples, Goal(name, many), title, items)
            return (self._records if many else self._record)(runner, examples, name, title)
        if any(isinstance(item, Mapping) for item in items):
            raise _NotLearned("it is a record in one example and a value in another")
        return self._value_or_parts(runner, examples, Goal(name, many), title, items)

    def _value_or_parts(
        self, runner: RuleRunner, examples: Sequence[ScopedExample], goal: Goal, title: str, items: list[Any]
    ) -> LearnedField:
        """Learns a value. A price may have its amount and its currency apart, as it does in a page's data."""
        try:
            return self._value(runner, examples, goal, title, items)
        except _NotLearned:
            if goal.many or not all(isinstance(each, Money) and each.currency for each in map(typed_value, items)):
                raise
            apart = [
                replace(each, want=_parts(each.want[goal.name]), reject={})
                for each in examples
                if goal.name in each.want
            ]
            parts = Inducer(self.locale, self.notations).fields(runner, apart)
            if [len(each.chains) for each in parts] != [1, 1]:
                raise
        start, (amount, currency) = _as_branches(runner, examples[0].scope, parts)
        notation = re.search(r"\(.+\)", amount.type)
        rule = f"{start} ( {amount.chains[0]} # {currency.chains[0]} ), {_JOINED_PRICE}"
        return LearnedField(goal.name, f"Money{notation[0] if notation else ''} | None", (rule,))

    def _value(
        self, runner: RuleRunner, examples: Sequence[ScopedExample], goal: Goal, title: str, items: list[Any]
    ) -> LearnedField:
        every = readings(items, self.locale, self.notations)
        conflict = None
        for reading in every:
            goal = replace(goal, normalizer=reading.normalizer)
            cases = [case for example in examples for case in _case(example, goal.name, reading)]
            if rules := rules_for(runner, goal, cases):
                if whole := whole_list(runner, goal, cases, rules[0]):
                    rules = [whole]
                self.remarks += [Problem(title, each) for each in remarks_on(runner, rules, goal, cases, reading)]
                rule = rules[0]
                results = runner.unsampled.run([rule.text]).get(rule.text, {})
                texts = [text for result in results.values() for text in result.values]
                type_ = written_type(reading, items, rule.text, texts, self.locale)
                optional = "" if type_ == "str" else f"{type_} | None"
                return LearnedField(goal.name, f"list[{type_}]" if goal.many else optional, rule.chains)
            if conflict is None and not any(_absent(each, each.want.get(goal.name), [reading]) for each in examples):
                conflict = goal, cases
        if conflict:
            raise _NotLearned(_conflict(runner, *conflict))
        for example in examples:
            _require_on_page(example, example.want.get(goal.name), every)
        raise _NotLearned("the examples write its values in different ways")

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
        start, fields = _as_branches(runner, examples[0].scope, fields)
        if not examples[0].scope.has_markup:
            return LearnedField(name, "Item | None", (forked(start, fields),))
        plain = [rule for each in fields for rule in each.chains if " ( " not in rule and "schema(" not in rule]
        if plain and any(name in example.want and not example.want[name] for example in examples):
            start += f"{{{' OR '.join(plain)}}}"
        return LearnedField(name, "", (forked(start, fields),))

    def _records(self, runner: RuleRunner, examples: Sequence[ScopedExample], name: str, title: str) -> LearnedField:
        """Of the lists that hold the example records, the first in which all fields are learned, or else the most."""
        best: tuple[Inducer, LearnedField] | None = None
        reject = {key: values for example in examples for key, values in _inner_rejects(example, name).items()}
        for path, inner, taught in chain(
            self._markup_lists(runner, examples, name), self._data_lists(runner, examples, name)
        ):
            below = [replace(each, reject=reject) for each in taught]
            own = {each.scope for each in taught}
            below += [ScopedExample(scope, {}, reject) for scope in inner.scopes if reject and scope not in own]
            inducer = Inducer(self.locale, self.notations)
            fields = inducer.fields(inner, below, f"{title}.")
            if fields and (best is None or len(inducer.failures) < len(best[0].failures)):
                best = inducer, LearnedField(name, "list[Item]", (forked(path, fields),))
            if best and not best[0].failures:
                break
        if best is None:
            for example in examples:
                for item in scalars(example.want.get(name)):
                    _require_on_page(example, item, readings([item], self.locale, self.notations))
            raise _NotLearned("its example records are not items of one list")
        self.failures += best[0].failures
        self.remarks += best[0].remarks
        return best[1]

    def _markup_lists(self, runner: RuleRunner, examples: Sequence[ScopedExample], name: str) -> Iterator[_TaughtList]:
        places: dict[Scope, list[records.RecordExtent]] = {}
        wants: dict[Scope, list[Any]] = {}
        rejected, empty = [], []
        for example in examples:
            scope = example.scope
            for want in _items(example.want.get(name)):
                own = places.setdefault(scope, [])
                if not (place := records.extent_of(scope, self._values(scope, want), own)):
                    return
                own.append(place)
                wants.setdefault(scope, []).append(want)
            for record in _items(example.reject.get(name)):
                if not (place := records.extent_of(scope, self._values(scope, record))):
                    raise _NotLearned("a rejected record has no value that the page shows")
                rejected.append((scope, place.head))
            if name in example.want and scope not in places:
                empty.append(scope)
        for items in records.item_choices(places):
            for path in list_paths(runner, name, items, rejected, empty)[:1]:
                wanted = {node: want for s, nodes in items.items() for node, want in zip(nodes, wants[s], strict=True)}
                inner, regions = records.sample(runner, path.text, list(wanted))
                scopes = {scope.node: scope for scope in inner.scopes}
                taught = [ScopedExample(scopes[node], want, region=regions[node]) for node, want in wanted.items()]
                yield _TaughtList(path.text, inner, taught)

    def _data_lists(self, runner: RuleRunner, examples: Sequence[ScopedExample], name: str) -> Iterator[_TaughtList]:
        wants = {example.scope: own for example in examples if (own := _items(example.want.get(name)))}
        values = {scope: [self._values(scope, want) for want in own] for scope, own in wants.items()}
        for inner, matched in data_lists(runner, name, values):
            if any(example.reject.get(name) for example in examples):
                raise _NotLearned("its records are in JSON, where none can be rejected; add a filter to the query")
            pairs = (pair for scope, own in wants.items() for pair in zip(matched[scope], own, strict=True))
            yield _TaughtList(inner.context[-1], inner, [ScopedExample(item, want) for item, want in pairs])

    def _values(self, scope: Scope, record: Any) -> list[records.Value]:
        """Each value of a record, in the first reading in which the scope has it."""
        found = []
        for item in scalars(record):
            every = readings([item], self.locale, self.notations)
            reading = next((each for each in every if len(every) == 1 or _holds(scope, item, each)), every[0])
            found.append((reading.key(as_written(scope.index.page, item)), reading.normalizer))
        return found


def _as_branches(runner: RuleRunner, scope: Scope, fields: list[LearnedField]) -> tuple[str, list[LearnedField]]:
    """The start of a fork that stays in the scope, and the fields as its branches."""
    if not scope.has_markup:
        return 'json "[@]"', fields
    if runner.context:
        return ".xpath('.')", fields
    return "html", [each._replace(chains=tuple(map(relative, each.chains))) for each in fields]


def _parts(price: Any) -> dict[str, Any]:
    money = typed_value(price)
    if isinstance(money, Money):
        return {"price": money.amount, "currency": money.currency}
    return {"price": None}


def _case(example: ScopedExample, name: str, reading: Reading) -> Iterator[Case]:
    """What an example says of one field, if anything."""
    scope, index = example.scope, example.scope.index

    def keys(values: Any) -> tuple[object, ...]:
        return tuple(reading.key(as_written(index.page, item)) for item in _items(values))

    wanted = keys(example.want[name]) if name in example.want else None
    rejected = frozenset(keys(example.reject.get(name)))
    if rejected.intersection(wanted or ()):
        raise _NotLearned(f"{index.page.name} both wants and rejects a value")
    if wanted is not None or rejected:
        data = frozenset(each for each in example.want.values() if isinstance(each, str))
        others = (each for other, value in example.want.items() if other != name for each in _ends(scope, value))
        yield Case(scope, wanted, rejected, example.region, data, tuple(others))


def _ends(scope: Scope, value: Any) -> Iterator[ShownValue]:
    """Where the first and the last text of a field's value stand."""
    texts = [each for each in scalars(value) if isinstance(each, str) and len(each) >= _SHORTEST_LANDMARK]
    for text in texts[:1] + texts[1:][-1:]:
        nodes = islice(scope.index.find(without_spaces(text), scope.node), _MAX_LANDMARKS)
        yield ShownValue(tuple(nodes), sum(map(len, texts)))


def _holds(scope: Scope, item: Any, reading: Reading, region: Sequence[Node] = ()) -> bool:
    key, normalizer = reading.key(as_written(scope.index.page, item)), reading.normalizer
    return bool(
        find_occurrences(scope, key, normalizer, list(region)) or find_in_data(scope, key, normalizer, in_programs=True)
    )


def _absent(example: ScopedExample, values: Any, every: Sequence[Reading]) -> list[Any]:
    """The first of the values that the example's scope has in none of the readings, if there is one."""
    scope, region = example.scope, example.region
    absent = (item for item in _items(values) if not any(_holds(scope, item, each, region) for each in every))
    return list(islice(absent, 1))


def _require_on_page(example: ScopedExample, values: Any, every: Sequence[Reading]) -> None:
    scope = example.scope
    for item in _absent(example, values, every):
        where = scope.index.page.name if scope.is_page else f"its record in {scope.index.page.name}"
        text = item if isinstance(item, str) else str(typed_value(item) or item)
        shown = glimpse(item) if isinstance(item, str) else text
        raise _NotLearned(f"{shown} is not in {where}", (nearest if scope.has_markup else nearest_in_data)(scope, text))


def _inner_rejects(example: ScopedExample, name: str) -> dict[str, Any]:
    return {key.partition(".")[2]: values for key, values in example.reject.items() if key.startswith(f"{name}.")}


def _conflict(runner: RuleRunner, goal: Goal, cases: Sequence[Case]) -> str:
    """Names the example that the others cannot be reconciled with, if there is one."""
    for odd in cases[:_MAX_SUSPECTS] if len(cases) > 1 else ():
        if rules := rules_for(runner, goal, [case for case in cases if case is not odd], brief=True):
            given = runner.run([rules[0].text])[rules[0].text][odd.scope].values
            shown = ", ".join(map(glimpse, given[:_MAX_SHOWN])) or "nothing"
            page = odd.scope.index.page.name
            return f"no rule fits all examples: {rules[0].text} fits the rest, but gives {shown} in {page}"
    return "its values are in the pages, but no rule gives them and nothing else"


def forked(path: str, fields: Sequence[LearnedField]) -> str:
    return f"{path} ( {' # '.join(map(str, fields))} )"
