"""Which of the rules that fit is chosen, and what is said about the choice."""

import pytest

from tests.learn.test_clicks import at, given, opened
from tests.learn.test_learning import run, taught
from tests.support import shared
from w4f.learn import Example, clicks, learn
from w4f.learn.weights import induction as costs


def grouped(layout, group, *groups):
    lists = ("".join(f"<li>{item}</li>" for item in items) for items in groups)
    return layout.format("".join(group.format(name, items) for name, items in zip("ABC", lists, strict=False)))


@pytest.mark.parametrize(
    ("layout", "group"),
    [
        ('<div class="needs">{}</div><ul><li>Home</li></ul>', '<h3>For {}</h3><ul class="group">{}</ul>'),
        ("<ul><li>Home</li></ul><h2>Needs</h2>{}<h2>Notes</h2><ul><li>Cool</li></ul>", "<h3>For {}</h3><ul>{}</ul>"),
    ],
    ids=["in one element", "under one heading"],
)
@pytest.mark.parametrize("example", [[["oats", "milk"]], [["oats"], ["milk", "salt"]]], ids=["one", "two"])
def test_a_list_gives_all_its_groups(layout, group, example):
    spec = taught((grouped(layout, group, *example), {"needs": [item for items in example for item in items]}))
    assert run(spec, grouped(layout, group, ["rye"], ["egg", "oil"], ["jam"])) == {
        "needs": ["rye", "egg", "oil", "jam"]
    }


@pytest.mark.parametrize("group", ["<h3>For {}</h3><ul>{}</ul>", "<div><p><b>For {}</b></p><ul>{}</ul></div>"])
@pytest.mark.parametrize("example", [["oats", "milk"], ["milk", "rum"], ["oats", "milk", "rum"]])
def test_some_items_or_the_first_group_stand_for_the_list(group, example):
    layout = "<ul><li>Home</li></ul><h2>Needs</h2>{}<h2>Notes</h2><ul><li>Cool</li></ul>"
    learned = learn([Example(grouped(layout, group, ["oats", "milk", "rum"], ["salt", "tea"]), {"needs": example})])
    assert run(learned.spec, grouped(layout, group, ["rye"], ["egg", "oil"])) == {"needs": ["rye", "egg", "oil"]}
    assert [each.reason for each in learned.remarks] == [f"the rule gives 5 items where the example has {len(example)}"]


@pytest.mark.parametrize("example", [["Ely"], ["Ely", "Rye"]])
def test_the_first_cells_stand_for_their_column(example, caplog):
    def table(*rows):
        return "<table><tr><th>Name<th>Town" + "".join(f"<tr><td>{name}<td>{town}" for name, town in rows)

    spec = taught((table(("Ann", "Ely"), ("Bo", "Rye"), ("Cy", "Wem"), ("Di", "Ware")), {"towns": example}))
    assert run(spec, table(("Ed", "Bath"), ("Flo", "Hull"))) == {"towns": ["Bath", "Hull"]}
    assert not caplog.records


def test_values_under_two_labels_are_no_sample_of_their_column():
    layout = "<table><tr><th>Maker:<td>{}<tr><th>Brand:<td>{}<tr><th>Size:<td>S<tr><th>Hue:<td>Red</table>"
    spec = taught((layout.format("Ace Ltd", "Acme"), {"maker": ["Ace Ltd", "Acme"]}))
    assert run(spec, layout.format("Bo Inc", "Bolt")) == {"maker": ["Bo Inc", "Bolt"]}


def test_a_group_that_is_named_for_the_field_is_the_list():
    layout = "<h2>Soup</h2><h3>Needs</h3><ul><li>{}<li>{}</ul><h3>Tools</h3><ul><li>pot<li>pan</ul>"
    spec = taught((layout.format("oats", "milk"), {"needs": ["oats", "milk"]}))
    assert run(spec, layout.format("rye", "egg")) == {"needs": ["rye", "egg"]}


