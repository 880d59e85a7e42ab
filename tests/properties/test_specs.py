"""Specs as text: printing, mangling, hostile strings, and the code that they become."""

import ast
import re
import subprocess
import sys
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

import w4f
from tests.properties.cases import fence_case, pattern_case, table_case, typed_case
from tests.properties.dice import TIMES, Dice, examples, rolled
from tests.properties.slow import URL
from tests.properties.specs import MARK, grafted, hostile_spec, mangled
from tests.support import ENGINES, valid_xml
from w4f.compiler import check, compile_wrapper, wrapper_of
from w4f.compiler.package import generated_modules, package_files, runtime_files, runtime_reached
from w4f.compiler.package_folder import write_package
from w4f.hel import nodes as n
from w4f.hel.diagnostics import Source
from w4f.hel.parser import parse
from w4f.hel.printer import quote, show

_GENERATED = {"main": "__init__.py", "trace": "_trace.py"}


@examples(50)
@given(rolled(typed_case))
def test_a_printed_tree_parses_back(sample):
    assert parse(show(sample.spec)) == sample.spec


@examples(200)
@given(st.text(st.sampled_from("\\\"'nt\n\t") | st.characters(codec="utf-8", exclude_characters="\r\0")))
def test_a_quoted_string_parses_back(text):
    (rule,) = parse(f"EXTRACTION_RULES {{ x = {quote(text)}; }}").kinds[0].rules
    assert rule.choice.chains[0].head == n.Text(text)


def check_mangled(text, markup, engine):
    with suppress(w4f.SpecError):
        tree = parse(text)
        text_again = show(tree)
        assert attempt_parse(text_again) == tree, text_again
    try:
        module = w4f.loads(text, engine=engine)
    except w4f.SpecError as error:
        assert error.diagnostics
        assert re.match(r"<spec>:\d+:\d+: (error|warning): \S", str(error))
        return
    wrapper = wrapper_of(module)
    for kind in wrapper.kinds.values():
        with suppress(module.ExtractionError):
            assert wrapper.trace(wrapper.open(markup, URL), kind)[0] == module.extract(markup, kind.cls, url=URL)
            page = module.parse(markup, kind.cls, url=URL, errors="skip")
            module.to_dict(page)
            valid_xml(module.to_xml(page))


def attempt_parse(text):
    try:
        return parse(text)
    except w4f.SpecError as error:
        return str(error)


@examples(50)
@given(rolled(mangled), st.sampled_from(ENGINES))
def test_a_mangled_spec_gives_diagnostics_or_runs(sample, engine):
    check_mangled(*sample, engine)


@examples(50)
@given(rolled(grafted), st.sampled_from(ENGINES))
def test_a_spec_with_a_misplaced_part_gives_diagnostics_or_runs(sample, engine):
    check_mangled(*sample, engine)


def check_hostile(spec, text):
    assert parse(show(parse(spec))) == parse(spec)
    files = package_files(check(Source(spec, "<spec>"), "turbohtml"), "wrapper")
    for name in _GENERATED.values():
        tree = ast.parse(files[f"wrapper/{name}"])
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant):
                node.value = None
        assert MARK not in ast.dump(tree)
    wrapper = compile_wrapper(Source(spec, "<spec>"))
    page = wrapper.open("<p>text")
    assert wrapper.strings(page, wrapper.default)[0] == wrapper.trace(page, wrapper.default)[0][0] == text
    valid_xml(wrapper.to_xml(wrapper.typed(page, wrapper.default)))


@examples(12)
@given(rolled(hostile_spec))
def test_no_string_becomes_code(sample):
    check_hostile(*sample)


def test_compiled_packages_pass_ruff_and_mypy(tmp_path):
    dice = Dice(0)
    makers = [typed_case, typed_case, table_case, fence_case, pattern_case, None]
    specs = [show(make(dice).spec) if make else hostile_spec(dice)[0] for make in makers * max(1, round(2 * TIMES))]
    # All stand in one package, so that mypy reads their runtime once.
    modules = {}
    for at, spec in enumerate(specs):
        (tmp_path / f"{at}.w4f").write_text(spec, encoding="utf-8")
        own = generated_modules(check(Source(spec, "<spec>"), ENGINES[at % 2]), "wrappers")
        modules |= {f"{name}{at}.py": own[file] for name, file in _GENERATED.items()}
    runtime = runtime_files(runtime_reached(modules.values()))
    texts = {"__init__.py": "", **{name: module.text for name, module in modules.items()}, **runtime}
    files = {f"wrappers/{path}": text.encode() for path, text in texts.items()}
    write_package(tmp_path, "wrappers", files)
    for tool in (["ruff", "check", "--isolated", "--output-format=concise"], ["mypy", "--strict", "--config-file="]):
        command = [sys.executable, "-m", *tool, "."]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=False)
        assert result.returncode == 0, result.stdout + result.stderr
