"""What `schema` and `js` refuse, what `explain` says of them, and what a wrapper carries for them."""

import json

import pytest

from tests.support import rules
from w4f.compiler.checker import check
from w4f.compiler.package import package_files
from w4f.hel.diagnostics import Source
from w4f.nsl.errors import ExtractionError
from w4f.runtime.extract import scripts


def json_ld(text):
    return f"<script type=application/ld+json>{text}</script>"


def package(rule):
    files = package_files(check(Source(f"EXTRACTION_RULES {{ x = {rule}; }}")), "shop", project=True)
    return b"\n".join(files.values()).decode()


@pytest.mark.parametrize("literal", ["[" * 5000 + "]" * 5000, "{a:" * 5000 + "1" + "}" * 5000], ids=["JSON", "script"])
def test_a_deep_literal_is_refused(literal):
    with pytest.raises(ExtractionError, match="nested too deeply"):
        rules('x = script.raw, js "data";').extract(f"<script>data = {literal};</script>")


def test_a_huge_literal_is_refused():
    with pytest.raises(ExtractionError, match="larger than the limit"):
        rules('x = script.raw, js "data";').extract(f"<script>data = [{'a,' * scripts.MAX_TOKENS}];</script>")


def test_a_deep_item_is_refused():
    with pytest.raises(ExtractionError, match="limit of 100 levels"):
        rules('x = schema("Product");').extract(json_ld('{"a":' * 200 + "1" + "}" * 200))


def test_references_that_multiply_are_refused_as_json_and_read_by_prop():
    things = [{"@id": f"#{at}", "name": f"n{at}", "a": [{"@id": f"#{at + 1}"}] * 9} for at in range(20)]
    page = json_ld(json.dumps([{"@type": "Product", "a": {"@id": "#0"}}, *things]))
    assert rules(f'x = schema("Product"), prop "{".".join("a" * 20)}";').extract(page) == ["n19"]
    with pytest.raises(ExtractionError, match="refer to each other too often"):
        rules('x = schema("Product");').extract(page)


def test_microdata_that_repeats_its_text_is_refused():
    page = "<p itemscope itemref=a></p>" * 1000 + f"<p id=a itemprop=name>{'x' * 100_000}"
    with pytest.raises(ExtractionError, match="more than the limit"):
        rules('x = schema("Product");').extract(page)


def test_a_wrapper_carries_only_what_its_words_need():
    plain, article = package('jsonld("Book"), json "name"'), package('schema("Article"), prop "name"')
    assert [
        word for word in ("tree_sitter", "tree-sitter", "itemscope", "to_markdown", "srcset") if word in plain
    ] == []
    assert '"newsarticle"' in article
    assert [word for word in ('"recipe"', "tree_sitter", "to_markdown", "ada-url") if word in article] == []
    assert "tree-sitter-javascript>=" in package('script.raw, js "data"')


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ('schema("Recipe")', "the page's items have the types Product"),
        ('schema("Product"), prop "offers.cost"', "offers has the properties price"),
        ('schema("Product"), prop "brand"', '1 value: "Nord"'),
        ('schema("Product"), json "cost"', "the keys are @type, brand, offers"),
        ('script[1].raw, js "STAT"', "literals for window.STATE"),
        ("img.getImage()", "has the attributes data-odd"),
        ('img[*].getAttr(data-odd), map { "a": 1 }, unique', 'map { "a": 1 }'),
    ],
)
def test_explain_says_what_is_there(w4fc, write, rule, said):
    product = json_ld('{"@type": "Product", "brand": {"name": "Nord"}, "offers": {"price": 4}}')
    page = write("page.html", product + "<script>window.STATE = {}</script><img data-odd=a>")
    assert said in w4fc("explain", write("spec.w4f", f"EXTRACTION_RULES {{ x = {rule}; }}"), page).out
