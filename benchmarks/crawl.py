"""w4fc crawl beside Scrapy on one loopback site, in turns; and its peak memory with a long queue."""

import argparse
import asyncio
import json
import multiprocessing
import socket
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.commands import Cost, measured
from w4f.crawl import Job

PER_LIST = 20
LINKS_PER_INDEX = 1000
CONCURRENCY = 16

SHOP = """
OPTIONS { delay: 0; }
EXTRACTION_RULES Listing {
  items: list[Link[Item]] = css("li.item a")[*].click();
  next: Link[Listing] | None = css("a.next").click();
}
EXTRACTION_RULES Item {
  title: str       = css("h1").txt;
  price: float     = css(".price").txt;
  stock: int       = css(".stock").txt, match /\\d+/;
  code: str        = css(".code").txt;
  maker: str       = css(".maker").txt;
  description: str = css(".description").txt;
  image: Url       = css("img.main").getAttr(src);
  tags: list[str]  = css(".tags a")[*].txt;
}
"""
SPIDER = f"""
import sys, scrapy
from scrapy.crawler import CrawlerProcess

class Shop(scrapy.Spider):
    name = "shop"
    start_urls = [sys.argv[1]]

    def parse(self, response):
        yield from response.follow_all(css="a.next")
        yield from response.follow_all(css="li.item a", callback=self.item)

    def item(self, response):
        yield {{
            "title": response.css("h1::text").get(),
            "price": float(response.css(".price::text").get()[1:]),
            "stock": int(response.css(".stock::text").re_first(r"\\d+")),
            "code": response.css(".code::text").get(),
            "maker": response.css(".maker::text").get(),
            "description": response.css(".description::text").get(),
            "image": response.urljoin(response.css("img.main::attr(src)").get()),
            "tags": response.css(".tags a::text").getall(),
        }}

process = CrawlerProcess({{
    "CONCURRENT_REQUESTS": {CONCURRENCY}, "CONCURRENT_REQUESTS_PER_DOMAIN": {CONCURRENCY}, "DOWNLOAD_DELAY": 0,
    "ROBOTSTXT_OBEY": True, "LOG_LEVEL": "ERROR", "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False,
    "FEEDS": {{sys.argv[2]: {{"format": "jsonlines"}}}},
}})
process.crawl(Shop)
process.start()
"""
INDEX = """
OPTIONS { delay: 0; }
EXTRACTION_RULES Home { indexes: list[Link[Index]] = css("a")[*].click(); }
EXTRACTION_RULES Index { items: list[Link[Item]] = css("a")[*].click(); }
EXTRACTION_RULES Item { title: str = css("h1").txt; }
"""
_MENU = "".join(f'<li><a href="/section/{at}">Section {at}</a></li>' for at in range(40))


def page(path: str) -> str | None:
    match path.strip("/").split("/"):
        case ["list", number, items]:
            first = int(number) * PER_LIST
            shown = range(first, min(first + PER_LIST, int(items)))
            body = "".join(f'<li class="item"><a href="/item/{at}">Item {at}</a></li>' for at in shown)
            body += f'<a class="next" href="/list/{int(number) + 1}/{items}">Next</a>' * (shown.stop < int(items))
        case ["item", number]:
            at = int(number)
            body = f"""<h1>Item {at}</h1><img class="main" src="/pictures/{at}.jpg">
                <p class="price">£{at % 90 + 1}.50</p><p class="stock">In stock ({at % 30} available)</p>
                <table><tr><th>Code<td class="code">C-{at}<tr><th>Maker<td class="maker">Maker {at % 17}</table>
                <p class="description">{"A sturdy thing for everyday use. " * 12}Number {at}.</p>
                <p class="tags"><a href="/tag/a">home</a> <a href="/tag/b">tag {at % 7}</a></p>"""
        case ["home", indexes]:
            return "".join(f'<a href="/index/{at}">{at}</a>' for at in range(int(indexes)))
        case ["index", number]:
            first = int(number) * LINKS_PER_INDEX
            return "".join(f'<a href="/item/{at}">{at}</a>' for at in range(first, first + LINKS_PER_INDEX))
        case _:
            return None
    return f"<!doctype html><title>Shop</title><nav><ul>{_MENU}</ul></nav><main>{body}</main>"


