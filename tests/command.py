"""Runs the command line inside the test's own process, which costs milliseconds where a new process takes a second."""

import gc
import io
import json
import logging
import resource
import signal
import sys
from contextlib import ExitStack
from typing import NamedTuple
from unittest.mock import patch

from w4f.cli import main


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def refused(self):
        """Whether the command ended with an error of its own, and said so."""
        return self.status in (1, 2) and bool(self.err.strip())


class _Terminal(io.BytesIO):
    def isatty(self):
        return True


def run_command(*arguments, stdin=b"", largest_file=None, terminal=False):
    """`largest_file` is a size in bytes past which writing fails, as on a full disk. `terminal` makes stdout one."""
    streams = {
        "stdin": io.TextIOWrapper(io.BytesIO(stdin)),
        "stdout": io.TextIOWrapper(_Terminal() if terminal else io.BytesIO(), write_through=True),
        "stderr": io.TextIOWrapper(io.BytesIO(), write_through=True),
    }
    status = 0
    with ExitStack() as stack:
        # What the command sets for its whole process is undone afterwards.
        stack.enter_context(patch.multiple(sys, argv=["w4fc", *map(str, arguments)], **streams))
        stack.enter_context(patch.multiple(gc, freeze=lambda: None, set_threshold=lambda *_: None))
        stack.enter_context(patch.object(logging.getLogger("w4f"), "handlers", []))
        stack.callback(signal.signal, signal.SIGTERM, signal.getsignal(signal.SIGTERM))
        if largest_file is not None:
            limits = resource.getrlimit(resource.RLIMIT_FSIZE)
            stack.callback(resource.setrlimit, resource.RLIMIT_FSIZE, limits)
            resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, limits[1]))
        try:
            main()
        except SystemExit as stop:
            status = stop.code or 0
    return Result(status, streams["stdout"].buffer.getvalue().decode(), streams["stderr"].buffer.getvalue().decode())
