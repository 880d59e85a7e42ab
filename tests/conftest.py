"""Fixtures for tests that see W4F as a user does: its command, a loopback site and files in an empty folder."""

import gc
import os
from pathlib import Path

import pytest

from tests.command import run_command
from tests.postgres import running_postgres
from tests.raw_site import serving
from tests.slow import is_slow


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Many tests wait for a server or a browser, so one worker more than there are cores keeps them busy."""
    return len(os.sched_getaffinity(0)) + 1 if hasattr(os, "sched_getaffinity") else None


def pytest_collection_finish():
    gc.freeze()  # Else each full collection looks through all that was imported and collected.
    gc.set_threshold(50_000)  # As in the command, since compiling makes many objects and little garbage.


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if is_slow(item):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """The tests' specs stay out of the user's cache folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("W4F_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    """The test works in an empty folder."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def no_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def write(empty_folder):
    """write(name, text or bytes) makes a file, with its folder, and gives its path."""

    def write(name, content):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def w4fc(empty_folder):
    """w4fc(*arguments) runs the command in this process; `tests.support.w4fc` starts a new one."""
    return run_command


@pytest.fixture
def crawl(w4fc, write):
    """crawl(spec's text, *arguments) crawls into site.job, with no delay and no second tries."""

    def crawl(spec, *arguments):
        spec = write("site.w4f", spec)
        return w4fc("crawl", spec, *arguments, "--job", "site.job", "--delay", 0, "--retries", 0)

    return crawl


@pytest.fixture
def site(no_proxy):
    yield from serving("127.0.0.1")


@pytest.fixture
def other_site(no_proxy):
    yield from serving("127.0.0.2")


@pytest.fixture
def warc_record():
    """warc_record(type, address, HTTP answer, *headers) gives the bytes of one WARC record."""

    def warc_record(kind, url, block, *headers):
        lines = ["WARC/1.1", f"WARC-Type: {kind}", f"WARC-Target-URI: {url}", "WARC-Date: 2024-03-04T10:00:00Z"]
        lines += [*headers, "Content-Type: application/http; msgtype=response", f"Content-Length: {len(block)}"]
        return "\r\n".join([*lines, "", ""]).encode() + block + b"\r\n\r\n"

    return warc_record


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server
