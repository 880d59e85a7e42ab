"""Specs that are proposed with no example. Each is run on another page than the one it was proposed for."""

import json
from datetime import date, timedelta
from decimal import Decimal

import pytest

import w4f
from benchmarks.labelled_pages import labelled_pages, proposed_result, scores
from tests.support import shared
from w4f.learn.specs import proposed_spec

MENU = "<nav><ul>" + "".join(f'<li><a href="/{n}">Aisle {n}</a> <b>{n}0</b></li>' for n in range(5)) + "</ul></nav>"


def run(spec, page):
    return w4f.loads(spec).parse(page, url="https://shop.example/")


def script(data, attributes='type="application/ld+json"'):
    return f"<script {attributes}>{json.dumps(data)}</script>"


def product(name, price, code, stock="In stock", shipping="Free", language="en"):
    return f"""<html lang="{language}"><title>{name} | Tea Shop</title>{MENU}<main><h1>{name}</h1>
        <del class="old-price">£99.00</del> <span class="price">{price}</span> <p>Product code: {code}</p>
        <p class="availability">{stock}</p> <button>Add to basket</button>
        <dl><dt>Shipping</dt><dd>{shipping}</dd><dt>Harvest</dt><dd>{name} spring</dd></dl></main>"""


def test_a_product_in_markup():
    spec = proposed_spec([product("Assam Gold", "£4.50", "AG-1041")])
    found = run(spec, product("Sencha", "£1,204.00", "SE-2210", "Sold out"))
    assert (found.name, str(found.price), found.sku, found.in_stock) == ("Sencha", "1204.00 GBP", "SE-2210", False)
    assert not any(value in spec for value in ("Assam", "4.50", "1041", "Aisle"))


@pytest.mark.parametrize(
    ("language", "first", "second"),
    [
        ("de", "4,50 €", "1.204,90 €"),
        ("en", "€4<sup>50</sup>", "€1,204<sup>90</sup>"),
        ("en", "Now €4.50", "Now €1204.90"),
    ],
)
def test_prices_as_shops_write_them(language, first, second):
    spec = proposed_spec([product("Assam Gold", first, "AG-1041", language=language)])
    assert str(run(spec, product("Sencha", second, "SE-2210")).price) == "1204.90 EUR"


def test_a_price_and_a_note_on_stock_make_a_product():
    def page(name):
        text = f"{name} is picked in spring, rolled by hand and dried slowly in the shade of the hills. " * 8
        return f'<h1>{name}</h1><p class="price">£4.50<p class="availability">In stock<p class="description">{text}'

    found = w4f.loads(spec := proposed_spec([page("Assam")])).to_dict(run(spec, page("Uji")))
    assert list(found) == ["name", "price", "in_stock", "description"]


def test_a_product_in_json_ld():
    def page(name, **offer):
        item = {"@type": "Product", "name": name, "sku": f"{name}-1", "brand": {"name": "Leaf"}, "image": "/a.png"}
        return script(item | {"offers": {"priceCurrency": "EUR", **offer}}) + f"<h1>{name}</h1>"

    spec = proposed_spec([page("Assam", price=4.5, availability="https://schema.org/InStock")])
    assert str(run(spec, page("Sencha", price="12.90")).price) == "12.90 EUR"
    gone = run(spec, page("Sencha", availability="OutOfStock"))
    assert (gone.price, gone.in_stock, gone.sku, gone.brand) == (None, False, "Sencha-1", "Leaf")
    assert gone.image == "https://shop.example/a.png"


@pytest.mark.parametrize(
    "form", ['<script id="__NEXT_DATA__" type="application/json">{}</script>', "<script>window.STATE = {};</script>"]
)
def test_a_product_in_the_state_of_a_script(form):
    def page(name, price):
        data = {"props": {"product": {"name": name, "price": price, "sku": f"{name}-7", "inStock": price < 5}}}
        return form.format(json.dumps(data)) + f"<h1>{name}</h1>"

    found = run(proposed_spec([page("Assam", 4.5)]), page("Sencha", 7.25))
    assert (found.price.amount, found.sku, found.in_stock) == (Decimal("7.25"), "Sencha-7", False)


