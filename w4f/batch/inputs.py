"""What the user names, as a stream of single pages and archives."""

from __future__ import annotations

import io
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from ..archives.entries import FILE_ENDINGS, Failed
from ..archives.unpacking import is_har
from ..database import is_address
from ..nsl.mapping import warn
from ..runtime.document import Document
from ..runtime.extractor import Takes
from .listing import files_in, is_pattern, matching

Input: TypeAlias = "str | os.PathLike[str]"
STDIN = "standard input"
# wget keeps an address's query in the file's name.
_PAGE = re.compile(r"\.(?:[sx]?html?|php|aspx?|jsp|cfm|mht(?:ml)?)(?:[?@][^/]*)?(?:\.gz)?\Z", re.IGNORECASE)
_ARCHIVE = re.compile(r"\.(?:har|warc)(?:[?@][^/]*)?(?:\.gz)?\Z", re.IGNORECASE)
_NOT_A_PAGE = re.compile(
    r"\.(?:w4f|jsonl?|[ct]sv|xlsx|sql|sqlite|db|parquet|rss|txt|md|py|toml|log|cdx|css|js|pdf|zip|png|jpe?g|gif|svg"
    r"|webp|avif|ico|woff2?|ttf|mp[34])(?:[?@][^/]*)?\Z|[/\\](?:FORMAT|LICENSE|README)\Z",
    re.IGNORECASE,
)
_LONGEST_LINE = 65536
_SQLITE = b"SQLite format 3\0"


class Stopped(RuntimeError):
    """A run cannot go on: the login failed, or the cluster is gone. What it gave until then is good."""


class Note(NamedTuple):
    """A warning about the inputs."""

    message: str


class Archive(NamedTuple):
    """The records of a WARC file that begin from `start` and before `end`. One begins at `start` if `exact`."""

    path: str
    start: int = 0
    end: int | None = None
    exact: bool = True


class StoredPages(NamedTuple):
    """The pages that a crawl's job holds."""

    path: str


class RetrievalCall(NamedTuple):
    """The page that a retrieval rule leads to."""

    rule: str
    arguments: dict[str, str]


# A string is a file's path or a URL.
Item: TypeAlias = str | Document | Archive | StoredPages | RetrievalCall | Failed


def is_url(text: str) -> bool:
    return text[:8].lower().startswith(("http://", "https://"))


def is_archive(path: str) -> bool:
    return path[-8:].lower().endswith((".warc", ".warc.gz"))


def is_job(path: str) -> bool:
    """A job may have any name, and is an SQLite file or an address. What is named as a page is not opened."""
    if is_address(path):
        return True
    if _PAGE.search(path) or not os.path.isfile(path):
        return False
    with suppress(OSError), open(path, "rb") as file:
        return file.read(len(_SQLITE)) == _SQLITE
    return False


def is_one_page(text: str) -> bool:
    """Whether an input names one page, whatever the disk holds."""
    if text == "-" or is_url(text):
        return True
    return os.path.exists(text) and not (os.path.isdir(text) or is_archive(text) or is_har(text) or is_job(text))


def can_be_read_twice(text: str) -> bool:
    """Not standard input, nor a list that comes through a pipe."""
    return text != "-" and (not text.startswith("@") or os.path.isfile(text[1:]) or os.path.lexists(text))


def path_of(item: Item | Note) -> str | None:
    """The file that an item is read from."""
    if isinstance(item, Archive | StoredPages):
        return item.path
    return item if isinstance(item, str) and not is_url(item) else None


def expand(inputs: Iterable[Input], limit: int, takes: Takes = "html") -> Iterator[Item]:
    """`limit` is the size of the largest page. A `Path` is always a path. `takes` picks a folder's files."""
    for item in survey(inputs, limit, takes):
        if isinstance(item, Note):
            warn(item.message)
        else:
            yield item


def survey(inputs: Iterable[Input], limit: int, takes: Takes = "html") -> Iterator[Item | Note]:
    for each in inputs:
        text = os.fspath(each)
        if not isinstance(each, str):
            yield from _path(os.path.join(os.curdir, text) if is_url(text) else text, takes)
        elif text == "-":
            yield Document(sys.stdin.buffer.read(limit + 1), name=STDIN)
        elif is_url(text):
            yield text
        elif os.path.lexists(text) or is_address(text):
            yield from _path(text, takes)
        elif text.startswith("@"):
            yield from _listed(text[1:], takes)
        else:
            yield from _pattern(os.path.expanduser(text), takes)


def unreadable(path: str, error: OSError) -> Failed:
    return Failed(path, f"{path}: {error.strerror or error}")


def _file(path: str | OSError) -> Item:
    if isinstance(path, OSError):
        return unreadable(os.fsdecode(path.filename), path)
    return Archive(path) if is_archive(path) else path


def _path(path: str, takes: Takes) -> Iterator[Item | Note]:
    if not os.path.isdir(path):
        yield StoredPages(path) if is_job(path) else _file(path)
        return
    found, strays, stray = False, 0, ""
    for each in files_in(path):
        if isinstance(each, OSError) or FILE_ENDINGS.get(takes, _PAGE).search(each) or _ARCHIVE.search(each):
            found = True
            yield _file(each)
        elif not _NOT_A_PAGE.search(each):
            strays, stray = strays + 1, stray or each
    hint = f"to read files of any name, give a pattern such as '{os.path.join(path, '*')}'"
    if not found:
        endings = f".{takes}" if takes in FILE_ENDINGS else ".html, .htm, .mhtml"
        message = f"{path}: this folder has no {endings}, .har or .warc files"
        yield Failed(path, f"{message}; {hint}" if strays else message)
    elif strays:
        others = f" and {strays - 1:,} more" if strays > 1 else ""
        yield Note(f"{stray}{others}: not named as a page, so passed over; {hint}")


def _pattern(text: str, takes: Takes) -> Iterator[Item | Note]:
    if not is_pattern(text) or os.path.lexists(text):
        yield from _path(text, takes)
        return
    found = False
    for each in matching(text):
        found = True
        yield from [_file(each)] if isinstance(each, OSError) else _path(each, takes)
    if not found:
        yield Failed(text, f"{text}: no file matches")


def _listed(name: str, takes: Takes) -> Iterator[Item | Note]:
    """One path or URL a line. Paths are relative to the working folder, as `find` prints them."""
    try:
        with open(sys.stdin.fileno() if name == "-" else name, "rb", closefd=name != "-") as file:
            lines = io.TextIOWrapper(file, encoding="utf-8-sig", errors="surrogateescape")
            while line := lines.readline(_LONGEST_LINE):
                if "\0" in line or len(line) == _LONGEST_LINE or line.startswith("\udcff\udcfe"):
                    yield Failed(name, f"{name}: a list must be UTF-8 text, with one path or URL a line")
                    return
                text = line.strip()
                # As spreadsheets, JSON and "Copy as path" give them.
                if len(text) > 1 and text[0] == text[-1] == '"':
                    text = text[1:-1]
                if is_url(text):
                    yield text
                elif text and not text.startswith("#"):
                    yield from _pattern(text, takes)
    except OSError as error:
        yield unreadable(name, error)
