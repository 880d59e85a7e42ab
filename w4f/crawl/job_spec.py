"""A job's spec, compiled when it is first needed."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..hel.diagnostics import Source
from .store import Store

if TYPE_CHECKING:
    from ..runtime.wrapper import Wrapper


class JobSpec:
    """The spec that a job has now, and the wrappers of that and of the specs of its earlier passes."""

    def __init__(self, source: Source, engine: str) -> None:
        self.source = source
        self.engine = engine
        self._wrappers: dict[str, Wrapper] = {}

    @classmethod
    def of(cls, store: Store) -> JobSpec:
        return cls(Source(store.get("spec"), store.get("spec_name")), store.get("engine"))

    def __getstate__(self) -> dict[str, Any]:
        """Another process compiles the spec anew."""
        return vars(self) | {"_wrappers": {}}

    @property
    def wrapper(self) -> Wrapper:
        return self.wrapper_of(self.source.text)

    def wrapper_of(self, text: str) -> Wrapper:
        from ..compiler import load_source, wrapper_of

        if text not in self._wrappers:
            self._wrappers[text] = wrapper_of(load_source(Source(text, self.source.name), self.engine))
        return self._wrappers[text]
