import pytest

from tests.support import ENGINES, w4fc
from tests.test_cases import CASES, spec_of
from w4f.compiler import check, load_module, wrapper_of
from w4f.hel.diagnostics import Source
from w4f.nsl import ExtractionError
from w4f.proof.explain import explain

PAGE = """<h1>Teas</h1><p><b>Origins:</b> Assam</p>
<ul><li><b>A</b><i class=prices>1</i><li><b>B</b><li><u>C</u></ul>
<table><tr><th>Name<th>Name<tr><td>a<td>b</table>"""


def explained(spec, html=PAGE, engine="turbohtml"):
    checked = check(Source(spec), engine)
    wrapper = wrapper_of(load_module(checked))
    return explain(checked, wrapper, wrapper.default, wrapper.open(html, tidy=True))


@pytest.mark.parametrize("engine", ENGINES)
def test_each_step_with_its_nodes_and_where_it_ran_dry(engine):
    found = explained("EXTRACTION_RULES { x = ul.li[*] ( name: str = .b.txt ); }", engine=engine)
    assert found.failed
    assert found.text.splitlines() == [
        "x (line 1)",
        '  ul      1 node: ul "A1 B C"',
        '  .li[*]  3 nodes: li "A1", li "B", …',
        "  # name",
        '    .b    2 nodes: b "A", b "B"; DRY in 1 of 3',
        '        li "C" has u',
        '    .txt  2 values: "A", "B"',
        '  = [["A"], ["B"], [null]]',
        "  error: x[2].name (spec line 1) is missing: .b found nothing",
    ]


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ('css(".price").txt', "near it: .prices"),
        ('after("Origin").txt', 'the nearest texts are "Origins:"'),
        ('table.tr[1].cell("Price").txt', 'the columns are "Name"'),
        ('table.tr[1].cell("Name").txt', "error: 2 columns answer"),
        ("i.getAttr(id)", "has the attributes class"),
        ("ul.li[7].txt", "the index lies outside its 3"),
        ('h1{.txt == "Tea"}.txt', 'the nearest texts are "Teas"'),
        ("h1.txt, match /\\d/", "DRY: found nothing in 'Teas'"),
        ("PATTERN li < b ( .txt ), i >", 'i  <- not in its place in li "B", which has b'),
        ('PATTERN li < b{.txt == "Z"} ( .txt ) >', '<- b "A" in li "A1" fails the filter'),
    ],
)
def test_what_stands_there_instead(rule, said):
    assert said in explained(f"EXTRACTION_RULES {{ x = {rule}; }}").text


def test_a_page_that_is_refused_after_its_rules_is_explained():
    case = next(each.values[0] for each in CASES if "an error object is no last page" in each.id)
    explanation = explained(spec_of(case), case["page"])
    assert explanation.failed
    assert "slow down" in explanation.text.splitlines()[-1]


def test_every_case_can_be_explained():
    for case in (each.values[0] for each in CASES if "page" in each.values[0]):
        for html in (case["page"], PAGE):
            try:
                assert " (line " in explained(spec_of(case), html).text
            except ExtractionError:  # A page that is not in the kind's format is refused before any rule runs.
                assert wrapper_of(load_module(check(Source(spec_of(case))))).default.format
                assert html is PAGE or "page_error" in case


def test_the_command(tmp_path):
    (tmp_path / "a.w4f").write_text("EXTRACTION_RULES { x: str = h1.txt; }")
    good, bad = (w4fc("explain", tmp_path / "a.w4f", "-", input=html) for html in ("<h1>a\x1b[2J", "<h2>"))
    assert (good.returncode, bad.returncode) == (0, 1)
    assert "\x1b" not in good.stdout
