"""A page's forms as data, each with a retrieval rule that sends it."""

from __future__ import annotations

import re
import textwrap
from dataclasses import dataclass

from .compiler import names
from .hel.diagnostics import printable
from .hel.formatter import format_changes
from .hel.printer import quote
from .nsl import urls
from .runtime.engines import Node
from .runtime.forms import submission
from .runtime.forms.controls import BUTTONS, Control, controls_by_form
from .runtime.page import Page

__all__ = ["Form", "FormField", "forms_of"]

_SIMPLE = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
_TYPED = ("text", "email", "tel")


@dataclass(frozen=True)
class FormField:
    """`default` is what the field sends as it stands. A group of boxes or radio buttons is one field."""

    name: str
    type: str
    default: tuple[str, ...]
    choices: tuple[str, ...]
    disabled: bool


@dataclass(frozen=True)
class Form:
    """`rule` is the text to put in RETRIEVAL_RULES. `action` is `None` if the form goes to no web address."""

    node: Node
    method: str
    action: str | None
    fields: tuple[FormField, ...]
    rule: str


def forms_of(page: Page) -> list[Form]:
    found, taken = [], set[str]()
    by_form = page.once(controls_by_form)
    for node in page.dom.select(page.top, "form"):
        fields = _fields(by_form[node])
        method = submission.setting(page, node, None, "method").upper()
        rule = _rule(page, node, by_form[node], fields, taken)
        method = method if method in ("POST", "DIALOG") else "GET"
        found.append(Form(node, method, submission.action(page, node, None), fields, rule))
    return found


def _fields(controls: list[Control]) -> tuple[FormField, ...]:
    groups: dict[object, list[Control]] = {}
    for at, each in enumerate(controls):
        if each.name and each.type not in ("reset", "button"):
            groups.setdefault((each.name, each.type) if each.type in ("radio", "checkbox") else at, []).append(each)
    return tuple(
        FormField(
            group[0].name,
            group[0].type,
            tuple(value for each in group for value in each.values),
            tuple(value for each in group if not each.disabled for value, _ in each.choices),
            all(each.disabled for each in group),
        )
        for group in groups.values()
    )


def _rule(page: Page, form: Node, controls: list[Control], fields: tuple[FormField, ...], taken: set[str]) -> str:
    dom = page.dom
    own = [each for each in fields if not each.disabled and each.type not in (*BUTTONS, "hidden", "file")]
    passwords = [each for each in own if each.type == "password"]
    users = [each for each in own if each.type in _TYPED]
    is_login = len(passwords) == 1 and len(users) <= 2 and "LOGIN" not in taken
    parameters: dict[str, str] = {}
    pairs = []
    for field in (*users[:1], *passwords) if is_login else own:
        if is_login or field.type == "password":
            pairs.append(f'{quote(field.name)} = env("SITE_{"PASSWORD" if field.type == "password" else "USER"}")')
        elif (default := _default(field)) is not None:
            name = names.unused(_name(field.name, "field"), parameters)
            parameters[name] = f"{name}: str = {quote(default)}"
            pairs.append(f"{quote(field.name)} = {name}")
    if page.url and urls.origin(page.url):
        url = quote(urls.bare(page.url).replace("$", "$$"))
    else:
        url = '"/login"' if is_login else '"$address$"'
        parameters = {"address": "address: Url"} | parameters
    with_pairs = f" WITH {', '.join(pairs)}" if pairs else ""
    clauses = f"URL: {url}; SUBMIT: {_path(page, form, controls)}{with_pairs};"
    if is_login:
        taken.add("LOGIN")
        expect = """EXPECT: css('a[href*="logout"]');  // Change this to what only a logged-in page has."""
        return _laid_out(f"LOGIN {{ {clauses} {expect}\n}}")
    hint = dom.attr(form, "id") or dom.attr(form, "name") or submission.setting(page, form, None, "action")
    taken.add(name := names.unused(_name(hint.partition("?")[0].rstrip("/").rpartition("/")[2], "form"), taken))
    return _laid_out(f"{name}({', '.join(parameters.values())}) {{ {clauses} }}")


def _laid_out(rule: str) -> str:
    lines = format_changes("", f"RETRIEVAL_RULES {{\n{rule}\n}}\n").split("\n")
    return textwrap.dedent("\n".join(lines[1:-2]))


def _default(field: FormField) -> str | None:
    """The one text that leaves the field as it is, if there is one and a spec can hold it."""
    default = field.default[0] if field.default else ""
    unpicked = not field.default and field.type != "checkbox"
    texts = (field.name + default).replace("\n", "").replace("\t", "")
    unfit = printable(texts) != texts or (field.type.startswith("select") and default not in field.choices)
    return None if len(field.default) > 1 or unpicked or unfit else default


def _name(written: str, fallback: str) -> str:
    name = names.local_name(written.rpartition("$")[2]) if re.search(r"[^\W\d_]", written) else fallback
    reserved = names.is_reserved(name) or name in ("session", "errors", "address", "env", "login", "follow")
    return f"{name}_{fallback}" if reserved else name


def _path(page: Page, form: Node, controls: list[Control]) -> str:
    """The form; or its first button, if a click on that would send something else."""
    dom = page.dom
    button = next((each for each in controls if each.type in ("submit", "image") and not each.disabled), None)
    if button and (button.name or any(name.startswith("form") for name in dom.attributes(button.node))):
        return _selector(page, button.node)
    return _selector(page, form)


def _selector(page: Page, node: Node) -> str:
    dom = page.dom
    tag = dom.tag(node)
    for name in ("id", "name", "action"):
        if (value := dom.attr(node, name)) and value.isprintable() and not re.search(r"['\"\\]", value):
            selector = f"{tag}#{value}" if name == "id" and _SIMPLE.fullmatch(value) else f"{tag}[{name}='{value}']"
            if dom.select_one(page.top, selector) is node:
                return f"css({quote(selector)})"
    at = next(at for at, each in enumerate(dom.select(page.top, tag)) if each is node)
    return f'css("{tag}")[{at}]' if at else f'css("{tag}")'
