"""Rules that need a real browser: Chromium through Playwright, with the session's cookies."""

from __future__ import annotations

import asyncio
import atexit
import json
import time
from collections.abc import Callable, Coroutine, Mapping
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from threading import Event, Lock, Thread
from typing import Any, TypeVar

from ...nsl.errors import RetrievalError
from ..document import BrowserSteps, Document
from ..engines import Node
from ..forms import submission, submits
from ..forms.controls import controls_by_form
from ..http.actions import Steps, Visit
from ..http.errors import FetchStopped, NodeNotFound, TransientError
from ..http.fetcher import Fetcher
from ..page import Page
from ..retrieval import RetrievalStep, filled, has_dot_argument, is_secret
from .growth import Growth

try:
    from playwright.async_api import Error, async_playwright  # type: ignore[import-not-found, unused-ignore]

    from .cookies import SharedCookies
    from .launch import launch
    from .tabs import STAMP, Tab
except ImportError:
    raise RetrievalError(
        "this spec needs a browser: install the extra with pip install '.[browser]' in W4F's folder, "
        "or pip install playwright"
    ) from None

_T = TypeVar("_T")
# Tabs stay open for the click that may come next; without its tab, a click repeats the whole way to its page.
_PARKED = 6
# How long a click may seem to do nothing before the page is taken as it is.
_REACTION = 3
# How long a jump to the bottom may seem to do nothing before the way there is scrolled screen by screen.
_JUMP_REACTION = 1
_POLL_SECONDS = 0.1
# How often an element is looked for again when the page replaces it just before the click.
_CLICK_TRIES = 10
# It is set when the visit that this thread makes is no longer wanted.
_CANCELLED: ContextVar[Event | None] = ContextVar("cancelled", default=None)


