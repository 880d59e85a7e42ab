"""Crawls that download their `File` fields."""

import gzip
import random
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import pytest

from w4f.crawl import Job

SPEC = "EXTRACTION_RULES { name: str = h1.txt; files: list[File] = a[*].getAttr(href); }"
PDF = random.Random(1).randbytes(300_000)
LOGIN = """
RETRIEVAL_RULES { LOGIN { URL: "/login"; SUBMIT: form WITH "password" = "open"; EXPECT: h1; } }
"""


def home(site, *links):
    return site.page("/", "<h1>Papers</h1>" + "".join(f'<a href="{each}">x</a>' for each in links))


def paths(w4fc):
    return w4fc("export", "site.job").rows[0]["files_path"]


def contents(w4fc):
    return [each and Path(each).read_bytes() for each in paths(w4fc)]


def ranged(site, request, body=PDF, etag='"one"'):
    """The answer of a server that knows Range and If-Range."""
    start = int(request.headers.get("Range", "bytes=0-")[6:-1])
    if not start or request.headers["If-Range"] != etag:
        return site.reply(body, f"ETag: {etag}", type="application/pdf")
    if start >= len(body):
        return site.reply("", status="416 Range Not Satisfiable")
    part = f"Content-Range: bytes {start}-{len(body) - 1}/{len(body)}"
    return site.reply(body[start:], f"ETag: {etag}", part, status="206 Partial Content", type="application/pdf")


def broken_off(request, answer):
    request.connection.sendall(answer[:100_000])


def test_each_file_is_saved_once_and_the_export_has_its_path(site, crawl, w4fc):
    site.page("/a.pdf", PDF, type="application/pdf")
    site.page("/photo", b"png", type="image/png")
    result = crawl(SPEC, home(site, "/a.pdf", "/photo", "/a.pdf#page=2", "/a.pdf?utm_source=x"), "--files", "f")
    assert result.status == 0, result.err
    assert contents(w4fc) == [PDF, b"png", PDF, PDF]
    assert sorted(each.suffix for each in Path("f").iterdir()) == [".pdf", ".png"]
    assert sorted(site.targets) == ["/", "/a.pdf", "/photo", "/robots.txt"]
    assert site.requests[-1].headers["Referer"] == f"{site.url}/"
    for format_ in ("csv", "xml", "sql"):
        assert paths(w4fc)[1] in w4fc("export", "site.job", "--format", format_).out


def test_files_in_records_and_in_parents(site, crawl, w4fc):
    spec = """
    EXTRACTION_RULES { cards: list[Card] = p[*] ( image: File = .img.getAttr(src) # page: Link[Item] = .a.click() ); }
    EXTRACTION_RULES Item { manual: File | None = a.getAttr(href); manual_path: str = h1.txt; }
    """
    site.page("/a.png", b"png", type="image/png")
    site.page("/item", "<h1>own</h1>")
    crawl(spec, site.page("/", '<p><img src="a.png"><a href="item">x</a>'), "--files", "f")
    (saved,) = map(str, Path("f").resolve().iterdir())
    assert w4fc("export", "site.job", "--rows", "cards").rows[0]["image_path"] == saved
    (item,) = w4fc("export", "site.job", "--kind", "Item", "--with-parents").rows
    assert (item["Card.image_path"], item["manual_path"], item["manual_path_"]) == (saved, "own", None)


def test_no_page_chooses_a_name(site, crawl, w4fc):
    disposition = 'Content-Disposition: attachment; filename="../out.sh"'
    site.routes["*"] = site.reply(b"x", disposition, type="application/x-sh")
    links = ["/..%2F..%2Fout.sh", "/a/%2e%2e%5cout.exe", "/.bashrc", "/CON", "/a%00.pdf%2F..", "/" + "n" * 999]
    assert crawl(SPEC, home(site, *links), "--files", "deep/f").status == 0
    assert {(Path(each).parent, Path(each).suffix) for each in paths(w4fc)} == {(Path("deep/f").resolve(), ".bin")}
    assert len([each for each in Path("deep").rglob("*") if each.is_file()]) == len(links)


