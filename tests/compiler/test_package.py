import ast
import importlib
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import w4f
from tests.nsl.test_more_types import RULES as MORE_TYPES
from tests.support import ENGINES, EXAMPLES, w4fc
from tests.test_cases import CASES, spec_of
from w4f.compiler import check, load_module
from w4f.compiler.formats import format_of
from w4f.compiler.package import generated_modules, package_files, runtime_files, runtime_reached
from w4f.compiler.package_folder import write_package
from w4f.compiler.source_files import ONLY_WITH
from w4f.hel.diagnostics import Source
from w4f.hel.nodes import walk
from w4f.hel.parser import parse
from w4f.hel.printer import quote
from w4f.hel.vocabulary import OPERATORS, SOURCES, STEPS, VALUES

SHOP = EXAMPLES / "shop" / "shop.w4f"
STANDALONE = """
import pathlib, pickle, sys
for name in ["w4f", "lark", "jinja2", "babel", "typer", "rich", {absent!r}]:
    sys.modules[name] = None
import shop

page = shop.parse(pathlib.Path(sys.argv[1]), url="https://shop.example/")
assert pickle.loads(pickle.dumps(page)) == page and "<teas>" in shop.to_xml(page)
try:
    shop.parse("<p>")
except shop.ExtractionError as error:
    print(page.teas[1].price, page.next.url, pickle.loads(pickle.dumps(error)))
"""
EVERY_NAME = """
import sys
for name in ["w4f", "httpx2", "ada_url"]:
    sys.modules[name] = None
from sample import *
from sample import ExtractionError, Link, RetrievalError, Session, Url

html = "<h1>Tea</h1><p class=price>4.50"
with Session() as session:
    page = parse(html)
print(extract(html), to_dict(page), "<price>4.50</price>" in to_xml(page), dtd() in to_xml(page))
try:
    parse("<h1>Tea</h1>", url="https://shop.example/a b")
except ExtractionError as error:
    print(error)
"""
TWO_RULES = {
    "decimal": 'title = h1.txt; price: Decimal = css(".price").txt;',
    "label": 'title = h1.txt; price = after("Price").txt;',
    "cell": 'title = h1.txt; prices = table.tr[*].cell("Price").txt;',
    "integer": 'title = h1.txt; count: int = css(".count").txt;',
    "url": "title = h1.txt; link: Url = a.getAttr(href);",
}
# Each has one more of the runtime's optional parts, and few of the others.
SMALL = {
    "json": 'a: int = json "a"; b: list[str] = json[*] "b";',
    "xml": "a = xml.rss.title.txt;",
    "jsonld": 'a = jsonld("Recipe"), json "name";',
    "pairs": "a: dict[str, bool] = tr[*] ( .th.txt # .td.txt ); b: Money = p.txt;",
    "fence": 'a = h2[*] ( .txt # .after("Price").txt );',
    "link": "a: Link[Page] = a.click();",
}
# The words that no case of a single rule has.
OTHER_WORDS = "at: datetime = u.txt, ago; many = b.txt, expand, upper; to: Url = a.click();"


def files(text, engine="turbohtml", **options):
    return package_files(check(Source(text), engine), "sample", **options)


def python(*arguments, cwd, **options):
    done = subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize(("engine", "absent"), [("turbohtml", "html5lib"), ("lxml", "turbohtml")])
def test_a_wrapper_needs_nothing_of_ours(engine, absent, tmp_path):
    assert w4fc("compile", SHOP, "-o", tmp_path, "--engine", engine).returncode == 0
    page = SHOP.with_suffix(".pages") / "teas-1.html"
    assert python("-c", STANDALONE.format(absent=absent), page, cwd=tmp_path) == (
        "5.40 https://shop.example/teas-2.html the page: teas (spec line 9) needs at least one item: "
        'css("article.tea")[*] found nothing\n'
    )


