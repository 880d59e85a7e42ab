"""The HTML engines that a wrapper can be compiled for."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple, cast

from ..runtime.engines import Engine


class EngineInfo(NamedTuple):
    module: str
    distributions: tuple[str, ...]


DEFAULT_ENGINE = "turbohtml"
ENGINES = {
    "turbohtml": EngineInfo("turbo", ("turbohtml",)),
    "lxml": EngineInfo("html5", ("chardet", "cssselect", "html5lib", "lxml", "webencodings")),
}


def loader(name: str) -> Callable[[], Engine]:
    """What imports the engine. That takes long, and a compile can often do without."""
    if name not in ENGINES:
        raise ValueError(f"there is no engine {name!r}; choose from {', '.join(ENGINES)}")
    return lambda: cast("Engine", import_module(f"w4f.runtime.engines.{ENGINES[name].module}"))
