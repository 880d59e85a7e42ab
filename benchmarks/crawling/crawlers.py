"""The same crawl as a spec and as a Scrapy spider."""

from collections.abc import Sequence
from pathlib import Path

from benchmarks.commands import Cost, measured
from w4f.crawl import Job

CONCURRENCY = 16
# Each field as a rule, and as Scrapy's users write it.
FIELDS = {
    "title": ('str = css("h1").txt', 'response.css("h1::text").get()'),
    "price": ('float = css(".price").txt', 'float(response.css(".price::text").get()[1:])'),
    "stock": (r'int = css(".stock").txt, match /\d+/', r'int(response.css(".stock::text").re_first(r"\d+"))'),
    "code": ('str = css(".code").txt', 'response.css(".code::text").get()'),
    "maker": ('str = css(".maker").txt', 'response.css(".maker::text").get()'),
    "description": ('str = css(".description").txt', 'response.css(".description::text").get()'),
    "image": ('Url = css("img.main").getAttr(src)', 'response.urljoin(response.css("img.main::attr(src)").get())'),
    "tags": ('list[str] = css(".tags a")[*].txt', 'response.css(".tags a::text").getall()'),
}
_LISTING = """
OPTIONS { delay: 0; }
EXTRACTION_RULES Listing {
  items: list[Link[Item]] = css("li.item a")[*].click();
  next: Link[Listing] | None = css("a.next").click();
}
"""
_SPIDER = """
import sys, scrapy
from scrapy.crawler import CrawlerProcess

class Shop(scrapy.Spider):
    name = "shop"
    start_urls = [sys.argv[1]]

    def parse(self, response):
        yield from response.follow_all(css="a.next")
        yield from response.follow_all(css="li.item a", callback=self.item)

    def item(self, response):
        yield {{{fields}}}

process = CrawlerProcess({{
    "CONCURRENT_REQUESTS": {concurrency}, "CONCURRENT_REQUESTS_PER_DOMAIN": {concurrency}, "DOWNLOAD_DELAY": 0,
    "ROBOTSTXT_OBEY": True, "LOG_LEVEL": "ERROR", "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False,
    "FEEDS": {{sys.argv[2]: {{"format": "jsonlines"}}}},
}})
process.crawl(Shop)
process.start()
"""


def shop_spec(fields: Sequence[str]) -> str:
    rules = "".join(f"  {name}: {FIELDS[name][0]};\n" for name in fields)
    return f"{_LISTING}EXTRACTION_RULES Item {{\n{rules}}}\n"


def run_w4f(folder: Path, spec: str, *arguments: object) -> tuple[Job, Cost]:
    (folder / "spec.w4f").write_text(spec, encoding="utf-8")
    path = folder / "crawl.job"
    path.unlink(missing_ok=True)
    cost = measured("-m", "w4f.cli", "crawl", folder / "spec.w4f", *arguments, "--job", path)
    return Job(path), cost


def run_scrapy(folder: Path, fields: Sequence[str], start: str) -> tuple[Path, Cost]:
    """Gives its feed, in JSON Lines."""
    values = ", ".join(f'"{name}": {FIELDS[name][1]}' for name in fields)
    (folder / "spider.py").write_text(_SPIDER.format(fields=values, concurrency=CONCURRENCY), encoding="utf-8")
    feed = folder / "items.jsonl"
    feed.unlink(missing_ok=True)
    return feed, measured(folder / "spider.py", start, feed)
