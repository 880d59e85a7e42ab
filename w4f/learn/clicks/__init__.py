"""Learns rules for the nodes that a user has clicked. Pages must be tidy; results are HEL text, best first.

The search and its ranking are those of `induce`. These modules turn clicks into its examples.
"""

from . import json_queries
from .fields import field_rules, matches, next_page_rules
from .layout import are_alike, is_record, meant_item, wider_items
from .lists import RecordList, item_paths, list_rules, record_lists
from .marks import Click
from .names import list_name, plural_name, value_names
from .parts import are_two_parts, is_other_part
from .shown import SORT_KEYS, hides_text, look_alikes, shows_sort_key, text_key
from .templates import are_facts, are_sections
from .value_labels import is_surely_label, leading_label

__all__ = [
    "SORT_KEYS",
    "Click",
    "RecordList",
    "are_alike",
    "are_facts",
    "are_sections",
    "are_two_parts",
    "field_rules",
    "hides_text",
    "is_other_part",
    "is_record",
    "is_surely_label",
    "item_paths",
    "json_queries",
    "leading_label",
    "list_name",
    "list_rules",
    "look_alikes",
    "matches",
    "meant_item",
    "next_page_rules",
    "plural_name",
    "record_lists",
    "shows_sort_key",
    "text_key",
    "value_names",
    "wider_items",
]
