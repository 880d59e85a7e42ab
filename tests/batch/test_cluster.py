"""A real scheduler and two worker processes, all on 127.0.0.1."""

import errno
import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack
from importlib.util import find_spec

import pytest

from tests.batch.samples import folder_of, page, records, spec
from tests.support import require, w4fc
from w4f.batch import Stopped, cluster, run


def until(condition):
    deadline = time.monotonic() + 90
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        self.scheduler = self.start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        file = folder / "scheduler.json"
        self.address = json.loads(until(lambda: file.exists() and file.read_text().endswith("}") and file.read_text()))
        self.address = self.address["address"]

    def start(self, *arguments):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *arguments, *local]
        process = self.stack.enter_context(subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL))
        self.stack.callback(process.kill)
        return process

    def workers(self, count):
        from distributed import Client

        workers = [self.start("worker", self.address, "--nthreads", "1", "--no-nanny") for _ in range(count)]
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=90)
        return workers


@pytest.fixture
def dask(tmp_path):
    require(find_spec("distributed"), "Dask")
    (tmp_path / "elsewhere").mkdir()
    with ExitStack() as stack:
        yield Cluster(tmp_path / "elsewhere", stack)


def opened_for_writing(pipe):
    """A named pipe opens only once a worker has begun to read it."""
    try:
        return open(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK), "w")
    except OSError as error:
        assert error.errno == errno.ENXIO


def reads(process, pipe):
    folder = f"/proc/{process.pid}/fd"
    return any(os.path.realpath(f"{folder}/{each}") == str(pipe) for each in os.listdir(folder))


def test_nothing_is_lost_or_doubled_when_a_worker_is_killed_in_the_middle_of_a_shard(tmp_path, dask):
    require(os.path.isdir("/proc/self/fd"), "/proc")
    workers = dask.workers(2)
    (pipe := folder_of(tmp_path, 1000) / "00500.html").unlink()
    os.mkfifo(pipe)
    (tmp_path / "a.warc").write_bytes(b"".join(records(range(1000, 1300), gzip=False, note="x" * 3000)))
    # A pipe is read only where it is named; a folder's are passed over.
    (tmp_path / "list.txt").write_text("\n".join(map(str, sorted(pipe.parent.iterdir()))))
    command = [sys.executable, "-m", "w4f.cli", "run", spec(tmp_path), "@list.txt", "a.warc", "-o", "out.jsonl"]
    with subprocess.Popen([*command, "--scheduler", dask.address], cwd=tmp_path, stderr=subprocess.PIPE) as client:
        try:
            with until(lambda: opened_for_writing(pipe)):
                (victim,) = until(lambda: [each for each in workers if reads(each, pipe)])
                (tmp_path / "whole").write_text(page(500))
                (tmp_path / "whole").replace(pipe)
                victim.kill()
                victim.wait()
            assert (client.communicate(timeout=90)[1], client.returncode) == (b"", 0)
        finally:
            client.kill()
    assert [json.loads(line)["n"] for line in (tmp_path / "out.jsonl").read_text().splitlines()] == [*range(1300)]

    found = run(spec(tmp_path), [tmp_path / "a.warc"], limit=3, scheduler=dask.address)
    assert [each.page.n for each in found] == [1000, 1001, 1002]


def test_a_cluster_without_workers_or_scheduler_stops_the_run(tmp_path, dask, monkeypatch):
    monkeypatch.setattr(cluster, "_WITHOUT_WORKERS_SECONDS", 0)
    monkeypatch.setattr(cluster, "_POLL_SECONDS", 0.1)
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 1)
    with pytest.raises(Stopped, match="has had no worker"):
        list(run(spec(tmp_path), "a.html", scheduler=dask.address))
    dask.scheduler.kill()
    dask.scheduler.wait()
    with pytest.raises(ConnectionError, match="no Dask scheduler"):
        list(run(spec(tmp_path), "a.html", scheduler=dask.address))


def test_a_scheduler_without_the_extra(tmp_path):
    (tmp_path / "distributed.py").write_text("raise ImportError")
    result = w4fc("run", spec(tmp_path), "a.html", "--scheduler", "127.0.0.1:1", cwd=tmp_path)
    assert result.returncode == 2 and 'pip install ".[dask]"' in result.stderr
