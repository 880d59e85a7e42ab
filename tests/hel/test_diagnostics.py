import pytest

import w4f
from w4f.compiler import check
from w4f.hel.diagnostics import Source


def errors(text):
    with pytest.raises(w4f.SpecError) as raised:
        w4f.loads(text)
    return raised.value


def test_a_diagnostic_has_its_place_line_caret_and_hint():
    assert str(errors("EXTRACTION_RULES {\n  가격: Decmal = p.txt;\n}")).splitlines() == [
        "<spec>:2:7: error: Decmal is not a type for a string",
        "  2 |   가격: Decmal = p.txt;",
        "    |         ^^^^^^",
        "  hint: did you mean Decimal?",
    ]


def test_every_fault_is_reported_at_once():
    error = errors(
        """OPTIONS { delai: 1; }
        EXTRACTION_RULES {
          a = p.txt, match /(/;
          b = = p.txt;
          c = div.price.txt;
          d: int = ul.li[*].txt;
          e = css("a[").txt;
        }"""
    )
    assert [error.source.position(each.span.start)[0] for each in error.diagnostics] == [1, 3, 4, 5, 6, 7]


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        ("a = p.txt b = p.txt;", ";"),
        ('a = css("p).txt;', "string"),
        ("a = p ( .txt, .raw );", "#"),
        ("a = p ( b = .txt, c = .raw );", "separated by #"),
        ("a = p ( b = .txt, c: int = .raw );", "separated by #"),
        ("a = p ( b = .txt, plain = .raw );", "separated by #"),
        ("a = p ( b = .txt, mach /a/ );", "did you mean match"),
        ("a = p.txt, b = p.raw;", "a rule ends with ';'"),
        ("a = p.text;", "mean .txt"),
        ("a = p.text, match /a/;", "mean .txt"),
        ("a = p.text();", "mean .txt"),
        ("a = div.html;", "mean .src"),
        ("a = div.html, plain;", "mean .src"),
        ("a = div ( .html # .txt );", "mean .src"),
        ("a = div.html();", "mean .src"),
        ("a = div.outerHTML;", "mean .src"),
        ("a: Optional[int] = p.txt;", "write int | None"),
        ("a: list[Union[date, None]] = p[*].txt;", "write date | None"),
        ('a: list[str] = script.raw, json "items[*]";', 'for a list write json[*] "items"'),
        ('a: list[B] = script.raw, json "items" ( c = json "c" );', 'list of them write json[*] "items"'),
        ("a = a.href;", ".getAttr(href)"),
        ('a = p.CSS("a").txt;', "css"),
        ("a = p[3-1].txt;", "1-3"),
    ],
)
def test_slips_are_met_in_the_users_words(rules, said):
    found = errors(f"EXTRACTION_RULES {{ {rules} }}").diagnostics
    text = " ".join(f"{each.message} {each.hint}" for each in found)
    assert said in text
    assert not any(word in text for word in ("Token", "LPAR", "SEMICOLON", "lark"))


@pytest.mark.parametrize(
    ("spec", "said"),
    [
        ("EXTRACTION_RULES { a = img.src; }", ".getAttr(src)"),
        ('EXTRACTION_RULES { a = html->b{.txt == "ISBN"}->pcdata.txt; }', ".after("),
        ('EXTRACTION_RULES { a = css("table.x > tr").txt; }', "tbody"),
        ("EXTRACTION_RULES { a = p.txt; b = p.txt; } XML_MAPPING { Page = .Page ( .B # .C ); }", "by position"),
    ],
)
def test_warnings(spec, said):
    (warning,) = check(Source(spec)).warnings
    assert warning.severity == "warning"
    assert said in warning.hint


def test_an_unclosed_string_of_escaped_quotes_is_stepped_over():
    """A scan for the string's end from each of its quotes would take many minutes."""
    text = 'EXTRACTION_RULES {\n  a = "' + '\\"' * 400_000 + ";\n  b: intt = p.txt;\n}"
    with pytest.raises(w4f.SpecError) as raised:
        check(Source(text))
    unclosed, later = raised.value.diagnostics
    assert unclosed.span.start == text.index('"') and "intt" in later.message


def test_a_spec_cannot_steer_the_terminal():
    assert "\x1b" not in str(errors('EXTRACTION_RULES { a = css("\x1b[2J").txt; }'))


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_spec_that_is_not_utf8_says_so(encoding, tmp_path):
    (tmp_path / "a.w4f").write_text('EXTRACTION_RULES { a = after("Größe").txt; }', encoding=encoding)
    with pytest.raises(w4f.SpecError, match="save it as UTF-8"):
        w4f.load(tmp_path / "a.w4f")
