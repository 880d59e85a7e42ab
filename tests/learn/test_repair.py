from functools import cache

import pytest

import w4f
from tests.learn.shop import BOOKS, NEW, OLD, cards, detail, page, renamed, table, wrapped
from w4f.compiler import compile_wrapper
from w4f.hel.diagnostics import Source
from w4f.learn import SavedPagesError, drift, repair
from w4f.proof.saved import save_page
from w4f.runtime.document import Document

DETAIL = """// One book.
EXTRACTION_RULES {
  title: str     = css("#main > h1.name").txt;  // the heading
  author         = css("#main > .facts").tr[0].td.txt;
  publisher      = after("Publisher").txt;
  price: Decimal = css(".offer > p.price").txt;
  stock: int     = css(".offer > .stock").txt, match /(\\d+) available/;
  tags           = css("#main > .tags").li[*].txt;
}
"""
OFFER = 'EXTRACTION_RULES { title: str = css("#main > h1.name").txt; price: Decimal = css(".offer > p.price").txt; }'
CARDS = """EXTRACTION_RULES {
  books: list[Book]+ = css(".shelf > .book")[*] (
      title: str     = .h3.txt  // shown in full
    # link: Url      = .h3.a.getAttr(href)
    # author         = .css(".author").txt
    # isbn           = .css(".isbn").txt
    # price: Decimal = .css(".price").txt
    # tags           = .css(".tags > .tag")[*].txt
  );
  next: Link[Page] | None = css("#main > .pager .next a").click();
}
"""
TABLE = """EXTRACTION_RULES {
  books = css("#stock").tr[1-] ( title = .td[0].txt # author = .td[1].txt # price: Decimal = .td[3].txt );
}
"""
REDESIGNS = {"renamed": renamed, "wrapped": wrapped, "both": lambda html: wrapped(renamed(html))}


load = cache(w4f.loads)


@cache
def compiled(text):
    return compile_wrapper(Source(text))


def run(spec, html):
    wrapper = load(spec)
    return wrapper.to_dict(wrapper.parse(html))


@pytest.fixture
def saved(tmp_path):
    def save(text, *pages):
        spec = tmp_path / "shop.w4f"
        spec.write_text(text, encoding="utf-8")
        wrapper = compiled(text)
        for at, html in enumerate(pages):
            save_page(spec, wrapper, wrapper.default, f"page-{at}", Document(html))
        return spec

    return save


def changes(spec, *pages):
    return {finding.field: finding.change for finding in drift(spec, pages)}


def refused(result):
    return [mend.field for mend in result.mends if mend.refusal]


def test_no_alarm_on_an_unchanged_site(saved):
    spec = saved(DETAIL, *map(detail, OLD[:2]))
    odd = BOOKS[2]._replace(title="1984", price="1,250.00", tags=("a long subject with many words",))
    pages = [*map(detail, NEW), detail(odd), detail(NEW[0], teaser=OLD[0])]
    assert [changes(spec, each) for each in pages] == [{}] * len(pages)
    result = repair(spec, pages)
    assert (result.spec, result.diff, result.mends) == (DETAIL, "", ())


@pytest.mark.parametrize(("text", "layout"), [(CARDS, cards), (TABLE, table)], ids=["cards", "table"])
def test_no_alarm_on_other_items_of_a_list(saved, text, layout):
    assert changes(saved(text, layout(OLD)), layout(NEW), layout(BOOKS[2:3])) == {}


def test_no_alarm_on_the_last_page(saved):
    assert changes(saved(CARDS, cards(OLD)), cards(NEW, None)) == {}


def test_no_alarm_when_an_optional_field_is_absent_now_and_then(saved):
    spec = saved('EXTRACTION_RULES { title = h1.txt; isbn = after("ISBN").txt; }', detail(BOOKS[0]))
    assert changes(spec, *map(detail, BOOKS[1:5])) == {}
    assert changes(spec, *(detail(book, facts=("Author",)) for book in NEW)) == {"isbn": "empty"}


