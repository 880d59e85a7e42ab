"""The pass that finds the kinds whose rules can be settled before the end of a page."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from ...hel import nodes as n
from ...hel.vocabulary import OPERATORS
from . import operations as op
from .addresses import MARK

# The words that read nothing but their node's subtree, or their string. `prop` follows references through the page.
_LOCAL_WORDS = {"txt", "raw", "lines", "getAttr", "numberOf", "getUrl", MARK.name, *OPERATORS} - {"prop"}
_LOCAL_OPERATIONS = (
    op.Branch, op.Compare, op.CompareCount, op.Constant, op.Current, op.FirstOf, op.Junction, op.MakeRecord, op.Pipe,
    op.Truth, op.Walk,
)  # fmt: skip
# The parser makes these without a start tag of that name, and a front is probed with a frameset.
_IMPLIED_TAGS = {"html", "head", "body", "tbody", "tr", "colgroup", "p", "br", "img", "frameset"}
# In square brackets, the values of these keep their case. Those of `rel`, `type` and some forty others do not.
_CASED_ATTRIBUTE = re.compile(r"class|id|name|property|itemprop|itemtype|href|src|role|(?:data|aria)-.*")
_TESTED_NAME = re.compile(r"[.#]|\[\s*([\w-]*)")
_SHORTHANDS = {".": "class", "#": "id"}
_TAG = re.compile(r"[a-z][\w-]*", re.ASCII | re.IGNORECASE)
_TEST = re.compile(
    r"""(?P<sign>[.#])(?P<word>[\w-]++)
    | \[\s*(?P<name>[\w-]++)\s*(?:(?P<relation>[~|^$*]?=)\s*(?P<value>[\w-]++|"[^"\\]*"|'[^'\\]*')
      \s*(?P<flag>[is])?\s*)?\]""",
    re.ASCII | re.VERBOSE,
)
_COMPOUND = re.compile(r"""(?:[\w.#*-]|\[(?:[^]"'\\]|"[^"\\]*"|'[^'\\]*')*+\])++""", re.ASCII)
_SEARCHABLE = re.compile(r"[\w:.-]+", re.ASCII)


def stop_early(kind: op.KindPlan) -> op.KindPlan:
    """Notes whether the kind's rules read only first matches of selectors, or only first JSON-LD objects."""
    if _needs_only_jsonld(list(op.walk(*kind.rules))):
        return replace(kind, only_jsonld=True)
    needed = [each for rule in kind.rules for each in _first_matches(rule)]
    if None in needed:
        return kind
    rules = tuple(op.map_children(rule, lambda value: op.rewrite(value, _with_first_match)) for rule in kind.rules)
    return replace(kind, rules=rules, first_matches=tuple(dict.fromkeys(filter(None, needed))))


def _with_first_match(operation: op.Operation) -> op.Operation:
    """Spares a rule the search for the match of its selector, which the proof of the front has made."""
    match operation:
        case op.Walk(op.Top() as start, (op.Find(argument=n.Css()) as first, *rest)):
            found = _first_match(start, first, _selectors(operation))
            return replace(operation, steps=(replace(first, first_match=found), *rest))
    return operation


def _needs_only_jsonld(operations: Sequence[op.Operation]) -> bool:
    if any(isinstance(each, op.Root | op.Top) for each in operations):
        return False
    sources = [each for each in operations if isinstance(each, op.Apply) and each.word.starts_path]
    return all(each.word.name == "jsonld" and (each.index or n.Index()).picks == (0,) for each in sources)


def _first_matches(operation: op.Operation) -> Iterator[op.FirstMatch | None]:
    """What an operation at the page reads. `None` stands for anything that could lie anywhere."""
    match operation:
        case op.Branch() | op.FirstOf() | op.Truth() | op.Junction() | op.Compare() | op.Constant():
            for child in op.children(operation):
                yield from _first_matches(child)
        case op.Pipe(source, stages) if _is_local(*stages):
            yield from _first_matches(source)
        case op.Apply(word) if word.name == "getUrl":
            pass
        case op.Walk(op.Top() | op.Root() as start, (first, *rest), then) if _is_local(*rest, then):
            yield _first_match(start, first, _selectors(operation))
        case _:
            yield None


def _first_match(start: op.Operation, step: op.Find, selectors: list[list[str]]) -> op.FirstMatch | None:
    if step.axis not in ("descendant", "flow") or step.filter or (step.index or n.Index()).picks != (0,):
        return None
    match step.argument:
        case n.Tag(selector) if selector != "pcdata" and _TAG.fullmatch(selector):
            pass
        case n.Css(selector) if isinstance(start, op.Top) and _looks_only_back(selector):
            pass
        case _:
            return None
    marks = tuple(filter(None, map(_mark, _COMPOUND.findall(selector))))
    looks_around = any(len(compounds) > 1 for compounds in selectors)
    return op.FirstMatch(selector, marks, _root_attributes(chain(*selectors)), looks_around) if marks else None


def _selectors(operation: op.Operation) -> list[list[str]]:
    """Each selector in the operation, as its compound selectors."""
    tests = [each.argument for each in op.walk(operation) if isinstance(each, op.Find)]
    return [_COMPOUND.findall(test.selector) for test in tests if isinstance(test, n.Css)]


def _root_attributes(compounds: Iterable[str]) -> tuple[str, ...]:
    """The attributes that these could test on `html` or `body`."""
    names: set[str] = set()
    for compound in compounds:
        tag = _TAG.match(compound)
        if tag is None or tag[0].lower() in ("html", "body"):
            names.update(_SHORTHANDS.get(each[0]) or each[1].lower() for each in _TESTED_NAME.finditer(compound))
    return tuple(sorted(names))


def _is_local(*operations: op.Operation) -> bool:
    """Whether they stay inside their focus. A list counts as leaving it, since it tends to be most of its page."""
    for operation in op.walk(*operations):
        match operation:
            case op.Find("child" | "descendant", test) if not operation.many:
                if isinstance(test, n.Css) and not _looks_only_back(test.selector):
                    return False
            case op.Apply(word) if word.name in _LOCAL_WORDS:
                pass
            case _ if not isinstance(operation, _LOCAL_OPERATIONS):
                return False
    return True


def _looks_only_back(selector: str) -> bool:
    """Whether it has only tags, attributes and combinators, so that no later node bears on what it matches."""
    return not _COMPOUND.sub("", selector).strip(" \t\n>+~")


def _mark(compound: str) -> op.Mark | None:
    """The rarest text that the start tag of a compound selector's match must have."""
    for test in _TEST.finditer(compound):
        name = _SHORTHANDS.get(test["sign"]) or test["name"].lower()
        text = test["word"] or (test["value"] or "").strip("\"'")
        if _SEARCHABLE.fullmatch(text):
            is_cased = bool(test["name"] and test["flag"] != "i" and _CASED_ATTRIBUTE.fullmatch(name))
            return op.Mark(text, name, is_part=test["relation"] not in (None, "=", "~="), is_cased=is_cased)
    tag = _TAG.match(compound)
    return op.Mark(tag[0].lower()) if tag and tag[0].lower() not in _IMPLIED_TAGS else None
