"""Each format, read back by a reader that is not ours."""

import csv
import html
import io
import json
import re
import sqlite3
import sys
from contextlib import closing
from datetime import date, datetime
from decimal import Decimal

import feedparser
import openpyxl
import pyarrow.parquet
import pytest
from lxml import etree
from openpyxl.utils.escape import unescape

from tests.export.samples import FLAT, FLAT_PAGES, SHELF, SHELVES, TEXT, TEXTS, record, texts, write
from tests.support import exact_json, valid_xml
from w4f import ExtractionError
from w4f.export import FORMATS, Output, OutputError, Results, Writer, flat_table, xlsx
from w4f.nsl.plain import to_json
from w4f.nsl.schema import ListOf, RecordField, Scalar


def delimited(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t" if path.suffix == ".tsv" else ","))


def select(path, query):
    with closing(sqlite3.connect(path if path.suffix == ".sqlite" else ":memory:")) as database:
        if path.suffix == ".sql":
            database.executescript(path.read_bytes().decode())
        return database.execute(query).fetchall()


def sheet(path):
    return [list(row) for row in openpyxl.load_workbook(path).active.values]


TITLES = {
    "jsonl": lambda path: [json.loads(line)["title"] for line in path.read_text("utf-8").splitlines()],
    "json": lambda path: [row["title"] for row in json.loads(path.read_bytes())],
    "csv": lambda path: [row[0] for row in delimited(path)[1:]],
    "tsv": lambda path: [row[0] for row in delimited(path)[1:]],
    # openpyxl leaves a sheet's own escapes for control characters in the text.
    "xlsx": lambda path: [unescape(row[0]) for row in sheet(path)[1:]],
    "sqlite": lambda path: [title for (title,) in select(path, "SELECT title FROM Item")],
    "sql": lambda path: [title for (title,) in select(path, "SELECT title FROM Item")],
    "parquet": lambda path: pyarrow.parquet.read_table(path)["title"].to_pylist(),
    "xml": lambda path: [each.text for each in valid_xml(path.read_text("utf-8")).iter("title")],
    "rss": lambda path: [each.text for each in etree.parse(path).iterfind("channel/item/title")],
}


@pytest.mark.parametrize("name", TITLES)
@pytest.mark.parametrize("query", [None, "SELECT title FROM Item"])
def test_text_stays_text_also_when_appended_to(tmp_path, name, query):
    path = write(tmp_path / f"out.{name}", TEXT, texts(), query=query, escape_formulas=False)
    unfit = {"xml": "[\x00\x07\x1b]", "rss": "[\x00\x07\x1b]", "sql": "\x00"}.get(name)
    wanted = [re.sub(unfit, "\ufffd", each) for each in TEXTS] if unfit else TEXTS
    assert TITLES[name](path) == wanted
    assert TITLES[name](write(path, TEXT, texts(), append=True, query=query, escape_formulas=False)) == wanted * 2


@pytest.mark.parametrize("name", TITLES)
def test_no_rows_make_a_file_that_can_be_read_and_added_to(tmp_path, name):
    path = write(tmp_path / f"out.{name}", TEXT, [], append=True)
    assert TITLES[name](path) == []
    for pages in (["a"], [], ["b"]):
        write(path, TEXT, texts(pages), append=True)
    assert TITLES[name](path) == ["a", "b"]


@pytest.mark.parametrize("name", TITLES)
def test_half_a_surrogate_pair_costs_only_itself(tmp_path, name):
    path = write(tmp_path / f"out.{name}", TEXT, texts(["a\ud83db"]))
    assert TITLES[name](path) == ["a" + chr(0xD83D if "json" in name else 0xFFFD) + "b"]


@pytest.mark.parametrize("name", TITLES)
def test_a_stream_gets_what_a_file_gets(tmp_path, name):
    with Writer(Results(TEXT), Output(format=name), stream := io.BytesIO()) as writer:
        writer.write({"title": "a"})
    (path := tmp_path / f"out.{name}").write_bytes(stream.getvalue())
    assert TITLES[name](path) == ["a"]


@pytest.mark.parametrize(
    ("schema", "pages"), [(TEXT, texts([*TEXTS, "\x9b\u2028"])), (FLAT, FLAT_PAGES), (SHELF, SHELVES)]
)
def test_jsonl_is_what_to_json_gives(tmp_path, schema, pages):
    assert write(tmp_path / "out.jsonl", schema, pages).read_text("utf-8").splitlines() == list(map(to_json, pages))


def test_json_keeps_digits(tmp_path):
    rows = exact_json(write(tmp_path / "out.json", FLAT, FLAT_PAGES).read_text())
    assert list(map(str, rows[1].values())) == [
        "007",
        "-5",
        "0.1",
        "50.10",
        "True",
        "2024-03-04",
        "2024-03-04T05:06:07",
    ]


@pytest.mark.parametrize("name", ["csv", "tsv"])
def test_delimited_values(tmp_path, name):
    assert delimited(write(tmp_path / f"out.{name}", FLAT, FLAT_PAGES)) == [
        list(FLAT_PAGES[0]),
        [""] * 7,
        ["007", "-5", "0.1", "50.10", "true", "2024-03-04", "2024-03-04T05:06:07"],
    ]


def test_records_are_dotted_columns_and_lists_are_json(tmp_path):
    header, top, empty, _ = delimited(write(tmp_path / "out.csv", SHELF, SHELVES))
    assert header == ["title", "keeper.name", "keeper.age", "size.1", "size.2", "books"]
    assert top[:5] == ["Top", "Ada", "36", "2", "3"]
    assert exact_json(top[5]) == SHELVES[0]["books"]
    assert empty == ["Empty", "", "", "1", "1", "[]"]
    names, cells = flat_table(Results(SHELF), SHELVES)
    assert (names, next(cells)) == (header, ["Top", "Ada", 36, 2, 3, SHELVES[0]["books"]])


def test_a_formula_in_csv_is_told_of_once_or_escaped(tmp_path, caplog):
    schema = record("Item", title="str", count="int")
    pages = [{"title": each, "count": -5} for each in ("=1+1", "\t@x", "-2+3", "-5", "-")]
    write(tmp_path / "default.csv", schema, pages)
    assert len(caplog.messages) == 1 and "--no-escape-formulas" in caplog.text
    rows = delimited(write(tmp_path / "safe.csv", schema, pages, escape_formulas=True))
    assert rows[1:] == [["'=1+1", "-5"], ["'\t@x", "-5"], ["'-2+3", "-5"], ["-5", "-5"], ["-", "-5"]]
    assert len(caplog.messages) == 1


def test_xlsx_types_outlast_an_append(tmp_path):
    path = write(write(tmp_path / "out.xlsx", FLAT, FLAT_PAGES), FLAT, FLAT_PAGES, append=True)
    values = ["007", -5, 0.1, 50.1, True, datetime.fromisoformat("2024-03-04"), FLAT_PAGES[1]["at"]]
    assert sheet(path)[1:] == [[None] * 7, values] * 2
    assert [each.data_type for each in openpyxl.load_workbook(path).active[3]] == list("snnnbdd")


def test_xlsx_has_no_formulas_or_links_however_many_urls(tmp_path):
    values = ["=1+1", *(f"https://example.org/{at}" for at in range(70_000))]
    book = openpyxl.load_workbook(write(tmp_path / "out.xlsx", TEXT, texts(values)), read_only=True)
    with closing(book):
        assert [(row[0].value, row[0].data_type) for row in book.active][1:] == [(each, "s") for each in values]


def test_xlsx_writes_as_text_what_a_sheet_would_change(tmp_path, caplog):
    zoned = datetime.fromisoformat("2024-03-04T05:06:07+02:00")
    page = FLAT_PAGES[0] | {"count": 1234567890123456789, "day": date(1815, 12, 10), "at": zoned}
    page |= {"price": Decimal("0.1234567890123456789"), "ratio": 0.1 + 0.2}
    row = sheet(write(tmp_path / "out.xlsx", FLAT, [page]))[1]
    assert row[1:] == ["1234567890123456789", 0.3, "0.1234567890123456789", None, "1815-12-10", zoned.isoformat()]
    assert len(caplog.messages) == 4


def test_a_full_sheet_goes_on_in_the_next(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(xlsx, "MAX_ROWS", 3)
    path = write(write(tmp_path / "out.xlsx", TEXT, texts("abc")), TEXT, texts("de"), append=True)
    found = {each.title: [row[0] for row in each.values] for each in openpyxl.load_workbook(path)}
    assert found == {"Item": ["title", "a", "b"], "Item 2": ["title", "c", "d"], "Item 3": ["title", "e"]}
    assert "on 3 sheets" in caplog.text


@pytest.mark.parametrize(
    ("name", "field", "fits", "too_much", "message"),
    [
        ("xlsx", "title", "x" * 32_767, "x" * 32_768, "a cell holds 32,767"),
        ("xlsx", "title", "😀" * 16_383, "😀" * 16_384, "a cell holds 32,767"),
        ("sqlite", "count", 2**63 - 1, 2**63, "64-bit"),
        ("sql", "count", -(2**63), -(2**63) - 1, "64-bit"),
        ("parquet", "count", 2**63 - 1, 2**63, "64-bit"),
        ("sqlite", "price", Decimal("1234567890.12345"), Decimal("1234567890.123456789"), "would round"),
        ("parquet", "price", Decimal("9" * 20 + "." + "9" * 18), Decimal("1E20"), r"decimal\(38, 18\)"),
        ("parquet", "price", Decimal("1." + "0" * 30), Decimal("1E-19"), r"decimal\(38, 18\)"),
    ],
    ids=lambda value: str(value)[:8],
)
def test_a_value_past_a_limit_fails_its_page_alone(tmp_path, name, field, fits, too_much, message):
    with Writer(Results(FLAT), Output(path := tmp_path / f"out.{name}")) as writer:
        with pytest.raises(ExtractionError, match=f"{field} .*{message}"):
            writer.write(FLAT_PAGES[1] | {field: too_much})
        writer.write(FLAT_PAGES[1] | {field: fits})
    assert TITLES[name](path) == [fits if field == "title" else "007"]


@pytest.mark.parametrize("name", ["sqlite", "sql"])
def test_sql_types(tmp_path, name):
    assert select(write(tmp_path / f"out.{name}", FLAT, FLAT_PAGES), "SELECT * FROM Item") == [
        (None,) * 7,
        ("007", -5, 0.1, 50.1, 1, "2024-03-04", "2024-03-04T05:06:07"),
    ]


@pytest.mark.parametrize("name", ["sqlite", "sql"])
def test_lists_are_child_tables_whose_keys_go_on_after_an_append(tmp_path, name):
    path = write(write(tmp_path / f"out.{name}", SHELF, SHELVES[:2]), SHELF, SHELVES[2:], append=True)
    assert select(path, 'SELECT _id, title, "keeper.name", "size.2" FROM Shelf') == [
        (1, "Top", "Ada", 3),
        (2, "Empty", None, 1),
        (3, "Low", None, 5),
    ]
    books = [(1, 1, 0, "Tides", 9.5), (2, 1, 1, "Moss", 12.25), (3, 3, 0, "Salt", None)]
    assert select(path, "SELECT * FROM Shelf_books") == books
    assert select(path, "SELECT * FROM Shelf_books_tags") == [(1, 0, "sea"), (1, 1, "moon"), (3, 0, "sea")]


@pytest.mark.parametrize("name", ["sqlite", "sql"])
def test_names_that_sql_cannot_tell_apart_are_numbered(tmp_path, name):
    schema = record("sqlite_x", a="int", A="int", _id="int", order=ListOf(ListOf(Scalar("int"))))
    path = write(tmp_path / f"out.{name}", schema, [{"a": 1, "A": 2, "_id": 9, "order": [[], [7]]}])
    assert select(path, "SELECT _id, a, A_2, _id_2 FROM _sqlite_x") == [(1, 1, 2, 9)]
    assert select(path, "SELECT * FROM _sqlite_x_order_value") == [(2, 0, 7)]


def test_a_database_keeps_the_tables_that_are_not_ours(tmp_path):
    path = write(write(tmp_path / "out.sqlite", SHELF, SHELVES), TEXT, texts("a"), append=True)
    write(path, record("Shelf", title="str"), texts("b"))
    assert select(path, "SELECT name FROM sqlite_master ORDER BY 1") == [("Item",), ("Shelf",)]
    assert select(path, "SELECT * FROM Item, Shelf") == [("a", "b")]


def test_parquet_types_come_from_the_schema(tmp_path):
    empty = pyarrow.parquet.read_table(write(tmp_path / "empty.parquet", FLAT, FLAT_PAGES[:1]))
    types = ["string", "int64", "double", "decimal128(38, 18)", "bool", "date32[day]", "timestamp[us]"]
    assert list(map(str, empty.schema.types)) == types
    assert pyarrow.parquet.read_table(write(tmp_path / "out.parquet", FLAT, FLAT_PAGES)).to_pylist() == FLAT_PAGES


def test_parquet_keeps_lists(tmp_path):
    path = write(write(tmp_path / "out.parquet", SHELF, SHELVES * 400), SHELF, SHELVES, append=True)
    table = pyarrow.parquet.read_table(path)
    assert table["books"].to_pylist() == [each["books"] for each in SHELVES] * 401
    assert table["keeper.age"].to_pylist() == [36, None, None] * 401


def test_parquet_says_that_it_turns_offsets_into_utc(tmp_path, caplog):
    page = FLAT_PAGES[0] | {"at": datetime.fromisoformat("2024-03-04T05:00+02:00")}
    table = pyarrow.parquet.read_table(write(tmp_path / "out.parquet", FLAT, [page]))
    assert table["at"].to_pylist() == [datetime.fromisoformat("2024-03-04T03:00")]
    assert "in UTC" in caplog.text


def test_parquet_without_its_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(OutputError, match=r"pip install .*\[parquet\]"):
        write(tmp_path / "out.parquet", TEXT, [])


def test_rss(tmp_path):
    schema = record("News", Title="str", link="Url", description="str", author="str", date="datetime", other="int")
    when = datetime.fromisoformat("2024-03-04T05:06:07+02:00")
    first = ["Tea & <cake>", "https://example.org/a?b=1&c=2", "<script>1 < 2</script>", "Ada Lovelace", when, 1]
    pages = [dict(zip([each.name for each in schema.fields], row, strict=True)) for row in (first, ["B", *[None] * 5])]
    feed = feedparser.parse(write(tmp_path / "out.rss", schema, pages).read_bytes())
    assert (feed.bozo, feed.version, feed.feed.link) == (False, "rss20", "https://example.org/")
    entry = feed.entries[0]
    assert "<script>" not in entry.description
    assert [entry.title, entry.link, html.unescape(entry.description), entry.author] == first[:4]
    assert entry.published_parsed[:6] == (2024, 3, 4, 3, 6, 7)
    assert feed.entries[1].title == "B"


def test_rss_says_what_it_lacks(tmp_path):
    with pytest.raises(OutputError, match="--rows stories"):
        write(tmp_path / "out.rss", record("News", stories=ListOf(TEXT)), [])
    with pytest.raises(ExtractionError, match="give it the type date"):
        write(tmp_path / "out.rss", record("News", title="str", date="str"), [{"title": "a", "date": "03/04/24"}])
    with pytest.raises(ExtractionError, match="has neither"):
        write(tmp_path / "out.rss", TEXT, texts([None]))


def test_xml_rows_are_valid(tmp_path):
    root = valid_xml(write(tmp_path / "out.xml", SHELF, SHELVES, rows="books").read_text())
    assert [row.findtext("Shelf.title") for row in root] == ["Top", "Top", "Low"]
    assert root.xpath("row/tags/item/text()") == ["sea", "moon", "sea"]


def test_a_list_has_one_value_a_line(tmp_path):
    schema = record("Page", links=ListOf(record("Link", to="Url")))
    path = write(tmp_path / "out.txt", schema, [{"links": [{"to": "a,b"}, {"to": None}, {"to": '"c"'}]}])
    assert path.read_text() == 'a,b\n"c"\n'
    with pytest.raises(ExtractionError, match="line break"):
        write(path, TEXT, texts(["a\nb"]))
    with pytest.raises(OutputError, match="one column"):
        write(path, FLAT, [], format="list")


def test_a_table_shows_lists_of_records_as_tables(tmp_path):
    lines = write(tmp_path / "out.table", SHELF, SHELVES[:1]).read_text("utf-8").splitlines()
    assert [line.split() for line in lines if "─" not in line] == [
        ["title", "Top"], ["keeper.name", "Ada"], ["keeper.age", "36"], ["size.1", "2"], ["size.2", "3"],
        ["books", "(2)"], ["title", "price", "tags"], ["Tides", "9.50", "sea,", "moon"], ["Moss", "12.25"],
    ]  # fmt: skip


class Terminal(io.BytesIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("name", [None, *(each for each in FORMATS if each != "nsl")])
def test_no_page_steers_a_terminal(name):
    writer = Writer(Results(TEXT), Output(format=name), stream := Terminal())
    if name in ("xlsx", "sqlite", "parquet"):
        with pytest.raises(OutputError, match="name a file"), writer:
            pass
        return
    with writer:
        writer.write({"title": "[red]a\x1b[2J\x9bb"})
    assert writer.output.format == (name or "table")
    assert "[red]a" in (text := stream.getvalue().decode()) and not re.search("[\x1b\x9b]", text)


@pytest.mark.parametrize("name", ["csv", "xml", "nsl"])
def test_the_caller_s_fields_stand_around_the_page_s(tmp_path, name):
    results = Results(
        TEXT, leading=(RecordField("parent", "", TEXT),), trailing=(RecordField("_source", "", Scalar("str")),)
    )
    with Writer(results, Output(path := tmp_path / f"out.{name}")) as writer:
        writer.write(["a"] if writer.takes_nsl else {"title": "a"}, {"_source": "here", "parent": {"title": "up"}})
    if name == "csv":
        assert delimited(path) == [["parent.title", "title", "_source"], ["up", "a", "here"]]
    elif name == "xml":
        assert valid_xml(path.read_text())[0].attrib == {"parent.title": "up", "_source": "here"}
    else:
        assert json.loads(path.read_text()) == {"parent": {"title": "up"}, "nsl": ["a"], "_source": "here"}
