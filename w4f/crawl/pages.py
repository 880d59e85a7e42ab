"""A job's pages of one kind, on their way to a writer."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from ..database import Place
from ..export import Results, Writer
from ..export.layout import SOURCE
from ..nsl.errors import ExtractionError
from ..nsl.mapping import warn
from ..runtime.wrapper import Wrapper
from .files.file_paths import FilePaths
from .model import JobError, damaged
from .refresh.passes import Pass, read_passes, same_spec
from .results import CrawledPage, parent_fields, results
from .store import Store, open_store


class Pages:
    """The pages of one kind in one pass. `wrapper` is of that pass's spec, and `files` the folder of its files."""

    def __init__(
        self,
        job: Place,
        pass_: Pass,
        wrapper: Wrapper,
        kind: str,
        with_parents: bool,
        with_source: bool,
        files: str | None,
    ) -> None:
        self._job = job
        self.number, self.spec, self.wrapper = pass_.number, pass_.spec, wrapper
        schemas = {name: each.schema for name, each in wrapper.kinds.items()}
        parents = parent_fields(schemas, kind) if with_parents else ()
        self.layout = Results(schemas[kind], wrapper.kinds[kind].xml, (SOURCE,) if with_source else (), parents)
        self._paths = FilePaths(self.layout, files, wrapper.options.ignore_params) if files else None
        if self._paths:
            self.layout = self._paths.layout

    def __iter__(self) -> Iterator[CrawledPage]:
        with open_store(self._job) as store, store.transaction(writes=False):
            yield from self.read(store)

    def read(self, store: Store) -> Iterator[CrawledPage]:
        """As iterating, in the caller's transaction."""
        passes = (each for each in read_passes(store) if each.number == self.number and not each.is_trimmed)
        if not any(same_spec(each.spec, self.spec) for each in passes):
            raise JobError(f"{self._job} has just been given another spec or pass; try again")
        view = store.in_pass(self.number)
        found = results(view, self.wrapper.kinds, self.layout.schema.name, with_parents=bool(self.layout.trailing))
        return self._paths.added(view, found) if self._paths else found

    def write(self, writer: Writer, limit: int | None = None) -> int:
        """Gives the number of pages that the format cannot hold; each gets a warning."""

        def page(result: CrawledPage) -> Any:
            with damaged(f"the result of {result.url}"):
                return json.loads(result.nsl) if writer.takes_nsl else result.data

        taken = islice(self, limit)
        return write_all(writer, ((each.url, page(each), {SOURCE.name: each.url, **each.parents}) for each in taken))


def write_all(writer: Writer, pages: Iterable[tuple[str, Any, Mapping[str, Any]]]) -> int:
    """Takes each page's address, its values and its extra fields. Gives the number that the format cannot hold."""
    unfit = 0
    for url, page, extras in pages:
        try:
            writer.write(page, extras)
        except ExtractionError as error:
            unfit += 1
            warn(f"{url} is left out: {error}")
    return unfit
