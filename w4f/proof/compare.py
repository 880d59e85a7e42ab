"""Holds a wrapper against its saved pages, field by field."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from ..hel.diagnostics import printable
from ..nsl.errors import ExtractionError
from ..nsl.plain import to_json
from ..runtime.wrapper import Wrapper
from .saved import SavedPage, SavedPagesError, folder_of, saved_pages, stamp

_SHOWN = 20
_ABSENT = object()


class PageCheck(NamedTuple):
    """How one saved page compares with its result. `status` is ok, updated or failed."""

    path: Path
    status: str
    lines: tuple[str, ...] = ()

    def __str__(self) -> str:
        lines = [f"{self.path}: {self.status}", *(f"  {line}" for line in self.lines[:_SHOWN])]
        if len(self.lines) > _SHOWN:
            lines.append(f"  and {len(self.lines) - _SHOWN} more")
        return "\n".join(map(printable, lines))


def check_pages(spec: Path, wrapper: Wrapper, *, update: bool = False) -> Iterator[PageCheck]:
    """With `update`, a result that differs is saved. A page that cannot be extracted fails either way."""
    pages = saved_pages(spec, wrapper)
    if not pages:
        raise SavedPagesError(f"there are no saved pages; put some in {folder_of(spec)} and run w4fc test --update")
    if update:
        stamp(spec)
    return (check_page(page, wrapper, update=update) for page in pages)


def check_page(page: SavedPage, wrapper: Wrapper, *, update: bool = False) -> PageCheck:
    try:
        actual = page.actual(wrapper)
    except (ExtractionError, SavedPagesError, OSError) as error:
        return PageCheck(page.path, "failed", (str(error).removeprefix(f"{page.path}: "),))
    try:
        expected = page.expected()
        lines = ("it had no saved result",) if expected is None else tuple(differences(expected, actual))
    except (SavedPagesError, OSError) as error:
        lines = (str(error),)
    if lines and update:
        page.record(actual)
    elif not page.result_path.exists():
        lines = (f"there is no {page.result_path.name}; --update writes it",)
    return PageCheck(page.path, "ok" if not lines else "updated" if update else "failed", lines)


def differences(saved: object, now: object, path: str = "") -> Iterator[str]:
    """One line for each value that differs. Lists are aligned first, so one new item is one line."""
    if isinstance(saved, dict) and isinstance(now, dict):
        for name in {**now, **saved}:
            inner = f"{path}.{name}" if path else name
            yield from differences(saved.get(name, _ABSENT), now.get(name, _ABSENT), inner)
    elif isinstance(saved, list) and isinstance(now, list):
        if (old := list(map(to_json, saved))) == (new := list(map(to_json, now))):
            return
        for change, a, a_end, b, b_end in SequenceMatcher(None, old, new).get_opcodes():
            for offset in range(0 if change == "equal" else max(a_end - a, b_end - b)):
                was = saved[a + offset] if a + offset < a_end else _ABSENT
                is_now = now[b + offset] if b + offset < b_end else _ABSENT
                yield from differences(was, is_now, f"{path}[{(a if is_now is _ABSENT else b) + offset}]")
    elif saved != now or isinstance(saved, bool) != isinstance(now, bool):
        yield f"{path}: saved {_shown(saved, now)}, now {_shown(now, saved)}"


def _shown(value: object, other: object) -> str:
    """The value in short, with the place where it departs from the other."""
    if value is _ABSENT:
        return "absent"
    text, rival = to_json(value), "" if other is _ABSENT else to_json(other)
    same = next((at for at, (a, b) in enumerate(zip(text, rival, strict=False)) if a != b), min(len(text), len(rival)))
    start = same - 30 if same > 70 else 0
    before = "…" if start else ""
    after = "…" if len(text) > start + 100 else ""
    return before + text[start : start + 100] + after
