"""The features by which two locations are compared. Each is between 0 and 1, and has a weight in `weights.REPAIR`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from math import log2
from typing import TypeAlias

from ....runtime.page import Page
from ...pages.texts import FREE_KINDS, alphanumeric, words
from .contents import attribute_of
from .locations import Location, Neighbour
from .markup import class_counts, word_counts
from .values import are_compatible, title_words

Features: TypeAlias = dict[str, float]

# Added to both sides of a ratio, so that a few characters or nodes more make little difference to a short value.
_LENGTH_SMOOTHING = 8
# Sizes that differ by this many doublings are as different as they can be.
_MAX_DOUBLINGS = 4
# A value that shares this much with its page's title is the item's name.
_MIN_TITLE_LIKENESS = 0.4


def compare(old: Location, new: Location, name: frozenset[str]) -> Features:
    """How a location on a new page compares with one on a saved page, apart from the values themselves.

    `name` has the words that name the field.
    """
    found = {
        **_labels(old, new, name),
        **_form(old, new),
        **_markup(old, new, name),
        **_surroundings(old, new),
        **(compare_lists(old, new, name) if old.is_list else _position(old, new)),
    }
    if found.get("same_sibling_position"):
        # A position says more where the kind of value confirms it, or where every record does.
        found["specific_kind_in_same_position"] = found.get("same_specific_kind", 0)
        found["column_in_same_position"] = old.column
    return found


def _labels(old: Location, new: Location, name: frozenset[str]) -> Features:
    if new.label:
        if new.label == (old.label or old.before[0].text):
            return {"same_label": 1, "label_detached": old.is_paired and not new.is_paired}
        own = words(new.label)
        shared = own & (name | (words(old.label) or old.names))
        if shared:
            return {"related_label": (1 + len(shared) / len(own)) / 2, "label_is_field_name": own <= name}
        return {"list_under_other_label": 1} if old.is_list else {"unrelated_label": 1}
    if old.label:
        return {"label_as_plain_text": 1} if new.before[0].text == old.label else {"label_lost": 1}
    if new.caption and new.caption == old.caption:
        return {"same_caption": 1}
    # A caption may be the page's data, so another one counts only if the saved page had it elsewhere.
    is_other = bool(old.caption) and new.caption in old.index.labelled and not old.column
    return {"other_caption": is_other and not name & (new.names | words(new.caption))}


def _form(old: Location, new: Location) -> Features:
    fitting = sum(count for kind, count in new.kinds.items() if are_compatible(old.kinds, kind)) / new.kinds.total()
    if old.kind not in FREE_KINDS:
        return {"same_specific_kind": fitting, "other_kind": 1 - fitting}
    shape = old.text_shape or ""
    same_wording = "9" in shape and old.wording == new.wording != ""
    is_measure = old.digit_share == 1 or shape.count("9") > 1
    return {
        "other_kind": 1 - fitting,
        "same_shape": shape == new.text_shape and shape not in ("", "a"),
        "same_wording": same_wording,
        "same_phrase": same_wording and len(words(old.texts[0])) > 1,
        "digits_lost": is_measure and not new.has_digits,
        "digits_gained": new.has_digits and not old.has_digits,
        "letters_lost": bool(old.wording) and not new.wording,
        "in_brackets": old.texts[0][:1].isalnum() and new.texts[0][:1] in ("(", "["),
        "length_differs": length_difference(old, new),
        "like_page_title": title_likeness(old, new),
        "capitals_differ": abs(old.capital_share - new.capital_share),
        "leading_digits_differ": abs(old.digit_share - new.digit_share),
        "more_text_nodes": _doublings(old.text_count, max(old.text_count, new.text_count)),
    }


def _markup(old: Location, new: Location, name: frozenset[str]) -> Features:
    same_link_text = attribute_of(old.accessor) and _link_text(old) == _link_text(new) != ""
    is_retagged = not (old.is_heading and new.is_heading) and old.is_headline and new.is_headline
    return {
        "same_class": class_overlap(old, new),
        "same_outer_classes": _overlap(old, new, old.outer_classes, new.outer_classes, class_counts),
        "same_class_words": word_overlap(old, new),
        "same_outer_words": _overlap(old, new, old.names | old.outer_names, new.names | new.outer_names, word_counts),
        "field_name_in_class": bool(name & new.names),
        "field_name_around": bool(name & new.outer_names) and not name & new.names,
        "same_tag": bool(old.tags & new.tags),
        "same_path": old.path == new.path,
        "same_link_folder": old.target == new.target is not None,
        "same_link_text": bool(same_link_text),
        "both_h1": old.is_heading and new.is_heading,
        "headline_changed_tag": is_retagged,
        "h1_lost": old.is_heading and not new.is_heading and not is_retagged,
        "h1_gained": new.is_heading and not old.is_heading and not is_retagged,
        "entered_logo": new.is_logo and not old.is_logo,
        "subheading_gained": new.is_subheading and not (old.is_subheading or old.is_heading),
        "entered_boilerplate": new.is_in_boilerplate and not old.is_in_boilerplate,
    }


def _surroundings(old: Location, new: Location) -> Features:
    return {
        "same_text_before": old.before[0].has_same_words(new.before[0]),
        "same_text_after": old.after[0].has_same_words(new.after[0]),
        "same_second_neighbours": sum(a[1].has_same_words(b[1]) for a, b in _sides(old, new)) / 2,
        "same_neighbour_form": sum(a[0].form == b[0].form for a, b in _sides(old, new)) / 2,
        "distance_from_h1_differs": _distance_change(old, new),
    }


def _position(old: Location, new: Location) -> Features:
    """Features of a single value or a column."""
    # Of two prices side by side one may be gone, and the position then does not tell which.
    is_ambiguous = old.kind not in FREE_KINDS and old.same_kind_neighbours != new.same_kind_neighbours
    return {
        "same_sibling_position": old.sibling_position[:1] == new.sibling_position[:1] and not is_ambiguous,
        "similar_neighbour_changed": is_ambiguous,
        "same_section": _jaccard(old.section, new.section),
        "one_of_many": not old.column and new.is_one_of_many,
        "entered_teaser": not old.column and new.is_in_teaser and not old.is_in_teaser,
        "entered_list": not old.column and not new.label and new.is_in_list and not old.is_in_list,
    }


def compare_lists(old: Location, new: Location, name: frozenset[str]) -> Features:
    return {
        "same_list_heading": max((_jaccard(a, b) for a in old.headings for b in new.headings), default=0.0),
        "field_name_in_heading": any(name & each for each in new.headings),
        "heading_is_field_name": any(frozenset() < each <= name for each in new.headings),
        "items_link_to_same_folder": old.target == new.target is not None,
        "items_lead_with_digits": min(old.digit_share, new.digit_share),
        "items_became_labels": max(new.label_share - old.label_share, 0),
        "item_count_differs": _doublings(len(old.nodes), len(new.nodes)),
        "part_of_a_list": new.is_partial and not old.is_partial,
        "parts_of_items": max(old.share_of_items - new.share_of_items, 0),
        "mixed_containers": new.has_mixed_containers and not old.has_mixed_containers,
        "last_lengths_differ": max(length_difference(old, new.end) - length_difference(old, new), 0),
        "last_digits_lost": max(min(old.digit_share, new.digit_share) - new.end.digit_share, 0),
        "same_vocabulary": _jaccard(old.vocabulary, new.vocabulary) ** 0.5,
    }


def length_difference(old: Location, new: Location) -> float:
    return _doublings(old.length + _LENGTH_SMOOTHING, new.length + _LENGTH_SMOOTHING)


def title_likeness(old: Location, new: Location) -> float:
    """How far a text is worded as its page's title is, if the saved value was."""
    if len(old.nodes) > 1 or _share_of_title(old) < _MIN_TITLE_LIKENESS:
        return 0.0
    return _share_of_title(new) ** 2


