"""Finds, in each record, the node that corresponds to a clicked one, and judges rules by it.

Records often lack a part or have one more, as an old price or a badge. A rule that fits the clicked record may then
read the value's neighbour in another. Within one page, even generated and presentational classes tell the parts apart.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, takewhile
from math import ceil
from typing import NamedTuple, TypeAlias

from ...runtime.engines import Node
from ...runtime.extract import labels
from ..induce.candidates import Goal
from ..induce.conditions import link_folder
from ..induce.records import regions
from ..induce.runner import RuleResults, RuleRunner
from ..induce.search import LearnedRule
from ..pages.page_index import PageIndex, Scope
from ..pages.paths import icon_of
from ..pages.repeats import role_classes
from ..pages.texts import text_shape, words
from .marks import ScopedNodes, node_rules
from .shown import STRUCK_TAGS, broad_kind, has_shape, look_alikes, text_form, text_key
from .value_labels import label_of

# What is known of a node, each with its weight.
Traits: TypeAlias = dict[tuple[str, str], float]

_WEIGHTS = {
    "tag": 1.0,
    "class": 2.0,
    "outer tag": 0.5,
    "outer class": 1.0,
    "kind": 1.5,
    "shape": 1.0,
    "unit": 2.0,
    "text": 2.0,
    "link": 2.0,
    "label": 4.0,
    "icon": 4.0,
    "struck": 6.0,
}
_STRUCK_WORDS = words("old was previous original rrp msrp compare strike strikethrough through")
_COUNT = re.compile(r"\d[\d.,]*[kKM]? [^\W\d]+")
# Similarities that differ by less are equal, and a node that is less similar is not missed where a rule finds nothing.
_TIE, _MIN_SIMILARITY = 0.08, 0.45
# The cost of reading a wrong node, and of missing the right one: in any record, and in all. A wrong value shows less.
_WRONG_COSTS, _MISSED_COSTS = (6.0, 12.0), (2.0, 8.0)
_MAX_RECORDS, _MAX_NODES, _MAX_RULES = 60, 120, 40
# A text that stands so often in a page, as "Buy" does, is a trait of its place.
_MIN_REPEATS = 4


def aligned_rules(runner: RuleRunner, goal: Goal, clicked: ScopedNodes, rejected: ScopedNodes) -> list[LearnedRule]:
    """The rules for a field of records, ranked also by what they read in the records that were not clicked."""
    rules = node_rules(runner, goal, clicked, rejected)
    if any(_is_beside_others(scope, node) for scope, (node,) in clicked.items()):
        rules = [rule for rule in rules if rule.text != ".txt"] or rules
    others = [scope for scope in runner.scopes if scope not in clicked and scope not in rejected]
    if not rules or not others:
        return rules
    alignment = _Alignment(runner, goal, clicked, others[:: ceil(len(others) / _MAX_RECORDS)])

    def judged(some: Sequence[LearnedRule]) -> list[tuple[LearnedRule, _Faults]]:
        results = runner.run([rule.text for rule in some[:_MAX_RULES]], traced=True)
        faults = ((rule, alignment.faults(results[rule.text])) for rule in some if rule.text in results)
        costed = [(replace(rule, cost=rule.cost + alignment.cost(own)), own) for rule, own in faults]
        return sorted(costed, key=lambda each: each[0].cost)

    if not any(any(faults) for _, faults in judged(rules[:1])):
        return rules
    ranked = judged(rules)
    # The clicked record may be too plain to suggest the rule, so one in which the best fails becomes an example too.
    failed = (scope for scopes in ranked[0][1] for scope in scopes)
    if further := next(({scope: nodes} for scope in failed if (nodes := alignment.sure_node(scope))), None):
        known = {rule.text for rule in rules}
        ranked += judged(
            [each for each in node_rules(runner, goal, clicked | further, rejected) if each.text not in known]
        )
    return sorted((rule for rule, _ in ranked), key=lambda rule: rule.cost)


def _is_beside_others(scope: Scope, node: Node) -> bool:
    """Whether a text is in one of several elements of its record. All of another record's text may then be more."""
    parts = [] if scope.index.is_text(scope.node) else scope.index.dom.children(scope.node, None)
    return len(parts) > 1 and any(scope.index.contains(each, node) for each in parts)


