"""Finds every fault of a spec, and works out all that the code generator needs to know of it."""

from __future__ import annotations

from ...hel import nodes as n
from ...hel.diagnostics import Diagnostic, Report, Source
from ...hel.immutable import immutable
from ...hel.parser import read_spec
from ...nsl import schema
from ...nsl.numbers import Numbers
from ...nsl.xml import XmlLayout
from ...runtime.options import Options
from ...runtime.retrieval import Rule
from .. import engines, names
from ..formats import format_of
from ..shapes import Member
from . import locales
from .calls import CheckedCalls, check_calls
from .embedded import Queries
from .formats import check_format, check_steps_read_html
from .options import check_options
from .retrieval import CheckedRetrieval, callable_rules, check_retrieval
from .rules import RuleChecker
from .types import TypeChecker
from .where import without_where
from .xml import check_xml


@immutable
class CheckedKind:
    """`rules` have filters in place of WHERE."""

    rules: tuple[n.Field, ...]
    schema: schema.Record
    xml: XmlLayout


@immutable
class Checked:
    """A spec without errors. `numbers` is how its conditions read them."""

    source: Source
    spec: n.Spec
    engine: str
    kinds: tuple[CheckedKind, ...]
    classes: tuple[schema.Record, ...]
    retrieval: CheckedRetrieval
    calls: CheckedCalls
    options: Options
    numbers: Numbers
    warnings: tuple[Diagnostic, ...]

    @property
    def requests(self) -> tuple[Rule, ...]:
        return self.retrieval.rules

    @property
    def parses_html(self) -> bool:
        """Whether some page, or some string of one, is read as HTML."""
        return any(format_of(kind.rules) == "html" for kind in self.kinds) or any(
            isinstance(node, n.Fragment) or (isinstance(node, n.Operator) and node.name == "plain")
            for node in n.walk(self.spec)
        )

    @property
    def fetches(self) -> bool:
        """Whether the wrapper offers a way to fetch a page: a retrieval rule, a link or a file."""
        types = (each for kind in self.kinds for each in schema.walk(kind.schema))
        scalars = {each.name for each in types if isinstance(each, schema.Scalar)}
        return bool(self.requests or scalars & {"Link", "File"})


def check(source: Source, engine: str = engines.DEFAULT_ENGINE, spec: n.Spec | None = None) -> Checked:
    """Raises `SpecError` with all that is wrong. `spec` is the source's tree, if it has been read already."""
    report = Report(source)
    queries = Queries(report, engines.loader(engine))
    spec = spec or read_spec(report)
    # A statement that could not be read is absent from the tree, and its absence is no second fault.
    complete = not report.errors
    if complete and spec and not spec.kinds:
        hint = "write EXTRACTION_RULES { title = h1.txt; }"
        report.error(n.Span(len(source.text.rstrip()), len(source.text)), "the spec has no EXTRACTION_RULES", hint)
    if spec is None or not spec.kinds:
        report.raise_errors()
    assert spec is not None

    options, locale = check_options(report, queries, spec.options)
    rule_checker, types = RuleChecker(report, queries, callable_rules(spec)), TypeChecker(report, spec, locale)
    rules, schemas = [], []
    first: dict[str, n.KindBlock] = {}
    for kind in spec.kinds:
        if complete and not kind.rules:
            report.error(kind.name or kind, f"the kind {kind.title} has no rules", "add one, as in title = h1.txt;")
        rules.append(tuple(without_where(rule, report) for rule in kind.rules))
        members = [Member(rule_checker.rule(rule), rule.name, rule.type) for rule in rules[-1]]
        check_format(report, rules[-1])
        rule_checker.record(kind.rules, members)
        if (other := first.setdefault(names.python_name(kind.title), kind)) is not kind:
            report.twice(kind.name or kind, other, f"the kind {kind.title}")
        else:
            schemas.append(types.kind(kind, members))
    # A template cannot be held against a rule whose shape is in doubt.
    documents = [] if report.errors else check_xml(report, spec, schemas)
    check_steps_read_html(report, spec)
    retrieval = check_retrieval(rule_checker, spec, types.classes) if complete else CheckedRetrieval()
    if len(schemas) < len(rules):  # A kind stands twice, so rules and schemas do not pair up.
        report.raise_errors()
    calls = check_calls(report, rules, schemas, retrieval.rules)
    report.raise_errors()
    kinds = tuple(map(CheckedKind, rules, schemas, documents))
    classes, warnings = tuple(types.classes.values()), tuple(report.diagnostics)
    return Checked(source, spec, engine, kinds, classes, retrieval, calls, options, locales.numbers(locale), warnings)
