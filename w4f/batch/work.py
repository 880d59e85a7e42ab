"""What is done with each page, on whichever process."""

from __future__ import annotations

import logging
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from time import perf_counter
from typing import Any

from ..archives.entries import Failed
from ..compiler import load_source, wrapper_of
from ..export import Encoder, Output, Results
from ..export.layout import SOURCE
from ..hel.diagnostics import Source
from ..nsl.errors import ExtractionError
from ..nsl.links import Errors
from ..nsl.plain import to_plain
from ..runtime.document import Document
from ..runtime.page import Page
from ..runtime.wrapper import Kind, Wrapper
from .inputs import Archive, Input, Item, Stopped, unreadable
from .reading import Reader
from .results import ShardResult, WorkerResult
from .stats import Tally


@dataclass(frozen=True)
class WorkerSetup:
    """All that a worker needs, as data: it compiles the spec itself. Without an `output` it gives dataclasses."""

    spec: Source
    engine: str
    kind: str
    url: str | None = None
    errors: Errors = "raise"
    output: Output | None = None
    with_source: bool = False
    single: bool = False
    counts_fields: bool = False
    folder: str = ""
    cache: Input | None = None

    def results(self, kind: Kind) -> Results:
        leading = (SOURCE,) if self.with_source else ()
        return Results(kind.schema, kind.xml, leading=leading, single=self.single)


class _Held(logging.Filter):
    """Keeps a page's warnings with its result, so that they are told once and in order, wherever it ran."""

    def __init__(self) -> None:
        super().__init__()
        self.here = threading.local()

    def filter(self, record: logging.LogRecord) -> bool:
        warnings: list[str] | None = getattr(self.here, "warnings", None)
        if warnings is not None:
            warnings.append(record.getMessage())
        return warnings is None


_HELD = _Held()


class BatchWorker:
    def __init__(self, task: WorkerSetup, wrapper: Wrapper | None = None) -> None:
        self.task = task
        self.wrapper = wrapper or wrapper_of(load_source(task.spec, task.engine))
        self._kind = self.wrapper.kind(task.kind)
        self.reader = Reader(self.wrapper, self._kind, task.url, task.folder, task.cache)
        self._encoder = Encoder(task.results(self._kind), task.output) if task.output else None
        self._tally = Tally(self._kind.schema) if task.counts_fields else None
        logging.getLogger("w4f").addFilter(_HELD)

    def page_results(self, items: Iterable[Item]) -> Iterator[WorkerResult]:
        for item in items:
            start = perf_counter()
            for page in self.reader.read(item):
                if isinstance(page, Failed):
                    yield WorkerResult(page.source, None, page.message, (), (perf_counter() - start, 0, 0))
                else:
                    yield self._page_result(page, start)
                start = perf_counter()

    def shard(self, items: list[Item]) -> ShardResult:
        start = perf_counter()
        done = ShardResult([])
        try:
            if isinstance(items[0], Archive):
                self._range(items[0], done)
            else:
                for result in self.page_results(items):
                    done.page_results.append(result)
        except Stopped as error:
            done.stopped = str(error)
        done.seconds = perf_counter() - start
        return done

    def _range(self, part: Archive, done: ShardResult) -> None:
        assert part.end is not None
        start = perf_counter()
        try:
            with self.reader.archive(part.path) as warc:
                first = part.start if part.exact else warc.find(part.start, part.end)
                for page in warc.pages(first, part.end):
                    done.page_results += (
                        self.page_results([page]) if isinstance(page, Failed) else [self._page_result(page, start)]
                    )
                    start = perf_counter()
                done.span = first, warc.position
        except OSError as error:
            done.page_results += self.page_results([unreadable(part.path, error)])

    def _page_result(self, document: Document, start: float) -> WorkerResult:
        source = document.name or document.url or ""
        warnings = _HELD.here.warnings = []
        value = filled = error = parsed = None
        read = perf_counter()
        try:
            page = self.wrapper.open(document, kind=self._kind)
            parsed = perf_counter()
            value, filled = self._extract(page, source)
        except ExtractionError as fault:
            error = str(fault)
        except Exception as fault:  # noqa: BLE001  One page in a million must not end the run.
            error = f"{source}: {type(fault).__name__}: {fault}"
        finally:
            _HELD.here.warnings = None
        end = perf_counter()
        parsed = parsed or end
        return WorkerResult(source, value, error, tuple(warnings), (read - start, parsed - read, end - parsed), filled)

    def _extract(self, page: Page, source: str) -> tuple[Any, list[int] | None]:
        wrapper, kind, encoder = self.wrapper, self._kind, self._encoder
        if encoder and encoder.takes_nsl:
            plain = wrapper.strings(page, kind)
        else:
            typed = wrapper.typed(page, kind, self.task.errors)
            if encoder is None:
                return typed, None
            if not self._tally and (encoded := encoder.encode_directly(typed)):
                return encoded, None
            plain = to_plain(kind.schema, typed)
        try:
            encoded = encoder.encode(plain, {SOURCE.name: source} if self.task.with_source else None)
        except ExtractionError as error:
            raise ExtractionError(f"{source}: {error}") from None
        return encoded, self._tally.count(plain) if self._tally else None
