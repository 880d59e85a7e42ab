"""How long a click in the studio takes to show its result, and whether its rule finds the element that was clicked."""

import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median, quantiles

from playwright.sync_api import Page, sync_playwright

from w4f.learn import clicks
from w4f.runtime.document import Document
from w4f.studio.draft import draft_of
from w4f.studio.samples import Sample

# Chromium can look up no name, so the pictures and styles that the pages ask for are refused at once.
OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]

# Each wait is timed in the browser, from the input event to the frame after the one that shows its result.
WATCH = """() => {
  const page = document.querySelector("#frame").contentDocument;
  page.addEventListener("pointerup", ({ target }) => Object.assign(window, { since: performance.now(), target }));
  document.addEventListener("pointerup", () => (window.since = performance.now()));
  window.elements = () => [...page.querySelectorAll("body, body *")].filter((each) => !each.closest("template *"));
  window.timeUntil = (selector) => {
    window.timed = new Promise((resolve) => {
      const end = performance.now() + 5000; // A wait that never ends counts as this long.
      const stop = () => resolve(performance.now() - since);
      const isOver = () => document.querySelector(selector) || performance.now() > end;
      const look = () => requestAnimationFrame(isOver() ? stop : look);
      look();
    });
  };
}"""
PLACES_OF_TEXTS = """() => elements().flatMap((element, at) => {
  const has = [...element.childNodes].some((each) => each.nodeType === 3 && /\\w/.test(each.data));
  return has && element.checkVisibility() && element.getClientRects().length && !element.closest("select") ? [at] : [];
})"""
BRING_INTO_VIEW = """(at) => {
  const element = elements()[at];
  const range = new Range();
  range.selectNodeContents([...element.childNodes].find((each) => each.nodeType === 3 && /\\w/.test(each.data)));
  const frame = document.querySelector("#frame");
  frame.contentWindow.scrollBy(range.getBoundingClientRect().left - 200, range.getBoundingClientRect().top - 200);
  const [text, outer] = [[...range.getClientRects()].find((each) => each.width > 4), frame.getBoundingClientRect()];
  const scale = outer.width / frame.offsetWidth;
  return text && [outer.left + (text.left + text.width / 2) * scale, outer.top + (text.top + text.height / 2) * scale];
}"""


def timed_click(page: Page, point: tuple[float, float], until: str) -> float:
    page.evaluate("timeUntil(" + repr(until) + ")")
    page.mouse.click(*point)
    return page.evaluate("timed")


def add_field(page: Page, at: int, name: str) -> tuple[float, float, int | None] | None:
    """The times until the card and until the result, and the place of the element that the browser says was clicked."""
    if not (point := page.evaluate(BRING_INTO_VIEW, at)):
        return None
    card = timed_click(page, point, "#picker:not([hidden])")
    page.get_by_label("Name of the new field").press("Control+a")
    page.keyboard.type(name)
    box = page.get_by_role("button", name="Add field").bounding_box()
    # The field's box is not drawn if its text is taken from a place that is out of view.
    result = timed_click(page, (box["x"] + 9, box["y"] + 9), f'#fields [aria-label="Field {name}"], .toast.error')
    if refused := page.locator(".toast.error").count():
        page.locator(".toast.error").click()
        page.keyboard.press("Escape")
    return card, result, None if refused else page.evaluate("elements().indexOf(target)")


def outcomes(spec: str, file: Path, clicked: dict[str, int]) -> list[str]:
    """Whether each field finds the element at the place that was clicked, a copy of its text, or neither."""
    draft = draft_of(spec)
    tree = Sample(Document(file.read_bytes(), name=file.name)).tree(draft.wrapper)
    page, hits, found = tree.page, draft.run(None, tree).hits, []
    body = page.dom.child(page.root, "body")
    elements = [body, *page.dom.descendants(body, None)]
    for name, place in clicked.items():
        node, element = hits[name,][0].node, elements[place]
        # The click may have meant a loose text in the element, and the rule may end at any node with the same text.
        if page.dom.parent(node) is element or clicks.text_key(page, node) is clicks.text_key(page, element):
            found.append("clicked")
        else:
            found.append("copy" if tree.text(node) in tree.text(element) else "other")
    return found


def measure(page: Page, address: str, file: Path, count: int) -> list[tuple[float, float, str]]:
    page.goto(address)
    page.wait_for_selector("body[data-ready]")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="A file on this computer").click()
    chooser.value.set_files(file)
    page.wait_for_selector("#tree .node")
    page.evaluate(WATCH)
    chosen = random.Random(file.name).sample(page.evaluate(PLACES_OF_TEXTS), count)
    added = {f"field_{at}": each for at in chosen if (each := add_field(page, at, f"field_{at}"))}
    places = {name: place for name, (_, _, place) in added.items() if place is not None}
    found = dict(zip(places, outcomes(page.locator("#text").input_value(), file, places), strict=True))
    return [(card, result, found.get(name, "refused")) for name, (card, result, _) in added.items()]


def report(files: list[Path], count: int) -> None:
    """Prints the waits for `count` clicks in each of these pages."""
    samples = []
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        command = [sys.executable, "-m", "w4f.cli", "studio", folder, "--no-open"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as studio:
            try:
                address = studio.stdout.readline().strip()
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
                for file in files:
                    with browser.new_context(viewport={"width": 1440, "height": 860}) as context:
                        samples += measure(context.new_page(), address, file, count)
            finally:
                studio.terminate()
    cards, results, found = zip(*samples, strict=True)
    print(f"| {len(samples)} clicks on {len(files)} pages | median | 95th percentile | slowest |\n|---|--:|--:|--:|")
    for label, times in (("a click in the page, until its card", cards), ("Add field, until its result", results)):
        slow = quantiles(times, n=20, method="inclusive")[-1]
        print(f"| {label} | {median(times):.0f} ms | {slow:.0f} ms | {max(times):.0f} ms |")
    print(f"\nThe rule finds the element that was clicked in {found.count('clicked')} of {len(found)} cases,", end=" ")
    print(f"and its text in another place in {found.count('copy')}.")