class Site(asyncio.Protocol):
    """As little server as will do, so that the crawlers are what is measured."""

    def connection_made(self, transport):
        self.transport, self.received = transport, b""

    def data_received(self, data):
        self.received += data
        if self.received.endswith(b"\r\n\r\n"):
            html, self.received = page(self.received.split()[1].decode()), b""
            body, status = (html or "").encode(), "404 Not Found" if html is None else "200 OK"
            head = f"HTTP/1.1 {status}\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: {len(body)}\r\n\r\n"
            self.transport.write(head.encode() + body)


def serve(listener: socket.socket) -> None:
    async def forever():
        await (await asyncio.get_running_loop().create_server(Site, sock=listener)).serve_forever()

    asyncio.run(forever())


def crawl(folder: Path, spec: str, url: str, *flags: object) -> tuple[Job, Cost]:
    (folder / "spec.w4f").write_text(spec, encoding="utf-8")
    path = folder / "crawl.job"
    path.unlink(missing_ok=True)
    figures = measured("-m", "w4f.cli", "crawl", folder / "spec.w4f", url, "--job", path, *flags)
    return Job(path), figures


def speed(folder: Path, site: str, items: int, rounds: int) -> None:
    start, feed = f"{site}/list/0/{items}", folder / "items.jsonl"
    pages = items + -(-items // PER_LIST)
    (folder / "spider.py").write_text(SPIDER, encoding="utf-8")
    runs = {"W4F": [], "Scrapy": []}
    for _ in range(rounds):
        job, figures = crawl(folder, SHOP, start, "--concurrency", CONCURRENCY)
        runs["W4F"].append(figures)
        feed.unlink(missing_ok=True)
        runs["Scrapy"].append(measured(folder / "spider.py", start, feed))
        ours = {row["code"]: row for row in job.rows("Item")}
        theirs = {row["code"]: row for row in map(json.loads, feed.read_text(encoding="utf-8").splitlines())}
        if ours != theirs or len(ours) != items:
            sys.exit("the two crawlers do not give the same records")
    seconds = {name: median(run[0] for run in each) for name, each in runs.items()}
    print(f"{pages:,} pages, 8 fields an item, {CONCURRENCY} requests at once; whole commands, median of {rounds}.\n")
    print("| crawler | pages a second | ms of CPU a page | peak MB | times Scrapy's speed |\n|---|--:|--:|--:|--:|")
    for name, each in runs.items():
        cpu, memory = (median(run[at] for run in each) for at in (1, 2))
        cells = [f"{pages / seconds[name]:,.0f}", f"{1000 * cpu / pages:.2f}", f"{memory:.0f}"]
        print(f"| {name} | {' | '.join(cells)} | {seconds['Scrapy'] / seconds[name]:.1f} |")


def memory(folder: Path, site: str, sizes: list[int]) -> None:
    print("\n| links queued | peak MB | against the first | seconds | job file MB |\n|--:|--:|--:|--:|--:|")
    least = 0.0
    for links in sizes:
        indexes = links // LINKS_PER_INDEX
        # Some items are fetched too, so that the long queue is read as well as written.
        job, (seconds, _, peak) = crawl(folder, INDEX, f"{site}/home/{indexes + 1}", "--limit", indexes + 1002)
        least = least or peak
        cells = [f"{job.status().queued:,}", f"{peak:.0f}", f"{peak / least:.2f}", f"{seconds:.0f}"]
        print(f"| {' | '.join(cells)} | {job.path.stat().st_size / 2**20:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a small size, to see that it runs")
    parser.add_argument("--only", choices=["speed", "memory"])
    options = parser.parse_args()
    with socket.create_server(("127.0.0.1", 0)) as listener, tempfile.TemporaryDirectory() as folder:
        server = multiprocessing.Process(target=serve, args=[listener], daemon=True)
        server.start()
        site = f"http://127.0.0.1:{listener.getsockname()[1]}"
        if options.only != "memory":
            speed(Path(folder), site, *((200, 1) if options.quick else (3000, 5)))
        if options.only != "speed":
            memory(Path(folder), site, [2_000, 20_000] if options.quick else [100_000, 1_000_000])
        server.terminate()


if __name__ == "__main__":
    main()
