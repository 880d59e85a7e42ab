"""Every shortcut gives what the plain path gives: on random and misnested markup, and on saved pages of real sites."""

import random
import re
import warnings
from dataclasses import FrozenInstanceError
from functools import cache

import pytest
import stringzilla

from tests.support import ENGINES, rules, shared
from w4f.nsl.errors import ExtractionError
from w4f.runtime import opening
from w4f.runtime.engines import MAX_DEPTH, turbo
from w4f.runtime.engines.readable import fold
from w4f.runtime.extract import early_stop, label_search

URL = "https://shop.example/teas/"
FIRST_MATCH_RULES = (
    "a = h1.txt;",
    "a = h1.pcdata.txt; b = title.txt;",
    'a = css(".price").raw; b = css(".price").getAttr(id);',
    'a = css("[class*=price]").lines;',
    'a = css("div > b").raw; b = { css("#x") };',
    'a = css("#x .price").txt | h1.b.txt;',
    'a = css("h1 + div").css("b i").raw; b = div.numberOf(*);',
    'a: Url | None = css("link[rel=canonical]").getAttr(href);',
    'a = css("body.price h1").txt;',
    'a = title.txt; b = css("#x > body").raw;',
    'a = css("[class*=PRICE i]").raw; b = css("b[id=x]").raw;',
    'a = h1.css("[id=x] b").raw; b = css("td.price").txt;',
    "a = b.raw; b = a.numberOf(*);",
    "a = td.raw; b = selectedcontent.raw;",
)
JSONLD_RULE = 'a = jsonld("Tea"), json "name";'
_TAGS = "a b i nobr font div div p h1 h1 span table tr td caption select option form button li svg template"
_RARE_TAGS = "html head body frameset title script textarea noscript selectedcontent foreignObject H1 BODY"
_ATTRIBUTES = (
    "class=price", 'class="big price"', "class='a\"b price'", 'CLASS\n=\n"a<b> PRICE"', "class=a=price", "id=x",
    'class="&#112;rice"', 'class="pr&#x69ce"', 'class="price-box"', 'title="class=price>"', 'id="&#120;"',
)  # fmt: skip
_PIECES = (
    "tea", "4", " ", "é", "price", "<!--c-->", "<!--", "-->", "<", "<img>", "<base href=/other/>",
    "<meta charset=utf-8>", "<meta charset=koi8-r>", "<link rel=canonical href=a>", "<LINK REL=Canonical href=é?é>",
    "<template shadowrootmode=open>", "<select><button><selectedcontent></selectedcontent></button>",
)  # fmt: skip
_STARTS = (
    "<meta charset=utf-8>",
    "<!doctype html><meta charset=utf-8><body>",
    "<!doctype html><meta charset=utf-8>",
    "",
)
_IN_HEAD = (
    "<title>Tea</title>", "<style></style>", "<link rel=canonical href=b>", "</head>", "<html id=x>", "<noscript>",
    '<script type="application/ld+json">{"@type": "Tea", "name": "first"}</script>', "<template shadowrootmode=open>",
)  # fmt: skip
_LABEL_PIECES = (
    "List price", "list  PRICE:", "List\xa0price", "Liſt price", "List\u200b price", "List", " price", ":", "é", "Size",
    "<b>", "</b>", "<h4>", "</h4>", "<h4>Size:</h4>", "<b>List price</b>", "<p>", "<script>", "</script>",
    "Siéze", "Si\xadze", "&#83;ize", "Si</x>ze", "Si<!---->ze", "Listprice", "List\x1f\x85price", "Size：", "Size\xa0:",
    "<i>Price</i>", "<i>SIZE</i>", "<i>LIST\nPRICE:</i>", "<i>Siéze</i>", "<div>", "<div><p>", "</div>", "<table><td>",
)  # fmt: skip


@cache
def wrapper_of(text, engine="turbohtml"):
    return rules(text, engine)._WRAPPER


