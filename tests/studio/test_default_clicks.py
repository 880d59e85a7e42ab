"""A click and the card's default button give what the person meant."""

import re

import pytest

from tests.studio.drivers import only, rows


def test_a_table_is_read_and_named_by_its_headers(calls):
    calls.open("""<table><tr><th>Tea<th>Price [1]<th>% Chg<th>2024
      <tr><td><a href=a>Assam</a><td class=down>4<td class=down>-1<td>
      <tr><td><a href=b>Sencha</a><td class=up>5<td class=up>2<td>8
      <tr><td>Mate<td>6<td>0<td>9</table><table><tr><th>Tea<th>Price<tr><td>Old<td>1</table>""")
    for selector, at in (("a", 0), ("a", 1), ("td", 1), ("td", 2), ("td", 3)):
        calls.accept(selector, at)
    calls.edit("set", names=["rows", "column_2024"], required=False)
    assert only(calls)[0] == {"tea": "Assam", "price": "4", "percent_chg": "-1", "column_2024": None}
    assert rows(calls)[1:] == [["Sencha", "5", "2", "8"], ["Mate", "6", "0", "9"]]
    assert '.cell("% Chg").txt' in calls.text


def test_labelled_values_are_fields_of_their_own(calls):
    calls.open("<table><tr><th>Weight<td>light<tr><th>Colour<td>green</table><p>Maker: <a>Ada</a><p>Seller: <a>Bo</a>")
    for selector, at in (("td", 0), ("td", 1), ("a", 0), ("a", 1)):
        calls.accept(selector, at)
    assert calls.result == {"weight": "light", "colour": "green", "maker": "Ada", "seller": "Bo"}


def test_records_are_not_named_after_the_first_row(calls):
    calls.open("<table><tr><th>Weight<td>light<tr><th>Colour<td>green</table>")
    calls.accept("td", 0)
    calls.accept("td", 1, how="records")
    calls.accept("th", 0)
    assert only(calls) == [{"value": "light", "label": "Weight"}, {"value": "green", "label": "Colour"}]


@pytest.mark.parametrize("key", ['<span style="display:none">{}</span>', '<span class="sortkey">{}</span>'])
def test_a_sort_key_in_any_row_is_no_part_of_a_value(calls, key):
    calls.open(f"<table><tr><th>Lake<th>Depth<tr><td>Ness<td>230<tr><td>Tay<td>{key.format('!B')}150</table>")
    for at in (0, 2, 1):
        calls.accept("td", at)
    calls.accept("td", 3, how="reject", names=["rows"])
    assert rows(calls) == [["Ness", "230"]]
    calls.teach("rows", "add", "td", 3)
    assert rows(calls) == [["Ness", "230"], ["Tay", "150"]]


CARDS = "".join(f"<div class=card><h3><a href={at}>Tea {at}</a></h3><p class=price>£{at}</p></div>" for at in (1, 2, 3))
FLAT = "".join(f"<h3>Tea {at}</h3><p class=price>£{at}</p>" for at in (1, 2, 3))


@pytest.mark.parametrize(
    ("html", "items", "selector", "first"),
    [
        (CARDS, "a[*]", ".price", ["Tea 1", "£1"]),
        (FLAT, "h3[*]", ".price", ["Tea 1", "£1"]),
        (FLAT, "p[*]", "h3", ["£1", "Tea 1"]),
    ],
)
def test_records_widen_to_a_click_beside_them(calls, html, items, selector, first):
    calls.open(f"<h1>Teas</h1><main>{html}<nav>Next</nav></main>")
    calls.show(text=f"EXTRACTION_RULES {{ teas = {items} ( first = .txt ); }}")
    calls.accept(selector, 1)
    assert rows(calls) == [[text.replace("1", at) for text in first] for at in "123"]
    assert [calls("pick", node=calls.node(outside))["within"] for outside in ("h1", "nav")] == [None, None]


def test_records_without_an_element_can_have_a_list(calls):
    calls.open("<main><h3>Oak</h3><p>tall</p><p>old</p><h3>Elm</h3><p>rare</p></main>")
    for selector, at in (("h3", 0), ("h3", 1), ("p", 0), ("p", 1)):
        calls.accept(selector, at)
    assert rows(calls) == [["Oak", ["tall", "old"]], ["Elm", ["rare"]]]


def test_a_value_that_is_linked_in_some_records_only(calls):
    calls.open("<ul><li><b>Ann</b><p><a>Queen</a></p><li><b>Bo</b><p>Guard</p><li><b>Cy</b><p><a>King</a></p></ul>")
    for selector, at in (("b", 0), ("b", 1), ("a", 0)):
        calls.accept(selector, at)
    assert rows(calls) == [["Ann", "Queen"], ["Bo", "Guard"], ["Cy", "King"]]


