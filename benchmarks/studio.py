"""How long a click in the studio takes to show its result, and whether its rule finds the element that was clicked."""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median, quantiles

from playwright.sync_api import Page, sync_playwright

from w4f.compiler import compile_wrapper
from w4f.hel.diagnostics import Source

SHARED = Path(os.environ.get("W4F_SHARED", Path(__file__).parents[2] / "shared"))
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
      const stop = () => resolve(performance.now() - since);
      const look = () => requestAnimationFrame(document.querySelector(selector) ? stop : look);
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
    result = timed_click(page, (box["x"] + 9, box["y"] + 9), f'.box[data-field="{name}"], .toast.error')
    if refused := page.locator(".toast.error").count():
        page.locator(".toast.error").click()
        page.keyboard.press("Escape")
    return card, result, None if refused else page.evaluate("elements().indexOf(target)")


def found_places(spec: str, file: Path) -> list[int]:
    """For each rule, the place of its element in the engine's own tree; for a loose text, of the element around it."""
    wrapper = compile_wrapper(Source(spec))
    page, dom = wrapper.open(file), wrapper.dom
    body = dom.child(page.root, "body")
    places = {node: at for at, node in enumerate([body, *dom.descendants(body, None)])}
    read = [event.given for event in wrapper.trace(page, wrapper.default)[1].events if event.site.written == ".txt"]
    return [places[node if node in places else dom.parent(node)] for node in read]


def measure(page: Page, address: str, file: Path, clicks: int) -> list[tuple[float, float, bool]]:
    page.goto(address)
    page.wait_for_selector("body[data-ready]")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="A file on this computer").click()
    chooser.value.set_files(file)
    page.wait_for_selector("#tree .node")
    page.evaluate(WATCH)
    chosen = random.Random(file.name).sample(page.evaluate(PLACES_OF_TEXTS), clicks)
    added = [each for at in chosen if (each := add_field(page, at, f"field_{at}"))]
    found = iter(found_places(page.locator("#text").input_value(), file))
    return [(card, result, clicked is not None and clicked == next(found)) for card, result, clicked in added]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=Path, default=SHARED / "corpus/swde/movie-imdb", help="a folder of .htm files")
    parser.add_argument("--quick", action="store_true", help="two pages")
    parser.add_argument("--clicks", type=int, default=10, help="random texts a page, each a further field of its spec")
    given = parser.parse_args()
    if not (files := sorted(given.pages.glob("*.htm*"))[: 2 if given.quick else None]):
        parser.error(f"there are no pages in {given.pages}")
    samples = []
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        command = [sys.executable, "-m", "w4f.cli", "studio", folder, "--no-open"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as studio:
            try:
                address = studio.stdout.readline().strip()
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
                for file in files:
                    with browser.new_context(viewport={"width": 1440, "height": 860}) as context:
                        samples += measure(context.new_page(), address, file, given.clicks)
            finally:
                studio.terminate()
    cards, results, right = zip(*samples, strict=True)
    print(f"| {len(samples)} clicks on {len(files)} pages | median | 95th percentile | slowest |\n|---|--:|--:|--:|")
    for label, times in (("a click in the page, until its card", cards), ("Add field, until its result", results)):
        slow = quantiles(times, n=20, method="inclusive")[-1]
        print(f"| {label} | {median(times):.0f} ms | {slow:.0f} ms | {max(times):.0f} ms |")
    print(f"\nThe rule finds the element that was clicked in {sum(right)} of {len(right)} cases.")


if __name__ == "__main__":
    main()