def piece(dice, depth=0):
    """Mostly whole elements, so that many fronts are settled, and among them tags that have no partner."""
    roll = dice.random()
    if roll < 0.22 or depth > 3:
        return dice.choice(_PIECES[:5] if dice.random() < 0.75 else _PIECES)
    if roll < 0.3:
        return f'<script type="application/ld+json">{{"@type": "Tea", "name": "é{dice.randrange(99)}"}}</script>'
    tag = dice.choice((_TAGS if dice.random() < 0.92 else _RARE_TAGS).split())
    start = f"<{tag} {dice.choice(_ATTRIBUTES)}>" if dice.random() < 0.3 else f"<{tag}>"
    if roll < 0.55:
        return dice.choice([start, f"</{tag}>"])
    return start + "".join(piece(dice, depth + 1) for _ in range(dice.randrange(4))) + f"</{tag}>"


def random_page(dice):
    head = dice.choices(_IN_HEAD, k=dice.choice([0, 0, 4]))
    markup = dice.choice(_STARTS) + "".join(head) + "".join(piece(dice) for _ in range(dice.randrange(4, 25)))
    return markup if dice.random() < 0.3 else markup.encode()


def values(wrapper, open_page):
    """The strings and the typed result, and whether the rules could do without the whole tree."""
    try:
        with warnings.catch_warnings(action="ignore"):
            page = open_page()
            strings = wrapper.strings(page, wrapper.default)
            result = (strings, wrapper.build(page, wrapper.default, strings, "skip"))
    except ExtractionError as error:
        return str(error), False
    return result, not getattr(page, "is_parsed", True)


def stops_early(wrapper, markup, whole=None):
    """`whole` is the page as the plain path parses it, if that has been done already."""
    found, has_stopped = values(wrapper, lambda: wrapper.open(markup, URL))
    assert found == values(wrapper, lambda: whole or wrapper.open_html(markup, URL))[0], markup[:2000]
    return has_stopped


@pytest.fixture
def any_front(monkeypatch):
    monkeypatch.setattr(opening, "SHORTEST_LAZY_PAGE", 0)
    monkeypatch.setattr(early_stop, "LONGEST_FRONT", 0.999)
    monkeypatch.setattr(early_stop, "MARGIN", 0)
    monkeypatch.setattr(early_stop, "_BLOCK_END", re.compile(rb"</[^>]*>"))


@pytest.mark.parametrize(("engine", "pages"), [("turbohtml", 400), ("lxml", 50)])
@pytest.mark.parametrize("rule", [*FIRST_MATCH_RULES, JSONLD_RULE])
def test_a_front_gives_the_values_of_the_whole_page(rule, engine, pages, any_front, monkeypatch):
    dice, wrapper, stopped = random.Random(rule), wrapper_of(rule, engine), 0
    for _ in range(pages):
        monkeypatch.setattr(early_stop, "MARGIN", dice.choice([-20, 0, 0, 15, 60]))
        monkeypatch.setattr(early_stop, "_find", dice.choice([stringzilla.find, None]))
        stopped += stops_early(wrapper, random_page(dice))
    assert stopped >= pages // 50


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("rule", "front", "rest", "expected"),
    [
        ("h1.txt", "<h1>a<!--</h1>--><i></i>", "b", "ab"),
        ("h1.txt", "<table><td><h1>a</h1><i></i>", "</td><h1>b</h1>", "b"),
        ("h1.txt", "<h1></h1><i></i>", "<frameset>", None),
        ("h1.txt", "<div><template shadowrootmode=open><h1>a</h1><i></i>", "</template><h1>b</h1>", "b"),
        ('css("div > h1").txt', "<b><div><h1>a</h1><i></i>", "</b>", None),
        ('css(".price").txt', "<p class=price>a</p><i></i>", "b<BODY class=price>", "a b"),
        ('css(".price").txt', "<p class=price>a</p><i></i>", "b<bOdy class=price>", "a b"),
        ('css(".a_b").txt', "<p>a</p><i></i>", '<p class="a&lowbar;b">b', "b"),
        ("nav.txt", "<p>a</p><i></i>", "<nAV>b", "b"),
        ('h1.css(".x b").txt', "<h1><b>a</b></h1><i></i>", "<HTML class=x>", "a"),
        ('css("b.price").txt', "<p class=price>a</p><i></i>", "<B CLASS=PRICE>b", "b"),
        ('css("[class*=price]").txt', "<p>a</p><i></i>", f"<p class{' ' * 99}=\n{'x=' * 99}price>b", "b"),
        ("frameset.txt", "<title>a</title><style></style>", "", None),
        ('css(".price").txt', "<p>a</p><i></i>", '<p class="&#x70;rice">b', "b"),
        ('css(".price").txt', "<p>a</p><i></i>", "<p class = 'a>\"b price'>b", "b"),
    ],
)
def test_what_comes_late_still_counts(rule, front, rest, expected, engine, any_front):
    assert wrapper_of(f"a = {rule};", engine).extract(front + rest + "<!---->", None, URL) == [expected]


