import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support import require

BEFORE = "\ufeffEXTRACTION_RULES { tea: Link[Tea] = a.click(); }\nEXTRACTION_RULES Tea {\nname = h1.txt;\n}\n"
AFTER = """\ufeffEXTRACTION_RULES {
  tea: Link[Product] = a.click();
}

EXTRACTION_RULES Product {
  price: Decimal = css("p:not(.😀)").txt;
  name           = h1.txt;
}
"""


def test_a_session_in_neovim(write, tmp_path):
    require(shutil.which("nvim"), "Neovim")
    spec = write("shop.w4f", BEFORE.replace("\n", "\r\n"))
    write("shop.pages/Tea/a.html", "<h1>Sencha</h1><p>4.50")
    homes = {f"XDG_{name}_HOME": str(tmp_path / "home") for name in ("CACHE", "CONFIG", "DATA", "STATE")}
    environment = {
        **os.environ,
        **homes,
        "PYTHON": sys.executable,
        "SESSION": str(Path(__file__).with_name("session.lua")),
    }
    command = ["nvim", "--clean", "--headless", "-n", spec, "-c", "lua dofile(vim.env.SESSION)"]
    subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, check=True, timeout=120)
    seen = json.loads(Path("seen.json").read_bytes())
    assert seen.get("failure") is None
    assert seen["marked"] == "txxt"
    assert seen["hints"][1:] == ["a.html", "4.50", '"Sencha"']
    assert '1 node: p "4.50"' in seen["hover"]
    assert spec.read_bytes() == AFTER.replace("\n", "\r\n").encode()
    assert seen["message"] == "The kind's saved pages are still in shop.pages/Tea. Rename that folder to Product."
