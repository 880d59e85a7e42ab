"""compile, check, dtd and eval."""

from importlib.metadata import version

import pytest

from tests.support import EXAMPLES
from w4f.cli import COMMANDS

FILM = EXAMPLES / "film" / "film.w4f"
PAGE = FILM.with_suffix(".pages") / "general.html"


def test_help_lists_every_command(w4fc):
    done = w4fc("--help")
    assert done.status == 0
    assert all(f"  {name} " in done.out for name in COMMANDS)


def test_the_version(w4fc):
    done = w4fc("--version")
    assert (done.status, done.out) == (0, f"w4fc {version('w4fc')}\n")


def test_check_reports_every_spec(w4fc, tmp_path):
    (tmp_path / "bad.w4f").write_text("EXTRACTION_RULES { x = p; }")
    done = w4fc("check", "bad.w4f", "absent.w4f", FILM)
    assert (done.status, done.out) == (2, "")
    assert "bad.w4f:1:24: error:" in done.err
    assert "absent.w4f: No such file" in done.err


def test_compile_check_finds_a_stale_wrapper(w4fc, tmp_path):
    spec = tmp_path / "my-film.w4f"
    spec.write_text(FILM.read_text())
    assert w4fc("compile", spec, "-o", tmp_path, "--check").status == 1
    assert not (tmp_path / "my_film").exists()
    assert w4fc("compile", spec, "-o", tmp_path).status == 0
    assert w4fc("compile", spec, "-o", tmp_path, "--check").status == 0
    spec.write_text("EXTRACTION_RULES Other { x = p.txt; }")
    assert "my_film/Film.dtd" in w4fc("compile", spec, "-o", tmp_path, "--check").err
    assert w4fc("compile", spec, "-o", tmp_path).status == 0
    assert not (tmp_path / "my_film" / "Film.dtd").exists()


@pytest.mark.parametrize("own", ["film/notes.py", "pyproject.toml"])
def test_compile_overwrites_nothing_of_the_users(w4fc, own, tmp_path):
    (tmp_path / own).parent.mkdir(exist_ok=True)
    (tmp_path / own).write_text("# mine")
    assert w4fc("compile", FILM, "-o", tmp_path, "--project").status == 2
    assert (tmp_path / own).read_text() == "# mine"


@pytest.mark.parametrize("name", ["json.w4f", "2024.w4f"])
def test_compile_refuses_a_name_that_python_could_not_import(w4fc, name, tmp_path):
    (tmp_path / name).write_text(FILM.read_text())
    done = w4fc("compile", name, "-o", "out")
    assert done.status == 2
    assert "rename the spec" in done.err


def test_dtd(w4fc):
    shop = EXAMPLES / "shop" / "shop.w4f"
    assert w4fc("dtd", shop, "--kind", "Product").out.startswith("<!ELEMENT Product (name, origin?, grams,")
    done = w4fc("dtd", shop, "--kind", "product")
    assert done.status == 2
    assert "did you mean Product?" in done.err


def test_eval(w4fc):
    assert w4fc("eval", "table.tr[1-].td.txt", PAGE).out == '["Buster Keaton", "Marion Mack"]\n'
    assert w4fc("eval", "p.txt", "-", stdin="<p>a\x1b\x9b".encode()).out == '"a\\u001b\\u009b"\n'
    dry = w4fc("eval", "h1.b.txt", PAGE)
    assert (dry.out, dry.err) == ("null\n", "note: .b found nothing\n")
    wrong = w4fc("eval", "h1.txt, match /(/", PAGE)
    assert wrong.status == 2
    assert wrong.err.startswith("<expression>:1:15: error:")
