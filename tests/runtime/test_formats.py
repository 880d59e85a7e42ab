"""Pages of JSON and XML, from every way in, and what is refused."""

import gzip
import json
import re
import subprocess
import sys
import tomllib
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import feedparser
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import w4f
from benchmarks.formats import feed_page
from tests.retrieval import chromium
from tests.support import ROOT
from w4f.compiler import check, wrapper_of
from w4f.compiler.package import package_files
from w4f.hel.diagnostics import Source
from w4f.hel.parser import parse
from w4f.hel.printer import show

JSON_SPEC = 'EXTRACTION_RULES { names: list[str] = json[*] "names"; }'
XML_SPEC = "EXTRACTION_RULES { names: list[str] = xml..name[*].txt; }"
JSON_PAGE, XML_PAGE = '{"names": ["é", "b"]}'.encode(), "<l><name>é</name><name>b</name></l>".encode()
NAMES = {"names": ["é", "b"]}
FORMATS = pytest.mark.parametrize(
    ("spec", "page", "ending"), [(JSON_SPEC, JSON_PAGE, "json"), (XML_SPEC, XML_PAGE, "xml")], ids=["json", "xml"]
)
SEEDED = settings(max_examples=150, derandomize=True, deadline=None, database=None)


@FORMATS
def test_run_takes_a_folders_files_and_records_of_the_format(spec, page, ending, w4fc, empty_folder, warc_record, site):
    Path("s.w4f").write_text(spec)
    Path("pages").mkdir()
    Path(f"pages/a.{ending}").write_bytes(page)
    Path(f"pages/b.{ending.upper()}.gz").write_bytes(gzip.compress(page))
    records = [("text/html", b"<p>other"), (f"application/x+{ending}", page), ("image/svg+xml", b"<svg/>")]
    Path("pages/c.warc").write_bytes(
        b"".join(warc_record("response", site.url, site.reply(body, type=type_)) for type_, body in records)
    )
    done = w4fc("run", "s.w4f", "pages", "--format", "jsonl")
    assert (done.status, done.rows) == (0, [NAMES] * 3)


def test_a_crawl_goes_through_all_three_formats(site, crawl, w4fc):
    spec = """
      EXTRACTION_RULES Sitemap { lists: list[Link[Api]] = xml..loc[*].txt; }
      EXTRACTION_RULES Api { teas: list[Link[Tea]] = json[*] "teas"; next: Link[Api] | None = json "next"; }
      EXTRACTION_RULES Tea { name: str = h1.txt; }
    """
    first = site.page("/1", '{"teas": ["/a"], "next": "/2"}', type="application/json")
    site.page("/2", '{"teas": ["/b"], "next": "/3"}')
    site.page("/3", "<h1>Too many requests</h1>")
    site.page("/a", "<h1>Assam</h1>")
    site.page("/b", "<h1>Bancha</h1>")
    sitemap = gzip.compress(f"<urlset><url><loc>{first}</loc></url></urlset>".encode())
    crawl(spec, site.page("/sitemap.xml.gz", sitemap, type="application/gzip"))
    assert sorted(row["name"] for row in w4fc("export", "site.job", "--kind", "Tea").rows) == ["Assam", "Bancha"]
    assert "an HTML page, not JSON" in w4fc("status", "site.job").out
    accepted = {each.target: each.headers["accept"].partition(",")[0] for each in site.requests}
    assert (accepted["/1"], accepted["/a"]) == ("application/json", "text/html")


@pytest.mark.slow
def test_the_browser_gives_open_shadow_roots_and_leaves_json_to_http(site):
    chromium.program()
    script = """const outer = document.querySelector("x-a").attachShadow({mode: "open"});
      outer.innerHTML = "<x-b></x-b><button>More</button><a href=/api>API</a>";
      const inner = outer.firstChild.attachShadow({mode: "open"});
      outer.children[1].onclick = () => inner.innerHTML = "<b>4.20</b>";"""
    site.page("/api", JSON_PAGE, type="application/json")
    module = w4f.loads("""
      OPTIONS { browser: true; }
      RETRIEVAL_RULES { get(url: Url) { URL: "$url$"; CLICK: button; WAIT: b; } }
      EXTRACTION_RULES { price = css("x-a x-b").txt; first = css("x-a").*.txt; api: Link[Api] = a.getAttr(href); }
      EXTRACTION_RULES Api { names: list[str] = json[*] "names"; }
    """)
    with module.Session() as session:
        page = module.get(site.page("/", f"<x-a><i>own</i></x-a><script>{script}</script>"), session=session)
        assert (page.price, page.first, page.api.fetch(session=session).names) == ("4.20", "own", NAMES["names"])


@FORMATS
def test_explain_and_eval(spec, page, ending, w4fc, empty_folder):
    Path("s.w4f").write_text(spec)
    Path("page.gz").write_bytes(gzip.compress(page))
    assert '= ["é", "b"]' in w4fc("explain", "s.w4f", "page.gz").out
    assert json.loads(w4fc("eval", spec.partition("=")[2].partition(";")[0], "page.gz").out) == NAMES["names"]