class Browser:
    """A session's Chromium. Playwright belongs to the thread that starts it, so it has its own, and any may visit.

    `run_steps` blocks until the fetcher's steps are done, such as the wait for a host's turn.
    """

    def __init__(
        self,
        fetcher: Fetcher,
        run_steps: Callable[[Steps[None]], None],
        stopped: Event,
        proxy_for: Callable[[str], str | None],
    ) -> None:
        self._fetcher = fetcher
        self._extractor = fetcher.extractor
        self._run_steps = run_steps
        self._stopped = stopped
        self._proxy_for = proxy_for
        self._lock = Lock()
        self._parked: dict[str, Tab] = {}
        self._cookies = SharedCookies(fetcher.client.cookies)
        self._playwright: Any = None
        self._context: Any = None
        self._loop = asyncio.new_event_loop()
        self._loop.set_exception_handler(lambda loop, context: None)  # Events of tabs that were closed.
        Thread(target=self._serve, name="w4f-browser", daemon=True).start()
        atexit.register(self.close)

    def close(self) -> None:
        atexit.unregister(self.close)
        if not self._loop.is_closed():
            with suppress(Exception):  # Ctrl-C reaches the browser too, which may be gone already.
                asyncio.run_coroutine_threadsafe(self._quit(), self._loop).result(10)
            self._loop.call_soon_threadsafe(self._loop.stop)

    def visit(self, visit: Visit, cancelled: Event | None = None) -> Document:
        """Once `cancelled` is set, it closes its tab and raises `FetchStopped`."""
        _CANCELLED.set(cancelled)
        url = visit.request.url
        if has_dot_argument(url, visit.texts):
            raise RetrievalError(f'{url}: a browser takes the argument "." or ".." for a step in the path', url)
        return self._attempt(visit)

    def _serve(self) -> None:
        self._loop.run_forever()
        self._loop.close()

    def _run(self, work: Coroutine[Any, Any, _T], cancelled: Event | None = None) -> _T:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        while not (cancelled and cancelled.is_set()):
            with suppress(TimeoutError):
                return future.result(0.2)
            if self._stopped.is_set():
                raise FetchStopped
        future.cancel()
        raise FetchStopped

    async def _launch(self) -> Any:
        self._playwright = self._playwright or await async_playwright().start()
        chromium = await launch(self._playwright, self._proxy_for)
        agent = self._extractor.options.user_agent
        return await chromium.new_context(user_agent=agent, service_workers="block", accept_downloads=False)

    async def _quit(self) -> None:
        if self._context is not None:
            await self._context.browser.close()
        if self._playwright is not None:
            await self._playwright.stop()

    def _attempt(self, visit: Visit) -> Document:
        way, tab, keep = visit.browser_steps, None, False
        todo = [click[:3] for click in (way.clicks if way else ()) for _ in range(click[3])]
        try:
            with self._lock:
                if self._context is None or not self._context.browser.is_connected():
                    self._parked, self._cookies = {}, SharedCookies(self._fetcher.client.cookies)
                    self._context = self._run(self._launch())
            self._share_cookies()
            with self._lock:
                tab = self._parked.pop(_before(way), None) if way and todo else None
            if tab is None:
                tab = Tab(self._fetcher, self._run_steps, visit, self._run(self._context.new_page()))
                self._do(tab, tab.open())
                for step in visit.rule.steps:
                    self._step(tab, step, visit.texts)
            else:
                tab.visit, tab.failure, todo = visit, None, todo[-1:]
            for place, text, kind in todo:
                self._click_again(tab, place, text)
                for step in (
                    self._fetcher.retrieval.follows[kind].steps if kind in self._fetcher.retrieval.follows else ()
                ):
                    self._step(tab, step, {})
            document = self._document(tab, stamped=False)
            self._share_cookies()
            keep = way is not None
            return document._replace(fetched_at=datetime.now(UTC), browser_steps=way)
        except Error as error:
            raise TransientError(f"{visit.request.url}: the browser failed: {error.message.splitlines()[0]}") from None
        except TransientError as error:
            error.posted = visit.posted
            raise
        finally:
            if tab is not None:
                self._put_away(tab, json.dumps(way) if keep else None)

    def _put_away(self, tab: Tab, key: str | None) -> None:
        spare = [tab]
        if key is not None:
            with self._lock:
                spare = [self._parked.pop(key)] if key in self._parked else []
                self._parked[key] = tab
                if len(self._parked) > _PARKED:
                    spare.append(self._parked.pop(next(iter(self._parked))))
        for each in spare:
            with suppress(Error):
                self._run(each.page.close())

    def _do(self, tab: Tab, work: Coroutine[Any, Any, _T]) -> _T:
        """A request that failed is the cause of whatever else goes wrong."""
        try:
            # A script that never ends would hold up even the calls that have no time-out of their own.
            bounded = asyncio.wait_for(_unless_late(work), 2 * self._extractor.options.timeout + 10)
            result = self._run(bounded, _CANCELLED.get())
        except Error:
            if tab.failure is None:
                raise
            raise tab.failure from None
        if tab.failure is not None:
            raise tab.failure
        return result

    def _document(self, tab: Tab, *, stamped: bool) -> Document:
        html, url = self._do(tab, tab.snapshot(stamped=stamped))
        return Document(html, self._fetcher.secrets.page_address(url))

    def _found(self, tab: Tab, step: RetrievalStep, find: Callable[[Page], Node | None]) -> tuple[Page, Node]:
        """Waits until the step's path leads to a node."""
        timeout = self._extractor.options.timeout
        if step.action == "EXPECT":  # The page has settled, so it is given only time to react.
            timeout = min(timeout, _REACTION)
        deadline = time.monotonic() + timeout
        while True:
            document = self._document(tab, stamped=True)
            page = self._extractor.open_html(document, tidy=True)
            if (node := find(page)) is not None:
                return page, node
            if time.monotonic() > deadline:
                raise NodeNotFound.of(step, document, f" within {timeout:g} seconds")
            time.sleep(_POLL_SECONDS)

    def _step(self, tab: Tab, step: RetrievalStep, texts: Mapping[str, str]) -> None:
        if step.limit:
            self._repeat(tab, step)
        elif step.action == "SCROLL":
            for _ in range(step.times):
                self._pace(tab)
                self._do(tab, tab.scroll())
        elif step.action == "CLICK":
            self._click(tab, step, step.node)
        elif step.action == "SUBMIT":
            try:
                self._submit(tab, step, texts)
            except submission.FormError as error:
                raise RetrievalError(f"{tab.page.url}: {step}: {error}", tab.page.url) from None
        else:
            self._found(tab, step, step.node)
            if step.action == "WAIT":
                self._do(tab, tab.rest())

    def _repeat(self, tab: Tab, step: RetrievalStep) -> None:
        """Clicks or scrolls until nothing more comes. One try past the limit tells whether the list is whole."""
        growth = Growth(self._do(tab, tab.contents()))
        load_more = self._click_for_more if step.action == "CLICK" else self._scroll_for_more
        for _ in range(step.limit + 1):
            self._pace(tab)
            if not load_more(tab, step, growth):
                return
            if growth.has_replaced:
                problem = "the page drops earlier items as it shows new ones, so it never holds them all"
                if step.action == "CLICK":
                    problem += "; follow this control as a next page, with .click()"
                break
        else:
            problem = f"more still comes at the limit of {step.limit}; raise it, as in UNTIL END LIMIT {step.limit * 2}"
        raise RetrievalError(f"{tab.page.url}: {step}: {problem}", tab.page.url)

    def _click_for_more(self, tab: Tab, step: RetrievalStep, growth: Growth) -> bool:
        """A control that is missing, hidden or disabled may only be waiting for the items that are on their way."""
        deadline = time.monotonic() + min(_REACTION, self._extractor.options.timeout)
        while True:
            page = self._extractor.open_html(self._document(tab, stamped=True), tidy=True)
            if (node := step.node(page)) is not None:
                stamp = _stamp(page, node)
                if self._do(tab, tab.is_clickable(stamp)) and self._do(tab, tab.click(stamp)):
                    return self._grows(tab, growth, _REACTION)
            if time.monotonic() > deadline:
                self._do(tab, tab.rest())
                return False
            time.sleep(_POLL_SECONDS)

    def _scroll_for_more(self, tab: Tab, step: RetrievalStep, growth: Growth) -> bool:
        self._do(tab, tab.scroll())
        if self._grows(tab, growth, _JUMP_REACTION):
            return True
        self._do(tab, tab.sweep())
        return self._grows(tab, growth, _REACTION - _JUMP_REACTION)

    def _grows(self, tab: Tab, growth: Growth, seconds: float) -> bool:
        deadline = time.monotonic() + min(seconds, self._extractor.options.timeout)
        while not growth.has_more(self._do(tab, tab.contents())):
            if time.monotonic() > deadline:
                return False
            self._do(tab, tab.rest())
        return True

    def _pace(self, tab: Tab) -> None:
        throttle = self._fetcher.client.throttle
        self._run_steps(throttle.wait(throttle.host(tab.page.url)))

    def _click(self, tab: Tab, step: RetrievalStep, find: Callable[[Page], Node | None]) -> None:
        self._pace(tab)
        for _ in range(_CLICK_TRIES):
            page, node = self._found(tab, step, find)
            if self._do(tab, tab.click(_stamp(page, node))):
                return
        raise RetrievalError(f"{page.url}: {step}: the page keeps replacing this element", page.url)

    def _click_again(self, tab: Tab, place: str, text: str) -> None:
        """Clicks the control that `.click()` found, which must still stand there and say the same."""

        def find(page: Page) -> Node | None:
            node = page.root
            for position in place.split():
                children = page.dom.children(node, None)
                if not position.isdecimal() or int(position) >= len(children):
                    return None
                node = children[int(position)]
            return node if submits.caption(page, node) == text else None

        before = self._document(tab, stamped=False)
        self._click(tab, RetrievalStep("the click on", repr(text)), find)
        deadline = time.monotonic() + min(_REACTION, self._extractor.options.timeout)
        while self._document(tab, stamped=False) == before and time.monotonic() < deadline:
            self._do(tab, tab.rest())

    def _submit(self, tab: Tab, step: RetrievalStep, texts: Mapping[str, str]) -> None:
        page, node = self._found(tab, step, step.node)
        if (node := submits.clicked(page, node)) is None:
            raise submission.FormError("this is not a form, a submit button or a postback link")
        if submits.postback(page, node):
            form, button = submits.postback_form(page, node), node
        else:
            # A script may enable the button once the fields are filled, so it is not asked to be enabled yet.
            form, button = submits.form_of(page, node, disabled_too=True)
        controls = page.once(controls_by_form)[form]
        button, values = submits.pressed(
            controls, button, filled(step.values, texts, self._fetcher.secrets.environment)
        )
        if any(is_secret(value) for _, value in step.values):
            for url in (page.url, submission.action(page, form, button) or page.url):
                self._fetcher.secrets.require_home(url or "")
        fields = [
            (_stamp(page, each.node), each.values)
            for each in submission.fill(controls, values)
            if each.name in dict(values)
        ]
        self._do(tab, tab.submit(fields, _stamp(page, form if button is None else button), is_form=button is None))

    def _share_cookies(self) -> None:
        with self._lock:
            self._run(self._cookies.agree(self._context))


async def _unless_late(work: Coroutine[Any, Any, _T]) -> _T:
    try:
        return await work
    except asyncio.CancelledError:
        raise RetrievalError("the page's scripts keep the browser from answering") from None


def _before(way: BrowserSteps) -> str:
    """The way to the page on which the last click is made."""
    *earlier, (*click, times) = way.clicks
    return json.dumps(way._replace(clicks=[*earlier, [*click, times - 1]] if times > 1 else earlier))


def _stamp(page: Page, node: Node) -> int:
    dom = page.dom
    while node is not None and (dom.tag(node)[0] == "#" or dom.attr(node, STAMP) is None):
        node = dom.parent(node)
    if node is None:
        raise RetrievalError(f"{page.url}: a step's path gives text, where an element is needed", page.url)
    return int(dom.attr(node, STAMP) or 0)
