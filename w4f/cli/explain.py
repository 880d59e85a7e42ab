from __future__ import annotations

import typer

from ..batch.inputs import is_job
from ..compiler import load_module, wrapper_of
from ..proof.explain import explain
from .common import (
    Address,
    Cache,
    Engine,
    EngineName,
    Input,
    KindName,
    Spec,
    checked_spec,
    kind_of,
    open_page,
    stored_page,
)


def command(
    spec: Spec,
    page: Input,
    kind: KindName = None,
    url: Address = None,
    engine: Engine = EngineName.turbohtml,
    cache: Cache = None,
) -> None:
    """Show each rule step by step on a page: what it found, and where it ran dry."""
    checked = checked_spec(spec, engine)
    wrapper = wrapper_of(load_module(checked))
    chosen = kind_of(wrapper, kind)
    if is_job(page):
        stored = stored_page(page, url, kind)
        chosen = wrapper.kinds.get(kind or stored.kind, chosen)
        opened = open_page(wrapper, stored.document, kind=chosen, tidy=True)
    else:
        opened = open_page(wrapper, page, url, kind=chosen, tidy=True, cache=cache)
    explanation = explain(checked, wrapper, chosen, opened)
    print(explanation.text)
    if explanation.failed:
        raise typer.Exit(1)
