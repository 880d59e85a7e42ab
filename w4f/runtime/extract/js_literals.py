"""A literal in a script's syntax tree as JSON text. What only running the script could tell becomes `null`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import TYPE_CHECKING
from urllib.parse import unquote

if TYPE_CHECKING:
    from tree_sitter import Node

_ESCAPE = re.compile(
    r"\\(?:u\{([0-9a-fA-F]+)\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|([0-3]?[0-7]{1,2})|(\r\n|.))", re.DOTALL
)
_ESCAPED = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_ESCAPED |= dict.fromkeys(("\n", "\r", "\r\n", "\u2028", "\u2029"), "")
_JSON_NUMBER = re.compile(r"(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?")
# How minifiers write the two truth values.
_NEGATED = {"0": "true", "1": "false"}


def source_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _children(node: Node) -> Iterator[Node]:
    """`node.children`, which would keep each child alive, and so in the end an object for every node of the tree."""
    cursor = node.walk()
    has_child = cursor.goto_first_child()
    while has_child and (child := cursor.node) is not None:
        if not child.is_extra or child.is_error:
            yield child
        has_child = cursor.goto_next_sibling()


def parts(node: Node) -> list[Node]:
    """A node's children, without punctuation and comments."""
    return [child for child in _children(node) if child.is_named]


def literal(node: Node) -> str | None:
    """The JSON of an object or an array, or `None` for any other expression. A broken one raises `ValueError`."""
    while node.type in ("parenthesized_expression", "assignment_expression"):
        node = parts(node)[-1]
    if node.type not in ("object", "array", "call_expression"):
        return None
    if node.has_error:
        raise ValueError("it is cut short, or is not JavaScript")
    text = _json(node).strip()
    return text if text.startswith(("{", "[")) else None


def _json(node: Node) -> str:
    match node.type:
        case "object":
            return "{" + ",".join(filter(None, map(_member, parts(node)))) + "}"
        case "array":
            return "[" + ",".join(_elements(node)) + "]"
        case "true" | "false":
            return node.type
        case "number":
            return _number(source_of(node))
        case "unary_expression":
            return _signed(node.children[0].type, parts(node)[0])
        case "parenthesized_expression":
            return _json(parts(node)[0])
        case "call_expression" if (argument := _argument(node, "Object.freeze")) is not None:
            return _json(argument)
        case "call_expression" if (argument := _argument(node, "JSON.parse")) is not None:
            if (text := _string(argument)) is not None:
                json.loads(text)  # It must be one whole value, or it could spill into the members around it.
            return text or "null"
    return json.dumps(_string(node))


def _member(node: Node) -> str | None:
    if node.type == "shorthand_property_identifier":
        return f"{json.dumps(source_of(node))}:null"
    if node.type != "pair":
        return None
    key, value = parts(node)
    if key.type == "computed_property_name":
        name = _string(parts(key)[0])
    else:
        name = _string(key) if key.type == "string" else source_of(key)
    return None if name is None else f"{json.dumps(name)}:{_json(value)}"


def _elements(array: Node) -> list[str]:
    """An array's members. A hole, as in `[1,,2]`, is `null`."""
    found = []
    is_filled = False
    for child in _children(array):
        if child.type == ",":
            if not is_filled:
                found.append("null")
            is_filled = False
        elif child.is_named:
            found.append(_json(child))
            is_filled = True
    return found


def _number(written: str) -> str:
    written = written.lower().replace("_", "").removesuffix("n")
    if _JSON_NUMBER.fullmatch(written):
        return written
    if written.startswith(("0x", "0o", "0b")):
        return str(int(written, 0))
    if re.fullmatch("0[0-7]+", written):
        return str(int(written, 8))
    digits, mark, exponent = written.partition("e")
    return f"{Decimal(digits):f}{mark}{exponent}"


def _signed(operator: str, operand: Node) -> str:
    if operand.type != "number":
        return "null"
    number = _number(source_of(operand))
    return {"-": f"-{number}", "+": number, "!": _NEGATED.get(number, "null")}.get(operator, "null")


def _argument(call: Node, function: str) -> Node | None:
    """The only argument, if this is a call of that function."""
    called, *_, arguments = parts(call)
    if arguments.type != "arguments" or source_of(called) != function or len(parts(arguments)) != 1:
        return None
    return parts(arguments)[0]


def _string(node: Node) -> str | None:
    """The value of a string, or of several with `+` between them. It is `None` for any other expression."""
    pieces = []
    pending = [node]
    while pending:
        node = pending.pop()
        if node.type == "binary_expression" and any(child.type == "+" for child in node.children):
            pending += reversed(parts(node))
        elif node.type == "string" or (node.type == "template_string" and not _has_substitution(node)):
            pieces.append(_ESCAPE.sub(_unescaped, source_of(node)[1:-1]))
        elif node.type == "call_expression" and (argument := _argument(node, "decodeURIComponent")) is not None:
            if (encoded := _string(argument)) is None:
                return None
            pieces.append(unquote(encoded))
        else:
            return None
    # Two escapes may be the halves of one character.
    return "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _has_substitution(template: Node) -> bool:
    return any(child.type == "template_substitution" for child in template.named_children)


def _unescaped(escape: re.Match[str]) -> str:
    braced, unit, byte, octal, character = escape.groups()
    if character:
        return _ESCAPED.get(character, character)
    code_point = int(octal, 8) if octal else int(braced or unit or byte, 16)
    if code_point > 0x10FFFF:
        raise ValueError("an escape in a string names no character")
    return chr(code_point)
