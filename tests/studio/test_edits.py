"""A click changes what it must of the text, and nothing else."""

import json
import re

import pytest

from tests.studio.drivers import Refused

PAGE = """<h1>Shelf</h1><p class="note">Open // daily</p>
<form id="find" action="http://127.0.0.1/"><input name="q"></form>
<ul><li class="book"><b>Alder</b><u>1</u><i>x</i></li><li class="book"><b>Birch</b><u>2</u><i>y</i></li>
<li class="book ad"><b>Buy</b><u>3</u><i>z</i></li></ul>"""
SPEC = """// one 🌿

// two
extraction_rules {  // three
  title   =   h1.txt;  // four
  note = css("p:not([a='//'])")  // five
      .txt, match /[^//]+/;
  books = li[i:*] (  // six
      name = .b.txt  // seven
    // eight
    # count: int = .u.txt  // nine
  ) WHERE li[i].b.txt != "//";  // ten
  // eleven
}
"""


def comments(text):
    return re.findall(r"// (\w+)", text)


@pytest.fixture
def calls(calls):
    calls.open(PAGE)
    calls.show(text=SPEC)
    return calls


@pytest.mark.parametrize(
    ("given", "old", "new"),
    [
        ({"names": ["title"], "to": "main heading"}, "title   =", "main_heading   ="),
        ({"names": ["title"], "required": True}, "title   =", "title: str   ="),
        ({"names": ["title"], "match": "a/b"}, "h1.txt;", r"h1.txt, match /a\/b/;"),
        ({"names": ["title"], "take": "source"}, "title   =   h1.txt", "title: str | None   =   h1.src"),
        ({"names": ["books"], "required": True}, "books =", "books: list[Books]+ ="),
        ({"names": ["books", "count"], "required": False}, "count: int", "count: int | None"),
        ({"names": ["books", "count"], "type": "Decimal", "detail": "de"}, "count: int", 'count: Decimal("de")'),
        ({"names": ["books", "count"], "type": "Money"}, "count: int", "count: Money"),
        ({"names": ["books", "count"], "type": "timedelta", "detail": "%M"}, "count: int", 'count: timedelta("%M")'),
    ],
)
def test_a_setting_changes_only_its_own_place(calls, given, old, new):
    calls.edit("set", **given)
    assert calls.text == SPEC.replace(old, new)


def test_a_dictionary_is_shown_and_can_be_required(calls):
    text = "EXTRACTION_RULES { prices: dict[str, Money] = li[0-1] ( .b.txt # .u.txt ); }"
    assert '{\\"Alder\\": {\\"amount\\": 1, ' in json.dumps(calls.show(text=text))
    calls.edit("set", names=["prices"], required=True)
    assert calls.text == text.replace("Money]", "Money]+")


@pytest.mark.parametrize(
    "act",
    [
        lambda calls: calls.add("more", "h1"),
        lambda calls: calls.edit("remove", names=["title"]),
        lambda calls: calls.edit("remove", names=["note"]),
        lambda calls: calls.edit("remove", names=["books"]),
        lambda calls: calls.edit("remove", names=["books", "name"]),
        lambda calls: calls.edit("remove", names=["books", "count"]),
        lambda calls: calls.edit("set", names=["note"], match=""),
        lambda calls: calls.teach("note", "instead", "h1"),
        lambda calls: calls.teach("books", "reject", ".ad"),
        lambda calls: calls.edit("form", node=calls.node("input")),
        lambda calls: calls.edit("pattern", node=calls.node("li"), roles={}),
        lambda calls: calls.edit("rename-kind", to="Shelf"),
    ],
)
def test_every_comment_is_kept(calls, act):
    assert not act(calls)["outline"]["broken"]
    assert calls.text != SPEC
    assert comments(calls.text) == comments(SPEC)


def test_a_branch_goes_after_the_comment_of_the_last(calls):
    calls.teach("books", "reject", ".ad")
    calls.add("mark", "i")
    assert "    # count: int = .u.txt  // nine\n    # mark: str  = .i.txt\n  );  // ten" in calls.text
    assert [each["mark"] for each in calls.result["books"]] == ["x", "y"]


def test_removing_every_field_leaves_the_rest_and_a_spec_to_go_on_with(calls):
    calls.show(text="OPTIONS { delay: 2; }\n" + SPEC)
    calls.edit("browser")
    for names in (["title"], ["note"], ["books", "name"], ["books", "count"]):
        calls.edit("remove", names=names)
    calls.add("title", "h1")
    assert comments(calls.text) == comments(SPEC)
    assert calls.text.startswith("OPTIONS { delay: 2; browser: true; }")
    assert calls.result == {"title": "Shelf"}


def test_a_spec_on_one_line(calls):
    calls.show(text="EXTRACTION_RULES { books = li[*] ( name = .b.txt ); }")
    calls.add("mark", "i")
    calls.add("title", "h1")
    assert calls.result["title"] == "Shelf"
    assert calls.result["books"][1] == {"name": "Birch", "mark": "y"}


def test_renaming_reaches_all_that_uses_the_name(calls):
    text = """RETRIEVAL_RULES { go() -> Page { URL: "http://127.0.0.1/"; } }
EXTRACTION_RULES { books: list[Book] = li[*] ( name = .b.txt ); next: Link[Page] | None = a.click(); }
XML_MAPPING { Page.books = .Books*.Book(.Name); }"""
    calls.show(text=text)
    calls.edit("rename-kind", to="Shelf")
    calls.edit("set", names=["books"], to="entries")
    renamed = text.replace("Page", "Shelf").replace("books", "entries").replace("[Book]", "[Entry]")
    assert calls.text == renamed.replace("EXTRACTION_RULES", "EXTRACTION_RULES Shelf")


def test_an_edit_that_would_break_the_spec_is_refused(calls):
    with pytest.raises(Refused, match="would break the spec"):
        calls.edit("set", names=["title"], match="(")
    calls.show(text=SPEC.replace("h1.txt", "h1.text"))
    with pytest.raises(Refused, match="Mend line 5 of the spec first"):
        calls.add("more", "h1")


def test_a_new_field_may_outgrow_its_xml_template(calls):
    calls.show(text="EXTRACTION_RULES { title = h1.txt; }\nXML_MAPPING { Page = .Page(.Title); }")
    (fault,) = calls.add("note", "p")["outline"]["diagnostics"]
    assert "note: str" in calls.text
    assert calls.text.splitlines()[fault["line"] - 1].startswith("XML_MAPPING")


def test_spans_count_as_the_browser_does(calls):
    start, end = calls.shown["fields"][0]["span"]
    assert SPEC.encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le") == "title   =   h1.txt;"


def test_a_click_on_a_tree_that_the_options_have_replaced_is_refused(calls):
    node = calls.node("p")
    with pytest.raises(Refused, match="tree has just changed"):
        calls("pick", node=node, text="OPTIONS { ignore: h1; }" + SPEC)
