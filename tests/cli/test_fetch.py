import csv
import os

import pytest

from tests.batch.samples import example_site
from tests.support import EXAMPLES, exact_json, valid_xml, w4fc

SITE, ACCOUNT = EXAMPLES / "site" / "site.w4f", EXAMPLES / "site" / "account.w4f"


@pytest.fixture(scope="module")
def site():
    with example_site() as address:
        yield address


def test_a_rule_gives_what_run_gives_for_its_page(site):
    result = w4fc("fetch", SITE, "search", "term=tea", f"site={site}", "--with-source")
    page = exact_json(result.stdout)
    assert (result.returncode, result.stderr, page["title"]) == (0, "", "Results for “tea”")
    assert w4fc("run", SITE, page["_source"], "--kind", "Listing", "--with-source").stdout == result.stdout


def test_the_output_flags_are_those_of_run(site, tmp_path):
    for _ in range(2):
        w4fc("fetch", SITE, "shop", f"site={site}", "--rows", "categories", "-o", tmp_path / "out.csv", "--append")
    root = valid_xml(w4fc("fetch", SITE, "shop", f"site={site}", "--format", "xml").stdout)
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
def test_a_wrong_call(site, arguments, message):
    result = w4fc("fetch", SITE, *arguments, f"site={site}", "--format", "json")
    assert (result.returncode, result.stdout) == (2, "") and message in result.stderr


def test_a_page_that_cannot_be_had_leaves_the_file(site, tmp_path):
    (out := tmp_path / "out.json").write_text("[]")
    result = w4fc("fetch", SITE, "shop", f"site={site}/nowhere", "-o", out)
    assert (result.returncode, out.read_text()) == (1, "[]")
    assert result.stderr == f"error: {site}/nowhere/: the server answered 404 Not Found\n"


@pytest.mark.parametrize(("password", "status"), [("teapot", 0), ("kettledrum", 1)])
def test_a_login(site, password, status):
    secrets = {"SHOP_USER": "guest", "SHOP_PASSWORD": password}
    result = w4fc("fetch", ACCOUNT, "orders", f"site={site}", env=os.environ | secrets)
    assert result.returncode == status and password not in result.stderr
    assert "the login failed" in result.stderr if status else exact_json(result.stdout)["orders"]
