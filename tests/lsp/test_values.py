"""Values on the saved pages: inlay hints and hover."""

import os
import select
import socket
from pathlib import Path

import pytest

from benchmarks.lsp_client import EVERYTHING, ResponseError
from tests.lsp.editor import Editor
from tests.support import EXAMPLES

PAGE = "<h1>Sencha</h1><p>1.234,5</p><ul><li><b>A</b> <i>1</i><li><b>B</b> <i>2</i></ul><div><!-- hid --></div>"


def rules(*lines):
    return "EXTRACTION_RULES {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def test_each_rule_and_branch_has_its_typed_value(editor, spec, save):
    save("a.html", PAGE)
    fork = ("teas: list[Tea] = li[*] (", "name = .b.txt", "# rank: int = .i.txt // Its place.", "); // end")
    text = rules("title = h1.txt;", "price: Decimal = p.txt;", *fork, "note = div.comments[0];", "gone = h2.txt;")
    editor.show(spec, 'OPTIONS { locale: "de"; }\n' + text)
    assert editor.hints() == {
        "EXTRACTION_RULES": "a.html",
        "title": '"Sencha"',
        "price": "1234.5",
        "name": '"A", "B"',
        "rank": "1, 2",
        "end": '2 items: [{"name": "A", "rank": 1}, {"name": "B", "rank": 2}]',
        "note": '"hid"',
        "gone": "null",
    }


def test_each_kind_has_its_own_pages(editor):
    path = EXAMPLES / "shop" / "shop.w4f"
    assert editor.show(path, path.read_text("utf-8")) == []
    hints = editor.hints()
    assert hints["EXTRACTION_RULES"] == "assam.html │ oolong.html │ sencha.html"
    assert hints["next"].endswith('teas-2.html" │ null')
    assert not any("✗" in label for label in hints.values())


def test_a_rule_that_is_faulty_or_fails_hides_no_other_value(editor, spec, save):
    save("a.html", PAGE)
    save("b.html", "<h1>7</h1>")
    editor.show(spec, rules("wrong = h1.txxt;", "number: int = h1.txt;", 'half = css("', "title = h1.txt;", "last ="))
    hints = editor.hints()
    assert hints.keys() == {"EXTRACTION_RULES", "number", "title"}
    assert hints["number"].startswith("✗ a.html: number is not a valid int")
    assert hints["title"] == '"Sencha" │ "7"'


def test_rules_that_run_in_batches_keep_their_own_values(editor, spec, save):
    for page in "ab":
        save(f"{page}.html", "".join(f"<p>{page}{at}" for at in range(45)))
    lines = [f"r{at} = p[{at}].txt;" for at in range(45)]
    editor.show(spec, rules(*lines, "number: int = p.txt;"))
    hints = editor.hints()
    assert [hints[f"r{at}"] for at in range(45)] == [f'"a{at}" │ "b{at}"' for at in range(45)]
    assert hints["number"].startswith("✗ 2 of 2 pages, a.html: number is not a valid int")


def test_json_and_xml_pages_and_where_the_counting_ends(editor, spec, save):
    save("1.page.json", '{"items": [1]}')
    save("2.page.json", '{"items": []}')
    for page in "12":
        save(f"{page}.source", f'{{"url": "https://a.example/{page}"}}')
    save("Feed/a.xml", "<rss><link>x</link></rss>")
    text = 'RETRIEVAL_RULES { get(page: int = 1) { URL: "https://a.example/$page$"; } }\n'
    text += rules('items: list[int] = json[*] "items";', "url = html.getUrl();", "next = call get( page = page + 1 );")
    editor.show(spec, text + "EXTRACTION_RULES Feed {\n link = xml..link.txt;\n}")
    hints = editor.hints()
    assert (hints["items"], hints["link"]) == ("1 item: [1] │ []", '"x"')
    assert hints["url"] == '"https://a.example/1" │ "https://a.example/2"'
    assert hints["next"] == '"https://a.example/2" │ null'


