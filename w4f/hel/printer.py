"""Syntax tree to text. What is printed parses back to an equal tree."""

from __future__ import annotations

import re
from collections.abc import Iterable

from . import nodes as n
from .vocabulary import VALUES

_MARKS = {"child": ".", "descendant": "..", "flow": "->"}


def quote(text: str) -> str:
    """`text` as a string of the language. A carriage return cannot be written, and becomes a line break."""
    mark = "'" if '"' in text and "'" not in text else '"'
    return mark + escaped(text, mark) + mark


def escaped(text: str, mark: str) -> str:
    """`text` as it stands between two of these quotation marks."""
    text = re.sub(rf"\\(?=[\\nt\n\r\t{mark}]|\Z)", r"\\\\", text)
    return re.sub(r"\r\n?|\n", r"\\n", text).replace("\t", r"\t").replace(mark, "\\" + mark)


def show(node: n.Node) -> str:
    """Any node as source text: a spec with a line for each statement, a rule on one line. The formatter lays it out."""
    match node:
        case n.Spec():
            return _spec(node)
        case n.Name(text) | n.Number(text):
            return text
        case n.Text(value):
            return quote(value)
        case n.Regex(pattern, flags):
            return f"/{pattern}/{flags}"
        case n.Tag(name, quoted):
            return f"tag({quote(name)})" if quoted else name
        case n.Css(selector):
            return f"css({quote(selector)})"
        case n.Index():
            return _index(node)
        case n.Step():
            return show_step(node)
        case n.Value():
            return _value(node)
        case n.Path(steps, value, rooted):
            return "".join(show_step(step, rooted and at == 0) for at, step in enumerate(steps)) + _maybe(value)
        case n.JsonLd(name, index, word):
            return f"{word}({quote(name)}){_maybe(index)}"
        case n.Test(condition):
            return f"{{ {show(condition)} }}"
        case n.Operator(name, arguments, index):
            return " ".join([name + _maybe(index), *map(show, arguments)])
        case n.TextMap(entries):
            return f"{{ {_join(entries)} }}"
        case n.MapEntry(key, value):
            return f"{show(key) if key else '*'}: {show(value)}"
        case n.Type():
            return _type(node)
        case n.Field(_, _, choice, where):
            return _heading(node) + show(choice) + _maybe(where, " WHERE ")
        case n.Fork(branches):
            return f"( {_join(branches, ' # ')} )"
        case n.CallExpression(rule, arguments):
            return f"call {rule.text}( {_join(arguments, ' # ')} )" if arguments else f"call {rule.text}()"
        case n.CallArgument(name, value):
            return f"{name.text} = {show(value)}"
        case n.Count(parameter, step):
            return f"{parameter.text} + {show(step)}"
        case n.Pattern(context, root):
            return f"{show(context) + ' ' if context else ''}PATTERN {show(root)}"
        case n.PatternNode(test, filter_, fork, children, optional):
            below = f" < {_join(children)} >" if children else ""
            return show(test) + _filter(filter_) + _maybe(fork, " ") + below + _mark("?", optional)
        case n.PatternGroup(children, optional):
            return f"( {_join(children)} )" + _mark("?", optional)
        case n.Chain(head, tail):
            start = f"( {show(head)} )" if isinstance(head, n.Choice) else _maybe(head)
            text = start + "".join((" " if isinstance(part, n.Fork) else ", ") + show(part) for part in tail)
            return text if head else text.removeprefix(", ")
        case n.Fragment(chain):
            return "html" + show(chain)
        case n.Choice(chains):
            return _join(chains, " | ")
        case n.Comparison(operand, relation, literal):
            return show(operand) + _maybe(literal, f" {relation} ")
        case n.Not(operand):
            return "NOT " + _bracketed(operand, (n.And, n.Or))
        case n.And(operands):
            return " AND ".join(_bracketed(operand, (n.And, n.Or)) for operand in operands)
        case n.Or(operands):
            return " OR ".join(_bracketed(operand, (n.Or,)) for operand in operands)
    return _declaration(node)


def show_step(step: n.Step, first: bool = False) -> str:
    """A step, without its leading mark if it is the `first` of a path that starts at the page."""
    if step.axis in ("html", "xml"):
        text = step.axis
    elif step.axis in _MARKS:
        mark = "." if step.axis == "descendant" and isinstance(step.argument, n.Css) else _MARKS[step.axis]
        text = ("" if first else mark) + _maybe(step.argument)
    else:
        argument = "" if step.argument == n.Tag("*") and step.axis != "until" else _maybe(step.argument)
        text = f"{'' if first else '.'}{step.axis}({argument})"
    return text + _filter(step.filter) + _maybe(step.index)


