"""Lets pytest collect each saved page as a test. It imports the compiler only on meeting a spec that has some."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from . import SpecError, load

if TYPE_CHECKING:
    from .proof.saved import SavedPage
    from .runtime.wrapper import Wrapper


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> SpecFile | None:
    if file_path.suffix.lower() == ".w4f" and file_path.with_suffix(".pages").is_dir():
        return SpecFile.from_parent(parent, path=file_path)
    return None


class SpecFile(pytest.File):
    """A spec with saved pages."""

    def collect(self) -> Iterator[pytest.Item]:
        from .compiler import wrapper_of
        from .proof.saved import SavedPagesError, folder_of, saved_pages

        try:
            wrapper = wrapper_of(load(self.path))
            pages = saved_pages(self.path, wrapper)
        except (SpecError, SavedPagesError, OSError) as error:
            # An error in collecting would keep all the project's other tests from running.
            yield WrongSpec.from_parent(self, name="spec", fault=str(error))
            return
        for page in pages:
            name = page.path.relative_to(folder_of(self.path)).as_posix()
            yield SavedPageTest.from_parent(self, name=name, page=page, wrapper=wrapper)


class _Test(pytest.Item):
    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.name} ({self.path.name})"


class SavedPageTest(_Test):
    """Compares what a page gives with its saved result."""

    def __init__(self, *, page: SavedPage, wrapper: Wrapper, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._page, self._wrapper = page, wrapper

    def runtest(self) -> None:
        from .proof.compare import check_page

        if (check := check_page(self._page, self._wrapper)).status == "failed":
            hint = f"If the page's result is right as it is now, save it with w4fc test --update {self.path.name}"
            pytest.fail(f"{check}\n{hint}", pytrace=False)


class WrongSpec(_Test):
    """Fails in place of the pages of a spec that cannot be tested."""

    def __init__(self, *, fault: str, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._fault = fault

    def runtest(self) -> None:
        pytest.fail(self._fault, pytrace=False)
