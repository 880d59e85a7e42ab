"""Code for retrieval rules: the data that the runtime reads, and a function for each rule."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal
from typing import Any

from ...hel import nodes as n
from ...runtime.retrieval import Parameter, Rule
from .. import names
from ..checker import Checked
from ..plan import plan_path
from . import python, rules
from .block import ANY, Block
from .module import Module
from .python import Definition, Expression, Return, code


def wrapper_arguments(module: Module, checked: Checked) -> dict[str, Expression]:
    """What `Wrapper(…)` is told of retrieval."""
    retrieval = checked.retrieval
    finders: dict[str, Any] = {"": None}

    def data(rule: Rule) -> Expression:
        for step in rule.steps:
            if step.written not in finders:
                hint = names.local_name(f"{rule.name}_{step.action}")
                block = Block(module, rules.write, hint)
                node = block.write(plan_path(retrieval.paths[step.written]))
                finders[step.written] = block.define(hint, [], ANY, node.code, str(step))
        steps = tuple(replace(step, find=finders[step.written]) for step in rule.steps)
        written = module.data(replace(rule, steps=steps))
        return module.constants.get(written, written)  # A rule that links call has a name already.

    lists = {"rules": retrieval.rules, "follows": retrieval.follows}
    arguments = {name: python.list_of(list(map(data, each))) for name, each in lists.items() if each}
    if retrieval.login:
        arguments["login"] = data(retrieval.login)
    return arguments


def functions(checked: Checked) -> list[Definition]:
    """The wrapper's public function for each retrieval rule."""
    written = [each for each in checked.spec.retrieval if isinstance(each, n.RetrievalRule)]
    return list(map(_function, checked.retrieval.rules, map(checked.source.quote, written)))


def _function(rule: Rule, written: str) -> Definition:
    variables = {each.name: python.name(names.python_name(each.name)) for each in rule.parameters}
    parameters = [python.parameter(variables[p.name], python.name(p.type), _default(p)) for p in rule.parameters]
    parameters.insert(_positional(rule), python.joined("*"))
    parameters.append(python.parameter(python.name("session"), code("Session | None"), python.literal(None)))
    parameters.append(python.parameter(python.name("errors"), python.name("_Errors"), python.literal("raise")))
    name, kind = names.python_name(rule.name), python.name(rule.kind)
    holes = {"kind": kind, "rule": python.literal(rule.name), "arguments": python.dict_of(variables.items())}
    if "into" in variables:  # The rule's own parameter keeps the name.
        result = code("_cast(kind, _WRAPPER.call(rule, arguments, session, errors))", **holes)
        return Definition(name, parameters, kind, [Return(result)], written)
    into, none = python.name("into"), python.literal(None)
    overloads = [
        Definition(name, [*parameters, python.parameter(into, none, none)], kind, ()),
        Definition(name, [*parameters, python.parameter(into, code("type[_K]"))], python.name("_K"), ()),
    ]
    result = code("_WRAPPER.call(rule, arguments, session, errors, into)", **holes)
    parameters.append(python.parameter(into, code("type | None"), none))
    return Definition(name, parameters, python.name("object"), [Return(result)], written, overloads)


def _positional(rule: Rule) -> int:
    """How many parameters can be given by position. Python has no required one after an optional one."""
    for at, parameter in enumerate(rule.parameters):
        if parameter.default is None and any(each.default is not None for each in rule.parameters[:at]):
            return at
    return len(rule.parameters)


def _default(parameter: Parameter) -> Expression | None:
    text = parameter.default
    if text is None:
        return None
    if parameter.type in ("int", "float"):
        return python.joined(f"{Decimal(text):f}")
    if parameter.type == "bool":
        return python.literal(text == "true")
    return code("Decimal(digits)", digits=text) if parameter.type == "Decimal" else python.literal(text)