@pytest.mark.parametrize("title", ['<li class="part">For {}</li>{}', "<li><b>For {}</b></li>{}"])
def test_titles_among_the_items_are_left_out(title):
    layout = "<h2>Needs</h2><ul>{}</ul><h2>Notes</h2><ul><li>Cool</li></ul>"
    spec = taught((grouped(layout, title, ["oats", "milk"], ["salt"]), {"needs": ["oats", "milk", "salt"]}))
    assert run(spec, grouped(layout, title, ["rye"], ["egg"], ["oil"])) == {"needs": ["rye", "egg", "oil"]}


def test_an_item_is_read_whole_without_its_tick_box():
    item = '<li class="need"><label>▢ </label>{}</li>'
    measured = '<span class="need-amount">{}</span> <span>{}</span>'.format
    page = item.format(measured(2, "eggs")) + item.format(measured(3, "figs"))
    spec = taught((page, {"needs": ["2 eggs", "3 figs"]}))
    assert run(spec, item.format("<span>salt</span>") + item.format(measured(1, "nut"))) == {"needs": ["salt", "1 nut"]}


def test_clicks_in_the_first_group_stand_for_all():
    html = grouped("<h2>Needs</h2>{}<h2>Notes</h2><ul><li>Cool</li></ul>", "<h3>{}</h3><ul>{}</ul>", "ab", "cd")
    page = opened(html)
    assert given(next(clicks.list_rules([page], at(page, "li")[:2])), html) == list("abcd")


def test_a_list_that_the_page_shows_twice_is_given_once():
    layout = '<p class="n">{0}</p><p class="n">{1}</p>' * 2
    assert run(taught((layout.format("a", "b"), {"n": ["a", "b"]})), layout.format("c", "d")) == {"n": ["c", "d"]}


def test_a_value_in_two_places_is_remarked_on_until_an_example_decides():
    layout = '<h1>{}</h1><p class="name">{}</p>'
    first, second = (
        Example(layout.format("Pot", "Pot"), {"x": "Pot"}),
        Example(layout.format("Sale", "Cup"), {"x": "Cup"}),
    )
    (remark,) = learn([first]).remarks
    assert 'css(".name").txt gives the same here' in remark.reason
    assert learn([first, second]).remarks == ()


def test_a_value_is_taken_where_the_other_fields_stand():
    layout = "<p class='head'>{}</p><p>" + "A long story. " * 30 + "</p><div><p class='call'>{}</p><b>{}</b></div>"
    spec = taught((layout.format("Soup", "Soup", "Leeks"), {"dish": "Soup", "needs": "Leeks"}))
    assert run(spec, layout.format("My best stew", "Stew", "Beans"))["dish"] == "Stew"


def test_a_value_is_taken_by_the_longer_of_the_other_fields():
    head, card = '<header><p class="title">{}</p><i>Ann Ward</i></header>', '<div><p class="name">{}</p><b>{}</b></div>'
    layout = head + "<p>" + "A long story. " * 30 + "</p>" + card
    want = {"title": "Soup", "by": "Ann Ward", "how": "Wash the leeks, slice them, and boil them for an hour."}
    spec = taught((layout.format("Soup", "Soup", want["how"]), want))
    assert run(spec, layout.format("My best stew", "Stew", "Stir."))["title"] == "Stew"


def test_a_section_is_known_by_its_heading_without_ornament_or_data():
    layout = "<h1>{0}</h1><h2>Why</h2><p>Quick<h2>{1}How to make {0}</h2>{2}<h2>Notes</h2><p>Keeps well"
    spec = taught((layout.format("Leek Soup", "", "<p>Wash<p>Boil"), {"title": "Leek Soup", "how": ["Wash", "Boil"]}))
    assert run(spec, layout.format("Bean Stew", "🍲 ", "<p>Soak<h3>Then</h3><p>Stir"))["how"] == ["Soak", "Stir"]


@pytest.mark.parametrize("heading", ["", "<h2>Needs</h2>"])
def test_records_in_the_first_group_stand_for_all(heading):
    def page(*groups):
        items = [[f'<b class="size">1</b> <i class="what">{name}</i>' for name in names] for names in groups]
        return grouped(f'<div class="needs">{heading}{{}}</div>', "<h3>For part {}</h3><ul>{}</ul>", *items)

    spec = taught((page(["oats", "milk"], ["salt"]), {"needs": [{"size": 1, "what": x} for x in ("oats", "milk")]}))
    assert [each["what"] for each in run(spec, page(["rye"], ["egg", "oil"]))["needs"]] == ["rye", "egg", "oil"]


