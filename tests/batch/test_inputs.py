import gzip
import os
import random
import tarfile
from pathlib import Path

import pytest

from tests.batch.samples import page, record, records, spec
from w4f.batch import Failed, listing, pages, run, shards
from w4f.compiler import compile_wrapper
from w4f.hel.diagnostics import Source

WRAPPER = compile_wrapper(Source("OPTIONS { max_page_mb: 1; } EXTRACTION_RULES { n = h1.txt; }"))
both = pytest.mark.parametrize("zipped", [False, True])


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(*names):
    for name in map(Path, names):
        name.parent.mkdir(parents=True, exist_ok=True)
        name.write_bytes(gzip.compress(page(1).encode()) if name.suffix == ".gz" else page(1).encode())


def names(*inputs):
    return [each.message if isinstance(each, Failed) else each.name for each in pages(WRAPPER, inputs)]


def archive(parts, zipped):
    (path := Path("a.warc.gz" if zipped else "a.warc")).write_bytes(b"".join(parts))
    return path


@pytest.mark.parametrize(
    ("header", "body", "said"),
    [
        (("Transfer-Encoding", "Chunked"), b"5\r\n<h1>a\r\n1\r\nb\r\n0\r\n\r\n", "<h1>ab"),
        (("Transfer-Encoding", "chunked"), b"<h1>ab", "<h1>ab"),
        (("Transfer-Encoding", "chunked"), b"5\r\n<h1>a\r\n", "only a part"),
        (("Transfer-Encoding", "chunked"), b"9\r\n<h1>a", "only a part"),
        (("Content-Length", "6"), b"<h1>ab", "<h1>ab"),
        (("Content-Length", "230"), b"<h1>ab", "only a part"),
        (("Content-Encoding", "zstd"), b"(\xb5/\xfd", "only a part"),
    ],
)
def test_an_archived_page_is_whole_or_reported(header, body, said):
    (found,) = pages(WRAPPER, [archive([record("http://shop.test/", body, gzip=False, headers=[header])], False)])
    assert said in found.message if isinstance(found, Failed) else found.data.decode() == said


def test_a_folder_gives_its_pages_by_name(caplog):
    wanted = ["d/A.HTM", "d/b.html", "d/c/deep.html.gz", "d/item.php?id=3"]
    make(*wanted, "d/.hidden.html", "d/b.json", "d/logo.PNG", "d/b_files/frame.html")
    os.symlink("..", "d/c/loop")
    os.mkfifo("d/pipe.html")
    assert (names("d"), caplog.messages) == (wanted, [])
    make("d/no-ending", "d/other")
    assert names("d") == wanted
    assert "d/no-ending and 1 more: not named as a page" in caplog.text


def test_a_large_folder_has_the_same_order(monkeypatch):
    make(
        *(f"d/{name}.html" for name in ("b", "a", "é", "B", "a b", "10", "9", "😀", os.fsdecode(b"\xff"))), "d/c/x.html"
    )
    in_memory = names("d")
    monkeypatch.setattr(listing, "_IN_MEMORY", 3)
    assert names("d") == in_memory and len(in_memory) == 10


@pytest.mark.parametrize(
    ("pattern", "wanted"),
    [
        ("d/*.html", ["d/[x].html", "d/a.html"]),
        ("d/**/?.html", ["d/a.html", "d/e/b.html", "d/e/f/c.html"]),
        ("*/e/*", ["d/e/b.html", "d/e/f/c.html", "d/e/plain"]),
        ("d/e/f/**", ["d/e/f/c.html"]),
        ("d/[x].html", ["d/[x].html"]),
        ("d/*.htm", ["d/*.htm: no file matches"]),
        ("none/*.html", ["none/*.html: no file matches"]),
    ],
)
def test_patterns(pattern, wanted):
    make("d/a.html", "d/[x].html", "d/.b.html", "d/e/b.html", "d/e/plain", "d/e/f/c.html")
    assert names(pattern) == wanted


def test_a_list_as_people_save_it():
    make("a.html", "b c.html", "d/é.html")
    Path("list.txt").write_bytes('\ufeffa.html \r\n\r\n# a remark\r\n"b c.html"\r\nd\r\ngone.html\r\n*.html'.encode())
    gone = "gone.html: No such file or directory"
    assert names("@list.txt") == ["a.html", "b c.html", "d/é.html", gone, "a.html", "b c.html"]


