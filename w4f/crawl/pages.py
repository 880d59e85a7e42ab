"""A job's pages of one kind, on their way to a writer."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ..batch.work import SOURCE
from ..export import Results, Writer
from ..nsl.errors import ExtractionError
from ..nsl.mapping import warn
from ..runtime.wrapper import Wrapper
from .model import damaged
from .results import Result, parent_fields, results
from .store import open_store


class Pages:
    def __init__(self, job: Path, wrapper: Wrapper, kind: str, with_parents: bool, with_source: bool) -> None:
        self._job = job
        self._schemas = {name: each.schema for name, each in wrapper.kinds.items()}
        parents = parent_fields(self._schemas, kind) if with_parents else ()
        self.layout = Results(self._schemas[kind], wrapper.kinds[kind].xml, (SOURCE,) if with_source else (), parents)

    def __iter__(self) -> Iterator[Result]:
        with open_store(self._job) as store, store.transaction(writes=False):
            yield from results(store, self._schemas, self.layout.schema.name, with_parents=bool(self.layout.trailing))

    def write(self, writer: Writer, limit: int | None = None) -> int:
        """Gives the number of pages that the format cannot hold; each gets a warning."""
        unfit = 0
        for each in islice(self, limit):
            with damaged(f"the result of {each.url}"):
                page = json.loads(each.nsl) if writer.takes_nsl else each.data
            try:
                writer.write(page, {SOURCE.name: each.url, **each.parents})
            except ExtractionError as error:
                unfit += 1
                warn(f"{each.url} is left out: {error}")
        return unfit
