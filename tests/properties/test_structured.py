"""`js` and `prop` on random data in every notation that pages write it in, whole and damaged."""

import html
import json
import warnings
from contextlib import suppress
from functools import cache

import pytest
from hypothesis import given

from tests.properties.dice import examples, rolled
from tests.support import ENGINES, rules
from w4f.nsl.errors import ExtractionError

TEXTS = ["tea", "it's", 'a "b"', "}; data = [", "a\\b", "// c", "/* d", "é🍵", "`${x}`", "a & b", "two\nlines"]
NOISE = ["", "// data = [0]\n", "/* data = {}; */", "a = '\"data = [0];';", "b = /['{]/;", "my.data = [0];", "f(`\n`);"]
STATEMENTS = ["data = {};", "var data={}", "window.data = {}\ngo()", "window['data'] = {};", "data(1, {})"]
NAMES = ["a", "b", "c"]


@cache
def wrapper(rule, engine):
    return rules(f"x = {rule};", engine)


def outcomes(rule, page):
    return [wrapper(rule, engine).extract(page)[0] for engine in ENGINES]


def data(dice, depth=3):
    if depth < 3 and (depth == 0 or dice.chance(55)):
        return dice.pick([*TEXTS, None, True, False, 0, -7, 2.5, 2**60])
    members = dice.several(1, 3, lambda: data(dice, depth - 1))
    return members if dice.chance(50) else {dice.pick(NAMES + TEXTS): member for member in members}


def javascript(dice, value):
    space, comma = dice.pick(["", " ", "\n", "/* ] */"]), dice.pick(["", ","])
    if isinstance(value, list | dict) and dice.chance(20):
        return dice.pick([json.dumps(value), f"JSON.parse({javascript(dice, json.dumps(value))})"])
    if isinstance(value, list):
        return f"[{space}{','.join(javascript(dice, item) for item in value)}{comma}]"
    if isinstance(value, dict):
        keys = [key if key in NAMES else json.dumps(key) for key in value]
        pairs = [f"{key}:{space}{javascript(dice, item)}" for key, item in zip(keys, value.values(), strict=True)]
        return "{" + ",".join(pairs) + comma + space + "}"
    if isinstance(value, str):
        return dice.pick([json.dumps(value), repr(value), "'" + "".join(f"\\u{{{ord(c):x}}}" for c in value) + "'"])
    plain = json.dumps(value)
    return dice.pick([plain, {"null": "undefined", "true": "!0", "false": "!1"}.get(plain, plain)])


def script(dice):
    value = data(dice)
    return value, dice.pick(NOISE) + dice.pick(STATEMENTS).format(javascript(dice, value))


def thing(dice, depth=2):
    """Each property with a list of texts and things."""

    def member():
        return thing(dice, depth - 1) if depth and dice.chance(50) else dice.pick(TEXTS[:-1])

    return {"name": [dice.pick(TEXTS[:-1])]} | {name: dice.several(0, 3, member) for name in NAMES}


def json_ld(dice, item, apart):
    """The item as JSON-LD. Some things go to `apart`, and leave a reference."""
    if isinstance(item, str):
        return dice.pick([item, html.escape(item), {"@value": item}])
    written = {name: [json_ld(dice, each, apart) for each in values] for name, values in item.items()}
    written = {name: values[0] if len(values) == 1 else values for name, values in written.items()}
    if dice.chance(60):
        return written
    apart.append({"@id": f"#{len(apart)}", **written})
    return {"@id": apart[-1]["@id"]}


def markup(item, scope, attribute):
    """The item's properties as microdata or RDFa."""
    return "".join(
        f"<div {attribute}={name}>{html.escape(each)}</div>"
        if isinstance(each, str)
        else f"<div {attribute}={name} {scope}>{markup(each, scope, attribute)}</div>"
        for name, values in item.items()
        for each in values
    )


def item_pages(dice):
    item, apart = thing(dice), []
    top = {"@type": "Product"} | {name: [json_ld(dice, each, apart) for each in item[name]] for name in item}
    return item, [
        f"<script type=application/ld+json>{json.dumps({'@graph': [*apart, top]})}</script>",
        f"<div itemscope itemtype=https://schema.org/Product>{markup(item, 'itemscope', 'itemprop')}</div>",
        f"<div vocab=https://schema.org/ typeof=Product>{markup(item, 'typeof=Thing', 'property')}</div>",
    ]


def damaged(dice, text):
    for _ in range(dice.roll(1, 3)):
        at = dice.roll(0, len(text))
        text = text[:at] + dice.pick(["", *"{}[]()'\"`\\,:/<>!-", "null", "...", "=>"]) + text[at + dice.roll(0, 9) :]
    return text


@examples(150)
@given(rolled(script))
def test_js_gives_the_data_that_was_written(example):
    value, source = example
    assert list(map(json.loads, outcomes('script.raw, js "data"', f"<script>{source}</script>"))) == [value, value]


@examples(200)
@given(rolled(lambda dice: damaged(dice, script(dice)[1])))
def test_a_damaged_script_gives_json_or_nothing_or_an_error(source):
    with suppress(ExtractionError):
        for found in outcomes('script.raw, js[*] "data"', f"<script>{source}</script>"):
            assert all(isinstance(json.loads(text), dict | list) for text in found)


@pytest.mark.parametrize("path", ["a", "a.b", "b.a.c"])
@examples(15)
@given(example=rolled(item_pages))
def test_prop_gives_the_same_in_every_syntax(path, example):
    item, pages = example
    found = [item]
    for name in path.split("."):
        found = [value for each in found if isinstance(each, dict) for value in each[name]]
    expected = [each["name"][0] if isinstance(each, dict) else each for each in found]
    for page in pages:
        assert outcomes(f'schema("Product"), prop[*] "{path}"', page) == [expected, expected]


@examples(100)
@given(rolled(lambda dice: damaged(dice, dice.pick(item_pages(dice)[1]))))
def test_the_engines_agree_on_damaged_items(page):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        first, second = outcomes('schema("Thing")[*] ( .txt # prop[*] "a.b" # prop[*] "c" )', page)
    assert first == second