def test_explain_follows_a_path_into_a_fragment(w4fc, empty_folder):
    rules = "a = xml.a.raw, html.p.i.txt; b = xml.a.raw, html PATTERN p < u ( .txt ) >;"
    Path("s.w4f").write_text(f"EXTRACTION_RULES {{ {rules} }}")
    Path("a.xml").write_text("<a><![CDATA[<p><b>Tea</b>]]></a>")
    shown = w4fc("explain", "s.w4f", "a.xml").out
    assert 'p "Tea" has b' in shown
    assert "none of 1 fits the pattern" in shown


@FORMATS
def test_saved_pages(spec, page, ending, w4fc, empty_folder):
    Path("s.w4f").write_text(spec)
    Path("s.pages").mkdir()
    saved = Path("s.pages", "a.page.json" if ending == "json" else "a.xml")
    saved.write_bytes(page)
    assert w4fc("test", "s.w4f", "--update").status == 0
    assert json.loads(Path("s.pages/a.json").read_bytes()) == NAMES
    assert w4fc("test", "s.w4f").status == 0
    saved.write_bytes(page.replace(b"b", b"c"))
    assert w4fc("test", "s.w4f").status == 1


def test_a_json_page_is_not_taken_for_a_saved_result(w4fc, empty_folder):
    Path("s.w4f").write_text(JSON_SPEC)
    Path("s.pages").mkdir()
    Path("s.pages/a.json").write_bytes(JSON_PAGE)
    assert "a.page.json" in w4fc("test", "s.w4f", "--update").err
    assert Path("s.pages/a.json").read_bytes() == JSON_PAGE


@pytest.mark.parametrize(
    ("rule", "better"),
    [
        ('html.raw, json "a.b"', 'write json "a.b"'),
        ('tag("item")[*].link.txt', "xml..item[*].link.txt"),
        ('css("loc")[*].txt', "xml..loc[*].txt"),
    ],
)
def test_the_checker_shows_the_better_rule(rule, better):
    (warning,) = check(Source(f"EXTRACTION_RULES {{ a = {rule}; }}")).warnings
    assert better in warning.hint


def test_a_feed_that_is_read_as_html_keeps_its_result_and_warns_once(caplog):
    module = w4f.loads("EXTRACTION_RULES { feed_title = title.txt; }")
    assert [module.parse(feed_page(1)).feed_title for _ in range(2)] == ["News", "News"]
    assert caplog.text.count("xml.rss.channel.item[*]") == 1


@pytest.mark.parametrize(
    "rule",
    ['json "a", html..li[*] ( .txt # .b.txt )', 'json "a", html PATTERN p ( .txt )', 'xml.a.tag("b:c").comments[0]'],
)
def test_the_printer_gives_the_rule_back(rule):
    assert f"a = {rule};" in show(parse(f"EXTRACTION_RULES {{ a = {rule}; }}"))


@pytest.mark.parametrize(
    ("spec", "needed", "absent"),
    [
        (JSON_SPEC, [], ["xml_pages", "xml_tree", "turbo", "fragments"]),
        (XML_SPEC, ["lxml", "webencodings"], ["json_pages", "turbo", "fragments"]),
        ("EXTRACTION_RULES { a = h1.txt; }", ["turbohtml"], ["json_pages", "xml_pages", "xml_tree", "comments"]),
    ],
)
def test_a_package_has_only_what_its_formats_need(spec, needed, absent):

    files = package_files(check(Source(spec)), "wrapper", project=True)
    dependencies = tomllib.loads(files["pyproject.toml"].decode())["project"]["dependencies"]
    assert [re.split("[<>]", each)[0] for each in dependencies] == needed
    assert [path for path in files if any(name in path for name in absent)] == []


def test_a_feed_is_read_as_feedparser_reads_it():
    module = w4f.load(ROOT / "benchmarks" / "specs" / "feed.w4f")
    ours = [(post.title, post.link, post.author, post.summary) for post in module.parse(feed_page(5)).posts]
    assert ours == [
        (each.title, each.link, each.author, each.summary) for each in feedparser.parse(feed_page(5)).entries
    ]


def test_undeclared_prefixes_do_not_hide_that_a_page_is_cut_short():
    module = w4f.loads(XML_SPEC)
    with pytest.raises(module.ExtractionError, match="cut short"):
        module.parse("<l>" + "<x:a/>" * 500 + "<name>a</name>")


def test_nothing_outside_the_page_is_loaded(tmp_path):
    (tmp_path / "outside.dtd").write_text('<!ENTITY x "secret">')
    (tmp_path / "outside.txt").write_text("secret")
    dtd, text = (tmp_path / "outside.dtd").as_uri(), (tmp_path / "outside.txt").as_uri()
    module = w4f.loads(XML_SPEC)
    for doctype in (f'SYSTEM "{dtd}"', f'[<!ENTITY x SYSTEM "{text}">]', f'[<!ENTITY % p SYSTEM "{dtd}"> %p;]'):
        with pytest.raises(module.ExtractionError, match="never loaded"):
            module.parse(f"<!DOCTYPE name {doctype}><name>&x;</name>")
    assert module.parse(f'<!DOCTYPE name SYSTEM "{dtd}"><name>a</name>').names == ["a"]


