"""Drift and repair of the spec in the editor, against the pages that are saved beside its file."""

from __future__ import annotations

from typing import Any

from .. import learn
from ..hel.diagnostics import Source
from ..learn.repairs.repair import NotHtmlError
from ..nsl.errors import glimpse
from ..proof.saved import saved_pages
from . import saved_tests
from .draft import draft_of
from .errors import Refusal, without_flags
from .workbench import Payload, Workbench

_VALUES_SHOWN = 3


def drift(bench: Workbench, payload: Payload) -> dict[str, Any]:
    """What has changed in the page in view. Nothing can be said of a spec that is being typed, or without tests."""
    if not draft_of(payload["text"]).spec.kinds:
        return {"findings": []}
    arguments = _arguments(bench, payload, [payload["page"]])
    try:
        found = learn.drift(**arguments) if arguments["saved"] else []
    except NotHtmlError:  # The studio asks unbidden, for every page in view.
        found = []
    return {"findings": [{"field": each.field or "the page", "message": without_flags(each.detail)} for each in found]}


def repair(bench: Workbench, payload: Payload) -> dict[str, Any]:
    """A repair for all open pages of the kind. `breaks` has the saved tests that pass now and would then fail."""
    others = [key for key in payload.get("pages", ()) if key != payload["page"] and key in bench.samples]
    try:
        found = learn.repair(**_arguments(bench, payload, [payload["page"], *others]))
    except NotHtmlError as error:
        raise Refusal(str(error)) from None
    outcomes = [
        {
            "field": each.field or "the page",
            "mended": not each.refusal,
            "message": without_flags(each.refusal) if each.refusal else _gives(each),
        }
        for each in found.mends
    ]
    diff = [line if line[:2] != "@@" else "⋯" for line in found.diff.splitlines()[3:]]
    before, after = (saved_tests.run(bench.folder, payload["name"], text) for text in (payload["text"], found.spec))
    passing = {test["file"] for test in before if not test["problems"]}
    breaks = [test for test in after if test["problems"] and test["file"] in passing]
    return {"text": found.spec, "diff": diff, "outcomes": outcomes, "breaks": breaks, "samples": 1 + len(others)}


def _arguments(bench: Workbench, payload: Payload, keys: list[str]) -> dict[str, Any]:
    """What the learner's `drift` and `repair` take, for the open pages with these keys."""
    draft, path = draft_of(payload["text"]), saved_tests.spec_path(bench.folder, payload["name"])
    kind = draft.kind_name(payload["kind"])
    return {
        "spec": Source(draft.text, payload["name"]),
        "pages": [bench.samples[key].document for key in keys],
        "kind": kind,
        "saved": [each for each in saved_pages(path, draft.wrapper) if each.kind.schema.name == kind],
    }


def _gives(mend: learn.Mend) -> str:
    values = [value for _, own in mend.values for value in own]
    shown = ", ".join(map(glimpse, values[:_VALUES_SHOWN]))
    return f"now gives {shown}, …" if len(values) > _VALUES_SHOWN else f"now gives {shown}"
