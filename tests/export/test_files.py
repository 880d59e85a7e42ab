"""An existing file is never spoilt."""

import codecs
import errno
import json
import os
import sqlite3
from contextlib import closing

import openpyxl
import pytest

from tests.export.samples import FLAT, FLAT_PAGES, SHELF, SHELVES, TEXT, record, texts, write
from w4f.export import FORMATS, Output, OutputError, Results, Writer
from w4f.nsl.schema import ListOf

NAMED = [name for name in FORMATS if name not in ("nsl", "list", "table")]


@pytest.mark.parametrize("name", NAMED)
@pytest.mark.parametrize("append", [False, True])
def test_an_interrupted_run_leaves_the_file_and_nothing_else(tmp_path, name, append):
    path = write(tmp_path / f"out.{name}", TEXT, texts("a"))
    before = path.read_bytes()
    with pytest.raises(KeyboardInterrupt), Writer(Results(TEXT), Output(path, append=append)) as writer:
        writer.write({"title": "b"})
        assert path.read_bytes() == before
        raise KeyboardInterrupt
    with Writer(Results(TEXT), Output(path, append=append)) as writer:
        writer.write({"title": "b"})
        writer.discard()
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)


def test_a_full_disk_leaves_the_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = write(tmp_path / "out.csv", TEXT, texts("a"))
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        write(path, TEXT, texts("b"))
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "title\na\n")


@pytest.mark.parametrize("name", NAMED)
@pytest.mark.parametrize("query", [None, "SELECT * FROM Item", "SELECT title, upper(link) AS link FROM Item"])
def test_other_columns_are_refused_before_the_run(tmp_path, name, query):
    path = write(tmp_path / f"out.{name}", TEXT, texts("a"), query=query and "SELECT * FROM Item")
    before = path.read_bytes()
    writer = Writer(Results(record("Item", title="str", link="str")), Output(path, append=True, query=query))
    with pytest.raises(OutputError, match="cannot append to .*other columns"), writer:
        pytest.fail("the run began")
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)


@pytest.mark.parametrize("name", ["jsonl", "json", "xml", "sqlite", "sql", "parquet"])
def test_other_columns_inside_a_list_are_refused(tmp_path, name):
    path = write(tmp_path / f"out.{name}", record("Page", items=ListOf(TEXT)), [{"items": texts("a")}])
    with pytest.raises(OutputError, match="other columns"):
        write(path, record("Page", items=ListOf(FLAT)), [], append=True)


@pytest.mark.parametrize("name", [name for name in FORMATS if name != "list"])
@pytest.mark.parametrize("content", [b"some notes of mine\n", b"\xff\xfe\x00\x01" * 50])
def test_a_file_of_another_format_is_refused(tmp_path, name, content):
    (path := tmp_path / f"out.{name}").write_bytes(content)
    with pytest.raises(OutputError, match="cannot append"):
        write(path, TEXT, [], append=True)
    assert path.read_bytes() == content


@pytest.mark.parametrize("name", ["json", "xml", "sql", "rss", "xlsx", "parquet", "csv"])
def test_a_file_that_was_cut_short_is_refused(tmp_path, name):
    path = write(tmp_path / f"out.{name}", TEXT, texts(["a", "b," * 25]))
    path.write_bytes(path.read_bytes()[:-12])
    with pytest.raises(OutputError, match="cannot append"):
        write(path, TEXT, texts("c"), append=True)


@pytest.mark.parametrize("name", ["jsonl", "json", "csv", "tsv", "xml", "sql", "rss"])
def test_a_file_that_windows_saved_is_added_to_as_a_clean_one(tmp_path, name):
    path = write(tmp_path / f"out.{name}", SHELF, SHELVES[:1])
    path.write_bytes(codecs.BOM_UTF8 + path.read_bytes().rstrip().replace(b"\n", b"\r\n"))
    write(path, SHELF, SHELVES[1:], append=True)
    assert path.read_text("utf-8-sig") == write(tmp_path / f"clean.{name}", SHELF, SHELVES).read_text("utf-8")


