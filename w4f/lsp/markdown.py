"""What the editor shows as Markdown. Text from a page stands only in a code block, where it has no meaning."""

from __future__ import annotations

import re
from collections.abc import Iterable

from lsprotocol import types

from ..hel.diagnostics import printable
from ..hel.vocabulary import Word


def markup(*paragraphs: str) -> types.MarkupContent:
    return types.MarkupContent(types.MarkupKind.Markdown, "\n\n".join(paragraphs))


def code_block(lines: Iterable[str], language: str = "text") -> str:
    """Some editors end a block at any line that starts with a fence, however short, so no line may."""
    text = "\n".join(re.sub(r"^(?=\s*(?:```|~~~))", "> ", printable(line)) for line in lines)
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def word_doc(word: Word) -> str:
    doc = re.sub(r"[*_<\[]", r"\\\g<0>", word.doc)
    return f"{code_block([word.example], 'w4f')}\n\n{doc}"