def test_changed_pages_are_noticed(editor, spec, save):
    editor.show(spec, rules("title = h1.txt;"))
    assert editor.hints() == {"EXTRACTION_RULES": "save a page in my shop.pages/ to see values"}
    save("a.html", "<h1>One")
    assert editor.hints()["title"] == '"One"'
    save("a.html", "<h1>Other")
    assert editor.hints()["title"] == '"Other"'
    save("Gone/a.html", "<h1>One")
    assert "my shop.pages/Gone: the spec has no page kind Gone" in editor.hints()["EXTRACTION_RULES"]


def test_a_page_that_does_not_open_is_named(editor, spec, save):
    save("a.html", "")
    save("b.html", PAGE)
    editor.show(spec, rules("title = h1.txt;"))
    hints = editor.hints()
    assert "a.html: it is empty" in hints["EXTRACTION_RULES"] and hints["title"] == '"Sencha"'


def test_hover_has_the_word_and_the_steps_and_page_text_stays_text(editor, spec, save):
    save("a.html", '<p class="price">```[x](http://y) \x1b</p>')
    editor.show(spec, rules("title = h1.txt;", 'x = css(".prise").txt | p.t‸xt;'))
    doc, steps = editor.at_cursor("hover")["contents"]["value"].split("\n\n````text\n")
    assert "The node's readable text" in doc
    assert "there is no .prise here; near it: .price" in steps and "h1" not in steps
    assert steps.endswith('= "```[x](http://y) \\u001b"\n````')


def test_nothing_is_fetched_and_nothing_is_cached(editor, spec, save):
    cache = Path(os.environ["W4F_CACHE_DIR"]) / "compiled"
    cached = set(cache.glob("*"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        site = f"http://127.0.0.1:{listener.getsockname()[1]}"
        save("a.html", f'<a href="{site}/a">a</a><img src="{site}/b"><form action="{site}/c"><button>go</button>')
        retrieval = f'get(q) {{ URL: "{site}/$q$"; CLICK: a; }} LOGIN {{ URL: "{site}/in"; EXPECT: a; }}'
        links = ("li‸nk: Link[Page] = a.click();", "file: File = img.getAttr(src);", "called = call get( q = a.txt );")
        text = f"OPTIONS {{ browser: true; }} RETRIEVAL_RULES {{ {retrieval} FOLLOW Page {{ SCROLL: 1; }} }}\n"
        assert editor.show(spec, text + rules(*links)) == []
        hints = editor.hints()
        assert [hints[name] for name in ("link", "file", "called")] == [f'"{site}/{end}"' for end in "aba"]
        assert site in editor.at_cursor("hover")["contents"]["value"]
        assert select.select([listener], [], [], 0)[0] == []
    assert set(cache.glob("*")) == cached


def test_a_slow_regex_holds_up_neither_the_faults_nor_the_next_values(editor, spec, save):
    save("a.html", "<h1>Tea</h1>" + f"<p>{'a' * 60}!" * 50)
    editor.show(spec, rules("slow = p[*].txt, match /(a|aa)+$/;"))
    slow = editor.begin("textDocument/inlayHint", {"textDocument": {"uri": editor.uri}, "range": EVERYTHING})
    assert [each["name"] for each in editor.ask("documentSymbol")] == ["Page"]
    editor.text = rules("title = h1.txt;", "wrong = h1.txxt;")
    assert len(editor.faults(editor.change(editor.text))) == 1
    with pytest.raises(ResponseError, match="has changed"):
        editor.answer(slow)
    assert editor.hints()["title"] == '"Tea"'


def test_an_editor_is_told_of_changed_pages_and_of_values_that_come_late(spec, save):
    save("a.html", f"<h1>One</h1><p>{'a' * 60}!")
    with Editor() as editor:
        editor.show(spec, rules("slow = p.txt, match /(a|aa)+$/;", "title = h1.txt;"))
        while "title" not in (hints := editor.hints()):
            editor.wait_for("workspace/inlayHint/refresh")
        # On a busy machine the server's limit comes before the regex's own.
        assert hints["slow"].startswith(("✗ the regex /(a|aa)+$/ ran past the limit", "✗ the rule was stopped"))
        assert hints["title"] == '"One"'
        editor.told.clear()
        save("b.html", "<h1>Two")
        assert editor.wait_for("workspace/inlayHint/refresh") is None
    assert editor.server.returncode == 0
