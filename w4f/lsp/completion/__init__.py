"""Completion: the language's words and the spec's names where they fit, and in strings what the saved pages have."""

from __future__ import annotations

import re

from lsprotocol import types

from ...hel import nodes as n
from ...hel.diagnostics import Report, Source, printable
from ...hel.parser import Prefix, read_prefix, read_spec
from ...hel.path_builder import unescaped
from ...hel.printer import escaped
from ...hel.recovery import blanked
from ...hel.spans import Edit
from .. import page_words
from ..buffers import Buffer
from ..excerpts import Excerpts
from ..live_values import LiveValues
from ..markdown import markup, word_doc
from ..worker import UnfinishedError
from .places import probe
from .words import Offer, offers

TRIGGERS = [".", '"', "'", "#", "[", ">"]
_LONGEST_WORD = 200
_PARTIAL_WORD = re.compile(r"(?:\w[\w-]*)?\Z")
# The class, id or tag at the end of a selector, as the spec's string has it.
_LAST_NAME = re.compile(r"[.#]?(?:\\+[0-9a-f]{1,6} |\\+.|[\w-]|[^\x00-\x7f])*+\Z")


async def complete(buffer: Buffer, offset: int, live: LiveValues, *, snippets: bool) -> types.CompletionList:
    text = buffer.source.text
    start = _start_of(_PARTIAL_WORD, text, 0, offset)
    prefix = read_prefix(text[:start])
    if prefix is None:
        return types.CompletionList(False, [])
    spec = buffer.spec if buffer.spec.kinds else _spec_without_line(text, offset)
    if prefix.open_string is not None:
        return await _in_string(buffer, spec, prefix, offset, live)
    # Brackets that are there already are not written again.
    snippets = snippets and not re.match(r"\w*\(", text[offset : offset + _LONGEST_WORD])
    found = offers(prefix, spec, after_space=text[start - 1 : start].isspace())
    items = [_item(buffer, Edit(start, offset, each.label), each, snippets) for each in found]
    return _in_order(items, is_incomplete=False)


def _start_of(ending: re.Pattern[str], text: str, earliest: int, offset: int) -> int:
    found = ending.search(text, max(earliest, offset - _LONGEST_WORD), offset)
    return found.start() if found else offset


def _spec_without_line(text: str, offset: int) -> n.Spec:
    """For a cursor in a heading, whose fault the parser cannot step over."""
    line = blanked(text, text.rfind("\n", 0, offset) + 1, (text + "\n").index("\n", offset))
    with_a_name = f"{text[:offset]}x{text[offset:]}"
    return read_spec(Report(Source(with_a_name))) or read_spec(Report(Source(line))) or n.Spec()


def _item(buffer: Buffer, edit: Edit, offer: Offer, snippets: bool) -> types.CompletionItem:
    item = types.CompletionItem(offer.label, kind=offer.icon, detail=offer.detail)
    if offer.word:
        item.detail, item.documentation = offer.word.example, markup(word_doc(offer.word))
    if snippets and offer.snippet:
        edit, item.insert_text_format = edit._replace(new=offer.snippet), types.InsertTextFormat.Snippet
    item.text_edit = buffer.text_edit(edit)
    return item


async def _in_string(
    buffer: Buffer, spec: n.Spec, prefix: Prefix, offset: int, live: LiveValues
) -> types.CompletionList:
    assert prefix.open_string is not None
    text, call = buffer.source.text, prefix.tokens[-1]
    step = call.text[:-1].strip() if call.type == "CALL" else None
    kind = next((each for each in reversed(spec.kinds) if each.span.start < offset), None)
    if step not in page_words.FINDERS or not (kind and buffer.path and prefix.section == "EXTRACTION_RULES"):
        return types.CompletionList(False, [])
    mark, inside = text[prefix.open_string], prefix.open_string + 1
    start = _start_of(_LAST_NAME, text, inside, offset) if step == "css" else inside
    before, typed = unescaped(text[inside:start], mark), unescaped(text[start:offset], mark)
    pages = Excerpts(buffer.path, buffer.source, spec).pages(kind)
    question = page_words.Question(step, before, typed, probe(text, prefix))
    try:
        found = await live.run(pages, page_words.find, pages, question) or []
    except UnfinishedError:
        found = []
    items = []
    for word, sample in found:
        edit = buffer.text_edit(Edit(start, offset, escaped(word, mark)))
        item = types.CompletionItem(
            printable(word), detail=printable(sample), filter_text=edit.new_text, text_edit=edit
        )
        items.append(item)
    # What is typed next may be another part of the selector, or reach words that were cut off.
    return _in_order(items, is_incomplete=True)


def _in_order(items: list[types.CompletionItem], *, is_incomplete: bool) -> types.CompletionList:
    for at, item in enumerate(items):
        item.sort_text = f"{at:04}"
    return types.CompletionList(is_incomplete, items)
