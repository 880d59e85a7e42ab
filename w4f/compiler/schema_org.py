"""The tree of schema.org's types. Only the compiler has it; a wrapper gets the subtypes that its spec needs."""

from __future__ import annotations

from functools import cache
from importlib.resources import files


@cache
def type_tree() -> dict[str, list[str]]:
    """Each type, with its direct subtypes."""
    lines = files(__package__).joinpath("schema_org_types.txt").read_text(encoding="utf-8").splitlines()
    return {name: subtypes for name, *subtypes in (line.split() for line in lines if not line.startswith("#"))}


def with_subtypes(name: str) -> list[str]:
    """A type and all that lie below it, in lower case."""
    from ..runtime.extract.schema_org.graph import term  # Few specs need that package, which is slow to import.

    found = [term(name)]
    for each in found:
        found += type_tree().get(each, ())
    return sorted({each.lower() for each in found})
