"""Puts a wrapper's modules together."""

from __future__ import annotations

import marshal
import re
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, NamedTuple

from ...hel import nodes as n
from ...hel.vocabulary import TYPES
from ...nsl.schema import Scalar, walk
from ...runtime.extract.spaced_numbers import groups_with_spaces
from ...runtime.formats import ERROR_PAGE_ROOTS
from ...runtime.options import Options
from .. import names
from ..cache import cached
from ..checker import Checked, CheckedKind
from ..engines import ENGINES
from ..plan import KindPlan, Plan, plan_spec, with_shortcuts
from . import classes, lookups, printer, python, retrieval, rules
from .module import Module, assignments, names_of, sorting_group
from .python import Argument, Brackets, Expression

if TYPE_CHECKING:
    from jinja2 import Template

# The names that the template's own text uses.
_FRAME = ("Any", "_datetime", "_Errors", "_Html", "_NSL", "_TypeVar", "_dataclass", "_overload", *names.PUBLIC)


class Generated(NamedTuple):
    """A generated module's `text`. Its `frame` is that without the rules' code, which has the `words`."""

    text: str
    frame: str
    words: set[str]


@cache
def template(name: str) -> Template:
    from jinja2 import Environment, StrictUndefined, Template

    environment = Environment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    text = files("w4f.templates").joinpath(f"{name}.j2").read_text(encoding="utf-8")
    bytecode = cached(("template", text), lambda: marshal.dumps(environment.compile(text)))
    return Template.from_code(environment, marshal.loads(bytecode), environment.globals)


def plan_of(checked: Checked) -> Plan:
    """The plan that both of a wrapper's modules are written from."""
    return plan_spec((kind.rules for kind in checked.kinds), checked.calls.templates)


def main_module(
    checked: Checked, plan: Plan, prefix: str, title: str, *, fetches: bool = True, models: bool = False
) -> Generated:
    """`__init__.py`.

    `prefix` is the package with the runtime, and `title` the spec's file name. Only a wrapper that `fetches` refers
    to any code for that, and only one with `models` to the code behind `into=`.
    """
    engine = ENGINES[checked.engine].module if fetches or checked.parses_html else None
    module = Module(prefix, engine, checked.numbers)
    scalars = {each.name for kind in checked.kinds for each in walk(kind.schema) if isinstance(each, Scalar)}
    types = [word for word in TYPES.values() if word.gives_way and word.name in scalars]
    for word in types:
        module.use_type(word)
    aliases: dict[str, str] = {}
    declared = [classes.declaration(module, each, aliases) for each in checked.classes]
    class_names = [each.name for each in checked.classes]
    kind_names = [kind.schema.name for kind in checked.kinds]
    builders = classes.Builders(module, set(class_names), set(kind_names), plan.marks_strings)
    pairs = zip(checked.kinds, map(with_shortcuts, plan.kinds), strict=True)
    kinds = [_kind(module, checked, builders, *pair) for pair in pairs]

    keywords: dict[str, Argument] = {}
    if records := [python.name(name) for name in class_names if name not in kind_names]:
        keywords["records"] = python.list_of(records)
    if fetches:
        keywords |= retrieval.wrapper_arguments(module, checked)
    if models:
        keywords["fill"] = python.code("_models.fill_page")
    if checked.options != Options():
        keywords["options"] = module.data(checked.options)
    if plan.sees_comments:
        keywords["reads_texts"] = True
    if any(isinstance(node, n.Value) and node.name == "comments" for node in n.walk(checked.spec)):
        keywords["gather_comments"] = python.code("_comments.gather")
    dom = python.name("_dom") if engine else python.literal(None)
    constructor = python.name("_Wrapper" if fetches else "_Extractor")
    wrapper = python.call(constructor, python.name("__name__"), dom, python.list_of(kinds), **keywords)
    module.tables[wrapper] = python.name("_WRAPPER")

    requests = retrieval.functions(checked)
    annotations = python.names_in(*(annotation for each in declared for annotation in each.fields.values()))
    own_types = [word.name for word in types if word.module.startswith(".")]
    defined = [*class_names, *(each.name for each in requests)]
    sessions = ["AsyncSession"] if fetches and "AsyncSession" not in defined else []
    exported = sorted([*names.PUBLIC, *sessions, *own_types, *defined], key=_export_order)
    return _rendered(
        "wrapper.py",
        module,
        doc=printer.docstring(f"Compiled by w4fc from {title}. Change the spec, not this file."),
        imports=module.imports([*_FRAME, *sessions, *aliases, *annotations, *names_of(requests)]),
        exported=[python.literal(name).text for name in exported],
        classes=declared,
        aliases=aliases,
        signatures=_parse_signatures(kind_names),
        requests=list(map(printer.function_lines, requests)),
    )


