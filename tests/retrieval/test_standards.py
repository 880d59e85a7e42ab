"""Requests are made, and responses read, as a browser and the standards do it."""

import gzip
import json
import socket
import time
import zlib
from urllib.parse import unquote_to_bytes

import brotli
import pytest

import w4f

TITLE = "EXTRACTION_RULES { title = h1.txt; }"
LINKS = "EXTRACTION_RULES { title = h1.txt; next: Link[Page] | None = a.getAttr(href); }"
FORM = "EXTRACTION_RULES { title = h1.txt; next: Link[Page] | None = form.click(); }"
GET = 'RETRIEVAL_RULES { get(url: Url) { URL: "$url$"; } }'


@pytest.fixture
def fetch(w4fc, write):
    """fetch(*addresses, spec=its text) runs a spec over addresses or files."""
    return lambda *inputs, spec=TITLE: w4fc("run", write("site.w4f", spec), *inputs)


def test_a_get_is_sent_again_when_an_idle_connection_was_closed(site, fetch):
    """The server's close crosses the next request. With default options, a GET goes out again on a new connection."""

    def once_for_each_connection(request):
        is_first = [each.connection for each in site.requests].count(request.connection) == 1
        return site.reply("<h1>Tea</h1>") if is_first else None

    site.routes["*"] = once_for_each_connection
    result = fetch(*(f"{site.url}/{number}" for number in range(6)))
    assert result.rows == [{"title": "Tea"}] * 6, result.err


CHUNKED_GZIP = b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n\r\n"
DRIPS = {
    "headers": (b"HTTP/1.1 200 OK\r\n", b"X-Wait: more\r\n"),
    "102": (b"", b"HTTP/1.1 102 Processing\r\n\r\n"),
    "gzip": (CHUNKED_GZIP + b"a\r\n" + gzip.compress(b"")[:10] + b"\r\n", b"5\r\n\0\0\0\xff\xff\r\n"),  # Empty blocks.
}


@pytest.mark.parametrize("drip", DRIPS)
def test_the_timeout_bounds_the_whole_answer(drip, site):
    """The response is given up while it still drips, as it would for a minute."""

    ended = []

    def dripping(request):
        start, drop = DRIPS[drip]
        yield start
        for _ in range(1200):
            time.sleep(0.05)
            yield drop
        ended.append(True)

    site.routes["/"] = dripping
    wrapper = w4f.loads("OPTIONS { timeout: 0.2; }" + GET + TITLE)
    with wrapper.Session() as session, pytest.raises(wrapper.RetrievalError, match="within the timeout"):
        wrapper.get(site.url + "/", session=session)
    assert not ended


def test_a_clicked_form_tells_where_it_came_from(site, crawl):
    """A POST from .click() has Referer and Origin, as one from SUBMIT has; servers check them against forgery."""
    site.page("/send", "<h1>Sent</h1>")
    start = site.page("/form", '<h1>Form</h1><form method="post" action="/send"><input name="q" value="tea"></form>')
    crawl(FORM, start)
    posts = [(each.headers["Referer"], each.headers["Origin"]) for each in site.requests if each.method == "POST"]
    assert posts == [(start, site.url)]


@pytest.mark.parametrize("charset, word", [("windows-1252", "café"), ("Shift_JIS", "日本")], ids=["1252", "sjis"])
@pytest.mark.parametrize(
    "spec, markup",
    [(LINKS, '<a href="/find?q={}">next</a>'), (FORM, '<form method="post" action="/find?q={}"></form>')],
    ids=["href", "action"],
)
def test_a_query_is_sent_in_the_pages_encoding(spec, markup, charset, word, site, crawl):
    """The WHATWG URL standard percent-encodes a query in the encoding of the page that holds it."""
    site.page("/find", "<h1>Found</h1>")
    crawl(spec, site.page("/", markup.format(word).encode(charset), type=f"text/html; charset={charset}"))
    asked = [unquote_to_bytes(target) for target in site.targets if "find" in target]
    assert asked == [f"/find?q={word}".encode(charset)]


def test_raw_bytes_in_a_location_are_sent_back_as_they_came(site, fetch):
    """A byte that is not ASCII is percent-encoded, not read as text and encoded anew."""
    site.page("*", "<h1>Moved</h1>")
    fetch(site.page("/old", "", "Location: /caf\xe9", status="302 Found"))
    assert site.targets == ["/old", "/caf%E9"]


LONG = ("<h1>Teas</h1>" + "".join(f"<li>Tea {number}</li>" for number in range(500))).encode()
COUNT = "EXTRACTION_RULES { teas: int = body.numberOf(li); }"


def test_x_gzip_is_gzip(site, fetch):
    """RFC 9110, section 8.4.1.3, has a recipient take x-gzip for gzip."""
    result = fetch(site.page("/", gzip.compress(LONG), "Content-Encoding: x-gzip"), spec=COUNT)
    assert result.rows == [{"teas": 500}], result.err


def test_the_last_of_two_content_types_counts(site, fetch):
    """The Fetch standard takes the last Content-Type, with its charset."""
    url = site.page("/", "<h1>Café</h1>", "Content-Type: text/html; charset=utf-8", type="text/html; charset=latin1")
    assert fetch(url).rows == [{"title": "Café"}]


@pytest.mark.parametrize("source", ["text/plain", "text/json", "file"])
def test_json_is_not_read_as_markup(source, site, fetch, write):
    """Tags and entities inside the strings of JSON are its data."""
    note = "Salt &amp; <b>pepper</b>"
    text = json.dumps({"note": note})
    place = write("data.json", text) if source == "file" else site.page("/", text, type=source)
    assert fetch(place, spec='EXTRACTION_RULES { note = html.raw, json "note"; }').rows == [{"note": note}]


