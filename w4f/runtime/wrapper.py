"""A wrapper that can fetch: an extractor with the spec's retrieval rules."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ..nsl.links import Errors, Link, Request
from .document import Document
from .engines import Engine
from .extractor import Extractor, Kind
from .retrieval import Rule
from .session import Session

if TYPE_CHECKING:
    from .http.visits import Visitor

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

    @property
    def blocks(self) -> list[Rule]:
        """The retrieval rules, each FOLLOW and the LOGIN."""
        return [*self.rules.values(), *self.follows.values(), *filter(None, [self.login])]

    def visitor(self, session: Session | None = None) -> Visitor:
        from .http.transport import Transport
        from .http.visits import Visitor

        session = session or self.session
        transport = session.part(Transport, lambda: Transport(session.proxy))
        return session.part(self, lambda: Visitor(self, transport, session.auth))

    def get(self, request: Request, session: Session | None = None, kind: str | None = None) -> Document:
        """The page at an address that the user gave, so its site may have the secrets. `kind` chooses a FOLLOW."""
        visitor = self.visitor(session)
        return visitor.follow(request._replace(url=visitor.secrets.trust(request.url)), kind)

    def retrieve(self, name: str, arguments: Mapping[str, object], session: Session | None = None) -> Document:
        """The page that a retrieval rule leads to. An argument that does not fit raises `ValueError`."""
        visitor = self.visitor(session)
        return visitor.call(name, visitor.accept(name, arguments))

    def call(self, name: str, arguments: Mapping[str, object], session: Session | None, errors: Errors) -> Any:
        return self.parse(self.retrieve(name, arguments, session), self.rules[name].kind, None, errors)

    def follow(self, link: Link[Any], session: Session | None, errors: Errors) -> Any:
        return self.parse(self.visitor(session).follow(link.request, link.kind.__name__), link.kind, None, errors)
