"""LOGIN: runs once a session, and again when a page shows that it has run out."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from threading import Condition, RLock
from typing import TYPE_CHECKING

from ...nsl.errors import ExtractionError, RetrievalError
from .. import sites
from ..document import Document
from ..retrieval import Rule, Step, filled
from .pacing import Passing, Refused

if TYPE_CHECKING:
    from .visits import Visit, Visitor

LOGGED_OUT = (401, 403, 419, 440)
# Other threads can wear a new login out, so the last tries have it to themselves.
_TRIES = (False, False, True, True)


class LoginError(RetrievalError):
    """The login itself failed, so no page behind it can be had."""


class Missed(RetrievalError):
    """A step did not find its node in `markup`."""

    markup: Document | None = None

    @classmethod
    def nothing(cls, step: Step, markup: Document, when: str = "") -> Missed:
        error = cls(f"{markup.url}: {step} finds nothing{when}", markup.url)
        error.markup = markup
        return error


class Logins:
    """A LOGIN whose URL is a path logs in to each home site; any other logs in once for all."""

    def __init__(self, visitor: Visitor, rule: Rule) -> None:
        self._visitor = visitor
        self._rule = rule
        self._address = visitor.secrets.trust(rule.address({}))
        self._expect = rule.steps[-1] if rule.steps and rule.steps[-1].action == "EXPECT" else None
        self._counts: dict[str, int] = {}
        self._domains: dict[str, str] = {}
        self._refused: dict[tuple[str, ...], str] = {}
        self._turn = RLock()
        self._quiet = Condition()
        self._under_way = 0

    def visit(self, visit: Visit) -> Document:
        url = self._login_url(visit.request.url)
        if url is None:
            return self._visitor.travel(visit)
        if self._rule.basic:
            given = dict(filled(self._rule.basic, {}))
            self._visitor.secrets.authenticate(sites.origin(url), given["user"], given["password"])
            if not self._rule.steps:
                return self._visitor.travel(visit)
        # Logged out, a site may send every page to one that is known, and none of them has moved.
        visit.moved, stale = None, 0
        for alone in _TRIES:
            with self._turn if alone else nullcontext():
                outcome, stale = self._attempt(visit, url, self._counts[url] if alone else stale)
            if isinstance(outcome, Document):
                return outcome
            failure = outcome
        raise failure

    def _login_url(self, url: str) -> str | None:
        """Where to log in for this page, if it is behind the login."""
        if self._visitor.secrets.is_home(url):
            if sites.origin(self._address):
                return self._address
            known = (each for each in [*self._counts] if sites.host(each) == sites.host(url))
            return next(known, sites.origin(url) + self._address)
        name = "." + sites.host(url).partition(":")[0]
        return next((login for domain, login in [*self._domains.items()] if name.endswith(domain)), None)

    def _attempt(self, visit: Visit, url: str, stale: int) -> tuple[Document | RetrievalError, int]:
        """The page, or why it seems logged out; and the number of the login that it was fetched with."""
        with self._turn:
            if self._counts.get(url, 0) == stale:
                self._log_in(visit, url)
            count = self._counts[url]
            with self._quiet:
                self._under_way += 1
        try:
            markup = self._visitor.travel(visit)
        except RetrievalError as error:
            missed = isinstance(error, Missed) and error.markup is not None and not self._logged_in(error.markup, url)
            turned_away = isinstance(error, Refused) and error.url != visit.request.url
            to_login = turned_away and (error.url or "").partition("?")[0] == url
            if error.status in LOGGED_OUT or to_login or ((missed or turned_away) and not visit.posted):
                return error, count
            raise
        finally:
            with self._quiet:
                self._under_way -= 1
                self._quiet.notify_all()
        if self._logged_in(markup, url):
            return markup, count
        cause = f"LOGIN's {self._expect} finds nothing" if self._expect else "it leads to the login"
        failure = RetrievalError(f"{visit.request.url}: the page is not logged in: {cause}", visit.request.url)
        # The server may have acted on a POST, unless it answers with its login.
        if visit.posted and not (self._visitor.gate.retry_posts or self._is_login_page(markup, url)):
            raise failure
        return failure, count

    def _logged_in(self, markup: Document, url: str) -> bool:
        if self._expect is None:
            return not self._is_login_page(markup, url)
        return self._expect.node(self._visitor.wrapper.open(markup, tidy=True)) is not None

    def _is_login_page(self, markup: Document, url: str) -> bool:
        page = self._visitor.wrapper.open(markup)
        asks = page.dom.select_one(page.top, 'input[type="password" i]') is not None
        return asks or (self._expect is not None and (markup.url or "").partition("?")[0] == url)

    def _log_in(self, visit: Visit, url: str) -> None:
        visitor = self._visitor
        # An answer still on its way could bring the cookie of a visitor who is logged out.
        with self._quiet:
            self._quiet.wait_for(lambda: not self._under_way)
        try:
            credentials = (url, *(variable.read() for _, variable in self._rule.secrets))
        except RetrievalError as error:
            raise LoginError(str(error), url) from None
        if credentials in self._refused:  # Sites lock an account that is tried again and again.
            raise LoginError(self._refused[credentials], url)
        visitor.secrets.trust(url)
        request = replace(self._rule, url=(url,)).request({})
        login = replace(visit, rule=self._rule, request=request, texts={}, way=None)
        before = {(each.domain, each.name, each.value) for each in visitor.transport.cookies.jar}
        # What has worked before gets a second chance.
        chances = iter([url in self._counts])
        try:
            visitor.gate.persist(url, lambda: self._send(login, url, chances), repeatable=True)
        except (RetrievalError, ExtractionError) as error:
            message = f"the login failed: {error}"
            if not isinstance(error, Passing):
                self._refused[credentials] = message
            raise LoginError(message, url, getattr(error, "status", None)) from None
        self._counts[url] = self._counts.get(url, 0) + 1
        for each in visitor.transport.cookies.jar:
            if each.domain_specified and (each.domain, each.name, each.value) not in before:
                self._domains["." + each.domain.lstrip(".")] = url

    def _send(self, login: Visit, url: str, chances: Iterator[bool]) -> None:
        try:
            markup = self._visitor.travel(login)
        except Missed as error:
            if url not in self._counts:
                raise
            # A site may show no form to one who is still logged in.
            if error.markup is not None and self._logged_in(error.markup, url):
                return
            raise (Passing(str(error), error.url) if next(chances, False) else error) from None
        if self._expect is None and self._is_login_page(markup, url):
            raise RetrievalError(f"{markup.url} still asks for a password", markup.url)
