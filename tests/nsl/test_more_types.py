"""Money, dictionaries, durations, epoch times and files, wherever a result can go."""

import csv
import io
import json
import pickle
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow.parquet
import pytest

import w4f
from tests.support import exact_json, rules, valid_xml
from w4f.export import FORMATS
from w4f.nsl import ExtractionError, File, Money, map_to

RULES = """
  title: str                      = h1.txt;
  price: Money                    = p.txt;
  was: Money | None               = s.txt;
  steep: timedelta                = i.txt;
  added: datetime("epoch")        = h1.getAttr(data-added);
  leaflet: File                   = a.getAttr(href);
  sizes: dict[int, Money | None]  = table.tr[*] ( .th.txt # .td.txt );
"""
PAGE = """<h1 data-added=1709649000>Assam</h1><p>€4.50</p><i>4 min</i><a href="https://a.example/assam.pdf"></a>
<table><tr><th>100<td>£3<tr><th>250<td>N/A</table>"""
SIZES = '{"100": {"amount": 3, "currency": "GBP"}, "250": null}'
RESULT = f"""{{"title": "Assam", "price": {{"amount": 4.50, "currency": "EUR"}}, "was": null, "steep": "PT4M", \
"added": "2024-03-05T14:30:00+00:00", "leaflet": "https://a.example/assam.pdf", "sizes": {SIZES}}}"""
HEADER = ["title", "price.amount", "price.currency", "was.amount", "was.currency", "steep", "added", "leaflet", "sizes"]


@pytest.fixture
def run(w4fc, write):
    write("tea.w4f", f"EXTRACTION_RULES Tea {{ {RULES} }}")
    write("tea.html", PAGE)

    def run(*arguments):
        done = w4fc("run", "tea.w4f", "tea.html", *arguments)
        assert done.status == 0, done.err
        return done.out

    return run


@pytest.mark.parametrize("name", [name for name in FORMATS if name not in ("list", "table")])
def test_each_format_can_be_written_and_added_to(run, name):
    run("-o", f"out.{name}", "--stats")
    first = Path(f"out.{name}").read_bytes()
    run("-o", f"out.{name}", "--append")
    assert Path(f"out.{name}").read_bytes() != first


def test_json_and_xml(run):
    assert run("--format", "jsonl") == RESULT + "\n"
    root = valid_xml(run("--format", "xml"))
    assert [root.findtext(path) for path in ("price/currency", "steep", "sizes/item/value/amount")] == [
        "EUR",
        "PT4M",
        "3",
    ]


def test_flat_formats_give_money_two_columns_and_a_dictionary_one_cell(run):
    row = ["Assam", "4.50", "EUR", "", "", "PT4M", "2024-03-05T14:30:00+00:00", "https://a.example/assam.pdf", SIZES]
    assert list(csv.reader(io.StringIO(run("--format", "csv")))) == [HEADER, row]
    run("-o", "out.xlsx")
    header, cells = openpyxl.load_workbook("out.xlsx").active.values
    assert (list(header), cells[1:3], cells[5], cells[-1]) == (HEADER, (4.5, "EUR"), "PT4M", SIZES)


def test_a_dictionary_gives_rows_of_keys_and_values(run):
    rows = list(csv.DictReader(io.StringIO(run("--format", "csv", "--rows", "sizes"))))
    assert [(row["sizes.key"], row["sizes.value.currency"]) for row in rows] == [("100", "GBP"), ("250", "")]
    assert valid_xml(run("--format", "xml", "--rows", "sizes")).findtext("row/sizes/key") == "100"
    assert ["100", "3", "GBP"] in [line.split() for line in run("--format", "table").splitlines()]
    assert run("--format", "list", "--query", "SELECT steep FROM Tea") == "PT4M\n"


def test_sql_gives_a_dictionary_a_table(run):
    run("-o", "out.db")
    with closing(sqlite3.connect("out.db")) as written, closing(sqlite3.connect(":memory:")) as loaded:
        loaded.executescript(run("--format", "sql"))
        for database in (written, loaded):
            assert database.execute('SELECT "price.amount", steep FROM Tea').fetchall() == [(4.5, "PT4M")]
            sizes = database.execute('SELECT key, "value.amount", "value.currency" FROM Tea_sizes').fetchall()
            assert sizes == [(100, 3, "GBP"), (250, None, None)]


def test_parquet_has_its_own_maps_and_durations(run):
    run("-o", "out.parquet")
    (row,) = pyarrow.parquet.read_table("out.parquet").to_pylist()
    assert (row["price.amount"], row["steep"]) == (Decimal("4.5"), timedelta(minutes=4))
    assert row["sizes"] == [(100, {"amount": 3, "currency": "GBP"}), (250, None)]


