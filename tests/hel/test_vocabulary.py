from dataclasses import fields

import pytest

from tests.support import ROOT
from w4f.compiler import check, compile_expression, compile_wrapper
from w4f.hel import parser
from w4f.hel.diagnostics import Source
from w4f.hel.nodes import Text
from w4f.hel.printer import show
from w4f.hel.vocabulary import CONTAINERS, OPERATORS, OPTIONS, SOURCES, STEPS, TYPES, VALUES, Function, is_known_tag
from w4f.runtime.options import Options

WORDS = [word for table in (STEPS, SOURCES, VALUES, OPERATORS, TYPES, CONTAINERS) for word in table.values()]
RULES = [
    *(f"x = tr{word.example}.txt;" for word in STEPS.values()),
    *(f"x = {word.example};" for word in SOURCES.values()),
    *(f"x = p{word.example};" for word in VALUES.values()),
    *(f"x = p[*].txt, {word.example};" for word in OPERATORS.values()),
    *(f"x: {word.example} = p.txt;" for word in TYPES.values()),
]


@pytest.mark.parametrize("rule", RULES)
def test_each_example_compiles_and_is_printed_as_it_is_written(rule):
    text = f"EXTRACTION_RULES {{\n  {rule}\n}}\n"
    assert len(compile_wrapper(Source(text)).extract("<p>2024<table><tr><td>2", None, None)) == 1
    assert show(parser.parse(text)) == text


def test_each_word_has_one_line_of_doc_and_is_in_the_reference():
    reference = "".join((ROOT / "docs" / f"{page}.md").read_text("utf-8") for page in ("paths", "values", "types"))
    assert [word.name for word in WORDS if not word.doc.endswith(".") or "\n" in word.doc] == []
    assert [word.name for word in WORDS if f"`{word.name}" not in reference.replace("`.", "`")] == []


def test_the_options_are_those_of_a_wrapper_and_their_examples_are_right():
    assert set(OPTIONS) == {"locale", *(field.name for field in fields(Options))}
    examples = " ".join(word.example for word in OPTIONS.values())
    assert check(Source(f"OPTIONS {{ {examples} }} EXTRACTION_RULES {{ x = p.txt; }}")).warnings == ()


def test_no_word_hides_a_tag():
    words = [word for word in WORDS if is_known_tag(word.name.lower()) and word.name not in TYPES]
    assert [word.name for word in words if not getattr(word, "followed_by", "")] == []


def test_any_word_can_name_a_field():
    branches = " # ".join(f"{word.name} = .txt" for word in WORDS)
    fork = parser.parse_query(Source(f"p ( {branches} )")).choice.chains[0].tail[0]
    assert [branch.name.text for branch in fork.branches] == [word.name for word in WORDS]


def test_a_new_operator_is_one_declaration_even_if_it_is_called_like_a_tag(monkeypatch):
    word = Function("mark", 'mark "!"', "Appends.", '"".join([text, end])', takes={"end": Text}, followed_by=r'\s*"')
    monkeypatch.setitem(OPERATORS, word.name, word)
    monkeypatch.setattr(parser, "_cache_file", lambda: False)
    extended = parser._lark.__wrapped__()
    monkeypatch.setattr(parser, "_lark", lambda: extended)
    wrapper = compile_expression('mark[*].txt ( mark "!" # .txt ), mark "?"')
    assert wrapper.extract("<mark>a</mark>", None, None) == [[["a!?", "a?"]]]
