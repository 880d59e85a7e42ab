"""`drift` and `repair`, which compare new pages with a spec's saved pages."""

from __future__ import annotations

import difflib
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ...compiler import check, compile_wrapper
from ...hel.diagnostics import Source, SpecError, suggest
from ...hel.formatter import format_changes
from ...nsl.errors import ExtractionError
from ...proof.saved import SavedPage, saved_pages
from ...runtime.document import Html
from ...runtime.page import Page
from ...runtime.wrapper import Kind, Wrapper
from ..pages.texts import alphanumeric
from .baselines import Baseline
from .definitions import definition_of
from .drift import Finding, PageReport, examine, findings
from .matching.matches import RepairRefused
from .matching.values import still_shown
from .observations import observe
from .replacements import NOWHERE, Replacer

MAX_REPAIR_PAGES = 50
_MAX_REPLACEMENTS = 8
# The share of the saved items, as far as the new page still shows them, that a mended list must give.
_KEPT = 0.7


class NotHtmlError(ValueError):
    """The kind's pages are JSON or XML, which drift and repair do not read."""


@dataclass(frozen=True)
class Mend:
    """What became of a broken field: the values that it now gives on each page, or why it was left as it was."""

    field: str
    refusal: str | None = None
    values: tuple[tuple[str, tuple[str, ...]], ...] = ()


@dataclass(frozen=True)
class Repair:
    """`spec` is the mended spec's text, and `diff` a unified diff that is empty if nothing was changed."""

    spec: str
    diff: str
    mends: tuple[Mend, ...]


def drift(
    spec: str | os.PathLike[str] | Source,
    pages: Iterable[Html],
    *,
    kind: str | None = None,
    saved: Sequence[SavedPage] | None = None,
) -> list[Finding]:
    """The fields of a spec that have changed on these pages, against its saved pages; none if the site is as it was.

    A spec that is given as a `Source` has its saved pages beside the file that it names, unless `saved` has them.
    """
    _, wrapper, baseline = _load(spec, kind, saved)
    reports = []
    for html in pages:
        try:
            reports.append(examine(baseline, observe(wrapper, baseline.kind, wrapper.open_html(html, tidy=True))))
        except ExtractionError as error:
            reports.append(PageReport(str(error).partition(": ")[0], {}, {}, str(error)))
    return findings(baseline, reports)


def repair(
    spec: str | os.PathLike[str] | Source,
    pages: Iterable[Html],
    *,
    kind: str | None = None,
    saved: Sequence[SavedPage] | None = None,
) -> Repair:
    """Learns anew the rules that `drift` finds broken. No file is changed. It reads the first 50 pages at most."""
    source, wrapper, baseline = _load(spec, kind, saved)
    opened = [wrapper.open_html(html, tidy=True) for html in islice(pages, MAX_REPAIR_PAGES)]
    state = _State(baseline, source, opened)
    refusals: dict[str, str | None] = {}
    while finding := next((each for each in state.findings if each.field and each.field not in refusals), None):
        state = _repair_field(state, finding, refusals)
    mends = [
        Mend(name, refusal, () if refusal else state.values(name))
        for name in baseline.types
        if (refusal := refusals.get(name, "")) != ""
    ]
    mends += [Mend("", each.detail) for each in state.findings if not each.field]
    text = format_changes(source.text, state.source.text)
    old, new = (each.splitlines(keepends=True) for each in (source.text, text))
    lines = difflib.unified_diff(old, new, source.name, source.name)
    return Repair(text, "".join(line.rstrip("\n") + "\n" for line in lines), tuple(mends))


def require_html(kind: Kind) -> None:
    """Raises `NotHtmlError` for a kind whose pages have another format."""
    if kind.format:
        reads = f"the kind {kind.schema.name} reads {kind.format.name.upper()}"
        raise NotHtmlError(f"drift and repair are for HTML pages, and {reads}")


def _load(
    spec: str | os.PathLike[str] | Source, kind: str | None, saved: Sequence[SavedPage] | None
) -> tuple[Source, Wrapper, Baseline]:
    source = spec if isinstance(spec, Source) else Source.read(spec)
    wrapper = compile_wrapper(source)
    if kind is not None and kind not in wrapper.kinds:
        raise ValueError(f"the spec has no page kind {kind}; {suggest(kind, wrapper.kinds)}")
    require_html(wrapper.kind(kind))
    saved = saved_pages(Path(source.name), wrapper) if saved is None else saved
    own = [
        SavedPage(page.path, wrapper.kinds[name]) for page in saved if (name := page.kind.schema.name) in wrapper.kinds
    ]
    return source, wrapper, Baseline(wrapper, wrapper.kind(kind), own)


