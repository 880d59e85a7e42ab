"""Whatever befalls a crawl, it ends with exactly the records of an undisturbed one."""

import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from itertools import count
from threading import Event, Lock

import pytest

from tests.crawl.shops import KINDS, everything, job_of, shop_of
from tests.retrieval.servers import Accounts, Reply
from w4f.crawl import Job
from w4f.runtime.http import throttle

# Each run is a fork of this process, which spares 20 runs the imports and the compiling.
RUNS = """
import os, sys, w4f, httpx2, httpcore2, protego, w4f.crawl.scheduler
from w4f.crawl import Job
w4f.load(sys.argv[1])
for _ in sys.stdin:
    if not (child := os.fork()):
        print(os.getpid(), flush=True)
        Job.create(sys.argv[2], sys.argv[1], urls=[sys.argv[3]], delay=0, concurrency=8).run()
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""


def undisturbed(server, folder):
    job = job_of(folder, KINDS, server.url, name="undisturbed")
    assert job.run().state == "done"
    server.log.clear()
    return everything(job)


def test_sigkill_at_20_random_moments(serve, tmp_path):
    dice, shop, reached, goal = random.Random(6), shop_of(4, 10, 20), Event(), [10**9]

    def page(seen):
        if len(server.log) >= goal[0]:
            reached.set()
        if len(server.log) >= goal[0] + 10:  # However late the signal is, there is work left for the next run.
            return Reply(fault="stall")
        return shop(seen)

    server = serve(otherwise=page)
    expected = undisturbed(server, tmp_path)
    (tmp_path / "shop.w4f").write_text(KINDS)
    command = [sys.executable, "-c", RUNS, tmp_path / "shop.w4f", tmp_path / "job", server.url]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as runs:

        def begin():
            print(file=runs.stdin, flush=True)
            return int(runs.stdout.readline())

        done = []
        for kill in range(20):
            goal[0] = len(server.log) + dice.randint(1, 30)
            reached.clear()
            process = begin()
            # The first ones fall while the file is made and opened.
            assert kill < 3 or reached.wait(60)
            time.sleep(dice.uniform(0, 0.01))
            os.kill(process, signal.SIGKILL)
            assert int(runs.stdout.readline()) == -signal.SIGKILL
            if kill >= 3:
                status = Job(tmp_path / "job").status()
                assert status.state == "paused"
                done.append(status.done)
        goal[0] = 10**9
        begin()
        assert int(runs.stdout.readline()) == 0
    assert done == sorted(done)
    assert 0 < done[-1] < 845
    assert len(expected["Item"]) == 800
    assert everything(Job(tmp_path / "job")) == expected


@pytest.mark.usefixtures("credentials")
def test_a_server_that_stalls_resets_cuts_refuses_and_logs_out(serve, tmp_path, monkeypatch):
    monkeypatch.setattr(throttle, "_FIRST_WAIT", 0.005)
    shop = shop_of(2, 5, 12)
    server = serve(otherwise=shop)
    expected = undisturbed(server, tmp_path)
    accounts, dice, lock, faults = Accounts(shop), random.Random(6), Lock(), Counter()

    def hostile(seen):
        with lock:
            fault = dice.choices(["", "stall", "reset", "cut", 429, 503, "expire"], [70, 2, 6, 6, 5, 6, 5])[0]
            faults[fault] += 1
            if fault == "expire" and seen.path != "/login" and not seen.path.startswith("/robots"):
                if faults[seen.path] == 0:
                    accounts.valid.clear()
                faults[seen.path] += 1
            reply = accounts(seen)
        if fault in (429, 503):
            return Reply("", fault, {"Retry-After": "0"})
        return Reply(reply if isinstance(reply, str) else "cut", fault=fault) if fault not in ("", "expire") else reply

    server.otherwise = hostile
    spec = f"OPTIONS {{ timeout: 0.5; retries: 20; }} RETRIEVAL_RULES {{ {Accounts.SPEC} }} {KINDS}"
    job = job_of(tmp_path, spec, server.url)
    status = job.run()
    assert (status.state, status.reason, [*job.failures()]) == ("done", "", [])
    assert everything(job) == expected
    assert all(faults[each] for each in ("stall", "reset", "cut", 429, 503, "expire"))
    assert accounts.logins > 2


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_pauses_and_the_same_command_resumes(serve, tmp_path, stop):
    shop, stalled = shop_of(2, 2, 3), Event()
    server = serve(otherwise=shop)
    expected = undisturbed(server, tmp_path)
    server.pages["/c/1/1"] = lambda seen: stalled.set() or Reply(fault="stall")
    (tmp_path / "shop.w4f").write_text(KINDS)
    command = [sys.executable, "-m", "w4f.cli", "crawl", "shop.w4f", server.url, "--job", "job", "--delay", "0"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        assert stalled.wait(60)
        process.send_signal(stop)
        assert process.communicate(timeout=60)[1].endswith("state: paused\nthe same command resumes it\n")
    assert process.returncode == 130
    server.pages.clear()
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert everything(Job(tmp_path / "job")) == expected


def test_ctrl_c_after_any_statement_of_the_job_file(serve, tmp_path):
    server = serve(otherwise=shop_of(1, 2, 2))
    expected, job = undisturbed(server, tmp_path), job_of(tmp_path, KINDS, server.url)

    def interrupt_after(statements):
        counted = count()

        def watch(frame, event, function):
            # Python acts on a signal when a call returns.
            if event == "c_return" and function.__name__ == "execute" and next(counted) == statements:
                raise KeyboardInterrupt

        return watch

    for statements in count():
        sys.setprofile(interrupt_after(statements))
        try:
            job.run()
            break
        except KeyboardInterrupt:
            assert job.status().state in ("ready", "paused", "done")
        finally:
            sys.setprofile(None)
    assert statements > 20
    assert everything(job) == expected
