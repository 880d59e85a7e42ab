"""What is shown under the pointer: the word's doc, and the steps of its rule on the saved pages."""

from __future__ import annotations

import re

from lsprotocol import types

from ..hel import nodes as n
from ..hel.vocabulary import CLAUSES, CONTAINERS, OPERATORS, OPTIONS, SOURCES, STEPS, TYPES, VALUES, Word
from . import evaluation
from .buffers import Buffer
from .excerpts import Excerpts
from .live_values import LiveValues
from .markdown import code_block, markup, word_doc
from .worker import UnfinishedError

_FIRST_WORD = re.compile(r"[.>\s-]*(\w+)")
_WORDS_OF_NODES: dict[type[n.Node], dict[str, Word]] = {
    n.Step: {**STEPS},
    n.Value: {**VALUES},
    n.JsonLd: {**SOURCES},
    n.Operator: {**OPERATORS},
    n.Type: {**TYPES, **CONTAINERS},
    n.Option: {**OPTIONS},
    n.Clause: {**CLAUSES},
}


async def hover(buffer: Buffer, offset: int, live: LiveValues) -> types.Hover | None:
    word = _word_at(buffer, offset)
    paragraphs = [word_doc(word)] if word else []
    for kind in buffer.spec.kinds:
        for rule in kind.rules:
            if rule.span.start <= offset < rule.span.end and buffer.path:
                paragraphs += await _steps(Excerpts(buffer.path, buffer.source, buffer.spec), kind, rule, live)
    return types.Hover(markup(*paragraphs)) if paragraphs else None


def _word_at(buffer: Buffer, offset: int) -> Word | None:
    for node in n.walk(buffer.spec):
        if type(node) in _WORDS_OF_NODES and node.span.start <= offset:
            start = node.name_span.start if isinstance(node, n.Type) else node.span.start
            if (found := _FIRST_WORD.match(buffer.source.text, start)) and start <= offset < found.end():
                return _WORDS_OF_NODES[type(node)].get(found[1])
    return None


async def _steps(excerpts: Excerpts, kind: n.KindBlock, rule: n.Field, live: LiveValues) -> list[str]:
    excerpt = excerpts.of(kind, rule)
    failing = [each.page for each in await live.evaluate(excerpt) if each.error]
    try:
        steps = await live.run(excerpt.pages, evaluation.steps, excerpt, failing) or {}
    except UnfinishedError as error:
        return [f"The rule was stopped: {error}."]
    return [code_block([page, *text.split("\n")]) for page, text in steps.items()]
