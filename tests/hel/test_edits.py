from types import SimpleNamespace

import pytest

from w4f.hel import edits
from w4f.hel.parser import parse


@pytest.mark.parametrize("written", ["None | Link[Tea]", "Link[Tea] | None", "None | Tea", "list[None | Tea]"])
def test_a_kind_is_renamed_wherever_it_stands_in_a_type(written):
    text = f"EXTRACTION_RULES Tea {{\n  next: {written} = a.click();\n}}\n"
    spec = parse(text)
    changes = edits.rename_kind(SimpleNamespace(text=text, spec=spec), spec.kinds[0], "Product")
    assert edits.apply(text, spec, changes) == text.replace("Tea", "Product")
