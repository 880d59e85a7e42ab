"""Crawls that start from sitemaps."""

import gzip

import pytest

from w4f.crawl import Job
from w4f.crawl.discovery.sitemap_files import MAX_ADDRESSES, MAX_BYTES, SitemapEntry, read_sitemap
from w4f.nsl.errors import ExtractionError

SPEC = """
EXTRACTION_RULES Home { title: str = title.txt; }
EXTRACTION_RULES Item { name: str = h1.txt; }
"""
XMLNS = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
TEA = "http://shop.test/thé?a=1&b=2"


def urlset(*entries, root="urlset", entry="url"):
    """An entry is an address, or an address and its lastmod."""
    pairs = [(each, "") if isinstance(each, str) else each for each in entries]
    items = (f"<{entry}><loc>{url.replace('&', '&amp;')}</loc><lastmod>{day}</lastmod></{entry}>" for url, day in pairs)
    return f'<?xml version="1.0"?>\n<{root} {XMLNS}>\n{"".join(items)}\n</{root}>\n'


def index(*urls):
    return urlset(*urls, root="sitemapindex", entry="sitemap")


@pytest.mark.parametrize(
    "data",
    [
        urlset(TEA).encode(),
        gzip.compress(urlset(TEA).encode()),
        ("\n\n" + urlset(TEA)).replace("\n", "\r\n").encode("utf-8-sig"),
        urlset(TEA).encode("utf-16"),
        urlset(TEA).replace("?>", ' encoding="ISO-8859-1"?>').encode("latin-1"),
        f"<urlset><url><loc>\n <![CDATA[{TEA}]]> </loc><image><loc>x</loc></image></url></urlset>".encode(),
        f"<s:urlset><s:url><s:loc><![CDATA[{TEA}]]></s:loc><news:loc>x</news:loc></s:url></s:urlset>".encode(),
        f"\r\n  {TEA} \r\n\r\n".encode("utf-8-sig"),
        gzip.compress(TEA.encode()),
    ],
)
def test_a_sitemap_as_servers_send_it(data):
    assert read_sitemap(data) == ([SitemapEntry(TEA)], False, 0)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b"<!DOCTYPE html><p>Not found", "an HTML page"),
        (b"<rss/>", "its root is 'rss'"),
        (b"Not found", "this is no sitemap"),
        (b"\x89PNG\r\n", "not UTF-8 text"),
        (urlset(TEA).encode()[:-5], "broken on line 4"),
        (gzip.compress(urlset(TEA).encode())[:-9], "not a whole gzip file"),
        (b'<!DOCTYPE urlset [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><urlset>&b;</urlset>', "entities"),
        (b"<urlset>" + b"<a>" * 1000, "nested"),
    ],
)
def test_what_is_no_sitemap(data, message):
    with pytest.raises(ExtractionError, match=message):
        read_sitemap(data)


@pytest.mark.parametrize(("head", "entry", "tail"), [("", "http://a/\n", ""), ("<urlset>", "<url/>", "</urlset>")])
def test_the_limit_of_addresses(head, entry, tail):
    assert len(read_sitemap((head + entry * MAX_ADDRESSES + tail).encode()).entries) == MAX_ADDRESSES
    with pytest.raises(ExtractionError, match="50,000 addresses"):
        read_sitemap((head + entry * (MAX_ADDRESSES + 1) + tail).encode())


