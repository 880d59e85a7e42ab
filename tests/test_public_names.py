"""What is named here is promised to every later release."""

import importlib

import pytest

from tests.support import rules

PUBLIC = {
    "w4f": ["ExtractionError", "RetrievalError", "SpecError", "assert_pages", "load", "loads", "to_arrow"],
    "w4f.batch": ["Result", "Stopped", "run"],
    "w4f.crawl": ["Alarm", "Job", "JobError", "Problem", "Settings", "Status"],
    "w4f.learn": [
        *("Example", "ExamplesError", "Finding", "Learned", "Mend", "Problem", "Repair", "SavedPagesError"),
        *("drift", "learn", "read_examples", "repair"),
    ],
    "w4f.nsl": ["NSL", "ExtractionError", "File", "Link", "Money", "RetrievalError", "Url", "flatten", "map_to"],
}


@pytest.mark.parametrize("name", PUBLIC)
def test_package(name):
    module = importlib.import_module(name)
    assert module.__all__ == PUBLIC[name]
    assert all(hasattr(module, each) for each in module.__all__)


def test_wrapper():
    names = "AsyncSession ExtractionError Link Page RetrievalError Session Url dtd extract parse to_dict to_xml"
    assert " ".join(rules("x = p.txt;").__all__) == names