def _spec(spec: n.Spec) -> str:
    sections = [
        ("OPTIONS", list(map(show, spec.options))),
        ("RETRIEVAL_RULES", list(map(show, spec.retrieval))),
        *(("EXTRACTION_RULES" + _maybe(kind.name, " "), [f"{show(r)};" for r in kind.rules]) for kind in spec.kinds),
        ("XML_MAPPING", list(map(show, spec.bindings))),
    ]
    return "\n".join(
        title + " {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"
        for title, lines in sections
        if lines or title.startswith("EXTRACTION")
    )


def _declaration(node: n.Node) -> str:
    match node:
        case n.Option(name, values):
            return f"{name.text}: {_join(values)};"
        case n.Template(name, "(", parts):
            return f".{name.text} ( {_join(parts, ' # ')} )"
        case n.Template(name, form, parts, attribute):
            return f".{name.text}{form}{_join(parts)}{_maybe(attribute)}"
        case n.Binding(target, template):
            return f"{_join(target, '.')} = {show(template)};"
        case n.EnvCall(variable):
            return f"env({quote(variable)})"
        case n.Pair(key, value):
            return f"{show(key)} = {show(value)}"
        case n.Repeat(limit):
            return "UNTIL END" + _maybe(limit, " LIMIT ")
        case n.Clause(keyword, value, pairs, repeat):
            words = [_maybe(value), "WITH" if value and pairs else "", _join(pairs), _maybe(repeat)]
            return f"{keyword.text}: {' '.join(filter(None, words))};"
        case n.RuleParameter(name, type_, pattern, default):
            return name.text + _maybe(type_, ": ") + _maybe(pattern, " =~ ") + _maybe(default, " = ")
        case n.RetrievalRule(name, parameters, kind, clauses):
            return f"{name.text}({_join(parameters)}){_maybe(kind, ' -> ')} {_block(clauses)}"
        case n.Follow(kind, clauses):
            return f"FOLLOW {kind.text} {_block(clauses)}"
        case n.Login(clauses):
            return f"LOGIN {_block(clauses)}"
    raise TypeError(f"cannot print {node!r}")


def _block(clauses: Iterable[n.Clause]) -> str:
    return "{\n" + "".join(f"    {show(clause)}\n" for clause in clauses) + "  }"


def _heading(field: n.Field) -> str:
    return f"{field.name.text}{_maybe(field.type, ': ')} = " if field.name else ""


def _value(value: n.Value) -> str:
    if not VALUES[value.name].is_call:
        return f".{value.name}{_maybe(value.index)}"
    attribute = value.argument.value if value.name == "getAttr" and isinstance(value.argument, n.Text) else ""
    bare = re.fullmatch(r"[a-z_]\w*(-\w+)*", attribute, re.ASCII)
    return f".{value.name}({bare[0] if bare else _maybe(value.argument)}){_maybe(value.index)}"


def _index(index: n.Index) -> str:
    if index.picks == n.EVERY.picks:
        picks = "*"
    else:
        picks = ",".join(
            f"{pick.first}-{'' if pick.last is None else pick.last}" if isinstance(pick, n.Range) else str(pick)
            for pick in index.picks
        )
    if index.variable:
        return f"[{index.variable}]" if picks == "0" else f"[{index.variable}:{picks}]"
    return f"[{picks}]"


def _type(type_: n.Type) -> str:
    arguments = f"[{_join(type_.arguments)}]" if type_.arguments else ""
    detail = f"({show(type_.detail)})" if type_.detail else ""
    return type_.name + arguments + detail + _mark("+", type_.nonempty) + _mark(" | None", type_.optional)


def _filter(condition: n.Condition | None) -> str:
    return f"{{{show(condition)}}}" if condition else ""


def _bracketed(condition: n.Condition, looser: tuple[type, ...]) -> str:
    return f"({show(condition)})" if isinstance(condition, looser) else show(condition)


def _mark(mark: str, present: bool) -> str:
    return mark if present else ""


def _maybe(node: n.Node | None, before: str = "") -> str:
    return before + show(node) if node else ""


def _join(nodes: Iterable[n.Node], between: str = ", ") -> str:
    return between.join(map(show, nodes))
