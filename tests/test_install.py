"""The distribution as users get it. Dependencies come from the running environment, so nothing is downloaded."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from tests.support import EXAMPLES, ROOT

PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check", "-q"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def source_files(folder):
    folder.mkdir()
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    for name in ("w4f", "grammars"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    return folder


def from_wheel(source, tmp_path):
    run(*PIP, "wheel", *OFFLINE, source, "-w", tmp_path / "dist")
    return next((tmp_path / "dist").glob("*.whl"))


def from_git(source, tmp_path):
    for command in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=t@example.org", "commit", "-mx"],
    ):
        run("git", *command, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("requirement", [from_wheel, from_git])
def test_installed_outside_the_checkout(requirement, tmp_path):
    source, site = source_files(tmp_path / "source"), tmp_path / "site"
    run(*PIP, "install", *OFFLINE, "--target", site, requirement(source, tmp_path))
    shutil.rmtree(source)
    shipped = {path.relative_to(site) for path in site.rglob("*")}
    ours = [path for path in (ROOT / "w4f").rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    assert [path for path in ours if path.relative_to(ROOT) not in shipped] == []

    # Without `site`, Python reads no .pth file, and so cannot reach the checkout.
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(site), sysconfig.get_path("purelib")])}
    command, film = [sys.executable, "-S", site / "bin" / "w4fc"], EXAMPLES / "film"
    run(*command, "compile", film / "film.w4f", "-o", "out", "--project", cwd=tmp_path, env=environment)
    printed = run(*command, "run", film / "film.w4f", film / "film.pages", cwd=tmp_path, env=environment)
    assert '"title": "The General"' in printed

    run(*PIP, "install", *OFFLINE, "--target", site, tmp_path / "out")
    assert (site / "film" / "py.typed").exists()
    assert run(sys.executable, "-S", "-c", "import film; print(film.dtd())", env=environment).startswith(
        "<!ELEMENT Film"
    )