def test_drift_on_a_few_pages_of_many(saved):
    findings = drift(saved(DETAIL, detail(OLD[0])), [*map(detail, NEW), Document(renamed(detail(OLD[1])), name="b")])
    assert [finding.field for finding in findings] == ["title", "author", "price", "stock", "tags"]
    assert {finding.pages for finding in findings} == {("b",)}


def test_drift_to_another_kind_of_value(saved):
    spec = saved('EXTRACTION_RULES { cost = css(".offer").p.txt; }', detail(OLD[0]))
    (finding,) = drift(spec, [detail(NEW[0]).replace('"offer">', '"offer"><p>3 May 2031</p>')])
    assert str(finding) == "cost: gives '3 May 2031' (date) where the saved pages have price, such as '£7.99'"


def test_drift_to_another_field_of_the_same_kind(saved):
    spec = saved(DETAIL, detail(OLD[0]))
    assert changes(spec, detail(NEW[0], facts=("Publisher", "Author"))) == {"author": "moved"}


def test_drift_in_one_branch_of_a_joined_list(saved):
    text = 'EXTRACTION_RULES { names = html ( .css(".name").txt # .after("Author").txt ), flatten; }'
    spec = saved(text, detail(OLD[0]))
    assert (changes(spec, detail(NEW[0])), changes(spec, renamed(detail(NEW[0])))) == ({}, {"names": "empty"})


def test_drift_needs_saved_pages(saved):
    with pytest.raises(SavedPagesError, match="no saved pages"):
        drift(saved(DETAIL), [detail(NEW[0])])


@pytest.mark.parametrize(
    ("redesign", "books"),
    [("renamed", OLD[:1]), ("wrapped", NEW[:1]), ("both", NEW[:1]), ("both", NEW[:3])],
    ids=["renamed, same item", "wrapped, another", "both, another", "both, others"],
)
def test_single_values_and_lists_are_mended(saved, redesign, books):
    change, spec = REDESIGNS[redesign], saved(DETAIL, detail(OLD[0]))
    pages = [change(detail(book)) for book in books]
    assert set(changes(spec, *pages)) == {"title", "author", "price", "stock", "tags"}
    result = repair(spec, pages)
    assert refused(result) == []
    for book in BOOKS:
        assert run(result.spec, change(detail(book))) == run(DETAIL, detail(book)), result.spec
    for untouched in ("// One book.\n", ".txt;  // the heading\n", '  publisher      = after("Publisher").txt;\n'):
        assert untouched in result.spec


@pytest.mark.parametrize(
    ("redesign", "books"),
    [("renamed", OLD), ("wrapped", NEW), ("both", NEW)],
    ids=["renamed, same items", "wrapped, others", "both, others"],
)
def test_records_are_mended(saved, redesign, books):
    change, spec = REDESIGNS[redesign], saved(CARDS, cards(OLD))
    assert changes(spec, change(cards(books))) == {"books": "empty", "next": "empty"}
    result = repair(spec, [change(cards(books))])
    assert refused(result) == []
    assert run(result.spec, change(cards(BOOKS))) == run(CARDS, cards(BOOKS)), result.spec
    assert "// shown in full" in result.spec


@pytest.mark.parametrize("books", [OLD, NEW], ids=["same items", "others"])
def test_reordered_columns_are_noticed_and_mended(saved, books):
    order, spec = ("Title", "Publisher", "Author", "Shipping", "Price"), saved(TABLE, table(OLD))
    assert changes(spec, table(books, order)) == {"books.author": "moved", "books.price": "moved"}
    result = repair(spec, [table(books, order)])
    assert run(result.spec, table(BOOKS, order)) == run(TABLE, table(BOOKS))
    assert "title = .td[0].txt" in result.spec


def test_a_table_that_became_cards(saved):
    result = repair(saved(TABLE, table(OLD)), [cards(OLD)])
    assert run(result.spec, cards(BOOKS)) == run(TABLE, table(BOOKS)), result.mends


