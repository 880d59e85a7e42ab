from concurrent.futures import ThreadPoolExecutor

import pytest

import w4f
from tests.retrieval.servers import Accounts, Reply, redirect
from tests.support import EXAMPLES

pytestmark = pytest.mark.usefixtures("credentials")


def spec(login=Accounts.SPEC):
    return w4f.loads(f"""
        RETRIEVAL_RULES {{ get(url: Url) {{ URL: "$url$"; }} post(url: Url) {{ URL: "$url$"; METHOD: POST; }} {login} }}
        EXTRACTION_RULES {{ title = h1.txt; next: Link[Page] | None = css("a.next").click(); }}""")


def private(seen):
    return f"<h1>Private {seen.path}</h1>"


@pytest.mark.parametrize("logged_out", [None, "<h1>Guest</h1>", Reply("", 401), Reply("", 403)])
def test_it_runs_once_and_again_when_it_has_run_out(serve, logged_out):
    accounts = Accounts(private, logged_out)
    url, wrapper = serve(otherwise=accounts).url, spec()
    assert [wrapper.get(f"{url}/{at}").title for at in (1, 2)] == ["Private /1", "Private /2"]
    assert accounts.logins == 1
    accounts.valid.clear()
    with ThreadPoolExecutor(4) as pool:
        titles = list(pool.map(lambda at: wrapper.get(f"{url}/{at}").title, range(8)))
    assert (titles, accounts.logins) == ([f"Private /{at}" for at in range(8)], 2)


def test_a_wrong_password_is_tried_once_and_never_shown(serve, monkeypatch):
    monkeypatch.setenv("TEST_PASSWORD", "not the password")
    server, wrapper = serve(otherwise=Accounts(private)), spec()
    for _ in range(2):
        with pytest.raises(w4f.RetrievalError, match=r"the login failed: .*EXPECT") as caught:
            wrapper.get(f"{server.url}/1")
    assert "not the" not in str(caught.value)
    assert [(each.method, each.path) for each in server.log] == [("GET", "/login"), ("POST", "/login")]
    monkeypatch.setenv("TEST_PASSWORD", Accounts.PASSWORD)
    assert wrapper.get(f"{server.url}/1").title == "Private /1"


def test_a_page_that_is_never_logged_in_is_an_error(serve):
    url = serve({"/guest": "<h1>Guest</h1>"}, Accounts(private)).url
    with pytest.raises(w4f.RetrievalError, match="/guest: the page is not logged in"):
        spec().get(f"{url}/guest")


def test_a_post_is_repeated_only_if_it_met_the_login(serve):
    accounts = Accounts(private)
    server, wrapper = serve({"/order": "<h1>Thank you</h1>"}, accounts), spec()
    wrapper.get(server.url)
    accounts.valid.clear()
    assert wrapper.post(f"{server.url}/list").title == "Private /list"
    with pytest.raises(w4f.RetrievalError, match="not logged in"):
        wrapper.post(f"{server.url}/order")
    assert len(server.hits("/order")) == 1


def test_without_expect_a_password_field_tells(serve, monkeypatch, caplog):
    accounts = Accounts(private)
    url, wrapper = serve(otherwise=accounts).url, spec(Accounts.SPEC.replace('EXPECT: css(".logout");', ""))
    assert "without EXPECT" in caplog.text
    wrapper.get(url)
    accounts.valid.clear()
    assert wrapper.get(f"{url}/1").title == "Private /1"
    accounts.valid.clear()
    monkeypatch.setenv("TEST_PASSWORD", "wrong")
    with pytest.raises(w4f.RetrievalError, match="still asks for a password"):
        wrapper.get(url)


@pytest.mark.parametrize("how", ["action", "redirect"])
def test_the_password_goes_to_no_other_host(serve, how):
    other = serve()
    form = "<form method=post action={}><input name=user><input name=password></form>"
    server = serve({"/login": form.format(other.url if how == "action" else "/on"), "/on": redirect(other.url, 307)})
    with pytest.raises(w4f.RetrievalError, match=f"a secret would go to {other.url}"):
        spec().get(server.url)
    assert not other.log


def test_a_link_to_another_host_is_not_logged_in_to(serve):
    other = serve({"/": "<h1>Elsewhere</h1>"})
    url = serve(otherwise=Accounts(lambda seen: f'<a class=next href="{other.url}/">')).url
    assert (spec().get(url).next.fetch().title, other.paths) == ("Elsewhere", ["/"])


def test_the_example_shops_login(shop, monkeypatch):
    monkeypatch.setenv("SHOP_USER", "guest")
    monkeypatch.setenv("SHOP_PASSWORD", "teapot")
    assert w4f.load(EXAMPLES / "site" / "account.w4f").orders(shop).orders[0].number == "F-2040"
