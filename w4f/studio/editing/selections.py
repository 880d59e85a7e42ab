"""Regexes for a part of a text that the user has selected."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from ...learn import clicks
from ...learn.pages.page_index import PageIndex
from ...proof.glimpses import shorten
from ...runtime.engines import Node
from ...runtime.extract.regexes import TimedRegex
from ..draft import FieldEntry, Hit
from ..errors import Refusal
from ..trees import Tree
from .context import EditContext
from .fields import match_of, take_of

_OFFERS_PER_STYLE = 2
_AFTER_LABEL = r":\s*(.+)"


def selection_offsets(text: str, part: Sequence[int]) -> tuple[int, int] | None:
    """The offsets of a selection, unless it is all or nothing.

    The browser gives how many letters it skips and takes: its spaces are not those of `.txt`, but its letters are.
    """
    skipped, taken = part
    letters = [at for at, letter in enumerate(text) if not letter.isspace()]
    chosen = letters[skipped : skipped + taken]
    return (chosen[0], chosen[-1] + 1) if 0 < len(chosen) < len(letters) else None


def selectable_text(tree: Tree, entry: FieldEntry, hit: Hit) -> str:
    """The text in which the user selects. A label's value leaves out its colon, and may go on beyond it."""
    return tree.text(hit.node) if take_of(entry) == "text" else hit.text


def leading_label(tree: Tree, node: Node) -> str:
    """The label with which a text of HTML begins, with its colon. May be empty."""
    return clicks.leading_label(PageIndex.of(tree.page), node) if tree.page.format == "html" else ""


def after_label(label: str) -> str:
    """The regex for all that follows a label at the start of a text."""
    return "^" + re.escape(label.removesuffix(":")).replace("\\ ", " ") + _AFTER_LABEL


def has_other_label(entry: FieldEntry, text: str) -> bool:
    """Whether a field takes what follows a label, and this text lacks that label."""
    regex = match_of(entry)
    if regex is None or not (regex.pattern.startswith("^") and regex.pattern.endswith(_AFTER_LABEL)):
        return False
    return not TimedRegex(regex.pattern).first(text)


def offer_regexes(context: EditContext, entry: FieldEntry, node: Node, part: Sequence[int]) -> list[dict[str, Any]]:
    """The best regexes that go by context and by form, each with its matches in the field's other texts."""
    hit = context.hit_around(entry.names, node)
    text = selectable_text(context.tree, entry, hit) if hit else ""
    if not hit or not (span := selection_offsets(text, part)):
        raise Refusal("Select a part of the text, not all of it.")
    others = [each.text for page in context.trees for each in context.hits(entry.names, page)[:50] if each != hit]
    colon = 0 if hit.text.startswith(text) else len(text) - len(text[1:].lstrip())
    start, end = (max(0, at - colon) for at in span)
    cuts = clicks.matches(hit.text, start, end, others)
    if not cuts:
        raise Refusal("No regex finds just this part. You can still type one.")
    kept = [
        cut for way in (True, False) for cut in [each for each in cuts if each.by_context == way][:_OFFERS_PER_STYLE]
    ]
    return [
        {
            "pattern": cut.pattern,
            "how": "by what is around it" if cut.by_context else "by the text itself",
            "values": [
                (found := TimedRegex(cut.pattern).first(each)) and shorten(found, 30)
                for each in (hit.text, *others[:4])
            ],
        }
        for cut in cuts
        if cut in kept
    ]
