"""Sends a form as a browser does."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from urllib.parse import quote_plus

from ...nsl import urls
from ...nsl.errors import BadValue, glimpse
from ...nsl.links import Request
from ..engines import Node
from ..page import Page
from ..retrieval import FORM
from .controls import BUTTONS, Control, ancestors, controls_by_form

_CHOICES_SHOWN = 20  # More would not fit a message.


class FormError(ValueError):
    """A form cannot be sent as was asked."""


def setting(page: Page, form: Node, button: Node | None, name: str) -> str:
    """The form's `action`, `method` or `enctype`, or the button's in its place."""
    own = None if button is None else page.dom.attr(button, f"form{name}")
    return (page.dom.attr(form, name) or "" if own is None else own).strip()


def action(page: Page, form: Node, button: Node | None) -> str | None:
    written = setting(page, form, button, "action")
    try:
        return page.base.web_url(written) if written else page.url or ""
    except BadValue:
        return None


def fill(controls: Sequence[Control], values: Sequence[tuple[str, str]]) -> list[Control]:
    """The controls after a user has typed and picked these values."""
    result = list(controls)
    for name in dict(values):
        wanted = [value for each, value in values if each == name]
        places = [at for at, each in enumerate(controls) if each.name == name and each.type not in BUTTONS]
        if not places:
            known = ", ".join(dict.fromkeys(each.name for each in controls if each.name and each.type not in BUTTONS))
            raise FormError(f"the form has no field {glimpse(name)}; it has {known or 'none'}")
        if not (places := [at for at in places if not controls[at].disabled]):
            raise FormError(f"the field {glimpse(name)} is disabled")
        pickable = [at for at in places if controls[at].choices or controls[at].type.startswith("select")]
        if pickable:  # A hidden field of the same name gives the value of an unchecked box, and stays.
            for at, picked in zip(pickable, _picked(name, [controls[at] for at in pickable], wanted), strict=True):
                result[at] = replace(controls[at], values=picked)
        elif len(wanted) > len(places):
            raise FormError(f"the field {glimpse(name)} takes {len(places)} of the {len(wanted)} values given")
        elif controls[places[0]].type == "file":
            raise FormError(f"the field {glimpse(name)} takes a file, and files are not sent")
        else:
            for at, value in zip(places, wanted, strict=False):
                result[at] = replace(controls[at], values=(value,))
    return result


def _picked(name: str, controls: Sequence[Control], wanted: Sequence[str]) -> list[tuple[str, ...]]:
    choices = [(at, *choice) for at, each in enumerate(controls) for choice in each.choices]
    boxes = controls[0].type == "checkbox"
    if len(wanted) > 1 and (controls[0].type == "radio" or [each.type for each in controls] == ["select"]):
        raise FormError(f"the field {glimpse(name)} takes one value")
    picked: set[int] = set()
    for text in wanted:
        found = [at for at, (_, value, _) in enumerate(choices) if value == text]
        found = found or [
            at for at, (_, _, label) in enumerate(choices) if label and label.casefold() == text.casefold()
        ]
        found = found or ([0] if boxes and len(choices) == 1 and text == "true" else [])
        if not found and not (boxes and text in ("", "false")):
            offered = ", ".join(glimpse(value) for _, value, _ in choices[:_CHOICES_SHOWN])
            if len(choices) > _CHOICES_SHOWN:
                offered += ", …"
            raise FormError(f"the field {glimpse(name)} has no choice {glimpse(text)}; it has {offered or 'none'}")
        picked.update([at for at in found if at not in picked][:1])
    return [tuple(choices[at][1] for at in sorted(picked) if choices[at][0] == own) for own in range(len(controls))]


def submission(
    page: Page, form: Node, button: Node | None, controls: Sequence[Control] | None = None, to: str = ""
) -> Request | None:
    """The request, or `None` if the form goes to no web address. `to` takes the place of its action."""
    url = page.base.web_url(to) if to else action(page, form, button)
    method = setting(page, form, button, "method").lower()
    if url is None or method == "dialog":
        return None
    accepted = (page.dom.attr(form, "accept-charset") or "").replace(",", " ").split()
    encoding = urls.output_encoding(*accepted, page.encoding)
    controls = page.once(controls_by_form)[form] if controls is None else controls
    entries = [
        (urls.encode(_crlf(name), encoding), urls.encode(_crlf(value), encoding), is_file)
        for name, value, is_file in _entries(page, controls, button, encoding)
    ]
    enctype = setting(page, form, button, "enctype").lower()
    if method == "post" and enctype == "multipart/form-data":
        return _multipart(url, entries)
    if method == "post" and enctype == "text/plain":
        return Request(url, "POST", b"".join(b"%s=%s\r\n" % entry[:2] for entry in entries).decode("latin-1"), enctype)
    query = "&".join(f"{_escaped(name)}={_escaped(value)}" for name, value, _ in entries)
    if method == "post":
        return Request(url, "POST", query, FORM)
    address, mark, fragment = url.partition("#")
    return Request(f"{address.partition('?')[0]}?{query}{mark}{fragment}")


def _entries(
    page: Page, controls: Sequence[Control], button: Node | None, encoding: str
) -> Iterator[tuple[str, str, bool]]:
    for each in controls:
        if each.disabled or (each.type in BUTTONS and each.node is not button):
            continue
        if each.type == "image":
            yield from ((f"{each.name}.{axis}".removeprefix("."), "0", False) for axis in "xy")
        elif each.type == "hidden" and each.name.lower() == "_charset_":
            yield each.name, encoding, False
        elif each.name:
            yield from ((each.name, value, each.type == "file") for value in each.values)
            if not each.choices and (dirname := page.dom.attr(each.node, "dirname")):
                yield dirname, _direction(page, each), False


def _direction(page: Page, control: Control) -> str:
    dom = page.dom
    for node in (control.node, *ancestors(dom, control.node)):
        if (written := (dom.attr(node, "dir") or "").lower()) in ("ltr", "rtl"):
            return written
        if written == "auto":
            classes = map(
                unicodedata.bidirectional, "".join(control.values) if node is control.node else dom.text(node)
            )
            return "ltr" if next((each for each in classes if each in ("L", "R", "AL")), "L") == "L" else "rtl"
    return "ltr"


def _multipart(url: str, entries: Sequence[tuple[bytes, bytes, bool]]) -> Request:
    # Not a random one, so that the same click is the same link.
    boundary = b"----W4FFormBoundary"
    while any(boundary in name or boundary in value for name, value, _ in entries):
        boundary += b"%d" % len(boundary)
    parts = []
    for name, value, is_file in entries:
        quoted = name.replace(b"\r", b"%0D").replace(b"\n", b"%0A").replace(b'"', b"%22")
        file = b'; filename=""\r\nContent-Type: application/octet-stream' if is_file else b""
        parts.append(
            b'--%s\r\nContent-Disposition: form-data; name="%s"%s\r\n\r\n%s\r\n' % (boundary, quoted, file, value)
        )
    body = b"".join(parts) + b"--%s--\r\n" % boundary
    return Request(url, "POST", body.decode("latin-1"), f"multipart/form-data; boundary={boundary.decode()}")


def _crlf(text: str) -> str:
    return re.sub("\r\n|\r|\n", "\r\n", text)


def _escaped(data: bytes) -> str:
    return quote_plus(data, safe="*").replace("~", "%7E")
