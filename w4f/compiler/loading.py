"""A wrapper in memory: the code of a compiled package, on the runtime that is installed.

The compiler is imported only for a spec that the cache does not have.
"""

from __future__ import annotations

import hashlib
import linecache
import marshal
import sys
import threading
from collections.abc import Callable
from functools import cache
from types import CodeType, ModuleType
from typing import TYPE_CHECKING, NamedTuple

from ..hel.diagnostics import Diagnostic, Source
from .cache import cached
from .engines import DEFAULT_ENGINE

if TYPE_CHECKING:
    from ..runtime.wrapper import Wrapper
    from .checker import Checked

_LOCK = threading.RLock()


class _Compiled(NamedTuple):
    """A wrapper's module as text and as marshalled bytecode, with the warnings about its spec."""

    text: str
    bytecode: bytes
    warnings: tuple[Diagnostic, ...]


def load_source(
    source: Source, engine: str = DEFAULT_ENGINE, *, warn: Callable[[str], None] | None = None
) -> ModuleType:
    """The wrapper of a spec, or a `SpecError`. `warn` is given each warning about the spec."""

    @cache
    def checked() -> Checked:
        from .checker import check

        return check(source, engine)

    name = _name(source, engine)
    compiled = cached(("module", name), lambda: _compile(name, checked()))
    if warn:
        for warning in compiled.warnings:
            warn(warning.render(source))
    return _load(name, lambda: compiled, lambda: cached(("trace", name), lambda: trace_text(checked())))


def load_module(checked: Checked) -> ModuleType:
    """The wrapper of a spec that has been checked."""
    name = _name(checked.source, checked.engine)
    return _load(name, lambda: _compile(name, checked), lambda: trace_text(checked))


def wrapper_of(module: ModuleType) -> Wrapper:
    wrapper: Wrapper = module._WRAPPER
    return wrapper


def main_text(checked: Checked) -> str:
    from .emit import main_module, plan_of

    return main_module(checked, plan_of(checked), "w4f", "a spec in memory").text


def trace_text(checked: Checked) -> str:
    from .emit import plan_of, trace_module

    return trace_module(checked, plan_of(checked), "w4f").text


def run_wrapper(name: str, code: str | CodeType, trace: Callable[[], str]) -> ModuleType:
    """Runs a wrapper's module. `trace` gives the text of its traced rules, if they are ever needed."""
    module = execute(name, code)
    wrapper_of(module).traced = cache(lambda: execute(f"{name}_trace", trace()).KINDS)
    return module


def execute(name: str, code: str | CodeType) -> ModuleType:
    """Runs generated code as a module that nobody can import."""
    module = ModuleType(name)
    with _LOCK:
        sys.modules[name] = module  # `dataclass` looks for it there.
        try:
            exec(_bytecode(name, code) if isinstance(code, str) else code, vars(module))  # noqa: S102
        finally:
            del sys.modules[name]
    return module


def _name(source: Source, engine: str) -> str:
    """A module is named by its content, so its results unpickle wherever the same spec has been loaded."""
    return "_w4f_" + hashlib.sha256(f"{engine}\n{source.text}".encode(errors="surrogatepass")).hexdigest()[:20]


def _bytecode(name: str, text: str) -> CodeType:
    return compile(text, f"<{name}>", "exec", dont_inherit=True)


def _compile(name: str, checked: Checked) -> _Compiled:
    text = main_text(checked)
    return _Compiled(text, marshal.dumps(_bytecode(name, text)), checked.warnings)


def _load(name: str, compiled: Callable[[], _Compiled], trace: Callable[[], str]) -> ModuleType:
    with _LOCK:
        if name not in sys.modules:
            text, bytecode, _ = compiled()
            linecache.cache[f"<{name}>"] = (len(text), None, text.splitlines(keepends=True), f"<{name}>")
            sys.modules[name] = run_wrapper(name, marshal.loads(bytecode), trace)
        return sys.modules[name]
