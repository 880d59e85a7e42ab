"""What stored pages cost and save: the job's size, the time to store them, and --update-spec beside w4fc run."""

import argparse
import asyncio
import json
import multiprocessing
import random
import socket
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from benchmarks.commands import Cost, measured
from w4f.crawl import Job

PER_LIST = 50
PAGE_BYTES = 50_000
# The part of a page that is its own. The rest is the site's menus, scripts and footer.
OWN_BYTES = 15_000
SPEC = """
OPTIONS { delay: 0; concurrency: 16; }
EXTRACTION_RULES Listing {
  items: list[Link[Item]] = css("li.item a")[*].click();
  next: Link[Listing] | None = css("a.next").click();
}
EXTRACTION_RULES Item {
  title: str       = css("h1").txt;
  price: float     = css(".price").txt;
  code: str        = css(".code").txt;
  description: str = css(".description").txt;
  tags: list[str]  = css(".tags a")[*].txt;
}
"""
NEW_SPEC = SPEC.replace("  code:", '  maker: str = css(".maker").txt;\n  code:')


def make_site(items: int) -> dict[str, bytes]:
    """Pages by their paths. Words are drawn by Zipf's law, so that the text packs about as badly as prose."""
    dice = random.Random(1)
    words = ["".join(dice.choices("etaoinshrdlucmfwypvbgk", k=dice.randint(2, 9))) for _ in range(5000)]
    prose = dice.choices(words, [1 / rank for rank in range(1, len(words) + 1)], k=500_000)

    def text(count: int) -> str:
        start = dice.randrange(len(prose) - count)
        return " ".join(prose[start : start + count])

    def filled(size: int, part: str) -> str:
        parts, length = [], 0
        while length < size:
            parts.append(part.format(number=dice.randrange(10**6), short=text(2), long=text(40)))
            length += len(parts[-1])
        return "".join(parts)

    entry = '<li class="menu-entry"><a href="/section/{number}" title="{short}"><span>{short}</span></a></li>'
    review = '<div class="review" id="r{number}"><h3 class="review-title">{short}</h3><p class="text">{long}</p></div>'
    top, bottom = (filled((PAGE_BYTES - OWN_BYTES) // 2, entry) for _ in range(2))
    pages = {}
    for at in range(items):
        main = f"""<h1>Item {at}</h1><p class="price">{at % 90 + 1}.50</p><p class="code">C-{at}</p>
            <p class="maker">Maker {at % 17}</p><p class="description">{text(40)}</p>
            <p class="tags"><a href="/tag/a">home</a> <a href="/tag/b">tag {at % 7}</a></p>"""
        main += filled(OWN_BYTES - len(main), review)
        pages[f"/item/{at}"] = f"<!doctype html><nav><ul>{top}</ul></nav><main>{main}</main><ul>{bottom}</ul>"
    for first in range(0, items, PER_LIST):
        shown = range(first, min(first + PER_LIST, items))
        links = "".join(f'<li class="item"><a href="/item/{at}">Item {at}</a></li>' for at in shown)
        more = f'<a class="next" href="/list/{shown.stop}">Next</a>' if shown.stop < items else ""
        pages[f"/list/{first}"] = f"<!doctype html><ul>{links}</ul>{more}"
    return {path: page.encode() for path, page in pages.items()}


def serve(listener: socket.socket, pages: dict[str, bytes]) -> None:
    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while request := await reader.readuntil(b"\r\n\r\n"):
                body = pages.get(request.split()[1].decode())
                status = "404 Not Found" if body is None else "200 OK"
                if b"if-none-match" in request.lower():
                    status, body = "304 Not Modified", None
                head = f'HTTP/1.1 {status}\r\nContent-Type: text/html; charset=utf-8\r\nETag: "1"\r\n'
                writer.write(f"{head}Content-Length: {len(body or b'')}\r\n\r\n".encode() + (body or b""))
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    async def forever() -> None:
        await (await asyncio.start_server(answer, sock=listener)).serve_forever()

    asyncio.run(forever())


def one_round(folder: Path, start: str) -> tuple[dict[str, Cost], int]:
    """The cost of each command, and the size of the job."""
    job, output = folder / "shop.job", folder / "items.jsonl"

    def crawl(spec: str, *flags: str, path: Path = job) -> Cost:
        return measured("-m", "w4f.cli", "crawl", folder / spec, start, "--job", path, *flags)

    # These two differ by less than a busy machine's speed does from minute to minute, so they run side by side.
    with ThreadPoolExecutor() as pool:
        bare = pool.submit(crawl, "old.w4f", "--no-keep-pages", path=folder / "bare.job")
        costs = {"crawl": crawl("old.w4f"), "crawl --no-keep-pages": bare.result()}
    (folder / "bare.job").unlink()
    size = job.stat().st_size
    costs["crawl --update-spec"] = crawl("new.w4f", "--update-spec")
    costs["run"] = measured("-m", "w4f.cli", "run", folder / "new.w4f", folder / "item", "--kind", "Item", "-o", output)
    rows = [json.loads(line) for line in output.read_text(encoding="utf-8").splitlines()]
    if {row["code"]: row for row in Job(job).rows("Item")} != {row["code"]: row for row in rows}:
        sys.exit("the updated job and w4fc run do not give the same records")
    costs["crawl --refresh"] = crawl("new.w4f", "--refresh")
    job.unlink()
    return costs, size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    pages = make_site(arguments.pages)
    with socket.create_server(("127.0.0.1", 0)) as listener, tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "old.w4f").write_text(SPEC, encoding="utf-8")
        (folder / "new.w4f").write_text(NEW_SPEC, encoding="utf-8")
        (folder / "item").mkdir()
        for at in range(arguments.pages):
            (folder / "item" / f"{at}.html").write_bytes(pages[f"/item/{at}"])
        server = multiprocessing.Process(target=serve, args=[listener, pages], daemon=True)
        server.start()
        try:
            start = f"http://127.0.0.1:{listener.getsockname()[1]}/list/0"
            rounds = [one_round(folder, start) for _ in range(arguments.rounds)]
        finally:
            server.terminate()
    cpu = {name: median(costs[name].cpu_seconds for costs, _ in rounds) for name in rounds[0][0]}
    total = sum(map(len, pages.values()))
    print(f"{arguments.pages:,} items, {total / 1e6:,.0f} MB of pages; whole commands, median of {arguments.rounds}.\n")
    print("| command | seconds | seconds of CPU |\n|---|--:|--:|")
    for name, seconds in cpu.items():
        print(f"| `{name}` | {median(costs[name].seconds for costs, _ in rounds):.1f} | {seconds:.1f} |")
    print(f"\n--update-spec takes {cpu['crawl --update-spec'] / cpu['run']:.2f} times the CPU time of run.")
    print(f"Storing the pages adds {cpu['crawl'] / cpu['crawl --no-keep-pages'] - 1:.0%} to a crawl's CPU time.")
    print(f"The job takes {rounds[0][1] / total:.1%} of the pages' size.")


if __name__ == "__main__":
    main()
