"""Edits to a spec's text, for the studio and for repair. Only what changes is rewritten, and no comment is lost.

New text is not laid out: `formatter.format_changes` does that.
"""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable
from typing import Protocol

from . import nodes as n
from .mentions import Symbol, mentions, renamed
from .printer import show
from .spans import Edit as Edit  # noqa: PLC0414 - it is used as `edits.Edit`


class ParsedSpec(Protocol):
    """A spec's text together with its syntax tree."""

    @property
    def text(self) -> str: ...

    @property
    def spec(self) -> n.Spec: ...


def apply(text: str, spec: n.Spec, edits: Iterable[Edit]) -> str:
    """The text after the edits. A comment within what is replaced comes to stand before it."""
    comments = _comments(text, spec)
    for start, end, new in sorted(edits, reverse=True):
        inside = [comment for at, comment in comments if start <= at < end]
        indent = _indent(text, start)
        gap = " " if inside and not text[:start][-1:].isspace() else ""
        text = text[:start] + gap + "".join(f"{comment}\n{indent}" for comment in inside) + new + text[end:]
    return text


def add_rule(parsed: ParsedSpec, kind: n.KindBlock, rule: n.Field) -> Edit:
    """Appends an extraction rule to a page kind."""
    indent = _own_indent(parsed.text, kind.rules[-1].span.start) or "  "
    return _before_closing(parsed.text, kind.span.end - 1, f"{indent}{show(rule)};")


def add_branch(parsed: ParsedSpec, fork: n.Fork, branch: n.Field) -> Edit:
    """Appends a branch to a fork, after any comment on the last one."""
    end = len(parsed.text[: fork.span.end - 1].rstrip())
    return Edit(end, end, f"\n# {show(branch)}")


def add_kind(parsed: ParsedSpec, name: str, rule: n.Field) -> Edit:
    """Appends a page kind with one rule."""
    return _at_end(parsed.text, f"EXTRACTION_RULES {name} {{\n  {show(rule)};\n}}\n")


def add_retrieval(parsed: ParsedSpec, rule: str) -> Edit:
    """Appends a retrieval rule, and starts their section if there is none."""
    text, lines = parsed.text, textwrap.indent(textwrap.dedent(rule).strip(), "  ")
    if parsed.spec.retrieval:
        end = _past_comment(text, parsed.spec.retrieval[-1].span.end)
        return Edit(end, end, f"\n{lines}")
    return _before_kinds(parsed, f"RETRIEVAL_RULES {{\n{lines}\n}}\n")


def set_option(parsed: ParsedSpec, option: n.Option) -> Edit:
    """Sets an option, and starts the OPTIONS section if there is none."""
    options = parsed.spec.options
    for old in (each for each in options if each.name.text.lower() == option.name.text):
        return Edit(*old.span, show(option))
    if options:
        return Edit(options[-1].span.end, options[-1].span.end, f" {show(option)}")
    return _before_kinds(parsed, f"OPTIONS {{ {show(option)} }}\n")


def rewrite(old: n.Field, new: n.Field) -> list[Edit]:
    """The smallest edits that turn one named field into another."""
    assert old.name is not None and new.name is not None
    edits = []
    if new.name != old.name:
        edits.append(Edit(*old.name.span, new.name.text))
    if new.type != old.type:
        end = (old.type or old.name).span.end
        edits.append(Edit(old.name.span.end, end, f": {show(new.type)}" if new.type else ""))
    if new.choice != old.choice:
        edits.append(_rewrite_choice(old.choice, new.choice))
    if old.where and not new.where:
        edits.append(Edit(old.choice.span.end, old.span.end - 1, ""))
    return edits


def replace_rule(parsed: ParsedSpec, old: n.Field, new: n.Field) -> Edit:
    return Edit(*old.span, f"{show(new)};")


def rename_bindings(parsed: ParsedSpec, kind: n.KindBlock, old: str, new: str) -> list[Edit]:
    """Renames a rule in the XML templates that refer to it."""
    uses = [each for each in mentions(parsed.text, parsed.spec) if not each.defines]
    return renamed(uses, Symbol("field", old, (kind.title,)), new)


def rename_kind(parsed: ParsedSpec, kind: n.KindBlock, new: str) -> list[Edit]:
    """Renames a page kind in its heading, and in every link, retrieval rule and template that refers to it."""
    return renamed(mentions(parsed.text, parsed.spec), Symbol("kind", kind.title), new)


def _rewrite_choice(old: n.Choice, new: n.Choice) -> Edit:
    match old.chains, new.chains:
        case (n.Chain(n.Path() as head, tail),), (n.Chain(n.Path() as new_head, new_tail),) if tail == new_tail:
            return Edit(*head.span, show(new_head))
    return Edit(*old.span, show(new))


def _comments(text: str, spec: n.Spec) -> list[tuple[int, str]]:
    """Where each comment starts, and its text. Two slashes in a string or a regex are none."""
    masked = list(text)
    for node in n.walk(spec):
        if isinstance(node, n.Text | n.Regex | n.Css | n.Tag | n.JsonLd | n.EnvCall):
            masked[node.span.start : node.span.end] = "x" * (node.span.end - node.span.start)
    return [(found.start(), found[0].rstrip()) for found in re.finditer("//.*", "".join(masked))]


def _indent(text: str, offset: int) -> str:
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip())]


def _own_indent(text: str, offset: int) -> str | None:
    """The indent of what stands at `offset`, if that begins its line."""
    indent = _indent(text, offset)
    return indent if text[:offset].endswith("\n" + indent) else None


def _past_comment(text: str, offset: int) -> int:
    comment = re.compile(r"[ \t]*//.*").match(text, offset)
    return comment.end() if comment else offset


def _before_closing(text: str, closing: int, line: str) -> Edit:
    end = len(text[:closing].rstrip())
    return Edit(end, end, f"\n{line}") if "\n" in text[end:closing] else Edit(end, closing, f"\n{line}\n")


def _before_kinds(parsed: ParsedSpec, section: str) -> Edit:
    if not parsed.spec.kinds:
        return _at_end(parsed.text, section)
    # The comments just above a kind speak of that kind, unless they open the file.
    start = parsed.spec.kinds[0].span.start
    above = re.search(r"(?<=\n\n)(?:[ \t]*//.*\n)+\Z", parsed.text[:start])
    start = above.start() if above else start
    return Edit(start, start, section + "\n")


def _at_end(text: str, section: str) -> Edit:
    end = len(text.rstrip())
    return Edit(end, len(text), f"\n\n{section}" if end else section)


def delete(text: str, span: n.Span) -> Edit:
    """Deletes a span, with its whole line if nothing else is on it."""
    indent = _own_indent(text, span.start)
    rest = re.compile(r"[ \t]*(\n?)").match(text, span.end)
    assert rest is not None
    if indent is not None and rest[1]:
        return Edit(span.start - len(indent), rest.end(), "")
    return Edit(span.start, rest.start(1), "")
