"""A wrapper in memory: the code of a compiled package, on the runtime that is installed."""

from __future__ import annotations

import hashlib
import linecache
import sys
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from types import ModuleType

from ..hel import nodes as n
from ..hel.diagnostics import Source
from ..hel.parser import parse, parse_query
from ..nsl.strings import NSL
from ..runtime.extract.trace import Trace, run_traced
from ..runtime.page import Page
from ..runtime.wrapper import Wrapper
from .checker import Checked, check
from .emit import main_module, trace_module
from .engines import DEFAULT_ENGINE

_LOCK = threading.RLock()


def load_module(checked: Checked) -> ModuleType:
    """The module is named by its content, so its results unpickle wherever the same spec has been loaded."""
    name = _name(checked)
    with _LOCK:
        if name not in sys.modules:
            code = main_module(checked, "w4f", "a spec in memory")
            linecache.cache[f"<{name}>"] = (len(code), None, code.splitlines(keepends=True), f"<{name}>")
            sys.modules[name] = _run(name, code, checked)
        return sys.modules[name]


def wrapper_of(module: ModuleType) -> Wrapper:
    wrapper: Wrapper = module._WRAPPER
    return wrapper


def compile_wrapper(source: Source, engine: str = DEFAULT_ENGINE, spec: n.Spec | None = None) -> Wrapper:
    """For tools that try many specs: nothing is left behind, so results do not pickle and links do not `fetch`."""
    checked = check(source, engine, spec)
    with _LOCK:
        return wrapper_of(_run("_w4f_trial", main_module(checked, "w4f", "a spec in memory"), checked))


def compile_tracer(source: Source) -> Callable[[Page], tuple[list[NSL], Trace]]:
    """`Wrapper.trace` for a spec of one kind, without the time that the rest of a wrapper takes to compile."""
    (rules,) = _execute("_w4f_trial", trace_module(check(source), "w4f")).KINDS.values()
    return partial(run_traced, rules)


def compile_expression(
    text: str, engine: str = DEFAULT_ENGINE, within: Checked | None = None, kind: str | None = None
) -> Wrapper:
    """One HEL expression as the rule `value`. `within` a spec, it takes the place of the rules of a `kind`."""
    source = Source(text.rstrip().removesuffix(";"), "<expression>")
    query = parse_query(source)
    rule = n.Field(n.Name("value"), None, query.choice, query.where, span=query.span)
    if within is None:
        return compile_wrapper(source, engine, n.Spec(kinds=(n.KindBlock(None, (rule,)),)))
    # The spec is read as if it stood below the expression, so that the two have one source.
    below = "\n" + within.source.text
    spec = parse(" " * len(source.text) + below)
    chosen = [each.schema.name for each in within.kinds].index(kind) if kind else 0
    kinds = tuple(replace(each, rules=(rule,)) if at == chosen else each for at, each in enumerate(spec.kinds))
    return compile_wrapper(Source(source.text + below, source.name), engine, replace(spec, kinds=kinds, bindings=()))


def _name(checked: Checked) -> str:
    return "_w4f_" + hashlib.sha256(f"{checked.engine}\n{checked.source.text}".encode()).hexdigest()[:20]


def _run(name: str, code: str, checked: Checked) -> ModuleType:
    module = _execute(name, code)
    wrapper_of(module).traced = cache(lambda: _execute(f"{name}_trace", trace_module(checked, "w4f")).KINDS)
    return module


def _execute(name: str, code: str) -> ModuleType:
    module = ModuleType(name)
    with _LOCK:
        sys.modules[name] = module  # `dataclass` looks for it there.
        try:
            exec(compile(code, f"<{name}>", "exec", dont_inherit=True), vars(module))  # noqa: S102
        finally:
            del sys.modules[name]
    return module
