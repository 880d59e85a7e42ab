"""Random rules on random pages: both engines, the traced code and the slow evaluator give one answer."""

from collections import Counter

import pytest
from hypothesis import given

from tests.properties.cases import ERROR, case, fence_case, label_case, pattern_case, table_case
from tests.properties.dice import Dice, examples, rolled
from tests.properties.shrinking import holds
from tests.properties.slow import URL
from tests.properties.slow_strings import FETCHED, has_shape, shape_of, strings
from tests.support import ENGINES
from w4f.hel import nodes as n
from w4f.hel.vocabulary import OPERATORS, STEPS, VALUES
from w4f.nsl.errors import ExtractionError


def outcome(run, *arguments):
    try:
        return run(*arguments)
    except ExtractionError as error:
        assert "columns answer to" in str(error)
        return ERROR


def traced(wrapper, markup):
    return wrapper.trace(wrapper.open(markup, URL, fetched=FETCHED), wrapper.default)[0]


def check(sample):
    expected = sample.expected()
    for engine in ENGINES:
        wrapper = sample.wrapper(engine)
        result = outcome(wrapper.extract, sample.markup, None, URL, FETCHED)
        assert result == expected, engine
    assert outcome(traced, wrapper, sample.markup) == expected
    assert result == ERROR or has_shape(result, tuple(shape_of(rule.choice) for rule in sample.rules))


@examples(70)
@given(rolled(case))
def test_any_rules(sample):
    holds(check, sample)


@examples(50)
@given(rolled(fence_case))
def test_fences(sample):
    holds(check, sample)


@examples(50)
@given(rolled(pattern_case))
def test_patterns(sample):
    holds(check, sample)


@examples(50)
@given(rolled(table_case))
def test_cells_and_filters(sample):
    holds(check, sample)


@examples(50)
@given(rolled(label_case))
def test_labels_and_readable_text(sample):
    holds(check, sample)


def fruitful_rules(make, count):
    """The rules that gave some text, and how many there were in all."""
    samples = [make(Dice(seed)) for seed in range(count)]
    pairs = [pair for s in samples if (results := s.expected()) != ERROR for pair in zip(s.rules, results, strict=True)]
    return [rule for rule, result in pairs if any(strings(result))], len(pairs)


@pytest.mark.parametrize("make", [case, fence_case, pattern_case, table_case])
def test_most_random_rules_find_something(make):
    found, total = fruitful_rules(make, 60)
    assert len(found) > total / 2


def test_rules_that_find_something_use_the_whole_language():
    nodes = [node for rule in fruitful_rules(case, 150)[0] for node in n.walk(rule)]
    used = Counter(type(node) for node in nodes)
    used.update(node.axis for node in nodes if isinstance(node, n.Step))
    used.update(node.name for node in nodes if isinstance(node, n.Value | n.Operator))
    used.update("WHERE" for node in nodes if isinstance(node, n.Field) and node.where)
    kinds = [n.Fork, n.Pattern, n.PatternGroup, n.Test, n.JsonLd, n.Css, n.Not, n.And, n.Or, "WHERE"]
    axes = ["html", "child", "descendant", "flow", *(name for name, word in STEPS.items() if word.code)]
    assert {each for each in (*kinds, *axes, *VALUES, *OPERATORS) if not used[each]} == set()
