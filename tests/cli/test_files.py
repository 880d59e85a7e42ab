"""A command never destroys a file, and never lets a page steer what shows its results."""

import os
from pathlib import Path

import pytest

TITLE = "EXTRACTION_RULES { title = h1.txt; }"


@pytest.fixture
def saved(w4fc, write):
    """A spec with one saved page and its result."""
    spec = write("shop.w4f", 'EXTRACTION_RULES { title = h1.txt; price = css(".price").txt; }\n')
    write("shop.pages/tea.html", '<h1>Sencha</h1><p>Price: <b class="price">8.50</b></p>')
    assert w4fc("test", spec, "--update").status == 0
    return spec


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "repair shop.w4f new.html -o shop.w4f",
        "learn shop.pages/tea.html name=Sencha -o shop.w4f",
        "test shop.w4f --update",
        "compile shop.w4f -o out",
        "run shop.w4f new.html -o old.csv",
        "run shop.w4f new.html -o old.csv --format xlsx",
        "run shop.w4f new.html -o old.csv --format sqlite",
    ],
)
def test_a_full_disk_changes_no_file(command, saved, w4fc, write):
    write("new.html", '<h1>Sencha</h1><p>Price: <b class="cost">8.50</b></p>')
    write("old.csv", "title\nYesterday\n")
    if command.startswith("test"):
        write("shop.pages/tea.html", '<h1>Sencha</h1><p>Price: <b class="price">9.50</b></p>')
    elif command.startswith("compile"):
        assert w4fc(*command.split()).status == 0
    before = contents()
    assert w4fc(*command.split(), largest_file=0).refused
    assert contents() == before


@pytest.mark.parametrize("name", ["out.jsonl", "out.sqlite"])
def test_a_failed_export_keeps_the_old_file(name, site, crawl, w4fc, write):
    assert w4fc("run", write("title.w4f", TITLE), write("a.html", "<h1>Yesterday</h1>"), "-o", name).status == 0
    before = Path(name).read_bytes()
    crawl(TITLE, site.url + "/gone")
    assert w4fc("export", "site.job", "-o", name).refused
    assert Path(name).read_bytes() == before


def test_a_kind_without_pages_keeps_the_old_file(site, crawl, w4fc, write):
    old = write("out.jsonl", '{"name": "Yesterday"}\n')
    spec = "EXTRACTION_RULES Home { to: Link[Tea] | None = a.click(); } EXTRACTION_RULES Tea { name = h1.txt; }"
    assert crawl(spec, site.page("/", "<h1>Empty</h1>")).status == 0
    result = w4fc("export", "site.job", "--kind", "Tea", "-o", old)
    assert result.refused and "out.jsonl is as it was" in result.err
    assert old.read_text() == '{"name": "Yesterday"}\n'


@pytest.mark.parametrize("output", ["pages/b.html", "link.html"])
@pytest.mark.parametrize(
    "command",
    [
        "run shop.w4f pages -f jsonl",
        "run shop.w4f pages/*.html -f jsonl --limit 1",
        "run shop.w4f @list.txt -f jsonl",
        "repair shop.w4f pages",
        "learn pages/b.html name=B",
    ],
)
def test_an_input_is_not_overwritten(command, output, saved, w4fc, write):
    write("pages/a.html", "<h1>A</h1>")
    Path("link.html").symlink_to(write("pages/b.html", "<h1>B</h1>"))
    write("list.txt", "pages/a.html\npages/b.html\n")
    before = contents()
    result = w4fc(*command.split(), "-o", output)
    assert result.refused and "is an input" in result.err
    assert contents() == before


def test_an_input_in_a_piped_list_is_not_overwritten(w4fc, write):
    page = write("a.html", "<h1>A</h1>")
    reading, writing = os.pipe()
    os.write(writing, b"a.html\n")
    os.close(writing)
    result = w4fc("run", write("title.w4f", TITLE), f"@/dev/fd/{reading}", "-f", "jsonl", "-o", page)
    os.close(reading)
    assert result.refused and "is an input" in result.err and page.read_text() == "<h1>A</h1>"


@pytest.mark.parametrize("name", ["jsonl", "json", "nsl", "csv", "tsv", "xml", "sql", "rss"])
def test_a_file_that_was_cut_anywhere_is_not_appended_to_in_silence(name, w4fc, write):
    spec = write("tea.w4f", "EXTRACTION_RULES { title = h1.txt; sizes: list[Size] = li[*] ( a = .txt # b = .i.txt ); }")
    page, path = write("tea.html", "<h1>Sencha</h1><li>50 g"), Path(f"out.{name}")
    assert w4fc("run", spec, page, page, "-o", path).status == 0
    whole = path.read_text()
    for mark in ("Sen", "Sencha", "50", "}]", "/>"):
        if (at := whole.rfind(mark)) >= 0:
            cut = whole[: at + len(mark)]
            result = w4fc("run", spec, page, "-o", write(path, cut), "--append")
            assert result.refused and path.name in result.err and path.read_text() == cut, mark


def test_a_last_cell_that_may_be_cut_brings_a_warning(w4fc, write):
    out = write("out.csv", "title\nSen")
    result = w4fc("run", write("title.w4f", TITLE), write("a.html", "<h1>Assam</h1>"), "-o", out, "--append")
    assert result.status == 0 and "out.csv did not end with a line break" in result.err
    assert out.read_text() == "title\nSen\nAssam\n"


@pytest.mark.parametrize("command", ["eval h1.txt", "run title.w4f", "run title.w4f -f csv", "explain title.w4f"])
def test_a_page_does_not_steer_the_terminal(command, w4fc, write):
    write("title.w4f", TITLE)
    shown = w4fc(*command.split(), write("page.html", "<h1>invoice&#x202E;fdp.exe\x1b[2J</h1>"), terminal=True).out
    assert "invoice" in shown and "\u202e" not in shown and "\x1b" not in shown


@pytest.mark.parametrize(
    ("flags", "cells"),
    [
        ([], ["'=1+1", "@ada"]),
        (["--escape-formulas"], ["'=1+1", "'@ada"]),
        (["--no-escape-formulas"], ["=1+1", "@ada"]),
    ],
)
def test_the_flags_for_formulas(flags, cells, w4fc, write):
    spec = write("cells.w4f", "EXTRACTION_RULES { cells: list[str] = li[*].txt; }")
    result = w4fc("run", spec, write("cells.html", "<li>=1+1<li>@ada"), "--rows", "cells", "-f", "csv", *flags)
    assert result.out.split()[1:] == cells
    assert ("--no-escape-formulas" in result.err) == (not flags)
