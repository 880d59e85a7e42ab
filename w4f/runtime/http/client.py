"""One request with its redirects: headers, cookies, pace and retries. This is the one place that follows redirects."""

from __future__ import annotations

import re
from datetime import UTC, datetime
from functools import lru_cache, partial

from ...nsl import urls
from ...nsl.errors import RetrievalError
from ...nsl.links import Request
from ..document import Document, served
from ..options import Options
from ..retrieval import filled, is_secret
from .actions import Response, Send, Steps, Visit
from .cookies import CookieJar
from .errors import NO_CONTENT, RedirectError, TransientError, status_error
from .privacy import Secrets
from .proxies import Proxies
from .throttle import Host, Throttle
from .validators import NotModified, Validators

# As many as browsers follow.
MAX_REDIRECTS = 20
_MAX_REFERER_LENGTH = 4096
_REDIRECTS = (301, 302, 303, 307, 308)
_CREDENTIALS = ("authorization", "cookie", "proxy-authorization")
_UNLIMITED = 1000


class Client:
    """The HTTP of one wrapper in one session, as steps."""

    def __init__(self, options: Options, cookies: CookieJar, secrets: Secrets, proxies: Proxies) -> None:
        self.options = options
        self.cookies = cookies
        self.secrets = secrets
        self.proxies = proxies
        self.throttle = Throttle(
            options.delay or 0, options.concurrency or _UNLIMITED, options.retries or 0, retry_posts=options.retry_posts
        )

    def get(self, visit: Visit, request: Request, *, secret: bool = False, status: int = 0) -> Steps[Document]:
        """Sends a request and follows its redirects.

        `secret` tells that it holds one. It has a `status` if it is itself what a redirect of that status asks for.
        """
        for hop in range(MAX_REDIRECTS + 1):
            url = request.url
            yield from self.admit(visit, url, redirected=bool(status))
            if secret and (not hop or request.method == "POST"):
                self.secrets.require_home(url)
            if status and visit.on_redirect and request.method == "GET":
                visit.on_redirect(url, status)
            visit.posted |= request.method == "POST"
            response = yield from self._send(visit, request)
            if response.status not in _REDIRECTS:
                address = self.secrets.page_address(url)
                if visit.revalidation:
                    visit.revalidation.received = Validators.of(address, response.headers)
                return served(response.body, address, response.content_type, datetime.now(UTC))
            request, status = _redirected(request, response), response.status
        raise too_many_redirects(visit, request.url)

    def admit(self, visit: Visit, url: str, *, redirected: bool) -> Steps[None]:
        """Raises if the page at this address must not be asked for."""
        if not urls.origin(url):
            raise RetrievalError(f"cannot fetch {url!r}: {_why_not(url)}", url)
        yield from self.throttle.admit(visit, url, redirected=redirected)
        if self.secrets.are_in(url):
            self.secrets.require_home(url)

    def own_headers(self, visit: Visit, url: str) -> dict[str, str]:
        """The rule's headers and the session's, as far as the site at `url` may see them."""
        authorization = self.secrets.authorization(urls.origin(url))
        headers = {"authorization": authorization} if authorization else {}
        if pairs := visit.rule.headers:
            if not (self.secrets.is_home(url) and urls.host(url) == urls.host(visit.request.url)):
                pairs = tuple(pair for pair in pairs if not (is_secret(pair[1]) or pair[0].lower() in _CREDENTIALS))
            headers |= {name.lower(): value for name, value in filled(pairs, visit.texts, self.secrets.environment)}
        return headers

    def _send(self, visit: Visit, request: Request) -> Steps[Response]:
        host = self.throttle.host(request.url)
        through = partial(self._exchange, visit, request, host)
        if self.proxies.is_list:
            attempt = partial(self.proxies.through_any, through)
        else:
            attempt = partial(through, self.proxies.preferred(urls.origin(request.url)))
        # A login is tried again as a whole, since its form's token may be spent.
        return attempt() if visit.is_login else self.throttle.retry(request.url, attempt)

    def _exchange(self, visit: Visit, request: Request, host: Host, proxy: str | None) -> Steps[Response]:
        """One try, which gives a page or a redirect."""
        url, options, conditions = request.url, self.options, self._conditions(visit, request)
        headers: dict[str, str] = {}

        def prepare() -> Send:
            # Not before its turn, since cookies may change while it waits.
            nonlocal headers
            headers = self._headers(visit, request)
            headers |= conditions
            if visit.sink:
                headers |= visit.sink.headers()
            ready = Request(url, request.method, request.body, request.content_type, "", tuple(headers.items()))
            return Send(ready, options.timeout, visit.max_bytes or options.max_page_bytes, proxy, visit.sink)

        made, visit.first_try = visit.first_try, None
        try:
            if isinstance(made, RetrievalError):
                raise made
            response = made or (yield from host.slots.holding(self.throttle.send(host, prepare)))
            for each in response.headers.get("set-cookie", ()):
                self.cookies.receive(url, each)
            if conditions and response.status == 304:
                raise NotModified
            if not _is_usable(response, visit, asked_for_part="range" in headers):
                raise status_error(url, response.status, response.first("retry-after"))
        except TransientError as error:
            error.posted = request.method == "POST" and not error.unreachable
            raise
        return response

    def _conditions(self, visit: Visit, request: Request) -> dict[str, str]:
        """The headers that ask for the page only if it has changed. They go to no other address than the page's own."""
        known = visit.revalidation and visit.revalidation.known
        if not known or request.method != "GET" or known.url != self.secrets.page_address(request.url):
            return {}
        # A form's page and its answer may have one address.
        return {} if any(step.action == "SUBMIT" for step in visit.rule.steps) else known.headers()

    def _headers(self, visit: Visit, request: Request) -> dict[str, str]:
        site, agent = urls.origin(request.url), self.options.user_agent
        headers = dict(usual_headers(site, request.method, request.referer, visit.accept, agent))
        if request.method == "POST":
            headers["content-type"] = _as_sent(request.content_type)
        for name, value in self.own_headers(visit, request.url).items():
            headers[name] = _as_sent(value)
        if pairs := self.cookies.pairs(request.url):
            headers["cookie"] = "; ".join(_after_own(headers["cookie"], pairs) if "cookie" in headers else pairs)
        return headers


