"""A download on its way to the disk, which can go on where it was broken off."""

from __future__ import annotations

import gzip
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ...nsl.errors import RetrievalError
from ...runtime.document import served
from ...runtime.http.actions import Response
from ...runtime.http.errors import TransientError

_PARTIAL_CONTENT = 206
_CONTENT_RANGE = re.compile(r"bytes (\d{1,20})-\d+/(\d{1,20})")
_PIECE = 2**16


class PartialFile:
    """The `Sink` of one file. Its bytes gather in the hidden file at `path`, beside which the server's validator lies.

    Only the validator tells that the rest belongs to the same file, so without one a download begins anew. `size` is
    how many bytes have come, and `total` how many the server has, if it has said so in an answer to a `Range`.
    """

    def __init__(self, path: Path, url: str, max_mb: float) -> None:
        self._path = path
        self._validator_path = path.with_suffix(".validator")
        self._url = url
        self._max_mb = max_mb
        self._validator = ""
        self._is_zipped = False
        self.size = 0
        self.total: int | None = None
        self.is_streamed = False

    def load(self) -> None:
        """Takes up what an earlier run has left."""
        with self._on_disk():
            if self._path.exists() and self._validator_path.exists():
                self._validator = self._validator_path.read_text("latin-1")
                self.size = self._path.stat().st_size

    def headers(self) -> dict[str, str]:
        headers = {"accept": "*/*", "accept-encoding": "identity"}
        if self.size and self._validator:
            headers |= {"range": f"bytes={self.size}-", "if-range": self._validator}
        return headers

    def begin(self, response: Response) -> bool:
        """An HTML page is left to the caller, since it may be a login or an error in the file's place."""
        content_type = response.content_type
        if response.status == _PARTIAL_CONTENT:
            self._go_on(response)
        elif served(b"", None, content_type).media_type == "text/html":
            self.is_streamed = False
            return False
        else:
            self._start(response)
        self.is_streamed = True
        return True

    def write(self, piece: bytes) -> None:
        self._require_room(self.size + len(piece))
        with self._on_disk(), self._path.open("ab") as file:
            self._require_own(file.tell())
            file.write(piece)
        self.size += len(piece)

    def save(self, path: Path) -> None:
        """Gives the whole file its name."""
        with self._on_disk():
            self._require_own(self._path.stat().st_size)
            # For a .gz file, some servers name the file's own packing as the answer's.
            if self._is_zipped and path.suffix != ".gz":
                self._unzip()
            with self._path.open("ab") as file:
                os.fsync(file.fileno())
            self._validator_path.unlink(missing_ok=True)
            self._path.replace(path)

    def discard(self) -> None:
        self.size, self.total, self._validator, self._is_zipped = 0, None, "", False
        with self._on_disk():
            self._validator_path.unlink(missing_ok=True)
            self._path.unlink(missing_ok=True)

    def _start(self, response: Response) -> None:
        self.discard()
        length = _first(response, "content-length")
        self._require_room(int(length) if length.isdecimal() else 0)
        coding = _first(response, "content-encoding").lower().removeprefix("x-")
        if coding in ("br", "zstd", "deflate") or "," in coding:
            raise RetrievalError(f"{self._url}: the file is packed with {coding}, which was not asked for", self._url)
        self._is_zipped = coding == "gzip"
        # What a server packs as it sends may come out otherwise the next time.
        self._validator = "" if self._is_zipped else _validator(response)
        with self._on_disk():
            self._path.touch()
            self._validator_path.write_text(self._validator, "latin-1")

    def _go_on(self, response: Response) -> None:
        part = _CONTENT_RANGE.fullmatch(_first(response, "content-range"))
        is_same_file = _validator(response) in ("", self._validator) and not _first(response, "content-encoding")
        if not (part and int(part[1]) == self.size and is_same_file):
            self.discard()
            raise TransientError(f"{self._url}: the server sent another part of the file than was asked for", self._url)
        self.total = int(part[2])
        self._require_room(self.total)

    def _unzip(self) -> None:
        unzipped = self._path.with_suffix(".unzipped")
        try:
            with closing(gzip.open(self._path)) as packed, unzipped.open("wb") as file:
                while piece := packed.read(_PIECE):
                    self._require_room(file.tell() + len(piece))
                    file.write(piece)
            unzipped.replace(self._path)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            self.discard()
            raise RetrievalError(f"{self._url}: the answer is not whole gzip data: {error}", self._url) from None
        finally:
            unzipped.unlink(missing_ok=True)

    def _require_own(self, size_on_disk: int) -> None:
        if size_on_disk != self.size:
            self.discard()
            raise TransientError(f"{self._url}: another job is saving it in the same folder", self._url)

    def _require_room(self, size: int) -> None:
        if size > self._max_mb * 2**20:
            self.discard()
            limit = f"the limit of {self._max_mb:g} MB (the option max_file_mb sets it)"
            raise RetrievalError(f"{self._url}: the file is larger than {limit}", self._url)

    @contextmanager
    def _on_disk(self) -> Iterator[None]:
        try:
            yield
        except RetrievalError:  # It is an OSError too.
            raise
        except OSError as error:
            message = f"{self._url}: it cannot be saved in {self._path.parent}: {error.strerror}"
            raise RetrievalError(message, self._url) from None


def _first(response: Response, header: str) -> str:
    return (response.first(header) or "").strip()


def _validator(response: Response) -> str:
    """A weak ETag says only that two files mean the same, and not that they have the same bytes."""
    etag = _first(response, "etag")
    if etag:
        return "" if etag.startswith("W/") else etag
    return _first(response, "last-modified")
