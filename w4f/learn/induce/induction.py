"""From wanted values to written fields, for a page or, one level down, for the records of a list."""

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
from ..pages.occurrences import Reader, data, nearest, sightings
from ..pages.page_index import Scope
from ..pages.selectors import PASSING
from ..pages.texts import squeezed
from . import records
from .candidates import Case, Goal
from .lists import list_paths
from .runner import Bench
from .search import Rule, relative, rules_for

# One locale for each way of writing 1,234.5.
NOTATIONS = ("en", "de", "fr", "de_CH")
_FRAIL = "found nothing lasting to go by, and may fail on other pages; check the examples, or add one"
_NAME = re.compile(r"[^\W\d](?:\w|-(?=\w))*")


class Problem(NamedTuple):
    """Why a field was not learned, or how its rule departs from the examples."""

    field: str
    reason: str
    nearest: str | None = None

    def __str__(self) -> str:
        nearest = f"; the nearest text is {glimpse(self.nearest, 120)}" if self.nearest else ""
        return f"{self.field}: {self.reason}{nearest}"


class Written(NamedTuple):
    name: str
    type: str
    chains: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.name}{': ' + self.type if self.type else ''} = {' | '.join(self.chains)}"


@dataclass(frozen=True)
class Lesson:
    """What is wanted in one scope."""

    scope: Scope
    want: Mapping[str, Any]
    reject: Mapping[str, Any] = field(default_factory=dict)
    region: tuple[Node, ...] = ()


class _Unlearned(Exception):
    def __init__(self, reason: str, nearest: str | None = None) -> None:
        self.reason = reason
        self.nearest = nearest


def _items(value: Any) -> list[Any]:
    every = value if isinstance(value, list | tuple) else [value]
    return [item for item in every if item is not None and not (isinstance(item, str) and not squeezed(item))]


def _key(value: Any, reader: Reader) -> object:
    if isinstance(value, str):
        return reader.key(value)
    return Decimal(str(value)) if reader.numbers else str(value)


def _scalars(value: Any) -> Iterator[Any]:
    for item in _items(value):
        if isinstance(item, Mapping):
            yield from (scalar for member in item.values() for scalar in _scalars(member))
        else:
            yield from _scalars(item) if isinstance(item, list | tuple) else [item]