def test_saved_pages(run, w4fc, write):
    write("tea.pages/assam.html", PAGE)
    w4fc("test", "tea.w4f", "--update")
    assert exact_json(Path("tea.pages/assam.json").read_text(encoding="utf-8")) == exact_json(RESULT)
    assert (w4fc("test", "tea.w4f").status, w4fc("drift", "tea.w4f", "tea.html").status) == (0, 0)
    write("tea.pages/assam.html", PAGE.replace("£3", "$3"))
    done = w4fc("test", "tea.w4f")
    assert done.status == 1 and "sizes.100.currency" in done.out


def test_a_crawl_keeps_them_and_follows_links_in_a_dictionary(site, crawl, w4fc):
    site.page("/assam", PAGE)
    start = site.page("/", '<p>€1</p><dl><dt>none<dd><dt>black<dd><a href="/assam"></a></dl>')
    shop = "fee: Money = p.txt; teas: dict[str, Link[Tea] | None] = dl.dt[*] ( .txt # .next(dd).a.click() );"
    assert crawl(f"EXTRACTION_RULES Shop {{ {shop} }} EXTRACTION_RULES Tea {{ {RULES} }}", start).status == 0
    assert w4fc("export", "site.job", "--kind", "Tea", "--format", "jsonl").out == RESULT + "\n"
    (row,) = csv.DictReader(
        io.StringIO(w4fc("export", "site.job", "--kind", "Tea", "--with-parents", "--format", "csv").out)
    )
    assert (row["Shop.fee.currency"], row["steep"], row["sizes"]) == ("EUR", "PT4M", SIZES)


def test_a_wrapper_has_the_types_that_its_spec_uses():
    wrapper = rules(RULES)
    page = wrapper.parse(PAGE)
    assert (page.price, page.leaflet) == (
        wrapper.Money(Decimal("4.50"), "EUR"),
        wrapper.File("https://a.example/assam.pdf"),
    )
    assert {"File", "Money"} <= set(wrapper.__all__)
    assert pickle.loads(pickle.dumps(page)) == page


def test_skip_leaves_out_a_bad_entry_and_a_key_with_two_values(caplog):
    wrapper = rules(r"x: dict[str, int] = p.txt, match[*] /(\w)=(\w)/;")
    assert wrapper.parse("<p>a=1 b=x c=3 c=4 a=1", errors="skip").x == {"a": 1}
    assert "x['b'] (spec line 1) is not a valid int" in caplog.messages[0]
    assert "key 'c': '3' and '4'; that key is left out" in caplog.messages[1]


@dataclass
class Offer:
    price: Money
    steep: timedelta | None
    leaflet: File
    sizes: dict[int, list[str]]


def test_map_to():
    nsl = ["US$4", "1:02:03", "https://a.example/a.pdf", [["1", ["a"]], [None, []], None]]
    steep = timedelta(hours=1, minutes=2, seconds=3)
    assert map_to(nsl, Offer) == Offer(Money(Decimal(4), "USD"), steep, File(nsl[2]), {1: ["a"]})
    with pytest.raises(ExtractionError, match="has 2 fields, but the NSL has 3 items"):
        map_to([["a", "b", "c"]], dict[str, str])
    with pytest.raises(TypeError, match="key"):
        map_to([], dict[Money, str])


PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(range(256))


@pytest.mark.parametrize(
    ("path", "type_", "ending"),
    [
        ("/a.PNG?v=2", "application/octet-stream", ".png"),
        ("/picture", "image/png", ".png"),
        ("/..%2F..%2F.bashrc", "text/x-shellscript", ".bin"),
        ("/sitecustomize.py", "text/html", ".bin"),
    ],
)
def test_a_file_is_saved_under_a_name_that_the_site_cannot_steer(site, tmp_path, path, type_, ending):
    home = site.page("*", PICTURE, 'Content-Disposition: attachment; filename="../x.exe"', type=type_).rstrip("*")
    file = rules("x: File = img.getAttr(src);").parse(f'<img src="{path}">', url=f"{home}/tea").x
    saved = file.save(tmp_path / "new")
    assert [each for each in tmp_path.rglob("*") if each.is_file()] == [saved] == [file.save(tmp_path / "new")]
    assert (saved.parent.name, saved.suffix, saved.read_bytes()) == ("new", ending, PICTURE)
    assert len(bytes.fromhex(saved.stem)) == 16
    assert site.requests[0].headers["referer"] == f"{home}/tea"


