from decimal import Decimal

import pyarrow.parquet
import pytest

from tests.export.samples import BOOK, FLAT, FLAT_PAGES, SHELF, SHELVES, record, write
from tests.support import exact_json
from w4f.export import Output, OutputError, Results, Writer, list_fields
from w4f.nsl.schema import ListOf


@pytest.fixture
def rows(tmp_path):
    return lambda schema, pages, **flags: exact_json(write(tmp_path / "out.json", schema, pages, **flags).read_text())


def test_each_item_is_a_row_with_the_page_s_single_fields(rows):
    found = rows(SHELF, SHELVES, rows="books")
    assert [row["title"] for row in found] == ["Tides", "Moss", "Salt"]
    assert found[0] == {"Shelf.title": "Top", "keeper": SHELVES[0]["keeper"], "size": [2, 3], **SHELVES[0]["books"][0]}


def test_rows_of_an_inner_list(rows):
    assert list_fields(SHELF) == ["books", "books.tags"]
    found = [(row["Shelf.title"], row["title"], row["tags"]) for row in rows(SHELF, SHELVES, rows="books.tags")]
    assert found == [("Top", "Tides", "sea"), ("Top", "Tides", "moon"), ("Low", "Salt", "sea")]


def test_rows_of_a_list_in_a_record_and_of_missing_items(rows):
    schema = record("Page", box=record("Box", books=ListOf(BOOK)))
    found = rows(schema, [{"box": None}, {"box": {"books": [None]}}], rows="box.books")
    assert found == [{"title": None, "price": None, "tags": []}]


def test_rows_takes_only_a_list(rows):
    with pytest.raises(OutputError, match="title is not one; choose from books, books.tags"):
        rows(SHELF, SHELVES, rows="title")


def test_a_query_joins_child_tables(rows):
    query = """SELECT s.title, b.title, "keeper.name" FROM Shelf s JOIN Shelf_books b ON b._parent = s._id
               JOIN Shelf_books_tags t ON t._parent = b._id WHERE t.value = 'sea' ORDER BY 1; -- by "shelf"
    """
    assert rows(SHELF, SHELVES, query=query) == [
        {"title": "Low", "title_2": "Salt", "keeper.name": None},
        {"title": "Top", "title_2": "Tides", "keeper.name": "Ada"},
    ]


def test_a_query_compares_numbers_as_numbers(rows):
    query = "WITH dear AS (SELECT * FROM books WHERE price > 10) SELECT title, price FROM dear"
    assert rows(SHELF, SHELVES, rows="books", query=query) == [{"title": "Moss", "price": Decimal("12.25")}]


def test_columns_keep_their_types_through_a_query(tmp_path):
    path = write(tmp_path / "out.parquet", FLAT, FLAT_PAGES, query="SELECT * FROM Item")
    assert pyarrow.parquet.read_table(path).to_pylist() == FLAT_PAGES


def test_a_computed_column_has_the_type_of_all_its_values(tmp_path):
    query = """WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1500)
               SELECT i + 0 AS a, iif(i < 1500, i, 0.5) AS b, iif(i < 1500, i, 'x') AS c, NULL AS d FROM n"""
    for _ in range(2):
        table = pyarrow.parquet.read_table(write(tmp_path / "out.parquet", FLAT, [], query=query, append=True))
    assert list(map(str, table.schema.types)) == ["int64", "double", "string", "string"]
    assert table.to_pylist()[2999] == {"a": 1500, "b": 0.5, "c": "x", "d": None}


def test_a_union_may_put_other_values_in_a_typed_column(rows):
    query = "SELECT day, sold FROM Item WHERE sold UNION ALL SELECT 'total', 7"
    assert rows(FLAT, FLAT_PAGES, query=query) == [{"day": "2024-03-04", "sold": 1}, {"day": "total", "sold": 7}]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT * FROM books", r"no such table: books.*Shelf_books \(_id, _parent, _position, title, price\)"),
        ('SELECT "keeper.nam" FROM Shelf', "no such column: keeper.nam"),
        ("DELETE FROM Shelf", "one SELECT"),
        ("SELECT 1; DROP TABLE Shelf", "one SELECT"),
        ("ATTACH 'other.db' AS other", "one SELECT"),
        ("SELECT ?", "parameters"),
        ("", "one SELECT"),
    ],
)
def test_a_wrong_query_is_refused_before_the_run(query, message):
    with pytest.raises(OutputError, match=message):
        Writer(Results(SHELF), Output(query=query))


@pytest.mark.parametrize("query", ["SELECT json(title) FROM Shelf", "SELECT x'00'", "SELECT 1e999"])
def test_a_query_that_fails_late_writes_no_file(tmp_path, query):
    with pytest.raises(OutputError, match="malformed JSON|BLOB or an infinite"):
        write(tmp_path / "out.csv", SHELF, SHELVES, query=query)
    assert not list(tmp_path.iterdir())
