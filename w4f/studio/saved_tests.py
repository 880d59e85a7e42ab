"""The pages that are saved beside a spec's file as its tests. They are run against the text in the editor."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..compiler import compile_wrapper
from ..nsl.errors import ExtractionError
from ..proof.compare import check_pages
from ..proof.saved import SavedPage, SavedPagesError, folder_of, save_page, saved_pages
from ..runtime.wrapper import Wrapper
from .draft import draft_of
from .errors import Refusal, without_flags
from .folder import Folder
from .workbench import Payload, Workbench

_PROBLEMS_SHOWN = 5


def save(bench: Workbench, payload: Payload) -> dict[str, Any]:
    """Keeps the page in view with its present result."""
    context, spec = bench.edit_context(payload), spec_path(bench.folder, payload["name"])
    wrapper, name = context.draft.wrapper, payload["as"]
    kind = wrapper.kind(context.draft.kind_name(context.title))
    path = folder_of(spec) / ("" if kind is wrapper.default else kind.schema.name) / f"{name}.html"
    if not payload.get("replace") and (path.exists() or path.with_suffix(".json").exists()):
        raise Refusal(f"There is a saved page called {name} already. Choose another name, or replace it.", 409)
    saved = save_page(spec, wrapper, kind, name, bench.samples[payload["page"]].document)
    return {"file": bench.folder.name(saved.path)}


def run(folder: Folder, name: str, text: str) -> list[dict[str, Any]]:
    """Each test with its problems. One that passes has none."""
    spec = spec_path(folder, name)
    if not folder_of(spec).is_dir():
        return []
    wrapper = _wrapper(text)
    pages = {page.path: page for page in saved_pages(spec, wrapper)}
    if not pages:
        return []
    tests = []
    for check in check_pages(spec, wrapper):
        problems = [without_flags(line) for line in check.lines[:_PROBLEMS_SHOWN]]
        if len(check.lines) > _PROBLEMS_SHOWN:
            problems.append(f"and {len(check.lines) - _PROBLEMS_SHOWN} more")
        tests.append(
            {
                "file": folder.name(check.path),
                "name": pages[check.path].result_path.relative_to(folder_of(spec)).with_suffix("").as_posix(),
                "problems": problems,
                "canUpdate": bool(problems) and _has_result(pages[check.path], wrapper),
            }
        )
    return tests


def update(folder: Folder, payload: Payload) -> dict[str, Any]:
    """Makes what the spec gives now the result of one test."""
    wrapper = _wrapper(payload["text"])
    page = _saved_page(folder, payload, wrapper)
    page.record(page.actual(wrapper))
    return {}


def delete(folder: Folder, payload: Payload) -> dict[str, Any]:
    page = _saved_page(folder, payload, _wrapper(payload["text"]))
    for path in (page.path, page.result_path, page.source_path):
        path.unlink(missing_ok=True)
    return {}


def spec_path(folder: Folder, name: str) -> Path:
    """The path of a spec among whose tests no link leads out of the folder."""
    spec = folder.path(name, ".w4f")
    folder.check_links(folder_of(spec))
    return spec


def _wrapper(text: str) -> Wrapper:
    """Not the draft's own, which may be run only under the workbench's lock."""
    draft = draft_of(text)
    return compile_wrapper(draft.source, spec=draft.complete().spec)


def _saved_page(folder: Folder, payload: Payload, wrapper: Wrapper) -> SavedPage:
    for page in saved_pages(spec_path(folder, payload["name"]), wrapper):
        if folder.name(page.path) == payload["file"]:
            return page
    raise Refusal(f"{payload['file']} is not a saved test of {payload['name']}.", 404)


def _has_result(page: SavedPage, wrapper: Wrapper) -> bool:
    try:
        page.actual(wrapper)
    except (ExtractionError, SavedPagesError, OSError):
        return False
    return True
