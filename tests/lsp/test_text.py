"""What the server does with a spec's text alone: faults, fixes, definitions, renames, the outline and formatting."""

import pytest

from benchmarks.lsp_client import EVERYTHING, ResponseError
from tests.lsp.editor import CURSOR

SHOP = """RETRIEVAL_RULES {
  find(term, page: int = 1) -> Listing { URL: "https://a.example/$term$"; PARAM: "p" = page; }
  FOLLOW Product { WAIT: h1; }
}
EXTRACTION_RULES Listing {
  teas: list[Tea] = li[*] ( name = .b.txt # link: None | Link[Product] = .a.click() )
                  | p[*] ( name = .i.txt # link: None | Link[Product] = .a.click() );
  best: Tea = h2 ( name = .txt # link: None | Link[Product] = .a.click() );
  more = call find( page = page + 1 ); // find more of Product
}
EXTRACTION_RULES Product { name = h1.txt; title = "Product name"; }
XML_MAPPING { best = .Best ( .Name # .Link ); Product.name = .Product; }
"""


def at(text, place):
    """The text with the cursor where `place` has it."""
    assert place.replace(CURSOR, "") in text
    return text.replace(place.replace(CURSOR, ""), place, 1)


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_faults_and_fixes_are_at_their_utf16_positions(editor, spec, mark, line_end):
    lines = ["EXTRACTION_RULES { 𠮷: Decmal = p.txt;", "  // \u2028 \x0c \x85", '  b = css("😀").img.src;', "}"]
    faults = editor.show(spec, mark + line_end.join(lines))
    assert [(editor.under(each["range"]), each["severity"]) for each in faults] == [("Decmal", 1), (".src", 2)]
    assert faults[0]["message"] == "Decmal is not a type for a string\nhint: did you mean Decimal?"
    actions = editor.ask("codeAction", range=EVERYTHING, context={"diagnostics": []})
    assert [each["title"] for each in actions] == ["Change Decmal to Decimal", "Change .src to .getAttr(src)"]
    mended = editor.edited([edit for each in actions for edit in each["edit"]["changes"][editor.uri]])
    assert mended == editor.text.replace("Decmal", "Decimal").replace(".src", ".getAttr(src)")
    assert len(editor.ask("codeAction", range=faults[1]["range"], context={"diagnostics": []})) == 1
    assert editor.faults(editor.change(mended)) == []


@pytest.mark.parametrize(
    "typed", ["b = h1.", 'b = css("', "b", "b: list[", "b = p.txt,", "b = p[*] ( c = .txt", "b = p.txt"]
)
@pytest.mark.parametrize("rest", ["\n}\nEXTRACTION_RULES B {\n  c: Decmal = p.txt;\n}", "\n  c: Decmal = p.txt;\n}"])
def test_a_half_typed_rule_hides_no_other_fault(editor, spec, typed, rest):
    faults = editor.show(spec, f"EXTRACTION_RULES {{\n  a: intt = p.txt;\n  {typed}{rest}")
    assert len(faults) == 3
    assert {"intt", "Decmal"} < {editor.under(each["range"]) for each in faults}


@pytest.mark.parametrize(
    "text",
    [
        "EXTRACTION_RULES {\n  a: intt = p.txt;\n",
        "EXTRACTION_RULES { a: intt = p.txt; b = h1. }",
        "OPTIONS {\n  delay: 1;\nEXTRACTION_RULES { a: intt = p.txt; }",
        "OPT\n\n// The rules.\nEXTRACTION_RULES { a: intt = p.txt; }",
        "EXTRACTION_RULES { a: intt = p.txt; }\nRETRIEVAL_RULES { LOGIN { URL: ",
    ],
)
def test_nor_does_an_unfinished_section(editor, spec, text):
    faults = editor.show(spec, text)
    assert len(faults) == 2 and "intt" in [editor.under(each["range"]) for each in faults]


@pytest.mark.parametrize(
    ("place", "line", "name"),
    [
        ("Link[Pro‸duct]", 10, "Product"),
        ("-> ‸Listing", 4, "Listing"),
        ("FOLLOW Product‸", 10, "Product"),
        ("call f‸ind", 1, "find"),
        ("= pa‸ge + 1", 1, "page"),
        ("$te‸rm$", 1, "term"),
        ("{ be‸st =", 7, "best"),
        ("Product.na‸me", 10, "name"),
    ],
)
def test_go_to_definition(editor, spec, place, line, name):
    assert editor.show(spec, at(SHOP, place)) == []
    (found,) = editor.at_cursor("definition")
    assert (found["range"]["start"]["line"], editor.under(found["range"])) == (line, name)


def test_references(editor, spec):
    editor.show(spec, at(SHOP, "f‸ind(term"))
    found = editor.at_cursor("references", context={"includeDeclaration": False})
    assert [each["range"]["start"]["line"] for each in found] == [8]


@pytest.mark.parametrize(
    ("place", "uses"),
    [
        ("RULES Pro‸duct", ["FOLLOW Product", "[Product]", "Product {", "Product.name"]),
        ("call f‸ind", ["find("]),
        ("( na‸me = .i", ["( name"]),
        ("{ na‸me = h1", ["{ name", "Product.name"]),
        ("be‸st:", ["best"]),
        ("list[T‸ea]", ["Tea"]),
        ("$te‸rm$", ["term"]),
        ("= pa‸ge + 1", ["page"]),
    ],
)
def test_a_rename_changes_every_use_and_nothing_else(editor, spec, place, uses):
    editor.show(spec, at(SHOP, place))
    old = editor.at_cursor("prepareRename")["placeholder"]
    expected = SHOP
    for use in uses:
        expected = expected.replace(use, use.replace(old, "Größe"))
    assert editor.edited(editor.at_cursor("rename", newName="Größe")["changes"][editor.uri]) == expected


