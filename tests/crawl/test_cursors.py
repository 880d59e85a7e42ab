"""A crawl over an API gives every item once, or does not say "done"."""

import json
import signal
import subprocess
import sys
from itertools import count
from threading import Event
from urllib.parse import parse_qs, urlsplit

import pytest

from w4f.crawl import Job

pytestmark = pytest.mark.usefixtures("either_store")

CLAUSES = {
    "query": 'PARAM: "after" = after;',
    "form": 'METHOD: POST; PARAM: "after" = after;',
    "json": """JSON: '{"after": $after$}';""",
    "header": 'HEADER: "X-After" = after;',
}
THREE_PAGES = {"": ([1, 2], "a+b"), "a+b": ([3, 4], "c=="), "c==": ([5], None)}


def spec_of(site, sent_in="json"):
    return f"""
    RETRIEVAL_RULES {{ feed(after: str = "") {{ URL: "{site.url}/api"; {CLAUSES[sent_in]} }} }}
    EXTRACTION_RULES {{
      items: list[int] = json[*] "items";
      next: Link[Page] | None = call feed( after = json "next" );
    }}
    """


def cursor_of(request):
    if request.body.startswith(b"{"):
        return json.loads(request.body)["after"]
    fields = parse_qs(request.body.decode() or urlsplit(request.target).query)
    return request.headers.get("X-After") or fields.get("after", [""])[0]


def serve_api(site, answer):
    """`answer` gives for a cursor the items and the next cursor, or a whole object."""

    def route(request):
        page = answer(cursor_of(request))
        page = page if isinstance(page, dict) else {"items": page[0], "next": page[1]}
        return site.reply(json.dumps(page), type="application/json")

    site.routes["/api"] = route


@pytest.fixture
def run(write, tmp_path):
    """run(spec's text, **settings) gives the job's status and all of its items."""

    def run(spec, **settings):
        job = Job.create(tmp_path / "job", write("api.w4f", spec), delay=0, retries=0, **settings)
        return job.run(), [item for row in job.rows() for item in row["items"]]

    return run


@pytest.mark.parametrize("sent_in", CLAUSES)
def test_a_cursor_leads_to_every_page(site, run, sent_in):
    serve_api(site, THREE_PAGES.get)
    status, items = run(spec_of(site, sent_in))
    assert (status.state, status.notes, items) == ("done", [], [1, 2, 3, 4, 5])
    assert len(site.requests) == 4  # One is for robots.txt.


def test_equal_and_empty_pages_are_not_the_end(site, run):
    pages = [[7], [7], [7], *[[]] * 15, [8]]
    serve_api(site, lambda after: (pages[len(after)], after + "x" if len(after) + 1 < len(pages) else None))
    status, items = run(spec_of(site))
    assert (status.state, items) == ("done", [7, 7, 7, 8])


def test_an_empty_page_with_its_own_cursor_is_the_end(site, run):
    serve_api(site, {"": ([1], "a"), "a": ([], "a")}.get)
    status, items = run(spec_of(site))
    assert (status.state, items) == ("done", [1])


def test_one_cursor_for_the_whole_list(site, run):
    pages = iter([[1], [2], [3], [4], []])
    serve_api(site, lambda _: (next(pages), "scroll"))
    status, items = run(spec_of(site))
    assert (status.state, items) == ("done", [1, 2, 3, 4])


@pytest.mark.parametrize("back", ["a", "b"])
def test_a_cursor_that_is_stuck_fails(site, run, back, tmp_path):
    serve_api(site, {"": ([1], "a"), "a": ([2], "b"), "b": ([3], back)}.get)
    for _ in range(2):
        status, items = run(spec_of(site))
        assert (status.state, items) == ("failed", [1, 2, 3])
        assert "may be incomplete" in next(Job(tmp_path / "job").failures()).cause


def test_endless_cursors_are_cut_short(site, run):
    cursors = count()
    serve_api(site, lambda _: ([], f"c{next(cursors)}"))
    status, _ = run(spec_of(site), max_similar=5)
    assert (status.state, status.cut_short, status.done) == ("failed", 1, 5)


