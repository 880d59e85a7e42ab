"""What the card and the side panel offer for a value: the ways to take it, and the types that can read it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from ...compiler.checker import locales
from ...learn import clicks
from ...learn.induce.induction import NOTATIONS
from ...learn.pages.page_index import PageIndex
from ...learn.pages.texts import words
from ...learn.propose import pagination
from ...learn.propose.value_types import ANY, TypeChooser
from ...proof.glimpses import shorten
from ...runtime.engines import TEXT, Node
from ...runtime.extract.labels import COLONS
from ..draft import FieldEntry, Hit, Names
from ..trees import JsonTree, Tree
from . import fields, json_examples, selections, takes
from .context import EditContext

_MAX_VALUE = 200
# No number, date or address is longer, and so many texts of a field are enough to know its type.
_MAX_TYPED_LENGTH, _MAX_TYPED_TEXTS = 2000, 1000
# How many of a field's nodes are searched for a text that is cut short.
_MAX_SEARCHED = 50
_WRITTEN_TYPE = re.compile(r'(\w+)(?:\("(.*)"\))?')


def for_node(context: EditContext, node: Node, within: Names, part: str) -> dict[str, Any]:
    """The card's takes, each with its value and a free name, and its default take and type.

    `part` is the selected text, if any.
    """
    tree = context.tree
    offers: dict[str, dict[str, Any]] = {}
    full_text = takes.full_text_take(tree, node)
    for take in takes.offered(tree, node):
        value = takes.read(tree, takes.source_node(tree, node, take), take)
        if take == "text" and _follows_label(tree, node, value):
            value = value[1:].lstrip()
        text = part if part and take in takes.TEXTS else value
        offers[take] = {
            "name": fields.name_for(tree, node, take, context.siblings(within), in_record=bool(within)),
            "value": shorten(value, _MAX_VALUE),
            "types": types_reading(context, [text]) if takes.type_for(take).name == "str" and text else [],
        }
        if take in takes.TEXTS and not part:
            offers[take]["unlabelled"] = _unlabelled(context, node, value, bool(within))
    card = {"takes": offers, "take": takes.default_take(tree, node), "fullText": full_text, "type": "str"}
    if isinstance(tree, JsonTree):
        card["noField"] = json_examples.why_no_field(node)
        if own := json_examples.own_type(tree, node):
            card["type"] = own
            types = ["int", "Decimal"] if own == "int" else [own]
            offers["text"]["types"] = [{"type": each, "detail": None} for each in types]
    return card


def _unlabelled(context: EditContext, node: Node, text: str, in_record: bool) -> dict[str, Any] | None:
    """What the card offers for a text such as "Weight: 2 kg" without its label, and whether that is the default."""
    label = selections.leading_label(context.tree, node)
    if not label or not text.startswith(label):
        return None
    value = text.removeprefix(label).strip()
    return {
        "label": label,
        "value": shorten(value, _MAX_VALUE),
        "types": types_reading(context, [value]),
        "default": clicks.is_surely_label(PageIndex.of(context.tree.page), node, label, in_record=in_record),
    }


def _follows_label(tree: Tree, node: Node, text: str) -> bool:
    """Whether a loose text begins with the colon of the label before it, which `after` leaves out."""
    return tree.page.format == "html" and tree.page.dom.tag(node) == TEXT and text.startswith(COLONS)


def is_next_link(tree: Tree, node: Node) -> bool:
    """Whether a node is what leads to the next page, as far as the page itself says."""
    page = tree.page
    if isinstance(tree, JsonTree):
        return bool(takes.address_at(tree, node)) and any("next" in words(str(key)) for key in tree.json_path(node))
    link = fields.clickable(tree, node) if page.format == "html" else takes.source_node(tree, node, "link")
    if link is None or not (address := page.dom.attr(link, "href")):
        return False
    if page.format == "xml":
        return page.dom.attr(link, "rel") == "next"
    best = pagination.next_link(PageIndex.of(page))
    return best is not None and page.dom.attr(best, "href") == address


def for_field(context: EditContext, entry: FieldEntry, hits: Sequence[Hit], texts: Sequence[str]) -> dict[str, Any]:
    """The side panel's takes, the attribute that has a shortened text in full, and the types that read all `texts`."""
    take = fields.take_of(entry)
    offered = takes.offered(context.tree, hits[0].node) if hits and take else []
    is_whole_text = take in takes.TEXTS and not entry.tail
    full_texts = (takes.full_text_take(context.tree, hit.node) for hit in hits[:_MAX_SEARCHED] if is_whole_text)
    is_text = fields.leaf_type(entry.field.type).name == "str"
    return {
        "take": take,
        "takes": list(dict.fromkeys([*offered, *filter(None, [take])])),
        "fullText": next(filter(None, full_texts), None),
        "types": types_reading(context, texts) if is_text else [],
    }


def types_reading(context: EditContext, texts: Sequence[str]) -> list[dict[str, str | None]]:
    """The types other than text that read all the texts and lose nothing by it; for prices, `Decimal` as well."""
    texts = texts[:_MAX_TYPED_TEXTS]
    if not texts or max(map(len, texts)) > _MAX_TYPED_LENGTH:
        return []
    if all(text.startswith(("http://", "https://")) for text in texts):
        return [{"type": "Url", "detail": None}]
    if {*texts} <= {"true", "false"}:
        return [{"type": "bool", "detail": None}]
    locale = context.draft.locale
    own = locale or _page_language(context)
    # 1.250 has decimals, unless the locale or the page's language says otherwise, or another text cannot be read so.
    for notations in ([own or "en"], NOTATIONS):
        best = TypeChooser(locale, notations).choose(texts, ANY)
        if not best or best == "str":
            continue
        if not best.startswith("Money"):
            return [_type_offer(best)]
        # Where nothing tells the language, a price of 1.299 has a mark for thousands.
        money = _type_offer((not own and TypeChooser(locale, NOTATIONS).choose(texts, ["Money"])) or best)
        decimal = TypeChooser(locale, [money["detail"] or locale or "en"]).choose(texts, ["Decimal"])
        return [money, _type_offer(decimal)] if decimal else [money]
    return []


def _type_offer(written: str) -> dict[str, str | None]:
    found = _WRITTEN_TYPE.fullmatch(written)
    assert found is not None
    return {"type": found[1], "detail": found[2]}


def _page_language(context: EditContext) -> str | None:
    """The locale that the page in view names, if it is a known one."""
    if context.page is None or (page := context.tree.page).format != "html":
        return None
    name = (page.dom.attr(page.root, "lang") or "").strip().replace("-", "_")
    try:
        return name if name and locales.numbers(name) else None
    except LookupError:
        return None
