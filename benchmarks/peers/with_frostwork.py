"""frostwork has no selector for the text that follows a label, so it cannot do the imdb job."""

from frostwork import Page

from . import results as r

NEXT = ("next", "li.next a::attr(href)")
QUOTE = {"text": ".text::text", "author": ".author::text", "tags": ("a.tag::text", "all")}
QUOTES = Page().many("quotes", ".quote", QUOTE).field(*NEXT)
BOOK = {
    "title": "h3 a::attr(title)",
    "href": "h3 a::attr(href)",
    "price": ".price_color::text",
    "stock": ".instock::attr(class)",
}
BOOKS = Page().many("books", "article.product_pod", BOOK).field(*NEXT)
CELL = {"text": ("::text", "join", " "), "link": ("a:first-child::text", "join", " ")}
BANKS = Page().many("cells", "#table td", CELL)
SCRIPTS = Page().field_all("scripts", 'script[type="application/ld+json"]::text')
LINKS = Page().field_all("links", "a::attr(href)")


def quotes(data, url):
    page = QUOTES.extract(data, encoding="utf-8").to_dict()
    found = [r.Quote(r.clean(q["text"]), r.clean(q["author"]), list(map(r.clean, q["tags"]))) for q in page["quotes"]]
    return r.Quotes(found, r.link(url, page["next"]))


def books(data, url):
    page = BOOKS.extract(data, encoding="utf-8").to_dict()
    found = [r.Book(b["title"], r.price(b["price"]), bool(b["stock"]), r.link(url, b["href"])) for b in page["books"]]
    return r.Books(found, r.link(url, page["next"]))


def banks(data, url):
    rows = r.sevens(BANKS.extract(data, encoding="utf-8").to_dict()["cells"])
    return r.Banks([r.bank(row[0]["link"], *[cell["text"] for cell in row[1:]]) for row in rows])


def recipe(data, url):
    return r.recipe(SCRIPTS.extract(data, encoding="utf-8").to_dict()["scripts"], url)


def links(data, url):
    return r.links(LINKS.extract(data, encoding="utf-8").to_dict()["links"])