def test_a_late_base_or_charset_still_counts(any_front):
    wrapper = wrapper_of("a: Url = link.getAttr(href); b = h1.txt;")
    front = "<link href=x><h1>é</h1><i></i>"
    assert wrapper.parse(f"{front}<base href=/b/>", None, URL, "raise").a == "https://shop.example/b/x"
    assert wrapper.parse(f"<!--utf-8-->{front}<meta charset=latin1>".encode(), None, URL, "raise").b == "Ã©"


def test_a_large_page_is_parsed_only_as_far_as_its_rules_need():
    wrapper = wrapper_of('a = h1.txt; b = css(".sold-out").txt; c: Url = link.getAttr(href);')
    page = wrapper.open(b"<meta charset=utf-8><link href=x><h1>Tea</h1>" + b"<p>More</p>" * 5000, URL)
    assert wrapper.to_dict(wrapper.typed(page, wrapper.default)) == {"a": "Tea", "b": None, "c": f"{URL}x"}
    assert not page.is_parsed
    assert len(page.front.top.find_all("p")) < 500
    assert len(page.top.find_all("p")) == 5000


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("rule", [JSONLD_RULE, "a = title.txt;"])
@pytest.mark.parametrize("part", ["<head>", "<body class=home>"])
def test_a_front_may_end_in_the_head_or_the_body(part, rule, engine):
    front = '<title>Sencha</title><script type="application/ld+json">{"@type": "Tea", "name": "Sencha"}</script>'
    markup = f"<meta charset=utf-8>{part}{front}{'<style>p {}</style>' * 1000}<p>More"
    assert stops_early(wrapper_of(rule, engine), markup.encode())


@pytest.mark.parametrize(
    ("rule", "front"),
    [
        ('a = css(".price").txt;', f"<table><td><b class=price>5</b></td>{'<td><p>Tea</p></td>' * 99}</table>"),
        (
            JSONLD_RULE,
            (
                '<script type="application/ld+json">{"@type": "Shop"}</script><script>kind = "Tea"</script>'
                '<script type="application/ld+json">{"@type": "Tea", "name": "Sencha"}</script>'
            ),
        ),
    ],
)
def test_a_front_reaches_past_an_open_table_and_past_other_scripts(rule, front):
    assert stops_early(wrapper_of(rule), f"<meta charset=utf-8>{front}{'<p>More</p>' * 2000}".encode())


def check_labels(page, node, labels):
    texts = [(text, label_search.key(text.data)) for text in page.dom.texts(node) if fold(text.data)]
    for label in labels:
        assert list(label_search.named(page, node, label)) == [text for text, key in texts if key == label]


