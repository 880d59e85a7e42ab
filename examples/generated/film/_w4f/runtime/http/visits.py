"""Goes where a rule or a link leads: through redirects, and step by step."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from threading import Lock
from typing import TYPE_CHECKING, Any

from ...nsl.errors import BadValue, RetrievalError
from ...nsl.links import Request
from ...nsl.urls import Base
from .. import sites
from ..document import BrowserSteps, Document, served
from ..forms.submission import FormError
from ..forms.submits import submitted
from ..retrieval import Rule, Step, Way, filled, is_secret
from .login import Logins, Missed
from .pacing import Gate
from .privacy import Secrets
from .transport import Answer, Transport

if TYPE_CHECKING:
    from ..wrapper import Wrapper

MAX_REDIRECTS = 20
_PLAIN = Rule("FOLLOW")
_CREDENTIALS = ("authorization", "cookie", "proxy-authorization")


@dataclass
class Visit:
    """The way to one page. `posted` tells that it has sent a POST; `moved` hears of a redirect before it is taken."""

    rule: Rule
    request: Request
    texts: Mapping[str, str] = field(default_factory=dict)
    way: Way | None = None
    moved: Callable[[str, int], None] | None = None
    posted: bool = False

    @property
    def is_login(self) -> bool:
        return self.rule.name == "LOGIN" and not self.rule.kind


class Visitor:
    """A wrapper's side of a session. Any number of threads may use it."""

    def __init__(self, wrapper: Wrapper, transport: Transport, auth: tuple[str, str] | None) -> None:
        options = wrapper.options
        self.wrapper = wrapper
        self.transport = transport
        self.secrets = Secrets(wrapper.blocks, auth)
        self.gate = Gate(
            options.delay or 0, options.concurrency or 1000, options.retries or 0, retry_posts=options.retry_posts
        )
        self._logins = wrapper.login and Logins(self, wrapper.login)
        self._browser: Any = None
        self._lock = Lock()

    def close(self) -> None:
        self.gate.closed.set()
        with self._lock:
            if self._browser is not None:
                self._browser.close()

    def accept(self, name: str, arguments: Mapping[str, object]) -> dict[str, str]:
        """A user's arguments as text, without the passwords that their addresses held."""
        rule = self.wrapper.rules[name]
        texts = rule.texts(arguments)
        self.secrets.trust(rule.address(texts))
        addresses = (each.name for each in rule.parameters if each.type == "Url")
        return texts | {name: sites.bare(texts[name]) for name in addresses}

    def call(self, name: str, texts: dict[str, str]) -> Document:
        return self._visit(self.start(Way(name, texts, [])))

    def follow(self, request: Request, kind: str | None, moved: Callable[[str, int], None] | None = None) -> Document:
        if request.method == "CLICK":
            return self._visit(self._retraced(request, kind or ""))
        visit = self.start(Way(kind or "", request.encode(), []))
        visit.moved = moved
        return self._visit(visit)

    def start(self, way: Way) -> Visit:
        if isinstance(way.start, dict):
            rule = self.wrapper.rules[way.name]
            request = rule.request(way.start)
            if rule.secrets:
                self.secrets.require_home(request.url)
            return Visit(rule, request._replace(url=sites.bare(request.url)), way.start, way)
        url, method, body, content_type, *_ = Request.decode(way.start)
        request = Request(
            self.secrets.reveal(sites.bare(url), url), method, self.secrets.reveal(body, url), content_type
        )
        return Visit(self.wrapper.follows.get(way.name, _PLAIN), request, way=way)

    def uses_browser(self, rule: Rule | None) -> bool:
        return self.wrapper.options.browser or (rule is not None and rule.needs_browser)

    def travel(self, visit: Visit) -> Document:
        """Makes the visit, logged in or not."""
        if self.uses_browser(visit.rule) or (visit.way and visit.way.clicks):
            with self._lock:
                # By name, since only a wrapper that needs a browser is given this module.
                self._browser = self._browser or import_module("..browser.chromium", __package__).Browser(self)
            rendered: Document = self._browser.visit(visit)
            return Document(*rendered)._replace(browser_steps=visit.way and BrowserSteps(*visit.way))
        markup = self.get(visit, visit.request, secret=any(is_secret(value) for _, value in visit.rule.params))
        for step in visit.rule.steps:
            markup = self._step(visit, step, markup)
        return markup

    def get(self, visit: Visit, request: Request, *, secret: bool = False, came_from: str = "") -> Document:
        """Sends a request and follows its redirects. `secret` tells that it holds one."""
        status = 0
        for hop in range(MAX_REDIRECTS + 1):
            url = request.url
            self.clear(visit, url, redirected=hop > 0)
            if secret and (not hop or request.method == "POST"):
                self.secrets.require_home(url)
            if hop and visit.moved and request.method == "GET":
                visit.moved(self.secrets.hide(url), status)
            headers = _provenance(came_from, request) | self.headers(visit, url)
            visit.posted |= request.method == "POST"
            answer = self.send(request, headers, once=visit.is_login)
            if answer.location is None:
                return served(answer.body, self.secrets.hide(url), answer.content_type)
            request, status = _redirected(request, answer), answer.status
        start = visit.request.url
        raise RetrievalError(f"{start}: more than {MAX_REDIRECTS} redirects, the last to {request.url}", start)

    def send(self, request: Request, headers: dict[str, str], *, once: bool = False) -> Answer:
        gate = self.gate
        host = gate.host(request.url)

        def attempt() -> Answer:
            with host.slots:
                gate.wait(host)
                return self.transport.send(request, headers, self.wrapper.options)

        return attempt() if once else gate.persist(request.url, attempt)

    def clear(self, visit: Visit, url: str, *, redirected: bool) -> None:
        """Raises if the page at this address must not be asked for."""
        if not sites.origin(url):
            raise RetrievalError(f"cannot fetch {url!r}: {_unfit(url)}", url)
        self.gate.admit(url, redirected=redirected, login=visit.is_login)
        if self.secrets.are_in(url):
            self.secrets.require_home(url)

    def headers(self, visit: Visit, url: str) -> dict[str, str]:
        """The rule's headers and the session's, as far as the site at `url` may see them."""
        origin, pairs = sites.origin(url), visit.rule.headers
        authorization = self.secrets.authorization(origin)
        headers = {"authorization": authorization} if authorization else {}
        if pairs:
            if not (self.secrets.is_home(url) and sites.host(url) == sites.host(visit.request.url)):
                pairs = tuple(pair for pair in pairs if not (is_secret(pair[1]) or pair[0].lower() in _CREDENTIALS))
            headers |= {name.lower(): value for name, value in filled(pairs, visit.texts)}
        return headers

    def _visit(self, visit: Visit) -> Document:
        try:
            return self._logins.visit(visit) if self._logins else self.travel(visit)
        except RetrievalError as error:
            message, url = str(error), error.url or visit.request.url
            if error.status in (401, 403) and visit.rule.secrets and not self.secrets.is_home(url):
                message += "; the spec's secrets go only to sites that it names or that a rule was called for"
            error.args, error.url = (self.secrets.redact(message),), self.secrets.redact(url)
            error.__suppress_context__, error.__cause__ = True, None
            raise

    def _step(self, visit: Visit, step: Step, markup: Document) -> Document:
        page = self.wrapper.open(markup, tidy=True)
        if (node := step.node(page)) is None:
            raise Missed.nothing(step, markup)
        if step.action == "EXPECT":
            return markup
        try:
            request = submitted(page, node, filled(step.values, visit.texts))
        except FormError as error:
            raise RetrievalError(f"{markup.url}: {step}: {error}", markup.url) from None
        request = request._replace(url=self.secrets.reveal(sites.bare(request.url), request.url))
        secret = any(is_secret(value) for _, value in step.values)
        return self.get(visit, request, secret=secret, came_from=markup.url or "")

    def _retraced(self, request: Request, kind: str) -> Visit:
        """The visit that repeats the way to a control, and clicks it."""
        # A page could have made this text up, so nothing in it is taken on trust.
        with suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):
            (name, start, earlier), place, text = json.loads(request.body)
            clicks: list[list[Any]] = [[str(a), str(b), str(c), int(times)] for a, b, c, times in earlier]
            if clicks and clicks[-1][:3] == [place, text, kind]:
                clicks[-1][3] += 1
            else:
                clicks.append([str(place), str(text), kind, 1])
            visit = self.start(
                Way(name, start if isinstance(start, str) else self.wrapper.rules[name].texts(start), clicks)
            )
            if self.uses_browser(visit.rule) and visit.request.method != "CLICK":
                return visit
        raise RetrievalError(f"{request.url}: this link is not a click that the spec's browser can make", request.url)


def _unfit(url: str) -> str:
    if url.lower().startswith(("http:", "https:")):
        return "it has no valid host"
    return "only http and https are fetched" if ":" in url else "it is relative; give the page's url"


def _provenance(came_from: str, request: Request) -> dict[str, str]:
    """What a browser tells a form's server of the form's page."""
    if not came_from:
        return {}
    origin = sites.origin(came_from)
    headers = {"referer": came_from.partition("#")[0] if origin == sites.origin(request.url) else f"{origin}/"}
    return headers | {"origin": origin} if request.method == "POST" else headers


def _redirected(request: Request, answer: Answer) -> Request:
    try:
        url = sites.bare(Base(request.url).url(answer.location) or request.url)
    except BadValue as error:
        raise RetrievalError(f"{request.url}: its redirect to {error}", request.url) from None
    if not sites.origin(url):
        raise RetrievalError(f"{request.url}: it redirects to {url!r}; {_unfit(url)}", request.url)
    return request._replace(url=url) if answer.status in (307, 308) else Request(url)
