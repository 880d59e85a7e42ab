"""Runs the tests of retrieval on each driver. Their blocking calls are handed to an event loop."""

import asyncio
import threading
from functools import partial

import pytest

from w4f.crawl.fetching.connections import CrawlConnections
from w4f.crawl.fetching.event_loop import new_loop
from w4f.runtime.http.async_driver import AsyncDriver
from w4f.runtime.http.transport.awaited import AsyncConnections
from w4f.runtime.wrapper import Wrapper

CONNECTIONS = {"async": AsyncConnections, "crawl": partial(CrawlConnections, idle=8)}
# A crawl differs from an AsyncSession only in its connections, which these files test.
OF_CONNECTIONS = ("test_cookies", "test_proxies", "test_requests", "test_standards", "test_transport")
# The first awaits by itself, and the second tests what Chromium does, whoever drives it.
ON_ONE_DRIVER = ("test_async", "test_browser_loading")
# A crawl and another process make their own drivers, so a second run would repeat the first.
WITH_THEIR_OWN_DRIVER = (
    "test_a_crawl_in_the_browser_logs_in_retries_and_keeps_to_its_host",
    "test_a_compiled_wrapper_has_the_browser_only_if_it_needs_one",
    "test_a_compiled_package_pages_alone",
    "test_forked_workers_get_their_own_pages",
)


def drivers_for(module, test):
    if module in ON_ONE_DRIVER or test in WITH_THEIR_OWN_DRIVER:
        return ["blocking"]
    return ["blocking", "async", "crawl"] if module in OF_CONNECTIONS else ["blocking", "async"]


class Awaiting:
    """An asyncio driver in a loop of its own, with the face of the blocking one."""

    def __init__(self, fetcher, name):
        self.fetcher, self._connections = fetcher, CONNECTIONS[name]()
        self._driver = AsyncDriver(fetcher, self._connections)
        self._loop = new_loop() if name == "crawl" else asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def run(self, steps):
        return self._awaited(self._driver.run(steps))

    def close(self):
        if not self._loop.is_closed():
            self._awaited(self._driver.aclose())
            self._awaited(self._connections.aclose())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def _awaited(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()


@pytest.fixture(autouse=True)
def driver(request, monkeypatch):
    made = {}

    def awaiting(wrapper, session=None):
        own = session or wrapper.session
        made[own] = None
        return own.part((wrapper, Awaiting), lambda: Awaiting(wrapper.fetcher(own), request.param))

    if request.param != "blocking":
        monkeypatch.setattr(Wrapper, "driver", awaiting)
    yield request.param
    if "wrapper" not in request.fixturenames:  # That fixture keeps its browser for a whole module, and closes it.
        for session in made:
            session.close()
