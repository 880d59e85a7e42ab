"""MHTML (RFC 2557): one page with its frames and pictures, as the parts of a MIME message."""

from __future__ import annotations

import email
import quopri
from email.errors import CloseBoundaryNotFoundDefect
from email.message import Message

from ..nsl.errors import ExtractionError
from ..runtime.document import Document


def page_of(data: bytes) -> Document:
    """The main page, with the address that it was saved from."""
    try:
        message = email.message_from_bytes(data if b"\n" in data else data.replace(b"\r", b"\n"))
        parts = list(message.walk())
        page = next((part for part in _root(message).walk() if "html" in part.get_content_type()), None)
    except RecursionError:
        raise ExtractionError("the parts of this MHTML file are nested too deeply") from None
    if page is None:
        raise ExtractionError("this is not an MHTML file with an HTML page in it")
    is_cut = any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in message.defects)
    body = _content(page)
    if page.defects or (is_cut and page is parts[-1]):
        raise ExtractionError("this MHTML file is damaged or cut short, and holds only a part of its page")
    location = page.get("Content-Location") or message.get("Snapshot-Content-Location") or ""
    url = "".join(str(location).split())  # A long header is folded.
    is_web_address = url.lower().startswith(("http://", "https://"))
    return Document(body, url if is_web_address else None, page.get_content_charset(), None, page.get_content_type())


def _content(part: Message) -> bytes:
    """A part's bytes. White space at the end of a line is not content in a header, nor in quoted-printable."""
    coding = str(part.get("Content-Transfer-Encoding", "")).strip().lower()
    del part["Content-Transfer-Encoding"]
    if coding == "base64":
        part["Content-Transfer-Encoding"] = coding
    content = part.get_payload(decode=True)
    assert isinstance(content, bytes)
    if coding == "quoted-printable":
        return quopri.decodestring(b"\n".join(line.rstrip(b" \t") for line in content.splitlines()))
    return content


def _root(message: Message) -> Message:
    """The part that the parameter `start` names, else the first."""
    if not message.is_multipart():
        return message
    parts = [part for part in message.get_payload() if isinstance(part, Message)]
    start = str(message.get_param("start", "")).strip("<>")
    named = [part for part in parts if start and str(part.get("Content-ID", "")).strip("<> ") == start]
    return next(iter(named + parts), message)
