"""What stands on the page where a step found nothing, and how near a pattern came."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import get_close_matches

from ..hel import nodes as n
from ..hel.printer import quote
from ..runtime.engines import Node
from ..runtime.extract import labels, patterns, schema_org, steps, tables
from ..runtime.extract.jsons import SCRIPTS
from ..runtime.extract.schema_org.items import Item
from ..runtime.extract.trace import Event
from ..runtime.page import Page
from .glimpses import count, glimpse, glimpses, selector, shorten

_SHOWN = 8
_MISSES = 3
_TRIED = 2000
_GIVEN_A_LITERAL = re.compile(r"(?<![\w$.])([\w$.]++)\s*+[=(]\s*+(?:[{\[]|JSON\.parse)")


def stands_there(page: Page, part: n.Node, event: Event) -> list[str]:
    """Notes on one place where the step, value or operator ran dry."""
    dom, node = page.dom, event.given
    if event.candidates:
        sought = [each.literal for each in n.walk(part) if isinstance(each, n.Comparison)]
        near = [note for each in sought if isinstance(each, n.Text) for note in _near_label(page, page.top, each)]
        return [f"the candidates are {glimpses(page, event.candidates, 3)}", *near]
    match part:
        case n.Step("child"):
            children = steps.rows(page, node) if dom.tag(node) == "table" else dom.children(node, None)
            texts = steps.own_texts(page, node)
            return [f"{glimpse(page, node)} has {_tally(page, [*children, *texts]) or 'no children'}"]
        case n.Step("descendant" | "flow", n.Css(written)):
            return _near_selector(page, node, written)
        case n.Step("descendant" | "flow" | "xpath"):
            return [f"below {glimpse(page, node)}: {_tally(page, dom.descendants(node, None)) or 'no elements'}"]
        case n.Step("parent"):
            above = [selector(page, each) for each in steps.ancestors(page, node, "*")]
            return [f"above {glimpse(page, node)}: {_listed(above) or 'nothing'}"]
        case n.Step("next" | "prev" as axis):
            beside = steps.take(steps.siblings(page, node, "*", forward=axis == "next"), _TRIED)
            side = "after" if axis == "next" else "before"
            return [f"{side} {glimpse(page, node)}: {_tally(page, beside) or 'no elements'}"]
        case n.Step("after", label):
            return _near_label(page, node, label)
        case n.Step("cell"):
            names = dict.fromkeys(quote(each[-1]) for each in tables.table_of(page, node).names())
            row = f"the row has {count(len(dom.children(node, None)), 'cell')}"
            return [f"the columns are {_listed(names, 20)}; {row}" if names else f"{glimpse(page, node)} is no row"]
        case n.Value("getAttr") if dom.tag(node)[0] != "#":
            return [f"{glimpse(page, node)} has the attributes {_listed(dom.attributes(node)) or '(none)'}"]
        case n.Operator("json") if isinstance(node, dict):
            return [f"the keys are {_listed(node, 20) or '(none)'}"]
        case n.Value("getImage") if dom.tag(node)[0] != "#":
            image = node if dom.tag(node) == "img" else dom.descendant(node, "img")
            if image is None:
                return [f"{glimpse(page, node)} has no img"]
            return [f"{glimpse(page, image)} has the attributes {_listed(dom.attributes(image), 20) or '(none)'}"]
        case n.Operator("json") if isinstance(node, Item):
            return [f"the keys are {_listed(node.thing, 20)}"]
        case n.Operator("prop", (n.Text(path),)):
            return [_properties(page, node, path)]
        case n.Operator("js") if isinstance(node, str):
            names = dict.fromkeys(_GIVEN_A_LITERAL.findall(node))
            return [f"the script seems to have literals for {_listed(names)}" if names else "the script has no literal"]
        case n.JsonLd(word="schema"):
            names = dict.fromkeys(schema_org.type_names(page))
            return [f"the page's items have the types {_listed(names, 20)}" if names else "the page has no items"]
        case n.JsonLd():
            scripts = " ".join(map(dom.raw, dom.select(page.top, SCRIPTS)))
            types = dict.fromkeys(re.findall(r'"@type"\s*:\s*\[?\s*"([^"]*)"', scripts))
            return [f"the page's JSON-LD has the types {_listed(types)}" if types else "the page has no JSON-LD"]
    return []


def _properties(page: Page, source: object, path: str) -> str:
    """The properties of the last thing that a path of `prop` reaches."""
    while path := path.rpartition(".")[0]:
        if found := schema_org.values(page, source, path):
            source = found[0]
            break
    thing = source.thing if isinstance(source, Item) else source
    if not isinstance(thing, dict):
        return f"{path or 'this'} is no thing with properties"
    return f"{path or 'the item'} has the properties {_listed((name for name in thing if name[:1] != '@'), 30)}"


def _listed(names: Iterable[str], shown: int = _SHOWN) -> str:
    names = list(names)
    first = ", ".join(shorten(name, 40) for name in names[:shown])
    return f"{first}, …" if len(names) > shown else first


def _tally(page: Page, nodes: Iterable[Node]) -> str:
    counts = Counter(selector(page, node) for node in nodes)
    return _listed(f"{name} ×{times}" if times > 1 else name for name, times in counts.most_common())


def _near_selector(page: Page, node: Node, written: str) -> list[str]:
    dom = page.dom
    below = dom.descendants(node, None)
    present = {f".{name}" for each in below for name in (dom.attr(each, "class") or "").split()}
    present |= {f"#{name}" for each in below if (name := dom.attr(each, "id"))}
    notes = []
    for name in re.findall(r"[.#][\w-]+", re.sub(r"\[.*?\]", "", written)):
        near = get_close_matches(name, present, 3, 0.6) or [each for each in sorted(present) if name[1:] in each]
        if name not in present and near:
            notes.append(f"there is no {name} here; near it: {_listed(near)}")
    if node is not page.top and (elsewhere := dom.select(page.top, written)):
        notes.append(f"the selector finds {count(len(elsewhere), 'node')} elsewhere on the page")
    return notes or [f"below {glimpse(page, node)}: {_tally(page, below) or 'no elements'}"]


def _near_label(page: Page, node: Node, label: object) -> list[str]:
    texts = dict.fromkeys(text for each in steps.texts(page, node) if len(text := page.dom.text(each)) <= 60)
    sought = label.value if isinstance(label, n.Text) else getattr(label, "pattern", "")
    if isinstance(label, n.Text) and labels.key(sought) in map(labels.key, texts):
        return [f"the label {quote(sought)} is there, but what follows it is nothing, another label or a header cell"]
    folded = {text.casefold(): text for text in texts}
    near = get_close_matches(sought.casefold(), folded, 4, 0.65) or [t for t in folded if sought.casefold() in t]
    if not near:
        return [f"no text below {glimpse(page, node)} is like {quote(sought)}"]
    return [f"the nearest texts are {_listed(quote(folded[text]) for text in near)}"]


def near_misses(page: Page, events: list[Event]) -> list[str]:
    """The pattern drawn as a tree, with beside each part the elements that failed at it."""
    root: patterns.Part = events[0].pattern
    matched = {node for event in events for node in event.result}
    tried = [node for event in events for node in event.candidates or () if node not in matched][:_TRIED]
    misses = [(miss, node) for node in tried if (miss := patterns.miss(page, root, node))]
    misses.sort(key=lambda pair: -pair[0].passed)
    if not misses:
        return []
    nearest = [pair for pair in misses if pair[0].passed > 1][:_MISSES] or misses[:_MISSES]
    drawn = list(_drawn(root, 0))
    width = min(max(len(title) for title, _ in drawn), 40)
    lines = [f"{count(len(misses), 'element')} did not match; the nearest misses:"]
    for title, part in drawn:
        notes = [_failure(page, miss, node) for miss, node in nearest if miss.part is part]
        lines += [f"{title if at == 0 else '':<{width}}  {note}".rstrip() for at, note in enumerate(notes or [""])]
    return lines


def _drawn(part: patterns.Part, depth: int) -> Iterator[tuple[str, patterns.Part]]:
    written = f"{part.written}?" if part.optional else part.written
    yield "  " * (depth + 1) + written, part
    for child in part.children:
        yield from _drawn(child, depth + 1)


def _failure(page: Page, miss: patterns.Miss, candidate: Node) -> str:
    where = glimpse(page, miss.node)
    if miss.node is not candidate:
        where += f" in {glimpse(page, candidate)}"
    if miss.filtered:
        return f"<- {where} fails the filter"
    children = [selector(page, each) for each in page.dom.children(miss.node, None)]
    return f"<- not in its place in {where}, which has {_listed(children) or 'no elements'}"
