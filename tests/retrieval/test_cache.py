"""A cache folder: the site is asked once, and what is kept is right, private and proof against damage."""

import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import w4f
from w4f.nsl.links import Request
from w4f.runtime.session import Session

SPEC = """
RETRIEVAL_RULES {
  get(url: Url) { URL: "$url$"; }
  search(url: Url, q) { METHOD: POST; URL: "$url$"; PARAM: "q" = q; }
}
EXTRACTION_RULES { title: str = h1.txt; }
"""
WITH_KEY = """
RETRIEVAL_RULES { get(url: Url) { URL: "$url$"; PARAM: "key" = env("TEA_KEY"); } }
EXTRACTION_RULES { title: str = h1.txt; }
"""


def entries():
    return sorted(Path("cache").iterdir())


@pytest.fixture
def run(w4fc, write, site):
    write("a.w4f", SPEC)
    url = site.page("/", "<h1>Thé</h1>".encode("latin-1"), type="text/html; charset=iso-8859-1")
    return lambda: w4fc("run", "a.w4f", url, "--cache", "cache")


def test_every_command_shares_one_request(run, w4fc, site):
    assert run().rows == [{"title": "Thé"}]
    url = f"{site.url}/"
    commands = [
        ("run", "a.w4f", url),
        ("fetch", "a.w4f", "get", f"url={url}"),
        ("eval", "h1.txt", url),
        ("explain", "a.w4f", url),
        ("learn", url, "title=Thé"),
    ]
    for command in commands:
        result = w4fc(*command, "--cache", "cache")
        assert result.status == 0, result.err
        assert "Thé" in result.out + result.err
    assert site.targets == ["/"]
    w4fc("run", "a.w4f", url)
    assert site.targets == ["/", "/"]


def test_other_requests_are_other_pages(w4fc, write, site):
    site.routes["/"] = lambda request: site.reply(f"<h1>{request.method} {request.body.decode()}</h1>")
    write("a.w4f", SPEC)
    for _ in range(2):
        calls = [("get",), ("search", "q=a"), ("search", "q=b")]
        found = [w4fc("fetch", "a.w4f", *call, f"url={site.url}/", "--cache", "cache").rows[0] for call in calls]
        assert [each["title"] for each in found] == ["GET", "POST q=a", "POST q=b"]
    assert len(site.requests) == 3


def test_a_failure_is_not_kept(run, site):
    good, site.routes["/"] = site.routes["/"], site.reply("<h1>Busy</h1>", status="503 Busy")
    assert run().status == 1
    site.routes["/"] = good
    assert run().rows == [{"title": "Thé"}]


def test_a_page_keeps_its_final_address_and_its_time(write, site):
    site.page("/old", "", f"Location: {site.page('/new', '<h1>Tea</h1>')}", status="302 Found")
    wrapper = w4f.load(write("a.w4f", SPEC))._WRAPPER
    documents = []
    for _ in range(2):
        with Session(cache="cache") as session:
            documents.append(wrapper.get(Request(f"{site.url}/old"), session))
    assert documents[0] == documents[1]
    assert (documents[1].url, bool(documents[1].fetched_at)) == (f"{site.url}/new", True)
    assert site.targets == ["/old", "/new"]


def test_secrets_stay_out_and_each_account_has_its_own_pages(write, site):
    site.routes["/"] = lambda request: site.reply(f"<h1>{request.target}</h1>", "Set-Cookie: id=cookie-value")
    module = w4f.load(write("a.w4f", WITH_KEY))
    for key in ("first-s3cret", "second-s3cret") * 2:
        with module.Session(cache="cache", secrets={"TEA_KEY": key}) as session:
            assert module.get(f"{site.url}/", session=session).title == f"/?key={key}"
    assert len(site.requests) == len(entries()) == 2
    for path in entries():
        content = zlib.decompress(path.read_bytes().partition(b"\n")[2])
        assert b"s3cret" not in content
        assert b"cookie-value" not in content
        assert path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("kept", [0, 5, 30, -1])
def test_a_damaged_page_is_fetched_anew(run, site, kept):
    run()
    (path,) = entries()
    path.write_bytes(path.read_bytes()[:kept])
    assert run().rows == run().rows == [{"title": "Thé"}]
    assert len(site.requests) == 2


def test_a_newer_format_is_refused_and_left_alone(run):
    run()
    (path,) = entries()
    path.write_bytes(b"w4f page cache 2\nnew")
    assert "has format 2" in run().err
    assert path.read_bytes().endswith(b"new")


def test_a_file_is_no_cache(run, write):
    write("cache", "notes")
    result = run()
    assert (result.status, "cache" in result.err, Path("cache").read_text()) == (2, True, "notes")


def test_sessions_fill_one_folder_side_by_side(write, site):
    module = w4f.load(write("a.w4f", SPEC))
    url = site.page("/", "<h1>Tea</h1>" + "<p>x" * 20_000)

    def title(_):
        with module.Session(cache="cache") as session:
            return module.get(url, session=session).title

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(title, range(12))) == {"Tea"}
    assert len(entries()) == 1


def test_pages_behind_a_login_need_none_again_and_are_that_users(w4fc, write, site, monkeypatch):
    monkeypatch.setenv("TEA_PASSWORD", "open-s3same")
    site.routes["*"] = lambda request: site.reply(f"<h1>{request.headers['Authorization'][6:10]}</h1>")
    spec = """RETRIEVAL_RULES { LOGIN { URL: "/"; BASIC: "user" = "%s", "password" = env("TEA_PASSWORD"); } }
    EXTRACTION_RULES { title: str = h1.txt; }"""
    for user, title in [("ann", "YW5u"), ("bob", "Ym9i")] * 2:
        result = w4fc("run", write("a.w4f", spec % user), f"{site.url}/a", f"{site.url}/b", "--cache", "cache")
        assert result.rows == [{"title": title}] * 2, result.err
    assert site.targets == ["/a", "/b"] * 2
