"""Makes a failing case small enough to read, by leaving out parts of its spec and of its page."""

from dataclasses import replace
from traceback import extract_tb

from tests.properties.tree import numbered, tidied
from w4f.hel import nodes as n

MAX_TRIES = 500


def holds(check, sample):
    """Runs `check`. If it fails, it does so on the smallest case that fails at the same line."""
    if (failure := _failure(check, sample)) is None:
        return
    pending = _smaller(sample)
    for _ in range(MAX_TRIES):
        if (other := next(pending, None)) is None:
            break
        if _failure(check, other) == failure:
            sample, pending = other, _smaller(other)
    print("The smallest case that fails:", sample)
    check(sample)
    raise AssertionError(f"a failure did not repeat: {failure}")


def _failure(check, sample):
    try:
        check(sample)
    except Exception as error:  # noqa: BLE001 - `holds` raises it again
        return type(error), extract_tb(error.__traceback__)[-1][:2]
    return None


def _smaller(sample):
    for spec in _without_a_part(sample.spec):
        yield replace(sample, spec=spec)
    for at, node in enumerate(sample.document.descendants()):
        if node.tag not in ("html", "head", "body"):
            copy = numbered(tidied(sample.document, (), None))
            gone = copy.descendants()[at]
            gone.parent.children.remove(gone)
            for each in (copy, *copy.descendants()):
                each.own_comments.clear()  # `src` writes none.
            yield replace(sample, markup=numbered(copy).children[0].src(), document=copy)


def _without_a_part(node):
    if isinstance(node, n.And | n.Or):
        yield from node.operands
    for name, member in vars(node).items():
        if isinstance(member, n.Node):
            if name in ("filter", "index", "where", "context", "fork", "type"):
                yield replace(node, **{name: None})
            yield from (replace(node, **{name: each}) for each in _without_a_part(member))
        elif type(member) is tuple and name not in ("picks", "arguments", "target"):
            if name != "operands" and (len(member) > 1 or name in ("steps", "tail", "children", "options")):
                yield from (replace(node, **{name: member[:at] + member[at + 1 :]}) for at in range(len(member)))
            for at, item in enumerate(member):
                yield from (
                    replace(node, **{name: (*member[:at], e, *member[at + 1 :])}) for e in _without_a_part(item)
                )
