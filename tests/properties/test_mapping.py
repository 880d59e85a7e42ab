"""Random types and templates: the generated builders, the plain mapper and the XML agree."""

from dataclasses import replace

from hypothesis import given

from tests.properties.cases import typed_case
from tests.properties.dice import examples, rolled
from tests.properties.shrinking import holds
from tests.properties.slow import URL
from tests.properties.slow_strings import FETCHED
from tests.support import valid_xml
from w4f.nsl.errors import BadValue, ExtractionError
from w4f.nsl.mapping import Mapper

REFUSED = "refused"


def attempt(run, refusal):
    try:
        return run()
    except refusal:
        return REFUSED


def check_builders(sample):
    wrapper = sample.wrapper()
    page, kind = wrapper.open(sample.markup, URL, fetched=FETCHED), wrapper.default
    if (nsl := attempt(lambda: wrapper.extract(sample.markup, None, URL, FETCHED), ExtractionError)) != REFUSED:
        mapped = attempt(lambda: Mapper(wrapper.classes, page.base).map(kind.schema, nsl), ExtractionError)
        assert attempt(lambda: kind.build(page, wrapper.strings(page, kind)), BadValue) == mapped
        assert attempt(lambda: wrapper.typed(page, kind), ExtractionError) == mapped


def check_xml(sample):
    for each in (sample, replace(sample, spec=replace(sample.spec, bindings=()))):
        wrapper = each.wrapper()
        try:
            page = wrapper.parse(each.markup, None, URL, "skip", FETCHED)
        except ExtractionError:
            return
        try:
            valid_xml(wrapper.to_xml(page))
        except ExtractionError as error:
            assert each.spec.bindings and "template" in str(error)  # A list is longer than its record template.


@examples(40)
@given(rolled(typed_case))
def test_builders_agree_with_the_mapper(sample):
    holds(check_builders, sample)


@examples(30)
@given(rolled(typed_case))
def test_xml_is_valid_against_its_dtd(sample):
    holds(check_xml, sample)
