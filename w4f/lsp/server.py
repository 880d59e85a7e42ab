"""The protocol's requests and notifications. What they ask for is worked out elsewhere."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable, Coroutine
from importlib.metadata import version
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from ..hel import nodes as n
from ..hel.diagnostics import Diagnostic, Source, SpecError, printable
from ..hel.formatter import format_spec
from ..hel.spans import Edit, Span
from . import evaluation, faults, hints, navigation, rename
from .buffers import Buffer
from .completion import TRIGGERS, complete
from .excerpts import Excerpts, stamp
from .hover import hover
from .live_values import LiveValues
from .worker import UnfinishedError, WorkerProcess

_Handler = TypeVar("_Handler", bound=Callable[..., Any])
# Seconds for a check, which are enough for thousands of rules.
_CHECK_LIMIT = 20.0
# Seconds that a request for hints waits for more values, if the editor can be told to ask again.
_PATIENCE = 0.15
# Seconds after which it is told so, even though some rules are still running.
_REFRESH_INTERVAL = 1.0
# Seconds between two looks at the saved pages.
_WATCH_INTERVAL = 1.0
_HANDLERS: list[tuple[str, object, Callable[..., Any]]] = []


class RequestFailed(JsonRpcException):
    """The answer to a request that cannot be met."""

    CODE = types.LSPErrorCodes.RequestFailed


class OpenSpec:
    """A spec in the editor, with the work that goes on for it."""

    def __init__(self, buffer: Buffer, checking: asyncio.Task[tuple[Diagnostic, ...]]) -> None:
        self.buffer = buffer
        self.checking = checking
        self.evaluating: asyncio.Task[None] | None = None
        self.refreshing: asyncio.Task[None] | None = None
        # The state of the saved pages when hints were last asked for.
        self.stamp: int | None = None

    def cancel(self) -> None:
        for task in filter(None, (self.checking, self.evaluating, self.refreshing)):
            task.cancel()


class Server(LanguageServer):
    def __init__(self) -> None:
        # A spec is short, and a whole text cannot get out of step with the editor's.
        super().__init__("w4fc", version("w4fc"), types.TextDocumentSyncKind.Full)
        self.specs: dict[str, OpenSpec] = {}
        # The checker tries regexes and XPath too, so it has a process of its own, behind no slow rule.
        self.checker = WorkerProcess(evaluation.prepare_to_check)
        self.live = LiveValues()
        self._tasks: set[asyncio.Task[Any]] = set()
        logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_no_refusal)
        for method, options, handler in _HANDLERS:
            self.feature(method, options)(handler)

    def spec_of(self, params: Any) -> OpenSpec:
        if params.text_document.uri not in self.specs:
            raise RequestFailed(f"{params.text_document.uri} is not open")
        return self.specs[params.text_document.uri]

    def place_of(self, params: Any) -> tuple[Buffer, int]:
        buffer = self.spec_of(params).buffer
        return buffer, buffer.offset(params.position)

    def client_has(self, capability: str) -> Any:
        """What the editor has said of a capability with a dotted name, or `None`."""
        found: object = self.client_capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return found

    def in_background(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def faults_of(self, source: Source) -> tuple[Diagnostic, ...]:
        try:
            return await self.checker.run(_CHECK_LIMIT, evaluation.faults, source)
        except UnfinishedError as error:
            return (Diagnostic(f"the spec could not be checked: {error}", Span(0, 0), "is a regex or an XPath slow?"),)

    def refresh_hints(self) -> None:
        if self.client_has("workspace.inlay_hint.refresh_support"):
            self.workspace_inlay_hint_refresh(None)

    def warn(self, message: str) -> None:
        self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, printable(message)))


def _on(method: str, options: object = None) -> Callable[[_Handler], _Handler]:
    def register(handler: _Handler) -> _Handler:
        _HANDLERS.append((method, options, handler))
        return handler

    return register


def _is_no_refusal(record: logging.LogRecord) -> bool:
    """Pygls logs each error that it answers with as a crash."""
    return not (record.exc_info and isinstance(record.exc_info[1], RequestFailed))


@_on(types.INITIALIZED)
def _initialized(ls: Server, params: types.InitializedParams) -> None:
    ls.in_background(_keep_workers(ls))
    ls.in_background(_watch_saved_pages(ls))


async def _keep_workers(ls: Server) -> None:
    """Starts them before the first keystroke, and stops them however the server ends."""
    workers = (ls.checker, ls.live.worker)
    for worker in workers:
        worker.start()
    try:
        await asyncio.Event().wait()
    finally:
        for worker in workers:
            await worker.stop()


async def _watch_saved_pages(ls: Server) -> None:
    """Not every editor can watch files for a server, and a few pages are quickly looked at."""
    while True:
        await asyncio.sleep(_WATCH_INTERVAL)
        for spec in list(ls.specs.values()):
            if spec.buffer.path and spec.stamp is not None and (now := stamp(spec.buffer.path)) != spec.stamp:
                spec.stamp = now
                ls.refresh_hints()


@_on(types.TEXT_DOCUMENT_DID_OPEN)
def _opened(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    _take_text(ls, params.text_document.uri)


@_on(types.TEXT_DOCUMENT_DID_CHANGE)
def _changed(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    _take_text(ls, params.text_document.uri)


@_on(types.TEXT_DOCUMENT_DID_CLOSE)
def _closed(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    if spec := ls.specs.pop(params.text_document.uri, None):
        spec.cancel()
    ls.text_document_publish_diagnostics(types.PublishDiagnosticsParams(params.text_document.uri, []))


def _take_text(ls: Server, uri: str) -> None:
    if earlier := ls.specs.get(uri):
        earlier.cancel()
    document = ls.workspace.get_text_document(uri)
    buffer = Buffer(uri, document.source, document.version, ls.workspace.position_codec)
    ls.specs[uri] = OpenSpec(buffer, ls.in_background(_publish_faults(ls, buffer)))


async def _publish_faults(ls: Server, buffer: Buffer) -> tuple[Diagnostic, ...]:
    found = await ls.faults_of(buffer.source)
    shown = [faults.diagnostic(buffer, fault) for fault in found]
    ls.text_document_publish_diagnostics(types.PublishDiagnosticsParams(buffer.uri, shown, buffer.version))
    return found


@_on(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
async def _code_actions(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    spec = ls.spec_of(params)
    return faults.quick_fixes(spec.buffer, await asyncio.shield(spec.checking), spec.buffer.span(params.range))


@_on(types.TEXT_DOCUMENT_INLAY_HINT, types.InlayHintOptions())
async def _inlay_hints(ls: Server, params: types.InlayHintParams) -> list[types.InlayHint]:
    spec = ls.spec_of(params)
    buffer = spec.buffer
    if buffer.path is None:
        return []
    excerpts = Excerpts(buffer.path, buffer.source, buffer.spec)
    kinds = [(kind, excerpts.pages(kind)) for kind in buffer.spec.kinds]
    rules = [(rule, excerpts.of(kind, rule)) for kind in buffer.spec.kinds for rule in kind.rules]
    if spec.evaluating is None or spec.evaluating.done() or spec.stamp != excerpts.stamp:
        if spec.evaluating:
            spec.evaluating.cancel()
        spec.evaluating, spec.stamp = ls.in_background(_evaluate(ls, buffer.spec, excerpts)), excerpts.stamp
    can_refresh = ls.client_has("workspace.inlay_hint.refresh_support")
    _, pending = await asyncio.wait([spec.evaluating], timeout=_PATIENCE if can_refresh else None)
    if ls.specs.get(buffer.uri) is not spec:
        raise RequestFailed("the spec has changed", types.LSPErrorCodes.ContentModified)
    if pending and (spec.refreshing is None or spec.refreshing.done()):
        spec.refreshing = ls.in_background(_refresh_later(ls, spec.evaluating))

    shown = [hints.kind_hint(buffer, kind, ls.live.pages[pages]) for kind, pages in kinds if pages in ls.live.pages]
    for rule, excerpt in rules:
        shown += hints.rule_hints(buffer, rule, ls.live.values.get(excerpt, []))
    shown.sort(key=lambda hint: hint.position)
    return [hint for hint in shown if params.range.start <= hint.position <= params.range.end]


async def _evaluate(ls: Server, spec: n.Spec, excerpts: Excerpts) -> None:
    for kind in spec.kinds:
        await ls.live.find_pages(excerpts.pages(kind))
        for batch in excerpts.batches(kind, ls.live.values):
            await ls.live.evaluate_batch(batch)


async def _refresh_later(ls: Server, evaluating: asyncio.Task[None]) -> None:
    await asyncio.wait([evaluating], timeout=_REFRESH_INTERVAL)
    ls.refresh_hints()


@_on(types.TEXT_DOCUMENT_HOVER)
async def _hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    return await hover(*ls.place_of(params), ls.live)


@_on(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=TRIGGERS))
async def _completion(ls: Server, params: types.CompletionParams) -> types.CompletionList:
    snippets = bool(ls.client_has("text_document.completion.completion_item.snippet_support"))
    return await complete(*ls.place_of(params), ls.live, snippets=snippets)


@_on(types.TEXT_DOCUMENT_DEFINITION)
def _definition(ls: Server, params: types.DefinitionParams) -> list[types.Location]:
    return navigation.definitions(*ls.place_of(params))


@_on(types.TEXT_DOCUMENT_REFERENCES)
def _references(ls: Server, params: types.ReferenceParams) -> list[types.Location]:
    return navigation.references(*ls.place_of(params), with_definitions=params.context.include_declaration)


@_on(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _outline(ls: Server, params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    return navigation.outline(ls.spec_of(params).buffer)


@_on(types.TEXT_DOCUMENT_FORMATTING)
def _formatting(ls: Server, params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    buffer = ls.spec_of(params).buffer
    text = buffer.source.text
    try:
        formatted = format_spec(text)
    except SpecError:
        return []  # The fault is shown already, and many editors format at each save.
    return [] if formatted == text else [buffer.text_edit(Edit(0, len(text), formatted))]


@_on(types.TEXT_DOCUMENT_PREPARE_RENAME)
def _prepare_rename(ls: Server, params: types.PrepareRenameParams) -> types.PrepareRenamePlaceholder:
    buffer, offset = ls.place_of(params)
    try:
        mention = rename.target(buffer, offset)
    except rename.RenameError as error:
        raise RequestFailed(str(error)) from None
    return types.PrepareRenamePlaceholder(buffer.range(mention.span), mention.symbol.name)


@_on(types.TEXT_DOCUMENT_RENAME)
async def _rename(ls: Server, params: types.RenameParams) -> types.WorkspaceEdit:
    spec = ls.spec_of(params)
    buffer = spec.buffer
    try:
        planned = rename.plan(buffer, buffer.offset(params.position), params.new_name.strip())
        rename.refuse_new_errors(await asyncio.shield(spec.checking), await ls.faults_of(planned.source))
    except rename.RenameError as error:
        raise RequestFailed(str(error)) from None
    edits = [buffer.text_edit(edit) for edit in planned.edits]
    if planned.warning:
        ls.warn(planned.warning)
    if planned.folders:
        old, new = planned.folders
        if types.ResourceOperationKind.Rename in (ls.client_has("workspace.workspace_edit.resource_operations") or ()):
            document = types.OptionalVersionedTextDocumentIdentifier(buffer.uri, buffer.version)
            move = types.RenameFile(old.as_uri(), new.as_uri())
            ls.warn(f"The editor is asked to move the kind's saved pages to {new.parent.name}/{new.name}.")
            return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(document, edits), move])
        ls.warn(f"The kind's saved pages are still in {old.parent.name}/{old.name}. Rename that folder to {new.name}.")
    return types.WorkspaceEdit({buffer.uri: edits})