@pytest.mark.parametrize("name", ["sqlite", "sql", "parquet"])
def test_another_type_is_refused(tmp_path, name):
    path = write(tmp_path / f"out.{name}", record("Item", title="int"), texts([7]))
    before = path.read_bytes()
    with pytest.raises(OutputError, match="cannot append"):
        write(path, TEXT, texts(["007"]), append=True)
    computed = "SELECT trim(title) AS title FROM Item"
    write(path, TEXT, [], append=True, query=computed)
    with pytest.raises(OutputError, match=f"the result is in .*out.conflict.{name}"):
        write(path, TEXT, texts(["007"]), append=True, query=computed)
    assert path.read_bytes() == before
    assert b"007" in (tmp_path / f"out.conflict.{name}").read_bytes()


def test_an_indented_array_with_a_long_first_row(tmp_path):
    (path := tmp_path / "out.json").write_text(json.dumps(texts(["x" * 300_000]), indent=4))
    assert json.loads(write(path, TEXT, texts("b"), append=True).read_text()) == texts(["x" * 300_000, "b"])


def test_a_workbook_that_was_edited_is_refused(tmp_path):
    book = openpyxl.load_workbook(path := write(tmp_path / "out.xlsx", FLAT, FLAT_PAGES))
    book.active["J1"] = "=SUM(B:B)"
    book.save(path)
    with pytest.raises(OutputError, match="another program has saved it"):
        write(path, FLAT, FLAT_PAGES, append=True)


def test_two_runs_that_append_at_once_lose_nothing(tmp_path):
    path = write(tmp_path / "out.csv", TEXT, texts("a"))
    with pytest.raises(OutputError, match="changed during"), Writer(Results(TEXT), Output(path, append=True)) as slow:
        slow.write({"title": "slow"})
        write(path, TEXT, texts(["quick"]), append=True)
    assert path.read_text() == "title\na\nquick\n"
    assert (tmp_path / "out.conflict.csv").read_text() == "title\na\nslow\n"


def test_two_runs_can_append_to_one_database_at_once(tmp_path):
    with Writer(Results(SHELF), Output(path := tmp_path / "out.db", append=True)) as slow:
        slow.write(SHELVES[2])
        write(path, SHELF, SHELVES[:1], append=True)
    with closing(sqlite3.connect(path)) as database:
        pairs = database.execute("SELECT s.title, b.title FROM Shelf s JOIN Shelf_books b ON b._parent = s._id")
        assert sorted(pairs) == [("Low", "Salt"), ("Top", "Moss"), ("Top", "Tides")]


def test_a_locked_database_costs_no_results(tmp_path, monkeypatch):
    monkeypatch.setattr("w4f.export.sqlite._BUSY_SECONDS", 0)
    with closing(sqlite3.connect(path := write(tmp_path / "out.db", TEXT, texts("a")))) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(OutputError, match="locked; the result is in"):
            write(path, TEXT, texts("b"))
        other.execute("ATTACH ? AS new", [str(tmp_path / "out.conflict.db")])
        assert other.execute("SELECT * FROM main.Item UNION ALL SELECT * FROM new.Item").fetchall() == [("a",), ("b",)]


def test_a_link_and_the_file_s_mode_are_kept(tmp_path):
    (real := write(tmp_path / "real.csv", TEXT, [])).chmod(0o640)
    (link := tmp_path / "link.csv").symlink_to(real)
    write(link, TEXT, texts("a"))
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "title\na\n", 0o640)


def test_a_named_pipe_is_written_to_not_replaced(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        write(path, TEXT, texts("a"), format="csv")
        assert (pipe.read(), path.is_fifo()) == (b"title\na\n", True)


def test_the_format_follows_the_ending(tmp_path, caplog):
    assert write(tmp_path / "OUT.CSV", TEXT, texts("a")).read_text() == "title\na\n"
    assert write(tmp_path / "out.xls", TEXT, texts("a")).read_text() == '{"title": "a"}\n'
    assert ".xls names no format" in caplog.text
    with pytest.raises(OutputError, match="not compressed"):
        write(tmp_path / "out.csv.gz", TEXT, [])
