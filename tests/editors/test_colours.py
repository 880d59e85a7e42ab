"""All that colours a spec: Pygments, the TextMate grammar, Vim's syntax file and the studio."""

import json
import re
import shutil
import subprocess
import sys
from importlib.resources import files

from pygments.lexers import get_lexer_by_name, get_lexer_for_filename

from tests.hel.test_formatter import STYLED
from tests.support import EXAMPLES, ROOT, require
from w4f.hel.highlighting import W4fLexer
from w4f.hel.vocabulary import CALLS, CLAUSES, CONTAINERS, KEYWORDS, OPERATORS, OPTIONS, SECTIONS, TYPES, VALUES
from w4f.studio.api.vocabulary import vocabulary_script

VSCODE, VIM = ROOT / "editors" / "vscode", ROOT / "editors" / "vim"
ROOTS = {"html", "xml", "pcdata"}
WORDS = {
    "section": set(SECTIONS),
    "option": set(OPTIONS),
    "clause": set(CLAUSES),
    "call": {*CALLS, "env"},
    "value": set(VALUES) - set(CALLS),
    "operator": set(OPERATORS),
    "keyword": set(KEYWORDS) - ROOTS - {"None", "env"},
    "root": ROOTS,
    "type": {*TYPES, *CONTAINERS, "None"},
    "constant": {"null", *(choice for word in (OPTIONS | CLAUSES).values() for choice in word.choices)},
}
SPEC = r"""// A "comment".
OPTIONS { delay: 0.5; }
RETRIEVAL_RULES { FOLLOW Page { SCROLL: UNTIL END; } }
extraction_rules {
  match: Decimal = css("a[href='//x']").time.txt, split /["/]\//i, lower;
  größe: list[Tea] | None = li[*] ( next = .next(b).raw # join = 'it\'s' ) where p;
  note = p.txt, replace /a
     b/x "";  // Last.
}
"""
# A piece of SPEC, and what TextMate, Pygments and Vim call its last character.
PIECES = [
    ('// A "comment".', "comment.line.double-slash", "Comment.Single", "Comment"),
    ("OPTIONS", "keyword.control.section", "Keyword.Namespace", "Section"),
    ("0.5", "constant.numeric", "Literal.Number", "Number"),
    ("FOLLOW", "keyword.control", "Keyword", "Keyword"),
    ("SCROLL", "keyword.other.clause", "Keyword", "Clause"),
    ("UNTIL END", "keyword.control", "Keyword", "Keyword"),
    ("extraction_rules", "keyword.control.section", "Keyword.Namespace", "Section"),
    ("match", "variable.other.field", "Name.Variable", "Field"),
    ("Decimal", "support.type", "Keyword.Type", "Type"),
    ("css", "support.function", "Name.Function", "Call"),
    ("'//x']\"", "string.quoted", "Literal.String", "String"),
    (".time", "entity.name.tag", "Name.Tag", ""),
    (".txt", "support.function", "Name.Function", "Value"),
    ("split", "keyword.operator.word", "Operator.Word", "Operator"),
    (r"\//i", "string.regexp", "Literal.String.Regex", "Regex"),
    ("lower", "keyword.operator.word", "Operator.Word", "Operator"),
    ("größe", "variable.other.field", "Name.Variable", "Field"),
    ("Tea", "entity.name.type", "Name.Class", "Class"),
    ("None", "support.type", "Keyword.Type", "Type"),
    ("( next", "variable.other.field", "Name.Variable", "Field"),
    (".next", "support.function", "Name.Function", "Call"),
    ("join", "variable.other.field", "Name.Variable", "Field"),
    ("s'", "string.quoted", "Literal.String", "String"),
    ("where", "keyword.control", "Keyword", "Keyword"),
    ("     b", "string.regexp", "Literal.String.Regex", "Regex"),
    ("Last.", "comment.line.double-slash", "Comment.Single", "Comment"),
]


def node(script, data=""):
    require(shutil.which("node") and (VSCODE / "node_modules").is_dir(), "Node.js, or npm ci in editors/vscode,")
    done = subprocess.run(["node", VSCODE / "test" / script], input=data, capture_output=True, text=True, check=True)
    return json.loads(done.stdout)


def kinds_of_pieces(tokens):
    """The kind of the last character of each piece, from all the text's tokens as (text, kind)."""
    kinds = [kind for text, kind in tokens for character in text if character != "\n"]
    line = SPEC.replace("\n", "")
    assert len(kinds) == len(line)
    return [(piece, kinds[line.index(piece) + len(piece) - 1]) for piece, *_ in PIECES]


def listed(pattern):
    """The words between the first parentheses that hold only words."""
    return set(re.search(r"\((\w[\w|]*(?:\\s\+[\w|]+)*)\)", pattern)[1].replace(r"\s+", " ").split("|"))


