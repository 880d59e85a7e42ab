"""The parameters of an address that make no new page: session ids, trackers, and those that a spec names."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from urllib.parse import unquote_plus

# The ids that servers' frameworks put into links for a visitor without cookies. Names such as "sid" are left out,
# since they may as well tell pages apart. So may "cfid", unless ColdFusion's token stands with it.
SESSION_ID = re.compile(
    r"[;?&](?:phpsessid|jsessionid|aspsessionid[a-z]*|cfid(?==\w*&cftoken=)|cftoken|oscsid|zenid)=[\w.,%!:-]*"
    r"|/\(S\(\w+\)\)",
    re.IGNORECASE | re.ASCII,
)
# What advertisers and counters add to a link. Only a script in the visitor's browser reads them.
_TRACKER = re.compile(
    r"utm_(?:source|medium|campaign|term|content|id|name|referrer|source_platform|creative_format|marketing_tactic)"
    r"|(?:mtm|pk)_(?:source|medium|campaign|keyword|kwd)|(?:g|d|fb|ms|y|tw|tt)(?:cl|clk)id|[gw]braid|gclsrc|gad_source"
    r"|srsltid|igshid|li_fat_id|mc_[ce]id|mkt_tok|_ga|_gl|_hsenc|_hsmi",
    re.IGNORECASE,
)
_PATH_PARAMETER = re.compile(r";([^;/=]*)=[^;/]*")


def without_ignored(address: str, ignored: Sequence[str]) -> str:
    """An address, or its path and query, without them. `ignored` are the spec's names, in which `*` is a wildcard."""
    text = SESSION_ID.sub(lambda found: "?" if found[0][0] == "?" else "", address)
    path, _, query = text.partition("?")
    if text != address:
        query = query.removeprefix("&")
    if ignored:
        path = _PATH_PARAMETER.sub(lambda found: "" if _is_named(found[1], ignored) else found[0], path)
    kept = [field for field in query.split("&") if not _is_ignored(field.partition("=")[0], ignored)]
    return f"{path}?{'&'.join(kept)}" if any(kept) or address == f"{path}?" else path


def _is_ignored(name: str, ignored: Sequence[str]) -> bool:
    return _TRACKER.fullmatch(name) is not None or _is_named(name, ignored)


def _is_named(name: str, patterns: Sequence[str]) -> bool:
    # A bracket is part of many a name, as in "filter[colour]", and no wildcard.
    return any(fnmatchcase(unquote_plus(name), each.replace("[", "[[]").replace("?", "[?]")) for each in patterns)
