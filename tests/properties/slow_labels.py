"""Labels and their values, as the language's manual reads."""

import re
from itertools import takewhile

from tests.properties.slow_tables import header_of
from tests.properties.tree import BLOCKS, CODE, Mark, lines_of, tokens

FORMATTING = ("b", "i", "em", "strong", "u", "sub", "sup", "mark", "abbr", "code", "font", "wbr")


def words(node):
    return " ".join(lines_of([node.raw()]))


def is_footnote(node):
    return node.tag is not None and re.fullmatch(r"(\[\d\] ?)+", node.txt())


def is_filler(node):
    if node.tag is None:
        return words(node) in ("", ":")
    return node.tag in ("br", *CODE) or words(node) == ":" or (node.tag == "sup" and is_footnote(node))


def first_real(nodes):
    return next((node for node in nodes if not is_filler(node)), None)


def kind(node):
    return node.tag, node.classes


def has_colon(node):
    following = next((each for each in node.later() if each.tag or words(each)), None)
    is_followed = following and following.tag not in BLOCKS - {"td"} and words(following).startswith(":")
    return 0 < len(words(node)) <= 80 and bool(words(node).endswith(":") or is_followed)


def opening(node):
    """The element and those that it begins with."""
    return [node, *opening(first_real(node.children))] if node and node.tag else []


def closing(node):
    return [node, *closing(first_real(node.children[::-1]))] if node and node.tag else []


def label_before(value):
    return closing(first_real(value.earlier()))


def is_next_label(node, label):
    wrappers = [
        each for each in opening(node) if len({words(it).removesuffix(":").strip() for it in (each, node)}) == 1
    ]
    return has_colon(node) and any(each.tag in ("b", "th") or kind(each) in map(kind, label) for each in wrappers)


def is_column_header(node):
    if not (node.tag == "th" or (node.tag == "td" and node.parent.parent.tag == "thead")):
        return False
    table = node.parent.parent.parent
    rows, header = table.rows(), header_of(table)
    if header == rows and len(rows[0].children) > 2:
        header = rows[:1]
    return node.parent.txt() in [row.txt() for row in header] and header != rows


def is_no_value(node, holder):
    if node.tag is None:
        return holder.tag is None and has_colon(holder) and has_colon(node)
    label = label_before(node)
    is_next_line = node.tag not in BLOCKS or (kind(node) == kind(holder) and node.tag != "td")
    has_own_label = any(kind(each) in map(kind, label) and has_colon(each) for each in opening(node)[1:])
    return (
        is_column_header(node) or is_next_label(node, label) or (is_next_line and has_own_label and has_colon(holder))
    )


def label_value(node):
    if node is None or node.tag in ("tr", "li", "dl"):
        return None
    value = first_real(node.later())
    if node.tag == "dt":
        return value if value and value.tag == "dd" else None
    if value is None:
        return label_value(node.parent)
    return None if is_no_value(value, node) else value


def without_colon(lines, node):
    first = lines[0] if lines else ""
    if first.startswith(":" if node.tag is None else ": "):
        first = first[1:].strip()
    return [line for line in (first, *lines[1:]) if line]


def up_to(ends, found):
    return list(takewhile(lambda each: not (isinstance(each, Mark) and each.element and ends(each.element)), found))


def value_lines(node, visible=False):
    if visible and any(each.is_hidden for each in (node, *node.ancestors())):
        return []
    if node.tag:
        return without_colon(node.lines(visible), node)

    def ends(element):
        return element.tag not in FORMATTING or is_footnote(element) or is_next_label(element, label_before(node))

    return without_colon(lines_of(up_to(ends, tokens([node, *node.later()], visible))), node)


def value_text(node, visible=False):
    whole = " ".join(value_lines(node, visible) if node.tag is None else [node.visible() if visible else node.txt()])
    return whole if node.tag is None else "".join(without_colon([whole], node))


def rest_of_line(node, is_value):
    label = label_before(node)
    if not is_value:
        label = label if label and has_colon(label[0]) else []
        label = [node] if node.tag and has_colon(node) else label
    is_block = node.tag in BLOCKS - {"br"}
    found = tokens([node] if is_block else [node, *node.later()])
    for around in takewhile(lambda each: each.tag not in BLOCKS and not is_block, node.ancestors()):
        found += [around.edge(), *tokens(around.later())]
    kept = []
    for token in found:
        element = token.element if isinstance(token, Mark) and token.element is not node else None
        has_begun = node.tag not in BLOCKS or lines_of(kept)
        if element and has_begun and (element.tag in BLOCKS or is_next_label(element, label)):
            break
        kept.append(token)
    line = lines_of(kept)[:1]
    return "".join(without_colon(line, node) if is_value else line)
