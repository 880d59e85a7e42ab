"""JSON that is written straight from a page's dataclass is what the plain path writes."""

import json

import pytest

import w4f
from tests.test_cases import CASES, spec_of
from w4f.compiler import wrapper_of
from w4f.export import Encoder, Output, Results
from w4f.nsl.schema import Record, RecordField, Scalar

TYPED = [each for each in CASES if "json" in each.values[0] and "page" in each.values[0]]


def both_ways(spec, html, url=None):
    module = w4f.loads(spec)
    encoder = Encoder(Results(wrapper_of(module).default.schema), Output(format="jsonl"))
    page = module.parse(html, url=url)
    return encoder.encode_directly(page), encoder.encode(module.to_dict(page))


@pytest.mark.parametrize("case", TYPED[::4])
def test_a_case_is_written_the_same(case):
    direct, plain = both_ways(spec_of(case), case["page"], case.get("url"))
    assert direct == (plain if plain[0][0].isprintable() else None)


def test_gaps_keep_their_places():
    spec = "EXTRACTION_RULES { rows: list[Row] = p[*] ( n: Decimal | None = .b.txt # on: bool = { .i } # t = .txt ); }"
    direct, plain = both_ways(spec, '<p><p><b>1.50</b><p><i>"%s"</i>')
    rows = r'{"n": 1.50, "on": false, "t": "1.50"}, {"n": null, "on": true, "t": "\"%s\""}'
    assert direct == plain == ([f'{{"rows": [{{"n": null, "on": false, "t": null}}, {rows}]}}'], ())


def test_text_that_needs_an_escape_is_left_to_the_plain_path():
    direct, plain = both_ways("EXTRACTION_RULES { text = p.raw; }", "<p>a\u2028b")
    assert (direct, plain) == (None, ([r'{"text": "a\u2028b"}'], ()))


def test_a_small_decimal_has_no_exponent():
    direct, plain = both_ways("EXTRACTION_RULES { n: Decimal = p.txt; }", "<p>0.00000001")
    assert direct == plain == (['{"n": 0.00000001}'], ())


@pytest.mark.parametrize("name", ["{record}", "'", '"', "\\", "%s", "a\nb"])
def test_a_columns_name_stays_text(name):
    record = Record("Answer", (RecordField(name, name, Scalar("int")), RecordField("b", "b", Scalar("str"))))
    row = {name: 1, "b": None}
    assert Encoder(Results(record), Output(format="jsonl")).encode(row) == ([json.dumps(row)], ())
