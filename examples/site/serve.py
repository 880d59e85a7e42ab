"""Serves the example shop on this machine: python examples/site/serve.py [--port N]"""

import argparse
import contextlib
import json
import secrets
import sys
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import api
import pages
from stock import CATEGORIES, NEWS, PRODUCTS

BY_SLUG = {product.slug: product for product in PRODUCTS}
FORM_TOKEN = secrets.token_hex(8)
USERS: dict[str, str] = {}  # By the value of their cookie.


class Shop(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        page = number(query.pop("page", "1"))
        match address.path.strip("/").split("/"):
            case [""]:
                self.page("Good things for slow mornings", pages.home())
            case ["shop", key] if key in CATEGORIES:
                products = [each for each in PRODUCTS if each.category == key]
                self.page(CATEGORIES[key][0], pages.listing(products, page, {}))
            case ["product", slug] if slug in BY_SLUG:
                self.page(BY_SLUG[slug].name, pages.detail(BY_SLUG[slug]))
            case ["search"]:
                found = [each for each in PRODUCTS if query.get("q", "").casefold() in each.name.casefold()]
                found = [each for each in found if query.get("category", each.category) == each.category]
                found = [each for each in found if each.stock or "in_stock" not in query]
                self.page(f"Results for “{query.get('q', '')}”", pages.listing(found, page, query))
            case ["stockists"]:
                self.page("Stockists", pages.stockists(1))
            case ["news"]:
                self.page("News", pages.NEWS_PAGE)
            case ["news.xml"]:
                self.answer(pages.feed(), "application/rss+xml")
            case ["sitemap.xml"]:
                self.answer(pages.sitemap(f"http://{self.headers.get('Host', '')}"), "application/xml")
            case ["api", "news"]:
                answer = {"stories": NEWS[page * 3 - 3 : page * 3], "more": page * 3 < len(NEWS)}
                self.answer(json.dumps(answer), "application/json")
            case ["api", "products"]:
                self.answer(json.dumps(api.products(query)), "application/json")
            case ["api", "products", key] if key in api.BY_ID:
                self.answer(json.dumps(api.details(api.BY_ID[key])), "application/json")
            case ["login"]:
                self.page("Log in", pages.login(FORM_TOKEN, refused=False))
            case ["logout"]:
                USERS.pop(self.visitor, None)
                self.redirect("/")
            case ["account"] if self.visitor in USERS:
                self.page("Your orders", pages.orders())
            case ["account"]:
                self.redirect("/login")
            case ["pictures", name] if name.removesuffix(".svg") in BY_SLUG:
                self.answer(pages.picture(BY_SLUG[name.removesuffix(".svg")]), "image/svg+xml")
            case ["style.css"]:
                self.answer(Path(__file__).with_name("style.css").read_text(encoding="utf-8"), "text/css")
            case ["robots.txt"]:
                self.answer("User-agent: *\nDisallow: /logout\n", "text/plain")
            case _:
                self.page("", None)

    def do_POST(self) -> None:
        body = self.rfile.read(number(self.headers.get("Content-Length", "")))
        form = dict(parse_qsl(body.decode("latin-1")))
        if self.path == "/api/products":
            self.answer(json.dumps(api.products(parsed(body))), "application/json")
        elif self.path == "/stockists" and form.get("__EVENTARGUMENT") == "Page$Next":
            self.page("Stockists", pages.stockists(number(form.get("__VIEWSTATE", "")) + 1))
        elif self.path != "/login":
            self.page("", None)
        elif form == {"token": FORM_TOKEN, "user": "guest", "password": "teapot"}:
            USERS[visitor := secrets.token_hex(16)] = form["user"]
            self.redirect("/account", {"Set-Cookie": f"visitor={visitor}; Path=/; HttpOnly"})
        else:
            self.page("Log in", pages.login(FORM_TOKEN, refused=True))

    @property
    def visitor(self) -> str:
        cookie = SimpleCookie(self.headers.get("Cookie", "")).get("visitor")
        return cookie.value if cookie else ""

    def page(self, title: str, content: str | None) -> None:
        html = pages.layout(title if content else "Not found", content or "", USERS.get(self.visitor))
        self.answer(html, "text/html", 200 if content else 404)

    def redirect(self, to: str, headers: dict[str, str] | None = None) -> None:
        self.answer("", "text/plain", 303, {"Location": to, **(headers or {})})

    def answer(self, text: str, media_type: str, status: int = 200, headers: dict[str, str] | None = None) -> None:
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # A crawl that is stopped hangs up.
            super().handle()

    def log_message(self, format: str, *arguments: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64


def number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else 0


def parsed(body: bytes) -> object:
    try:
        return json.loads(body)
    except ValueError:
        return None


def main() -> None:
    parser = argparse.ArgumentParser(description="Serve the example shop on 127.0.0.1.")
    parser.add_argument("--port", type=int, default=8000, help="0 picks a free one (default: 8000)")
    port = parser.parse_args().port
    try:
        server = Server(("127.0.0.1", port), Shop)
    except (OSError, OverflowError) as error:
        sys.exit(f"cannot serve on port {port}: {error}; choose another with --port")
    with server, contextlib.suppress(KeyboardInterrupt):
        print(f"http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