def test_a_file_that_fails_is_listed_like_a_page(site, other_site, crawl, w4fc):
    site.page("/robots.txt", "User-agent: *\nDisallow: /private", type="text/plain")
    site.page("/soft.pdf", "<!doctype html><h1>Not found</h1>")
    url = home(site, "/gone.pdf", "/soft.pdf", "/private.pdf", f"{other_site.url}/a.pdf")
    result = crawl(SPEC, url, "--files", "f")
    assert result.status == 1
    assert f"failed: {site.url}/gone.pdf: the server answered 404" in result.err
    assert f"failed: {site.url}/soft.pdf: the server sent an HTML page" in result.err
    assert result.err.count("skipped: ") == 2
    assert (paths(w4fc), [*Path("f").iterdir()], other_site.requests) == ([None] * 4, [], [])
    site.page("/gone.pdf", b"%PDF-1", type="application/pdf")
    site.page("/soft.pdf", b"%PDF-2")  # Its type is wrong, but it is the file.
    assert crawl(SPEC, url, "--files", "f").status == 0
    assert contents(w4fc) == [b"%PDF-1", b"%PDF-2", None, None]


def test_files_may_be_asked_for_later_and_lost_ones_come_again(site, crawl, w4fc):
    site.page("/a.pdf", PDF, type="application/pdf")
    url = home(site, "/a.pdf")
    assert crawl(SPEC, url).status == 0
    assert "files_path" not in w4fc("export", "site.job").rows[0]
    for _ in range(2):
        crawl(SPEC, url, "--files", "f", "--limit", 1, "--depth", 0)
    assert (site.targets.count("/"), site.targets.count("/a.pdf")) == (1, 1)
    Path(paths(w4fc)[0]).unlink()
    crawl(SPEC, url, "--files", "f")
    assert contents(w4fc) == [PDF]


@pytest.mark.parametrize(("body", "etag"), [(PDF, '"one"'), (PDF[::-1], '"two"'), (PDF[:10], '"one"')], ids="abc")
def test_a_download_goes_on_only_with_the_same_file(site, crawl, w4fc, body, etag):
    site.routes["/a.pdf"] = lambda request: broken_off(request, ranged(site, request))
    assert crawl(SPEC, home(site, "/a.pdf"), "--files", "f").status == 1
    assert not [*Path("f").glob("[!.]*")]
    site.routes["/a.pdf"] = lambda request: ranged(site, request, body, etag)
    site.requests.clear()
    assert crawl(SPEC, f"{site.url}/", "--files", "f").status == 0
    assert int(site.requests[1].headers["Range"][6:-1]) > 90_000
    assert contents(w4fc) == [body]
    assert len([*Path("f").iterdir()]) == 1


def test_a_packed_answer_is_unpacked_and_an_empty_file_is_a_file(site, crawl, w4fc):
    site.page("/a.csv", gzip.compress(b"a,b"), "Content-Encoding: gzip", type="text/csv")
    site.page("/b.csv", b"", type="text/csv")
    crawl(SPEC, home(site, "/a.csv", "/b.csv"), "--files", "f")
    assert contents(w4fc) == [b"a,b", b""]


