"""Sitemaps and files in the form of a crawl."""

import pytest
from playwright.sync_api import expect

from tests.studio.drivers import Refused
from w4f.crawl import Job


@pytest.fixture
def spec(folder):
    (folder / "teas.w4f").write_text("EXTRACTION_RULES { name: str = h1.txt; picture: File = img.getAttr(src); }")
    return folder / "teas.w4f"


def test_a_crawl_from_a_sitemap_with_its_files(spec, ui, site, folder):
    ui.tab.get_by_role("link", name="Jobs").click()
    ui.press("New crawl")
    dialog = ui.tab.locator("dialog")
    dialog.get_by_role("combobox", name="Start from").press("End")
    texts = {"Sitemaps": f"{site}/sitemap.xml", "Only addresses": "(harbour", "Folder for files": "pictures"}
    for label, text in texts.items():
        ui.type(dialog.get_by_role("textbox", name=label), text)
    ui.type(dialog.get_by_role("spinbutton", name="Delay"), "0")
    ui.confirm("Start")
    expect(dialog).to_contain_text("is no regex")
    expect(dialog).not_to_contain_text("--")

    ui.type(dialog.get_by_role("textbox", name="Only addresses"), "harbour-breakfast")
    ui.confirm("Start")
    expect(ui.tab.locator("#jobs aside .state")).to_have_text("done")
    (picture,) = (folder / "pictures").iterdir()
    assert picture.read_text().startswith("<svg")
    expect(ui.tab.locator("#jobs tbody tr")).to_contain_text(["Harbour Breakfast"])
    expect(ui.tab.locator("#jobs thead")).to_contain_text("picture_path")
    ui.press("Edit")
    expect(dialog.get_by_role("textbox", name="Folder for files")).to_have_value("pictures")


def test_files_stay_inside_the_studios_folder(spec, calls, site, folder):
    start = {"urls": [f"{site}/product/harbour-breakfast"]}
    with pytest.raises(Refused, match="outside"):
        calls("job/create", name="a", spec="teas.w4f", start=start, settings={"files": "../out"})
    Job.create(folder / "b.job", spec, **start, files=folder.parent / "out")
    with pytest.raises(Refused, match="outside"):
        calls("job/start", name="b.job")
    with pytest.raises(Refused, match="outside"):
        calls("job/change", name="b.job", settings={"files": "../out"})
    assert not (folder.parent / "out").exists()
