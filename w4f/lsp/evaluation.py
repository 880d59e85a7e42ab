"""What the workers do: check a spec, and run its rules on the saved pages.

Nothing here fetches, since a wrapper is only handed pages, and nothing goes into the cache folder.
"""

from __future__ import annotations

import gc
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from ..compiler import check, compile_wrapper
from ..hel.diagnostics import Diagnostic, Source, SpecError
from ..nsl.errors import ExtractionError
from ..nsl.plain import to_json
from ..nsl.schema import DictOf, ListOf, Record, Type
from ..proof.explain import explain
from ..proof.glimpses import count, shorten
from ..proof.saved import SavedPagesError, saved_pages
from ..runtime.page import Page
from ..runtime.wrapper import Wrapper
from .excerpts import Batch, Excerpt, KindPages

# More pages of a kind would slow each keystroke, and say little more.
MAX_PAGES = 20
_EXPLAINED_PAGES = 3
_KINDS_KEPT_OPEN = 8
_VALUE_WIDTH = 200
# An excerpt's lines are not the spec's.
_SPEC_LINE = re.compile(r" \((?:spec )?line \d+\)")
_SAMPLE = 'EXTRACTION_RULES { a: list[Decimal] = css("p")[*].after("a").txt, match /1/; b: date = p.txt, json "a[0]"; }'


class OpenPages(NamedTuple):
    """A kind's pages by their file names, of `total` that it has, and what is wrong with those that did not open."""

    pages: dict[str, Page]
    total: int = 0
    problems: tuple[str, ...] = ()


class PagesFound(NamedTuple):
    """`OpenPages` without the pages themselves, which stay in the worker."""

    names: tuple[str, ...] = ()
    total: int = 0
    problems: tuple[str, ...] = ()


class PageValue(NamedTuple):
    """What a rule gives on one page: its `error`, or its value and its fields' as text, by their paths of names."""

    page: str
    values: dict[tuple[str, ...], str]
    error: str | None = None


def prepare_to_run() -> None:
    _wrapper(_SAMPLE)
    prepare_to_check()


def prepare_to_check() -> None:
    """Imports what the first keystroke would otherwise wait for."""
    faults(Source(_SAMPLE))
    gc.freeze()
    gc.set_threshold(50_000)  # As in the command, since compiling makes many objects and little garbage.


def faults(source: Source) -> tuple[Diagnostic, ...]:
    try:
        return check(source).warnings
    except SpecError as error:
        return error.diagnostics


@lru_cache(maxsize=_KINDS_KEPT_OPEN)
def open_pages(which: KindPages) -> OpenPages:
    wrapper = _wrapper(which.frame)
    if wrapper is None:
        return OpenPages({}, problems=("there are no values while an option or a kind's name has an error",))
    try:
        saved = [each for each in saved_pages(which.spec, wrapper) if each.kind.schema.name == which.kind]
    except (SavedPagesError, OSError) as error:
        return OpenPages({}, problems=(_without_folder(which, error),))
    pages, problems = {}, []
    for each in saved[:MAX_PAGES]:
        try:
            pages[each.path.name] = wrapper.open(each.markup(wrapper), kind=each.kind, tidy=True)
        except (ExtractionError, SavedPagesError, OSError) as error:
            problems.append(_without_folder(which, error))
    return OpenPages(pages, len(saved), tuple(problems))


def find_pages(which: KindPages) -> PagesFound:
    pages, total, problems = open_pages(which)
    return PagesFound(tuple(pages), total, problems)


def values(excerpt: Excerpt) -> list[PageValue]:
    """The rule's value on each page; none at all if the rule has an error."""
    wrapper = _wrapper(excerpt.text)
    if wrapper is None:
        return []
    kind = wrapper.kinds[excerpt.pages.kind]
    found = []
    for name, page in open_pages(excerpt.pages).pages.items():
        try:
            result = wrapper.to_dict(wrapper.typed(page, kind))
        except ExtractionError as error:
            found.append(PageValue(name, {}, _SPEC_LINE.sub("", str(error).removeprefix(f"{page.name}: "))))
        else:
            found.append(_page_value(name, kind.schema, excerpt.rule, result))
    return found


def batch_values(batch: Batch) -> list[list[PageValue]] | None:
    """`values` for each excerpt of the batch. `None` if any of its rules has an error or fails."""
    wrapper = _wrapper(batch.text)
    if wrapper is None:
        return None
    which = batch.excerpts[0].pages
    kind = wrapper.kinds[which.kind]
    try:
        results = {name: wrapper.to_dict(wrapper.typed(page, kind)) for name, page in open_pages(which).pages.items()}
    except ExtractionError:
        return None
    return [[_page_value(name, kind.schema, each.rule, results[name]) for name in results] for each in batch.excerpts]


def steps(excerpt: Excerpt, failing: list[str]) -> dict[str, str]:
    """What `explain` says of the rule on a few pages, of which the `failing` come first."""
    wrapper = _wrapper(excerpt.text)
    if wrapper is None:
        return {}
    checked, kind = check(Source(excerpt.text)), wrapper.kinds[excerpt.pages.kind]
    pages = open_pages(excerpt.pages).pages
    found = {}
    for name in sorted(pages, key=lambda name: name not in failing)[:_EXPLAINED_PAGES]:
        explanation = explain(checked, wrapper, kind, pages[name])
        own = tuple(rule for rule in explanation.rules if rule.name == excerpt.rule or rule.error)
        found[name] = _SPEC_LINE.sub("", explanation._replace(rules=own).text)
    return found


@lru_cache(maxsize=_KINDS_KEPT_OPEN)
def _wrapper(text: str) -> Wrapper | None:
    try:
        return compile_wrapper(Source(text))
    except SpecError:
        return None


def _without_folder(which: KindPages, error: Exception) -> str:
    return re.sub(rf"{re.escape(str(which.spec.parent))}[/\\]", "", str(error))


def _page_value(page: str, schema: Record, rule: str, result: dict[str, Any]) -> PageValue:
    type_ = next(field.type for field in schema.fields if field.name == rule)
    return PageValue(page, dict(_shown((rule,), type_, [result[rule]])))


def _front(value: Any) -> Any:
    """A list without the items that there is no room for."""
    return value[: _VALUE_WIDTH // 2] if isinstance(value, list) else value


def _shown(path: tuple[str, ...], type_: Type, found: list[object]) -> Iterator[tuple[tuple[str, ...], str]]:
    """A field's values as text, and those of the fields below it. A field in a list has one value for each record."""
    text = ", ".join(to_json(_front(each)) for each in _front(found)) or "no records"
    if len(found) == 1 and isinstance(found[0], list | dict) and isinstance(type_, ListOf) and found[0]:
        text = f"{count(len(found[0]), 'item')}: {text}"
    yield path, shorten(text, _VALUE_WIDTH)
    while isinstance(type_, ListOf) and not isinstance(type_, DictOf):
        type_, found = type_.item, [item for items in found if isinstance(items, list) for item in items]
    for field in type_.fields if isinstance(type_, Record) else ():
        members = [record[field.name] for record in found if isinstance(record, dict)]
        yield from _shown((*path, field.name), field.type, members)
