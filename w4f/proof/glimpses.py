"""Nodes and values in a few words."""

from __future__ import annotations

from collections.abc import Sequence

from ..runtime.engines import TEXT, Node
from ..runtime.page import Page


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def selector(page: Page, node: Node) -> str:
    """An element as `div#id.class`."""
    dom = page.dom
    if (tag := dom.tag(node))[0] == "#":
        return "pcdata" if tag == TEXT else "the page"
    if identity := dom.attr(node, "id"):
        tag += f"#{identity}"
    classes = (dom.attr(node, "class") or "").split()[:2]
    return shorten(tag + "".join(f".{name}" for name in classes), 40)


def glimpse(page: Page, item: Node | str, limit: int = 30) -> str:
    if isinstance(item, str):
        return f'"{shorten(item, limit + 10)}"'
    name = selector(page, item)
    text = "" if name in ("html", "body", "the page") else page.dom.text(item)
    return f'{name} "{shorten(text, limit)}"' if text else name


def glimpses(page: Page, items: Sequence[Node | str], shown: int = 2) -> str:
    first = ", ".join(glimpse(page, item) for item in items[:shown])
    return f"{first}, …" if len(items) > shown else first
