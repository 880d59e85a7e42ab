"""The workbench's side of the API. Each call is a POST of JSON."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, request, send_file

from ...export import Output, Results, Writer
from ...proof.saved import folder_of, save_page
from ...runtime.document import Markup
from .. import downloads, mending
from ..draft import draft_of
from ..errors import Refusal
from ..samples import Sample
from ..workbench import PAGE_ENDINGS, Given, Workbench

_LOOKS = (".css", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".svg", ".ico", ".woff", ".woff2", ".ttf")


def spec_routes(bench: Workbench) -> Blueprint:
    routes, folder = Blueprint("specs", __name__), bench.folder

    def locked(call: Callable[[Given], Any]) -> Any:
        given = request.get_json()
        with bench.lock:
            return call(given)

    calls: dict[str, Callable[[Given], Any]] = {
        "show": bench.show,
        "edit": bench.edit,
        "pick": bench.pick,
        "candidates": bench.candidates,
        "test": partial(_save_test, bench),
        "data": partial(_data, bench),
    }
    for name, call in calls.items():
        routes.add_url_rule(f"/api/{name}", name, partial(locked, call), methods=["POST"])

    @routes.post("/api/folder")
    def listing() -> Any:
        return {
            "name": folder.root.name,
            "path": str(folder.root),
            "specs": folder.listed(".w4f"),
            "pages": folder.listed(*PAGE_ENDINGS),
            "open": [key for key in request.get_json().get("pages", ()) if key in bench.samples],
            "formats": downloads.formats(),
        }

    @routes.post("/api/read")
    def read_spec() -> Any:
        text, version = folder.read_spec(request.get_json()["name"])
        return {"text": text, "version": version}

    @routes.post("/api/save")
    def save_spec() -> Any:
        given = request.get_json()
        version = folder.save_spec(given["name"], given["text"], given.get("version"))
        return {"name": folder.name(folder.path(given["name"])), "version": version}

    @routes.post("/api/package")
    def package() -> Response:
        given = request.get_json()
        return downloads.package(given["name"], draft_of(given["text"]).complete())

    @routes.post("/api/node")
    def node() -> Any:
        return bench.node(request.get_json())

    @routes.post("/api/drift")
    def drift() -> Any:
        return mending.drift(bench, request.get_json())

    @routes.post("/api/repair")
    def repair() -> Any:
        return mending.repair(bench, request.get_json())

    @routes.post("/api/open")
    def open_page() -> Any:
        return bench.open(request.get_json())

    @routes.post("/api/upload")
    def upload() -> Any:
        return bench.add(Sample(Markup(request.get_data(), name=request.args["name"])), draft_of(""))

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


def _save_test(bench: Workbench, given: Given) -> Any:
    context, spec = bench.edit_context(given), bench.folder.path(given["name"], ".w4f")
    wrapper = context.draft.wrapper
    kind = wrapper.kind(context.draft.kind_name(context.title))
    tests = bench.folder.whole(folder_of(spec))
    path = tests / ("" if kind is wrapper.default else kind.schema.name) / f"{given['as']}.html"
    if not given.get("replace") and (path.exists() or path.with_suffix(".json").exists()):
        raise Refusal(f"There is a saved page called {given['as']} already. Choose another name, or replace it.", 409)
    saved = save_page(spec, wrapper, kind, given["as"], bench.samples[given["page"]].markup)
    return {"file": bench.folder.name(saved.path)}


def _data(bench: Workbench, given: Given) -> Response:
    context = bench.edit_context(given)
    wrapper = context.draft.wrapper
    kind = wrapper.kind(context.draft.kind_name(context.title))
    rows = None if given["format"] in ("nsl", "xml") else given.get("rows")

    def write(path: Path) -> None:
        with Writer(Results(kind.schema, kind.xml), Output(path, given["format"], rows)) as writer:
            writer.write(
                context.run().strings if writer.takes_nsl else wrapper.to_dict(wrapper.typed(context.tree.page, kind))
            )

    return downloads.written(bench.folder, rows or Path(given.get("name") or "page").stem, given["format"], write)
