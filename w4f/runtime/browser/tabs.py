"""One tab of Chromium. Its coroutines run on the browser's thread."""

from __future__ import annotations

import asyncio
import time
from base64 import b64encode
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Error  # type: ignore[import-not-found, unused-ignore]

from ...nsl import urls
from ...nsl.errors import RetrievalError
from ..http.actions import Steps, Visit
from ..http.client import provenance
from ..http.errors import (
    LOGGED_OUT,
    NO_CONTENT,
    FetchStopped,
    TransientError,
    status_error,
)
from ..http.fetcher import Fetcher
from ..opening import NOT_A_PAGE

STAMP = "data-w4f-element"
# How long a page may go on making requests before it is taken as it is. What is still open that long after loading
# began is taken to be a long poll.
_PATIENCE = 5
_AWAITED = ("document", "script", "xhr", "fetch")
# A copy is taken, so that the page's scripts see no stamps. With scripts on, noscript is no part of the page.
# Each open shadow root is written as a declared one.
_SNAPSHOT = f"""stamped => {{
  const root = document.documentElement, inert = document.implementation.createHTMLDocument("");
  const copy = inert.importNode(root, true);
  const elements = [root, ...root.querySelectorAll("*")], copies = [copy, ...copy.querySelectorAll("*")];
  for (const [at, {{shadowRoot}}] of elements.entries()) {{
    if (!(shadowRoot instanceof ShadowRoot)) continue;
    const template = copies[at].appendChild(inert.createElement("template"));
    template.setAttribute("shadowrootmode", "open");
    for (const each of shadowRoot.childNodes) template.content.append(inert.importNode(each, true));
    for (const each of shadowRoot.querySelectorAll("*")) elements.push(each);
    for (const each of template.content.querySelectorAll("*")) copies.push(each);
  }}
  if (stamped) {{
    window[Symbol.for("w4f")] = elements;
    copies.forEach((each, at) => each.setAttribute("{STAMP}", at));
  }}
  copies.filter(each => each.localName === "noscript").forEach(each => each.remove());
  return [(document.compatMode === "CSS1Compat" ? "<!DOCTYPE html>" : "") + copy.outerHTML, location.href];
}}"""
_STILL = """() => new Promise(resolve => {
  const finish = () => { observer.disconnect(); resolve(); };
  let timer = setTimeout(finish, 150);
  const observer = new MutationObserver(() => { clearTimeout(timer); timer = setTimeout(finish, 150); });
  observer.observe(document, {subtree: true, childList: true, characterData: true});
  setTimeout(finish, 1500);
})"""
# Through the prototype's setter and with events, as frameworks that watch a field need it.
_SET = """([stamp, values]) => {
  const field = window[Symbol.for("w4f")][stamp];
  if (field.type === "checkbox" || field.type === "radio") {
    if (field.checked !== values.length > 0 && (values.length || field.type === "checkbox")) field.click();
    return;
  }
  if (field.options) for (const each of field.options) each.selected = values.includes(each.value);
  else Object.getOwnPropertyDescriptor(Object.getPrototypeOf(field), "value").set.call(field, values[0]);
  for (const name of ["input", "change"]) field.dispatchEvent(new Event(name, {bubbles: true}));
}"""
# Scripts hear of a scroll only when the next frame is drawn.
_SCROLL = """() => new Promise(resolve => {
  scrollTo({top: document.scrollingElement.scrollHeight, behavior: "instant"});
  requestAnimationFrame(() => requestAnimationFrame(resolve));
})"""
# A jump to the bottom misses a list that scrolls in a box of its own, and a trigger above a tall footer. So the last
# screens of everything that scrolls are passed one by one. A page too short to scroll still hears of the attempt.
_SWEEP = """async () => {
  const scrolls = each => each.scrollHeight > each.clientHeight && /auto|scroll/.test(getComputedStyle(each).overflowY);
  const boxes = [document.scrollingElement, ...[...document.querySelectorAll("body, body *")].filter(scrolls)];
  for (let screens = 8; screens > 0; screens--) {
    for (const box of boxes) box.scrollTo({top: box.scrollHeight - screens * box.clientHeight, behavior: "instant"});
    await new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  }
  if (!scrollY) document.dispatchEvent(new Event("scroll", {bubbles: true}));
}"""
_CONTENTS = """() => {
  const roots = [document.body ?? document], found = [];
  for (const root of roots) {
    const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const {data, parentElement} = texts.currentNode;
      if (data.trim() && (parentElement ?? root.host).checkVisibility()) found.push(data.trim());
    }
    for (const each of root.querySelectorAll("a[href], img[src]")) {
      if (!each.textContent.trim() && each.checkVisibility()) found.push(String(each.href ?? each.src));
    }
    for (const {shadowRoot} of root.querySelectorAll("*")) if (shadowRoot instanceof ShadowRoot) roots.push(shadowRoot);
  }
  return found;
}"""
_IS_CLICKABLE = """each => Boolean(each?.checkVisibility({visibilityProperty: true}))
  && !each.closest(":disabled, [aria-disabled=true]") && getComputedStyle(each).pointerEvents !== "none"
"""
_SUBMIT = "form => { form.noValidate = true; HTMLFormElement.prototype.requestSubmit.call(form); }"


