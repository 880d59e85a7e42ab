"""`into=`, and `w4fc check --into`, which must agree with it."""

import asyncio
import dataclasses
import enum
import importlib
import subprocess
import sys
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Annotated, Any, Literal, NewType

import pydantic
import pytest
from pydantic import AliasChoices, AliasPath, BaseModel, BeforeValidator, ConfigDict, Field, HttpUrl

import w4f
from tests.support import rules
from w4f.compiler import check, wrapper_of
from w4f.compiler.package import package_files
from w4f.compiler.package_folder import write_package
from w4f.hel.diagnostics import Source
from w4f.nsl import File, Link, Money
from w4f.proof.model_fit import misfits

URL = "https://a.example/x"
LIST = "EXTRACTION_RULES { items = li[*] ( name: str = .b.txt # price: Decimal | None = .i.txt ); }"
ITEMS = "<li><b>A</b><i>2</i><li><b>B</b><li><b>C</b><i>2.5</i>"


class Colour(enum.Enum):
    RED = "red"


@dataclasses.dataclass
class Price:
    amount: float
    currency: str | None


def dataclass_of(hint):
    return dataclasses.make_dataclass("Model", [("x", hint)])


def model_of(hint):
    return pydantic.create_model("Model", x=(hint, ...))


def errors_of(wrapper, model):
    return [each.message for each in misfits(wrapper_of(wrapper).default.schema, model) if each.severity == "error"]


def one_field(type_):
    value = "p[*] ( .txt # .txt )" if "dict" in type_ else "p ( .txt # .txt )" if "tuple" in type_ else "p.txt"
    return rules(f"x: {type_} = {'p[*].txt' if 'list' in type_ else value};")


@pytest.mark.parametrize("make", [dataclass_of, model_of])
@pytest.mark.parametrize(
    ("type_", "text", "hint", "value"),
    [
        ("str", "red", Colour, Colour.RED),
        ("str", "red", Literal["red", "blue"], "red"),
        ("str", "007", int | str, "007"),
        ("str", "a", NewType("Name", str), "a"),
        ("str | None", "", str | None, None),
        ("int", "3", Annotated[Decimal, "grams"], Decimal(3)),
        ("float", "0.1", Decimal, Decimal("0.1")),
        ("Decimal", "8.50", float, 8.5),
        ("bool", "no", bool, False),
        ("date", "2024-03-05", Any, date(2024, 3, 5)),
        ("timedelta", "PT4M", timedelta, timedelta(minutes=4)),
        ("Money", "€4.50", Money, Money(Decimal("4.50"), "EUR")),
        ("Money", "€4.50", Price, Price(4.5, "EUR")),
        ("File", URL, File, File(URL)),
        ("File", URL, str, URL),
        ("Link[Page]", URL, str | None, URL),
        ("list[int]", "3", Sequence[float], [3.0]),
        ("list[int]", "3", tuple[int, ...], (3,)),
        ("list[str]", "a", set[str], {"a"}),
        ("tuple[int, str]", "3", tuple[Decimal, str], (Decimal(3), "3")),
        ("dict[str, int]", "3", dict[str, float], {"3": 3.0}),
    ],
)
def test_what_fits(make, type_, text, hint, value):
    wrapper = one_field(type_)
    assert repr(wrapper.parse(f"<p>{text}", into=make(hint)).x) == repr(value)
    assert errors_of(wrapper, make(hint)) == []


@pytest.mark.parametrize("make", [dataclass_of, model_of])
@pytest.mark.parametrize(
    ("type_", "text", "hint", "reason"),
    [
        ("str", "007", int, "int: it is the text '007'"),
        ("str", "1.299", Decimal | None, "Decimal: it is the text '1.299'"),
        ("str | None", "", str, "str: it is missing"),
        ("int", "1", bool, "bool: it is of type int"),
        ("int", "1", str, "str: it is of type int"),
        ("int", "1", Literal["1"], "Literal['1']: it is of type int"),
        ("bool", "yes", int, "int: it is of type bool"),
        ("Decimal", "2.5", int, "int: 2.5 would become 2"),
        ("datetime", "2024-03-05T00:00+01:00", date, "date: it is of type datetime"),
        ("date", "2024-03-05", datetime, "datetime: it is of type date"),
        ("Money", "€4", Decimal, "Decimal: it is of type Money"),
        ("list[str]", "a", str, "str: it is of type list"),
        ("str", "a", list[str], "list[str]: it is the text 'a'"),
        ("tuple[int, str]", "3", tuple[int], "tuple[int]: it has 2 items"),
        ("dict[str, Decimal]", "2.5", dict[str, int], "int: 2.5 would become 2"),
    ],
)
def test_what_does_not_fit(make, type_, text, hint, reason):
    wrapper = one_field(type_)
    with pytest.raises(w4f.ExtractionError, match=r"^the page: x\S* \(spec line 1\) does not fit ") as caught:
        wrapper.parse(f"<p>{text}", into=make(hint))
    assert reason in str(caught.value)
    assert len(errors_of(wrapper, make(hint))) == 1


