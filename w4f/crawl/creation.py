"""Makes a job, or makes sure that one which is there already is the one that is meant."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..database import Place
from .discovery.starts import is_same_start, own_hosts, start_pages, start_sitemaps
from .files.downloads import has_files
from .frontier import Frontier
from .job_spec import JobSpec
from .model import JobError, Settings
from .refresh.passes import read_passes, same_spec, write_passes
from .runs import is_shared_now
from .status import settings_of
from .store import Store, locked, open_store

if TYPE_CHECKING:
    from ..runtime.wrapper import Wrapper


class Start(NamedTuple):
    """Where a crawl starts, as `Job.create` is told."""

    rule: str | None
    arguments: Mapping[str, object]
    urls: Sequence[str]
    sitemaps: Sequence[str]
    match: str | None
    kind: str | None


def create_job(path: Place, spec: JobSpec, start: Start, settings: Settings, *, update_spec: bool) -> list[str]:
    """Gives the start's addresses with their passwords, which are not stored."""
    source, engine, wrapper = spec.source, spec.engine, spec.wrapper
    rule, arguments, urls, sitemaps, match, kind = start
    require_files(wrapper, settings)
    if sitemaps and (urls or rule or arguments):
        raise JobError("a crawl starts at sitemaps or at pages, not at both")
    if match and not sitemaps:
        raise JobError("a pattern to match picks among a sitemap's addresses, and no sitemap is given")
    if sitemaps:
        title, starts, given = start_sitemaps(wrapper, _listed(sitemaps), match, kind)
    else:
        title, starts, given = start_pages(wrapper, rule, arguments, _listed(urls), kind)
    facts = {
        "spec": source.text,
        "spec_name": Path(source.name).name,
        "start": sorted({f"{each.kind} {each.request}" for each in starts}),
        "title": title,
        "start_hosts": own_hosts(wrapper, starts),
    }
    with open_store(path, create=True) as store, locked(path), store.transaction():
        if store.is_blank:
            store.migrate()
            store.set(engine=engine, state="ready")
            Frontier(store, Settings()).begin(starts)
        else:
            is_changed = not same_spec(store.get("spec"), source.text)
            if is_changed and not update_spec:
                raise _changed_spec(path, store.get("spec"), source.text)
            if store.get("engine") != engine or not is_same_start(store, facts, with_new_spec=is_changed):
                was = f"{store.get('title')}, on the engine {store.get('engine')}"
                raise JobError(f"{path} has another start: {was}; repeat that, or choose another job")
            if is_shared_now(store) and (is_changed or settings_of(store) != settings):
                raise _other_work(path, is_changed, settings_of(store), settings)
            migrate(store)
            if is_changed:
                store.set(new_starts=starts, state="paused", reason="its spec has changed")
        store.set(**facts, settings=asdict(settings))
    return given


def _listed(urls: Sequence[str]) -> Sequence[str]:
    return [urls] if isinstance(urls, str) else urls


def require_files(wrapper: Wrapper, settings: Settings) -> None:
    if settings.files and not any(has_files(kind.schema) for kind in wrapper.kinds.values()):
        raise JobError("the spec has no File field, so there is nothing to download; give a field the type File")


def migrate(store: Store) -> None:
    """Brings the job to the present format before it is written to."""
    store.migrate()
    write_passes(store, read_passes(store))


def _changed_spec(path: Place, before: str, after: str) -> JobError:
    line = os.path.commonprefix([before, after]).count("\n") + 1
    advice = "add --update-spec to extract its stored pages anew, or choose another job"
    return JobError(f"the spec has changed since {path} was begun, first on line {line}; {advice}")


def _other_work(path: Place, has_other_spec: bool, theirs: Settings, ours: Settings) -> JobError:
    differing = [f"{name} {value}" for name, value in asdict(theirs).items() if value != getattr(ours, name)]
    what = "another spec" if has_other_spec else f"other settings ({', '.join(differing)})"
    return JobError(f"{path} is in use by workers with {what}; give the same command as theirs, or stop them")
