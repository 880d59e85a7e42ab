"""The ways in which a connection fails, in the same words whichever library made it."""

from __future__ import annotations

from ....nsl.errors import RetrievalError
from ..actions import Send
from ..errors import TransientError


class ProxyDown(TransientError):
    """The proxy itself cannot be connected to."""

    unreachable = True


class ProxyRefusal(RetrievalError):
    """The proxy does not open the way to the site, so the request was not sent."""


def timed_out(action: Send, *, connected: bool) -> TransientError:
    url = action.request.url
    failure = TransientError(f"{url}: no answer within the timeout of {action.timeout:g} seconds", url)
    failure.unreachable = not connected
    return failure


def not_connected(action: Send, error: Exception) -> RetrievalError:
    url, cause = action.request.url, _cause(error)
    message = f"{url}: cannot connect{' through the proxy' if action.proxy else ''}: {cause}"
    if "CERTIFICATE" in cause.upper():
        return RetrievalError(message, url)
    failure = TransientError(message, url)
    failure.unreachable = True
    return failure


def broke_off(action: Send, error: Exception) -> TransientError:
    url = action.request.url
    return TransientError(f"{url}: the answer broke off: {_cause(error)}", url)


def _cause(error: BaseException) -> str:
    """What the system said, which a library may have wrapped in an error without words."""
    below = error.__cause__ or error.__context__
    if below is not None and str(error) in ("", "All connection attempts failed"):
        return _cause(below)
    return str(error) or type(error).__name__
