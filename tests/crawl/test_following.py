from datetime import date, datetime
from decimal import Decimal
from threading import Event

import pytest

from tests.crawl.shops import KINDS, LINKS, job_of, names, node, shop_of
from tests.retrieval.servers import redirect

pytestmark = pytest.mark.usefixtures("either_store")

LIST = """EXTRACTION_RULES {
  title = h1.txt;
  items: list[Item] = css("li")[*] ( name = .txt );
  prev: Link[Page] | None = css(".prev").click();
  next: Link[Page] | None = css(".next").click();
}"""


def test_rows_are_in_the_sites_order_with_their_own_parents(serve, tmp_path):
    server = serve(otherwise=shop_of(2, 4, 2))
    job = job_of(tmp_path, KINDS, server.url)
    status = job.run()
    assert (status.state, status.kinds, status.notes) == ("done", {"Home": 1, "Listing": 8, "Item": 16}, [])
    assert len(server.paths) == len(set(server.paths)) == 25
    assert [(row["name"], row["Category.name"], row["Card.price"]) for row in job.rows("Item", with_parents=True)] == [
        (f"Item {category}-{page}-{at}", f"Category {category}", Decimal(f"{page}.{at}0"))
        for category in range(2)
        for page in range(4)
        for at in range(2)
    ]
    assert [row["Category.name"][-1] for row in job.rows("Listing", with_parents=True)] == [*"00001111"]
    assert [field.name for field in job.schema("Item", with_parents=True).fields][2:] == ["Category.name", "Card.price"]


def test_the_nearest_record_is_the_parent_where_a_kind_leads_to_itself(serve, tmp_path):
    server = serve({"/": node("top", "/a"), "/a": node("a", "/b"), "/b": node("b", "/")})
    job = job_of(tmp_path, LINKS, server.url)
    job.run()
    assert [row["Node.name"] for row in job.rows(with_parents=True)] == [None, "top", "a"]


def test_values_come_back_with_their_types(serve, tmp_path):
    spec = """EXTRACTION_RULES {
        a: Decimal = b.txt; b: float = b.txt; c: int = i.txt; d: date = u.txt; e: datetime = s.txt; f: bool = q.txt;
        g: tuple[int, str] = i ( .txt # .txt ); h: date | None = h1.txt; i: str = p.txt, json "@";
    }"""
    html = r'<b>1.50</b><i>12345678901234567890</i><u>2024-03-04</u><s>2024-03-04T05:06+01:00</s><q>no</q><p>"\u0000"'
    job = job_of(tmp_path, spec, serve({"/": html}).url)
    job.run()
    big, moment = 12345678901234567890, datetime.fromisoformat("2024-03-04T05:06+01:00")
    expected = [Decimal("1.50"), 1.5, big, date(2024, 3, 4), moment, False, [big, str(big)], None, "\0"]
    assert repr([*next(job.rows()).values()]) == repr(expected)


def test_a_page_is_fetched_once_however_it_is_spelt(serve, tmp_path):
    server = serve({"/a~/%C3%A9": node("a"), "/old": redirect("/a~/é".encode().decode("latin-1"))})
    spellings = ["/a~/é", "/a%7e/%c3%a9#top", f"{server.url.upper()}/x/../a~/./é", "/old", "", "/#x"]
    server.pages["/"] = node("top", *spellings)
    job = job_of(tmp_path, LINKS, server.url)
    assert (job.run().state, names(job)) == ("done", ["top", "a"])
    assert sorted(server.paths) == ["/", "/a~/%C3%A9", "/old"]


def test_two_addresses_of_one_page_give_one_row(serve, tmp_path):
    pages = {"/": node("top", "/1", "/2"), "/1": redirect("/a"), "/2": redirect("/a"), "/a": node("a", "/a", "/1")}
    job = job_of(tmp_path, LINKS, serve(pages).url)
    assert (job.run().state, names(job)) == ("done", ["top", "a"])


def test_a_permanent_redirect_spares_the_second_request(serve, tmp_path):
    server = serve(
        {"/": node("top", "/1"), "/1": redirect("/a", 301), "/2": redirect("/a", 301), "/a": node("a", "/2")}
    )
    assert (job_of(tmp_path, LINKS, server.url).run().done, server.paths) == (2, ["/", "/1", "/a", "/2"])


def test_one_address_for_different_pages_loses_none(serve, tmp_path):
    pages = {"/": node("top", "/1", "/2", "/3"), "/view": lambda seen: node(seen.headers["cookie"])}
    pages |= {f"/{at}": redirect("/view", Set_Cookie=f"n={at}") for at in (1, 2, 3)}
    job = job_of(tmp_path, LINKS, serve(pages).url, concurrency=1)
    assert (job.run().state, names(job)) == ("done", ["top", "n=1", "n=2", "n=3"])


def test_redirects_in_a_circle_fail_and_a_detour_for_a_cookie_does_not(serve, tmp_path):
    pages = {"/": node("top", "/1", "/2", "/a"), "/1": redirect("/2"), "/2": redirect("/1")}
    pages["/a"] = lambda seen: node("a") if "cookie" in seen.headers else redirect("/cookie")
    job = job_of(tmp_path, LINKS, serve(pages | {"/cookie": redirect("/a", Set_Cookie="a=1")}).url)
    assert (job.run().state, names(job)) == ("failed", ["top", "a"])
    assert ["redirects" in each.cause for each in job.failures()] == [True]


