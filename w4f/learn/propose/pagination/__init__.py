"""Finds the link to a list's next page, and rules for it."""

from .links import candidates, has_numbered_pager, next_link, pages_by_age
from .rules import link_paths, next_field, proposed_fields

__all__ = [
    "candidates",
    "has_numbered_pager",
    "link_paths",
    "next_field",
    "next_link",
    "pages_by_age",
    "proposed_fields",
]