def test_a_pattern_is_mended(saved):
    text = """EXTRACTION_RULES {
  books = PATTERN css(".book") < h3 ( title = .txt ), // the name
                                 css(".price") ( price: Decimal = .txt ) >;
}"""
    result = repair(saved(text, cards(NEW)), [renamed(cards(OLD))])
    assert run(result.spec, renamed(cards(BOOKS))) == run(text, cards(BOOKS))
    assert "// the name" in result.spec


def test_a_single_record_is_mended(saved):
    text = 'EXTRACTION_RULES { facts = css(".facts") ( by = .after("Author").txt # isbn = .tr[2].td.txt ); }'
    result = repair(saved(text, detail(OLD[0])), [renamed(detail(NEW[0]))])
    assert run(result.spec, renamed(detail(NEW[1]))) == run(text, detail(NEW[1]))


def test_a_filter_on_records_is_kept(saved):
    text = 'EXTRACTION_RULES { cheap = css("#stock").tr{.cell("Price").txt < 9}[*] ( t = .td.txt # a = .td[1].txt ); }'
    result = repair(saved(text, table(BOOKS)), [renamed(table(BOOKS[::-1]))])
    assert run(result.spec, renamed(table(BOOKS))) == run(text, table(BOOKS))


def test_a_filter_on_a_list_is_not_lost(saved):
    text = 'EXTRACTION_RULES { subjects = css(".tags").li{.txt =~ /^[se]/}[*].txt; }'
    result = repair(saved(text, detail(BOOKS[1])), [renamed(detail(BOOKS[1]))])
    assert (result.spec, refused(result)) == (text, ["subjects"])


@pytest.mark.parametrize("redesign", [str, renamed, REDESIGNS["both"]], ids=["as it was", "renamed", "both"])
@pytest.mark.parametrize("book", [OLD[0], NEW[0]], ids=["same item", "another"])
def test_the_shipping_cost_is_not_the_price(saved, redesign, book):
    result = repair(saved(OFFER, detail(OLD[0])), [redesign(detail(book, price=False, teaser=BOOKS[1]))])
    assert refused(result) == ["price"]
    assert 'price: Decimal = css(".offer > p.price").txt;' in result.spec


@pytest.mark.parametrize("redesign", [str, renamed])
def test_the_shipping_cost_is_not_the_price_in_records(saved, redesign):
    result = repair(saved(CARDS, cards(OLD)), [redesign(cards(NEW, price=False))])
    assert refused(result) == ["books.price"]


@pytest.mark.parametrize(
    "stranger", ["<p>Shipping: £2.20</p>", "<p><b>Gift wrap:</b> £2.20</p>", '<p class="shipping-price">£2.20</p>']
)
def test_a_cost_that_the_saved_page_lacked_is_not_the_price(saved, stranger):
    spec = saved('EXTRACTION_RULES { price = css(".price").txt; }', '<h1>Emma</h1><p class="price">£7.99</p><p>Buy</p>')
    assert refused(repair(spec, [f"<h1>Walden</h1>{stranger}<p>Buy</p>"])) == ["price"]


FACTS = {
    "terms": ("<dl><dt>Author:</dt>{}</dl><dl><dt>Sold by:</dt><dd>{}</dd></dl>", "<dd>{}</dd>"),
    "terms without colons": ("<dl><dt>Author</dt>{}<dt>Sold by</dt><dd>{}</dd></dl>", "<dd><span>{}</span></dd>"),
    "boxes": ("<div><h4>Author:</h4>{}</div><div><h4>Sold by:</h4> {}</div>", "<a>{}</a>"),
    "lines": ("<p><b>Author:</b> {}</p><p>Publisher: {}</p>", "<i>{}</i>"),
}


