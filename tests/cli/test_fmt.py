"""`w4fc fmt`. The style itself is tested in `tests/hel/test_formatter.py`."""

import stat
import subprocess

import pytest

UGLY = "EXTRACTION_RULES{a=p.txt; // é\nlong:int=b.txt;}"
NEAT = "EXTRACTION_RULES {\n  a         = p.txt;  // é\n  long: int = b.txt;\n}\n"


def as_on_windows(text):
    return ("\ufeff" + text.replace("\n", "\r\n")).encode()


def test_a_file_keeps_its_mode_its_line_ends_and_its_links(w4fc, write, tmp_path):
    spec = write("a.w4f", as_on_windows(UGLY))
    spec.chmod(0o640)
    (tmp_path / "link.w4f").symlink_to(spec)
    assert w4fc("fmt", "link.w4f") == (0, "", "link.w4f: formatted\n")
    assert spec.read_bytes() == as_on_windows(NEAT)
    assert stat.S_IMODE(spec.stat().st_mode) == 0o640
    assert (tmp_path / "link.w4f").is_symlink()

    before = spec.stat()
    assert w4fc("fmt", spec) == w4fc("fmt", "--check", spec) == w4fc("fmt", "--diff", spec) == (0, "", "")
    assert (spec.stat().st_ino, spec.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_a_full_disk_leaves_the_old_file(w4fc, write, tmp_path):
    spec = write("a.w4f", UGLY)
    assert w4fc("fmt", spec, largest_file=10).status == 2
    assert spec.read_text("utf-8") == UGLY
    assert [each.name for each in tmp_path.iterdir()] == ["a.w4f"]


def test_check_and_diff_write_nothing_and_the_diff_applies(w4fc, write):
    spec = write("a.w4f", UGLY)
    assert w4fc("fmt", "--check", spec) == (1, "", "a.w4f: would be formatted\n")
    diff = w4fc("fmt", "--diff", spec)
    assert (diff.status, spec.read_text("utf-8")) == (1, UGLY)
    subprocess.run(["git", "apply", "-p0"], input=diff.out.encode(), check=True)
    assert spec.read_text("utf-8") == NEAT


def test_standard_input(w4fc):
    assert w4fc("fmt", "-", stdin=as_on_windows(UGLY)) == (0, as_on_windows(NEAT).decode(), "")
    assert w4fc("fmt", "-", stdin=NEAT.encode()) == (0, NEAT, "")
    assert w4fc("fmt", "--check", "-", stdin=UGLY.encode())[:2] == (1, "")
    assert w4fc("fmt", "-", stdin=b"EXTRACTION_RULES {")[:2] == (2, "")


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (b"EXTRACTION_RULES{a=p.txt b=i.txt;}", "a.w4f:1:"),
        (UGLY.encode("latin-1"), "not UTF-8"),
        (UGLY.encode("utf-16"), "not UTF-8"),
        (b"//" + b"x" * 1_000_000, "larger than the limit"),
    ],
    ids=["syntax", "latin-1", "utf-16", "large"],
)
def test_a_wrong_spec_is_left_alone_and_the_others_are_formatted(w4fc, write, content, fault):
    wrong, other = write("a.w4f", content), write("b.w4f", UGLY)
    result = w4fc("fmt", wrong, other)
    assert result.status == 2
    assert fault in result.err
    assert (wrong.read_bytes(), other.read_text("utf-8")) == (content, NEAT)


def test_a_fault_that_is_not_of_syntax_is_no_hindrance(w4fc):
    assert w4fc("fmt", "-", stdin=b"EXTRACTION_RULES{a:Decmal=p.txt;}").status == 0


def test_colours_are_for_a_terminal_that_wants_them(w4fc, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    text = NEAT.replace("é", "\x1b[2J").encode()
    shown = w4fc("fmt", "-", stdin=text, terminal=True).out
    assert "\x1b[35mEXTRACTION_RULES" in shown
    assert "\x1b[2J" not in shown
    monkeypatch.setenv("NO_COLOR", "1")
    assert w4fc("fmt", "-", stdin=text, terminal=True).out == NEAT.replace("é", r"\x1b[2J")
