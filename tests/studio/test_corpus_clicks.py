"""Clicks on the corpus's pages give the rules that a person means, by the default button."""

import csv
import re
import shutil

import pytest
from lxml import html

import w4f
from tests.support import shared


def film(number):
    return shared(f"corpus/swde/movie-imdb/{number:04}.htm")


def text_of(element):
    return " ".join(element.text_content().split())


def elements(page, selector):
    """What another parser finds in a page."""
    return html.fromstring(page.read_bytes().decode("utf-8", "replace")).cssselect(selector)


def texts(page, selector):
    return list(map(text_of, elements(page, selector)))


@pytest.fixture
def opened(calls, folder):
    def open_pages(*pages):
        for page in pages:
            shutil.copy(page, folder)
            calls.open(file=page.name)
        return pages[-1]

    return open_pages


def result(calls, page):
    wrapper = w4f.loads(calls.text)
    return list(wrapper.to_dict(wrapper.parse(page)).values())


def values(records):
    return [list(record.values()) for record in records]


def test_banks(calls, opened):
    page = opened(shared("corpus/tables/banklist.html"))
    for selector, at in [("td.institution a", 0), ("td.institution a", 1), *(("#table td", at) for at in range(1, 7))]:
        calls.accept(selector, at)
    with page.with_suffix(".csv").open(encoding="utf-8") as file:
        heading, *banks = csv.reader(file)
    (rows,) = result(calls, page)
    assert list(rows[0]) == [name.lower().replace(" ", "_") for name in heading]
    # The file leaves out the notes and the links to translations that a few cells have.
    for row, bank in zip(values(rows), banks, strict=True):
        assert all(text.startswith(" ".join(own.split())) for text, own in zip(row[:5], bank[:5], strict=True))
    assert all(re.fullmatch(r"\w+ \d+, \d{4}", date) for row in values(rows) for date in row[5:])
    assert len(rows) == len(banks) == 506


def test_stocks(calls, opened):
    page = opened(shared("corpus/tables/nyse_wsj.html"))
    for at in (6, 12, 7, 8, 9, 10, 11):
        calls.accept(".mdcTable td", at)
    (rows,) = result(calls, page)
    assert values(rows) == [list(map(text_of, row)) for row in elements(page, ".mdcTable tr")[1:101]]
    assert list(rows[0]) == ["column_1", "issue", "volume", "price", "chg", "percent_chg"]
    assert "None" not in calls.text


def test_states(calls, opened):
    page = opened(shared("corpus/tables/wikipedia_states.html"))
    for state in ("Alaska", "Texas"):
        calls.accept(f'.wikitable a[title="{state}"]')
    before = values(*result(calls, page))
    calls.accept(".wikitable tr:last-child td", how="reject", names=["rows"])
    after = values(*result(calls, page))
    assert 56 <= len(after) < len(before) == 60
    assert after == before[: len(after)]
    calls.accept(".wikitable td", 7, type="Decimal")
    calls.accept(".wikitable td", 1)
    assert [cell["text"] for cell in calls.shown["tables"][0]["rows"][0]["cells"]] == ["Alaska", "85.76", "1"]


@pytest.mark.parametrize(("samples", "unseen"), [((1, 0), (4, 6)), ((6, 4), (6, 0))])
def test_director_and_cast(calls, opened, samples, unseen):
    opened(*map(film, samples))
    calls.accept("#overview-top .txt-block a", name="director")
    calls.accept("td.name a", 0, name="actor")
    calls.accept("td.name a", 1)
    for page in map(film, unseen):
        director, cast = result(calls, page)
        assert director == texts(page, "#overview-top .txt-block a")[0]
        assert [each["actor"] for each in cast] == texts(page, "td.name a")


def test_characters_with_and_without_a_link(calls, opened):
    page = opened(film(0))
    for selector, at in (("td.name a", 0), ("td.name a", 1), ("td.character a", 0)):
        calls.accept(selector, at)
    # The first click may have given the whole column already.
    if "problem" in calls.shown:
        calls.accept("td.character div:not(:has(a))")
    assert [role for _, role in values(*result(calls, page))] == texts(page, "td.character")


def test_directors(calls, opened):
    page = opened(film(6))
    for at in range(2):
        calls.accept("#overview-top .txt-block a", at)
    assert calls.result == {"directors": ["Frank Miller", "Robert Rodriguez"]}
    assert result(calls, film(4)) == [["Christopher Nolan"]] != result(calls, page)


def test_tags(calls, opened):
    page = opened(shared("corpus/quotes/quotes-3.html"))
    for selector, at in ((".quote .text", 0), (".quote .text", 1), (".quote .tag", 0), (".quote .tag", 1)):
        calls.accept(selector, at)
    expected = [list(map(text_of, quote.cssselect(".tag"))) for quote in elements(page, ".quote")]
    assert [tags for _, tags in values(*result(calls, page))] == expected


def test_shortened_titles(calls, opened):
    page = opened(shared("corpus/books/list-2025.html"))
    for at in range(2):
        calls.accept("h3 a", at)
    assert result(calls, page) == [[{"title": link.get("title")} for link in elements(page, "h3 a")]]
