"""Files for the browser to download. They are made in memory or in a hidden folder inside the studio's."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from flask import Response
from werkzeug.wsgi import FileWrapper

from ..compiler import Checked
from ..compiler.package import package_files
from ..compiler.package_folder import package_name
from ..export import FORMATS
from .errors import Refusal
from .folder import Folder

_LABELS = {
    "xlsx": "Excel workbook",
    "csv": "Comma-separated values",
    "tsv": "Tab-separated values",
    "json": "JSON",
    "jsonl": "JSON Lines",
    "xml": "XML with its DTD",
    "sqlite": "SQLite database",
    "sql": "SQL script",
    "parquet": "Parquet",
    "rss": "RSS feed",
    "nsl": "Nested String Lists",
    "list": "Values, one a line",
    "table": "Table as text",
}


def formats() -> list[dict[str, str]]:
    names = dict.fromkeys([*(name for name in _LABELS if name in FORMATS), *FORMATS])
    return [{"name": name, "label": _LABELS.get(name, name)} for name in names]


def written(folder: Folder, stem: str, format_: str, write: Callable[[Path], object]) -> Response:
    """What `write` puts in a file, which is sent piece by piece and then removed."""
    if format_ not in FORMATS:
        raise Refusal(f"There is no format {format_}.")
    name = f"{stem}.{'txt' if format_ in ('list', 'table') else format_}"
    with ExitStack() as stack:
        path = Path(stack.enter_context(TemporaryDirectory(dir=folder.root, prefix=".w4fc-")), f"download.{format_}")
        write(path)
        response = _named(Response(FileWrapper(stack.enter_context(path.open("rb")), 2**16)), name)
        response.call_on_close(stack.pop_all().close)
    return response


def package(spec: str, checked: Checked) -> Response:
    """A project that pip can install as it is. The status 422 says that only the spec's name is at fault."""
    try:
        name = package_name(Path(spec))
    except ValueError as error:
        raise Refusal(str(error), 422) from None
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in package_files(checked, name, project=True).items():
            archive.writestr(path, content)
    return attachment(data.getvalue(), f"{name}.zip")


def attachment(content: str | bytes, name: str) -> Response:
    return _named(Response(content), name)


def _named(response: Response, name: str) -> Response:
    response.mimetype = "application/octet-stream"
    response.headers["X-File-Name"] = quote(name)
    return response
