"""The words of the language and the names of the spec that can follow the tokens before the cursor."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lsprotocol.types import CompletionItemKind as Icon

from ...hel import nodes as n
from ...hel import vocabulary as v
from ...hel.parser import Lexeme, Prefix
from ...hel.printer import show
from ...runtime.retrieval import PARAMETER_TYPES
from .places import headings, open_brackets

_MARKS = (".", "..", "->")
_NODE_TESTS = ("css", "tag")
# The grammar's terminals that are keywords, by where they can stand.
_AFTER_A_VALUE = ("_WHERE", "_AND", "_OR", "_WITH", "_UNTIL_END", "_LIMIT")
_BEFORE_A_VALUE = ("_NOT", "_PATTERN", "_CALL")


class Offer(NamedTuple):
    """One completion. A `word` of the language brings its docs, and a `snippet` its brackets."""

    label: str
    icon: Icon
    word: v.Word | None = None
    snippet: str | None = None
    detail: str | None = None


def offers(prefix: Prefix, spec: n.Spec, *, after_space: bool) -> list[Offer]:
    """The likeliest first."""
    if "_EXTRACTION_RULES" in prefix.accepted:
        return _words(v.SECTIONS.values(), Icon.Module)
    match prefix.section:
        case "OPTIONS":
            found = _in_options(prefix, spec)
        case "RETRIEVAL_RULES":
            found = _in_retrieval(prefix, spec)
        case "XML_MAPPING":
            found = _in_mapping(prefix, spec)
        case _:
            found = _in_rule(prefix, spec) if prefix.statement else []
    return found or (_keywords(prefix, (*_AFTER_A_VALUE, "_PATTERN")) if after_space else [])


def _in_options(prefix: Prefix, spec: n.Spec) -> list[Offer]:
    match [token.text.lower() for token in prefix.statement]:
        case [] if "NAME" in prefix.accepted:
            given = {each.name.text.lower() for each in spec.options}
            return _words([word for word in v.OPTIONS.values() if word.name not in given], Icon.Property)
        case ["ignore", *_, ":" | ","]:
            return _tags()
        case [name, ":"] if name in v.OPTIONS:
            return _names(v.OPTIONS[name].choices, Icon.Value)
    return []


def _in_retrieval(prefix: Prefix, spec: n.Spec) -> list[Offer]:
    last = prefix.tokens[-1]
    if "_FOLLOW" in prefix.accepted:
        return _keywords(prefix, ("_FOLLOW", "_LOGIN"))
    if len([at for at in open_brackets(prefix.tokens) if prefix.tokens[at].type == "LBRACE"]) < 2:
        if last.type == "_FOLLOW" or last.text == "->":
            return _kinds(spec)
        return _words([v.TYPES[name] for name in PARAMETER_TYPES], Icon.TypeParameter) if last.text == ":" else []
    blocks = [each for each in spec.retrieval if each.span.start <= last.start < each.span.end]
    match [token.text.upper() for token in prefix.statement]:
        case []:
            return _words([v.CLAUSES[name] for name in _clauses_of(blocks)], Icon.Property)
        case [*_, "="] if "_ENV" in prefix.accepted:
            return [*_parameters(blocks), Offer("env", Icon.Function, v.KEYWORDS["env"], 'env("$1")')]
        case ["SCROLL", ":"]:
            return _keywords(prefix, ["_UNTIL_END"])
        case [name, ":"] if name in v.STEP_CLAUSES:
            return [*_words(_starting_steps(), Icon.Method), *_tags()]
        case [name, ":"] if name in v.CLAUSES:
            return _names(v.CLAUSES[name].choices, Icon.Value)
    return _steps(last.text, with_values=False) if last.text in _MARKS else []


def _clauses_of(blocks: Sequence[n.Node]) -> Iterable[str]:
    match blocks:
        case [n.Follow()]:
            return v.FOLLOW_CLAUSES
        case [n.RetrievalRule()]:
            return v.RULE_CLAUSES
    return v.CLAUSES


def _in_mapping(prefix: Prefix, spec: n.Spec) -> list[Offer]:
    match [token.text for token in prefix.statement]:
        case [] if "NAME" in prefix.accepted:
            return [*_kinds(spec), *_rules(spec.kinds[:1])]
        case [title, "."]:
            return _rules([kind for kind in spec.kinds if kind.title == title])
    return []


def _in_rule(prefix: Prefix, spec: n.Spec) -> list[Offer]:
    rule, last = prefix.statement, prefix.statement[-1]
    if headings(rule)[-1][-1].type != "EQUAL":
        return _in_type(rule, spec) if "NAME" in prefix.accepted else []
    opened = open_brackets(rule)
    if last.text in _MARKS:
        return _steps(last.text, with_values=True)
    if last.type == "_CALL":
        return _retrieval_rules(spec)
    if last.text in ("(", "#") and opened and rule[opened[-1] - 2].type == "_CALL":
        return _parameters(each for each in _requests(spec) if each.name.text == rule[opened[-1] - 1].text)
    if last.type == "CALL":
        word = v.CALLS[last.text[:-1].strip()]
        return _node_tests() if any(issubclass(n.Tag, syntax) for syntax in word.takes.values()) else []
    if last.text == "," and "OPERATOR" in prefix.accepted:
        return [*_words(v.OPERATORS.values(), Icon.Operator), *_words([v.KEYWORDS["html"]], Icon.Keyword)]
    if "CALL" not in prefix.accepted or last.text == ",":
        return _node_tests() if "CALL" in prefix.accepted else []
    if "DOT" not in prefix.accepted:
        return _node_tests()  # In a pattern.
    return _expression_starts(prefix, at_page=not any(_moves_focus(rule, at) for at in opened))


def _moves_focus(rule: Sequence[Lexeme], at: int) -> bool:
    """Whether the bracket opens a fork or a filter, and not a group, a condition or the arguments of `call`."""
    follows_a_value = rule[at - 1].type in ("NAME", "STAR", "RPAR", "RSQB", "RBRACE", "STRING", "REGEX", "OPERATOR")
    return follows_a_value and rule[at - 2].type != "_CALL"


def _expression_starts(prefix: Prefix, *, at_page: bool) -> list[Offer]:
    roots = _words([v.KEYWORDS["html"], v.KEYWORDS["xml"]], Icon.Keyword)
    common = [*_words(v.SOURCES.values(), Icon.Function), *roots, *_keywords(prefix, _BEFORE_A_VALUE)]
    if at_page:
        json = _words([v.OPERATORS["json"]], Icon.Operator)
        return [*_words(_starting_steps(), Icon.Method), *json, *common, *_tags()]
    steps = [*_words(v.VALUES.values(), Icon.Property), *_words(v.STEPS.values(), Icon.Method)]
    dotted = [each._replace(label=f".{each.label}", snippet=each.snippet and f".{each.snippet}") for each in steps]
    return [*dotted, *_words(v.OPERATORS.values(), Icon.Operator), *common]


def _in_type(rule: Sequence[Lexeme], spec: n.Spec) -> list[Offer]:
    if [token.text for token in rule[-2:]] == ["Link", "["]:
        return _kinds(spec)
    if rule[-1].text == "|":
        return _words([v.KEYWORDS["None"]], Icon.Keyword)
    return _words((v.TYPES | v.CONTAINERS).values(), Icon.TypeParameter)


def _steps(mark: str, *, with_values: bool) -> list[Offer]:
    if mark != ".":
        return _node_tests()
    values = _words(v.VALUES.values(), Icon.Property) if with_values else []
    return [*values, *_words(v.STEPS.values(), Icon.Method), *_tags()]


def _starting_steps() -> list[v.Word]:
    return [word for word in v.STEPS.values() if word.starts_path]


def _node_tests() -> list[Offer]:
    return [*_words([v.STEPS[name] for name in _NODE_TESTS], Icon.Method), *_tags()]


def _tags() -> list[Offer]:
    return [*_words([v.KEYWORDS["pcdata"]], Icon.Keyword), *_names(sorted(v.HTML_TAGS - {"html"}), Icon.Struct)]


def _keywords(prefix: Prefix, terminals: Iterable[str]) -> list[Offer]:
    by_terminal = {"_" + name.upper().replace(" ", "_"): word for name, word in v.KEYWORDS.items()}
    return _words([by_terminal[each] for each in terminals if each in prefix.accepted], Icon.Keyword)


def _words(words: Iterable[v.Word], icon: Icon) -> list[Offer]:
    return [Offer(word.name, icon, word, _snippet(word)) for word in words]


def _snippet(word: v.Word) -> str | None:
    if isinstance(word, v.TypeWord):
        return f"{word.name}[$1]" if word.generic else None
    if word.name not in v.CALLS:
        return None
    inside = '"$1"' if '("' in word.example else "$1"
    return f"{word.name}({inside if word.takes else ''})"


def _names(names: Iterable[str], icon: Icon) -> list[Offer]:
    return [Offer(name, icon) for name in names]


def _kinds(spec: n.Spec) -> list[Offer]:
    return [
        Offer(kind.title, Icon.Class, detail=f"a page with {', '.join(each.label for each in _rules([kind]))}")
        for kind in spec.kinds
    ]


def _rules(kinds: Iterable[n.KindBlock]) -> list[Offer]:
    rules = (rule for kind in kinds for rule in kind.rules)
    return [Offer(rule.name.text, Icon.Field, detail=show(rule)) for rule in rules if rule.name]


def _requests(spec: n.Spec) -> list[n.RetrievalRule]:
    return [each for each in spec.retrieval if isinstance(each, n.RetrievalRule)]


def _retrieval_rules(spec: n.Spec) -> list[Offer]:
    found = []
    for rule in _requests(spec):
        kind = f" -> {rule.kind.text}" if rule.kind else ""
        detail = f"{rule.name.text}({', '.join(map(show, rule.parameters))}){kind}"
        found.append(Offer(rule.name.text, Icon.Function, snippet=f"{rule.name.text}( $1 )", detail=detail))
    return found


def _parameters(blocks: Iterable[n.Node]) -> list[Offer]:
    parameters = (each for block in blocks if isinstance(block, n.RetrievalRule) for each in block.parameters)
    return [Offer(each.name.text, Icon.Variable, detail=show(each)) for each in parameters]
