"""A spec's saved pages with their results: the folder `<spec name>.pages`.

`x.html` is a page and `x.json` its result, as a line of `jsonl` has it. `x.source` may give the address, charset, time
and media type that the page came with. The pages of any kind but the first are in a folder of the kind's name. The file
`FORMAT` holds the version of this layout; without it the version is 1.

A page of XML is `x.xml`, and one of JSON is `x.page.json`.
"""

from __future__ import annotations

import json
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from ..archives.assets import holds_assets
from ..archives.unpacking import PAGE_ENDINGS, read_page
from ..files import write_file
from ..hel.diagnostics import suggest
from ..nsl.links import RuleCall
from ..nsl.plain import to_json, to_text
from ..runtime.document import Document, recorded_time
from ..runtime.opening import TEXT_TYPE
from ..runtime.page import Page
from ..runtime.wrapper import Kind, Wrapper

FORMAT = 1
_ENDINGS = {"json": ".page.json", "xml": ".xml"}


class SavedPagesError(ValueError):
    """The folder, or a file in it, is not as it should be."""


@dataclass(frozen=True)
class SavedPage:
    path: Path
    kind: Kind

    @property
    def result_path(self) -> Path:
        return self._beside(".json")

    @property
    def source_path(self) -> Path:
        return self._beside(".source")

    def _beside(self, ending: str) -> Path:
        is_json = self.path.name.lower().endswith(_ENDINGS["json"])
        return (self.path.with_suffix("") if is_json else self.path).with_suffix(ending)

    def markup(self, wrapper: Wrapper) -> Document:
        """The page as it came, for `Wrapper.open`."""
        source = _read_object(self.source_path) or {}
        told: dict[str, Any] = {key: str(source[key]) for key in ("url", "encoding", "media_type") if source.get(key)}
        limit = wrapper.options.max_page_bytes
        page = read_page(self.path, limit, told.get("url"), takes=self.kind.takes)
        match source.get("call"):
            case {"rule": str(rule), "arguments": dict(arguments)}:
                told["call"] = RuleCall(rule, tuple((name, to_text(value)) for name, value in arguments.items()))
        return page._replace(name=str(self.path), **told, fetched_at=recorded_time(source.get("fetched")))

    def expected(self) -> dict[str, Any] | None:
        """The saved result, with fractions as `Decimal`; `None` if there is none yet."""
        return _read_object(self.result_path)

    def actual(self, wrapper: Wrapper) -> dict[str, Any]:
        """What the wrapper gives now, in the same form. Raises `ExtractionError`."""
        return _result(wrapper, self.kind, wrapper.open(self.markup(wrapper), kind=self.kind))

    def record(self, result: dict[str, Any]) -> None:
        write_file(self.result_path, indented(result) + "\n")


def folder_of(spec: Path) -> Path:
    return spec.with_suffix(".pages")


def saved_pages(spec: Path, wrapper: Wrapper) -> list[SavedPage]:
    """The first kind's pages and then the others', each by name; none if there is no folder."""
    folder = folder_of(spec)
    if not folder.is_dir():
        return []
    _check_format(folder)
    pages = _pages_in(folder, wrapper.default)
    kinds = {name.casefold(): kind for name, kind in wrapper.kinds.items()}
    for inner in sorted(path for path in folder.iterdir() if path.is_dir()):
        if kind := wrapper.kinds.get(inner.name) or kinds.get(inner.name.casefold()):
            pages += _pages_in(inner, kind)
        elif not _is_passed_over(inner) and _pages_in(inner, wrapper.default):
            hint = suggest(inner.name, wrapper.kinds)
            raise SavedPagesError(f"{inner}: the spec has no page kind {inner.name}; {hint}")
    return pages


