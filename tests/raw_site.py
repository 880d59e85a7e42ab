"""A loopback server that sends the very bytes it is given, for answers that `retrieval.servers` would correct."""

import socket
import socketserver
import threading
from contextlib import suppress
from http.client import HTTPMessage, parse_headers
from typing import NamedTuple


class Request(NamedTuple):
    method: str
    target: str
    headers: HTTPMessage
    body: bytes
    connection: socket.socket


class Handler(socketserver.StreamRequestHandler):
    timeout = 15

    def handle(self):
        with suppress(OSError):
            while line := self.rfile.readline():
                method, target, _ = line.decode("latin-1").split(" ")
                headers = parse_headers(self.rfile)
                body = self.rfile.read(int(headers.get("Content-Length", 0)))
                self.server.requests.append(request := Request(method, target, headers, body, self.connection))
                answer = self.server.answer(request)
                if answer is None:
                    return
                for piece in [answer] if isinstance(answer, bytes) else answer:
                    self.wfile.write(piece)


class Site(socketserver.ThreadingTCPServer):
    """A loopback server that keeps connections alive and records each request.

    `routes` maps a path without its query, or "*" for any other, to the raw bytes of an answer or to a function of the
    request. The function gives bytes, or pieces of bytes, or None to hang up.
    """

    daemon_threads = True

    def __init__(self, host):
        super().__init__((host, 0), Handler)
        self.url = f"http://{host}:{self.server_address[1]}"
        self.requests = []
        self.routes = {"/robots.txt": self.reply("", status="404 Not Found")}

    @staticmethod
    def reply(body, *headers, status="200 OK", type="text/html; charset=utf-8"):
        """The bytes of an answer. A header has one character for each byte."""
        body = body.encode() if isinstance(body, str) else body
        lines = [f"HTTP/1.1 {status}", f"Content-Type: {type}", *headers, f"Content-Length: {len(body)}"]
        return "\r\n".join([*lines, "", ""]).encode("latin-1") + body

    def page(self, path, *arguments, **keywords):
        """Serves a `reply` at this path, and gives its address."""
        self.routes[path] = self.reply(*arguments, **keywords)
        return self.url + path

    def answer(self, request):
        route = self.routes.get(request.target.partition("?")[0]) or self.routes.get("*")
        return route(request) if callable(route) else route or self.reply("", status="404 Not Found")

    @property
    def targets(self):
        return [request.target for request in self.requests]


def serving(host):
    with Site(host) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()
