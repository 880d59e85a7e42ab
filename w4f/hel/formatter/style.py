"""The style: what stands between each two parts of a phrase."""

from __future__ import annotations

from .layout import Break, CommentText, LineGroup, Part, TabStop, When, must_break
from .tokens import LEADING, Phrase, Token

_BLOCK_INDENT = 2
# For the lines that go on within a statement. A `#` hangs in it, so that the branches line up.
_INDENT = 4
_HANG = len("# ")

# Braces that hold statements.
_BLOCKS = ("options", "retrieval", "extraction", "mapping", "clauses")
# Brackets whose items stand all on one line or each on its own, with the bracket that opens them.
_LISTS = {
    "fork": "LPAR",
    "call_expression": "LPAR",
    "record_template": "LPAR",
    "pattern_group": "LPAR",
    "parameter_list": "LPAR",
    "pattern_children": "LESSTHAN",
    "text_map": "LBRACE",
}
# Parentheses that have a space inside.
_ROOMY = ("fork", "group", "call_expression", "record_template", "pattern_group")
_WITHOUT_SPACES = {
    "path", "first", "step", "fragment", "call", "qualified", "index", "picks", "range", "env", "type_name",
    "leaf_template", "attribute_template", "empty_template", "list_template",
}  # fmt: skip
_NO_SPACE_BEFORE = ("COMMA", "SEMICOLON", "COLON", "DOT", "OPTIONAL", "RSQB", "index", "filter", "parameter_list")
_NO_SPACE_AFTER = ("DOT", "LSQB")
# Phrases whose `=` is aligned with their neighbours'.
_ALIGNED = ("rule", "branch", "binding", "call_argument")


def laid_out(phrase: Phrase, parent: Phrase | None = None) -> list[Part]:
    """A phrase with its spaces, its comments and the places where its lines may end.

    That is one group; or, where an `=` is aligned, a group on each side of a tab.
    """
    items = _with_parameter_list(phrase.parts) if phrase.kind == "request" else phrase.parts
    inner = [laid_out(item, phrase) if isinstance(item, Phrase) else [_spelling(item, phrase)] for item in items]
    when = _when_broken(phrase, parent, any(must_break(part) for parts in inner for part in parts))
    parts: list[Part] = []
    for at, item in enumerate(items):
        if phrase.kind == "spec":
            parts += _before_section(item.first, is_first=at == 0)
        elif at > 0:
            parts += _between(phrase, items[at - 1], item, when)
        parts += inner[at]
    if phrase.kind in _ALIGNED and "=" in parts:
        at = parts.index("=")
        return [LineGroup(parts[:at]), TabStop(parent), LineGroup(parts[at:])]
    return [LineGroup(parts)]


def _with_parameter_list(items: list[Phrase | Token]) -> list[Phrase | Token]:
    """A retrieval rule's parts, with its parameters and their brackets as one."""
    end = [item.kind for item in items].index("RPAR") + 1
    return [items[0], Phrase("parameter_list", items[1:end]), *items[end:]]


def _spelling(token: Token, phrase: Phrase) -> str:
    if token.kind in ("CALL", "_ENV"):
        return "".join(token.text.split())
    if token.kind in ("_CALL", "_HTML"):
        return token.text.lower()
    if token.kind.startswith("_") or (phrase.kind in ("clause", "bare_clause") and token is phrase.first):
        return " ".join(token.text.upper().split())
    return token.text


def _when_broken(phrase: Phrase, parent: Phrase | None, holds_lines: bool) -> When:
    """When the lines of a phrase end. Whatever has names to align gets a line for each."""
    inner = phrase.phrases
    match phrase.kind:
        case "retrieval" | "extraction" | "mapping":
            return "always"
        case "clauses" if len(inner) > 1:
            return "always"
        case "fork" if parent and parent.kind != "pattern_node":
            return "always" if sum(branch.first.kind == "FIELD" for branch in inner) > 1 else "group"
        case "choice":
            return "needed" if holds_lines else "group"
        case "clause":
            return "group"
    return "group" if phrase.kind in _BLOCKS or phrase.kind in _LISTS else "needed"


def _between(phrase: Phrase, left: Phrase | Token, right: Phrase | Token, when: When) -> list[Part]:
    """The space or the line break between two neighbours, with the comments that stand there."""
    opening = "LBRACE" if phrase.kind in _BLOCKS else _LISTS.get(phrase.kind)
    opens, closes = left.kind == opening, opening is not None and right.kind in ("RPAR", "RBRACE", "MORETHAN")
    indent = _BLOCK_INDENT if phrase.kind in _BLOCKS else _INDENT
    remarks, space = right.first.remarks, _space(phrase, left, right)
    if opens and closes and not remarks:
        return []
    if not (remarks or opens or closes or _may_break(phrase, left, right)):
        return [space]
    # Empty lines stay between the items of a block or a list, but not at its edges.
    keeps_blank = opening is not None and not opens
    parts: list[Part] = []
    for remark in remarks:
        if remark.own_line:
            parts += [Break("always", indent, blank=keeps_blank and remark.blank_before), CommentText(remark.text)]
            keeps_blank = opening is not None
        else:
            parts.append(CommentText(f"  {remark.text}"))
    when = "always" if remarks else when
    if closes:
        return [*parts, Break(when, flat=space)]
    hang = _HANG if right.kind == "HASH" else 0
    return [*parts, Break(when, indent, hang, keeps_blank and right.first.blank_before, space)]


def _may_break(phrase: Phrase, left: Phrase | Token, right: Phrase | Token) -> bool:
    if phrase.kind in _BLOCKS:
        return isinstance(left, Phrase)
    if phrase.kind == "clause":
        return right.kind == "pair" and any(part.kind == "COMMA" for part in phrase.parts)
    if phrase.kind in ("picks", "type", "type_arguments"):
        return False
    return left.kind == "COMMA" or right.kind in LEADING


def _space(phrase: Phrase, left: Phrase | Token, right: Phrase | Token) -> str:
    if phrase.kind in _WITHOUT_SPACES or right.kind in _NO_SPACE_BEFORE or left.kind in _NO_SPACE_AFTER:
        return ""
    if phrase.kind == "call_expression" and right.kind == "LPAR":
        return ""
    if phrase.kind == "filter" and (left.kind == "LBRACE" or right.kind == "RBRACE"):
        return ""
    if left.kind == "LPAR" or right.kind == "RPAR":
        return " " if phrase.kind in _ROOMY else ""
    return " "


def _before_section(token: Token, is_first: bool) -> list[Part]:
    """The comments before a section or the end of the file. An empty line stands somewhere between two sections."""
    parts: list[Part] = [CommentText(f"  {remark.text}") for remark in token.remarks if not remark.own_line]
    own = [remark for remark in token.remarks if remark.own_line]
    blanks = [*(remark.blank_before for remark in own), token.blank_before]
    if token.kind == "END":
        blanks[-1] = False
    elif not any(blanks):
        blanks[0] = True
    breaks = [Break("always", blank=blank) for blank in blanks]
    for at, line_break in enumerate(breaks):
        if at > 0 or not is_first:
            parts.append(line_break)
        if at < len(own):
            parts.append(CommentText(own[at].text))
    return parts
