"""The studio's folder. Every path that it reads or writes is made here."""

from __future__ import annotations

import hashlib
import os
import threading
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ..files import write_file
from ..hel.diagnostics import MAX_SPEC_BYTES, Source
from .errors import Refusal

MAX_LISTED = 500
_MAX_FOLDERS = 2000
_BOM = "\ufeff".encode()


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._saving = threading.Lock()

    def path(self, name: str, *endings: str) -> Path:
        """The file of that name, which with all links resolved lies inside the folder and has one of the endings."""
        try:
            path = (self.root / name).resolve()
        except (OSError, ValueError, RuntimeError):
            raise Refusal(f"{name!r} cannot be the name of a file") from None
        if not path.is_relative_to(self.root) or path == self.root:
            raise Refusal(f"{name} lies outside the studio's folder", 403)
        if endings and path.suffix.lower() not in endings:
            raise Refusal(f"{name} does not end in {' or '.join(endings)}")
        return path

    def check_links(self, folder: Path) -> Path:
        """Gives the folder if no link in it leads out, so that a library can use it as it sees fit."""
        for path in (folder, *folder.glob("*"), *folder.glob("*/*")):
            self.path(self.name(path))
        return folder

    def name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def listed(self, *endings: str) -> list[str]:
        """The first files with these endings, those near the top first."""
        found = (path for path in self._files() if path.suffix.lower() in endings)
        inside = (path for path in found if path.resolve().is_relative_to(self.root))
        return list(map(self.name, islice(inside, MAX_LISTED)))

    def _files(self) -> Iterator[Path]:
        folders = [self.root]
        for folder in islice(folders, _MAX_FOLDERS):
            try:
                entries = sorted(os.scandir(folder), key=lambda entry: entry.name.casefold())
            except OSError:
                continue
            for entry in entries:
                if entry.name.startswith(".") or entry.name in ("node_modules", "site-packages", "__pycache__"):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    folders.append(Path(entry))
                elif entry.is_file():
                    yield Path(entry)

    def read_spec(self, name: str) -> tuple[str, str | None]:
        """A spec's text, and the version that `save_spec` asks for."""
        path = self.path(name, ".w4f")
        # Taken first, so that a change in between reads as a conflict and not as the text that was seen.
        version = self.version(name)
        if version is None:
            raise Refusal(f"There is no file {name}.", 404)
        if path.stat().st_size > MAX_SPEC_BYTES:
            raise Refusal(f"{name} is larger than the limit of {MAX_SPEC_BYTES // 1_000_000} MB")
        return Source.read(path).text, version

    def version(self, name: str) -> str | None:
        try:
            with self.path(name, ".w4f").open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        except FileNotFoundError:
            return None

    def save_spec(self, name: str, text: str, version: str | None) -> str:
        """Writes the spec if the file is still at `version`; for `None`, if there is no such file."""
        path = self.path(name, ".w4f")
        data = Source(text).text.encode()
        with self._saving:
            found = self.version(name)
            if found is not None and found != version:
                raise Refusal(f"{name} {'changed on disk since it was opened' if version else 'exists already'}", 409)
            old = path.read_bytes() if found else b""
            if b"\r\n" in old:
                data = data.replace(b"\n", b"\r\n")
            if old.startswith(_BOM):
                data = _BOM + data
            path.parent.mkdir(parents=True, exist_ok=True)
            write_file(path, data)
        return hashlib.sha256(data).hexdigest()
