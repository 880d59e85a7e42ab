"""The parts of records are told apart where some are optional, and where their classes say nothing."""

import pytest

from tests.studio.drivers import only, rows

TITLES = ("Baker", "Cook", "Driver", "Farmer", "Guide", "Miller")


def cards(*parts):
    """A list whose cards have these parts below their titles."""
    return "".join(f"<article><h2>{title}</h2>{own}</article>" for title, own in zip(TITLES, parts, strict=False))


def open_records(calls, page):
    calls.open(page)
    calls.accept("h2", 0)
    calls.accept("h2", 1)


def column(calls):
    """The values of the newest field, which may have gaps."""
    calls.edit("set", names=calls.selected, required=False)
    return [row[-1] for row in rows(calls)]


def test_another_part_with_a_generated_class_fills_no_gap(calls):
    new, town = "<span class=css-1x9k2>New</span>", "<span class=css-7q3z8>{}</span>".format
    open_records(calls, cards(*(f"<p>{new * (at % 2)}{town(at * 'x' + 'ford')}</p>" for at in range(6))))
    calls.accept(".css-1x9k2", name="badge")
    assert column(calls) == [None, "New"] * 3
    calls.accept(".css-7q3z8", name="town")
    assert only(calls)[0] == {"title": "Baker", "badge": None, "town": "ford"}


def test_two_counts_with_one_class_are_no_list(calls):
    count = "<span class=text-sm>{}</span>".format
    parts = (count(f"{at} replies") * (at != 4) + count(f"{at}0 views") for at in range(2, 8))
    open_records(calls, cards(*(f"<p>{each}</p>" for each in parts)))
    calls.accept("span", 0)
    assert column(calls)[:3] == ["2 replies", "3 replies", None]
    calls.accept("span", 1)
    assert column(calls) == [f"{at}0 views" for at in range(2, 8)]


def test_a_part_is_known_by_its_icon(calls):
    pin, shop = (f'<span class=flex><svg class="icon icon-{name}"></svg>{{}}</span>'.format for name in ("pin", "shop"))
    parts = shop("Mill") + pin("Leeds"), pin("York"), shop("Barn"), shop("Inn") + pin("Bath") + shop("Hall")
    open_records(calls, cards(*parts))
    calls.accept("span", 1)
    assert column(calls) == ["Leeds", "York", None, "Bath"]


def test_a_part_that_is_alone_in_its_box_is_not_the_box(calls):
    hours, street = "<b class=hours>Open late</b>", "<b class=street>Mill Lane</b>"
    open_records(calls, cards(*(f"<p class=meta>{each}</p>" for each in (hours, street + hours, street, street))))
    calls.accept(".hours", name="when")
    assert column(calls) == ["Open late", "Open late", None, None]


def test_a_list_in_a_record_takes_no_badge_of_another(calls):
    tags = "<p><span class=css-1x9k2>day</span><span class=css-1x9k2>night</span></p>"
    open_records(calls, cards(tags, f"<span class=css-7q3z8>New</span>{tags}", tags))
    calls.accept("span", 0)
    calls.accept("span", 1, how="list")
    assert [row[-1] for row in rows(calls)] == [["day", "night"]] * 3


@pytest.mark.parametrize("box", ["<aside>{}</aside>", "<div class=related><div>{}</div></div>"])
def test_like_cards_in_a_side_part_are_not_of_the_list(calls, box):
    def grid(count):
        return "<div class=grid>" + cards(*["<p>Full time</p>"] * count).replace("<article", "<article class=job")

    open_records(calls, f"<h1>Jobs</h1><section>{grid(6)}</div></section>" + box.format(f"{grid(2)}</div>"))
    assert rows(calls) == [[title] for title in TITLES]


def test_a_value_that_a_field_of_the_page_has_can_teach_one_of_the_records(calls):
    calls.open(cards(*(f"<p>{'<a class=tag>day</a> <a class=tag>night</a>' * count}</p>" for count in (1, 2, 1))))
    for selector, at in ((".tag", 0), (".tag", 1), ("h2", 0), ("h2", 1), (".tag", 0), (".tag", 1)):
        calls.accept(selector, at)
    assert list(calls.result.values())[-1][0] == {"title": "Baker", "tags": ["day", "night"]}


