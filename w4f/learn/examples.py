"""What a user wants of some pages, and the file that holds it.

The file is JSON Lines, one page a line. A line `{"format": 1}` may give its version; without one it is 1.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

from ..hel.diagnostics import suggest
from ..nsl.money import Money
from ..runtime.document import Html

FORMAT = 1
MAX_FILE_BYTES = 10_000_000
MAX_NESTING = 6
_KEYS = ("page", "want", "reject", "format")


class ExamplesError(ValueError):
    """Examples are not as they should be."""


@dataclass(frozen=True)
class Example:
    """A page, as a wrapper's `parse` takes it, with the values that it should give and those that it must not.

    In `want` a string is a text, a number a numeric value, a list a list and a mapping a record; `None` says that the
    page has none. A `date`, a `datetime` or a `Money` is found however the page writes it.
    `reject` has a list for each field; the field of a record is named as in `books.title`.
    """

    page: Html
    want: Mapping[str, Any] = field(default_factory=dict)
    reject: Mapping[str, Sequence[Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for title, part in (("want", self.want), ("reject", self.reject)):
            if not isinstance(part, Mapping):
                raise ExamplesError(f'"{title}" must be an object that has a value for each field')
            _check(part, title, 0)


def _check(value: object, where: str, depth: int) -> None:
    if depth > MAX_NESTING:
        raise ExamplesError(f"{where} is nested more deeply than the limit of {MAX_NESTING} levels")
    if isinstance(value, Mapping):
        for name, member in value.items():
            if not isinstance(name, str):
                raise ExamplesError(f"{where} has a field whose name is not a string: {name!r}")
            _check(member, f"{where}.{name}", depth + 1)
    elif isinstance(value, list | tuple):
        for item in value:
            _check(item, where, depth + 1)
    elif isinstance(value, bool):
        raise ExamplesError(f"{where} is {str(value).lower()}; give the text that the page shows")
    elif isinstance(value, Money):
        _check(value.amount, where, depth)
    elif isinstance(value, int | float | Decimal):
        if not Decimal(value).is_finite() or abs(Decimal(value).adjusted()) > 100:
            raise ExamplesError(f"{where} is not a number that a page could show")
    elif not (value is None or isinstance(value, str | date)):
        raise ExamplesError(
            f"{where} is a {type(value).__name__}; give a string, a number, a date, Money, a list or a mapping"
        )


def read_examples(path: str | os.PathLike[str]) -> list[Example]:
    """The examples of a file. Each page is a path from the file's folder."""
    path = Path(path)
    with path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise ExamplesError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 1_000_000} MB")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise ExamplesError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    examples = []
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        try:
            examples += _example(json.loads(line, parse_float=Decimal), path.parent) if line.strip() else []
        except ExamplesError as error:
            raise ExamplesError(f"{path}:{number}: {error}") from None
        except json.JSONDecodeError as error:
            hint = "each line holds one whole JSON object"
            raise ExamplesError(f"{path}:{number}:{error.colno}: this is not JSON ({error.msg}); {hint}") from None
        except (ValueError, RecursionError):
            raise ExamplesError(f"{path}:{number}: this line's JSON is too deep or its number too long") from None
    if not examples:
        raise ExamplesError(f"{path} holds no examples")
    return examples


def _example(line: object, folder: Path) -> list[Example]:
    if not isinstance(line, dict):
        raise ExamplesError('each line holds one object, as in {"page": "a.html", "want": {"title": "Dune"}}')
    if line.get("format", FORMAT) != FORMAT:
        raise ExamplesError(f"this w4fc reads examples of format {FORMAT}, not {line['format']}")
    for key in line:
        if key not in _KEYS:
            raise ExamplesError(f'"{key}" is not a key of an example; {suggest(key, _KEYS)}')
    if list(line) == ["format"]:
        return []
    page = line.get("page")
    if not isinstance(page, str) or not page or not page.isprintable():
        raise ExamplesError('"page" must be the path of a saved page')
    if not (folder / page).is_file():
        raise ExamplesError(f"there is no file {folder / page}")
    return [Example(folder / page, line.get("want", {}), line.get("reject", {}))]
