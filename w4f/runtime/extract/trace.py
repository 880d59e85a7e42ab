"""What each step found, as recorded by rules that were compiled with the trace hook."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from ...nsl.errors import glimpse
from ...nsl.strings import NSL, to_lists

_T = TypeVar("_T")


class Site(NamedTuple):
    """A step, value or operator: its offsets in the spec, and how it is written."""

    start: int
    end: int
    written: str
    filtered: bool = False
    indexed: bool = False


@dataclass
class Event:
    """One use of a site. `position` is the place in the page's NSL that the work was for.

    For a step or a pattern, `given` is a node and `result` the list of the nodes that it picked. `offered` is read
    only on demand, since a step that stopped at its first hit may have the rest of the page to offer.
    """

    site: Site
    position: tuple[int, ...]
    given: Any
    result: Any
    offered: Iterable[Any] | None = None
    pattern: Any = None
    # Only with: fragments.FragmentPage
    fragment: Any = None  # The one that the nodes are in, if they are not the page's.

    @cached_property
    def candidates(self) -> list[Any] | None:
        """What a step found before its filter and index; `None` for a value or an operator."""
        return None if self.offered is None else list(self.offered)

    @property
    def dry(self) -> bool:
        return self.result is None or self.result == "" or self.result == []

    def why_dry(self) -> str:
        written = self.site.written
        if self.offered is None:
            shown = f" in {glimpse(self.given)}" if isinstance(self.given, str) else ""
            return f"{written} {'gave empty text' if self.result == '' else 'found nothing'}{shown}"
        if not self.candidates:
            return f"{written} found nothing"
        count = len(self.candidates)
        # Only with: patterns.matches
        if self.pattern:
            return f"{written} found nothing: none of {count} fits the pattern"
        # Only with: filtered
        if self.site.filtered:
            return f"{written} found nothing: {'too few' if self.site.indexed else 'none'} of {count} pass the filter"
        return f"{written} found nothing: the index lies outside its {count}"


class Trace:
    def __init__(self) -> None:
        self.events: list[Event] = []
        self.position: tuple[int, ...] = ()
        self._dry: dict[tuple[int, ...], list[Event]] = {}
        # Only with: fragments.FragmentPage
        self._fragment: Any = None

    def within(self, fragment: object) -> Trace:
        """The trace for a fragment of HTML, whose events go to this one."""
        inner = copy(self)
        inner._fragment = fragment
        return inner

    def enter(self, at: int) -> None:
        self.position += (at,)

    def leave(self) -> None:
        self.position = self.position[:-1]

    def numbered(self, items: Iterable[_T]) -> Iterator[_T]:
        for at, item in enumerate(items):
            self.enter(at)
            yield item
            self.leave()

    def step(self, site: Site, node: Any, offered: Iterable[Any], picked: Any, pattern: Any = None) -> None:
        nodes = picked if isinstance(picked, list) else [picked]
        event = Event(site, self.position, node, [each for each in nodes if each is not None], offered, pattern)
        # Only with: schema.ListOf schema.TupleOf
        for at, each in enumerate(nodes if nodes is picked else ()):
            if each is None:
                gap = Event(site, (*self.position, at), node, [], event.candidates)
                self._dry.setdefault(gap.position, []).append(gap)
        self._add(event)

    def value(self, site: Site, given: object, result: object) -> None:
        self._add(Event(site, self.position, given, result))

    def _add(self, event: Event) -> None:
        # Only with: fragments.FragmentPage
        event.fragment = self._fragment
        self.events.append(event)
        if event.dry:
            self._dry.setdefault(event.position, []).append(event)

    def why_missing(self, position: tuple[int, ...]) -> str | None:
        """The steps that left this position, or the nearest one around it, without a value."""
        for length in range(len(position), 0, -1):
            if events := self._dry.get(position[:length]):
                causes = [event for event in events if not (event.given == "" and len(events) > 1)]
                return ", and ".join(dict.fromkeys(event.why_dry() for event in causes or events))
        return None


def run_traced(rules: Callable[[Any], Any], page: Any) -> tuple[list[NSL], Trace]:
    """The page's NSL, and what each step found on the way."""
    page.trace = Trace()
    return list(map(to_lists, rules(page))), page.trace
