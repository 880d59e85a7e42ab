"""Rules that need a real browser: Chromium through Playwright, with the session's cookies."""

from __future__ import annotations

import asyncio
import atexit
import json
import re
import time
from collections.abc import Callable, Coroutine, Mapping
from contextlib import suppress
from http.cookiejar import Cookie
from threading import Lock, Thread
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from ...nsl.errors import RetrievalError
from ..document import Markup
from ..engines import Node
from ..forms import submission, submits
from ..forms.controls import controls_by_form
from ..http.login import Missed
from ..http.pacing import Passing, Stopped
from ..page import Page
from ..retrieval import Rendered, Step, Way, filled, is_secret
from .growth import Growth

try:
    from playwright.async_api import Error, async_playwright  # type: ignore[import-not-found, unused-ignore]

    from .launch import launch
    from .tabs import STAMP, Tab
except ImportError:
    raise RetrievalError(
        "this spec needs a browser: install the extra with pip install '.[browser]' in W4F's folder, "
        "or pip install playwright"
    ) from None

if TYPE_CHECKING:
    from ..http.visits import Visit, Visitor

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
_ENCODED_DOT_SEGMENT = re.compile(r"/(?:%2E|%2E%2E|\.%2E|%2E\.)(?:/|$)")


class Browser:
    """Playwright belongs to the thread that starts it, so it has one of its own, and any thread may visit."""

    def __init__(self, visitor: Visitor) -> None:
        self._visitor = visitor
        self._wrapper = visitor.wrapper
        self._lock = Lock()
        self._parked: dict[str, Tab] = {}
        self._shared: dict[tuple[str, str, str], str] = {}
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

    def visit(self, visit: Visit) -> Markup:
        url = visit.request.url
        if {".", ".."} & set(visit.texts.values()) and _ENCODED_DOT_SEGMENT.search(urlsplit(url).path):
            raise RetrievalError(f'{url}: a browser takes the argument "." or ".." for a step in the path', url)
        self._visitor.clear(visit, visit.request.url, redirected=False)
        if visit.is_login:
            return self._attempt(visit)
        return self._visitor.gate.persist(visit.request.url, lambda: self._attempt(visit))

    def _serve(self) -> None:
        self._loop.run_forever()
        self._loop.close()

    def _run(self, work: Coroutine[Any, Any, _T]) -> _T:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        while True:
            with suppress(TimeoutError):
                return future.result(0.2)
            if self._visitor.gate.closed.is_set():
                raise Stopped

    async def _launch(self) -> Any:
        self._playwright = self._playwright or await async_playwright().start()
        chromium = await launch(self._playwright, self._visitor.transport.proxy)
        agent = self._wrapper.options.user_agent
        return await chromium.new_context(user_agent=agent, service_workers="block", accept_downloads=False)

    async def _quit(self) -> None:
        if self._context is not None:
            await self._context.browser.close()
        if self._playwright is not None:
            await self._playwright.stop()

    def _attempt(self, visit: Visit) -> Markup:
        way, tab, keep = visit.way, None, False
        todo = [click[:3] for click in (way.clicks if way else ()) for _ in range(min(click[3], 100_000))]
        try:
            with self._lock:
                if self._context is None or not self._context.browser.is_connected():
                    self._parked, self._shared = {}, {}
                    self._context = self._run(self._launch())
            self._share_cookies()
            with self._lock:
                tab = self._parked.pop(_before(way), None) if way and todo else None
            if tab is None:
                tab = Tab(self._visitor, visit, self._run(self._context.new_page()))
                self._do(tab, tab.open())
                for step in visit.rule.steps:
                    self._step(tab, step, visit.texts)
            else:
                tab.visit, tab.failure, todo = visit, None, todo[-1:]
            for place, text, kind in todo:
                self._click_again(tab, place, text)
                for step in self._wrapper.follows[kind].steps if kind in self._wrapper.follows else ():
                    self._step(tab, step, {})
            markup = self._markup(tab, stamped=False)
            self._share_cookies()
            if way is None:
                return markup
            rendered, keep = Rendered(*markup), True
            rendered.way = way
            return rendered
        except Error as error:
            raise Passing(f"{visit.request.url}: the browser failed: {error.message.splitlines()[0]}") from None
        except Passing as error:
            error.posted = visit.posted
            raise
        finally:
            if tab is not None:
                self._put_away(tab, json.dumps(way) if keep else None)

    def _put_away(self, tab: Tab, way: str | None) -> None:
        spare = [tab]
        if way is not None:
            with self._lock:
                spare = [self._parked.pop(way)] if way in self._parked else []
                self._parked[way] = tab
                if len(self._parked) > _PARKED:
                    spare.append(self._parked.pop(next(iter(self._parked))))
        for each in spare:
            with suppress(Error):
                self._run(each.page.close())

    def _do(self, tab: Tab, work: Coroutine[Any, Any, _T]) -> _T:
        """A request that failed is the cause of whatever else goes wrong."""
        try:
            # A script that never ends would hold up even the calls that have no time-out of their own.
            result = self._run(asyncio.wait_for(_unless_late(work), 2 * self._wrapper.options.timeout + 10))
        except Error:
            if tab.failure is None:
                raise
            raise tab.failure from None
        if tab.failure is not None:
            raise tab.failure
        return result

    def _markup(self, tab: Tab, *, stamped: bool) -> Markup:
        html, url = self._do(tab, tab.snapshot(stamped=stamped))
        return Markup(html, self._visitor.secrets.hide(url))

    def _found(self, tab: Tab, step: Step, find: Callable[[Page], Node | None]) -> tuple[Page, Node]:
        """Waits until the step's path leads to a node."""
        timeout = self._wrapper.options.timeout
        if step.action == "EXPECT":  # The page has settled, so it is given only time to react.
            timeout = min(timeout, _REACTION)
        deadline = time.monotonic() + timeout
        while True:
            markup = self._markup(tab, stamped=True)
            page = self._wrapper.open(markup, tidy=True)
            if (node := find(page)) is not None:
                return page, node
            if time.monotonic() > deadline:
                raise Missed.nothing(step, markup, f" within {timeout:g} seconds")
            time.sleep(_POLL_SECONDS)

    def _step(self, tab: Tab, step: Step, texts: Mapping[str, str]) -> None:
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

    def _repeat(self, tab: Tab, step: Step) -> None:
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

    def _click_for_more(self, tab: Tab, step: Step, growth: Growth) -> bool:
        """A control that is missing, hidden or disabled may only be waiting for the items that are on their way."""
        deadline = time.monotonic() + min(_REACTION, self._wrapper.options.timeout)
        while True:
            page = self._wrapper.open(self._markup(tab, stamped=True), tidy=True)
            if (node := step.node(page)) is not None:
                stamp = _stamp(page, node)
                if self._do(tab, tab.is_clickable(stamp)) and self._do(tab, tab.click(stamp)):
                    return self._grows(tab, growth, _REACTION)
            if time.monotonic() > deadline:
                self._do(tab, tab.rest())
                return False
            time.sleep(_POLL_SECONDS)

    def _scroll_for_more(self, tab: Tab, step: Step, growth: Growth) -> bool:
        self._do(tab, tab.scroll())
        if self._grows(tab, growth, _JUMP_REACTION):
            return True
        self._do(tab, tab.sweep())
        return self._grows(tab, growth, _REACTION - _JUMP_REACTION)

    def _grows(self, tab: Tab, growth: Growth, seconds: float) -> bool:
        deadline = time.monotonic() + min(seconds, self._wrapper.options.timeout)
        while not growth.has_more(self._do(tab, tab.contents())):
            if time.monotonic() > deadline:
                return False
            self._do(tab, tab.rest())
        return True

    def _pace(self, tab: Tab) -> None:
        gate = self._visitor.gate
        gate.wait(gate.host(tab.page.url))

    def _click(self, tab: Tab, step: Step, find: Callable[[Page], Node | None]) -> None:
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

        before = self._markup(tab, stamped=False)
        self._click(tab, Step("the click on", repr(text)), find)
        deadline = time.monotonic() + min(_REACTION, self._wrapper.options.timeout)
        while self._markup(tab, stamped=False) == before and time.monotonic() < deadline:
            self._do(tab, tab.rest())

    def _submit(self, tab: Tab, step: Step, texts: Mapping[str, str]) -> None:
        page, node = self._found(tab, step, step.node)
        if (node := submits.clicked(page, node)) is None:
            raise submission.FormError("this is not a form, a submit button or a postback link")
        if submits.postback(page, node):
            form, button = submits.postback_form(page, node), node
        else:
            # A script may enable the button once the fields are filled, so it is not asked to be enabled yet.
            form, button = submits.form_of(page, node, disabled_too=True)
        controls = page.once(controls_by_form)[form]
        button, values = submits.pressed(controls, button, filled(step.values, texts))
        if any(is_secret(value) for _, value in step.values):
            for url in (page.url, submission.action(page, form, button) or page.url):
                self._visitor.secrets.require_home(url or "")
        fields = [
            (_stamp(page, each.node), each.values)
            for each in submission.fill(controls, values)
            if each.name in dict(values)
        ]
        self._do(tab, tab.submit(fields, _stamp(page, form if button is None else button), is_form=button is None))

    def _share_cookies(self) -> None:
        """Gives each side what the other has changed since they last agreed."""
        transport = self._visitor.transport
        jar = transport.cookies.jar
        with self._lock:
            ours = {(_domain(each.domain), each.path, _as_text(each.name)): each for each in jar}
            for key in self._shared.keys() - ours.keys():
                self._run(self._context.clear_cookies(domain=key[0], path=key[1], name=key[2]))
            values = {key: _as_text(each.value or "") for key, each in ours.items()}
            for key, each in ours.items():
                if self._shared.get(key) != values[key]:
                    given = {"domain": key[0], "path": key[1], "name": key[2], "value": values[key]}
                    given_flags = {"secure": each.secure, "httpOnly": each.has_nonstandard_attr("HttpOnly")}
                    with suppress(Error):  # One that a browser would not have taken from the server either.
                        self._run(self._context.add_cookies([given | given_flags]))
            theirs = {(each["domain"], each["path"], each["name"]): each for each in self._run(self._context.cookies())}
            for key in (self._shared.keys() & ours.keys()) - theirs.keys():
                with suppress(KeyError):
                    jar.clear(ours[key].domain, key[1], ours[key].name)
            for key, found in theirs.items():
                if values.get(key) != found["value"]:
                    as_bytes = {part: found[part].encode().decode("latin-1") for part in ("name", "value")}
                    jar.set_cookie(_cookie(found | as_bytes))
                    transport.has_cookies = True
            self._shared = {key: found["value"] for key, found in theirs.items()}


async def _unless_late(work: Coroutine[Any, Any, _T]) -> _T:
    try:
        return await work
    except asyncio.CancelledError:
        raise RetrievalError("the page's scripts keep the browser from answering") from None


def _before(way: Way) -> str:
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


def _domain(name: str) -> str:
    """Python's cookie jar adds .local to a host's name that has no dot."""
    bare = name.removesuffix(".local")
    return name if "." in bare else bare


def _as_text(held: str) -> str:
    """The jar holds a cookie's bytes, and the browser its text."""
    return held.encode("latin-1").decode(errors="replace")


def _cookie(found: Mapping[str, Any]) -> Cookie:
    domain = found["domain"] if "." in found["domain"] else f"{found['domain']}.local"
    wide, expires = domain.startswith("."), int(found["expires"]) if found["expires"] > 0 else None
    rest = {"HttpOnly": ""} if found["httpOnly"] else {}
    place = (None, False, domain, wide, wide, found["path"], True)
    return Cookie(0, found["name"], found["value"], *place, found["secure"], expires, False, None, None, rest)
