"""Wrappers for tools that try many specs or expressions. They are neither cached nor left among the modules."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ..hel import nodes as n
from ..hel.diagnostics import Source
from ..hel.parser import parse, parse_query
from ..nsl.strings import NSL
from ..runtime.extract.trace import Trace, run_traced
from ..runtime.page import Page
from ..runtime.wrapper import Wrapper
from .checker import Checked, check
from .engines import DEFAULT_ENGINE
from .loading import execute, main_text, run_wrapper, trace_text, wrapper_of


def compile_wrapper(source: Source, engine: str = DEFAULT_ENGINE, spec: n.Spec | None = None) -> Wrapper:
    """For tools that try many specs: nothing is left behind, so results do not pickle and links do not `fetch`."""
    checked = check(source, engine, spec)
    return wrapper_of(run_wrapper("_w4f_trial", main_text(checked), lambda: trace_text(checked)))


def compile_tracer(source: Source) -> Callable[[Page], tuple[list[NSL], Trace]]:
    """`Wrapper.trace` for a spec of one kind, without the time that the rest of a wrapper takes to compile."""
    (rules,) = execute("_w4f_trial", trace_text(check(source))).KINDS.values()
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
