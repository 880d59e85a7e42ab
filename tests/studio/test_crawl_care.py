"""Crawls that need something of the user: secrets, a second run, or patience."""

import os
import threading

import pytest
from playwright.sync_api import expect

from tests.retrieval.servers import Accounts, Reply
from w4f.crawl import Job

TITLE = "EXTRACTION_RULES { title: str = h1.txt; }"
LINKS = 'EXTRACTION_RULES { title: str = h1.txt; links = css("a")[*] ( to: Link[Page] = .click() ); }'


def dialog(ui):
    return ui.tab.locator("dialog").last


def answer(ui, **texts):
    """Types into a dialog's boxes by their labels, and presses Enter."""
    for label, text in texts.items():
        ui.type(dialog(ui).get_by_label(label).first, text)
    ui.tab.keyboard.press("Enter")


def show_jobs(ui):
    ui.tab.get_by_role("link", name="Jobs").click()


def new_crawl(ui):
    show_jobs(ui)
    ui.press("New crawl")
    ui.type(dialog(ui).get_by_label("Delay, seconds"), "0")


def expect_job(ui, state, done):
    expect(ui.tab.locator("#jobs header .state")).to_have_text(state)
    expect(ui.tab.locator('#jobs [data-count="done"] b')).to_have_text(str(done))


def expect_nowhere(secret, ui, folder):
    assert not [path for path in folder.iterdir() if secret.encode() in path.read_bytes()]
    assert secret not in ui.tab.evaluate("JSON.stringify([sessionStorage, localStorage])")
    assert secret not in str(os.environ)


def make_job(folder, spec, *, run=True, **given):
    (folder / "a.w4f").write_text(spec)
    job = Job.create(folder / "a.job", folder / "a.w4f", delay=0, **given)
    if run:
        job.run()
    return job


def test_secrets_are_asked_for_again_when_wrong_and_serve_the_crawl(ui, serve, folder):
    server = serve(otherwise=Accounts(lambda seen: "<h1>Orders</h1>"))
    spec = f'RETRIEVAL_RULES {{ orders() {{ URL: "{server.url}/"; }} {Accounts.SPEC} }} {TITLE}'
    (folder / "a.w4f").write_text(spec)
    ui.open_spec("a.w4f")
    ui.press("orders()")
    answer(ui, TEST_USER="ada", TEST_PASSWORD="wrong")
    expect(dialog(ui)).to_contain_text("the login failed")
    answer(ui, TEST_PASSWORD=Accounts.PASSWORD)
    expect(ui.page.locator("h1")).to_have_text("Orders")
    new_crawl(ui)
    ui.tab.keyboard.press("Enter")
    expect_job(ui, "done", 1)
    expect_nowhere("s3cret", ui, folder)


def test_a_job_asks_for_its_secrets_when_it_starts(ui, serve, folder):
    server = serve(otherwise=Accounts(lambda seen: "<h1>Orders</h1>"))
    make_job(folder, f"RETRIEVAL_RULES {{ {Accounts.SPEC} }} {TITLE}", urls=[server.url], run=False)
    show_jobs(ui)
    ui.press("Start")
    answer(ui, TEST_USER="ada", TEST_PASSWORD="wrong")
    expect_job(ui, "failed", 0)
    ui.press("Resume")
    answer(ui, TEST_PASSWORD=Accounts.PASSWORD)
    expect_job(ui, "done", 1)


def test_a_secret_typed_for_one_site_is_unknown_to_the_spec_of_another(calls):
    def spec(port):
        return f'RETRIEVAL_RULES {{ a() {{ URL: "http://127.0.0.1:{port}/"; HEADER: "K" = env("TEST_KEY"); }} }}'

    calls("secrets/set", text=spec(1), values={"TEST_KEY": "open sesame"})
    assert calls("secrets/list", text=spec(1))["secrets"] == [{"name": "TEST_KEY", "known": True}]
    assert calls("secrets/list", text=spec(2))["secrets"] == [{"name": "TEST_KEY", "known": False}]


