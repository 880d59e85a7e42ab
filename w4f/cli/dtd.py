from __future__ import annotations

from .common import KindName, Spec, kind_of, load_spec


def command(spec: Spec, kind: KindName = None) -> None:
    """Print the DTD that is inferred for a kind's XML."""
    print(kind_of(load_spec(spec), kind).xml.dtd, end="")
