"""The words of the language. Each step, source, value, operator, type and option is declared here and nowhere else.

The lexer, the checker, the emitter, the printer and the editors all read these tables. A word's `code` is the
Python that a wrapper runs for it. There `page` is the page, `_dom` its engine, `_steps` and the like are the modules
of `runtime/extract` and `nsl`, and each argument goes by its name in `takes`.
"""

from .operators import OPERATORS
from .paths import CALLS, SOURCES, STEPS, VALUES
from .sections import CLAUSES, FOLLOW_CLAUSES, KEYWORDS, OPTIONS, RULE_CLAUSES, SECTIONS, STEP_CLAUSES
from .tags import FOREIGN_TAGS, HTML_TAGS, is_known_tag
from .types import CONTAINERS, TYPES
from .words import Function, Gives, StepWord, TypeWord, Word

__all__ = [
    "CALLS",
    "CLAUSES",
    "CONTAINERS",
    "FOLLOW_CLAUSES",
    "FOREIGN_TAGS",
    "HTML_TAGS",
    "KEYWORDS",
    "OPERATORS",
    "OPTIONS",
    "RULE_CLAUSES",
    "SECTIONS",
    "SOURCES",
    "STEPS",
    "STEP_CLAUSES",
    "TYPES",
    "VALUES",
    "Function",
    "Gives",
    "StepWord",
    "TypeWord",
    "Word",
    "is_known_tag",
]
