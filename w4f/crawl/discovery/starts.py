"""Where a crawl starts: at a retrieval rule, at addresses or at sitemaps."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ...hel.diagnostics import suggest
from ...nsl.urls import host, origin
from ...runtime.session import Session
from ..model import JobError
from ..store import Store
from ..store.records import Target
from .sitemaps import sitemap_start
from .targets import address, call_target, url_target

if TYPE_CHECKING:
    from ...runtime.wrapper import Wrapper


def kind_name(wrapper: Wrapper, name: str | None) -> str:
    if name is not None and name not in wrapper.kinds:
        raise JobError(f"the spec has no page kind {name}; {suggest(name, wrapper.kinds)}")
    return wrapper.kind(name).schema.name


def own_hosts(wrapper: Wrapper, starts: Sequence[Target]) -> list[str]:
    """The hosts of the start, and those that the spec names in the rules that its links call."""
    named = (host(rule.named_site) for rule in wrapper.rules.values() if rule.is_called and rule.named_site)
    return sorted({*(each.host for each in starts), *named})


def start_pages(
    wrapper: Wrapper, rule: str | None, arguments: Mapping[str, object], urls: Sequence[str], kind: str | None
) -> tuple[str, list[Target], list[str]]:
    """What to call the start, its pages, and their addresses as they were given."""
    if urls and (rule or arguments):
        raise JobError("a crawl starts at a retrieval rule or at URLs, not at both")
    with Session() as session:
        fetcher = wrapper.fetcher(session)
        if urls:
            given = [url.strip() for url in urls]
            starts = [url_target(fetcher, kind_name(wrapper, kind), url) for url in given]
            title = _title(starts)
        else:
            if (rule := rule or next(iter(wrapper.rules), None)) not in wrapper.rules or rule is None:
                hint = suggest(rule or "", wrapper.rules) or "give a URL to start at"
                raise JobError(f"the spec has no retrieval rule{f' {rule}' if rule else ''}; {hint}")
            if kind not in (None, wrapper.rules[rule].kind):
                raise JobError(f"the rule {rule} gives the kind {wrapper.rules[rule].kind}, not {kind}")
            try:
                texts = fetcher.accept(rule, arguments)
            except ValueError as error:
                raise JobError(str(error)) from None
            given = [wrapper.rules[rule].address(wrapper.rules[rule].texts(arguments))]
            starts = [call_target(fetcher, rule, texts)]
            title = " ".join([rule, *(f"{name}={text}" for name, text in texts.items())])
    _require_addresses(given)
    return title, starts, given


def start_sitemaps(
    wrapper: Wrapper, sitemaps: Sequence[str], match: str | None, kind: str | None
) -> tuple[str, list[Target], list[str]]:
    """As `start_pages`."""
    given, kind = [url.strip() for url in sitemaps], kind_name(wrapper, kind)
    _require_addresses(given)
    with Session() as session:
        starts = [sitemap_start(wrapper.fetcher(session), url, kind, match) for url in given]
    picked = f" that match {match}" if match else ""
    return f"the {kind} pages{picked} of the sitemap {_title(starts)}", starts, given


def _title(starts: Sequence[Target]) -> str:
    first = address(starts[0].request)
    return f"{first} and {len(starts) - 1:,} more" if len(starts) > 1 else first


def _require_addresses(urls: Sequence[str]) -> None:
    if wrong := [url for url in urls if not origin(url)]:
        raise JobError(f"a crawl starts at an http or https address, and {wrong[0]!r} is not one")


def is_same_start(store: Store, facts: Mapping[str, Any], *, with_new_spec: bool) -> bool:
    """Whether these facts name the job's start. A new spec may rename its kind or rule, or change the rule."""
    old, new = store.get("start"), facts["start"]
    if not with_new_spec:
        return bool(old == new)
    old_addresses, new_addresses = ({address(each.partition(" ")[2]) for each in start} for start in (old, new))
    return old_addresses == new_addresses or (len(new) == 1 and store.get("title") == facts["title"])
