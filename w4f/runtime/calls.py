"""`call`: the request that a retrieval rule would make of a page's values."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import parse_qsl, quote_plus, unquote, unquote_plus

from ..nsl import urls
from ..nsl.errors import BadValue
from ..nsl.links import BadArgument, Request, RequestText, RuleCall
from ..nsl.strings import JsonText
from .page import Page
from .retrieval import PARAMETER_TYPES, Argument, Parameter, Rule, has_dot_argument

# What an argument can look like in an address, if its type does not tell.
_IN_ADDRESS = {"str": "[^/?#&]*", "Url": ".*"}
_IS_JSON = "is JSON, and no argument; go on to the member that holds one, or write to_string(…) in the query"
_IS_BOOLEAN = 'is no argument; if false means that there is no more, end the query with "|| `null`"'


@dataclass(frozen=True, eq=False)
class CallTemplate:
    """One `call` of a spec.

    `read` names the arguments that its branches give, and `fixed` are those that it spells out. Each of `counted` is
    an argument, the parameter that it counts on from, and the step: a number or another parameter. The page itself
    came from one of the `own_rules`. Its arguments stand in for those that are left out, except the `fresh` ones.
    """

    rule: Rule
    read: tuple[str, ...] = ()
    fixed: tuple[tuple[str, str], ...] = ()
    counted: tuple[tuple[str, str, int | str], ...] = ()
    own_rules: tuple[Rule, ...] = ()
    fresh: tuple[str, ...] = ()

    def request(self, page: Page, *values: str | None) -> str | None:
        """The request as a string of the NSL, for the `values` of the branches."""
        try:
            given = {name: self._argument(page, name, text) for name, text in zip(self.read, values, strict=True)}
            if not all(given.values()):
                return None
            texts = self._texts(page, given)
            return RequestText.of(self._request(texts), counts=bool(self.counted))
        except BadValue as bad:
            text, reason = bad.args
            refused = BadArgument(text)
            refused.reason = reason
            return refused

    def _argument(self, page: Page, name: str, text: str | None) -> str | None:
        if not text:
            return None
        type_ = next(each.type for each in self.rule.parameters if each.name == name)
        if type(text) is JsonText and type_ != "bool":
            raise BadValue(text, _IS_BOOLEAN if text in ("true", "false") else _IS_JSON)
        if type_ == "Url" and self.rule.url[0] == Argument(name):
            url = page.base.web_url(text)
            return url and urls.bare(url)
        if type_ == "Url" and not text.isprintable():
            raise BadValue(text, "has a line break or a control character, and cannot be a part of an address")
        cookies = (value for header, value in self.rule.headers if header.lower() == "cookie")
        if ";" in text and any(Argument(name) in value for value in cookies):
            raise BadValue(text, "has a semicolon, which would begin another cookie")
        return str(text)

    def _texts(self, page: Page, given: Mapping[str, str | None]) -> dict[str, str]:
        """Every argument, in the order of the parameters."""
        own = page.once(_own_arguments, self.own_rules)
        parameters = {each.name: each for each in self.rule.parameters}

        def kept(name: str, is_fresh: bool = False) -> str:
            text = parameters[name].default if is_fresh or name not in own else own[name]
            if text is None:
                cause = "it has no default, and this page was not fetched with a value for it"
                raise BadValue(name, f"is needed by call {self.rule.name}(…), but {cause}")
            return self._checked(parameters[name], text)

        texts = {**given, **dict(self.fixed)}
        for name, start, step in self.counted:
            texts[name] = str(int(kept(start)) + (step if isinstance(step, int) else int(kept(step))))
        return {
            name: self._checked(parameter, texts[name] or "") if name in texts else kept(name, name in self.fresh)
            for name, parameter in parameters.items()
        }

    def _checked(self, parameter: Parameter, text: str) -> str:
        try:
            return parameter.text(text)
        except ValueError as error:
            raise BadValue(text, f"does not fit {self.rule.name}: {str(error).partition(', and ')[0]}") from None

    def _request(self, texts: dict[str, str]) -> Request:
        """What will be sent, with a placeholder for each secret."""
        placeholders = {secret.name: f"{{env:{secret.name}}}" for _, secret in self.rule.secrets}
        try:
            url, method, body, content_type, *_ = self.rule.request(texts, placeholders)
        except ValueError as error:
            unfit = next(text for text in texts.values() if not text.isprintable())
            raise BadValue(unfit, f"does not fit {self.rule.name}: {error}") from None
        if has_dot_argument(url, texts):
            raise BadValue(url, 'has an argument "." or "..", which would lead to another path')
        for placeholder in placeholders.values():
            url, body = (each.replace(quote_plus(placeholder), placeholder) for each in (url, body))
        return Request(url, method, body, content_type, call=RuleCall(self.rule.name, tuple(texts.items())))


def _own_arguments(page: Page, rules: Sequence[Rule]) -> dict[str, str]:
    """The arguments that the page was fetched with. If no rule fetched it, its address may show them."""
    if call := page.whole.call:
        return dict(call.arguments)
    found = (_arguments_in(page.url or "", rule) for rule in rules if rule.method == "GET")
    return max(found, key=len, default={})


def _arguments_in(url: str, rule: Rule) -> dict[str, str]:
    """The arguments for which the rule would get this address; none if it would not."""
    types = {each.name: each.type for each in rule.parameters}
    path, _, query = url.partition("#")[0].partition("?")
    sent = dict(rule.params)
    other_fields = "&".join(each for each in query.split("&") if unquote_plus(each.partition("=")[0]) not in sent)

    def form(part: object) -> str:
        if not isinstance(part, Argument):
            return re.escape(str(part))
        return f"({_IN_ADDRESS.get(types[part.name]) or PARAMETER_TYPES[types[part.name]][0]})"

    address = re.compile("".join(map(form, rule.url)))
    found = address.fullmatch(f"{path}?{other_fields}".removesuffix("?")) or address.fullmatch(path)
    if not url or found is None:
        return {}
    names = [part.name for part in rule.url if isinstance(part, Argument)]
    texts = {
        name: text if types[name] == "Url" else unquote(text) for name, text in zip(names, found.groups(), strict=True)
    }
    for field, text in parse_qsl(query, keep_blank_values=True):
        match sent.get(field):
            case (Argument(name),):
                texts[name] = text
    return texts