def test_each_bad_input_names_its_cause():
    make("whole.html.gz")
    Path("empty").mkdir()
    Path("cut.html.gz").write_bytes(Path("whole.html.gz").read_bytes()[:-6])
    Path("wide.txt").write_text("a.html", encoding="utf-16")
    Path("crawl.dat").write_bytes(records([1], gzip=False)[0])
    with tarfile.open("pages.tar.gz", "w:gz") as tar:
        tar.add("wide.txt")
    causes = {
        "empty": "has no .html",
        "cut.html.gz": "not a whole gzip file",
        "@wide.txt": "must be UTF-8",
        "@gone.txt": "No such file",
        "gone.warc": "No such file",
        "crawl.dat": "must end in .warc",
        "pages.tar.gz": "unpack it",
    }
    for (name, cause), message in zip(causes.items(), names(*causes), strict=True):
        assert message.startswith(name.removeprefix("@")) and cause in message


def test_no_more_is_unpacked_than_a_page_may_have():
    Path("big.html.gz").write_bytes(gzip.compress(b" " * 2**22))
    archive([record("http://shop.test/", b" " * 2**22, gzip=True)], True)
    assert [len(each.data) for each in pages(WRAPPER, ["big.html.gz", "a.warc.gz"])] == [2**20 + 1] * 2


@both
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_record_brings_its_address_and_charset(zipped, jobs):
    packed = gzip.compress(page(2).encode())
    html = ("Content-Type", "text/html")
    parts = [
        record("http://a.test/", page(1, "ąę").encode("iso-8859-2"), gzip=zipped,
               headers=[("content-type", "TEXT/HTML; charset=ISO-8859-2")]),
        record("http://a.test/", "GET / HTTP/1.1\r\n\r\n", gzip=zipped, kind="request"),
        record("http://a.test/gone", page(0), gzip=zipped, status="404 Not Found"),
        record("http://a.test/a.css", "a {}", gzip=zipped, headers=[("Content-Type", "text/css")]),
        record("http://b.test/x/", b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed), packed), gzip=zipped,
               headers=[html, ("Transfer-Encoding", "chunked"), ("Content-Encoding", "gzip")]),
        record("http://c.test/", page(3), gzip=zipped, kind="resource", warc_content_type="text/html"),
    ]  # fmt: skip
    found = run(spec(Path()), archive(parts, zipped), url="http://other.test/", jobs=jobs)
    assert [(each.source, each.page.n, each.page.note, each.page.link) for each in found] == [
        ("http://a.test/", 1, "ąę", "http://a.test/next"),
        ("http://b.test/x/", 2, None, "http://b.test/x/next"),
        ("http://c.test/", 3, None, "http://c.test/next"),
    ]


@both
def test_a_part_of_a_page_is_never_taken_for_the_page(zipped):
    packed = gzip.compress(page(2, "long " * 100).encode())[:-20]
    parts = [
        record("http://a.test/", page(1), gzip=zipped, warc_headers_dict={"WARC-Truncated": "length"}),
        record("http://b.test/", packed, gzip=zipped, headers=[("Content-Encoding", "gzip")]),
        records([3], gzip=zipped)[0][:-12],
    ]
    first, second, third = names(archive(parts, zipped))
    assert "only a part" in first and "only a part" in second
    assert f"at byte {len(parts[0] + parts[1]):,} is damaged: the file ends" in third


@both
def test_reading_goes_on_after_damage(zipped):
    parts = records(range(3), gzip=zipped)
    parts[1] = parts[1][:-40] + parts[1][-30:]
    first, damage, last = names(archive(parts, zipped))
    assert (first, last) == ("http://shop.test/0/", "http://shop.test/2/") and "is damaged" in damage


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_archive_that_was_compressed_as_a_whole(jobs):
    path = archive([gzip.compress(b"".join(records(range(5), gzip=False)))], True)
    assert [each.page.n for each in run(spec(Path()), path, jobs=jobs)] == [*range(5)]


@both
@pytest.mark.parametrize("size", [97, 1000, 6000])
def test_ranges_of_any_size_give_each_record_once(zipped, size, monkeypatch):
    """Also where a record holds an archive of its own, which a worker may take for the next records."""
    dice = random.Random(size)
    parts = [records([at], gzip=zipped, note=dice.randbytes(dice.randrange(900)).hex())[0] for at in range(20)]
    nested = b"".join(records(range(100, 110), gzip=zipped))
    inner = record("http://shop.test/a.warc", nested, gzip=False, headers=[("Content-Type", "application/warc")])
    parts.insert(5, gzip.compress(inner, 0) if zipped else inner)
    parts.insert(12, b"junk" * 300)
    monkeypatch.setattr(shards, "_FIRST_BYTES", size)
    monkeypatch.setattr(shards, "_MOST_BYTES", size)
    path = archive(parts, zipped)
    found = list(run(spec(Path()), [path, path], jobs=2))
    assert [each.page and each.page.n for each in found] == [*range(11), None, *range(11, 20)] * 2
    assert found == list(run(spec(Path()), [path, path]))
