"""What CI and other programs use: JSON reports, many specs in one call, the hooks and the pytest plugin."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib

import pytest

from tests.support import EXAMPLES, ROOT

GOOD = "EXTRACTION_RULES {\n  title: str = h1.txt;\n}\n"
WRONG = "// 🌿\nEXTRACTION_RULES { é: Decmal = p.txt; }"
NOWHERE = {"line": None, "column": None, "end_line": None, "end_column": None}


@pytest.fixture
def project(write):
    for name in ("a", "deep/b"):
        write(f"specs/{name}.w4f", GOOD)
        write(f"specs/{name}.pages/one.html", "<h1>One</h1>")
        write(f"specs/{name}.pages/one.json", '{"title": "One"}')
    write("specs/UNTESTED.W4F", GOOD)
    for folder in (".hidden", "node_modules", "venv"):
        write(f"specs/{folder}/theirs.w4f", WRONG)
    write("specs/venv/pyvenv.cfg", "")


def test_check_as_json(w4fc, write):
    result = w4fc("check", "--json", write("good.w4f", GOOD), write("wrong.w4f", WRONG), "absent.w4f")
    place = {"line": 2, "column": 23, "end_line": 2, "end_column": 29}
    assert (result.status, result.err) == (2, "")
    assert json.loads(result.out) == {
        "ok": False,
        "files": ["good.w4f", "wrong.w4f", "absent.w4f"],
        "diagnostics": [
            {"file": "wrong.w4f", **place, "severity": "error", "message": "Decmal is not a type for a string"}
            | {"hint": "did you mean Decimal?", "fix": place | {"text": "Decimal"}},
            {"file": "absent.w4f", **NOWHERE, "severity": "error", "message": "No such file or directory"}
            | {"hint": None, "fix": None},
        ],
    }


def test_a_warning_leaves_a_spec_ok(w4fc, write):
    result = w4fc("check", "--json", write("a.w4f", 'EXTRACTION_RULES { a = html.raw, json "a"; }'))
    (report,) = result.rows
    assert (result.status, report["ok"], [each["severity"] for each in report["diagnostics"]]) == (0, True, ["warning"])


def test_a_misfit_as_json(w4fc, write, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    write("counted_model.py", "import dataclasses\n@dataclasses.dataclass\nclass Model:\n    title: list[int]\n")
    result = w4fc("check", "--json", write("a.w4f", GOOD), "--into", "counted_model:Model")
    (fault,) = result.rows[0]["diagnostics"]
    assert (result.status, result.err, fault["line"], fault["severity"]) == (1, "", 2, "error")


def test_explain_as_json(w4fc, write):
    spec = write("a.w4f", "EXTRACTION_RULES {\n  rows = li[*] ( n: int = .b.txt );\n}")
    result = w4fc("explain", "--json", spec, write("a.html", "<li><b>1</b><li><i>\x1b</i>"))
    (report,) = result.rows
    (rule,) = report.pop("rules")
    assert (result.status, result.err) == (1, "")
    assert report == {"ok": False, "kind": "Page", "error": None, "diagnostics": []}
    steps = rule.pop("steps")
    assert "rows[1].n" in rule.pop("error")
    assert rule == {"name": "rows", "line": 2, "value": [["1"], [None]]}
    assert [(each["depth"], each["text"]) for each in steps] == [(0, "li[*]"), (0, "# n"), (1, ".b"), (1, ".txt")]
    assert steps[1]["outcome"] is None
    assert steps[2]["outcome"].pop("notes")
    assert steps[2]["outcome"] == {
        "line": 2,
        "column": 27,
        "end_line": 2,
        "end_column": 29,
        "found": 1,
        "tries": 2,
        "dry": 1,
        "summary": '1 node: b "1"; DRY in 1 of 2',
    }


@pytest.mark.parametrize(
    ("spec", "page", "status"),
    [(GOOD, "a.html", 0), (WRONG, "a.html", 2), (GOOD, "absent.html", 2), (GOOD, "b.html", 1)],
)
def test_explain_has_the_same_keys_whatever_goes_wrong(w4fc, write, spec, page, status):
    write("a.html", "<h1>One")
    write("b.html", "")
    result = w4fc("explain", "--json", write("a.w4f", spec), page)
    (report,) = result.rows
    assert list(report) == ["ok", "kind", "error", "diagnostics", "rules"]
    assert (result.status, report["ok"], report["error"] is None) == (status, status == 0, status == 0)


def test_a_folder_gives_its_own_specs_once(w4fc, project):
    files = w4fc("check", "--json", "specs/a.w4f", "specs").rows[0]["files"]
    assert files == ["specs/a.w4f", "specs/UNTESTED.W4F", "specs/deep/b.w4f"]
    assert w4fc("fmt", "--check", "specs").status == 0
    assert w4fc("check", "specs/a.pages") == (2, "", "error: there is no .w4f file in specs/a.pages\n")


def test_many_specs_are_tested_past_a_wrong_one(w4fc, write, project):
    result = w4fc("test", "specs")
    assert result.out == "specs/a.pages/one.html: ok\nspecs/deep/b.pages/one.html: ok\n2 ok\n"
    assert (result.status, result.err) == (0, "specs/UNTESTED.W4F: skipped, since it has no saved pages\n")
    write("specs/deep/b.pages/one.html", "<h1>Two</h1>")
    assert w4fc("test", "specs").status == 1
    write("specs/a.w4f", WRONG)
    result = w4fc("test", "specs/UNTESTED.W4F", "specs")
    assert (result.status, result.out.splitlines()[-1]) == (2, "1 failed")
    assert "there are no saved pages" in result.err and "Decmal" in result.err


def test_a_folder_without_saved_pages_does_not_pass(w4fc, write):
    assert w4fc("test", write("specs/a.w4f", GOOD).parent).status == 2


def test_each_hook_passes_good_specs_and_stops_a_wrong_one(w4fc, write, project):
    hooks = (ROOT / ".pre-commit-hooks.yaml").read_text("utf-8").split("- id: ")[1:]
    assert len(hooks) == 3
    for spec, status in ((GOOD, 0), ("EXTRACTION_RULES {", 2)):
        path = str(write("specs/a.w4f", spec))
        for hook in hooks:
            assert re.search(re.search("files: '(.*)'", hook)[1], path)
            program, *arguments = shlex.split(re.search("entry: (.*)", hook)[1])
            files = [] if "pass_filenames: false" in hook else [path]
            assert (program, w4fc(*arguments, *files).status) == ("w4fc", status)


def run_pytest():
    """Runs pytest with our plugin alone, as its entry point names it."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    command = [sys.executable, "-m", "pytest", "-v", "-p", project["entry-points"]["pytest11"]["w4f"]]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "COLUMNS": "200"}
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=environment, check=False).stdout


def test_pytest_collects_each_saved_page(write, project):
    shutil.copytree(EXAMPLES / "shop", "shop")
    write("specs/deep/b.pages/one.html", "<h1>Two</h1>")
    write("specs/a.w4f", WRONG)
    printed = run_pytest()
    assert "shop/shop.w4f::teas-1.html PASSED" in printed
    assert re.search(r"shop/shop.w4f::Product/\S+.html PASSED", printed)
    assert "specs/deep/b.w4f::one.html FAILED" in printed
    assert 'title: saved "One", now "Two"' in printed
    assert "specs/a.w4f::spec FAILED" in printed
    assert "did you mean Decimal?" in printed
    assert "2 failed, 5 passed" in printed


def test_pytest_leaves_a_project_without_saved_pages_alone(write):
    write("a.w4f", WRONG)
    write(
        "test_own.py", "import sys\ndef test(): assert not {'w4f.compiler', 'w4f.runtime', 'lark'} & set(sys.modules)"
    )
    assert " 1 passed in " in run_pytest()
