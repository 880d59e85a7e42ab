"""Two ways to use the studio: as its own pages call it, and as a person does in a browser."""

import dataclasses
import json

from playwright.sync_api import expect

import w4f

# More than any view of the tests has.
MAX_TAB_STOPS = 80

HOLD = """(call) => {
  const [real, held] = [fetch, Promise.withResolvers()];
  const answered = Promise.withResolvers();
  window.fetch = async (path, options) => {
    const response = await real(path, options);
    if (path !== `api/${call}`) return response;
    const body = await response.json();
    answered.resolve();
    await held.promise;
    return { ok: response.ok, json: () => body };
  };
  const release = () => ((window.fetch = real), held.resolve());
  return { answered: answered.promise, release };
}"""


class Held:
    """Holds back the answers to one call, until they are released or the tab is reloaded."""

    def __init__(self, ui, call):
        self.handle = ui.tab.evaluate_handle(HOLD, call)

    def wait(self):
        self.handle.evaluate("(held) => held.answered")

    def release(self):
        self.handle.evaluate("(held) => held.release()")


class Refused(Exception):
    pass


class Calls:
    """Keeps what the browser would: the text, the open pages, and the marks of each field."""

    def __init__(self, studio):
        self.studio = studio
        self.client = studio.app.test_client()
        self.headers = {"Host": f"127.0.0.1:{studio.port}", "X-Studio-Token": studio.token}
        self.state = {"text": "", "page": None, "kind": None, "pages": [], "tree": None, "marks": {}}
        self.selected = None

    def send(self, path, /, **given):
        response = self.client.post(f"/api/{path}", json=self.state | given, headers=self.headers, buffered=True)
        assert response.status_code != 500, response.text
        if response.status_code != 200:
            raise Refused(response.json["error"])
        return response

    def __call__(self, path, /, **given):
        return self.send(path, **given).json

    def open(self, html=None, **source):
        if html is not None:
            source = {"file": f"page{len(self.state['pages'])}.html"}
            (self.studio.folder.root / source["file"]).write_text(html, encoding="utf-8")
        page = self("open", **source)
        self.state["pages"].append(page["id"])
        self.show(page=page["id"], kind=page["kind"] or self.state["kind"])
        return page

    def show(self, **changed):
        self.state |= changed
        return self._take(self("show"))

    def edit(self, action, **given):
        answer = self("edit", action=action, **given)
        self.state |= {"text": answer["text"], "marks": answer["marks"]}
        self.selected = answer["names"]
        return self._take(answer)

    def add(self, name, selector, at=0, **given):
        node = self.node(selector, at)
        defaults = {"take": "text", "within": self("pick", node=node)["within"]}
        return self.edit("add", name=name, node=node, **defaults | given)

    def teach(self, names, how, selector, at=0):
        return self.edit("teach", names=names.split("."), how=how, node=self.node(selector, at))

    def accept(self, selector, at=0, **given):
        """Clicks a node and presses the card's default button or, with `how`, that one of its teachings."""
        node = self.node(selector, at)
        card = self("pick", node=node, selected=given.get("names", self.selected))
        for teaching in card["teachings"]:
            if teaching["how"] == given["how"] if "how" in given else teaching["default"]:
                return self.edit("teach", node=node, names=teaching["names"], how=teaching["how"])
        assert "how" not in given, card["teachings"]
        defaults = {"take": card["take"], "name": card["takes"][card["take"]]["name"], "within": card["within"]}
        return self.edit("add", node=node, **defaults | given)

    def node(self, selector, at=0):
        """`selector` is CSS, or in a JSON page a tuple of keys."""
        tree = self.studio.bench.samples[self.state["page"]].last
        if isinstance(selector, tuple):
            return tree.numbers[tree.at(selector)]
        return tree.numbers[tree.page.dom.select(tree.page.top, selector)[at]]

    @property
    def text(self):
        return self.state["text"]

    @property
    def result(self):
        assert "problem" not in self.shown, self.shown["problem"]
        return json.loads(self.shown["json"])

    def _take(self, answer):
        self.shown = answer["shown"]
        self.state["tree"] = answer.get("tree", {}).get("key", self.state["tree"])
        return answer


