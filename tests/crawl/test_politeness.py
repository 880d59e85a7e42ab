import time
from itertools import pairwise
from threading import Barrier, Lock

import pytest

from tests.crawl.shops import LINKS, job_of, names, node
from tests.retrieval.servers import Reply, redirect
from w4f.runtime.http import throttle

FAN = {"/": node("top", *(f"/{at}" for at in range(6)))}


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(throttle, "_FIRST_WAIT", 0.01)


def test_robots_txt_is_obeyed_redirects_included(serve, tmp_path):
    robots = (
        "\ufeffUser-agent: W4F\r\nDisallow: /private\r\nAllow: /private/open\r\n\r\nUser-agent: *\r\nDisallow: /\r\n"
    )
    pages = {"/robots.txt": redirect("/rules"), "/rules": robots, "/way": redirect("/private/2")}
    server = serve(pages | {"/": node("top", "/private/1", "/private/open", "/way")}, node("in"))
    job = job_of(tmp_path, LINKS, server.url)
    assert (job.run().state, names(job)) == ("done", ["top", "in"])
    assert sorted(server.paths) == ["/", "/private/open", "/rules", "/way"]
    assert [each.cause.endswith("robots.txt forbids it") for each in job.skipped()] == [True, True]
    assert {each.headers["user-agent"].split()[0] for each in server.log} == {"w4f"}
    assert job_of(tmp_path, LINKS, f"{server.url}/private", name="start").run().state == "failed"
    assert job_of(tmp_path, "OPTIONS { robots: false; }" + LINKS, server.url, name="off").run().done == 4


def test_the_rules_for_another_robot_are_not_ours(serve, tmp_path):
    server = serve({"/robots.txt": "User-agent: web\nDisallow:\n\nUser-agent: *\nDisallow: /\n"}, node("top"))
    assert (job_of(tmp_path, LINKS, server.url).run().done, server.paths) == (0, [])


def test_nothing_is_fetched_while_robots_txt_cannot_be_read(serve, tmp_path):
    server = serve({"/robots.txt": Reply("", 503)}, node("top"))
    job = job_of(tmp_path, LINKS, server.url, retries=1)
    assert (job.run().state, server.paths) == ("failed", [])
    assert "robots.txt cannot be read" in next(job.failures()).cause
    server.pages["/robots.txt"] = Reply("", 403)
    assert job.run().state == "done"


@pytest.mark.parametrize(
    ("robots", "delay", "least"), [("", None, 0.25), ("", 0.1, 0.1), ("User-agent: *\nCrawl-delay: 0.15", 0.01, 0.15)]
)
def test_requests_keep_their_distance(serve, tmp_path, robots, delay, least):
    server = serve({"/": node("top", "/1", "/2"), "/robots.txt": robots}, node("in"))
    job = job_of(tmp_path, LINKS, server.url, delay=delay)
    began = time.monotonic()
    job.run()
    # Load can only make a request later.
    assert [each.time - began >= at * least for at, each in enumerate(server.log)] == [True] * 4


def test_a_host_gets_just_as_many_requests_at_once_as_is_set(serve, tmp_path):
    together, lock, under_way = Barrier(3), Lock(), [0]

    def page(seen):
        with lock:
            under_way.append(under_way[-1] + 1)
        together.wait(60)
        time.sleep(0.05)
        with lock:
            under_way.append(under_way[-1] - 1)
        return node("in")

    job = job_of(tmp_path, LINKS, serve(FAN | {"/robots.txt": ""}, page).url, concurrency=3)
    assert (job.run().done, max(under_way)) == (7, 3)


def test_retry_after_holds_back_the_whole_host(serve, tmp_path):
    server = serve(FAN | {"/0": Reply("", 429, {"Retry-After": "1"})}, node("in"))
    job_of(tmp_path, LINKS, server.url, concurrency=1, retries=0).run()
    assert server.hits("/1")[0].time - server.hits("/0")[0].time >= 1


def test_waits_grow_and_the_next_run_retries_only_what_failed(serve, tmp_path):
    server = serve(FAN | {"/0": Reply("", 500), "/1": Reply("", 404)}, node("in"))
    job = job_of(tmp_path, LINKS, server.url)
    assert (job.run().failed, len(server.hits("/1"))) == (2, 1)
    gaps = [later.time - earlier.time for earlier, later in pairwise(server.hits("/0"))]
    assert [gap >= 0.01 * 2**at for at, gap in enumerate(gaps)] == [True] * 5
    causes = ["the server answered 500 Internal Server Error (6 tries)", "the server answered 404 Not Found"]
    assert [each.cause for each in job.failures()] == causes
    del server.pages["/0"], server.pages["/1"], server.log[:]
    assert (job.run().state, sorted(server.paths), [*job.failures()]) == ("done", ["/0", "/1"], [])


@pytest.mark.parametrize(("retry_posts", "posts"), [(False, 1), (True, 3)])
def test_a_post_is_not_retried_unasked(serve, tmp_path, retry_posts, posts):
    server = serve({"/": "<h1>top</h1><form method=post action=/p><button>", "/p": Reply(fault="reset")})
    assert job_of(tmp_path, LINKS, server.url, retries=2, retry_posts=retry_posts).run().failed == 1
    assert len(server.hits("/p")) == posts


def test_a_host_that_is_down_is_left_for_the_next_run(serve, closed_port, tmp_path):
    url = serve({"/": node("top", *(f"{closed_port}/{at}" for at in range(500)))}).url
    status = job_of(tmp_path, "OPTIONS { robots: false; }" + LINKS, url, allow_hosts=[closed_port], retries=0).run()
    assert (status.state, status.failed + status.queued) == ("failed", 500)
    assert status.queued > 300
    assert "cannot be reached" in status.reason
