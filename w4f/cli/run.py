# The annotations are not postponed here: Typer would evaluate them again and again at each start.

from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from typing import Annotated, Any

import typer

from ..batch.api import page_results
from ..batch.inputs import Item, Stopped, can_be_read_twice, expand, is_one_page, is_url
from ..batch.progress import Progress
from ..batch.stats import Stats
from ..batch.work import BatchWorker, WorkerSetup
from ..hel.diagnostics import Source, printable
from ..runtime.wrapper import Wrapper
from .common import (
    Address,
    Cache,
    Engine,
    EngineName,
    ErrorsFlag,
    Failure,
    KindName,
    OnError,
    Scheduler,
    Spec,
    kind_of,
    load_spec,
    refuse_both,
    say,
)
from .output import (
    Append,
    EscapeFormulas,
    FormatName,
    Key,
    OutputFile,
    Query,
    Rows,
    WithSource,
    keep_from,
    kept_from,
    output_of,
    writing,
)

Inputs = Annotated[
    list[str],
    typer.Argument(
        metavar="INPUT...",
        help="Files (also .gz), folders, patterns, WARC files, jobs, URLs, @LIST of those, or - for standard input.",
        show_default=False,
    ),
]
ShowStats = Annotated[bool, typer.Option("--stats", help="Print counts, how often each field was filled, and times.")]


def command(
    spec: Spec,
    inputs: Inputs,
    kind: KindName = None,
    url: Address = None,
    format_: FormatName = None,
    place: OutputFile = None,
    rows: Rows = None,
    append: Append = False,
    key: Key = None,
    query: Query = None,
    with_source: WithSource = False,
    escape_formulas: EscapeFormulas = None,
    errors: ErrorsFlag = OnError.fail,
    limit: Annotated[int | None, typer.Option("--limit", metavar="N", min=1, help="Stop after N pages.")] = None,
    jobs: Annotated[int, typer.Option("--jobs", "-j", metavar="N", min=1, help="Work on N processes.")] = 1,
    scheduler: Scheduler = None,
    engine: Engine = EngineName.turbohtml,
    stats: ShowStats = False,
    cache: Cache = None,
) -> None:
    """Extract from pages, and write the results in their order."""
    refuse_both(jobs, scheduler)
    if url is not None and not is_url(url):
        raise Failure(f"--url takes a whole address that begins with http:// or https://, not {url}")
    if inputs.count("-") + inputs.count("@-") > 1:
        raise Failure("standard input can be read only once")
    source = Source.read(spec)
    wrapper = load_spec(source, engine)
    takes = kind_of(wrapper, kind).takes
    output = output_of(place, format_, rows, append, query, escape_formulas, key)
    keep_from(output.path, [spec, *inputs], takes)
    task = WorkerSetup(
        source,
        str(engine),
        kind_of(wrapper, kind).schema.name,
        url,
        errors.errors(),
        output,
        with_source,
        single=len(inputs) == 1 and is_one_page(inputs[0]),
        counts_fields=stats,
        cache=cache,
    )
    items = expand(inputs, wrapper.options.max_page_bytes, takes)
    if not all(map(can_be_read_twice, inputs)):
        items = kept_from(output.path, items)
    write_pages(task, wrapper, items, Progress(inputs, limit, takes), limit=limit, jobs=jobs, scheduler=scheduler)


def write_pages(task: WorkerSetup, wrapper: Wrapper, items: Iterable[Item], progress: Progress, **how: Any) -> None:
    """Runs a task to its end. A run that gives no page leaves the output file alone."""
    assert task.output is not None
    kind = wrapper.kind(task.kind)
    stats = Stats(kind.schema)
    stopped = None
    with writing(task.results(kind), task.output) as writer:
        worker = BatchWorker(replace(task, output=writer.output), wrapper)
        try:
            with (
                progress.shown(beside_data=writer.output.place is None),
                closing(page_results(worker, items, **how)) as found,
            ):
                for result in found:
                    stats.add(result)
                    if result.error is None:
                        writer.put(result.value)
                    else:
                        say(f"error: {printable(result.error)}")
                    progress.update(stats)
        except ImportError as error:
            raise Failure(str(error)) from None
        except Stopped as error:
            stopped = f"the run was stopped: {error}"
        if stats.pages == stats.failures:
            writer.discard()
        elif stopped and (partial := writer.spare()):
            stopped += f"; {writer.output.path} is as it was, and the results so far are in {partial}"
        elif stopped and writer.discarded:
            stopped += f"; {writer.output.place} is as it was"
    if task.counts_fields:
        say("\n".join(map(printable, stats.report(writer.count))))
    if stopped or not stats.pages:
        raise Failure(stopped or "the inputs hold no pages", 1)
    if stats.failures:
        if stats.pages > 1:
            say(f"{stats.failures:,} of {stats.pages:,} pages failed")
        raise typer.Exit(1)
