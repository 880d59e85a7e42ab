"""A schema with every type, and pages of it that hold awkward values."""

from datetime import date, datetime
from decimal import Decimal

from w4f.export import Output, Results, Writer
from w4f.nsl.schema import ListOf, Record, RecordField, Scalar, TupleOf

TEXTS = [
    "=1+1", "007", "-5", "@SUM(A1)", 'say "hi", it\'s', "one\ntwo", "one\r\ntwo", "one\rtwo", "a\tb", " padded ",
    "bell\x07 escape\x1b[31m", "nul\x00nul", "<r><t>rich</t></r>", "_x0041_", "https://example.org/?a=1&b=2",
    "'); DROP TABLE Item; --", "<b>bold</b> &amp; ]]>", "back\\slash", "日本語 😀", "TRUE", "2024-03-04",
    "<0>\r\n<1>\x00",
]  # fmt: skip


def record(title, /, **types):
    fields = {name: Scalar(type_, optional=True) if isinstance(type_, str) else type_ for name, type_ in types.items()}
    return Record(title, tuple(RecordField(name, name, type_) for name, type_ in fields.items()), optional=True)


TEXT = record("Item", title="str")
FLAT = record("Item", title="str", count="int", ratio="float", price="Decimal", sold="bool", day="date", at="datetime")
FLAT_PAGES = [
    dict.fromkeys(field.name for field in FLAT.fields),
    {
        "title": "007",
        "count": -5,
        "ratio": 0.1,
        "price": Decimal("50.10"),
        "sold": True,
        "day": date(2024, 3, 4),
        "at": datetime.fromisoformat("2024-03-04T05:06:07"),
    },
]
BOOK = record("Book", title="str", price="Decimal", tags=ListOf(Scalar("str")))
SHELF = record(
    "Shelf",
    title="str",
    keeper=record("Keeper", name="str", age="int"),
    size=TupleOf((Scalar("int"), Scalar("int"))),
    books=ListOf(BOOK),
)
SHELVES = [
    {
        "title": "Top",
        "keeper": {"name": "Ada", "age": 36},
        "size": [2, 3],
        "books": [
            {"title": "Tides", "price": Decimal("9.50"), "tags": ["sea", "moon"]},
            {"title": "Moss", "price": Decimal("12.25"), "tags": []},
        ],
    },
    {"title": "Empty", "keeper": None, "size": [1, 1], "books": []},
    {"title": "Low", "keeper": None, "size": [4, 5], "books": [{"title": "Salt", "price": None, "tags": ["sea"]}]},
]


def texts(values=TEXTS):
    return [{"title": each} for each in values]


def write(path, schema, pages, **flags):
    with Writer(schema if isinstance(schema, Results) else Results(schema), Output(path, **flags)) as writer:
        for page in pages:
            writer.write(page)
    return path
