"""Checks the small languages inside a spec: selectors, XPath, regexes and JMESPath."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property

from ...hel import nodes as n
from ...hel.diagnostics import Report, rewrite
from ...hel.printer import quote, show
from ...runtime.document import Document
from ...runtime.engines import Engine, Node
from ...runtime.extract.jsons import is_keys
from ...runtime.extract.regexes import TimedRegex

MAX_LENGTH = 10_000
MAX_REPEATS = 100_000
_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
# Every engine knows a few tags, classes and ids.
_PLAIN_SELECTOR = re.compile(r"[.#]?[a-z][\w-]*+(?:(?:[.#]|(?: > | )[.#]?)[a-z][\w-]*+){0,9}", re.ASCII | re.IGNORECASE)
_REGEX_PART = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{(\d{1,10})|.", re.DOTALL)
_GROUP_NAME = re.compile(r"\\(?:(\d)(\d?)|g<(\w+)>)?")


def _too_long(report: Report, at: n.Node, text: str) -> bool:
    if len(text) > MAX_LENGTH:
        report.error(at, f"this is longer than the limit of {MAX_LENGTH:,} characters")
    return len(text) > MAX_LENGTH


class Queries:
    """Tries selectors and XPath on the engine that will run them, which `load_engine` imports if one needs it."""

    def __init__(self, report: Report, load_engine: Callable[[], Engine], xml_root: Node = None) -> None:
        self._report = report
        self._load_engine = load_engine
        self._xml_root = xml_root
        self.is_xml = xml_root is not None

    @cached_property
    def _dom(self) -> Engine:
        return self._load_engine()

    @cached_property
    def _root(self) -> Node:
        return self._xml_root if self.is_xml else self._dom.parse("<p>text</p>", None)[1]

    @cached_property
    def for_xml(self) -> Queries:
        from ...runtime.formats.xml_pages import XmlFormat

        page = XmlFormat().parse(Document("<p>text</p>"), self._dom)
        return Queries(self._report, lambda: page.dom, page.root)

    def selector(self, at: n.Node, selector: str) -> None:
        if _too_long(self._report, at, selector):
            return
        bare = _QUOTED.sub('""', selector)
        if re.search(r"(?i):scope\b|^\s*[>+~]", bare):
            hint = "use a step for that: .t for a child, .next(t) for a sibling"
            self._report.error(at, f"the selector {quote(selector)} cannot start from its node", hint)
        elif found := re.search(r"::(text|attr)\b", bare):
            hint = f"leave it out and write {'.txt' if found[1] == 'text' else '.getAttr(…)'} after the selector"
            self._report.error(at, f"{found[0]} is not CSS", hint)
        elif not _PLAIN_SELECTOR.fullmatch(selector):
            try:
                self._dom.select(self._root, selector)
            except (ValueError, RecursionError) as error:
                cause = str(error).replace(repr(selector), "").replace(" :", ":")
                self._report.error(at, f"{quote(selector)} is not a selector that the engine knows", cause)
        if not self.is_xml and re.search(r"(?i)(?<![\w.#-])table[^\s>,]*\s*>\s*tr\b(?!-)", bare):
            self._report.warn(at, "table > tr finds nothing, since the tree has a tbody", "write table > tbody > tr")

    def xpath(self, at: n.Text, relative: bool) -> None:
        expression = at.value
        if _too_long(self._report, at, expression):
            return
        if relative and (found := re.match(r"[\s(]*(?=/)", expression)):
            mended = quote(f"{found[0]}.{expression[found.end() :]}")
            self._report.error(at, "an XPath that starts with / leaves its node", rewrite(at, mended))
            return
        try:
            self._dom.xpath(self._root, expression)
        except (ValueError, RecursionError) as error:
            self._report.error(at, f"{quote(expression)} is not XPath 1.0", str(error))

    def gives_text(self, expression: str) -> bool:
        """Whether an XPath gives strings, which have no place in the tree."""
        if re.search(r"(@[\w*:.-]+|text\(\))\s*\)?(\[[^\[\]]*\])*\s*$", _QUOTED.sub('""', expression[-200:])):
            return True
        try:
            return not isinstance(self._dom.xpath(self._root, expression), list)
        except (ValueError, RecursionError):
            return False


def regex(report: Report, written: n.Regex | n.Text) -> TimedRegex | None:
    """The compiled regex, or `None` after an error. A string is read as a regex."""
    pattern, flags = (written.pattern, written.flags) if isinstance(written, n.Regex) else (written.value, "")
    if _too_long(report, written, pattern):
        return None
    if _repeats(pattern) > MAX_REPEATS:
        report.error(written, f"the counts in this regex multiply to more than the limit of {MAX_REPEATS:,}")
        return None
    try:
        (compiled := TimedRegex(pattern, flags)).search("")
        return compiled
    except Exception as error:  # noqa: BLE001 - a bad pattern raises one of many types
        report.error(written, f"{show(written)} is not a regex: {error}", r"a character such as ( is written \(")
        return None


def group_names(written: n.Regex) -> list[str | None]:
    return TimedRegex(written.pattern, written.flags).names


def _repeats(pattern: str) -> int:
    """How long the pattern is with its least counts written out, which is what compiling it costs."""
    sizes, last = [0], 0
    for part in _REGEX_PART.finditer(pattern):
        if part[0] == "(":
            sizes.append(0)
            continue
        if part[1]:
            last *= max(int(part[1]) - 1, 0)
        else:
            last = sizes.pop() if part[0] == ")" and len(sizes) > 1 else 1
        sizes[-1] += last
        if sizes[-1] > MAX_REPEATS:
            break
    return sum(sizes)


def replacement(text: str, names: list[str | None]) -> str:
    """The second argument of `replace` as a template for `sub`. A group that does not exist raises `LookupError`."""

    def group(found: re.Match[str]) -> str:
        first, second, name = found.groups("")
        if not first and not name:
            return r"\\"
        if second and int(first + second) <= len(names):
            first, second = first + second, ""
        name = name or first
        if not (int(name) <= len(names) if name.isascii() and name.isdigit() and len(name) < 9 else name in names):
            raise LookupError(name)
        return rf"\g<{name}>{second}"

    return _GROUP_NAME.sub(group, text)


def for_every_item(query: n.Text) -> str:
    """The operator that gives all the items of this query."""
    return f"json[*] {quote(query.value.removesuffix('[*]') or '@')}"


def jmespath_query(report: Report, written: n.Text) -> None:
    if is_keys(written.value) or _too_long(report, written, written.value):
        return
    import jmespath
    from jmespath.functions import Functions

    try:
        pending = [jmespath.compile(written.value).parsed]
    except (ValueError, RecursionError) as error:
        cause = str(error).splitlines()[0].rstrip(":")
        hint = """a key with - or @ in it is quoted: json '"@id"'"""
        report.error(written, f"{show(written)} is not a JMESPath query: {cause}", hint)
        return
    while pending:
        node = pending.pop()
        pending += [child for child in node["children"] if isinstance(child, dict)]
        if node["type"] == "function_expression" and node["value"] not in Functions.FUNCTION_TABLE:
            report.error(written, f"JMESPath has no function {node['value']}")
