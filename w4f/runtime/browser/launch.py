"""Starts Chromium: in its sandbox if it can have one, and with the proxies that other requests use."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable
from functools import cache, partial
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies

from playwright.async_api import Error  # type: ignore[import-not-found, unused-ignore]

from ...nsl.errors import RetrievalError
from ...nsl.mapping import warn

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "chrome")


async def launch(playwright: Any, proxy_for: Callable[[str], str | None]) -> Any:
    """A running Chromium. `proxy_for` gives the proxy of an origin, if it has one."""
    program = os.environ.get("W4F_CHROMIUM") or next(filter(None, map(shutil.which, _PROGRAMS)), None)
    start = partial(playwright.chromium.launch, executable_path=program, **_proxy_settings(proxy_for))
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        reason = "it has none when it runs as root"
    else:
        try:
            return await start(chromium_sandbox=True)
        except Error as error:
            # Playwright quotes the command line, which has no such word while the sandbox is asked for.
            if "sandbox" not in error.message.lower():
                raise _not_started(error) from None
        reason = "this system does not allow it one"
    try:
        chromium = await start(chromium_sandbox=False)
    except Error as error:
        raise _not_started(error) from None
    _warn_once(f"Chromium runs without its sandbox, since {reason}; open only sites that you trust")
    return chromium


@cache
def _warn_once(message: str) -> None:
    warn(message)


def _not_started(error: Error) -> RetrievalError:
    hint = "put chromium on PATH, name it in W4F_CHROMIUM, or run: playwright install chromium"
    return RetrievalError(f"Chromium does not start ({error.message.splitlines()[0]}); {hint}")


def _proxy_settings(proxy_for: Callable[[str], str | None]) -> dict[str, Any]:
    """Playwright takes one proxy for everything, so it has only the password, and Chromium's flags choose."""
    proxies = {scheme: urlsplit(address) for scheme in ("http", "https") if (address := proxy_for(f"{scheme}://"))}
    if not proxies:
        return {"args": ["--no-proxy-server"]}
    servers = {scheme: f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}" for scheme, parts in proxies.items()}
    scheme = max(proxies, key=lambda each: bool(proxies[each].username))
    user, password = unquote(proxies[scheme].username or ""), unquote(proxies[scheme].password or "")
    flags = [
        "--proxy-server=" + ";".join(f"{scheme}={server}" for scheme, server in servers.items()),
        "--proxy-bypass-list=" + ";".join(_bypass_rules(proxy_for)),
    ]
    return {"proxy": {"server": servers[scheme], "username": user, "password": password}, "args": flags}


def _bypass_rules(proxy_for: Callable[[str], str | None]) -> list[str]:
    """NO_PROXY in Chromium's words. A session's own proxy overrules it, so each host is asked about."""
    rules = ["<-loopback>"]  # Chromium would spare this machine's addresses unasked.
    for entry in getproxies().get("no", "").split(","):
        host = entry.strip().lstrip(".")
        if host and not proxy_for(f"http://{host}"):
            rules += [host, f"*.{host}"]
    return rules