def test_the_vocabulary_has_each_keyword_of_the_grammar():
    grammar = files("w4f.grammars").joinpath("hel.lark").read_text("utf-8")
    terminals = re.findall(r"(?m)^_([A-Z_]+)(?:\.\d)?: /", grammar)
    assert len(terminals) > 10
    assert set(terminals) <= {name.upper().replace(" ", "_") for name in SECTIONS | KEYWORDS}


def test_the_words_of_textmate_are_the_languages():
    rules = json.loads((VSCODE / "w4f.tmLanguage.json").read_text("utf-8"))["repository"]
    assert {sort: listed(rules[sort]["match"]) for sort in WORDS} == WORDS


def test_the_words_of_vim_are_the_languages():
    rules = dict(re.findall(r"syntax match w4f(\w+) +(.*)", (VIM / "syntax" / "w4f.vim").read_text("utf-8")))
    # Vim colours an option as it does a field.
    words = {sort: own for sort, own in WORDS.items() if sort != "option"}
    assert {sort: listed(rules[sort.title()]) for sort in words} == words


def test_the_words_of_the_studio_are_the_languages():
    served = json.loads(vocabulary_script().get_data(as_text=True).removeprefix("export default").strip("; \n"))
    script = (ROOT / "w4f" / "studio" / "static" / "highlight.js").read_text("utf-8")
    assert set(served["keywords"]) == WORDS["section"] | WORDS["keyword"] - {"call"}
    assert {each["name"] for each in served["types"]} == WORDS["type"] - {"None"}
    assert {*served["calls"], "env"} == WORDS["call"]
    assert [set(served[f"{sort}s"]) == WORDS[sort] for sort in ("clause", "value", "operator")] == [True] * 3
    assert set(re.findall(r"words\.(\w+)", script)) == set(served) - {"sortKeys"}


def test_pygments_colours_each_word_in_its_example():
    tables = (SECTIONS, CLAUSES, CALLS, VALUES, OPERATORS, KEYWORDS, TYPES, CONTAINERS)
    for word in (word for table in tables for word in table.values()):
        kinds = {str(kind) for kind, text in W4fLexer().get_tokens(word.example) if text == word.name}
        assert any(re.search("Keyword|Function|Operator", kind) for kind in kinds), word.name


def test_pygments():
    assert type(get_lexer_by_name("w4f")) is type(get_lexer_for_filename("shop.w4f")) is W4fLexer
    tokens = [(text, str(kind).removeprefix("Token.")) for kind, text in W4fLexer().get_tokens(SPEC)]
    assert kinds_of_pieces(tokens) == [(piece, kind) for piece, _, kind, _ in PIECES]


def test_textmate():
    specs = [STYLED, *(path.read_text("utf-8") for path in EXAMPLES.rglob("*.w4f"))]
    tokens, *others = node("scopes.js", json.dumps([SPEC, *specs]))
    assert kinds_of_pieces(tokens) == [(piece, f"{scope}.w4f") for piece, scope, *_ in PIECES]
    assert ["delay", "support.type.property-name.w4f"] in tokens
    # No string or regex runs on past its end: they are as many characters as Pygments finds.
    for spec, own in zip(specs, others, strict=True):
        literals = "".join(text for kind, text in W4fLexer().get_tokens(spec) if "String" in str(kind))
        assert "".join(text for text, scope in own if scope.startswith("string")) == literals.replace("\n", "")


def test_vim(write):
    require(shutil.which("nvim"), "Neovim")
    name = "{ _, at -> synIDattr(synID(line, byteidx(getline(line), at) + 1, 1), 'name')[3:] }"
    names = f"map(range(1, line('$')), {{ _, line -> map(range(strchars(getline(line))), {name}) }})"
    setup = ["--clean", "--headless", "-n", "--cmd", f"set runtimepath+={VIM}", write("a.w4f", SPEC)]
    subprocess.run(["nvim", *setup, f"+call writefile([json_encode({names})], 'out')", "+quit"], check=True, timeout=60)
    with open("out", encoding="utf-8") as file:
        tokens = [("x", kind) for line in json.load(file) for kind in line]
    assert kinds_of_pieces(tokens) == [(piece, kind) for piece, *_, kind in PIECES]


def test_the_extension_starts_the_server_that_the_settings_name():
    started, stopped, refused = node("activation.js")
    assert (started, stopped) == ("start w4fc lsp", "stop w4fc lsp")
    assert refused.startswith('"missing lsp" did not start.')


def test_a_command_does_not_import_pygments_to_start():
    code = "import sys, w4f.cli.fmt, w4f.cli.form; sys.exit('pygments' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
