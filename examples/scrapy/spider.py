"""A Scrapy spider that leaves the extraction to a wrapper.

python examples/site/serve.py &
scrapy runspider examples/scrapy/spider.py -a site=http://127.0.0.1:8000 -O products.jsonl
"""

from pathlib import Path
from typing import ClassVar

import scrapy

import w4f

shop = w4f.load(Path(__file__).with_name("shop.w4f"))


class ShopSpider(scrapy.Spider):
    name = "shop"
    site = "http://127.0.0.1:8000"
    custom_settings: ClassVar = {"TELNETCONSOLE_ENABLED": False}

    async def start(self):
        yield scrapy.Request(f"{self.site}/shop/tea/")

    def parse(self, response):
        # The response brings its address, so the links are absolute.
        listing = shop.parse(response)
        for link in listing.products:
            yield scrapy.Request(link.url, self.parse_product)
        if listing.next:
            yield scrapy.Request(listing.next.url)

    def parse_product(self, response):
        # A dataclass is a Scrapy item as it is.
        yield shop.parse(response, shop.Product)
