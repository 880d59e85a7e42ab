"""Labelled pairs of pages from before and after a redesign, for measuring repair and for fitting its weights."""

from __future__ import annotations

import hashlib
import html
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import turbohtml

from w4f.compiler import compile_wrapper
from w4f.hel.diagnostics import Source
from w4f.hel.printer import quote
from w4f.proof.saved import save_page
from w4f.runtime.document import Document

CORPUS = Path(os.environ.get("W4F_SHARED", Path(__file__).parents[2] / "shared")) / "corpus"
# The labels are normalised, so a page's text may have a little more, such as "By".
_MAX_EXTRA = 25
_MIN_ITEMS_RIGHT = 0.8
_USUAL_PLACES = {"title": "h1", "author": "[class*=author i]"}

Value = str | list[str]


@dataclass(frozen=True)
class Redesign:
    """Rules that hold on the `old` page, and the values that they should give on the `new` one.

    The fields in `deleted` have been removed from the new page.
    """

    site: str
    old: bytes
    new: bytes
    rules: dict[str, str]
    truth: dict[str, Value]
    deleted: tuple[str, ...] = ()

    @property
    def spec(self) -> str:
        return "EXTRACTION_RULES {\n" + "".join(f"  {name} = {rule};\n" for name, rule in self.rules.items()) + "}\n"

    def save(self, folder: Path) -> Path:
        """Writes the spec, with the old page as its saved page."""
        path = folder / "site.w4f"
        path.write_text(self.spec, encoding="utf-8")
        wrapper = compile_wrapper(Source(self.spec))
        save_page(path, wrapper, wrapper.default, "old", Document(self.old))
        return path

    def without(self, *names: str) -> Redesign:
        """The new page without its metadata, and without every element that shows one of these fields."""
        page = _parse(self.new)
        for name in names:
            value = self.truth[name]
            for text in [value] if isinstance(value, str) else value:
                for element in _elements_showing(page, text):
                    element.extract()
        page.remove("title, meta, script")
        return replace(self, new=_utf8(page), deleted=names)


def is_right(label: Value, given: object) -> bool:
    """Whether a text holds its label and little more, or whether most items of a list do."""
    if isinstance(label, str):
        return isinstance(given, str) and _matches(_key(label), _key(given))
    keys = [_key(item) for item in given if isinstance(item, str)] if isinstance(given, list) else []
    found = sum(any(_matches(wanted, key) for key in keys) for wanted in map(_key, label))
    return found >= _MIN_ITEMS_RIGHT * max(len(label), len(keys))


def real(name: str, *, backwards: bool = False, step: int = 1) -> Iterator[Redesign]:
    """The redesigns of a folder whose sites each have `old.html`, `new.html`, and their labels as JSON.

    `backwards` goes from the new design to the old, and `step` takes a sample of the sites.
    """
    for site in sorted(path.parent for path in (CORPUS / name).glob("*/old.html"))[::step]:
        yield of_site(site, backwards=backwards)


def of_site(site: Path, *, backwards: bool = False) -> Redesign:
    ages = ("new", "old") if backwards else ("old", "new")
    pages = [(site / f"{age}.html").read_bytes() for age in ages]
    labels = [json.loads((site / f"{age}.json").read_bytes()) for age in ages]
    return _redesign(site.name, pages, labels)


def made() -> Iterator[Redesign]:
    """Two pages of one site, of which the second is `scrambled`. The sites are those of `modern` and `swde`."""
    for truth in sorted((CORPUS / "modern").glob("*/truth.json")):
        labels = json.loads(truth.read_bytes())
        old, new = (truth.with_name(f"{page}.html").read_bytes() for page in "ab")
        yield _redesign(truth.parent.name, [old, scrambled(new)], [labels["a"], labels["b"]])
    for truth in sorted((CORPUS / "swde").glob("*/truth.json")):
        paths, table = sorted(truth.parent.glob("*.htm")), json.loads(truth.read_bytes())
        for first, second in (paths[0:2], paths[2:4], paths[4:6]):
            old, new = (_utf8(turbohtml.parse(each.read_bytes(), detect_encoding=True)) for each in (first, second))
            labels = [_single_values(table[each.stem]) for each in (first, second)]
            yield _redesign(truth.parent.name, [old, scrambled(new)], labels)


def scrambled(page: bytes) -> bytes:
    """The page with a hash for each class and id, and a further element inside each `div`."""

    def hashed(found: re.Match[bytes]) -> bytes:
        return found[1] + b" ".join(b"x" + hashlib.sha256(name).hexdigest()[:6].encode() for name in found[2].split())

    page = re.sub(rb'(?i)(\s(?:class|id)=")([^"]*)', hashed, page)
    return re.sub(rb"(?i)</div>", b"</section></div>", re.sub(rb"(?i)<div\b[^>]*>", rb"\g<0><section>", page))


def _single_values(labels: dict[str, list[str]]) -> dict[str, Value]:
    return {name: html.unescape(own[0]).strip(" :,;|-\xa0") for name, own in labels.items() if len(own or ()) == 1}


def _redesign(site: str, pages: list[bytes], labels: list[dict[str, Value]]) -> Redesign:
    """It has the fields that both pages show."""
    old, new = map(_parse, pages)
    rules = {}
    for name, value in labels[0].items():
        if value and labels[1].get(name) and _rule(new, name, labels[1][name]) and (rule := _rule(old, name, value)):
            rules[name] = rule
    return Redesign(site, pages[0], pages[1], rules, {name: labels[1][name] for name in rules})


def _rule(page: turbohtml.Document, name: str, label: Value) -> str | None:
    """A rule that any redesign breaks: the element's whole CSS path."""
    if isinstance(label, str):
        elements = _elements_showing(page, label)
        usual = [each for each in elements if name in _USUAL_PLACES and each.closest(_USUAL_PLACES[name])]
        return next((f"css({quote(each.css_path())}).txt" for each in usual + elements), None)
    for box in page.select("ul, ol, div, table"):
        items = box.select("li")
        if len(label) / 2 <= len(items) <= 2 * len(label) and is_right(label, [each.text for each in items]):
            return f"css({quote(box.css_path())})..li[*].txt"
    return None


def _elements_showing(page: turbohtml.Document, label: str) -> list[turbohtml.Element]:
    """The innermost elements whose text is the label."""
    wanted, found = _key(label), []
    waiting = list(page.select("body"))
    while waiting:
        element = waiting.pop()
        children = element.select(":scope > :not(script, style, template)")
        inner = [child for child in children if wanted in _key(child.text)]
        waiting += reversed(inner)
        if not inner and _matches(wanted, _key(element.text)):
            found.append(element)
    return found


def _key(text: str) -> str:
    return "".join(html.unescape(text).casefold().replace("▢", "").split())


def _matches(wanted: str, key: str) -> bool:
    return wanted in key and len(key) - len(wanted) <= _MAX_EXTRA


def _parse(page: bytes) -> turbohtml.Document:
    return turbohtml.parse(page.decode(errors="replace"))


def _utf8(page: turbohtml.Document) -> bytes:
    """The byte-order mark overrules the charset that the page declares."""
    return page.html.encode("utf-8-sig")
