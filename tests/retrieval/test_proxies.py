"""Lists of proxies. Each proxy here answers for the site itself."""

import pytest

import w4f
from tests.retrieval.servers import Reply
from tests.retrieval.test_requests import PAGE, spec


def titles(proxies, url, times, rule="get"):
    wrapper = spec(options="timeout: 5;")
    with wrapper.Session(proxy=proxies) as session:
        return [getattr(wrapper, rule)(url, session=session).title for _ in range(times)]


def test_proxies_take_turns(serve):
    proxies = [serve(otherwise=f"<h1>{name}</h1>").url for name in "ab"]
    assert titles(proxies, serve().url, 4) == [*"abab"]


@pytest.mark.parametrize("rule", ["get", "post"])
def test_a_proxy_that_is_down_is_set_aside(serve, closed_port, caplog, rule):
    down, good = closed_port.replace("//", "//ada:s3cret@"), serve(otherwise=PAGE)
    assert titles([down, good.url], serve().url, 4, rule) == ["Hello"] * 4
    assert (caplog.text.count("is set aside"), "s3cret" in caplog.text, len(good.log)) == (1, False, 4)


@pytest.mark.parametrize("reply", [Reply("", 407), Reply("", 502), Reply(fault="reset")], ids=["407", "502", "reset"])
def test_a_proxy_that_fails_is_asked_once(serve, reply):
    bad = serve(otherwise=reply)
    assert titles([bad.url, serve(otherwise=PAGE).url], serve().url, 4) == ["Hello"] * 4
    assert len(bad.log) == 1


@pytest.mark.parametrize(("status", "rule", "asked"), [(404, "get", 1), (502, "get", 3), (502, "post", 1)])
def test_a_fault_of_the_site_sets_none_aside(serve, caplog, status, rule, asked):
    proxies = [serve(otherwise=Reply("", status)) for _ in range(4)]
    with pytest.raises(w4f.RetrievalError, match=str(status)):
        titles([each.url for each in proxies], serve().url, 1, rule)
    assert (sum(len(each.log) for each in proxies), "set aside" in caplog.text) == (asked, False)


def test_when_all_are_set_aside_all_are_tried_again(serve):
    proxies, wrapper, url = [serve(otherwise=Reply("", 407)) for _ in range(2)], spec(), serve().url
    with wrapper.Session(proxy=[each.url for each in proxies]) as session:
        with pytest.raises(w4f.RetrievalError, match="407"):
            wrapper.get(url, session=session)
        proxies[1].otherwise = PAGE
        assert wrapper.get(url, session=session).title == "Hello"