def test_a_count_is_found_in_the_singular_too(calls):
    counts = ("<li>2 replies<li>9 views", "<li>8 views", "<li>1 reply", "<li>3 replies<li>7 views")
    open_records(calls, cards(*(f"<ul>{each}</ul>" for each in counts)))
    calls.accept("li")
    assert column(calls) == ["2 replies", None, "1 reply", "3 replies"]


def test_a_price_is_not_joined_to_a_struck_one(calls):
    new, old = "<span class=amount>$5</span>", "<del><span class=amount>$9</span></del>"
    open_records(calls, cards(*(f"<p class=price>{each}</p>" for each in (new, f"{old} <ins>{new}</ins>", new))))
    calls.accept(".amount")
    assert column(calls) == ["$5"] * 3


def test_a_list_in_a_record_without_an_element_ends_at_the_next(calls):
    calls.open("<dl><dt>Elm<dd>Tall<dd>Rare<dt>Ash<dd>Grey<dt>Oak<dd>Old</dl>")
    for selector, at in (("dt", 0), ("dt", 1), ("dd", 0), ("dd", 1)):
        calls.accept(selector, at)
    assert rows(calls) == [["Elm", ["Tall", "Rare"]], ["Ash", ["Grey"]], ["Oak", ["Old"]]]


def test_the_first_items_of_two_sections_make_records_of_all_items(calls):
    dishes = {course: [f"{course} {at}" for at in range(3)] for course in ("Soup", "Fish", "Cake")}
    items = {course: "".join(f"<li><h4>{each}</h4><b>$4</b>" for each in own) for course, own in dishes.items()}
    calls.open("".join(f"<section><h2>{course}</h2><ul>{own}</ul></section>" for course, own in items.items()))
    calls.accept("h4", 0)
    calls.accept("h4", 3)
    assert rows(calls) == [[each] for own in dishes.values() for each in own]


def test_a_block_that_fills_its_cell_is_not_the_cell_where_others_have_more(calls):
    calls.open("""<table><tr><th>No<th>User<tr><td>1<td><div class=name>Al</div>
      <tr><td>2<td><div class=name>Bo</div><div class=team>Sales</div></table>""")
    for selector, at in (("td", 0), ("td", 2), (".name", 0)):
        calls.accept(selector, at)
    assert rows(calls) == [["1", "Al"], ["2", "Bo"]]


def test_a_title_among_pictures_is_not_all_of_its_card(calls):
    open_records(calls, cards(*("<p>" + "<img src=/a.png>" * count + "</p>" for count in (2, 1, 3))))
    calls.accept("img", 0)
    calls.accept("img", 1)
    assert [len(row[1]) for row in rows(calls)] == [2, 1, 3]
    calls.open(cards("<p>New<img src=/a.png></p>"))
    assert rows(calls)[0][0] == "Baker"


def test_generated_classes_tell_the_values_of_a_page_apart_in_every_sample(calls):
    page = "<main><p class=css-7h7h1>{}<span class=css-3p3p9>{}</span><p class=css-2m2m4><span class=css-5s5s1>Sold"
    on_sale = calls.open(page.format("<span class=css-0ld1k>$9</span>", "$7"))
    calls.open(page.format("", "$5"))
    calls.accept(".css-3p3p9", name="price")
    calls.accept(".css-5s5s1", name="stock")
    calls.show(page=on_sale["id"])
    assert calls.result == {"price": "$7", "stock": "Sold"}


def test_a_prefix_that_some_texts_lack_is_no_label(calls):
    open_records(
        calls, cards(*(f"<p class=subject>{each}</p>" for each in ("Re: Pans", "Re: Lids", "Mugs", "Re: Cups")))
    )
    assert not calls("pick", node=calls.node(".subject"))["takes"]["text"]["unlabelled"]["default"]


def test_a_text_with_another_label_can_fill_its_gap(calls):
    open_records(calls, cards("<p>Pay: $5</p>", "<p>Top pay: $6</p>"))
    calls.accept("p", label="Pay:")
    calls.accept("p", 1)
    assert rows(calls) == [["Baker", "Pay: $5"], ["Cook", "Top pay: $6"]]


def test_a_rejection_says_what_else_it_removes_and_a_click_brings_that_back(calls):
    open_records(calls, cards(*("<b class=new>New</b>" * (at in (2, 4)) + "<p>Day</p>" for at in range(6))))
    assert "another item" in calls.accept("h2", 2, how="reject")["note"]
    calls.accept("h2", 4)
    assert rows(calls) == [[title] for title in TITLES if title != "Driver"]


