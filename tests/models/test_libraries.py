"""Results of every type in pydantic, FastAPI, polars and pandas, and against their JSON Schema."""

import enum
import importlib
import json
import pickle
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from typing import get_type_hints

import jsonschema
import pandas
import polars
import pydantic
import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

import w4f
from w4f.compiler import check
from w4f.compiler.package import package_files
from w4f.compiler.package_folder import write_package
from w4f.hel.diagnostics import Source
from w4f.nsl import Money

SPEC = """
EXTRACTION_RULES {
  rows: list[Row]+ = li[*] ( name: str = .b.txt # price: Decimal = .i.txt # page: Link[Page] = .a.click()
                           # leaflet: File = .a.getAttr(href) );
  price: Money                   = p.txt;
  was: Money | None              = s.txt;
  steep: timedelta               = u.txt;
  added: datetime("epoch")       = h1.getAttr(data-added);
  local: datetime                = time.txt;
  day: date("epoch")             = h1.getAttr(data-added);
  address: Url                   = a.getAttr(href);
  next: Link[Page] | None        = q.a.click();
  stock: int | None              = q.txt;
  weight: float                  = th.txt;
  is_new: bool                   = { h1 };
  sizes: dict[int, Money | None] = table.tr[*] ( .th.txt # .td.txt );
  pair: tuple[int, str]          = table.tr ( .th.txt # .td.txt );
}
"""
URL = "https://a.example/a.pdf"
PAGE = f"""<h1 data-added=1709649000></h1><p>€4.50</p><u>1 h 5.5 s</u><time>2024-03-05T14:30:00</time>
<ul><li><b>A</b><i>8.50</i><a href={URL}></a></ul><table><tr><th>100<td>£3<tr><th>250<td>N/A</table>"""


@pytest.fixture(scope="module", params=["loaded", "compiled"])
def wrapper(request, tmp_path_factory):
    if request.param == "loaded":
        return w4f.loads(SPEC)
    folder = tmp_path_factory.mktemp("packages")
    write_package(folder, "every_type", package_files(check(Source(SPEC)), "every_type"))
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        return importlib.import_module("every_type")


@pytest.fixture
def page(wrapper):
    return wrapper.parse(PAGE)


def test_pydantic_reads_what_it_writes(wrapper, page):
    model = pydantic.create_model("Saved", page=(wrapper.Page, ...))
    text = model(page=page).model_dump_json()
    read = model.model_validate_json(text).page
    assert read == page
    assert type(read.rows[0].leaflet) is wrapper.File
    for mode in ("validation", "serialization"):
        schema = model.model_json_schema(mode=mode)
        jsonschema.validate(json.loads(text), schema)
        assert schema["$defs"]["Row"]["properties"]["page"]["type"] == "string"


def test_text_can_only_become_a_get(wrapper):
    links = pydantic.TypeAdapter(wrapper.Link[wrapper.Page])
    post = wrapper.parse(PAGE.replace(f"<a href={URL}>", f"<a href={URL}></a><form method=post><a>")).rows[0].page
    assert links.validate_python(post) is post
    assert links.validate_python(URL).request[:3] == (URL, "GET", "")
    for value in [f'POST ["{URL}", "a=1", ""]', "file:///a", "javascript:a()", "", f"{URL}\r\nA: b", 3, {"url": URL}]:
        for adapter in (links, pydantic.TypeAdapter(wrapper.File)):
            with pytest.raises(pydantic.ValidationError, match="not an http or https address"):
                adapter.validate_python(value)
    with pytest.raises(pydantic.ValidationError, match="it leads to Row"):
        links.validate_python(wrapper.Link(URL, wrapper.Row))
    with pytest.raises(TypeError, match="leads to no page kind"):
        pydantic.TypeAdapter(wrapper.Link).validate_python(URL).fetch()


def test_a_link_is_still_more_than_its_address(wrapper, page):
    link = page.rows[0].page
    assert link != URL
    assert link != wrapper.Link(URL, wrapper.Row)
    assert (type(link.url), type(page.rows[0].leaflet.url)) == (str, str)
    assert pickle.loads(pickle.dumps(page)) == page


