"""What is written is read rightly by the program that it is for."""

from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import pytest
from lxml import etree

from tests.export.samples import FLAT, FLAT_PAGES, TEXT, TEXTS, record, texts, write
from tests.export.test_formats import delimited
from w4f.nsl.errors import ExtractionError
from w4f.nsl.schema import ListOf, Scalar

LONG = "the_recommended_retail_price_as_the_maker_states_it_on_the_label"
NAMES = {
    "system columns": ["xmin", "xmax", "cmin", "cmax", "ctid", "tableoid", "xmin_2"],
    "63 bytes alike": [f"{LONG}_net", f"{LONG}_gross", LONG, LONG.upper()],
    "cut inside a character": ["é" * 32 + "a", "é" * 32 + "b", "é" * 31],
    "keywords and keys": ["select", "user", "_id", "_parent", "pkey", "by parent"],
}


def script(path):
    return path.read_bytes().decode()


@pytest.mark.parametrize("case", NAMES)
def test_any_field_name_loads_in_postgresql(case, tmp_path, postgres):
    page = {name: number for number, name in enumerate(NAMES[case])}
    path = write(tmp_path / "out.sql", record("Box", **dict.fromkeys(page, "int")), [page])
    assert postgres.load(script(path)) == [[list(page.values())]]


@pytest.mark.parametrize("kind", ["Box", "pg_class", "pg", LONG])
@pytest.mark.parametrize("case", ["63 bytes alike", "keywords and keys"])
def test_any_table_name_loads_in_postgresql(kind, case, tmp_path, postgres):
    page = {name: [number] for number, name in enumerate([*NAMES[case], "type"])}
    schema = record(kind, **dict.fromkeys(page, ListOf(Scalar("int"))))
    main, *children = postgres.load(script(write(tmp_path / "out.sql", schema, [page])))
    assert (main, children) == ([[1]], [[[1, 0, number]] for number in range(len(page))])


def test_any_value_loads_in_postgresql(tmp_path, postgres, caplog):
    awkward = [*TEXTS, "a\n\\q\nb", ":name :'name'", "$$ /* --"]
    [rows] = postgres.load(script(write(tmp_path / "text.sql", TEXT, texts(awkward))))
    assert rows == [[each.replace("\0", "\ufffd")] for each in awkward]
    assert "title has a NUL" in caplog.text
    [rows] = postgres.load(script(write(tmp_path / "flat.sql", FLAT, FLAT_PAGES)))
    assert rows == [[None] * 7, ["007", -5, 0.1, 50.1, True, "2024-03-04", "2024-03-04T05:06:07"]]


def feed(folder, date):
    return write(folder / "out.rss", record("News", title="str", date="str"), [{"title": "Harvest", "date": date}])


@pytest.mark.parametrize(
    "written",
    [
        "Mon, 04 Mar 2024 22:30:00 +0200",
        "4 March 2024 20:30 GMT",
        "4 Mar 2024 15:30 EST",
        "2024-03-04T21:30+01:00",
        "2024-03-04 20:30:00Z",
    ],
)
def test_an_rss_date_in_a_standard_form_is_kept(written, tmp_path):
    moment = parsedate_to_datetime(etree.parse(feed(tmp_path, written)).findtext(".//item/pubDate"))
    assert moment == datetime(2024, 3, 4, 20, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "written",
    [
        "4 March 2024 10:30 PM",
        "4 Mar 2024 22:30 +02:00",
        "Mon, 04 Mar 2024 22:30:00 CET",
        "4 Mar 2024 22:30 GMT+2",
        "2024-03-04+02:00",
        "31 Feb 2024 10:00",
    ],
)
def test_an_rss_date_that_would_lose_a_part_is_refused(written, tmp_path):
    with pytest.raises(ExtractionError, match="give it the type date"):
        feed(tmp_path, written)


FORMULAS = [
    "=1+1", '=HYPERLINK("#A1","x")', "@SUM(1)", "@SUM (1)", "+cmd|x", "-2+3+cmd|' /C calc'!A0", "\t=A1", "\r=A1",
    "+A1", "-2*3", "-1e3+B2", "--1+1", "- item", "+$A$1", "@A1+1", "-1:1+SUM(A1)", '+"a"&B1', "+44 20 7946 0000+A1",
]  # fmt: skip
HARMLESS = [
    "-5", "-5.25%", "-1e-3", "-$5.00", "-5 °C", "-20% off", "+3 more", "-", "--", "=", "a=b", "@handle", "@ada.l",
    "@ada@social.test", "+44 20 7946 0000", "+1 (555) 010-0000", "+49(0)30/123456", "+1-555-010-0000 x12",
]  # fmt: skip


@pytest.mark.parametrize("name", ["out.csv", "out.tsv"])
def test_only_what_a_spreadsheet_would_run_is_escaped_by_default(name, tmp_path):
    cells = [row[0] for row in delimited(write(tmp_path / name, TEXT, texts(FORMULAS + HARMLESS)))[1:]]
    assert cells == [f"'{each}" for each in FORMULAS] + HARMLESS
