"""Code for the stages of a pipe: operators, and forks on strings."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from .. import shapes
from ..plan import operations as op
from . import words
from .block import NONE, Block, Operand, record
from .python import code

# A longer expression gets a variable before the next operator is wrapped around it.
_LONGEST_NESTED = 60


def run(block: Block, value: Operand, stages: tuple[op.Stage, ...]) -> Operand:
    """The value after these stages, with all of its strings as text."""
    while True:
        each, rest = op.split_stages(stages)
        if each or any(map(_is_parsed, shapes.leaves(value.shape))):
            if not isinstance(value.shape, shapes.String):
                value, stages = _each_member(block, value, partial(run, stages=each)), rest
            elif each:
                value, stages = _on_string(block, value, stages[0]), stages[1:]
            else:
                value = _as_text(block, value)
        elif rest and isinstance(stage := rest[0], op.Apply):
            result = _on_lists(block, value, stage) if stage.word.takes_lists else words.apply(block, stage, value)
            value, stages = block.note(stage, NONE, result), rest[1:]
        else:
            return value


def _is_parsed(shape: shapes.Shape) -> bool:
    return isinstance(shape, shapes.String) and shape.parsed


def _as_text(block: Block, value: Operand) -> Operand:
    if not _is_parsed(value.shape):
        return value
    text = shapes.String(optional=False)
    return block.guard(value, lambda _, item: Operand(code("_jsons.text(page, item)", item=item.code), text))


def _each_member(block: Block, value: Operand, change: Callable[[Block, Operand], Operand]) -> Operand:
    def members(block: Block, whole: Operand) -> Operand:
        if isinstance(whole.shape, shapes.List):
            inner, item = block.nested(), block.variable("item")
            return block.collect(inner, [item], whole.code, change(inner, Operand(item, whole.shape.item)))
        assert isinstance(whole.shape, shapes.RecordShape)
        variable = block.bind(whole).code
        changed = []
        for at, member in enumerate(whole.shape.members):
            part = Operand(code("record[position]", record=variable, position=at), member.shape)
            changed.append(block.member(at, partial(change, block, part)))
        return record(changed)

    return block.guard(value, members)


def _on_lists(block: Block, value: Operand, stage: op.Apply) -> Operand:
    """The value with the operator applied to each innermost list."""
    if not shapes.has_list(value.shape):
        return value
    if isinstance(value.shape, shapes.List) and not shapes.has_list(value.shape.item):
        return block.guard(value, lambda inner, items: replace(words.apply(inner, stage, items), shape=items.shape))
    return _each_member(block, value, partial(_on_lists, stage=stage))


def _on_string(block: Block, value: Operand, stage: op.Stage) -> Operand:
    if isinstance(stage, op.MakeRecord):
        return block.guard(value, lambda inner, text: inner.at(inner.bind(text)).write(stage))
    if isinstance(stage, op.ReadHtml):
        return block.guard(_as_text(block, value), lambda inner, text: inner.at(text).write(stage))
    if not stage.word.reads_json:
        value = _as_text(block, value)
    # Text from the tree gets a variable, so that other operators on the same node can use it too.
    if block.traced or len(value.code.text) > _LONGEST_NESTED or "_dom" in value.code.names:
        value = block.bind(value)
    return block.guard(value, lambda inner, text: inner.note(stage, text.code, words.apply(inner, stage, text)))
