"""A compiled package on the disk: its name, and writing or comparing its folder."""

from __future__ import annotations

import re
import shutil
import sys
import tempfile
from pathlib import Path

from ..files import write_file
from . import names

RUNTIME = "_w4f"  # The folder with a package's copy of the runtime.
# A package of one of these names would be imported in place of what the wrapper itself needs.
_TAKEN = {"chardet", "cssselect", "html5lib", "httpx2", "jmespath", "lxml", "playwright", "regex", "turbohtml", "w4f"}
_TAKEN |= {"ada_url", "httpcore2", "webencodings"}
_TAKEN |= {"tree_sitter", "tree_sitter_javascript"}


def package_name(spec: Path) -> str:
    name = names.python_name(re.sub(r"[-. ]", "_", spec.stem))
    if not name.isidentifier():
        raise ValueError(f"{spec}: Python cannot import a package called {name}; rename the spec")
    if name in sys.stdlib_module_names or name in _TAKEN:
        raise ValueError(f"{spec}: a package called {name} would hide Python's module of that name; rename the spec")
    return name


def stale_files(folder: Path, name: str, wanted: dict[str, bytes]) -> list[str]:
    """The paths that are missing, differ or should not be there."""
    present = {path.relative_to(folder).as_posix() for path in (folder / name).rglob("*") if path.is_file()}
    extra = {path for path in present - wanted.keys() if "__pycache__" not in path}
    # Git may have given the files Windows line ends.
    same = {
        path
        for path, data in wanted.items()
        if (folder / path).is_file() and (folder / path).read_bytes().replace(b"\r\n", b"\n") == data
    }
    return sorted(extra | (wanted.keys() - same))


def write_package(folder: Path, name: str, wanted: dict[str, bytes]) -> None:
    """Replaces an earlier wrapper whole, and nothing that is not a wrapper's."""
    target, project = folder / name, folder / "pyproject.toml"
    if target.exists():
        if not (target / RUNTIME).is_dir() and (target.is_file() or any(target.iterdir())):
            raise FileExistsError(f"{target} exists and is not a compiled wrapper; choose another folder")
        extra = [path for path in stale_files(folder, name, wanted) if path not in wanted]
        if foreign := [path for path in extra if not path.startswith(f"{name}/{RUNTIME}/") and path[-4:] != ".dtd"]:
            raise FileExistsError(f"{folder / foreign[0]} is not the wrapper's; move it out, or it would be lost")
    if "pyproject.toml" in wanted and project.exists():
        ours = wanted["pyproject.toml"].splitlines()[0]
        if project.read_bytes().splitlines()[:1] != [ours]:
            raise FileExistsError(f"{project} exists and is not this wrapper's; choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".w4fc-") as temporary:
        for path, data in wanted.items():
            Path(temporary, path).parent.mkdir(parents=True, exist_ok=True)
            write_file(Path(temporary, path), data)
        if target.exists():
            shutil.move(target, Path(temporary, "old", name))
        for entry in {path.partition("/")[0] for path in wanted}:
            Path(temporary, entry).replace(folder / entry)