def behind_password(seen):
    is_known = seen.headers.get("authorization") == "Basic YWRhOnRlYXBvdA=="
    return "<h1>Private</h1><a href=/other>other</a>" if is_known else Reply("", 401)


def test_the_password_in_an_address_serves_its_crawl(ui, serve, folder):
    server = serve(otherwise=behind_password)
    ui.open(f"http://ada:teapot@{server.host}/")
    ui.pick("h1", 0, "Add field")
    ui.press("Crawl…")
    ui.type(dialog(ui).locator("input").first, "a")
    ui.tab.keyboard.press("Enter")
    answer(ui, **{"Delay, seconds": "0"})
    expect_job(ui, "done", 1)
    expect_nowhere("teapot", ui, folder)


def test_a_site_that_answers_401_gets_its_password_asked_for(ui, serve, folder):
    crawled, opened = serve(otherwise=behind_password), serve(otherwise=behind_password)
    make_job(folder, TITLE, urls=[crawled.url])
    show_jobs(ui)
    ui.press("Retry the failed")
    answer(ui, User="ada", Password="teapot")
    expect_job(ui, "done", 1)
    ui.tab.get_by_role("link", name="Workbench").click()
    ui.paste(ui.tab.get_by_label("Address of a page"), opened.url)
    ui.tab.keyboard.press("Enter")
    answer(ui, User="ada", Password="teapot")
    expect(ui.page.locator("h1")).to_have_text("Private")
    assert "authorization" not in opened.log[0].headers


def test_the_choices_of_a_form_stay_choices(ui, serve, folder):
    form = """<form action=/find><input name=q><select name=size><option value=s>Small<option value=l>Large</select>
        <input type=radio name=by value=age checked><input type=radio name=by value=price>
        <input type=checkbox name=new></form>"""
    server = serve({"/": form, "/find": lambda seen: f"<h1>{'/'.join(seen.query.values())}</h1>"})
    ui.paste_spec(TITLE)
    ui.open(server.url)
    ui.pick("input", 0, "Form")
    ui.press("Open a saved file or a retrieval rule")
    ui.choose("find(")
    expect(dialog(ui).locator("select")).to_have_count(3)
    ui.tab.keyboard.type("tea")
    for key in ("Tab", "ArrowDown", "Tab", "ArrowDown", "Tab", "ArrowDown"):
        ui.tab.keyboard.press(key)
    ui.confirm("Open")
    expect(ui.page.locator("h1")).to_have_text("tea/l/price/on")
    (folder / "a.w4f").write_text(ui.editor.input_value())
    new_crawl(ui)
    expect(dialog(ui).locator("select[name=size] option")).to_have_text(["Small", "Large"])


def test_a_finished_job_resumes_after_its_depth_or_hosts_are_edited(ui, serve, folder):
    other = serve({"/": "<h1>Away</h1>"})
    server = serve({"/": "<h1>One</h1><a href=/two>2</a>", "/two": f"<h1>Two</h1><a href={other.url}>3</a>"})
    make_job(folder, LINKS, urls=[server.url], depth=0)
    show_jobs(ui)
    for label, text, done in (("Depth limit", "5", 2), ("Other hosts to allow", other.host, 3)):
        expect(ui.button("Resume")).to_have_count(0)
        ui.press("Edit")
        ui.type(dialog(ui).get_by_label(label), text)
        ui.tab.keyboard.press("Enter")
        ui.press("Resume")
        expect_job(ui, "done", done)


