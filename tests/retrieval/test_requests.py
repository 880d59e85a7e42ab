import gzip
import logging
import pickle
import tracemalloc
from base64 import b64encode
from email.utils import formatdate
from time import monotonic, time

import pytest

import w4f
from tests.retrieval.servers import Reply, redirect
from w4f.runtime.http.errors import status_error

PAGE = "<h1>Hello</h1>"


def spec(rules="", options=""):
    return w4f.loads(f"""OPTIONS {{ {options} }}
        RETRIEVAL_RULES {{ get(url: Url) {{ URL: "$url$"; }} post(url: Url) {{ URL: "$url$"; METHOD: POST; }} {rules} }}
        EXTRACTION_RULES {{ title = h1.txt; url = html.getUrl(); next: Link[Page] | None = css("a").click(); }}""")


@pytest.fixture
def session():
    with spec().Session() as made:
        yield made


def test_arguments_are_encoded_in_the_path_and_the_query(serve):
    server = serve(otherwise=PAGE)
    wrapper = spec('find(site: Url, a, n: int = 2) { URL: "$site$/x/$a$?c=$$"; PARAM: "a" = a, "n" = "p$n$"; }')
    assert wrapper.find(server.url + "/", "é /?&").title == "Hello"
    wrapper.find(server.url, "..", 7)
    assert server.paths == ["/x/%C3%A9%20%2F%3F%26?c=$&a=%C3%A9+%2F%3F%26&n=p2", "/x/%2E%2E?c=$&a=..&n=p7"]


def test_a_post_has_its_parameters_in_the_body_and_its_headers(serve):
    server = serve(otherwise=PAGE)
    rule = 'send(site: Url, q) { METHOD: post; URL: "$site$/?k=1"; PARAM: "q" = q; HEADER: "X-Term" = "<$q$>"; }'
    spec(rule, 'user_agent: "Tester/1";').send(server.url, "a b")
    (seen,) = server.log
    assert (seen.method, seen.target, seen.body) == ("POST", "/?k=1", b"q=a+b")
    assert (seen.headers["x-term"], seen.headers["user-agent"]) == ("<a b>", "Tester/1")
    assert seen.headers["content-type"] == "application/x-www-form-urlencoded"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"code": "KSFOX"}, "must match"),
        ({"code": "KSFO\n"}, "must match"),
        ({"code": "KSFO", "page": "two"}, "must be a whole number"),
        ({"code": "KSFO", "note": "a\r\nX: 1"}, "line break"),
        ({"code": None}, "is missing"),
    ],
)
def test_an_argument_that_does_not_fit_sends_nothing(serve, arguments, message):
    server = serve()
    wrapper = spec(
        'at(site: Url, code =~ /K[A-Z]{3}/, page: int = 1, note = "") { URL: "$site$"; HEADER: "N" = note; }'
    )
    with pytest.raises(ValueError, match=message):
        wrapper.at(server.url, **arguments)
    assert not server.log


@pytest.mark.parametrize(("status", "method"), [(301, "GET"), (302, "GET"), (303, "GET"), (307, "POST"), (308, "POST")])
def test_a_redirect_keeps_the_method_as_browsers_do(serve, status, method):
    server = serve({"/a/start": redirect("../b/end", status), "/b/end": '<a href="next">'})
    page = spec().post(f"{server.url}/a/start")
    assert (server.log[-1].method, page.url, page.next.url) == (method, f"{server.url}/b/end", f"{server.url}/b/next")


