"""The outline of an HTML page, from what the survey for proposals finds on it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...form_wizard import Form, forms_of
from ...hel.printer import quote
from ...proof.glimpses import shorten
from ...runtime.engines import Node
from ..induce.runner import RuleRunner
from ..naming import field_name, list_name, value_name
from ..pages.page_index import PageIndex
from ..pages.selectors import css
from ..propose import pagination, records
from ..propose.kinds import body, common, price, recognition
from ..propose.survey import embedded, labelled, lists, locators, tables
from ..propose.survey.landmarks import Landmarks
from . import json_data
from .entries import OutlineEntry, Section
from .record_fields import list_entry, name_in, named_elements, record_entry

_MIN_ITEMS = 3
# A page with this many records is not searched for a price or a main text.
_LONG_LIST = 1000
_MAX_ACTION = 30
# The characters that make a text the page's main one.
_MIN_BODY = 500
# What a list or a table keeps of its weight in a menu or a footer, and a table that does not name its columns.
_BOILERPLATE_SHARE, _HEADLESS_SHARE = 0.05, 0.2
# Siblings are parts of the page if one has more texts than this, and so many times as many as a quarter of them.
_SECTION_TEXTS, _SECTION_FACTOR = 40, 3
# No item of a plain list has more texts or characters than this.
_MAX_ITEM_TEXTS, _MAX_ITEM_LENGTH = 12, 1000
_MAX_MENUS = 2
# Of a page's plain lists, other texts and forms, as a rule only the first few are of use.
_LIST_FADING, _TEXT_FADING, _FORM_FADING = 0.3, 0.25, 0.7
_SIMPLE_SIGNATURE = re.compile(r"[a-z][a-z0-9]*(\.[A-Za-z_][\w-]*)?")
_METAS = ("description", "og:title", "og:image", "og:type", "product:price:amount", "article:published_time", "author")


class MarkupSurvey:
    """Finds the sections of one page. Finding a rule takes time, so of each sort only the `most` best get one."""

    def __init__(self, index: PageIndex, most: int) -> None:
        self._index, self._most = index, most
        self._marks = Landmarks.of(index)
        # The tables and the items that are listed, so that nothing in them is listed again.
        self._listed: set[Node] = set()
        self._around_listed: set[Node] = set()

    def sections(self) -> list[Section]:
        found = [each for each in tables.data_tables(self._index) if not self._marks.is_hidden(each.node)]
        self._listed.update(each.node for each in found if each.header)
        repeated = lists.repeated_regions(self._index, skipped=self._listed) or self._pairs()
        labels = self._labels()
        regions = self._regions(repeated)
        others = [each for each in found if each.header or not self._is_covered(each, labels)]
        self._list([each.node for each in others])
        page = Section("The page", "value", list(self._page_values(repeated)))
        self._list([each.node for each in labels])
        label_entries = [OutlineEntry(field_name(each.label) or "value", each.rule) for each in labels]
        return [
            page,
            self._tables(others),
            regions,
            Section("Labels", "label", label_entries),
            self._plain_lists(),
            self._named_texts(),
            self._forms(),
            Section("Embedded data", "embedded item", list(self._embedded())),
        ]

    def _list(self, nodes: Sequence[Node]) -> None:
        self._listed.update(nodes)
        for node in nodes[: lists.SAMPLE]:
            self._around_listed.update(self._index.ancestors_or_self(node))

    def _is_listed(self, node: Node) -> bool:
        return not self._listed.isdisjoint(self._index.ancestors_or_self(node))

    def _weight(self, node: Node, length: float) -> float:
        return length * _BOILERPLATE_SHARE if self._marks.is_boilerplate(node) else length

    def _page_values(self, repeated: list[lists.RepeatedRegion]) -> Iterator[OutlineEntry]:
        index = self._index
        rules = {"title": ['css("title").txt']}
        if self._marks.headline is not None and "<footer>" not in self._marks.regions(self._marks.headline):
            rules["heading"] = common.headline_rules(index)
        if len(repeated[0].items if repeated else ()) < _LONG_LIST:
            if recognition.page_kind(index, repeated) == "product":
                rules["price"] = [rule for rule in price.rules(index)[:1] if not self._reads_a_record(rule)]
            if body.expected_length(index) - body.expected_length(index, within=self._listed) >= _MIN_BODY:
                rules["text"] = body.rules(index)
        if not (self._listed or rules.get("text")) and self._marks.headline is None:
            rules["text"] = [r'body.lines, join "\n\n"']
        rules["subheadings"] = ['css("h2")[*].txt']
        rules["next"] = [chain for field in pagination.next_field([index]) for chain in field.chains]
        return (OutlineEntry(name, own[0]) for name, own in rules.items() if own)

    def _reads_a_record(self, rule: str) -> bool:
        results = RuleRunner((self._index,)).run([rule], traced=True)
        return any(self._is_listed(node) for own in results.values() for node in own[self._index.scope].nodes)

    def _pairs(self) -> list[lists.RepeatedRegion]:
        """Lists of two records, as on a last page. Only a class that both have tells them from two columns."""
        found = lists.repeated_regions(self._index, skipped=self._listed, min_items=2)
        return [each for each in found if "." in self._index.signature(each.items[0])]

    def _regions(self, repeated: list[lists.RepeatedRegion]) -> Section:
        entries: dict[str, OutlineEntry] = {}
        around: set[Node] = set()
        more = 0
        for items, _ in repeated:
            if self._is_listed(items[0]) or not around.isdisjoint(items) or self._are_sections(items):
                continue
            if len(entries) >= self._most:
                more += 1
            elif entry := record_entry(self._index, items):
                entries.setdefault(entry.rule, entry)
                self._list(items)
                around.update(self._index.ancestors_or_self(items[0]))
        return Section("Repeated regions", "repeated region", list(entries.values()), more)

    def _are_sections(self, items: Sequence[Node]) -> bool:
        """Whether some siblings are parts of the page, which differ too much in size to be records."""
        sizes = sorted(len(self._index.text_range(item)) for item in items[: lists.SAMPLE])
        return sizes[-1] > max(_SECTION_TEXTS, _SECTION_FACTOR * sizes[len(sizes) // 4])

    def _labels(self) -> list[labelled.LabelledValue]:
        found = [each for each in labelled.labelled_values(self._index) if not self._is_listed(each.node)]
        sheet = set(labelled.largest_group(self._index, found))
        return sorted(found, key=lambda each: each not in sheet)

    def _is_covered(self, table: tables.DataTable, labels: list[labelled.LabelledValue]) -> bool:
        """Whether the rows of a table are listed already, as records or as labels."""
        inside = sum(self._index.contains(table.node, each.node) for each in labels)
        return 2 * (inside + sum(map(self._is_listed, table.body))) >= len(table.body)

    def _tables(self, found: list[tables.DataTable]) -> Section:
        def weight(table: tables.DataTable) -> float:
            return self._weight(table.node, self._index.length(table.node)) * (1 if table.header else _HEADLESS_SHARE)

        entries = []
        of_content = [each for each in found if each.header or not self._marks.is_boilerplate(each.node)]
        for table in sorted(of_content, key=weight, reverse=True)[: self._most]:
            (suggestion,) = tables.suggestions(self._index, [table])
            if suggestion.paths:
                links = records.table_link(self._index, table)
                named = suggestion._replace(name=field_name(table.caption) or "rows")
                entries.append(list_entry(named._replace(fields=[*suggestion.fields, *links])))
        return Section("Tables", "table", entries, len(found) - len(entries))

    def _plain_lists(self) -> Section:
        """Lists whose items are one text each, such as ingredients, tags and menus."""
        index = self._index
        weights = {items: self._weight(items[0], sum(map(index.length, items))) for items in self._sibling_groups()}
        entries: dict[str, OutlineEntry] = {}
        more = menus = 0
        for items in sorted(weights, key=weights.__getitem__, reverse=True):
            if self._is_listed(items[0]) or self._around_listed.issuperset(items[:2]):
                continue
            is_menu = self._marks.is_boilerplate(items[0])
            menus += is_menu
            if len(entries) >= self._most or (is_menu and menus > _MAX_MENUS):
                more += 1
            elif path := self._path_to(items):
                entries.setdefault(path, OutlineEntry(list_name(index, items[0]), f"{path}.txt"))
                self._list(items)
        return Section("Plain lists", "plain list", list(entries.values()), more, _LIST_FADING)

    def _sibling_groups(self) -> Iterator[tuple[Node, ...]]:
        index, dom = self._index, self._index.dom
        groups: dict[tuple[Node, str], list[Node]] = defaultdict(list)
        for item in index.select(index.page.top, "li, a, div[class], span[class], p[class], article, dd"):
            if index.length(item):
                groups[dom.parent(item), "li" if dom.tag(item) == "li" else index.signature(item)].append(item)
        for (_, signature), items in groups.items():
            is_list = len(items) >= _MIN_ITEMS and signature not in ("div", "span", "p")
            if is_list and all(map(self._is_short, items)) and not self._is_passed_over(items):
                yield tuple(items)

    def _is_short(self, item: Node) -> bool:
        return len(self._index.text_range(item)) <= _MAX_ITEM_TEXTS and self._index.length(item) <= _MAX_ITEM_LENGTH

    def _is_passed_over(self, items: list[Node]) -> bool:
        """Whether some items are hidden or listed already, or are the links in a paragraph."""
        index = self._index
        are_links = index.dom.tag(items[0]) == "a"
        is_prose = are_links and 2 * sum(map(index.length, items)) < index.length(index.dom.parent(items[0]))
        return is_prose or self._marks.is_hidden(items[0]) or self._is_listed(items[0])

    def _path_to(self, items: tuple[Node, ...]) -> str | None:
        index, dom = self._index, self._index.dom
        parent, tag, signature = dom.parent(items[0]), dom.tag(items[0]), index.signature(items[0])
        if "." in signature and _SIMPLE_SIGNATURE.fullmatch(signature):
            if self._marks.select(signature) == list(items):
                return f"{css(signature)}[*]"
            if tag != "li" and index.select(parent, signature) != list(items):
                return None
            step = f".{css(signature)}" if tag != "li" else ".li"
        else:
            step = f".{tag}"
        return next((f"{path}{step}[*]" for path in locators.paths_to(index, parent)), None)

    def _named_texts(self) -> Section:
        """The short texts that have a class or an id and are not listed yet, those nearest to the headline first."""
        index, marks = self._index, self._marks
        start = index.page.root if marks.headline is None else marks.headline
        self._list([start] if marks.headline is not None else [])
        named = (each for each in named_elements(index, index.page.root) if each not in self._around_listed)
        own = (each for each in named if not (marks.is_boilerplate(each) or marks.is_related(each)))
        found = [each for each in own if not (self._is_listed(each) or index.dom.tag(each) == "h2")]
        nearest = sorted(found, key=lambda each: abs(marks.distance(start, each)))[: 2 * self._most]
        entries = []
        for element in nearest:
            if not self._is_listed(element) and (paths := locators.first_match_paths(index, element)):
                entries.append(OutlineEntry(name_in(paths[0]) or value_name(index.scope, element), f"{paths[0]}.txt"))
                self._list([element])
        return Section("Other texts", "other text", entries, len(found) - len(nearest), _TEXT_FADING)

    def _forms(self) -> Section:
        def rank(form: Form) -> tuple[bool, int]:
            return self._marks.is_hidden(form.node), -sum(field.type != "hidden" for field in form.fields)

        # A list has the same form in each of its records.
        alike = {(form.action, *(each.name for each in form.fields)): form for form in forms_of(self._index.page)[::-1]}
        forms = sorted((form for form in reversed(alike.values()) if form.fields), key=rank)
        entries = [entry for form in forms[: self._most] if (entry := self._form_entry(form))]
        title = "Forms, for which w4fc form writes retrieval rules"
        return Section(title, "form", entries, len(forms) - len(entries), _FORM_FADING)

    def _form_entry(self, form: Form) -> OutlineEntry | None:
        dom, paths = self._index.dom, locators.paths_to(self._index, form.node)
        if not paths:
            return None
        name = field_name(dom.attr(form.node, "id") or dom.attr(form.node, "name") or "") or "form"
        # A form that is misnested in a table has its fields beside it.
        if dom.select_one(form.node, "[name]") is None:
            return OutlineEntry(name, f"{paths[0]}.click()")
        action = shorten(re.sub(r'^\w+://[^/]*|[?"[].*', "", form.action or "") or "this page", _MAX_ACTION)
        return OutlineEntry(name, f'{paths[0]}.css("[name]")[*].getAttr(name)', note=f"{form.method} to {action}")

    def _embedded(self) -> Iterator[OutlineEntry]:
        """The page's own schema.org items, the lists in its scripts, the other values of those, and its metadata."""
        index = self._index
        yield from sorted(self._schema_items(), key=lambda each: -len(each.fields))
        states = {each.rule: each.data for each in reversed(embedded.script_states(index))}
        found = {rule: json_data.record_lists(data, rule) for rule, data in states.items()}
        arrays = sorted((each for own in found.values() for each in own), key=lambda each: -each.weight)
        scripts = [OutlineEntry("script", rule, json_data.values(data, found[rule])) for rule, data in states.items()]
        scripts = sorted((each for each in scripts if each.fields), key=lambda each: -len(each.fields))
        # The largest of each sort come first.
        yield from (each.entry for each in arrays[:1])
        yield from scripts[:1]
        metas = [OutlineEntry(field_name(name), f".{rule}") for name in _METAS for rule in self._marks.meta_rules(name)]
        if metas:
            yield OutlineEntry("meta", "html", metas)
        yield from (each.entry for each in arrays[1:])
        yield from scripts[1:]

    def _schema_items(self) -> Iterator[OutlineEntry]:
        seen = set()
        for name in embedded.schema_types(self._index):
            for at, item in enumerate(embedded.schema_items(self._index, name)):
                if embedded.is_own(item) and id(item.thing) not in seen:
                    seen.add(id(item.thing))
                    fields = [each for each in json_data.values(item.data(), []) if "@" not in each.rule]
                    if fields:
                        yield OutlineEntry(
                            field_name(name), f"schema({quote(name)})" + (f"[{at}]" if at else ""), fields
                        )
                    break
