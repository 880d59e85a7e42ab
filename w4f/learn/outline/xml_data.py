"""The outline of an XML page."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ...hel.printer import quote
from ...hel.vocabulary import VALUES
from ...runtime.engines import Engine, Node
from ...runtime.page import Page
from ..naming import field_name, plural
from .entries import OutlineEntry, Section

_BARE = re.compile(r"[a-z_]\w*(-\w+)*", re.ASCII)
# How many paths of the page are looked at, outermost first, and how many below one record.
_MAX_PATHS, _MAX_PATHS_OF_A_RECORD = 2000, 100
# The elements that stand for many of one name.
_SAMPLE = 30


class _Elements(NamedTuple):
    """Some of the elements that a path finds. `most` is how many of them one parent may have."""

    path: str
    name: str
    sample: list[Node]
    most: int = 1


def xml_sections(page: Page) -> list[Section]:
    dom = page.dom
    lists: list[tuple[int, OutlineEntry]] = []
    values: list[OutlineEntry] = []
    pending = deque(_children(dom, _Elements("xml", "", [page.top])))
    for _ in range(_MAX_PATHS):
        if not pending:
            break
        elements = pending.popleft()
        if elements.most > 1 and len(fields := list(_fields(dom, elements))) > 1:
            weight = elements.most * len(fields)
            name = plural(field_name(elements.name) or "item")
            lists.append((weight, OutlineEntry(name, elements.path, fields, many=True)))
        else:
            values += _own_values(dom, elements)
            pending += _children(dom, elements)
    records = [entry for _, entry in sorted(lists, key=lambda each: -each[0])]
    return [Section("Repeated elements", "repeated element", records), Section("Values", "value", values)]


def _fields(dom: Engine, records: _Elements) -> Iterator[OutlineEntry]:
    below = [records._replace(path="")]
    for elements in islice(below, _MAX_PATHS_OF_A_RECORD):
        yield from _own_values(dom, elements)
        below += _children(dom, elements)


def _children(dom: Engine, parents: _Elements) -> Iterator[_Elements]:
    """The children of some elements, by their names."""
    found: dict[str, list[list[Node]]] = defaultdict(list)
    for parent in parents.sample:
        own: dict[str, list[Node]] = defaultdict(list)
        for child in dom.children(parent, None):
            own[dom.tag(child)].append(child)
        for tag, children in own.items():
            found[tag].append(children)
    for tag, groups in found.items():
        count = max(map(len, groups))
        is_bare = _BARE.fullmatch(tag) and tag not in VALUES and tag != "pcdata"
        step = (f".{tag}" if is_bare else f".tag({quote(tag)})") + ("[*]" if count > 1 else "")
        sample = list(islice((child for group in groups for child in group), _SAMPLE))
        yield _Elements(parents.path + step, tag, sample, count)


def _own_values(dom: Engine, elements: _Elements) -> Iterator[OutlineEntry]:
    """The elements' text, if they have any of their own, and their attributes."""
    name = field_name(elements.name) or "value"
    texts = (each for element in elements.sample for each in dom.contents(element) if dom.tag(each).startswith("#"))
    if any(dom.raw(text).strip() for text in texts):
        yield OutlineEntry(name, f"{elements.path}.txt")
    for attribute in dict.fromkeys(key for element in elements.sample for key in dom.attributes(element)):
        if not attribute.startswith(("xmlns", "xsi:")):
            written = attribute if _BARE.fullmatch(attribute) else quote(attribute)
            yield OutlineEntry(field_name(f"{name} {attribute}") or name, f"{elements.path}.getAttr({written})")