_UNDER_A_CAP = """
import gzip, resource, sys, w4f
as_json, as_xml = w4f.loads(sys.argv[1]), w4f.loads(sys.argv[2])
levels = "".join(f'<!ENTITY e{at + 1} "{f"&e{at};" * 10}">' for at in range(12))
pages = [
    (as_json, "[" * 1_000_000),
    (as_json, gzip.compress(bytes(2**20)) * 2000),
    (as_xml, "<a>" * 1_000_000),
    (as_xml, f'<!DOCTYPE a [<!ENTITY e0 "ha">{levels}]><a>&e12;</a>'),
    (as_xml, f'<!DOCTYPE a [<!ENTITY e0 "ha">{levels}]><a><x:b/>&nbsp;<b c="&e12;"/></a>'),
    (as_xml, f'<!DOCTYPE a [<!ENTITY e "{"x" * 100_000}">]><a>{"&e;" * 100_000}</a>'),
]
resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29))
for module, page in pages:
    try:
        module.parse(page)
    except module.ExtractionError as error:
        print(error)
"""


@pytest.mark.slow
def test_deep_nesting_and_bombs_are_refused_under_a_cap_on_memory():
    said = subprocess.check_output([sys.executable, "-c", _UNDER_A_CAP, JSON_SPEC, XML_SPEC], text=True).splitlines()
    assert len(said) == 6
    assert all("limit" in line or "too deeply" in line for line in said), said


@FORMATS
def test_every_page_that_is_cut_short_fails(spec, page, ending):
    module = w4f.loads(spec)
    for length in range(len(page)):
        with pytest.raises(module.ExtractionError, match=ending.upper()):
            module.parse(page[:length])


_load = cache(w4f.loads)
_DAMAGE = st.sampled_from(
    [b"<", b"&", b'"', b"\\u", b"\0", b"\xff", b"<!--", b"<![CDATA[", b"&nbsp;", b"x:", b"[", b"1e"]
)


@pytest.mark.parametrize(
    ("rules", "page"),
    [
        ('a = json[*] "names", html..b.txt; b = json "sort(names)[0]";', JSON_PAGE),
        ("a = xml..*[*] ( .txt # .src # .getAttr(x:y) # .comments # .next(pcdata).raw # ->link.txt );", feed_page(1)),
    ],
    ids=["json", "xml"],
)
@SEEDED
@given(edits=st.lists(st.tuples(st.integers(0, 500), st.integers(0, 3), _DAMAGE | st.binary(max_size=3)), max_size=3))
def test_a_damaged_page_gives_values_or_an_extraction_error(rules, page, edits):
    module = _load(f"EXTRACTION_RULES {{ {rules} }}")
    for at, length, insert in edits:
        at %= len(page) + 1
        page = page[:at] + insert + page[at + length :]
    with suppress(module.ExtractionError):
        json.dumps(module.extract(page), ensure_ascii=False).encode()


_SCALARS = st.sampled_from(
    [None, True, 0, 7, 1e-7, 4.5, 2.0, "", "7", "1,5", "yes", "N/A", "tea", '{"a": 3}', "\ud83d"]
)
_VALUES = st.recursive(_SCALARS, lambda each: st.lists(each, max_size=2) | st.dictionaries(st.sampled_from("ab"), each))


@pytest.mark.parametrize(
    "rule",
    [
        'str | None = json "a"',
        'int = json "a.b"',
        'bool | None = json "@"',
        'Decimal | None = json "a"',
        'Url | None = json "a"',
        'datetime("epoch") | None = json "a"',
        'list[str] = json[*] "a"',
        'list[int("de") | None]+ = json[*] "a"',
        'list[R] = json[*] "a" ( a: int | None = json "a" # b: str | None = json "@" )',
        'R | None = json "a" ( a: float | None = json "b" )',
    ],
)
def test_the_short_cut_for_json_agrees_with_the_rules(rule):
    module = w4f.loads(f'OPTIONS {{ locale: "de"; }} EXTRACTION_RULES {{ x: {rule}; }}')
    wrapper = wrapper_of(module)
    assert wrapper.default.read_data

    def outcome(page, kind):
        try:
            return repr(wrapper.typed(wrapper.open(page, "https://a.example/"), kind))
        except module.ExtractionError as error:
            return str(error)

    @settings(SEEDED, max_examples=60)
    @given(_VALUES)
    def agrees(value):
        for page in (json.dumps(value), json.dumps({"a": value}), json.dumps({"a": [{"a": value, "b": value}]})):
            assert outcome(page, wrapper.default) == outcome(page, replace(wrapper.default, read_data=None))

    agrees()
