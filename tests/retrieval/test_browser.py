import json
import shutil
import subprocess
import sys

import pytest

import w4f
from tests.retrieval import chromium
from tests.retrieval.servers import Accounts, Reply, redirect
from tests.support import EXAMPLES
from w4f.crawl import Job

SPEC = """
RETRIEVAL_RULES {
  plain(url: Url) { URL: "$url$"; }
  shown(url: Url) { URL: "$url$"; WAIT: css("li"); }
  posted(url: Url) { URL: "$url$"; METHOD: POST; PARAM: "a" = "é"; WAIT: css("li"); }
  more(url: Url) { URL: "$url$"; CLICK: html..button{.txt == "More"}; SCROLL: 2; }
  keyed(url: Url) { URL: "$url$"; HEADER: "X-Key" = env("TEST_PASSWORD"); WAIT: css("li"); }
  find(url: Url) { URL: "$url$"; SUBMIT: form WITH "q" = "tea", "size" = "Large", "new" = "true"; WAIT: css("li"); }
  FOLLOW Detail { WAIT: css("li"); }
}
EXTRACTION_RULES {
  items: list[str] = css("li")[*].txt;
  next: Link[Page] | None = css(".next").click();
  detail: Link[Detail] | None = css("a.detail").click();
}
EXTRACTION_RULES Detail { items: list[str] = css("li")[*].txt; }
"""
LIST = """<ul></ul><script>
const add = text => document.querySelector('ul').appendChild(document.createElement('li')).append(text)
</script>"""
PAGED = f"""{LIST}<a class=next href="#">Next</a><script>
let page = 0;
const next = document.querySelector('.next');
async function turn() {{
  const item = await (await fetch(`/api?page=${{++page}}`)).text();
  document.querySelector('ul').replaceChildren();
  add(item);
  if (page === 4) next.remove();
}}
next.onclick = event => {{ event.preventDefault(); turn(); }};
turn();
</script>"""


@pytest.fixture(scope="module")
def wrapper():
    chromium.program()
    module = w4f.loads(SPEC)
    yield module
    module._WRAPPER.session.close()


def test_wait_click_and_scroll(wrapper, serve):
    late = f"""{LIST}<noscript><li>No script</li></noscript><a class=detail href=/>d</a>
    <script>setTimeout(add, 400, 'late')</script>"""
    long = f"""{LIST}<button>Less</button><button onclick="add('clicked')">More</button>
    <style>* {{ overflow-anchor: none }}</style><div style="height: 3000px"></div>
    <script>onscroll = async () => {{
      add(await (await fetch('/api')).text());
      document.querySelector('div').style.height = document.body.offsetHeight + 3000 + 'px';
    }}</script>"""
    url = serve({"/": late, "/long": long, "/api": "scrolled"}).url
    assert wrapper.plain(url).items == ["No script"]
    assert wrapper.shown(url).items == ["late"]
    assert wrapper.plain(url).detail.fetch().items == ["late"]
    assert wrapper.more(f"{url}/long").items == ["clicked", "scrolled", "scrolled"]


def test_cookies_pass_both_ways(wrapper, serve):
    script = (
        f"{LIST}<script>add(document.cookie); document.cookie = 'b=\\u00fc'; document.cookie = 'a=; max-age=0'</script>"
    )
    server = serve({"/set": Reply(headers={"Set-Cookie": "a=\xc3\xa9"}), "/": script})
    server.pages["/after"] = Reply(headers={"Set-Cookie": "b=; Max-Age=0"})  # Else later tests would have it.
    wrapper.plain(f"{server.url}/set")
    assert wrapper.shown(server.url).items == ["a=é"]
    wrapper.plain(f"{server.url}/after")
    assert server.hits("/after")[0].headers["cookie"] == "b=\xc3\xbc"


def test_a_post_and_a_form_that_a_script_sends(wrapper, serve):
    form = f"""{LIST}<form onsubmit="event.preventDefault(); add(new URLSearchParams(new FormData(this)))">
    <input name=q><select name=size><option>Small<option value=l>Large</select><input type=checkbox name=new></form>"""
    url = serve({"/": form, "/post": lambda seen: f"<li>{seen.method} {seen.form['a']}"}).url
    assert wrapper.find(url).items == ["q=tea&size=l&new=on"]
    assert wrapper.posted(f"{url}/post").items == ["POST é"]


def test_a_next_that_works_only_by_script(wrapper, serve):
    server = serve({"/": PAGED, "/api": lambda seen: f"item {seen.query['page']}"})
    pages = [wrapper.shown(server.url)]
    while pages[-1].next:
        pages.append(pages[-1].next.fetch())
    assert [page.items for page in pages] == [[f"item {at}"] for at in (1, 2, 3, 4)]
    assert len(server.hits("/")) == 1
    # Its tab has moved on, so this click is made by going the whole way again.
    assert pages[1].next.fetch().items == ["item 3"]


