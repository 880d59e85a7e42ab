"""The two engines: each against the standard's tests, and each against the other."""

import subprocess
import sys
import tracemalloc

import pytest
from hypothesis import given

import w4f
from benchmarks import conformance
from tests.properties.dice import examples, rolled
from tests.properties.pages import Pages
from tests.support import ENGINES, ROOT, rules, shared, w4fc
from w4f.compiler.engines import loader
from w4f.runtime.engines import MAX_DEPTH, Engine
from w4f.runtime.extract.flow import Order
from w4f.runtime.opening import Opener
from w4f.runtime.options import Options

on_each = pytest.mark.parametrize("name", ENGINES)
ODD_NAMES = """<p @click="go()" :x=1 {{y}}=2 a"b=3>t<o:p>w</o:p></p>"""
SVG = '<svg viewbox="0 1" xml:lang=de><clippath id=c /><use xlink:href="#c"/><title>a<b>b</b></title></svg>'
CONTROLS = '<p title="\x02\x0c">a\x01b\uffff\U0010fffd<!--\x03--x--></p>'


def value(name, rule, page):
    return rules(f"x = {rule};", name).extract(page)[0]


@on_each
def test_an_engine_has_the_whole_protocol(name):
    dom = loader(name)()
    assert [each for each in vars(Engine) if not each.startswith("_") and not hasattr(dom, each)] == []
    assert dom.tag(None).startswith("#")


def test_looking_at_the_texts_of_a_large_numbered_page_keeps_no_memory():
    page = Opener(loader("turbohtml")(), Options()).open(b"<p>a text that is long enough<br>another" * 70_000)
    page.once(Order)
    tracemalloc.start()
    try:
        assert sum(1 for _ in page.dom.texts(page.top)) == 140_000
        kept = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert kept < 100_000


@on_each
@pytest.mark.parametrize(
    ("rule", "page", "expected"),
    [
        ("p ( .txt # .raw # .getAttr(title) )", CONTROLS, [*["a\x01b\uffff\U0010fffd"] * 2, "\x02\x0c"]),
        ("p.src", CONTROLS, CONTROLS.replace("<!--\x03--x-->", "")),
        (r"""css('[title^="\2"]').getAttr(title)""", CONTROLS, "\x02\x0c"),
        ("""xpath('//p[contains(., "\x01")]/text()').raw""", CONTROLS, "a\x01b\uffff\U0010fffd"),
        ("""xpath('//p[contains(., "\x04")]').raw""", CONTROLS, None),
        ('p ( .xpath("string-length()").txt # .xpath("@title").raw )', CONTROLS, ["5", "\x02\x0c"]),
        ('xpath("string(//p)").raw', "<p>\ud800", "\ud800"),
        ('css(".b").txt', '<p class="a\x0cb">t', "t"),
        ('p ( .getAttr("@click") # .getAttr(":x") # .getAttr("{{y}}") )', ODD_NAMES, ["go()", "1", "2"]),
        (r'css("[\@click][\:x][\{\{y\}\}] > o\:p").txt', ODD_NAMES, "w"),
        ("""xpath('//@*[name() = "@click" or name(.) = "{{y}}"]')[*].txt""", ODD_NAMES, ["go()", "2"]),
        ('p.xpath("name(@*[4])").txt', ODD_NAMES, 'a"b'),
        ('p.tag("o:p").src', ODD_NAMES, "<o:p>w</o:p>"),
        ("p.src", ODD_NAMES, '<p @click="go()" :x="1" {{y}}="2" a"b="3">t<o:p>w</o:p></p>'),
        ('svg ( .getAttr(viewBox) # .use.getAttr("xlink:href") # .clipPath.getAttr(id) )', SVG, ["0 1", "#c", "c"]),
        (r'html ( .css("CLIPPATH").getAttr(id) # .css("[xlink\:href]").numberOf(*) )', SVG, ["c", "0"]),
        (
            'svg ( .xpath("clipPath/@id").txt # .xpath("clippath").txt # .xpath("@xml:lang").txt )',
            SVG,
            ["c", None, "de"],
        ),
        ("svg.clippath.src", SVG, '<clipPath id="c"></clipPath>'),
        ('html ( .css(".Price").txt # .css("#Top").txt )', "<p class=price id=top>5", ["5", "5"]),
        ('html ( .css(".Price").txt # .css("#Top").txt )', "<!doctype html><p class=price id=top>5", [None, None]),
        (
            'html ( .css("[type=text]").src # .css("[id=a]").src )',
            "<br type=TEXT id=A>",
            ['<br type="TEXT" id="A">', None],
        ),
        ('css(":checked")[*].getAttr(id)', "<input id=a type=RADIO checked><input id=b checked>", ["a"]),
        ('html ( .xpath("body/p").txt # html.xpath("count(..)").txt )', "<p>a", ["a", "1"]),
        ('xpath("html/body/p").txt', "<p>a", "a"),
        ("pre.src", "<pre>\n\n&lt;&nbsp;<br></pre>", "<pre>\n\n&lt;&nbsp;<br></pre>"),
        ("script.src", "<script>a<b&&c</script>", "<script>a<b&&c</script>"),
        ("table.tr[*].txt", "<table><template><tr><td>a<template></template></template><tr><td>b</table>", ["b"]),
        ("html.body.txt", "<body><template><textarea></template>a</textarea></template>b<template>c", "b"),
        ("option.b.txt", "<select><option><b>a</b></select>", "a"),
        ("html.body.*[*].txt", "<p>a<dialog>b</dialog><p>c<search>d</search>", ["a", "b", "c", "d"]),
        ("p.txt", "<p>&#" + "9" * 5000 + ";&#" + "0" * 5000 + "65;", "\ufffdA"),
    ],
    ids=lambda each: ascii(each)[:40],
)
def test_what_parsers_and_xml_libraries_stumble_over(name, rule, page, expected):
    assert value(name, rule, page) == expected


