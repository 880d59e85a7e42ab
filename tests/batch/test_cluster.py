"""A real scheduler and two worker processes, all on 127.0.0.1."""

import errno
import json
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing, suppress
from importlib.util import find_spec

import pytest

from tests.batch.samples import SPEC, folder_of, page, records, spec
from tests.support import require, w4fc
from w4f.batch import Stopped, cluster, run
from w4f.batch.work import BatchWorker, WorkerSetup
from w4f.hel.diagnostics import Source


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
    with suppress(FileNotFoundError):  # Its other files close at any moment.
        return any(os.readlink(f"{folder}/{each}") == str(pipe) for each in os.listdir(folder))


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


def test_a_result_that_dies_with_its_worker_is_made_again_without_a_word(tmp_path, dask, monkeypatch, caplog):
    (victim,) = dask.workers(1)
    monkeypatch.setattr(logging.getLogger("distributed.client"), "handlers", [caplog.handler])
    (tmp_path / "a.html").write_text(page(7))
    here = BatchWorker(WorkerSetup(Source(SPEC), "turbohtml", "Page"))
    with closing(cluster.Cluster(here.task, dask.address)) as pool:
        ticket = pool.submit([str(tmp_path / "a.html")])
        until(ticket.done)
        dask.start("worker", dask.address, "--nthreads", "1", "--no-nanny")
        # It is asked for the result while it cannot answer.
        victim.send_signal(signal.SIGSTOP)
        threading.Timer(0.5, victim.kill).start()
        assert [each.value.n for each in pool.result(ticket).page_results] == [7]
    assert caplog.messages == []


def test_a_result_may_take_longer_to_arrive_than_the_pause_between_two_looks_at_the_cluster(
    tmp_path, dask, monkeypatch
):
    dask.workers(1)
    monkeypatch.setattr(cluster, "_POLL_SECONDS", 0.001)
    (tmp_path / "a.html").write_text(page(7, note := "x" * 5_000_000))
    assert [each.page.note for each in run(spec(tmp_path), tmp_path / "a.html", scheduler=dask.address)] == [note]


def test_a_scheduler_that_is_lost_midway_is_told_in_one_line(tmp_path, dask):
    dask.workers(1)
    os.mkfifo(pipe := tmp_path / "a.html")
    command = [sys.executable, "-m", "w4f.cli", "run", spec(tmp_path), pipe, "--scheduler", dask.address]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as client:
        try:
            with until(lambda: opened_for_writing(pipe)):
                dask.scheduler.kill()
                told = client.communicate(timeout=90)[1]
        finally:
            client.kill()
    assert (told, client.returncode) == (f"error: the run was stopped: the scheduler at {dask.address} was lost\n", 1)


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
