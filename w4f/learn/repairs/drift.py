"""Detects whether a site has changed in a way that affects a spec."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ...nsl import schema
from ...nsl.errors import glimpse
from ..pages.texts import FREE_KINDS, text_shape, value_kind, words
from ..propose import pagination
from ..weights import repair as weights
from .baselines import Baseline
from .matching.contents import MAX_VALUES
from .matching.locations import Location
from .matching.matches import QUOTED_LENGTH, RepairRefused, better_match, describe, locate
from .matching.references import is_next_label
from .matching.values import are_compatible, value_overlap
from .observations import FieldObservation, PageObservation

Change = Literal["empty", "kind", "moved", "error"]
# An optional field is said to have gone when it is absent so often that chance would do that less than this.
_CHANCE = 0.02
# A field has gone empty when no more than this share of its usual values is left.
_EMPTIED_SHARE = 0.25


@dataclass(frozen=True)
class Finding:
    """A field that has changed on some pages. For a page that fails in another way, `field` is empty."""

    field: str
    change: Change
    detail: str
    pages: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.field}: {self.detail}" if self.field else self.detail


class Symptom(NamedTuple):
    """How one field on one page differs from the saved pages."""

    change: Change
    detail: str


class PageReport(NamedTuple):
    """The symptoms of one new page. `chances` counts the records in which each field could have had a value."""

    page: str
    symptoms: dict[str, Symptom]
    chances: dict[str, int]
    error: str | None


def examine(baseline: Baseline, page: PageObservation) -> PageReport:
    symptoms: dict[str, Symptom] = {}
    for name in page.fields:
        if not any(name.startswith(f"{outer}.") for outer in symptoms) and (
            found := _cached_symptom(baseline, name, page)
        ):
            symptoms[name] = found
    chances = {name: len(seen.values) for name, seen in page.fields.items()}
    return PageReport(page.index.page.name, symptoms, chances, page.error)


def _cached_symptom(baseline: Baseline, name: str, page: PageObservation) -> Symptom | None:
    """Repair looks at a page again after each change to one rule, and the other fields are as they were."""
    seen, memo = page.fields[name], page.index.page.memo
    key = (_cached_symptom, baseline, name, tuple(seen.nodes), tuple(map(tuple, seen.values)), seen.empty_records)
    if key not in memo:
        memo[key] = _symptom(baseline, name, page)
    found: Symptom | None = memo[key]
    return found


def findings(baseline: Baseline, reports: Sequence[PageReport]) -> list[Finding]:
    """A symptom counts if most pages have it, if it fails its page, or if most of its page has changed."""
    steady = [name for name in baseline.types if "." not in name and baseline.filled(name) == 1]
    mostly_changed = [2 * sum(name in each.symptoms for name in steady) > max(len(steady), 2) for each in reports]
    found = []
    for name in baseline.types:
        affected = [
            (each, is_mostly_changed)
            for each, is_mostly_changed in zip(reports, mostly_changed, strict=True)
            if name in each.symptoms
        ]
        if not affected:
            continue
        change = Counter(each.symptoms[name].change for each, _ in affected).most_common(1)[0][0]
        chances = sum(each.chances[name] for each, _ in affected)
        usual = baseline.filled(name)
        common = 2 * len(affected) > len(reports) and (change != "empty" or (1 - usual) ** chances < _CHANCE)
        fails = any(each.error and f" {name.partition('.')[0]}" in each.error for each, _ in affected)
        moved = any(each.symptoms[name].change == "moved" for each, _ in affected)
        if common or fails or moved or (usual == 1 and any(is_mostly_changed for _, is_mostly_changed in affected)):
            detail = next(each.symptoms[name].detail for each, _ in affected if each.symptoms[name].change == change)
            found.append(Finding(name, change, detail, tuple(each.page for each, _ in affected)))
    named = {page for finding in found for page in finding.pages}
    return found + [Finding("", "error", e.error, (e.page,)) for e in reports if e.error and e.page not in named]


def _symptom(baseline: Baseline, name: str, page: PageObservation) -> Symptom | None:
    """How one field on one page differs from the saved ones."""
    seen, olds = page.fields[name], [each for each in baseline.seen(name) if each.strings]
    if not olds or (not seen.values and "." in name):
        return None
    example = glimpse(olds[0].strings[0], QUOTED_LENGTH)
    if seen.filled <= _EMPTIED_SHARE * baseline.filled(name):
        if is_pagination(baseline, name) and pagination.next_link(page.index) is None:
            return None
        how = "went empty" if not seen.filled else "is empty in most records"
        return Symptom("empty", f"{how}; a saved page has {example}")
    if baseline.is_record(name):
        return None
    if 2 * len(seen.invalid) > len(seen.strings):
        return Symptom("kind", f"gives {glimpse(seen.invalid[0], QUOTED_LENGTH)}, which does not fit its type")
    if seen.parts < (least := min(old.parts for old in olds)):
        return Symptom("empty", f"has values from {seen.parts} of its branches, where the saved pages have {least}")
    location = baseline.location(name, seen) if all(each.parts == 1 for each in (seen, *olds)) else None
    saved = list(filter(None, (baseline.location(name, each) for each in olds)))
    if location and saved and all(is_next_label(old, location) for old in saved):
        return Symptom("moved", f"gives {glimpse(seen.strings[0], QUOTED_LENGTH)}, which is under the next label")
    settled = location is not None and any(_same_place(old, location) for old in saved)
    return _other_kind(seen, olds, settled) or (
        _moved(baseline, name, location, saved) if location and not settled else None
    )


def is_pagination(baseline: Baseline, name: str) -> bool:
    """Whether the field is a link to the next page, which the last page rightly lacks."""
    type_ = baseline.types[name]
    if not isinstance(type_, schema.Scalar) or "." in name or not type_.optional:
        return False
    own_kind = type_.name == "Link" and type_.kind == baseline.kind.schema.name
    return own_kind or any(seen.nodes == [pagination.next_link(seen.index)] for seen in baseline.seen(name))


def _same_place(old: Location, new: Location) -> bool:
    """Whether the value is still marked as it was. A place that nothing marks must have the same neighbours."""
    if old.label != new.label:
        return False
    if old.label or (old.is_heading and new.is_heading):
        return True
    if old.names and old.names <= new.names:
        return True
    return (
        old.names == new.names
        and old.path == new.path
        and old.outer_names == new.outer_names
        and old.sibling_position == new.sibling_position
    )


def _other_kind(seen: FieldObservation, olds: Sequence[FieldObservation], settled: bool) -> Symptom | None:
    if any(old.converted for old in olds):
        return None
    before = [text for old in olds for text in old.strings[:MAX_VALUES]]
    kinds = Counter(map(value_kind, before))
    shapes = set(map(text_shape, before))
    measures = len(set(before)) > 1 and len(shapes) == 1 and "9" in min(shapes) and "text" in kinds
    if measures and not any(c.isnumeric() for text in seen.strings[:MAX_VALUES] for c in text):
        was = f"where the saved pages have figures, as in {glimpse(before[0], QUOTED_LENGTH)}"
        return Symptom("kind", f"gives {glimpse(seen.strings[0], QUOTED_LENGTH)} {was}")
    # A book may be called 1984, so in its usual place a free text may be anything.
    if settled and len(seen.strings) <= 2 and any(kind in FREE_KINDS for kind in kinds):
        return None
    odd = [text for text in seen.strings[:MAX_VALUES] if not are_compatible(kinds, value_kind(text))]
    if 2 * len(odd) <= len(seen.strings[:MAX_VALUES]):
        return None
    was = f"{kinds.most_common(1)[0][0]}, such as {glimpse(before[0], QUOTED_LENGTH)}"
    return Symptom(
        "kind", f"gives {glimpse(odd[0], QUOTED_LENGTH)} ({value_kind(odd[0])}) where the saved pages have {was}"
    )


def _moved(baseline: Baseline, name: str, location: Location, saved: Iterable[Location]) -> Symptom | None:
    """The rule still finds a value of the right kind, but one that is another field's."""
    references = baseline.references(name, location.index)
    if not references:
        return None
    labels = [old.label for old in saved]
    known = frozenset().union(*map(words, labels)) | words(name.rpartition(".")[2])
    marked = any(each.location.names & location.names for each in references)
    if location.label and all(labels) and len(set(labels)) == 1 and not words(location.label) & known and not marked:
        return Symptom(
            "moved",
            f"gives {describe(location)}, but the saved values are labelled {glimpse(labels[0], QUOTED_LENGTH)}",
        )
    reference = max([p for p in references if p.same_item] or references, key=lambda each: each.score(location))
    score = reference.score(location)
    if (
        reference.same_item
        and value_overlap(reference.location.keys, location.keys) > weights.REPAIR_CONFIRMING_OVERLAP
    ):
        return None
    other = better_match(reference, location) if score < weights.DRIFT_SETTLED_SCORE else None
    if other and (
        other.label or other.names & location.names - reference.location.names or reference.same_item or location.column
    ):
        return Symptom("moved", f"gives {describe(location)}, which stands where a saved page has {describe(other)}")
    if location.column:
        return None
    try:
        best = locate(references, baseline.candidates(name, location.index, []))[0]
    except RepairRefused:
        if score < weights.REPAIR_UNRELATED_SCORE:
            return Symptom(
                "moved",
                f"gives {describe(location)}, which is nothing like {describe(reference.location)} or its place",
            )
        return None
    if (
        best.score > score + weights.DRIFT_MARGIN
        and value_overlap(best.location.keys, location.keys) < weights.REPAIR_CONFIRMING_OVERLAP
    ):
        return Symptom(
            "moved", f"gives {describe(location)}, but {describe(best.location)} is more like the saved value"
        )
    return None
