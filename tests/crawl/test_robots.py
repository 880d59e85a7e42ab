"""robots.txt, by RFC 9309."""

import pytest

from tests.retrieval.test_standards import LINKS
from w4f.crawl.fetching.robots import Robots


def test_robots_txt_is_followed_to_another_host(site, other_site, crawl):
    """Rules that a redirect leads to hold for the first host, even across authorities (section 2.3.1.2)."""
    rules = other_site.page("/robots.txt", "User-agent: *\nDisallow: /private\n", type="text/plain")
    site.page("/robots.txt", "", f"Location: {rules}", status="301 Moved Permanently")
    crawl(LINKS, site.page("/", '<h1>Home</h1><a href="/private">next</a>'))
    assert "/" in site.targets and "/private" not in site.targets


def test_dot_segments_do_not_get_round_robots_txt(site, crawl):
    """A rule is held against the path that would be sent."""
    site.page("/robots.txt", "User-agent: *\nDisallow: /private\n", type="text/plain")
    crawl(LINKS, site.page("/", f'<h1>Home</h1><a href="{site.url}/a/../private">next</a>'))
    assert "/" in site.targets and [target for target in site.targets if "private" in target] == []


def test_robots_txt_is_looked_up_by_the_product_token(site, crawl):
    """The group of the product token holds, not that of another word in a longer User-Agent (section 2.2.1)."""
    rules = "User-agent: TeaBot\nDisallow: /private\n\nUser-agent: Googlebot\nAllow: /\n"
    site.page("/robots.txt", rules, type="text/plain")
    spec = 'OPTIONS { user_agent: "TeaBot/1.0 (like Googlebot)"; }' + LINKS
    crawl(spec, site.page("/", '<h1>Home</h1><a href="/private">next</a>'))
    assert "/" in site.targets and "/private" not in site.targets


@pytest.mark.parametrize("agent", ["TeaBot", "teabot/2 (+https://tea.test)", "Mozilla/5.0 (compatible; TeaBot/1.0)"])
def test_all_groups_of_our_token_count_and_no_other(agent):
    text = "User-agent: Tea\nDisallow: /a\nUSER-AGENT: teabot/1\nDisallow: /b\nUser-agent: TeaBot\nDisallow: /c\n"
    robots = Robots(text + "User-agent: *\nDisallow: /d\nUser-agent: Mozilla\nDisallow: /e", agent)
    assert [path for path in "abcde" if not robots.allows(f"http://shop.test/{path}")] == ["b", "c"]
    assert Robots("User-agent: Tea\nDisallow: /", agent).allows("http://shop.test/")


@pytest.mark.parametrize(("status", "fetched"), [("302 Found", True), ("204 No Content", True), ("501 No", False)])
def test_a_robots_txt_without_rules(status, fetched, site, crawl):
    site.page("/robots.txt", "", "Location: /robots.txt", status=status)
    crawl(LINKS, site.page("/", "<h1>Home</h1>"))
    assert ("/" in site.targets) == fetched