@pytest.mark.parametrize(("type_", "text"), [("int", "9007199254740993"), ("Decimal", "9" * 400)])
def test_a_float_loses_no_digits(type_, text):
    with pytest.raises(w4f.ExtractionError, match="would become"):
        one_field(type_).parse(f"<p>{text}", into=model_of(float))


def test_aliases_defaults_and_validators():
    class Offer(BaseModel):
        title: str = Field(alias="name")
        code: str = Field(validation_alias=AliasChoices("sku", "item-id"))
        amount: Decimal = Field(validation_alias=AliasPath("price", "amount"))
        length: Annotated[int, BeforeValidator(len)]
        page: HttpUrl
        note: str = "none"
        tags: list[str] = Field(default_factory=list)

    wrapper = rules(
        "name: str = h1.txt; item-id: str = h1.txt; price: Money = p.txt; length = h1.txt; note = q.txt;"
        "page: Link[Page] = a.click();"
    )
    offer = wrapper.parse(f"<h1>Tea</h1><p>€4.50<a href={URL}></a>", into=Offer)
    assert list(offer.model_dump(mode="json").values()) == ["Tea", "Tea", "4.50", 3, URL, "none", []]
    assert misfits(wrapper_of(wrapper).default.schema, Offer) == []


def test_an_alias_may_be_the_name_of_another_field():
    class Offer(BaseModel):
        name: str = Field(alias="brand")
        title: str = Field(alias="name")
        maker: str = Field(validation_alias=AliasChoices("make", "brand"))

    offer = rules("name = h1.txt; brand = b.txt;").parse("<h1>Sencha</h1><b>Leaf</b>", into=Offer)
    assert offer.model_dump() == {"name": "Leaf", "title": "Sencha", "maker": "Leaf"}


@pytest.mark.parametrize("decorate", [dataclasses.dataclass, pydantic.dataclasses.dataclass])
def test_nested_classes_and_skipping(decorate, caplog):
    @decorate(kw_only=True)
    class Item:
        price: int = 0
        name: str

    items = decorate(type("Items", (), {"__annotations__": {"items": list[Item]}}))
    with pytest.raises(w4f.ExtractionError, match=r"items\[2\].price \(spec line 1\) does not fit int"):
        w4f.loads(LIST).parse(ITEMS, into=items)
    assert w4f.loads(LIST).parse(ITEMS, into=items, errors="skip").items == [Item(name="A", price=2), Item(name="B")]
    assert "items[2] is left out" in caplog.text


def test_what_a_model_refuses_is_an_extraction_error():
    class Closed(BaseModel):
        model_config = ConfigDict(extra="forbid")
        x: int = Field(gt=5)

    wrapper = rules("x: int = p.txt; y = p.txt;")
    with pytest.raises(w4f.ExtractionError, match="does not fit Closed: x: Input should be greater than 5; y: Extra"):
        wrapper.parse("<p>3", into=Closed)
    assert errors_of(wrapper, Closed) == ["Closed has no field for y, and forbids others"]
    with pytest.raises(w4f.ExtractionError, match="the spec has no field amount"):
        wrapper.parse("<p>3", into=Price)
    with pytest.raises(TypeError, match="into is a dataclass or a pydantic model"):
        wrapper.parse("<p>3", into=dict)


def test_only_a_link_holds_a_post():
    wrapper, page = rules("x: Link[Page] = button.click();"), f"<form method=post action={URL}><button name=a>"
    assert wrapper.parse(page, into=model_of(Link)).x.request.method == "POST"
    with pytest.raises(w4f.ExtractionError, match="only a Link can hold it"):
        wrapper.parse(page, into=model_of(HttpUrl))


def test_fetching_into_a_model(site):
    site.page("/", "<p>3</p><a href=/></a>")
    wrapper = w4f.loads("""RETRIEVAL_RULES { start(at: Url) { URL: "$at$"; } own(into: Url) { URL: "$into$"; } }
        EXTRACTION_RULES { x: int = p.txt; again: Link[Page] = a.click(); }""")
    model, url = dataclass_of(float), site.url + "/"
    link = wrapper.own(into=url).again

    async def awaited():
        async with wrapper.AsyncSession() as session:
            return [await session.call(wrapper.start, url, into=model), await link.afetch(session=session, into=model)]

    assert [wrapper.start(url, into=model), link.fetch(into=model), *asyncio.run(awaited())] == [model(3.0)] * 4


def compiled(folder, name, spec, **options):
    write_package(folder, name, package_files(check(Source(spec)), name, **options))


