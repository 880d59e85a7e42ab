"""A wrapper as files: a package that needs nothing of ours."""

from __future__ import annotations

import json
import re
import symtable
from collections.abc import Iterable

from ..hel import nodes as n
from ..nsl.schema import Scalar, walk
from ..runtime.extract.jsons import is_keys
from ..runtime.extract.regexes import TimedRegex
from .checker import Checked
from .emit import Generated, main_module, plan_of, template, trace_module
from .engines import ENGINES
from .formats import format_of
from .package_folder import RUNTIME
from .reach import Reach

# The fetcher imports this by its name, so that a wrapper without browser steps does not reach it.
_BROWSER = ("w4f.runtime.browser.chromium", "Browser")
# The distributions that a value or an operator needs.
_LIBRARIES = {"js": ("tree-sitter", "tree-sitter-javascript"), "markdown": ("ada-url", "turbohtml")}


def package_files(checked: Checked, name: str, *, project: bool = False, models: bool = False) -> dict[str, bytes]:
    """Each file of the package, by its path below the output folder.

    The code behind `into=` would make a small package a tenth larger, so it has that only if `models` are asked for.
    """
    is_small = not checked.fetches and len(checked.classes) == 1
    modules = generated_modules(checked, name, models=models or not is_small)
    reach = runtime_reached(modules.values(), browser=_needs_browser(checked))
    texts = {path: module.text for path, module in modules.items()} | runtime_files(reach) | {"py.typed": ""}
    texts |= {f"{kind.schema.name}.dtd": kind.xml.dtd for kind in checked.kinds}
    texts = {f"{name}/{path}": text for path, text in sorted(texts.items())}
    if project:
        distribution = re.sub("[^a-z0-9]+", "-", name.lower()).strip("-") or "wrapper"
        needed, optional = _dependencies(checked, reach)
        texts["pyproject.toml"] = template("pyproject.toml").render(
            distribution=json.dumps(distribution),
            package=json.dumps(name, ensure_ascii=False),
            packages=json.dumps([name, f"{name}.*"], ensure_ascii=False),
            dependencies=json.dumps(needed),
            xml=json.dumps(optional),
        )
    return {path: text.encode("utf-8") for path, text in texts.items()}


def generated_modules(checked: Checked, name: str, *, models: bool = False) -> dict[str, Generated]:
    """The package's own modules, by their file names."""
    plan, prefix = plan_of(checked), f".{RUNTIME}"
    modules = {
        "__init__.py": main_module(checked, plan, prefix, f"{name}.w4f", fetches=checked.fetches, models=models),
        "_trace.py": trace_module(checked, plan, prefix),
    }
    # Code that Python would refuse is never written. The trace has none of the spec's names.
    symtable.symtable(modules["__init__.py"].text, "__init__.py", "exec")
    return modules


def runtime_reached(modules: Iterable[Generated], *, browser: bool = False) -> Reach:
    """The search for what these generated modules, and their users, can call."""
    reach = Reach(modules, RUNTIME)
    if browser:
        reach.add(*_BROWSER)
    return reach


def runtime_files(reach: Reach) -> dict[str, str]:
    """The package's copy of the runtime, by the paths below the package."""
    sources = {"__init__.py": '"""The parts of the W4F runtime that this wrapper uses."""\n', **reach.sources()}
    return {f"{RUNTIME}/{path}": text for path, text in sources.items()}


def _needs_browser(checked: Checked) -> bool:
    return checked.options.browser or any(rule.needs_browser for rule in checked.retrieval.everything)


def _dependencies(checked: Checked, reach: Reach) -> tuple[list[str], list[str]]:
    """What the wrapper needs, and what `to_xml` needs besides."""
    from importlib.metadata import requires

    used = set(ENGINES[checked.engine].distributions if checked.parses_html or checked.fetches else ())
    xml_rules = [rule for kind in checked.kinds if format_of(kind.rules) == "xml" for rule in kind.rules]
    operators = (node for node in n.walk(checked.spec) if isinstance(node, n.Operator) and node.name == "json")
    clicks = any(isinstance(node, n.Value) and node.name == "click" for node in n.walk(checked.spec))
    types = (type_ for kind in checked.kinds for type_ in walk(kind.schema))
    uses = {
        "regex": (TimedRegex.__module__, TimedRegex.__name__) in reach.roots,
        "jmespath": any(isinstance(q, n.Text) and not is_keys(q.value) for each in operators for q in each.arguments),
        "httpx2": checked.fetches,
        "ada-url": checked.fetches or clicks or any(isinstance(each, Scalar) and each.name == "Url" for each in types),
        "playwright": _needs_browser(checked),
        "lxml": bool(checked.spec.bindings or xml_rules),
        "webencodings": bool(xml_rules),
        "cssselect": any(isinstance(node, n.Css) for rule in xml_rules for node in n.walk(rule)),
    }
    words = {node.name for node in n.walk(checked.spec) if isinstance(node, n.Operator | n.Value)}
    used.update(name for word in words for name in _LIBRARIES.get(word, ()))
    used.update(name for name, is_used in uses.items() if is_used)
    ours = {re.split(r"[^\w-]", each)[0]: each.partition(";")[0].strip() for each in reversed(requires("w4fc") or [])}
    return [ours[name] for name in sorted(used)], [ours["lxml"]]
