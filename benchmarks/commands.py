"""What a whole command costs, with its start."""

import subprocess
import sys
from typing import NamedTuple

# A process's peak memory starts from its parent's, so the parent is a bare interpreter and not the benchmark.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.executable, [sys.executable, *sys.argv[1:]], os.environ), 0)
print(status, time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


class Cost(NamedTuple):
    """`megabytes` is the peak of the command's largest process."""

    seconds: float
    cpu_seconds: float
    megabytes: float


def measured(*arguments: object) -> Cost:
    """Runs Python with these arguments, and ends the benchmark if that fails."""
    command = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    status, seconds, cpu_seconds, peak = map(float, done.stdout.split()[-4:])
    if status:
        sys.exit(done.stderr or f"{command[4:]} failed")
    return Cost(seconds, cpu_seconds, peak / (2**20 if sys.platform == "darwin" else 2**10))
