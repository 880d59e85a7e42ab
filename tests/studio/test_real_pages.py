"""Clicks on the corpus's pages give the rules that a person means. The browser can reach none of their sites."""

import csv
from datetime import datetime
from decimal import Decimal

from lxml import html
from playwright.sync_api import expect

from tests.support import shared


def corpus(path):
    return shared(f"corpus/{path}")


def film(number):
    return corpus(f"swde/movie-imdb/{number:04}.htm")


def text_of(element):
    return " ".join(element.text_content().split())


def elements(page, selector):
    """What another parser finds in a page."""
    return html.fromstring(page.read_bytes().decode("utf-8", "replace")).cssselect(selector)


def texts(page, selector):
    return list(map(text_of, elements(page, selector)))


def days(texts, layout):
    return [datetime.strptime(text, layout) for text in texts]


def records(ui, page):
    """The items of the spec's only field."""
    (items,) = ui.result(page).values()
    return items


def test_the_cells_beside_a_link_widen_its_records_to_the_rows(ui):
    ui.upload(page := corpus("tables/banklist.html"))
    for at in range(2):
        ui.accept(ui.page.locator("td.institution a").nth(at))
    for at in range(1, 7):
        ui.accept(ui.page.locator("#table td").nth(at))
    with corpus("tables/banklist.csv").open(encoding="utf-8") as file:
        heading, *banks = csv.reader(file)
    rows = records(ui, page)
    assert list(rows[0]) == [name.lower().replace(" ", "_") for name in heading]
    assert len(rows) == 506
    for row, bank in zip((list(row.values()) for row in rows), banks, strict=True):
        # The file leaves out the second lines that a few cells have, and writes dates otherwise.
        assert all(text.startswith(" ".join(own.split())) for text, own in zip(row[:5], bank[:5], strict=True))
        assert days(row[5:], "%B %d, %Y") == days(bank[5:], "%d-%b-%y")
    assert '.cell("City")' in ui.editor.input_value()


def test_every_column_of_a_table_whose_classes_vary_is_whole(ui):
    ui.upload(page := corpus("tables/nyse_wsj.html"))
    rows = ui.page.locator("table.mdcTable").first.locator("tr")
    for row, column in [(1, 0), (2, 0), *((1, at) for at in range(1, 6))]:
        ui.accept(rows.nth(row).locator("td").nth(column))
    expected = [list(map(text_of, row)) for row in elements(page, "table.mdcTable")[0].cssselect("tr")[1:]]
    found = records(ui, page)
    assert [list(row.values()) for row in found] == expected
    assert list(found[0])[2:5] == ["volume", "price", "chg"]
    assert "None" not in ui.editor.input_value()
    expect(ui.field("rows.price").locator(".pill")).to_have_text("100/100")


def test_a_rejected_total_adds_no_row_and_a_sort_key_is_no_part_of_a_number(ui):
    ui.upload(page := corpus("tables/wikipedia_states.html"))
    table = ui.page.locator("table.wikitable").first
    for state in ("Alaska", "Texas"):
        ui.accept(table.locator(f'a[title="{state}"]'))
    table.locator("td", has_text="All U.S. territory").click()
    ui.act("Not one of")
    names = [next(iter(row.values())) for row in records(ui, page)]
    assert names[:2] == ["Alaska", "Texas"]
    assert 56 <= len(names) <= 59
    assert "All U.S. territory" not in names

    table.locator("td", has_text="85.76%").click()
    expect(ui.card.locator(".value")).to_have_text("85.76%")
    ui.card.get_by_role("button", name="Decimal").click()
    ui.act("Add field")
    expect(ui.tab.locator("#results tbody tr").first.locator("td").last).to_have_text("85.76")


def test_the_cast_and_the_director_of_films_that_were_not_clicked(ui):
    for number in (1, 0):
        ui.upload(film(number))
    ui.accept(ui.page.locator("#overview-top a", has_text="Quentin Tarantino").first, "director")
    ui.accept(ui.page.locator("td.name a").nth(0), "actor")
    ui.accept(ui.page.locator("td.name a").nth(1))
    for number, name in ((4, "Christopher Nolan"), (6, "Frank Miller")):
        director, cast = ui.result(film(number)).values()
        assert (director, [each["actor"] for each in cast]) == (name, texts(film(number), "td.name a"))


def test_a_rule_fills_the_other_open_sample_too(ui):
    for number in (6, 4):
        ui.upload(film(number))
    ui.accept(ui.page.locator("#overview-top a", has_text="Christopher Nolan").first, "director")
    expect(ui.field("director").locator(".samples")).to_have_text("2/2")
    assert ui.result(film(6)) == {"director": "Frank Miller"}


def test_a_value_that_is_linked_in_some_rows_only(ui):
    ui.upload(film(0))
    for at in range(2):
        ui.accept(ui.page.locator("td.name a").nth(at))
    ui.accept(ui.page.locator("td.character a").first, "role")
    ui.page.locator("td.character div", has_text="Paul").click()
    expect(ui.card).to_be_visible()
    # The first click may have given the whole column already.
    if ui.card.get_by_role("button", name="Add to “role”").count():
        ui.act("Add to “role”")
    assert [row["role"] for row in records(ui, film(0))] == texts(film(0), "td.character")


def test_a_list_of_directors_has_no_writers(ui):
    ui.upload(film(6))
    ui.accept(ui.page.locator("#overview-top a", has_text="Frank Miller").first)
    ui.page.locator("#overview-top a", has_text="Robert Rodriguez").first.click()
    ui.act("List of")
    assert records(ui, film(6)) == ["Frank Miller", "Robert Rodriguez"]


def test_a_list_of_tags_has_no_other_link(ui):
    ui.upload(page := corpus("quotes/quotes-3.html"))
    for at in range(2):
        ui.accept(ui.page.locator(".quote .text").nth(at))
    ui.accept(ui.page.locator(".quote .tag").nth(0), "tags")
    ui.page.locator(".quote .tag").nth(1).click()
    ui.act("List of")
    expected = [list(map(text_of, quote.cssselect(".tag"))) for quote in elements(page, ".quote")]
    assert [quote["tags"] for quote in records(ui, page)] == expected


def test_a_shortened_title_is_taken_in_full(ui):
    ui.upload(page := corpus("books/list-2025.html"))
    ui.page.locator("h3 a").first.click()
    titles = [link.get("title") for link in elements(page, "h3 a")]
    expect(ui.card.locator(".value")).to_have_text(titles[0])
    expect(ui.card.locator(".remark")).to_contain_text("cut short")
    ui.act("Add field")
    ui.accept(ui.page.locator("h3 a").nth(1))
    ui.page.locator(".price_color").first.click()
    ui.card.get_by_role("button", name="Money").click()
    ui.act("Add field")
    books = [list(book.values()) for book in records(ui, page)]
    assert [title for title, _ in books] == titles
    assert books[0][1] == {"amount": Decimal("51.77"), "currency": "GBP"}


def test_the_proposal_is_one_click_and_one_step_back(ui):
    ui.upload(page := corpus("books/list-2025.html"))
    ui.press("Propose fields")
    expect(ui.tab.locator("#results tbody tr")).to_have_count(20)
    expect(ui.tab.locator("#results")).to_contain_text(elements(page, "h3 a")[0].get("title"))
    ui.press("Undo")
    expect(ui.editor).to_have_value("")
    expect(ui.button("Propose fields")).to_be_visible()