def test_a_crawl_that_a_guard_cut_short_says_so_and_goes_on_when_it_is_lifted(ui, serve, folder):
    pages = {f"/{day}": f"<h1>Day {day}</h1><li>Closed</li><a href=/{day + 1}>next</a>" for day in range(4)}
    server = serve(pages | {"/4": "<h1>Day 4</h1>"})
    fields = 'items: list[str] = css("li")[*].txt; next: Link[Page] | None = a.click(); }'
    make_job(folder, TITLE.replace("}", fields), urls=[f"{server.url}/0"], max_similar=2)
    show_jobs(ui)
    expect_job(ui, "failed", 2)
    expect(ui.tab.locator("#jobs .remarks")).to_contain_text("raise “Similar pages allowed”")
    expect(ui.tab.locator("#jobs .remarks")).not_to_contain_text("--")
    ui.press("Edit")
    answer(ui, **{"Similar pages allowed": "10"})
    expect_job(ui, "paused", 2)
    ui.press("Resume")
    expect_job(ui, "done", 5)


def test_a_search_without_hits_has_a_hint_and_a_retry_tells_of_the_old_spec(ui, serve, folder):
    server = serve({"/": "<p>No hits"})
    rule = f'RETRIEVAL_RULES {{ find(q: str) {{ URL: "{server.url}/"; PARAM: "q" = q; }} }}'
    spec = f'{rule} EXTRACTION_RULES {{ hits: list[str]+ = css("li")[*].txt; }}'
    make_job(folder, spec, arguments={"q": "zebra"})
    show_jobs(ui)
    expect(ui.tab.locator("#jobs .remarks")).to_contain_text("make “hits” optional")
    (folder / "a.w4f").write_text(spec.replace("]+", "]"))
    expect(ui.tab.locator("#jobs .remarks")).to_contain_text("still uses the old spec")
    ui.press("Retry the failed")
    dialog(ui).get_by_role("button", name="New crawl with the new spec").press("Enter")
    expect(dialog(ui).locator("input[name=q]")).to_have_value("zebra")
    ui.confirm("Start")
    expect_job(ui, "done", 1)


@pytest.mark.parametrize(("start", "is_kept"), [("link", False), ("rule", False), ("link", True)])
def test_a_failed_post_opens_as_its_answer(ui, serve, folder, start, is_kept):
    form = "<h1>Form</h1><form method=post><input name=q value=tea><button>Go</button></form>"
    server = serve({"/": lambda seen: f"<p>Found {seen.form['q']}" if seen.method == "POST" else form})
    if start == "link":
        make_job(
            folder,
            TITLE.replace("}", "next: Link[Page] | None = button.click(); }"),
            urls=[server.url],
            keep_pages=is_kept,
        )
    else:
        make_job(
            folder,
            f'RETRIEVAL_RULES {{ find() {{ URL: "{server.url}/"; SUBMIT: form; }} }} {TITLE}',
            keep_pages=is_kept,
        )
    show_jobs(ui)
    ui.press("Failures · 1")
    ui.tab.locator("#jobs .opens").press("Enter")
    if not is_kept:
        ui.confirm("Send it again")
    expect(ui.page.locator("p")).to_have_text("Found tea")
    assert sum(seen.method == "POST" for seen in server.log) == (1 if is_kept else 2)


def test_a_page_that_hangs_is_named_and_a_stopped_studio_is_not_running(ui, studio, serve, folder):
    released = threading.Event()
    server = serve({"/slow": lambda seen: released.wait(60) and "<h1>Late</h1>", "/": "<h1>Quick</h1>"})
    ui.paste(ui.tab.get_by_label("Address of a page"), f"{server.url}/slow")
    ui.tab.keyboard.press("Enter")
    expect(ui.tab.locator("#page .waiting")).to_contain_text(f"Waiting for {server.url}/slow")
    ui.press("Stop")
    ui.open(server.url)

    make_job(folder, TITLE, urls=[f"{server.url}/slow"], run=False)
    show_jobs(ui)
    ui.press("Start")
    expect(ui.tab.locator("#jobs .remarks")).to_contain_text(f"Waiting for {server.url}/slow")
    studio.stop()
    expect(ui.tab.locator("#jobs .remarks")).to_contain_text("The studio does not answer")
    expect(ui.tab.locator("#jobs .state")).to_have_text(["disconnected", "disconnected"])
    expect(ui.tab.locator("#running")).to_be_hidden()
    released.set()
