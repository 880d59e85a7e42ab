"""How a driver comes by a browser."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from threading import Event
from typing import Any

from .actions import Steps
from .fetcher import Fetcher


def open_browser(fetcher: Fetcher, run_steps: Callable[[Steps[None]], None], stopped: Event) -> Any:
    # By name, since only a wrapper that needs a browser is given this module.
    browser = import_module("..browser.chromium", __package__).Browser
    return browser(fetcher, run_steps, stopped, fetcher.client.proxies.preferred)
