"""Pages that are JSON."""

from __future__ import annotations

import codecs
import json
import re
from typing import Any

from ...nsl.errors import ExtractionError
from ...nsl.urls import Base
from ..document import Document
from ..engines import Engine
from ..extract.jsons import decode
from ..page import FormatName, Page
from . import wrong_format

# An escaped backslash and a whole pair are matched only to be kept, in the first group.
_HALF_A_PAIR = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE)
_SURROGATE = re.compile("[\ud800-\udfff]")
# What is left of a literal or a number that the page's end has cut.
_STUMP = re.compile(r"[\w.+-]{0,5}\s*\Z")


class JsonFormat:
    name: FormatName = "json"
    accept = "application/json,*/*;q=0.8"

    def parse(self, document: Document, html: Engine, /) -> Page:
        text = _text(document)
        try:
            data = decode(text)
        except RecursionError:
            raise ExtractionError("this JSON is nested too deeply") from None
        except json.JSONDecodeError as error:
            raise _refusal(text, error) from None
        except ValueError as error:
            raise wrong_format("JSON", text, str(error).partition(";")[0]) from None
        return JsonPage(html, text, data, document)


class JsonPage(Page):
    """A page whose rules query its `data`. For tools that show a tree, it has one whose only text is the JSON."""

    __slots__ = ()
    format = "json"

    def __init__(self, html: Engine, text: str, data: Any, document: Document) -> None:
        super().__init__(html, None, None, "utf-8", document.url, document.name or "")
        del self.top, self.root
        self.markup = text
        # A query takes a string for JSON text.
        self.data = text if isinstance(data, str) else data
        self._base = Base(document.url)

    def __getattr__(self, name: str) -> Any:
        if name not in ("top", "root"):
            raise AttributeError(name)
        self.top, self.root, _ = self.dom.parse(f"<plaintext>{self.markup!s}", None)
        return getattr(self, name)


def _text(document: Document) -> str:
    """The page's text, in which half a surrogate pair has become U+FFFD, as it does in HTML."""
    data = document.data
    if isinstance(data, str):
        text = data if data.isascii() else _SURROGATE.sub("\ufffd", data)
    else:
        encoding: str = json.detect_encoding(data)
        try:
            if encoding == "utf-8" and document.encoding:
                encoding = codecs.lookup(document.encoding).name
        except LookupError:
            pass  # As for HTML, a charset that nobody knows is passed over.
        try:
            text = data.decode(encoding)
        except (UnicodeError, LookupError) as error:
            if "end of data" in str(error):
                raise ExtractionError("this JSON is cut short, in the middle of a character") from None
            fault = f'some bytes are not {encoding} (name a charset as in OPTIONS {{ encoding: "windows-1252"; }})'
            raise wrong_format("JSON", data.decode("utf-8", "replace"), fault) from None
    if "\\ud" in text or "\\uD" in text:
        return _HALF_A_PAIR.sub(lambda found: found[1] or "\ufffd", text)
    return text


def _refusal(text: str, error: json.JSONDecodeError) -> ExtractionError:
    place = f"line {error.lineno}, column {error.colno}"
    is_at_end = error.msg.startswith("Unterminated string") or _STUMP.match(text, error.pos)
    if error.msg == "Extra data":
        return wrong_format("JSON", text, f"more follows its one value, at {place}")
    if is_at_end and text.lstrip().startswith(("{", "[")):
        return ExtractionError(f"this JSON is cut short, at {place}")
    return wrong_format("JSON", text, f"{error.msg.lower()} at {place}")
