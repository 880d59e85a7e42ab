"""Suggested fields, and how they are settled: each gets the rule and the type that hold on every page."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ...compiler.names import unused
from ...nsl.strings import leaves
from ..induce.induction import LearnedField, forked
from ..induce.runner import RuleResults, RuleRunner
from ..pages.page_index import Scope
from .value_types import TEXT, TypeChooser

# Fewer records than this may well share a value by chance.
_MIN_RECORDS_TO_DIFFER = 3


class Suggestion(NamedTuple):
    """A field that a page seems to have, with rules for it and the types that it may take, each best first.

    `may_agree` tells that pages or records can have the same value, though it is no part of the site's template.
    """

    name: str
    rules: Sequence[str]
    types: Sequence[str] = TEXT
    many: bool = False
    may_agree: bool = False


class ListSuggestion(NamedTuple):
    """A list of records: paths to its items, best first, and its fields, whose rules start at an item."""

    name: str
    paths: Sequence[str]
    fields: Sequence[Suggestion]


def settle_values(
    runner: RuleRunner, chooser: TypeChooser, pages: Sequence[Sequence[Suggestion]]
) -> list[LearnedField]:
    """The fields that hold on all the runner's pages and differ between them. `pages` has the suggestions of each."""
    results = runner.run([rule for own in pages for each in own for rule in each.rules])
    by_name = [{each.name: each for each in reversed(own)} for own in pages]
    fields = []
    for name in dict.fromkeys(each.name for own in pages for each in own):
        suggested = [own[name] for own in by_name if name in own]
        favourites = {
            scope: rule
            for scope, own in zip(runner.scopes, by_name, strict=True)
            if name in own and (rule := _favourite(own[name], results, scope, chooser))
        }
        rules = [rule for each in suggested for rule in each.rules if rule in results]
        # A rule must give each page the value that the page's own best rule does.
        options: list[tuple[tuple[str, ...], list[list[str]]]] = [
            ((rule,), [results[rule][scope].values for scope in runner.scopes])
            for rule in rules
            if all(results[rule][scope].values == results[own][scope].values for scope, own in favourites.items())
        ]
        chains = tuple(dict.fromkeys(favourites.values()))
        if len(chains) > 1 and not suggested[0].many:
            firsts = [next(filter(None, (results[c][s].values for c in chains)), []) for s in runner.scopes]
            options.append((chains, firsts))
        for chains, values in options:
            holds = all(values) and (suggested[0].may_agree or len(values) == 1 or _differ(values))
            if holds and (field := _typed(suggested[0], chains, values, chooser)):
                fields.append(field)
                break
    return fields


def settle_list(runner: RuleRunner, chooser: TypeChooser, suggestion: ListSuggestion) -> LearnedField | None:
    """The list, if it has records on all the runner's pages, and they are not the same on all."""
    rules = [each.rules[0] for each in suggestion.fields]
    for path in suggestion.paths:
        whole = forked(path, [LearnedField(f"r{at}", "", (rule,)) for at, rule in enumerate(rules)])
        pages = [result.result for result in runner.run([whole]).get(whole, {}).values()]
        if not pages or not all(pages) or (len(pages) > 1 and not _differ(pages)):
            continue
        columns = zip(*(record for page in pages for record in page if record), strict=True)
        fields, seen = [], []
        for each, column in zip(suggestion.fields, columns, strict=False):
            values = [list(filter(None, leaves(cell))) for cell in column]
            is_news = values not in seen and (len(values) < _MIN_RECORDS_TO_DIFFER or _differ(values))
            # A typed list has no room for an item without text, such as a picture among a record's tags.
            has_gaps = each.many and any(not (item and isinstance(item, str)) for cell in column for item in cell or ())
            rule = f"{each.rules[0]}, flatten" if has_gaps else each.rules[0]
            if (each.may_agree or is_news) and (field := _typed(each, (rule,), values, chooser)):
                fields.append(field)
                seen.append(values)
        if fields:
            # A first record with no value at all is the list's header.
            if path.endswith("[*]") and all(len(page) > 1 and not any(leaves(page[0])) for page in pages):
                path = path.removesuffix("[*]") + "[1-]"
            return LearnedField(suggestion.name, "", (forked(path, with_unique_names(fields)),))
    return None


def with_unique_names(fields: Sequence[LearnedField]) -> list[LearnedField]:
    found: list[LearnedField] = []
    for each in fields:
        found.append(each._replace(name=unused(each.name, [other.name for other in found])))
    return found


def _favourite(
    suggestion: Suggestion, results: dict[str, RuleResults], scope: Scope, chooser: TypeChooser
) -> str | None:
    """The first rule that gives a value of the right type on the page for which it was suggested."""
    for rule in suggestion.rules:
        values = results[rule][scope].values if rule in results else []
        if values and chooser.choose(values, suggestion.types):
            return rule
    return None


def _differ(values: Sequence[object]) -> bool:
    return any(each != values[0] for each in values)


def _typed(
    suggestion: Suggestion, chains: tuple[str, ...], values: Sequence[list[str]], chooser: TypeChooser
) -> LearnedField | None:
    texts = [text for own in values for text in own]
    chosen = chooser.choose(texts, suggestion.types) if texts else None
    if chosen is None:
        return None
    if suggestion.many:
        return LearnedField(suggestion.name, f"list[{chosen}]", chains)
    return LearnedField(suggestion.name, "" if chosen == "str" else f"{chosen} | None", chains)
