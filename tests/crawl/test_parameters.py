"""Session ids and tracking parameters make no new page, and nothing else is taken for one."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.crawl.format_1 import to_format_1
from w4f.crawl.discovery.parameters import without_ignored

SPEC = """
OPTIONS { %s }
EXTRACTION_RULES Home { items: list[Link[Item]] = a[*].getAttr(href); }
EXTRACTION_RULES Item { name: str = h1.txt; }
"""


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("/a?utm_source=x&id=1&UTM_Medium=y", "/a?id=1"),
        ("/a?gclid=1&fbclid=2&msclkid=3&_ga=4", "/a"),
        ("/a?PHPSESSID=ab12&id=1", "/a?id=1"),
        ("/a?id=1&PHPSESSID=ab12&page=2", "/a?id=1&page=2"),
        ("/a;jsessionid=AB12.n1?id=1", "/a?id=1"),
        ("/a?CFID=12&CFTOKEN=34", "/a"),
        ("/(S(ab12))/a", "/a"),
    ],
)
def test_well_known_parameters_are_left_out(address, expected):
    assert without_ignored(address, ()) == expected


@pytest.mark.parametrize(
    "address",
    [
        "/a?sid=1&session_id=2&ref=3&source=4&cfid=5",
        "/map?utm_zone=32&utm=1&my_gclid=2",
        "/a?q=utm_source=x",
        "/utm_source=x/a",
        "/a?",
        "/a?b&&c",
    ],
)
def test_what_may_tell_pages_apart_stays(address):
    assert without_ignored(address, ()) == address


def test_a_spec_names_more():
    ignored = ("sid", "ref_*", "f[a]")
    address = "/a;sid=1/b?sid=2&ref_x=3&f%5Ba%5D=4&fa=5&SID=6&side=7"
    assert without_ignored(address, ignored) == "/a/b?fa=5&SID=6&side=7"


@pytest.mark.parametrize(("option", "pages"), [("delay: 0;", 3), ('ignore_params: "from";', 2)])
def test_a_crawl_fetches_such_a_page_once_and_as_it_is_linked(site, crawl, w4fc, option, pages):
    links = ["/i?id=1&utm_source=a", "/i?utm_source=b&id=1", "/i?id=1&from=top", "/i?id=2"]
    site.page("/i", "<h1>Tea</h1>")
    assert crawl(SPEC % option, site.page("/", "".join(f'<a href="{each}">x</a>' for each in links))).status == 0
    assert len(w4fc("export", "site.job", "--kind", "Item").rows) == pages
    assert links[0] in site.targets


def test_the_option_takes_names(w4fc, write):
    result = w4fc("check", write("a.w4f", SPEC % 'ignore_params: "a, b";'))
    assert result.status != 0
    assert "takes the names of parameters" in result.err


def test_a_job_of_format_1_still_knows_its_pages(site, crawl, w4fc):
    site.page("/i", "<h1>Tea</h1>")
    starts = [site.page(path, '<a href="/i?utm_source=a">x</a>') for path in ("/one", "/two")]
    good, site.routes["/two"] = site.routes["/two"], site.reply("", status="404 Not Found")
    crawl(SPEC % "delay: 0;", *starts)
    to_format_1(Path("site.job"))
    with closing(sqlite3.connect("site.job", isolation_level=None)) as job:
        job.execute("UPDATE pages SET key = 'Item GET ' || request || ' ' WHERE kind = 'Item'")
    site.routes["/two"] = good
    assert crawl(SPEC % "delay: 0;", *starts).status == 0
    assert len(w4fc("export", "site.job", "--kind", "Item").rows) == 1
