"""Finds the texts that are a given label."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, islice
from typing import NamedTuple

from ..engines import Node
from ..engines.readable import INVISIBLE, fold
from ..page import Page

try:
    from stringzilla import find as _find  # type: ignore[import-not-found, import-untyped, unused-ignore]
except ImportError:  # It only saves time, so a wrapper does not require it.
    _find = bytes.find

COLONS = (":", "：")
# So many texts are searched together. A list of all could take as much memory as the tree.
_BATCH = 16_384
_WITHOUT_INVISIBLE = str.maketrans("", "", INVISIBLE)


def key(text: str) -> str:
    """What is left of a label without its case, spacing and final colon."""
    text = fold(text).casefold()
    return text[:-1].rstrip() if text.endswith(COLONS) else text


def matching(page: Page, node: Node, test: Callable[[str], object]) -> Iterator[Node]:
    raw = page.dom.raw
    return (text for text in page.dom.texts(node) if (words := fold(raw(text))) and test(words))


def named(page: Page, node: Node, label: str) -> Iterator[Node]:
    """The texts below the node whose `key` is `label`."""
    # Rules ask one node for several labels in a row, so the last node's texts are kept.
    texts: _Texts | None = page.memo.get(_Texts)
    if texts is None or texts.node is not node:
        texts = page.memo[_Texts] = _Texts(page, node)
    return texts.named(label)


class _Batch(NamedTuple):
    """Some texts, all of them folded and joined, and where each ends in that."""

    nodes: list[Node]
    folded: str
    ends: list[int]


class _Texts:
    """The texts below one node. They are listed only if the short cut does not settle a search."""

    def __init__(self, page: Page, node: Node) -> None:
        self._dom = page.dom
        self.node = self._near = node
        self._text = page.dom.raw(node)
        # Bytes are several times as quick to fold and to search. Leaving out all but ASCII drops what is invisible.
        self._whole = self._text.encode("ascii", "ignore")
        self._folded = self._whole.lower()

    def named(self, label: str) -> Iterator[Node]:
        first = None
        if label and label.isascii() and not any(map(self._text.__contains__, _other_spellings(label))):
            start, end = _first_place(label, self._folded)
            if start < 0:
                return
            if (first := self._at(start, end, label)) is not None:
                yield first
        word = max(label.split(), key=len, default="")
        for nodes, folded, ends in self._batches():
            position = 0
            while position < len(folded) and (position := folded.find(word, position)) >= 0:
                at = bisect_right(ends, position)
                if nodes[at] is not first and (text := fold(self._dom.raw(nodes[at]))) and key(text) == label:
                    yield nodes[at]
                position = ends[at]

    def _at(self, start: int, end: int, label: str) -> Node | None:
        """The label that is spelt at this place, if it is all of an element and is spelt nowhere else."""
        dom = self._dom
        written = self._whole[start : end + self._whole.startswith(b":", end)]
        spelt = written.decode()
        if key(spelt) != label or _find(self._whole, written, start + 1) >= 0:
            return None
        element = dom.with_text(self._near, spelt)
        if element is None and self._near is not self.node:
            element = dom.with_text(self.node, spelt)
        if element is None:
            return None
        # Labels tend to stand together, as in the rows of one table, so the next is first sought there.
        row = dom.parent(element)
        self._near = row if row is self.node else dom.parent(row)
        texts = list(dom.texts(element))
        return texts[0] if len(texts) == 1 else None

    def _batches(self) -> Iterator[_Batch]:
        yield self._first_batch
        if len(self._first_batch.nodes) == _BATCH:
            rest = islice(self._dom.texts(self.node), _BATCH, None)
            while (batch := self._batch(rest)).nodes:
                yield batch

    @cached_property
    def _first_batch(self) -> _Batch:
        """On most pages it is the only one, and so is kept for the next label."""
        return self._batch(self._dom.texts(self.node))

    def _batch(self, texts: Iterable[Node]) -> _Batch:
        nodes = list(islice(texts, _BATCH))
        folded = list(map(str.casefold, map(self._dom.raw, nodes)))
        joined = "".join(folded)
        if any(map(joined.__contains__, INVISIBLE)):
            folded = [text.translate(_WITHOUT_INVISIBLE) for text in folded]
            joined = "".join(folded)
        return _Batch(nodes, joined, list(accumulate(map(len, folded))))


@lru_cache(maxsize=1024)
def _other_spellings(label: str) -> str:
    """The characters outside ASCII that fold to a part of this label."""
    return "".join(character for character in "ßẞſ\u212aﬀﬁﬂﬃﬄﬅﬆ" if character.casefold() in label)


def _first_place(label: str, folded: bytes) -> tuple[int, int]:
    """Nothing may be left between the label's words, if a no-break space stood there."""
    words = label.encode().split()
    start = _find(folded, words[0])
    if start < 0 or folded.startswith(label.encode(), start):
        return start, start + len(label)
    found = re.compile(rb"[\s\x1c-\x1f]*".join(map(re.escape, words))).search(folded, start)
    return found.span() if found else (-1, -1)
