import csv

import pytest

from tests.batch.samples import example_site
from tests.support import EXAMPLES, exact_json, valid_xml

SITE, ACCOUNT = EXAMPLES / "site" / "site.w4f", EXAMPLES / "site" / "account.w4f"


@pytest.fixture(scope="module")
def site():
    with example_site() as address:
        yield address


def test_a_rule_gives_what_run_gives_for_its_page(w4fc, site):
    result = w4fc("fetch", SITE, "search", "term=tea", f"site={site}", "--with-source")
    page = exact_json(result.out)
    assert (result.status, result.err, page["title"]) == (0, "", "Results for “tea”")
    assert w4fc("run", SITE, page["_source"], "--kind", "Listing", "--with-source").out == result.out


def test_the_output_flags_are_those_of_run(w4fc, site, tmp_path):
    for _ in range(2):
        w4fc("fetch", SITE, "shop", f"site={site}", "--rows", "categories", "-o", tmp_path / "out.csv", "--append")
    root = valid_xml(w4fc("fetch", SITE, "shop", f"site={site}", "--format", "xml").out)
    with (tmp_path / "out.csv").open(encoding="utf-8") as file:
        assert [row["name"] for row in csv.DictReader(file)] == root.xpath("/Home//name/text()") * 2 != []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["serach"], "did you mean search?"),
        (["search"], "the argument term is missing"),
        (["search", "tea"], "name=value"),
        (["search", "term=a", "term=b"], "given twice"),
        (["search", "term=a", "page=2"], "no parameter page"),
    ],
)
def test_a_wrong_call(w4fc, site, arguments, message):
    result = w4fc("fetch", SITE, *arguments, f"site={site}", "--format", "json")
    assert (result.status, result.out) == (2, "") and message in result.err


def test_a_page_that_cannot_be_had_leaves_the_file(w4fc, site, tmp_path):
    (out := tmp_path / "out.json").write_text("[]")
    result = w4fc("fetch", SITE, "shop", f"site={site}/nowhere", "-o", out)
    assert (result.status, out.read_text()) == (1, "[]")
    assert result.err == f"error: {site}/nowhere/: the server answered 404 Not Found\n"


@pytest.mark.parametrize(("password", "status"), [("teapot", 0), ("kettledrum", 1)])
def test_a_login(w4fc, site, password, status, monkeypatch):
    monkeypatch.setenv("SHOP_USER", "guest")
    monkeypatch.setenv("SHOP_PASSWORD", password)
    result = w4fc("fetch", ACCOUNT, "orders", f"site={site}")
    assert result.status == status and password not in result.err
    assert "the login failed" in result.err if status else exact_json(result.out)["orders"]
