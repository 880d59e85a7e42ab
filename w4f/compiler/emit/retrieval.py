"""Code for retrieval rules: the data that the runtime reads, and a function for each rule."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal
from typing import Any

from ...hel import nodes as n
from ...runtime.retrieval import Parameter, Rule
from .. import names
from ..checker import Checked
from . import paths, python
from .module import Code, Function, Module
from .python import literal
from .scope import Scope


def wrapper_arguments(module: Module, checked: Checked) -> list[str]:
    """What `Wrapper(…)` is told of retrieval."""
    retrieval = checked.retrieval
    finders: dict[str, Any] = {"": None}

    def code(rule: Rule) -> str:
        for step in rule.steps:
            if step.written not in finders:
                hint = names.local_name(f"{rule.name}_{step.action}")
                scope = Scope(module, hint)
                node = paths.follow(scope, retrieval.paths[step.written], lambda _, node: node)
                finders[step.written] = Code(scope.define(hint, [], "Any", node.code, str(step)))
        steps = tuple(replace(step, find=finders[step.written]) for step in rule.steps)
        return module.expression(replace(rule, steps=steps))

    lists = {"rules": retrieval.rules, "follows": retrieval.follows}
    arguments = [f"{name}=[{', '.join(map(code, rules))}]" for name, rules in lists.items() if rules]
    return [*arguments, f"login={code(retrieval.login)}"] if retrieval.login else arguments


def functions(checked: Checked) -> list[Function]:
    written = [each for each in checked.spec.retrieval if isinstance(each, n.Request)]
    return list(map(_request, checked.retrieval.rules, map(checked.source.quote, written)))


def _request(rule: Rule, written: str) -> Function:
    parameters = []
    for at, each in enumerate(rule.parameters):
        # Python has no required argument after an optional one, unless it is given by name.
        if each.default is None and "*" not in parameters and any(p.default is not None for p in rule.parameters[:at]):
            parameters.append("*")
        parameters.append(f"{names.python_name(each.name)}: {each.type}{_default(each)}")
    parameters += [*["*"] * ("*" not in parameters), "session: Session | None = None", 'errors: _Errors = "raise"']
    arguments = ", ".join(f"{literal(each.name)}: {names.python_name(each.name)}" for each in rule.parameters)
    call = f"_WRAPPER.call({literal(rule.name)}, {{{arguments}}}, session, errors)"
    body = [f"return _cast({literal(rule.kind)}, {call})"]
    return Function(names.python_name(rule.name), parameters, rule.kind, body, python.docstring(written))


def _default(parameter: Parameter) -> str:
    text = parameter.default
    if text is None:
        return ""
    if parameter.type in ("int", "float"):
        return f" = {Decimal(text):f}"
    if parameter.type == "bool":
        return f" = {text == 'true'}"
    return f" = Decimal({literal(text)})" if parameter.type == "Decimal" else f" = {literal(text)}"
