"""A shop of any size, and the spec that crawls it."""

from collections import Counter
from zlib import crc32

from tests.retrieval.servers import Reply
from w4f.crawl import Job
from w4f.hel.diagnostics import Source

KINDS = """
EXTRACTION_RULES Home {
  categories: list[Category] = css("li")[*] ( name: str = .txt # page: Link[Listing] = .a.click() );
}
EXTRACTION_RULES Listing {
  cards: list[Card] = css("li")[*] ( price: Decimal = .b.txt # page: Link[Item] = .a.click() );
  next: Link[Listing] | None = css(".next").click();
}
EXTRACTION_RULES Item { name: str = h1.txt; related: list[Link[Item]] = css(".related")[*].click(); }
"""
LINKS = """EXTRACTION_RULES Node { name: str = h1.txt;
  links: list[Out] = css("a, button")[*] ( to: Link[Node] = .click() );
}"""


def shop_of(categories, pages, items):
    """Each item also links to one of another category, so there is more than one way to it."""

    def page(seen):
        match seen.path.strip("/").split("/"):
            case [""]:
                return "".join(f'<li><a href="/c/{at}/0">Category {at}</a>' for at in range(categories))
            case ["c", category, number]:
                cards = (f'<li><a href="/i/{category}/{number}/{at}"></a><b>{number}.{at}0</b>' for at in range(items))
                return "".join(cards) + f'<a class=next href="{int(number) + 1}"></a>' * (int(number) + 1 < pages)
            case ["i", category, number, at]:
                related = f"/i/{(int(category) + 1) % categories}/{pages - 1}/{at}"
                return f'<h1>Item {category}-{number}-{at}</h1><a class=related href="{related}"></a>'
        return None

    return page


def node(name, *links):
    return f"<h1>{name}</h1>" + "".join(f'<a href="{link}">link</a>' for link in links)


def place_of(folder, name):
    """Where `job_of` keeps a job. The fixture `either_store` replaces it."""
    return folder / name


def job_of(folder, spec, *urls, name="job", **settings):
    return Job.create(place_of(folder, name), Source(spec), urls=urls, **{"delay": 0} | settings)


def names(job):
    return [row["name"] for row in job.rows()]


def everything(job):
    return {kind: [*job.rows(kind, with_parents=True)] for kind in ("Home", "Listing", "Item")}


TEAS = """
EXTRACTION_RULES Listing {
  cards: list[Card] = css("li")[*] ( code: str = .a.txt # page: Link[Tea] = .a.click() );
  next: Link[Listing] | None = css(".next").click();
}
EXTRACTION_RULES Tea { name: str = h1.txt; price: Decimal | None = css(".price").txt; }
"""


class TeaShop:
    """A shop whose `prices` a test changes between passes. Its pages have an ETag, and those in `broken` fail."""

    PER_PAGE = 3

    def __init__(self, serve, teas=7):
        self.prices = {f"t{number}": f"{number}.50" for number in range(teas)}
        self.price_class = "price"
        self.broken = set()
        self.statuses = Counter()
        self.server = serve(otherwise=self.answer)
        self.url = f"{self.server.url}/list/0"

    def asked(self):
        """The paths that were asked for since the last call."""
        paths = sorted(path for path in self.server.paths if path != "/robots.txt")
        self.server.log.clear()
        return paths

    def answer(self, seen):
        if seen.path in self.broken:
            return Reply("", 500)
        if (page := self.page(seen.path)) is None:
            return None
        etag = f'"{crc32(page.encode())}"'
        status = 304 if seen.headers.get("if-none-match") == etag else 200
        self.statuses[status] += 1
        return Reply(page if status == 200 else "", status, {"ETag": etag})

    def page(self, path):
        match path.strip("/").split("/"):
            case ["list", number]:
                end = (int(number) + 1) * self.PER_PAGE
                cards = [f'<li><a href="/tea/{code}">{code}</a>' for code in [*self.prices][end - self.PER_PAGE : end]]
                more = f'<a class=next href="{int(number) + 1}"></a>' if end < len(self.prices) else ""
                return "".join(cards) + more
            case ["tea", code] if code in self.prices:
                price = f"<b class={self.price_class}>{self.prices[code]}</b>"
                return f'<h1>{code}</h1>{price}<i>leaf of {code}</i><a class=maker href="/maker">Maker</a>'
            case ["maker"]:
                return "<h1>Saltmere</h1>"
        return None
