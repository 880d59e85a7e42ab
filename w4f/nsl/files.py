"""Files that a page links to, and saving them."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import Any

from .links import Request

# A saved file gets one of these endings or `.bin`, so that no site can make it a program, a page or a setting.
_ENDINGS = {
    "image/jpeg": ".jpg", "image/png": ".png", "image/gif": ".gif", "image/webp": ".webp", "image/avif": ".avif",
    "image/svg+xml": ".svg", "image/tiff": ".tiff", "audio/mpeg": ".mp3", "audio/ogg": ".ogg", "audio/wav": ".wav",
    "video/mp4": ".mp4", "video/webm": ".webm", "application/pdf": ".pdf", "application/epub+zip": ".epub",
    "application/zip": ".zip", "application/gzip": ".gz", "application/json": ".json", "application/xml": ".xml",
    "text/xml": ".xml", "text/csv": ".csv", "text/plain": ".txt",
}  # fmt: skip
_KNOWN_ENDINGS = {*_ENDINGS.values(), ".jpeg", ".docx", ".xlsx", ".pptx", ".odt", ".ods"}
_NAME_LENGTH = 32  # 128 bits, so that no page can make two addresses share a name.


@dataclass(frozen=True, slots=True)
class File:
    """The address of a file. Two are equal if their addresses are.

    `referer` is the page that it stands on, and `module` names the wrapper whose options and session fetch it.
    """

    url: str
    referer: str = field(default="", compare=False, repr=False)
    module: str = field(default="", compare=False, repr=False)

    @property
    def request(self) -> Request:
        return Request(self.url, referer=self.referer)

    def name(self, media_type: str | None = None) -> str:
        """What the file is saved as: a digest of its address, and a harmless ending by that or by its media type."""
        address = self.url.partition("#")[0]
        ending = os.path.splitext(address.partition("?")[0])[1].lower()
        if ending not in _KNOWN_ENDINGS:
            ending = _ENDINGS.get(media_type or "", ".bin")
        return sha256(address.encode(errors="replace")).hexdigest()[:_NAME_LENGTH] + ending

    def save(self, folder: str | os.PathLike[str], *, session: Any = None) -> Path:
        """Downloads the file into the folder, which is made if need be, and gives its path."""
        return self._write(folder, self._wrapper().download(self.request, session))

    async def asave(self, folder: str | os.PathLike[str], *, session: Any = None) -> Path:
        """As `save`, awaited, and in an `AsyncSession`."""
        from asyncio import to_thread

        return await to_thread(self._write, folder, await self._wrapper().adownload(self.request, session))

    def _wrapper(self) -> Any:
        # A file from `map_to` has no wrapper of its own.
        return import_module(self.module or "w4f.default_wrapper")._WRAPPER

    def _write(self, folder: str | os.PathLike[str], document: Any) -> Path:
        path = Path(folder, self.name(document.media_type))
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{os.urandom(8).hex()}.part")
        try:
            partial.write_bytes(document.data)
            return partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)

    def __str__(self) -> str:
        return self.url
