"""Changes to a spec's text. Only what changes is written anew, and no comment is ever lost."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from ...hel import nodes as n
from ...hel.printer import show, show_rule
from ..draft import Draft, Entry, forks


class Edit(NamedTuple):
    start: int
    end: int
    new: str


def apply(draft: Draft, edits: Iterable[Edit]) -> str:
    """The text after the edits. A comment within what is replaced comes to stand before it."""
    text = draft.text
    comments = _comments(draft)
    for start, end, new in sorted(edits, reverse=True):
        inside = [comment for at, comment in comments if start <= at < end]
        indent = _indent(text, start)
        gap = " " * (bool(inside) and not text[:start][-1:].isspace())
        text = text[:start] + gap + "".join(f"{comment}\n{indent}" for comment in inside) + new + text[end:]
    return text


def add_rule(draft: Draft, kind: n.Kind, rule: n.Field) -> Edit:
    indent = _own_indent(draft.text, kind.rules[-1].span.start) or "  "
    return _before_closing(draft.text, kind.span.end - 1, indent + rule_text(rule, indent))


def add_branch(draft: Draft, fork: n.Fork, branch: n.Field) -> Edit:
    text, closing = draft.text, fork.span.end - 1
    if "\n" not in draft.source.quote(fork):
        return Edit(fork.branches[-1].span.end, fork.branches[-1].span.end, f" # {show(branch)}")
    last = fork.branches[-1].span.start
    column = last - text.rfind("\n", 0, last) - 1
    indent = _indent(text, last) if len(fork.branches) > 1 else " " * max(0, column - 2)
    end = len(text[:closing].rstrip())
    return Edit(end, end, f"\n{indent}# {show(branch)}")


def add_kind(draft: Draft, name: str, rule: n.Field) -> Edit:
    return _at_end(draft.text, f"EXTRACTION_RULES {name} {{\n  {rule_text(rule)}\n}}\n")


def add_retrieval(draft: Draft, rule: str) -> Edit:
    text, lines = draft.text, textwrap.indent(textwrap.dedent(rule).strip(), "  ")
    if draft.spec.retrieval:
        end = _past_comment(text, draft.spec.retrieval[-1].span.end)
        return Edit(end, end, f"\n{lines}")
    return _before_kinds(draft, f"RETRIEVAL_RULES {{\n{lines}\n}}\n")


def set_option(draft: Draft, option: n.Option) -> Edit:
    options = draft.spec.options
    for old in (each for each in options if each.name.text.lower() == option.name.text):
        return Edit(*old.span, show(option))
    if options:
        return Edit(options[-1].span.end, options[-1].span.end, f" {show(option)}")
    return _before_kinds(draft, f"OPTIONS {{ {show(option)} }}\n")


def rewrite(old: n.Field, new: n.Field) -> list[Edit]:
    """The least that turns one named field into the other."""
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


def replace_rule(draft: Draft, old: n.Field, new: n.Field) -> Edit:
    return Edit(*old.span, rule_text(new, _own_indent(draft.text, old.span.start) or "  "))


def rename_bindings(draft: Draft, kind: n.Kind, old: str, new: str) -> list[Edit]:
    """An XML template names the rule that it takes."""
    targets = [(kind.title, old), *([(old,)] if kind is draft.spec.kinds[0] else [])]
    bound = [each.target for each in draft.spec.bindings if tuple(name.text for name in each.target) in targets]
    return [Edit(*target[-1].span, new) for target in bound]


def rename_kind(draft: Draft, kind: n.Kind, new: str) -> list[Edit]:
    """The kind's heading, and every link, retrieval rule and template that names it."""
    after_keyword = kind.span.start + len("EXTRACTION_RULES")
    edits = [Edit(*kind.name.span, new) if kind.name else Edit(after_keyword, after_keyword, f" {new}")]
    for node in n.walk(draft.spec):
        match node:
            case n.Type(kind.title, ()):
                edits.append(Edit(node.span.start, node.span.start + len(kind.title), new))
            case n.Request(kind=n.Name(kind.title) as name) | n.Follow(n.Name(kind.title) as name):
                edits.append(Edit(*name.span, new))
            case n.Binding((n.Name(kind.title) as name, *_)):
                edits.append(Edit(*name.span, new))
    return edits


