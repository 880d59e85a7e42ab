"""The open pages, and the calls that show and change a spec on them."""

from __future__ import annotations

import re
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from ..archives.unpacking import DATA_ENDINGS, PAGE_ENDINGS, read_page
from ..compiler.package_folder import package_name
from ..nsl.errors import ExtractionError, RetrievalError
from ..nsl.links import Request
from ..proof.glimpses import shorten
from ..proof.saved import SavedPage, folder_of
from ..runtime.document import Document
from ..runtime.engines import Node
from ..runtime.forms.clicks import click
from ..runtime.wrapper import Wrapper
from . import locators, results
from .choices import Choice, choices_of, form_step
from .credentials import Credentials
from .draft import Draft, draft_of, renamed_kinds
from .editing import browser_steps, fields, offers, selections, takes, teachings
from .editing.actions import ACTIONS
from .editing.context import EditContext, MarkedNode
from .errors import Refusal
from .folder import Folder
from .samples import Sample, Samples
from .trees import Tree

# The JSON of a call from the browser.
Payload = Mapping[str, Any]
# How many characters the card shows on either side of a selected part.
_AROUND_PART = 30
# Long enough for a thread that waits for the lock to take it.
_TURN_SECONDS = 0.002


class Workbench:
    """It keeps pages, and no spec: each call brings the editor's text. Rules are run under `lock` only."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.samples = Samples()
        self.lock = threading.RLock()
        self.credentials = Credentials()
        self._fetchers: dict[object, Wrapper] = {}

    def edit_context(self, payload: Payload) -> EditContext:
        draft, page = draft_of(payload["text"]), payload.get("page")
        keys = [key for key in (page, *payload.get("pages", ())) if key and (key == page or key in self.samples)]
        samples = {key: self.samples[key] for key in keys}
        kind = None if draft.broken or draft.is_blank(payload.get("kind")) else draft.kind_name(payload.get("kind"))
        # While the spec is being typed its options are unknown, so the trees stay as they were.
        trees = {key: (draft.broken and each.last) or each.tree(draft.wrapper, kind) for key, each in samples.items()}
        marks = {key: [MarkedNode(*each) for each in own] for key, own in payload.get("marks", {}).items()}
        return EditContext(draft, payload.get("kind"), page, trees, marks)

    def show(self, payload: Payload) -> dict[str, Any]:
        return self._shown(self.edit_context(payload), payload)

    def edit(self, payload: Payload) -> dict[str, Any]:
        context = self._as_seen(payload)
        context.draft.sound()
        outcome = ACTIONS[payload["action"]](context, payload)
        context = outcome.context.validated()
        trees = self.edit_context({**payload, "text": context.draft.text}).trees
        # An option may have changed the trees, and with them the numbers of the marked nodes.
        are_same = context.trees.items() <= trees.items()
        context = replace(context, trees=trees, marks=context.marks if are_same else {})
        changed = {"text": context.draft.text, "marks": context.marks, "names": outcome.names}
        return {**changed, **outcome.extra, **self._shown(context, payload)}

    def node(self, payload: Payload) -> dict[str, Any]:
        tree = self.samples[payload["page"]].last
        assert tree is not None
        return locators.describe(tree, tree.node(payload["node"]))

    def pick(self, payload: Payload) -> dict[str, Any]:
        """What could be taken from a clicked node, and what else could be done with it."""
        context = self._as_seen(payload)
        tree = context.tree
        if (fault := self.samples[payload["page"]].fault) and not context.draft.is_blank(context.kind_name):
            raise Refusal(f"{fault}. The kind {context.title} cannot read it: give it another kind.")
        node = tree.node(payload["node"])
        within, text = context.list_around(node), tree.text(node)
        start, end = (payload.get("part") and selections.selection_offsets(text, payload["part"])) or (0, 0)
        before = text[:start] if start <= _AROUND_PART else "…" + text[start - _AROUND_PART : start]
        return {
            **offers.for_node(context, node, within or (), text[start:end]),
            **_controls(tree, node),
            "part": end and [before, shorten(text[start:end], 80), shorten(text[end:], _AROUND_PART)],
            "within": within,
            "isNextLink": not end and offers.is_next_link(tree, node),
            "teachings": teachings.offers(context, node, payload.get("selected"), within, has_part=bool(end)),
            "refusal": context.draft.fault,
        }

    def candidates(self, payload: Payload) -> dict[str, Any]:
        """The rules that fit a field. Each is run on the whole page, so a click may go between two of them."""
        with self.lock:
            context = self._as_seen(payload)
        pending = results.candidates(context, context.entry(payload["names"]))
        offered: list[dict[str, Any]] = []
        while True:
            with self.lock:
                if (candidate := next(pending, None)) is None:
                    return {"offered": offered}
            offered.append(candidate)
            time.sleep(_TURN_SECONDS)

    def open(self, payload: Payload) -> dict[str, Any]:
        """A page from a file, an address, a retrieval rule or a link. Others may use the workbench meanwhile."""
        draft, kind, file = draft_of(payload["text"]), None, payload.get("file")
        fetcher, session = self._fetcher(draft), self.credentials.session(draft.wrapper)
        if file:
            document, kind = self._read(draft, payload)
        elif "url" in payload:
            kind = draft.kind_name(payload["kind"]) if draft.spec.kinds else None
            self.credentials.remember(url := _with_scheme(payload["url"]))
            # A spec may have steps for its first kind before that has a rule.
            document = fetcher.get(Request(url), session, kind or fetcher.default.schema.name)
        elif "rule" in payload:
            kind = draft.sound().wrapper.rules[payload["rule"]].kind
            for argument in payload["arguments"].values():
                self.credentials.remember(str(argument))
            try:
                document = fetcher.retrieve(payload["rule"], payload["arguments"], session)
            except ValueError as error:
                raise Refusal(str(error)) from None
        else:
            with self.lock:
                request, kind = self._link(payload)
            document = fetcher.fetch(request, session, kind)
        return self.add(Sample(document, file), draft) | {"kind": kind}

    def choices(self, draft: Draft, name: str, pages: list[str]) -> dict[str, list[Choice]]:
        """What a rule's form offers for its parameters. The form's page is fetched unless it is among `pages`."""
        rule = draft.wrapper.rules[name]
        if (step := form_step(rule)) is None:
            return {}
        url = rule.address({}) if all(isinstance(part, str) for part in rule.url) else None
        with self.lock:
            for page in (self.samples[key].tree(draft.wrapper).page for key in pages if key in self.samples):
                if url in (None, page.url) and (found := choices_of(step, page)):
                    return found
        if url and rule.method == "GET":
            # Without the form's page the arguments are typed, and sending them will tell what is wrong with it.
            with suppress(RetrievalError, ExtractionError):
                document = self._fetcher(draft).get(Request(url), self.credentials.session(draft.wrapper))
                return choices_of(step, draft.wrapper.open_html(document, tidy=True))
        return {}

    def add(self, sample: Sample, draft: Draft) -> dict[str, Any]:
        with self.lock:
            page = sample.tree(draft.wrapper).page
            element = page.dom.select_one(page.top, "head > title") if page.format == "html" else None
            text = "" if element is None else page.dom.text(element)
            key = self.samples.add(sample)
        title = shorten(text or page.name, 80)
        names = {"title": title, "url": page.url, "name": page.name, "specName": _spec_name(page.url)}
        return {"id": key, "fault": sample.fault, **names}

    def _as_seen(self, payload: Payload) -> EditContext:
        """The context of a click. A page of another format than the one in view can teach it nothing."""
        context = self.edit_context(payload)
        if context.page is None:
            return context
        if context.tree.key != payload.get("tree"):
            raise Refusal("The page's tree has just changed with the spec's options; try again.", 409)
        own = context.tree.page.format
        return replace(context, trees={key: tree for key, tree in context.trees.items() if tree.page.format == own})

    def _shown(self, context: EditContext, payload: Payload) -> dict[str, Any]:
        answer: dict[str, Any] = {
            "renamed": list(renamed_kinds(payload.get("kinds", ()), context.draft.kind_titles).items()),
            "outline": results.outline(context.draft),
            "shown": None if context.draft.broken else results.results(context),
        }
        if context.page and context.tree.key != payload.get("tree"):
            tree, file = context.tree, self.samples[context.page].file
            base = tree.page.base.address
            if not base.lower().startswith(("http://", "https://")):
                base = f"/beside/{context.page}/{quote(file or '')}"
            answer["tree"] = {"key": tree.key, "options": tree.options, "base": base, "rows": tree.as_data()}
            left_out = {tree.numbers[node]: count for node, count in tree.left_out.items()}
            answer["tree"] |= {"format": tree.page.format, "leftOut": left_out}
        return answer

    def _fetcher(self, draft: Draft) -> Wrapper:
        """One wrapper for all drafts that fetch alike, so that editing a rule costs no new login or browser."""
        return self._fetchers.setdefault((draft.spec.options, draft.spec.retrieval), draft.wrapper)

    def _read(self, draft: Draft, payload: Payload) -> tuple[Document, str | None]:
        """One of the spec's saved pages brings its address and its kind."""
        path, wrapper = self.folder.path(payload["file"], *PAGE_ENDINGS, *DATA_ENDINGS), draft.wrapper
        self.folder.path(self.folder.name(SavedPage(path, wrapper.default).source_path))
        if not any(each.suffix == ".pages" for each in path.parents[:2]):
            return read_page(path, wrapper.options.max_page_bytes)._replace(name=payload["file"]), None
        document = SavedPage(path, wrapper.default).markup(wrapper)._replace(name=payload["file"])
        kinds = draft.kind_titles
        is_own = payload.get("name") and folder_of(self.folder.path(payload["name"])) in path.parents and kinds
        return document, (path.parent.name if path.parent.name in kinds else kinds[0]) if is_own else None

    def _link(self, payload: Payload) -> tuple[Request, str | None]:
        context = self._as_seen(payload)
        node, page = context.tree.node(payload["link"]), context.tree.page
        text = click(page, node) if page.format == "html" else takes.address_at(context.tree, node)
        kind = context.title if context.kind else None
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


def _controls(tree: Tree, node: Node) -> dict[str, bool]:
    """Whether a node is in a link or a button, in one that needs a script, and in a form."""
    page = tree.page
    if page.format != "html":
        return {"clickable": takes.address_at(tree, node) is not None, "scripted": False, "form": False}
    control = fields.clickable(tree, node)
    return {
        "clickable": control is not None and click(page, control) is not None,
        "scripted": control is not None and browser_steps.needs_script(page, control),
        "form": any(page.dom.tag(each) == "form" for each in tree.around(node)),
    }


def _spec_name(url: str | None) -> str | None:
    """A name for a spec of this site, after its host, that a package can have too."""
    host = urlsplit(url or "").hostname or ""
    name, dot, _ = host.removeprefix("www.").partition(".")
    try:
        return package_name(Path(f"{name}.w4f")) if dot else None
    except ValueError:
        return None


def _with_scheme(typed: str) -> str:
    """An address as a browser would complete it."""
    if re.match(r"[A-Za-z][\w+.-]*:(?!\d+(/|$))", typed):
        return typed
    return ("http://" if re.match(r"(localhost|[\d.]+)(:\d+)?(/|$)", typed) else "https://") + typed
