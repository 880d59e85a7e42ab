"""Keeps the session's cookies and the browser's the same."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from playwright.async_api import Error  # type: ignore[import-not-found, unused-ignore]

from ..http.cookies import Cookie, CookieJar


class SharedCookies:
    def __init__(self, jar: CookieJar) -> None:
        self._jar = jar
        self._agreed: dict[tuple[str, str, str], str] = {}

    async def agree(self, context: Any) -> None:
        """Gives each side what the other has changed since they last agreed."""
        ours = {each.key: each for each in self._jar.all()}
        for domain, path, name in self._agreed.keys() - ours.keys():
            await context.clear_cookies(domain=domain, path=path, name=_as_text(name))
        for key, each in ours.items():
            if self._agreed.get(key) != each.value:
                with suppress(Error):  # One that a browser would not have taken from the server either.
                    await context.add_cookies([_for_browser(each)])
        theirs = {each.key: each for each in map(_from_browser, await context.cookies())}
        for key in (self._agreed.keys() & ours.keys()) - theirs.keys():
            self._jar.remove(ours[key])
        for key, each in theirs.items():
            if key not in ours or _as_text(ours[key].value) != _as_text(each.value):
                self._jar.add(each)
        self._agreed = {key: each.value for key, each in theirs.items()}


def _for_browser(cookie: Cookie) -> dict[str, Any]:
    return {
        "domain": cookie.domain,
        "path": cookie.path,
        "name": _as_text(cookie.name),
        "value": _as_text(cookie.value),
        "secure": cookie.secure,
        "httpOnly": cookie.http_only,
    }


def _from_browser(found: Mapping[str, Any]) -> Cookie:
    name, value = (found[part].encode().decode("latin-1") for part in ("name", "value"))
    expires = found["expires"] if found["expires"] > 0 else None
    return Cookie(found["domain"], found["path"], name, value, found["secure"], found["httpOnly"], expires)


def _as_text(held: str) -> str:
    """The jar holds a cookie's bytes, and the browser its text."""
    return held.encode("latin-1").decode(errors="replace")
