"""Each engine's score on html5lib-tests: `python -m benchmarks.conformance FOLDER`.

Trees are read through the engine protocol, so what is scored is what a rule can see.
"""

from __future__ import annotations

import argparse
import os
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import webencodings

from w4f.compiler.engines import ENGINES, loader
from w4f.runtime.engines import TEXT, Engine, Node

_SHARED = Path(os.environ.get("W4F_SHARED", Path(__file__).parents[2] / "shared"))
_HEADING = re.compile(
    rb"^#(data|errors|new-errors|document-fragment|script-on|script-off|document|encoding)\n", re.MULTILINE
)


class Case(NamedTuple):
    name: str
    data: bytes
    expected: str


def _sections(folder: Path) -> Iterator[tuple[str, dict[str, bytes]]]:
    for path in sorted(folder.glob("*.dat")):
        for number, text in enumerate(re.split(rb"(?:\A|\n)(?=#data\n)", path.read_bytes())[1:], 1):
            _, *parts = _HEADING.split(text)
            bodies = (body.removesuffix(b"\n") for body in parts[1::2])
            yield f"{path.stem} {number}", dict(zip(map(bytes.decode, parts[::2]), bodies, strict=True))


def tree_cases(folder: Path) -> list[Case]:
    """The whole documents that are parsed with scripting off."""
    return [
        Case(name, case["data"], case["document"].decode())
        for name, case in _sections(folder / "tree-construction")
        if not {"document-fragment", "script-on"} & case.keys()
    ]


def encoding_cases(folder: Path) -> list[Case]:
    return [Case(name, case["data"], case["encoding"].decode()) for name, case in _sections(folder / "encoding")]


def expected_tree(dump: str) -> list[str]:
    """A test's tree without what the language has no word for: namespaces, doctype identifiers, template content."""
    lines: list[str] = []
    template = None
    for line in f"\n{dump}".split("\n| ")[1:]:
        entry = line.lstrip(" ")
        depth = len(line) - len(entry)
        if template is not None and depth > template:
            continue
        template = depth if entry == "content" else None
        if template is None:
            entry = re.sub(r"^<(?:svg|math) ", "<", entry)
            entry = re.sub(r"^(xlink|xml|xmlns) ", r"\1:", entry).replace("xmlns:xmlns=", "xmlns=")
            lines.append(" " * depth + re.sub(r'(?s)^(<!DOCTYPE \S*) ".*', r"\1>", entry))
    # Attributes are sorted, and some have just been renamed.
    runs = groupby(lines, lambda line: (found := re.match(r'( *)[^ <"].*?="', line)) and found[1])
    return [line for indent, run in runs for line in (sorted(run, key=lambda a: a.split('="')[0]) if indent else run)]


def built_tree(dom: Engine, node: Node, indent: str = "") -> list[str]:
    """The children of `node`, written as the tests write them."""
    lines = []
    for child in dom.contents(node):
        if (tag := dom.tag(child)) == TEXT:
            lines.append(f'{indent}"{dom.raw(child)}"')
        elif tag.startswith("#"):
            lines.append(indent + re.sub(r"(?s)^<!--(.*)-->$", r"<!-- \1 -->", dom.source(child)))
        else:
            lines.append(f"{indent}<{dom.xpath(child, 'name()')}>")
            lines += [f'{indent}  {name}="{value}"' for name, value in sorted(dom.attributes(child).items())]
            lines += built_tree(dom, child, indent + "  ")
    return lines


def tree_failures(dom: Engine, cases: list[Case]) -> list[Case]:
    return [c for c in cases if built_tree(dom, dom.parse(c.data.decode(), None)[0]) != expected_tree(c.expected)]


def encoding_failures(dom: Engine, cases: list[Case]) -> list[Case]:
    return [c for c in cases if webencodings.lookup(dom.parse(c.data, None)[2]) != webencodings.lookup(c.expected)]


def row(name: str, trees: list[Case], encodings: list[Case]) -> tuple[str, list[Case]]:
    """An engine's line of the table, and the tests that it fails."""
    dom = loader(name)()
    wrong_trees, wrong_encodings = tree_failures(dom, trees), encoding_failures(dom, encodings)
    scores = [(len(trees), len(wrong_trees)), (len(encodings), len(wrong_encodings))]
    cells = "".join(f" {total - wrong:,} of {total:,} |" for total, wrong in scores)
    return f"| `{name}` |{cells}", wrong_trees + wrong_encodings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=_SHARED / "corpus/html5lib-tests")
    parser.add_argument("--quick", action="store_true", help="run every tenth test")
    parser.add_argument("--failures", action="store_true", help="list the tests that fail")
    arguments = parser.parse_args()
    every = slice(None, None, 10 if arguments.quick else 1)
    trees, encodings = tree_cases(arguments.folder)[every], encoding_cases(arguments.folder)[every]
    if not trees or not encodings:
        parser.error(f"{arguments.folder} is not a copy of html5lib-tests")
    print("| engine | whole documents | encodings |\n|---|---|---|")
    failures = []
    for name in ENGINES:
        line, wrong = row(name, trees, encodings)
        print(line)
        failures += [f"- {name}, {case.name}: {case.data[:100]!r}" for case in wrong]
    if arguments.failures:
        print("", *failures, sep="\n")


if __name__ == "__main__":
    main()
