"""How long an editor waits for the language server, from sending a keystroke to reading the answer."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.lsp_client import EVERYTHING, Client
from benchmarks.speed import table

RULES = 50
PAGE_BYTES = 500_000
_RULES = (
    'name{0}: str = css("#item{0} h3").txt',
    'weight{0}: int = after("Weight {0}").txt, match /(\\d+) g/',
    'price{0}: Decimal = css("table.prices").tr[{0}].cell("Price").txt',
    'links{0}: list[Url] = css(".group{0} h3 a")[*].getAttr(href)',
    'teas{0}: list[Tea] = css(".group{0}")[*] ( name: str = .h3.txt # price: Decimal = .css(".price").txt )',
)
_ITEM = (
    '<article id="item{0}" class="tea group{1}"><h3><a href="https://shop.example/{0}">Tea {0}</a></h3>'
    '<p class="price">£{0}.50</p><dl><dt>Weight {0}</dt><dd>{0} g</dd></dl><p>A <b>black</b> tea of the hills.</p>'
    "</article>\n"
)


def page():
    rows = "".join(f"<tr><td>Tea {at}<td>{at}.50" for at in range(100))
    text = f'<!doctype html><meta charset="utf-8"><table class="prices"><tr><th>Name<th>Price{rows}</table>'
    for at in range(PAGE_BYTES):
        text += _ITEM.format(at, at % RULES)
        if len(text) >= PAGE_BYTES:
            return text


def spec(last_rule, options=""):
    rules = [_RULES[at % len(_RULES)].format(at) for at in range(RULES - 1)]
    return options + "EXTRACTION_RULES {\n" + "".join(f"  {rule};\n" for rule in [*rules, last_rule]) + "}\n"


def listing(number):
    """A rule that reads every record of the page, and is new to the server."""
    return f'all{number}: list[Item] = css("article.tea")[*] ( name: str = .h3.txt # price: Decimal = .p.txt )'


def faults(client, rule):
    found = client.faults(client.change(spec(rule)))
    assert len(found) == 1, found


def values(client, text):
    client.change(text)
    wait_for_values(client, RULES)


def wait_for_values(client, rules):
    while len(hints := client.ask("inlayHint", range=EVERYTHING)) <= rules:
        client.wait_for("workspace/inlayHint/refresh")
    assert not any(hint["label"].startswith("✗") for hint in hints), hints


def classes(client, number):
    text = spec(f'new{number} = css("article .').replace(" .;\n", " .\n")
    client.change(text)
    position = {"line": RULES, "character": len(text.split("\n")[RULES])}
    assert ".price" in [item["label"] for item in client.ask("completion", position=position)["items"]]


def saved(folder, name):
    """The address of a new spec with a saved page."""
    (folder / f"{name}.pages").mkdir()
    (folder / f"{name}.pages" / "teas.html").write_text(page(), encoding="utf-8")
    return (folder / f"{name}.w4f").as_uri()


def opening(client, uri, text):
    """The seconds until the first values of a spec, and until all of them."""
    start = time.perf_counter()
    client.open(uri, text, wait=False)
    wait_for_values(client, 1)
    first = time.perf_counter() - start
    wait_for_values(client, RULES)
    return first, time.perf_counter() - start


def row(name, times):
    return [name, f"{statistics.median(times) * 1000:.0f} ms", f"{max(times) * 1000:.0f} ms"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20)
    rounds = parser.parse_args().rounds
    jobs = {
        "faults, with a misspelt word": lambda client, at: faults(client, f"new{at} = h1.txxt"),
        "faults, with a half-typed rule": lambda client, at: faults(client, f"new{at} = h1."),
        "values, after a keystroke in a rule that lists every record": lambda client, at: values(
            client, spec(listing(at))
        ),
        'classes in `css("`': classes,
        "values of all 50 rules anew, after an option changes": lambda client, at: values(
            client, spec(listing(at), f"OPTIONS {{ max_page_mb: {at + 1}; }}\n")
        ),
    }
    rows = []
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder, Client() as client:
        opening(client, saved(Path(folder), "teas"), spec(listing("")))
        cold = time.perf_counter() - start
        for name, job in jobs.items():
            times = []
            for number in range(rounds):
                start = time.perf_counter()
                job(client, number)
                times.append(time.perf_counter() - start)
            rows.append(row(name, times))
        # With an option of its own, no rule of a spec has been compiled before.
        texts = [spec(listing(""), f"OPTIONS {{ timeout: {at + 1}; }}\n") for at in range(rounds)]
        first, whole = zip(*(opening(client, saved(Path(folder), at), texts[at]) for at in range(rounds)), strict=True)
    rows += [row("first values, on opening a spec", first), row("all 50 values, on opening a spec", whole)]
    rows.append(row("all 50 values, from starting the server (once)", [cold]))
    table([f"{RULES} rules, a page of {PAGE_BYTES // 1000} kB", "median", "slowest"], rows)


if __name__ == "__main__":
    main()
