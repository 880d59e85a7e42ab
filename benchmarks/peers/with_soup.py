from bs4 import BeautifulSoup

from . import results as r


def parse(data):
    return BeautifulSoup(data, "lxml", from_encoding="utf-8")


def next_page(page, url):
    li = page.find("li", class_="next")
    return None if li is None else r.link(url, li.a["href"])


def quotes(data, url):
    page = parse(data)
    found = [
        r.Quote(
            r.clean(quote.find(class_="text").text),
            r.clean(quote.find(class_="author").text),
            [r.clean(a.text) for a in quote.find_all("a", class_="tag")],
        )
        for quote in page.find_all(class_="quote")
    ]
    return r.Quotes(found, next_page(page, url))


def books(data, url):
    page, found = parse(data), []
    for book in page.find_all("article", class_="product_pod"):
        a, price = book.h3.a, r.price(book.find(class_="price_color").text)
        found.append(r.Book(a["title"], price, book.find(class_="instock") is not None, r.link(url, a["href"])))
    return r.Books(found, next_page(page, url))


def banks(data, url):
    found = []
    for name, *cells in r.sevens(parse(data).find(id="table").find_all("td")):
        found.append(r.bank(*[cell.get_text(" ") for cell in (name.a, *cells)]))
    return r.Banks(found)


def imdb(data, url):
    page = parse(data)
    director, genre, texts = [], [], {}
    for h4 in page.find_all("h4"):
        label = h4.text.strip()
        if label in ("Director:", "Directors:", "Genres:"):
            links = [a.text for a in h4.parent.find_all("a", recursive=False)]
            director, genre = (director, genre or links) if label == "Genres:" else (director or links, genre)
        elif r.is_wanted(label):
            texts.setdefault(label, h4.next_sibling.text)
    cast = []
    for row in page.find("table", class_="cast_list").find_all("tr"):
        if (name := row.find("td", class_="name")) is not None:
            role = r.clean(row.find("td", class_="character").text) or None
            cast.append(r.Role(r.clean(name.text), role, r.link(url, name.a["href"])))
    rating = page.find(id="star-bar-user-rate").b.text
    return r.movie(page.h1.contents[0], page.h1.text, director, genre, texts, rating, cast)


def recipe(data, url):
    return r.recipe((script.string for script in parse(data).find_all("script", type="application/ld+json")), url)
