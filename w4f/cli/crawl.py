# The annotations are not postponed here: Typer would evaluate them again and again at each start.

import re
import shutil
import signal
import sys
import time
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import typer

from ..crawl import Job, JobError, Settings, Status
from ..database import is_address
from ..hel.diagnostics import Source
from ..runtime.session import Session
from .common import (
    Engine,
    EngineName,
    ErrorsFlag,
    Failure,
    OnError,
    Scheduler,
    Spec,
    load_spec,
    named_arguments,
    refuse_both,
    say,
)
from .status import age_of, counts, report

_LISTED = 10
# How often progress is written where it cannot be written over.
_LOG_EVERY = 10
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_PROXY_SCHEMES = ("http", "https", "socks5", "socks5h")


def command(
    spec: Spec,
    path: Annotated[
        str,
        typer.Option(
            "--job", metavar="JOB", help="The job's file, or postgresql://USER@HOST/DB#NAME.", show_default=False
        ),
    ],
    start: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[RULE NAME=VALUE... | URL...]", help="Where to start; by default at the first retrieval rule."
        ),
    ] = None,
    sitemap: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="Start from a sitemap, an index or a site's robots.txt; may be repeated."),
    ] = None,
    match: Annotated[str | None, typer.Option(metavar="REGEX", help="Take only these addresses of a sitemap.")] = None,
    files: Annotated[Path | None, typer.Option(metavar="DIR", help="Download File fields into this folder.")] = None,
    kind: Annotated[
        str | None, typer.Option(metavar="K", help="The kind of the start's pages; by default the first.")
    ] = None,
    depth: Annotated[int | None, typer.Option(metavar="N", help="Go at most N links from the start.")] = None,
    limit: Annotated[int | None, typer.Option(metavar="N", help="Stop when the job has N pages.")] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="HOST", help="Also follow links to this host; * is a wildcard.")
    ] = None,
    delay: Annotated[str | None, typer.Option(metavar="SECONDS|auto", help="Between requests to one host.")] = None,
    concurrency: Annotated[int | None, typer.Option(metavar="N", help="Requests at once to one host.")] = None,
    retries: Annotated[int | None, typer.Option(metavar="N", help="Further tries of a request that fails.")] = None,
    retry_posts: Annotated[bool, typer.Option("--retry-posts", help="Try a POST again too.")] = False,
    max_similar: Annotated[
        int, typer.Option(metavar="N", help="Stop pagination after N pages that differ only in numbers.")
    ] = Settings.max_similar,
    max_empty: Annotated[
        int, typer.Option(metavar="N", help="End pagination after N empty pages in a row.")
    ] = Settings.max_empty,
    update_spec: Annotated[
        bool, typer.Option("--update-spec", help="Take a changed spec, and extract the stored pages anew.")
    ] = False,
    refresh: Annotated[bool, typer.Option("--refresh", help="Begin a new pass over a finished job.")] = False,
    older_than: Annotated[
        str | None, typer.Option(metavar="AGE", help="Refresh only the pages older than this, such as 30m, 6h or 2d.")
    ] = None,
    keep_pages: Annotated[bool, typer.Option(help="Store each page as it was fetched.")] = Settings.keep_pages,
    keep_passes: Annotated[
        int, typer.Option(metavar="N", help="How many passes a refresh leaves in the job.")
    ] = Settings.keep_passes,
    proxy: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="Fetch through this proxy; several take turns.")
    ] = None,
    jobs: Annotated[int, typer.Option(metavar="N", min=1, help="Extract in N other processes.")] = 1,
    scheduler: Scheduler = None,
    lease: Annotated[
        float, typer.Option(metavar="SECONDS", help="How long a silent worker of a job in PostgreSQL keeps its pages.")
    ] = Settings.lease,
    errors: ErrorsFlag = OnError.fail,
    engine: Engine = EngineName.turbohtml,
) -> None:
    """Follow every link of a spec, and keep the results in a job.

    Ctrl-C pauses. The same command resumes, and tries again what failed.
    """
    refuse_both(jobs, scheduler)
    if scheduler is not None and not is_address(path):
        raise Failure("a cluster's workers cannot share a job file; give --job postgresql://USER@HOST/DB#NAME")
    _check_proxies(proxy or [])
    source, start = Source.read(spec), start or []
    load_spec(source, engine)  # It prints the warnings.
    first = re.match(r"[\w-]*(=|://)?", start[0]) if start else None
    urls = start if first and first[1] == "://" else []
    rule = start.pop(0) if first and not first[1] else None
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    age = None if older_than is None else _seconds(older_than)
    job, progress, before, status = None, _Progress(), None, None
    try:
        job = Job.create(
            path,
            source,
            rule=rule,
            arguments={} if urls else named_arguments(start),
            urls=urls,
            sitemaps=sitemap or (),
            match=match,
            files=files,
            kind=kind,
            engine=str(engine),
            depth=depth,
            limit=limit,
            allow_hosts=allow_host or (),
            delay=_delay(delay),
            concurrency=concurrency,
            retries=retries,
            retry_posts=retry_posts,
            max_similar=max_similar,
            max_empty=max_empty,
            errors=errors.errors(),
            keep_pages=keep_pages,
            keep_passes=keep_passes,
            lease=lease,
            update_spec=update_spec,
        )
        before = job.status()
        if scheduler is None:
            status = job.run(progress.show, session=Session(proxy=proxy), refresh=refresh, older_than=age, jobs=jobs)
        else:
            status = _run_on_cluster(job, scheduler, progress, proxy, refresh, age)
    except JobError as error:
        raise Failure(str(error)) from None
    except KeyboardInterrupt:
        if job is None:
            raise
    finally:
        progress.clear()
    try:
        status = status or job.status()
        if before and (note := _repeat_note(before, status, refreshes=refresh or age is not None)):
            say(f"note: {note}")
        for line in report(job, status, _LISTED, spec):
            say(line)
    except JobError as error:
        raise Failure(str(error)) from None
    # After Ctrl-C, other workers may still be running the job.
    if paused := status.state in ("paused", "ready", "running"):
        say("the same command resumes it")
    raise typer.Exit(130 if paused else int(status.state != "done"))


