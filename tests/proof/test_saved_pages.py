import json
import shutil
from decimal import Decimal

import pytest

import w4f
from tests.support import EXAMPLES, w4fc
from w4f.compiler import wrapper_of
from w4f.proof.compare import differences
from w4f.proof.saved import save_page
from w4f.runtime.document import Document


@pytest.fixture
def shop(tmp_path):
    shutil.copytree(EXAMPLES / "shop", tmp_path / "shop")
    return tmp_path / "shop" / "shop.w4f"


def edit(path, old, new):
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def test_a_change_is_shown_field_by_field_until_it_is_saved(shop):
    edit(shop, '.css(".price ins").txt | .css(".price").txt', '.css(".price").txt, match /[\\d.]+/')
    done = w4fc("test", shop)
    assert done.returncode == 1
    assert "teas-1.html: failed\n  teas[1].price: saved 5.40, now 7.20\n" in done.stdout
    assert done.stdout.endswith("1 failed, 4 ok\n")
    with pytest.raises(AssertionError, match=r"teas\[1\].price"):
        w4f.assert_pages(shop)
    assert w4fc("test", shop, "--update").stdout.endswith("4 ok, 1 updated\n")
    w4f.assert_pages(shop)


def test_a_page_that_fails_keeps_its_saved_result(shop):
    result = shop.with_suffix(".pages") / "Product" / "assam.json"
    before = result.read_bytes()
    edit(result.with_suffix(".html"), "Weight", "Mass")
    done = w4fc("test", shop, "--update")
    assert done.returncode == 1
    assert 'after("Weight") found nothing' in done.stdout
    assert result.read_bytes() == before


def test_results_as_an_editor_saves_them(shop):
    result = shop.with_suffix(".pages") / "teas-1.json"
    result.write_bytes(b"\xef\xbb\xbf" + json.dumps(json.loads(result.read_bytes()), indent=1).encode() + b"\r\n\r\n")
    (shop.with_suffix(".pages") / "FORMAT").unlink()
    w4f.assert_pages(shop)


@pytest.mark.parametrize(
    ("change", "status", "said"),
    [
        (shutil.rmtree, 2, "no saved pages"),
        (lambda pages: (pages / "teas-1.json").unlink(), 1, "--update writes it"),
        (lambda pages: (pages / "teas-1.json").write_text("{"), 1, "is not JSON"),
        (lambda pages: (pages / "Product").rename(pages / "Prodcut"), 2, "did you mean Product?"),
        (lambda pages: (pages / "FORMAT").write_text("2"), 2, "format 1"),
    ],
)
def test_nothing_passes_for_want_of_a_check(shop, change, status, said):
    change(shop.with_suffix(".pages"))
    done = w4fc("test", shop)
    assert done.returncode == status
    assert said in done.stdout + done.stderr


def test_a_saved_page_keeps_its_address_and_charset(tmp_path):
    spec = tmp_path / "a.w4f"
    spec.write_text("EXTRACTION_RULES { text = a.txt; to: Url = a.getAttr(href); }")
    wrapper = wrapper_of(w4f.load(spec))
    markup = Document("<a href=b>да</a>".encode("koi8-r"), "https://shop.example/a", "koi8-r")
    page = save_page(spec, wrapper, wrapper.default, "one", markup)
    assert page.expected() == {"text": "да", "to": "https://shop.example/b"}
    w4f.assert_pages(spec)


def test_lists_are_aligned_before_they_are_compared():
    assert list(differences({"x": ["a", "b", "c"]}, {"x": ["new", "a", "b", "c"]})) == ['x[0]: saved absent, now "new"']
    assert list(differences({"x": Decimal("1.50"), "y": 1}, {"x": Decimal("1.5"), "y": True})) == [
        "y: saved 1, now true"
    ]
