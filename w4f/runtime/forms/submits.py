"""What a click on a button, a form, a postback link or a script's control sends."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from urllib.parse import unquote

from ...nsl.errors import BadValue
from ...nsl.links import Request, RequestText
from ..document import BrowserSteps
from ..engines import TEXT, Node
from ..page import Page
from . import submission
from .anchors import SCRIPTED, address, is_plain
from .controls import (
    Control,
    ancestors,
    control_type,
    controls_by_form,
    is_disabled,
    owners,
)
from .submission import FormError

_STRING = r"""\s*(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")\s*"""
_POSTBACK = re.compile(
    rf"(?:__doPostBack|WebForm_PostBackOptions)\s*\({_STRING},{_STRING}(?:,\s*\w+\s*,{_STRING},{_STRING})?"
)
_CLICKABLE = ("a", "area", "link", "button", "input")


def request_of(page: Page, node: Node) -> str | None:
    dom = page.dom
    if (node := clicked(page, node)) is None:
        return None
    tag, rendered = dom.tag(node), BrowserSteps in page.memo
    href = dom.attr(node, "href") if tag in ("a", "area", "link") else None
    if href is not None and is_plain(href):
        return address(page, href)
    try:
        request = submitted(page, node, ())
    except FormError:
        if rendered:
            return _scripted(page, node)
        if href is not None and href.lstrip().lower().startswith("javascript:"):
            page.memo[SCRIPTED] = href
        return None if href is None else address(page, href)
    button = None if tag == "form" else node
    form = page.once(owners).get(node)
    if rendered and form is not None and not submission.setting(page, form, button, "action"):
        return _scripted(page, node)  # Such a form is usually a script's.
    return RequestText.of(request)


def clicked(page: Page, node: Node) -> Node | None:
    """The element that acts on a click: the link or the button around the node, if there is one."""
    dom = page.dom
    around = [*([] if dom.tag(node) == TEXT else [node]), *ancestors(dom, node)]
    if not around or dom.tag(around[0]) in ("form", "#other"):
        return around[0] if around and around[0] is node and dom.tag(node) == "form" else None
    acting = (each for each in around if dom.tag(each) in _CLICKABLE or "PostBack" in (dom.attr(each, "onclick") or ""))
    return next(acting, around[0])


def form_of(page: Page, node: Node, *, disabled_too: bool = False) -> tuple[Node, Node | None]:
    """The form that a click on this element sends, and the button that goes in with it."""
    dom = page.dom
    if dom.tag(node) == "form":
        return node, None
    if dom.tag(node) not in ("button", "input") or control_type(dom, node) not in ("submit", "image"):
        raise FormError(f"this {dom.tag(node)} is not a form, a submit button or a postback link")
    if (form := page.once(owners).get(node)) is None:
        raise FormError("this button has no form; one that works by script needs CLICK")
    if is_disabled(dom, node) and not disabled_too:
        raise FormError("this button is disabled")
    return form, node


def submitted(page: Page, node: Node, values: Sequence[tuple[str, str]]) -> Request:
    """What a form, a button or a postback link sends, once `values` are filled in."""
    node = clicked(page, node)
    if node is None:
        raise FormError("this is not a form, a submit button or a postback link")
    target, argument, to = postback(page, node) or (None, "", "")
    submits = page.dom.tag(node) in ("button", "input") and control_type(page.dom, node) in ("submit", "image")
    if target is None or submits:
        form, button = form_of(page, node)
    else:
        form, button = postback_form(page, node), None
    controls = page.once(controls_by_form)[form]
    button, values = pressed(controls, button, values)
    if target is not None and not submits:
        event = [("__EVENTTARGET", target), ("__EVENTARGUMENT", argument)]
        present = {each.name for each in controls}
        controls = [*(Control(form, "hidden", name, ("",)) for name, _ in event if name not in present), *controls]
        controls = submission.fill(controls, event)
    try:
        request = submission.submission(page, form, button, submission.fill(controls, values), to)
    except BadValue:
        request = None
    if request is None:
        raise FormError("this form does not go to an http or https address")
    return request


def pressed(
    controls: Sequence[Control], button: Node | None, values: Sequence[tuple[str, str]]
) -> tuple[Node | None, list[tuple[str, str]]]:
    """A submit button's name with its value chooses that button. Gives the button and the other values."""
    buttons = {(each.name, *each.values): each.node for each in controls if each.type == "submit" and not each.disabled}
    chosen = next((buttons[pair] for pair in values if pair in buttons), button)
    return chosen, [pair for pair in values if pair not in buttons]


def postback(page: Page, node: Node) -> tuple[str, str, str] | None:
    """The target, the argument and the other action, if any, of an ASP.NET postback."""
    script = f"{page.dom.attr(node, 'onclick') or ''};{unquote(page.dom.attr(node, 'href') or '')}"
    if not (found := _POSTBACK.search(script)):
        return None
    texts = [re.sub(r"\\(u[0-9a-fA-F]{4}|.)", _unescaped, found[at] or found[at + 1] or "") for at in (1, 3, 7)]
    return texts[0], texts[1], texts[2]


def postback_form(page: Page, node: Node) -> Node:
    dom, known = page.dom, page.once(controls_by_form)
    if dom.tag(node) in ("button", "input") and is_disabled(dom, node):
        raise FormError("this button is disabled")
    stateful = (form for form, controls in known.items() if any(each.name == "__EVENTTARGET" for each in controls))
    around = (each for each in ancestors(dom, node) if dom.tag(each) == "form")
    if (form := next((each for found in (stateful, around, known) for each in found), None)) is None:
        raise FormError("the page has no form to post back")
    return form


def place_of(page: Page, node: Node) -> str:
    """Where an element stands, as its position among the elements at each level."""
    dom = page.dom
    positions = []
    for outer in ancestors(dom, node):
        positions.append(page.once(_positions, outer)[node])
        node = outer
    return " ".join(map(str, reversed(positions)))


def caption(page: Page, node: Node) -> str:
    return f"{page.dom.tag(node)} {page.dom.text(node)[:60]}"


def _positions(page: Page, parent: Node) -> dict[Node, int]:
    return {child: at for at, child in enumerate(page.dom.children(parent, None))}


def _scripted(page: Page, node: Node) -> str | None:
    dom = page.dom
    href = (dom.attr(node, "href") or "").strip()
    if href and not href.lower().startswith(("#", "javascript:")):
        return None
    for each in (node, *ancestors(dom, node)):
        if dom.attr(each, "aria-disabled") == "true" or dom.attr(each, "hidden") is not None:
            return None
        if re.search(r"display\s*:\s*none", dom.attr(each, "style") or ""):
            return None
    if is_disabled(dom, node):
        return None
    body = json.dumps([page.memo[BrowserSteps], place_of(page, node), caption(page, node)])
    return RequestText.of(Request(page.url or "", "CLICK", body))


def _unescaped(found: re.Match[str]) -> str:
    return chr(int(found[1][1:], 16)) if len(found[1]) > 1 else found[1]