def test_a_list_in_the_state_of_a_script():
    def page(*names):
        return script(
            {"teas": [{"name": each, "grams": len(each)} for each in names]}, 'id="data" type="application/json"'
        )

    found = run(proposed_spec([page("Assam", "Sencha", "Keemun")]), page("Mate", "Rooibos"))
    assert [(each.name, each.grams) for each in found.teas] == [("Mate", 4), ("Rooibos", 7)]


def test_an_article():
    def paragraphs(topic):
        return [
            f"On day {n} the growers of {topic} met again, and talked at length about the weather." for n in range(14)
        ]

    def page(topic, day):
        text = "".join(f"<p>{each}</p>" for each in paragraphs(topic))
        return f"""<title>{topic}</title>{MENU}<article><h1>{topic}</h1><span class="author">By Desk {topic}</span>
            <time datetime="2024-03-0{day}">{day} March 2024</time>
            <div class="story">{text}<div class="share">Share this story with your friends</div></div></article>"""

    found = run(proposed_spec([page("Assam", 4)]), page("Uji", 5))
    assert (found.title, found.author, found.date) == ("Uji", "Desk Uji", date(2024, 3, 5))
    assert found.body == "\n\n".join(paragraphs("Uji"))


def test_any_other_item():
    def page(name, minutes, *ingredients):
        item = {"@type": "Recipe", "name": name, "cookTime": f"PT{minutes}M", "recipeIngredient": ingredients}
        return script(item | {"aggregateRating": {"ratingValue": minutes / 10}}) + f"<h1>{name}</h1>"

    found = run(proposed_spec([page("Scones", 20, "flour")]), page("Jam", 45, "plums", "sugar"))
    assert (found.name, found.cook_time, found.rating_value) == ("Jam", timedelta(minutes=45), Decimal("4.5"))
    assert found.recipe_ingredient == ["plums", "sugar"]


def test_several_pages_keep_what_holds_on_all_and_differs(w4fc, tmp_path):
    pages = [product("Assam", "£4.50", "AG-1041"), product("Sencha", "£7.00", "")]
    paths = [tmp_path / f"{at}.html" for at in range(2)]
    for path, page in zip(paths, pages, strict=True):
        path.write_text(page, encoding="utf-8")
    spec = w4fc("learn", *paths).out
    assert list(w4f.loads(spec).to_dict(run(spec, pages[0]))) == ["name", "price", "in_stock", "harvest"]
    assert w4fc("learn", tmp_path).out == spec


def test_the_notes_beside_a_long_table_are_no_body():
    notes = "<p>The figures are those of the last survey, and leave out gardens of less than an acre.</p>" * 10
    rows = "".join(f"<tr><td>Garden number {at} of the valley<td>{at}" for at in range(200))
    spec = proposed_spec([f"<h1>Gardens</h1><div>{notes}</div><table><tr><th>Name<th>Acres{rows}</table>"])
    assert "acres" in spec
    assert "body" not in spec


def test_a_report_gives_its_table_and_no_price():
    rows = "".join(f"<tr><td>Garden {at}<td>{'$' if at < 2 else ''}<td>{at},200<td>" for at in range(1, 10))
    page = f"<p>Budget: $8,000</p><table><tr><td><td colspan=3>Spring<tr><td><td colspan=3>2024{rows}</table>"
    wrapper = w4f.loads(proposed_spec([page]))
    found = wrapper.to_dict(wrapper.parse(page))
    assert "price" not in found
    assert "Garden 9" in found["rows"][-1].values()


def test_two_copies_of_one_products_page_keep_its_fields():
    page = product("Assam", "£4.50", "AG-1041")
    assert proposed_spec([page, page + "<p>Seen today</p>"]) == proposed_spec([page])


def test_the_sites_own_name_is_not_the_brand():
    links = "".join(f'<a href="/{at}">Shelf {at}</a>' for at in range(50))
    page = product("Assam", "£4.50", "AG-1041").replace("<nav>", f'<a class="brand" href="/">Tea Shop</a>{links}<nav>')
    assert "brand" not in proposed_spec([page])