def test_a_list_keeps_to_its_heading_and_has_whole_items(calls):
    calls.open("""<h1>Soup</h1><h2>Why</h2><ul class=plain><li>Quick<li>Cheap</ul>
      <h2>You need</h2><ul class=plain><li><b>Salt</b><li><b>Leek</b><li>2 <b>eggs</b><li>Water</ul>""")
    calls.accept("b", 0)
    calls.accept("b", 1)
    assert only(calls) == ["Salt", "Leek", "2 eggs", "Water"]


def test_a_list_of_links_ends_before_a_link_of_another_sort(calls):
    calls.open("""<div>By: <a href=/name/1>Ann</a>, <a href=/name/2>Bo</a>, <a href=credits>2 more</a></div>
      <div>With: <a href=/name/3>Cy</a>, <a href=/name/4>Di</a></div>""")
    calls.accept("a", 0)
    calls.accept("a", 1)
    assert calls.result == {"authors": ["Ann", "Bo"]}


def test_a_list_can_have_items_of_two_sorts(calls):
    calls.open("<ol><h4 class=part>Dough</h4><li class=step>Mix<li class=step>Rest</li><h4 class=part>Top</h4></ol>")
    calls.accept("li", 0)
    calls.accept("li", 1, how="list")
    calls.accept("h4", 1, how="add")
    assert only(calls) == ["Dough", "Mix", "Rest", "Top"]


def test_a_rejection_takes_one_item_from_the_middle_and_adds_none(calls):
    calls.open("<ul><li>Oak<li>Elm<li>See also<li>Ash</ul><ul><li>Cod<li>Eel</ul>")
    calls.show(text="EXTRACTION_RULES { trees = ul.li[*].txt; }")
    calls.teach("trees", "reject", "li", 2)
    assert only(calls) == ["Oak", "Elm", "Ash"]


def test_a_sample_that_was_not_clicked_counts(calls):
    other = calls.open("<div class=cost><b class=regular>£5</b></div>")
    calls.open("<div class=cost><b id=price>£3</b></div>")
    calls.accept("b", name="price")
    calls.show(page=other["id"])
    assert calls.result == {"price": "£5"}


def test_a_mention_stands_for_the_value_unless_the_person_insists(calls):
    page = "<h1>{0}</h1><div><p>Hello</p><p>{1} <b>{0}</b> today.</p><p><b>Note</b></p></div>".format
    calls.open(page("Leek soup", "Try this"))
    assert "taken from there" in calls.accept("b", name="dish")["note"]
    assert "h1" in calls.text
    calls.teach("dish", "instead", "b")
    assert "h1" not in calls.text
    assert calls.result == {"dish": "Leek soup"}


def test_a_value_that_is_marked_up_further_fills_its_gap(calls):
    item = "<li class=tea><h2>{}</h2><p class=price>{}</p><p><i>{}</i></p></li>".format
    calls.open(
        item("Assam", "$4", "black") + item("Mate", "$5", "herb") + item("Puer", "<s>$9</s><ins>$7</ins>", "dark")
    )
    calls.accept("h2", 0)
    calls.accept("h2", 1)
    calls.show(text=calls.text.replace(".txt", '.txt # price: str = .css(".price").pcdata.txt'))
    calls.accept("ins", names=["teas", "price"])
    assert rows(calls) == [["Assam", "$4"], ["Mate", "$5"], ["Puer", "$7"]]


@pytest.mark.parametrize("cell", ["<th>{}", "<td><span><strong>{}</strong></span>"])
def test_the_header_under_a_tables_title_names_the_columns_and_is_no_record(calls, cell):
    header = cell.format("Name") + cell.format("Posts")
    calls.open(f"<table><tr><td colspan=2>Members<tr>{header}<tr><td>Ann<td>4<tr><td>Bo<td>7<tr><td>Cy<td>0</table>")
    for at in (-6, -4, -5):
        calls.accept("td", at)
    assert only(calls) == [{"name": "Ann", "posts": "4"}, {"name": "Bo", "posts": "7"}, {"name": "Cy", "posts": "0"}]


