"""Cookies, by RFC 6265."""

import pytest

import w4f
from tests.retrieval.test_standards import GET, TITLE
from w4f.runtime.http.cookies import CookieJar


def test_a_cookie_header_goes_with_the_sessions_cookies(site):
    """A cookie that the spec writes is added to those that the site has set."""
    rule = 'RETRIEVAL_RULES { get(url: Url) { URL: "$url$"; HEADER: "Cookie" = "consent=yes"; } }'
    wrapper = w4f.loads(rule + TITLE)
    with wrapper.Session() as session:
        wrapper.get(site.page("/first", "<h1>First</h1>", "Set-Cookie: basket=7"), session=session)
        wrapper.get(site.page("/second", "<h1>Second</h1>"), session=session)
    assert sorted(site.requests[-1].headers["Cookie"].split("; ")) == ["basket=7", "consent=yes"]


def test_a_host_only_cookie_stays_with_its_host(site):
    """A cookie without Domain does not go to a sub-domain. The site acts as the proxy, so no name is looked up."""
    site.page("*", "<h1>Tea</h1>", "Set-Cookie: basket=7")
    wrapper = w4f.loads(GET + TITLE)
    with wrapper.Session(proxy=site.url) as session:
        for host in ("shop.test", "shop.test", "users.shop.test"):
            wrapper.get(f"http://{host}/", session=session)
    assert [each.headers["Cookie"] for each in site.requests] == [None, "basket=7", None]


@pytest.mark.parametrize(
    ("headers", "url", "sent"),
    [
        (["a=1"], "https://www.shop.co.uk:8443/tea/x", ["a=1"]),
        (["a=1"], "https://www.shop.co.uk/teapot", []),
        (["a=1; Path=/te"], "https://www.shop.co.uk/tea", []),
        (["a=1; Path=/", "b=2", "c=3; Path=/", "a=4; Path=/"], "https://www.shop.co.uk/tea/", ["b=2", "a=4", "c=3"]),
        (["a=1; Domain=.SHOP.co.uk"], "https://cdn.shop.co.uk/tea", ["a=1"]),
        (["a=1; Domain=shop.co.uk"], "https://workshop.co.uk/tea", []),
        (["a=1; Domain=co.uk", "b=2; Domain=uk", "c=3; Domain=other.co.uk"], "https://other.co.uk/tea", []),
        (["a=1; Secure", "b=2"], "http://www.shop.co.uk/tea", ["b=2"]),
        (["a=1", "a=; Max-Age=0; Expires=Fri, 01 Jan 2100 00:00:00 GMT"], "https://www.shop.co.uk/tea", []),
        (["a=1", "a=; expires=Thursday, 01-Jan-70 00:00:01 GMT"], "https://www.shop.co.uk/tea", []),
        (["a=1; Expires=soon", "b=2; Expires=31 Feb 2000 0:0:0"], "https://www.shop.co.uk/tea", ["a=1", "b=2"]),
        (['a="x, y=z"', "bare", " c = 3 "], "https://www.shop.co.uk/tea", ['a="x, y=z"', "bare", "c=3"]),
        (["__Host-a=1; Secure", "__Secure-b=2", "c=" + "x" * 5000], "https://www.shop.co.uk/tea", []),
    ],
)
def test_which_cookies_go_where(headers, url, sent):
    jar = CookieJar()
    for header in headers:
        jar.receive("https://www.shop.co.uk/tea/sencha?from=/a/b", header)
    assert jar.pairs(url) == sent