PACKERS = [
    ("deflate", zlib.compress),
    ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    ("br", brotli.compress),
]


@pytest.mark.parametrize(("coding", "pack"), PACKERS)
def test_a_packed_body_is_whole_or_an_error(coding, pack, site, fetch):
    packed, header = pack(LONG), f"Content-Encoding: {coding}"
    assert fetch(site.page("/", packed, header), spec=COUNT).rows == [{"teas": 500}]
    result = fetch(site.page("/", packed[: len(packed) // 2], header), spec=COUNT)
    assert result.refused and "broke off" in result.err


def test_a_post_is_not_sent_again_when_its_connection_was_closed(site):
    site.routes["/send"] = lambda request: None
    form = site.page("/", '<form method="post" action="/send"></form>')
    with pytest.raises(w4f.RetrievalError, match="broke off"):
        w4f.loads(GET + FORM).get(form).next.fetch()
    assert site.targets == ["/", "/send"]


def test_another_site_learns_only_the_site_that_links_to_it(site, other_site):
    site.page("/b", f'<a href="{other_site.page("/", "<h1>Other</h1>")}">')
    start = site.page("/a", '<a href="/b">') + "?q=1"
    w4f.loads(GET + LINKS).get(f"{start}#top").next.fetch().next.fetch()
    assert [each.headers["Referer"] for each in site.requests + other_site.requests] == [None, start, f"{site.url}/"]


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
def test_a_kind_that_reads_only_the_text_takes_csv_as_it_came(start, site, fetch):
    url = site.page("/", start + b"<name>,price\r\nR&amp;D <b>,8.50", type="text/csv")
    spec = "EXTRACTION_RULES { rows: list[str] = html.raw, split /\\n/; }"
    assert fetch(url, spec=spec).rows == [{"rows": ["<name>,price", "R&amp;D <b>,8.50"]}]


def test_markup_that_is_sent_as_plain_text_is_still_a_page(site, fetch):
    assert fetch(site.page("/", "\n<h1>Tea</h1>", type="text/plain")).rows == [{"title": "Tea"}]


@pytest.mark.parametrize(
    ("stub", "title"),
    [
        ('<meta http-equiv="refresh" content="0; url=/new">', "New"),
        ("<META HTTP-EQUIV=REFRESH CONTENT=\"1;URL='new'\">", "New"),
        ('<meta http-equiv="Refresh" content="0.5, /new">', "New"),
        ('<meta http-equiv="refresh" content="0; url=/new"><h1>Own</h1>', "Own"),
        ('<meta http-equiv="refresh" content="10; url=/new">', None),
        ('<meta http-equiv="refresh" content="0">', None),
        ('<meta http-equiv="refresh" content="0; url=/old">', None),
        ('<meta http-equiv="refresh" content="0; url=javascript:go()">', None),
        ('<noscript><meta http-equiv="refresh" content="0; url=/new"></noscript>', None),
    ],
)
def test_a_refresh_is_a_redirect_where_the_stub_gives_no_value(stub, title, site):
    site.page("/new", "<h1>New</h1>")
    assert w4f.loads(GET + TITLE).get(site.page("/old", stub)).title == title


def test_a_refresh_is_followed_between_steps_and_not_for_ever(site):
    site.page("/form", '<form action="/a"></form>')
    site.page("/a", '<meta http-equiv="refresh" content="0;url=/b">')
    site.page("/b", '<meta http-equiv="refresh" content="0;url=/a">')
    wrapper = w4f.loads('RETRIEVAL_RULES { get(url: Url) { URL: "$url$"; SUBMIT: form; } }' + TITLE)
    with pytest.raises(w4f.RetrievalError, match="more than 20 redirects"):
        wrapper.get(site.page("/", '<meta http-equiv="refresh" content="0;url=/form">'))
    assert site.targets[:4] == ["/", "/form", "/a?", "/b"]


@pytest.mark.parametrize("content", ["", " \r\n", "\ufeff"])
def test_an_empty_file_is_no_page(content, fetch, write):
    result = fetch(write("page.html", content))
    assert result.refused and "page.html: it is empty" in result.err


OK = b"HTTP/1.1 200 OK\r\n"
UNUSUAL = {
    "bare line feeds": b"HTTP/1.1 200 OK\nContent-Length: 7\n\n<h1>Tea",
    "a folded header": OK + b"X-Long: a\r\n b\r\nContent-Length: 7\r\n\r\n<h1>Tea",
    "two equal lengths": OK + b"Content-Length: 7\r\nContent-Length: 7\r\n\r\n<h1>Tea",
    "early hints": b"HTTP/1.1 103 Hints\r\nContent-Encoding: gzip\r\n\r\n" + OK + b"Content-Length: 7\r\n\r\n<h1>Tea",
    "a trailer": OK + b"Transfer-Encoding: chunked\r\n\r\n7\r\n<h1>Tea\r\n0\r\nContent-Encoding: gzip\r\n\r\n",
    "more than its length": OK + b"Content-Length: 7\r\nConnection: close\r\n\r\n<h1>Tea and more",
    "no length": b"HTTP/1.0 200 OK\r\n\r\n<h1>Tea",
}


@pytest.mark.parametrize("name", UNUSUAL)
def test_an_unusual_response_is_read(name, site, fetch):
    def answer(request):
        yield UNUSUAL[name]
        request.connection.shutdown(socket.SHUT_WR)

    site.routes["*"] = answer
    assert fetch(f"{site.url}/1", f"{site.url}/2").rows == [{"title": "Tea"}] * 2