@pytest.mark.parametrize("facts", FACTS)
@pytest.mark.parametrize("emptied", [True, False], ids=["emptied", "left out"])
def test_what_follows_a_label_without_a_value_is_not_its_value(saved, facts, emptied):
    around, element = FACTS[facts]

    def layout(book, author):
        return page(book.title, f"<h1>{book.title}</h1>{around.format(author, book.publisher)}")

    text = 'EXTRACTION_RULES { author = after("Author").txt; }'
    spec = saved(text, layout(OLD[0], element.format(OLD[0].author)))
    assert changes(spec, layout(NEW[0], element.format(NEW[0].author))) == {}
    result = repair(spec, [layout(book, element.format("") * emptied) for book in NEW[:2]])
    assert (refused(result), result.spec) == (["author"], text)


def test_the_second_item_does_not_stand_in_for_an_emptied_first(saved):
    layout = "<h1>{}</h1><h3>Edition</h3><ul><li>{}</li><li>{}</li><li>Sewn</li></ul>"
    spec = saved('EXTRACTION_RULES { cover = after("Edition").li.txt; }', layout.format("Emma", "Cloth", "Large print"))
    (mend,) = repair(spec, [layout.format("Walden", "", "Abridged")]).mends
    assert mend.refusal.endswith("its place is still there, with nothing in it")


def test_an_aside_does_not_stand_in_for_the_value_before_it(saved):
    layout = '<h1><span id="title">{} <small>[{}]</small></span></h1><p>Buy</p>'
    spec = saved('EXTRACTION_RULES { title = css("#title").pcdata.txt; }', layout.format("Jane Eyre", "Cloth"))
    assert refused(repair(spec, [layout.format("", "Paperback")])) == ["title"]


def test_the_text_after_a_value_may_stand_in_if_it_says_the_same(saved):
    old = '<h1>Emma</h1><a class="profile">By Jane Austen</a><p class="author">Jane Austen</p>'
    spec = saved('EXTRACTION_RULES { title = h1.txt; author = css(".profile").txt; }', old)
    new = '<meta name="author" content="Jane Austen"><h1>Emma</h1><p class="profile-author">Jane Austen</p>'
    assert run(repair(spec, [new]).spec, new)["author"] == "Jane Austen"


def test_a_rule_that_slid_to_the_shipping_cost_is_noticed(saved):
    spec = saved('EXTRACTION_RULES { price = css(".offer").p.txt; }', detail(OLD[0]))
    assert changes(spec, detail(NEW[0], price=False)) == {"price": "moved"}


def test_the_saved_item_in_a_teaser_is_not_the_new_item(saved):
    new = renamed(detail(NEW[0], teaser=OLD[0]))
    assert run(repair(saved(OFFER, detail(OLD[0])), [new]).spec, new) == run(OFFER, detail(NEW[0]))


def test_metadata_tells_where_an_unmarked_value_went(saved):
    def layout(book, body):
        return f'<meta name="author" content="{book.author}"><h1>{book.title}</h1>{body}'

    spec = saved(
        'EXTRACTION_RULES { who = css(".a").txt; }', layout(OLD[0], '<p class="a">Jane Austen</p><p>Larkspur</p>')
    )
    new = layout(NEW[1], "<div><i>Moorland Books</i><br><u>Charlotte Brontë</u></div>")
    assert run(repair(spec, [new]).spec, new) == {"who": "Charlotte Brontë"}


def test_a_value_that_left_the_metadata_is_read_from_the_page(saved):
    script = '<script type="application/ld+json">{"@type": "Book", "author": "Jane Austen"}</script>'
    spec = saved('EXTRACTION_RULES { who = jsonld("Book"), json "author"; }', detail(OLD[0]) + script)
    assert run(repair(spec, [detail(NEW[1])]).spec, detail(NEW[2])) == {"who": "Henry David Thoreau"}


def test_a_label_that_joined_its_value_is_cut_off(saved):
    spec = saved('EXTRACTION_RULES { price: Decimal = after("Price").txt; }', "<h1>Emma</h1><b>Price:</b> £7.99")
    layout = "<h1>Walden</h1><p>Postage: £1.80</p><p>Price: £{}</p>"
    assert str(run(repair(spec, [layout.format("4.99")]).spec, layout.format("5.10"))["price"]) == "5.10"


