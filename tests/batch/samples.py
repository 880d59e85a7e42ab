"""Numbered pages, and archives of them."""

import io
import sys
from contextlib import contextmanager
from subprocess import PIPE, Popen

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from tests.support import EXAMPLES

SPEC = "EXTRACTION_RULES { n: int = h1.txt; note = p.txt; link: Url | None = a.getAttr(href); }"


def page(number, note=""):
    return f"<h1>{number}</h1><p>{note}</p><a href=next>next</a>"


def spec(folder, text=SPEC):
    (path := folder / "pages.w4f").write_text(text, encoding="utf-8")
    return path


def folder_of(folder, count, notes=None):
    (path := folder / "pages").mkdir()
    for number in range(count):
        (path / f"{number:05}.html").write_text(page(number, (notes or {}).get(number, "")))
    return path


def record(url, body, *, gzip, status="200 OK", headers=(("Content-Type", "text/html"),), kind="response", **more):
    writer = WARCWriter(file := io.BytesIO(), gzip=gzip)
    http = StatusAndHeaders(status, list(headers), protocol="HTTP/1.1") if kind == "response" else None
    body = body.encode() if isinstance(body, str) else body
    writer.write_record(writer.create_warc_record(url, kind, io.BytesIO(body), len(body), http_headers=http, **more))
    return file.getvalue()


def records(numbers, *, gzip, note=""):
    return [record(f"http://shop.test/{number}/", page(number, note), gzip=gzip) for number in numbers]


@contextmanager
def example_site():
    with Popen([sys.executable, EXAMPLES / "site" / "serve.py", "--port", "0"], stdout=PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.kill()
