"""A wrapper as files: a package that needs nothing of ours."""

from __future__ import annotations

import json
import re
import shutil
import symtable
import sys
import tempfile
from importlib.resources import files
from pathlib import Path, PurePosixPath

from ..files import write_file
from ..hel import nodes as n
from ..nsl.schema import Scalar, walk
from ..runtime.extract.jsons import is_keys
from . import names
from .checker import Checked
from .emit import main_module, template, trace_module
from .engines import ENGINES

_RUNTIME = "_w4f"
_IMPORT = re.compile(r"^ *from (\.+)([\w.]*) import \(?([\w, \n]+?)\)?$", re.MULTILINE)
# A package of one of these names would be imported in place of what the wrapper itself needs.
_TAKEN = {"chardet", "cssselect", "html5lib", "httpx2", "jmespath", "lxml", "playwright", "regex", "turbohtml", "w4f"}
_TAKEN |= {"ada_url", "httpcore2", "webencodings"}


def package_name(spec: Path) -> str:
    name = names.python_name(re.sub(r"[-. ]", "_", spec.stem))
    if not name.isidentifier():
        raise ValueError(f"{spec}: Python cannot import a package called {name}; rename the spec")
    if name in sys.stdlib_module_names or name in _TAKEN:
        raise ValueError(f"{spec}: a package called {name} would hide Python's module of that name; rename the spec")
    return name


def package_files(checked: Checked, name: str, *, project: bool = False) -> dict[str, bytes]:
    """Each file of the package, by its path below the output folder."""
    texts = {
        "__init__.py": main_module(checked, f".{_RUNTIME}", f"{name}.w4f", fetches=checked.fetches),
        "_trace.py": trace_module(checked, f".{_RUNTIME}"),
        "py.typed": "",
        f"{_RUNTIME}/__init__.py": '"""This wrapper\'s own copy of the runtime."""\n',
    }
    for path in ("__init__.py", "_trace.py"):
        symtable.symtable(texts[path], path, "exec")
        _add_imported(texts, path)
    if _needs_browser(checked):
        _add_module(texts, f"{_RUNTIME}/runtime/browser/chromium.py")
    texts |= {f"{kind.schema.name}.dtd": kind.xml.dtd for kind in checked.kinds}
    texts = {f"{name}/{path}": text for path, text in sorted(texts.items())}
    if project:
        distribution = re.sub("[^a-z0-9]+", "-", name.lower()).strip("-") or "wrapper"
        needed, optional = _dependencies(checked, texts[f"{name}/__init__.py"])
        texts["pyproject.toml"] = template("pyproject.toml").render(
            distribution=json.dumps(distribution),
            package=json.dumps(name, ensure_ascii=False),
            packages=json.dumps([name, f"{name}.*"], ensure_ascii=False),
            dependencies=json.dumps(needed),
            xml=json.dumps(optional),
        )
    return {path: text.encode("utf-8") for path, text in texts.items()}


def _add_imported(texts: dict[str, str], path: str) -> None:
    """Adds the runtime's modules that this file imports, and those that they import."""
    for dots, module, members in _IMPORT.findall(texts[path]):
        target = PurePosixPath(path).parents[len(dots) - 1].joinpath(*module.split("."))
        inner = [target / member.split()[0] for member in members.split(",") if member.strip()]
        for each in (*target.parents, target, *inner):
            for file in (f"{each}.py", f"{each}/__init__.py"):
                if file.startswith(f"{_RUNTIME}/") and file not in texts and file.islower():
                    _add_module(texts, file)


def _add_module(texts: dict[str, str], path: str) -> None:
    own = files("w4f").joinpath(*path.split("/")[1:])
    if own.is_file():
        texts[path] = own.read_text(encoding="utf-8")
        _add_imported(texts, path)


def _needs_browser(checked: Checked) -> bool:
    return checked.options.browser or any(rule.needs_browser for rule in checked.retrieval.everything)


def _dependencies(checked: Checked, code: str) -> tuple[list[str], list[str]]:
    """What the wrapper needs, and what `to_xml` needs besides."""
    from importlib.metadata import requires

    used = set(ENGINES[checked.engine].distributions)
    operators = (node for node in n.walk(checked.spec) if isinstance(node, n.Operator) and node.name == "json")
    clicks = any(isinstance(node, n.Value) and node.name == "click" for node in n.walk(checked.spec))
    types = (type_ for kind in checked.kinds for type_ in walk(kind.schema))
    uses = {
        "regex": "import Regex as _Regex" in code,
        "jmespath": any(isinstance(q, n.Text) and not is_keys(q.value) for each in operators for q in each.arguments),
        "httpx2": checked.fetches,
        "ada-url": checked.fetches or clicks or any(isinstance(each, Scalar) and each.name == "Url" for each in types),
        "playwright": _needs_browser(checked),
        "lxml": bool(checked.spec.bindings),
    }
    used.update(name for name, is_used in uses.items() if is_used)
    ours = {re.split(r"[^\w-]", each)[0]: each.partition(";")[0].strip() for each in reversed(requires("w4fc") or [])}
    return [ours[name] for name in sorted(used)], [ours["lxml"]]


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
        if not (target / _RUNTIME).is_dir() and (target.is_file() or any(target.iterdir())):
            raise FileExistsError(f"{target} exists and is not a compiled wrapper; choose another folder")
        extra = [path for path in stale_files(folder, name, wanted) if path not in wanted]
        if foreign := [path for path in extra if not path.startswith(f"{name}/{_RUNTIME}/") and path[-4:] != ".dtd"]:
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
