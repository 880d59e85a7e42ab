"""The jobs page's side of the API."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, request

from .. import downloads
from ..draft import draft_of
from ..jobs import Jobs
from ..samples import Sample
from ..workbench import Payload, Workbench


def job_routes(jobs: Jobs, bench: Workbench) -> Blueprint:
    calls: dict[str, Callable[[Payload], Any]] = {
        "list": lambda payload: {"jobs": jobs.listed()},
        "details": jobs.details,
        "outline": lambda payload: jobs.outline(payload["spec"], payload.get("like")),
        "create": lambda payload: {"name": jobs.create(payload)},
        "change": jobs.change,
        "start": lambda payload: jobs.start(
            payload["name"], refresh=payload.get("refresh", False), older_than=payload.get("older_than")
        ),
        "update": lambda payload: jobs.update_spec(payload["name"], payload["spec"]),
        "pause": lambda payload: jobs.job(payload["name"]).pause(),
        "cancel": lambda payload: jobs.job(payload["name"]).cancel(),
        "delete": lambda payload: jobs.delete(payload["name"]),
        "unauthorized": lambda payload: {"url": jobs.unauthorized(payload["name"])},
        "failure": lambda payload: {"sends_form": jobs.failure_sends_form(payload["name"], payload["failure"])},
        "open": partial(_open_failure, jobs, bench),
        "export": partial(_export, jobs),
    }
    routes = Blueprint("jobs", __name__)
    for name, call in calls.items():
        routes.add_url_rule(f"/api/job/{name}", name, partial(_answer, call), methods=["POST"])
    return routes


def _answer(call: Callable[[Payload], Any]) -> Any:
    payload = request.get_json()
    return call(payload) or {"name": payload["name"]}


def _open_failure(jobs: Jobs, bench: Workbench, payload: Payload) -> dict[str, Any]:
    document = jobs.fetch_failure(payload["job"], payload["failure"])
    return bench.add(Sample(document), draft_of(payload["text"])) | {"kind": payload["kind"]}


def _export(jobs: Jobs, payload: Payload) -> Response:
    job, format_ = jobs.job(payload["name"]), payload["format"]
    # An NSL has no names, and so no other rows or columns than its page's.
    rows, with_parents = (None, False) if format_ == "nsl" else (payload.get("list") or None, payload["with_parents"])
    write = partial(job.export, format=format_, kind=payload["kind"], rows=rows, with_parents=with_parents)
    name = f"{Path(payload['name']).stem}-{rows or payload['kind']}"
    if payload.get("tab") == "changes":
        write, name = partial(write, changes=True, key=payload.get("key") or (), with_parents=False), f"{name}-changes"
    return downloads.written(jobs.folder, name, format_, write)