class Ui:
    def __init__(self, tab, address):
        self.tab = tab
        tab.goto(address)
        tab.wait_for_selector("body[data-ready]")
        self.page = tab.frame_locator("#frame")
        self.card = tab.locator("#picker")
        self.editor = tab.get_by_label("The spec's text")

    def button(self, name):
        return self.tab.locator("#top, main").get_by_role("button", name=name, exact=True)

    def field(self, names):
        return self.tab.locator(f'#fields [aria-label="Field {names}"]')

    def press(self, name):
        self.button(name).click()

    def type(self, box, text):
        """Types over what a box holds, key by key."""
        box.press("Control+a")
        self.tab.keyboard.press("Delete")
        self.tab.keyboard.type(text)

    def paste(self, box, text):
        """Pastes over what a box holds, which takes less time than typing."""
        self.tab.evaluate("(text) => navigator.clipboard.writeText(text)", text)
        box.press("Control+a")
        self.tab.keyboard.press("Control+v")

    def paste_spec(self, spec):
        self.paste(self.editor, spec)
        expect(self.editor).to_have_value(spec)

    def write(self, spec):
        """Types a whole spec over the editor's text, without the indents that the editor offers."""
        first, *others = spec.split("\n")
        self.type(self.editor, first)
        for line in others:
            for key in ("Enter", "Shift+Home", "Delete"):
                self.tab.keyboard.press(key)
            self.tab.keyboard.type(line)
        expect(self.editor).to_have_value(spec)

    def append(self, text):
        """Types at the end of the spec."""
        self.editor.press("Control+End")
        self.tab.keyboard.type(text)

    def tab_to(self, control, key="Tab"):
        expect(control).to_be_visible()
        for _ in range(MAX_TAB_STOPS):
            if control.evaluate("(control) => control === document.activeElement"):
                return
            self.tab.keyboard.press(key)
        raise AssertionError(f"{key} does not lead to {control}")

    def enter(self, control, key="Tab"):
        """Presses a button without the mouse."""
        self.tab_to(control, key)
        self.tab.keyboard.press("Enter")

    def confirm(self, name):
        """Presses a button of a dialog, and waits until the dialog has gone or has said why it stays."""
        self.tab.locator("dialog").get_by_role("button", name=name, exact=True).click()
        expect(self.tab.locator("dialog [aria-busy], dialog:not([open])")).to_have_count(0)

    def choose(self, name):
        self.tab.get_by_role("menuitem", name=name).click()

    def open(self, url):
        self.paste(self.tab.get_by_label("Address of a page"), url)
        self._opening(lambda: self.press("Open"))

    def open_file(self, name):
        self.press("Open a saved file or a retrieval rule")
        self._opening(lambda: self.choose(name))

    def upload(self, path):
        """Opens a file from elsewhere on the computer."""
        self.press("Open a saved file or a retrieval rule")
        with self.tab.expect_file_chooser() as chooser:
            self.choose("A file on this computer…")
        self._opening(lambda: chooser.value.set_files(path))

    def open_spec(self, name):
        self.tab.get_by_title("Specs").click()
        self.choose(name)
        expect(self.tab.locator("#verdict")).to_have_text("Compiles")

    def save_test(self, name):
        self.press("Save page as test")
        self.type(self.tab.locator("dialog").get_by_role("textbox"), name)
        self.confirm("Save test")

    def expect_saved(self):
        expect(self.button("Save")).to_be_disabled()

    def act(self, name):
        """Presses a button on the card of the clicked node."""
        self.card.get_by_role("button", name=name).last.click()
        expect(self.card).to_be_hidden()

    def pick(self, selector, at, action):
        self.page.locator(selector).nth(at).click()
        self.act(action)

    def accept(self, target, name=None):
        """Clicks something, and takes the card's default with Enter. `name` is typed for a new field."""
        target.click()
        expect(self.card).to_be_visible()
        if name:
            self.tab.keyboard.type(name)
        self.tab.keyboard.press("Enter")
        expect(self.card).to_be_hidden()

    def click_at(self, target):
        """Clicks where something is drawn, whatever may lie over it."""
        box = target.bounding_box()
        self.tab.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def result(self, page):
        """What the editor's spec takes from a file, outside the studio."""
        wrapper = w4f.loads(self.editor.input_value())
        return dataclasses.asdict(wrapper.parse(page))

    def double_click_word(self, selector, word):
        """Selects a word of an element's first text as a person would, with the mouse."""
        element = self.page.locator(selector)
        element.scroll_into_view_if_needed()
        find = """(element, word) => {
          const [text, range] = [element.firstChild, new Range()];
          range.setStart(text, text.data.indexOf(word));
          range.setEnd(text, text.data.indexOf(word) + word.length);
          const [inner, outer] = [range.getBoundingClientRect(), element.getBoundingClientRect()];
          const [x, y] = [inner.x + inner.width / 2 - outer.x, inner.y + inner.height / 2 - outer.y];
          return [x / outer.width, y / outer.height];
        }"""
        (x, y), box = element.evaluate(find, word), element.bounding_box()
        self.tab.mouse.dblclick(box["x"] + x * box["width"], box["y"] + y * box["height"])

    def expect_found(self, field, count):
        expect(self.field(field).locator(".found")).to_have_text(str(count))

    def download(self, action):
        with self.tab.expect_download() as download:
            action()
        return download.value

    def _opening(self, action):
        tabs = self.tab.get_by_role("tab")
        before = tabs.count()
        action()
        expect(tabs.nth(before)).to_have_attribute("aria-selected", "true")


def only(calls):
    """The value of the spec's only field."""
    (value,) = calls.result.values()
    return value


def rows(calls):
    return [list(row.values()) for row in only(calls)]