def test_packages_share_one_model(tmp_path, monkeypatch):
    class Offer(BaseModel):
        price: Money
        page: Link
        leaflet: File

    monkeypatch.syspath_prepend(tmp_path)
    for name, tag in {"site_one": "p", "site_two": "b"}.items():
        fields = f"price: Money = {tag}.txt; page: Link[Page] = a.click(); leaflet: File = a.getAttr(href);"
        compiled(tmp_path, name, f"EXTRACTION_RULES {{ {fields} }}")
        importlib.invalidate_caches()
        package = importlib.import_module(name)
        offer = package.parse(f"<{tag}>€4</{tag}><a href={URL}></a>", into=Offer)
        assert (offer.price, type(offer.leaflet), offer.page.kind) == (Money(Decimal(4), "EUR"), File, package.Page)
        assert offer.model_dump(mode="json")["page"] == URL


def test_a_small_package_uses_the_installed_code(tmp_path, monkeypatch):
    compiled(tmp_path, "borrower", "EXTRACTION_RULES { x: list[Money] = p[*].txt; }")
    monkeypatch.syspath_prepend(tmp_path)
    package = importlib.import_module("borrower")
    assert package.parse("<p>€4.50", into=model_of(list[Price])).x == [Price(4.5, "EUR")]
    with pytest.raises(package.ExtractionError, match=r"the page: x\[0\] \(spec line 1\) does not fit int"):
        package.parse("<p>€4.50", into=dataclass_of(list[int]))
    monkeypatch.setitem(sys.modules, "w4f", None)
    with pytest.raises(ImportError, match="compiled with --models"):
        package.parse("<p>€4.50", into=dataclass_of(list))


PROGRAM = """
import dataclasses, sys
sys.modules["w4f"] = None
import small, linked

@dataclasses.dataclass
class Model:
    x: float

print(small.parse("<p>3", into=Model), linked.parse("<p>3<a href=a></a>", into=Model), "pydantic_core" in sys.modules)
"""
TYPED = """
import dataclasses
from typing import assert_type
import linked

@dataclasses.dataclass
class Model:
    x: float

async def main(session: linked.AsyncSession) -> None:
    assert_type(linked.parse(""), linked.Page)
    assert_type(linked.parse("", linked.Page, into=Model), Model)
    assert_type(linked.start(into=Model), Model)
    assert_type(linked.start().to.fetch(), linked.Page)
    assert_type(linked.start().to.fetch(into=Model), Model)
    assert_type(await linked.start().to.afetch(into=Model), Model)
    assert_type(await session.call(linked.start, page=2), linked.Page)
"""


@pytest.mark.slow
def test_a_package_fills_a_dataclass_alone_and_type_checkers_follow(tmp_path):
    compiled(tmp_path, "small", "EXTRACTION_RULES { x: int = p.txt; }", models=True)
    rule = 'RETRIEVAL_RULES { start(page: int = 1) { URL: "http://127.0.0.1/$page$"; } }'
    compiled(tmp_path, "linked", f"{rule} EXTRACTION_RULES {{ x: int = p.txt; to: Link[Page] = a.click(); }}")
    for arguments, printed in [
        (["-c", PROGRAM], "Model(x=3.0) Model(x=3.0) False"),
        (["-m", "mypy", "--strict", "-c", TYPED], "Success"),
    ]:
        done = subprocess.run([sys.executable, *arguments], cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.stdout.startswith(printed), done.stdout + done.stderr


MODELS = """
from __future__ import annotations
from pydantic import BaseModel

class Items(BaseModel):
    items: list[Item]

class Item(BaseModel):
    names: str
    price: int

class Loose(BaseModel):
    items: list

class Unfinished(BaseModel):
    items: Absent

print("loaded")
"""


def test_the_command(w4fc, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "shared_models.py").write_text(MODELS)
    (tmp_path / "leaving.py").write_text("raise SystemExit")
    (tmp_path / "a.w4f").write_text(LIST)
    done = w4fc("check", "a.w4f", "--into", "shared_models:Items")
    assert done.status == 1
    assert done.err.splitlines() == [
        "loaded",
        "a.w4f:1: error: Item.names is required, and Items has no field of that name; did you mean name?",
        "a.w4f:1: error: items[*].price is Decimal, and Item.price takes int",
        "a.w4f:1: error: items[*].price may be missing, and Item.price takes no None",
        "a.w4f:1: warning: Item has no field for items[*].name, which is left out",
    ]
    assert w4fc("check", "a.w4f", "--into", "shared_models.py:Loose").status == 0
    for reference, said in {
        "shared_models": "module:Model",
        "absent_models:Item": "cannot import absent_models",
        "shared_models:Itme": "did you mean Item",
        "shared_models:Unfinished": "you should define `Absent`",
        "leaving:Item": "cannot import leaving: SystemExit",
        "os:sep": "neither a dataclass nor a pydantic model",
    }.items():
        done = w4fc("check", "a.w4f", "--into", reference)
        assert (done.status, said in done.err) == (2, True), done.err