def test_wrappers_pass_ruff_and_mypy(tmp_path):
    for engine in ENGINES:
        specs = [EXAMPLES / name / f"{name}.w4f" for name in ("shop", "stocks", "site")]
        for spec in specs if engine == "turbohtml" else specs[:1]:
            name = f"{spec.stem}_{engine}"
            write_package(tmp_path, name, package_files(check(Source.read(spec), engine), name))
    # All the cases that are one rule, as one wrapper with a kind for each format.
    by_format = {}
    for case in (each.values[0] for each in CASES):
        if "rule" in case and "spec_error" not in case:
            (kind,) = parse(spec_of(case)).kinds
            by_format.setdefault(format_of(kind.rules), []).append(case["rule"])
    assert by_format.keys() == {"html", "json", "xml"}
    spec = next(spec_of(each.values[0]) for each in CASES if "called like types" in each.id)
    for name, rules in by_format.items():
        numbered = "\n".join(f"x{at} = {rule};" for at, rule in enumerate(rules))
        spec += f" EXTRACTION_RULES All_{name} {{ {numbered} }}"
    spec += f" EXTRACTION_RULES Others {{ {OTHER_WORDS} }}"
    used = {getattr(node, "name", None) for node in walk(parse(spec))}
    assert {*OPERATORS, *VALUES} <= used
    assert all(f"{word}(" in spec for word in (*SOURCES, *STEPS))
    write_package(tmp_path, "sample", files(spec))
    for name, rules in (TWO_RULES | SMALL).items():
        package = f"small_{name}"
        write_package(tmp_path, package, package_files(check(Source(f"EXTRACTION_RULES {{ {rules} }}")), package))
    more = f"{MORE_TYPES} count: int = b.txt, expand; at: datetime = u.txt, ago;"
    typed = check(Source(f'OPTIONS {{ locale: "de"; }} EXTRACTION_RULES {{ {more} }}'))
    write_package(tmp_path, "typed", package_files(typed, "typed"))
    python("-m", "ruff", "check", "--isolated", "--no-cache", ".", cwd=tmp_path)
    runtimes = map(str, tmp_path.glob("*/_w4f"))
    python("-m", "ruff", "format", "--isolated", "--no-cache", "--line-length=120", "--diff", *runtimes, cwd=tmp_path)
    python("-m", "mypy", "--strict", "--cache-dir", os.devnull, ".", cwd=tmp_path)


def test_the_same_spec_gives_the_same_bytes_however_it_was_saved(tmp_path):
    windows = tmp_path / "shop.w4f"
    windows.write_bytes(b"\xef\xbb\xbf" + SHOP.read_bytes().replace(b"\n", b"\r\n"))
    w4fc("compile", SHOP, "-o", tmp_path / "a", env={**os.environ, "PYTHONHASHSEED": "1"})
    w4fc("compile", windows, "-o", tmp_path / "b", env={**os.environ, "PYTHONHASHSEED": "2"})
    a, b = ({p.relative_to(tmp_path / x): p.read_bytes() for p in (tmp_path / x).rglob("*.*")} for x in "ab")
    assert len(a) > 10
    assert a == b


@pytest.mark.parametrize(
    "text", ['"""; boom() #', "'''\nboom()\n'''", "\\", '\\"', "{boom()}", "{{ 7*7 }}", "\u2028\x0c"]
)
def test_no_string_becomes_code(text):
    written = quote(text)
    spec = f"EXTRACTION_RULES {{ x = p{{.txt != {written}}}.getAttr({written}) | {written}, join {written}; }}"
    for path in ("sample/__init__.py", "sample/_trace.py"):
        calls = [node for node in ast.walk(ast.parse(files(spec)[path])) if isinstance(node, ast.Call)]
        assert "boom" not in [ast.unparse(call.func) for call in calls]
    assert w4f.loads(spec).parse("<p>").x == text


def test_a_wrapper_carries_only_the_runtime_that_it_uses():
    plain = files("EXTRACTION_RULES { x = p.txt; }")
    assert not [path for path in plain if any(name in path for name in ("patterns", "tables", "html5", "numbers"))]
    assert "sample/_w4f/runtime/extract/patterns.py" in files("EXTRACTION_RULES { x = PATTERN p ( .txt ); }")
    steps = files("EXTRACTION_RULES { x = p.parent().txt; }")["sample/_w4f/runtime/extract/steps.py"]
    assert b"def ancestors(" in steps
    assert b"def siblings(" not in steps


@pytest.mark.parametrize("rules", [*TWO_RULES.values(), *SMALL.values(), OTHER_WORDS])
def test_the_emitter_knows_what_its_code_reaches(rules):
    modules = generated_modules(check(Source(f"EXTRACTION_RULES {{ {rules} }}")), "sample").values()
    parsed_whole = [module._replace(frame=module.text, words=set()) for module in modules]
    assert runtime_files(runtime_reached(modules)) == runtime_files(runtime_reached(parsed_whole))


@pytest.mark.parametrize("name", TWO_RULES)
def test_two_rules_give_a_small_package_that_cannot_fetch(name):
    package = files(f"EXTRACTION_RULES {{ {TWO_RULES[name]} }}")
    limit = 2100 if name in ("label", "cell") else 2000  # Labels and tables are some 300 lines each.
    assert sum(text.count(b"\n") for path, text in package.items() if path.endswith(".py")) <= limit
    assert not [path for path in package if any(name in path for name in ("http", "forms", "browser", "retrieval"))]
    assert not [path for path, text in package.items() if ONLY_WITH.encode() in text]