def test_a_file_that_cannot_be_had_leaves_nothing(site, tmp_path):
    wrapper = w4f.loads("OPTIONS { max_page_mb: 0.01; } EXTRACTION_RULES { x: File = a.getAttr(href); }")
    for address in (site.page("/gone", "", status="404 Not Found"), site.page("/large", PICTURE * 100)):
        with pytest.raises(w4f.RetrievalError):
            wrapper.parse(f'<a href="{address}">').x.save(tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_a_file_comes_behind_the_login_and_without_the_browser(site, tmp_path):
    login = site.page("/login", '<form action="/in" method=post><input type=password name=p></form>')
    site.page("/in", "<b>Hello</b>", "Set-Cookie: member=1")
    wrapper = w4f.loads(f"""
        RETRIEVAL_RULES {{ LOGIN {{ URL: "{login}"; SUBMIT: form WITH "p" = "tea"; EXPECT: b; }} }}
        EXTRACTION_RULES {{ x: File = a.getAttr(href); }}""")
    in_browser = w4f.loads("OPTIONS { browser: true; } EXTRACTION_RULES { x: File = a.getAttr(href); }")
    page = f'<a href="{site.page("/a.png", PICTURE, type="image/png")}">'
    assert wrapper.parse(page).x.save(tmp_path).read_bytes() == PICTURE
    assert site.requests[-1].headers["cookie"] == "member=1"
    assert in_browser.parse(page).x.save(tmp_path).read_bytes() == PICTURE


def test_a_file_from_map_to_is_saved_too(site, tmp_path):
    assert map_to(site.page("/a.png", PICTURE), File).save(tmp_path).read_bytes() == PICTURE


FETCHED = datetime(2024, 3, 31, 12, 30, tzinfo=UTC)
AGO = "EXTRACTION_RULES { at: datetime | None = p.txt, ago; }"


@pytest.mark.parametrize(
    ("locale", "text", "moment"),
    [
        ("en", "3 days ago", "2024-03-28T12:30Z"),
        ("en", "Yesterday", "2024-03-30T12:30Z"),
        ("en", "about an hour ago", "2024-03-31T11:30Z"),
        ("en", "5 mins ago", "2024-03-31T12:25Z"),
        ("en", "1 month ago", "2024-02-29T12:30Z"),
        ("en", "in 2 weeks", "2024-04-14T12:30Z"),
        ("en", "just now", "2024-03-31T12:30Z"),
        ("en", "May 4, 2021", "2021-05-04"),
        ("de", "vor 2 Std.", "2024-03-31T10:30Z"),
        ("ja", "3日前", "2024-03-28T12:30Z"),
        ("ar", "قبل يومين", "2024-03-29T12:30Z"),
    ],
)
def test_ago(locale, text, moment):
    wrapper = w4f.loads(f'OPTIONS {{ locale: "{locale}"; }} {AGO}')
    assert wrapper.parse(f"<p>{text}", fetched=FETCHED).at == datetime.fromisoformat(moment)


@pytest.mark.parametrize(
    "text",
    ["a while ago", "1.5 hours ago", "yesterday at 5 pm", "30+ days ago", "1 day 3 hours ago", "999999 years ago"],
)
def test_ago_does_not_guess(text):
    with pytest.raises(ExtractionError, match="ago cannot read"):
        w4f.loads(AGO).parse(f"<p>{text}", fetched=FETCHED)


def test_ago_counts_from_a_response_a_fetch_a_warc_record_and_a_saved_page(site, w4fc, write, warc_record):
    import httpx2

    page, spec = "<p>2 days ago", write("ago.w4f", AGO)
    response = httpx2.Response(200, html=page, headers={"Date": "Mon, 04 Mar 2024 10:00:00 GMT"})
    assert w4f.loads(AGO).parse(response).at.isoformat() == "2024-03-02T10:00:00+00:00"
    with pytest.raises(ExtractionError, match="that is not known"):
        w4f.loads(AGO).parse(httpx2.Response(200, html=page))

    archive = write("a.warc", warc_record("response", "https://a.example/", site.reply(page)))
    assert w4fc("run", spec, archive).rows == [{"at": "2024-03-02T10:00:00+00:00"}]

    before = datetime.now(UTC)
    (row,) = w4fc("run", spec, site.page("/", page)).rows
    assert before <= datetime.fromisoformat(row["at"]) + timedelta(days=2) <= datetime.now(UTC)

    write("ago.pages/a.html", page)
    write("ago.pages/a.source", json.dumps({"fetched": "2024-03-04T10:00:00+00:00"}))
    write("ago.pages/a.json", json.dumps({"at": "2024-03-02T10:00:00+00:00"}))
    assert w4fc("test", spec).status == 0
