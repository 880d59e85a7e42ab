import os
import shutil

from tests.support import require


def program():
    found = os.environ.get("W4F_CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    require(found, "Chromium")
    return found