@pytest.mark.parametrize("error", [{"errors": [{"message": "slow down"}], "items": []}, {"reason": "slow down"}])
def test_an_error_object_fails_and_the_next_run_goes_on(site, run, error, tmp_path):
    serve_api(site, {**THREE_PAGES, "a+b": error}.get)
    status, items = run(spec_of(site))
    assert (status.state, items) == ("failed", [1, 2])
    assert "slow down" in next(Job(tmp_path / "job").failures()).cause
    serve_api(site, THREE_PAGES.get)
    status, items = run(spec_of(site))
    assert (status.state, items) == ("done", [1, 2, 3, 4, 5])


def test_an_error_object_behind_a_plain_link_fails(site, run):
    serve_api(site, {"": ([1], "/api?after=a"), "a": {"error": "slow down"}}.get)
    spec = 'EXTRACTION_RULES { items: list[int] = json[*] "items"; next: Link[Page] | None = json "next"; }'
    status, items = run(spec, urls=[f"{site.url}/api"])
    assert (status.state, items) == ("failed", [1])


def test_a_bad_cursor_is_never_skipped(site, run):
    serve_api(site, lambda _: ([1], {"id": 4}))
    assert run(spec_of(site), errors="skip")[0].state == "failed"


@pytest.mark.parametrize("past_the_end", [[], [30]])
def test_page_numbers_go_on_after_a_pause(site, run, past_the_end):
    serve_api(site, lambda page: ([int(page) * 10] if int(page) <= 3 else past_the_end, None))
    spec = spec_of(site).replace('after: str = ""', "after: int = 1").replace('json "next"', "after + 1")
    assert run(spec, limit=2)[1] == [10, 20]
    status, items = run(spec)
    assert (status.state, items) == ("done", [10, 20, 30])
    assert [cursor_of(each) for each in site.requests if each.body] == [1, 2, 3, 4]


def test_the_host_of_a_called_rule_is_crawled(site, other_site, write, tmp_path):
    spec = f"""
    RETRIEVAL_RULES {{ tea(id: int) -> Tea {{ URL: "{other_site.page("/7", "<h1>Assam")[:-1]}$id$"; }} }}
    EXTRACTION_RULES {{ tea = call tea( id = p.txt ); }}
    EXTRACTION_RULES Tea {{ name = h1.txt; }}"""
    job = Job.create(tmp_path / "job", write("tea.w4f", spec), urls=[site.page("/", "<p>7")], delay=0)
    job.run()
    assert list(job.rows("Tea")) == [{"name": "Assam"}]


def test_a_secret_that_a_page_echoes_is_sent_and_not_stored(site, run, tmp_path, monkeypatch):
    monkeypatch.setenv("KEY", "s3cret-of-ours")
    serve_api(site, {"": ([1], "/api?after=a&key=s3cret-of-ours&x={env:KEY}"), "a": ([2], None)}.get)
    spec = f"""
    RETRIEVAL_RULES {{ feed(url: Url = "{site.url}/api") {{ URL: "$url$"; HEADER: "X-Key" = env("KEY"); }} }}
    EXTRACTION_RULES {{ items: list[int] = json[*] "items"; next: Link[Page] | None = call feed( url = json "next" ); }}
    """
    assert run(spec)[1] == [1, 2]
    assert site.targets[-1] == "/api?after=a&key=s3cret-of-ours&x={env:KEY}"
    assert not any(b"s3cret" in path.read_bytes() for path in tmp_path.glob("job*") if path.is_file())


@pytest.mark.slow
def test_a_kill_loses_no_page(site, run, write, tmp_path):
    reached, killed = Event(), Event()

    def answer(after):
        if after == "c==":
            reached.set()
            killed.wait(60)
        return THREE_PAGES[after]

    serve_api(site, answer)
    program = "import sys; from w4f.crawl import Job; Job.create(*sys.argv[1:], delay=0).run()"
    with subprocess.Popen([sys.executable, "-c", program, tmp_path / "job", write("api.w4f", spec_of(site))]) as crawl:
        reached.wait(60)
        crawl.send_signal(signal.SIGKILL)
    killed.set()
    status, items = run(spec_of(site))
    assert (status.state, items) == ("done", [1, 2, 3, 4, 5])
    assert [cursor_of(each) for each in site.requests if each.body] == ["", "a+b", "c==", "c=="]


def test_a_page_that_begins_like_the_one_before_keeps_its_items(site, run):
    serve_api(site, {"": ([7], "a"), "a": ([7, 8], None)}.get)
    assert run(spec_of(site))[1] == [7, 7, 8]