def test_fastapi(wrapper, page):
    app = FastAPI()
    app.get("/declared", response_model=wrapper.Page)(lambda: page)
    app.get("/plain")(lambda: page)
    app.get("/link")(lambda: {"first": page.rows[0].page})
    client = TestClient(app)
    for path, amount in {"/declared": "4.50", "/plain": 4.5}.items():
        body = client.get(path).json()
        assert (body["rows"][0]["page"], body["rows"][0]["leaflet"]) == (URL, URL)
        assert body["price"] == {"amount": amount, "currency": "EUR"}
    assert client.get("/link").json() == {"first": URL}
    assert "Money" in client.get("/openapi.json").json()["components"]["schemas"]


def test_records_go_into_data_frames(page):
    frame = polars.DataFrame(w4f.to_arrow(page.rows))
    assert frame.dtypes == [polars.String, polars.Decimal(38, 2), polars.String, polars.String]
    assert frame.rows() == [("A", Decimal("8.50"), URL, URL)]
    assert pandas.DataFrame(page.rows).page[0] == page.rows[0].page


def test_what_polars_makes_of_records_by_itself_is_as_documented(wrapper, page):
    with pytest.raises(TypeError, match="Decimal without precision"):
        polars.DataFrame(page.rows)
    frame = polars.DataFrame(page.rows, schema_overrides={"price": polars.Decimal(38, 2)})
    assert frame.dtypes == [polars.String, polars.Decimal(38, 2), polars.Object, polars.String]


def test_a_shared_model_takes_the_money_of_any_wrapper(page):
    model = pydantic.create_model("Shared", price=(Money, ...), __config__={"strict": True})
    shared = model(price=page.price)
    assert shared.price == Money(Decimal("4.50"), "EUR")
    assert model.model_validate_json(shared.model_dump_json()) == shared


def test_a_models_own_types_become_plain_columns():
    class Offer(pydantic.BaseModel):
        page: pydantic.HttpUrl
        colour: enum.Enum("Colour", {"RED": "red"})
        sizes: frozenset[int]

    table = w4f.to_arrow([Offer(page=URL, colour="red", sizes=[100])])
    assert table.to_pylist() == [{"page": URL, "colour": "red", "sizes": [100]}]


def test_a_field_is_annotated_with_its_plain_type(wrapper):
    assert get_type_hints(wrapper.Row)["price"] is Decimal


def test_an_arrow_table_has_the_types_of_the_class(wrapper, page):
    late = replace(page, was=wrapper.Money(Decimal("1.255"), "KWD"))
    table = w4f.to_arrow([page] * 101 + [late])
    frame = polars.DataFrame(table)
    assert frame["was"].to_list()[-2:] == [None, {"amount": Decimal("1.255"), "currency": "KWD"}]
    expected = {"next": polars.String, "stock": polars.Int64, "day": polars.Date, "added": polars.Datetime("us", "UTC")}
    assert {name: frame.schema[name] for name in expected} == expected
    row = table.to_pylist()[0]
    assert row["sizes"] == [(100, {"amount": Decimal(3), "currency": "GBP"}), (250, None)]
    assert (row["pair"], row["steep"], row["rows"][0]["page"]) == ({"0": 100, "1": "£3"}, page.steep, URL)
    assert w4f.to_arrow([], wrapper.Page).column_names == table.column_names
    with pytest.raises(ValueError, match="added does not fit one column: some of its times have a zone"):
        w4f.to_arrow([page, replace(page, added=datetime.fromisoformat("2024-03-05"))])


def test_output_is_valid_against_its_schema_and_other_values_are_not(w4fc, tmp_path):
    spec, saved = tmp_path / "all.w4f", tmp_path / "page.html"
    spec.write_text(SPEC)
    saved.write_text(PAGE, encoding="utf-8")
    schema = json.loads(w4fc("schema", spec).out)
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema, format_checker=jsonschema.FormatChecker())
    row = json.loads(w4fc("run", spec, saved, "--with-source", "--format", "jsonl").out)
    validator.validate(row)
    wrong = {"rows": [], "price": None, "was": {"amount": "1"}, "steep": "5", "added": "2024-03-05", "day": "today"}
    wrong |= {"next": 1, "stock": 1.5, "weight": "1", "is_new": 1, "sizes": {"a": None}, "pair": [1], "other": 1}
    assert [name for name, value in wrong.items() if validator.is_valid({**row, name: value})] == []
