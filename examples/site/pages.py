"""The example shop's pages, as HTML, with its feed and its sitemap."""

from datetime import UTC, datetime
from email.utils import format_datetime
from html import escape
from urllib.parse import urlencode

from stock import CATEGORIES, NEWS, PRODUCTS, STOCKISTS, Product

PER_PAGE = 6
STOCKISTS_PER_PAGE = 4
_SPONSORED = """<article class="product sponsored">
  <h2><a href="/stockists">Gift vouchers, from all our stockists</a></h2>
  <p class="prices"><span class="price">£25.00</span></p>
  <span class="badge">Sponsored</span>
</article>
"""
_SHAPES = {
    "tea": '<rect x="56" y="36" width="48" height="56" rx="5"/><rect x="53" y="26" width="54" height="12" rx="3"/>'
    '<path d="M70 76q-2-22 21-24q2 22-21 24" fill="#fff" opacity=".85"/>',
    "kitchen": '<path d="M50 36h50v42q0 14-14 14h-22q-14 0-14-14z"/><path d="M50 48h50v6h-50z" fill="#fff" '
    'opacity=".7"/><path d="M99 44a17 17 0 1 1 0 34v-7a10 10 0 1 0 0-20z"/>',
    "paper": '<rect x="54" y="24" width="52" height="68" rx="4"/><path d="M61 24h2v68h-2zM71 40h26v14h-26z" '
    'fill="#fff" opacity=".8"/>',
    "garden": '<path d="M58 58h44v9h-3l-5 25h-28l-5-25h-3z"/><path d="M80 56q-24-2-22-24q22 2 22 24q-2-30 22-34q4 '
    '28-22 34" fill="#4f7d5a"/>',
}


def picture(product: Product) -> str:
    hue = (product.number * 47 + 18) % 360
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 160 110"><rect width="160" height="110" '
        f'fill="hsl({hue} 38% 91%)"/><ellipse cx="80" cy="93" rx="38" ry="4" opacity=".1"/>'
        f'<g fill="hsl({hue} 34% 46%)">{_SHAPES[product.category]}</g></svg>'
    )


def feed() -> str:
    items = "".join(
        f"<item><title>{escape(title)}</title><link>/news#{day}</link>"
        f"<pubDate>{format_datetime(datetime.fromisoformat(day).replace(hour=9, tzinfo=UTC), usegmt=True)}</pubDate>"
        "<dc:creator>Fernhill Supply</dc:creator>"
        f'<description><![CDATA[<p>{escape(title)}. See <a href="/shop/tea/">the shop</a>.</p>]]></description>'
        "</item>\n"
        for day, title in NEWS
    )
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/">
<channel><title>Fernhill Supply</title><link>/news</link><description>News from the shop</description>
{items}</channel>
</rss>
"""


def sitemap(site: str) -> str:
    entries = "".join(f"<url><loc>{escape(site)}/product/{each.slug}</loc></url>\n" for each in PRODUCTS)
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n{entries}</urlset>\n'


def layout(title: str, content: str, user: str | None) -> str:
    menu = "".join(f'<a href="/shop/{key}/">{name}</a>' for key, (name, _) in CATEGORIES.items())
    account = '<a href="/account">Orders</a><a class="logout" href="/logout">Log out</a>'
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)} · Fernhill Supply</title>
<link rel="stylesheet" href="/style.css">
<link rel="icon" href="data:,">
</head>
<body>
<header>
  <a class="brand" href="/">Fernhill Supply</a>
  <nav>{menu}<a href="/stockists">Stockists</a><a href="/news">News</a>
    {account if user else '<a href="/login">Log in</a>'}</nav>
</header>
<main>
<h1>{escape(title)}</h1>
{content}
</main>
<footer>An invented shop, for trying W4F.</footer>
</body>
</html>
"""


def home() -> str:
    cards = []
    for key, (name, blurb) in CATEGORIES.items():
        products = [each for each in PRODUCTS if each.category == key]
        cards.append(f"""<li class="category">
  <img src="/pictures/{products[0].slug}.svg" alt="">
  <h2><a href="/shop/{key}/">{name}</a></h2>
  <p class="blurb">{blurb}</p>
  <p class="count">{len(products)} products</p>
</li>""")
    options = "".join(f'<option value="{key}">{name}</option>' for key, (name, _) in CATEGORIES.items())
    return f"""<form id="search" action="/search">
  <input type="search" name="q" placeholder="Search the shop" aria-label="Search">
  <select name="category" aria-label="Category"><option value="">Everything</option>{options}</select>
  <label><input type="checkbox" name="in_stock"> In stock</label>
  <button>Search</button>
</form>
<ul class="grid">{"".join(cards)}</ul>"""


def _prices(product: Product) -> str:
    was = f' <del class="was">£{product.was:,}</del>' if product.was else ""
    return f'<p class="prices"><span class="price">£{product.price:,}</span>{was}</p>'


