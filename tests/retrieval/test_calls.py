"""Links that call a rule: what they send, and how the tools show them. `cases/calls.toml` has their values."""

import json
import pickle
import subprocess
import sys

import pytest

import w4f
from tests.support import EXAMPLES
from w4f.compiler import check, wrapper_of
from w4f.hel.diagnostics import Source
from w4f.hel.parser import parse
from w4f.hel.printer import show
from w4f.proof.saved import save_page

SPEC = """
RETRIEVAL_RULES {
  search(site: Url, term: str, page: int = 1) -> Found {
    URL: "$site$/search"; PARAM: "key" = env("KEY"); JSON: '{"é": $term$, "page": $page$}';
  }
  reviews(site: Url, id: str, page: int = 1) -> Reviews { URL: "$site$/reviews/$id$"; PARAM: "page" = page; }
}
EXTRACTION_RULES Found {
  teas: list[Tea] = json[*] "teas" ( reviews: Link[Reviews] = call reviews( id = json "id" ) );
  next: Link[Found] | None = call search( page = page + 1 );
  moved: Link[Reviews] | None = call reviews( site = json "moved" # id = "all" );
}
EXTRACTION_RULES Reviews { texts: list[str] = json[*] "texts"; }
"""
FOUND = '{"teas": [{"id": "{env:KEY}"}]}'
BY_ADDRESS = """
RETRIEVAL_RULES { feed(url: Url) { URL: "$url$"; CLAUSE } }
EXTRACTION_RULES { next: Link[Page] | None = call feed( url = json "next" ); }
"""


@pytest.fixture
def shop(site, monkeypatch):
    monkeypatch.setenv("KEY", "s3cret-of-ours")
    site.page("/search", FOUND, type="application/json")
    site.page("*", '{"texts": []}', type="application/json")
    return w4f.loads(SPEC)


def test_a_link_sends_what_its_rule_would(site, shop):
    link = shop.search(site.url, '"tea" ü', 3).next
    assert link.url == f"{site.url}/search?key={{env:KEY}}"
    assert b"s3cret" not in pickle.dumps(link)
    assert pickle.loads(pickle.dumps(link)) == link
    assert pickle.loads(pickle.dumps(link)).fetch().next != link
    shop.search(site.url, '"tea" ü', 4)
    _, linked, direct = site.requests
    assert json.loads(linked.body) == {"é": '"tea" ü', "page": 4}
    assert (linked.target, linked.headers["Content-Type"]) == ("/search?key=s3cret-of-ours", "application/json")
    assert (linked[:2], linked.headers.items(), linked.body) == (direct[:2], direct.headers.items(), direct.body)


def test_another_rule_gets_the_site_but_not_the_page_number(site, shop):
    shop.search(site.url, "tea", 3).teas[0].reviews.fetch()
    assert site.targets[-1] == "/reviews/%7Benv%3AKEY%7D?page=1"


@pytest.mark.parametrize("clause", ['HEADER: "X-Key" = env("KEY");', 'PARAM: "key" = env("KEY");'])
def test_a_page_names_no_site_for_secrets(site, other_site, clause):
    module = w4f.loads(BY_ADDRESS.replace("CLAUSE", clause))
    with module.Session(secrets={"KEY": "s3cret-of-ours"}) as session:
        first = module.feed(site.page("/", json.dumps({"next": other_site.url})), session=session)
        with pytest.raises(module.RetrievalError, match="a secret would go to"):
            first.next.fetch(session=session)
    assert not other_site.requests


def test_a_page_names_no_site_for_a_password(site, other_site):
    module = w4f.loads(BY_ADDRESS.replace("CLAUSE", ""))
    elsewhere = other_site.page("/", "{}").replace("//", "//page:chosen@")
    with module.Session(auth=("user", "password")) as session:
        module.feed(site.page("/", json.dumps({"next": elsewhere})), session=session).next.fetch(session=session)
    assert "Authorization" in site.requests[0].headers
    assert "Authorization" not in other_site.requests[0].headers


def test_a_saved_page_keeps_its_arguments(site, shop, tmp_path):
    wrapper = wrapper_of(shop)
    document = wrapper.retrieve("search", {"site": site.url, "term": "tea", "page": 3})
    saved = save_page(tmp_path / "shop.w4f", wrapper, wrapper.default, "third", document)
    assert saved.markup(wrapper).call == document.call
    assert saved.actual(wrapper) == saved.expected()


def test_the_printer_gives_it_back():
    assert parse(show(parse(SPEC))) == parse(SPEC)
    assert 'call reviews( site = json "moved" # id = "all" )' in show(parse(SPEC))


def test_explain_and_eval(w4fc, write):
    spec = EXAMPLES / "site" / "api.w4f"
    page = write("page.json", '{"items": [{"id": 7, "name": "Assam", "price": "4"}], "cursr": "c"}')
    said = " ".join(w4fc("explain", spec, page).out.split())
    assert 'call product( id = json "id" ) 1 value: "http://127.0.0.1:8000/api/products/7"' in said
    assert "the keys are items, cursr" in said
    assert w4fc("eval", "call product( id = 3 )", page, "--spec", spec).rows == ["http://127.0.0.1:8000/api/products/3"]
    assert "--spec" in w4fc("eval", "call product( id = 3 )", page).err


@pytest.mark.parametrize(
    ("rules", "warning"),
    [
        ("next = call teas( page = page + 1 );", "counts on until a page fails"),
        (
            "groups = ul.li[*] ( link = call teas( group = .txt ) ); next = call teas( page = page + 1 );",
            "may begin in its middle",
        ),
    ],
)
def test_warnings(rules, warning):
    rule = 'teas(group: str = "", page: int = 1) { URL: "https://a.example/$group$/$page$"; }'
    (found,) = check(Source(f"RETRIEVAL_RULES {{ {rule} }} EXTRACTION_RULES {{ {rules} }}")).warnings
    assert warning in found.message


@pytest.mark.slow
def test_a_compiled_package_pages_alone(site, shop, w4fc, write, tmp_path):
    assert w4fc("compile", write("teas.w4f", SPEC), "-o", tmp_path / "out").status == 0
    program = f"import sys; sys.modules['w4f'] = None; import teas; teas.search({site.url!r}, 'tea').next.fetch()"
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path / "out", check=True)
    assert [json.loads(each.body)["page"] for each in site.requests] == [1, 2]
