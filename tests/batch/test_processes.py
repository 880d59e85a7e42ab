import itertools
import multiprocessing
import os
import subprocess
import sys
import textwrap
import threading
from dataclasses import astuple

import pytest

import w4f
from tests.batch.samples import folder_of, records, spec
from w4f.batch import run

# No page is known that kills a worker, so the engine of these scripts is given one.
POISONED = """
    import os, signal, sys
    from w4f.batch import run
    from w4f.runtime.opening import Opener

    def poisoned(self, html, *more, opens=Opener.open, **flags):
        if b"poison" in html.data or (b"once" in html.data and not os.path.exists("struck")):
            if b"once" in html.data:
                open("struck", "w").close()
            os.kill(os.getpid(), signal.SIGKILL)
        if b"bug" in html.data:
            raise RecursionError("too deep")
        return opens(self, html, *more, **flags)

    Opener.open = poisoned
    if __name__ == "__main__":
        for result in run(*sys.argv[1:], jobs=2):
            print(result.error or result.page.n)
"""


def script(folder, text, *arguments):
    (folder / "script.py").write_text(textwrap.dedent(text))
    command = [sys.executable, "script.py", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False, timeout=120)


@pytest.mark.parametrize("jobs", [1, 3])
def test_results_come_in_order_as_the_wrapper_s_dataclasses(tmp_path, jobs):
    pages = folder_of(tmp_path, 300)
    (pages / "00007.html").write_text("<h1>seven</h1>")
    results = list(run(spec(tmp_path), pages, url="http://shop.test/", jobs=jobs))
    assert [each.page and each.page.n for each in results] == [None if at == 7 else at for at in range(300)]
    assert results[7].error.startswith(f"{pages / '00007.html'}: n (spec line 1) is not a valid int")
    assert isinstance(results[0].page, w4f.load(spec(tmp_path)).Page)
    assert astuple(results[0].page) == (0, None, "http://shop.test/next")


def test_inputs_are_taken_as_they_are_needed_and_workers_end_with_the_iterator(tmp_path):
    path, taken = folder_of(tmp_path, 1) / "00000.html", itertools.count()
    before = set(multiprocessing.active_children())
    results = run(spec(tmp_path), (path for _ in taken), jobs=2)
    assert len(list(itertools.islice(results, 500))) == 500
    assert next(taken) <= 500 + 9 * 2000
    results.close()
    assert set(multiprocessing.active_children()) == before


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_page_s_warnings_are_told_once_and_in_order(tmp_path, caplog, jobs):
    path = spec(tmp_path, "EXTRACTION_RULES { n: int | None = p.txt; }")
    results = run(path, folder_of(tmp_path, 9, {3: "three", 4: "4", 8: "eight"}), errors="skip", jobs=jobs)
    assert [each.page.n for each in results] == [None] * 4 + [4] + [None] * 4
    three, eight = caplog.messages
    assert "00003.html" in three and "00008.html" in eight


@pytest.mark.parametrize("jobs", [1, 2])
def test_limit_counts_pages_also_in_an_archive(tmp_path, jobs):
    (archive := tmp_path / "a.warc").write_bytes(b"".join(records([7, 8, 9], gzip=False)))
    inputs = [archive, folder_of(tmp_path, 5)]
    for limit in (0, 2, 5):
        assert [each.page.n for each in run(spec(tmp_path), inputs, limit=limit, jobs=jobs)] == [7, 8, 9, 0, 1][:limit]


def test_a_program_with_threads_gets_workers_too(tmp_path):
    found = []
    results = run(spec(tmp_path), folder_of(tmp_path, 20), jobs=2)
    (thread := threading.Thread(target=found.extend, args=[results])).start()
    thread.join()
    assert [each.page.n for each in found] == [*range(20)]


def test_a_page_that_kills_its_worker_is_reported_and_the_run_goes_on(tmp_path):
    folder_of(tmp_path, 200, {50: "poison", 51: "poison", 120: "once", 150: "bug"})
    wanted = list(map(str, range(200)))
    wanted[50:52] = [f"pages{os.sep}{at:05}.html: this page killed its worker (Killed)" for at in (50, 51)]
    wanted[150] = f"pages{os.sep}00150.html: RecursionError: too deep"
    assert script(tmp_path, POISONED, spec(tmp_path), "pages").stdout.splitlines() == wanted
    assert (tmp_path / "struck").exists()


def test_so_is_a_record_that_does(tmp_path):
    parts = records([0, 1], gzip=True) + records([2], gzip=True, note="poison") + records([3], gzip=True)
    (tmp_path / "a.warc.gz").write_bytes(b"".join(parts))
    lines = script(tmp_path, POISONED, spec(tmp_path), "a.warc.gz").stdout.splitlines()
    assert lines == ["0", "1", "http://shop.test/2/: this page killed its worker (Killed)", "3"]


def test_workers_that_cannot_start_stop_the_run(tmp_path):
    text = """
        import sys, threading
        from w4f.batch import run
        threading.Thread(target=threading.Event().wait, daemon=True).start()
        list(run(*sys.argv[1:], jobs=2))
    """
    stderr = script(tmp_path, text, spec(tmp_path), folder_of(tmp_path, 1)).stderr
    assert "Stopped: the workers do not start" in stderr


def test_a_wrong_call_raises_at_once(tmp_path):
    with pytest.raises(TypeError, match="not a page kind"):
        run(spec(tmp_path), [], kind="Other")
    with pytest.raises(ValueError, match="at least 1"):
        run(spec(tmp_path), [], jobs=0)
    with pytest.raises(w4f.SpecError):
        run(spec(tmp_path, "EXTRACTION_RULES { n = ; }"), [])