@pytest.mark.parametrize(
    ("reply", "message", "status"),
    [
        (Reply("", 404), "the server answered 404 Not Found", 404),
        (Reply("", 503), "the server answered 503 Service Unavailable", 503),
        (Reply("", 302), "the server answered 302 Found", 302),
        (redirect("/x"), "more than 20 redirects", None),
        (redirect("data:text/html,x"), "only http and https", None),
        (redirect("http://[x"), "no valid host", None),
        (Reply(PAGE, fault="cut"), "broke off", None),
        (Reply(fault="reset"), "broke off", None),
        (Reply(gzip.compress(PAGE.encode())[:-9], headers={"Content-Encoding": "gzip"}), "broke off", None),
    ],
)
def test_an_error_names_the_address_and_the_cause(serve, reply, message, status):
    url = serve({"/x": reply}).url + "/x"
    with pytest.raises(w4f.RetrievalError, match=message) as caught:
        spec().get(url)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (str(error), error.status, error.url) == (str(caught.value), status, url)
    assert str(error).startswith(url)


@pytest.mark.parametrize("fault", ["stall", "drip"])
def test_the_timeout_holds_for_the_whole_answer(serve, fault):
    url = serve(otherwise=Reply(" " * 10_000, fault=fault)).url
    with pytest.raises(w4f.RetrievalError, match=r"within the timeout of 0\.2 seconds"):
        spec(options="timeout: 0.2;").get(url)


def test_a_server_that_is_down_and_addresses_that_are_not_the_webs(closed_port):
    with pytest.raises(w4f.RetrievalError, match=f"{closed_port}/: cannot connect"):
        spec().get(closed_port)
    with pytest.raises(w4f.RetrievalError, match="only http and https"):
        spec().get("data:text/html,x")
    with pytest.raises(w4f.RetrievalError, match="it is relative"):
        spec().parse('<a href="b">').next.fetch()


def test_the_page_limit_counts_after_decompression(serve):
    url = serve(otherwise=Reply(gzip.compress(b" " * 60_000_000, 1), headers={"Content-Encoding": "gzip"})).url
    wrapper = spec(options="max_page_mb: 1;")
    wrapper.get(serve(otherwise=Reply(gzip.compress(PAGE.encode()), headers={"Content-Encoding": "gzip"})).url)
    tracemalloc.start()
    try:
        with pytest.raises(w4f.RetrievalError, match="larger than the limit of 1 MB"):
            wrapper.get(url)
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


def test_the_responses_charset_beats_the_pages_and_the_option_beats_both(serve):
    body = '<meta charset="utf-8"><h1>Привет</h1>'.encode("koi8-r")
    url = serve(otherwise=Reply(body, headers={"Content-Type": "text/html; Charset=KOI8-R"})).url
    assert spec().get(url).title == "Привет"
    assert spec(options='encoding: "windows-1251";').get(url).title == "рТЙЧЕФ"


def test_cookies_belong_to_their_session(serve, session):
    server = serve({"/in": redirect("/", Set_Cookie="a=1"), "/": '<a href="/">'})
    wrapper = spec()
    link = wrapper.get(f"{server.url}/in", session=session).next
    link.fetch(session=session)
    with wrapper.Session() as other:
        link.fetch(session=other)
    assert [each.headers.get("cookie") for each in server.log] == [None, "a=1", "a=1", None]


@pytest.mark.parametrize("cookie", ["city=M\xfcnchen", "city=M\xc3\xbcnchen"])
def test_a_cookie_goes_back_byte_for_byte(serve, session, cookie):
    server = serve({"/in": redirect("/", Set_Cookie=cookie), "/": PAGE})
    spec().get(f"{server.url}/in", session=session)
    assert server.hits("/")[0].headers["cookie"] == cookie


def test_an_answer_in_json_is_one_text(serve):
    wrapper = w4f.loads(
        'RETRIEVAL_RULES { get(url: Url) { URL: "$url$"; } } EXTRACTION_RULES { a = html.raw, json "a"; }'
    )
    reply = Reply('{"a": "é <b>y</b> &amp;"}'.encode(), headers={"Content-Type": "application/json"})
    with wrapper.Session() as session:
        assert wrapper.get(serve({"/": reply}).url, session=session).a == "é <b>y</b> &amp;"


def test_a_part_of_a_page_is_no_page(serve, session):
    wrapper = spec()
    with pytest.raises(wrapper.RetrievalError, match="206"):
        wrapper.get(serve({"/": Reply(PAGE, 206)}).url, session=session)


