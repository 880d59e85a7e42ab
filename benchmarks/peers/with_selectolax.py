from selectolax.lexbor import LexborHTMLParser

from . import results as r


def next_page(page, url):
    a = page.css_first("li.next a")
    return None if a is None else r.link(url, a.attrs["href"])


def quotes(data, url):
    page = LexborHTMLParser(data)
    found = [
        r.Quote(
            r.clean(quote.css_first(".text").text()),
            r.clean(quote.css_first(".author").text()),
            [r.clean(a.text()) for a in quote.css("a.tag")],
        )
        for quote in page.css(".quote")
    ]
    return r.Quotes(found, next_page(page, url))


def books(data, url):
    page, found = LexborHTMLParser(data), []
    for book in page.css("article.product_pod"):
        a = book.css_first("h3 > a").attributes
        price = r.price(book.css_first(".price_color").text())
        found.append(r.Book(a["title"], price, book.css_first(".instock") is not None, r.link(url, a["href"])))
    return r.Books(found, next_page(page, url))


def banks(data, url):
    found = []
    for row in LexborHTMLParser(data).css("#table > tbody > tr"):
        name, *cells = row.iter()
        found.append(r.bank(*[cell.text(separator=" ") for cell in (name.css_first("a"), *cells)]))
    return r.Banks(found)


def imdb(data, url):
    page = LexborHTMLParser(data)
    director, genre, texts = [], [], {}
    for h4 in page.css("h4"):
        label = h4.text().strip()
        if label in ("Director:", "Directors:", "Genres:"):
            links = [a.text() for a in h4.parent.iter() if a.tag == "a"]
            director, genre = (director, genre or links) if label == "Genres:" else (director or links, genre)
        elif r.is_wanted(label):
            texts.setdefault(label, h4.next.text())
    cast = []
    for row in page.css("table.cast_list tr"):
        if (name := row.css_first("td.name")) is not None:
            role = r.clean(row.css_first("td.character").text()) or None
            cast.append(r.Role(r.clean(name.text()), role, r.link(url, name.css_first("a").attrs["href"])))
    h1, rating = page.css_first("h1"), page.css_first("#star-bar-user-rate b").text()
    return r.movie(h1.child.text(), h1.text(), director, genre, texts, rating, cast)


def recipe(data, url):
    return r.recipe((each.text() for each in LexborHTMLParser(data).css('script[type="application/ld+json"]')), url)


def summary(data, url):
    page = LexborHTMLParser(data)
    h1, price = page.css_first("h1"), page.css_first("[class*=price]")
    meta, link = page.css_first("meta[name=description]"), page.css_first("link[rel=canonical]")
    description, canonical = meta and meta.attrs.get("content"), link and link.attrs.get("href")
    return r.summary(h1 and h1.text(), price and price.text(), description, canonical)


def links(data, url):
    return r.links([a.attrs["href"] for a in LexborHTMLParser(data).css("a[href]")])
