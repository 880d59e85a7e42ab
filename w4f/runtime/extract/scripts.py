"""`js`: the literals that a script assigns to a name or passes to a function. The script is parsed, and never run."""

from __future__ import annotations

import json
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from ...nsl.errors import ExtractionError
from ..page import Page
from .js_literals import literal, parts, source_of
from .jsons import DECODER

if TYPE_CHECKING:
    from tree_sitter import Language, Node

MAX_CHARACTERS = 30_000_000
# A syntax tree takes about a hundred bytes for each word and sign, and far more for each bracket that is open.
MAX_TOKENS = 3_000_000
_MAX_OPEN_BRACKETS = 2_000
_TOKEN = re.compile(r"\w+|\S")
_BRACKET = re.compile(r"[\[\]{}()]")
_GLOBAL = re.compile(r"(?:(?:window|self|globalThis)\.)+")
_QUOTED_MEMBER = re.compile(r"""\[["']([^"']*)["']\]""")
# A name that is written longer than this, with its spaces, is not looked at.
_LONGEST_NAME = 500
_TARGET_FIELDS = {
    "assignment_expression": ("left", "right"),
    "augmented_assignment_expression": ("left", "right"),
    "variable_declarator": ("name", "value"),
    "call_expression": ("function", "arguments"),
    "new_expression": ("constructor", "arguments"),
}
# Code in which it is certain where each string and comment ends: it has no regex and no template.
_PLAIN_CODE = re.compile(r"""(?:[^"'`/<]++|"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'|//.*+\n)*+""")
_END_OF_VALUE = re.compile(r"\s*+(?:[;,}]|\Z)")


def plain_name(name: str) -> str:
    """A name with dots for its brackets, and without spaces or the `window.` that any global may have."""
    name = _QUOTED_MEMBER.sub(r".\1", "".join(name.split())).replace("?.", ".")
    prefix = _GLOBAL.match(name)
    return name[prefix.end() :] if prefix else name


def first(page: Page, script: str, name: str) -> Any:
    """The first of `every`, which in most scripts is JSON and can be read without a syntax tree."""
    return page.once(_leading_json, script, name) or next(iter(every(page, script, name)), None)


def every(page: Page, script: str, name: str) -> list[Any]:
    """Each literal as JSON data. An empty one only makes room for others, and counts only if there are none."""
    found = page.once(_literals, script, name)
    return [value for value in found if value] or found


def _too_large(name: str) -> ExtractionError:
    limits = f"{MAX_CHARACTERS:,} characters or {MAX_TOKENS:,} words and signs"
    return ExtractionError(f"the script with {name} is larger than the limit of {limits}")


def _too_deep(name: str) -> ExtractionError:
    return ExtractionError(f"the script with {name} is nested too deeply")


def _last_word(name: str) -> str:
    return plain_name(name).rpartition(".")[2]


def _leading_json(page: Page, script: str, name: str) -> Any:
    """The JSON that is assigned where the name first stands, or `None` if that is not certain."""
    word = _last_word(name)
    start = script.find(word)
    if start < 0:
        return None
    if len(script) > MAX_CHARACTERS or sum(map(script.count, ",[{")) > MAX_TOKENS:
        raise _too_large(name)
    written = re.compile(rf"(?<![\w$.])(?:window\.)?{re.escape(plain_name(name))}\s*=\s*(?=[{{\[])")
    end = start + len(word)
    assignment = written.search(script, max(end - len(f"window.{name}"), 0), end + _LONGEST_NAME)
    if assignment is None or assignment.start() > start or not _PLAIN_CODE.fullmatch(script, 0, assignment.start()):
        return None
    if script[: assignment.start()].rstrip().endswith("."):
        return None
    try:
        value, end = DECODER.raw_decode(script, assignment.end())
    except RecursionError:
        raise _too_deep(name) from None
    except ValueError:
        return None
    return value if _END_OF_VALUE.match(script, end) else None


@cache
def _javascript() -> Language:
    import tree_sitter_javascript
    from tree_sitter import Language

    return Language(tree_sitter_javascript.language())


def _literals(page: Page, script: str, name: str) -> list[Any]:
    word = _last_word(name)
    if word not in script:
        return []
    if len(script) > MAX_CHARACTERS or _TOKEN.subn("", script, MAX_TOKENS + 1)[1] > MAX_TOKENS:
        raise _too_large(name)
    depths = accumulate(1 if bracket in "[{(" else -1 for bracket in _BRACKET.findall(script))
    if max(depths, default=0) > _MAX_OPEN_BRACKETS:
        raise _too_deep(name)
    from tree_sitter import Parser

    source = script.encode(errors="replace")
    root = Parser(_javascript()).parse(source).root_node
    places = [found.start() for found in re.finditer(rb"(?<!\w)%b(?!\w)" % re.escape(word.encode()), source)]
    try:
        texts = [text for value in _values(root, places, plain_name(name)) if (text := literal(value))]
        if not texts and root.has_error and re.search(rf"(?<![\w$]){re.escape(word)}\s*[=(]\s*[{{\[]", script):
            raise ValueError("the script is cut short, or is not JavaScript")
        return [DECODER.decode(text) for text in texts]
    except RecursionError:
        raise _too_deep(name) from None
    except ValueError as error:
        raise ExtractionError(f"js {json.dumps(name)} cannot read its literal: {error}") from None


def _values(root: Node, places: list[int], name: str) -> Iterator[Node]:
    """The expressions that are assigned or passed to the name. Only nodes that hold one of the `places` are opened."""
    pending = [root]
    while pending:
        node = pending.pop()
        at = bisect_left(places, node.start_byte)
        if at == len(places) or places[at] >= node.end_byte:
            continue
        pending += reversed(parts(node))
        if node.type not in _TARGET_FIELDS:
            continue
        target, value = map(node.child_by_field_name, _TARGET_FIELDS[node.type])
        if value is None or not _is_named(target, name):
            continue
        if value.type == "arguments":
            yield from parts(value)
        elif _is_fallback(value):
            preferred, *_, fallback = parts(value)
            yield fallback if _is_named(preferred, name) else preferred
        else:
            yield value


def _is_named(node: Node | None, name: str) -> bool:
    return node is not None and node.end_byte - node.start_byte <= _LONGEST_NAME and plain_name(source_of(node)) == name


def _is_fallback(value: Node) -> bool:
    """Whether the value is written as in `name = name || {…}` or `name = {…} || {}`."""
    operator = value.child_by_field_name("operator")
    return operator is not None and operator.type in ("||", "??")
