import gzip
import random
import socket
import ssl
import sys
import threading

import ada_url
import pytest
import trustme

import w4f
from tests.retrieval.servers import Reply, redirect
from tests.retrieval.test_requests import PAGE, spec


@pytest.fixture
def tls(monkeypatch, tmp_path):
    """Makes a server's side of TLS for a name, signed by an authority that the client trusts."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))

    def context(name="127.0.0.1", signer=authority):
        made = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        signer.issue_cert(name).configure_cert(made)
        return made

    return context


def fetch(url, **session):
    wrapper = spec()
    with wrapper.Session(**session) as made:
        return wrapper.get(url, session=made)


def test_https_after_http_in_one_session(serve, tls):
    packed = Reply(gzip.compress(PAGE.encode()), headers={"Content-Encoding": "gzip"})
    secure = serve({"/": redirect("/page", Set_Cookie="a=1; Secure"), "/page": packed}, tls=tls())
    assert fetch(serve(otherwise=redirect(secure.url)).url).title == "Hello"
    assert (secure.log[1].headers["host"], secure.log[1].headers["cookie"]) == (secure.host, "a=1")


@pytest.mark.parametrize("fault", [{"name": "shop.example"}, {"signer": trustme.CA()}], ids=["name", "signer"])
def test_a_wrong_certificate_is_refused(serve, tls, fault):
    server = serve(otherwise=PAGE, tls=tls(**fault))
    with pytest.raises(w4f.RetrievalError, match=r"cannot connect: .*CERTIFICATE"):
        fetch(server.url)
    assert server.log == []


def test_a_proxy_that_refuses_the_tunnel(serve, tls):
    server, proxy = serve(tls=tls()), serve(otherwise=Reply("", 407))
    with pytest.raises(w4f.RetrievalError, match="407"):
        fetch(server.url, proxy=proxy.url)
    assert [(each.method, each.target) for each in proxy.log] == [("CONNECT", server.host)]


@pytest.mark.parametrize(("scheme", "message"), [("socks5", "pip install socksio"), ("ftp", "not an http, https or")])
def test_a_proxy_that_cannot_be_used(serve, monkeypatch, scheme, message):
    monkeypatch.setitem(sys.modules, "socksio", None)
    server = serve()
    with pytest.raises(w4f.RetrievalError, match=message) as raised:
        fetch(server.url, proxy=f"{scheme}://ada:s3cret@{server.host}")
    assert ("s3cret" in str(raised.value), server.log) == (False, [])


def test_a_socks_proxy_that_is_none(serve):
    def answer():
        with listener.accept()[0] as connection:
            connection.recv(100)
            connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer, daemon=True).start()
        with pytest.raises(w4f.RetrievalError, match="does not answer as a SOCKS5 proxy"):
            fetch(serve().url, proxy=f"socks5://127.0.0.1:{listener.getsockname()[1]}")


def test_every_address_is_sent_as_a_browser_writes_it(serve):
    server, wrapper, draw = serve(otherwise=PAGE), spec(), random.Random(0)
    pieces = ["/", "/", "/", ".", "..", "?", "#", "%", "%2e", "a", "b", "Z9", "é", *"_~,:=+&-;@'\"<{|"]
    urls = [server.url + "/" + "".join(draw.choices(pieces, k=draw.randrange(7))) for _ in range(400)]
    with wrapper.Session() as session:
        for url in urls:
            wrapper.get(url, session=session)
    expected = [ada_url.URL(url).href.removeprefix(server.url).partition("#")[0] for url in urls]
    # The server takes the slashes at a path's start for one.
    assert server.paths == ["/" + each.lstrip("/") for each in expected]


def test_an_address_that_is_too_long_is_not_sent(serve):
    server = serve(otherwise=PAGE)
    with pytest.raises(w4f.RetrievalError, match="URL too long"):
        fetch(f"{server.url}/{'a' * 70_000}")


def test_a_chunked_post_has_no_length(serve):
    server = serve(otherwise=PAGE)
    spec('chunked(url: Url) { URL: "$url$"; METHOD: POST; HEADER: "Transfer-Encoding" = "chunked"; }').chunked(
        server.url
    )
    assert "content-length" not in server.log[0].headers


def test_a_body_that_cannot_be_decompressed(serve):
    server = serve(otherwise=Reply(PAGE, headers={"Content-Encoding": "gzip"}))
    with pytest.raises(w4f.RetrievalError, match="the answer broke off"):
        fetch(server.url)
