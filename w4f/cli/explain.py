from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import typer

from ..batch.inputs import is_job
from ..compiler import Checked, check, load_module, wrapper_of
from ..hel.diagnostics import Source, SpecError
from ..nsl.plain import to_json
from ..proof.explain import Explanation, explain
from .common import (
    Address,
    Cache,
    Engine,
    EngineName,
    Failure,
    Input,
    KindName,
    Spec,
    checked_spec,
    kind_of,
    open_page,
    reason,
    stored_page,
)
from .json_reports import AsJson, Json, diagnostics_json, rule_json


def command(
    spec: Spec,
    page: Input,
    kind: KindName = None,
    url: Address = None,
    engine: Engine = EngineName.turbohtml,
    cache: Cache = None,
    as_json: AsJson = False,
) -> None:
    """Show each rule step by step on a page: what it found, and where it ran dry."""
    if as_json:
        status = _report_as_json(spec, engine, lambda checked: _explained(checked, page, kind, url, cache))
    else:
        _, explanation = _explained(checked_spec(spec, engine), page, kind, url, cache)
        print(explanation.text)
        status = int(explanation.failed)
    if status:
        raise typer.Exit(status)


def _explained(
    checked: Checked, page: str, kind: str | None, url: str | None, cache: Path | None
) -> tuple[str, Explanation]:
    """The name of the page's kind, and what its rules did."""
    wrapper = wrapper_of(load_module(checked))
    chosen = kind_of(wrapper, kind)
    if is_job(page):
        stored = stored_page(page, url, kind)
        chosen = wrapper.kinds.get(kind or stored.kind, chosen)
        opened = open_page(wrapper, stored.document, kind=chosen, tidy=True)
    else:
        opened = open_page(wrapper, page, url, kind=chosen, tidy=True, cache=cache)
    return chosen.schema.name, explain(checked, wrapper, chosen, opened)


def _report_as_json(spec: Path, engine: str, explained: Callable[[Checked], tuple[str, Explanation]]) -> int:
    """Prints the same keys whatever goes wrong, and gives the exit status."""
    report: Json = {"kind": None, "error": None, "diagnostics": [], "rules": []}
    try:
        checked = check(Source.read(spec), str(engine))
        report["diagnostics"] = diagnostics_json(checked.source, checked.warnings)
        report["kind"], explanation = explained(checked)
    except SpecError as error:
        report |= {"error": "the spec has errors", "diagnostics": diagnostics_json(error.source, error.diagnostics)}
        status = 2
    except Failure as error:
        report["error"], status = str(error), error.status
    except OSError as error:
        report["error"], status = reason(error), 2
    else:
        report["rules"] = [rule_json(checked.source, rule) for rule in explanation.rules]
        report["error"], status = explanation.error, int(explanation.failed)
    print(to_json({"ok": status == 0} | report))
    return status
