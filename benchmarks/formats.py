"""The speed benchmark's jobs on JSON and XML: generated pages, and the peer that each is held against."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import NamedTuple

ITEMS = 1000


@dataclass(frozen=True, slots=True)
class Product:
    id: int
    name: str
    price: Decimal
    rating: float
    in_stock: bool
    added: date
    url: str
    tags: list[str]


@dataclass(frozen=True, slots=True)
class Post:
    title: str
    link: str
    author: str
    at: datetime
    summary: str


def api_page(count=ITEMS):
    products = [
        {
            "id": 100_000 + at,
            "name": f"Thé vert nº {at}",
            "price": {"amount": 4.25 + at, "currency": "EUR"},
            "rating": at % 50 / 10,
            "inStock": at % 3 > 0,
            "added": f"{2000 + at % 25}-{1 + at % 12:02}-{1 + at % 28:02}",
            "url": f"https://shop.example/tea/{at}",
            "tags": ["green", f"garden {at % 40}"],
        }
        for at in range(count)
    ]
    return json.dumps({"data": {"products": products}}).encode()


def feed_page(count=ITEMS):
    item = (
        "<item>\n <title>Tea &amp; news {0}</title>\n <link>https://shop.example/news/{0}</link>\n"
        " <dc:creator>Desk {1}</dc:creator>\n <pubDate>{2:%a, %d %b %Y %H:%M:%S} GMT</pubDate>\n"
        " <description><![CDATA[<p>Hot <b>water</b>, part {0}.</p>]]></description>\n</item>\n"
    )
    items = "".join(item.format(at, at % 7, datetime.fromtimestamp(1.7e9 + at * 4000, UTC)) for at in range(count))
    root = '<?xml version="1.0" encoding="UTF-8"?><rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/">'
    return f"{root}<channel><title>News</title>{items}</channel></rss>".encode()


def by_hand(data):
    return [
        Product(
            each["id"],
            each["name"],
            Decimal(str(each["price"]["amount"])),
            float(each["rating"]),
            each["inStock"],
            date.fromisoformat(each["added"]),
            each["url"],
            each["tags"],
        )
        for each in json.loads(data)["data"]["products"]
    ]


def with_feedparser(data):
    import feedparser

    # It is spared the cleaning of HTML, which the wrapper does not do either.
    entries = feedparser.parse(data, sanitize_html=False, resolve_relative_uris=False).entries
    return [
        Post(each.title, each.link, each.author, datetime(*each.published_parsed[:6], tzinfo=UTC), each.summary)
        for each in entries
    ]


class FormatJob(NamedTuple):
    page: Callable[[], bytes]
    peer_name: str
    peer: Callable[[bytes], list]


JOBS = {
    "api": FormatJob(api_page, "`json.loads` and hand-written code", by_hand),
    "feed": FormatJob(feed_page, "feedparser", with_feedparser),
}
