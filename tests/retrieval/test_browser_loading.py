"""UNTIL END, and what the browser must do as a plain request does."""

import asyncio
import gzip
from types import SimpleNamespace

import pytest

import w4f
from tests.retrieval import chromium
from tests.retrieval.servers import Reply, redirect
from w4f.hel.parser import parse
from w4f.hel.printer import show
from w4f.runtime.browser.growth import Growth

RULES = """
  clicked(url: Url) { URL: "$url$"; CLICK: css(".more") UNTIL END; }
  scrolled(url: Url) { URL: "$url$"; SCROLL: UNTIL END; }
  twice(url: Url) { URL: "$url$"; click: css(".more") until end limit 2; }
  shown(url: Url) { URL: "$url$"; WAIT: css("li"); }
  named(url: Url, name: str) { URL: "$url$/users/$name$/posts"; WAIT: css("li"); }
"""
ITEMS = [f"item {at}" for at in range(15)]


def spec(rules=RULES, options=""):
    fields = 'items: list[str] = css("li")[*].txt;'
    return f"OPTIONS {{ {options} }} RETRIEVAL_RULES {{ {rules} }} EXTRACTION_RULES {{ {fields} }}"


def growing(markup, script, total=15):
    """A page whose `load()` adds five items, up to `total`."""
    return f"""<!DOCTYPE html><style>li {{ height: 200px }}</style>{markup}<script>
    const list = document.querySelector('ul'), more = document.querySelector('.more');
    let count = 0;
    function load() {{
      for (let n = 0; n < 5 && count < {total}; n++) list.innerHTML += `<li>item ${{count++}}`;
    }}
    load(); {script}</script>"""


@pytest.fixture(scope="module")
def wrapper():
    chromium.program()
    module = w4f.loads(spec())
    yield module
    module._WRAPPER.session.close()


def test_until_end_is_printed_as_it_is_read_and_its_words_stay_names():
    printed = show(parse(spec()))
    assert 'CLICK: css(".more") UNTIL END LIMIT 2;' in printed
    assert "SCROLL: UNTIL END;" in printed
    named = w4f.loads("EXTRACTION_RULES { until = p.txt; end = p.txt; limit = p.txt; }").parse("<p>a")
    assert (named.until, named.end, named.limit) == ("a", "a", "a")


@pytest.mark.parametrize(
    ("clause", "message"),
    [
        ("WAIT: p UNTIL END", "only CLICK and SCROLL"),
        ("CLICK: UNTIL END", "CLICK takes a path"),
        ("SCROLL: 3 UNTIL END", "not both"),
        ("SCROLL: UNTIL END LIMIT 0", "LIMIT takes a whole number"),
    ],
)
def test_a_misplaced_until_end_is_refused(clause, message):
    with pytest.raises(w4f.SpecError, match=message):
        w4f.loads(spec(f'a() {{ URL: "http://h"; {clause}; }}'))


def test_what_counts_as_more():
    growth = Growth(["tea", "3 seconds ago"])
    assert not growth.has_more(["tea", "4 seconds ago"])
    assert growth.has_more(["tea", "4 seconds ago", "Loading"])
    assert growth.has_more(["tea", "4 seconds ago", "pot"])
    assert growth.has_more(["tea", "4 seconds ago", "pot", "pot"])
    assert not growth.has_replaced


@pytest.mark.slow
def test_clicks_until_the_control_is_gone_and_up_to_the_limit(wrapper, serve):
    markup = "<ul></ul><div class=more role=button>Show more</div>"
    slowly = "more.onclick = () => { more.hidden = true; setTimeout(() => { load(); more.hidden = count == 15 }, 400) }"
    url = serve({"/": growing(markup, slowly), "/long": growing(markup, "more.onclick = load", total=16)}).url
    assert wrapper.twice(url).items == ITEMS
    with pytest.raises(w4f.RetrievalError, match="more still comes at the limit of 2; raise it"):
        wrapper.twice(f"{url}/long")


@pytest.mark.slow
def test_a_control_that_replaces_the_items_is_an_error(wrapper, serve):
    pager = growing("<ul></ul><button class=more>Next</button>", "more.onclick = () => { list.innerHTML = ''; load() }")
    with pytest.raises(w4f.RetrievalError, match=r"drops earlier items.*with \.click\(\)"):
        wrapper.clicked(serve({"/": pager}).url)


@pytest.mark.slow
@pytest.mark.parametrize(
    "markup",
    [
        "<ul></ul><p class=more>.</p><footer style='height: 2000px'></footer>",
        "<div style='height: 300px; overflow: auto'><ul></ul><p class=more>.</p></div>",
    ],
    ids=["above a tall footer", "in a box"],
)
def test_scrolls_until_nothing_more_comes(wrapper, serve, markup):
    page = growing(markup, "new IntersectionObserver(([seen]) => seen.isIntersecting && load()).observe(more)")
    assert wrapper.scrolled(serve({"/": page}).url).items == ITEMS


@pytest.mark.slow
def test_a_part_of_a_page_and_a_dot_argument_are_errors(wrapper, serve):
    server = serve({"/": Reply("<li>half", 206), "/posts": "<li>wrong", "/users/.../posts": "<li>dots"})
    with pytest.raises(w4f.RetrievalError, match="206"):
        wrapper.shown(server.url)
    for name in (".", ".."):
        with pytest.raises(w4f.RetrievalError, match="a step in the path"):
            wrapper.named(server.url, name)
    assert wrapper.named(server.url, "...").items == ["dots"]
    assert not server.hits("/posts")


@pytest.mark.slow
def test_the_encoding_option_and_no_proxy_hold_in_the_browser(serve, monkeypatch):
    chromium.program()
    script = "<script>fetch('/api').then(r => r.text()).then(t => document.body.innerHTML += t)</script>"
    body = gzip.compress(f"<meta charset=utf-8><li>Привет</li>{script}".encode("cp1251"))
    headers = {"Content-Type": "text/html; charset=utf-8", "Content-Encoding": "gzip"}
    direct = serve({"/": redirect("/page"), "/page": Reply(body, headers=headers), "/api": "<li>late"})
    behind, proxy = serve(), serve({"/": "<li>proxied"})
    for name in ("http_proxy", "HTTP_PROXY"):
        monkeypatch.setenv(name, proxy.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, direct.url.removeprefix("http://"))
    module = w4f.loads(spec(options='encoding: "cp1251";'))
    with module.Session() as session:
        assert module.shown(behind.url, session=session).items == ["proxied"]
        assert module.shown(direct.url, session=session).items == ["Привет", "late"]
    assert not behind.log


@pytest.mark.parametrize(
    ("user", "is_allowed", "tries", "reason"),
    [(1000, True, [True], None), (1000, False, [True, False], "this system"), (0, True, [False], "as root")],
)
def test_the_sandbox_is_used_or_its_lack_is_told(monkeypatch, user, is_allowed, tries, reason):
    launching = pytest.importorskip("w4f.runtime.browser.launch", exc_type=ImportError)
    asked, warnings = [], []

    async def start(chromium_sandbox, **settings):
        asked.append(chromium_sandbox)
        if chromium_sandbox and not is_allowed:
            raise launching.Error("Chromium sandboxing failed!")

    monkeypatch.setattr("os.geteuid", lambda: user)
    monkeypatch.setattr(launching, "_warn_once", warnings.append)
    asyncio.run(launching.launch(SimpleNamespace(chromium=SimpleNamespace(launch=start)), lambda origin: None))
    assert asked == tries
    assert [reason in warning for warning in warnings] == ([True] if reason else [])
