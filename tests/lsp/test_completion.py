import pytest

from w4f.hel import vocabulary

ABOVE = 'RETRIEVAL_RULES { find(term) -> Product { URL: "https://a.example/$term$"; } }\n'
BELOW = "EXTRACTION_RULES Product {\n  title = h1.txt;\n}\n"
PAGE = r"""<nav class="menu"><b>Home</b> page</nav>
<article id="1st" class="tea md:w-1/2 a&quot;b\n"><h2 class="name">Sencha</h2>
  <dl><dt>Net "weight":<dd>100 g<dt>Alone</dl><span>Origin</span><span>Japan</span></article>
<table class="prices"><tr><th>Size<th>Price (£)<tr><td>S<td>4</table>
<table><tr><th>Day<th>Hours<tr><td>Mon<td>9</table>"""


def in_rules(typed):
    return f"{ABOVE}EXTRACTION_RULES {{\n  first = p.txt;\n  {typed}\n}}\n{BELOW}"


@pytest.mark.parametrize(
    ("text", "offered", "not_offered"),
    [
        (in_rules("a = h1.‸"), [*vocabulary.STEPS, *vocabulary.VALUES, "td"], ["match", "int"]),
        (in_rules("a = h1.get‸Attr(id);"), ["getAttr"], ["match"]),
        (in_rules("a = h1..‸"), ["css", "td", "pcdata"], ["txt", "after"]),
        (in_rules("a = h1->‸"), ["css", "td"], ["txt"]),
        (in_rules("a = h1.next(‸"), ["css", "td"], ["txt"]),
        (in_rules("a = h1.txt, ‸"), [*vocabulary.OPERATORS, "html"], ["txt", "td"]),
        (in_rules("a = h1.txt, ma‸;"), ["match"], ["td"]),
        (in_rules("a = ‸"), ["css", "after", "jsonld", "json", "call", "PATTERN", "h1"], ["txt", "cell", "match"]),
        (in_rules("a = ( p.txt | ‸"), ["css", "h1"], [".txt"]),
        (in_rules("a = li[*] ( b = .txt # c = ‸"), [".txt", ".cell", "match"], ["h1", "css"]),
        (in_rules("a = li{ ‸"), [".txt", "NOT"], ["h1"]),
        (in_rules("a = li{ .b ‸"), ["AND", "OR"], ["WHERE"]),
        (in_rules("a = li[i:*].txt ‸"), ["WHERE"], ["AND"]),
        (in_rules("a = PATTERN li < b, ‸"), ["td"], ["match", "txt"]),
        (in_rules("a: ‸"), [*vocabulary.TYPES, *vocabulary.CONTAINERS], ["txt"]),
        (in_rules("a = li[*] ( b: dict[str, ‸"), ["int"], ["match"]),
        (in_rules("a: int | ‸ = p.txt;"), ["None"], ["str"]),
        (in_rules("a: Link[‸"), ["Page", "Product"], ["int"]),
        (in_rules("a = call ‸"), ["find"], ["h1"]),
        (in_rules("a = call find( ‸"), ["term"], ["h1"]),
        (in_rules("a = call find( term = ‸"), ["h1"], [".txt"]),
        (in_rules('broken = css("\n  a = h1.‸'), ["txt"], []),
        (f"OPTIONS {{ ‸ }}\n{BELOW}", vocabulary.OPTIONS, ["txt"]),
        (f"OPTIONS {{ delay: 1; robots: ‸ }}\n{BELOW}", ["true", "false"], ["auto"]),
        (f"{BELOW}RET‸", vocabulary.SECTIONS, ["txt"]),
        ("‸", vocabulary.SECTIONS, []),
        (f"RETRIEVAL_RULES {{\n  ‸\n}}\n{BELOW}", ["FOLLOW", "LOGIN"], ["URL"]),
        (f"RETRIEVAL_RULES {{\n  get() -> ‸\n}}\n{BELOW}", ["Product"], ["td"]),
        (f"RETRIEVAL_RULES {{\n  FOLLOW ‸ {{\n  }}\n}}\n{BELOW}", ["Product"], []),
        (f"RETRIEVAL_RULES {{\n  get(a: ‸\n}}\n{BELOW}", ["int", "Url"], ["Money"]),
        (f"RETRIEVAL_RULES {{\n  get() {{\n    U‸\n  }}\n}}\n{BELOW}", ["URL", "CLICK"], ["BASIC"]),
        (f"RETRIEVAL_RULES {{\n  FOLLOW Product {{ ‸ }}\n}}\n{BELOW}", ["WAIT"], ["URL"]),
        (f'RETRIEVAL_RULES {{\n  get(q) {{\n    PARAM: "q" = ‸\n  }}\n}}\n{BELOW}', ["q", "env"], []),
        (f"RETRIEVAL_RULES {{ LOGIN {{ CLICK: a ‸ }} }}\n{BELOW}", ["UNTIL END"], []),
        (f"{BELOW}XML_MAPPING {{ ‸", ["Product", "title"], []),
        (f"{BELOW}XML_MAPPING {{ Product.‸ }}", ["title"], ["txt"]),
    ],
)
def test_words_that_fit_the_place(editor, spec, text, offered, not_offered):
    editor.show(spec, text)
    found = editor.completions().keys()
    assert set(offered) - found == set() and set(not_offered) & found == set()


