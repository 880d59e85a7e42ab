"""A shop of any size on a loopback port, plain or with TLS, gzip and cookies."""

import asyncio
import gzip
import multiprocessing
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import trustme

PER_LIST = 20
LINKS_PER_INDEX = 1000
_MENU = "".join(f'<li><a href="/section/{at}">Section {at}</a></li>' for at in range(40))
_DESCRIPTION = "A sturdy thing for everyday use. " * 12
# With this, an item's page has 3 kB.
_TERMS = "<p>Orders are sent within two days, and may be returned within thirty.</p>" * 8


def page(path: str) -> str | None:
    match path.strip("/").split("/"):
        case ["list", number, items]:
            first = int(number) * PER_LIST
            shown = range(first, min(first + PER_LIST, int(items)))
            body = "".join(f'<li class="item"><a href="/item/{at}">Item {at}</a></li>' for at in shown)
            if shown.stop < int(items):
                body += f'<a class="next" href="/list/{int(number) + 1}/{items}">Next</a>'
        case ["item", number]:
            at = int(number)
            body = f"""<h1>Item {at}</h1><img class="main" src="/pictures/{at}.jpg">
                <p class="price">£{at % 90 + 1}.50</p><p class="stock">In stock ({at % 30} available)</p>
                <table><tr><th>Code<td class="code">C-{at}<tr><th>Maker<td class="maker">Maker {at % 17}</table>
                <p class="description">{_DESCRIPTION}Number {at}.</p>
                <p class="tags"><a href="/tag/a">home</a> <a href="/tag/b">tag {at % 7}</a></p>{_TERMS}"""
        case ["home", indexes]:
            return "".join(f'<a href="/index/{at}">{at}</a>' for at in range(int(indexes)))
        case ["index", number]:
            first = int(number) * LINKS_PER_INDEX
            return "".join(f'<a href="/item/{at}">{at}</a>' for at in range(first, first + LINKS_PER_INDEX))
        case _:
            return None
    return f"<!doctype html><title>Shop</title><nav><ul>{_MENU}</ul></nav><main>{body}</main>"


def response(status: str, body: bytes, *headers: str) -> bytes:
    lines = [f"HTTP/1.1 {status}", "Content-Type: text/html; charset=utf-8", f"Content-Length: {len(body)}", *headers]
    return "\r\n".join([*lines, "", ""]).encode() + body


class Connection(asyncio.Protocol):
    """As little server as will do, so that the crawlers are what is measured."""

    def connection_made(self, transport):
        self.transport, self.received = transport, b""

    def data_received(self, data):
        self.received += data
        if self.received.endswith(b"\r\n\r\n"):
            request, self.received = self.received.decode(), b""
            self.answer(request.split()[1], request)

    def answer(self, path: str, request: str) -> None:
        html = page(path)
        self.transport.write(response("404 Not Found", b"") if html is None else self.found(path, request, html))

    def found(self, path: str, request: str, html: str) -> bytes:
        return response("200 OK", html.encode())


class SecureConnection(Connection):
    """Packs every page, sets a cookie with each, and shows items only to a visitor who sends it back."""

    def found(self, path: str, request: str, html: str) -> bytes:
        if path.startswith("/item") and "visit=" not in request:
            return response("403 Forbidden", b"")
        cookie = f"Set-Cookie: visit={len(html)}; Path=/; Secure; HttpOnly"
        return response("200 OK", gzip.compress(html.encode(), 1), "Content-Encoding: gzip", cookie)


def _serve(listener: socket.socket, certificate: Path | None) -> None:
    tls = None
    if certificate:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate)

    async def forever():
        connection = SecureConnection if tls else Connection
        await (await asyncio.get_running_loop().create_server(connection, sock=listener, ssl=tls)).serve_forever()

    asyncio.run(forever())


@contextmanager
def serving(authority: Path | None = None) -> Iterator[str]:
    """The shop's address. It has TLS if there is a path at which to write the `authority` that clients must trust."""
    certificate = None
    if authority:
        signer, certificate = trustme.CA(), authority.with_name("server.pem")
        signer.cert_pem.write_to_path(authority)
        signer.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(certificate)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = multiprocessing.Process(target=_serve, args=[listener, certificate], daemon=True)
        server.start()
        try:
            yield f"{'https' if authority else 'http'}://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.terminate()
