"""The node that the user points at is the node that the engine has, whatever the markup."""

import random

import pytest

from tests.support import rules, shared
from w4f.compiler import compile_expression
from w4f.runtime.document import Document
from w4f.studio import locators
from w4f.studio.draft import draft_of
from w4f.studio.samples import Sample

# Parsing the markup of this tree again gives another: forms and links stand within their own kind.
MALFORMED = """<form id=a><div></form><form id=b><span>inner form</span></form></div>
<a href=1>outer<table><tr><td>cell</td></tr><a href=2>fostered</table>after</a>
<b>bold<p>split</b> paragraph</p><p id=a>twin<!-- c --> id</p><o:p>office</o:p><x-y @z=1>custom</x-y><txt>word</txt>
<svg width=200 height=40><foreignObject width=200 height=40><p>in a drawing</p></foreignObject></svg>
<div><b>Budget:</b> loose text</div><div><b>Gross</b>: after a colon</div>
<form><input name=appendChild id=getBoundingClientRect><i>clobbered</i></form>
<img name=createElementNS><template><p>absent</p></template><noscript><em>no script</em></noscript>"""


def imdb():
    return shared("corpus/swde/movie-imdb/0003.htm").read_bytes()


@pytest.mark.parametrize("page", [MALFORMED.encode, imdb])
def test_each_path_leads_back_to_its_node(page):
    wrapper = draft_of("").wrapper
    tree = Sample(Document(page())).tree(wrapper)
    dom, top = tree.page.dom, tree.page.top
    nodes = [child for node in tree.nodes for child in tree.shown_children(node)]
    for node in random.Random(1).sample(nodes, min(len(nodes), 60)):
        paths = locators.describe(tree, node)
        wrapper = compile_expression(paths["hel"] + ".src")
        assert wrapper.trace(tree.page, wrapper.default)[1].events[-1].given is node, paths
        assert dom.xpath(top, paths["xpath"]) in ([node], [dom.raw(node)])
        assert dom.select(top, paths["css"]) == [dom.parent(node) if dom.tag(node) == "#text" else node]


@pytest.mark.parametrize(
    ("name", "page"),
    [
        ("a.json", '{"a b": [1, {"é": true, "": "x"}], "ok": 2.50}'),
        ("a.xml", "<feed xmlns:d='urn:d'><d:by>Ann</d:by><txt>1</txt><txt>2</txt></feed>"),
    ],
)
def test_each_path_in_a_page_of_data_leads_back_to_its_value(name, page):
    document = Document(page, name=name)
    tree = Sample(document).tree(draft_of("").wrapper)
    leaves = [node for node in tree.nodes if not tree.shown_children(node)]
    assert len(leaves) >= 3
    for node in leaves:
        path = locators.describe(tree, node)["hel"] + (".txt" if name == "a.xml" else "")
        assert rules(f"it = {path};").parse(document).it == tree.text(node)


def test_rules_find_the_very_nodes_of_a_real_page(calls, folder):
    (folder / "film.htm").write_bytes(imdb())
    calls.open(file="film.htm")
    for at, selector in enumerate(["h1", "h1 a", "td.name a", "td.character div", ".infobar a", "h4.inline + a"]):
        calls.add(f"field{at}", selector, -1, take="source")
        assert [node for node, _ in calls.shown["fields"][at]["hits"]] == [calls.node(selector, -1)]


def test_the_browser_shows_the_engines_tree_and_clicks_name_its_nodes(ui, folder):
    (folder / "odd.html").write_text(MALFORMED)
    ui.open_file("odd.html")
    assert ui.page.locator("form form").count() == ui.page.locator("a a").count() == 1
    words = ["inner form", "fostered", "split", "office", "in a drawing", "clobbered", "no script"]
    for word in words:
        ui.page.get_by_text(word, exact=True).click(position={"x": 5, "y": 5})
        ui.act("Add field")
    for label in ("Budget", "Gross"):
        ui.page.locator("div", has_text=label).click(position={"x": 80, "y": 8})
        ui.act("Add field")
    assert ui.tab.locator("#results td").all_inner_texts() == [*words, "loose text", "after a colon"]
