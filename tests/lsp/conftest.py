import pytest

from tests.lsp.editor import Editor


@pytest.fixture(scope="session")
def editor():
    """One that cannot be told to ask again, so its hints are always complete."""
    with Editor({"workspace": {"workspaceEdit": {"resourceOperations": ["rename"]}}}) as editor:
        yield editor


@pytest.fixture
def spec(tmp_path):
    return tmp_path / "my shop.w4f"


@pytest.fixture
def save(spec):
    """save(name, text) adds a saved page, or another file among them."""

    def save(name, text):
        path = spec.with_suffix(".pages") / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return save
