"""The former place of these functions."""

from ..nsl.urls import bare, host, origin, split

__all__ = ["bare", "host", "origin", "split"]
