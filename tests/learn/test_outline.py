"""`w4fc outline`: what it shows of a page, and that each rule gives the sample beside it."""

import gzip
import json
import re

import pytest

from tests.support import EXAMPLES, shared
from w4f.compiler import compile_wrapper
from w4f.hel.diagnostics import Source, printable
from w4f.hel.formatter import format_spec
from w4f.learn.outline import outline
from w4f.nsl.plain import to_json
from w4f.nsl.strings import leaves
from w4f.runtime.document import Document

TEAS = ["Sencha", "Assam", "Oolong", "Rooibos"]
CARDS = "".join(
    f'<article class="tea"><h3><a href="/{name}">{name}</a></h3><p class="price">£{at + 4}.50</p></article>'
    for at, name in enumerate(TEAS)
)
STATE = {"shop": {"town": "Leeds", "stock": [{"sku": f"T{at}", "left-over": at + 1} for at in range(3)]}}
PAGE = f"""<!doctype html><title>Teas</title><meta name=description content="All our teas">
<script type="application/ld+json">{{"@context": "https://schema.org", "@type": "Store", "name": "Fernhill"}}</script>
<h1>Our teas</h1><p class=motto>Fresh every week</p>
<form id=search action=/find><input name=q><select name=sort><option>new</select></form>
<main>{CARDS}</main>
<dl><dt>Delivery<dd>Two days<dt>Returns<dd>Free</dl>
<table><caption>Postage</caption><tr><th>Zone<th>Fee<tr><td>Home<td>2.00<tr><td>Abroad<td>6.00</table>
<ul class=steps><li>Boil<li>Steep<li>Pour</ul>
<script>window.STATE = {json.dumps(STATE)};</script>"""
FEED = """<?xml version="1.0"?><rss xmlns:dc="urn:dc"><channel><title>News</title>
<item><title>One</title><dc:creator>Ann</dc:creator><comments>3</comments><enclosure url="/1.mp3"/></item>
<item><title>Two</title><category>a</category><category>b</category></item></channel></rss>"""


def assert_samples_are_true(text, data):
    """Runs the outline as a spec, and holds each comment against its rule's value."""
    wrapper = compile_wrapper(Source(text))
    results = iter(wrapper.strings(wrapper.open(data), wrapper.default))
    records = None
    checked = 0
    for line in text.split("EXTRACTION_RULES {\n")[1].splitlines():
        code, _, comment = line.partition("  // ")
        if code.endswith(" ("):
            value, column = next(results), 0
            count = re.match(r"(\d+) records?", comment)
            records = [record for record in value if record] if count else [value]
            assert not count or len(records) == int(count[1]), line
        elif code == "  );":
            records = None
        elif code and comment:
            if records is None:
                value = next(results)
            else:
                value = next(r[column] for r in records if any(each and each.strip() for each in leaves(r[column])))
                column += 1
            sample = comment[re.search(r'["[]', comment).start() :]
            whole = printable(to_json(value))
            assert whole == sample or (sample[-1] == "…" and whole.startswith(sample[:-1])), line
            checked += 1
    assert checked
    assert next(results, "no more") == "no more"


def outlined(data, lines=100):
    """The outline without its alignment, after a check of all that it promises."""
    text = outline(Document(data.encode() if isinstance(data, str) else data), lines)
    assert text.count("\n") <= lines
    assert format_spec(text) == text
    assert_samples_are_true(text, gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data)
    return re.sub(" +", " ", text)


def test_html():
    text = outlined(PAGE)
    for shown in (
        'title = css("title").txt; // "Teas"',
        'css(".tea")[*] ( // 4 records',
        '.css(".price").txt // "£4.50"',
        'motto = css(".motto").txt; // "Fresh every week"',
        "postage = ",
        '.cell("Fee").txt // "2.00"',
        'delivery = after("Delivery").txt; // "Two days"',
        '.li[*].txt; // 3 values: ["Boil", "Steep", "Pour"]',
        'search = css("#search").css("[name]")[*].getAttr(name); // GET to /find: ["q", "sort"]',
        'schema("Store") (\n name = json "name" // "Fernhill"',
        'js "STATE", json[*] "shop.stock" ( // 3 records',
        'json "shop.town" // "Leeds"',
        '"All our teas"',
    ):
        assert shown in text
    assert "Left out" not in text and '// "new"' not in text


def test_a_list_of_two():
    text = outlined((EXAMPLES / "shop" / "shop.pages" / "teas-1.html").read_bytes())
    assert "( // 2 records" in text
    assert '.txt // in 1 of 2: "Sold out"' in text
    assert text.count("£8.50") == 1  # The first record's price is not the page's.


