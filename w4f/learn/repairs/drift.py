"""Whether a site has changed under a spec."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ...nsl import schema
from ...nsl.errors import glimpse
from ..pages.texts import FREE_KINDS, kind_of, outline, words
from ..propose import pagination
from .baselines import Baseline
from .locations import Spot
from .observations import Observation, Seen
from .similarity import MARGIN, SURE, Unsure, agreement, are_compatible, is_next_label, locate, shown

Change = Literal["empty", "kind", "moved", "error"]
# An optional field is said to have gone when it is absent so often that chance would do that less than this.
_CHANCE = 0.02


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
    change: Change
    detail: str


class Report(NamedTuple):
    """All that is kept of a new page: its symptoms, and how many chances each field had to show a value."""

    page: str
    symptoms: dict[str, Symptom]
    chances: dict[str, int]
    error: str | None


def examine(baseline: Baseline, page: Observation) -> Report:
    symptoms: dict[str, Symptom] = {}
    for name in page.fields:
        if not any(name.startswith(f"{outer}.") for outer in symptoms) and (found := _known(baseline, name, page)):
            symptoms[name] = found
    chances = {name: len(seen.values) for name, seen in page.fields.items()}
    return Report(page.sheet.page.name, symptoms, chances, page.error)


def _known(baseline: Baseline, name: str, page: Observation) -> Symptom | None:
    """Repair looks at a page again after each change to one rule, and the other fields are as they were."""
    seen, memo = page.fields[name], page.sheet.page.memo
    key = (_known, baseline, name, tuple(seen.nodes), tuple(map(tuple, seen.values)), seen.hollow)
    if key not in memo:
        memo[key] = _symptom(baseline, name, page)
    found: Symptom | None = memo[key]
    return found


def findings(baseline: Baseline, reports: Sequence[Report]) -> list[Finding]:
    """A symptom counts if most pages have it, if it fails its page, or if most of its page has changed."""
    steady = [name for name in baseline.types if "." not in name and baseline.filled(name) == 1]
    upset = [2 * sum(name in each.symptoms for name in steady) > max(len(steady), 2) for each in reports]
    found = []
    for name in baseline.types:
        sick = [(each, is_upset) for each, is_upset in zip(reports, upset, strict=True) if name in each.symptoms]
        if not sick:
            continue
        change = Counter(each.symptoms[name].change for each, _ in sick).most_common(1)[0][0]
        chances = sum(each.chances[name] for each, _ in sick)
        usual = baseline.filled(name)
        common = 2 * len(sick) > len(reports) and (change != "empty" or (1 - usual) ** chances < _CHANCE)
        fails = any(each.error and f" {name.partition('.')[0]}" in each.error for each, _ in sick)
        moved = any(each.symptoms[name].change == "moved" for each, _ in sick)
        if common or fails or moved or (usual == 1 and any(is_upset for _, is_upset in sick)):
            detail = next(each.symptoms[name].detail for each, _ in sick if each.symptoms[name].change == change)
            found.append(Finding(name, change, detail, tuple(each.page for each, _ in sick)))
    named = {page for finding in found for page in finding.pages}
    return found + [Finding("", "error", e.error, (e.page,)) for e in reports if e.error and e.page not in named]


def _symptom(baseline: Baseline, name: str, page: Observation) -> Symptom | None:
    """How one field on one page differs from the saved ones."""
    seen, olds = page.fields[name], [each for each in baseline.seen(name) if each.strings]
    if not olds or (not seen.values and "." in name):
        return None
    example = glimpse(olds[0].strings[0], 40)
    if seen.filled <= baseline.filled(name) / 4:
        if is_pagination(baseline, name) and pagination.next_link(page.sheet) is None:
            return None
        how = "went empty" if not seen.filled else "is empty in most records"
        return Symptom("empty", f"{how}; a saved page has {example}")
    if baseline.is_record(name):
        return None
    if 2 * len(seen.faults) > len(seen.strings):
        return Symptom("kind", f"gives {glimpse(seen.faults[0], 40)}, which does not fit its type")
    if seen.parts < (least := min(old.parts for old in olds)):
        return Symptom("empty", f"has values from {seen.parts} of its branches, where the saved pages have {least}")
    spot = baseline.spot(name, seen) if all(each.parts == 1 for each in (seen, *olds)) else None
    saved = list(filter(None, (baseline.spot(name, each) for each in olds)))
    if spot and saved and all(is_next_label(old, spot) for old in saved):
        return Symptom("moved", f"gives {glimpse(seen.strings[0], 40)}, which is under the next label")
    settled = spot is not None and any(_same_place(old, spot) for old in saved)
    return _other_kind(seen, olds, settled) or (_moved(baseline, name, spot, saved) if spot and not settled else None)


def is_pagination(baseline: Baseline, name: str) -> bool:
    """Whether the field is a link to the next page, which the last page rightly lacks."""
    type_ = baseline.types[name]
    if not isinstance(type_, schema.Scalar) or "." in name or not type_.optional:
        return False
    own_kind = type_.name == "Link" and type_.kind == baseline.kind.schema.name
    return own_kind or any(seen.nodes == [pagination.next_link(seen.sheet)] for seen in baseline.seen(name))


def _same_place(old: Spot, new: Spot) -> bool:
    """Whether the value is still marked as it was. A place that nothing marks must have the same neighbours."""
    if old.label != new.label:
        return False
    if old.label or (old.is_heading and new.is_heading):
        return True
    if old.names and old.names <= new.names:
        return True
    return (
        old.names == new.names and old.path == new.path and old.outer_names == new.outer_names and old.seat == new.seat
    )


def _other_kind(seen: Seen, olds: Sequence[Seen], settled: bool) -> Symptom | None:
    if any(old.converted for old in olds):
        return None
    before = [text for old in olds for text in old.strings[:200]]
    kinds = Counter(map(kind_of, before))
    outlines = set(map(outline, before))
    measures = len(set(before)) > 1 and len(outlines) == 1 and "9" in min(outlines) and "text" in kinds
    if measures and not any(c.isnumeric() for text in seen.strings[:200] for c in text):
        was = f"where the saved pages have figures, as in {glimpse(before[0], 40)}"
        return Symptom("kind", f"gives {glimpse(seen.strings[0], 40)} {was}")
    # A book may be called 1984, so in its usual place a free text may be anything.
    if settled and len(seen.strings) < 3 and any(kind in FREE_KINDS for kind in kinds):
        return None
    odd = [text for text in seen.strings[:200] if not are_compatible(kinds, kind_of(text))]
    if 2 * len(odd) <= len(seen.strings[:200]):
        return None
    was = f"{kinds.most_common(1)[0][0]}, such as {glimpse(before[0], 40)}"
    return Symptom("kind", f"gives {glimpse(odd[0], 40)} ({kind_of(odd[0])}) where the saved pages have {was}")


def _moved(baseline: Baseline, name: str, spot: Spot, saved: Iterable[Spot]) -> Symptom | None:
    """The rule still finds a value of the right kind, but one that is another field's."""
    portraits = baseline.portraits(name, spot.sheet)
    if not portraits:
        return None
    labels = [old.label for old in saved]
    known = frozenset().union(*map(words, labels)) | words(name.rpartition(".")[2])
    marked = any(each.spot.names & spot.names for each in portraits)
    if spot.label and all(labels) and len(set(labels)) == 1 and not words(spot.label) & known and not marked:
        return Symptom("moved", f"gives {shown(spot)}, but the saved values are labelled {glimpse(labels[0], 30)}")
    portrait = max([p for p in portraits if p.same_item] or portraits, key=lambda each: each.points(spot))
    points = portrait.points(spot)
    if portrait.same_item and agreement(portrait.spot.keys, spot.keys) > 0.8:
        return None
    other = portrait.owner(spot) if points < 2 * SURE else None
    if other and (other.label or other.names & spot.names - portrait.spot.names or portrait.same_item or spot.column):
        return Symptom("moved", f"gives {shown(spot)}, which stands where a saved page has {shown(other)}")
    if spot.column:
        return None
    try:
        best = locate(portraits, baseline.rivals(name, spot.sheet, []))
    except Unsure:
        if points < 0:
            return Symptom("moved", f"gives {shown(spot)}, which is nothing like {shown(portrait.spot)} or its place")
        return None
    if best.points > points + 2 * MARGIN and agreement(best.spot.keys, spot.keys) < 0.8:
        return Symptom("moved", f"gives {shown(spot)}, but {shown(best.spot)} is more like the saved value")
    return None
