"""What a job knew before a pass, in the form that this pass's spec gives."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from ...nsl.errors import ExtractionError
from ...nsl.plain import to_plain
from ...nsl.schema import DictOf, ListOf, Record, Scalar, Type, members
from ...runtime.wrapper import Wrapper
from ..model import JobError
from ..pages import Pages
from ..results import CrawledPage, results
from ..store import Store
from ..stored_pages.bodies import Unpacker
from ..stored_pages.documents import document_of
from .passes import Pass, same_spec


class EarlierResults:
    """The results of the pass before `pages`, and then those of the unconfirmed pages of older passes.

    Where a pass had another spec, its stored pages are extracted with the new one, so that a change of the spec is not
    taken for one of the site. A value that the new spec cannot find there, as after a redesign, is the old spec's.
    """

    def __init__(self, store: Store, passes: list[Pass], pages: Pages, compiled: Callable[[str], Wrapper]) -> None:
        self._passes = passes[::-1]
        self._pages = pages
        self._compiled = compiled
        self._unpacker = Unpacker(store)
        self.views = [store.in_pass(each.number) for each in self._passes]

    def __iter__(self) -> Iterator[CrawledPage]:
        for pass_, view in zip(self._passes, self.views, strict=True):
            is_last = pass_ is self._passes[0]
            for result in self._results(pass_, view, is_last=is_last):
                if is_last or result.is_unconfirmed:
                    yield result._replace(is_unconfirmed=not is_last)

    def _results(self, pass_: Pass, view: Store, *, is_last: bool) -> Iterator[CrawledPage]:
        layout = self._pages.layout
        name, is_same = layout.schema.name, same_spec(pass_.spec, self._pages.spec)
        kinds = self._compiled(pass_.spec).kinds
        if name not in kinds and is_last:
            raise JobError(f"the spec of the pass before had no kind {name}; the next refresh will show its changes")
        if name not in kinds:
            return
        for result in results(view, kinds, name, with_parents=bool(layout.trailing) and not pass_.is_trimmed):
            data = result.data if is_same else self._converted(view, result, kinds[name].schema)
            parents = {field.name: result.parents.get(field.name) if is_same else None for field in layout.trailing}
            yield result._replace(data=data, parents=parents)

    def _converted(self, view: Store, result: CrawledPage, old: Record) -> Any:
        wrapper, schema = self._pages.wrapper, self._pages.layout.schema
        stored, anew = view.document(result.page), None
        if stored and stored.body and view.has_body(stored.body):
            with suppress(ExtractionError):
                document = document_of(stored, self._unpacker.unpack(stored.body))
                anew = to_plain(schema, wrapper.parse(document, schema.name, None, "raise"))
        return _filled_up(anew, _fitted(schema, old, result.data))


def _fitted(type_: Type, old: Type | None, value: Any) -> Any:
    """A value of the type `old`, as far as the new type has a place for it."""
    if type(old) is not type(type_) or old is None or value is None:
        return _empty(type_)
    if isinstance(type_, Record) and isinstance(old, Record):
        types = {field.name: field.type for field in old.fields}
        return {each.name: _fitted(each.type, types.get(each.name), value.get(each.name)) for each in type_.fields}
    if type(type_) is ListOf and isinstance(old, ListOf):
        return [_fitted(type_.item, old.item, each) for each in value]
    return value if _names(type_) == _names(old) else _empty(type_)


def _names(type_: Type) -> list[Any]:
    """What tells whether two types have the same values."""
    if isinstance(type_, Scalar):
        return [type_.name]
    fields = [field.name for field in type_.fields] if isinstance(type_, Record) else []
    return [type(type_), *fields, *map(_names, members(type_))]


def _empty(type_: Type) -> Any:
    if isinstance(type_, ListOf):
        return {} if isinstance(type_, DictOf) else []
    return None


def _filled_up(anew: Any, old: Any) -> Any:
    """The value as it is extracted anew, with old values in its gaps."""
    if anew in (None, "", [], {}):
        return anew if old is None else old
    if isinstance(anew, dict) and isinstance(old, dict):
        return {name: _filled_up(each, old.get(name)) for name, each in anew.items()}
    if isinstance(anew, list) and isinstance(old, list) and len(anew) == len(old):
        return [*map(_filled_up, anew, old)]
    return anew