def test_the_options_of_the_spec_apply(saved):
    text = 'OPTIONS { locale: "de"; drop: "sup"; }\nEXTRACTION_RULES { price: Decimal = css(".preis").txt; }'
    spec = saved(text, '<p><b>Preis:</b> <i class="preis">1.234,50 €<sup>1</sup></i></p>')
    new = "<dl><dt>Preis<sup>2</sup></dt><dd>7,25 €<sup>1</sup></dd></dl>"
    assert str(run(repair(spec, [new]).spec, new)["price"]) == "7.25"


def test_pages_of_both_designs_are_served(saved):
    pages = [detail(NEW[0]), *(renamed(detail(book)) for book in NEW[1:3])]
    result = repair(saved(DETAIL, detail(OLD[0])), pages)
    assert [run(result.spec, each) for each in pages] == [run(DETAIL, detail(book)) for book in NEW[:3]]


def test_saved_results_stand_in_for_rules_that_were_mended(saved):
    spec = saved(DETAIL, detail(OLD[0]))
    spec.write_text(repair(spec, [renamed(detail(NEW[0]))]).spec, encoding="utf-8")
    assert changes(spec, renamed(detail(NEW[1]))) == {}
    assert set(changes(spec, page("Gone", "<p>Not found</p>"))) >= {"title", "price", "stock", "tags"}


def test_no_regex_holds_a_part_of_the_items_own_text(saved):
    spec = saved('EXTRACTION_RULES { title = h1.txt; author = css(".a").txt; }', '<h1>Emma</h1><p class="a">Jane</p>')
    layout = '<h1>{}</h1><p class="author">{} {}</p><p>Ask <a rel="author" href="/about">{}</a></p>'
    result = repair(spec, [layout.format("Emma", "Jane", "Austen", "Jane")])
    assert "Austen" not in result.spec
    assert run(result.spec, layout.format("Dracula", "Bram", "Stoker", "Bram"))["author"] == "Bram"


def subjects(book, item="<li class='old-subject'>{}</li>"):
    return page(book.title, f"<h1>{book.title}</h1><h2>Subjects</h2><ul>{''.join(map(item.format, book.tags))}</ul>")


@pytest.mark.parametrize("book", [BOOKS[1], BOOKS[5]], ids=["same item", "another"])
@pytest.mark.parametrize("item", ["<li class='new-subject'>{}</li>", "<li class='new-subject'><i>▢ </i>{}</li>"])
def test_a_new_class_prefix_and_a_new_bullet_leave_the_items_as_they_were(saved, book, item):
    spec = saved('EXTRACTION_RULES { tags = css(".old-subject")[*].txt; }', subjects(BOOKS[1]))
    result = repair(spec, [subjects(book, item)])
    assert run(result.spec, subjects(BOOKS[3], item)) == {"tags": ["horror", "letters"]}


def test_a_word_that_joined_the_value_is_cut_off(saved):
    spec = saved('EXTRACTION_RULES { author = css("#a").txt; }', '<p>By <b id="a" class="author">Jane Austen</b><p>Buy')
    layout = '<p><b class="author">By {}</b><p>Buy'
    assert run(repair(spec, [layout.format("Bram Stoker")]).spec, layout.format("Bysshe")) == {"author": "Bysshe"}


def test_a_value_is_not_read_from_the_seventh_comment(saved):
    old = '<h1>Emma</h1><p class="author">Jane Austen</p>'
    spec = saved('EXTRACTION_RULES { title = h1.txt; author = css(".author").txt; }', old)
    names = [book.author for book in BOOKS[1:]]
    comments = "".join(f"<li><b>{name}</b> Lovely</li>" for name in [*names[:6], "Jane Austen", *names])
    (mend,) = repair(spec, [f"<h1>Emma</h1><ol>{comments}</ol>"]).mends
    assert "would fit this one item" in mend.refusal


