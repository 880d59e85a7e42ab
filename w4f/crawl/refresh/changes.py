"""The rows of a job that differ from those of the pass before."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import MAX_PREC, Context, Decimal
from itertools import islice
from typing import Any, NamedTuple

from ...database import Place
from ...export import OutputError, Results, Writer
from ...export.layout import Row, cell, columns, rows_of
from ...hel.diagnostics import suggest
from ...nsl.plain import to_json, to_text
from ...nsl.schema import ListOf, Record, RecordField, Scalar
from ...runtime.wrapper import Wrapper
from ..discovery.parameters import without_ignored
from ..discovery.targets import digest
from ..model import JobError
from ..pages import Pages, write_all
from ..results import CrawledPage
from ..store import Store, open_store
from .earlier import EarlierResults
from .passes import read_passes
from .unconfirmed import unconfirmed_pages

CHANGE = RecordField("_change", "_change", Scalar("str"))
OLD = "_old"
# So many characters of a key are shown in a message.
_SHOWN = 80


class _Entry(NamedTuple):
    """One row of a pass. `content` is a digest of what is compared."""

    identity: str
    content: bytes
    row: Row
    result: CrawledPage


class Changes:
    """Each row has `_change`, and a changed one has its old values in `_old`. A removed row has its last values.

    A row is known by its `key` fields, or else by its page. After the rows have been read, `unconfirmed` is the number
    of those that are missing and that do not count as removed, because of pages that were not fetched.
    """

    def __init__(
        self, job: Place, pages: Pages, compiled: Callable[[str], Wrapper], rows: str | None, key: Sequence[str]
    ) -> None:
        self._job = job
        self._pages = pages
        self._compiled = compiled
        self._is_list = rows is not None
        self.unconfirmed = 0
        record, outer = pages.layout.record, (*pages.layout.leading, *pages.layout.trailing)
        self._rows: Callable[[Row], list[Row]] = lambda page: [page]
        if rows is not None:
            try:
                record, self._rows = rows_of(record, rows)
            except OutputError as error:
                raise JobError(str(error)) from None
        if taken := [field.name for field in record.fields if field.name in (CHANGE.name, OLD)]:
            raise JobError(f"{record.name} has a field {taken[0]} of its own; rename it in the spec")
        own = [field for field in record.fields if field not in outer]
        old = RecordField(OLD, OLD, Record(f"Old{record.name}", tuple(own), optional=True))
        self.layout = Results(Record(record.name, (CHANGE, *record.fields, old)))
        self._own = [field.name for field in own]
        # An item that has only moved to another page of its list has not changed.
        self._compared = [field.name for field in own if not (rows and _is_link_to(field, pages.layout.schema.name))]
        self._key = {name: _key_steps(record, name) for name in key}
        self._ignored = pages.wrapper.options.ignore_params

    def __iter__(self) -> Iterator[Row]:
        return (row for _, row in self._changes())

    def write(self, writer: Writer, limit: int | None = None) -> int:
        """Gives the number of rows that the format cannot hold; each gets a warning."""
        if writer.takes_nsl:
            raise JobError("the format nsl has no names, so it cannot show changes")
        # No changes are a result too, which must replace the file of the day before.
        writer.put(([], ()))
        return write_all(writer, ((url, row, {}) for url, row in islice(self._changes(), limit)))

    def _changes(self) -> Iterator[tuple[str, Row]]:
        """Only the rows that differ are held in memory, at the price of reading the earlier pass twice."""
        with open_store(self._job) as store, store.transaction(writes=False):
            passes = [each for each in read_passes(store) if each.number < self._pages.number]
            if not passes:
                raise JobError(f"{self._job} has no earlier pass to compare with; --refresh makes a new one")
            earlier = EarlierResults(store, passes, self._pages, self._compiled)
            missing = {each.identity: each.content for each in self._entries(earlier, "the pass before")}
            differing = [
                each
                for each in self._entries(self._pages.read(store), "this pass")
                if missing.pop(each.identity, None) != each.content
            ]
            wanted = {each.identity for each in differing} | missing.keys()
            old = {each.identity: each for each in self._entries(earlier, "") if each.identity in wanted}
            for each in differing:
                if (before := old.pop(each.identity, None)) is None:
                    yield each.result.url, {CHANGE.name: "added", **each.row, OLD: None}
                elif self._values(before.row) != self._values(each.row):  # A time may only be in another zone.
                    values = {name: before.row[name] for name in self._own}
                    yield each.result.url, {CHANGE.name: "changed", **each.row, OLD: values}
            yield from self._removed(store, earlier, old.values())

    def _removed(self, store: Store, earlier: EarlierResults, gone: Iterable[_Entry]) -> Iterator[tuple[str, Row]]:
        now = store.in_pass(self._pages.number)
        unconfirmed = {page for view in earlier.views for page in unconfirmed_pages(view, now)}
        self.unconfirmed = 0
        for each in gone:
            if each.result.page in unconfirmed:
                self.unconfirmed += 1
            else:
                yield each.result.url, {CHANGE.name: "removed", **each.row, OLD: None}

    def _entries(self, results: Iterable[CrawledPage], where: str) -> Iterator[_Entry]:
        """A row of an unconfirmed page gives way to a newer one of the same identity."""
        seen: dict[str, str] = {}
        pages: set[str] = set()
        for result in results:
            if not self._key:
                if result.key in pages:
                    continue
                pages.add(result.key)
            page = {source.name: result.url for source in self._pages.layout.leading} | result.data | result.parents
            copies = Counter[bytes]()
            for row in self._rows(page):
                content = digest(to_json(self._values(row)))
                copies[content] += 1
                if not self._key:
                    identity = f"{result.key} {content.hex()} {copies[content]}" if self._is_list else result.key
                elif (identity := self._identity(row)) not in seen:
                    seen[identity] = result.url
                elif result.is_unconfirmed:
                    continue
                else:
                    raise self._repeated(row, where, seen[identity], result.url)
                yield _Entry(identity, content, row, result)

    def _identity(self, row: Row) -> str:
        return to_json([self._comparable(cell(row, steps)) for steps in self._key.values()])

    def _values(self, row: Row) -> list[Any]:
        return [self._comparable(row[name]) for name in self._compared]

    def _comparable(self, value: Any) -> Any:
        """The value without what is no change: a session's id in an address, and a number's final zeros."""
        if isinstance(value, str):
            return without_ignored(value, self._ignored) if value.startswith(("http://", "https://")) else value
        if isinstance(value, dict):
            return {to_text(name): self._comparable(each) for name, each in value.items()}
        if isinstance(value, list):
            return [self._comparable(each) for each in value]
        if isinstance(value, Decimal):
            return value.normalize(Context(MAX_PREC))
        return value

    def _repeated(self, row: Row, where: str, first: str, second: str) -> JobError:
        values = ", ".join(f"{name} = {to_json(cell(row, steps))[:_SHOWN]}" for name, steps in self._key.items())
        places = f"twice on {first}" if first == second else f"on {first} and on {second}"
        return JobError(f"the key repeats in {where}: {values} is {places}; add a field that tells the rows apart")


def _key_steps(record: Record, name: str) -> tuple[str | int, ...]:
    singles = {each.name: each.steps for each in columns(record) if not isinstance(each.type, ListOf)}
    if name not in singles:
        lists = "; a field of a list needs --rows" if len(singles) < len(columns(record)) else ""
        raise JobError(f"a key is a single value of the row, and {name} is not one; {suggest(name, singles)}{lists}")
    return singles[name]


def _is_link_to(field: RecordField, kind: str) -> bool:
    return isinstance(field.type, Scalar) and field.type.kind == kind