class Tab:
    """Every request passes through `_intercept`, each hop of a redirect too. `failure` is the first that went wrong."""

    def __init__(self, fetcher: Fetcher, run_steps: Callable[[Steps[None]], None], visit: Visit, page: Any) -> None:
        self.visit = visit
        self.failure: Exception | None = None
        self.page = page
        self._client = fetcher.client
        self._login = fetcher.retrieval.login
        self._run_steps = run_steps
        self._timeout = fetcher.client.options.timeout
        self._opening = True
        self._open: dict[Any, float] = {}
        self._polls: set[str] = set()
        self._begun = 0
        self._leaving = False

    async def open(self) -> None:
        page = self.page
        page.set_default_timeout(self._timeout * 1000)
        page.on("request", self._sent)
        page.on("response", self._answered)
        page.on("requestfinished", lambda request: self._open.pop(request, None))
        page.on("requestfailed", self._failed)
        page.on("popup", lambda popup: popup.close())
        self._protocol = await page.context.new_cdp_session(page)
        self._frame = (await self._protocol.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        self._protocol.on("Fetch.requestPaused", self._paused)
        self._protocol.on("Page.frameRequestedNavigation", self._announced)
        patterns = [{"requestStage": "Request"}]
        if self._client.options.encoding:
            patterns.append({"requestStage": "Response", "resourceType": "Document"})
        await self._protocol.send("Fetch.enable", {"patterns": patterns})
        await self._protocol.send("Page.enable")
        referer = provenance(self.visit.request).get("referer")
        await page.goto(self.visit.request.url, wait_until="domcontentloaded", referer=referer)
        if not await self._settle(min(_PATIENCE, self._timeout)):
            self._polls = {request.url.partition("?")[0] for request in self._open}
            self._open.clear()

    async def snapshot(self, *, stamped: bool) -> tuple[str, str]:
        html, url = await self._read(_SNAPSHOT, stamped)
        return html, url

    async def contents(self) -> list[str]:
        """The texts that the page shows, and the addresses of its pictures and of its links without a text."""
        return list(await self._read(_CONTENTS))

    async def is_clickable(self, stamp: int) -> bool:
        element = await self._element(stamp)
        return bool(await element.evaluate(_IS_CLICKABLE))

    async def _read(self, script: str, argument: object = None) -> Any:
        deadline = time.monotonic() + self._timeout
        while True:
            try:
                return await self.page.evaluate(script, argument)
            except Error:  # The page is being replaced by the next.
                if self.failure or self.page.is_closed() or time.monotonic() > deadline:
                    raise
                await asyncio.sleep(0.05)

    async def click(self, stamp: int) -> bool:
        """False if the page has replaced that element since it was stamped."""
        element = await self._element(stamp)
        if not await element.evaluate("each => each?.isConnected"):
            return False
        await element.click()
        await self.rest()
        return True

    async def submit(self, fields: Sequence[tuple[int, Sequence[str]]], stamp: int, *, is_form: bool) -> None:
        for field, values in fields:
            await self.page.evaluate(_SET, [field, list(values)])
        element = await self._element(stamp)
        await (element.evaluate(_SUBMIT) if is_form else element.click())
        await self.rest()

    async def scroll(self) -> None:
        await self.page.evaluate(_SCROLL)
        await self.rest()

    async def sweep(self) -> None:
        await self.page.evaluate(_SWEEP)
        await self.rest()

    async def rest(self) -> None:
        """Waits for what an action has set off."""
        if not await self._settle(self._timeout):
            if stalled := [request.url for request in self._open if self._is_own(request)]:
                self._fail(TransientError(f"{stalled[0]}: no answer within the timeout of {self._timeout:g} seconds"))
            self._open.clear()

    async def _element(self, stamp: int) -> Any:
        return await self.page.evaluate_handle("stamp => window[Symbol.for('w4f')]?.[stamp]", stamp)

    async def _settle(self, seconds: float) -> bool:
        """Waits until no request is open and the page stands still. False if one has been open for `seconds`."""
        busy = time.monotonic() + _PATIENCE
        while not self.failure:
            begun, now, oldest = self._begun, time.monotonic(), min(self._open.values(), default=None)
            if oldest is not None and now > oldest + seconds:
                return False
            if now > busy and (oldest is None or oldest > busy):
                break
            if oldest is None:
                with suppress(Error):
                    await self.page.evaluate(_STILL)
                    if not (self._open or self._leaving) and begun == self._begun:
                        break
            await asyncio.sleep(0.02)
        self._leaving = False
        return True

    def _is_page(self, request: Any) -> bool:
        return bool(request.is_navigation_request() and request.frame == self.page.main_frame)

    def _is_own(self, request: Any) -> bool:
        """Whether the page cannot be trusted to be whole without this request."""
        same_site = urls.host(request.url) == urls.host(self.page.url)
        return self._is_page(request) or (same_site and request.resource_type in _AWAITED)

    def _announced(self, event: dict[str, Any]) -> None:
        """A form's request is announced at once, and may take a while to begin."""
        is_form = event["reason"].startswith("formSubmission") and event["disposition"] == "currentTab"
        self._leaving |= is_form and event["frameId"] == self._frame

    def _sent(self, request: Any) -> None:
        self._leaving &= not self._is_page(request)
        if request.resource_type in _AWAITED and request.url.partition("?")[0] not in self._polls:
            self._open[request] = time.monotonic()
            self._begun += 1

    def _answered(self, response: Any) -> None:
        request, status, login = response.request, response.status, self._login
        if not self._is_own(request):
            return
        is_page, guarded = self._is_page(request), login is not None and not self.visit.is_login
        is_a_part = status == 206 and "range" not in self._client.own_headers(self.visit, response.url)
        # Later, a 204 leaves the page in place, which may be just what a click is meant to do.
        is_empty = is_page and status in NO_CONTENT and self.page.url == "about:blank"
        media_type = response.headers.get("content-type", "").partition(";")[0].lower()
        if is_page and status < 300 and NOT_A_PAGE.fullmatch(media_type):
            self._fail(RetrievalError(f"{response.url}: this is {media_type}, not an HTML page", response.url))
        if status >= 400 or is_a_part or is_empty:
            error = status_error(response.url, status, response.headers.get("retry-after"))
            if isinstance(error, TransientError) or is_page or (guarded and status in LOGGED_OUT):
                self._fail(error)
        # The page still looks logged in when only its script's request is sent to the login.
        to_login = login is not None and urlsplit(request.url).path == urlsplit(login.address({})).path
        if guarded and to_login and not is_page and request.redirected_from:
            self._fail(status_error(request.redirected_from.url, 401))

    def _failed(self, request: Any) -> None:
        self._open.pop(request, None)
        if self._is_own(request) and "ABORTED" not in (request.failure or ""):
            self._fail(TransientError(f"{request.url}: the browser's request failed: {request.failure}", request.url))

    def _fail(self, error: Exception) -> None:
        self.failure = self.failure or error

    async def _paused(self, event: dict[str, Any]) -> None:
        if "responseStatusCode" in event or "responseErrorReason" in event:
            with suppress(Error):  # The tab may have been closed meanwhile.
                await self._set_charset(event)
        else:
            await self._intercept(event)

    async def _set_charset(self, event: dict[str, Any]) -> None:
        """Hands Chromium a page as if its server had named the charset of the option `encoding`."""
        reply, status = {"requestId": event["requestId"]}, event.get("responseStatusCode", 0)
        if event["frameId"] != self._frame or not 200 <= status < 300:
            await self._protocol.send("Fetch.continueRequest", reply)
            return
        headers = [each for each in event["responseHeaders"] if each["name"].lower() != "content-type"]
        declared = next((each["value"] for each in event["responseHeaders"] if each not in headers), "text/html")
        content_type = f"{declared.partition(';')[0]}; charset={self._client.options.encoding}"
        headers.append({"name": "content-type", "value": content_type})
        content = await self._protocol.send("Fetch.getResponseBody", reply)
        body = content["body"] if content["base64Encoded"] else b64encode(content["body"].encode()).decode()
        reply |= {"responseCode": status, "responseHeaders": headers, "body": body}
        await self._protocol.send("Fetch.fulfillRequest", reply)

    async def _intercept(self, event: dict[str, Any]) -> None:
        request, visit, client = event["request"], self.visit, self._client
        url, reply = request["url"], {"requestId": event["requestId"]}
        headers = {name.lower(): value for name, value in request["headers"].items()}
        is_page = event["resourceType"] == "Document" and event["frameId"] == self._frame
        try:
            if is_page:
                await asyncio.to_thread(self._run_steps, self._enter(url, "redirectedRequestId" in event))
            if is_page and self._opening and visit.request.method == "POST":
                body = visit.request.body.encode("latin-1", "replace")
                reply |= {"method": "POST", "postData": b64encode(body).decode()}
                headers |= {"content-type": visit.request.content_type, **provenance(visit.request)}
            self._opening &= not is_page
            if reply.get("method", request["method"]) == "POST":
                visit.posted |= is_page or urls.host(url) == urls.host(self.page.url)
            if client.secrets.are_in(f"{url} {request.get('postData', '')}"):
                client.secrets.require_home(url)
            headers |= client.own_headers(visit, url)
        except (RetrievalError, FetchStopped) as error:
            if is_page:
                self._fail(error)
            command, reply = "Fetch.failRequest", {"requestId": event["requestId"], "errorReason": "Aborted"}
        else:
            command = "Fetch.continueRequest"
            reply["headers"] = [{"name": name, "value": value} for name, value in headers.items()]
        with suppress(Error):  # The tab may have been closed meanwhile.
            await self._protocol.send(command, reply)

    def _enter(self, url: str, redirected: bool) -> Steps[None]:
        yield from self._client.admit(self.visit, url, redirected=redirected or not self._opening)
        yield from self._client.throttle.wait(self._client.throttle.host(url))
