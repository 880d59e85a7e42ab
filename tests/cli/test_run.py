import json
import os
import pty
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from lxml import etree

from tests.batch.samples import SPEC, folder_of, page, spec
from tests.support import valid_xml, w4fc

COMMAND = [sys.executable, "-m", "w4f.cli", "run", "pages.w4f"]
LOGIN = """
OPTIONS { retries: 0; }
RETRIEVAL_RULES { LOGIN { URL: "/login"; SUBMIT: css("form") WITH "key" = env("KEY"); EXPECT: h1; } }
"""


@pytest.fixture(autouse=True)
def pages(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    spec(tmp_path)
    return folder_of(tmp_path, 3, {1: "one"})


class Site(BaseHTTPRequestHandler):
    """/N is the page N. From /5 on a visitor is logged out, and a second login is refused."""

    def do_GET(self):
        self.server.seen.append((self.path, time.monotonic(), self.headers))
        name = self.path[1:]
        if name.isdecimal() and int(name) < 5:
            self.answer(200, page(name, "ż"))
        else:
            self.answer(404 if name == "gone" else 200, "<form method=post action=/login><input name=key></form>")

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.logins += 1
        self.answer(200, "<h1>Welcome</h1>" if self.server.logins == 1 else "Locked")

    def answer(self, status, text):
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=iso-8859-2")
        self.end_headers()
        self.wfile.write(text.encode("iso-8859-2"))

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        server.url, server.seen, server.logins = f"http://127.0.0.1:{server.server_port}", [], 0
        (thread := threading.Thread(target=server.serve_forever, args=[0.01])).start()
        yield server
        server.shutdown()
        thread.join()


def run(*arguments, **options):
    return w4fc("run", "pages.w4f", *arguments, **options)


def rows(result):
    return list(map(json.loads, result.stdout.splitlines()))


@pytest.mark.parametrize("jobs", [1, 2])
def test_every_kind_of_input_in_order(site, jobs):
    inputs = ["pages/00002.html", f"{site.url}/4", "-", "pages/*[01].html"]
    result = run(*inputs, "--with-source", "--url", "http://shop.test/", "--jobs", jobs, input=page(9))
    assert (result.returncode, result.stderr) == (0, "")
    assert [list(row.values()) for row in rows(result)] == [
        ["pages/00002.html", 2, None, "http://shop.test/next"],
        [f"{site.url}/4", 4, "ż", f"{site.url}/next"],
        ["standard input", 9, None, "http://shop.test/next"],
        ["pages/00000.html", 0, None, "http://shop.test/next"],
        ["pages/00001.html", 1, "one", "http://shop.test/next"],
    ]


@pytest.mark.parametrize("jobs", [1, 2])
def test_failures_are_named_and_the_other_pages_are_written(tmp_path, pages, site, jobs):
    (pages / "00001a.html").write_bytes(b"\x89PNG\r\n\x1a\n")
    (pages / "00001b\x1b[2J.html").write_text("<p>no heading")
    result = run("gone.html", "pages", f"{site.url}/gone", "-o", "out.csv", "--jobs", jobs)
    assert (result.returncode, result.stdout) == (1, "")
    gone, binary, missing, refused, count = result.stderr.splitlines()
    assert gone == "error: gone.html: No such file or directory"
    assert binary == "error: pages/00001a.html: this is a PNG image, not an HTML page"
    assert missing.startswith("error: pages/00001b\\x1b[2J.html: n (spec line 1) is missing")
    assert refused == f"error: {site.url}/gone: the server answered 404 Not Found"
    assert count == "4 of 7 pages failed"
    assert (tmp_path / "out.csv").read_text() == "n,note,link\n0,,next\n1,one,next\n2,,next\n"


def test_a_run_without_one_good_page_leaves_the_file(tmp_path):
    (out := tmp_path / "out.csv").write_text("yesterday")
    (tmp_path / "none.txt").touch()
    assert run("pagse", "-o", out).returncode == 1
    assert run("@none.txt", "-o", out).stderr == "error: the inputs hold no pages\n"
    assert out.read_text() == "yesterday"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--kind", "Pgae"], "did you mean Page?"),
        (["--format", "yaml"], "choose from jsonl, json"),
        (["--rows", "note"], "--rows takes a list"),
        (["--append"], "--append needs a file"),
        (["--query", "SELECT m FROM Page"], "Page (n, note, link)"),
        (["--format", "nsl", "--query", "SELECT 1"], "nsl has no names"),
        (["-o", "nowhere/out.csv"], "nowhere/out.csv: No such file or directory"),
        (["-o", "pages"], "pages: Is a directory"),
        (["-o", "pages.w4f"], "would be overwritten"),
        (["--url", "shop.test"], "whole address"),
        (["--scheduler", "http://127.0.0.1:1"], "tcp://HOST:PORT"),
        (["--jobs", "2", "--scheduler", "127.0.0.1:1"], "not both"),
    ],
)
def test_a_wrong_call(flags, message):
    result = run("pages", *flags)
    assert (result.returncode, result.stdout) == (2, "") and message in result.stderr


