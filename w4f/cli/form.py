from __future__ import annotations

from collections.abc import Iterator

from ..compiler import compile_expression
from ..form_wizard import Form, FormField, forms_of
from ..hel.diagnostics import printable
from ..nsl.errors import glimpse
from .colours import print_spec
from .common import Address, Engine, EngineName, Failure, Input, open_page

_CHOICES = 8


def command(page: Input, url: Address = None, engine: Engine = EngineName.turbohtml) -> None:
    """List a page's forms, and print a retrieval rule for each, ready to paste into a spec."""
    opened = open_page(compile_expression("html.txt", str(engine)), page, url)
    if not (forms := forms_of(opened)):
        raise Failure(f"{opened.name} has no form; a script may add one, and then its rule needs WAIT", 1)
    blocks = [[*_comments(number, form), *form.rule.split("\n")] for number, form in enumerate(forms, 1)]
    rules = "\n\n".join("\n".join(f"  {printable(line)}".rstrip() for line in block) for block in blocks)
    print_spec(f"RETRIEVAL_RULES {{\n{rules}\n}}\n")


def _comments(number: int, form: Form) -> Iterator[str]:
    action = "no web address" if form.action is None else form.action or "the page itself"
    yield f"// Form {number}: {form.method} to {action}"
    width = min(max((len(field.name) for field in form.fields), default=0), 40)
    for field in form.fields:
        yield f"//   {field.name:{width}}  {field.type:8}  {_values(field)}"


def _values(field: FormField) -> str:
    parts = [", ".join(glimpse(value, 40) for value in field.default) or "nothing"]
    if field.choices:
        parts.append(f"of {', '.join(glimpse(value, 20) for value in field.choices[:_CHOICES])}")
    if len(field.choices) > _CHOICES:
        parts.append(f"and {len(field.choices) - _CHOICES} more")
    if field.disabled:
        parts.append("(disabled)")
    return " ".join(parts)
