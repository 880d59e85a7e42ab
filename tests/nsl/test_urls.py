"""A Url is what a browser gives as a link's href. Nothing is fetched."""

import random

import pytest

import w4f
from w4f.nsl.errors import BadValue
from w4f.nsl.urls import Base, is_normal, resolve


def url_of(href):
    wrapper = w4f.loads("EXTRACTION_RULES { to: Url | None = a.getAttr(href); }")
    return wrapper.parse(f'<a href="{href}">link</a>', url="http://shop.test/teas/").to


URLS = {
    "upper-case host": ("HTTP://Shop.TEST/Tea", "http://shop.test/Tea"),
    "default port": ("https://shop.test:443/tea", "https://shop.test/tea"),
    "empty path": ("http://shop.test?q=tea", "http://shop.test/?q=tea"),
    "dot segments": ("http://shop.test/a/./b/../tea", "http://shop.test/a/tea"),
    "backslashes": ("http://shop.test\\a\\tea", "http://shop.test/a/tea"),
    "international host": ("http://bücher.test/", "http://xn--bcher-kva.test/"),
    "spaces": ("http://shop.test/green tea?q=a b", "http://shop.test/green%20tea?q=a%20b"),
    "tabs and newlines": ("http://shop.test/a/.\t./t\nea", "http://shop.test/tea"),
}


@pytest.mark.parametrize("case", URLS)
def test_an_absolute_url_is_normalised(case):
    """A Url is what a browser gives as the link's href."""
    written, meant = URLS[case]
    assert url_of(written) == meant


@pytest.mark.parametrize("href", ["http://shop.test:99999/", "http://shop^test/", "http://"])
def test_an_invalid_url_is_an_error(href):
    with pytest.raises(w4f.ExtractionError, match="is not an address"):
        url_of(href)


def test_without_an_address_a_reference_stays_relative():
    assert [Base(None).url(" ../a b "), Base(None, "/shop/").url("a")] == ["../a b", "/shop/a"]


def test_the_short_cuts_agree_with_the_parser():
    draw = random.Random(0)
    pieces = [*"///..??#%aZ09é _~,:=+&-;@'\"<>{|^`()\\\t", "..", "../", "../", "!*", "%2e", "%2E", "xn--", "0x", "b.c"]
    for _ in range(20_000):
        text = "".join(draw.choices(pieces, k=draw.randrange(1, 7)))
        for url in (f"http://{text}/", f"https://a.test/{text}"):
            assert not is_normal(url) or resolve(url) == url
        base = draw.choice(["http://a", "http://u:p@a.test:81/b//c?d/e#f/g", "https://a.test/b/"])
        try:
            assert Base(base).url(text) == (resolve(text, base) if text.strip() else None)
        except BadValue:
            assert resolve(text, base) is None
