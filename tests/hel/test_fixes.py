"""A hint that is exact carries its edit, and that edit mends the spec."""

import pytest

from w4f.compiler import check
from w4f.hel.diagnostics import Source, SpecError

FIND = 'RETRIEVAL_RULES { find(term, page: int = 1) { URL: "https://a.example/$term$"; } }\n'


def faults(text):
    try:
        return check(Source(text)).warnings
    except SpecError as error:
        return error.diagnostics


def spec(text):
    """A whole spec of rules, or of the sections before them."""
    if text.startswith(("OPT", "RETRIEVAL", "XML", "#", "//")):
        return f"{text}\nEXTRACTION_RULES {{ title = h1.txt; }}"
    return f"{FIND}EXTRACTION_RULES {{ {text} }}"


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("a = p.txt b = p.txt;", "a = p.txt; b = p.txt;"),
        ("a = p.txt, b = p.txt;", "a = p.txt; b = p.txt;"),
        ("a = css(“p.x”).txt;", 'a = css("p.x").txt;'),
        ("a = p.txt, lowr;", "a = p.txt, lower;"),
        ("a = p.txt lower;", "a = p.txt, lower;"),
        ("a = p ( .b.txt, .i.txt );", "a = p ( .b.txt # .i.txt );"),
        ("a = p.text;", "a = p.txt;"),
        ("a = p.text();", "a = p.txt;"),
        ("a = p.markdwn;", "a = p.markdown;"),
        ("a = p..txt;", "a = p.txt;"),
        ("a = p..next(p).txt;", "a = p.next(p).txt;"),
        ("a = a.href;", "a = a.getAttr(href);"),
        ("a = tabel.txt;", "a = table.txt;"),
        ("a = a.clik();", "a = a.click();"),
        ("a = img.src;", "a = img.getAttr(src);"),
        ("a = p.pcdata.getAttr(id);", "a = p.pcdata.parent().getAttr(id);"),
        ("a = li[3-1].txt;", "a = li[1-3].txt;"),
        ("a = li[*] ( lower # .txt );", "a = li[*] ( .txt, lower # .txt );"),
        ("a = li{.txt =~ 3}.txt;", "a = li{.txt =~ /3/}.txt;"),
        ('a = p.xpath("//b").txt;', 'a = p.xpath(".//b").txt;'),
        ("a = xml..dc:title.txt;", 'a = xml..tag("dc:title").txt;'),
        ('a = html.raw, json "a";', 'a = json "a";'),
        ('a = schema("Prodct")[1];', 'a = schema("Product")[1];'),
        ('a = p.txt, map { "a": None };', 'a = p.txt, map { "a": null };'),
        ('a: None | Decmal("de") = p.txt;', 'a: None | Decimal("de") = p.txt;'),
        ("a: Optional[int] = p.txt;", "a: int | None = p.txt;"),
        ("a: List[int]+ = p[*].txt;", "a: list[int]+ = p[*].txt;"),
        ("a: list[int] | None = p[*].txt;", "a: list[int] = p[*].txt;"),
        ("a: Link[Pge] = a.click();", "a: Link[Page] = a.click();"),
        ("a: str = call find( term = p.txt );", "a: Link[Page] = call find( term = p.txt );"),
        ("a = call fnd( term = p.txt );", "a = call find( term = p.txt );"),
        ("a = call find( trm = p.txt );", "a = call find( term = p.txt );"),
        ("# note", "// note"),
        ("OPTONS { }", "OPTIONS { }"),
        ("OPTIONS { delai: 1; }", "OPTIONS { delay: 1; }"),
        ("OPTIONS { locale: de; }", 'OPTIONS { locale: "de"; }'),
        ("XML_MAPPING { Page.titel = .T; }", "XML_MAPPING { Page.title = .T; }"),
        (FIND.replace("$term$", "$trm$"), FIND),
        (FIND.replace(": int = 1", ": intt"), FIND.replace(" = 1", "")),
        ("RETRIEVAL_RULES { FOLLOW Pag { WAIT: p; } }", "RETRIEVAL_RULES { FOLLOW Page { WAIT: p; } }"),
        ('RETRIEVAL_RULES { FOLLOW Page { WAIT: ".a"; } }', 'RETRIEVAL_RULES { FOLLOW Page { WAIT: css(".a"); } }'),
    ],
)
def test_the_fix_mends_the_spec(wrong, right):
    text = spec(wrong)
    ((start, end, new),) = [fault.fix for fault in faults(text) if fault.fix]
    assert text[:start] + new + text[end:] == spec(right)
    assert faults(spec(right)) == ()


@pytest.mark.parametrize(
    "rule", ["a = div.price.txt;", "a: Qq = p.txt;", "a: int = p[*].txt;", "a = p.attr;", "a = lower;"]
)
def test_a_hint_that_leaves_a_choice_has_no_fix(rule):
    (fault,) = faults(spec(rule))
    assert fault.hint and fault.fix is None