class _Faults(NamedTuple):
    """The records in which a rule reads a wrong node, and those in which it misses the right one."""

    wrong: list[Scope]
    missed: list[Scope]


class _Alignment:
    """The nodes that may stand for the clicked ones in each other record, and whether one of them must be read."""

    def __init__(self, runner: RuleRunner, goal: Goal, clicked: ScopedNodes, others: list[Scope]) -> None:
        self.is_text = goal.accessor == ".txt"
        self.regions = regions([*clicked, *others], [scope.node for scope in runner.scopes])
        self.tags = {scope.index.dom.tag(node) for scope, (node,) in clicked.items()}
        self.nodes = {scope: self._nodes(scope) for scope in (*clicked, *others)}
        self.wanted: list[Traits] = []
        self.neighbours: list[Traits] = []
        for scope, (node,) in clicked.items():
            own = self._key(scope, node)
            self.wanted.append(self._traits(scope, own))
            apart = (each for each in self.nodes[scope] if not _overlap(scope.index, each, own))
            self.neighbours += (self._traits(scope, each) for each in apart)
        self.markup = {_markup(scope.index, node) for scope, (node,) in clicked.items()}
        self.is_price = all(broad_kind(scope.index.text(node)) == "price" for scope, (node,) in clicked.items())
        self.other_forms = self._other_forms(clicked)
        self.parts = {scope: {_markup(scope.index, node) for node in self.nodes[scope]} for scope in others}
        self.beside = {each for own in self.parts.values() if own & self.markup for each in own} - self.markup
        self.fits = {scope: self._fitting(scope) for scope in others}

    def faults(self, results: RuleResults) -> _Faults:
        found = _Faults([], [])
        for scope, (nodes, is_sure) in self.fits.items():
            if results[scope].nodes and results[scope].values:
                read = self._key(scope, results[scope].nodes[-1])
                is_astray = nodes is not None and not any(self._agree(scope, read, each) for each in nodes)
                if is_astray or self._is_other_part(scope, read):
                    found.wrong.append(scope)
            elif is_sure:
                found.missed.append(scope)
        return found

    def cost(self, faults: _Faults) -> float:
        pairs = zip(faults, (_WRONG_COSTS, _MISSED_COSTS), strict=True)
        return sum(first + whole * len(scopes) / len(self.fits) for scopes, (first, whole) in pairs if scopes)

    def sure_node(self, scope: Scope) -> list[Node]:
        """A record's node for the clicked one, if there is no doubt of it."""
        nodes, is_sure = self.fits[scope]
        return nodes if nodes and is_sure and len(nodes) == 1 else []

    def _is_other_part(self, scope: Scope, read: Node) -> bool:
        """Whether by its markup a text has the clicked part and more, or is another part in its place."""
        index = scope.index
        if self.is_text and self.is_price and _has_struck_part(index, read):
            return True
        if not self.is_text or not all(classes for _, classes in self.markup):
            return False
        if text_form(index.text(read)) in self.other_forms:
            return True
        if self.markup.isdisjoint(self.parts[scope]):
            return (own := _markup(index, read)) in self.beside and bool(own[1])
        children = [] if index.is_text(read) else index.dom.children(read, None)
        inside = {_markup(index, each) for each in children if index.length(each)}
        return len(inside) > 1 and not inside.isdisjoint(self.markup)

    def _other_forms(self, clicked: ScopedNodes) -> set[str]:
        """The forms that stand beside the clicked one in the same markup, if no label, icon or class names it."""
        has_sign = any(name in ("label", "icon") for traits in self.wanted for name, _ in traits)
        if has_sign or any(role_classes(scope.index, scope.index.element(node)) for scope, (node,) in clicked.items()):
            return set()
        own = {text_form(scope.index.text(node)) for scope, (node,) in clicked.items()}
        # A name or a sentence may have any form.
        if "text" in own:
            return set()
        forms = (
            {text_form(scope.index.text(node)) for node in nodes if _markup(scope.index, node) in self.markup}
            for scope, nodes in self.nodes.items()
        )
        return {form for each in forms if each & own for form in each} - own

    def _agree(self, scope: Scope, read: Node, fitting: Node) -> bool:
        """A text may have more markup in one record than in another."""
        return _overlap(scope.index, read, fitting) if self.is_text else read is fitting

    def _fitting(self, scope: Scope) -> tuple[list[Node] | None, bool]:
        """The nodes most like a clicked one, unless they are more like its neighbour. Too large a record has `None`."""
        nodes = self.nodes[scope]
        if len(nodes) >= _MAX_NODES:
            return None, False
        traits = {node: self._traits(scope, node) for node in nodes}
        scores = {node: _best_similarity(own, self.wanted) for node, own in traits.items()}
        best = max(scores.values(), default=0.0)
        rivals = {node: _best_similarity(traits[node], self.neighbours) for node in nodes if scores[node] > best - _TIE}
        fitting = [node for node, rival in rivals.items() if scores[node] > rival - _TIE]
        return fitting, best >= _MIN_SIMILARITY and any(scores[node] > rivals[node] + _TIE for node in fitting)

    def _key(self, scope: Scope, node: Node) -> Node:
        return text_key(scope.index.page, node) if self.is_text else node

    def _nodes(self, scope: Scope) -> list[Node]:
        """What a rule could read in a record: each text, or each element of the clicked kind."""
        index = scope.index
        inside = (each for top in self.regions[scope.node] for each in index.nodes[index.number[top] : index.end(top)])
        usable = (each for each in inside if (index.length(each) if self.is_text else index.dom.tag(each) in self.tags))
        return list(dict.fromkeys(self._key(scope, each) for each in islice(usable, 4 * _MAX_NODES)))[:_MAX_NODES]

    def _traits(self, scope: Scope, node: Node) -> Traits:
        index, top = scope.index, scope.index.dom.parent(scope.node)
        own = look_alikes(index.page, node) if self.is_text and index.length(node) else [node]
        line = takewhile(lambda each: each is not top and each is not scope.node, index.ancestors_or_self(node))
        found = [trait for each in line for trait in _markup_traits(index, each, "" if each in own else "outer ")]
        if self.is_text:
            found += _text_traits(index, node)
        return {trait: _WEIGHTS[trait[0]] for trait in found}


