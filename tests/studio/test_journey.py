"""From an address to a spreadsheet by clicks alone, in the studio as `w4fc studio` starts it."""

import re
import signal
import subprocess
import sys
from decimal import Decimal

import openpyxl
import pytest
from playwright.sync_api import expect

import w4f
from tests.studio.drivers import Ui
from tests.support import EXAMPLES, exact_json, w4fc
from w4f.crawl import Job


@pytest.fixture
def process(folder):
    command = [sys.executable, "-m", "w4f.cli", "studio", folder, "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        yield process
        process.kill()


def teas(site):
    """What the example's own, written spec finds."""
    shop, rows = w4f.load(EXAMPLES / "site" / "site.w4f"), []
    link = shop.shop(site=site).categories[0].page
    while link:
        page = link.fetch()
        rows += [(card.name, card.price, card.page.url, card.page.fetch().stock) for card in page.products]
        link = page.next
    return rows


def test_from_a_page_to_a_spreadsheet(tab, process, site, folder):
    ui = Ui(tab, process.stdout.readline().strip())
    ui.open(f"{site}/shop/tea/")

    ui.pick("h2 a", 0, "Add field")
    ui.expect_found("title", 1)
    ui.pick("h2 a", 1, "make records")
    ui.expect_found("products.title", 7)
    ui.pick(".price", 2, "Add field")
    ui.press("Read as decimal numbers")
    expect(tab.get_by_label("Type", exact=True)).to_have_value("Decimal")
    ui.pick(".sponsored a", 0, "Not one of “products”")
    ui.expect_found("products", 6)
    ui.pick("a.next", 0, "Next page")

    ui.pick("h2 a", 0, "Detail link")
    ui.double_click_word(".facts tr:last-child td", "42")
    expect(ui.card.locator("mark")).to_have_text("42")
    ui.act("Add field")
    tab.get_by_label("Type", exact=True).select_option("Whole number")
    expect(ui.editor).to_have_value(re.compile(r"availability: int = .*, match /"))

    ui.press("Crawl…")
    ui.confirm("Save")
    ui.type(tab.get_by_label("Delay, seconds"), "1000")
    ui.confirm("Start")
    state = tab.locator("#jobs article .state")
    expect(state).to_have_text("running")
    ui.press("Pause")
    expect(state).to_have_text("paused")
    assert Job(folder / "my_site.job").status().queued > 0
    ui.press("Edit")
    ui.type(tab.get_by_label("Delay, seconds"), "0")
    ui.confirm("Save")
    expect(tab.locator("dialog")).to_have_count(0)
    ui.press("Resume")
    expect(state).to_have_text("done")
    expect(tab.locator("[data-count=done] b")).to_have_text("17")
    expect(tab.locator("#jobs tbody tr")).to_have_count(14)

    ui.press("Download")
    download = ui.download(lambda: ui.choose("Excel workbook"))
    assert download.suggested_filename == "my_site-Detail.xlsx"
    with download.path().open("rb") as file:
        heading, *rows = openpyxl.load_workbook(file).active.values
    expected = teas(site)
    assert heading == ("url", "availability", "Product.title", "Product.price")
    assert [(name, Decimal(str(price)), url, stock) for url, stock, name, price in rows] == expected

    listing = exact_json(w4fc("run", folder / "my_site.w4f", f"{site}/shop/tea/?page=2").stdout)
    assert [tuple(each.values()) for each in listing["products"]] == [each[:3] for each in expected[6:12]]
    assert listing["next"] == f"{site}/shop/tea/?page=3"


def test_ctrl_c_pauses_the_crawls_and_the_command_line_resumes_them(tab, process, site, folder):
    spec = folder / "title.w4f"
    spec.write_text('EXTRACTION_RULES { first = h2.txt; next: Link[Page] | None = css("a.next").click(); }')
    job = Job.create(folder / "tea.job", spec, urls=[f"{site}/shop/tea/"], delay=1000)
    ui = Ui(tab, process.stdout.readline().strip() + "#jobs")
    ui.press("Start")
    expect(tab.locator("#jobs article .state")).to_have_text("running")
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 0
    assert "Traceback" not in process.stderr.read()
    assert job.status().state == "paused"
    assert "without a word" not in job.status().reason

    assert w4fc("crawl", spec, f"{site}/shop/tea/", "--job", job.path, "--delay", 0).returncode == 0
    assert (job.status().state, job.status().done) == ("done", 3)


def test_wrong_calls(studio, folder):
    taken = w4fc("studio", folder, "--port", studio.port, "--no-open")
    assert (taken.returncode, taken.stdout) == (2, "")
    assert f"cannot listen on port {studio.port}" in taken.stderr
    absent = w4fc("studio", folder / "absent", "--no-open")
    assert absent.returncode == 2
    assert "absent is not a folder" in absent.stderr
