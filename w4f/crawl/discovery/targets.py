"""Requests as a job stores them, and the keys by which it knows a page again."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from hashlib import blake2b
from urllib.parse import quote

from ...nsl import urls
from ...nsl.links import Request, RuleCall
from ...runtime.http.fetcher import Fetcher
from ...runtime.retrieval import FORM, Rule
from ..model import damaged
from ..store.records import FILE, Role, Target
from .parameters import without_ignored

# Begins a stored call of a retrieval rule: its address, name and arguments, and `true` if a page gave those. Any other
# stored request is as `Request.encode` writes it.
RULE = "RULE "
# Begins a stored sitemap.
SITEMAP_REQUEST = "SITEMAP "
_KEY_LENGTH = 200
_UNRESERVED = re.compile(r"[\w~-]", re.ASCII)
# A path that has no parameters, no escapes and no fragment, and so is spelt in only one way.
_PLAIN_PATH = re.compile(r"[\w/.~-]*", re.ASCII)
_SAFE = "!#$%&'()*+,/:;=?@[]"


def link_target(fetcher: Fetcher, kind: str, request: Request, role: Role = Role.DOWN, place: str = "[]") -> Target:
    """The page of a request whose URL is as a browser writes it."""
    if request.call:
        return _linked_call_target(fetcher, request.call)._replace(role=role, place=place)
    secrets = fetcher.secrets
    origin, credentials, rest = urls.split(request.url)
    if credentials:
        request = request._replace(url=origin + rest)
    ignored, body = fetcher.client.options.ignore_params, request.body
    if not _PLAIN_PATH.fullmatch(rest):
        rest, _, fragment = rest.partition("#")
        rest = without_ignored(rest, ignored)
        if fragment.startswith(("/", "!")) and fetcher.uses_browser(fetcher.retrieval.follows.get(kind)):
            rest += f"#{fragment}"  # A script's own address for a page.
        rest = _spelt_one_way(rest)
    if request.content_type == FORM:
        body = without_ignored(f"?{body}", ignored).removeprefix("?")
    same = secrets.hide(f"{kind} {request.method} {origin}{rest} {body}")
    stored = secrets.to_stored(storable(request.encode()))
    return Target(_key(same), kind, stored, origin.partition("://")[2], role, place)


def file_target(fetcher: Fetcher, request: Request, place: str) -> Target:
    key = file_key(fetcher.secrets.hide(request.url), fetcher.client.options.ignore_params)
    return link_target(fetcher, FILE, request, place=place)._replace(key=key)


def file_key(url: str, ignored: Sequence[str]) -> str:
    """The key of a file, from its address as a result has it: with its secrets hidden."""
    origin, _, rest = urls.split(url.partition("#")[0])
    return _key(f"{FILE} {origin}{_spelt_one_way(without_ignored(rest, ignored))}")


def url_target(fetcher: Fetcher, kind: str, url: str) -> Target:
    """The page of an address as the user typed it. That spelling is stored, to know the same start again."""
    stored = fetcher.secrets.to_stored(storable(urls.bare(url)))
    return link_target(fetcher, kind, Request(urls.normalize(url)))._replace(request=stored)


def call_target(fetcher: Fetcher, name: str, texts: dict[str, str]) -> Target:
    """The page of a retrieval rule. One that does no more than get an address is the same as a link to it."""
    rule = fetcher.retrieval.rules[name]
    url = urls.bare(rule.address(texts))
    stored = RULE + json.dumps([url, name, texts])
    if _is_like_a_link(rule) and not ("#" in url and fetcher.uses_browser(rule)):
        return link_target(fetcher, rule.kind, rule.request(texts, {}))._replace(request=stored)
    return Target(_key(stored), rule.kind, stored, urls.host(url))


def _linked_call_target(fetcher: Fetcher, call: RuleCall) -> Target:
    """A page may echo a secret, as in the address of its next page."""
    target = call_target(fetcher, call.rule, dict(call.arguments))
    hidden = {name: fetcher.secrets.to_stored(text) for name, text in call.arguments}
    url = urls.bare(fetcher.retrieval.rules[call.rule].address(hidden))
    key = _key(fetcher.secrets.hide(target.key))
    return target._replace(key=key, request=RULE + json.dumps([url, call.rule, hidden, True]))


def _is_like_a_link(rule: Rule) -> bool:
    only_waits = all(step.action in ("WAIT", "EXPECT") for step in rule.steps)
    return rule.method == "GET" and only_waits and not (rule.secrets or rule.has_header_arguments)


def asked_again(target: Target, position: int) -> Target:
    """The same request as a page of its own, since the page at this position of its series gave a used cursor."""
    return target._replace(key=_key(f"{target.key} after {position}"))


def stored_call(stored: str) -> tuple[str, dict[str, str]]:
    """The name and the arguments of a stored call of a retrieval rule."""
    with damaged("a page's request"):
        _, name, texts, *_ = json.loads(stored.removeprefix(RULE))
    return name, texts


def address(stored: str) -> str:
    """The address of a stored request, with its secrets hidden."""
    with damaged("a page's request"):
        is_list = stored.startswith((RULE, SITEMAP_REQUEST))
        url = json.loads(stored.partition(" ")[2])[0] if is_list else Request.decode(stored).url
        return str(url).replace("{env::", "{env:")


def storable(text: str) -> str:
    """SQLite cannot hold a NUL or half a surrogate pair, which an escape in a page's JSON can make."""
    return (text if text.isascii() else text.encode("utf-8", "replace").decode()).replace("\0", "%00")


def digest(text: str) -> bytes:
    return blake2b(text.encode("utf-8", "replace"), digest_size=16).digest()


def _key(text: str) -> str:
    """Left as text, the keys of one page's links lie together in the index, which keeps a large job quick."""
    return text if len(text) < _KEY_LENGTH and text.isprintable() else digest(text).hex()


def _spelt_one_way(path_and_query: str) -> str:
    """Browsers leave percent-escapes as they are written, but servers take all spellings alike."""
    text = quote(path_and_query, _SAFE, errors="replace")
    return re.sub("%([0-9a-fA-F]{2})", _unescaped, text) if "%" in text else text


def _unescaped(found: re.Match[str]) -> str:
    character = chr(int(found[1], 16))
    return character if _UNRESERVED.match(character) else found[0].upper()