def test_a_wrong_spec(tmp_path):
    spec(tmp_path, "EXTRACTION_RULES { n = h1.text; }")
    result = run("pages")
    assert (result.returncode, result.stdout) == (2, "") and result.stderr.startswith("pages.w4f:1:")


def test_kind_engine_and_skipping(tmp_path):
    spec(tmp_path, SPEC + "EXTRACTION_RULES Notes { notes: list[int] = p[*].txt; }")
    result = run("-", "--kind", "Notes", "--engine", "lxml", "--errors", "skip", input="<p>1<p>two<p>3")
    assert (result.returncode, rows(result)) == (0, [{"notes": [1, 3]}])
    assert result.stderr.startswith("warning: standard input: notes[1]")


def test_nsl_has_the_strings_as_they_stand():
    assert rows(run("-", "--format", "NSL", input="<h1>one</h1>")) == [["one", None, None]]


def test_one_page_s_xml_is_its_own_document_until_more_are_added(tmp_path):
    run("pages/00000.html", "-o", "out.xml")
    root = valid_xml((tmp_path / "out.xml").read_text())
    (tmp_path / "page.dtd").write_text(w4fc("dtd", "pages.w4f").stdout)
    assert root.tag == "Page" and etree.DTD(tmp_path / "page.dtd").validate(root)
    run("pages", "-o", "out.xml", "--append", "--jobs", 2)
    assert valid_xml((tmp_path / "out.xml").read_text()).xpath("/pages/Page/n/text()") == ["0", "0", "1", "2"]


def test_one_run_feeds_another(site):
    links = run("pages", "--query", f"SELECT '{site.url}/' || (n + 1) FROM Page WHERE n > 0", "-f", "list", "-j", 2)
    assert [row["n"] for row in rows(run("@-", input=links.stdout))] == [2, 3]


@pytest.mark.parametrize("jobs", [1, 2])
def test_stats(tmp_path, jobs):
    spec(tmp_path, "EXTRACTION_RULES { items = li[*] ( name = .txt # link = .a.getAttr(href) ); title = h1.txt; }")
    (tmp_path / "a.html").write_text("<li>a<li><a href=b>b</a><li>c")
    result = run("a.html", "pages/00000.html", "gone", "--rows", "items", "--stats", "--jobs", jobs)
    lines = [" ".join(line.split()) for line in result.stderr.splitlines()[1:-1]]
    assert lines[:3] == ["pages 3", "records 3", "failures 1"]
    assert [line.split()[0] for line in lines[3:8]] == ["time", "fetching", "parsing", "extracting", "filled"]
    filled = ["items 1 of 2 (50%)", "items.name 3 of 3 (100%)", "items.link 1 of 3 (33%)", "title 1 of 2 (50%)"]
    assert lines[8:] == filled