def test_the_size_limit(site, crawl):
    site.page("/a.pdf", PDF, type="application/pdf")
    site.page("/bomb.csv", gzip.compress(bytes(10**6)), "Content-Encoding: gzip", type="text/csv")
    site.routes["/endless"] = lambda _: [b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n", PDF]
    result = crawl(
        "OPTIONS { max_file_mb: 0.1; }" + SPEC, home(site, "/a.pdf", "/bomb.csv", "/endless"), "--files", "f"
    )
    assert result.err.count("larger than the limit of 0.1 MB") == 3, result.err
    assert not [*Path("f").iterdir()]


def test_a_large_file_is_streamed(site, write):
    megabyte, count = bytes(2**20), 40
    site.routes["/a.zip"] = lambda _: [
        b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % (count << 20),
        *[megabyte] * count,
    ]
    spec = write("a.w4f", "OPTIONS { max_page_mb: 1; }" + SPEC)
    job = Job.create("a.job", spec, urls=[home(site, "/a.zip")], delay=0)
    job.run()
    job.configure(files="f")
    tracemalloc.start()
    status = job.run()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (status.state, peak < 10 << 20) == ("done", True)
    assert Path(next(job.rows())["files_path"][0]).stat().st_size == count << 20


def test_a_refresh_asks_whether_a_file_has_changed(site, crawl, w4fc):
    version = ['"one"']

    def answer(request):
        if request.headers["If-None-Match"] == version[0]:
            return site.reply("", status="304 Not Modified")
        return site.reply(version[0], f"ETag: {version[0]}", type="application/pdf")

    site.routes["/a.pdf"] = answer
    url = home(site, "/a.pdf")
    crawl(SPEC, url, "--files", "f")
    assert crawl(SPEC, url, "--files", "f", "--refresh").status == 0
    assert (site.requests[-1].headers["If-None-Match"], contents(w4fc)) == ('"one"', [b'"one"'])
    version[0] = '"two"'
    crawl(SPEC, url, "--files", "f", "--refresh")
    assert contents(w4fc) == [b'"two"']
    site.requests.clear()
    assert crawl(SPEC.replace("name", "title"), url, "--files", "f", "--update-spec").status == 0
    assert (site.targets, contents(w4fc)) == ([], [b'"two"'])


def test_a_file_behind_a_login(site, crawl, w4fc):
    form = site.reply('<form method="post"><input type="password" name="password"></form>')
    welcome = site.reply("<h1>Welcome</h1>", "Set-Cookie: in=1")
    site.routes["/login"] = lambda request: welcome if request.method == "POST" else form
    answers = iter([form, site.reply(PDF, type="application/pdf")])
    site.routes["/a.pdf"] = lambda _: next(answers)
    assert crawl(LOGIN + SPEC, home(site, "/a.pdf"), "--files", "f").status == 0
    assert (contents(w4fc), site.requests[-1].headers["Cookie"]) == ([PDF], "in=1")


def test_wrong_calls(site, crawl, write):
    write("notes", "mine")
    assert "is no folder" in crawl(SPEC, home(site), "--files", "notes").err
    assert "no File field" in crawl("EXTRACTION_RULES { name = h1.txt; }", home(site), "--files", "f").err
    assert not site.requests


@pytest.mark.slow
def test_kills_in_the_middle_of_downloads(site, write, w4fc):
    bodies = [random.Random(number).randbytes(400_000) for number in range(3)]
    stalls = [True]

    def answer(request):
        whole = ranged(site, request, bodies[int(request.target[1])])
        yield whole[:100_000]
        if not stalls[0]:
            yield whole[100_000:]

    site.routes["*"] = answer
    arguments = ["crawl", write("a.w4f", SPEC), home(site, "/0.pdf", "/1.pdf", "/2.pdf"), "--job", "site.job"]
    arguments += ["--files", "f", "--delay", "0"]
    for run in range(1, 4):
        with subprocess.Popen([sys.executable, "-m", "w4f.cli", *arguments]) as process:
            deadline = time.monotonic() + 60
            while sum(each.stat().st_size for each in Path("f").glob(".*.part")) < run * 3 * 99_000:
                assert time.monotonic() < deadline
                time.sleep(0.02)
            process.kill()
        assert paths(w4fc) == [None] * 3
        assert not [*Path("f").glob("[!.]*")]
    stalls[0] = False
    assert w4fc(*arguments).status == 0
    assert contents(w4fc) == bodies
    assert len([*Path("f").iterdir()]) == 3
    assert all(int(each.headers["Range"][6:-1]) > 290_000 for each in site.requests[-3:])
