"""The calls that ask for what a fetch needs from the user: secrets, a password, and the choices of a form."""

from __future__ import annotations

from typing import Any

from flask import Blueprint, request

from ..draft import Draft, draft_of
from ..jobs import Jobs
from ..workbench import Workbench


def input_routes(bench: Workbench, jobs: Jobs) -> Blueprint:
    routes, credentials = Blueprint("inputs", __name__), bench.credentials

    def draft() -> Draft:
        """The spec that the call is about: a job's, a file's, or the text in the editor."""
        payload = request.get_json()
        if "job" in payload:
            return draft_of(jobs.job(payload["job"]).spec.text)
        return draft_of(bench.folder.read_spec(payload["spec"])[0] if "spec" in payload else payload["text"])

    @routes.post("/api/secrets/list")
    def list_secrets() -> Any:
        return credentials.listed(draft().wrapper)

    @routes.post("/api/secrets/set")
    def set_secrets() -> Any:
        credentials.set_secrets(draft().wrapper, request.get_json()["values"])
        return {}

    @routes.post("/api/secrets/password")
    def set_password() -> Any:
        payload = request.get_json()
        credentials.set_password(payload["url"], payload["user"], payload["password"])
        return {}

    @routes.post("/api/choices")
    def choices() -> Any:
        payload = request.get_json()
        return bench.choices(draft().sound(), payload["rule"], payload["pages"])

    return routes
