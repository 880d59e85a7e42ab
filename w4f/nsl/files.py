"""Files that a page links to, and saving them."""

from __future__ import annotations

import os
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import Any, Self

from .links import Request
from .validation import address, core_schema, is_named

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


class File(str):
    """The address of a file, as a `str` that can be saved.

    `referer` is the page that it stands on, and `module` names the wrapper whose options and session fetch it.
    """

    __slots__ = ("module", "referer")
    module: str
    referer: str

    def __new__(cls, url: str, referer: str = "", module: str = "") -> Self:
        file = str.__new__(cls, url)
        file.referer, file.module = referer, module
        return file

    @property
    def url(self) -> str:
        return str(self)

    @property
    def request(self) -> Request:
        return Request(self.url, referer=self.referer)

    def name(self, media_type: str | None = None) -> str:
        """What the file is saved as: a digest of its address, and a harmless ending by that or by its media type."""
        url = self.url.partition("#")[0]
        ending = os.path.splitext(url.partition("?")[0])[1].lower()
        if ending not in _KNOWN_ENDINGS:
            ending = _ENDINGS.get(media_type or "", ".bin")
        return sha256(url.encode(errors="replace")).hexdigest()[:_NAME_LENGTH] + ending

    def save(self, folder: str | os.PathLike[str], *, session: Any = None) -> Path:
        """Downloads the file into the folder, which is made if need be, and gives its path."""
        return self._write(folder, self._wrapper().download(self.request, session))

    async def asave(self, folder: str | os.PathLike[str], *, session: Any = None) -> Path:
        """As `save`, awaited, and in an `AsyncSession`."""
        from asyncio import to_thread

        return await to_thread(self._write, folder, await self._wrapper().adownload(self.request, session))

    def _wrapper(self) -> Any:
        # A file that was made of text takes the wrapper of its package, if it is in one.
        package = __name__.rpartition("._w4f.")[0]
        return import_module(self.module or package or "w4f.default_wrapper")._WRAPPER

    def _write(self, folder: str | os.PathLike[str], document: Any) -> Path:
        path = Path(folder, self.name(document.media_type))
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{os.urandom(8).hex()}.part")
        try:
            partial.write_bytes(document.data)
            return partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)

    @classmethod
    def validate(cls, value: Any) -> Self:
        """A `File` of any wrapper, or an address, as one of this class."""
        return cls(value, value.referer, value.module) if is_named(type(value), "File") else cls(address(value))

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        return core_schema(cls.validate)

    def __repr__(self) -> str:
        return f"File({self.url!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return File, (self.url, self.referer, self.module)