class _State:
    """One version of the spec, and how it fares on the new pages."""

    def __init__(self, baseline: Baseline, source: Source, pages: Sequence[Page]) -> None:
        self.baseline, self.source, self.pages = baseline, source, pages
        title = baseline.kind.schema.name
        spec = check(source).spec
        wrapper = compile_wrapper(source, spec=spec)
        self.rules = next(kind.rules for kind in spec.kinds if kind.title == title)
        self.observations = [observe(wrapper, wrapper.kind(title), page) for page in pages]
        self.reports = [examine(baseline, each) for each in self.observations]
        self.findings = findings(baseline, self.reports)

    def values(self, name: str) -> tuple[tuple[str, tuple[str, ...]], ...]:
        return tuple((each.index.page.name, tuple(each.fields[name].strings)) for each in self.observations)

    def changed_on(self, name: str) -> list[bool]:
        """For each page, whether the field or one inside it has changed."""
        return [any(_is_within(each, name) for each in report.symptoms) for report in self.reports]


def _is_within(name: str, outer: str) -> bool:
    return name == outer or name.startswith(f"{outer}.")


def _repair_field(state: _State, finding: Finding, refusals: dict[str, str | None]) -> _State:
    """Notes in `refusals` what became of the field, and of any others that had to be mended with it."""
    name = definition_of(state.rules, finding.field).name
    outer = name.rpartition(".")[0]
    # Where no field of some records holds, it is the records that are wrong.
    if outer and outer not in refusals and _has_no_intact_field(state, outer):
        try:
            return _relearn(state, outer, refusals)
        except RepairRefused:
            refusals[outer] = ""
    try:
        state = _relearn(state, name, refusals)
        refusals.setdefault(finding.field, None)
    except RepairRefused as refused:
        refusals[finding.field] = f"{finding.detail}; {refused}"
    return state


def _has_no_intact_field(state: _State, name: str) -> bool:
    inner = [each for each in state.baseline.types if each.rpartition(".")[0] == name and state.baseline.filled(each)]
    return all(any(state.changed_on(each)) for each in inner)


def _relearn(state: _State, name: str, refusals: dict[str, str | None]) -> _State:
    definition, changed_on = definition_of(state.rules, name), state.changed_on(name)
    broken = [page for page, is_changed in zip(state.observations, changed_on, strict=True) if is_changed]
    intact = [page for page, is_changed in zip(state.observations, changed_on, strict=True) if not is_changed]
    refused = RepairRefused("no rule gives the value that was found, in its type, on the new pages")
    for source in islice(
        Replacer(state.baseline, state.source, definition, broken, intact).replacements(), _MAX_REPLACEMENTS
    ):
        try:
            trial = _State(state.baseline, source, state.pages)
        except SpecError:
            continue
        noted = dict(refusals) | {name: None}
        if not definition.branches:
            if _is_repaired(state, trial, name) and _keeps_items(trial, name):
                refusals.update(noted)
                return trial
            continue
        while inner := next(
            (e for e in trial.findings if e.field.startswith(f"{name}.") and e.field not in noted), None
        ):
            trial = _repair_field(trial, inner, noted)
        if NOWHERE in trial.source.text and NOWHERE not in state.source.text:
            refused = RepairRefused("its records were found, but not all of their fields")
        elif _has_records(trial, name) and _keeps_intact_pages(state, trial, name) and _keeps_items(trial, name):
            refusals.update(noted)
            return trial
    raise refused


def _has_records(state: _State, name: str) -> bool:
    return all(each.field != name for each in state.findings) and not _has_no_intact_field(state, name)


def _keeps_items(state: _State, name: str) -> bool:
    """Where a new page still shows the items of a saved list, the mended list must give them."""
    for page, report in zip(state.observations, state.reports, strict=True):
        for inner, seen in page.fields.items():
            if _is_within(inner, name) and inner not in report.symptoms and not state.baseline.is_record(inner):
                references = state.baseline.references(inner, page.index)[:1]
                shown = [key for p in references if p.same_item for key in still_shown(page.index, p.values)]
                given = alphanumeric("".join(seen.strings))
                if len(shown) > 2 and sum(key in given for key in shown) < _KEPT * len(shown):
                    return False
    return True


def _keeps_intact_pages(before: _State, after: _State, name: str) -> bool:
    pages = zip(before.changed_on(name), before.values(name), after.values(name), strict=True)
    return all(is_changed or old == new for is_changed, old, new in pages)


def _is_repaired(before: _State, after: _State, name: str) -> bool:
    """A page may still lack the value, but none may give a wrong one, and most of the broken must give it."""
    left = [s for report in after.reports for inner, s in report.symptoms.items() if _is_within(inner, name)]
    repaired = 2 * sum(after.changed_on(name)) <= sum(before.changed_on(name)) and any(
        values for _, values in after.values(name)
    )
    return repaired and all(each.change == "empty" for each in left) and _keeps_intact_pages(before, after, name)
