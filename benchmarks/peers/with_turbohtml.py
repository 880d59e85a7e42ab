import turbohtml

from . import results as r


def parse(data):
    return turbohtml.parse(data, encoding="utf-8", positions=False)


def next_page(page, url):
    a = page.select_one("li.next a")
    return None if a is None else r.link(url, a.attr("href"))


def quotes(data, url):
    page = parse(data)
    found = [
        r.Quote(
            r.clean(quote.select_one(".text").text),
            r.clean(quote.select_one(".author").text),
            [r.clean(a.text) for a in quote.select("a.tag")],
        )
        for quote in page.select(".quote")
    ]
    return r.Quotes(found, next_page(page, url))


def books(data, url):
    page, found = parse(data), []
    for book in page.select("article.product_pod"):
        a = book.select_one("h3 > a")
        price = r.price(book.select_one(".price_color").text)
        found.append(
            r.Book(a.attr("title"), price, book.select_one(".instock") is not None, r.link(url, a.attr("href")))
        )
    return r.Books(found, next_page(page, url))


def banks(data, url):
    found = []
    for row in parse(data).select("#table > tbody > tr"):
        name, city, state, cert, buyer, closed, updated = row.find_all("td")
        name, buyer = " ".join(name.find("a").strings), " ".join(buyer.strings)
        found.append(r.bank(name, city.text, state.text, cert.text, buyer, closed.text, updated.text))
    return r.Banks(found)


def imdb(data, url):
    page = parse(data)
    director, genre, texts = [], [], {}
    for h4 in page.find_all("h4"):
        label = h4.text.strip()
        if label in ("Director:", "Directors:", "Genres:"):
            links = [a.text for a in h4.parent.find_all("a", axis=turbohtml.Axis.CHILDREN)]
            director, genre = (director, genre or links) if label == "Genres:" else (director or links, genre)
        elif r.is_wanted(label):
            texts.setdefault(label, h4.next_sibling.text)
    cast = []
    for row in page.select("table.cast_list tr"):
        if (name := row.select_one("td.name")) is not None:
            role = r.clean(row.select_one("td.character").text) or None
            cast.append(r.Role(r.clean(name.text), role, r.link(url, name.find("a").attr("href"))))
    h1 = page.find("h1")
    return r.movie(h1[0].text, h1.text, director, genre, texts, page.select_one("#star-bar-user-rate b").text, cast)


def recipe(data, url):
    return r.recipe((script.text for script in parse(data).select('script[type="application/ld+json"]')), url)


def summary(data, url):
    page = parse(data)
    h1, price = page.find("h1"), page.select_one("[class*=price]")
    meta, link = page.select_one("meta[name=description]"), page.select_one("link[rel=canonical]")
    return r.summary(h1 and h1.text, price and price.text, meta and meta.attr("content"), link and link.attr("href"))


def links(data, url):
    return r.links([a.attr("href") for a in parse(data).select("a[href]")])