def test_a_gzip_bomb_is_not_unpacked_to_its_end():
    megabyte = gzip.compress(b" " * 2**20)
    with pytest.raises(ExtractionError, match="50 MB"):
        read_sitemap(megabyte * (MAX_BYTES // 2**20 + 2) + b"the end is never reached")


@pytest.fixture
def shop(site):
    site.routes["*"] = lambda request: site.reply(f"<h1>{request.target}</h1>")
    site.page("/one.xml.gz", gzip.compress(urlset(f"{site.url}/p/2", f"{site.url}/about").encode()), type="a/gzip")
    site.page("/two.txt", f"{site.url}/p/1\n{site.url}/p/2\n", type="text/plain")
    site.page("/index.xml", index(*(site.url + each for each in ("/one.xml.gz", "/two.txt", "/index.xml"))))
    site.page("/robots.txt", f"User-agent: *\nAllow: /\nSITEMAP: {site.url}/index.xml # all\n", type="text/plain")
    return site


def names(w4fc):
    return [row["name"] for row in w4fc("export", "site.job", "--kind", "Item").rows]


@pytest.mark.parametrize("start", ["", "/robots.txt", "/index.xml"])
def test_pages_come_once_and_in_the_sitemaps_order(shop, crawl, w4fc, start):
    result = crawl(SPEC, "--sitemap", shop.url + start, "--match", r"/p/\d", "--kind", "Item", "--depth", 0)
    assert result.status == 0, result.err
    assert names(w4fc) == ["/p/2", "/p/1"]
    assert shop.targets.count("/p/2") == 1
    assert "/about" not in shop.targets


def test_the_limit_counts_no_sitemaps(shop, crawl, w4fc):
    crawl(SPEC, "--sitemap", shop.url, "--kind", "Item", "--limit", 2)
    assert len(names(w4fc)) == 2


def test_a_sitemap_that_fails_is_listed_and_tried_again(shop, crawl, w4fc):
    good, shop.routes["/two.txt"] = shop.routes["/two.txt"], shop.reply("<html>Sorry")
    result = crawl(SPEC, "--sitemap", shop.url, "--kind", "Item")
    assert (result.status, f"failed: {shop.url}/two.txt: this is an HTML page" in result.err) == (1, True)
    shop.routes["/two.txt"] = good
    assert crawl(SPEC, "--sitemap", shop.url, "--kind", "Item").status == 0
    assert names(w4fc) == ["/p/2", "/about", "/p/1"]


def test_a_sitemap_lets_in_no_other_host(site, other_site, crawl):
    sitemap = site.page("/s.xml", urlset(f"{other_site.url}/p", "file:///p"))
    result = crawl(SPEC, "--sitemap", sitemap)
    assert "skipped: " in result.err
    assert "no web address: 1" in result.err
    assert not other_site.requests


def test_a_match_that_picks_nothing_is_noted(shop, crawl):
    assert "none of the sitemaps' addresses" in crawl(SPEC, "--sitemap", shop.url, "--match", "nothing").err


def test_an_unchanged_lastmod_saves_the_request(shop, crawl, w4fc):
    def run(day, *flags):
        shop.page("/s.xml", urlset((f"{shop.url}/a", "2024-01-01"), (f"{shop.url}/b", day), f"{shop.url}/c"))
        shop.requests.clear()
        assert crawl(SPEC, "--sitemap", f"{shop.url}/s.xml", "--kind", "Item", *flags).status == 0
        assert names(w4fc) == ["/a", "/b", "/c"]
        return {*shop.targets} - {"/robots.txt", "/s.xml"}

    assert run("2024-01-01") == {"/a", "/b", "/c"}
    assert run("2024-02-02", "--refresh") == {"/b", "/c"}
    assert run("2024-02-02", "--refresh") == {"/c"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--sitemap", "sitemap.xml"], "http or https"),
        (["--sitemap", "http://127.0.0.1:1/", "--match", "("], "no regex"),
        (["--sitemap", "http://127.0.0.1:1/", "http://127.0.0.1:1/"], "not at both"),
        (["http://127.0.0.1:1/", "--match", "a"], "no sitemap"),
    ],
)
def test_wrong_calls(crawl, arguments, message):
    result = crawl(SPEC, *arguments)
    assert (result.status, message in result.err) == (2, True), result.err


def test_from_python(shop, write):
    start = {"sitemaps": [f"{shop.url}/index.xml"], "match": "/p/", "kind": "Item"}
    job = Job.create("a.job", write("a.w4f", SPEC), **start, delay=0)
    assert job.run().kinds["Item"] == 2
    assert job.start_arguments() == start


def test_a_changed_spec_and_the_changes_of_a_sitemaps_pages(shop, crawl, w4fc):
    start = ("--sitemap", shop.url, "--kind", "Item", "--match", "/p/")
    crawl(SPEC, *start)
    shop.requests.clear()
    spec = SPEC.replace("name: str", "heading: str")
    assert (crawl(spec, *start, "--update-spec").status, shop.targets) == (0, [])
    assert w4fc("export", "site.job", "--kind", "Item", "--with-parents").rows[0] == {"heading": "/p/2"}

    def changes():
        crawl(spec, *start, "--refresh")
        return [
            (row["_change"], row["heading"]) for row in w4fc("export", "site.job", "--kind", "Item", "--changes").rows
        ]

    shop.page("/two.txt", "", status="404 Not Found")
    assert changes() == []
    shop.page("/two.txt", f"{shop.url}/p/3", type="text/plain")
    assert changes() == [("added", "/p/3"), ("removed", "/p/1")]
