"""Gets the markup of each input: from the disk, from an archive or from the web."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from ..archives.entries import Entry, Failed
from ..archives.unpacking import largest_file, unpacked
from ..database import is_address
from ..nsl import urls
from ..nsl.errors import RetrievalError
from ..nsl.links import Request
from ..runtime.document import Document
from ..runtime.session import Session
from ..runtime.wrapper import Kind, Wrapper
from .inputs import STDIN, Archive, Input, Item, RetrievalCall, Stopped, StoredPages, expand, is_url, unreadable

if TYPE_CHECKING:
    from ..archives.revisits import Originals
    from ..archives.warc import Warc


def pages(
    wrapper: Wrapper,
    inputs: Iterable[Input],
    url: str | None = None,
    kind: Kind | None = None,
    cache: Input | None = None,
) -> Iterator[Entry]:
    """Each page that `w4fc run` would read, for `Wrapper.open`. One that was fetched has a `url` and no `name`."""
    with closing(Reader(wrapper, kind or wrapper.default, url, cache=cache)) as reader:
        for item in expand(inputs, reader.limit, reader.takes):
            yield from reader.read(item)


class Reader:
    """`url` is the address of pages that have none of their own. Paths, and the `cache`, are relative to `folder`."""

    def __init__(
        self, wrapper: Wrapper, kind: Kind, url: str | None, folder: str = "", cache: Input | None = None
    ) -> None:
        self._wrapper = wrapper
        self._kind = kind
        self._url = url
        self._folder = folder
        self._session = Session(cache=None if cache is None else os.path.join(folder, cache))
        self.limit = wrapper.options.max_page_bytes
        self.takes = kind.takes
        # For the WARC file that was opened last, since a worker gets several ranges of it.
        self._originals: dict[str, Originals] = {}

    def close(self) -> None:
        self._session.close()
        self._forget_originals()

    def _forget_originals(self) -> None:
        while self._originals:
            self._originals.popitem()[1].close()

    def read(self, item: Item) -> Iterable[Entry]:
        if isinstance(item, str):
            return [self._fetched(item)] if is_url(item) else self._file(item)
        if isinstance(item, Archive):
            return self._archived(item)
        if isinstance(item, StoredPages):
            from .jobs import job_pages

            place = item.path if is_address(item.path) else os.path.join(self._folder, item.path)
            return job_pages(place, self._kind.schema.name)
        if isinstance(item, RetrievalCall):
            return [self._called(item)]
        if isinstance(item, Document) and item.name == STDIN:
            return unpacked(item._replace(url=self._url), takes=self.takes)
        return [item]

    def fetches_in_turn(self, workers: int) -> bool:
        """Whether workers must not fetch for themselves: they would break the spec's pace, or need its secrets."""
        wrapper, options = self._wrapper, self._wrapper.options
        has_secrets = wrapper.login or any(rule.secrets for rule in wrapper.follows.values())
        return bool(options.delay or has_secrets) or (options.concurrency or workers) < workers

    @contextmanager
    def archive(self, path: str) -> Iterator[Warc]:
        from ..archives.revisits import Originals
        from ..archives.warc import Warc

        if path not in self._originals:
            self._forget_originals()
            self._originals[path] = Originals()
        with open(os.path.join(self._folder, path), "rb") as file:
            yield Warc(file, path, self.limit, self._originals[path], takes=self.takes)

    def _archived(self, item: Archive) -> Iterator[Entry]:
        try:
            with self.archive(item.path) as warc:
                yield from warc.pages(item.start, warc.size if item.end is None else item.end)
        except OSError as error:
            yield unreadable(item.path, error)

    def _file(self, path: str) -> list[Entry]:
        limit = largest_file(path, self.limit)
        try:
            place = os.path.join(self._folder, path) if self._folder else path
            data = _unzipped(place, limit) if path[-3:].lower() == ".gz" else _contents(place, limit)
        except OSError as error:
            return [unreadable(path, error)]
        if data.startswith(b"WARC/"):
            return [Failed(path, f"{path}: this is a WARC archive, so its name must end in .warc or .warc.gz")]
        return unpacked(Document(data, self._url, None, path), takes=self.takes)

    def _fetched(self, url: str) -> Entry:
        try:
            return self._wrapper.get(Request(url), self._session, self._kind.schema.name)
        except RetrievalError as error:
            return _failed(urls.bare(url), error)

    def _called(self, call: RetrievalCall) -> Entry:
        try:
            return self._wrapper.retrieve(call.rule, call.arguments, self._session)
        except RetrievalError as error:
            return _failed(error.url or call.rule, error)


def _failed(url: str, error: RetrievalError) -> Failed:
    from ..runtime.http.errors import LoginError

    if isinstance(error, LoginError):
        raise Stopped(str(error)) from None
    return Failed(url, str(error) if url in str(error) else f"{url}: {error}")


def _contents(path: str, limit: int) -> bytes:
    """A file's bytes, or just over `limit` of them. A file object would add a third to the time that this takes."""
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
    try:
        size = os.fstat(descriptor).st_size
        data = os.read(descriptor, size) if 0 < size <= limit else b""
        if data and len(data) == size:
            return data
        with open(descriptor, "rb", closefd=False) as file:  # A pipe has no size.
            return data + file.read(limit + 1 - len(data))
    finally:
        os.close(descriptor)


def _unzipped(path: str, limit: int) -> bytes:
    import gzip
    import zlib

    try:
        with gzip.open(path) as content:
            data = content.read(limit + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise OSError(f"this is not a whole gzip file: {error}") from None
    if data[257:262] == b"ustar":
        raise OSError("this is a tar archive; unpack it, and name the folder")
    return data