def _card(product: Product) -> str:
    rating = f'\n  <p class="rating">{product.rating}</p>' if product.rating else ""
    badge = "" if product.stock else '\n  <span class="badge">Sold out</span>'
    return f"""<article class="product">
  <img src="/pictures/{product.slug}.svg" alt="">
  <h2><a href="/product/{product.slug}">{escape(product.name)}</a></h2>
  {_prices(product)}{rating}{badge}
</article>
"""


def listing(products: list[Product], page: int, query: dict[str, str]) -> str | None:
    last = max(1, -(-len(products) // PER_PAGE))
    if not 1 <= page <= last:
        return None

    def link(relation: str, to: int, text: str) -> str:
        address = escape("?" + urlencode(query | {"page": str(to)}))
        return f'<a class="{relation}" rel="{relation}" href="{address}">{text}</a>' if 1 <= to <= last else ""

    cards = "".join(map(_card, products[(page - 1) * PER_PAGE : page * PER_PAGE]))
    if cards and page == 1:
        cards += _SPONSORED
    return f"""<p class="total">{len(products)} products</p>
<section class="grid three">
{cards}</section>
<nav class="pager">{link("prev", page - 1, "Previous")} <span>Page {page} of {last}</span>
{link("next", page + 1, "Next")}</nav>"""


def detail(product: Product) -> str:
    category, blurb = CATEGORIES[product.category]
    facts = {
        "Code": product.code,
        "Category": category,
        "Maker": product.maker,
        "Rating": product.rating and f"{product.rating} out of 5",
        "Availability": f"{'In stock' if product.stock else 'Sold out'} ({product.stock} available)",
    }
    rows = "\n".join(f"<tr><th>{name}</th><td>{escape(value)}</td></tr>" for name, value in facts.items() if value)
    return f"""<section class="detail">
<img src="/pictures/{product.slug}.svg" alt="">
<div>
{_prices(product)}
<p class="description">{blurb}</p>
<table class="facts">
{rows}
</table>
</div>
</section>"""


def _table(name: str, headings: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    head = "".join(f"<th>{each}</th>" for each in headings)
    body = "\n".join("<tr>" + "".join(f"<td>{escape(cell)}</td>" for cell in row) + "</tr>" for row in rows)
    return f'<table id="{name}"><thead><tr>{head}</tr></thead><tbody>\n{body}\n</tbody></table>'


def stockists(page: int) -> str:
    """Paged as ASP.NET does it: the page's number travels in the form's state."""
    end = page * STOCKISTS_PER_PAGE
    more = """<a class="next" href="javascript:__doPostBack('stockists','Page$Next')">Next</a>"""
    return f"""<form id="aspnetForm" method="post" action="/stockists">
<input type="hidden" name="__EVENTTARGET" value="">
<input type="hidden" name="__EVENTARGUMENT" value="">
<input type="hidden" name="__VIEWSTATE" value="{page}">
{_table("stockists", ("Shop", "Town", "Open"), [*STOCKISTS[end - STOCKISTS_PER_PAGE : end]])}
<nav class="pager"><span>Page {page}</span> {more if end < len(STOCKISTS) else ""}</nav>
</form>
<script>
function __doPostBack(target, argument) {{
  const form = document.forms.aspnetForm;
  form.__EVENTTARGET.value = target;
  form.__EVENTARGUMENT.value = argument;
  form.submit();
}}
</script>"""


NEWS_PAGE = """<ul id="news"></ul>
<nav class="pager"><button class="older" type="button">Older</button></nav>
<script>
const older = document.querySelector(".older");
let page = 0;
async function turn() {
  const answer = await (await fetch(`/api/news?page=${++page}`)).json();
  document.querySelector("#news").replaceChildren(...answer.stories.map(([day, title]) => {
    const item = Object.assign(document.createElement("li"), {className: "story"});
    item.append(Object.assign(document.createElement("time"), {textContent: day}),
                Object.assign(document.createElement("h2"), {textContent: title}));
    return item;
  }));
  older.disabled = !answer.more;
}
older.onclick = turn;
turn();
</script>"""


def login(token: str, refused: bool) -> str:
    return f"""<form id="login" method="post" action="/login">
  <p>{"That is not right. " * refused}The user is <code>guest</code> and the password <code>teapot</code>.</p>
  <input type="hidden" name="token" value="{token}">
  <label>User <input name="user"></label>
  <label>Password <input type="password" name="password"></label>
  <button>Log in</button>
</form>"""


def orders() -> str:
    rows = [
        (f"F-{2040 + at}", f"2025-{at + 3:02}-{at * 4 + 2:02}", product.name, f"£{product.price:,}")
        for at, product in enumerate(PRODUCTS[::9])
    ]
    return _table("orders", ("Order", "Date", "Product", "Total"), [*rows])