def test_a_label_wins_over_a_position():
    def page(name, stock, *more):
        rows = [*more, ("Price", "£4.50"), ("Item number", f"{name}-10"), ("Availability", stock), ("Model", "7")]
        cells = "".join(f"<tr><td>{label}<td>{value}" for label, value in rows)
        return f"<h1>{name}</h1><table>{cells}</table><button>Add to basket</button>"

    found = run(proposed_spec([page("Assam", "In stock")]), page("Uji", "No longer available", ("Origin", "Japan")))
    assert (str(found.price), found.sku, found.in_stock, found.model) == ("4.50 GBP", "Uji-10", False, "7")


@pytest.mark.parametrize(
    ("old", "new", "field", "value"),
    [
        ('<del class="old-price">£99.00</del>', '<b class="pricewas">£6.00</b>', "price", "4.50 GBP"),
        ("<main>", script({"@type": "Product", "offers": {"price": 450}}) + "<main>", "price", "4.50 GBP"),
        ("<p>Product code: AG-1041", "<p>Black tea | Ref. AG-1041 | 100 g", "sku", "AG-1041"),
        ('<p class="availability">In stock', "<p>Not available in red", "in_stock", "None"),
        ("<main>", '<main><p class="brand">Learn more</p>', "brand", "None"),
    ],
    ids=["a former price", "cents in the data", "a line of facts", "no note on stock", "no brand"],
)
def test_what_misleads_on_a_products_page(old, new, field, value):
    page = product("Assam", "£4.50", "AG-1041").replace(old, new)
    assert str(getattr(run(proposed_spec([page]), page), field, None)) == value


def test_the_usual_fields_of_a_list_have_the_usual_names():
    def card(at):
        text = f"Leaves of garden {at}, picked in spring, rolled by hand and dried slowly in the shade of hills."
        return f"""<li class="c-box"><h3><a href="/{at}">Tea {at}</a></h3><p class="bfc">{text}</p>
            <s>£{at}9.00</s> <b class="x1">£{at}.50</b><i class="stars stars-{at}"></i><u>In stock</u>"""

    page = f"{MENU}<ul>{''.join(map(card, range(1, 6)))}</ul>"
    wrapper = w4f.loads(proposed_spec([page]))
    first = wrapper.to_dict(wrapper.parse(page, url="https://shop.example/"))["products"][0]
    assert list(first) == ["title", "description", "old_price", "price", "in_stock", "rating", "link"]
    assert (first["in_stock"], first["rating"]) == (True, "stars-1")


TABLES = """<h2>Teas</h2><table><tr><th>Name<th>Price<th>Picked<th>Code<th>Sold
    <tr><td>Assam<sup class="reference">[1]</sup><td>£4.50<td>4 March 2024<td>007<td><span hidden>9</span>1,200
    <tr><td colspan="5">Green<tr><td>Sencha<td>–<td>5 May 2024<td>120<td><span class="sortkey">8</span>31</table>
    <h2>Jams</h2><table><tr><th>Fruit<th>Jars<tr><td>Plum<td>3</table>"""


NAMES = ("Assam", "Sencha", "Oolong", "Keemun", "Nilgiri", "Bancha", "Ceylon", "Yunnan", "Matcha", "Lapsang")


def proposed(page):
    wrapper = w4f.loads(proposed_spec([page]))
    return wrapper.to_dict(wrapper.parse(page, url="https://shop.example/"))


def test_a_group_of_variants_is_a_product():
    def page(name, *states):
        offers = [{"price": 20 + at, "priceCurrency": "USD", "availability": each} for at, each in enumerate(states)]
        variants = [
            {"@type": "Product", "name": f"{name} {at}", "sku": f"{name}-{at}", "offers": offer}
            for at, offer in enumerate(offers)
        ]
        return script({"@type": "ProductGroup", "name": name, "hasVariant": variants}) + f"<h1>{name}</h1>"

    found = run(proposed_spec([page("Cap", "OutOfStock")]), page("Shirt", "OutOfStock", "InStock"))
    assert (found.name, str(found.price), found.sku, found.in_stock) == ("Shirt", "20 USD", "Shirt-0", True)


