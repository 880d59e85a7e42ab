"""Writes replacement rules for one broken field. The caller tests whether they hold."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from ...hel import nodes as n
from ...hel.diagnostics import Source
from ...hel.parser import parse_query
from ...hel.printer import show
from ...nsl.numbers import Numbers
from ...runtime.engines import Node
from ..induce.candidates import Case, Goal
from ..induce.lists import list_paths
from ..induce.regexes import induce_regexes
from ..induce.runner import RuleRunner
from ..induce.search import rules_for
from ..pages import repeats
from ..pages.page_index import PageIndex, Scope
from ..pages.substrings import NUMBER, Substring
from ..pages.texts import without_spaces
from ..propose import pagination
from ..weights import repair as weights
from .baselines import Baseline
from .definitions import FieldDefinition, rewritten, value_path, written_tail
from .drift import is_pagination
from .literals import fits_one_item, item_names, prefix_regex
from .matching.locations import Location
from .matching.matches import Match, RepairRefused, locate, rank
from .matching.values import are_same_value
from .observations import PageObservation

_MAX_PAGES = 4
_MAX_GROUPS = 25
# So many items show what a list is like. A longer list may have one more, such as a header, that is no record.
_FEW_ITEMS = 3
# More text than this makes an item no likelier to be a record.
_FULL_ITEM_LENGTH = 200
# How many of the places that show the value are tried, and how many rules for each.
_MAX_PLACES = 3
_MAX_RULES = 3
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
class Replacer:
    """Writes replacements for one field.

    `broken` and `intact` are the new pages on which the field has changed, and those on which it has not.
    """

    baseline: Baseline
    source: Source
    definition: FieldDefinition
    broken: Sequence[PageObservation]
    intact: Sequence[PageObservation]

    @cached_property
    def _runner(self) -> RuleRunner:
        pages = [*self.broken[: 2 * _MAX_PAGES], *self.intact[:_MAX_PAGES]]
        return RuleRunner(tuple(page.index for page in pages), self.definition.context)

    def replacements(self) -> Iterator[Source]:
        """Specs that differ in this rule alone, best first. Raises `RepairRefused`."""
        if self.definition.field.where and self.definition.branches:
            raise RepairRefused("its WHERE chooses among the records, and a new rule could not be held to that")
        if self.definition.branches:
            return self._records() if self.baseline.is_list(self.definition.name) else self._record()
        return self._value()

    def _scopes(self, index: PageIndex) -> list[Scope]:
        return [scope for scope in self._runner.scopes if scope.index is index]

    def _located(self, name: str) -> list[list[Match]]:
        """For each broken page on which the field is found with confidence, the places that show its value."""
        found, refusals = [], []
        for page in self.broken[:_MAX_PAGES]:
            if not (references := self.baseline.references(name, page.index)):
                raise RepairRefused("the saved pages do not show its value")
            items = [scope.node for scope in self._scopes(page.index)]
            try:
                found.append(locate(references, self.baseline.candidates(name, page.index, items)))
            except RepairRefused as refused:
                refusals.append(refused)
        if len(refusals) > len(found) or not found:
            raise refusals[0] if refusals else RepairRefused("the record around it has changed")
        return found

    def _value(self) -> Iterator[Source]:
        name, choice = self.definition.name, self.definition.field.choice
        saved = next(seen for seen in self.baseline.seen(name) if seen.strings)
        old = value_path(choice, saved.site and saved.site.start) or value_path(choice)
        if any(seen.parts > 1 for seen in self.baseline.seen(name)):
            raise RepairRefused("it is put together from several places; name each branch to have it mended")
        if old is None and not any(isinstance(node, n.JsonLd) for node in n.walk(choice)):
            raise RepairRefused("it reads no value that could be looked for on a page")
        path, tail = old or (n.Path(value=n.Value("txt")), ())
        assert path.value is not None
        if path.value.name in ("numberOf", "getUrl"):
            raise RepairRefused("it reads no value that could be looked for on a page")
        many = any(step.many for step in path.steps) if old else self.baseline.is_list(name)
        if any(part.name == "json" for part in tail if isinstance(part, n.Operator)):
            raise RepairRefused("it reads JSON, whose new layout the saved values do not tell")
        if many and self._is_selective([seen.nodes for seen in self.baseline.seen(name)]):
            raise RepairRefused("it chooses among a list's items, and a new rule could not be held to that")
        value = show(path.value)
        if is_pagination(self.baseline, name):
            indexes = [page.index for page in (*self.broken, *self.intact)][: 2 * _MAX_PAGES]
            links = pagination.link_paths(indexes, {index: pagination.next_link(index) for index in indexes})
            rules, tails = [link + value for link in links], [written_tail(tail)]
        else:
            rules, match = self._general_rules(self._located(name), value, many)
            tails = list(self._tails(match, value, written_tail(tail)))
        where = self.definition.field.where
        whole = n.Span(choice.span.start, (where or choice).span.end)
        plain = where is None and len(choice.chains) == 1 and choice.chains[0].head is path
        for text in tails:
            for rule in rules[:_MAX_RULES]:
                if plain and text == written_tail(tail) and " | " not in rule:
                    yield rewritten(self.source, path.span, rule)
                else:
                    yield rewritten(self.source, whole, (f"( {rule} )" if text and " | " in rule else rule) + text)

    def _is_selective(self, lists: Sequence[Sequence[Node]]) -> bool:
        """Whether the saved lists leave out many of their similar items, as a filter or a range does."""
        choice = self.definition.field.choice
        paths = [chain.head for chain in choice.chains if isinstance(chain.head, n.Path)]
        steps = [step for path in paths for step in path.steps if step.many and step.index]
        if not self.definition.field.where and not any(
            s.filter or s.index and s.index.picks != (n.Range(0, None),) for s in steps
        ):
            return False
        for page, nodes in zip(self.baseline.pages, lists, strict=True):
            for level in repeats.item_levels({page.index.scope: list(dict.fromkeys(nodes))})[:1] if nodes else ():
                items = level[page.index.scope]
                if len(repeats.similar_siblings(page.index, items[0])) > len(items) + (
                    1 if len(items) > _FEW_ITEMS else 0
                ):
                    return True
        return False

    def _general_rules(self, found: Sequence[Sequence[Match]], value: str, many: bool) -> tuple[list[str], Match]:
        """The rules for the best place that has any which would hold for other items, and that place."""
        refusal = "no rule gives the value that was found"
        options = [
            (match, [places[min(at, len(places) - 1)].location for places in found])
            for at, match in enumerate(found[0][:_MAX_PLACES])
        ]
        # Of many like places that show the value, a selector can find only the first without counting.
        options.append((found[0][0], [places[0].location.first_alike() for places in found]))
        for match, locations in options if found[0][0].location.is_one_of_many else options[:-1]:
            references = self.baseline.references(self.definition.name, match.location.index)
            rules = self._rules(locations, value, many)
            general = (rule for rule in rules if not fits_one_item(rule, locations, references))
            if best := list(islice(general, _MAX_RULES)):
                return best, match
            if rules:
                refusal = f"the only rules for it, such as {rules[0]}, would fit this one item"
        raise RepairRefused(refusal)

    def _rules(self, locations: Sequence[Location], value: str, many: bool) -> list[str]:
        found = [(location.index, location.nodes) for location in locations]
        found += [(page.index, page.fields[self.definition.name].nodes) for page in self.intact[:2]]
        wanted = [(index, node) for index, nodes in found for node in nodes]
        outer, _, name = self.definition.name.rpartition(".")
        siblings = (each for each in self.baseline.types if outer and each.rpartition(".")[0] == outer)
        positions_shift = any(0 < self.baseline.filled(each) < 1 for each in siblings)
        return self._exact_rules(Goal(name, many, accessor=value, positions_shift=positions_shift), wanted)

    def _exact_rules(self, goal: Goal, wanted: Sequence[tuple[PageIndex, Node]]) -> list[str]:
        """Rules that give these nodes, and no others in their pages or records."""
        keys: dict[Scope, list[Node]] = defaultdict(list)
        for index, node in dict.fromkeys(wanted):
            if scope := self._runner.scope_of(index, node):
                keys[scope].append(goal.node_key(scope, node))
        cases = [Case(scope, tuple(own), data=item_names(scope.index)) for scope, own in keys.items()]
        rules = rules_for(self._runner, goal, cases, least=_MAX_RULES) if cases else []
        return [rule.text for rule in rules if not rule.remark]

    def _tails(self, match: Match, value: str, old: str) -> Iterator[str]:
        """The operators that might follow the new path: the old ones, or those that take the value from a new text."""
        location, reference = match.location, match.reference
        prefix = prefix_regex(location, reference) if value == ".txt" else None
        yield f", match /{prefix}/{old}" if prefix else old
        if value != ".txt" or not old or self.baseline.is_list(self.definition.name) or " ( " in old:
            return
        text = location.index.text(location.nodes[0])
        numbers = list(NUMBER.finditer(text))
        if len(numbers) == 1 and all(map(NUMBER.fullmatch, reference.values)):
            if NUMBER.fullmatch(text):
                yield ""
            for regex in induce_regexes([Substring(text, *numbers[0].span())], numbers=Numbers()):
                if not fits_one_item(f"html.txt, {regex.operator}", [location], [reference]):
                    yield f", {regex.operator}"
                    break
        elif reference.same_item and without_spaces(text) == without_spaces(reference.values[0]):
            yield ""

    def _leaves(self) -> list[str]:
        prefix = f"{self.definition.name}."
        names = (name for name in self.baseline.types if name.startswith(prefix) and not self.baseline.is_record(name))
        return [
            name
            for name in names
            if self.baseline.list_around(name)
            in (self.definition.name, self.baseline.list_around(self.definition.name))
        ]

    def _with_path(self, path: str) -> Source:
        if forked := self.definition.forked:
            return rewritten(self.source, forked[0].span, path)
        branches = []
        for branch in self.definition.branches:
            old = value_path(branch.choice)
            if old is None or old[0].value is None or branch.name is None:
                raise RepairRefused("one of its fields reads no value that could be looked for on a page")
            heading = branch.name.text + (f": {show(branch.type)}" if branch.type else "")
            many = "[*]" if any(step.many for step in old[0].steps) else ""
            branches.append(f"{heading} = {NOWHERE}{many}{show(old[0].value)}{written_tail(old[1])}")
        return rewritten(self.source, self.definition.field.choice.span, f"{path} ( {' # '.join(branches)} )")

    def _record(self) -> Iterator[Source]:
        """A single record starts at what holds all of its fields that can be found."""
        found: dict[PageIndex, Node] = {}
        refused = RepairRefused("it has no field that could be looked for")
        for name in self._leaves():
            try:
                for best, *_ in self._located(name):
                    index = best.location.index
                    for node in () if best.location.column else best.location.nodes:
                        found[index] = index.common_ancestor(found.get(index, index.element(node)), node)
            except RepairRefused as error:
                refused = error
        if not found:
            raise refused
        goal = Goal(self.definition.name, accessor=".src")
        for rule in self._exact_rules(goal, list(found.items()))[:_MAX_RULES]:
            if " | " not in rule:
                yield self._with_path(rule.removesuffix(".src"))

    def _records(self) -> Iterator[Source]:
        name = self.definition.name
        items: dict[Scope, list[Node]] = {}
        refusals = []
        for page in self.broken[:_MAX_PAGES]:
            for scope in self._scopes(page.index)[:_FEW_ITEMS]:
                try:
                    items[scope] = self._items(scope)
                except RepairRefused as refused:
                    refusals.append(refused)
        if len(refusals) > len(items) or not items:
            raise refusals[0] if refusals else RepairRefused("the records around it are gone")
        step = None
        if self._is_selective([self.baseline.items(name, page) for page in self.baseline.pages]):
            step = self.definition.forked[0].steps[-1] if self.definition.forked else None
            if step is None or not step.many:
                raise RepairRefused("it chooses among a list's items, and a new rule could not be held to that")
        ends = {scope: nodes[:_FEW_ITEMS] + nodes[_FEW_ITEMS:][-1:] for scope, nodes in items.items()}
        for rule in list_paths(self._runner, name.rpartition(".")[2], ends)[:_MAX_RULES]:
            yield self._with_path(rule.text if step is None else _choosing_as(step, rule.text))

    def _items(self, scope: Scope) -> list[Node]:
        """The similar elements whose columns are most like the saved records' fields."""
        index = scope.index
        references = {name: own for name in self._leaves() if (own := self.baseline.references(name, index))}
        groups = sorted(
            repeats.repeated_groups(scope),
            key=lambda items: -sum(min(index.length(each), _FULL_ITEM_LENGTH) for each in items),
        )
        weighed = []
        for items in groups[:_MAX_GROUPS]:
            found = [rank(own, self.baseline.candidates(name, index, items))[:1] for name, own in references.items()]
            # Two fields cannot both be told by one column.
            best = {
                (id(m.location.nodes[0]), m.location.accessor): m
                for m in sorted((m for f in found for m in f), key=lambda m: m.score)
            }
            score = sum(max(match.score - weights.REPAIR_UNRELATED_SCORE, 0) for match in best.values()) / max(
                len(references), 1
            )
            weighed.append((score, items, [key for match in best.values() for key in match.location.keys]))
        weighed.sort(key=lambda each: -each[0])
        if not weighed or weighed[0][0] < weights.REPAIR_MIN_RECORDS_EVIDENCE:
            raise RepairRefused("no list on the page is enough like the saved records")
        score, items, keys = weighed[0]
        for other_score, others, other_keys in weighed[1:]:
            one, other = Location(index, items), Location(index, others)
            nested = one.overlaps(other) or other.overlaps(one)
            if (
                score - other_score < weights.REPAIR_RECORDS_MARGIN
                and not nested
                and not are_same_value(keys, other_keys)
            ):
                raise RepairRefused("two lists on the page are equally like the saved records")
        return items
