"""What each step found, as recorded by rules that were compiled with the trace hook."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

_T = TypeVar("_T")


class Site(NamedTuple):
    """A step, value or operator: its offsets in the spec, and how it is written."""

    start: int
    end: int
    written: str


class Event(NamedTuple):
    """One use of a site. `position` is the place in the page's NSL that the work was for.

    For a step, `given` is a node, `candidates` are the nodes that it found, `kept` is how many passed its filter,
    and `result` is the list of those that it picked. For a value or an operator `candidates` is `None`.
    """

    site: Site
    position: tuple[int, ...]
    given: Any
    result: Any
    candidates: Sequence[Any] | None = None
    kept: int = 0
    pattern: Any = None

    @property
    def dry(self) -> bool:
        return self.result is None or self.result == "" or self.result == []

    def why_dry(self) -> str:
        written = self.site.written
        if self.candidates is None:
            shown = f" in {self.given[:60]!r}" if isinstance(self.given, str) else ""
            return f"{written} {'gave empty text' if self.result == '' else 'found nothing'}{shown}"
        if not self.candidates:
            return f"{written} found nothing"
        if not self.kept:
            test = "fits the pattern" if self.pattern else "passes the filter"
            return f"{written} found nothing: none of {len(self.candidates)} {test}"
        return f"{written} found nothing: the index lies outside its {self.kept}"


class Trace:
    def __init__(self) -> None:
        self.events: list[Event] = []
        self._position: tuple[int, ...] = ()
        self._dry: dict[tuple[int, ...], list[Event]] = {}

    def enter(self, at: int) -> None:
        self._position += (at,)

    def leave(self) -> None:
        self._position = self._position[:-1]

    def each(self, items: Iterable[_T]) -> Iterator[_T]:
        for at, item in enumerate(items):
            self.enter(at)
            yield item
            self.leave()

    def step(
        self, site: Site, node: Any, candidates: Sequence[Any], kept: Sequence[Any], picked: Any, pattern: Any = None
    ) -> None:
        nodes = [each for each in (picked if isinstance(picked, list) else [picked]) if each is not None]
        if isinstance(picked, list):
            for at in (at for at, each in enumerate(picked) if each is None):
                gap = Event(site, (*self._position, at), node, [], candidates, len(kept))
                self._dry.setdefault(gap.position, []).append(gap)
        self._add(Event(site, self._position, node, nodes, candidates, len(kept), pattern))

    def value(self, site: Site, given: object, result: object) -> None:
        self._add(Event(site, self._position, given, result))

    def _add(self, event: Event) -> None:
        self.events.append(event)
        if event.dry:
            self._dry.setdefault(event.position, []).append(event)

    def why_missing(self, position: tuple[int, ...]) -> str | None:
        """The steps that left this position, or the nearest one around it, without a value."""
        for length in range(len(position), 0, -1):
            if events := self._dry.get(position[:length]):
                causes = [event for event in events if not (event.given == "" and len(events) > 1)]
                return ", and ".join(event.why_dry() for event in causes or events)
        return None
