import pytest

from tests.learn import shop
from tests.learn.shop import BOOKS, NEW, OLD
from w4f.compiler import compile_expression
from w4f.learn import clicks
from w4f.runtime.extract.regexes import TimedRegex


def opened(html):
    return compile_expression("h1.txt").open(html, tidy=True)


def at(page, selector):
    return [(page, node) for node in page.dom.select(page.top, selector)]


def given(rule, html):
    return compile_expression(rule).extract(html, None, None)[0]


def test_every_rule_for_a_click_gives_its_value_and_the_best_lasts():
    page = opened(shop.detail(BOOKS[0]))
    rules = list(clicks.field_rules([page], at(page, "td")[1:2]))
    assert len(rules) > 2
    assert {given(rule, shop.detail(BOOKS[0])) for rule in rules} == {"Larkspur Press"}
    assert given(rules[0], shop.detail(BOOKS[1], facts=("Publisher",))) == "Tern & Gull"


def test_the_clicked_node_counts_and_not_its_text():
    page = opened("<p><b>same</b></p><p><i>same</i></p>")
    assert {given(rule, "<p><b>a</b></p><p><i>b</i></p>") for rule in clicks.field_rules([page], at(page, "i"))} == {
        "b"
    }


def test_one_click_stands_for_a_list_without_what_is_rejected():
    html = '<ul><li><a href="a">1</a></li><li class="ad"><a href="b">2</a></li><li><a href="c">3</a></li></ul>'
    page = opened(html)
    first, second, _ = at(page, "a")
    for rejected, expected in (([], ["a", "b", "c"]), ([second], ["a", "c"])):
        rules = clicks.list_rules([page], [first], rejected, value=".getAttr(href)")
        assert given(next(rules), html) == expected


@pytest.mark.parametrize("count", [1, 2])
def test_clicks_give_records_and_then_further_fields(count):
    page = opened(shop.cards(OLD))
    items, author = next(clicks.record_lists([page], at(page, ".author")[:count]))
    tags = next(clicks.list_rules([page], at(page, ".tag")[:1], within=[items]))
    assert given(f"{items} ( {author} # {tags} )", shop.cards(NEW)) == [[book.author, list(book.tags)] for book in NEW]


def test_a_part_of_a_text_by_its_form_and_by_its_context():
    found = clicks.matches("In stock (22 available)", 10, 12)
    assert {cut.by_context for cut in found} == {True, False}
    assert {TimedRegex(cut.pattern).first("In stock (7 available)") for cut in found} == {"7"}


def test_the_next_link_is_not_found_by_its_place():
    page = opened(shop.cards(OLD))
    for node in (None, at(page, ".next a")[0][1]):
        rule = clicks.next_page_rules(page, node)[0]
        assert [given(rule, shop.cards(NEW, following)) for following in ("/9", None)] == ["/9", None]


def test_the_first_two_links_of_some_cards_stand_for_all():
    page = opened(shop.cards(OLD))
    rule = next(clicks.list_rules([page], at(page, "h3 a")[:2]))
    assert given(rule, shop.cards(BOOKS)) == [book.title for book in BOOKS]