def test_a_list_is_not_found_by_one_items_sub_heading(saved):
    def layout(book, heading):
        items = "".join(f"<li>{tag}</li>" for tag in book.tags)
        return f"<h1>{book.title}</h1><p><b>{heading}:</b></p><ul>{items}</ul><ul><li>Home</li><li>Help</li></ul>"

    spec = saved('EXTRACTION_RULES { title = h1.txt; tags = css(".old-subject")[*].txt; }', subjects(BOOKS[1]))
    result = repair(spec, [layout(BOOKS[1], "Aboard the Pequod")])
    assert run(result.spec, layout(BOOKS[3], "In the castle"))["tags"] == ["horror", "letters"]


@pytest.mark.parametrize("command", ["drift", "repair"])
@pytest.mark.parametrize(("rule", "name"), [('json "title"', "JSON"), ("xml.title.txt", "XML")])
def test_other_formats_are_refused(w4fc, write, command, rule, name):
    spec = write("feed.w4f", f"EXTRACTION_RULES Feed {{ title = {rule}; }}")
    done = w4fc(command, spec, write("page.html", "<h1>A</h1>"))
    assert done.status == 2
    assert f"drift and repair are for HTML pages, and the kind Feed reads {name}" in done.err


def test_an_html_kind_after_one_of_json(tmp_path):
    text = 'EXTRACTION_RULES Feed { title = json "title"; }\n' + OFFER.replace("RULES {", "RULES Book {")
    spec, wrapper = tmp_path / "shop.w4f", compile_wrapper(Source(text))
    spec.write_text(text, encoding="utf-8")
    save_page(spec, wrapper, wrapper.kinds["Book"], "old", Document(detail(OLD[0])))
    assert drift(spec, [detail(NEW[0])], kind="Book") == []
    result = repair(spec, [renamed(detail(NEW[0]))], kind="Book")
    assert (refused(result), len(result.mends)) == ([], 2)


@pytest.mark.parametrize("kept", [True, False])
def test_a_label_with_another_number_is_another_field(saved, kept):
    def book(title, *codes):
        return page(title, f'<h1>{title}</h1><ul class="codes">{"".join(f"<li>{code}</li>" for code in codes)}</ul>')

    text = 'EXTRACTION_RULES { isbn = css(".codes").li[1].txt, match /: (\\d+)/; }'
    spec = saved(text, book("Dune", "ISBN-10: 0441172717", "ISBN-13: 9780441172719"))
    codes = ["ISBN-10: 0141439580", "ISBN-13: 9780141439587"]
    new = renamed(book("Emma", *(codes if kept else codes[:1])))
    assert run(repair(spec, [new]).spec, new) == {"isbn": "9780141439587" if kept else None}


def test_a_list_does_not_run_on_into_the_next(saved):
    def recipe(title, parts, lists):
        steps = [f"Stir the {title} well, and leave it in a warm place for step {word}." for word in "ABCD"]
        items = ["".join(f"<li>{each}</li>" for each in texts) for texts in (parts, steps)]
        return page(title, f"<h1>{title}</h1><h2>Ingredients</h2>{lists.format(*items)}")

    old = recipe("soup", ["2 leeks", "1 l of water", "3 cups of peas"], '<ul id="a">{}</ul><h2>Steps</h2><ol>{}</ol>')
    parts = ["3 cups of flour", "1 l of milk", *(f"{at} cups of seeds" for at in range(4, 14))]
    new = recipe("bread", parts, "<div><ul>{}</ul><ol>{}</ol></div>")
    spec = saved('EXTRACTION_RULES { ingredients = css("#a").li[*].txt; }', old)
    assert run(repair(spec, [new]).spec, new) == {"ingredients": parts}


