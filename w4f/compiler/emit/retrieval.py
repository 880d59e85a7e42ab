"""Code for retrieval rules: the data that the runtime reads, and a function for each rule."""

from __future__ import annotations

from decimal import Decimal

from ...hel import nodes as n
from ...runtime.retrieval import Parameter, Rule
from .. import names
from ..checker import Checked
from . import python
from .module import Function, Module
from .python import literal


def wrapper_arguments(module: Module, checked: Checked) -> list[str]:
    """What `Wrapper(…)` is told of retrieval."""
    return [f"rules=[{', '.join(map(module.expression, checked.requests))}]"] if checked.requests else []


def functions(checked: Checked) -> list[Function]:
    written = [each for each in checked.spec.retrieval if isinstance(each, n.Request)]
    return list(map(_request, checked.requests, map(checked.source.quote, written)))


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