def test_rows_without_a_header_are_read_by_position(caplog):
    rows = "".join(f"<tr><td>{name}<td>{at + 1}00 g<td>{at}.50<td>loose" for at, name in enumerate(TEAS))
    text = outlined(f"<title>Teas</title><table>{rows}</table>")
    assert all(f'// "{cell}"' in text for cell in ("Sencha", "100 g", "0.50", "loose"))
    assert '.cell("' not in text and not caplog.records


def test_a_page_of_bare_text():
    assert 'join "\\n\\n"; // "Closed today"' in outlined("<title>Shop</title>Closed today")


def test_json():
    keyed = {f"id{at}": {"name": name} for at, name in enumerate([*TEAS, "Mate"])}
    text = outlined(json.dumps(STATE | {"by id": keyed, "rows": [[1, "a"], [2, "b"]], "tags": ["x", "y"]}))
    assert 'stock = json[*] "shop.stock" ( // 3 records' in text
    assert """json '"left-over"' // "1\"""" in text
    assert """json[*] '"by id".*' ( // 5 records""" in text
    assert 'column_2 = json "[1]" // "a"' in text
    assert 'tags = json[*] "tags"; // 2 values: ["x", "y"]' in text
    assert 'items = json[*] "@" ( // 2 records' in outlined('[{"a": 1}, {"a": 2}]')


def test_each_part_of_a_mixed_array_is_shown():
    text = outlined('[{"page": 1}, [{"a": 1}, {"a": 2}], "done", {"tags": [null, "x"]}]')
    assert 'json "[0].page"; // "1"' in text and 'json "[2]"; // "done"' in text
    assert 'json[*] "[1]" ( // 2 records' in text and 'json[*] "[3].tags"' in text


@pytest.mark.parametrize(
    "data", [FEED, FEED.partition("?>")[2], FEED.encode("utf-16"), gzip.compress(FEED.encode())], ids=range(4)
)
def test_xml(data):
    text = outlined(data)
    assert "items = xml.rss.channel.item[*] ( // 2 records" in text
    assert '.tag("dc:creator").txt // in 1 of 2: "Ann"' in text
    assert '.tag("comments").txt' in text
    assert ".enclosure.getAttr(url)" in text
    assert '.category[*].txt // in 1 of 2: ["a", "b"]' in text
    assert 'xml.rss.channel.title.txt; // "News"' in text


def test_xhtml_is_html():
    assert ": HTML" in outlined('<?xml version="1.0"?><!-- <feed> --><!DOCTYPE html><html><h1>Tea</h1></html>')


def test_what_does_not_fit_is_counted():
    data = {f"key{at}": at for at in range(500)} | {"rows": [{f"cell{at}": at for at in range(90)}] * 2}
    text = outlined(json.dumps(data), lines=30)
    keys, cells = text.count('json "key'), text.count('json "cell')
    assert f"// Left out: {500 - keys} values." in text
    assert f"2 records, {cells} of 90 fields" in text


def test_a_page_can_neither_steer_the_terminal_nor_write_rules():
    evil = '\x1b[2J\u202e\u2028"; x = p.txt; //\x9b'
    pages = [PAGE.replace(word, word + evil) for word in ("Delivery", "Fee", "Sencha", "/find")]
    for page in (*pages, json.dumps({evil: evil, "class": "\n}"})):
        assert outlined(page).replace("\n", "").isprintable()


def test_the_command(w4fc, write):
    assert "4 records" in w4fc("outline", write("a.html", PAGE)).out
    assert w4fc("outline", "-", "--lines", 20, stdin=PAGE.encode()).out.count("\n") <= 20
    assert "cut short" in w4fc("outline", write("a.json", '{"a": [1')).err
    assert "text/csv, not a page" in w4fc("outline", write("a.csv", "tea,price\nAssam,4\n")).err
    assert "not an HTML page" in w4fc("outline", "-", stdin=b"\x89PNG\r\n\x1a\n\0\0<x\x01").err
    empty = w4fc("outline", write("b.html", "<div id=app></div>"))
    assert (empty.status, empty.err) == (1, "error: b.html: no value was found on it; perhaps a script fills it in\n")


@pytest.mark.parametrize("page", ["swde/movie-imdb/0003.htm", "pagers/133.html"])
def test_real_pages(page, caplog):
    outlined(shared(f"corpus/{page}").read_bytes())
    assert not caplog.records
