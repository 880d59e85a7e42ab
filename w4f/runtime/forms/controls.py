"""A form's controls, with the values that a browser gives them before anyone types."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from datetime import date, datetime
from decimal import ROUND_FLOOR, Decimal

from ..document import BrowserSteps
from ..engines import CODE_TAGS, Engine, Node
from ..page import Page
from .misnesting import PARTS, open_forms

BUTTONS = ("submit", "image", "reset", "button")
_TYPES = (
    *BUTTONS, "hidden", "search", "tel", "url", "email", "password", "date", "month", "week", "time",
    "datetime-local", "number", "range", "color", "checkbox", "radio", "file",
)  # fmt: skip
_SPACE = " \t\n\f\r"
_NUMBER = re.compile(r"-?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?")
_DAY, _TIME = r"[0-9]{4}-[0-9]{2}-[0-9]{2}", r"(?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\.[0-9]{1,3})?)?"
_MOMENTS = {
    "date": _DAY,
    "month": "[0-9]{4}-(?:0[1-9]|1[0-2])",
    "week": "[0-9]{4}-W[0-9]{2}",
    "time": _TIME,
    "datetime-local": f"{_DAY}[T ]{_TIME}",
}


@dataclass(frozen=True)
class Control:
    """`values` are what it sends as it stands. `choices` are the values that can be picked, each with its label."""

    node: Node
    type: str
    name: str
    values: tuple[str, ...]
    choices: tuple[tuple[str, str], ...] = ()
    disabled: bool = False


def control_type(dom: Engine, node: Node) -> str:
    tag, written = dom.tag(node), (dom.attr(node, "type") or "").lower()
    if tag == "button":
        commands = dom.attr(node, "commandfor") is not None and written != "submit"
        return written if written in ("reset", "button") else "button" if commands else "submit"
    if tag == "select":
        return "select" if dom.attr(node, "multiple") is None else "select-multiple"
    return tag if tag != "input" else written if written in _TYPES else "text"


def controls_by_form(page: Page) -> dict[Node, list[Control]]:
    dom = page.dom
    forms: dict[Node, list[Control]] = {}
    latest = dom.descendant(page.top, "form")  # A table may put a control before itself, and so before its form.
    for node in dom.select(page.top, PARTS):
        if dom.tag(node) == "form":
            forms.setdefault(latest := node, [])
        elif (form := _owner(page, node, latest)) is not None:
            forms.setdefault(form, []).append(_control(dom, node))
    for controls in forms.values():
        checked: set[str] = set()
        for at in reversed(range(len(controls))):
            each = controls[at]
            if each.type == "radio" and each.values:
                if each.name in checked:  # Of a group, the last that is checked stays so.
                    controls[at] = Control(each.node, each.type, each.name, (), each.choices, each.disabled)
                checked.add(each.name)
    return forms


def owners(page: Page) -> dict[Node, Node]:
    return {each.node: form for form, controls in page.once(controls_by_form).items() for each in controls}


def ancestors(dom: Engine, node: Node) -> list[Node]:
    """The elements around a node, the nearest first."""
    found = []
    while (node := dom.parent(node)) is not None and dom.tag(node)[0] != "#":
        found.append(node)
    return found


def is_disabled(dom: Engine, node: Node) -> bool:
    if dom.attr(node, "disabled") is not None:
        return True
    for outer in ancestors(dom, node):
        shuts = dom.tag(outer) == "fieldset" and dom.attr(outer, "disabled") is not None
        if shuts and node is not dom.child(outer, "legend"):
            return True
        node = outer
    return False


def _by_id(page: Page) -> dict[str | None, Node]:
    return {page.dom.attr(each, "id"): each for each in reversed(page.dom.select(page.top, "[id]"))}


def _owner(page: Page, node: Node, latest: Node | None) -> Node | None:
    dom = page.dom
    if (name := dom.attr(node, "form")) is not None:
        form = page.once(_by_id).get(name) if name else None
        return form if form is not None and dom.tag(form) == "form" else None
    around = ancestors(dom, node)
    form = next((each for each in around if dom.tag(each) == "form"), None)
    if form is not None or latest is None:
        return form
    if BrowserSteps not in page.memo:
        return page.once(open_forms).get(node)
    # A browser's page is written out from its tree, in which a form between a table's rows is empty.
    if dom.tag(dom.parent(latest)) not in ("table", "tbody", "thead", "tr"):
        return None
    table = next(each for each in ancestors(dom, latest) if dom.tag(each) == "table")
    return latest if any(each is table for each in around) else None


def _control(dom: Engine, node: Node) -> Control:
    kind, name, value = control_type(dom, node), dom.attr(node, "name") or "", dom.attr(node, "value")
    values: tuple[str, ...]
    choices: tuple[tuple[str, str], ...] = ()
    if kind.startswith("select"):
        values, choices = _options(dom, node)
    elif kind in ("checkbox", "radio"):
        value = "on" if value is None else value
        values, choices = (() if dom.attr(node, "checked") is None else (value,)), ((value, ""),)
    elif kind == "submit" and value is None and dom.tag(node) == "input":
        values = ("Submit",)
    else:
        values = (dom.raw(node) if kind == "textarea" else _cleaned(dom, node, kind, value or ""),)
    return Control(node, kind, name, values, choices, is_disabled(dom, node))


def _options(dom: Engine, select: Node) -> tuple[tuple[str, ...], tuple[tuple[str, str], ...]]:
    enabled, selected = [], []
    for option in dom.descendants(select, "option"):
        exact = "".join(dom.raw(text) for text in dom.texts(option) if dom.tag(dom.parent(text)) not in CODE_TAGS)
        label = re.sub(f"[{_SPACE}]+", " ", exact).strip(" ")
        value, group = dom.attr(option, "value"), dom.parent(option)
        value = label if value is None else value
        off = dom.attr(option, "disabled") is not None
        off = off or (dom.tag(group) == "optgroup" and dom.attr(group, "disabled") is not None)
        if not off:
            enabled.append((value, label))
        if dom.attr(option, "selected") is not None:
            selected.append(None if off else value)
    if dom.attr(select, "multiple") is None:
        is_box = re.match(r"\s*\+?0*(?:[2-9]|1[0-9])", dom.attr(select, "size") or "")
        selected = selected[-1:] or ([] if is_box else [value for value, _ in enabled[:1]])
    return tuple(value for value in selected if value is not None), tuple(enabled)


def _cleaned(dom: Engine, node: Node, kind: str, value: str) -> str:
    """HTML's value sanitization."""
    if kind == "hidden" or kind in BUTTONS:
        return value
    if kind in _MOMENTS:
        return _moment(kind, value)
    match kind:
        case "file":
            return ""
        case "number":
            return "" if _number(value) is None else value
        case "range":
            return _slider(dom, node)
        case "color":
            value = re.sub(r"^#(\w)(\w)(\w)$", r"#\1\1\2\2\3\3", value.lower())
            return value if re.fullmatch("#[0-9a-f]{6}", value) else "#000000"
    value = value.replace("\n", "").replace("\r", "")
    if kind == "email" and dom.attr(node, "multiple") is not None:
        return ",".join(each.strip(_SPACE) for each in value.split(","))
    return value.strip(_SPACE) if kind in ("email", "url") else value


