"""A spec's names as Python's."""

from __future__ import annotations

import keyword
import re
import unicodedata
from collections.abc import Container
from functools import lru_cache

PUBLIC = ("ExtractionError", "Link", "RetrievalError", "Session", "Url", "dtd", "extract", "parse", "to_dict", "to_xml")
# What generated code takes from Python itself.
BORROWED = frozenset(
    {"Any", "Decimal", "annotations", "any", "bool", "date", "datetime", "dict", "float", "int", "len", "list", "map"}
    | {"next", "object", "str", "tuple", "type"}
)


def is_reserved(name: str) -> bool:
    """Whether a kind, a class or a retrieval rule of this name would hide one of the wrapper's own."""
    name = python_name(name)
    return name in PUBLIC or name in BORROWED or name.startswith("_")


def python_name(name: str) -> str:
    # Python itself folds names in this way, and mangles those that begin with two underscores.
    name = re.sub("^__+", "_", unicodedata.normalize("NFKC", name).replace("-", "_"))
    return name + "_" if keyword.iskeyword(name) or name == "mro" else name


def class_name(field: str) -> str:
    name = "".join(word[:1].upper() + word[1:] for word in re.split("[-_]", field))
    return python_name(name if name.isidentifier() else "Item" + name)


@lru_cache(maxsize=1024)
def local_name(hint: str) -> str:
    """A plain variable name that is as close to `hint` as can be."""
    letters = (c if f"a{c}".isidentifier() else "_" for c in unicodedata.normalize("NFKC", hint[:30].lower()))
    name = re.sub("_+", "_", "".join(letters)).strip("_")
    return python_name(name) if name.isidentifier() and name != "l" else "item"


def unused(name: str, taken: Container[str], known: int = 0) -> str:
    """The name, or else that name with the lowest free number. The first `known` of those are taken for sure."""
    candidate, count = name, max(known, 1)
    while candidate in taken:
        count += 1
        candidate = f"{name.rstrip('_')}_{count}"
    return candidate
