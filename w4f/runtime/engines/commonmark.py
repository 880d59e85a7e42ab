"""Writes a tree as CommonMark with turbohtml. Every engine's nodes are copied into such a tree, so all give one text."""

from __future__ import annotations

import re

from turbohtml import Element, Text

_PLAIN_TAG = re.compile("[a-z][a-z0-9]*")


class Draft:
    """A tree that is built from the top down."""

    def __init__(self) -> None:
        self.root = Element("div")

    def add_element(self, parent: Element, tag: str, attributes: dict[str, str]) -> Element:
        element = Element(tag if _PLAIN_TAG.fullmatch(tag) else "span", attributes)
        parent.append(element)
        return element

    def add_text(self, parent: Element, text: str) -> None:
        parent.append(Text(text))

    def markdown(self) -> str:
        return self.root.to_markdown()