def test_a_list_in_a_record_can_begin_where_it_has_one_item(calls):
    post = "<div class=post><h2>{0}</h2><span><a href=/by/{0}>about</a></span><div class=tags>{1}</div></div>".format
    tags = [["a"], ["b", "c"], ["d", "e", "f"], ["g", "h"]]
    links = ("".join(f"<a class=tag href=/tag/{tag}>{tag}</a> " for tag in own) for own in tags)
    calls.open("".join(map(post, ("Oak", "Elm", "Ash", "Yew"), links)))
    for selector, at in (("h2", 0), ("h2", 1), (".tag", 0), (".tag", 2)):
        calls.accept(selector, at)
    assert [row[1] for row in rows(calls)] == tags


def test_tables_around_a_list_of_tables_are_no_records(calls):
    post = "<table><tr><td><a class=title href=x>{}</a> <i>today</i><tr><td>Text</table><br>".format
    calls.open("<table><tr><td>" * 8 + "".join(map(post, ("Oak", "Elm", "Ash"))))
    calls.accept(".title", 0)
    calls.accept(".title", 1)
    assert rows(calls) == [["Oak"], ["Elm"], ["Ash"]]


def test_a_list_on_pages_of_two_layouts_takes_in_nothing_else(calls):
    page = "<main><p>Hello</p><div><p class={0}>Mix</p><p class={0}>Bake</p><p class=tip>Bye</p></div></main>".format
    first = calls.open(page("step"))
    calls.accept(".step", 0)
    calls.accept(".step", 1)
    calls.open(page("direction"))
    calls.accept(".direction", 0)
    assert only(calls) == ["Mix", "Bake"]
    calls.show(page=first["id"])
    assert only(calls) == ["Mix", "Bake"]


@pytest.mark.parametrize(
    ("other", "own", "result"),
    [
        (["3 kg net", "9 cm wide"], ["2 kg net", "7 cm wide"], ["2 kg net", "7 cm wide"]),
        (["3 large eggs", "1 cup of milk"], ["2 kg leeks", "1 tsp salt"], [["2 kg leeks", "1 tsp salt"]]),
        (["Green tea", "Dark coffee"], ["Green tea", "Dark coffee"], [["Green tea", "Dark coffee"]]),
    ],
)
def test_items_that_have_their_own_wording_in_every_sample_are_different_fields(calls, other, own, result):
    for texts in (other, own):
        calls.open("<ul class=about>" + "".join(f"<li>{text}" for text in texts) + "</ul>")
    calls.accept("li", 0)
    calls.accept("li", 1)
    assert list(calls.result.values()) == result


def test_named_sections_that_every_sample_has_are_no_records(calls):
    box = "<div id={0}><h3>{0}</h3><p class=tel>{1}</p></div>".format
    for numbers in (("555 0100", "555 0101"), ("555 0102", "555 0103")):
        calls.open("".join(map(box, ("office", "shop"), numbers)))
    calls.accept(".tel", 0)
    calls.accept(".tel", 1)
    assert only(calls) == ["555 0102", "555 0103"]


def test_a_month_and_a_year_in_one_element_are_no_list(calls):
    calls.open("<p class=date>May<br>2024</p>")
    month = calls.node(".date") + 1
    calls.edit("add", node=month, name="month", take="text")
    assert not any(each["default"] for each in calls("pick", node=month + 2, selected=["month"])["teachings"])


def test_a_field_can_use_a_part_of_its_value_instead(calls):
    calls.open("<h1><small>How to make</small> <span>Leek soup</span></h1>")
    calls.accept("h1", name="dish")
    calls.accept("span", how="instead", names=["dish"])
    assert calls.result == {"dish": "Leek soup"}


LONG = '<a title="The long way round">The long w...</a>'


def test_whole_texts_need_not_have_the_attribute_of_the_shortened_ones(calls):
    calls.open("".join(f"<div class=book><h3>{title}</h3><p>£4</p></div>" for title in (LONG, LONG, "<a>Home</a>")))
    calls.accept("a", 0)
    calls.accept("a", 1)
    assert rows(calls) == [["The long way round"], ["The long way round"], ["Home"]]


def test_a_whole_text_fills_the_gap_of_a_shortened_one(calls):
    first = calls.open(f"<h1>{LONG}</h1>")
    calls.accept("a")
    calls.open("<h1>Home</h1>")
    calls.accept("h1")
    assert calls.result == {"title": "Home"}
    calls.show(page=first["id"])
    assert calls.result == {"title": "The long way round"}


def test_a_place_is_not_given_up_for_one_that_differs_in_another_sample(calls):
    page = "<h2 class=title>{}</h2><div><div><span>Club</span><span>{}</span></div></div>".format
    other = calls.open(page("Early years", "Leeds"))
    calls.open(page("Luton", "Luton"))
    calls.accept("span", 1, name="side")
    calls.show(page=other["id"])
    assert calls.result == {"side": "Leeds"}


