"""How a run shares its work out: over hosts, processes and threads."""

import asyncio
import threading
from collections import Counter
from types import SimpleNamespace

import pytest

from tests.crawl.shops import KINDS, LINKS, everything, job_of, names, node, shop_of
from tests.retrieval.servers import Reply, redirect
from w4f.crawl.fetching.downloader import Downloader
from w4f.crawl.fetching.shortcut import Shortcut
from w4f.crawl.spider import Fetched
from w4f.crawl.store.postgres.store import PostgresStore
from w4f.runtime.http.actions import Response, Send, Sleep
from w4f.runtime.http.errors import TransientError
from w4f.runtime.http.throttle import AutoDelay, Throttle


def test_hosts_that_hang_hold_up_no_other_even_with_few_connections(serve, tmp_path, monkeypatch):
    """They answer only when the last host has given all its pages, and would take all connections if they could."""
    monkeypatch.setattr("w4f.crawl.scheduler.connection_limit", lambda: 18)
    served = threading.Event()
    hanging = [serve({"/robots.txt": ""}, lambda seen: served.wait(60) and node("late")) for _ in range(5)]
    last = serve({"/": node("top", "/1"), "/1": lambda seen: served.set() or node("last")})
    starts = [f"{each.url}/{at}" for each in hanging for at in range(4)]
    job = job_of(tmp_path, LINKS, *starts, last.url, retries=0)
    assert (job.run().state, names(job).count("late")) == ("done", 20)


def test_hosts_share_the_spare_connections():
    async def main():
        answers = {host: asyncio.Event() for host in "ab"}
        under_way, most = Counter(), Counter()

        async def fetch(task):
            under_way[task.host] += 1
            most[task.host] = max(most[task.host], under_way[task.host])
            await answers[task.host].wait()
            await asyncio.sleep(0)
            under_way[task.host] -= 1

        downloader = Downloader(fetch, lambda: None, concurrency=3, spare=2)
        for at, host in enumerate("a" * 20 + "b" * 20):
            downloader.add(SimpleNamespace(id=at, host=host))
        await asyncio.sleep(0)
        assert under_way == {"a": 3, "b": 1}
        for host, answer in answers.items():
            answer.set()
            while under_way[host]:
                await asyncio.sleep(0)
        assert most == {"a": 3, "b": 3}

    asyncio.run(main())


def test_the_shortcut_sends_and_keeps_what_the_steps_do(serve, tmp_path, monkeypatch):
    pages = {
        "/robots.txt": "User-agent: *\nDisallow: /private",
        "/cookie": Reply(node("cookie"), headers={"Set-Cookie": "a=1", "ETag": '"1"'}),
        "/moved": redirect("/there", Set_Cookie="b=2"),
        "/there": node("there"),
        "/refresh": '<meta HTTP-EQUIV=Refresh content="0; url=/onward">',
        "/onward": node("onward"),
        "/busy": Reply("", 503),
        "/cut": Reply(node("cut"), fault="cut"),
        "/plain": node("plain"),
    }
    links = ["/cookie", "/moved", "/refresh", "/busy", "/cut", "/absent", "/private", "/plain?a=1#b"]
    server, fetch, outcomes = serve(pages | {"/": node("top", *links)}), Shortcut.fetch, set()

    async def watched(shortcut, task):
        outcomes.add(type(outcome := await fetch(shortcut, task)))
        return outcome

    async def declined(shortcut, task):
        return None

    def crawl(way):
        monkeypatch.setattr(Shortcut, "fetch", way)
        server.log.clear()
        job = job_of(tmp_path, LINKS, server.url, name=way.__name__, concurrency=1, retries=1)
        job.run()
        job.run(refresh=True)
        documents = [each.document._replace(fetched_at=None) for each in job.documents()]
        requests = [(each.target, each.headers) for each in server.log]
        return [*job.rows()], [*job.failures()], [*job.skipped()], documents, requests

    assert crawl(watched) == crawl(declined)
    assert outcomes == {Fetched, Response, TransientError, type(None)}


def test_a_job_runs_inside_a_running_loop(serve, tmp_path):
    job, threads = job_of(tmp_path, LINKS, serve({"/": node("top")}).url), set()

    async def cell():
        return job.run(lambda status: threads.add(threading.current_thread()))

    assert (asyncio.run(cell()).done, threads) == (1, {threading.current_thread()})


