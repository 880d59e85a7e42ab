import shutil
import subprocess
import sys
import threading

import pytest

from tests.retrieval.servers import serve
from tests.studio.drivers import Calls, Ui
from tests.support import EXAMPLES, require
from w4f.studio.server import Studio

__all__ = ["serve"]

# Chromium can look up no name, so nothing but the tests' own servers can be reached.
OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
# A tab of a test is too short-lived to repay more processes or optimised scripts.
FRUGAL = ["--disable-gpu", "--in-process-gpu", "--js-flags=--no-opt --no-maglev"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks as slow each test that starts a browser."""
    for item in items:
        if "browser" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="package")
def site():
    command = [sys.executable, EXAMPLES / "site" / "serve.py", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().strip()
        server.terminate()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "folder").mkdir()
    return tmp_path / "folder"


@pytest.fixture
def studio(folder):
    studio = Studio(folder)
    thread = threading.Thread(target=studio.serve)
    thread.start()
    yield studio
    studio.stop()
    thread.join()


@pytest.fixture
def calls(studio):
    return Calls(studio)


@pytest.fixture(scope="package")
def chromium():
    """The program for the tests' tabs and the specs' fetches. The headless shell needs half the time of the other."""
    program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    require(program, "Chromium")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("W4F_CHROMIUM", program)
        yield program


# Playwright keeps an event loop running while it is open, which other folders' tests must not meet.
@pytest.fixture(scope="package")
def browser(chromium):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE + FRUGAL)


@pytest.fixture
def tab(browser):
    """A tab at laptop size, in which no script may fail."""
    viewport, permissions = {"width": 1440, "height": 860}, ["clipboard-read", "clipboard-write"]
    with browser.new_context(viewport=viewport, permissions=permissions) as context:
        tab, errors = context.new_page(), []
        tab.on("pageerror", errors.append)
        yield tab
    assert not errors


@pytest.fixture
def ui(tab, studio):
    return Ui(tab, studio.address)
