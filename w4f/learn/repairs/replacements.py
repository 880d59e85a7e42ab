"""New rules for one broken field. They are proposals: whether one holds is tested by the caller."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ...hel import nodes as n
from ...hel.diagnostics import Source
from ...hel.parser import parse_query
from ...hel.printer import show
from ...nsl.numbers import Numbers
from ...runtime.engines import Node
from .. import clicks
from ..induce.candidates import Goal
from ..induce.lists import list_paths
from ..induce.regexes import cuts
from ..induce.runner import Bench
from ..pages import repeats
from ..pages.page_index import Scope, Sheet
from ..pages.substrings import NUMBER, Piece, escaped, pieces
from ..pages.texts import squeezed
from ..propose import pagination
from .baselines import Baseline
from .definitions import Slot, ending, rewritten, written_tail
from .drift import is_pagination
from .locations import Spot
from .observations import Observation
from .similarity import MARGIN, SURE, Unsure, agreement, locate, ranked

_MOST_PAGES = 4
_MOST_GROUPS = 25
# A branch that finds nothing, for a field whose turn has not come yet.
NOWHERE = '.css(":not(*)")'


def _choosing_as(old: n.Step, text: str) -> str:
    """The path to a list, with the filter and the range of an old path's last step."""
    path = parse_query(Source(f"{text}.txt")).choice.chains[0].head
    assert isinstance(path, n.Path) and old.index
    *steps, last = path.steps
    both = n.And((last.filter, old.filter)) if last.filter and old.filter else last.filter or old.filter
    index = last.index if old.index.picks == (n.Range(0, None),) else old.index
    return show(replace(path, steps=(*steps, replace(last, filter=both, index=index)), value=None))