@pytest.mark.parametrize(("batch", "find"), [(2, bytes.find), (1000, stringzilla.find)])
def test_a_search_of_the_bytes_finds_every_label(batch, find, monkeypatch):
    monkeypatch.setattr(label_search, "_find", find)
    monkeypatch.setattr(label_search, "_BATCH", batch)
    dice, wrapper = random.Random(1), wrapper_of("a = h1.txt;")
    for _ in range(1500):
        markup = "<body>" + "".join(dice.choices(_LABEL_PIECES, k=dice.randrange(1, 12)))
        page = wrapper.open_html(markup, tidy=dice.random() < 0.5)
        for node in (page.top, *page.top.select("body, div, p, td")):
            check_labels(page, node, dice.sample(["size", "list price", "price"], 3))


def test_the_search_for_a_second_label_stays_below_its_node():
    page = wrapper_of("a = h1.txt;").open_html("<div><i>Size</i></div><p><b>Price</b>Size<br></p>")
    check_labels(page, page.top.find("p"), ["price", "size"])


def test_a_record_is_what_its_class_would_make():
    module = rules("teas: list[Tea] = p[*] ( self: str = .b.txt # size: int = .i.txt );")
    (tea,) = module.parse("<p><b>Sencha</b><i>4</i>").teas
    same = module.Tea("Sencha", 4)
    assert (type(tea), tea, hash(tea), repr(tea)) == (module.Tea, same, hash(same), repr(same))
    with pytest.raises(FrozenInstanceError):
        tea.size = 5


def test_a_loop_that_holds_no_list_meets_the_same_nodes(monkeypatch):
    monkeypatch.setattr(turbo, "_LONG_LIST", 1)
    dice = random.Random(3)
    for _ in range(300):
        top = turbo.parse(random_page(dice), None)[0]
        assert all(list(turbo._one_by_one(each)) == list(each) for each in turbo.descendants(top, None))
        for tag in ("a", "div", "svg", "template", "title"):
            assert list(turbo.each(top, tag)) == turbo.descendants(top, tag)


@pytest.mark.parametrize("short_page", [0, 10**6])
def test_no_quick_check_misses_a_page_that_is_too_deep(short_page, monkeypatch):
    monkeypatch.setattr(turbo, "_TINY_PAGE", short_page)
    dice = random.Random(2)
    for _ in range(60):
        depth = MAX_DEPTH + dice.randrange(-2, 3)
        levels = ("<div>" + "<br>" * dice.choice([0, 0, 0, 0, 2]) for _ in range(dice.choice([0, depth - 4])))
        markup = "<p></p>" * dice.randrange(900) + ("".join(levels) or "<div>" * (depth - 4)) + "<div><div>"
        if depth <= MAX_DEPTH:
            turbo.parse(markup, None)
        else:
            with pytest.raises(ExtractionError, match="nests"):
                turbo.parse(markup, None)


def test_every_saved_page_gives_the_same_values():
    paths = sorted(path for path in shared("corpus").rglob("*") if path.suffix in (".html", ".htm"))
    wrappers = [
        wrapper_of('a = h1.txt; b = css("[class*=price]").txt; c = css("meta[name=description]").getAttr(content);'),
        wrapper_of('a = title.txt; b: Url | None = css("link[rel=canonical]").getAttr(href); c = css("div > h2").raw;'),
        wrapper_of('a = jsonld("Recipe"), json "name"; b = jsonld("Product"), json "name";'),
    ]
    stopped = 0
    for path in paths:
        markup = path.read_bytes()
        page = wrappers[0].open_html(markup, URL)
        stopped += sum(stops_early(wrapper, markup, page) for wrapper in wrappers)
        page.dom.tidy(page.root, None, ())
        headings = [label_search.key(each.text) for each in page.top.select("h4, dt, th, b")[:3]]
        check_labels(page, page.top, filter(None, ["price", *headings]))
    assert stopped > len(paths) // 2
