"""A short cut past the steps of a fetch, for the case in which CPU time is the limit: a plain link, and no delay.

It makes only the first try, and finishes only a plain page. The steps go on from any other response or error.
"""

from __future__ import annotations

from datetime import UTC, datetime

from ...nsl import urls
from ...nsl.errors import RetrievalError
from ...nsl.links import Request
from ...runtime.document import served
from ...runtime.http.actions import Response, Send, Try, Visit
from ...runtime.http.async_driver import Sender
from ...runtime.http.client import usual_headers
from ...runtime.http.fetcher import Fetcher
from ...runtime.http.refresh import may_refresh
from ...runtime.http.validators import Validators
from ..spider import Fetched
from ..store.records import Task
from .politeness import CrawlThrottle


class Shortcut:
    """Fetches the pages of kinds that have no FOLLOW, in a crawl without secrets, a browser or several proxies."""

    def __init__(self, fetcher: Fetcher, throttle: CrawlThrottle, connections: Sender) -> None:
        self._client = client = fetcher.client
        self._throttle = throttle
        self._connections = connections
        self._max_bytes = client.options.max_page_bytes
        needs_steps = fetcher.retrieval.login or client.options.browser or client.proxies.is_list
        # What the pages of each of those kinds are asked for as.
        self._accepts = {
            name: kind.format.accept if kind.format else Visit.accept
            for name, kind in fetcher.extractor.kinds.items()
            if client.secrets.is_empty and not needs_steps and name not in fetcher.retrieval.follows
        }

    async def fetch(self, task: Task) -> Fetched | Try | None:
        """The page; or else what its first try gave, if there has been one."""
        url, accept = task.request, self._accepts.get(task.kind)
        origin, _, _ = urls.split(url)
        # A stored request has "{env:" in another spelling than it is sent in.
        if not (accept and origin) or "{env:" in url or urls.normalize(url) != url:
            return None
        if (host := self._throttle.take_slot_now(origin, url)) is None:
            return None
        try:
            response = await self._connections.send(self._request(url, origin, task.referer, accept))
        except RetrievalError as error:
            return error
        finally:
            host.slots.release()
        return self._page(url, response) if response.status == 200 and not may_refresh(response.body) else response

    def _request(self, url: str, origin: str, referer: str, accept: str) -> Send:
        client = self._client
        headers = usual_headers(origin, "GET", referer, accept, client.options.user_agent)
        if cookies := client.cookies.pairs(url):
            headers += (("cookie", "; ".join(cookies)),)
        request = Request(url, headers=headers)
        return Send(request, client.options.timeout, self._max_bytes, client.proxies.preferred(origin))

    def _page(self, url: str, response: Response) -> Fetched:
        for each in response.headers.get("set-cookie", ()):
            self._client.cookies.receive(url, each)
        document = served(response.body, url, response.content_type, datetime.now(UTC))
        return Fetched(document, None, Validators.of(url, response.headers))
