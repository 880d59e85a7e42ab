"""Results go into PostgreSQL, and `--key` makes an upsert there and in SQLite. All of a run goes in, or none."""

import json
import sqlite3
from contextlib import closing
from datetime import date
from decimal import Decimal

import psycopg
import pytest

SPEC = """EXTRACTION_RULES Tea {
  code: str | None = h1.txt;
  price: Decimal = b.txt;
  tins: list[Tin] = css("li")[*] ( size: int = .i.txt # tags: list[str] = .u[*].txt );
}"""
WHOLE = """SELECT code, price, size, value FROM "Tea" tea LEFT JOIN "Tea_tins" tin ON tin._parent = tea._id
    LEFT JOIN "Tea_tins_tags" tag ON tag._parent = tin._id ORDER BY code, tin._position, tag._position"""


class Database:
    def __init__(self, place, connect):
        self.place, self.connect = place, connect

    def __call__(self, statement):
        with closing(self.connect()) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None


@pytest.fixture
def server(postgres):
    postgres.clear()
    return Database(f"{postgres.url}#Tea", lambda: psycopg.connect(postgres.url, autocommit=True))


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def database(request):
    if request.param == "postgres":
        return request.getfixturevalue("server")
    return Database("teas.db", lambda: sqlite3.connect("teas.db", isolation_level=None))


@pytest.fixture
def run(w4fc, write):
    """run(place, teas, *flags). A tea is its code, its price, and for each of its tins the size and the tags."""

    def page(code, price, tins):
        items = (f"<li><i>{size}</i>{''.join(f'<u>{tag}</u>' for tag in tags)}" for size, tags in tins.items())
        return f"{f'<h1>{code}</h1>' if code else ''}<b>{price}</b><ul>{''.join(items)}</ul>"

    def run(place, teas, *flags):
        pages = [write(f"{at}.html", page(*tea)) for at, tea in enumerate(teas)]
        return w4fc("run", write("tea.w4f", SPEC), *pages, "-o", place, *flags)

    return run


def test_a_key_replaces_a_row_with_its_lists_and_keeps_its_id(run, database):
    first = [("a", 1, {1: "xy", 2: "z"}), ("b", 9, {9: "q"}), ("b", 2, {3: "w"})]
    assert run(database.place, first, "--key", "code").status == 0
    ids = database('SELECT code, _id FROM "Tea" ORDER BY code')
    for _ in range(2):
        second = [("c", 3, {5: "st"}), ("a", 8, {8: "q"}), ("a", 4, {6: "v", 7: ""})]
        assert run(database.place, second, "--key", "code").status == 0
        rows = [("a", 4, 6, "v"), ("a", 4, 7, None), ("b", 2, 3, "w"), ("c", 3, 5, "s"), ("c", 3, 5, "t")]
        assert database(WHOLE) == rows
    assert database('SELECT code, _id FROM "Tea" ORDER BY code')[:2] == ids
    assert database('SELECT (SELECT count(*) FROM "Tea_tins"), count(*) FROM "Tea_tins_tags"') == [(4, 4)]


def test_a_key_may_have_several_columns_and_goes_with_a_query(run, database):
    for price in (1, 2, 2):
        flags = ["--key", "code,price", "--query", "SELECT code, price FROM Tea"]
        assert run(database.place, [("a", price, {})], *flags).status == 0
    assert database('SELECT * FROM "Tea" ORDER BY price') == [("a", 1), ("a", 2)]


def test_without_a_key_rows_are_replaced_or_appended(run, database):
    run(database.place, [("a", 1, {1: "x"})])
    run(database.place, [("b", 2, {2: "y"})])
    run(database.place, [("b", 3, {3: "z"})], "--append")
    assert database(WHOLE) == [("b", 2, 2, "y"), ("b", 3, 3, "z")]
    result = run(database.place, [("c", 4, {}), ("b", 4, {})], "--key", "code")
    assert result.refused and "several rows with the key b" in result.err
    assert database(WHOLE) == [("b", 2, 2, "y"), ("b", 3, 3, "z")]


def test_a_wrong_or_missing_key_is_told(run, database):
    assert "choose from code, price" in run(database.place, [("a", 1, {})], "--key", "kode").err
    assert "for a database" in run("teas.csv", [("a", 1, {})], "--key", "code").err
    result = run(database.place, [("a", 1, {}), (None, 2, {})], "--key", "code")
    assert (result.status, database(WHOLE)) == (1, [("a", 1, None, None)])
    assert "code is the key, and has no value" in result.err


def test_a_run_that_the_database_refuses_halfway_changes_nothing(run, database):
    run(database.place, [("a", 1, {1: "x"}), ("b", 2, {2: "y"})])
    database('CREATE UNIQUE INDEX one_tag ON "Tea_tins_tags" (value)')
    assert run(database.place, [("a", 5, {5: "y"}), ("c", 6, {})], "--key", "code").refused
    assert database(WHOLE) == [("a", 1, 1, "x"), ("b", 2, 2, "y")]


@pytest.mark.slow
def test_a_table_of_the_users_own_keeps_its_other_columns(run, server, postgres):
    server("""CREATE TABLE tins (id serial, size int, code text, price numeric, note text);
        INSERT INTO tins (code, note) VALUES ('a', 'mine'); CREATE TABLE other (code int, price numeric)""")
    flags = ["--query", "SELECT code, price FROM Tea", "--key", "code"]
    assert run(f"{postgres.url}#public.tins", [("a", 1, {}), ("b", 2, {})], *flags).status == 0
    assert server("SELECT id, code, price, note FROM tins ORDER BY id") == [(1, "a", 1, "mine"), (2, "b", 2, None)]
    assert "has no column _id" in run(f"{postgres.url}#tins", [("a", 1, {})]).err
    assert "has another type" in run(f"{postgres.url}#other", [("007", 1, {})], *flags).err
    assert "there is no schema sales" in run(f"{postgres.url}#sales.tins", [("a", 1, {})]).err


@pytest.mark.slow
def test_values_and_names_arrive_as_they_are(w4fc, write, server, postgres):
    spec = """EXTRACTION_RULES { text = json "text"; xmin: Decimal = json "n"; day: date = json "day";
        ok: bool = json "ok"; absent: int | None = json "absent"; }"""
    text = "'); DROP \\N\t$1 %s ? é\0"
    page = write(
        "page.json", json.dumps({"text": text, "n": "0.10000000000000000001", "day": "2024-03-04", "ok": True})
    )
    result = w4fc("run", write("odd.w4f", spec), page, "-o", f'{postgres.url}#a"; %25s $1')
    assert (result.status, result.out, "NUL" in result.err) == (0, "", True)
    row = (text.replace("\0", "\ufffd"), Decimal("0.10000000000000000001"), date(2024, 3, 4), True, None)
    assert server('SELECT * FROM "a""; %s $1"') == [row]
