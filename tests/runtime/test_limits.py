import pytest

import w4f
from tests.support import ENGINES, rules
from w4f.runtime.extract import regexes


@pytest.mark.parametrize("engine", ENGINES)
def test_a_deep_page_gives_the_value_or_an_error(engine):
    wrapper = rules("x = html->i.txt;", engine)
    assert wrapper.parse("<div>" * 500 + "<i>end").x == "end"
    for depth in (509, 510, 600, 5000):
        with pytest.raises(w4f.ExtractionError, match="limit of 511 levels"):
            wrapper.parse("<div>" * depth + "<i>end")


def test_page_size(tmp_path):
    wrapper = w4f.loads("OPTIONS { max_page_mb: 1; } EXTRACTION_RULES { x = p.txt; }")
    assert wrapper.parse(b"<p>a".ljust(2**20)).x == "a"
    (tmp_path / "big.html").write_bytes(b"<p>a".ljust(2**20 + 1))
    with pytest.raises(w4f.ExtractionError, match=r"big.html: the page is larger than the limit of 1 MB"):
        wrapper.parse(tmp_path / "big.html")
    with pytest.raises(w4f.ExtractionError, match="limit of 64 MB"):
        rules("x = p.txt;").parse(bytes(64 * 2**20 + 1))


@pytest.mark.parametrize("data", [b"%PDF-1.7", b"\x89PNG\r\n", bytes(range(256))])
def test_a_binary_file_is_no_page(data):
    with pytest.raises(w4f.ExtractionError, match="not an HTML page"):
        rules("x = p.txt;").parse(data)


@pytest.mark.parametrize("text", ["https://shop.example/a", "pages/my page.html"])
def test_an_address_or_a_file_name_is_no_page(text):
    with pytest.raises(w4f.ExtractionError, match="is no markup"):
        rules("x = p.txt;").parse(text)


def test_utf16_without_its_mark_is_not_read_as_an_empty_page():
    data = "<p>é".encode("utf-16-le")
    with pytest.raises(w4f.ExtractionError, match="utf-16le"):
        rules("x = p.txt;").parse(data)
    assert w4f.loads('OPTIONS { encoding: "utf-16le"; } EXTRACTION_RULES { x = p.txt; }').parse(data).x == "é"


def test_table_size_after_spans():
    html = "<table><tr>" + "<td rowspan=0 colspan=1000>a" * 20 + "<tr>" * 1000
    with pytest.raises(w4f.ExtractionError, match="limit of 10,000,000 cells"):
        rules("x = table.tr.cell(0).txt;").parse(html)


@pytest.mark.parametrize("use", [".txt, match {}", ".txt, split {}", '.txt, replace {} ""', "{{.txt =~ {}}}.txt"])
def test_regex_time(use, monkeypatch):
    monkeypatch.setattr(regexes, "TIME_LIMIT", 0.02)
    with pytest.raises(w4f.ExtractionError, match="ran past the limit"):
        rules(f"x = p{use.format('/^(a|aa)+$/')};").parse("<p>" + "a" * 80 + "b")


@pytest.mark.parametrize(
    ("pattern", "is_timed"),
    [(r"\((\d{4})", False), ("[a-z]{2}.{3}", False), ("(a|aa){9}", True), ("a{1,9}", True), ("(a{2}|a)+", True)],
)
def test_only_a_regex_that_cannot_take_long_runs_without_the_clock(pattern, is_timed):
    assert (regexes._harmless_length(pattern) < 100) == is_timed


@pytest.mark.parametrize(
    "rule",
    [
        "p.txt; //" + "x" * 1_000_000 + "\n y = p.txt",
        "(" * 1000 + "p.txt" + ")" * 1000,
        "p{" + "NOT " * 1000 + ".b}.txt",
        "PATTERN " + "p <" * 1000 + "b" + ">" * 1000,
        "p" + ".b" * 1000 + ".txt",
        "p" + ".b[*]" * 13 + ".txt",
        "p.txt" + ", plain" * 1000,
        "p.txt" + ", match /(a)(b)/" * 40,
    ],
    ids=["size", "brackets", "NOT", "pattern", "steps", "lists", "operators", "values"],
)
def test_spec_size_and_nesting(rule):
    with pytest.raises(w4f.SpecError, match="limit of"):
        rules(f"x = {rule};")


@pytest.mark.parametrize(
    "rule",
    [
        "p" + ".b[*]" * 12 + ".txt",
        "p" + " ( .b" * 22 + ".txt" + " )" * 22,
        "p" + "{.b" * 22 + "}" * 22 + ".txt",
        "p" + ".b" * 199 + ".txt" + ", match /a/" * 50,
        " | ".join(["p.b.txt"] * 1000),
        "p{" + " OR ".join(f'.b[{at}].txt == "a"' for at in range(500)) + "}.txt",
    ],
    ids=["lists", "forks", "filters", "steps", "alternatives", "conditions"],
)
def test_what_is_within_the_limits_runs(rule):
    wrapper = rules(f"x = {rule};")
    assert w4f.nsl.flatten(wrapper.extract("<p>")) == []
    assert wrapper.to_xml(wrapper.parse("<p>"))