def test_a_product_that_only_the_head_describes():
    metas = {"og:type": "product", "og:title": "Mug", "product:price:amount": "7.5", "product:price:currency": "GBP"}
    found = proposed("".join(f'<meta property="{name}" content="{text}">' for name, text in metas.items()))
    assert found == {"name": "Mug", "price": {"amount": Decimal("7.5"), "currency": "GBP"}}


def test_a_recipe_with_a_cost_is_no_product():
    recipe = script({"@type": "Recipe", "name": "Chai", "cookTime": "PT5M", "recipeIngredient": ["Tea", "Milk"]})
    assert proposed(recipe + product("Chai", "£0.50", "R-1041"))["recipe_ingredient"] == ["Tea", "Milk"]


def test_a_list_that_only_schema_org_describes():
    questions = [{"@type": "Question", "name": f"{each}?", "acceptedAnswer": {"text": each}} for each in NAMES]
    found = proposed(script({"@type": "FAQPage", "mainEntity": questions}) + "<h1>Help</h1>")
    assert found["questions"][1] == {"title": "Sencha?", "answer": "Sencha"}


def test_an_index_of_plain_links_is_a_list_and_a_menu_is_not():
    links = "<ul>" + "".join(f'<li><a href="/{each}">About {each}</a>' for each in NAMES) + "</ul>"
    assert proposed(f"{MENU}<h1>Index</h1>{links}")["items"][1]["link"] == "https://shop.example/Sencha"
    assert "items" not in proposed(f"{links}<h1>Hours</h1><p>{'We are open on weekdays, from nine to five. ' * 6}")


def test_records_that_are_only_a_heading_and_what_follows_it():
    posts = "".join(f'<h2><a href="/{each}">{each}</a></h2><time>2024-03-05</time><p>On {each}' for each in NAMES)
    second = proposed(f"<h1>News</h1>{posts}")["items"][1]
    assert (second["title"], second["link"]) == ("Sencha", "https://shop.example/Sencha")
    assert "On Sencha" in second.values()


def test_a_long_text_under_a_catalogue_does_not_cost_the_list():
    cards = "".join(
        f'<li class="card"><h3><a href="/{each}">{each}</a></h3><b class="price">£{at + 1}.50</b>'
        for at, each in enumerate(NAMES)
    )
    text = "<p>Our teas are picked in spring, rolled by hand and dried slowly in the shade of the hills.</p>" * 30
    page = f'<meta property="og:type" content="article"><h1>Teas</h1><ul>{cards}</ul><div>{text}</div>'
    assert [each["title"] for each in proposed(page)["products"]] == list(NAMES)


def catalogue(on_sale):
    def amount(text):
        return f'<span class="amount"><bdi><span class="sign">£</span>{text}</bdi></span>'

    def card(at, name):
        shown = amount(f"{at + 1}.00")
        shown = f"<del>{amount(f'{at + 20}.00')}</del> <ins>{shown}</ins>" if at in on_sale else shown
        return f'<li class="product"><a href="/{name}"><h2>{name}</h2><span class="price">{shown}</span></a>'

    return f"<h1>Shop</h1><ul>{''.join(map(card, range(8), NAMES))}</ul>"


@pytest.mark.parametrize("on_sale", [(), (0, 3, 6)])
def test_a_records_price_is_one_field_whatever_its_parts_and_sales(on_sale):
    products = run(proposed_spec([catalogue(on_sale)]), catalogue((1,))).products
    assert [str(each.price) for each in products[:3]] == ["1.00 GBP", "2.00 GBP", "3.00 GBP"]
    if on_sale:
        assert [each.old_price and each.old_price.amount for each in products[:2]] == [None, 21]


def test_a_records_fields_are_named_after_their_marks():
    jobs = "".join(
        f'<article><h2><a href="/{name}">{name}</a></h2><span data-testid="town">{name}ton</span>'
        f'<time datetime="2025-01-1{at}">{at} days ago</time></article>'
        for at, name in enumerate(NAMES)
    )
    second = proposed(f"<h1>Jobs</h1>{jobs}")["items"][1]
    assert (second["town"], str(second["date"])) == ("Senchaton", "2025-01-11")


