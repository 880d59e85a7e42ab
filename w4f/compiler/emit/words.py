"""Code for one source, value or operator, made from its declaration in the vocabulary."""

from __future__ import annotations

from decimal import Decimal

from ...hel import nodes as n
from ...hel.vocabulary import Gives
from ...nsl import text_maps
from .. import schema_org, shapes
from ..checker import embedded
from ..plan.operations import Apply
from . import python, steps
from .block import Block, Operand, pick
from .python import Expression, code


def apply(block: Block, operation: Apply, subject: Operand) -> Operand:
    """What the word makes of `subject`, which is not `None`."""
    word, index = operation.word, operation.index
    template, first_template, item, hint = word.code, word.first_code, shapes.item_of(word), word.variable
    arguments = operation.arguments
    placeholders = {"node": subject.code, "text": subject.code, "value": subject.code, "content": _content(subject)}
    if word.labelled_code and _is_labelled(subject):
        template = word.labelled_code

    # The words whose code depends on what is known of their arguments or their node.
    match word.name, arguments:
        case "getAttr", (n.Text(name),):
            hint = name
            if steps.tag_of(subject) not in (None, "pcdata"):
                template = "_dom.attr(node, name)"
            if operation.is_for_machines:
                template = f"_strings.machine_text({template})"
        case "numberOf", (n.Tag() as tag,):
            placeholders["children"] = steps.children(subject, tag).listed
        case "jsonld", (n.Text(type_),):
            hint = type_
        case "schema", (n.Text(type_),):
            hint, arguments = type_, ()
            names = python.list_of([python.literal(name) for name in schema_org.with_subtypes(type_)])
            placeholders["types"] = block.module.constant(f"{type_}_types", code("frozenset(names)", names=names))
        case "map", (n.TextMap() as table,):
            arguments = ()
            placeholders["table"] = block.module.constant(f"{block.field}_map", _table(table))
            placeholders["field"] = python.literal(block.field)
        case "match", (n.Regex() as regex,):
            item = shapes.match_shape(regex, embedded.group_names(regex))
            if isinstance(item, shapes.RecordShape):
                first_template = "regex.groups(text)"
        case "replace", (n.Regex() as regex, n.Text(new)):
            arguments = (regex, n.Text(embedded.replacement(new, embedded.group_names(regex))))

    for name, argument in zip(word.takes, arguments, strict=False):
        placeholders[name] = steps.argument(block, argument)
    if word.notation:
        from ..checker import locale_words  # Few specs need it, and it is slow to import.

        numbers = block.module.numbers
        notations = {"multiples": locale_words.multiples, "relative_times": locale_words.relative_times}
        notation = notations[word.notation](numbers.locale if numbers.named else None)
        placeholders["locale"] = block.module.shared_data(notation)
    for name, constant in word.constants.items():
        placeholders[name] = block.module.constant(f"{block.field}_{name}", code(constant, **placeholders))

    if word.gives in (Gives.STRING, Gives.LIST):
        return Operand(code(template, **placeholders), shapes.result_of(word, None, item), hint)
    index = index or shapes.default_index(word)
    if first_template and index.picks == (0,):
        return Operand(code(first_template, **placeholders), shapes.optional(item), hint)
    return pick(block, code(template, **placeholders), index, item, hint)


def _table(table: n.TextMap) -> Expression:
    return python.dict_of(
        (text_maps.key(entry.key.value) if entry.key else text_maps.OTHER, _table_value(entry.value))
        for entry in table.entries
    )


def _table_value(value: n.Text | n.Number | n.Name) -> Expression:
    if isinstance(value, n.Number):  # No locale applies to a number that the spec gives.
        return code("_strings.JsonNumber(digits)", digits=f"{Decimal(value.text):f}")
    if isinstance(value, n.Text):
        return python.literal(value.value)
    return python.literal(None if value.text == "null" else value.text)


def _is_labelled(subject: Operand) -> bool:
    return isinstance(subject.shape, shapes.TreeNode) and subject.shape.labelled


def _content(subject: Operand) -> Expression:
    """The node whose text counts: the value of a label is read without the label's colon."""
    if _is_labelled(subject):
        return code("_labels.without_colon(page, node)", node=subject.code)
    return subject.code
