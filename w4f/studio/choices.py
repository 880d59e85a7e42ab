"""The values that a form offers for the parameters of the retrieval rule that sends it."""

from __future__ import annotations

from ..runtime.forms import submits
from ..runtime.forms.controls import Control, controls_by_form
from ..runtime.forms.submission import FormError
from ..runtime.page import Page
from ..runtime.retrieval import Argument, RetrievalStep, Rule

# A value, and what the form calls it.
Choice = tuple[str, str]


def form_step(rule: Rule) -> RetrievalStep | None:
    """The rule's first SUBMIT, if it takes an argument."""
    step = next((each for each in rule.steps if each.action == "SUBMIT"), None)
    return step if step and _parameters(step) else None


def choices_of(step: RetrievalStep, page: Page) -> dict[str, list[Choice]]:
    """The choices for each parameter that fills a `select`, radio buttons or boxes of the step's form on a page."""
    if (node := step.node(page)) is None or (node := submits.clicked(page, node)) is None:
        return {}
    try:
        form = submits.form_of(page, node, disabled_too=True)[0]
    except FormError:
        return {}
    controls = [each for each in page.once(controls_by_form)[form] if each.choices and not each.disabled]
    return {
        parameter: _choices(named)
        for field, parameter in _parameters(step)
        if (named := [each for each in controls if each.name == field])
    }


def _parameters(step: RetrievalStep) -> list[tuple[str, str]]:
    """Each field whose whole value is an argument, with the name of that parameter."""
    return [
        (field, value[0].name) for field, value in step.values if len(value) == 1 and isinstance(value[0], Argument)
    ]


def _choices(controls: list[Control]) -> list[Choice]:
    choices = [(value, label or value) for control in controls for value, label in control.choices]
    return [("", "not ticked"), *choices] if controls[0].type == "checkbox" else choices
