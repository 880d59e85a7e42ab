"""No spec, however it is cut off or damaged, makes a request crash or hang."""

import random
import re

import pytest

from benchmarks.lsp_client import EVERYTHING, ResponseError
from tests.lsp.editor import CURSOR, offset_of
from tests.support import EXAMPLES

REFUSED = -32803
SPECS = sorted(path for path in EXAMPLES.glob("*/*.w4f"))
PIECES = [*"{}()[]\"'/\\;#.,:=|*$\n\r\0😀", "->", "//", 'css("', '.cell("', 'after("', "call ", "OPTIONS {", "\ufeff"]
SEEDS = 40


def damaged(chance):
    """A spec with the cursor at its last damage, and the file that it is of."""
    path = chance.choice(SPECS)
    text = path.read_text("utf-8")
    for _ in range(chance.randint(1, 3)):
        start = chance.choice([found.start() for found in re.finditer(r"\b|\W|\Z", text)])
        end = chance.choice([start, start + chance.randrange(30), (text + "\n").find("\n", start), len(text)])
        before, after = text[:start] + chance.choice(["", chance.choice(PIECES)]), text[end:]
        text = before + after
    return path, before + CURSOR + after


@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_request_is_answered(editor, seed):
    faults = editor.show(*damaged(random.Random(seed)))
    for fault in faults:
        assert offset_of(editor.text, fault["range"]["start"]) <= offset_of(editor.text, fault["range"]["end"])
    for what in ("completion", "hover", "definition"):
        editor.at_cursor(what)
    editor.ask("inlayHint", range=EVERYTHING)
    editor.ask("documentSymbol")
    editor.ask("codeAction", range=EVERYTHING, context={"diagnostics": faults})
    editor.ask("formatting", options={"tabSize": 2, "insertSpaces": True})
    try:
        editor.at_cursor("rename", newName="other")
    except ResponseError as error:
        assert error.args[0] == REFUSED
    assert [
        each for each in editor.told if each["method"] == "window/showMessage" and each["params"]["type"] == 1
    ] == []
