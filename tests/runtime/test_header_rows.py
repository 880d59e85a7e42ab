"""A header row that may be data is never left out, nor taken, without a word."""

import pytest

import w4f

TWO_HEADERS = "<table><tr><th>Name<th>Weight<tr><th>in full<th>kg<tr><td>Jam<td>3</table>"
REPEATED = "<table><tr><th>Name<th>Weight<tr><td>Jam<td>3<tr><th>Name<th>Weight</table>"


@pytest.mark.parametrize(
    ("rows", "page", "names", "warning"),
    [
        ("tr[1-]", TWO_HEADERS, ["Jam"], "'in full kg' is left out as a header row"),
        ("tr[2-]", TWO_HEADERS, ["Jam"], None),
        ("tr{.td}[*]", TWO_HEADERS, ["Jam"], None),
        ("tr[1]", TWO_HEADERS, "in full", "'in full kg' is a header row"),
        ("tr[1-]", REPEATED, ["Jam"], None),
        ("tr[-1]", REPEATED, "Name", "'Name Weight' is a header row"),
        ("tr[*]", REPEATED, ["Name", "Jam"], "'Name Weight' is its table's header"),
        ("tr[0]", REPEATED, "Name", None),
    ],
)
def test_warnings(rows, page, names, warning, caplog):
    wrapper = w4f.loads(f'EXTRACTION_RULES {{ names = table.{rows}.cell("Name").txt; }}')
    assert wrapper.parse(page).names == names
    assert [warning in message for message in caplog.messages] == ([True] if warning else [])
