"""Inlay hints: each rule's values after it, and a kind's saved pages after its heading."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lsprotocol import types

from ..hel import nodes as n
from ..hel.diagnostics import printable
from ..proof.glimpses import shorten
from ..proof.saved import folder_of
from .buffers import Buffer
from .evaluation import MAX_PAGES, PagesFound, PageValue
from .markdown import code_block, markup

# A label has the first pages' values. The others are in its tooltip.
_LABELLED_PAGES = 3
_LABEL_WIDTH = 90
_ERROR_WIDTH = 160
_BETWEEN_PAGES = " │ "
_LINE_END = re.compile(r"[ \t]*(?:\n|//)")


def kind_hint(buffer: Buffer, kind: n.KindBlock, found: PagesFound) -> types.InlayHint:
    assert buffer.path is not None
    if found.problems:
        label = shorten(f"✗ {found.problems[0]}", _ERROR_WIDTH)
    elif not found.names:
        inner = "" if kind is buffer.spec.kinds[0] else f"{kind.title}/"
        label = f"save a page in {folder_of(buffer.path).name}/{inner} to see values"
    else:
        label = _BETWEEN_PAGES.join(found.names[:_LABELLED_PAGES])
        if found.total > MAX_PAGES:
            label += f"{_BETWEEN_PAGES}… the first {MAX_PAGES} of {found.total:,} pages"
        elif found.total > _LABELLED_PAGES:
            label += f"{_BETWEEN_PAGES}… {found.total} pages"
    brace = buffer.source.text.find("{", (kind.name or kind).span.start)
    return _hint(buffer, brace + 1, label, [*found.problems, *found.names])


def rule_hints(buffer: Buffer, rule: n.Field, found: list[PageValue]) -> Iterator[types.InlayHint]:
    """The rule's hint, and one for each named branch that has its line to itself."""
    assert rule.name is not None
    own = (rule.name.text,)
    for path, branch in _branches(rule, own):
        if _stands_alone(buffer.source.text, branch) and (shown := _with_value(found, path)):
            yield _hint(buffer, branch.span.end, _label(shown, path), _lines(shown, path))
    if failed := [each for each in found if each.error]:
        where = f"{failed[0].page}: " if len(found) > 1 else ""
        share = f"{len(failed)} of {len(found)} pages, " if len(failed) > 1 else ""
        label = shorten(f"✗ {share}{where}{failed[0].error}", _ERROR_WIDTH)
        yield _hint(buffer, rule.span.end, label, _lines(found, own))
    elif found:
        yield _hint(buffer, rule.span.end, _label(found, own), _lines(found, own))


def _branches(node: n.Node, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], n.Field]]:
    """A value may come from any alternative, so the branches of an alternative get none."""
    if isinstance(node, n.Choice) and len(node.chains) > 1:
        return
    for part in n.parts(node):
        if not isinstance(part, n.Field):
            yield from _branches(part, path)
        elif part.name:
            yield from _branches(part, (*path, part.name.text))
            yield (*path, part.name.text), part


def _stands_alone(text: str, branch: n.Field) -> bool:
    before = text[text.rfind("\n", 0, branch.span.start) + 1 : branch.span.start]
    return before.strip() in ("", "#") and _LINE_END.match(text, branch.span.end) is not None


def _with_value(found: list[PageValue], path: tuple[str, ...]) -> list[PageValue]:
    return [each for each in found if path in each.values]


def _label(found: list[PageValue], path: tuple[str, ...]) -> str:
    shown = found[:_LABELLED_PAGES]
    texts = [shorten(each.values[path], _LABEL_WIDTH // len(shown)) for each in shown]
    return _BETWEEN_PAGES.join([*texts, "…"] if len(found) > len(shown) else texts)


def _lines(found: list[PageValue], path: tuple[str, ...]) -> list[str]:
    width = max(len(each.page) for each in found)
    return [f"{each.page:<{width}}  {f'✗ {each.error}' if each.error else each.values[path]}" for each in found]


def _hint(buffer: Buffer, offset: int, label: str, details: list[str]) -> types.InlayHint:
    tooltip = markup(code_block(details)) if details else None
    return types.InlayHint(buffer.position(offset), printable(label), tooltip=tooltip, padding_left=True)
