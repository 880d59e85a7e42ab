"""A wrapper that can fetch: an extractor with the spec's retrieval rules."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, aclosing, nullcontext
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..nsl.links import Errors, Link, Request
from .async_session import AsyncDrivers, AsyncSession
from .document import Document
from .engines import Engine
from .extractor import Extractor, Kind
from .session import Session

if TYPE_CHECKING:
    from .http.actions import Steps
    from .http.driver import BlockingDriver
    from .http.fetcher import Fetcher
    from .retrieval import Retrieval, Rule

__all__ = ["Kind", "Wrapper"]


class Wrapper(Extractor):
    """What stands behind retrieval rules and `Link.fetch`. HTTP is imported at the first request."""

    def __init__(
        self,
        module: str,
        dom: Engine,
        kinds: Sequence[Kind],
        *,
        rules: Sequence[Rule] = (),
        follows: Sequence[Rule] = (),
        login: Rule | None = None,
        **extraction: Any,
    ) -> None:
        super().__init__(module, dom, kinds, **extraction)
        self.rules = {rule.name: rule for rule in rules}
        self.follows = {rule.kind: rule for rule in follows}
        self.login = login
        self.session = Session()

    @cached_property
    def retrieval(self) -> Retrieval:
        from .retrieval import Retrieval

        return Retrieval([*self.rules.values()], [*self.follows.values()], self.login)

    def fetcher(self, session: Session | None = None) -> Fetcher:
        """The steps of this wrapper's fetches in a session. Wrappers that share a session share its cookies."""
        from .http.client import Client
        from .http.cookies import CookieJar
        from .http.fetcher import Fetcher
        from .http.privacy import Secrets
        from .http.proxies import Proxies

        def make() -> Fetcher:
            secrets = Secrets(self.retrieval.everything, own.auth, own.secrets)
            cookies, proxies = own.part(CookieJar, CookieJar), own.part(Proxies, lambda: Proxies(own.proxy))
            cache = None if own.cache is None else Path(own.cache)
            return Fetcher(self, self.retrieval, Client(self.options, cookies, secrets, proxies), cache)

        own = session or self.session
        return own.part((self, Fetcher), make)

    def driver(self, session: Session | None = None) -> BlockingDriver:
        """What runs the steps of `fetcher`."""
        from .http.driver import BlockingDriver
        from .http.transport.blocking import Connections

        if isinstance(session, AsyncSession | AsyncDrivers):
            raise TypeError("this call blocks; in an AsyncSession, await session.call(rule, …), afetch or asave")

        def make() -> BlockingDriver:
            return BlockingDriver(self.fetcher(own), own.part(Connections, Connections))

        own = session or self.session
        return own.part((self, BlockingDriver), make)

    def get(self, request: Request, session: Session | None = None, kind: str | None = None) -> Document:
        """The page at an address that the user gave, so its site may have the secrets. `kind` chooses a FOLLOW."""
        return self.fetch(request._replace(url=self.fetcher(session).secrets.trust(request.url)), session, kind)

    def fetch(self, request: Request, session: Session | None = None, kind: str | None = None) -> Document:
        """The page of a request that another page gave."""
        driver = self.driver(session)
        return driver.run(driver.fetcher.follow(request, kind))

    def download(self, request: Request, session: Session | None = None) -> Document:
        """The bytes of a `File`."""
        driver = self.driver(session)
        return driver.run(driver.fetcher.download(request))

    async def adownload(self, request: Request, session: AsyncSession | Session | None = None) -> Document:
        async with self._async_drivers(session) as drivers:
            fetcher = self.fetcher(drivers.session)
            return await drivers.of(fetcher).run(fetcher.download(request))

    def retrieve(self, name: str, arguments: Mapping[str, object], session: Session | None = None) -> Document:
        """The page that a retrieval rule leads to. An argument that does not fit raises `ValueError`."""
        driver = self.driver(session)
        return driver.run(driver.fetcher.call(name, driver.fetcher.accept(name, arguments)))

    def call(
        self,
        name: str,
        arguments: Mapping[str, object],
        session: Session | AsyncDrivers | None,
        errors: Errors,
        into: type | None = None,
    ) -> Any:
        def steps(fetcher: Fetcher) -> Steps[object]:
            document = yield from fetcher.call(name, fetcher.accept(name, arguments))
            return self.parse(document, self.rules[name].kind, None, errors, into=into)

        return self._run(steps, session)

    def follow(
        self, link: Link[Any], session: Session | AsyncDrivers | None, errors: Errors, into: type | None = None
    ) -> Any:
        def steps(fetcher: Fetcher) -> Steps[object]:
            document = yield from fetcher.follow(link.request, link.kind.__name__)
            return self.parse(document, link.kind, None, errors, into=into)

        return self._run(steps, session)

    async def afollow(
        self, link: Link[Any], session: AsyncSession | Session | None, errors: Errors, into: type | None = None
    ) -> Any:
        async with self._async_drivers(session) as drivers:
            return await self.follow(link, drivers, errors, into)

    def _run(self, steps: Callable[[Fetcher], Steps[object]], session: Session | AsyncDrivers | None) -> object:
        """What the steps give; or with async drivers, an awaitable of that."""
        if isinstance(session, AsyncDrivers):
            fetcher = self.fetcher(session.session)
            return session.of(fetcher).run(steps(fetcher))
        driver = self.driver(session)
        return driver.run(steps(driver.fetcher))

    def _async_drivers(self, session: AsyncSession | Session | None) -> AbstractAsyncContextManager[AsyncDrivers]:
        """A blocking session lends its cookies and logins, and the connections are closed after the one fetch."""
        if isinstance(session, AsyncSession):
            return nullcontext(session.drivers)
        return aclosing(AsyncDrivers(session or self.session))
