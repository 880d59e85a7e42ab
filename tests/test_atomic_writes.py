"""A file has its old content or its new one, whatever happens to the write."""

import os
import stat
from contextlib import closing
from pathlib import Path

import pytest

from w4f.files import PendingFile, write_file


def test_a_file_keeps_its_permissions_and_a_link_stays_a_link(write):
    real = write("elsewhere/real.txt", "old")
    real.chmod(0o640)
    Path("link.txt").symlink_to(real)
    write_file(Path("link.txt"), "né\r\n")
    assert Path("link.txt").is_symlink() and real.read_bytes() == "né\r\n".encode()
    assert stat.S_IMODE(real.stat().st_mode) == 0o640
    assert os.listdir("elsewhere") == ["real.txt"]


def test_content_that_is_not_committed_leaves_no_trace(write):
    path = write("a.txt", "old")
    with closing(PendingFile(path)) as pending:
        pending.file.write(b"new")
    assert path.read_text() == "old" and os.listdir() == ["a.txt"]


def test_a_pipe_is_written_to_and_not_replaced(empty_folder):
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_file(Path("pipe"), b"through")
        assert reader.read() == b"through"
    assert Path("pipe").is_fifo()


def test_standard_output_is_added_to(capfd):
    os.write(1, b"first ")
    write_file(Path("/dev/stdout"), "second")
    assert capfd.readouterr().out == "first second"


def test_an_error_names_the_users_file(empty_folder):
    with pytest.raises(FileNotFoundError) as caught:
        write_file(Path("nowhere/a.txt"), "text")
    assert caught.value.filename == "nowhere/a.txt"


def test_a_full_disk_keeps_the_old_output(w4fc, write):
    old = write("out.jsonl", "{}\n")
    spec, page = write("a.w4f", "EXTRACTION_RULES { title = h1.txt; }"), write("a.html", "<h1>Tea</h1>")
    assert w4fc("run", spec, page).rows == [{"title": "Tea"}]
    assert w4fc("run", spec, page, "-o", old, largest_file=0).refused
    assert old.read_text() == "{}\n" and len(os.listdir()) == 3
