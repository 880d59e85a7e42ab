import asyncio
import os
import time

import pytest

from w4f.lsp.worker import UnfinishedError, WorkerProcess


def test_a_call_that_never_ends_or_is_given_up_costs_only_its_process():
    async def calls():
        worker = WorkerProcess(os.getpid)
        processes = [await worker.run(30, os.getpid)]
        with pytest.raises(UnfinishedError, match="more than 0.2 seconds"):
            await worker.run(0.2, time.sleep, 1000)
        with pytest.raises(UnfinishedError, match="its process ended"):
            await worker.run(30, os._exit, 1)
        processes.append(await worker.run(30, os.getpid))
        with pytest.raises(RuntimeError, match="ValueError"):
            await worker.run(30, int, "x")
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(worker.run(1000, time.sleep, 1000), 0.1)
        processes.append(await worker.run(30, os.getpid))
        await worker.stop()
        return processes

    processes = asyncio.run(calls())
    assert len(set(processes)) == 3
    for process in processes:
        with pytest.raises(ProcessLookupError):
            os.kill(process, 0)
