from __future__ import annotations

import os
import sys
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..hel.diagnostics import Source, SpecError, printable, suggest
from ..nsl.plain import to_json
from .common import Engine, EngineName, Failure, KindName, checked_spec, say
from .json_reports import AsJson, Json, diagnostics_json, fault_json
from .many_specs import SpecsAndFolders, for_each_spec, spec_files

if TYPE_CHECKING:
    from ..compiler import Checked
    from ..proof.model_fit import Misfit

Into = Annotated[
    str | None,
    typer.Option("--into", metavar="MODULE:MODEL", help="Also tell where a kind does not fit this model or dataclass."),
]


def command(
    specs: SpecsAndFolders,
    engine: Engine = EngineName.turbohtml,
    into: Into = None,
    kind: KindName = None,
    as_json: AsJson = False,
) -> None:
    """Report every error and warning of each spec."""
    if kind is not None and into is None:
        raise Failure("--kind chooses the kind that --into checks, so it needs --into")
    model = None if into is None else _model(into)
    report = _report_as_json if as_json else _report
    if status := report(spec_files(specs), engine, kind, model):
        raise typer.Exit(status)


def _report(specs: list[Path], engine: str, kind: str | None, model: type | None) -> int:
    """Prints the faults for a person, and gives the exit status."""
    status = 0
    for checked in for_each_spec(specs, lambda spec: checked_spec(spec, engine)):
        misfits = _misfits(checked, kind, model)
        for each in misfits:
            line = f":{each.line}" if each.line else ""
            say(printable(f"{checked.source.name}{line}: {each.severity}: {each.message}"))
        if any(each.severity == "error" for each in misfits):
            status = 1
        else:
            say(printable(f"{checked.source.name}: no errors"))
    return status


def _report_as_json(specs: list[Path], engine: str, kind: str | None, model: type | None) -> int:
    from ..compiler import check

    status = 0
    faults: list[Json] = []
    for spec in specs:
        try:
            checked = check(Source.read(spec), str(engine))
        except SpecError as error:
            faults += diagnostics_json(error.source, error.diagnostics)
            status = 2
        except OSError as error:
            faults.append(fault_json(str(spec), "error", error.strerror or str(error)))
            status = 2
        else:
            faults += diagnostics_json(checked.source, checked.warnings)
            for each in _misfits(checked, kind, model):
                faults.append(fault_json(str(spec), each.severity, each.message) | {"line": each.line or None})
                if each.severity == "error":
                    status = max(status, 1)
    print(to_json({"ok": status == 0, "files": list(map(str, specs)), "diagnostics": faults}))
    return status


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
        with redirect_stdout(sys.stderr):  # Standard output is for the report.
            found: object = import_module(module)
    except (Exception, SystemExit) as error:  # noqa: BLE001 - the user's module may raise anything
        raise Failure(f"cannot import {module}: {type(error).__name__}: {error}") from None
    for part in name.split("."):
        if not hasattr(found, part):
            models = [each for each, value in vars(found).items() if is_model(value)]
            raise Failure(f"{module} has no {name}" + (f"; {suggest(part, models)}" if models else ""))
        found = getattr(found, part)
    if not (isinstance(found, type) and is_model(found)):
        raise Failure(f"{reference} is neither a dataclass nor a pydantic model")
    return found


def _misfits(checked: Checked, kind: str | None, model: type | None) -> list[Misfit]:
    """Where the spec's kind and the model differ."""
    if model is None:
        return []
    from ..proof.model_fit import misfits

    kinds = {each.schema.name: each.schema for each in checked.kinds}
    if kind is not None and kind not in kinds:
        raise Failure(f"{checked.source.name} has no page kind {kind}; {suggest(kind, kinds)}")
    try:
        return misfits(kinds[kind] if kind else checked.kinds[0].schema, model)
    except (NameError, TypeError, RuntimeError) as error:  # The last is pydantic's for a name that is not defined.
        raise Failure(f"cannot read the types of {model.__name__}: {str(error).splitlines()[0]}") from None
