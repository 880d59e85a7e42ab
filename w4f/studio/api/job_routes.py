"""The jobs page's side of the API."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, request

from .. import downloads
from ..jobs import Given, Jobs


def job_routes(jobs: Jobs) -> Blueprint:
    calls: dict[str, Callable[[Given], Any]] = {
        "list": lambda given: {"jobs": jobs.listed()},
        "details": jobs.details,
        "outline": lambda given: jobs.outline(given["spec"]),
        "create": lambda given: {"name": jobs.create(given)},
        "change": lambda given: jobs.job(given["name"]).configure(**given["settings"]),
        "start": lambda given: jobs.start(given["name"]),
        "pause": lambda given: jobs.job(given["name"]).pause(),
        "cancel": lambda given: jobs.job(given["name"]).cancel(),
        "delete": lambda given: jobs.delete(given["name"]),
        "export": partial(_export, jobs),
    }
    routes = Blueprint("jobs", __name__)
    for name, call in calls.items():
        routes.add_url_rule(f"/api/job/{name}", name, partial(_answer, call), methods=["POST"])
    return routes


def _answer(call: Callable[[Given], Any]) -> Any:
    given = request.get_json()
    return call(given) or {"name": given["name"]}


def _export(jobs: Jobs, given: Given) -> Response:
    job, format_ = jobs.job(given["name"]), given["format"]
    # An NSL has no names, and so no other rows or columns than its page's.
    rows, with_parents = (None, False) if format_ == "nsl" else (given.get("list") or None, given["with_parents"])
    write = partial(job.export, format=format_, kind=given["kind"], rows=rows, with_parents=with_parents)
    return downloads.written(jobs.folder, f"{Path(given['name']).stem}-{rows or given['kind']}", format_, write)
