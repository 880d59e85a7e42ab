"""The table of a job's changes, as the jobs page shows it."""

from __future__ import annotations

from itertools import islice
from typing import Any

from ..crawl import Job, JobError
from ..crawl.refresh.changes import CHANGE, OLD
from ..export import flat_table
from ..export.layout import columns
from ..nsl.schema import Scalar
from . import results
from .errors import without_flags

_OLD_PREFIX = f"{OLD}."


def changes_table(job: Job, kind: str, rows: str | None, key: str | None, limit: int) -> dict[str, Any]:
    """The first changes, and the `keys` to choose from. A cell that has changed has its old text as `was`."""
    record = job.changes(kind, rows=rows).layout.record
    own = [each for each in columns(record) if each.steps[0] not in (CHANGE.name, OLD)]
    keys = [each.name for each in own if isinstance(each.type, Scalar)]
    key = key if key in keys else None
    changes = job.changes(kind, rows=rows, key=key or ())
    names, cells = flat_table(changes.layout, changes)
    try:
        first = [dict(zip(names, row, strict=True)) for row in islice(cells, limit + 1)]
    except JobError as error:
        return {"keys": keys, "key": key, "problem": without_flags(str(error))}
    return {
        "keys": keys,
        "key": key,
        "columns": ["Change", *(each.name for each in own)],
        "rows": [[results.cell(row[CHANGE.name]), *(_cell(row, each.name) for each in own)] for row in first[:limit]],
        "more": len(first) > limit,
        "unconfirmed": changes.unconfirmed,
    }


def _cell(row: dict[str, Any], name: str) -> dict[str, Any]:
    cell, old = results.cell(row[name]), row[_OLD_PREFIX + name]
    if row[CHANGE.name] == "changed" and old != row[name]:
        return cell | {"was": results.cell(old)["text"] or "none"}
    return cell