@dataclass
class Mender:
    """`broken` and `sound` are the new pages on which the field has changed, and those on which it has not."""

    baseline: Baseline
    source: Source
    slot: Slot
    broken: Sequence[Observation]
    sound: Sequence[Observation]

    @cached_property
    def _bench(self) -> Bench:
        pages = [*self.broken[: 2 * _MOST_PAGES], *self.sound[:_MOST_PAGES]]
        return Bench(tuple(page.sheet for page in pages), self.slot.context)

    def proposals(self) -> Iterator[Source]:
        """Specs that differ in this rule alone, best first. Raises `Unsure`."""
        if self.slot.field.where and self.slot.branches:
            raise Unsure("its WHERE chooses among the records, and a new rule could not be held to that")
        if self.slot.branches:
            return self._records() if self.baseline.is_list(self.slot.name) else self._record()
        return self._value()

    def _scopes(self, sheet: Sheet) -> list[Scope]:
        return [scope for scope in self._bench.scopes if scope.sheet is sheet]

    def _located(self, name: str) -> list[Spot]:
        """The field on each broken page on which it can be told for sure."""
        found, doubts = [], []
        for page in self.broken[:_MOST_PAGES]:
            if not (portraits := self.baseline.portraits(name, page.sheet)):
                raise Unsure("the saved pages do not show its value")
            items = [scope.node for scope in self._scopes(page.sheet)]
            try:
                found.append(locate(portraits, self.baseline.rivals(name, page.sheet, items)).spot)
            except Unsure as doubt:
                doubts.append(doubt)
        if len(doubts) > len(found) or not found:
            raise doubts[0] if doubts else Unsure("the record around it has changed")
        return found

    def _value(self) -> Iterator[Source]:
        name, choice = self.slot.name, self.slot.field.choice
        saved = next(seen for seen in self.baseline.seen(name) if seen.strings)
        old = ending(choice, saved.site and saved.site.start) or ending(choice)
        if any(seen.parts > 1 for seen in self.baseline.seen(name)):
            raise Unsure("it is put together from several places; name each branch to have it mended")
        if old is None and not any(isinstance(node, n.JsonLd) for node in n.walk(choice)):
            raise Unsure("it reads no value that could be looked for on a page")
        path, tail = old or (n.Path(value=n.Value("txt")), ())
        assert path.value is not None
        if path.value.name in ("numberOf", "getUrl"):
            raise Unsure("it reads no value that could be looked for on a page")
        many = any(step.many for step in path.steps) if old else self.baseline.is_list(name)
        if any(part.name == "json" for part in tail if isinstance(part, n.Operator)):
            raise Unsure("it reads JSON, whose new layout the saved values do not tell")
        if many and self._is_selective([seen.nodes for seen in self.baseline.seen(name)]):
            raise Unsure("it chooses among a list's items, and a new rule could not be held to that")
        value = show(path.value)
        if is_pagination(self.baseline, name):
            sheets = [page.sheet for page in (*self.broken, *self.sound)][: 2 * _MOST_PAGES]
            links = pagination.link_paths(sheets, {sheet: pagination.next_link(sheet) for sheet in sheets})
            rules, tails = [link + value for link in links], [written_tail(tail)]
        else:
            spots = self._located(name)
            rules, tails = self._rules(spots, value, many), list(self._tails(spots, value, written_tail(tail)))
        where = self.slot.field.where
        whole = n.Span(choice.span.start, (where or choice).span.end)
        plain = where is None and len(choice.chains) == 1 and choice.chains[0].head is path
        for text in tails:
            for rule in rules[:3]:
                if plain and text == written_tail(tail) and " | " not in rule:
                    yield rewritten(self.source, path.span, rule)
                else:
                    yield rewritten(self.source, whole, (f"( {rule} )" if text and " | " in rule else rule) + text)

    def _is_selective(self, lists: Sequence[Sequence[Node]]) -> bool:
        """Whether the saved lists leave out many of their items' like, as a filter or a range does."""
        choice = self.slot.field.choice
        paths = [chain.head for chain in choice.chains if isinstance(chain.head, n.Path)]
        steps = [step for path in paths for step in path.steps if step.many and step.index]
        if not self.slot.field.where and not any(
            s.filter or s.index and s.index.picks != (n.Range(0, None),) for s in steps
        ):
            return False
        for page, nodes in zip(self.baseline.pages, lists, strict=True):
            for level in repeats.levels({page.sheet.scope: list(dict.fromkeys(nodes))})[:1] if nodes else ():
                items = level[page.sheet.scope]
                if len(repeats.peers(page.sheet, items[0])) > len(items) + (1 if len(items) > 3 else 0):
                    return True
        return False

    def _rules(self, spots: Sequence[Spot], value: str, many: bool) -> list[str]:
        found = [(spot.sheet, spot.nodes) for spot in spots]
        found += [(page.sheet, page.fields[self.slot.name].nodes) for page in self.sound[:2]]
        wanted = [(sheet, node) for sheet, nodes in found for node in nodes]
        outer, _, name = self.slot.name.rpartition(".")
        siblings = (each for each in self.baseline.types if outer and each.rpartition(".")[0] == outer)
        shifting = any(0 < self.baseline.filled(each) < 1 for each in siblings)
        return clicks.exact_rules(self._bench, Goal(name, many, reading=value, shifting=shifting), wanted)

    def _tails(self, spots: Sequence[Spot], value: str, old: str) -> Iterator[str]:
        """The operators that might follow the new path: the old ones, or those that cut the value from a new text."""
        spot = spots[0]
        portraits = self.baseline.portraits(self.slot.name, spot.sheet)
        if value != ".txt":
            yield old
            return
        whole, cut = spot.sheet.text(spot.nodes[0]), ""
        if spot.inline_label and spot.inline_label != portraits[0].spot.inline_label:
            cut = rf", match /^{escaped(spot.inline_label)}\s*[:：](.+)/"
        elif portraits[0].same_item and not old and len(spot.nodes) == 1:
            inside = pieces(whole, squeezed(portraits[0].values[0]))[:1]
            if inside and (inside[0].before or inside[0].after):
                cut = "".join(f", {each.operator}" for each in cuts(inside)[:1])
        yield cut + old
        if old and not self.baseline.is_list(self.slot.name) and " ( " not in old:
            figures = list(NUMBER.finditer(whole))
            if len(figures) == 1 and all(NUMBER.fullmatch(each) for p in portraits for each in p.values[:5]):
                if re.fullmatch(NUMBER, whole):
                    yield ""
                yield from (
                    f", {each.operator}" for each in cuts([Piece(whole, *figures[0].span())], most=1, numbers=Numbers())
                )
            elif portraits[0].same_item and squeezed(whole) == squeezed(portraits[0].values[0]):
                yield ""

    def _leaves(self) -> list[str]:
        prefix = f"{self.slot.name}."
        names = (name for name in self.baseline.types if name.startswith(prefix) and not self.baseline.is_record(name))
        return [
            name
            for name in names
            if self.baseline.list_around(name) in (self.slot.name, self.baseline.list_around(self.slot.name))
        ]

    def _with_path(self, path: str) -> Source:
        if forked := self.slot.forked:
            return rewritten(self.source, forked[0].span, path)
        branches = []
        for branch in self.slot.branches:
            old = ending(branch.choice)
            if old is None or old[0].value is None or branch.name is None:
                raise Unsure("one of its fields reads no value that could be looked for on a page")
            heading = branch.name.text + (f": {show(branch.type)}" if branch.type else "")
            many = "[*]" if any(step.many for step in old[0].steps) else ""
            branches.append(f"{heading} = {NOWHERE}{many}{show(old[0].value)}{written_tail(old[1])}")
        return rewritten(self.source, self.slot.field.choice.span, f"{path} ( {' # '.join(branches)} )")

    def _record(self) -> Iterator[Source]:
        """A single record starts at what holds all of its fields that can be found."""
        found: dict[Sheet, Node] = {}
        doubt = Unsure("it has no field that could be looked for")
        for name in self._leaves():
            try:
                for spot in self._located(name):
                    for node in spot.nodes if not spot.column else ():
                        found[spot.sheet] = spot.sheet.common(found.get(spot.sheet, spot.sheet.element(node)), node)
            except Unsure as error:
                doubt = error
        if not found:
            raise doubt
        for rule in clicks.exact_rules(self._bench, Goal(self.slot.name, reading=".src"), list(found.items()))[:3]:
            if " | " not in rule:
                yield self._with_path(rule.removesuffix(".src"))

    def _records(self) -> Iterator[Source]:
        name = self.slot.name
        items: dict[Scope, list[Node]] = {}
        doubts = []
        for page in self.broken[:_MOST_PAGES]:
            for scope in self._scopes(page.sheet)[:3]:
                try:
                    items[scope] = self._items(scope)
                except Unsure as doubt:
                    doubts.append(doubt)
        if len(doubts) > len(items) or not items:
            raise doubts[0] if doubts else Unsure("the records around it are gone")
        step = None
        if self._is_selective([self.baseline.items(name, page) for page in self.baseline.pages]):
            step = self.slot.forked[0].steps[-1] if self.slot.forked else None
            if step is None or not step.many:
                raise Unsure("it chooses among a list's items, and a new rule could not be held to that")
        ends = {scope: nodes[:3] + nodes[3:][-1:] for scope, nodes in items.items()}
        for rule in list_paths(self._bench, name.rpartition(".")[2], ends)[:3]:
            yield self._with_path(rule.text if step is None else _choosing_as(step, rule.text))

    def _items(self, scope: Scope) -> list[Node]:
        """The like elements whose columns are most like the saved records' fields."""
        sheet = scope.sheet
        portraits = {name: own for name in self._leaves() if (own := self.baseline.portraits(name, sheet))}
        groups = sorted(repeats.groups(scope), key=lambda items: -sum(min(sheet.length(each), 200) for each in items))
        weighed = []
        for items in groups[:_MOST_GROUPS]:
            found = [ranked(own, self.baseline.rivals(name, sheet, items))[:1] for name, own in portraits.items()]
            # Two fields cannot both be told by one column.
            best = {
                (id(m.spot.nodes[0]), m.spot.reading): m
                for m in sorted((m for f in found for m in f), key=lambda m: m.points)
            }
            points = sum(max(match.points, 0) for match in best.values()) / max(len(portraits), 1)
            weighed.append((points, items, [key for match in best.values() for key in match.spot.keys]))
        weighed.sort(key=lambda each: -each[0])
        if not weighed or weighed[0][0] < SURE * 0.6:
            raise Unsure("no list on the page is enough like the saved records")
        points, items, keys = weighed[0]
        for other_points, others, other_keys in weighed[1:]:
            nested = Spot(sheet, items).overlaps(Spot(sheet, others)) or Spot(sheet, others).overlaps(
                Spot(sheet, items)
            )
            if points - other_points < MARGIN / 2 and not nested and agreement(keys, other_keys) < 0.5:
                raise Unsure("two lists on the page are equally like the saved records")
        return items
