"""Sitemaps as pages of a job. Each one's links are the pages, or the further sitemaps, that it names."""

from __future__ import annotations

import json
import re
from typing import NamedTuple

from ...nsl import urls
from ...nsl.errors import ExtractionError, RetrievalError
from ...nsl.links import Request
from ...runtime.document import Document, too_large
from ...runtime.http.actions import Steps
from ...runtime.http.fetcher import Fetcher
from ...runtime.http.validators import Revalidation
from ..model import JobError, damaged
from ..store.records import SITEMAP, Target
from .sitemap_files import MAX_BYTES, TOO_LARGE, read_sitemap
from .targets import SITEMAP_REQUEST, link_target, storable


class SitemapRequest(NamedTuple):
    """A sitemap's address, the kind of the pages that it names, and the regex that picks among those."""

    url: str
    kind: str
    match: str | None

    @classmethod
    def decode(cls, stored: str) -> SitemapRequest:
        with damaged("a sitemap's request"):
            return cls(*json.loads(stored.removeprefix(SITEMAP_REQUEST)))


def sitemap_start(fetcher: Fetcher, url: str, kind: str, match: str | None) -> Target:
    """The sitemap at an address that the user gave. A site's own address stands for its robots.txt."""
    try:
        re.compile(match or "")
    except (re.error, OverflowError, RecursionError) as error:
        raise JobError(f"the pattern {match!r} for the sitemap's addresses is no regex: {error}") from None
    origin, _, rest = urls.split(url := urls.normalize(urls.bare(url)))
    return _target(fetcher, SitemapRequest(f"{origin}/robots.txt" if rest == "/" else url, kind, match or None))


def fetch_sitemap(fetcher: Fetcher, stored: str, revalidation: Revalidation) -> Steps[Document]:
    url = SitemapRequest.decode(stored).url
    request = Request(fetcher.secrets.from_stored(url, url))
    try:
        return (yield from fetcher.download(request, max_bytes=MAX_BYTES, revalidation=revalidation))
    except RetrievalError as error:
        error.args = (str(error).replace(too_large(MAX_BYTES), TOO_LARGE),)
        raise


def sitemap_links(fetcher: Fetcher, stored: str, document: Document) -> tuple[list[Target], str | None]:
    """What a sitemap leads to, and a note if that is less than the user may expect."""
    request, base = SitemapRequest.decode(stored), document.url or ""
    data = document.data.encode() if isinstance(document.data, str) else document.data
    try:
        sitemap = read_sitemap(data, is_robots_txt=request.url.partition("?")[0].endswith("/robots.txt"))
    except ExtractionError as error:
        raise ExtractionError(f"{request.url}: {error}") from None
    pattern = re.compile(request.match or "")
    links, strays = [], sitemap.strays
    for address, lastmod in sitemap.entries:
        url = urls.resolve(address, base) if address else None
        if url is None or not urls.origin(url):
            strays += 1
        elif sitemap.is_index:
            # An index's lastmod is often stale, so each of its sitemaps is asked for on every pass.
            links.append(_target(fetcher, request._replace(url=urls.bare(url))))
        elif pattern.search(url) or pattern.search(address):
            target = link_target(fetcher, request.kind, Request(url))
            links.append(target._replace(lastmod=lastmod and storable(lastmod)))
    if strays:
        return links, f"the sitemap {request.url} has entries that are no web address: {strays:,}"
    return links, None if sitemap.entries else f"the sitemap {request.url} is empty"


def _target(fetcher: Fetcher, request: SitemapRequest) -> Target:
    stored = request._replace(url=fetcher.secrets.to_stored(storable(request.url)))
    return link_target(fetcher, SITEMAP, Request(request.url))._replace(request=SITEMAP_REQUEST + json.dumps(stored))
