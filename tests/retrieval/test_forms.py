import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import w4f
from tests.retrieval import chromium
from tests.retrieval.servers import Reply, Server
from tests.support import ENGINES, rules

FORMS = tomllib.loads(Path(__file__).with_name("forms.toml").read_text(encoding="utf-8"))["form"]


def sent(seen):
    """All that a server learns of a submission, but for the boundary, which is the sender's to choose."""
    media_type, _, boundary = seen.headers.get("content-type", "").partition("; boundary=")
    body = seen.body.replace(boundary.encode(), b"BOUNDARY") if boundary else seen.body
    return seen.method, seen.target, media_type, body


@pytest.fixture(scope="module")
def site():
    def page(seen):
        if seen.method == "POST" or not seen.path.startswith("/form/"):
            return "<h1>Sent</h1>"
        form = FORMS[int(seen.path.removeprefix("/form/"))]
        charset = form.get("charset", "utf-8")
        html = f'<!doctype html><link rel=icon href="data:,">{form["html"]}'
        return Reply(html.encode(charset), headers={"Content-Type": f"text/html; charset={charset}"})

    server = Server({"/favicon.ico": None}, page)
    yield server
    server.stop()


def last(site):
    return sent([each for each in site.log if each.path != "/favicon.ico"][-1])


@pytest.fixture(scope="module")
def by_chromium(site):
    program = chromium.program()

    def send_all():
        from playwright.sync_api import sync_playwright

        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=program).new_page()
            for number in range(len(FORMS)):
                page.goto(f"{site.url}/form/{number}?own=query")
                with page.expect_navigation():
                    page.evaluate(
                        "(go = document.querySelector('.go')).requestSubmit ? go.requestSubmit() : go.click()"
                    )
                yield last(site)

    with ThreadPoolExecutor(1) as own_thread:  # Another test's Playwright may be at work in this one.
        return own_thread.submit(list, send_all()).result()


@pytest.mark.parametrize("engine", ENGINES)
def test_each_form_is_sent_as_chromium_sends_it(site, by_chromium, engine):
    wrapper = w4f.loads(
        """RETRIEVAL_RULES { get(url: Url) { URL: "$url$"; } send(url: Url) { URL: "$url$"; SUBMIT: css(".go"); } }
        EXTRACTION_RULES { go: Link[Page] | None = css(".go").click(); }""",
        engine=engine,
    )
    clicked, submitted = [], []
    for number, form in enumerate(FORMS):
        url = f"{site.url}/form/{number}?own=query"
        wrapper.get(url).go.fetch()
        clicked.append(last(site))
        if "<form" in form["html"]:
            wrapper.send(url)
        submitted.append(last(site))
    assert clicked == by_chromium
    assert submitted == by_chromium


FORM = """<form method=post action=/sent><input type=hidden name=token value=t><input name=q value=old>
<select name=size><option value=s>Small<option value=l>Large</select><input name=off disabled>
<input type=hidden name=news value=0><input type=checkbox name=news value=1 checked>
<input type=checkbox name=tag value=a checked><input type=checkbox name=tag value=b>
<input type=checkbox name=tag value=c>
<input type=radio name=by value=x checked><input type=radio name=by value=y><input type=file name=f>
<button name=do value=find>Find</button><button name=do value=drop>Drop</button></form>"""


def submit(server, pairs):
    rule = f'send(site: Url) {{ URL: "$site$/"; SUBMIT: form WITH {pairs}; }}'
    w4f.loads(f"RETRIEVAL_RULES {{ {rule} }} EXTRACTION_RULES {{ a = h1.txt; }}").send(server.url)


def test_with_types_picks_and_presses(serve):
    server = serve({"/": FORM, "/sent": ""})
    submit(
        server, '"q" = "new", "size" = "large", "news" = "false", "tag" = "c", "tag" = "b", "by" = "y", "do" = "drop"'
    )
    seen = server.log[-1]
    assert seen.body == b"token=t&q=new&size=l&news=0&tag=b&tag=c&by=y&f=&do=drop"
    assert (seen.headers["origin"], seen.headers["referer"]) == (server.url, f"{server.url}/")


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ('"query" = "a"', "no field 'query'; it has token, q, size"),
        ('"size" = "xl"', "no choice 'xl'; it has 's', 'l'"),
        ('"off" = "a"', "is disabled"),
        ('"by" = "x", "by" = "y"', "takes one value"),
        ('"q" = "a", "q" = "b"', "takes 1 of the 2"),
        ('"f" = "a.txt"', "files are not sent"),
    ],
)
def test_a_value_that_the_form_cannot_take_is_not_sent(serve, pairs, message):
    server = serve({"/": FORM})
    with pytest.raises(w4f.RetrievalError, match=message):
        submit(server, pairs)
    assert server.paths == ["/"]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    "html",
    [
        "<form><button id=x disabled></form>",
        "<form><button id=x type=button></form>",
        "<form><input id=x></form>",
        "<form><p id=x></form>",
        "<button id=x>",
        "<form id=x method=dialog>",
        '<form id=x action="mailto:a@shop.example">',
        """<a id=x href="javascript:__doPostBack('a','b')">""",
    ],
)
def test_a_click_that_sends_nothing(engine, html):
    assert rules('a = css("#x").click();', engine).extract(html, url="https://shop.example/") == [None]


def test_a_postback_with_options_may_go_to_another_page():
    script = (
        'WebForm_DoPostBackWithOptions(new WebForm_PostBackOptions("a$b", "", true, "", "other.aspx", false, true))'
    )
    html = f"<form method=post><input name=q value=1><a href='javascript:{script}'>go</a></form>"
    link = rules("a: Link[Page] = a.click();").parse(html, url="https://shop.example/").a
    assert link.request[:3] == ("https://shop.example/other.aspx", "POST", "__EVENTTARGET=a%24b&__EVENTARGUMENT=&q=1")


def test_the_rules_that_w4fc_form_prints_send_each_form_as_it_stands(serve, w4fc):
    awkward = '<form action=/b id=class><input name="a b" value="$1 &quot;\\"><input name=session><input name=1>'
    server = serve({"/": f"{FORM}{awkward}<input type=hidden name=h value='\x1b[2J'></form>"}, "<h1>Sent</h1>")
    printed = w4fc("form", f"{server.url}/").out
    assert f"// Form 1: POST to {server.url}/sent" in printed
    assert "size   select    's' of 's', 'l'" in printed
    assert "\x1b" not in printed
    wrapper = w4f.loads(printed + "EXTRACTION_RULES { a = h1.txt; }")
    wrapper.sent(q="new")
    assert server.log[-1].body == b"token=t&q=new&size=s&news=0&news=1&tag=a&by=x&f=&do=find"
    wrapper.class_()
    assert server.log[-1].query == {"a b": '$1 "\\', "session": "", "1": "", "h": "\x1b[2J"}


def test_w4fc_form_writes_a_login_and_says_when_there_is_no_form(shop, monkeypatch, w4fc):
    monkeypatch.setenv("SITE_USER", "guest")
    monkeypatch.setenv("SITE_PASSWORD", "teapot")
    printed = w4fc("form", f"{shop}/login").out
    own = f'RETRIEVAL_RULES {{ mine() {{ URL: "{shop}/account"; }} }} EXTRACTION_RULES {{ a = h1.txt; }}'
    assert w4f.loads(printed + own).mine().a == "Your orders"
    result = w4fc("form", "-", stdin=b"<p>")
    assert (result.status, result.out, "has no form" in result.err) == (1, "", True)
