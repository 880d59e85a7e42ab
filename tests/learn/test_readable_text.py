"""The learner sees the text that a wrapper sees, and knows every way of reading it."""

import pytest

import w4f
from w4f.learn import Example, learn


def taught(*examples):
    learned = learn([Example(*each) for each in examples])
    assert learned.failures == ()
    return learned.spec


def run(spec, html):
    wrapper = w4f.loads(spec)
    return wrapper.to_dict(wrapper.parse(html))


# Each case is a layout, what its value reads as, and the word that the rule needs.
LAYOUTS = {
    "hidden text in the middle": ("<p class=x>{a}<i hidden>trap {b}</i>@{b}</p>", "{a}@{b}", ".visible"),
    "hidden text before": ('<p class=x><i style="display:none">00{b}</i>{a} <b>{b}</b></p>', "{a} {b}", ".visible"),
    "links": ("<p><b>X:</b> <a href=1>{a}</a> and <a href=2>{b}</a> <b>Y:</b> {a}</p>", "{a} and {b}", ".restOfLine"),
    "formatting": ("<p><b>X:</b> {a}<sub>{b}</sub>s <b>Y:</b> {a}</p>", "{a}{b}s", 'after("X").txt'),
    "ruby": ("<p class=x><ruby>{a}<rt>reading</rt></ruby>{b}</p>", "{a}{b}", ".txt"),
    "direction marks": ("<p><b>X&rlm;:&lrm;</b> &#x202a;{a}&#x202c; <b>Y:</b> {b}</p>", "{a}", 'after("X")'),
    "loose JSON-LD": (
        '<script type="application/ld+json">/* c */{{"@type": "Book", "x": "{a}",}}</script>',
        "{a}",
        "schema",
    ),
}


@pytest.mark.parametrize(("layout", "value", "word"), LAYOUTS.values(), ids=LAYOUTS)
def test_two_pages_teach_a_third(layout, value, word):
    words = [{"a": "mill", "b": "north"}, {"a": "fox", "b": "hen"}, {"a": "rope", "b": "anvil"}]
    *examples, (page, wanted) = [
        (f"<h1>Shop</h1>{layout.format(**each)}", {"x": value.format(**each)}) for each in words
    ]
    spec = taught(*examples)
    assert word in spec and "match" not in spec
    assert run(spec, page) == wanted


def test_sort_keys_are_left_out_though_the_first_rows_have_none():
    key = '<span style="display:none">7000{0}</span>{0}'
    cells = {"Oslo": "454", "Rome": "1285", "Bern": key.format(52), "Riga": key.format(304)}
    rows = "".join(f"<tr><td>{city}<td>{area}" for city, area in cells.items())
    page = f"<table><tr><th>City<th>Area{rows}</table>"
    wanted = [{"city": city, "area": area} for city, area in zip(cells, (454, 1285, 52, 304), strict=True)]
    spec = taught((page, {"cities": wanted}))
    assert ".visible" in spec
    assert run(spec, page) == {"cities": wanted}