def save_page(spec: Path, wrapper: Wrapper, kind: Kind, name: str, markup: Document) -> SavedPage:
    """Adds the page `name` with its present result. A page that fails raises, and nothing is written."""
    if not name or Path(name).name != name or name.startswith(".") or "\\" in name or not name.isprintable():
        raise SavedPagesError(f"{name!r} cannot be the name of a saved page")
    if isinstance(markup.data, str):
        markup = markup._replace(data=markup.data.encode("utf-8", "replace"), encoding="utf-8")
    assert isinstance(markup.data, bytes)
    opened = wrapper.open(markup, kind=kind)
    result = _result(wrapper, kind, opened)
    folder = folder_of(spec)
    ending = _ENDINGS.get(kind.takes, ".html")
    page = SavedPage(folder / ("" if kind is wrapper.default else kind.schema.name) / f"{name}{ending}", kind)
    page.path.parent.mkdir(parents=True, exist_ok=True)
    stamp(spec)
    write_file(page.path, markup.data)
    source: dict[str, Any] = {"url": markup.url, "encoding": markup.encoding}
    if markup.fetched_at:
        source["fetched"] = markup.fetched_at.isoformat()
    if markup.call:
        source["call"] = {"rule": markup.call.rule, "arguments": dict(markup.call.arguments)}
    if text_type := opened.memo.get(TEXT_TYPE):
        source["media_type"] = text_type
    write_file(page.source_path, to_json(source) + "\n")
    page.record(result)
    return page


def stamp(spec: Path) -> None:
    """Marks the folder with the version of its layout."""
    _check_format(folder_of(spec))
    if not (mark := folder_of(spec) / "FORMAT").exists():
        write_file(mark, f"{FORMAT}\n")


def _check_format(folder: Path) -> None:
    mark = folder / "FORMAT"
    if mark.exists() and mark.read_text(encoding="utf-8-sig", errors="replace").strip() != str(FORMAT):
        raise SavedPagesError(f"{mark}: this w4fc reads saved pages of format {FORMAT}; a later one wrote these")


def _is_passed_over(folder: Path) -> bool:
    return folder.name.startswith(".") or folder.name.endswith("_files") or holds_assets(str(folder))


def _pages_in(folder: Path, kind: Kind) -> list[SavedPage]:
    endings = (*PAGE_ENDINGS, _ENDINGS.get(kind.takes, ".html"))
    paths = [path for path in sorted(folder.iterdir()) if path.is_file() and not path.name.startswith(".")]
    pages = [SavedPage(path, kind) for path in paths if path.name.lower().endswith(endings)]
    first: dict[Path, SavedPage] = {}
    for page in pages:
        if (other := first.setdefault(page.result_path, page)) is not page:
            raise SavedPagesError(f"{other.path} and {page.path} would share {page.result_path.name}; rename one")
    for path in paths if kind.takes == "json" else ():
        if path.suffix == ".json" and not path.name.lower().endswith(endings) and path not in first:
            raise SavedPagesError(f"{path} is a result without its page; a page of JSON is named {path.stem}.page.json")
    return pages


def _result(wrapper: Wrapper, kind: Kind, page: Page) -> dict[str, Any]:
    plain = wrapper.to_dict(wrapper.typed(page, kind))
    result: dict[str, Any] = json.loads(to_json(plain), parse_float=Decimal)
    return result


def _read_object(path: Path) -> dict[str, Any] | None:
    if not path.exists():
        return None
    try:
        value = json.loads(path.read_bytes(), parse_float=Decimal)
    except (ValueError, RecursionError) as error:
        raise SavedPagesError(f"{path} is not JSON: {error}") from None
    if not isinstance(value, dict):
        raise SavedPagesError(f"{path} does not hold a JSON object")
    return value


def indented(value: object, indent: str = "") -> str:
    """JSON with a line for each field and each record, so that a change makes a small diff."""
    line, inner = to_json(value), indent + "  "
    if not isinstance(value, dict | list) or not value or (indent and len(indent + line) <= 100):
        return line
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + indented(item, inner) for item in value) + f"\n{indent}]"
    fields = (f"{inner}{to_json(name)}: {indented(item, inner)}" for name, item in value.items())
    return "{\n" + ",\n".join(fields) + f"\n{indent}}}"
