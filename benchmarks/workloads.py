"""The jobs of the speed benchmark: on saved pages of real sites, or on generated ones where those are absent."""

import json
import os
from pathlib import Path
from typing import NamedTuple

SPECS = Path(__file__).with_name("specs")
SHARED = Path(os.environ.get("W4F_SHARED", Path(__file__).parents[2] / "shared"))
# Each of these reads the pages of one site, or of one form.
SITE_NAMES = ("quotes", "books", "banks", "imdb", "recipe")
# These read large pages of many sites.
LARGE_NAMES = ("summary", "links")
NAMES = (*SITE_NAMES, *LARGE_NAMES)


class Workload(NamedTuple):
    name: str
    pages: list[bytes]
    url: str | None


def has_real_pages():
    return (SHARED / "specs" / "index.json").exists()


def workload(name):
    if not has_real_pages():
        return Workload(name, [page(_BODIES[name](number)).encode() for number in range(5)], "https://example.org/")
    if name in LARGE_NAMES:
        paths = [path for folder in ("drift", "products") for path in (SHARED / "corpus" / folder).rglob("*.html")]
        return Workload(name, [path.read_bytes() for path in sorted(paths)], None)
    entries = json.loads((SHARED / "specs" / "index.json").read_text(encoding="utf-8"))
    entry = next(each for each in entries if each["spec"] == f"{name}.w4f" and "kind" not in each)
    paths = sorted((SHARED / "corpus").glob(entry["pages"]))
    # The film pages have a <base>, which peers are spared by being told its address.
    url = "http://www.imdb.com/" if name == "imdb" else entry.get("url")
    return Workload(name, [path.read_bytes() for path in paths], url)


def page(body):
    menu = "".join(f'<li class="item"><a href="/section/{at}/">Section {at}</a></li>\n' for at in range(100))
    return f'<!doctype html><html><head><meta charset="utf-8"><title>Page</title></head><body><ul>{menu}</ul>{body}'


def _quotes(number):
    tags = "".join(f'<a class="tag" href="/tag/{at}">tag {at}</a> ' for at in range(4))
    quote = (
        '<div class="quote"><span class="text">“Saying {0}.”</span> <small class="author">Source {0}</small>{1}</div>'
    )
    return "".join(quote.format(at, tags) for at in range(10)) + f'<li class="next"><a href="/page/{number}/">Next</a>'


def _books(number):
    book = (
        '<article class="product_pod"><h3><a href="item/{0}.html" title="Volume {0}">Volume</a></h3>'
        '<p class="price_color">£{0}.50</p><p class="instock availability">In stock</p></article>'
    )
    return "".join(book.format(number + at) for at in range(20))


def _banks(number):
    names = ("Bank Name", "City", "ST", "CERT", "Acquiring Institution", "Closing Date", "Updated Date")
    row = "<tr><td><a href=b>Bank {0}</a></td><td>Town</td><td>WI</td><td>{0}</td><td>Other Bank</td>{1}{1}</tr>\n"
    rows = "".join(row.format(at, f"<td>May {1 + at % 28}, {2000 + number + at % 13}</td>") for at in range(500))
    head = "".join(f"<th>{name}</th>" for name in names)
    return f"<table id=table><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table>"


def _imdb(number):
    role = "<tr><td class=name><a href=/name/{0}/>Actor {0}</a></td><td class=character><div>Part {0}</div></td></tr>"
    return (
        f"<h1>Film {number} <span>(1950)</span></h1><span id=star-bar-user-rate><b>8.1</b></span>"
        "<div><h4>Director:</h4> <a>Director 1</a></div><div><h4>Genres:</h4> <a>Drama</a> <a>War</a></div>"
        "<div><h4>Rating (MPAA)</h4> Rated PG</div><div><h4>Release Date:</h4> 4 May 1950 (USA)</div>"
        "<div><h4>Budget:</h4> $950,000 (estimated)</div><div><h4>Runtime:</h4> 102 min</div>"
        f"<table class=cast_list>{''.join(map(role.format, range(15)))}</table>"
    )


def _recipe(number):
    recipe = {"@type": "Recipe", "name": f"Soup {number}", "image": ["/soup.jpg"]}
    recipe["recipeIngredient"] = [f"{at} cups of water" for at in range(12)]
    return f'<script type="application/ld+json">{json.dumps({"@graph": [{"@type": "WebSite"}, recipe]})}</script>'


def _large(number):
    related = "".join(f'<div class="card"><a href="/item/{at}">Item {at}</a></div>' for at in range(4000))
    return f'<h1>Kettle {number}</h1><span class="sale-price">$12.50</span>{related}'


_BODIES = {"quotes": _quotes, "books": _books, "banks": _banks, "imdb": _imdb, "recipe": _recipe}
_BODIES |= dict.fromkeys(LARGE_NAMES, _large)
