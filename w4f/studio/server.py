"""The web app, and who may talk to it."""

from __future__ import annotations

import hmac
import logging
import mimetypes
import secrets
import socket
from pathlib import Path
from typing import Any

from flask import Flask, Response, jsonify, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import WSGIRequestHandler, make_server

from ..crawl import JobError
from ..export import OutputError
from ..hel.diagnostics import SpecError
from ..nsl.errors import ExtractionError
from ..proof.saved import SavedPagesError
from .api.input_routes import input_routes
from .api.job_routes import job_routes
from .api.spec_routes import spec_routes
from .api.vocabulary import vocabulary_script
from .errors import Refusal, without_flags
from .folder import Folder
from .jobs import Jobs
from .workbench import Workbench

HOST = "127.0.0.1"
MAX_REQUEST_BYTES = 80 * 2**20
_OWN_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; frame-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
# A viewed page may load what gives it its looks, and nothing else.
_PAGE_POLICY = (
    "sandbox allow-same-origin; default-src 'none'; img-src http: https: data:; font-src http: https: data:; "
    "style-src http: https: data: 'unsafe-inline'; form-action 'none'; frame-ancestors 'self'"
)
# These hold nothing of the user's, but for the pictures beside a saved page, whose address has a key of its own.
_WITHOUT_TOKEN = ("static", "frame", "specs.beside", "vocabulary")


class Studio:
    """Listens from the moment that it is made. `address` holds the token."""

    def __init__(self, folder: Path, port: int = 0) -> None:
        self.token = secrets.token_urlsafe(24)
        self.folder = Folder(folder)
        self.bench = Workbench(self.folder)
        self.jobs = Jobs(self.folder, self.bench.credentials)
        self.app = self._app()
        # Werkzeug would answer a port that is taken by ending the process.
        with socket.create_server((HOST, port)) as listening:
            self.port: int = listening.getsockname()[1]
            self._server = make_server(HOST, self.port, self.app, True, request_handler=_Quiet, fd=listening.fileno())
        self.address = f"http://{HOST}:{self.port}/?token={self.token}"

    def serve(self) -> None:
        """Until `stop` or Ctrl-C. The crawls that still run are then paused."""
        try:
            self._server.serve_forever(poll_interval=0.1)
        finally:
            self.jobs.pause_all()
            self.bench.credentials.close()

    def stop(self) -> None:
        self._server.shutdown()

    def _app(self) -> Flask:
        mimetypes.add_type("text/javascript", ".js")  # The registry of Windows may say otherwise.
        app = Flask(__name__)
        app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
        app.json.sort_keys = False  # type: ignore[attr-defined]  # The card shows its offers in the order given.
        app.before_request(self._guard)
        app.after_request(_headers)
        app.register_error_handler(Exception, _refused)
        app.add_url_rule("/", "index", lambda: app.send_static_file("index.html"))
        app.add_url_rule("/static/vocabulary.js", "vocabulary", vocabulary_script)
        app.add_url_rule("/frame", "frame", lambda: "<!doctype html>")
        app.register_blueprint(spec_routes(self.bench))
        app.register_blueprint(job_routes(self.jobs, self.bench))
        app.register_blueprint(input_routes(self.bench, self.jobs))
        return app

    def _guard(self) -> None:
        host = request.headers.get("Host", "")
        # Any other name that leads here is one that a stranger's DNS has been pointed at us.
        if host not in [name if self.port == 80 else f"{name}:{self.port}" for name in (HOST, "localhost")]:
            raise Refusal("The studio answers only at its own address.", 403)
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            raise Refusal("The studio answers only its own pages.", 403)
        if request.endpoint in _WITHOUT_TOKEN:
            return
        # The API takes the token only in a header, which no picture, link or form can send.
        token = request.args.get("token") if request.endpoint == "index" else request.headers.get("X-Studio-Token")
        if not hmac.compare_digest((token or "").encode(), self.token.encode()):
            raise Refusal("Open the studio at the address that w4fc studio printed, with its token.", 403)


class _Quiet(WSGIRequestHandler):
    def log(self, type: str, message: str, *args: Any) -> None:
        """A log of requests would hold the token."""


def _headers(response: Response) -> Response:
    response.headers.update(
        {
            "Content-Security-Policy": _PAGE_POLICY if request.endpoint == "frame" else _OWN_POLICY,
            "Referrer-Policy": "no-referrer",
            "X-Content-Type-Options": "nosniff",
            "Cross-Origin-Resource-Policy": "same-origin",
            "Cache-Control": "no-store",
        }
    )
    return response


def _refused(error: Exception) -> Response:
    message, status = str(error), 400
    if isinstance(error, Refusal):
        status = error.status
    elif isinstance(error, HTTPException):
        message, status = error.description or error.name, error.code or 400
    elif isinstance(error, OSError) and error.filename and error.strerror:
        message = f"{Path(error.filename).name}: {error.strerror}"
    elif not isinstance(error, OSError | SpecError | ExtractionError | SavedPagesError | OutputError | JobError):
        logging.getLogger("w4f").warning("the studio failed at %s: %r", request.path, error)
        message, status = f"The studio failed: {error!r}", 500
    message = without_flags(message)
    answer = jsonify(error=message) if request.path.startswith("/api/") else Response(message, mimetype="text/plain")
    answer.status_code = status
    return answer
