"""Goes where a rule or a link leads: behind the login, through the rule's forms, or in the browser."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from ...nsl import urls
from ...nsl.errors import RetrievalError
from ...nsl.links import Request, RuleCall
from ..document import BrowserSteps, Document
from ..extractor import Extractor
from ..formats import PageFormat
from ..forms.submission import FormError
from ..forms.submits import submitted
from ..retrieval import Retrieval, RetrievalStep, Rule, filled, is_secret
from .actions import Render, Sink, Steps, Try, Visit
from .client import MAX_REDIRECTS, Client, too_many_redirects
from .errors import NodeNotFound
from .login import Logins
from .refresh import gives_values, may_refresh, refresh_target
from .validators import Revalidation

_PLAIN_FOLLOW = Rule("FOLLOW")
# A refresh counts as a redirect that may lead elsewhere next time.
_REFRESH_STATUS = 302


class Fetcher:
    """The fetching of one wrapper in one session. `call` and `follow` give steps, for a driver to run."""

    def __init__(self, extractor: Extractor, retrieval: Retrieval, client: Client, cache: Path | None = None) -> None:
        self._cache = cache
        self.extractor = extractor
        self.retrieval = retrieval
        self.client = client
        self.secrets = client.secrets
        self._logins = retrieval.login and Logins(retrieval.login, extractor, client, self._travel)

    def accept(self, name: str, arguments: Mapping[str, object]) -> dict[str, str]:
        """A user's arguments as text, without the passwords that their addresses held."""
        rule = self.retrieval.rules[name]
        texts = rule.texts(arguments)
        self.secrets.trust(rule.address(texts))
        addresses = (each.name for each in rule.parameters if each.type == "Url")
        return texts | {name: urls.bare(texts[name]) for name in addresses}

    def call(self, name: str, texts: dict[str, str], revalidation: Revalidation | None = None) -> Steps[Document]:
        """The page of a retrieval rule. Only arguments that went through `accept` can name a site for secrets."""
        document = yield from self._visit(replace(self._call_visit(name, texts), revalidation=revalidation))
        return document._replace(call=RuleCall(name, tuple(texts.items())))

    def follow(
        self,
        request: Request,
        kind: str | None,
        on_redirect: Callable[[str, int], None] | None = None,
        revalidation: Revalidation | None = None,
        first_try: Try | None = None,
    ) -> Steps[Document]:
        """The page of a link. `kind` chooses a FOLLOW, unless the link calls a rule."""
        if request.call:
            return self.call(request.call.rule, dict(request.call.arguments))
        if request.method == "CLICK":
            return self._visit(self._click_visit(request, kind or ""))
        visit = self._link_visit(request, kind or "")
        visit.on_redirect, visit.revalidation, visit.first_try = on_redirect, revalidation, first_try
        return self._visit(visit)

    def download(
        self,
        request: Request,
        *,
        sink: Sink | None = None,
        max_bytes: int | None = None,
        revalidation: Revalidation | None = None,
    ) -> Steps[Document]:
        """A file that a page links to. It comes by HTTP, behind the login if there is one."""
        return self._visit(
            Visit(
                _PLAIN_FOLLOW,
                self._ready(request),
                is_file=True,
                sink=sink,
                max_bytes=max_bytes,
                revalidation=revalidation,
            )
        )

    def uses_browser(self, rule: Rule | None) -> bool:
        return self.extractor.options.browser or (rule is not None and rule.needs_browser)

    def _call_visit(self, name: str, texts: dict[str, str]) -> Visit:
        rule = self.retrieval.rules[name]
        request = rule.request(texts, self.secrets.environment)
        if rule.secrets:
            self.secrets.require_home(request.url)
        return Visit(rule, request, rule.kind, texts, BrowserSteps(name, texts, []))

    def _link_visit(self, request: Request, kind: str) -> Visit:
        rule = self.retrieval.follows.get(kind, _PLAIN_FOLLOW)
        browser_steps = BrowserSteps(kind, request.encode(), []) if self.uses_browser(rule) else None
        return Visit(rule, self._ready(request), kind, {}, browser_steps)

    def _click_visit(self, request: Request, kind: str) -> Visit:
        """The visit that repeats the way to a control, and clicks it."""
        try:
            (name, start, clicks), place, text = json.loads(request.body)
            if isinstance(start, str):
                visit = self._link_visit(Request.decode(start), name)
            else:
                visit = self._call_visit(name, self.retrieval.rules[name].texts(start))
        except (ValueError, TypeError, KeyError):
            visit = None
        if visit is None or not self.uses_browser(visit.rule):
            raise RetrievalError(f"{request.url}: this link is no click that the spec's browser can make", request.url)
        if clicks and clicks[-1][:3] == [place, text, kind]:
            clicks[-1][3] += 1
        else:
            clicks.append([place, text, kind, 1])
        return replace(visit, kind=kind, browser_steps=BrowserSteps(name, start, clicks))

    def _ready(self, request: Request) -> Request:
        """A request that a page gave, as it is sent."""
        url = urls.normalize(urls.bare(request.url))
        url = self.secrets.restore_own(url, request.referer)
        return request if url == request.url else request._replace(url=url)

    def _visit(self, visit: Visit) -> Steps[Document]:
        if page_format := self._format_of(visit):
            visit = replace(visit, accept=page_format.accept)
        try:
            steps = self._logins.visit(visit) if self._logins else self._travel(visit)
            if self._cache is not None and not visit.is_file:
                from .cache import cached

                steps = cached(self._cache, visit, self.retrieval.login, self.client, steps)
            return (yield from steps)
        except RetrievalError as error:
            message, url = str(error), error.url or visit.request.url
            if error.status in (401, 403) and visit.rule.secrets and not self.secrets.is_home(url):
                message += "; the spec's secrets go only to sites that it names or that a rule was called for"
            error.args, error.url = (self.secrets.redact(message),), self.secrets.redact(url)
            error.__suppress_context__, error.__cause__ = True, None
            raise

    def _format_of(self, visit: Visit) -> PageFormat | None:
        """The format, other than HTML, of a page that is asked for with no steps on the way."""
        if visit.rule.steps or visit.is_login or visit.is_file:
            return None
        return self.extractor.kinds.get(visit.kind, self.extractor.default).format

    def _travel(self, visit: Visit) -> Steps[Document]:
        """Makes the visit, logged in or not."""
        if visit.is_file:
            return (yield from self.client.get(visit, visit.request))
        # A browser would give its own view of JSON or XML, and not the page.
        if self.uses_browser(visit.rule) and not self._format_of(visit):
            document = yield from self._render(visit)
        else:
            document = yield from self.client.get(visit, visit.request, secret=visit.rule.has_secret_params)
            for step in visit.rule.steps:
                document = yield from self._step(visit, step, document)
        if visit.is_login or not may_refresh(document.data):
            return document
        return (yield from self._refreshed(visit, document, lambda it: gives_values(self.extractor, it, visit.kind)))

    def _render(self, visit: Visit) -> Steps[Document]:
        def attempt() -> Steps[Document]:
            document: Document = yield Render(visit)
            return document

        yield from self.client.admit(visit, visit.request.url, redirected=False)
        return (yield from attempt() if visit.is_login else self.client.throttle.retry(visit.request.url, attempt))

    def _refreshed(self, visit: Visit, document: Document, is_wanted: Callable[[Document], bool]) -> Steps[Document]:
        """Follows `<meta http-equiv="refresh">` until a page is the wanted one, or leads no further."""
        for _ in range(MAX_REDIRECTS + 1):
            target = refresh_target(self.extractor, document)
            if target is None or is_wanted(document):
                return document
            request = self._ready(Request(target, referer=document.url or ""))
            if self.uses_browser(visit.rule):
                steps = visit.browser_steps
                onward = replace(visit, rule=replace(visit.rule, steps=()), request=request, browser_steps=None)
                document = (yield from self._render(onward))._replace(browser_steps=steps)
            else:
                document = yield from self.client.get(visit, request, status=_REFRESH_STATUS)
        raise too_many_redirects(visit, document.url)

    def _step(self, visit: Visit, step: RetrievalStep, document: Document) -> Steps[Document]:
        def has_node(candidate: Document) -> bool:
            return step.node(self.extractor.open_html(candidate, tidy=True)) is not None

        document = yield from self._refreshed(visit, document, has_node)
        page = self.extractor.open_html(document, tidy=True)
        if (node := step.node(page)) is None:
            raise NodeNotFound.of(step, document)
        if step.action == "EXPECT":
            return document
        try:
            request = submitted(page, node, filled(step.values, visit.texts, self.secrets.environment))
        except FormError as error:
            raise RetrievalError(f"{document.url}: {step}: {error}", document.url) from None
        request = self._ready(request._replace(referer=document.url or ""))
        return (yield from self.client.get(visit, request, secret=any(is_secret(value) for _, value in step.values)))
