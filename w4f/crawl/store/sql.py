"""What the stores share: the SQL that SQLite and PostgreSQL both speak. `protocol` says what each method does."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from copy import copy
from typing import Any, Protocol, Self

from ..model import damaged
from .records import (
    FILE,
    LeafPage,
    PageState,
    Role,
    StoredBody,
    StoredDocument,
    StoredLink,
    StoredPage,
    StoredProblem,
    StoredResult,
    Target,
)


def _replacing(key: str, columns: Iterable[str]) -> str:
    return f"({key}) DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in columns)}"


_SELECT_PAGE = "SELECT id, state, depth, coalesce(series, id), host, key, is_unconfirmed FROM pages"
_DOCUMENT = ", ".join(f"documents.{name}" for name in StoredDocument._fields)
_WITH_DOCUMENT = "pages JOIN documents ON documents.key = document AND documents.pass = pages.pass"
_DOCUMENTS = f"documents (pass, {', '.join(StoredDocument._fields)})"
_REPLACING_DOCUMENT = _replacing("key, pass", StoredDocument._fields[1:])
_RESULTS = f"results (page, {', '.join(StoredResult._fields[1:])})"
_REPLACING_RESULT = _replacing("page", StoredResult._fields[1:])
# It steps from host to host in the queue's index, so its time does not grow with the queue.
_NEXT_HOST = "SELECT min(host) FROM pages WHERE pass = ?1 AND state = 'queued'"
QUEUED_HOSTS = f"""WITH RECURSIVE found (name) AS (
        {_NEXT_HOST} UNION ALL SELECT ({_NEXT_HOST} AND host > name) FROM found WHERE name IS NOT NULL
    ) SELECT name FROM found WHERE name IS NOT NULL"""


class Cursor(Protocol):
    @property
    def rowcount(self) -> int: ...

    def fetchone(self) -> Any: ...

    def fetchall(self) -> list[Any]: ...

    def __iter__(self) -> Iterator[Any]: ...


class SqlStore(ABC):
    """Statements mark their values with `?` or `?1`. `_in_list` is the test for being in what `_listed` gives."""

    _in_list: str
    _pass = 1

    @abstractmethod
    def _execute(self, statement: str, values: Sequence[Any] = ()) -> Cursor: ...

    @abstractmethod
    def _execute_many(self, statement: str, rows: Sequence[Sequence[Any]]) -> None: ...

    @abstractmethod
    def _stream(self, select: str, values: Sequence[Any]) -> Iterator[Any]:
        """For more rows than memory may hold."""

    @abstractmethod
    def _insert(self, table: str, rows: Sequence[Sequence[Any]], on_conflict: str) -> None: ...

    @abstractmethod
    def _listed(self, values: list[Any]) -> object: ...

    @abstractmethod
    def _add_new(
        self, targets: Sequence[Target], state: PageState, depth: int, series: int | None, source: int | None
    ) -> int: ...

    @abstractmethod
    def _mark_done(self, pages: Sequence[tuple[int, bytes]]) -> Collection[int]:
        """Takes each page with the key of its document, and gives those that were still queued."""

    def get(self, name: str) -> Any:
        row = self._execute("SELECT value FROM job WHERE name = ?", [name]).fetchone()
        with damaged(f"its {name}"):
            return row and json.loads(row[0])

    def set(self, **facts: object) -> None:
        rows = [(name, json.dumps(value)) for name, value in facts.items()]
        self._insert("job (name, value)", rows, _replacing("name", ["value"]))

    def in_pass(self, number: int) -> Self:
        view = copy(self)
        view._pass = number
        return view

    def set_unconfirmed(self, pages: Collection[int]) -> None:
        self._execute("UPDATE pages SET is_unconfirmed = false WHERE pass = ? AND is_unconfirmed", [self._pass])
        self._execute(f"UPDATE pages SET is_unconfirmed = true WHERE id {self._in_list}", [self._listed([*pages])])

    def drop_pages(self) -> None:
        number = [self._pass]
        dropped = "IN (SELECT id FROM pages WHERE pass = ?1 AND NOT is_unconfirmed)"
        whole = "IN (SELECT id FROM pages WHERE pass = ?1)"
        self._execute(f"DELETE FROM results WHERE page {dropped}", number)
        self._execute(f"DELETE FROM links WHERE page {whole} AND (page {dropped} OR target {dropped})", number)
        self._execute(f"DELETE FROM fingerprints WHERE series {whole}", number)
        self._execute(f"DELETE FROM notes WHERE page {whole}", number)
        self._execute("DELETE FROM counts WHERE pass = ?", number)
        self._execute("DELETE FROM pages WHERE pass = ? AND NOT is_unconfirmed", number)
        self._execute("UPDATE pages SET is_start = true WHERE pass = ?", number)

    def drop_documents(self) -> None:
        unused = "SELECT key FROM documents WHERE pass = ?1 EXCEPT SELECT document FROM pages WHERE pass = ?1"
        self._execute(f"DELETE FROM documents WHERE pass = ?1 AND key IN ({unused})", [self._pass])
        self._execute("""DELETE FROM bodies WHERE digest IN (SELECT digest FROM bodies EXCEPT SELECT body FROM documents
            EXCEPT SELECT dictionary FROM documents JOIN bodies ON digest = body)""")

    def counts(self) -> list[tuple[str, PageState, int]]:
        return self._execute(
            "SELECT kind, state, pages FROM counts WHERE pass = ? AND pages > 0", [self._pass]
        ).fetchall()

    def add_note(self, page: int, text: str) -> None:
        self._insert("notes", [(page, text)], "DO NOTHING")

    def notes(self, limit: int) -> list[str]:
        select = "SELECT text FROM notes WHERE (SELECT pass FROM pages WHERE id = page) = ? ORDER BY page LIMIT ?"
        return [text for (text,) in self._execute(select, [self._pass, limit])]

    def problems(self, state: PageState) -> Iterator[StoredProblem]:
        select = "SELECT request, kind, cause, id FROM pages WHERE pass = ? AND cause IS NOT NULL AND state = ?"
        return map(StoredProblem._make, self._stream(f"{select} ORDER BY id", [self._pass, state]))

    def add_pages(
        self, targets: Sequence[Target], state: PageState, depth: int, series: int | None, source: int | None
    ) -> int:
        added = self._add_new(targets, state, depth, series, source)
        if dated := [(each.lastmod, self._pass, each.key) for each in targets if each.lastmod]:
            self._execute_many("UPDATE pages SET lastmod = ? WHERE pass = ? AND key = ?", dated)
        return added

    def mark_starts(self, keys: Collection[str]) -> None:
        update = f"UPDATE pages SET is_start = true WHERE pass = ? AND key {self._in_list}"
        self._execute(update, [self._pass, self._listed([*keys])])

    def starts(self) -> list[tuple[int, Target]]:
        select = "SELECT id, key, kind, request, host FROM pages WHERE pass = ? AND is_start ORDER BY id"
        return [(page, Target(*target)) for page, *target in self._execute(select, [self._pass])]

    def find(self, key: str) -> StoredPage | None:
        row = self._execute(f"{_SELECT_PAGE} WHERE pass = ? AND key = ?", [self._pass, key]).fetchone()
        return StoredPage(*row) if row else None

    def page(self, page: int) -> StoredPage:
        return StoredPage(*self._execute(f"{_SELECT_PAGE} WHERE id = ?", [page]).fetchone())

    def pages(self, states: Collection[PageState]) -> Iterator[StoredPage]:
        select = f"{_SELECT_PAGE} WHERE pass = ? AND state {self._in_list}"
        return map(StoredPage._make, self._stream(select, [self._pass, self._listed([*states])]))

    def page_ids(self) -> range:
        select = "SELECT coalesce(min(id), 1), coalesce(max(id), 0) + 1 FROM pages WHERE pass = ?"
        return range(*self._execute(select, [self._pass]).fetchone())

    def has_other(self, key: str, page: int, *, linked: bool) -> bool:
        select = """SELECT 1 FROM pages
            WHERE pass = ? AND key = ? AND id != ? AND linked >= ? AND state IN ('queued', 'done', 'repeat')"""
        return self._execute(select, [self._pass, key, page, linked]).fetchone() is not None

    def queued_hosts(self) -> list[str]:
        return [host for (host,) in self._execute(QUEUED_HOSTS, [self._pass])]

    def change_state(
        self,
        page: int,
        before: Collection[PageState],
        after: PageState,
        cause: str | None = None,
        document: bytes | None = None,
    ) -> bool:
        update = f"""UPDATE pages SET state = ?, cause = ?, document = coalesce(?, document)
            WHERE id = ? AND state IN ({", ".join("?" for _ in before)})"""
        return self._execute(update, [after, cause, document, page, *before]).rowcount > 0

    def set_depth(self, page: int, depth: int, state: PageState) -> None:
        self._execute("UPDATE pages SET depth = ?, state = ? WHERE id = ?", [depth, state, page])

    def requeue(self, states: Collection[PageState]) -> None:
        chosen, values = f"pass = ? AND state {self._in_list}", [self._pass, self._listed([*states])]
        self._execute(f"DELETE FROM notes WHERE EXISTS (SELECT 1 FROM pages WHERE id = page AND {chosen})", values)
        self._execute(f"UPDATE pages SET state = 'queued', cause = NULL WHERE {chosen}", values)

    def limit_depth(self, depth: int) -> None:
        values = [self._pass, depth]
        self._execute("UPDATE pages SET state = 'deep' WHERE pass = ? AND state = 'queued' AND depth > ?", values)
        self._execute("UPDATE pages SET state = 'queued' WHERE pass = ? AND state = 'deep' AND depth <= ?", values)

    def set_aside_files(self) -> None:
        update = "UPDATE pages SET state = 'unasked' WHERE pass = ? AND state = 'queued' AND kind = ?"
        self._execute(update, [self._pass, FILE])

    def skip_host(self, host: str, cause: str) -> None:
        update = "UPDATE pages SET state = 'skipped', cause = ? WHERE pass = ? AND state = 'queued' AND host = ?"
        self._execute(update, [cause, self._pass, host])

    def add_result(self, page: int, result: StoredResult) -> None:
        self._insert(_RESULTS, [(page, *result[1:])], _REPLACING_RESULT)

    def add_leaves(self, leaves: Sequence[LeafPage]) -> None:
        documents = {each.document.key: (self._pass, *each.document) for each in leaves}
        self._insert(_DOCUMENTS, [*documents.values()], _REPLACING_DOCUMENT)
        bodies = [each.body for each in leaves if each.body]
        self._put_bodies([*{each.dictionary for each in bodies if each.dictionary}, *bodies])
        done = self._mark_done([(each.page, each.document.key) for each in leaves])
        results = [(each.page, *each.result[1:]) for each in leaves if each.page in done]
        self._insert(_RESULTS, results, _REPLACING_RESULT)

    def result(self, page: int) -> StoredResult | None:
        select = f"SELECT {', '.join(StoredResult._fields)} FROM pages JOIN results ON page = id WHERE id = ?"
        row = self._execute(select, [page]).fetchone()
        return StoredResult(*row) if row else None

    def saved_files(self) -> Iterator[tuple[int, str]]:
        select = "SELECT id, data FROM pages JOIN results ON page = id WHERE pass = ? AND kind = ? AND state = 'done'"
        return self._stream(select, [self._pass, FILE])

    def all_data(self, kind: str) -> Iterator[str]:
        select = "SELECT data FROM pages JOIN results ON page = id WHERE pass = ? AND kind = ?"
        return (data for (data,) in self._stream(select, [self._pass, kind]))

    def has_other_result(self, key: str, data: str) -> bool:
        select = "SELECT 1 FROM pages JOIN results ON page = id WHERE pass = ? AND key = ? AND NOT linked AND data != ?"
        return self._execute(select, [self._pass, key, data]).fetchone() is not None

    def add_alias(self, page: int, other: int) -> None:
        replacing = _replacing("page, position", ["target", "role", "place"])
        self._insert("links", [(page, 0, other, int(Role.SAME), "[]")], replacing)

    def links(self, page: int) -> list[StoredLink]:
        select = "SELECT position, target, role FROM links WHERE page = ? ORDER BY position"
        return [*map(StoredLink._make, self._execute(select, [page]))]

    def link_targets(self, page: int) -> list[Target]:
        select = """SELECT key, kind, request, host, role, place, lastmod FROM links JOIN pages ON id = target
            WHERE page = ? ORDER BY position"""
        return [Target(*row)._replace(role=Role(row[4])) for row in self._execute(select, [page])]

    def link_place(self, page: int, position: int) -> str:
        select = "SELECT place FROM links WHERE page = ? AND position = ?"
        return str(self._execute(select, [page, position]).fetchone()[0])

    def nearer_targets(self, page: int, depth: int) -> list[StoredPage]:
        new = f"min(?1 + CASE role WHEN {Role.SAME:d} THEN 0 ELSE 1 END)"
        select = f"""SELECT id, state, {new}, coalesce(series, id), host, key, is_unconfirmed
            FROM links JOIN pages ON id = target WHERE page = ?2 GROUP BY id HAVING {new} < depth"""
        return [*map(StoredPage._make, self._execute(select, [depth, page]))]

    def put_document(self, document: StoredDocument, body: StoredBody | None) -> None:
        self._insert(_DOCUMENTS, [(self._pass, *document)], _REPLACING_DOCUMENT)
        if body:
            self._put_bodies([body.dictionary, body] if body.dictionary else [body])

    def _put_bodies(self, bodies: Sequence[StoredBody]) -> None:
        rows = [(each.digest, each.dictionary and each.dictionary.digest, each.packed) for each in bodies]
        self._insert("bodies", rows, "DO NOTHING")

    def latest_document(self, key: bytes) -> tuple[int, StoredDocument] | None:
        select = f"SELECT pass, {_DOCUMENT} FROM documents WHERE key = ? ORDER BY pass DESC LIMIT 1"
        row = self._execute(select, [key]).fetchone()
        return (row[0], StoredDocument(*row[1:])) if row else None

    def document(self, page: int) -> StoredDocument | None:
        row = self._execute(f"SELECT {_DOCUMENT} FROM {_WITH_DOCUMENT} WHERE id = ?", [page]).fetchone()
        return StoredDocument(*row) if row else None

    def documents(self, kind: str | None) -> Iterator[tuple[PageState, str, StoredDocument]]:
        select = f"""SELECT state, kind, {_DOCUMENT} FROM {_WITH_DOCUMENT} JOIN bodies ON digest = body
            WHERE pages.pass = ? AND kind = coalesce(?, kind) AND state IN ('done', 'failed') ORDER BY id"""
        return ((state, own, StoredDocument(*row)) for state, own, *row in self._stream(select, [self._pass, kind]))

    def oldest_check(self) -> float | None:
        select = f"SELECT min(checked_at) FROM {_WITH_DOCUMENT} WHERE pages.pass = ? AND state = 'done'"
        oldest: float | None = self._execute(select, [self._pass]).fetchone()[0]
        return oldest

    def has_body(self, digest: bytes) -> bool:
        return self._execute("SELECT 1 FROM bodies WHERE digest = ?", [digest]).fetchone() is not None

    def body(self, digest: bytes) -> tuple[bytes, bytes | None] | None:
        select = "SELECT packed, dictionary FROM bodies WHERE digest = ?"
        row: tuple[bytes, bytes | None] | None = self._execute(select, [digest]).fetchone()
        return row

    def fingerprint(self, series: int, digest: bytes) -> tuple[int, int] | None:
        select = "SELECT page, times FROM fingerprints WHERE series = ? AND digest = ?"
        row: tuple[int, int] | None = self._execute(select, [series, digest]).fetchone()
        return row

    def add_fingerprints(self, series: int, page: int, digests: Sequence[bytes]) -> None:
        for digest in digests:
            self._execute(
                """INSERT INTO fingerprints VALUES (?, ?, ?, 1)
                ON CONFLICT (series, digest) DO UPDATE SET times = fingerprints.times + 1""",
                [series, digest, page],
            )

    def forget_fingerprints(self, series: int, prefix: bytes) -> None:
        after = prefix[:-1] + bytes([prefix[-1] + 1])
        delete = "DELETE FROM fingerprints WHERE series = ? AND digest >= ? AND digest < ?"
        self._execute(delete, [series, prefix, after])
