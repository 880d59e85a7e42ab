"""Which tests get the mark `slow`, besides those that carry it themselves. `pytest -m "not slow"` leaves them out."""

import subprocess

from tests import support

# Folders, files and tests that start processes or servers, search for rules, wait, or go through very many values.
PATHS = (
    "tests/batch/",
    "tests/cli/test_files.py",
    "tests/cli/test_run.py",
    "tests/compiler/test_package.py",
    "tests/crawl/",
    "tests/export/test_formats.py::test_xlsx_has_no_formulas_or_links_however_many_urls",
    "tests/learn/",
    "tests/lsp/",
    "tests/proof/test_explain.py::test_every_case",
    "tests/proof/test_explain.py::test_the_command",
    "tests/properties/",
    "tests/retrieval/",
    "tests/runtime/test_engines.py",
    "tests/runtime/test_formats.py",
    "tests/runtime/test_limits.py",
    "tests/runtime/test_structured_limits.py",
    "tests/studio/",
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
