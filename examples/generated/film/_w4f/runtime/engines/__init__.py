"""The protocol that an HTML engine meets, and what engines share. An engine is one module of this package."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, Protocol, TypeAlias

from ...nsl.errors import ExtractionError

# An engine's own object for the document, an element or a text. Nodes are compared with `is` and can be hashed.
Node: TypeAlias = Any

TEXT = "#text"
MAX_DEPTH = 511
# Elements whose content is code, and no text of the page.
CODE_TAGS = frozenset({"script", "style"})
_BLOCKS = """
    address article aside blockquote body br caption center dd details dialog dir div dl dt fieldset figcaption figure
    footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html legend li listing main menu nav ol optgroup option p
    plaintext pre search section summary table tbody td tfoot th thead title tr ul xmp
"""
# Elements whose edges cut text.
BLOCKS = frozenset(_BLOCKS.split())
_XML_DECLARATION = re.compile(rb"""\s*<\?xml\s[^>]{0,100}?encoding\s*=\s*["']([\w:.-]+)["']""")


def too_deep() -> ExtractionError:
    return ExtractionError(f"the page nests its elements beyond the limit of {MAX_DEPTH} levels")


def is_shadow_root(mode: str | None) -> bool:
    """Whether a template with this `shadowrootmode` declares a shadow root."""
    return mode is not None and mode.lower() in ("open", "closed")


def xml_encoding(markup: bytes) -> str | None:
    """The charset that an XML declaration at the page's start names. One that can be read as ASCII is not UTF-16."""
    found = _XML_DECLARATION.match(markup)
    return None if found is None else re.sub("(?i)utf-16.*", "utf-8", found[1].decode())


class Engine(Protocol):
    """Tags are given and returned in lower case. Any node may be asked for its descendants; a text has none."""

    @property
    def reader(self) -> Any:
        """The `readable.TextReader` for this engine's nodes."""

    def parse(self, markup: str | bytes, encoding: str | None, /) -> tuple[Node, Node, str]:
        """The document, its root and its encoding. An unknown `encoding` is passed over.

        Templates are empty, but what a declared shadow root holds follows its host's own children.
        """

    def tidy(self, root: Node, drop: str | None, ignore: tuple[str, ...], /) -> None:
        """Removes comments and what `drop` selects, unwraps the `ignore` tags, and joins neighbouring texts."""

    def splits_text(self, root: Node, /) -> bool:
        """Whether a comment stands between two texts that are not blank. `True` is always right."""

    def tag(self, node: Node, /) -> str:
        """An element's tag, `TEXT` for a text, and another name that starts with `#` for anything else."""

    def attr(self, element: Node, name: str, /) -> str | None: ...

    def parent(self, node: Node, /) -> Node | None: ...

    def next_sibling(self, node: Node, /) -> Node | None: ...

    def previous_sibling(self, node: Node, /) -> Node | None: ...

    def contents(self, node: Node, /) -> list[Node]:
        """All children, texts too."""

    def child(self, node: Node, tag: str, /) -> Node | None: ...

    def children(self, node: Node, tag: str | None, /) -> list[Node]:
        """The child elements with that tag, or all of them."""

    def descendant(self, node: Node, tag: str, /) -> Node | None: ...

    def descendants(self, node: Node, tag: str | None, /) -> list[Node]: ...

    def each(self, node: Node, tag: str, /) -> Iterable[Node]:
        """`descendants` for a loop, which need not hold them all at once."""

    def texts(self, node: Node, /) -> Iterable[Node]:
        """Every text below, in document order, blank ones and those of scripts too."""

    def with_text(self, node: Node, text: str, /) -> Node | None:
        """The first element below whose `raw` text is exactly this. It is a short cut, so `None` is always right."""

    def select(self, node: Node, selector: str, /) -> list[Node]: ...

    def select_one(self, node: Node, selector: str, /) -> Node | None: ...

    def text(self, node: Node, /) -> str:
        """What `.txt` gives."""

    def raw(self, node: Node, /) -> str: ...

    def source(self, node: Node, /) -> str: ...
