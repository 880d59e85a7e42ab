"""HAR: the requests and responses that a browser's developer tools recorded, as JSON."""

from __future__ import annotations

import base64
import json
from typing import Any

from ..nsl.errors import ExtractionError
from ..runtime.document import recorded_time, served
from ..runtime.extractor import Takes
from .entries import PAGE_STATUSES, Entry, Failed, is_page

_NOT_MODIFIED = 304
# Firefox keeps this much of a response. Below it, `size` also differs from the text's because of charsets.
_KEPT_BYTES = 2**20


def pages_of(data: bytes, name: str, *, takes: Takes) -> list[Entry]:
    """The pages in the order in which they were fetched. `name` is what errors call the file."""
    try:
        entries = json.loads(data)["log"]["entries"]
        found = [page for entry in entries if (page := _page(entry, name, takes))]
    except json.JSONDecodeError as error:
        raise ExtractionError(f"this is not a whole HAR file: {error}") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ExtractionError("this is not a HAR file, whose log has entries with a request and a response") from None
    if not found:
        raise ExtractionError("this HAR file holds no page; reload the page while the browser records")
    return found


def _page(entry: dict[str, Any], name: str, takes: Takes) -> Entry | None:
    response, url = entry.get("response") or {}, str(entry["request"]["url"])
    content = response.get("content") or {}
    text = content.get("text")
    # For a page that was not modified, the browser records the copy in its cache.
    if response.get("status") not in PAGE_STATUSES and not (response.get("status") == _NOT_MODIFIED and text):
        return None
    types = [each["value"] for each in response.get("headers") or () if each["name"].lower() == "content-type"]
    content_type = ", ".join([content.get("mimeType") or "", *types])
    page = served(b"", url, content_type, recorded_time(entry.get("startedDateTime")))._replace(name=url)
    if not is_page(page, takes=takes) or entry["request"].get("method") in ("HEAD", "OPTIONS"):
        return None
    if not text:
        return Failed(url, f"{url}: {name} was saved without the content of this page")
    if content.get("encoding") == "base64":
        try:
            body = base64.b64decode(text)
        except ValueError:
            return Failed(url, f"{url}: {name} holds this page as base64 that is damaged")
        page = page._replace(data=body)
    else:
        body = text.encode(errors="replace")
        page = page._replace(data=text, encoding=None)  # The browser has decoded it.
    if (content.get("size") or 0) > max(_KEPT_BYTES, len(body) + len("\ufeff".encode())):
        return Failed(url, f"{url}: {name} holds only a part of this page")
    return page
