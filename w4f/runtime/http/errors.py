"""The ways in which a fetch fails."""

from __future__ import annotations

import time
from http import HTTPStatus

from ...nsl.errors import RetrievalError
from ..document import Document
from ..retrieval import RetrievalStep

# What servers answer to one whose login has run out. 419 is Laravel's and 440 is IIS's.
LOGGED_OUT = (401, 403, 419, 440)
NO_CONTENT = (204, 205)
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


class TransientError(RetrievalError):
    """A failure that may be over at the next try.

    `retry_after` is the pause that the server asks for, in seconds. `posted` tells that a POST may have been acted on.
    """

    retry_after: float | None = None
    unreachable = False
    posted = False


class RedirectError(RetrievalError):
    """Redirects lead to no page: there are too many, or one goes to no web address."""


class Refused(RetrievalError):
    """A crawl may not fetch this address."""


class LoginError(RetrievalError):
    """The login itself failed, so no page behind it can be had."""


class NodeNotFound(RetrievalError):
    """A step did not find its node in `document`."""

    document: Document | None = None

    @classmethod
    def of(cls, step: RetrievalStep, document: Document, when: str = "") -> NodeNotFound:
        error = cls(f"{document.url}: {step} finds nothing{when}", document.url)
        error.document = document
        return error


class FetchStopped(Exception):
    """The session was closed, or the crawl paused, while a request waited."""


def status_error(url: str, status: int, retry_after: str | None = None) -> RetrievalError:
    """The error for a response that is not a page."""
    message = f"{url}: the server answered {status} {_PHRASES.get(status, '')}".rstrip()
    if status not in (408, 429) and (status < 500 or status in (501, 505)):
        return RetrievalError(message, url, status)
    error = TransientError(message, url, status)
    error.retry_after = _seconds(retry_after or "")
    return error


def _seconds(retry_after: str) -> float | None:
    from email.utils import mktime_tz, parsedate_tz

    if retry_after.isascii() and retry_after.replace(".", "", 1).isdecimal():
        return float(retry_after)
    try:
        moment = parsedate_tz(retry_after)
        return max(0, mktime_tz(moment) - time.time()) if moment else None
    except (ValueError, OverflowError):
        return None
