import json
import shutil

import pytest

from tests.support import EXAMPLES, w4fc


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(EXAMPLES / "learn", tmp_path / "learn")


def test_the_quick_form_reads_numbers_codes_and_lists(tmp_path):
    layout = "<p>Price: <b>£{}</b></p><p>Zip: <i>{}</i></p><p>Room: <u>{}</u></p><ul><li>{}<li>ash</ul>"
    (tmp_path / "a.html").write_text(layout.format("9.99", "94110", "12", "oak"), encoding="utf-8")
    (tmp_path / "b.html").write_text(layout.format("5.00", "02134", "07", "elm"), encoding="utf-8")
    values = ["price=9.99", "zip=94110", 'room="12"', "trees=oak", "trees=ash", "missing=Rooms"]
    done = w4fc("learn", "a.html", *values, "-o", "a.w4f", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    assert "not learned: missing: 'Rooms' is not in a.html; the nearest text is 'Room:'" in done.stderr
    result = json.loads(w4fc("run", "a.w4f", "b.html", cwd=tmp_path).stdout)
    assert result == {"price": 5.0, "zip": "02134", "room": "07", "trees": ["elm", "ash"]}


def test_from_learning_to_repair(folder):
    assert w4fc("learn", "plants.jsonl", "-o", "p.w4f", "--save-pages", cwd=folder).returncode == 0
    spec = folder / "p.w4f"
    spec.write_bytes(b"\xef\xbb\xbf// mine\r\n" + spec.read_bytes().replace(b"\n", b"\r\n"))
    before = spec.read_bytes()
    drifts = [w4fc("drift", spec, pages, cwd=folder) for pages in ("pages", "redesigned")]
    assert [(each.returncode, each.stdout[:17]) for each in drifts] == [(0, ""), (1, "price: went empty")]

    done = w4fc("repair", spec, "redesigned", "-o", "q.w4f", cwd=folder)
    assert done.returncode == 1
    assert '+ stock: int | None = css(".availability").txt' in " ".join(done.stdout.split())
    assert "not mended: price" in done.stderr
    assert "redesigned/sage.html: '11'" in done.stderr
    lines = zip(before.split(b"\n"), (folder / "q.w4f").read_bytes().split(b"\n"), strict=True)
    assert [new.split(b":")[0].strip() for old, new in lines if old != new] == [b"stock", b"tags"]
    assert spec.read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["learn", "list.html", "Dune"], "'Dune' is not NAME=VALUE"),
        (["learn", "list.html", "-o", "list.html"], "list.html is an input"),
        (["learn", "list.jsonl", "--locale", "xx"], "'xx' is not a known locale"),
        (["repair", "bare.w4f", "list.html"], "the spec has no saved pages"),
    ],
)
def test_wrong_calls(folder, arguments, message):
    (folder / "bare.w4f").write_text("EXTRACTION_RULES { title = h1.txt; }")
    done = w4fc(*arguments, cwd=folder)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
