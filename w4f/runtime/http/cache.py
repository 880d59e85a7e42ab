"""A folder of fetched pages, so that writing a spec asks the site once.

Each page is one file, which appears whole or not at all, so any number of processes may share the folder. Its first
line gives the format's version. The rest is packed with zlib: a line of JSON that tells where secrets were cut out,
a line of JSON with the page's address, type and time, and its body.
"""

from __future__ import annotations

import html
import json
import os
import re
import zlib
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache, partial
from hashlib import scrypt, sha256
from pathlib import Path
from tempfile import NamedTemporaryFile

from ...nsl.errors import RetrievalError
from ...nsl.mapping import warn
from ..document import BrowserSteps, Document
from ..retrieval import Rule, filled
from .actions import RunBlocking, Steps, Visit
from .client import Client
from .privacy import spellings

_FORMAT = 1
_FIRST_LINE = re.compile(rb"w4f page cache (\d{1,9})\n")


def cached(folder: Path, visit: Visit, login: Rule | None, client: Client, steps: Steps[Document]) -> Steps[Document]:
    """The visit's page from the folder, or else from `steps`."""
    entry = CacheEntry(folder, _description(visit, login, client), client.secrets.values(visit.request.url))
    document: Document | None = yield RunBlocking(entry.read)
    if document is None:
        document = yield from steps
        yield RunBlocking(partial(entry.write, document))
    return document


def _description(visit: Visit, login: Rule | None, client: Client) -> str:
    """All that decides what a visit brings. The names of its rule and kind do not, so specs share their pages."""
    request, rule, options = visit.request, visit.rule, client.options
    environment = client.secrets.environment
    in_browser = options.browser or rule.needs_browser
    return json.dumps(
        [
            request._replace(url=request.url if in_browser else request.url.partition("#")[0], referer=""),
            [visit.accept, options.user_agent, filled(rule.headers, visit.texts, environment)],
            [(str(step), step.limit, filled(step.values, visit.texts, environment)) for step in rule.steps],
            in_browser and [visit.browser_steps],
            # As it is written, since a user's name need not be a secret.
            login and repr([login.url, login.params, login.basic, [step.values for step in login.steps]]),
        ]
    )


class CacheEntry:
    """The place of one page. `request` describes what is asked for, and `secrets` are those that it is asked with."""

    def __init__(self, folder: Path, request: str, secrets: Sequence[str]) -> None:
        self._folder = folder
        self._request = request
        self._secrets = tuple(secrets)
        written = (each for secret in secrets for each in [*spellings(secret), html.escape(secret), _escaped(secret)])
        self._spellings = [*dict.fromkeys(each.encode(errors="replace") for each in written if each)]

    def read(self) -> Document | None:
        """The page, unless it is missing or damaged."""
        path = self._path()
        try:
            content = path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise RetrievalError(f"the cache {self._folder} cannot be read: {error.strerror}") from None
        if not (first := _FIRST_LINE.match(content)):
            return None
        if int(first[1]) > _FORMAT:
            advice = "upgrade w4f, or choose another folder"
            raise RetrievalError(f"{path} has format {int(first[1])}, and this release reads up to {_FORMAT}; {advice}")
        try:
            return _decoded(self._with_secrets(zlib.decompress(content[first.end() :])))
        except (zlib.error, ValueError, TypeError, LookupError):
            return None

    def write(self, document: Document) -> None:
        """A page that cannot be kept is still good, so that is only a warning."""
        content = b"w4f page cache %d\n" % _FORMAT + zlib.compress(self._without_secrets(_encoded(document)))
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            # It is made readable by its owner only.
            with NamedTemporaryFile(dir=self._folder, prefix=".", suffix=".part", delete=False) as file:
                try:
                    file.write(content)
                    file.close()
                    os.replace(file.name, self._path())
                finally:
                    Path(file.name).unlink(missing_ok=True)
        except OSError as error:
            warn(f"the cache {self._folder} cannot be written: {error.strerror}")

    def _path(self) -> Path:
        account = _account(self._secrets) if self._secrets else b""
        return self._folder / f"{sha256(account + self._request.encode(errors='replace')).hexdigest()}.page"

    def _without_secrets(self, content: bytes) -> bytes:
        """Each cut is the length of the piece before a secret, and the number of the secret's spelling."""
        parts = [content]
        if self._spellings:
            longest_first = sorted(self._spellings, key=len, reverse=True)
            parts = re.split(b"(%s)" % b"|".join(map(re.escape, longest_first)), content)
        pieces, secrets = parts[::2], parts[1::2]
        cuts = [(len(piece), self._spellings.index(secret)) for piece, secret in zip(pieces, secrets, strict=False)]
        return json.dumps(cuts).encode() + b"\n" + b"".join(pieces)

    def _with_secrets(self, stored: bytes) -> bytes:
        cuts, _, rest = stored.partition(b"\n")
        parts, at = [], 0
        for length, spelling in json.loads(cuts):
            parts += [rest[at : at + length], self._spellings[spelling]]
            at += length
        return b"".join([*parts, rest[at:]])


@lru_cache(maxsize=8)
def _account(secrets: tuple[str, ...]) -> bytes:
    """Tells one user's pages from another's. It is slow to work out, so a file's name is no quick test of a guess."""
    return scrypt(json.dumps(secrets).encode(), salt=b"w4f page cache", n=2**14, r=8, p=1)


def _escaped(text: str) -> str:
    return json.dumps(text)[1:-1]


def _encoded(document: Document) -> bytes:
    data = document.data
    facts = {
        "url": document.url,
        "encoding": document.encoding,
        "media_type": document.media_type,
        "fetched_at": document.fetched_at and document.fetched_at.isoformat(),
        "browser_steps": document.browser_steps,
        "is_text": isinstance(data, str),
    }
    body = data.encode(errors="surrogatepass") if isinstance(data, str) else data
    return json.dumps(facts).encode() + b"\n" + body


def _decoded(content: bytes) -> Document:
    line, _, body = content.partition(b"\n")
    facts = json.loads(line)
    return Document(
        body.decode(errors="surrogatepass") if facts["is_text"] else body,
        facts["url"],
        facts["encoding"],
        media_type=facts["media_type"],
        fetched_at=facts["fetched_at"] and datetime.fromisoformat(facts["fetched_at"]),
        browser_steps=facts["browser_steps"] and BrowserSteps(*facts["browser_steps"]),
    )
