"""The workbench's side of the API. Each call is a POST of JSON."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from flask import Blueprint, Response, request, send_file

from ...archives.unpacking import DATA_ENDINGS, PAGE_ENDINGS, read_page
from ...runtime.document import Document
from .. import downloads, page_export, repair, saved_tests, spec_files
from ..draft import draft_of
from ..errors import Refusal
from ..samples import Sample
from ..workbench import Payload, Workbench

_LOOKS = (".css", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".svg", ".ico", ".woff", ".woff2", ".ttf")

_SAVED_RESULT = re.compile(r"\.pages/.*(?<!\.page)\.json\Z")


def spec_routes(bench: Workbench) -> Blueprint:
    routes, folder = Blueprint("specs", __name__), bench.folder

    def locked(call: Callable[[Payload], Any]) -> Any:
        payload = request.get_json()
        with bench.lock:
            return call(payload)

    calls: dict[str, Callable[[Payload], Any]] = {
        "show": bench.show,
        "edit": bench.edit,
        "pick": bench.pick,
        "test": partial(saved_tests.save, bench),
        "data": partial(page_export.export, bench),
    }
    for name, call in calls.items():
        routes.add_url_rule(f"/api/{name}", name, partial(locked, call), methods=["POST"])

    @routes.post("/api/folder")
    def listing() -> Any:
        return {
            "name": folder.root.name,
            "path": str(folder.root),
            "specs": folder.listed(".w4f"),
            "pages": [name for name in folder.listed(*PAGE_ENDINGS, *DATA_ENDINGS) if not _SAVED_RESULT.search(name)],
            "open": [key for key in request.get_json().get("pages", ()) if key in bench.samples],
            "formats": downloads.formats(),
        }

    @routes.post("/api/read")
    def read_spec() -> Any:
        text, version = folder.read_spec(request.get_json()["name"])
        return {"text": text, "version": version}

    @routes.post("/api/save")
    def save_spec() -> Any:
        payload = request.get_json()
        version = spec_files.save(folder, payload["name"], payload["text"], payload.get("version"), payload.get("from"))
        return {"name": folder.name(folder.path(payload["name"])), "version": version}

    @routes.post("/api/rename")
    def rename_spec() -> Any:
        payload = request.get_json()
        return {"name": spec_files.rename(folder, payload["name"], payload["to"])}

    @routes.post("/api/test/list")
    def list_tests() -> Any:
        payload = request.get_json()
        return {"tests": saved_tests.run(folder, payload["name"], payload["text"])}

    @routes.post("/api/test/update")
    def update_test() -> Any:
        return saved_tests.update(folder, request.get_json())

    @routes.post("/api/test/delete")
    def delete_test() -> Any:
        return saved_tests.delete(folder, request.get_json())

    @routes.post("/api/package")
    def package() -> Response:
        payload = request.get_json()
        return downloads.package(payload["name"], draft_of(payload["text"]).complete())

    @routes.post("/api/candidates")
    def candidates() -> Any:
        return bench.candidates(request.get_json())

    @routes.post("/api/node")
    def node() -> Any:
        return bench.node(request.get_json())

    @routes.post("/api/drift")
    def drift() -> Any:
        return repair.drift(bench, request.get_json())

    @routes.post("/api/repair")
    def propose_repair() -> Any:
        return repair.repair(bench, request.get_json())

    @routes.post("/api/open")
    def open_page() -> Any:
        return bench.open(request.get_json())

    @routes.post("/api/upload")
    def upload() -> Any:
        blank, file = draft_of(""), Document(request.get_data(), name=request.args["name"])
        return bench.add(Sample(read_page(file, blank.wrapper.options.max_page_bytes)), blank)

    @routes.post("/api/copy")
    def copy() -> Any:
        keys = request.get_json()["pages"]
        return {"copies": {key: bench.samples.copy(key) for key in keys if key in bench.samples}}

    @routes.post("/api/close")
    def close() -> Any:
        for key in request.get_json()["pages"]:
            bench.samples.close(key)
        return {}

    @routes.get("/beside/<key>/<path:name>")
    def beside(key: str, name: str) -> Response:
        """The pictures and styles that were saved with a page of the folder."""
        file, path = bench.samples[key].file, folder.path(name, *_LOOKS)
        if file is None or not path.is_relative_to(folder.path(file).parent) or not path.is_file():
            raise Refusal("There is no such file beside the page.", 404)
        return send_file(path)

    return routes
