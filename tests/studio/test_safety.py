"""Each promise of the studio's safety, tried on servers and files that the test makes itself."""

import http.client
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files

import pytest
from playwright.sync_api import expect

from tests.studio.drivers import Refused, Ui

SPEC = "EXTRACTION_RULES {\n  title = h1.txt;\n}\n"


def status(studio, path, method="POST", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", studio.port)
    headers = {"Content-Type": "application/json"} | {name.replace("_", "-"): each for name, each in headers.items()}
    connection.request(method, path, "{}" if method == "POST" else None, headers)
    with connection.getresponse() as response:
        return response.status


@pytest.fixture
def listener():
    """A server that notes the path and the Referer of each request."""
    heard = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append((self.path, self.headers.get("Referer")))
            self.send_response(204)
            self.end_headers()

        do_POST = do_GET

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", heard
        server.shutdown()


def test_it_listens_on_loopback_only(studio):
    assert studio._server.socket.getsockname() == ("127.0.0.1", studio.port)


def test_the_page_and_every_call_need_the_token(studio):
    assert status(studio, f"/?token={studio.token}", "GET") == 200
    assert [status(studio, path, "GET") for path in ("/", "/?token=", "/?token=%C3%A9")] == [403] * 3
    assert status(studio, "/api/folder", X_Studio_Token=studio.token) == 200
    paths = [rule.rule for rule in studio.app.url_map.iter_rules() if rule.rule.startswith("/api/")]
    assert len(paths) > 20
    for path in paths:
        assert status(studio, f"{path}?token={studio.token}") == status(studio, path, X_Studio_Token="other") == 403


@pytest.mark.parametrize(
    ("header", "value", "expected"),
    [
        ("Host", "localhost:{}", 200),
        ("Host", "other.test:{}", 403),
        ("Host", "127.0.0.1", 403),
        ("Origin", "http://127.0.0.1:{}", 200),
        ("Origin", "http://127.0.0.1", 403),
        ("Origin", "http://other.test:{}", 403),
        ("Origin", "null", 403),
    ],
)
def test_host_and_origin(studio, header, value, expected):
    assert status(studio, "/api/folder", X_Studio_Token=studio.token, **{header: value.format(studio.port)}) == expected


@pytest.mark.parametrize("way", ["../outside/", "{outside}/", "link/"])
def test_nothing_outside_the_folder_is_read_or_written(calls, folder, way):
    (outside := folder.parent / "outside").mkdir()
    (outside / "a.w4f").write_text(SPEC)
    (outside / "a.html").write_text("<h1>Outside</h1>")
    (folder / "link").symlink_to(outside)
    (folder / "own.w4f").write_text(SPEC)
    way, start = way.format(outside=outside), {"start": {"urls": ["http://127.0.0.1/"]}, "settings": {}}
    calls.open("<h1>Inside</h1>")
    for path, given in [
        ("read", {"name": f"{way}a.w4f"}),
        ("save", {"name": f"{way}b.w4f"}),
        ("open", {"file": f"{way}a.html"}),
        ("test", {"name": f"{way}a.w4f", "as": "b"}),
        ("rename", {"name": "own.w4f", "to": f"{way}b.w4f"}),
        ("rename", {"name": f"{way}a.w4f", "to": "b.w4f"}),
        ("save", {"name": "b.w4f", "from": f"{way}a.w4f"}),
        ("test/list", {"name": f"{way}a.w4f"}),
        ("test/delete", {"name": f"{way}a.w4f", "file": f"{way}a.html"}),
        ("drift", {"name": f"{way}a.w4f"}),
        ("job/create", {"name": f"{way}b", "spec": "own.w4f", **start}),
        ("job/create", {"name": "b", "spec": f"{way}a.w4f", **start}),
        ("job/delete", {"name": f"{way}a.job"}),
    ]:
        with pytest.raises(Refused, match="outside the studio's folder"):
            calls(path, text=SPEC, **given)
    assert sorted(path.name for path in outside.iterdir()) == ["a.html", "a.w4f"]
    assert calls("folder")["specs"] == ["own.w4f"]


def test_saved_pages_do_not_lead_out_of_the_folder(calls, folder):
    (outside := folder.parent / "outside").mkdir()
    calls.open("<h1>Inside</h1>")
    with pytest.raises(Refused, match="cannot be the name"):
        calls("test", name="a.w4f", text=SPEC, **{"as": "../../outside/b"})
    (folder / "a.pages").symlink_to(outside)
    with pytest.raises(Refused, match="outside the studio's folder"):
        calls("test", name="a.w4f", text=SPEC, **{"as": "b"})
    assert not any(outside.iterdir())


def test_only_specs_are_written_and_only_web_addresses_are_fetched(calls, folder):
    with pytest.raises(Refused, match=r"does not end in \.w4f"):
        calls("save", name="notes.txt")
    (folder.parent / "a.html").write_text("<h1>Outside</h1>")
    with pytest.raises(Refused, match="only http and https"):
        calls("open", url=(folder.parent / "a.html").as_uri())


def test_a_saved_page_gets_only_the_looks_beside_it(calls, studio, folder):
    for name in ("saved/page.html", "saved/page_files/a.css", "saved/a.w4f", "other.css"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("p {}")
    key = calls.open(file="saved/page.html")["id"]
    assert status(studio, f"/beside/{key}/saved/page_files/a.css", "GET") == 200
    for path in (f"{key}/saved/a.w4f", f"{key}/other.css", "key/saved/page_files/a.css"):
        assert status(studio, f"/beside/{path}", "GET") in (400, 404)


def test_a_spec_that_changed_on_disk_is_not_overwritten_unasked(ui, folder):
    ui.paste_spec(SPEC)
    ui.press("Save")
    ui.confirm("Save")
    expect(ui.button("Save")).to_be_disabled()
    ui.append("// mine\n")
    (folder / "my_site.w4f").write_text(SPEC + "// theirs\n")
    ui.press("Save")
    expect(ui.tab.locator("dialog")).to_contain_text("my_site.w4f changed on disk")
    ui.confirm("Save as…")
    ui.type(ui.tab.get_by_role("dialog", name="Save the spec").get_by_role("textbox"), "my_site")
    ui.confirm("Save")
    expect(ui.tab.locator("dialog .problem")).to_have_text("my_site.w4f exists already")
    ui.type(ui.tab.get_by_role("dialog").get_by_role("textbox"), "mine")
    ui.confirm("Save")
    expect(ui.tab.locator("dialog")).to_have_count(0)
    assert (folder / "my_site.w4f").read_text() == SPEC + "// theirs\n"
    assert (folder / "mine.w4f").read_text() == SPEC + "// mine\n"


def test_a_spec_keeps_its_line_ends_and_its_mark(calls, folder):
    (folder / "a.w4f").write_bytes(b"\xef\xbb\xbf" + SPEC.replace("\n", "\r\n").encode())
    read = calls("read", name="a.w4f")
    assert read["text"] == SPEC
    calls("save", name="a.w4f", text=SPEC + "// more\n", version=read["version"])
    assert (folder / "a.w4f").read_bytes() == b"\xef\xbb\xbf" + (SPEC + "// more\n").replace("\n", "\r\n").encode()


def test_a_viewed_page_runs_nothing_submits_nothing_and_cannot_call_the_studio(ui, studio, folder, listener):
    there, heard = listener
    (folder / "busy.html").write_text(f"""
        <meta http-equiv="refresh" content="0; url={there}/refresh"><link rel="prefetch" href="{there}/prefetch">
        <meta name="referrer" content="unsafe-url"><script src="{there}/script"></script>
        <script>fetch("{there}/inline")</script><body onload="fetch('{there}/onload')">
        <img src="absent.png" onerror="fetch('{there}/onerror')"><svg><script>fetch("{there}/svg")</script></svg>
        <iframe src="{there}/frame"></iframe><object data="{there}/object"></object><embed src="{there}/embed">
        <form action="{there}/form" method="post"><input id="field"><button formaction="{there}/b">Send</button></form>
        <p><a href="{there}/link" ping="{there}/ping" target="_top">Away</a></p>
        <p><a href="javascript:fetch('{there}/javascript')">Run</a></p>
        <img src="/api/folder?token={studio.token}"><img src="{there}/picture" referrerpolicy="unsafe-url">""")
    with ui.tab.expect_response(re.compile(r"/api/folder\?token")) as call, ui.tab.expect_response(f"{there}/picture"):
        ui.open_file("busy.html")
    assert call.value.status == 403
    for selector in ("text=Send", "text=Away", "text=Run", "#field"):
        ui.page.locator(selector).click()
        expect(ui.card).to_be_visible()
        ui.tab.keyboard.press("Escape")
    ui.page.locator("#field").press("Enter")

    # Even what the studio's own code let through would meet the sandbox and the content policy.
    ui.tab.evaluate(
        """(there) => {
          const page = document.querySelector("#frame").contentDocument;
          page.body.append(Object.assign(page.createElement("script"), { textContent: `fetch("${there}/late")` }));
          page.body.append(Object.assign(page.createElement("iframe"), { src: `${there}/late-frame` }));
          Object.assign(page.forms[0], { action: `${there}/late-form` }).submit();
        }""",
        there,
    )
    ui.pick("text=Away", 0, "Add field")
    assert heard == [("/picture", None)]
    assert (ui.tab.url, len(ui.tab.context.pages)) == (studio.address, 1)


def test_what_a_page_says_is_shown_as_text(ui, folder):
    markup = "<img src=x id=made><b>bold</b>"
    escaped = markup.replace("<", "&lt;")
    (folder / "a.html").write_text(f"<title>{escaped}</title><p title='{markup}'>{escaped}</p>")
    ui.open_file("a.html")
    ui.page.locator("p").click()
    expect(ui.card.locator(".value")).to_have_text(markup)
    ui.act("Add field")
    for place in ("#results td", "#tabs .title", "#tree", "#element dl", ".sample", ".option >> nth=0"):
        expect(ui.tab.locator(place)).to_contain_text(markup)
    for view, text in (("JSON", markup), ("XML", "&lt;img src=x")):
        ui.press(view)
        expect(ui.tab.locator("#results pre")).to_contain_text(text)
        assert ui.tab.locator("#made").count() == 0


def test_all_that_the_studio_loads_is_in_its_package(tab, studio):
    asked = []
    tab.on("request", lambda request: asked.append(request.url))
    Ui(tab, studio.address)
    own = f"http://127.0.0.1:{studio.port}/"
    assert all(url.startswith(own) for url in asked)
    loaded = {url.removeprefix(f"{own}static/") for url in asked if url.startswith(f"{own}static/")}
    packaged = {each.name for each in files("w4f.studio").joinpath("static").iterdir()} - {"index.html"}
    assert loaded == packaged | {"vocabulary.js"}  # The server writes that one from the language's words.
