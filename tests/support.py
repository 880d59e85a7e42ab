"""What many tests use."""

import json
import os
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest
from lxml import etree

import w4f

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
SHARED = Path(os.environ.get("W4F_SHARED", ROOT.parent / "shared"))
ENGINES = ["turbohtml", "lxml"]


def require(present, what):
    """Skips the test where something is absent, but fails it in CI."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is absent")


def shared(path):
    require((SHARED / path).exists(), SHARED / path)
    return SHARED / path


def rules(text, engine="turbohtml"):
    return w4f.loads(f"EXTRACTION_RULES {{ {text} }}", engine=engine)


def w4fc(*arguments, **options):
    """Runs the command in a process of its own."""
    command = [sys.executable, "-m", "w4f.cli", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False, timeout=120, **options)
    assert "Traceback" not in result.stderr, result.stderr
    return result


def exact_json(text):
    return json.loads(text, parse_float=Decimal)


def valid_xml(document):
    """The root of a document, which must be valid against the DTD that it holds."""
    parser = etree.XMLParser(dtd_validation=True, remove_blank_text=True, huge_tree=True)
    return etree.fromstring(document.encode(), parser)