def test_a_record_that_tells_two_places_apart_is_named():
    rows = (("Oak", 3, 3), ("Ash", 4, 4), ("Elm", 1, 9))
    html = "".join('<li><b>{}</b><i class="least">{}</i><i class="most">{}</i></li>'.format(*row) for row in rows)
    (remark,) = learn([Example(html, {"trees": [{"name": "Oak", "x": 3}, {"name": "Ash", "x": 4}]})]).remarks
    assert remark.field == "trees.x"
    assert "in another record" in remark.reason and "'9'" in remark.reason


def test_a_value_under_two_keys_is_remarked_on():
    (remark,) = learn([Example('{"list": 5.5, "sale": 5.5}', {"price": 5.5})]).remarks
    assert 'json "sale" gives the same here' in remark.reason


def credits(label, *names):
    blocks = ((label, names), ("Writers", ("Wu", "Woolf")), ("Stars", ("Sy", "Soto")))
    links = (f"<h4>{title}:</h4>" + ", ".join(f"<a>{name}</a>" for name in own) for title, own in blocks)
    return "".join(f'<div class="block">{each}</div>' for each in links)


def test_a_clicked_list_stays_under_its_label():
    page = opened(credits("Directors", "Day", "Dunn"))
    rule = next(clicks.list_rules([page], at(page, "a")[:2]))
    assert given(rule, credits("Director", "Diaz")) == ["Diaz"]


def test_the_label_of_a_link_may_be_in_the_plural():
    spec = taught((credits("Director", "Day"), {"by": "Day"}))
    assert run(spec, credits("Directors", "Diaz", "Dunn")) == {"by": "Diaz"}


def test_a_page_without_an_example_counts():
    one, other = credits("Director", "Day"), credits("Directors", "Diaz", "Dunn")
    assert run(taught((one, {"by": "Day"}), (other, {})), other) == {"by": "Diaz"}


def test_a_cell_goes_by_its_header_even_if_that_is_of_plain_cells():
    page = opened('<table><tr><td>Name<td>Change<tr><td>Oak<td class="down">-1<tr><td>Ash<td class="up">2</table>')
    assert next(clicks.field_rules([page], at(page, ".down"), within=["table.tr[1-]"])) == '.cell("Change").txt'


def test_a_long_list_is_typed_by_all_its_records():
    rows = [{"name": f"Item {at}.", "size": 2.5 if at == 600 else at} for at in range(700)]
    html = "".join(f"<li><b>{row['name']}</b> <i>{row['size']}</i></li>" for row in rows)
    assert run(taught((html, {"rows": [rows[1], rows[650]]})), html) == {"rows": rows}


def test_a_text_full_of_figures_does_not_stall_the_search():
    text = " ".join(f"Flour {at}.000 {at}0.00" for at in range(40))
    layout = f"<p>{text} 5.000 50.00 {{}} 0.250 2.50 Water {text}</p>"
    assert run(taught((layout.format("Yeast"), {"x": "Yeast"})), layout.format("Salt")) == {"x": "Salt"}


def test_every_weight_has_a_prior():
    from benchmarks.induction_priors import PRIORS

    assert list(costs.COSTS) == list(PRIORS)


def test_a_sample_of_modern_sites_is_learned_from_one_page():
    from benchmarks import one_example

    shared("corpus/modern")
    tasks = [task for task in one_example.tasks() if task.corpus == "modern"][::21]
    missed = [outcome for task in tasks for outcome in one_example.outcomes(task) if outcome != "right"]
    # That is what this sample scores.
    assert tasks and missed in ([], ["empty"])


@pytest.mark.parametrize("site", ["auto-aol", "job-dice"])
def test_a_sample_of_swde_is_learned_from_three_pages(site):
    from benchmarks.learning import f1_scores, labels_of, learned_spec

    labels = labels_of(shared(f"corpus/swde/{site}"))
    pages = list(labels)
    assert set(f1_scores(labels, learned_spec(labels, pages[:3]), pages[3:10])) == {1}