@on_each
def test_both_refuse_a_page_at_the_same_depth(name):
    wrapper = rules('x = html->i.txt; y = html.txt; z = xpath("//i").src; src = html.src;', name)
    assert wrapper.extract("<div>" * (MAX_DEPTH - 3) + "<i>end")[:3] == ["end", "end", "<i>end</i>"]
    for levels in (MAX_DEPTH - 2, 100_000):
        with pytest.raises(wrapper.ExtractionError, match=f"limit of {MAX_DEPTH} levels"):
            wrapper.extract("<div>" * levels + "<br>")


@on_each
@pytest.mark.parametrize(
    ("data", "transport", "expected"),
    [
        (b"\xef\xbb\xbf<meta charset=koi8-r>\xc3\xa9", "windows-1251", "é"),
        ("\ufeffé".encode("utf-16-be"), None, "é"),
        (b"<meta charset=koi8-r>\xe9", "windows-1251", "й"),
        (b"<meta charset=koi8-r>\xe9", "no such encoding", "И"),
        (b"<!--" + b"-" * 2000 + b"><meta charset=koi8-r>\xe9", None, "И"),
        (b"<meta charset=utf-16>\xc3\xa9", None, "é"),
        (b"<meta charset=latin1>\x80\x81", None, "€\x81"),
        (b"<meta charset=gb2312>\x949\xfc6", None, "😀"),
        (b"<!--" + b"x" * 300_000 + "-->Việt".encode(), None, "Việt"),
        (b'<a href="/a.html"></a>' * 500 + "Цена и доставка товара".encode("cp1251"), None, "Цена и доставка товара"),
        (b"it\x92s", None, "it’s"),
    ],
    ids=lambda each: ascii(each)[-30:],
)
def test_the_order_of_encodings(name, data, transport, expected):
    dom = loader(name)()
    assert dom.raw(dom.parse(data, transport)[1]) == expected


@on_each
def test_the_docs_give_the_true_scores(name):
    folder, dom = shared("corpus/html5lib-tests"), loader(name)()
    trees, encodings = conformance.tree_cases(folder), conformance.encoding_cases(folder)
    row = conformance.row(name, trees, encodings)[0]
    assert row in (ROOT / "docs/engines.md").read_text(encoding="utf-8")
    assert conformance.tree_failures(dom, [trees[0]._replace(data=b"<p>another tree")])


