"""Pages as browsers and crawlers store them."""

import base64
import gzip
import json
import zlib
from pathlib import Path

import brotli
import pytest

import w4f
from tests.raw_site import Site
from w4f.archives.bodies import zstd
from w4f.batch import shards
from w4f.compiler import wrapper_of
from w4f.proof.saved import save_page
from w4f.runtime.document import Document

LINK = "EXTRACTION_RULES { title = h1.txt; to: Url | None = a.getAttr(href); }"
PAGE = '<h1 class="name">Café crème</h1><a href="next">next</a>'
ROW = {"title": "Café crème", "to": "http://shop.test/teas/next"}
MHTML = """From: <Saved by Blink>
Snapshot-Content-Location: http://shop.test/teas/
MIME-Version: 1.0
Content-Type: multipart/related;
\ttype="text/html";
\tboundary="----part"

------part
Content-Type: text/html; charset=windows-1252
Content-Transfer-Encoding: quoted-printable
Content-Location: http://shop.test/
 teas/

<html><body><h1 class=3D"name">Caf=E9 cr=
=E8me</h1><a href=3D"next">next</a></body></html>
------part
Content-Type: text/html
Content-ID: <frame>

<h1>Advertisement</h1>
------part--
""".replace("\n", "\r\n")


def entry(url="http://shop.test/teas/", status=200, **content):
    response = {"status": status, "headers": [], "content": {"mimeType": "text/html", **content}}
    return {"request": {"method": "GET", "url": url}, "response": response}


def har(*entries):
    return json.dumps({"log": {"version": "1.2", "entries": entries}})


SAVED = {
    "page.mhtml": MHTML,
    "PAGE.MHT": "\ufeff" + MHTML.replace("\r\n", "\n"),
    "padded.mht": "\r".join(f"{line}  " if line else "" for line in MHTML.splitlines()),
    "misnamed.html": MHTML,
    "page.har": har(entry(status=301), entry(text=PAGE), entry(text="a {}", mimeType="text/css")),
    "cached.har": "\ufeff" + har(entry(status=304, text=PAGE, mimeType="text/html; charset=koi8-r")),
    "base64.har": har(
        entry(text=base64.b64encode(PAGE.encode("cp1252")).decode(), encoding="base64", mimeType="text/html;charset=l1")
    ),
}


@pytest.fixture
def run(w4fc, write):
    return lambda *inputs, spec=LINK, **how: w4fc("run", write("site.w4f", spec), *inputs, **how)


@pytest.mark.parametrize("name", SAVED)
def test_a_browsers_archive_is_read_wherever_a_page_is_taken(name, run, w4fc, write):
    path = write(f"site.pages/{name}", SAVED[name])
    assert run(path).rows == run("site.pages").rows == [ROW]
    assert run(write(f"{name}.gz", gzip.compress(path.read_bytes()))).rows == [ROW]
    assert w4fc("eval", "h1.txt", path).rows == ["Café crème"]
    assert "Café crème" in w4fc("explain", "site.w4f", path).out
    assert w4fc("test", "site.w4f", "--update").status == 0
    assert json.loads(path.with_suffix(".json").read_bytes()) == ROW
    assert w4fc("learn", path, "title=Café crème").status == 0
    examples = write("examples.jsonl", json.dumps({"page": str(path), "want": {"title": "Café crème"}}))
    assert w4fc("learn", examples, "-o", "learned.w4f", "--save-pages").status == 0
    assert w4fc("test", "learned.w4f").status == 0


def test_the_root_of_an_mhtml_file_is_the_part_that_it_names(run):
    named = MHTML.replace('type="text/html"', 'start="<frame>"')
    assert run("-", stdin=named.encode()).rows == [{"title": "Advertisement", "to": None}]