def test_follow_gives_a_link_its_headers_and_steps(serve):
    server = serve({"/": '<a href="/b">', "/b": "<form action=/c></form>", "/c": PAGE})
    wrapper = spec('FOLLOW Page { HEADER: "Accept-Language" = "cy"; SUBMIT: form; EXPECT: h1; }')
    assert wrapper.get(server.url).next.fetch().title == "Hello"
    assert [each.headers.get("accept-language") for each in server.log] == [None, "cy", "cy"]
    server.pages["/c"] = "<p>"
    with pytest.raises(w4f.RetrievalError, match=r"/c\?: EXPECT: h1 finds nothing"):
        wrapper.get(server.url).next.fetch()


def test_retries_are_for_a_get_and_for_a_post_only_when_asked(serve):
    replies = iter([Reply("", 503), PAGE, Reply("", 503), Reply(fault="reset"), PAGE])
    server = serve(otherwise=lambda seen: next(replies))
    assert spec(options="retries: 1;").get(server.url).title == "Hello"
    with pytest.raises(w4f.RetrievalError, match="a POST is not sent again"):
        spec(options="retries: 1;").post(server.url)
    assert spec(options="retries: 1; retry_posts: true;").post(server.url).title == "Hello"


def test_retry_after_is_read_as_seconds_or_as_a_date():
    assert status_error("u", 429, "12").retry_after == 12
    assert 90 < status_error("u", 503, formatdate(time() + 100, usegmt=True)).retry_after <= 100
    assert [status_error("u", 429, each).retry_after for each in ("soon", "-3", "²", None)] == [None] * 4


def test_the_delay_holds_outside_a_crawl_too(serve):
    server, began = serve(otherwise='<a href="/">'), monotonic()
    spec(options="delay: 0.1;").get(server.url).next.fetch().next.fetch()
    # Load can only make a request later.
    assert [each.time - began >= at * 0.1 for at, each in enumerate(server.log)] == [True] * 3


BASIC = "Basic " + b64encode(b"ada:p@ss w0rd").decode()


@pytest.mark.parametrize("how", ["address", "session", "spec"])
def test_basic_authentication_stays_with_its_site(serve, monkeypatch, how):
    monkeypatch.setenv("TEST_PASSWORD", "p@ss w0rd")
    other = serve(otherwise=PAGE)
    server = serve({"/": '<a href="/away">', "/away": redirect(other.url)})
    login = 'LOGIN { URL: "/"; BASIC: "user" = "ada", "password" = env("TEST_PASSWORD"); }'
    wrapper = spec(login * (how == "spec"))
    with wrapper.Session(auth=("ada", "p@ss w0rd") if how == "session" else None) as session:
        page = wrapper.get(
            f"http://ada:p%40ss%20w0rd@{server.host}/" if how == "address" else server.url, session=session
        )
        page.next.fetch(session=session)
    assert [each.headers.get("authorization") for each in server.log + other.log] == [BASIC, BASIC, None]
    assert "ada" not in repr(page)


@pytest.mark.parametrize("how", ["session", "environment"])
def test_a_proxy_gets_the_request(serve, monkeypatch, how):
    server, proxy = serve(), serve(otherwise=PAGE)
    address = f"http://ada:p%40ss%20w0rd@{proxy.host}"
    if how == "environment":
        monkeypatch.setenv("http_proxy", address)
    wrapper = spec()
    with wrapper.Session(proxy=address if how == "session" else None) as session:
        assert wrapper.get(f"{server.url}/a", session=session).title == "Hello"
    assert (proxy.paths, proxy.log[0].headers["proxy-authorization"], server.log) == ([f"{server.url}/a"], BASIC, [])


