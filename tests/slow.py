"""Which tests get the mark `slow`, besides those that carry it themselves. `pytest -m "not slow"` leaves them out."""

import subprocess

from tests import support

# Folders, files and single tests that start processes, search for rules, wait, or go through very many values.
PATHS = (
    "tests/batch/test_cluster.py",
    "tests/batch/test_inputs.py::test_ranges_of_any_size",
    "tests/batch/test_neighbours.py",
    "tests/batch/test_processes.py",
    "tests/cli/test_run.py",
    "tests/compiler/test_package.py",
    "tests/crawl/test_politeness.py",
    "tests/crawl/test_survival.py",
    "tests/export/test_formats.py::test_xlsx_has_no_formulas_or_links_however_many_urls",
    "tests/learn/",
    "tests/proof/test_explain.py::test_every_case",
    "tests/proof/test_explain.py::test_the_command",
    "tests/properties/",
    "tests/retrieval/test_browser.py",
    "tests/retrieval/test_forms.py::test_each_form_is_sent_as_chromium_sends_it",
    "tests/studio/test_nodes.py",
    "tests/studio/test_teaching.py",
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
