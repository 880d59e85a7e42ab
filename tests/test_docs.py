"""Runs the examples of each page of the docs, top to bottom, in a folder that holds a copy of `examples`.

A `w4f` fence is checked as a spec, and is written to a file if its first line is `// NAME.w4f`. A `console` fence
has commands with their output, in which `...` stands for anything. A `pycon` fence is a doctest, and a `python`
fence is executed.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.command import run_command
from tests.support import EXAMPLES, ROOT
from w4f.compiler import check
from w4f.hel.diagnostics import Source

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# The commonest example is run in this process, which saves starting Python for each.
PIPED_EVAL = re.compile(r"echo '(?P<page>[^']*)' \| w4fc eval '(?P<rule>[^']*)' -")
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.fixture
def site():
    command = [sys.executable, EXAMPLES / "site" / "serve.py", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield re.search(r"127\.0\.0\.1:\d+", server.stdout.readline())[0]
        finally:
            server.kill()


def run_line(command):
    """The exit status and all the output of a line typed into a shell."""
    if piped := PIPED_EVAL.fullmatch(command):
        done = run_command("eval", piped["rule"], "-", stdin=f"{piped['page']}\n".encode())
        return done.status, done.err + done.out
    done = subprocess.run(
        ["bash", "-c", command],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        env={**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"},
        check=False,
        timeout=120,
    )
    return done.returncode, done.stdout


def run_console(text):
    for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        status, output = run_line(command)
        said = f"$ {command}\n{output}"
        assert "Traceback" not in output, said
        if shown.strip():
            assert doctest.OutputChecker().check_output(shown, output, FLAGS), f"{said}\nThe docs show:\n{shown}"
        else:
            assert status == 0, said


def run_doctest(text, namespace):
    test = doctest.DocTestParser().get_doctest(text, namespace, "example", None, 0)
    report = []
    failed = doctest.DocTestRunner(optionflags=FLAGS).run(test, out=report.append, clear_globs=False).failed
    assert not failed, "".join(report)
    namespace.update(test.globs)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_examples(page, site, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    saved, namespace = dict(os.environ), {"__name__": "__main__"}
    try:
        for language, text in FENCE.findall(page.read_text(encoding="utf-8").replace("127.0.0.1:8000", site)):
            if language == "w4f":
                check(Source(text))
                if name := re.match(r"// (\S+\.w4f)\n", text):
                    Path(name[1]).write_text(text, encoding="utf-8")
            elif language == "console":
                run_console(text)
            elif language == "pycon":
                run_doctest(text, namespace)
            elif language == "python":
                exec(compile(text, page.name, "exec"), namespace)  # noqa: S102
            else:
                assert language in ("sh", "text", "json", "html", "xml", "lua", "toml"), f"a fence of {language!r}"
    finally:
        os.environ.clear()
        os.environ.update(saved)
        for name, module in list(sys.modules.items()):
            if str(tmp_path) in (getattr(module, "__file__", None) or ""):
                del sys.modules[name]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
