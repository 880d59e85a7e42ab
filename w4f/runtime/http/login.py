"""LOGIN: runs once a session, and again when a page shows that it has run out."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import replace

from ...nsl import urls
from ...nsl.errors import ExtractionError, RetrievalError
from ..document import Document
from ..extractor import Extractor
from ..retrieval import Rule, filled
from .actions import Semaphore, Steps, Visit, Wait
from .client import Client
from .errors import LOGGED_OUT, LoginError, NodeNotFound, Refused, TransientError

# Whether each try has the login to itself. Other fetches can wear a new login out, so the last ones do.
_TRIES = (False, False, True, True)


class Logins:
    """The logins of a session. A LOGIN whose URL is a path logs in to each home site; any other once for all.

    `travel` makes a visit with no thought for the login.
    """

    def __init__(
        self, rule: Rule, extractor: Extractor, client: Client, travel: Callable[[Visit], Steps[Document]]
    ) -> None:
        self._rule = rule
        self._open = extractor.open_html
        self._client = client
        self._secrets = client.secrets
        self._travel = travel
        self._address = urls.normalize(client.secrets.trust(rule.address({})))
        self._expect = rule.steps[-1] if rule.steps and rule.steps[-1].action == "EXPECT" else None
        self._counts: dict[str, int] = {}  # How often each login's address has logged in.
        self._domains: dict[str, str] = {}  # The login that has set cookies for a whole domain.
        self._refused: dict[tuple[str, ...], str] = {}
        self._turn = Semaphore()
        self._under_way: set[Future[None]] = set()

    def visit(self, visit: Visit) -> Steps[Document]:
        url = self._login_url(visit.request.url)
        if url is None:
            return (yield from self._travel(visit))
        if self._rule.basic:
            given = dict(filled(self._rule.basic, {}, self._secrets.environment))
            self._secrets.authenticate(urls.origin(url), given["user"], given["password"])
            if not self._rule.steps:
                return (yield from self._travel(visit))
        # Logged out, a site may send every page to one that is known, and none of them has moved.
        visit.on_redirect, count = None, 0
        for alone in _TRIES:
            if alone:
                outcome = yield from self._turn.holding(self._attempt_alone(visit, url))
            else:
                count, done = yield from self._turn.holding(self._begin(url, stale=count))
                outcome = yield from self._attempt(visit, url, done)
            if isinstance(outcome, Document):
                return outcome
            failure = outcome
        raise failure

    def _login_url(self, url: str) -> str | None:
        """Where to log in for this page, if it is behind the login."""
        if self._secrets.is_home(url):
            if urls.origin(self._address):
                return self._address
            known = (each for each in [*self._counts] if urls.host(each) == urls.host(url))
            return next(known, urls.normalize(urls.origin(url) + self._address))
        name = "." + urls.host(url).partition(":")[0]
        return next((login for domain, login in [*self._domains.items()] if name.endswith(domain)), None)

    def _begin(self, url: str, *, stale: int) -> Steps[tuple[int, Future[None]]]:
        """Logs in, unless another fetch has done so since the login number `stale`.

        Gives the present login's number, and a future that the next login waits for.
        """
        if self._counts.get(url, 0) == stale:
            yield from self._log_in(url)
        done: Future[None] = Future()
        done.set_running_or_notify_cancel()  # So that no one who waits for it can cancel it.
        self._under_way.add(done)
        return self._counts[url], done

    def _attempt_alone(self, visit: Visit, url: str) -> Steps[Document | RetrievalError]:
        _, done = yield from self._begin(url, stale=self._counts[url])
        return (yield from self._attempt(visit, url, done))

    def _attempt(self, visit: Visit, url: str, done: Future[None]) -> Steps[Document | RetrievalError]:
        """The page, or why it seems logged out."""
        try:
            document = yield from self._travel(visit)
        except RetrievalError as error:
            if self._seems_logged_out(error, visit, url):
                return error
            raise
        finally:
            self._under_way.discard(done)
            done.set_result(None)
        if (visit.is_file and document.media_type != "text/html") or self._is_logged_in(document, url):
            return document
        cause = f"LOGIN's {self._expect} finds nothing" if self._expect else "it leads to the login"
        failure = RetrievalError(f"{visit.request.url}: the page is not logged in: {cause}", visit.request.url)
        # The server may have acted on a POST, unless it answers with its login.
        if visit.posted and not (self._client.throttle.retry_posts or self._is_login_page(document, url)):
            raise failure
        return failure

    def _seems_logged_out(self, error: RetrievalError, visit: Visit, url: str) -> bool:
        if isinstance(error, NodeNotFound):
            return not visit.posted and error.document is not None and not self._is_logged_in(error.document, url)
        if isinstance(error, Refused) and error.url != visit.request.url:
            return not visit.posted or (error.url or "").partition("?")[0] == url
        return error.status in LOGGED_OUT

    def _is_logged_in(self, document: Document, url: str) -> bool:
        if self._expect is None:
            return not self._is_login_page(document, url)
        return self._expect.node(self._open(document, tidy=True)) is not None

    def _is_login_page(self, document: Document, url: str) -> bool:
        page = self._open(document)
        asks = page.dom.select_one(page.top, 'input[type="password" i]') is not None
        return asks or (self._expect is not None and (document.url or "").partition("?")[0] == url)

    def _log_in(self, url: str) -> Steps[None]:
        # A response still on its way could bring the cookie of a visitor who is logged out.
        for done in self._under_way.copy():
            yield Wait(done)
        environment, cookies = self._secrets.environment, self._client.cookies
        try:
            credentials = (url, *(variable.read(environment) for _, variable in self._rule.secrets))
        except RetrievalError as error:
            raise LoginError(str(error), url) from None
        if credentials in self._refused:  # Sites lock an account that is tried again and again.
            raise LoginError(self._refused[credentials], url)
        self._secrets.trust(url)
        login = Visit(self._rule, replace(self._rule, url=(url,)).request({}, environment), is_login=True)
        before = {(each.key, each.value) for each in cookies.all()}
        # What has worked before gets a second chance.
        chances = iter([url in self._counts])
        try:
            yield from self._client.throttle.retry(url, lambda: self._send(login, url, chances), repeatable=True)
        except (RetrievalError, ExtractionError) as error:
            message = f"the login failed: {error}"
            if not isinstance(error, TransientError):
                self._refused[credentials] = message
            raise LoginError(message, url, getattr(error, "status", None)) from None
        self._counts[url] = self._counts.get(url, 0) + 1
        for each in cookies.all():
            if each.domain.startswith(".") and (each.key, each.value) not in before:
                self._domains[each.domain] = url

    def _send(self, login: Visit, url: str, chances: Iterator[bool]) -> Steps[None]:
        try:
            document = yield from self._travel(login)
        except NodeNotFound as error:
            if url not in self._counts:
                raise
            # A site may show no form to one who is still logged in.
            if error.document is not None and self._is_logged_in(error.document, url):
                return
            raise (TransientError(str(error), error.url) if next(chances, False) else error) from None
        if self._expect is None and self._is_login_page(document, url):
            raise RetrievalError(f"{document.url} still asks for a password", document.url)