def test_a_click_on_a_link_in_a_second_paragraph_means_the_paragraph(calls):
    calls.open(
        "<div class=story><p>It was late.</p><p>We went to <a href=x>Leeds</a> by train.</p><p>The end.</p></div>"
    )
    calls.accept("p", 0)
    calls.accept("a")
    assert only(calls) == ["It was late.", "We went to Leeds by train.", "The end."]


def test_a_further_class_of_an_item_does_not_set_it_apart(calls):
    calls.open('<ul><li class=part>Oil<li class="part ruled">Leek <i>sliced</i><li class="part ruled">Salt</ul>')
    calls.accept("li", 0)
    calls.accept("li", 1)
    assert only(calls) == ["Oil", "Leek sliced", "Salt"]


def test_groups_of_one_item_are_not_taken_for_the_items(calls):
    calls.open("<div class=parts><ul><li>Oil</ul><ul><li>Leek</ul><ul><li>Salt<li>Rice</ul></div>")
    calls.accept("li", 0)
    calls.accept("li", 1, how="list")
    assert only(calls) == ["Oil", "Leek", "Salt", "Rice"]


def test_a_rejected_sub_heading_takes_the_others_with_it(calls):
    calls.open("<ul class=parts><li><h3>Dough</h3><li>Flour<li>Milk<li>Egg<li><h3>Top</h3><li>Jam<li>Nuts</ul>")
    calls.show(text='EXTRACTION_RULES { parts = css(".parts li")[*].txt; }')
    calls.teach("parts", "add", "li", 1)
    calls.teach("parts", "reject", "h3")
    assert only(calls) == ["Flour", "Milk", "Egg", "Jam", "Nuts"]


def test_an_item_of_an_inner_list_takes_the_place_of_its_group(calls):
    group = "<li>{}<ul><li>{}<li>{}</ul>".format
    calls.open(
        f"<ul class=parts><li>Oil<li>Leek{group('Spice', 'Mace', 'Dill')}<li>Egg{group('Top', 'Jam', 'Nuts')}</ul>"
    )
    calls.accept("li", 0)
    calls.accept("li", 1)
    calls.accept("li li", 0, how="add", names=list(calls.result))
    assert only(calls) == ["Oil", "Leek", "Mace", "Dill", "Egg", "Jam", "Nuts"]


def shelf(title, names):
    cards = "".join(f"<div class=card><b class=name>{name}</b> <i>£4</i></div>" for name in names)
    return f"<div class=shelf>{title}<div class=frame><div class=track>{cards}</div></div></div>"


@pytest.mark.parametrize(
    ("titles", "left"),
    [(["<h2>Seen</h2>", "<h2>New</h2>"], ["Cod", "Eel", "Ray"]), (["", ""], ["Oak", "Ash", "Cod", "Eel", "Ray"])],
)
def test_a_rejection_gives_up_another_box_but_no_row_of_a_grid(calls, titles, left):
    calls.open("".join(map(shelf, titles, (["Oak", "Elm", "Ash"], ["Cod", "Eel", "Ray"]))))
    calls.accept(".name", 3)
    calls.accept(".name", 4)
    calls.show(text=re.sub(r"= css.*\[\*\]", '= css(".card")[*]', calls.text))
    calls.accept(".name", 1, how="reject", names=list(calls.result))
    assert rows(calls) == [[name] for name in left]


def test_a_record_is_not_one_of_the_rows_that_it_is_made_of(calls):
    post = (
        "<div class=post><div class=line><b class=by>{}</b> <i>today</i></div><div class=line><b>a</b> <i>b</i></div>"
    )
    calls.open("".join(post.format(name) + f"<p>{name}</p></div>" for name in ("Ann", "Bo", "Cy", "Di")))
    for selector, at in ((".by", 0), (".by", 1), ("p", 0)):
        calls.accept(selector, at)
    assert rows(calls) == [[name, name] for name in ("Ann", "Bo", "Cy", "Di")]


def test_a_list_grows_from_the_place_that_a_mention_stands_for(calls):
    page = "<div class=cooks>{}</div><div><p>We have heard that <a>{}</a> is back in town.</p></div>".format
    calls.open(page("<a class=cook>Ann Lee</a>", "Ann Lee"))
    calls.accept("p a", name="cook")
    calls.open(page("<a class=cook>Bo Wu</a> <a class=cook>Cy Orr</a>", "Di Fox"))
    calls.accept(".cook", 1)
    assert only(calls) == ["Bo Wu", "Cy Orr"]