def _check_proxies(proxies: list[str]) -> None:
    """A wrong one is named by its place, since any part of it may be a password."""
    for number, proxy in enumerate(proxies, 1):
        try:
            parts = urlsplit(proxy.strip() if "://" in proxy else f"http://{proxy.strip()}")
            is_valid = parts.scheme in _PROXY_SCHEMES and bool(parts.hostname) and parts.port != 0
        except ValueError:
            is_valid = False
        if not is_valid:
            which = f"--proxy number {number}" if len(proxies) > 1 else "--proxy"
            raise Failure(f"{which} is not an http, https or socks5 address, such as http://USER:PASSWORD@HOST:PORT")


def _run_on_cluster(
    job: Job, scheduler: str, progress: "_Progress", proxy: list[str] | None, refresh: bool, age: float | None
) -> Status:
    from ..batch.crawls import crawl_on_cluster
    from ..batch.inputs import Stopped

    try:
        return crawl_on_cluster(job, scheduler, progress.show, proxy=proxy, refresh=refresh, older_than=age)
    except ImportError as error:
        raise Failure(str(error)) from None
    except Stopped as error:
        raise Failure(str(error), 1) from None


def _seconds(age: str) -> float:
    if not (found := re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?) ?([smhdw])", age.strip().lower())):
        raise Failure(f"--older-than takes a number and a unit, such as 90s, 30m, 6h, 2d or 1w, and not {age!r}")
    return float(found[1]) * _UNITS[found[2]]


def _repeat_note(before: Status, after: Status, *, refreshes: bool) -> str | None:
    """What a user should know who may take the job's data for new."""
    if after.pass_number != before.pass_number:
        return None
    if refreshes:
        return "the last pass was not finished, so this run resumed it" if before.state == "paused" else None
    if before.state in ("done", "failed") and before.done:
        return f"the job had ended before, and its data is {age_of(after)}; --refresh fetches it anew"
    return None


def _delay(text: str | None) -> float | str | None:
    """A word is left for the job to judge."""
    try:
        return None if text is None else float(text)
    except ValueError:
        return str(text).strip().lower()


class _Progress:
    def __init__(self) -> None:
        self._on_terminal = sys.stderr.isatty()
        self._due = time.monotonic() + _LOG_EVERY
        self._width = 0

    def show(self, status: Status) -> None:
        line = counts(status)
        if self._on_terminal:
            line = line[: shutil.get_terminal_size().columns - 1]
            # The cursor is left at the start, so that a warning writes over the line and not after it.
            print(line.ljust(self._width), end="\r", file=sys.stderr, flush=True)
            self._width = len(line)
        elif time.monotonic() >= self._due:
            self._due += _LOG_EVERY
            say(line)

    def clear(self) -> None:
        if self._width:
            print(" " * (self._width + 2), end="\r", file=sys.stderr)
