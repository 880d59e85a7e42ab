"""A field on a saved page, as the reference by which the locations of a new page are scored."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from ....runtime.engines import Node
from ....runtime.extract import labels
from ....runtime.page import Page
from ...pages.page_index import PageIndex
from ...pages.texts import FREE_KINDS, QUALIFIERS, alphanumeric, with_synonyms, without_spaces, words
from ...weights import repair as weights
from .contents import attribute_of
from .features import (
    Features,
    class_overlap,
    compare,
    compare_lists,
    length_difference,
    rarity,
    title_likeness,
    word_overlap,
)
from .locations import Location
from .markup import class_counts, elements_by_class, words_of
from .values import (
    MIN_KEY,
    NEARLY_EQUAL,
    are_same_value,
    body_key,
    cognates,
    is_headline,
    is_mostly,
    key_similarity,
    metadata,
    value_overlap,
)

_MAX_COPIES = 8
# A value of fewer letters and digits may well be on a page by chance, and counts in proportion.
_DISTINCTIVE_LENGTH = 6
# A new text may lack this many letters of the saved one, as in `By`. If it lacks more, it is another value.
_MAX_LOST = 3
# Metadata that fits the saved value this much less than the best is about something else.
_METADATA_TOLERANCE = 0.15
# The shortlist looks at a value's element with two ancestors, and at the end of the text before it.
_NEAREST_ELEMENTS = 3
_LABEL_LENGTH = 40


def weighted(features: Features) -> float:
    """The log-odds that a location with these features is the field, against the field being absent."""
    return weights.REPAIR["bias"] + sum(weights.REPAIR[name] * value for name, value in features.items() if value)


@dataclass
class Reference:
    """A field on one saved page, to be compared with one new page. `others` gives the saved page's other locations."""

    name: str
    location: Location
    values: Sequence[str]
    new: PageIndex
    same_item: bool
    others: Callable[[], Iterable[Location]]

    @cached_property
    def name_words(self) -> frozenset[str]:
        """The words of the field's name, with their synonyms and the forms that the new page's language has."""
        own = words(self.name.rpartition(".")[2])
        # Too many things have a name for that word to stand in for `title`.
        synonyms = frozenset().union(*map(with_synonyms, own)) - {"name"}
        return own | synonyms | self.new.page.once(cognates, own)

    @cached_property
    def copies(self) -> list[Location]:
        """The other places where the saved page shows the same text, as an author is in a byline and in a box."""
        old = self.location
        if len(old.nodes) > 1 or attribute_of(old.accessor) or old.kind not in FREE_KINDS or old.column:
            return []
        return list(islice(_copies(old), _MAX_COPIES))

    @cached_property
    def is_emptied(self) -> bool:
        return self.location.is_emptied_on(self.new)

    def features(self, new: Location) -> Features:
        found = {
            **compare(self.location, new, self.name_words),
            **self._value_features(new),
            **self._copy_features(new),
            **self._foreign_features(new),
            **self._kept_features(new),
        }
        if self.name_words & (new.names | words(new.label or new.caption)):
            found["saved_text_under_field_name"] = found.get("saved_text_on_other_item", 0)
        if self.is_kept(new):
            found["entered_teaser"] = False
        elif found.get("entered_teaser"):
            found["saved_text_in_teaser"] = found.get("saved_text_on_other_item", 0)
        return found

    def rough_score(self, new: Location) -> float:
        """An estimate of `score` from the features that are quick to compute, for making a shortlist."""
        old, index, once = self.location, new.index, new.index.page.once
        nearest = list(islice(index.ancestors_or_self(index.element(new.nodes[0])), _NEAREST_ELEMENTS))
        known = self._known_words.intersection(word for each in nearest for word in once(words_of, each))
        before = new.before[0]
        return weighted(
            {
                **self._value_features(new),
                **self._kept_features(new),
                "related_label": bool(words(new.inline_label or before.text[-_LABEL_LENGTH:]) & self._label_words),
                "same_class_words": len(known) / max(len(old.names), len(known), 1),
                "both_h1": old.is_heading and any(index.dom.tag(each) == "h1" for each in nearest),
                "like_page_title": title_likeness(old, new),
                "same_tag": index.dom.tag(nearest[0]) in old.tags,
                "same_text_before": old.before[0].has_same_words(before),
                "same_text_after": old.after[0].has_same_words(new.after[0]),
                "same_neighbour_form": old.before[0].form == before.form,
                "same_shape": old.text_shape == new.text_shape,
                "length_differs": length_difference(old, new),
                "leading_digits_differ": abs(old.digit_share - new.digit_share),
                "template_text": self._template_share(new),
                **(compare_lists(old, new, self.name_words) if old.is_list else {}),
            }
        )

    def score(self, new: Location) -> float:
        return weighted(self.features(new))

    def rules_out(self, new: Location) -> bool:
        """Whether something speaks against a location so plainly that no likeness of place or form can outweigh it."""
        old, is_predicted = self.location, self.predicts(new) > NEARLY_EQUAL
        if is_predicted or (self.same_item and self.value_similarity(new)):
            return False
        if self.is_emptied:
            return True
        # The same item may have a new price. It has a new name only if a label or the metadata say so.
        if self.same_item and old.kind in FREE_KINDS and not old.column and not old.label == new.label != "":
            return True
        if _differ_in_number(old.label, new.label):
            return True
        said = words(new.label) | new.names
        if said & QUALIFIERS - self._known_words - old.outer_names:
            return True
        # What stands before a list may be the sub-heading of its first group, such as `For the sauce:`.
        if old.is_list and not old.label:
            return False
        return bool(words(new.label)) and not said & self._known_words

    def contradiction(self, new: Location) -> Location | None:
        """An element that showed the saved value and now shows another one than `new`, unless others confirm `new`."""
        has_saved_value = self.value_similarity(new) > 0
        if (has_saved_value and self.same_item) or self.location.label == new.label != "" or len(new.nodes) > 1:
            return None
        for successors in (self._successors([self.location]), [] if has_saved_value else self._echoes_of(new)):
            shown = [each for each in successors if each.keys[0]]
            if shown and not any(each.overlaps(new) or is_mostly(new.keys[0], each.keys[0]) for each in shown):
                return shown[0]
        return None

    def is_unconfirmed(self, new: Location) -> bool:
        """Whether a second place showed the saved value, and now neither one nor a label or metadata confirms `new`.

        A text in a list, such as a teaser or a breadcrumb, is no second place. Nor is one that stays the same when the
        value's own element changes.
        """
        old = self.location
        if self.value_similarity(new) or self.predicts(new) or old.label == new.label != "" or len(new.nodes) > 1:
            return False
        if self._echoes_of(new) != self._echoes:
            return False
        was_repeated = any(copy.classes and not copy.is_in_list for copy in self.copies)
        return was_repeated and not any(each.keys == new.keys and not each.is_in_list for each in _copies(new))

    def value_similarity(self, new: Location) -> float:
        """How far the location holds the saved value, from 0 to 1."""
        if len(new.keys) == len(self.location.keys) == 1:
            saved = (self.location.keys[0], self._value_keys[0])
            wholes = (key for key in saved if len(key) <= len(new.keys[0]) + _MAX_LOST)
            return max((key_similarity(key, new.keys[0]) for key in wholes), default=0.0)
        return max(value_overlap(keys, new.keys) for keys in {tuple(self.location.keys), self._value_keys})

    def predicts(self, new: Location) -> float:
        """How far the location holds what the new page's metadata says the value is, from 0 to 1."""
        return max((value_overlap(keys, new.keys) for keys in self._predictions), default=0.0)

    def _value_features(self, new: Location) -> Features:
        old, same = self.location, self.value_similarity(new)
        distinctive = min(sum(map(len, old.keys)) / _DISTINCTIVE_LENGTH, 1.0)
        found: Features = {}
        if self._predictions:
            agreeing = sum(are_same_value(keys, new.keys) for keys in self._predictions) / len(self._predictions)
            found["metadata_agrees"] = distinctive * self.predicts(new) ** 2 * (1 + agreeing) / 2
            found["metadata_disagrees"] = not agreeing and not same
        if self.same_item:
            found["saved_value"] = distinctive * same**2
        elif old.column or len(old.nodes) > 1:
            found["saved_items_on_other_item"] = same
        elif is_headline(old.index.page, old.keys[0]):
            found["saved_headline_on_other_item"] = same
        elif old.kind in FREE_KINDS:
            found["saved_text_on_other_item"] = distinctive * same**2
        if same and not self.same_item:
            # Metadata that has not changed with the item says no more than the saved value does.
            found["metadata_unchanged"] = found.get("metadata_agrees", 0)
        if same:
            exact = set(self._value_keys).intersection(new.keys)
            found["exactly_saved_value"] = distinctive * len(exact) / len({*self._value_keys, *new.keys})
        return found

    def _copy_features(self, new: Location) -> Features:
        """Evidence from the other places that showed the saved value."""
        if not self.copies or len(new.nodes) > 1:
            return {}
        old, key = self.location, new.keys[0]
        is_repeated = len(key) >= MIN_KEY and self.new.page.once(body_key).count(key) > 1
        echoes = [key_similarity(key, each.keys[0]) for each in self._echoes_of(new) if not each.overlaps(new)]
        return {
            "class_of_a_copy": max(class_overlap(copy, new) for copy in self.copies),
            "class_words_of_a_copy": max(word_overlap(copy, new) for copy in self.copies),
            "text_before_a_copy": any(copy.before[0].has_same_words(new.before[0]) for copy in self.copies),
            "h1_of_a_copy": new.is_heading and not old.is_heading and any(copy.is_heading for copy in self.copies),
            "still_repeated": is_repeated,
            "no_longer_repeated": not is_repeated,
            "copy_agrees": max(echoes, default=0.0),
            "copy_disagrees": bool(echoes) and not any(echoes),
        }

    def _kept_features(self, new: Location) -> Features:
        if self._kept is None:
            return {}
        differs = not new.overlaps(self._kept) and not key_similarity(new.keys[0], self._kept.keys[0])
        return {"element_kept": self.is_kept(new), "element_kept_elsewhere": differs}

    def is_kept(self, new: Location) -> bool:
        """Whether a location is the saved value's own element, which has only moved."""
        return self._kept is not None and new.keys == self._kept.keys and new.overlaps(self._kept)

    @cached_property
    def _kept(self) -> Location | None:
        """The saved value's own element, if the new page still has it: with its unique class, after the same words."""
        old = self.location
        if len(old.nodes) > 1 or old.column:
            return None
        kept = (each for each in self._successors([old]) if each.innermost_classes == old.innermost_classes)
        return next((each for each in kept if each.keys[0] and old.before[0].has_same_words(each.before[0])), None)

    def _foreign_features(self, new: Location) -> Features:
        """Evidence that a location is something else that the saved page had too, or that it is called otherwise."""
        old = self.location
        counts = old.index.page.once(class_counts)
        foreign = [rarity(counts[name]) for name in new.classes - self._own_classes if name in counts]
        rarest = min(sorted(old.innermost_classes & old.classes), key=counts.__getitem__, default=None)
        is_unmarked = rarest is not None and rarest not in new.classes
        return {
            "template_text": self._template_share(new),
            "class_of_something_else": max(foreign, default=0.0),
            "unrelated_class_words": bool(new.names) and not new.names & self._known_words,
            "class_lost_in_same_design": self._design_kept if is_unmarked else 0.0,
            "qualifier_around": bool(new.outer_names & QUALIFIERS - self._known_words - old.outer_names),
        }

    def _template_share(self, new: Location) -> float:
        """The share of a location's letters that the saved page has outside the value, whatever their digits."""
        wordings = [_wording(new.index, node) for node in new.text_nodes]
        known = sum(len(each) for each in wordings if each in self._template)
        return known / max(sum(map(len, wordings)), 1)

    @cached_property
    def _template(self) -> frozenset[str]:
        index = self.location.index
        own = {_wording(index, node) for each in (self.location, *self.copies) for node in each.text_nodes}
        value = "".join(filter(str.isalpha, self.location.keys[0]))
        return frozenset(each for each in index.page.once(_wordings) - own if each not in value)

    @cached_property
    def _value_keys(self) -> tuple[str, ...]:
        return tuple(map(alphanumeric, self.values))

    @cached_property
    def _known_words(self) -> frozenset[str]:
        """The words by which the field is known: those of its name, and of its labels and classes on the saved page."""
        old = self.location
        of_copies = (words(copy.label) | copy.names for copy in self.copies)
        return (self.name_words | words(old.label or old.before[0].text) | old.names).union(*of_copies)

    @cached_property
    def _label_words(self) -> frozenset[str]:
        return self.name_words.union(*(words(each.label) for each in (self.location, *self.copies)))

    @cached_property
    def _own_classes(self) -> frozenset[str]:
        return frozenset().union(*(each.classes for each in (self.location, *self.copies)))

    @cached_property
    def _design_kept(self) -> float:
        """The share of the classes around the saved value that the new page still uses."""
        classes, now = self.location.outer_classes, self.new.page.once(class_counts)
        return sum(name in now for name in classes) / max(len(classes), 1)

    def _echoes_of(self, new: Location) -> list[Location]:
        """What the places of the saved value's copies show now, as far as that bears on `new`."""
        # Where the value's own element has changed, what still shows the saved value is the site's, such as its logo.
        has_changed = self.is_kept(new) and not self.value_similarity(new)
        return [each for each in self._echoes if not (has_changed and self.value_similarity(each))]

    @cached_property
    def _echoes(self) -> list[Location]:
        return self._successors(self.copies)

    def _successors(self, saved: Sequence[Location]) -> list[Location]:
        """The elements of the new page that have a class which only one of these locations had on the saved page."""
        before, now = (index.page.once(elements_by_class) for index in (self.location.index, self.new))
        names = sorted(name for each in saved for name in each.classes if len(before.get(name, ())) == 1)
        return [Location(self.new, now[name], self.location.accessor) for name in names if len(now.get(name, ())) == 1]

    @cached_property
    def _predictions(self) -> list[list[str]]:
        """The new page's metadata, under each name that stated the field's value on the saved page."""
        before, now = (index.page.once(metadata) for index in (self.location.index, self.new))
        stated = (name for name, keys in before.items() if name in now and are_same_value(self._value_keys, keys))
        fits = {name: value_overlap(self._value_keys, before[name]) for name in stated}
        return [now[name] for name, fit in fits.items() if fit > max(fits.values()) - _METADATA_TOLERANCE]


