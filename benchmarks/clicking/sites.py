"""A person teaches each labelled field of a site, and corrects it until it is right on all pages."""

from __future__ import annotations

import html
import json
import random
from itertools import pairwise, permutations
from pathlib import Path
from typing import NamedTuple

from w4f.compiler.names import unused
from w4f.learn.pages.texts import is_truncated
from w4f.studio.draft import Names

from .sight import SEPARATORS, Sight, Target, letters
from .tab import Tab, default_button

MAX_CORRECTIONS = 4
# How many pages are open at the start, if the site has more.
_SAMPLES = 3
# An item of a list may have this many letters more than its label, whose author left out a number or a bullet.
_SPARE_LETTERS = 12

Labels = dict[Path, list[str]]


class FieldResult(NamedTuple):
    """How a field was taught. `corrections` is `None` if it never came right, and `steps` tell what was done.

    `pages` is the number of pages on which it was judged, and `unfound` of those whose label is on no element.
    `has_headings` tells that a list's label counts sub-headings as items. They may be found, and need not be.
    """

    site: str
    name: str
    corrections: int | None
    pages: int
    unfound: int
    has_headings: bool
    steps: list[str]

    def is_right_after(self, most: int) -> bool:
        return self.corrections is not None and self.corrections <= most


def labels_of(site: Path) -> dict[str, Labels]:
    """Each field's values in each page. A page that says nothing of a field is left out."""
    truth = json.loads((site / "truth.json").read_bytes())
    fields: dict[str, Labels] = {}
    for page in sorted(site.glob("*.htm*")):
        for name, value in truth[page.stem].items():
            texts = (html.unescape(text) for text in (value if isinstance(value, list) else [value]))
            fields.setdefault(name, {})[page] = [" ".join(text.split()).strip(SEPARATORS) for text in texts]
    return {name: labels for name, labels in fields.items() if len(labels) > 1 and any(labels.values())}


def teach_site(site: Path, seed: int, *, types_names: bool = True) -> list[FieldResult]:
    """Teaches the fields one after the other, in one spec. The seed also tells which pages are open at the start.

    The person types each field's name, which is a hint to the learner, or else keeps the name that is offered.
    """
    pages = sorted(site.glob("*.htm*"))
    pages = pages[seed % len(pages) :] + pages[: seed % len(pages)]
    tab = Tab(pages)
    sights = {page: Sight(tab.tree(page)) for page in pages}
    samples = pages[: min(_SAMPLES, len(pages) - 1)]
    results = []
    for name, labels in labels_of(site).items():
        for page in samples:
            tab.open(page)
        tab.close_all_but(samples)
        ordered = {page: labels[page] for page in pages if page in labels}
        lesson = _Lesson(tab, sights, ordered, random.Random(f"{site.name} {name} {seed}"))
        corrections = lesson.teach(samples, name if types_names else "")
        has_headings = lesson.is_list and any(any(map(sights[page].is_heading, own)) for page, own in labels.items())
        results.append(
            FieldResult(site.name, name, corrections, len(lesson.labels), lesson.unfound, has_headings, lesson.steps)
        )
    return results


