"""The pages that are open in the studio."""

from __future__ import annotations

import re
import secrets
from dataclasses import dataclass, replace
from functools import cached_property

from ..learn.pages.opening import is_json
from ..nsl.errors import ExtractionError
from ..runtime.document import Document
from ..runtime.formats import PageFormat
from ..runtime.formats.json_pages import JsonFormat
from ..runtime.formats.xml_pages import XmlFormat
from ..runtime.page import Page
from ..runtime.wrapper import Wrapper
from .errors import Refusal
from .trees import Tree, tree_of

MAX_OPEN = 100
# The end of a media type or of a file's name.
_DECLARED_FORMAT = re.compile(r"[/+.](json|xml|rss|atom)(?:\.gz)?\Z", re.IGNORECASE)
_XML_START = re.compile(r"\W*\?xml")
_HTML_ROOT = re.compile(r"(?:[^<]|<[?!])*<html", re.IGNORECASE)
_START_LENGTH = 1024


@dataclass
class Sample:
    """`file` is its name in the folder, if it was opened from there.

    `fault` says why a page that should be JSON or XML is shown as HTML.
    """

    document: Document
    file: str | None = None
    last: Tree | None = None
    fault: str | None = None

    def tree(self, wrapper: Wrapper, kind_name: str | None = None) -> Tree:
        """The page's tree, in the format that this kind reads. Without a kind, in the format that the page has."""
        page_format = wrapper.kinds[kind_name].format if kind_name else self._own_format
        own = wrapper.options
        options = repr((own.encoding, own.drop, own.ignore, page_format and page_format.name))
        if self.last is None or self.last.options != options:
            self.last = tree_of(self._page(wrapper, page_format), self.document, options)
        return self.last

    def _page(self, wrapper: Wrapper, page_format: PageFormat | None) -> Page:
        self.fault = None
        if page_format:
            try:
                return wrapper.open(self.document, kind=replace(wrapper.default, format=page_format))
            except ExtractionError as error:  # It may be a page of another kind.
                self.fault = str(error)
        return wrapper.open_html(self.document, tidy=True)

    @cached_property
    def _own_format(self) -> PageFormat | None:
        """JSON or XML, if the page begins as that or is called so. XHTML is HTML."""
        document = self.document
        start = document.data[:_START_LENGTH]
        text = start if isinstance(start, str) else start.decode("ascii", "ignore")
        if _HTML_ROOT.match(text) and not is_json(document):
            return None
        declared = _DECLARED_FORMAT.search(document.media_type or document.name or "")
        if is_json(document) or (declared and declared[1].lower() == "json"):
            return JsonFormat()
        return XmlFormat() if declared or _XML_START.match(text) else None


class Samples:
    def __init__(self) -> None:
        self._open: dict[str, Sample] = {}

    def add(self, sample: Sample) -> str:
        key = secrets.token_urlsafe(12)
        self._open[key] = sample
        for old in list(self._open)[:-MAX_OPEN]:
            self.close(old)
        return key

    def copy(self, key: str) -> str:
        """Opens the same page again, under a key of its own."""
        return self.add(replace(self[key]))

    def close(self, key: str) -> None:
        self._open.pop(key, None)

    def __contains__(self, key: str) -> bool:
        return key in self._open

    def __getitem__(self, key: str) -> Sample:
        if key not in self._open:
            raise Refusal("this page is no longer open; open it again", 404)
        return self._open[key]
