from parsel import Selector

from . import results as r


def parse(data):
    return Selector(body=data, encoding="utf-8", type="html")


def quotes(data, url):
    page = parse(data)
    found = [
        r.Quote(
            r.clean(quote.css(".text::text").get()),
            r.clean(quote.css(".author::text").get()),
            [r.clean(tag) for tag in quote.css("a.tag::text").getall()],
        )
        for quote in page.css(".quote")
    ]
    return r.Quotes(found, r.link(url, page.css("li.next a::attr(href)").get()))


def books(data, url):
    page, found = parse(data), []
    for book in page.css("article.product_pod"):
        a = book.css("h3 > a").attrib
        price = r.price(book.css(".price_color::text").get())
        found.append(r.Book(a["title"], price, bool(book.css(".instock")), r.link(url, a["href"])))
    return r.Books(found, r.link(url, page.css("li.next a::attr(href)").get()))


def banks(data, url):
    found, every = [], parse(data).css("#table td")
    for name, *others in r.sevens(every):
        cells = [name.xpath("a")[0], *others]
        found.append(r.bank(*[" ".join(cell.xpath(".//text()").getall()) for cell in cells]))
    return r.Banks(found)


def imdb(data, url):
    page = parse(data)
    director = page.xpath('(//h4[starts-with(normalize-space(), "Director")])[1]/following-sibling::a/text()').getall()
    genre = page.xpath('(//h4[.="Genres:"])[1]/../a/text()').getall()
    after = "//h4[contains(., $label)]/following-sibling::text()[1]"
    texts = {label: page.xpath(after, label=label).get() for label in ("Runtime:", "Release Date:", "Budget:", "MPAA")}
    cast = []
    for row in page.css("table.cast_list tr"):
        if name := row.css("td.name"):
            role = r.clean(row.css("td.character").xpath("string()").get()) or None
            cast.append(r.Role(r.clean(name.xpath("string()").get()), role, r.link(url, name.css("a").attrib["href"])))
    h1, rating = page.css("h1")[0], page.css("#star-bar-user-rate b::text").get()
    return r.movie(h1.xpath("text()").get(), h1.xpath("string()").get(), director, genre, texts, rating, cast)


def recipe(data, url):
    return r.recipe(parse(data).css('script[type="application/ld+json"]::text').getall(), url)


def summary(data, url):
    page = parse(data)
    title, price = (page.css(selector)[:1].xpath("string()").get() for selector in ("h1", "[class*=price]"))
    description = page.css("meta[name=description]::attr(content)").get()
    return r.summary(title, price, description, page.css("link[rel=canonical]::attr(href)").get())


def links(data, url):
    return r.links(parse(data).css("a::attr(href)").getall())