def test_each_optional_part_waits_for_a_word_that_can_hold():
    root = Path(w4f.__file__).parent
    texts = {path: path.read_text(encoding="utf-8") for path in root.rglob("*.py")}
    runtime = {path: text for path, text in texts.items() if path.relative_to(root).parts[0] in ("nsl", "runtime")}
    compiler = "".join(text for path, text in texts.items() if path not in runtime)
    for word in " ".join(re.findall(f"{ONLY_WITH}(.*)", "".join(runtime.values()))).split():
        module, _, name = word.rpartition(".")
        homes = [text for path, text in runtime.items() if path.stem == module]
        assert re.search(rf"(class|def) {name}\b", "".join(homes)) if module else name in compiler, word


def outcome(wrapper, case):
    """All that a wrapper makes of a case's page, and what it says of a page that has nothing."""
    found = []
    for html in (bytes.fromhex(case["page_hex"]) if "page_hex" in case else case["page"], "<p>?"):
        try:
            found.append(wrapper.extract(html, url=case.get("url")))
            page = wrapper.parse(html, url=case.get("url"))
            found += [repr(page), repr(wrapper.to_dict(page)), wrapper.to_xml(page)]
        except wrapper.ExtractionError as error:
            found.append(str(error))
    return found


@pytest.mark.slow
def test_a_package_does_what_the_whole_runtime_does(tmp_path, monkeypatch, caplog):
    monkeypatch.syspath_prepend(tmp_path)
    cases = [each.values[0] for each in CASES if "spec_error" not in each.values[0]]
    for at, case in list(enumerate(cases))[:: int(os.environ.get("W4F_CASE_STEP", "11"))]:
        checked, name = check(Source(spec_of(case))), f"case{at}"
        write_package(tmp_path, name, package_files(checked, name))
        importlib.invalidate_caches()
        caplog.clear()
        carried = outcome(importlib.import_module(name), case), caplog.messages
        caplog.clear()
        sys.modules.pop(load_module(checked).__name__)  # A new wrapper has given no warning yet.
        assert carried == (outcome(load_module(checked), case), caplog.messages), case["name"]
        for module in [each for each in sys.modules if each.partition(".")[0] == name]:
            del sys.modules[module]


def test_a_small_package_offers_every_name(tmp_path):
    package = files('EXTRACTION_RULES { title = h1.txt; price: Decimal = css(".price").txt; }')
    write_package(tmp_path, "sample", package)
    assert python("-c", EVERY_NAME, cwd=tmp_path).splitlines() == [
        "['Tea', '4.50'] {'title': 'Tea', 'price': Decimal('4.50')} True True",
        'https://shop.example/a b: price (spec line 1) is missing: css(".price") found nothing',
    ]


def test_a_class_that_a_library_calls_keeps_all_its_methods():
    nodes = files("EXTRACTION_RULES { x = p.txt; }", "lxml")["sample/_w4f/runtime/engines/html5/nodes.py"]
    assert b"def appendChild(" in nodes


def test_a_compiled_package_fetches_and_follows_a_form(site, tmp_path):
    site.page("/", "<form method=post action=/found><input name=q value=tea><button>Go</button></form>")
    site.page("/found", "<h1>Found</h1>")
    spec = """RETRIEVAL_RULES { start(address: Url) { URL: "$address$"; } }
        EXTRACTION_RULES { go: Link[Found] = button.click(); } EXTRACTION_RULES Found { title = h1.txt; }"""
    write_package(tmp_path, "sample", files(spec))
    program = "import sys; sys.modules['w4f'] = None; import sample; print(sample.start(sys.argv[1]).go.fetch().title)"
    assert python("-c", program, site.url + "/", cwd=tmp_path) == "Found\n"


@pytest.mark.parametrize(
    ("rule", "engine", "needed"),
    [
        ("x = p.txt", "turbohtml", ["turbohtml"]),
        ('x = p.txt, json "a.b"', "turbohtml", ["turbohtml"]),
        ('x = p.txt, json "a[0]", match /a/', "turbohtml", ["jmespath", "regex", "turbohtml"]),
        ("x: Link[Page] = a.click()", "turbohtml", ["ada-url", "httpx2", "turbohtml"]),
        ("x = p.txt", "lxml", ["chardet", "cssselect", "html5lib", "lxml", "webencodings"]),
    ],
)
def test_a_project_names_just_what_it_uses(rule, engine, needed):
    project = tomllib.loads(files(f"EXTRACTION_RULES {{ {rule}; }}", engine, project=True)["pyproject.toml"].decode())
    assert [each.split("<")[0].split(">")[0] for each in project["project"]["dependencies"]] == needed


def test_loaded_results_pickle_where_the_same_spec_is_loaded(tmp_path):
    start = f"import pickle, w4f; shop = w4f.load({str(SHOP)!r}); "
    html = "<article class=tea><h2><a href=a>A</a></h2><p class=price>1"
    python("-c", start + f"pickle.dump(shop.parse({html!r}), open('page', 'wb'))", cwd=tmp_path)
    assert python("-c", start + "print(pickle.load(open('page', 'rb')).teas[0].name)", cwd=tmp_path) == "A\n"