@pytest.mark.parametrize("line", ["By Ann Lee, 1 March 2024", "Posted by <a href=/a>Ann Lee</a> on March 1, 2024"])
def test_a_byline_that_no_class_names(line):
    text = "<p>The river rose over the weir in the night, and the council met the next morning to talk it over.</p>" * 8
    found = proposed(f"<article><header><h1>Flood</h1><p>{line}</p></header>{text}</article>")
    assert (found["author"], str(found["date"])) == ("Ann Lee", "2024-03-01")


def test_an_empty_tag_does_not_cost_the_list():
    def post(at, name):
        tags = "".join(f'<a class="tag">{each}</a>' for each in (*NAMES[at : at + 2 + at % 2], *[""] * (at == 3)))
        return f'<div class="post"><h2><a href="/{name}">{name}</a></h2><p>On {name}</p><div>{tags}</div></div>'

    posts = proposed("".join(map(post, range(6), NAMES)))["posts"]
    assert list(NAMES[3:6]) in posts[3].values()


def test_a_table_with_a_header_may_hold_another_and_tells_of_rows_that_are_left_out(w4fc, tmp_path):
    page = tmp_path / "page.html"
    page.write_text(
        "<table><tr><th>Tea<th>Tins<tr><td>Assam<td><table><td>4</table><tr><td>Green<tr><td>Uji<td>2</table>"
    )
    written = w4fc("tables", page, "-f", "jsonl")
    assert written.rows == [{"tea": "Assam", "tins": 4}, {"tea": "Uji", "tins": 2}]
    assert "left out 1 row with a single cell, such as a group's title: Green" in written.err


def test_a_json_page_without_values_is_told_what_to_do(w4fc, tmp_path):
    (tmp_path / "api.json").write_text('{"teas": []}')
    assert "If the file is a page, give a value as NAME=VALUE" in w4fc("learn", tmp_path / "api.json").err


def test_the_tables_command(w4fc, tmp_path):
    page = tmp_path / "page.html"
    page.write_text(TABLES, encoding="utf-8")
    assert w4fc("tables", page).out.splitlines()[2:] == ["2. 1 row, 2 columns: Jams", "   Fruit | Jars"]
    first, second = w4fc("tables", page, "1", "-f", "jsonl").rows
    assert (first["name"], first["picked"], first["code"], first["sold"]) == ("Assam", "2024-03-04", "007", 1200)
    assert (second["price"], second["sold"]) == (None, 31)
    assert run(w4fc("tables", page, "2", "--spec").out, TABLES).rows[0].jars == 3
    for arguments in (["3"], ["-f", "csv"]):
        refused = w4fc("tables", page, *arguments)
        assert refused.status == 2
        assert "has 2 tables" in refused.err


@pytest.mark.slow
def test_real_tables_stay_apart_and_lose_their_sort_keys():
    page = shared("corpus/tables/wikipedia_states.html")
    found = run(proposed_spec([page]), page)
    assert list(map(len, (found.area_by_state_territory, found.area_by_division, found.area_by_region))) == [60, 9, 4]
    assert found.area_by_state_territory[0].land_area_rank == 1


@pytest.mark.slow
def test_a_real_shop_has_its_prices():
    page = shared("corpus/books/detail-2025.html")
    found = run(proposed_spec([page]), page)
    assert found.price == found.price_incl_tax
    assert (found.price.currency, found.in_stock) == ("GBP", True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("products", {"price": 0.85, "sku": 1, "in_stock": 1}),
        ("articles", {"body": 0.92}),
    ],
)
def test_a_sample_of_real_pages(name, least):
    """Every eleventh page. The floors are what this sample scores, and not the figures of the whole sets."""
    shared(f"corpus/{name}")
    found = scores(name, [(page, proposed_result(page)) for page in labelled_pages(name)[::11]])
    assert all(found[figure] >= value for figure, value in least.items()), found
