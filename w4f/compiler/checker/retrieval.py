"""Checks retrieval rules, and turns them into the data that a wrapper carries."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import field, replace

from ...hel import nodes as n
from ...hel.diagnostics import Hint, Report, respell, rewrite
from ...hel.immutable import immutable
from ...hel.printer import show
from ...hel.spans import Edit
from ...hel.vocabulary import CLAUSES, FOLLOW_CLAUSES, RULE_CLAUSES, STEP_CLAUSES
from ...nsl.errors import glimpse
from ...runtime.retrieval import PARAMETER_TYPES, Argument, Env, Pairs, Parameter, RetrievalStep, Rule, Template
from .. import names
from . import embedded
from .rules import At, RuleChecker

_MAX_TIMES = 10_000
# Enough for a few thousand items, while a page that never ends is given up within minutes.
_DEFAULT_LIMIT = 200
_HOLE = re.compile(r"\$([^\W\d][\w-]*)?\$|\$")
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


@immutable
class CheckedRetrieval:
    """Steps have no `find` yet: `paths` has the path for what each has `written`."""

    rules: tuple[Rule, ...] = ()
    follows: tuple[Rule, ...] = ()
    login: Rule | None = None
    paths: Mapping[str, n.Path] = field(default_factory=dict)

    @property
    def everything(self) -> list[Rule]:
        return [*self.rules, *self.follows, *filter(None, [self.login])]


def check_retrieval(checker: RuleChecker, spec: n.Spec, classes: Collection[str]) -> CheckedRetrieval:
    report, kinds = checker.report, [kind.title for kind in spec.kinds]
    rules, follows, login = [], [], None
    paths: dict[str, n.Path] = {}
    first: dict[str, n.Node] = {}
    called = {node.rule.text for node in n.walk(spec) if isinstance(node, n.CallExpression)}
    for block in spec.retrieval:
        at: n.Node = block
        if isinstance(block, n.Login):
            title, login = "LOGIN", _login(checker, block, paths)
        elif isinstance(block, n.Follow):
            title, at = f"FOLLOW {block.kind.text}", block.kind
            rule = Rule("FOLLOW", _kind(report, block.kind, kinds))
            follows.append(_clauses(checker, block, rule, FOLLOW_CLAUSES, paths))
        else:
            name = names.python_name(block.name.text)
            title, at = f"the retrieval rule {name}", block.name
            if names.is_reserved(name) or name in classes:
                report.error(block.name, f"the wrapper itself uses the name {name}", "choose another")
            rule = Rule(block.name.text, _kind(report, block.kind, kinds), parameters=_parameters(report, block))
            rule = replace(rule, is_called=rule.name in called)
            rules.append(_clauses(checker, block, rule, RULE_CLAUSES, paths))
        if first.setdefault(title, at) is not at:
            report.twice(at, first[title], title)
    return CheckedRetrieval(tuple(rules), tuple(follows), login, paths)


def callable_rules(spec: n.Spec) -> dict[str, str]:
    """The kind that each retrieval rule gives, as the spec writes it."""
    rules = (each for each in spec.retrieval if isinstance(each, n.RetrievalRule))
    return {rule.name.text: rule.kind.text if rule.kind else spec.kinds[0].title for rule in rules}


def _kind(report: Report, name: n.Name | None, kinds: list[str]) -> str:
    if name and name.text not in kinds:
        report.error(name, f"there is no page kind {name.text}", respell(name, name.text, kinds))
    return names.python_name(name.text if name else kinds[0])


def _login(checker: RuleChecker, block: n.Login, paths: dict[str, n.Path]) -> Rule:
    rule = _clauses(checker, block, Rule("LOGIN"), CLAUSES, paths)
    if (rule.steps or not rule.basic) and [step.action for step in rule.steps[-1:]] != ["EXPECT"]:
        hint = 'end it with what only a logged-in page has, as in EXPECT: css("a.logout");'
        checker.report.warn(_keyword(block), "without EXPECT, only a password field shows that the login ran out", hint)
    return rule


def _keyword(block: n.Login) -> n.Node:
    return n.Node(span=n.Span(block.span.start, block.span.start + len("LOGIN")))


def _parameters(report: Report, request: n.RetrievalRule) -> tuple[Parameter, ...]:
    first: dict[str, n.RuleParameter] = {}
    for parameter in request.parameters:
        name = names.python_name(parameter.name.text)
        if first.setdefault(name, parameter) is not parameter:
            report.twice(parameter, first[name], f"the parameter {name}")
        elif name in ("session", "errors", "_WRAPPER", "_cast"):
            report.error(parameter.name, f"the wrapper itself uses the name {name}", "choose another")
    return tuple(_parameter(report, parameter) for parameter in request.parameters)


def _clauses(
    checker: RuleChecker,
    block: n.RetrievalRule | n.Follow | n.Login,
    rule: Rule,
    allowed: Collection[str],
    paths: dict[str, n.Path],
) -> Rule:
    report, known = checker.report, [parameter.name for parameter in rule.parameters]
    single: dict[str, n.Clause] = {}
    pairs: dict[str, Pairs] = {"PARAM": (), "HEADER": (), "BASIC": ()}
    steps = []
    for clause in block.clauses:
        keyword = clause.keyword.text
        if keyword not in CLAUSES:
            report.error(clause.keyword, f"there is no clause {keyword}", respell(clause.keyword, keyword, allowed))
        elif keyword not in allowed:
            hint = "it belongs in LOGIN" if keyword == "BASIC" else "the link itself is the request"
            report.error(clause.keyword, f"{rule.name} takes no {keyword}", hint)
        elif keyword in STEP_CLAUSES:
            steps.append(_step(checker, clause, known, paths))
        elif keyword in pairs:
            if not clause.pairs:
                report.error(clause, f"{keyword} takes names with values", f'write {keyword}: "name" = "value";')
            pairs[keyword] += _pairs(report, clause, known)
            if (
                keyword == "BASIC"
                and clause.pairs
                and sorted(name for name, _ in pairs[keyword]) != ["password", "user"]
            ):
                hint = 'write BASIC: "user" = env("USER_NAME"), "password" = env("PASSWORD");'
                report.error(clause, "BASIC takes a user and a password", hint)
        elif single.setdefault(keyword, clause) is not clause:
            report.twice(clause, single[keyword], keyword)
    return replace(
        rule,
        url=() if isinstance(block, n.Follow) else _url(report, block, rule, single.get("URL")),
        method=_method(report, single.get("METHOD"), has_body="JSON" in single),
        body=_json_body(report, single["JSON"], rule) if "JSON" in single else (),
        params=pairs["PARAM"],
        headers=pairs["HEADER"],
        basic=pairs["BASIC"],
        steps=tuple(steps),
    )


def _pairs(report: Report, clause: n.Clause, known: list[str]) -> Pairs:
    result = []
    for pair in clause.pairs:
        value = _value(report, pair.value, known)
        if clause.keyword.text == "HEADER":
            if not _HEADER_NAME.fullmatch(pair.key.value):
                report.error(pair.key, f"{show(pair.key)} cannot be the name of a header")
            if isinstance(pair.value, n.Text) and not pair.value.value.isprintable():
                report.error(pair.value, "a header cannot hold a line break or a control character")
        result.append((pair.key.value, value))
    return tuple(result)


def _step(checker: RuleChecker, clause: n.Clause, known: list[str], paths: dict[str, n.Path]) -> RetrievalStep:
    report, keyword, value = checker.report, clause.keyword.text, clause.value
    limit = _limit(report, clause.repeat)
    if keyword == "SCROLL":
        if not clause.repeat:
            hint = "write SCROLL: 3; or SCROLL: UNTIL END;"
            return RetrievalStep(keyword, times=_times(report, value or clause, keyword, hint))
        if value or clause.pairs:
            report.error(value or clause, "SCROLL takes a number or UNTIL END, not both", "write SCROLL: UNTIL END;")
        return RetrievalStep(keyword, limit=limit)
    if not isinstance(value, n.Path):
        example = show(value) if isinstance(value, n.Text) else '"form"' if keyword == "SUBMIT" else '".card"'
        fix = Edit(*value.span, f"css({example})") if isinstance(value, n.Text) else None
        report.error(
            value or clause, f"{keyword} takes a path to a node", Hint(f"write {keyword}: css({example});", fix)
        )
    else:
        checker.path(value, At())
        for step in value.steps:
            if step.many:
                report.error(step.index or step, f"{keyword} takes one node, and this index picks a list")
        paths[show(value)] = value
        return RetrievalStep(keyword, show(value), values=_pairs(report, clause, known), limit=limit)
    return RetrievalStep(keyword)


def _limit(report: Report, repeat: n.Repeat | None) -> int:
    if repeat is None:
        return 0
    if repeat.limit is None:
        return _DEFAULT_LIMIT
    return _times(report, repeat.limit, "LIMIT", "write UNTIL END LIMIT 500")


def _times(report: Report, written: n.Node, keyword: str, hint: str) -> int:
    if isinstance(written, n.Number) and written.text.isdecimal() and 0 < float(written.text) <= _MAX_TIMES:
        return int(written.text)
    report.error(written, f"{keyword} takes a whole number from 1 to {_MAX_TIMES:,}", hint)
    return 0


def _parameter(report: Report, written: n.RuleParameter) -> Parameter:
    type_ = written.type.text if written.type else "str"
    if written.type and type_ not in PARAMETER_TYPES:
        hint = respell(written.type, type_, PARAMETER_TYPES)
        report.error(written.type, f"a parameter cannot have the type {type_}", hint)
        type_ = "str"
    pattern = embedded.regex(report, written.pattern) if written.pattern else None
    parameter = Parameter(written.name.text, type_, None, pattern)
    if written.default is None:
        return parameter
    if isinstance(written.default, n.Name) and type_ != "bool":
        hint = rewrite(written.default, f'"{written.default.text}"')
        report.error(written.default, "a default is a string or a number", hint)
        return parameter
    try:
        text = parameter.text(written.default.value if isinstance(written.default, n.Text) else written.default.text)
    except ValueError as error:
        report.error(written.default, str(error))
        return parameter
    return Parameter(parameter.name, type_, text, pattern)


def _url(report: Report, block: n.RetrievalRule | n.Login, rule: Rule, clause: n.Clause | None) -> Template:
    if clause is None or not isinstance(clause.value, n.Text):
        at = clause or (block.name if isinstance(block, n.RetrievalRule) else _keyword(block))
        report.error(at, f"{rule.name} needs a URL", 'write URL: "https://…";')
        return ()
    types = {parameter.name: parameter.type for parameter in rule.parameters}
    url = _template(report, clause.value, list(types))
    start = url[0] if url else ""
    if not isinstance(start, str):
        if types.get(start.name, "Url") != "Url":
            hint = f"write {start.name}: Url, so that it is not percent-encoded"
            report.error(clause.value, f"the URL starts with {start.name}, which is not of the type Url", hint)
    elif isinstance(block, n.Login) and start.startswith("/"):
        return url
    elif not start.lower().startswith(("http://", "https://")):
        other = "or with /, for the site whose pages are fetched" if isinstance(block, n.Login) else None
        report.error(clause.value, "a URL starts with http:// or https://", other)
    return url


def _method(report: Report, clause: n.Clause | None, *, has_body: bool) -> str:
    if clause is None:
        return "POST" if has_body else "GET"
    method = (show(clause.value) if clause.value else "").strip("\"'").upper()
    if method not in CLAUSES["METHOD"].choices:
        report.error(clause.value or clause, "METHOD is GET or POST")
    elif has_body and method == "GET":
        report.error(clause, "JSON is the body of a POST, and a GET has none", "leave METHOD out")
    return method


def _json_body(report: Report, clause: n.Clause, rule: Rule) -> Template:
    if not isinstance(clause.value, n.Text):
        report.error(clause, "JSON takes the body as a string", """write JSON: '{"page": $page$}';""")
        return ()
    errors = report.errors
    body = _template(report, clause.value, [parameter.name for parameter in rule.parameters])
    if report.errors > errors:
        return ()
    # The spaces keep an argument from passing for a part of a number or a word.
    samples = {each.name: ' "" ' if each.type in ("str", "Url") else " 0 " for each in rule.parameters}
    sample = ""
    for part in body:
        if not isinstance(part, str) and '"' in _JSON_STRING.sub("", sample):
            hint = f"${part.name}$ is a whole value and brings its own quotes; pass it to a GraphQL query as a variable"
            report.error(clause.value, f"${part.name}$ stands inside a string of the JSON", hint)
            return ()
        sample += part if isinstance(part, str) else samples[part.name]
    try:
        json.loads(sample, parse_constant=_refuse_constant, parse_int=str)
    except json.JSONDecodeError as error:
        place = f"at {glimpse(rest)}" if (rest := sample[error.pos :].strip()) else "at its end"
        hint = r"""JSON has "double quotes" and no comma before a } or ]; a line break in its strings is written \\n"""
        report.error(clause.value, f"this is not JSON: {error.msg.lower().removesuffix(' at')} {place}", hint)
    except ValueError as error:
        report.error(clause.value, str(error))
    except RecursionError:
        report.error(clause.value, "this JSON is nested too deeply")
    return body


def _refuse_constant(name: str) -> None:
    raise ValueError(f"this is not JSON, which has no {name}")


def _value(report: Report, value: n.Text | n.Number | n.Name | n.EnvCall, known: list[str]) -> Template:
    if isinstance(value, n.Text):
        return _template(report, value, known)
    if isinstance(value, n.EnvCall):
        if not re.fullmatch(r"\w+", value.variable):
            report.error(value, "env(…) takes the name of an environment variable", 'write env("SHOP_PASSWORD")')
        return (Env(value.variable),)
    return (_argument(report, value, value.text, known) if isinstance(value, n.Name) else value.text,)


def _argument(report: Report, at: n.Node, name: str, known: list[str]) -> Argument:
    if name not in known:
        written = report.source.quote(at)
        offset = written.find(f"${name}$") + 1  # In a string, the name stands between dollar signs.
        place = n.Span(at.span.start + offset, at.span.start + offset + len(name))
        report.error(at, f"the rule has no parameter {name}", respell(place, name, known))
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