def test_limit_fetches_no_more_than_it_needs(site):
    assert len(rows(run(*(f"{site.url}/{at}" for at in range(5)), "--limit", 2, "--jobs", 2))) == 2
    assert sorted(path for path, *_ in site.seen) == ["/0", "/1"]


def test_the_spec_s_delay_and_follow_hold_for_all_jobs_together(tmp_path, site):
    spec(tmp_path, 'OPTIONS { delay: 0.2; } RETRIEVAL_RULES { FOLLOW Page { HEADER: "X-Shelf" = "7"; } }' + SPEC)
    address = site.url.replace("//", "//guest:teapot@")
    result = run(*(f"{address}/{name}" for name in (0, 1, 2, 3, "gone")), "--jobs", 3, "--with-source")
    assert len(rows(result)) == 4 and "teapot" not in result.stdout + result.stderr
    assert [(path, headers["X-Shelf"]) for path, _, headers in site.seen] == [
        (f"/{name}", "7") for name in (0, 1, 2, 3, "gone")
    ]
    # Each request waits for the answer to the one before, so a late first one costs at most one delay.
    assert site.seen[-1][1] - site.seen[0][1] >= 3 * 0.2


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_failed_login_stops_the_run_and_loses_nothing(tmp_path, site, jobs):
    spec(tmp_path, LOGIN + SPEC)
    (out := tmp_path / "out.jsonl").write_text("yesterday")
    urls = [f"{site.url}/{at}" for at in range(3, 9)]
    result = run(*urls, "-o", out, "--jobs", jobs, env=os.environ | {"KEY": "open sesame"})
    assert result.returncode == 1 and "the run was stopped: the login failed" in result.stderr
    assert (site.logins, out.read_text()) == (2, "yesterday")
    assert not {"/6", "/7", "/8"} & {path for path, *_ in site.seen}
    assert [json.loads(line)["n"] for line in (tmp_path / "out.partial.jsonl").read_text().splitlines()] == [3, 4]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_run_that_is_stopped_leaves_the_file_and_no_worker(tmp_path, stop):
    (out := tmp_path / "out.csv").write_text("n,note,link\n")
    command = [*COMMAND, "@-", "-o", out, "--append", "--jobs", "2"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdin.write("gone.html\n" + "pages/00000.html\n" * 20)
        process.stdin.flush()
        assert "gone.html" in process.stderr.readline()
        process.send_signal(stop)
        # The pipe ends only when the last worker has.
        assert "Traceback" not in process.stderr.read()
    assert process.returncode not in (0, 1) and out.read_text() == "n,note,link\n"
    assert stop == signal.SIGKILL or not list(tmp_path.glob(".*"))


def test_a_reader_that_has_had_enough_ends_the_run_quietly(tmp_path):
    (tmp_path / "list.txt").write_text("pages\n" * 10_000)
    with subprocess.Popen(
        [*COMMAND, "@list.txt", "-j", "2"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert json.loads(process.stdout.readline())["n"] == 0
        process.stdout.close()
        assert process.stderr.read() == b""


def on_a_terminal(*arguments):
    ours, theirs = pty.openpty()
    shown = b""
    with subprocess.Popen([*COMMAND, *arguments], stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}):
        os.close(theirs)
        with suppress(OSError):
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    return shown.decode()


def test_a_terminal_gets_a_table():
    header, _, *lines = map(str.split, on_a_terminal("pages").splitlines())
    assert (header, lines) == (["n", "note", "link"], [["0", "next"], ["1", "one", "next"], ["2", "next"]])


def test_a_terminal_gets_a_progress_bar_when_the_run_takes_a_while(tmp_path, site):
    spec(tmp_path, "OPTIONS { delay: 0.6; }" + SPEC)
    assert "2 of 2 pages" in on_a_terminal(f"{site.url}/0", f"{site.url}/1", "-o", "out.csv")