def _copies(own: Location) -> Iterator[Location]:
    """The other places of a page's body that show a value's text, with little or nothing more."""
    index = own.index
    nodes = index.find(without_spaces(own.texts[0]), index.page.top)
    found = (Location(index, [node]) for node in nodes if index.is_in_body(node))
    return (each for each in found if key_similarity(each.keys[0], own.keys[0]) and not each.overlaps(own))


def _differ_in_number(one: str, other: str) -> bool:
    """Whether two labels have other numbers, as `ISBN-10` and `ISBN-13` do."""
    numbers = [re.findall(r"\d+", label) for label in (one, other)]
    return all(numbers) and numbers[0] != numbers[1]


def _wording(index: PageIndex, text: Node) -> str:
    return "".join(filter(str.isalpha, index.text(text))).casefold()


def _wordings(page: Page) -> frozenset[str]:
    index = PageIndex.of(page)
    return frozenset(_wording(index, text) for text in index.texts)


def is_next_label(old: Location, new: Location) -> bool:
    """Whether `new` is, or begins with, another label: that is what follows a label whose value is left out."""
    if new.keys[0] == old.keys[0] or attribute_of(old.accessor) or old.begins_with_label or old.inline_label:
        return False
    # A value may be put in a row's header, but then its old label does not stand before it.
    if not old.label or new.before[0].text != old.before[0].text:
        return False
    inline = labels.key(new.inline_label)
    known = inline in old.index.labelled or old.after[0].text.startswith(f"{inline}:")
    return new.begins_with_label or bool(inline and known)
