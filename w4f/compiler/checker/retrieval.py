"""Checks retrieval rules, and turns them into the data that a wrapper carries."""

from __future__ import annotations

import re
from collections.abc import Collection

from ...hel import nodes as n
from ...hel.diagnostics import Report, suggest
from ...hel.printer import show
from ...runtime.retrieval import PARAMETER_TYPES, Argument, Parameter, Rule, Template
from .. import names
from . import embedded

_CLAUSES = ("URL", "METHOD", "PARAM", "HEADER")
_NOT_YET = ("SUBMIT", "WAIT", "CLICK", "SCROLL", "EXPECT")
_HOLE = re.compile(r"\$([^\W\d][\w-]*)?\$|\$")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


def check_retrieval(report: Report, spec: n.Spec, classes: Collection[str]) -> tuple[Rule, ...]:
    rules = []
    first: dict[str, n.Name] = {}
    for request in spec.retrieval:
        if not isinstance(request, n.Request):
            report.error(request, f"{'LOGIN' if isinstance(request, n.Login) else 'FOLLOW'} is not supported yet")
            continue
        name = names.python_name(request.name.text)
        if first.setdefault(name, request.name) is not request.name:
            report.twice(request.name, first[name], f"the retrieval rule {name}")
        elif names.is_reserved(name) or name in classes:
            report.error(request.name, f"the wrapper itself uses the name {name}", "choose another")
        rules.append(_rule(report, request, [kind.title for kind in spec.kinds]))
    return tuple(rules)


def _rule(report: Report, request: n.Request, kinds: list[str]) -> Rule:
    if request.kind and request.kind.text not in kinds:
        report.error(request.kind, f"there is no page kind {request.kind.text}", suggest(request.kind.text, kinds))
    first: dict[str, n.Parameter] = {}
    for parameter in request.parameters:
        name = names.python_name(parameter.name.text)
        if first.setdefault(name, parameter) is not parameter:
            report.twice(parameter, first[name], f"the parameter {name}")
        elif name in ("session", "errors", "_WRAPPER", "_cast"):
            report.error(parameter.name, f"the wrapper itself uses the name {name}", "choose another")
    known = [parameter.name.text for parameter in request.parameters]

    single: dict[str, n.Clause] = {}
    pairs: dict[str, list[tuple[str, Template]]] = {"PARAM": [], "HEADER": []}
    for clause in request.clauses:
        keyword = clause.keyword.text
        if keyword in _NOT_YET:
            report.error(clause.keyword, f"{keyword} is not supported yet")
        elif keyword not in _CLAUSES:
            report.error(clause.keyword, f"there is no clause {keyword}", suggest(keyword, _CLAUSES))
        elif keyword in pairs:
            if not clause.pairs:
                report.error(clause, f"{keyword} takes names with values", f'write {keyword}: "name" = "value";')
            for pair in clause.pairs:
                if keyword == "HEADER" and not _HEADER_NAME.fullmatch(pair.key.value):
                    report.error(pair.key, f"{show(pair.key)} cannot be the name of a header")
                pairs[keyword].append((pair.key.value, _value(report, pair.value, known)))
        elif single.setdefault(keyword, clause) is not clause:
            report.twice(clause, single[keyword], keyword)

    return Rule(
        request.name.text,
        names.python_name(request.kind.text if request.kind else kinds[0]),
        _url(report, request, single.get("URL"), known),
        tuple(_parameter(report, parameter) for parameter in request.parameters),
        _method(report, single.get("METHOD")),
        tuple(pairs["PARAM"]),
        tuple(pairs["HEADER"]),
    )


def _parameter(report: Report, written: n.Parameter) -> Parameter:
    type_ = written.type.text if written.type else "str"
    if written.type and type_ not in PARAMETER_TYPES:
        report.error(written.type, f"a parameter cannot have the type {type_}", suggest(type_, PARAMETER_TYPES))
        type_ = "str"
    pattern = embedded.regex(report, written.pattern) if written.pattern else None
    parameter = Parameter(written.name.text, type_, None, pattern)
    if written.default is None:
        return parameter
    if isinstance(written.default, n.Name) and type_ != "bool":
        report.error(written.default, "a default is a string or a number", f'write "{written.default.text}"')
        return parameter
    try:
        text = parameter.text(written.default.value if isinstance(written.default, n.Text) else written.default.text)
    except ValueError as error:
        report.error(written.default, str(error))
        return parameter
    return Parameter(parameter.name, type_, text, pattern)


def _url(report: Report, request: n.Request, clause: n.Clause | None, known: list[str]) -> Template:
    if clause is None or not isinstance(clause.value, n.Text):
        report.error(clause or request.name, f"{request.name.text} needs a URL", 'write URL: "https://…";')
        return ()
    url = _template(report, clause.value, known)
    types = {parameter.name.text: parameter.type and parameter.type.text for parameter in request.parameters}
    start = url[0] if url else ""
    if isinstance(start, Argument):
        if types.get(start.name, "Url") != "Url":
            hint = f"write {start.name}: Url, so that it is not percent-encoded"
            report.error(clause.value, f"the URL starts with {start.name}, which is not of the type Url", hint)
    elif not start.lower().startswith(("http://", "https://")):
        report.error(clause.value, "a URL starts with http:// or https://")
    return url


def _method(report: Report, clause: n.Clause | None) -> str:
    if clause is None:
        return "GET"
    method = (show(clause.value) if clause.value else "").strip("\"'").upper()
    if method not in ("GET", "POST"):
        report.error(clause.value or clause, "METHOD is GET or POST")
    return method


def _value(report: Report, value: n.Text | n.Number | n.Name | n.Env, known: list[str]) -> Template:
    if isinstance(value, n.Text):
        return _template(report, value, known)
    if isinstance(value, n.Env):
        report.error(value, "env(…) is not supported yet")
        return ()
    return (_argument(report, value, value.text, known) if isinstance(value, n.Name) else value.text,)


def _argument(report: Report, at: n.Node, name: str, known: list[str]) -> Argument:
    if name not in known:
        report.error(at, f"the rule has no parameter {name}", suggest(name, known))
    return Argument(name)


def _template(report: Report, text: n.Text, known: list[str]) -> Template:
    parts: list[str | Argument] = []
    literal, position = "", 0
    for hole in _HOLE.finditer(text.value):
        literal, position = literal + text.value[position : hole.start()], hole.end()
        if hole[1]:
            parts += [literal, _argument(report, text, hole[1], known)]
            literal = ""
        elif hole[0] == "$":
            report.error(text, "this string has a lone $", "a parameter is written $name$, and a dollar sign $$")
        else:
            literal += "$"
    return tuple(part for part in (*parts, literal + text.value[position:]) if part)
