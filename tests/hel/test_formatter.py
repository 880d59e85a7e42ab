"""The formatter: the style by example, and what it must keep, as properties."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.properties.cases import pattern_case, typed_case
from tests.properties.dice import Dice, examples
from tests.properties.specs import hostile_spec
from tests.support import ROOT
from tests.test_cases import CASES, spec_of
from w4f import SpecError
from w4f.hel.formatter import format_changes, format_spec
from w4f.hel.parser import parse, parse_tree
from w4f.hel.printer import show

STYLED = r"""// The head of the file.

// About the options.
OPTIONS { locale: "de"; tags: tag("a"), b; }  // After a section.

RETRIEVAL_RULES {
  find(term: str =~ /\w+/ = "tea", page: int = 1) -> Listing { URL: "https://shop.example/$term$"; }

  LOGIN {
    URL: "/in";
    SUBMIT: css("form") WITH
        "the name of the user, as the form has it" = env("SHOP_USER"),
        "the password of the user, as the form has it" = env("SHOP_PASSWORD");
  }
  FOLLOW Listing { CLICK: css("button") UNTIL END LIMIT 3; }
}

EXTRACTION_RULES Listing {  // After a brace.
  title: str       = h1{NOT (.a OR .b) AND .i}[i:1-3,-1].txt;  // After a rule.
  // Above a rule.
  名前             = ( h2.txt | h3.txt ), split[0] /,/, map { "a": 1, *: null };
  teas: list[Tea]+ = li[*] (
      name              = .b.txt  // After a branch.
    # sizes: list[Size] = .i[*] (
          grams: int = .txt
        # is_sold    = { .del }
      )

      // Above a branch.
    # pairs = .tr[*] ( .th.txt # .td.txt )
      // Last in a fork.
  ) WHERE h1;
  next: Link[Listing] | None = call find( term = "tea" # page = page + 1 );

  price = css("a selector that is so long that the alternatives do not fit on one line").txt
      | css("another selector, which is long too").txt
      | p.raw, html.b.txt;
  note = p.txt, match /a  # Two spaces end this line.{two}
      b/x;
  films = css("#new") PATTERN div <
      a ( title = .txt # link: Url = .getAttr(href) ),
      ( span{.txt =~ /Director/}, a ( director = .txt ), br )?
  >;
}

XML_MAPPING {
  Listing.teas = .Teas*.Tea ( .Name^ # .Sizes!count );
  title        = .Title;
}
// The end.
""".replace("{two}", "  ")


def gaps_and_tokens(text):
    """Each token with the text before it, and last the text after them all."""
    end = 0
    for token in parse_tree(text)[0]:
        yield text[end : token.start_pos], token
        end = token.end_pos
    yield text[end:], ""


def comments(text):
    return [found.rstrip() for gap, _ in gaps_and_tokens(text) for found in re.findall("//.*", gap)]


def respaced(text, dice, fillers):
    """The same tokens with other text between them."""
    pieces = [dice.pick(fillers if gap else ["", "", *fillers]) + token for gap, token in gaps_and_tokens(text)]
    # The grammar has no room for a comment after FOLLOW, or before the + of a count.
    text = re.sub(r"\b(FOLLOW|page)(\s*//.*\n)+", r"\1 ", "".join(pieces))
    return re.sub("NUMBER", lambda found: str(found.start()), text)


def any_spec(dice):
    make = dice.pick([typed_case, typed_case, pattern_case, None])
    return show(make(dice).spec) if make else hostile_spec(dice)[0]


def assert_keeps_all(text):
    formatted = format_spec(text)
    assert parse(formatted) == parse(text)
    assert comments(formatted) == comments(text)
    assert format_spec(formatted) == formatted
    return formatted


def test_the_style():
    assert format_spec(STYLED) == STYLED


def test_the_style_is_reached_from_text_without_spaces():
    text = 'options{locale:"de";}extraction_rules{a=p[*](b=.txt#long:int=.raw)where not p;c=css ("i").txt;}'
    assert format_spec(text) == (
        'OPTIONS { locale: "de"; }\n\nEXTRACTION_RULES {\n'
        "  a = p[*] (\n      b         = .txt\n    # long: int = .raw\n  ) WHERE NOT p;\n"
        '  c = css("i").txt;\n}\n'
    )


def test_a_comment_stays_with_its_branch_or_rule():
    text = "EXTRACTION_RULES { a = p ( b = .txt # // Of b.\n c = .raw ) // Of a.\n; }"
    assert (
        format_spec(text)
        == "EXTRACTION_RULES {\n  a = p (\n      b = .txt  // Of b.\n    # c = .raw\n  );  // Of a.\n}\n"
    )


@pytest.mark.parametrize(("text", "formatted"), [("", ""), ("\n \n", ""), ("\n// Only this. ", "// Only this.\n")])
def test_a_file_without_sections(text, formatted):
    assert format_spec(text) == formatted


@examples(10)
@given(st.integers(0, 2**64))
def test_spacing_makes_no_difference(seed):
    dice = Dice(seed)
    text = any_spec(dice)
    one, other = (respaced(text, dice, [" ", "   ", "\t", "\n", " \n  "]) for _ in range(2))
    assert assert_keeps_all(one) == format_spec(other)


@examples(25)
@given(st.integers(0, 2**64))
def test_comments_and_meaning_are_kept_and_a_second_run_changes_nothing(seed):
    dice = Dice(seed)
    spaces = [" ", "\n", "\n\n\n"] * dice.pick([1, 5, 20])
    remarks = [" // NUMBER\n", "\n// NUMBER \n", '\n\n  //"NUMBER; }\n\n', " // NUMBER\n// NUMBER\n"]
    text = respaced(STYLED if dice.chance(20) else any_spec(dice), dice, spaces + remarks)
    assert_keeps_all(text)


@examples(8)
@given(st.integers(0, 2**64), st.sampled_from(["", "\ufeff"]), st.sampled_from(["\n", "\r\n", "\r"]))
def test_line_ends_and_byte_order_mark_are_kept(seed, mark, line_end):
    dice = Dice(seed)
    text = respaced(any_spec(dice), dice, [" ", " ", "\n", " // NUMBER\n"]) + "\n"
    assert format_spec(mark + text.replace("\n", line_end)) == mark + format_spec(text).replace("\n", line_end)


def test_cases_of_the_language():
    for case in (each.values[0] for each in CASES[::10] if "spec_error" not in each.values[0]):
        assert_keeps_all(spec_of(case).replace("\r\n", "\n").removeprefix("\ufeff"))


def test_a_spec_that_would_read_otherwise_is_refused():
    with pytest.raises(SpecError, match="would not read the same"):
        format_spec("EXTRACTION_RULES { a = pattern// A tag of SVG.\n.txt; }")


def test_our_own_specs_are_in_the_style():
    texts = [
        (path, path.read_text("utf-8")) for top in ("examples", "benchmarks") for path in (ROOT / top).rglob("*.w4f")
    ]
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        texts += [(page, text) for text in re.findall(r"(?ms)^```w4f\n(.*?)^```$", page.read_text("utf-8"))]
    assert len(texts) > 40
    for path, text in texts:
        assert text == format_spec(text), path


def test_an_edit_keeps_a_spec_in_the_style():
    before = "EXTRACTION_RULES {\n  a = p.txt;\n}\n"
    after = before.replace("}", "longer=b.txt;}")
    assert format_changes(before, after) == "EXTRACTION_RULES {\n  a      = p.txt;\n  longer = b.txt;\n}\n"


def test_an_edit_to_another_spec_lays_out_only_what_it_changed():
    before = "EXTRACTION_RULES {\n\ta=p.txt ;\n  b    = p.txt // Kept.\n  ;}"
    after = before.replace("= p.txt", "= li[*](c=.txt#dd=.raw)")
    laid_out = "= li[*] (\n      c  = .txt\n    # dd = .raw\n  )"
    assert format_changes(before, after) == before.replace("= p.txt", laid_out)
    assert format_changes(before, after + "{") == after + "{"
