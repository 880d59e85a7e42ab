from __future__ import annotations

import os
import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..hel.diagnostics import printable, suggest
from .common import Engine, EngineName, Failure, KindName, Specs, checked_spec, say
from .many_specs import for_each_spec

if TYPE_CHECKING:
    from ..compiler import Checked

Into = Annotated[
    str | None,
    typer.Option("--into", metavar="MODULE:MODEL", help="Also tell where a kind does not fit this model or dataclass."),
]


def command(specs: Specs, engine: Engine = EngineName.turbohtml, into: Into = None, kind: KindName = None) -> None:
    """Report every error and warning of each spec."""
    if kind is not None and into is None:
        raise Failure("--kind chooses the kind that --into checks, so it needs --into")
    model = None if into is None else _model(into)
    all_fit = True
    for checked in for_each_spec(specs, lambda spec: checked_spec(spec, engine)):
        if model is None or _fits(checked, kind, model):
            say(printable(f"{checked.source.name}: no errors"))
        else:
            all_fit = False
    if not all_fit:
        raise typer.Exit(1)


def _model(reference: str) -> type:
    """The class that `module:Model` names. The module may be in the current folder."""
    from ..nsl.models import is_model

    module, _, name = reference.rpartition(":")
    if not (module and name):
        raise Failure(f"write --into as module:Model, as in models:Product, and not as {reference}")
    folder = os.getcwd()
    if module.endswith(".py"):
        folder, module = str(Path(module).absolute().parent), Path(module).stem
    sys.path.insert(0, folder)
    try:
        found: object = import_module(module)
    except Exception as error:  # noqa: BLE001 - the user's module may raise anything
        raise Failure(f"cannot import {module}: {type(error).__name__}: {error}") from None
    for part in name.split("."):
        if not hasattr(found, part):
            models = [each for each, value in vars(found).items() if is_model(value)]
            raise Failure(f"{module} has no {name}" + (f"; {suggest(part, models)}" if models else ""))
        found = getattr(found, part)
    if not (isinstance(found, type) and is_model(found)):
        raise Failure(f"{reference} is neither a dataclass nor a pydantic model")
    return found


def _fits(checked: Checked, kind: str | None, model: type) -> bool:
    """Prints where the spec's kind and the model differ."""
    from ..proof.model_fit import misfits

    kinds = {each.schema.name: each.schema for each in checked.kinds}
    if kind is not None and kind not in kinds:
        raise Failure(f"{checked.source.name} has no page kind {kind}; {suggest(kind, kinds)}")
    try:
        found = misfits(kinds[kind] if kind else checked.kinds[0].schema, model)
    except (NameError, TypeError) as error:
        raise Failure(f"cannot read the types of {model.__name__}: {error}") from None
    for each in found:
        line = f":{each.line}" if each.line else ""
        say(printable(f"{checked.source.name}{line}: {each.severity}: {each.message}"))
    return all(each.severity != "error" for each in found)