def _markup(index: PageIndex, node: Node) -> tuple[str, str]:
    """The tag and the classes of the innermost element that shows a node's text."""
    elements = [each for each in look_alikes(index.page, node) if not index.is_text(each)] or [index.element(node)]
    return index.dom.tag(elements[0]), index.dom.attr(elements[0], "class") or ""


def _markup_traits(index: PageIndex, node: Node, where: str) -> Iterator[tuple[str, str]]:
    if index.is_text(node):
        return
    tag, names = index.dom.tag(node), " ".join(index.dom.attr(node, each) or "" for each in ("class", "itemprop"))
    yield f"{where}tag", tag
    yield from ((f"{where}class", name) for name in names.split())
    if tag == "a" and (folder := link_folder(index, node)):
        yield "link", folder
    if tag in STRUCK_TAGS or words(names) & _STRUCK_WORDS:
        yield "struck", ""


def _has_struck_part(index: PageIndex, node: Node) -> bool:
    """Whether some of a text is struck through, as an old price is before the new one."""
    parts = [] if index.is_text(node) else index.elements(node)[:_MAX_NODES]
    inner = (each for each in parts if 0 < index.length(each) < index.length(node))
    return any(("struck", "") in _markup_traits(index, each, "") for each in inner)


def _text_traits(index: PageIndex, node: Node) -> Iterator[tuple[str, str]]:
    text = index.text(node)
    yield "kind", broad_kind(text)
    if has_shape(text):
        yield "shape", text_shape(text)
        yield from (("unit", word) for word in words(text) if _COUNT.fullmatch(text))
    elif len(index.labelled.get(labels.key(text), ())) >= _MIN_REPEATS:
        yield "text", text
    if not role_classes(index, element := index.element(node)) and (icon := icon_of(index, element)) is not None:
        yield "icon", index.dom.attr(icon, "class") or ""
    if label := label_of(index, node, in_record=True):
        yield "label", " ".join(sorted(words(label)))


def _best_similarity(traits: Traits, others: Sequence[Traits]) -> float:
    """The greatest share of their weight that these traits have in common with any of the others."""
    shares = (
        sum(traits[each] for each in traits.keys() & other.keys()) / (sum((traits | other).values()) or 1)
        for other in others
    )
    return max(shares, default=0.0)


def _overlap(index: PageIndex, one: Node, other: Node) -> bool:
    return index.contains(one, other) or index.contains(other, one)