class _Lesson:
    """The teaching of one field. All the labels judge it, but the person goes only by those of open pages."""

    def __init__(self, tab: Tab, sights: dict[Path, Sight], labels: Labels, chance: random.Random) -> None:
        self.tab = tab
        self.sights = sights
        self.chance = chance
        self.names: Names = ()
        self.place: tuple[str, ...] = ()
        self.steps: list[str] = []
        # Several labels that are no list are copies of one value in several places, of which any is right.
        lists = sum(self._is_list(page, values) for page, values in labels.items())
        self.is_list = 2 * lists > sum(len(values) > 1 for values in labels.values())
        self.labels = {page: values for page, values in labels.items() if self._is_found(page, values)}
        self.unfound = len(labels) - len(self.labels)
        if len(self.labels) < 2 or not any(self.labels.values()):
            self.labels = {}

    def teach(self, samples: list[Path], name: str) -> int | None:
        """The number of corrections. If no sample shows the value, the first page that does is opened."""
        showing = [page for page, values in self.labels.items() if values]
        if not showing:
            return None
        lists = (page for page in showing if page in samples and self._has_list(page))
        self.tab.open(start := next(lists, showing[0]))
        corrections = self._first_clicks(start, name)
        while corrections is not None and (wrong := next(filter(self._is_wrong, self.labels), None)):
            corrections = corrections + 1 if corrections < MAX_CORRECTIONS and self._correct(wrong) else None
        return corrections

    def _first_clicks(self, page: Path, name: str) -> int | None:
        """Clicks the value, or the first two. A default button that is not what was meant counts as a correction."""
        sight, values, seconds = self.sights[page], self.labels[page], []
        if self._has_list(page):
            first, seconds = self.chance.choice(self._pairs(page, values))
            target = Target(first)
        else:
            target = self.chance.choice(next(filter(None, map(sight.targets, values))))
        self.place = sight.place(target.node)
        card = self.tab.click(*target)
        corrections = self._note_default(default_button(card) is None and not card["within"])
        name = name or unused(card["takes"][card["take"]]["name"], self.tab.field_names)
        if not self._press("add", target, name=name, take=card["take"]):
            return None
        if seconds:
            second = self.chance.choice(seconds)
            how = (default_button(self.tab.click(second)) or {}).get("how")
            corrections += self._note_default(how in ("records", "list"))
            if not self._teach(Target(second), "records" if how == "records" else "list"):
                return None
        return corrections

    def _note_default(self, is_meant: bool) -> int:
        if is_meant:
            return 0
        self.steps.append("the default was not what was meant")
        return 1

    def _correct(self, page: Path) -> bool:
        """Corrects the first thing that is wrong in a page."""
        self.tab.open(page)
        sight, values, found = self.sights[page], self.labels[page], self.tab.results(page, self.names)
        self.steps.append(f"{page.name} gives {[text[:40] for *_, text in found]}")
        if self.is_list and (missed := self._missed(page)):
            return self._teach(self._choose(page, list(map(Target, sight.holders(missed[0])))), "add", "list")
        if self.is_list or not values:
            node = self._extra(page)[0]
            # A record that has no other value does not belong as a whole.
            (place, *_) = (position[:2] for each, position, _ in found if each == node)
            is_alone = sum(position[:2] == place for _, position, _ in found) == 1
            return self._press("teach", Target(node), names=self.names[:1] if is_alone else self.names, how="reject")
        target = self._choose(page, next(filter(None, map(sight.targets, values))))
        if all(node != target.node for node, *_ in found) or not target.part:
            is_done = self._teach(Target(target.node), "instead", "add")
            if not is_done or not target.part or not self._is_wrong(page):
                return is_done
        return self._press("part", target, names=self.names)

    def _choose(self, page: Path, targets: list[Target]) -> Target:
        """Where the page has the value in the place of the first click, the person goes there again."""
        same = [target for target in targets if self.sights[page].place(target.node) == self.place]
        return self.chance.choice(same or targets)

    def _teach(self, target: Target, *ways: str) -> bool:
        """Clicks a node with the field selected, and presses the first of these buttons that the card has."""
        self.tab.selected = self.names
        offered = {each["how"] for each in self.tab.click(*target)["teachings"] if tuple(each["names"]) == self.names}
        if (how := next(filter(offered.__contains__, ways), None)) is None:
            self.steps.append(f"the card of node {target.node} has no button for {' or '.join(ways)}")
            return False
        return self._press("teach", target, names=self.names, how=how)

    def _press(self, action: str, target: Target, **given: object) -> bool:
        is_done = self.tab.edit(action, node=target.node, part=target.part, **given)
        if is_done and self.tab.selected and given.get("how") != "reject":
            self.names = self.tab.selected
        rule = " ".join(self.tab.rule(self.names[0]).split()) if is_done else "refused"
        self.steps.append(f"{given.get('how', action)} at node {target.node}: {rule}")
        return is_done

    def _has_list(self, page: Path) -> bool:
        return self.is_list and self._is_list(page, self.labels[page])

    def _pairs(self, page: Path, values: list[str]) -> list[tuple[int, list[int]]]:
        """Each holder of a list's first value that the second follows in the same place, with the holders of that."""
        sight = self.sights[page]
        items = [value for value in dict.fromkeys(values) if not sight.is_heading(value)]
        shown = [holders for value in items if (holders := sight.holders(value))]
        for firsts, seconds in pairwise(shown):
            pairs = []
            for first in firsts:
                like = [
                    each
                    for each in seconds
                    if each not in sight.line(first) and sight.place(each) == sight.place(first)
                ]
                if like:
                    nearest = min(like, key=lambda each: abs(each - first))
                    nested = [each for each in like if nearest in sight.line(each) or each in sight.line(nearest)]
                    pairs.append((first, nested))
            if pairs:
                return pairs
        return []

    def _is_list(self, page: Path, values: list[str]) -> bool:
        """Whether these are several values that stand together, and not two spellings of one."""
        if len(values) == 2 and any(letters(one) in letters(other) for one, other in permutations(values)):
            return False
        return bool(self._pairs(page, values))

    def _is_found(self, page: Path, values: list[str]) -> bool:
        """Whether the page shows its label, or for a list at least half of its items."""
        sight = self.sights[page]
        if self.is_list:
            return 2 * sum(bool(sight.holders(value)) for value in values) >= len(values)
        return not values or any(map(sight.targets, values))

    def _is_wrong(self, page: Path) -> bool:
        if self.is_list:
            return bool(self._missed(page) or self._extra(page))
        texts = {letters(text) for *_, text in self.tab.results(page, self.names)} - {""}
        labels = self.labels[page]
        # Where a label is a text that the page cuts short, the full text is right too.
        starts = tuple(letters(label) for label in labels if is_truncated(label))
        is_found = not texts.isdisjoint(map(letters, labels)) or any(text.startswith(starts) for text in texts)
        return not is_found if labels else bool(texts)

    def _missed(self, page: Path) -> list[str]:
        """The labelled items that the page shows and the field lacks."""
        texts = [text for *_, text in self.tab.results(page, self.names)]
        sight = self.sights[page]
        shown = (value for value in self.labels[page] if sight.holders(value) and not sight.is_heading(value))
        return [value for value in shown if not any(_agrees(text, value) for text in texts)]

    def _extra(self, page: Path) -> list[int]:
        """The nodes of the values that match no label, unless the labels that are on no element account for them."""
        values, found = self.labels[page], self.tab.results(page, self.names)
        extra = [node for node, _, text in found if letters(text) and not any(_agrees(text, each) for each in values)]
        unshown = (value for value in values if not self.sights[page].holders(value))
        unmatched = sum(not any(_agrees(text, value) for *_, text in found) for value in unshown)
        return extra if len(extra) > unmatched else []


def _agrees(text: str, label: str) -> bool:
    return letters(label) in letters(text) and len(letters(text)) <= len(letters(label)) + _SPARE_LETTERS
