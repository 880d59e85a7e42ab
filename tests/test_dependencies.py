"""pyproject.toml declares what the source imports."""

import ast
import re
import sys
import tomllib
from functools import cache
from importlib.metadata import packages_distributions

from tests.support import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
# A module that a later Python has built in, a namespace of many distributions, and a part of `dask[distributed]`.
PROVIDERS = {"compression": "backports-zstd", "backports": "backports-zstd", "distributed": "dask"}


def canonical(name):
    return re.sub(r"[-_.]+", "-", name).lower()


def requirements():
    extras = [each for name, extra in PROJECT["optional-dependencies"].items() if name != "dev" for each in extra]
    return {canonical(re.match(r"[\w.-]+", each)[0]): each for each in [*PROJECT["dependencies"], *extras]}


@cache
def imported():
    """Each dotted name that w4f imports from another distribution, with that distribution."""
    names = set()
    for path in (ROOT / "w4f").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                names.update(each.name for each in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names.update(f"{node.module}.{each.name}" for each in node.names)
    providers = {module: canonical(found[0]) for module, found in packages_distributions().items()} | PROVIDERS
    tops = {name: name.partition(".")[0] for name in names}
    return {name: providers.get(top, top) for name, top in tops.items() if top not in sys.stdlib_module_names}


def test_every_imported_package_is_declared():
    assert set(imported().values()) - set(requirements()) == set()


def test_a_package_whose_private_names_are_used_has_an_upper_bound():
    private = {package for name, package in imported().items() if "._" in name}
    # XlsxWriter's is a method, which no import shows.
    assert [package for package in private | {"xlsxwriter"} if "<" not in requirements()[package]] == []
