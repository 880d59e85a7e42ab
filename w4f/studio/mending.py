"""Drift and repair of the spec in the editor, against the pages that are saved beside its file."""

from __future__ import annotations

from typing import Any

from .. import learn
from ..hel.diagnostics import Source
from ..nsl.errors import glimpse
from ..proof.saved import folder_of, saved_pages
from .draft import draft_of
from .workbench import Given, Workbench

_VALUES_SHOWN = 3


def drift(bench: Workbench, given: Given) -> dict[str, Any]:
    """Nothing can be said of a spec that is being typed, or of a kind without saved pages."""
    asked = _asked(bench, given) if draft_of(given["text"]).spec.kinds else None
    found = learn.drift(**asked) if asked and asked["saved"] else []
    return {"findings": [{"field": each.field or "the page", "message": each.detail} for each in found]}


def repair(bench: Workbench, given: Given) -> dict[str, Any]:
    found = learn.repair(**_asked(bench, given))
    outcomes = [
        {"field": each.field or "the page", "mended": not each.refusal, "message": each.refusal or _gives(each)}
        for each in found.mends
    ]
    diff = [line if line[:2] != "@@" else "⋯" for line in found.diff.splitlines()[3:]]
    return {"text": found.spec, "diff": diff, "outcomes": outcomes}


def _asked(bench: Workbench, given: Given) -> dict[str, Any]:
    draft, path = draft_of(given["text"]), bench.folder.path(given["name"], ".w4f")
    kind = draft.kind_name(given["kind"])
    bench.folder.whole(folder_of(path))
    return {
        "spec": Source(draft.text, given["name"]),
        "pages": [bench.samples[given["page"]].markup],
        "kind": kind,
        "saved": [each for each in saved_pages(path, draft.wrapper) if each.kind.schema.name == kind],
    }


def _gives(mend: learn.Mend) -> str:
    values = [value for _, own in mend.values for value in own]
    return "now gives " + ", ".join([*map(glimpse, values[:_VALUES_SHOWN]), *["…"] * (len(values) > _VALUES_SHOWN)])
