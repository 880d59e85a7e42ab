"""HTTP. The client is imported at the first request, so a wrapper that only parses does not need it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Self

from ..nsl.errors import RetrievalError
from ..nsl.links import Request
from .options import Options
from .source import Markup, charset, too_large


class Session:
    """Cookies and open connections, shared by the requests that are given this session."""

    def __init__(self) -> None:
        self._client: Any = None

    def close(self) -> None:
        if self._client is not None:
            self._client.close()
            self._client = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _send(self, request: Request, headers: Mapping[str, str], options: Options) -> Markup:
        import httpx2

        url = request.url
        if not url.lower().startswith(("http://", "https://")):
            cause = "only http and https are fetched" if ":" in url else "it is relative; give the page's url"
            raise RetrievalError(f"cannot fetch {url!r}: {cause}", url)
        if self._client is None:
            self._client = httpx2.Client(follow_redirects=True)
        sent = httpx2.Headers({"User-Agent": options.user_agent}, encoding="utf-8")
        if request.method == "POST":
            sent["Content-Type"] = request.content_type
        sent.update(httpx2.Headers(headers, encoding="utf-8"))
        content = request.body.encode("latin-1", "replace") if request.method == "POST" else None
        try:
            with self._client.stream(
                request.method, url, headers=sent, content=content, timeout=options.timeout
            ) as response:
                if not response.is_success:
                    status = f"{response.status_code} {httpx2.codes.get_reason_phrase(response.status_code)}".strip()
                    raise RetrievalError(f"{response.url}: the server answered {status}", url, response.status_code)
                body = bytearray()
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > options.max_page_bytes:
                        raise RetrievalError(f"{url}: {too_large(options.max_page_bytes)}", url)
        except httpx2.TimeoutException:
            raise RetrievalError(f"{url}: no answer within the timeout of {options.timeout:g} seconds", url) from None
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
            raise RetrievalError(f"{url}: {error or type(error).__name__}", url) from None
        return Markup(bytes(body), str(response.url), charset(response.headers.get("content-type")))
