"""robots.txt, by RFC 9309. Protego reads the rules."""

from __future__ import annotations

import re

from ...nsl.errors import RetrievalError
from ...nsl.links import Request
from ...runtime.http.actions import Steps, Visit
from ...runtime.http.client import Client
from ...runtime.http.errors import RedirectError, TransientError
from ...runtime.retrieval import Rule

# The least that the RFC asks a crawler to read.
_MAX_BYTES = 512_000
_PRODUCT = re.compile(r"(?:Mozilla/.*?\bcompatible;\s*)?([\w-]*)", re.ASCII)
_GROUP_NAME = re.compile(r"(?:^|(?<=[\r\n]))([ \t]*user[- ]?agent[ \t]*:[ \t]*)([\w-]+)[^\r\n]*", re.IGNORECASE)
_US, _OTHERS = "us", "others"


class Robots:
    """What one robots.txt says to us. `delay` is the seconds that it asks for between requests."""

    def __init__(self, text: str, user_agent: str) -> None:
        token = product_token(user_agent).lower()
        # Protego would also take a group whose name only begins our token, so the names are compared here.
        text = _GROUP_NAME.sub(lambda line: line[1] + (_US if line[2].lower() == token else _OTHERS), text)
        self._rules = None
        self.delay: float = 0
        if text.strip():  # Protego takes its time even without rules.
            from protego import Protego

            self._rules = Protego.parse(text)
            rate = self._rules.request_rate(_US)
            by_rate = rate.seconds / rate.requests if rate and rate.requests else 0
            self.delay = max(self._rules.crawl_delay(_US) or 0, by_rate)

    def allows(self, url: str) -> bool:
        return self._rules is None or self._rules.can_fetch(url.partition("#")[0], _US)


def product_token(user_agent: str) -> str:
    """The name by which robots.txt knows us: TeaBot, of "TeaBot/1.0" or "Mozilla/5.0 (compatible; TeaBot/1.0)"."""
    found = _PRODUCT.match(user_agent.strip())
    return found[1] if found else ""


def fetch_robots(client: Client, origin: str) -> Steps[Robots]:
    """A site's rules. One that has no robots.txt allows everything; one that cannot tell raises."""
    request = Request(f"{origin}/robots.txt")
    try:
        document = yield from client.get(Visit(Rule("robots.txt"), request, is_robots_txt=True), request)
    except RetrievalError as error:
        is_absent = error.status is not None and error.status < 500 and not isinstance(error, TransientError)
        if is_absent or isinstance(error, RedirectError):
            return Robots("", client.options.user_agent)
        raise
    body = document.data
    assert isinstance(body, bytes)
    if len(body) > _MAX_BYTES:  # Half a rule would be another rule.
        body = body[:_MAX_BYTES].rpartition(b"\n")[0]
    return Robots(body.decode("utf-8-sig", "replace"), client.options.user_agent)