def _moment(kind: str, value: str) -> str:
    if not re.fullmatch(_MOMENTS[kind], value):
        return ""
    try:
        if kind in ("date", "week"):
            date.fromisoformat(value)
        elif kind == "datetime-local":
            moment = datetime.fromisoformat(value)
            return (
                moment.isoformat("T", "minutes")
                if not (moment.second or moment.microsecond)
                else value.replace(" ", "T")
            )
    except ValueError:
        return ""
    return value


def _number(text: str | None) -> Decimal | None:
    return Decimal(text) if text and _NUMBER.fullmatch(text) and math.isfinite(float(text)) else None


def _slider(dom: Engine, node: Node) -> str:
    least, most, step, given = (_number(dom.attr(node, name)) for name in ("min", "max", "step", "value"))
    base = least if least is not None else given or Decimal(0)
    least = least or Decimal(0)
    most = max(Decimal(100) if most is None else most, least)
    value = min(max((least + most) / 2 if given is None else given, least), most)
    if (dom.attr(node, "step") or "").lower() != "any":
        step = step if step and step > 0 else Decimal(1)
        stepped = base + ((value - base) / step + Decimal("0.5")).to_integral_value(ROUND_FLOOR) * step
        stepped += step if stepped < least else -step if stepped > most else 0
        value = stepped if least <= stepped <= most else value
    return f"{value.normalize():f}"
