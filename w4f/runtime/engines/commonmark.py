"""Writes a tree as CommonMark with turbohtml. Any engine's nodes are copied into that tree, so all give one text."""

from __future__ import annotations

import re

from turbohtml import Element, Text

_PLAIN_TAG = re.compile("[a-z][a-z0-9]*")


class MarkdownTree:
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
        # Icons leave links and items of lists with nothing in them.
        for element in reversed(self.root.select("a, li")):
            if next(element.stripped_strings, None) is None and element.select_one("img, input") is None:
                element.unwrap()
        return self.root.to_markdown()