def test_a_har_file_gives_each_page_and_a_tool_takes_one(run, w4fc, write):
    path = write("visit.har", har(entry(text=PAGE), entry("http://shop.test/b", text="<h1>B</h1>")))
    assert [row["_source"] for row in run(path, "--with-source").rows] == [
        "http://shop.test/teas/",
        "http://shop.test/b",
    ]
    first = w4fc("eval", "h1.txt", path)
    assert first.rows == ["Café crème"] and "holds 2 pages" in first.err
    assert w4fc("eval", "h1.txt", path, "--url", "http://shop.test/b").rows == ["B"]
    assert w4fc("eval", "h1.txt", path, "--url", "http://shop.test/c").refused


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mhtml", MHTML.partition("=E8me")[0], "cut short"),
        ("a.mhtml", PAGE, "not an MHTML file"),
        ("a.har", SAVED["page.har"][:-9], "not a whole HAR file"),
        ("a.har", '{"log": {"entries": [3]}}', "not a HAR file"),
        ("a.har", har(), "holds no page"),
        ("a.har", har(entry()), "without the content"),
        ("a.har", har(entry(text=PAGE, size=3_000_000)), "only a part"),
        ("a.html", SAVED["page.har"], "must end in .har"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_archive_names_its_cause(name, content, cause, run, write):
    result = run(write(name, content))
    assert result.refused and cause in result.err and result.rows == []


def test_a_wrapper_does_not_take_an_archive_for_its_page(write):
    with pytest.raises(w4f.ExtractionError, match="an MHTML archive"):
        w4f.loads(LINK).parse(write("page.mhtml", MHTML))


@pytest.mark.parametrize("folder", ["tea_files", "tea-Dateien", "tea_fichiers", "tea.files", "tea_archivos"])
def test_a_saved_pages_assets_are_not_pages(folder, run, w4fc, write):
    write("site.pages/tea.html", "<h1>Sencha</h1>")
    write(f"site.pages/{folder}/frame.html", "<h1>Advertisement</h1>")
    assert [row["title"] for row in run("site.pages").rows] == ["Sencha"]
    assert w4fc("test", "site.w4f", "--update").status == 0
    Path("site.pages/tea.html").rename("site.pages/other.html")
    assert [row["title"] for row in run("site.pages").rows] == ["Sencha", "Advertisement"]


LONG = ("<h1>Teas</h1>" + "".join(f"<li>Tea {number}</li>" for number in range(500))).encode()
COUNT = "EXTRACTION_RULES { teas: int = body.numberOf(li); }"
PACKED = {
    "gzip": gzip.compress(LONG[:3000]) + gzip.compress(LONG[3000:]),
    "x-gzip": gzip.compress(LONG) + b"\r\n",
    "deflate": zlib.compress(LONG),
    "Deflate": zlib.compress(LONG, wbits=-15),
    "br": brotli.compress(LONG),
    "zstd": zstd.compress(LONG[:3000]) + zstd.compress(LONG[3000:]),
    "gzip, br": brotli.compress(gzip.compress(LONG)),
}


@pytest.mark.parametrize("coding", PACKED)
def test_a_compressed_body_is_read_whole_or_reported(coding, run, write, warc_record):
    bodies = [PACKED[coding], LONG, PACKED[coding][:-20]]
    answers = [Site.reply(body, f"Content-Encoding: {coding}") for body in bodies]
    archive = b"".join(warc_record("response", "http://shop.test/", each) for each in answers)
    result = run(write("a.warc", archive), spec=COUNT)
    assert result.rows == [{"teas": 500}] * 2 and "only a part" in result.err


@pytest.mark.parametrize(("coding", "pack"), [("gzip", gzip), ("deflate", zlib), ("br", brotli), ("zstd", zstd)])
def test_a_body_is_not_unpacked_past_the_limit(coding, pack, run, write, warc_record):
    answer = Site.reply(pack.compress(b" " * (2**20 + 1)), f"Content-Encoding: {coding}")
    path = write("a.warc", warc_record("response", "http://shop.test/", answer))
    assert "larger than the limit" in run(path, spec="OPTIONS { max_page_mb: 1; }" + COUNT).err


@pytest.mark.parametrize(
    ("end", "is_whole"), [(b"0\r\n\r\n", True), (b"0;a=b\r\nServer-Timing: 3\r\nX: <li>\r\n\r\n", True), (b"", False)]
)
def test_the_end_of_a_chunked_body(end, is_whole, run, write, warc_record):
    chunks = b"".join(b"%X\r\n%s\r\n" % (len(part), part) for part in (LONG[:3002], LONG[3002:]))
    answer = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: Chunked\r\n\r\n" + chunks + end
    result = run(write("a.warc", warc_record("response", "http://shop.test/", answer)), spec=COUNT)
    assert (result.status, result.rows) == ((0, [{"teas": 500}]) if is_whole else (1, []))


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
@pytest.mark.parametrize("packing", ["none", "each record", "whole"])
def test_a_revisit_gives_its_originals_page_at_its_own_address(packing, jobs, run, write, warc_record, monkeypatch):
    monkeypatch.setattr(shards, "_FIRST_BYTES", 300)
    head, by_id = Site.reply(""), "WARC-Refers-To: <urn:uuid:1>"
    by_date = ["WARC-Refers-To-Target-URI: http://a.test/", "WARC-Refers-To-Date: 2024-03-04T10:00:00Z"]
    original = Site.reply(gzip.compress(PAGE.encode()), "Content-Encoding: gzip")
    records = [
        warc_record("revisit", "http://early.test/", head, by_id),
        warc_record("response", "http://a.test/", original, "WARC-Record-ID: <urn:uuid:1>", "WARC-Payload-Digest: d:1"),
        warc_record("revisit", "http://date.test/", head, *by_date),
        warc_record("revisit", "http://digest.test/", b"", "WARC-Payload-Digest: d:1"),
        warc_record("revisit", "http://a.test/logo", Site.reply("", type="image/png"), "WARC-Payload-Digest: d:2"),
        warc_record("revisit", "http://elsewhere.test/", head, "WARC-Payload-Digest: d:3"),
        warc_record("revisit", "http://same.test/", Site.reply("", status="304 Not Modified"), by_id),
    ]
    archive = b"".join(map(gzip.compress, records) if packing == "each record" else records)
    result = run(write("a.warc.gz", gzip.compress(archive) if packing == "whole" else archive), "--jobs", jobs)
    hosts = ("early", "a", "date", "digest", "same")
    assert result.rows == [ROW | {"to": f"http://{host}.test/next"} for host in hosts]
    assert "http://elsewhere.test/: a.warc.gz holds this page as a revisit" in result.err and "1 of 6" in result.err


NOTE = "Salt &amp; <b>pepper</b>"
READS_JSON = 'EXTRACTION_RULES { note = html.raw, json "note"; }'


@pytest.mark.parametrize("name", ["a.warc", "a.har"])
def test_data_in_an_archive_is_a_page_only_to_a_kind_that_reads_text(name, run, write, warc_record):
    responses = [
        ("http://shop.test/robots.txt", "text/plain", "User-agent: *"),
        ("http://shop.test/a.js", "text/javascript", "go()"),
        ("http://shop.test/a.svg", "image/svg+xml", "<svg/>"),
        ("http://shop.test/api", "application/json", json.dumps({"note": NOTE})),
    ]
    if name == "a.har":
        write(name, har(*(entry(url, mimeType=type_, text=text) for url, type_, text in responses)))
    else:
        records = (warc_record("response", url, Site.reply(text, type=type_)) for url, type_, text in responses)
        write(name, b"".join(records))
    result = run(name, spec=READS_JSON)
    assert (result.status, result.rows) == (0, [{"note": NOTE}])
    result = run(name)
    assert result.refused and result.rows == [] and "no page" in result.err


def test_a_saved_page_of_json_stays_one_text(write):
    spec = write("api.w4f", READS_JSON)
    wrapper = wrapper_of(w4f.load(spec))
    page = save_page(spec, wrapper, wrapper.default, "a", Document(json.dumps({"note": NOTE}), name="a.json"))
    assert page.expected() == page.actual(wrapper) == {"note": NOTE}