def test_a_parameter_is_renamed_in_the_rules_that_hand_it_on(editor, spec):
    text = """RETRIEVAL_RULES {
      find(te‸rm, shelf = "a") { URL: "https://a.example/$term$/$shelf$/$$term$$"; }
      more(term = "", page: int = 1) -> More { URL: "https://a.example/$page$"; PARAM: "term" = term; }
      apart(term) -> Apart { URL: "https://b.example/$term$"; }
    }
    EXTRACTION_RULES { rest = call more( page = 2 ); }
    EXTRACTION_RULES More { term = h1.txt; }
    EXTRACTION_RULES Apart { title = h1.txt; }"""
    assert editor.show(spec, text) == []
    expected = editor.text
    for use in ("find(term", "a.example/$term$", "more(term", "= term;"):
        expected = expected.replace(use, use.replace("term", "word"))
    assert editor.edited(editor.at_cursor("rename", newName="word")["changes"][editor.uri]) == expected
    for taken in ("shelf", "page"):
        with pytest.raises(ResponseError, match="is taken"):
            editor.at_cursor("rename", newName=taken)


def test_a_kind_without_a_name_is_given_one(editor, spec):
    editor.show(spec, "EXTRACTION_RULES { a: Link[Pa‸ge] = a.click(); }")
    edits = editor.at_cursor("rename", newName="List")["changes"][editor.uri]
    assert editor.edited(edits) == "EXTRACTION_RULES List { a: Link[List] = a.click(); }"


@pytest.mark.parametrize(
    ("text", "new", "said"),
    [
        (at(SHOP, "be‸st:"), "teas", "is taken"),
        (at(SHOP, "be‸st:"), "Listing", "is taken"),  # Its template would be the whole kind's.
        (at(SHOP, "RULES Pro‸duct"), "best", "is taken"),
        (at(SHOP, "RULES Pro‸duct"), "Session", "the wrapper itself uses the name Session"),
        (at(SHOP, "be‸st:"), "a = p.txt; b", "cannot be the name"),
        (at(SHOP, "be‸st:"), "", "cannot be the name"),
        (at(SHOP, "h‸1.txt"), "x", "Only a kind"),
        (at(SHOP, "f‸ind(term").replace("+ 1", "+"), "x", "line 9"),
    ],
)
def test_a_rename_that_would_change_the_meaning_is_refused(editor, spec, text, new, said):
    editor.show(spec, text)
    with pytest.raises(ResponseError, match=said):
        editor.at_cursor("rename", newName=new)


def test_a_kind_takes_its_saved_pages_along(editor, spec, save):
    old = save("product/a.html", "<h1>a").parent
    editor.show(spec, at(SHOP, "RULES Pro‸duct"))
    edit, move = editor.at_cursor("rename", newName="Item")["documentChanges"]
    assert "RULES Item" in editor.edited(edit["edits"])
    assert move == {"kind": "rename", "oldUri": old.as_uri(), "newUri": old.with_name("Item").as_uri()}
    save("Item/b.html", "<h1>b")
    with pytest.raises(ResponseError, match="Item, which exists"):
        editor.at_cursor("rename", newName="Item")


@pytest.mark.parametrize(
    ("place", "said"), [("be‸st:", "w4fc test --update"), ("call f‸ind", "a.source"), ("$te‸rm$", "a.source")]
)
def test_a_rename_says_which_saved_files_have_the_old_name(editor, spec, save, place, said):
    save("a.json", '{"best": null}')
    save("a.source", '{"call": {"rule": "find", "arguments": {"term": "x"}}}')
    editor.show(spec, at(SHOP, place))
    editor.at_cursor("rename", newName="other")
    assert said in editor.wait_for("window/showMessage")["message"]


def test_the_outline(editor, spec):
    def names(symbols):
        return [{each["name"]: names(each["children"])} if "children" in each else each["name"] for each in symbols]

    editor.show(spec, SHOP.replace("h1.txt", "h1."))
    teas, best = {"teas": ["name", "link"] * 2}, {"best": ["name", "link"]}
    kinds = [{"Listing": [teas, best, "more"]}, {"Product": ["title"]}]
    assert names(editor.ask("documentSymbol")) == ["find", "FOLLOW Product", *kinds, "best", "Product.name"]


def test_formatting_keeps_the_mark_and_the_line_ends(editor, spec):
    options = {"tabSize": 8, "insertSpaces": False}
    editor.show(spec, "\ufeffEXTRACTION_RULES{\r\na=p.txt;//😀\r\nlong=b.txt;}")
    formatted = editor.edited(editor.ask("formatting", options=options))
    assert formatted == "\ufeffEXTRACTION_RULES {\r\n  a    = p.txt;  //😀\r\n  long = b.txt;\r\n}\r\n"
    for left_alone in (formatted, "EXTRACTION_RULES{a="):
        editor.show(spec, left_alone)
        assert editor.ask("formatting", options=options) == []


def test_without_the_extra_the_command_says_how_to_install_it(w4fc, monkeypatch):
    monkeypatch.setattr("w4f.cli.lsp.find_spec", lambda name: None)
    done = w4fc("lsp")
    assert done.status == 2 and 'pip install ".[lsp]"' in done.err