def test_an_advertisement_is_not_rejected_for_its_other_badge(calls):
    new, paid = "<b class=new>New</b>", "<em>Sponsored</em>"
    open_records(calls, cards(*(f"{each}<p>Day</p>" for each in ("", "", new + paid, new, paid, ""))))
    calls.accept("h2", 2, how="reject")
    assert rows(calls) == [["Baker"], ["Cook"], ["Farmer"], ["Miller"]]


def test_a_field_changes_to_the_full_texts_and_back_though_the_clicked_text_is_whole(calls):
    links = ("<a href=/a>Rye</a>", '<a href=/b title="Spelt loaf">Spelt…</a>', '<a href=/c title="Oat bun">Oat…</a>')
    open_records(calls, cards(*(f"<p>{each}</p>" for each in links)))
    calls.accept("a")
    calls.edit("set", names=calls.selected, take="@title")
    assert column(calls) == ["Rye", "Spelt loaf", "Oat bun"]
    calls.edit("set", names=calls.selected, take="text")
    assert column(calls) == ["Rye", "Spelt…", "Oat…"]
    assert "|" not in calls.text.split("#")[-1].replace("| None", "")


def test_a_place_among_like_texts_is_not_filled_by_one_of_another_form(calls):
    firm, pay, day = (f"<p class=text-sm>{text}</p>" for text in ("Mill Ltd", "$5k - $9k", "3 days ago"))
    open_records(calls, cards(firm + pay + day, firm + day, firm + firm + pay + day, firm + pay + day))
    calls.accept("p", 1)
    assert column(calls) == ["$5k - $9k", None, "$5k - $9k", "$5k - $9k"]


def test_a_struck_word_does_not_cut_a_text_short(calls):
    open_records(calls, cards("<p>Early hours</p>", "<p>Very <del>late</del> long hours</p>", "<p>Short hours</p>"))
    calls.accept("p")
    assert column(calls)[1] == "Very late long hours"


def test_tags_in_their_own_colours_are_a_list(calls):
    tag = '<span class="px-2 bg-{0}-100 text-{0}-800">{0}</span>'.format
    colours = [["red", "blue"], ["red"], ["red", "blue", "green"]]
    open_records(calls, cards(*(f"<p>{''.join(map(tag, own))}</p>" for own in colours)))
    calls.accept("span", 0)
    calls.accept("span", 1)
    assert [row[-1] for row in rows(calls)] == colours


def test_rows_of_two_sorts_by_turns_are_one_record(calls):
    story = "<tr class=story><td>1.<td class=title><a>{}</a><tr><td><td>{}<span>today</span>".format
    calls.open("<table>" + "".join(story(title, "<b>4 points</b>" * (title != "Cook")) for title in TITLES[:3]))
    for selector, at in (("a", 0), ("a", 1), ("b", 0)):
        calls.accept(selector, at)
    assert column(calls) == ["4 points", None, "4 points"]


def test_a_picture_and_a_struck_price_name_the_parts_of_a_card(calls):
    card = "<div><p><img src=/a.png alt={0}><b>New</b><p><span>{0}</span><s>$9</s><i>$5</i></div>".format
    calls.open("".join(map(card, TITLES)))
    for selector, at in (("span", 0), ("span", 1), ("s", 0), ("i", 0)):
        calls.accept(selector, at)
    assert only(calls)[0] == {"title": "Baker", "old_price": "$9", "price": "$5"}


def test_a_further_cell_of_a_column_is_not_named_after_its_class(calls):
    calls.open("<table><tr><th>Firm<th>Chg<tr><td>Mill<td class=nnum>-1<tr><td>Barn<td class=nnum>-2</table>")
    calls.accept(".nnum")
    assert calls("pick", node=calls.node(".nnum", 1))["takes"]["text"]["name"] == "chg_2"


def test_a_text_with_figures_is_not_cut_short_for_its_form(calls):
    texts = ("Fresh bread", "Made at 5 daily<br>and sold warm", "Rye<br>2 loaves")
    open_records(calls, cards(*(f"<p class=text-sm>{each}</p>" for each in texts)))
    calls.accept("p")
    assert column(calls)[1:] == ["Made at 5 daily and sold warm", "Rye 2 loaves"]
