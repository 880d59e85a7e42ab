"""A wrapper that can fetch: an extractor with the spec's retrieval rules."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ..nsl.links import Errors, Link, Request
from .document import Document
from .engines import Engine
from .extractor import Extractor, Kind
from .retrieval import Retrieval, Rule
from .session import Session

if TYPE_CHECKING:
    from .http.driver import BlockingDriver
    from .http.fetcher import Fetcher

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
        self.retrieval = Retrieval(rules, follows, login)
        self.rules, self.follows, self.login = self.retrieval.rules, self.retrieval.follows, login
        self.session = Session()

    def fetcher(self, session: Session | None = None) -> Fetcher:
        """The steps of this wrapper's fetches in a session. Wrappers that share a session share its cookies."""
        from .http.client import Client
        from .http.cookies import CookieJar
        from .http.fetcher import Fetcher
        from .http.privacy import Secrets

        def make() -> Fetcher:
            secrets = Secrets(self.retrieval.everything, own.auth, own.secrets)
            return Fetcher(self, self.retrieval, Client(self.options, own.part(CookieJar, CookieJar), secrets))

        own = session or self.session
        return own.part((self, Fetcher), make)

    def driver(self, session: Session | None = None) -> BlockingDriver:
        """What runs the steps of `fetcher`."""
        from .http.connections import Connections
        from .http.driver import BlockingDriver

        def make() -> BlockingDriver:
            return BlockingDriver(self.fetcher(own), own.part(Connections, lambda: Connections(own.proxy)))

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

    def retrieve(self, name: str, arguments: Mapping[str, object], session: Session | None = None) -> Document:
        """The page that a retrieval rule leads to. An argument that does not fit raises `ValueError`."""
        driver = self.driver(session)
        return driver.run(driver.fetcher.call(name, driver.fetcher.accept(name, arguments)))

    def call(self, name: str, arguments: Mapping[str, object], session: Session | None, errors: Errors) -> Any:
        return self.parse(self.retrieve(name, arguments, session), self.rules[name].kind, None, errors)

    def follow(self, link: Link[Any], session: Session | None, errors: Errors) -> Any:
        return self.parse(self.fetch(link.request, session, link.kind.__name__), link.kind, None, errors)