def test_no_proxy_is_obeyed(serve, monkeypatch, session):
    server, proxy = serve(otherwise=PAGE), serve()
    monkeypatch.setenv("http_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert (spec().get(server.url, session=session).title, proxy.log) == ("Hello", [])


KEYED = """keyed(url: Url) {
        URL: "$url$"; PARAM: "key" = env("TEST_KEY"); HEADER: "X-Key" = env("TEST_KEY"), "X" = "1";
    }
    FOLLOW Page { HEADER: "X-Key" = env("TEST_KEY"); }"""


def test_secrets_reach_no_other_host_message_or_log(serve, monkeypatch, caplog, session):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("TEST_KEY", "top secret/1")
    other = serve(otherwise=PAGE)
    server = serve({"/away": redirect(other.url), "/link": f'<a href="{other.url}/?k={{env:TEST_KEY}}">'})
    server.pages["/echo"] = lambda seen: redirect(other.url + seen.target)
    wrapper = spec(KEYED)
    wrapper.keyed(f"{server.url}/away", session=session)
    page = wrapper.keyed(f"{server.url}/link", session=session)
    page.next.fetch(session=session)
    assert page.url == f"{server.url}/link?key={{env:TEST_KEY}}"
    assert (server.log[0].query["key"], server.log[0].headers["x-key"]) == ("top secret/1",) * 2
    assert other.log[0].headers["x"] == "1"
    for path, message in (("/missing", "404"), ("/echo", "another site")):
        with pytest.raises(w4f.RetrievalError, match=message) as caught:
            wrapper.keyed(server.url + path, session=session)
        assert "top" not in f"{caught.value} {caught.value.url}"
    assert len(other.log) == 2
    assert "top" not in repr(other.log)
    assert "top+secret" not in caplog.text


def test_a_backslash_ends_the_host_as_in_a_browser(serve):
    server, other = serve(otherwise=PAGE), serve()
    spec().get(f"{server.url}\\@{other.host}/")
    assert (server.paths, other.log) == ([f"/@{other.host}/"], [])


def test_a_secret_that_is_not_set_is_named(serve, monkeypatch):
    monkeypatch.delenv("TEST_KEY", raising=False)
    with pytest.raises(w4f.RetrievalError, match="environment variable TEST_KEY"):
        spec(KEYED).keyed(serve().url)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("a() { }", "a needs a URL"),
        ('a() { URL: "/x"; }', "starts with http"),
        ('a() { URL: "http://h/$b$"; }', "no parameter b"),
        ('a() { URL: "http://h"; SUMBIT: form; }', "did you mean SUBMIT"),
        ('a() { URL: "http://h"; WAIT: ".card"; }', r'write WAIT: css\(".card"\)'),
        ('a() { URL: "http://h"; CLICK: css("a")[*]; }', "takes one node"),
        ('a() { URL: "http://h"; CLICK: css("a["); }', "selector"),
        ('a() { URL: "http://h"; SCROLL: 1.5; }', "whole number"),
        ('a() { URL: "http://h"; SUBMIT: form WITH "q" = b; }', "no parameter b"),
        ('a() { URL: "http://h"; HEADER: "A" = env("no name"); }', "environment variable"),
        ('a() { URL: "http://h"; HEADER: "A" = "x\\ny"; }', "line break"),
        ('a() { URL: "http://h"; BASIC: "user" = "a"; }', "belongs in LOGIN"),
        ('LOGIN { URL: "/"; BASIC: "name" = "a"; }', "takes a user and a password"),
        ("LOGIN { SUBMIT: form; EXPECT: a; }", "LOGIN needs a URL"),
        ('LOGIN { URL: "/"; EXPECT: a; } LOGIN { URL: "/"; EXPECT: a; }', "LOGIN is given twice"),
        ("FOLLOW Pgae { WAIT: a; }", "did you mean Page"),
        ('FOLLOW Page { URL: "http://h"; }', "FOLLOW takes no URL"),
        ("FOLLOW Page { } FOLLOW Page { }", "given twice"),
    ],
)
def test_a_wrong_rule_is_explained(rules, message):
    with pytest.raises(w4f.SpecError, match=message):
        spec(rules)
