import os
import shutil

import pytest

from tests.support import require


def program():
    found = os.environ.get("W4F_CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    require(found, "Chromium")
    return found


@pytest.fixture(scope="package", autouse=True)
def headless_shell():
    """It needs half the CPU time of the whole browser, so it is taken unless W4F_CHROMIUM names another."""
    with pytest.MonkeyPatch.context() as patch:
        if "W4F_CHROMIUM" not in os.environ and (shell := shutil.which("chromium-headless-shell")):
            patch.setenv("W4F_CHROMIUM", shell)
        yield
