"""Puts a wrapper's modules together."""

from __future__ import annotations

import re
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from ...hel import nodes as n
from ...runtime.options import Options
from .. import names, plan
from ..checker import Checked, CheckedKind
from ..engines import ENGINES
from . import classes, paths, python, retrieval, rules
from .module import Code, Module, assignments
from .python import literal
from .scope import Scope, Value, annotation, record

if TYPE_CHECKING:
    from jinja2 import Template

# What the template's own text uses.
_FRAME = "_dataclass _overload _TypeVar _Html _Errors _NSL Any " + " ".join(names.PUBLIC)


@cache
def template(name: str) -> Template:
    from jinja2 import Environment, StrictUndefined

    environment = Environment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    return environment.from_string(files("w4f.templates").joinpath(f"{name}.j2").read_text(encoding="utf-8"))


def main_module(checked: Checked, prefix: str, title: str) -> str:
    """The text of `__init__.py`. `prefix` is the package with the runtime, and `title` the spec's file name."""
    module = Module(prefix, ENGINES[checked.engine].module, checked.numbers)
    aliases: dict[str, str] = {}
    declared = [classes.declaration(module, each, aliases) for each in checked.classes]
    class_names = [each.name for each in checked.classes]
    everything = list(n.walk(n.Spec(kinds=checked.spec.kinds)))
    from_json = any(isinstance(node, n.Operator) and node.name == "json" for node in everything)
    builders = classes.Builders(module, set(class_names), from_json)

    kinds = []
    for kind in checked.kinds:
        name = kind.schema.name
        functions = [_rules_of(module, checked, kind), builders.function(kind.schema)]
        dtd = Code(module.constant(f"{name}_dtd", _lines(kind.xml.dtd), late=True))
        rule = "" if kind.xml.rule is None else f", {kind.xml.rule}"
        xml = f"_xml.Document({module.expression(kind.xml.template)}, {dtd}{rule})"
        call = f"_Kind({name}, {module.expression(kind.schema)}, {', '.join(functions)}, {xml})"
        kinds.append(module.constant(f"{name}_kind", call, late=True))
    arguments = ["__name__", "_dom", f"[{', '.join(kinds)}]"]
    if records := [name for name in class_names if name not in {kind.schema.name for kind in checked.kinds}]:
        arguments.append(f"records=[{', '.join(records)}]")
    arguments += retrieval.wrapper_arguments(module, checked)
    if checked.options != Options():
        arguments.append(f"options={module.expression(checked.options)}")
    arguments += ["reads_texts=True"] * plan.sees_comments(everything)
    arguments += ["lazy=True"] * plan.needs_only_jsonld(everything)
    module.tables[f"_Wrapper({', '.join(arguments)})"] = "_WRAPPER"

    requests = retrieval.functions(checked)
    code = [_FRAME, *aliases, *(field for each in declared for field in _annotations(each))]
    code += [line for function in requests for line in (*function.parameters, *function.body)]
    return template("wrapper.py").render(
        doc=python.docstring(f"Compiled by w4fc from {title}. Change the spec, not this file."),
        imports=module.imports(code),
        exported=[
            literal(name) for name in _in_export_order([*names.PUBLIC, *class_names, *(f.name for f in requests)])
        ],
        classes=declared,
        aliases=aliases,
        default=checked.kinds[0].schema.name,
        requests=requests,
        constants=assignments(module.constants),
        functions=module.functions,
        tables=assignments(module.tables),
    )


def trace_module(checked: Checked, prefix: str) -> str:
    """The text of `_trace.py`."""
    module = Module(prefix, ENGINES[checked.engine].module, checked.numbers, traced=True)
    kinds = [f"{literal(kind.schema.name)}: {_rules_of(module, checked, kind)}" for kind in checked.kinds]
    module.tables[f"{{{', '.join(kinds)}}}"] = "KINDS"
    return template("trace.py").render(
        imports=module.imports([]),
        constants=assignments(module.constants),
        functions=module.functions,
        tables=assignments(module.tables),
    )


def _rules_of(module: Module, checked: Checked, kind: CheckedKind) -> str:
    """Writes a function for each rule and one for them all, and gives the name of that."""
    title = names.local_name(kind.schema.name)
    shared: dict[object, Value] = {}
    scope = Scope(module, title, traced=module.traced, shared=shared)
    if plan.reads_pcdata([node for rule in kind.rules for node in n.walk(rule)]):
        scope.lines.append("_steps.join_texts(page)")
    for prefix in () if module.traced else plan.shared_prefixes(kind.rules):
        if isinstance(prefix, n.JsonLd):
            shared[prefix] = scope.bind(rules.jsonld(scope, prefix))
        else:
            shared[prefix] = scope.bind(paths.follow(scope, n.Path(prefix, rooted=True), lambda _, node: node))
    variables = {value.code: annotation(value.shape) for value in shared.values() if value.code.isidentifier()}

    def call(rule: n.Field) -> Value:
        field = names.local_name(rule.name.text if rule.name else "")
        inner = Scope(module, field, traced=module.traced, shared=shared)
        inner.taken.update(variables)
        value = rules.choice(inner, rule.choice)
        used = python.names_in(*inner.lines, value.code)
        given = [name for name in variables if name in used]
        hint = f"{title}_{field}"
        parameters = [f"{name}: {variables[name]}" for name in given]
        name = inner.define(hint, parameters, annotation(value.shape), value.code, checked.source.quote(rule))
        return Value(f"{name}({', '.join(['page', *given])})", value.shape, field)

    result = record([scope.member(at, lambda: call(rule)) for at, rule in enumerate(kind.rules)])  # noqa: B023
    return scope.define(f"{title}_rules", [], "tuple[Any, ...]", result.code)


def _lines(text: str) -> str:
    return "(" + " ".join(map(literal, text.splitlines(keepends=True))) + ")" if text.count("\n") > 1 else literal(text)


def _annotations(declared: classes.Class) -> list[str]:
    return [field.partition(": ")[2] for field in declared.fields]


def _in_export_order(exported: list[str]) -> list[str]:
    """Constants, classes and then the rest, with numbers by their value: the order that linters ask for."""

    def key(name: str) -> tuple[int, list[str]]:
        group = 0 if name.isupper() and len(name) > 1 else 1 if name[0].isupper() else 2
        parts = re.findall(r"[0-9]+|.", name)
        return group, [f"1{part:0>20}" if part[0] in "123456789" else part for part in parts]

    return sorted(exported, key=key)