def remove(draft: Draft, kind: n.Kind, entry: Entry) -> list[Edit]:
    """Takes a field out, and with the last of its fields the record around it."""
    if len(entry.names) == 1:
        return [_cut(draft.text, kind.span if len(kind.rules) == 1 else entry.field.span)]
    entries = draft.entries(kind.title)
    parent = entries[entry.names[:-1]]
    if sum(names[:-1] == parent.names for names in entries) == 1:
        return remove(draft, kind, parent)
    edits = []
    for fork in (fork for field in parent.written for fork in forks(field.choice)):
        for at, branch in enumerate(fork.branches):
            if not any(branch is each for each in entry.written):
                continue
            if len(fork.branches) == 1:
                edits.append(Edit(len(draft.text[: fork.span.start].rstrip(" ")), fork.span.end, ""))
            elif at:
                edits.append(Edit(fork.branches[at - 1].span.end, branch.span.end, ""))
            else:
                edits.append(Edit(branch.span.start, fork.branches[1].span.start, ""))
    return edits


def rule_text(rule: n.Field, indent: str = "  ") -> str:
    """As the printer has it, but records always get a line for each field, since more are to come."""
    match rule.choice.chains:
        case (n.Chain(n.Path() as path, (n.Fork(branches),)),):
            start = show(replace(rule, choice=n.Choice((n.Chain(path),))))
            lines = f"\n{indent}  # ".join(map(show, branches))
            return f"{start} (\n{indent}    {lines}\n{indent});"
        case (n.Chain(n.Pattern(None, root), ()),):
            start = show(replace(rule, choice=n.Choice((n.Chain(None),))))
            return f"{start}PATTERN {_drawn(root, indent)};"
    return show_rule(rule, indent)


def _drawn(item: n.PatternNode | n.PatternGroup, indent: str) -> str:
    if isinstance(item, n.PatternGroup) or not item.children:
        return show(item)
    lines = f",\n{indent}  ".join(_drawn(child, indent + "  ") for child in item.children)
    return f"{show(replace(item, children=(), optional=False))} <\n{indent}  {lines}\n{indent}>" + "?" * item.optional


def _rewrite_choice(old: n.Choice, new: n.Choice) -> Edit:
    match old.chains, new.chains:
        case (n.Chain(n.Path() as head, tail),), (n.Chain(n.Path() as new_head, new_tail),) if tail == new_tail:
            return Edit(*head.span, show(new_head))
    return Edit(*old.span, show(new))


def _comments(draft: Draft) -> list[tuple[int, str]]:
    """Where each comment starts, and its text. Two slashes in a string or a regex are none."""
    masked = list(draft.text)
    for node in n.walk(draft.spec):
        if isinstance(node, n.Text | n.Regex | n.Css | n.Tag | n.JsonLd | n.Env):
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


def _before_kinds(draft: Draft, section: str) -> Edit:
    if not draft.spec.kinds:
        return _at_end(draft.text, section)
    # The comments just above a kind speak of that kind, unless they open the file.
    start = draft.spec.kinds[0].span.start
    above = re.search(r"(?<=\n\n)(?:[ \t]*//.*\n)+\Z", draft.text[:start])
    start = above.start() if above else start
    return Edit(start, start, section + "\n")


def _at_end(text: str, section: str) -> Edit:
    end = len(text.rstrip())
    return Edit(end, len(text), "\n\n" * bool(end) + section)


def _cut(text: str, span: n.Span) -> Edit:
    """Takes the whole line if nothing else stands on it."""
    indent = _own_indent(text, span.start)
    rest = re.compile(r"[ \t]*(\n?)").match(text, span.end)
    assert rest is not None
    if indent is not None and rest[1]:
        return Edit(span.start - len(indent), rest.end(), "")
    return Edit(span.start, rest.start(1), "")
