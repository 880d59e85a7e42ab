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
    assert list(found[0])[1:] == ["issue", "volume", "price", "chg", "percent_chg"]
    assert "None" not in ui.editor.input_value()
    expect(ui.field("rows.price").locator(".pill")).to_have_text("100/100")


def test_a_rejected_total_adds_no_row_and_a_sort_key_is_no_part_of_a_number(ui):
    ui.upload(page := corpus("tables/wikipedia_states.html"))
    table = ui.page.locator("table.wikitable").first
    for state in ("Alaska", "Texas"):
        ui.accept(table.locator(f'a[title="{state}"]'))
    before = records(ui, page)
    table.locator("td", has_text="All U.S. territory").click()
    ui.act("Not one of")
    after = records(ui, page)
    assert 56 <= len(after) < len(before) == 60
    assert after == before[: len(after)]

    table.locator("td", has_text="85.76%").click()
    expect(ui.card.locator(".value")).to_have_text("85.76%")
    ui.card.get_by_role("button", name="Decimal").click()
    ui.act("Add field")
    # This cell's sort key is hidden by a style sheet that the saved page lacks.
    ui.accept(table.locator("td").nth(1))
    expect(ui.tab.locator("#results tbody tr").first.locator("td")).to_have_text(["1", "Alaska", "85.76", "1"])


def test_the_director_and_the_cast_of_other_films_with_roles_that_are_not_all_linked(ui):
    for number in (1, 0):
        ui.upload(film(number))
    ui.accept(ui.page.locator("#overview-top a", has_text="Quentin Tarantino").first, "director")
    ui.accept(ui.page.locator("td.name a").nth(0), "actor")
    ui.accept(ui.page.locator("td.name a").nth(1))
    ui.accept(ui.page.locator("td.character a").first, "role")
    ui.page.locator("td.character div", has_text="Paul").click()
    expect(ui.card.locator(".remark")).to_have_text("The field “role” has this already.")
    for number, name in ((0, "Quentin Tarantino"), (4, "Christopher Nolan"), (6, "Frank Miller")):
        director, cast = ui.result(page := film(number)).values()
        assert director == name
        assert [each["actor"] for each in cast] == texts(page, "td.name a")
        assert [each["role"] for each in cast] == texts(page, "td.character")


def test_a_rule_fills_the_other_open_sample_too(ui):
    for number in (6, 4):
        ui.upload(film(number))
    ui.accept(ui.page.locator("#overview-top a", has_text="Christopher Nolan").first, "director")
    expect(ui.field("director").locator(".samples")).to_have_text("2/2")
    assert [ui.result(film(number))["director"] for number in (6, 0)] == ["Frank Miller", "Quentin Tarantino"]


def test_a_list_of_directors_has_no_writers(ui):
    ui.upload(film(6))
    ui.accept(ui.page.locator("#overview-top a", has_text="Frank Miller").first)
    ui.accept(ui.page.locator("#overview-top a", has_text="Robert Rodriguez").first)
    assert ui.result(film(6)) == {"directors": ["Frank Miller", "Robert Rodriguez"]}
    assert records(ui, film(4)) == ["Christopher Nolan"]


def test_a_list_of_tags_has_no_other_link(ui):
    ui.upload(page := corpus("quotes/quotes-3.html"))
    for at in range(2):
        ui.accept(ui.page.locator(".quote .text").nth(at))
    ui.accept(ui.page.locator(".quote .tag").nth(0), "tags")
    ui.accept(ui.page.locator(".quote .tag").nth(1))
    expected = [list(map(text_of, quote.cssselect(".tag"))) for quote in elements(page, ".quote")]
    assert [quote["tags"] for quote in records(ui, page)] == expected


def test_a_shortened_title_is_taken_in_full_by_the_proposal_and_by_clicks(ui):
    ui.upload(page := corpus("books/list-2025.html"))
    titles = [link.get("title") for link in elements(page, "h3 a")]
    ui.press("Propose fields")
    expect(ui.tab.locator("#results tbody tr")).to_have_count(20)
    expect(ui.tab.locator("#results")).to_contain_text(titles[0])
    fields = ui.tab.locator("#fields .field")
    proposed = fields.count()
    fields.nth(2).press("Delete")
    expect(fields).to_have_count(proposed - 1)
    expect(fields.nth(2)).to_be_focused()
    for _ in range(2):
        ui.tab.keyboard.press("Control+z")
    expect(ui.editor).to_have_value("")
    expect(ui.button("Propose fields")).to_be_visible()

    ui.page.locator("h3 a").first.click()
    expect(ui.card.locator(".value")).to_have_text(titles[0])
    expect(ui.card.locator(".remark")).to_contain_text("cut short")
    ui.act("Add field")
    ui.accept(ui.page.locator("h3 a").nth(1))
    ui.page.locator(".price_color").first.click()
    ui.card.get_by_role("button", name="Money").click()
    ui.tab.keyboard.type("cost\n")
    ui.expect_found(ui.tab.locator("#fields .name").first.inner_text() + ".cost", 20)
    books = [list(book.values()) for book in records(ui, page)]
    assert [title for title, _ in books] == titles
    assert books[0][1] == {"amount": Decimal("51.77"), "currency": "GBP"}
    expect(ui.tab.locator("#results tbody tr").first).to_contain_text("51.77 GBP")
