from __future__ import annotations

import typer

from ..compiler import load_module, wrapper_of
from ..proof.explain import explain
from .common import Address, Engine, EngineName, Input, KindName, Spec, checked_spec, kind_of, open_page


def command(
    spec: Spec, page: Input, kind: KindName = None, url: Address = None, engine: Engine = EngineName.turbohtml
) -> None:
    """Show each rule step by step on a page: what it found, and where it ran dry."""
    checked = checked_spec(spec, engine)
    wrapper = wrapper_of(load_module(checked))
    chosen = kind_of(wrapper, kind)
    explanation = explain(checked, wrapper, chosen, open_page(wrapper, page, url, kind=chosen, tidy=True))
    print(explanation.text)
    if explanation.failed:
        raise typer.Exit(1)