def test_a_list_is_not_ruled_out_by_the_heading_of_its_first_group(saved):
    def recipe(title, *groups):
        lists = "".join(f"{head}<ul>{''.join(f'<li>{each}</li>' for each in own)}</ul>" for head, own in groups)
        return page(title, f"<h1>{title}</h1><h2>Ingredients</h2><div>{lists}</div><h2>Steps</h2><p>Stir well.</p>")

    old = recipe("Soup", ("", ["2 cups of leeks", "1 l of water", "3 cups of peas", "1 pinch of salt"]))
    crust, filling = ["3 cups of flour", "1 pinch of salt"], ["2 cups of plums", "1 l of milk"]
    new = recipe("Pie", ("<h4>For the crust:</h4>", crust), ("<h4>For the filling:</h4>", filling))
    spec = saved(
        'EXTRACTION_RULES { ingredients = css("#a").li[*].txt; }', old.replace("<ul><li>2", '<ul id="a"><li>2')
    )
    assert run(repair(spec, [new]).spec, new) == {"ingredients": crust + filling}


def comments(title, *names):
    """Jane's own comments are marked as the host's."""
    marks = {"Jane Austen": "entry host"}
    items = "".join(f'<li class="{marks.get(name, "entry")}"><b class="who">{name}</b> Lovely</li>' for name in names)
    return f"<title>{title}</title><h1>{title}</h1><ol>{items}</ol>"


@pytest.mark.parametrize("before", [0, 3], ids=["first by chance", "later"])
def test_one_of_many_like_places_is_found_by_what_marks_it(saved, before):
    jane, *others = (book.author for book in BOOKS)
    old = comments("Emma", others[0], jane, *others[1:]).replace("<ol>", '<ol id="old">')
    spec = saved('EXTRACTION_RULES { title = h1.txt; author = css("#old").li[1].b.txt; }', old)
    result = repair(spec, [comments("Walden", *others[:before], jane, *others[before:], jane, others[0])])
    assert run(result.spec, comments("Dracula", *others[:5], jane))["author"] == jane


def post(title, byline, rest="", heading="h1"):
    logo = '<a class="site-title" href="/">Tea Notes</a>'
    return f"<title>{title} - Tea Notes</title>{logo}<main><{heading}>{title}</{heading}>{byline}</main>{rest}"


BYLINE = 'EXTRACTION_RULES { title = h1.txt; author = css("main > p > b").txt; }'


def test_an_element_that_only_moved_wins_over_the_sites_name(saved):
    spec = saved(BYLINE, post("Assam", '<p>By <b class="writer">Tea Notes</b></p>'))
    new = post("Sencha", '<div>By <b class="writer">Jane Austen</b></div>')
    assert run(repair(spec, [new]).spec, new)["author"] == "Jane Austen"


def test_a_label_in_the_pages_language_names_the_field(saved):
    spec = saved(BYLINE, post("Assam", "<p><b>Jane Austen</b></p>"))
    new = post("Sencha", "<dl><dt>Verlag:<dd>Moorland Books<dt>Autor:<dd>Bram Stoker</dl>")
    assert run(repair(spec, [new]).spec, new)["author"] == "Bram Stoker"


def test_a_headline_with_another_tag_is_found(saved):
    spec = saved(BYLINE, post("Green tea from Uji", "<p><b>Jane Austen</b></p>"))
    new = post("Black tea from Assam", "", heading="h2").replace("Assam -", "Assam (strong) -")
    assert run(repair(spec, [new]).spec, new)["title"] == "Black tea from Assam"


def test_the_author_of_a_teaser_is_not_the_pages(saved):
    byline = '<p>By <b><a href="/people/1">{}</a></b>, Mary Shelley</p>'
    teaser = f'<div><h3><a href="/assam">Assam</a></h3>{byline.format("Jane Austen")}</div>'
    spec = saved(BYLINE, post("Assam", byline.format("Jane Austen")))
    assert refused(repair(spec, [post("Sencha", "<p>Steep it briefly.</p>", teaser)])) == ["author"]