def trace_module(checked: Checked, plan: Plan, prefix: str) -> Generated:
    """`_trace.py`."""
    module = Module(prefix, ENGINES[checked.engine].module if checked.parses_html else None, checked.numbers)
    functions = {
        kind.schema.name: rules.kind_function(module, kind.schema.name, planned, checked.source, traced=True)
        for kind, planned in zip(checked.kinds, plan.kinds, strict=True)
    }
    module.tables[python.dict_of(functions.items())] = python.name("KINDS")
    return _rendered("trace.py", module, imports=module.imports())


def _kind(
    module: Module, checked: Checked, builders: classes.Builders, kind: CheckedKind, plan: KindPlan
) -> Expression:
    """Writes all that belongs to a page kind, and gives the name of its `Kind`."""
    name = kind.schema.name
    extract = rules.kind_function(module, name, plan, checked.source, traced=False)
    build = builders.function(kind.schema)
    dtd = module.constant(f"{name}_dtd", _by_lines(kind.xml.dtd), late=True)
    layout = [module.data(kind.xml.template), dtd]
    if kind.xml.rule is not None:
        layout.append(python.literal(kind.xml.rule))
    xml = python.call(module.reference(type(kind.xml)), *layout)
    keywords: dict[str, Argument] = {}
    if plan.needs_markup:
        keywords["needs_markup"] = True
    if plan.first_matches or plan.only_jsonld:
        keywords["lazy"] = True
    if paging := checked.calls.paging.get(name):
        keywords["paging"] = module.data(paging)
    if plan.format == "json":
        keywords["format"] = python.code("_JsonFormat()")
        if not paging and (read_data := lookups.reader(module, builders, kind.schema, plan)):
            keywords["read_data"] = read_data
    elif plan.format == "xml":
        named = {node.name for rule in kind.rules for node in n.walk(rule) if isinstance(node, n.Tag)}
        keywords["format"] = python.call(python.name("_XmlFormat"), *sorted(named.intersection(ERROR_PAGE_ROOTS)))
    if plan.format != "json" and any(map(groups_with_spaces, walk(kind.schema))):
        keywords["mark_digits"] = python.code("_spaced_numbers.mark_parted_digits")
    if any(isinstance(each, Scalar) and each.name in ("Url", "Link", "File") for each in walk(kind.schema)):
        keywords["addresses"] = module.constant("base_of", python.code('_attrgetter("base")'))
    value = python.call(
        python.name("_Kind"), python.name(name), module.data(kind.schema), extract, build, xml, **keywords
    )
    return module.constant(f"{name}_kind", value, late=True)


def _parse_signatures(kinds: list[str]) -> list[tuple[str, str, str]]:
    """For each overload of `parse`, the types of `kind`, of `into` and of the result."""
    into_model = ("type | None = None", "type[_K]", "_K")
    if len(kinds) == 1:
        return [(f"type[{kinds[0]}] | None = None", "None = None", kinds[0]), into_model]
    return [("None = None", "None = None", kinds[0]), ("type[_K]", "None = None", "_K"), into_model]


def _rendered(name: str, module: Module, **values: object) -> Generated:
    tables = assignments(module.tables)
    text = template(name).render(
        values,
        constants=printer.statement_lines(assignments(module.constants)),
        functions=list(map(printer.function_lines, module.functions)),
        tables=printer.statement_lines(tables),
    )
    # The last table stays, since only there is a module passed on whole.
    frame = template(name).render(values, constants=[], functions=[], tables=printer.statement_lines(tables[-1:]))
    return Generated(text, frame, module.words())


def _by_lines(text: str) -> Expression:
    """A string as one literal for each of its lines."""
    lines = list(map(python.literal, text.splitlines(keepends=True)))
    return lines[0] if len(lines) == 1 else python.joined(Brackets("(", lines, ")", separator=" "))


def _export_order(name: str) -> tuple[int, list[str]]:
    """The order that linters ask for in `__all__`, where numbers go by their value."""
    parts = re.findall(r"[0-9]+|.", name)
    return sorting_group(name), [f"1{part:0>20}" if part[0] in "123456789" else part for part in parts]
