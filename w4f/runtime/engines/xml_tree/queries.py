"""XPath and CSS on an XML page. As in a step, a name is matched as the page writes it, in any case."""

from __future__ import annotations

import re
from functools import lru_cache
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from lxml import etree

_NAME = r"[^\W\d][\w.-]*"
_TOKEN = re.compile(
    rf"""(?P<operand>"[^"]*"|'[^']*'|[\d.]+|[)\]]|\${_NAME})"""
    rf"|(?P<word>(?>{_NAME})\s*(?:\(|::))"
    rf"|(?P<name>{_NAME}(?::(?:{_NAME}|\*))?|\*)"
    r"|\S"
)
_WRITTEN_NAME = f"translate(name(), '{ascii_uppercase}', '{ascii_lowercase}')"
_TO_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)


def evaluate(element: Any, expression: str, *, at_document: bool) -> list[Any] | str | float | bool:
    """What the expression gives at the element, or at its document. Raises `ValueError`."""
    results: list[Any] = []
    try:
        query = _compiled(expression)
        if not at_document:
            results.append(query(element))
        else:
            # lxml cannot start at the document, so the expression runs in a predicate there and hands its result out.
            extensions: Any = {(None, "w4f-result"): lambda _, result: results.append(result)}
            element.xpath(f"/self::node()[w4f-result(({query.path}))]", extensions=extensions, smart_strings=False)
    except etree.XPathError as error:
        raise ValueError(error) from None
    result: list[Any] | str | float | bool = results[0]
    return result


@lru_cache(maxsize=256)
def compiled_selector(selector: str) -> Any:
    """The function that gives all that the selector finds, from the root element. Raises `ValueError`."""
    import cssselect

    translator = cssselect.GenericTranslator()
    translator.lower_case_element_names = True
    try:
        expression = translator.css_to_xpath(selector)
        # cssselect tests some names with a function.
        return _compiled(re.sub(r"""("[^"]*"|'[^']*')|(?<![\w-])name\(\)""", _any_case, expression))
    except (cssselect.SelectorError, etree.XPathError) as error:
        raise ValueError(error) from None


def _any_case(found: re.Match[str]) -> str:
    return found[1] or _WRITTEN_NAME


@lru_cache(maxsize=256)
def _compiled(expression: str) -> etree.XPath:
    after_operand = False

    def rewrite(token: re.Match[str]) -> str:
        nonlocal after_operand
        # After an operand, a name or a star is an operator, such as `and`.
        is_name_test = token.lastgroup == "name" and not after_operand
        after_operand = is_name_test or token.lastgroup == "operand"
        if not is_name_test or token[0] == "*":
            return token[0]
        name = token[0].translate(_TO_LOWER)
        if name.endswith(":*"):
            return f"*[starts-with({_WRITTEN_NAME}, '{name[:-1]}')]"
        return f"*[{_WRITTEN_NAME} = '{name}']"

    return etree.XPath(_TOKEN.sub(rewrite, expression), smart_strings=False)