def test_depth_and_limit_stop_a_crawl_that_a_later_run_continues(serve, tmp_path):
    server = serve(otherwise=shop_of(2, 3, 2))
    status = job_of(tmp_path, KINDS, server.url, depth=1).run()
    assert (status.state, status.done, status.notes) == ("done", 3, ["the depth of 1 leaves out 6 of the links found"])
    status = job_of(tmp_path, KINDS, server.url, limit=7).run()
    assert (status.state, status.done, len(server.paths)) == ("done", 7, 7)
    assert "the limit of 7" in status.notes[0]
    assert job_of(tmp_path, KINDS, server.url).run().done == len(server.paths) == 19


def test_depth_is_the_shortest_way_even_if_that_is_found_last(serve, tmp_path):
    reached = Event()
    pages = {"/": node("top", "/slow", "/1"), "/1": node("1", "/2"), "/2": node("2", "/x"), "/y": node("y", "/z")}
    pages["/x"] = node("x", "/y")
    pages["/slow"] = lambda seen: reached.wait(60) and node("slow", "/x")
    job = job_of(tmp_path, LINKS, serve(pages).url, depth=3)
    job.run(lambda status: status.done == 4 and reached.set())
    assert names(job) == ["top", "slow", "1", "x", "2", "y"]


def test_other_hosts_need_allowing_redirects_included(serve, tmp_path):
    other = serve({"/a": node("a"), "/b": node("b")})
    server = serve({"/": node("top", f"{other.url}/a", "/away"), "/away": redirect(f"{other.url}/b")})
    job = job_of(tmp_path, LINKS, server.url)
    assert (job.run().state, names(job), other.log) == ("done", ["top"], [])
    assert [(each.url, "--allow-host" in each.cause) for each in job.skipped()] == [
        (f"{other.url}/a", True),
        (f"{server.url}/away", True),
    ]
    job.configure(allow_hosts=[other.url])
    assert (job.run().skipped, names(job)) == (0, ["top", "a", "b"])
    assert job_of(tmp_path, LINKS, f"{server.url}/away", name="start").run().state == "failed"


def test_more_hosts_than_are_crawled_at_once(serve, tmp_path, monkeypatch):
    monkeypatch.setattr("w4f.crawl.scheduler._HOSTS_AT_ONCE", 2)
    others = [serve({"/": node(at, "/in"), "/in": node("in")}).url for at in range(5)]
    job = job_of(tmp_path, LINKS, serve({"/": node("top", *others)}).url, allow_hosts=["127.0.0.*"])
    assert job.run().done == 11


def listing(items, next_, title="", prev=""):
    links = f'<a class=next href="{next_}"></a>' * bool(next_) + f'<a class=prev href="{prev}"></a>' * bool(prev)
    return f"<h1>{title}</h1><ul>" + "".join(f"<li>{each}" for each in items) + f"</ul>{links}"


@pytest.mark.parametrize(
    ("page", "count", "note"),
    [
        (lambda n: listing([n], n < 3 and f"?n={n + 1}", prev=n and f"?n={n - 1}"), 4, None),
        (lambda n: listing([n], f"?n={(n + 1) % 3}"), 3, "?n=2: its next loops back to"),
        (lambda n: listing([n], "#"), 1, "loops back to the page itself (a control that works by script"),
        (lambda n: listing([min(n, 2)], f"?n={n + 1}"), 3, "?n=3: it repeats"),
        (lambda n: listing([n % 2], f"?n={n + 1}"), 2, "?n=2: it repeats"),
        (lambda n: listing([min(n, 2)], f"?n={n + 1}", f"Page {n}"), 3, "?n=3: it repeats"),
        (lambda n: listing([n] * (n < 2), f"?n={n + 1}"), 12, "10 pages from"),
        (lambda n: listing([n] * (n % 4 == 0), n < 8 and f"?n={n + 1}"), 9, None),
        (lambda n: listing(["same"], n < 7 and f"?n={n + 1}", f"{7 * n + 10} degrees"), 8, None),
        (lambda n: listing([n], "javascript:go(2)"), 1, "needs a browser"),
        (lambda n: listing(["same"], n < 2 and f"?n={n + 1}", "abc"[n]), 3, None),
    ],
)
def test_pagination_that_loops_or_repeats_stops_and_says_why(serve, tmp_path, page, count, note):
    job = job_of(tmp_path, LIST, serve({"/": lambda seen: page(int(seen.query["n"]))}).url + "/?n=0")
    status = job.run()
    assert (status.state, status.done, len([*job.rows()])) == ("done", count, count)
    assert [note in each for each in status.notes] == [True] * bool(note), status.notes


def test_equal_pages_of_two_categories_are_both_kept(serve, tmp_path):
    server = serve(
        {"/": '<li><a href="/a">A</a><li><a href="/b">B</a>', "/i": node("i")}, '<li><a href="/i"></a><b>1</b>'
    )
    assert job_of(tmp_path, KINDS, server.url).run().kinds == {"Home": 1, "Listing": 2, "Item": 1}


def test_a_bad_value_fails_its_page_unless_it_may_be_skipped(serve, tmp_path):
    url = serve({"/": '<li><a href="/i"></a><b>Free</b><li><a href="/i"></a><b>1</b>', "/i": node("i")}).url
    job = job_of(tmp_path, KINDS, url, kind="Listing")
    assert job.run().reason == "1 page failed"
    assert "cards[0].price (spec line 6) is not a valid Decimal" in next(job.failures()).cause
    job.configure(errors="skip")
    assert job.run().kinds == {"Listing": 1, "Item": 1}
