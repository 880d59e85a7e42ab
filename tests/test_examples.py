import pytest

import w4f
from tests.support import ENGINES, EXAMPLES, w4fc


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("name", ["film", "stocks", "shop"])
def test_saved_pages(name, engine):
    w4f.assert_pages(EXAMPLES / name / f"{name}.w4f", engine=engine)


def test_the_committed_wrapper_is_current():
    done = w4fc("compile", EXAMPLES / "film" / "film.w4f", "-o", EXAMPLES / "generated", "--check")
    assert done.returncode == 0, done.stderr
