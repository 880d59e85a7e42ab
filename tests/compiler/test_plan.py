from dataclasses import replace

import pytest

from w4f.compiler import check
from w4f.compiler.plan import operations as op
from w4f.compiler.plan import plan_spec, with_shortcuts
from w4f.hel import nodes as n
from w4f.hel.diagnostics import Source


def plan(rules, traced=False):
    whole = plan_spec([kind.rules for kind in check(Source(f"EXTRACTION_RULES {{ {rules} }}")).kinds], {})
    return whole if traced else replace(whole, kinds=tuple(map(with_shortcuts, whole.kinds)))


def found(kind, rules):
    return [each for each in plan(rules).operations if isinstance(each, kind)]


def test_a_common_beginning_is_done_once():
    rules = 'a = css("#x").div.h1.txt; b = css("#x").div.p.txt; c = css("#x").b.txt;'
    outer, inner = plan(rules).kinds[0].shared
    assert outer == op.Walk(op.Top(), (op.Find("descendant", n.Css("#x")),))
    assert inner == op.Walk(op.Shared(0), (op.Find("child", n.Tag("div")),))
    assert len(found(op.Find, rules)) == 5
    assert plan(rules, traced=True).kinds[0].shared == ()


def test_an_alternative_that_may_never_run_is_not_done_in_advance():
    assert plan("a = h1.txt | p.b.txt; b = h2.txt | p.i.txt;").kinds[0].shared == ()


@pytest.mark.parametrize(
    ("rule", "selectors"),
    [
        ('div{.h4.txt == "x" AND .p}', ["div:has(>h4)"]),
        ('div{.h4.txt != "x"}', []),
        ("div{.h4 OR .p}", []),
        ("table{.tr}", []),
    ],
)
def test_a_filter_becomes_a_selector_only_if_no_other_node_can_pass(rule, selectors):
    assert [each.selector for each in found(op.Find, f"x = {rule}.txt;") if each.selector] == selectors


def test_only_what_repeats_is_hoisted():
    assert len(found(op.Once, "x = li[*] ( .txt # html..h1.txt );")) == 1
    assert not found(op.Once, "x = li ( .txt # html..h1.txt );")


@pytest.mark.parametrize(
    ("rule", "needs_markup", "only_jsonld"),
    [
        ("h1.txt", True, False),
        ('html.raw, json "a"', False, False),
        ("h1.txt | html.body.lines[0]", False, False),
        ('jsonld("Recipe")', True, True),
        ('jsonld("Recipe")[1]', True, False),
    ],
)
def test_what_a_plan_asks_of_the_page(rule, needs_markup, only_jsonld):
    planned = plan(f"x = {rule};")
    assert (planned.kinds[0].needs_markup, planned.kinds[0].only_jsonld) == (needs_markup, only_jsonld)


@pytest.mark.parametrize(
    ("rules", "selectors"),
    [
        ('a = h1.txt | title.txt; b = css("#main .price").b.txt, match /\\d+/;', ["h1", "title", "#main .price"]),
        (
            'a = { css(".sold-out") }; b = css("meta[name=author]").getAttr(content);',
            [".sold-out", "meta[name=author]"],
        ),
        ("a = h1.txt; b = a[*].txt;", []),
        ("a = h1[-1].txt;", []),
        ("a = h1.next(div).txt;", []),
        ("a = h1->h2.txt;", []),
        ("a = h1 ( .txt # html..h2.txt );", []),
        ('a = h1{.txt == "x"}.txt;', []),
        ('a = h1.txt; b = after("Price").txt;', []),
        ('a = h1.txt; b = jsonld("Recipe"), json "name";', []),
        ('a = css("li:last-child").txt;', []),
        ('a = ul.css("li:has(b)").txt;', []),
        ('a = css("h1, h2").txt;', []),
        ("a = p.txt;", []),
        ("a = button.click();", []),
    ],
)
def test_the_parse_may_stop_only_where_first_matches_hold_all_that_is_read(rules, selectors):
    assert [each.selector for each in plan(rules).kinds[0].first_matches] == selectors
