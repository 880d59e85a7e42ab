"""A shop of any size, and the spec that crawls it."""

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


def job_of(folder, spec, *urls, name="job", **settings):
    return Job.create(folder / name, Source(spec), urls=urls, **{"delay": 0} | settings)


def names(job):
    return [row["name"] for row in job.rows()]


def everything(job):
    return {kind: [*job.rows(kind, with_parents=True)] for kind in ("Home", "Listing", "Item")}
