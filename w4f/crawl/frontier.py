"""The pages of a job: which are still to do, and what became of each. The caller holds the transaction."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Collection, Sequence

from .harvest import Harvest, Role, Target, Task, address, storable
from .store import Store

# Many rows pass to and from SQLite as one JSON array, since the threads that fetch would take their turn at each row.
_KEY, _KIND, _REQUEST, _HOST, _ROLE, _PLACE = (f"json_extract(value, '$[{at}]')" for at in range(len(Target._fields)))


class Frontier:
    """`hosts` collects those that have been given pages to do."""

    def __init__(self, store: Store, depth: int | None) -> None:
        self._sql = store.sql
        self._deepest = 2**62 if depth is None else depth
        self.hosts: dict[str, None] = {}

    def begin(self, starts: Sequence[Target]) -> list[int]:
        self._add(starts, 0, None)
        return [*dict.fromkeys(self._find(each.key)[0] for each in starts)]

    def reopen(self, *, skipped_too: bool) -> None:
        """Queues what failed, and sorts the pages to do by this run's depth."""
        execute, states = self._sql.execute, ["failed", "skipped" if skipped_too else "failed"]
        execute("UPDATE pages SET state = 'queued', cause = NULL WHERE cause IS NOT NULL AND state IN (?, ?)", states)
        execute("UPDATE pages SET state = 'deep' WHERE state = 'queued' AND depth > ?", [self._deepest])
        execute("UPDATE pages SET state = 'queued' WHERE state = 'deep' AND depth <= ?", [self._deepest])
        self.hosts = dict.fromkeys(
            host for (host,) in execute("SELECT DISTINCT host FROM pages WHERE state = 'queued'")
        )

    def take(self, host: str, count: int, taken: Collection[int]) -> list[Task]:
        """The host's next pages, but for those that are taken."""
        first = "SELECT id FROM pages WHERE state = 'queued' AND host = ? ORDER BY id LIMIT ?"
        (listed,) = self._sql.execute(
            f"SELECT json_group_array(id) FROM ({first})", [host, count + len(taken)]
        ).fetchone()
        wanted = [each for each in json.loads(listed) if each not in taken][:count]
        if not wanted:
            return []
        (rows,) = self._sql.execute(
            """SELECT json_group_array(json_array(id, kind, request, host, coalesce(series, id), via))
            FROM pages WHERE id IN (SELECT value FROM json_each(?))""",
            [json.dumps(wanted)],
        ).fetchone()
        return sorted(Task(*row) for row in json.loads(rows))

    def skip_host(self, host: str, cause: str) -> None:
        update = "UPDATE pages SET state = 'skipped', cause = ? WHERE state = 'queued' AND host = ?"
        self._sql.execute(update, [cause, host])

    def give_up(self, task: Task, state: str, cause: str) -> None:
        update = "UPDATE pages SET state = ?, cause = ? WHERE id = ? AND state = 'queued'"
        self._sql.execute(update, [state, storable(cause), task.id])

    def move(self, task: Task, target: Target) -> int | None:
        """Makes the page a second address of the target, whose id it gives; `None` if they lead in a circle."""
        state, depth = self._sql.execute("SELECT state, depth FROM pages WHERE id = ?", [task.id]).fetchone()
        if state != "queued":
            return task.id
        self._add([target._replace(place=task.via or "")], depth, task.series)
        other, state, _ = self._find(target.key)
        last = other
        while state == "moved" and last != task.id:
            last, state = self._sql.execute(
                "SELECT id, state FROM links JOIN pages ON id = target WHERE page = ?", [last]
            ).fetchone()
        if last == task.id:
            return None
        self._alias(task.id, other, "moved")
        return other

    def finish(self, task: Task, harvest: Harvest) -> None:
        """Keeps a page's result and links, and marks it done."""
        page, execute = task.id, self._sql.execute
        if harvest.moved and not self._shows_another(harvest.moved, harvest):
            page = self.move(task, harvest.moved) or page
            execute("UPDATE pages SET cause = NULL, state = 'queued' WHERE id = ? AND cause IS NOT NULL", [page])
        if not execute("UPDATE pages SET state = 'done' WHERE id = ? AND state = 'queued'", [page]).rowcount:
            return  # It was reached under its other address meanwhile.
        if (original := self._original(page, task, harvest)) is not None:
            self._alias(page, original, "repeat")
            return
        execute("INSERT INTO results VALUES (?, ?, ?, ?)", [page, harvest.url, harvest.data, harvest.nsl])
        if harvest.note:
            self._note(page, harvest.note)
        if links := harvest.links:
            depth = self._depth(page)
            for each in links:
                if each.role is Role.NEXT:
                    self._note_loop(page, task, each, harvest.url)
            known = len(links) - self._add(links, depth + 1, task.series)
            execute(
                f"""INSERT INTO links SELECT ?, link.key, pages.id, {_ROLE}, {_PLACE}
                FROM json_each(?) AS link CROSS JOIN pages ON pages.key = {_KEY}""",
                [page, json.dumps(links)],
            )
            if known:
                self._lift(page, depth)

    def _add(self, targets: Sequence[Target], depth: int, series: int | None) -> int:
        """Gives the number of pages that are new."""
        state = "queued" if depth <= self._deepest else "deep"
        self.hosts |= dict.fromkeys(each.host for each in targets)
        return self._sql.execute(
            f"""INSERT INTO pages (key, kind, request, host, depth, state, series, via, linked)
            SELECT {_KEY}, {_KIND}, {_REQUEST}, {_HOST}, ?, ?, CASE WHEN {_ROLE} != {Role.DOWN:d} THEN ? END,
                CASE WHEN {_ROLE} != {Role.DOWN:d} THEN nullif({_PLACE}, '') END, {_ROLE} != {Role.SAME:d}
            FROM json_each(?) WHERE true ON CONFLICT DO NOTHING""",
            [depth, state, series, json.dumps(targets)],
        ).rowcount

    def _shows_another(self, target: Target, harvest: Harvest) -> bool:
        """Whether redirects lead to one address for different pages, as where a cookie tells which is meant."""
        select = "SELECT 1 FROM pages JOIN results ON page = id WHERE key = ? AND NOT linked AND data != ?"
        return self._sql.execute(select, [target.key, harvest.data]).fetchone() is not None

    def _find(self, key: str) -> tuple[int, str, int]:
        select = "SELECT id, state, coalesce(series, id) FROM pages WHERE key = ?"
        return self._sql.execute(select, [key]).fetchone() or (0, "", 0)

    def _depth(self, page: int) -> int:
        return int(self._sql.execute("SELECT depth FROM pages WHERE id = ?", [page]).fetchone()[0])

    def _alias(self, page: int, other: int, state: str) -> None:
        self._sql.execute("UPDATE pages SET state = ?, cause = NULL WHERE id = ?", [state, page])
        self._sql.execute("INSERT OR REPLACE INTO links VALUES (?, 0, ?, ?, '[]')", [page, other, int(Role.SAME)])
        self._lift(page, self._depth(page))

    def _lift(self, page: int, depth: int) -> None:
        """A page's depth is that of the shortest way to it, whichever way was found first."""
        lifted = deque([(page, depth)])
        while lifted:
            page, depth = lifted.popleft()
            for target, new, state, host in self._sql.execute(
                """SELECT id, min(?2 + (role != ?3)) AS new, state, host FROM links JOIN pages ON id = target
                WHERE page = ?1 GROUP BY id HAVING new < depth""",
                [page, depth, int(Role.SAME)],
            ).fetchall():
                state_now = "queued" if state == "deep" and new <= self._deepest else state
                self._sql.execute("UPDATE pages SET depth = ?, state = ? WHERE id = ?", [new, state_now, target])
                self.hosts[host] = None
                lifted.append((target, new))

    def _original(self, page: int, task: Task, harvest: Harvest) -> int | None:
        """The page of its series that this one repeats."""
        for digest, allowed in harvest.marks:
            select = "SELECT page, times FROM marks WHERE series = ? AND digest = ?"
            first, times = self._sql.execute(select, [task.series, digest]).fetchone() or (page, 0)
            if times >= allowed:
                (url,) = self._sql.execute("SELECT url FROM results WHERE page = ?", [first]).fetchone()
                how = f"it repeats {url}" if allowed == 1 else f"{allowed} pages from {url} on have had nothing new"
                self._note(page, f"pagination stops at {address(task.request)}: {how}")
                return int(first)
        self._sql.executemany(
            "INSERT INTO marks VALUES (?, ?, ?, 1) ON CONFLICT (series, digest) DO UPDATE SET times = times + 1",
            [(task.series, digest, page) for digest, _ in harvest.marks],
        )
        return None

    def _note_loop(self, page: int, task: Task, link: Target, url: str) -> None:
        """A "previous" always leads back; it is worth a word when the field that led here does."""
        place = json.loads(link.place)
        target, state, series = self._find(link.key)
        turns_back = link.place == task.via and series == task.series and state in ("done", "moved")
        if isinstance(place[-1], str) and (turns_back or target in (page, task.id)):
            back = "the page itself" if target in (page, task.id) else address(link.request)
            hint = " (a control that works by script needs a browser)" * (target in (page, task.id))
            self._note(page, f"pagination stops at {url}: its {place[-1]} loops back to {back}{hint}")

    def _note(self, page: int, text: str) -> None:
        self._sql.execute("INSERT OR IGNORE INTO notes VALUES (?, ?)", [page, text])