@pytest.mark.slow
@pytest.mark.parametrize("either_store", ["postgres"], indirect=True)
def test_a_remote_store_is_called_outside_the_loop(serve, tmp_path, monkeypatch, either_store):
    threads, queued = set(), PostgresStore.queued

    def watched(*arguments, **keywords):
        threads.add(threading.current_thread().name)
        return queued(*arguments, **keywords)

    monkeypatch.setattr(PostgresStore, "queued", watched)
    assert job_of(tmp_path, KINDS, serve(otherwise=shop_of(2, 2, 3)).url).run().done == 17
    assert threads and "w4f-crawl" not in threads


@pytest.mark.slow
def test_other_processes_give_the_same_results_and_failures(serve, tmp_path, either_store):
    server = serve({"/i/0/0/0": "<p>No name"}, shop_of(2, 2, 5))
    here, there = (job_of(tmp_path, KINDS, server.url, name=name) for name in ("here", "there"))
    assert (here.run().done, there.run(jobs=2).done) == (24, 24)
    assert (everything(there), [*there.failures()]) == (everything(here), [*here.failures()])
    assert len([*there.documents()]) == 25


def test_the_command_takes_proxies(serve, closed_port, crawl):
    proxy, url = serve({"/": node("top", "/1"), "/1": node("one")}), serve().url
    result = crawl(LINKS, url, "--proxy", closed_port, "--proxy", proxy.url)
    assert (result.status, proxy.paths) == (0, [f"{url}/", f"{url}/1"])


@pytest.mark.parametrize("wrong", ["ftp://ada:teapot@127.0.0.1", "127.0.0.1:8080:ada:teapot", "http://"])
def test_a_proxy_that_is_no_address_is_refused_without_its_password(serve, crawl, wrong):
    server = serve()
    result = crawl(LINKS, server.url, "--proxy", server.url, "--proxy", wrong)
    assert (result.status, server.paths) == (2, [])
    assert "--proxy number 2 is not" in result.err
    assert "teapot" not in result.err


def test_the_delay_counts_from_when_a_request_goes_out():
    throttle, action = Throttle(0.000_001, 4, 0), Send(None, 1, 1)
    first, second = (throttle.send(throttle.host("http://a/"), lambda: action) for _ in range(2))
    connecting = next(first)
    assert [type(next(second)) for _ in range(100)] == [Sleep] * 100
    connecting.on_sent()
    assert next(each for each in second if not isinstance(each, Sleep)).timeout == 1
    with pytest.raises(StopIteration):
        first.send(Response(200, {}, b""))


def test_an_auto_delay_follows_response_times_and_429s():
    delay = AutoDelay()

    def after(count, latency, status, at):
        for _ in range(count):
            delay.observe(at, at + latency, status)
        return delay.seconds

    assert after(30, 0.1, 200, at=0) == pytest.approx(0.1, abs=0.001)
    assert after(30, 0.001, 404, at=1) == pytest.approx(0.1, abs=0.001)
    assert after(4, 0.01, 429, at=2) == pytest.approx(0.2, abs=0.001)  # Four that were under way count once.
    assert after(1, 0.01, 429, at=3) == pytest.approx(0.4, abs=0.001)
    assert 0.3 < after(5, 0.1, 200, at=4) < 0.4
    assert after(30, 2, 200, at=5) == pytest.approx(2, abs=0.001)


@pytest.mark.slow
@pytest.mark.parametrize(("options", "delay"), [("OPTIONS { delay: auto; }", None), ("", "auto")])
def test_an_auto_delay_slows_a_crawl_down_after_a_429(serve, tmp_path, monkeypatch, options, delay):
    monkeypatch.setattr("w4f.runtime.http.throttle._FIRST_AUTO_DELAY", 0.3)
    server = serve({"/": node("top"), "/robots.txt": lambda seen: Reply("", 429) if len(server.log) == 1 else ""})
    job = job_of(tmp_path, options + LINKS, server.url, delay=delay)
    assert job.run().done == 1
    assert server.log[2].time - server.log[0].time > 0.9
