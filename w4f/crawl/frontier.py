"""The pages of a job: which are still to do, and what became of each. The caller holds the transaction."""

from __future__ import annotations

import json
from collections import defaultdict, deque
from collections.abc import Sequence

from .discovery.fingerprints import EMPTY_PREFIX
from .discovery.targets import address, asked_again, storable
from .files.downloads import prepare_files
from .model import Settings
from .spider import PageResult
from .store import Store
from .store.records import BUILT_IN_KINDS, FILE, SITEMAP, LeafPage, PageState, Role, Target, Task
from .stored_pages.documents import Copy

_NO_DEPTH_LIMIT = 2**62
# No limit of depth keeps these out, and the pages of a sitemap have the depth 0, as starts have.
_DEPTHS = {SITEMAP: -1, FILE: 0}


class Frontier:
    """The rules by which pages are queued, told apart and given up. `hosts` collects those with new pages to do."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._deepest = _NO_DEPTH_LIMIT if settings.depth is None else settings.depth
        self.hosts: dict[str, None] = {}

    def begin(self, starts: Sequence[Target]) -> None:
        self._add(starts, 0)
        self._store.mark_starts([each.key for each in starts])

    def reopen(self) -> None:
        """Queues what failed and what this run's settings may let in, and sorts the pages to do by its depth."""
        store, settings = self._store, self._settings
        states: list[PageState] = ["failed", "similar"]
        if store.get("hosts_allowed") != list(settings.allow_hosts):
            states.append("skipped")
        if store.get("empty_allowed") != settings.max_empty:
            states.append("empty")
        store.requeue(states)
        prepare_files(store, settings.files)
        store.limit_depth(self._deepest)
        store.set(hosts_allowed=settings.allow_hosts, empty_allowed=settings.max_empty)

    def give_up(self, task: Task, state: PageState, cause: str, copy: Copy | None = None) -> None:
        self._store.change_state(task.id, ["queued"], state, storable(cause), copy and self.keep(copy))

    def keep(self, copy: Copy) -> bytes:
        """Stores what a request gave, also under the address that it was redirected to. Gives its document's key."""
        document = copy.document
        self._store.put_document(document, copy.body)
        if copy.moved_key:
            self._store.put_document(document._replace(key=copy.moved_key, moved=None), None)
        return document.key

    def move(self, task: Task, target: Target) -> int | None:
        """Makes the page a second address of the target, whose id it gives; `None` if they lead in a circle."""
        store, page = self._store, self._store.page(task.id)
        if page.state != "queued":
            return task.id
        self._add([target._replace(place=task.via or "")], page.depth, task.series)
        other = last = store.find(target.key)
        assert other is not None and last is not None
        while last.state == "moved" and last.id != task.id:
            last = store.page(store.links(last.id)[0].target)
        if last.id == task.id:
            return None
        self._alias(task.id, other.id, "moved")
        return other.id

    def finish_all(self, pages: Sequence[tuple[Task, PageResult]]) -> None:
        """As `finish` for each. Most pages lead nowhere, and those are stored together."""
        leaves = []
        for task, result in pages:
            if result.copy and not (result.links or result.moved or result.fingerprints or result.note):
                leaves.append(LeafPage(task.id, result.stored(task.kind), result.copy.document, result.copy.body))
            else:
                self.finish(task, result)
        if leaves:
            self._store.add_leaves(leaves)

    def finish(self, task: Task, result: PageResult) -> None:
        """Keeps a page's result and links, and marks it done."""
        store, page = self._store, task.id
        document = result.copy and self.keep(result.copy)
        # Redirects may lead to one address for different pages, as where a cookie tells which is meant.
        if result.moved and not store.has_other_result(result.moved.key, result.data):
            page = self.move(task, result.moved) or page
            store.change_state(page, ["failed", "skipped"], "queued")
        if not store.change_state(page, ["queued"], "done", document=document):
            return  # It was reached under its other address meanwhile.
        if result.fingerprints and self._ends_pagination(page, task, result):
            return
        store.add_result(page, result.stored(task.kind))
        if result.note:
            store.add_note(page, result.note)
        if links := result.links:
            depth = store.page(page).depth
            if result.cursor is None:
                for each in links:
                    if each.role is Role.NEXT:
                        self._note_loop(page, task, each, result.url)
            elif result.has_items and self._is_used(result.cursor, task):
                position = depth - store.page(task.series).depth
                links = [asked_again(each, position) if each == result.cursor else each for each in links]
            new = self._add(links, depth + 1, task.series, source=page)
            store.add_links(page, links)
            if new < len(links):
                self._lift(page, depth)

    def _add(self, targets: Sequence[Target], depth: int, series: int | None = None, source: int | None = None) -> int:
        """Gives the number of pages that are new."""
        groups: defaultdict[str, list[Target]] = defaultdict(list)
        for each in targets:
            groups[each.kind if each.kind in BUILT_IN_KINDS else ""].append(each)
            self.hosts[each.host] = None
        new = 0
        for kind, group in sorted(groups.items()):
            own_depth = _DEPTHS.get(kind, depth)
            state: PageState = "queued" if own_depth <= self._deepest else "deep"
            if kind == FILE and self._settings.files is None:
                state = "unasked"
            new += self._store.add_pages(group, state, own_depth, series, source)
        return new

    def _alias(self, page: int, other: int, state: PageState) -> None:
        self._store.change_state(page, ["queued", "done"], state)
        self._store.add_alias(page, other)
        self._lift(page, self._store.page(page).depth)

    def _lift(self, page: int, depth: int) -> None:
        """A page's depth is that of the shortest way to it, whichever way was found first."""
        lifted = deque([(page, depth)])
        while lifted:
            for target in self._store.nearer_targets(*lifted.popleft()):
                is_let_in = target.state == "deep" and target.depth <= self._deepest
                self._store.set_depth(target.id, target.depth, "queued" if is_let_in else target.state)
                self.hosts[target.host] = None
                lifted.append((target.id, target.depth))

    def _ends_pagination(self, page: int, task: Task, result: PageResult) -> bool:
        """Whether the page repeats one of its series, or is like too many of them. If so, it is marked."""
        store, fingerprints = self._store, result.fingerprints
        allowed = {"repeat": 1, "failed": 1, "empty": self._settings.max_empty, "similar": self._settings.max_similar}
        for digest, state in fingerprints:
            first, times = store.fingerprint(task.series, digest) or (page, 0)
            if times < allowed[state] or (original := store.result(first)) is None:
                continue
            if state == "failed":
                cause = "it repeats the items and the cursor of an earlier page, so the list may be incomplete"
                store.change_state(page, ["done"], state, cause)
                return True
            if state == "repeat":
                self._alias(page, first, state)
                cause = f"it repeats {original.url}"
            else:
                store.change_state(page, ["done"], state)
                how = "are empty" if state == "empty" else "differ only in numbers outside their lists"
                if result.cursor:
                    how = "have the same items, or none, or the same cursor"
                cause = f"{times:,} pages from {original.url} on {how} (--max-{state} allows more)"
            store.add_note(page, f"pagination stops at {address(task.request)}: {cause}")
            return True
        if all(each.state != "empty" for each in fingerprints):  # Empty pages count only in a row.
            store.forget_fingerprints(task.series, EMPTY_PREFIX)
        store.add_fingerprints(task.series, page, [each.digest for each in fingerprints])
        return False

    def _is_used(self, cursor: Target, task: Task) -> bool:
        """Whether the series has had this cursor. Asked again, the server goes on, ends the list or proves stuck."""
        known = self._store.find(cursor.key)
        return known is not None and known.series == task.series

    def _note_loop(self, page: int, task: Task, link: Target, url: str) -> None:
        """A "previous" always leads back; it is worth a word when the field that led here does."""
        field, target = json.loads(link.place)[-1], self._store.find(link.key)
        if target is None or not isinstance(field, str):
            return
        if target.id in (page, task.id):
            back = "the page itself (a control that works by script needs a browser)"
        elif link.place == task.via and target.series == task.series and target.state in ("done", "moved"):
            back = address(link.request)
        else:
            return
        self._store.add_note(page, f"pagination stops at {url}: its {field} loops back to {back}")
