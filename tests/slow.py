"""Which tests get the mark `slow`, besides those that carry it themselves. `pytest -m "not slow"` leaves them out."""

import subprocess

from tests import support

# Tests of clusters, of many processes, of whole installations, and those that search or wait.
PATHS = (
    "tests/batch/test_cluster.py",
    "tests/batch/test_neighbours.py",
    "tests/batch/test_processes.py",
    "tests/cli/test_run.py",
    "tests/crawl/test_politeness.py",
    "tests/crawl/test_survival.py",
    "tests/properties/",
    "tests/retrieval/test_browser.py",
    "tests/test_corpus.py",
    "tests/test_docs.py",
    "tests/test_examples.py",
    "tests/test_install.py",
)
FIXTURES = {"browser", "postgres", "shop"}
# What starts a process or reads the corpus.
HELPERS = (subprocess, subprocess.Popen, support.w4fc, support.shared)


def is_slow(item):
    if item.nodeid.startswith(PATHS) or FIXTURES.intersection(item.fixturenames):
        return True
    used = (getattr(item.module, name, None) for name in item.function.__code__.co_names)
    return any(value is helper for value in used for helper in HELPERS)