def _share_of_title(location: Location) -> float:
    return _jaccard(location.vocabulary, location.index.page.once(title_words))


def class_overlap(old: Location, new: Location) -> float:
    """How far the values' own elements have the very same classes and ids."""
    return _overlap(old, new, old.classes, new.classes, class_counts)


def word_overlap(old: Location, new: Location) -> float:
    """How far the classes and ids of the values' own elements are made of the same words."""
    return _overlap(old, new, old.names, new.names, word_counts)


def rarity(count: int) -> float:
    """1 for a name that up to three kinds of element have, and less for a more common one, which says less."""
    return 1 / max(log2(1 + count) - 1, 1)


def _overlap(
    old: Location, new: Location, one: frozenset[str], other: frozenset[str], counts: Callable[[Page], Counter[str]]
) -> float:
    """The mean of how rare the shared names are and of their share among all names."""
    if not (shared := one & other):
        return 0.0
    before, after = old.index.page.once(counts), new.index.page.once(counts)
    weights = {name: rarity(max(before[name], after[name])) for name in sorted(one | other)}
    weight = sum(weights[name] for name in sorted(shared))
    return min(weight, 1.0) * (1 + weight / sum(weights.values())) / 2


def _sides(old: Location, new: Location) -> list[tuple[tuple[Neighbour, ...], tuple[Neighbour, ...]]]:
    return [(old.before, new.before), (old.after, new.after)]


def _distance_change(old: Location, new: Location) -> float:
    if old.distance_from_h1 is None or new.distance_from_h1 is None or old.column:
        return 0.0
    return _doublings(old.distance_from_h1 + _LENGTH_SMOOTHING, new.distance_from_h1 + _LENGTH_SMOOTHING)


def _doublings(one: float, other: float) -> float:
    return min(abs(log2(one / other)) / _MAX_DOUBLINGS, 1.0)


def _jaccard(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / len(one | other) if one and other else 0.0


def _link_text(location: Location) -> str:
    return alphanumeric(location.index.text(location.nodes[0]))
