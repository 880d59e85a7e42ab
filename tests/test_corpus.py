"""Real pages, against results from an independent implementation of the language."""

import json
import re

import pytest

import w4f
from tests.support import ENGINES, exact_json, shared, valid_xml


def entries():
    return json.loads(shared("specs/index.json").read_text(encoding="utf-8"))


def pages_of(entry):
    return sorted(shared("corpus").glob(entry["pages"]))


@pytest.mark.parametrize("engine", ENGINES)
def test_run_gives_the_expected_results(w4fc, engine):
    for entry in entries():
        flags = [word for name in ("kind", "url") if name in entry for word in (f"--{name}", entry[name])]
        done = w4fc("run", shared("specs") / entry["spec"], *pages_of(entry), *flags, "--engine", engine)
        expected = (shared("specs") / entry["expected"]).read_text(encoding="utf-8").splitlines()
        assert (done.status, done.err) == (0, "")
        assert list(map(exact_json, done.out.splitlines())) == list(map(exact_json, expected)), entry["spec"]


def test_each_page_gives_valid_xml():
    for entry in entries():
        wrapper = w4f.load(shared("specs") / entry["spec"])
        kind = getattr(wrapper, entry.get("kind", ""), None)
        for page in pages_of(entry):
            assert len(valid_xml(wrapper.to_xml(wrapper.parse(page, kind, url=entry.get("url")))))


@pytest.mark.parametrize("engine", ENGINES)
def test_pages_without_a_declared_encoding(engine):
    wrapper = w4f.loads("EXTRACTION_RULES { text = html.raw; }", engine=engine)
    for page in sorted(shared("corpus/encodings").glob("*.html")):
        text = page.read_bytes().decode({"windows-949": "cp949", "Shift-JIS": "cp932"}.get(page.stem, page.stem))
        assert re.findall(r"[^\x00-\x7f]", wrapper.parse(page).text) == re.findall(r"[^\x00-\x7f]", text), page.name
