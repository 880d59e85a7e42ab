"""Servers on 127.0.0.1 for the tests of retrieval and of crawls."""

import contextlib
import socket
import struct
import subprocess
import sys
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.support import EXAMPLES


@dataclass
class Seen:
    """A request as the server got it."""

    method: str
    target: str
    headers: dict
    body: bytes
    time: float

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query, keep_blank_values=True))

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode(), keep_blank_values=True))


@dataclass
class Reply:
    """`fault` is "reset", "cut" (half the body), "stall" (no answer) or "drip" (a byte now and then)."""

    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    fault: str = ""


def redirect(to, status=302, **headers):
    return Reply("", status, {"Location": to} | {name.replace("_", "-"): value for name, value in headers.items()})


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()

    def do_GET(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        self.server.log.append(seen := Seen(self.command, self.path, headers, body, time.monotonic()))
        reply = self.server.pages.get(seen.path, self.server.otherwise)
        reply = reply(seen) if callable(reply) else reply
        self.send(Reply("none", 404) if reply is None else reply if isinstance(reply, Reply) else Reply(reply))

    do_POST = do_CONNECT = do_GET

    def send(self, reply):
        self.close_connection = bool(reply.fault)
        if reply.fault == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()
        elif reply.fault == "stall":
            self.rfile.read(1)  # Until the client gives up.
        else:
            body = reply.body.encode() if isinstance(reply.body, str) else reply.body
            self.send_response(reply.status)
            usual = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(body)}
            for name, value in (usual | reply.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            while reply.fault == "drip":
                self.wfile.write(b" ")
                time.sleep(0.05)
            self.wfile.write(body[: len(body) // 2] if reply.fault == "cut" else body)

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    """`pages` has for each path a text, a `Reply`, or a function of the request that gives one."""

    request_queue_size = 128

    def __init__(self, pages, otherwise, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages, self.otherwise, self.log = pages, otherwise, []
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    def hits(self, path):
        return [each for each in self.log if each.path == path]

    @property
    def paths(self):
        return [each.target for each in self.log if each.path not in ("/robots.txt", "/favicon.ico")]


@pytest.fixture
def serve(monkeypatch):
    for scheme in ("http", "https", "all", "no"):
        monkeypatch.delenv(f"{scheme}_proxy", raising=False)
        monkeypatch.delenv(f"{scheme.upper()}_PROXY", raising=False)
    servers = []

    def start(pages=None, otherwise=None, tls=None):
        servers.append(Server(pages or {}, otherwise, tls))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def closed_port():
    """The address of a port that is held, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(scope="session")
def shop():
    """The address of the example site."""
    command = [sys.executable, EXAMPLES / "site" / "serve.py", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        yield process.stdout.readline().strip()
        process.terminate()


class Accounts:
    """A login in front of `inner`, a function of the request. Each form's token is bound to a visitor's cookie."""

    SPEC = """LOGIN {
        URL: "/login";
        SUBMIT: css("form") WITH "user" = env("TEST_USER"), "password" = env("TEST_PASSWORD");
        EXPECT: css(".logout");
    }"""
    PASSWORD = "s3cret & löng"

    def __init__(self, inner, logged_out=None):
        self.inner = inner
        self.logged_out = logged_out or redirect("/login")
        self.valid = set()
        self.logins = 0
        self._numbers = iter(range(10**9))

    def __call__(self, seen):
        visitor = seen.headers.get("cookie", "").partition("v=")[2].partition(";")[0]
        if seen.path == "/robots.txt":
            return "User-agent: *\nDisallow: /login"
        if seen.path == "/favicon.ico":
            return None
        if seen.path == "/login":
            fresh = str(next(self._numbers))
            cookie = {"Set-Cookie": f"v={fresh}; Path=/"}
            if seen.form == {"token": visitor, "user": "ada", "password": self.PASSWORD}:
                self.logins += 1
                self.valid.add(fresh)
                return Reply('<i class="logout"></i>', headers=cookie)
            fields = f"<input type=hidden name=token value={fresh}><input name=user><input type=password name=password>"
            return Reply(f"<h1>Log in</h1><form method=post>{fields}</form>", headers=cookie)
        if visitor not in self.valid:
            return self.logged_out
        page = self.inner(seen)
        return f'{page}<i class="logout"></i>' if isinstance(page, str) else page


@pytest.fixture
def credentials(monkeypatch):
    monkeypatch.setenv("TEST_USER", "ada")
    monkeypatch.setenv("TEST_PASSWORD", Accounts.PASSWORD)
