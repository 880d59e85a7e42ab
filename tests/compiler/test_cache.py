"""Compiled specs in the cache folder: used when they are sound, and never a cause of failure."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import w4f
from w4f.compiler import cache, checker
from w4f.compiler.checker import locales

SPEC = 'EXTRACTION_RULES { title: str = h1.txt; rows = css("table > tr")[*].txt; }'


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.delenv("W4F_CACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "w4fc" / "compiled"


def test_work_is_done_once_for_each_key(folder):
    assert [cache.cached((key,), lambda value=value: value) for key, value in ["a1", "b2", "a3"]] == ["1", "2", "1"]


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-3], lambda data: data.replace(b"first", b"worse"), bytes.upper]
)
def test_a_damaged_entry_is_made_again(folder, damage):
    cache.cached(("a",), lambda: "first")
    (entry,) = folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert cache.cached(("a",), lambda: "second") == "second"
    assert cache.cached(("a",), lambda: "third") == "second"


@pytest.mark.parametrize("blocked", ["cache", "cache/w4fc", "cache/w4fc/compiled"])
def test_a_folder_that_cannot_be_written_is_done_without(folder, tmp_path, blocked):
    (tmp_path / blocked).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    (tmp_path / blocked).write_text("a file")
    assert [cache.cached(("a",), lambda value=value: value) for value in (1, 2)] == [1, 2]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_a_folder_that_others_can_write_is_not_read(folder):
    cache.cached(("a",), lambda: "first")
    folder.parent.chmod(0o777)
    assert cache.cached(("a",), lambda: "second") == "second"


def test_writers_at_once_stay_within_the_limit(folder, monkeypatch):
    monkeypatch.setattr(cache, "MAX_ENTRIES", 10)
    keys = [number % 30 for number in range(300)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda key: cache.cached((key,), lambda: [key] * 1000)[-1], keys)) == keys
    for key in range(30, 40):
        cache.cached((key,), list)
    assert len(list(folder.iterdir())) <= 10


def test_a_changed_source_file_outdates_every_entry(folder, tmp_path, monkeypatch):
    source = tmp_path / "w4f" / "compiler" / "emit" / "rules.py"
    source.parent.mkdir(parents=True)
    monkeypatch.setattr(cache, "_source_folders", lambda: [str(tmp_path / "w4f" / "compiler")])
    monkeypatch.setattr(cache, "_installation", cache._installation.__wrapped__)
    source.write_text("a = 1")
    assert [cache.cached(("a",), lambda value=value: value) for value in (1, 2)] == [1, 1]
    source.write_text("a = 22")
    assert cache.cached(("a",), lambda: 3) == 3


def test_a_cached_spec_warns_under_its_own_name_and_explains_a_missing_value(folder, write, caplog, monkeypatch):
    for name in ("first.w4f", "second.w4f"):
        caplog.clear()
        module = w4f.load(write(name, SPEC))
        assert [each.partition(":")[0] for each in caplog.messages] == [name]
        with pytest.raises(module.ExtractionError, match="h1 found nothing"):
            module.parse("<p>")
        del sys.modules[module.__name__]
        monkeypatch.setattr(checker, "check", None)


def test_compile_gives_the_same_from_the_cache_and_follows_a_change(folder, write, w4fc):
    spec = write("shop.w4f", SPEC)
    assert "tbody" in w4fc("compile", spec, "-o", "out").err
    again = w4fc("compile", spec, "-o", "out", "--check")
    assert (again.status, "tbody" in again.err) == (0, True)
    assert w4fc("compile", spec, "-o", "out", "--check", "--engine", "lxml").status == 1
    write("shop.w4f", SPEC.replace("h1", "h2"))
    assert w4fc("compile", spec, "-o", "out", "--check").status == 1


@pytest.mark.slow
def test_a_cached_run_imports_no_compiler(folder, write):
    arguments = ["run", write("shop.w4f", SPEC), write("page.html", "<h1>Tea")]

    def run():
        command = [sys.executable, "-v", "-m", "w4f.cli", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        assert done.stdout == '{"title": "Tea", "rows": []}\n'
        return [
            name
            for name in ("lark", "jinja2", "w4f.hel.nodes", "w4f.runtime.retrieval")
            if f"import '{name}'" in done.stderr
        ]

    assert len(run()) == 4
    for tables in folder.parent.glob("grammar-*"):
        tables.write_bytes(tables.read_bytes()[:1000])
    assert run() == []
    write("shop.w4f", SPEC + "\n")
    assert len(run()) == 4


@pytest.mark.parametrize("notation", [locales.numbers, locales.dates])
def test_a_known_locale_needs_no_babel(folder, monkeypatch, notation):
    first = notation.__wrapped__("de_CH")
    monkeypatch.setattr(locales, "find", None)
    assert notation.__wrapped__("de_CH") == first
    assert first.locale == "de_CH"