class Teacher:
    """`locale` is the spec's. Numbers are tried in each of `notations`, and their type names the one that fits."""

    def __init__(self, locale: str, notations: Sequence[str]) -> None:
        self.locale = locale
        self.notations = notations
        self.failures: list[Problem] = []
        self.remarks: list[Problem] = []

    def fields(self, bench: Bench, lessons: Sequence[Lesson], prefix: str = "") -> list[Written]:
        found: list[Written] = []
        names = dict.fromkeys(name for lesson in lessons for name in lesson.want)
        for name in dict.fromkeys(name for lesson in lessons for name in lesson.reject):
            if name.partition(".")[0] not in names:
                self.failures.append(Problem(prefix + name, "it has rejected values, but no example wants one"))
        for name in names:
            try:
                if not _NAME.fullmatch(name) or not python_name(name).isidentifier():
                    raise _Unlearned(f"this cannot be a field's name; call it {field_name(name) or 'value'}")
                if any(python_name(name) == python_name(other.name) for other in found):
                    raise _Unlearned("Python cannot tell its name from another field's")
                found.append(self._field(bench, lessons, name, prefix + name))
            except _Unlearned as error:
                self.failures.append(Problem(prefix + name, error.reason, error.nearest))
        return found

    def _field(self, bench: Bench, lessons: Sequence[Lesson], name: str, title: str) -> Written:
        wants = [lesson.want[name] for lesson in lessons if name in lesson.want]
        items = [item for want in wants for item in _items(want)]
        many = any(isinstance(want, list | tuple) for want in wants)
        if not items:
            raise _Unlearned("no example gives it a value")
        if any(isinstance(item, list | tuple) for item in items):
            raise _Unlearned("a list of lists is not learned; give a list of records, with a name for each value")
        if all(isinstance(item, Mapping) for item in items):
            return (self._records if many else self._record)(bench, lessons, name, title)
        if any(isinstance(item, Mapping) for item in items):
            raise _Unlearned("it is a record in one example and a value in another")
        if any(isinstance(item, str) for item in items):
            rule = self._rule(bench, lessons, Goal(name, many), title)
            return Written(name, "list[str]" if many else "", rule.chains)
        return self._number(bench, lessons, Goal(name, many), title, items)

    def _number(self, bench: Bench, lessons: Sequence[Lesson], goal: Goal, title: str, items: list[Any]) -> Written:
        errors = []
        for locale in self.notations:
            reader = Reader(locales.numbers(locale))
            try:
                rule = self._rule(bench, lessons, Goal(goal.name, goal.many, reader), title)
            except _Unlearned as error:
                errors.append(error)
                continue
            # A price of 12 is followed by one of 12.50, so the page's own figures decide.
            texts = [text for outcome in bench.run([rule.text])[rule.text].values() for text in outcome.values]
            numbers = [number for text in texts if isinstance(number := reader.key(text), Decimal)]
            whole = all(isinstance(item, int) for item in items) and all("." not in str(each) for each in numbers)
            money = any(re.search(r"[$£¥€₠-₿]", text) for text in texts)
            type_ = ("int" if whole and not money else "Decimal") + (f'("{locale}")' if locale != self.locale else "")
            return Written(goal.name, f"list[{type_}]" if goal.many else f"{type_} | None", rule.chains)
        raise next((error for error in errors if error.nearest is None), errors[0])

    def _rule(self, bench: Bench, lessons: Sequence[Lesson], goal: Goal, title: str) -> Rule:
        name, reader, cases = goal.name, goal.reader, []
        for lesson in lessons:
            wanted = tuple(_key(item, reader) for item in _items(lesson.want[name])) if name in lesson.want else None
            rejected = frozenset(_key(item, reader) for item in _items(lesson.reject.get(name)))
            if rejected.intersection(wanted or ()):
                raise _Unlearned(f"{lesson.scope.sheet.page.name} both wants and rejects a value")
            if wanted is not None or rejected:
                others = frozenset(each for each in lesson.want.values() if isinstance(each, str))
                cases.append(Case(lesson.scope, wanted, rejected, lesson.region, others))
        if rules := rules_for(bench, goal, cases):
            if rules[0].remark or rules[0].cost > PASSING + 2:
                self.remarks.append(Problem(title, f"the rule {rules[0].remark or _FRAIL}"))
            return rules[0]
        for lesson in lessons:
            for item in _items(lesson.want.get(name)):
                self._must_stand(lesson, item, reader)
        raise _Unlearned(_conflict(bench, goal, cases))

    def _must_stand(self, lesson: Lesson, item: Any, reader: Reader) -> None:
        scope, key = lesson.scope, _key(item, reader)
        embedded = scope.is_page and any(reader.pieces(each.text, key) for each in scope.sheet.page.once(data))
        if not embedded and not sightings(scope, key, reader, list(lesson.region)):
            where = scope.sheet.page.name if scope.is_page else f"its record in {scope.sheet.page.name}"
            shown = glimpse(item) if isinstance(item, str) else str(item)
            raise _Unlearned(f"{shown} is not in {where}", nearest(scope, str(item)))

    def _record(self, bench: Bench, lessons: Sequence[Lesson], name: str, title: str) -> Written:
        """Each field of a single record is found on its own, wherever it stands."""
        names = {inner for lesson in lessons for inner in lesson.want.get(name) or ()}
        inner = [
            Lesson(
                lesson.scope,
                lesson.want.get(name) or dict.fromkeys(sorted(names) if name in lesson.want else ()),
                _inner_rejects(lesson, name),
                lesson.region,
            )
            for lesson in sorted(lessons, key=lambda lesson: not lesson.want.get(name))
        ]
        fields = self.fields(bench, inner, f"{title}.")
        if not fields:
            raise _Unlearned("none of its fields was learned")
        if not bench.context:
            fields = [each._replace(chains=tuple(map(relative, each.chains))) for each in fields]
        start = ".xpath('.')" if bench.context else "html"
        plain = [chain for each in fields for chain in each.chains if " ( " not in chain and "jsonld(" not in chain]
        if plain and any(name in lesson.want and not lesson.want[name] for lesson in lessons):
            start += f"{{{' OR '.join(plain)}}}"
        return Written(name, "", (forked(start, fields),))

    def _records(self, bench: Bench, lessons: Sequence[Lesson], name: str, title: str) -> Written:
        places: dict[Scope, list[records.Place]] = {}
        wants: dict[Scope, list[Any]] = {}
        rejected, empty = [], []
        for lesson in lessons:
            for want in _items(lesson.want.get(name)):
                own = places.setdefault(lesson.scope, [])
                own.append(self._place(lesson, want, own))
                wants.setdefault(lesson.scope, []).append(want)
            rejected += [(lesson.scope, self._place(lesson, each, []).head) for each in _items(lesson.reject.get(name))]
            if name in lesson.want and lesson.scope not in places:
                empty.append(lesson.scope)
        best: tuple[Teacher, Written] | None = None
        for items in records.item_choices(places):
            for path in list_paths(bench, name, items, rejected, empty)[:1]:
                teacher, inner = Teacher(self.locale, self.notations), bench.inside(path.text)
                scopes = {scope.node: scope for scope in inner.scopes}
                taught = {node: want for s, nodes in items.items() for node, want in zip(nodes, wants[s], strict=True)}
                reject = {k: v for lesson in lessons for k, v in _inner_rejects(lesson, name).items()}
                regions = records.regions(inner.scopes, list(scopes))
                below = [Lesson(scopes[node], want, reject, regions[node]) for node, want in taught.items()]
                below += [Lesson(scope, {}, reject) for node, scope in scopes.items() if reject and node not in taught]
                fields = teacher.fields(inner, below, f"{title}.")
                if fields and (best is None or len(teacher.failures) < len(best[0].failures)):
                    best = teacher, Written(name, "", (forked(path.text, fields),))
            if best and not best[0].failures:
                break
        if best is None:
            raise _Unlearned("its example records are not items of one list")
        self.failures += best[0].failures
        self.remarks += best[0].remarks
        return best[1]

    def _place(self, lesson: Lesson, want: Any, taken: Sequence[records.Place]) -> records.Place:
        scalars, values = list(_scalars(want)), []
        for item in scalars:
            readers = [Reader()] if isinstance(item, str) else [Reader(locales.numbers(n)) for n in self.notations]
            present = (each for each in readers if len(readers) == 1 or sightings(lesson.scope, _key(item, each), each))
            reader = next(present, readers[0])
            values.append((_key(item, reader), reader))
        if place := records.place_of(lesson.scope, values, taken):
            return place
        for item, (_, reader) in zip(scalars, values, strict=True):
            self._must_stand(lesson, item, reader)
        raise _Unlearned("an example record has no value that the page shows")


def _inner_rejects(lesson: Lesson, name: str) -> dict[str, Any]:
    return {key.partition(".")[2]: values for key, values in lesson.reject.items() if key.startswith(f"{name}.")}


def _conflict(bench: Bench, goal: Goal, cases: Sequence[Case]) -> str:
    """Names the example that the others cannot be reconciled with, if there is one."""
    for odd in cases[:8] if len(cases) > 1 else ():
        if rules := rules_for(bench, goal, [case for case in cases if case is not odd], brief=True):
            given = bench.run([rules[0].text])[rules[0].text][odd.scope].values
            shown = ", ".join(map(glimpse, given[:3])) or "nothing"
            page = odd.scope.sheet.page.name
            return f"no rule fits all examples: {rules[0].text} fits the rest, but gives {shown} in {page}"
    return "its values are in the pages, but no rule gives them and nothing else"


def forked(path: str, fields: Sequence[Written]) -> str:
    return f"{path} ( {' # '.join(map(str, fields))} )"
