"""The open pages, and the calls that show and change a spec on them."""

from __future__ import annotations

import re
import threading
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from ..compiler.names import unused
from ..nsl.links import Request
from ..proof.glimpses import shorten
from ..proof.saved import SavedPage, folder_of
from ..runtime.document import Markup, read
from ..runtime.forms.clicks import click
from ..runtime.session import Session
from ..runtime.wrapper import Wrapper
from . import locators, results
from .draft import Draft, draft_of
from .editing import fields, selections
from .editing.actions import ACTIONS
from .editing.context import EditContext, MarkedNode
from .errors import Refusal
from .folder import Folder
from .samples import Sample, Samples

Given = Mapping[str, Any]
PAGE_ENDINGS = (".html", ".htm", ".xhtml")


class Workbench:
    """It keeps pages, and no spec: each call brings the editor's text. Rules are run under `lock` only."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.samples = Samples()
        self.lock = threading.RLock()
        self.session = Session()
        self._fetchers: dict[object, Wrapper] = {}

    def edit_context(self, given: Given) -> EditContext:
        draft, page = draft_of(given["text"]), given.get("page")
        keys = [key for key in (page, *given.get("pages", ())) if key and (key == page or key in self.samples)]
        samples = {key: self.samples[key] for key in keys}
        # While the spec is being typed its options are unknown, so the trees stay as they were.
        trees = {key: (draft.broken and each.last) or each.tree(draft.wrapper) for key, each in samples.items()}
        marks = {key: [MarkedNode(*each) for each in own] for key, own in given.get("marks", {}).items()}
        return EditContext(draft, given.get("kind"), page, trees, marks)

    def show(self, given: Given) -> dict[str, Any]:
        return self._shown(self.edit_context(given), given)

    def edit(self, given: Given) -> dict[str, Any]:
        context = self._as_seen(given)
        context.draft.sound()
        outcome = ACTIONS[given["action"]](context, given)
        context = outcome.context.validated()
        changed = {"text": context.draft.text, "marks": context.marks, "names": outcome.names}
        return {**changed, **outcome.extra, **self._shown(context, given)}

    def node(self, given: Given) -> dict[str, Any]:
        tree = self.samples[given["page"]].last
        assert tree is not None
        return locators.describe(tree, tree.node(given["node"]))

    def pick(self, given: Given) -> dict[str, Any]:
        """What could be taken from a clicked node, and what else could be done with it."""
        context = self._as_seen(given)
        tree, dom = context.tree, context.tree.page.dom
        node = tree.node(given["node"])
        within, control = context.list_around(node), fields.clickable(tree, node)
        takes = {}
        for take in fields.TAKES:
            if (holder := fields.source_node(tree, node, take)) is not None:
                name = unused(fields.name_for(tree, node, take), context.siblings(within or ()))
                takes[take] = {"name": name, "value": shorten(fields.value_of(tree, holder, take), 200)}
        text = tree.text(node)
        start, end = (given.get("part") and selections.selection_offsets(text, given["part"])) or (0, 0)
        before = "…" * (start > 30) + text[max(0, start - 30) : start]
        return {
            "takes": takes,
            "part": end and [before, shorten(text[start:end], 80), shorten(text[end:], 30)],
            "within": within,
            "clickable": control is not None and click(tree.page, control) is not None,
            "form": any(dom.tag(each) == "form" for each in tree.around(node)),
            "refusal": context.draft.fault,
        }

    def candidates(self, given: Given) -> dict[str, Any]:
        context = self._as_seen(given)
        return {"offered": results.candidates(context, context.entry(given["names"]))}

    def open(self, given: Given) -> dict[str, Any]:
        """A page from a file, an address, a retrieval rule or a link. Others may use the workbench meanwhile."""
        draft, kind, file = draft_of(given["text"]), None, given.get("file")
        if file:
            markup, kind = self._read(draft, given)
        elif "url" in given:
            kind = draft.kind_name(given["kind"]) if draft.spec.kinds else None
            markup = self._fetcher(draft).get(Request(_with_scheme(given["url"])), self.session, kind)
        elif "rule" in given:
            kind = draft.sound().wrapper.rules[given["rule"]].kind
            try:
                markup = self._fetcher(draft).retrieve(given["rule"], given["arguments"], self.session)
            except ValueError as error:
                raise Refusal(str(error)) from None
        else:
            with self.lock:
                request, kind = self._link(given)
            markup = self._fetcher(draft).visitor(self.session).follow(request, kind)
        return self.add(Sample(markup, file), draft) | {"kind": kind}

    def add(self, sample: Sample, draft: Draft) -> dict[str, Any]:
        with self.lock:
            page = sample.tree(draft.wrapper).page
            title = page.dom.select_one(page.top, "head > title")
            text = "" if title is None else page.dom.text(title)
            key = self.samples.add(sample)
        return {"id": key, "title": shorten(text or page.name, 80), "url": page.url, "name": page.name}

    def _as_seen(self, given: Given) -> EditContext:
        context = self.edit_context(given)
        if context.page and context.tree.key != given.get("tree"):
            raise Refusal("The page's tree has just changed with the spec's options; try again.", 409)
        return context

    def _shown(self, context: EditContext, given: Given) -> dict[str, Any]:
        answer = {
            "outline": results.outline(context.draft),
            "shown": None if context.draft.broken else results.results(context),
        }
        if context.page and context.tree.key != given.get("tree"):
            tree, file = context.tree, self.samples[context.page].file
            base = tree.page.base.address
            if not base.lower().startswith(("http://", "https://")):
                base = f"/beside/{context.page}/{quote(file or '')}"
            answer["tree"] = {"key": tree.key, "options": tree.options, "base": base, "rows": tree.as_data()}
        return answer

    def _fetcher(self, draft: Draft) -> Wrapper:
        """One wrapper for all drafts that fetch alike, so that editing a rule costs no new login or browser."""
        return self._fetchers.setdefault((draft.spec.options, draft.spec.retrieval), draft.wrapper)

    def _read(self, draft: Draft, given: Given) -> tuple[Markup, str | None]:
        """One of the spec's saved pages brings its address and its kind."""
        path, wrapper = self.folder.path(given["file"], *PAGE_ENDINGS), draft.wrapper
        self.folder.path(self.folder.name(path.with_suffix(".source")))
        if not any(each.suffix == ".pages" for each in path.parents[:2]):
            return read(path, wrapper.options.max_page_bytes)._replace(name=given["file"]), None
        markup = SavedPage(path, wrapper.default).markup(wrapper)._replace(name=given["file"])
        kinds = [each.title for each in draft.spec.kinds]
        is_own = given.get("name") and folder_of(self.folder.path(given["name"])) in path.parents and kinds
        return markup, (path.parent.name if path.parent.name in kinds else kinds[0]) if is_own else None

    def _link(self, given: Given) -> tuple[Request, str | None]:
        context = self._as_seen(given)
        node, page = context.tree.node(given["link"]), context.tree.page
        text, kind = click(page, node), context.title if context.kind else None
        if entry := context.link_at(node):
            hit = context.hit_around(entry.names, node)
            assert hit is not None
            text, kind = context.run().at(hit.position), fields.leaf_type(entry.field.type).arguments[0].name
        if (link := page.base.link(text, object)) is None:
            raise Refusal("This leads to no web page.")
        if "://" not in link.url:
            raise Refusal(
                "This page is a file without an address, so its links lead nowhere. Open the other page yourself."
            )
        return link.request, kind


def _with_scheme(typed: str) -> str:
    """An address as a browser would complete it."""
    if re.match(r"[A-Za-z][\w+.-]*:(?!\d+(/|$))", typed):
        return typed
    return ("http://" if re.match(r"(localhost|[\d.]+)(:\d+)?(/|$)", typed) else "https://") + typed
