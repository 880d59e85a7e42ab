"""A page never chooses more than the address of a GET."""

import json
import pickle
import subprocess
import sys
import time

import pytest

import w4f
from tests.retrieval.test_standards import FORM, GET, LINKS

KEYED = 'RETRIEVAL_RULES { get(url: Url) { URL: "$url$"; PARAM: "key" = env("TOK"); } }'


def test_an_href_cannot_become_a_post(site, crawl):
    """An href is an address, however it is spelt, so following it is a GET."""
    href = 'POST ["/delete", "all=1", "application/x-www-form-urlencoded"]'
    crawl(LINKS, site.page("/", f"<h1>Home</h1><a href='{href}'>next</a>"))
    assert "/" in site.targets
    assert [(each.method, each.target) for each in site.requests if each.method != "GET"] == []


def test_an_href_cannot_ask_for_a_secret(site, crawl, monkeypatch):
    """A secret that the spec sends in a header is not put into an address because a page names it."""
    monkeypatch.setenv("TOK", "hunter2hunter2")
    spec = 'RETRIEVAL_RULES { FOLLOW Page { HEADER: "X-Token" = env("TOK"); } }' + LINKS
    crawl(spec, site.page("/", '<h1>Home</h1><a href="/comment?text={env:TOK}">next</a>'))
    assert "/" in site.targets
    assert [target for target in site.targets if "hunter2" in target] == []


FORKING = """
import json, multiprocessing, os, sys, w4f
wrapper = w4f.loads('''OPTIONS { timeout: 20; }
    RETRIEVAL_RULES { get(url: Url) { URL: "$url$"; } } EXTRACTION_RULES { title = h1.txt; }''')
def title(number):
    try:
        return wrapper.get(f"{sys.argv[1]}/{number}?{os.getpid()}").title
    except wrapper.RetrievalError as error:
        return str(error)
title("first")
with multiprocessing.get_context("fork").Pool(4) as pool:
    print(json.dumps(pool.map(title, range(12), 1)))
"""


@pytest.mark.slow
def test_forked_workers_get_their_own_pages(site):
    """Workers that are forked after a first fetch do not share its connection."""

    def slowly(request):
        time.sleep(0.05)
        return site.reply(f"<h1>{request.target[1:].partition('?')[0]}</h1>")

    site.routes["*"] = slowly
    titles = json.loads(subprocess.check_output([sys.executable, "-c", FORKING, site.url], timeout=60))
    assert titles == [str(number) for number in range(12)]
    users = {(each.connection, each.target.partition("?")[2]) for each in site.requests}
    assert len(users) == len({connection for connection, _ in users}), "processes shared a connection"


@pytest.mark.parametrize(
    "markup",
    [
        '<a href="/b?key={env:TOK}">',
        '<a href="?text={env:TOK}">',
        '<a href="/b?text={e\tnv:TOK}">',
        '<base href="/b?key={env:TOK}"><a href="#x">',
        '<a href="/away">',
        '<form method="post" enctype="text/plain" action="/b"><input name="key" value="{env:TOK}"></form>',
    ],
)
def test_no_spelling_asks_for_a_secret(markup, site, crawl, monkeypatch):
    monkeypatch.setenv("TOK", "hunter2hunter2")
    site.page("/away", "", "Location: /c?key={env:TOK}", status="302 Found")
    site.page("/c", '<form method="post"></form>')
    site.page("/b", "<h1>End</h1>")
    spec = KEYED + 'EXTRACTION_RULES { next: Link[Page] | None = css("a, form").click(); }'
    start = site.page("/", markup)
    w4f.loads(spec).get(start).next.fetch()
    crawl(spec, "get", f"url={start}")
    leaks = [each.target for each in site.requests if "hunter2" in f"{each.target} {each.body}"]
    assert leaks == ["/?key=hunter2hunter2"] * 2
    assert all(each.body in (b"", b"key={env:TOK}\r\n") for each in site.requests)


def test_a_form_goes_back_to_its_own_address_with_the_secret_that_it_had(site, crawl, monkeypatch):
    monkeypatch.setenv("TOK", "hunter2hunter2")
    start = site.page("/", '<form method="post"></form>')
    w4f.loads(KEYED + FORM).get(start).next.fetch()
    crawl(KEYED + FORM, "get", f"url={start}")
    assert [each.target for each in site.requests if each.method == "POST"] == ["/?key=hunter2hunter2"] * 2
    with open("site.job", "rb") as job:
        assert b"hunter2" not in job.read()


def test_a_session_holds_secrets_and_passwords_of_its_own(site, monkeypatch):
    monkeypatch.setenv("TOK", "outer")
    wrapper = w4f.loads(KEYED + LINKS)
    with wrapper.Session(secrets={"TOK": "inner"}, auth={site.url: ("a", "b")}) as session:
        wrapper.get(site.page("/", "<h1>Tea</h1>"), session=session)
    assert (site.targets, site.requests[0].headers["Authorization"]) == (["/?key=inner"], "Basic YTpi")


def test_only_a_link_holds_a_post():
    html, url = '<form method="post" action="/send"><input name="q" value="tea"></form>', "http://shop.test/"
    with pytest.raises(w4f.ExtractionError, match="takes a POST, which only a Link can hold"):
        w4f.loads("EXTRACTION_RULES { to: Url = form.click(); }").parse(html, url=url)
    wrapper = w4f.loads(GET + FORM)
    shown = wrapper.extract(html, url=url)[1]
    assert shown == 'POST ["http://shop.test/send", "q=tea", "application/x-www-form-urlencoded"]'
    request = pickle.loads(pickle.dumps(wrapper.parse(html, url=url))).next.request
    assert (request.method, request.url, request.body) == ("POST", "http://shop.test/send", "q=tea")