def test_a_wrapper_for_lxml_needs_no_turbohtml(tmp_path):
    (tmp_path / "shop.w4f").write_text('EXTRACTION_RULES { x = css("p").xpath("b").txt; }')
    assert w4fc("compile", "shop.w4f", "-o", ".", "--engine", "lxml", cwd=tmp_path).returncode == 0
    code = "import sys; sys.modules.update(turbohtml=None, w4f=None); import shop; print(shop.extract('<p><b>5'))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).strip() == "['5']"


def test_html5lib_is_left_as_it_was_for_others():
    import html5lib

    assert value("lxml", "select.b.txt", "<select><b>a") == "a"
    assert html5lib.parse("<select><b>a", namespaceHTMLElements=False).find(".//b") is None


@on_each
@pytest.mark.parametrize("selector", ["", "a,", "a >", "a b)", "p::before", ":nth-child(a)", ":new", "[a!=b]", "[a=]"])
def test_a_wrong_selector_is_refused(name, selector):
    with pytest.raises(w4f.SpecError, match="selector"):
        rules(f'x = css("{selector}").txt;', name)


def selector(dice, depth=2):
    def compound():
        tests = [".a", ".B", "[class]", '[class~="b"]', '[href$="1"]', "[class='A' i]", ":root", ":link"]
        tests += [f":{end}-{kind}" for end in ("first", "last", "only") for kind in ("child", "of-type")]
        test = dice.pick(["", *["simple"] * 2, "nth", *["nested"] * depth])
        if test == "nth":
            which = dice.pick(["child", "last-child", "of-type", "last-of-type"])
            series = dice.pick(["2", "odd", "even", "2n + 1", "-n+2", "n+2", "3n-1", "0", "-2n+3"])
            test = f":nth-{which}({series}{' of .a, b' * (which.endswith('child') and dice.chance(20))})"
        elif test == "nested":
            test = dice.pick([":not(", ":is(", ":where(", ":has(", ":has(> ", ":has(+ ", ":has(~ "])
            test += selector(dice, 0 if "has" in test else depth - 1) + ")"
        return dice.pick(["*", "*", "*", "div", "b", "td", "LI"]) + (dice.pick(tests) if test == "simple" else test)

    return compound() + "".join(dice.several(0, 2, lambda: dice.pick([" ", ">", " + ", "~", ", "]) + compound()))


def search(dice):
    pages = Pages(dice)
    return pages.markup(pages.document()), dice.several(4, 4, lambda: selector(dice))


def check_search(markup, selectors):
    results = []
    for dom in (loader(name)() for name in ENGINES):
        top = dom.parse(markup, None)[0]
        numbers = {node: at for at, node in enumerate(dom.descendants(top, None))}
        starts = [top, *dom.descendants(top, "div")]
        results.append({each: [[numbers[e] for e in dom.select(at, each)] for at in starts] for each in selectors})
    assert results[0] == results[1]


@examples(100)
@given(rolled(search))
def test_selectors_agree(sample):
    check_search(*sample)


# Left out are the tags of the deviations that docs/engines.md lists.
_SOUP = """
    a b i nobr font p div li ul dd dt table tr td th tbody caption colgroup option optgroup hr input button form svg
    math mi annotation-xml foreignObject desc title template pre textarea style head body br h1 h2 ruby rt rb
    dialog main summary span image xmp meta
"""


def soup(dice):
    tags = dice.several(3, 8, lambda: dice.pick(_SOUP.split()))
    pieces = ["<{}>"] * 6 + ["</{}>"] * 3 + ["<{}/>", "<{} type=hidden>", "<{} encoding=text/html>"]
    pieces += ["<{} A = '&amp;' a=2 b/ =c>", "<{} d", "<!--", "-->", "-", ">", "&#65", "&notit;"]
    pieces += ["x", " ", "\n", "<!--c-->", "<![CDATA[a]]>"]
    return "".join(dice.several(2, 30, lambda: dice.pick(pieces).format(dice.pick(tags))))


@examples(300)
@given(rolled(soup))
def test_tag_soup_gives_one_tree(markup):
    first, second = (dom.source(dom.parse(markup, None)[0]) for dom in (loader(name)() for name in ENGINES))
    assert first == second