@pytest.mark.parametrize("typed", ["‸", "a‸", "// h1.‸", "a = p.txt; // a, b‸", "a = p.txt, match /a.‸", 'a = "h1.‸";'])
def test_nothing_is_offered_for_a_new_name_or_in_a_comment_or_a_literal(editor, spec, typed):
    editor.show(spec, in_rules(typed))
    assert editor.completions() == {}


def test_a_word_has_its_declared_doc_and_replaces_what_was_typed(editor, spec):
    editor.show(spec, in_rules('a = css("😀").rest‸'))
    item = editor.completions()["restOfLine"]
    assert vocabulary.VALUES["restOfLine"].doc in item["documentation"]["value"]
    assert editor.edited([item["textEdit"]]) == in_rules('a = css("😀").restOfLine')


@pytest.mark.parametrize(
    ("typed", "offered", "not_offered"),
    [
        ('a = css("‸', [".menu", ".name", r"#\31 st", "article"], ["video"]),
        ('a = css(".‸").txt;', [".menu", ".tea"], ["article"]),
        ('a = css("nav, article.‸', [".tea"], [".menu", ".name"]),
        ('a = css("article > .na‸', [".name"], [".tea"]),
        ('a = css("a[href=‸', [], [".name"]),
        ('a: list[T] = article[*] ( b: int = .txt # c: int = .css("‸', [".name"], [".menu"]),
        ('a = after("‸', ['Net "weight"', "Origin", "Home"], ["Alone"]),
        ('a = article.after("‸', ["Origin"], ["Home"]),
        ('a = css(".prices").tr[*] ( .cell("‸', ["Size", "Price (£)"], ["Day"]),
        ('a = tr{ .cell("‸', ["Size"], []),
        ('a = css(".nothing").cell("‸', ["Size", "Day"], []),
    ],
)
def test_what_the_pages_have_at_that_place(editor, spec, save, typed, offered, not_offered):
    save("a.html", PAGE)
    save("Product/a.html", '<video class="other"></video>')
    editor.show(spec, in_rules(typed))
    found = editor.completions().keys()
    assert set(offered) - found == set() and set(not_offered) & found == set()


@pytest.mark.parametrize(
    ("typed", "labels", "value"),
    [
        ('a = css("article.‸").h2.txt;', [r".md\:w-1\/2", r".a\"b\\n"], "Sencha"),
        (r"a = css('.md\:w‸').h2.txt;", [r".md\:w-1\/2"], "Sencha"),
        ('a = css("#‸").h2.txt;', [r"#\31 st"], "Sencha"),
        ('a = after("Net w‸").txt;', ['Net "weight"'], "100 g"),
        ('a = table.tr[1].cell("Pr‸").txt;', ["Price (£)"], "4"),
    ],
)
def test_what_is_inserted_is_escaped_so_that_it_finds_its_value(editor, spec, save, typed, labels, value):
    save("a.html", PAGE)
    for label in labels:
        editor.show(spec, in_rules(typed))
        assert editor.show(spec, editor.edited([editor.completions()[label]["textEdit"]])) == []
        assert editor.hints()["a"] == f'"{value}"'
