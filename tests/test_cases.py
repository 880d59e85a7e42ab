"""The language as data: every case runs through a compiled wrapper on every engine."""

import re
import tomllib
from pathlib import Path

import pytest
from lxml import etree

import w4f
from tests.support import ENGINES, exact_json, valid_xml
from w4f.compiler import wrapper_of
from w4f.nsl.mapping import Mapper
from w4f.nsl.plain import to_json

CASES = [
    pytest.param(case, id=f"{path.stem}: {case['name']}")
    for path in sorted(Path(__file__).with_name("cases").glob("*.toml"))
    for case in tomllib.loads(path.read_text(encoding="utf-8"))["case"]
]


def spec_of(case):
    return case.get("spec") or f"EXTRACTION_RULES {{ {case.get('rules') or 'x = ' + case['rule'] + ';'} }}"


def canonical(element):
    return etree.tostring(element, method="c14n2")


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("case", CASES)
def test_case(case, engine):
    if "spec_error" in case:
        with pytest.raises(w4f.SpecError) as raised:
            w4f.loads(spec_of(case), engine=engine)
        assert re.match(r"<spec>:\d+:\d+: ", str(raised.value))
        said = " ".join(f"{each.message} {each.hint}" for each in raised.value.diagnostics)
        assert case["spec_error"] in said
        return
    module = w4f.loads(spec_of(case), engine=engine)
    html = bytes.fromhex(case["page_hex"]) if "page_hex" in case else case["page"]
    url = case.get("url")
    if "page_error" in case:
        with pytest.raises(module.ExtractionError, match=re.escape(case["page_error"])):
            module.to_xml(module.parse(html, url=url))
        return
    nsl, typed = module.extract(html, url=url), module.parse(html, url=url)
    root = valid_xml(module.to_xml(typed))
    if "nsl" in case:
        assert (nsl[0] if "rule" in case else nsl) == exact_json(case["nsl"])
    elif "json" in case:
        assert exact_json(to_json(module.to_dict(typed))) == exact_json(case["json"])
    else:
        assert canonical(root) == canonical(etree.fromstring(case["xml"]))

    # The code that explains a failure must agree with the code that runs first.
    wrapper = wrapper_of(module)
    page = wrapper.open(html, url)
    assert wrapper.trace(page, wrapper.default)[0] == nsl
    assert Mapper(wrapper.classes, page.base).map(wrapper.default.schema, nsl) == typed