def _after_own(header: str, pairs: list[str]) -> list[str]:
    """The cookies of a rule's own header, and then those of the jar that have other names."""
    own = [each.strip() for each in header.split(";") if each.strip()]
    names = {each.partition("=")[0] for each in own}
    return [*own, *(each for each in pairs if each.partition("=")[0] not in names)]


@lru_cache(maxsize=64)  # They are the same for the links of one page.
def usual_headers(origin: str, method: str, referer: str, accept: str, user_agent: str) -> tuple[tuple[str, str], ...]:
    headers = {"accept": accept, "accept-encoding": "gzip, deflate", "user-agent": user_agent}
    headers |= provenance(Request(origin, method, referer=referer))
    return tuple((name, _as_sent(value)) for name, value in headers.items())


def _as_sent(value: str) -> str:
    """A header's value, with a character for each byte."""
    return value.strip().encode().decode("latin-1")


def provenance(request: Request) -> dict[str, str]:
    """Referer and Origin, as browsers send them: another site learns only the site, and http nothing of https."""
    source, _, rest = urls.split(request.referer)
    if not source:
        return {}
    target = urls.origin(request.url)
    if source.startswith("https:") and not target.startswith("https:"):
        return {"origin": "null"} if request.method == "POST" else {}
    is_whole = source == target and len(request.referer) <= _MAX_REFERER_LENGTH
    headers = {"referer": source + (rest.partition("#")[0] if is_whole else "/")}
    return headers | {"origin": source} if request.method == "POST" else headers


def too_many_redirects(visit: Visit, last: str | None) -> RedirectError:
    start = visit.request.url
    return RedirectError(f"{start}: more than {MAX_REDIRECTS} redirects, the last to {last}", start)


def _is_usable(response: Response, visit: Visit, *, asked_for_part: bool) -> bool:
    if response.status in _REDIRECTS:
        return "location" in response.headers
    if response.status in NO_CONTENT:
        return visit.is_login or visit.is_robots_txt
    return 200 <= response.status < 300 and (response.status != 206 or asked_for_part)


def _redirected(request: Request, response: Response) -> Request:
    # Its bytes go back as they came, whatever text they may stand for.
    location = re.sub(r"[\x80-\xff]", lambda byte: f"%{ord(byte[0]):02X}", response.headers["location"][0])
    url = urls.resolve(location, request.url)
    if url is None or not urls.origin(url):
        raise RedirectError(f"{request.url}: it redirects to {location!r}; {_why_not(location)}", request.url)
    if response.status in (307, 308):
        return request._replace(url=urls.bare(url))
    return Request(urls.bare(url), referer=request.referer)


def _why_not(url: str) -> str:
    if url.lower().startswith(("http:", "https:", "//")):
        return "it has no valid host"
    return "only http and https are fetched" if ":" in url else "it is relative; give the page's url"
