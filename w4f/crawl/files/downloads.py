"""Files as pages of a job. What the job keeps of one, as its body and its result, is its name in the folder."""

from __future__ import annotations

import json
import re
from functools import partial
from pathlib import Path

from ...nsl.errors import RetrievalError
from ...nsl.files import File
from ...nsl.links import Request
from ...nsl.schema import Scalar, Type, walk
from ...runtime.document import Document
from ...runtime.http.actions import Response, RunBlocking, Steps
from ...runtime.http.fetcher import Fetcher
from ...runtime.http.validators import Revalidation
from ..discovery.parameters import without_ignored
from ..discovery.targets import address
from ..model import JobError, damaged
from ..store import Store
from ..store.records import Task
from .partial_files import PartialFile

_RANGE_NOT_SATISFIABLE = 416
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?!svg|\?xml)", re.IGNORECASE)


def has_files(type_: Type) -> bool:
    return any(isinstance(each, Scalar) and each.name == "File" for each in walk(type_))


def fetch_file(fetcher: Fetcher, task: Task, folder: str | None, revalidation: Revalidation) -> Steps[Document]:
    """Saves the file in the folder, and gives a document that holds its name."""
    url, options = address(task.request), fetcher.client.options
    if folder is None:
        raise RetrievalError(f"{url} is a file, and no page to look at", url)
    file = File(without_ignored(url, options.ignore_params))
    request = Request(fetcher.secrets.from_stored(task.request, url), referer=task.referer)
    part = PartialFile(Path(folder, f".{file.name()}.part"), url, options.max_file_mb)
    yield RunBlocking(part.load)
    if part.size:  # A newer version than the job's is on its way.
        revalidation.known = None
    document = yield from _download(fetcher, request, part, revalidation)
    name = file.name(document.media_type)
    if not part.is_streamed:
        yield RunBlocking(partial(_keep_unless_page, document, file, part))
    yield RunBlocking(partial(part.save, Path(folder, name)))
    return Document(name.encode(), document.url, fetched_at=document.fetched_at)


def _download(fetcher: Fetcher, request: Request, part: PartialFile, revalidation: Revalidation) -> Steps[Document]:
    """Asks again while the server gives the rest only in pieces."""
    while True:
        before = part.size
        try:
            document = yield from fetcher.download(request, sink=part, revalidation=revalidation)
        except RetrievalError as error:
            if error.status != _RANGE_NOT_SATISFIABLE or not part.size:
                raise
            yield RunBlocking(part.discard)
            continue
        if not part.is_streamed or part.total in (None, part.size):
            return document
        if part.size <= before:
            raise RetrievalError("the server does not send the rest of the file", request.url)


def _keep_unless_page(document: Document, file: File, part: PartialFile) -> None:
    """Some servers call every answer HTML. A real page is the file only if its address names no other type."""
    assert isinstance(document.data, bytes)
    if _MARKUP.match(document.data) and not file.name().endswith(".bin"):
        raise RetrievalError("the server sent an HTML page in the file's place", file.url)
    part.begin(Response(200, {}, b""))
    part.write(document.data)


def file_data(document: Document) -> str:
    """A file's result, from what `fetch_file` gave."""
    assert isinstance(document.data, bytes)
    return json.dumps({"name": document.data.decode()})


def saved_name(data: str) -> str:
    """The name in a file's result."""
    with damaged("a file's result"):
        return Path(json.loads(data)["name"]).name


def prepare_files(store: Store, folder: str | None) -> None:
    """Queues the files that are not in the folder, or without a folder sets aside those that are queued."""
    if folder is None:
        store.set_aside_files()
        return
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise JobError(f"the folder for files, {folder}, cannot be made: {error.strerror}") from None
    store.set(files=folder)
    store.requeue(["unasked"])
    lost = [page for page, data in store.saved_files() if not Path(folder, saved_name(data)).is_file()]
    for page in lost:
        store.change_state(page, ["done"], "queued")
