"""Wrappers with pandas and Scrapy."""

import json
import runpy
import subprocess
import sys
from decimal import Decimal

import pandas

import w4f
from tests.batch.samples import example_site
from tests.support import EXAMPLES


def test_a_list_of_records_is_a_data_frame():
    rules = (
        "books: list[Book] = li[*] ( title: str = .a.txt # price: Decimal = .b.txt # page: Link[Page] = .a.click() );"
    )
    html = "<li><a href=tides>Tides</a><b>£9.50</b><li><a href=moss>Moss</a><b>£12.25</b>"
    page = w4f.loads(f"EXTRACTION_RULES {{ {rules} }}").parse(html, url="http://shop.test/")
    frame = pandas.DataFrame(page.books)
    assert list(frame.columns) == ["title", "price", "page"]
    assert (list(frame.title), frame.price.sum()) == (["Tides", "Moss"], Decimal("21.75"))
    assert frame.page[1].url == "http://shop.test/moss"


def test_the_spider_finds_every_product_of_its_category(tmp_path):
    with example_site() as site:
        command = [sys.executable, "-m", "scrapy", "runspider", EXAMPLES / "scrapy" / "spider.py", "-L", "ERROR"]
        command += ["-a", f"site={site}", "-O", "products.jsonl"]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True, timeout=120)
    assert result.stderr == ""
    found = map(json.loads, (tmp_path / "products.jsonl").read_text("utf-8").splitlines())
    stock = runpy.run_path(EXAMPLES / "site" / "stock.py")["PRODUCTS"]
    wanted = sorted((each.name, Decimal(str(each.price))) for each in stock if each.category == "tea")
    assert sorted((each["name"], Decimal(each["price"])) for each in found) == wanted != []
