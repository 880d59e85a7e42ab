"""The pages that are open in the studio."""

from __future__ import annotations

import re
import secrets
from contextlib import suppress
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

__all__ = ["Sample", "Samples", "Tree"]

MAX_OPEN = 100
_XML_TYPE = re.compile(r"(?!application/xhtml)\w+/(?:.*\+)?xml")
_XML_FILE = re.compile(r".*\.(?:xml|rss|atom)(?:\.gz)?", re.IGNORECASE)


@dataclass
class Sample:
    """`file` is its name in the folder, if it was opened from there."""

    document: Document
    file: str | None = None
    last: Tree | None = None

    def tree(self, wrapper: Wrapper, kind_name: str | None = None) -> Tree:
        """The page's tree, in the format that this kind reads. Without a kind, in the format that the page has."""
        page_format = wrapper.kinds[kind_name].format if kind_name else self._own_format
        own = wrapper.options
        options = repr((own.encoding, own.drop, own.ignore, page_format and page_format.name))
        if self.last is None or self.last.options != options:
            self.last = tree_of(self._page(wrapper, page_format), self.document, options)
        return self.last

    def _page(self, wrapper: Wrapper, page_format: PageFormat | None) -> Page:
        if page_format:
            with suppress(ExtractionError):  # It may be a page of another kind.
                return wrapper.open(self.document, kind=replace(wrapper.default, format=page_format))
        return wrapper.open_html(self.document, tidy=True)

    @cached_property
    def _own_format(self) -> PageFormat | None:
        document = self.document
        if is_json(document):
            return JsonFormat()
        is_declared = _XML_TYPE.fullmatch(document.media_type or "") or _XML_FILE.fullmatch(document.name or "")
        return XmlFormat() if is_declared or document.data[:5] in ("<?xml", b"<?xml") else None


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