def test_errors_of_the_page_and_of_its_own_requests(wrapper, serve):
    url = serve({"/": PAGED, "/api": Reply("", 503)}).url
    with pytest.raises(w4f.RetrievalError, match="/missing: the server answered 404"):
        wrapper.shown(f"{url}/missing")
    with pytest.raises(w4f.RetrievalError, match=r"/api\?page=1: the server answered 503"):
        wrapper.shown(url)


def test_a_secret_header_goes_to_no_other_host(wrapper, serve, credentials, monkeypatch):
    monkeypatch.setenv("TEST_PASSWORD", "top-secret")
    other = serve({"/app.js": Reply("add('ran')", headers={"Content-Type": "text/javascript"}), "/": "<li>away"})
    server = serve({"/": f"{LIST}<script src=/app.js></script>", "/app.js": redirect(f"{other.url}/app.js")})
    server.pages["/away"] = redirect(other.url)
    assert wrapper.keyed(server.url).items == ["ran"]
    assert wrapper.keyed(f"{server.url}/away").items == ["away"]
    assert {each.headers.get("x-key") for each in server.log} == {"top-secret"}
    assert "top-secret" not in repr(other.log)


def test_the_browser_takes_the_sessions_proxy_and_password(wrapper, serve):
    server, proxy = serve(), serve({"/through": lambda seen: f"<li>{seen.headers.get('authorization')}"})
    with wrapper.Session(proxy=proxy.url, auth=("a", "b")) as session:
        assert wrapper.shown(f"{server.url}/through", session=session).items == ["Basic YTpi"]
    assert not server.log


def test_a_click_that_a_page_made_up_is_refused(serve):
    server = serve()
    body = json.dumps([["", server.url, []], "0", "a"])
    wrapper = w4f.loads("EXTRACTION_RULES { a: Link[Page] = p.txt; }")
    with pytest.raises(w4f.ExtractionError, match="not an address"):
        wrapper.parse(f"<p>CLICK {json.dumps([server.url, body, ''])}").a.fetch()
    assert not server.log


def test_a_crawl_in_the_browser_logs_in_retries_and_keeps_to_its_host(serve, credentials, tmp_path):
    chromium.program()
    other, failures = serve(), [Reply("", 503)]

    def inner(seen):
        if seen.path == "/api":
            if seen.query["page"] == "2" and failures:
                return failures.pop()
            if seen.query["page"] == "3" and accounts.logins == 1:
                accounts.valid.clear()
            return Reply(f"item {seen.query['page']}")
        return {"/": f"{PAGED}<a class=detail href=/away>d</a>", "/away": redirect(other.url)}.get(seen.path)

    accounts = Accounts(inner)
    server = serve(otherwise=accounts)
    spec = tmp_path / "app.w4f"
    spec.write_text(f"""OPTIONS {{ browser: true; delay: 0; concurrency: 1; }} RETRIEVAL_RULES {{ {Accounts.SPEC} }}
        {SPEC[SPEC.index("EXTRACTION_RULES") :]}""")
    job = Job.create(tmp_path / "job", spec, urls=[server.url])
    assert (job.run().state, [*job.failures()]) == ("done", [])
    assert [row["items"] for row in job.rows()] == [[f"item {at}"] for at in (1, 2, 3, 4)]
    assert accounts.logins > 1
    assert ([each.url for each in job.skipped()], other.log) == ([f"{server.url}/away"], [])


def test_a_compiled_wrapper_has_the_browser_only_if_it_needs_one(shop, tmp_path, w4fc, monkeypatch):
    chromium.program()
    if shutil.which("chromium"):  # Then it is the whole browser that runs, and the wrapper finds it by itself.
        monkeypatch.delenv("W4F_CHROMIUM", raising=False)
    assert w4fc("compile", EXAMPLES / "site" / "account.w4f", "-o", tmp_path).status == 0
    assert not [*tmp_path.rglob("chromium.py")]
    (tmp_path / "shop.w4f").write_bytes((EXAMPLES / "site" / "site.w4f").read_bytes())
    w4fc("compile", tmp_path / "shop.w4f", "-o", tmp_path, "--project")
    assert [*tmp_path.rglob("chromium.py")]
    assert "playwright" in (tmp_path / "pyproject.toml").read_text()
    code = f"""import sys; sys.modules.update(w4f=None, lark=None)
import shop
assert not {{"httpx2", "playwright", "shop._w4f.runtime.forms.submission"}} & set(sys.modules)
print(shop.stockists({shop!r}).next.fetch().shops[0].town)
sys.modules["playwright"] = None
try: shop.news({shop!r})
except shop.RetrievalError as error: print(error)
del sys.modules["playwright"]
print(shop.news({shop!r}).older.fetch().stories[0].day)"""
    result = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=False)
    town, missing, day = result.stdout.splitlines()
    complaints = [line for line in result.stderr.splitlines() if "without its sandbox" not in line]
    assert (town, "pip install" in missing, day, complaints) == ("Thornmouth", True, "2025-08-30", [])
