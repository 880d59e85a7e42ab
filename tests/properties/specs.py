"""Specs as text: one with a place for every kind of string and name, and ways to mangle any."""

import re
from dataclasses import replace

from tests.properties.cases import typed_case
from tests.properties.rules import NAMES
from w4f.hel import nodes as n
from w4f.hel.printer import quote, show

# A variable may be named after a text, but then it is in lower case.
MARK = "inTRuder"
# Whatever could end a string, a docstring, a comment, a format or a template in generated code.
BREAKERS = [
    '"',
    "'",
    '"""',
    "'''",
    "\\",
    "\\\\",
    "\n",
    "\t",
    "{",
    "}",
    "{{",
    "{%",
    "%s",
    "#",
    ")",
    ";",
    " ",
    "\\N{",
    "\\x",
]
BREAKERS += ["\x01", "\x0c", "\x1b", "\x85", "\u2028", "\u202e", "é", "😀", "/", "]]>", "$$"]
PAYLOADS = [MARK, f"+{MARK}()+", f"{{{MARK}}}", f"\nimport {MARK}\n", f"{{{{ {MARK} }}}}"]
EVERYTHING = """
OPTIONS { user_agent: TEXT; drop: SELECTOR; }  // COMMENT
RETRIEVAL_RULES {
  find(term: str =~ REGEX, other: str = TEXT, number: int = 1) -> Detail {
    METHOD: POST;  URL: ADDRESS;  PARAM: TEXT = term, "o" = other, "n" = number, "t" = TEXT;  HEADER: "X-Note" = TEXT;
  }
  byForm() { URL: "https://shop.example/"; SUBMIT: css(SELECTOR) WITH TEXT = TEXT; }
  FOLLOW Detail { WAIT: css(SELECTOR); }
  LOGIN { URL: "https://shop.example/in"; SUBMIT: css("form") WITH "user" = env("USER"); EXPECT: css(SELECTOR); }
}
EXTRACTION_RULES {
  NAME0 = TEXT;
  NAME1 = p{.txt != TEXT AND .txt !~ REGEX}[*] (  // COMMENT
      NAME0 = .getAttr(TEXT) | .after(TEXT).txt | .cell(TEXT).txt | .css(SELECTOR).txt | ->css(SELECTOR).txt
    # NAME1 = .txt, replace REGEX TEXT, split REGEX, join TEXT
    # NAME2 = .xpath(XPATH).txt, match REGEX
  );
  NAME2: date(FORMAT) | None = jsonld(TEXT), json QUERY;
}
EXTRACTION_RULES Detail {
  next: Link[Page] | None = a.click();
  rows = PATTERN css(SELECTOR) < pcdata{.txt == TEXT} ( NAME0 = .txt # NAME2 = TEXT ), ( b{.after(REGEX)} )? >;
}
"""
_TOKEN = re.compile(r""""[^"\n]*"|'[^'\n]*'|\w+|->|\s+|.""", re.DOTALL)
_JUNK = r"""
    ( ) [ ] { } < > , ; : . .. -> # | ? * + = == =~ != ! ^ - " ' / \ $ 0 -1 99999999999999999999 1.5 x² "" //
    /(/ /x/z html pcdata txt lines css( xpath( after( cell( until( parent( getAttr( numberOf( jsonld( tag( click(
    PATTERN WHERE NOT AND OR match
    split json join flatten plain replace list tuple Link None int date OPTIONS XML_MAPPING [i] [*] .txt
"""


def hostile_text(dice):
    return "".join(dice.pick(dice.pick([BREAKERS, BREAKERS, PAYLOADS])) for _ in range(dice.roll(1, 5))) + MARK


def _in_hex(text, form):
    return "".join(form.format(ord(each)) if each in '"\\/\n\t\x0c' else each for each in text)


def hostile_spec(dice):
    """A spec that is full of one hostile text, and that text."""
    text = hostile_text(dice)
    names = NAMES.split()
    fillings = {f"NAME{at}": names.pop(dice.roll(0, len(names) - 1)) for at in range(3)}
    literal = re.sub(r"[][(){}+*?$^|.]", r"[\g<0>]", _in_hex(text, r"\x{:02x}")).replace("[]]", r"\]")
    fillings |= {
        "TEXT": quote(text),
        "COMMENT": text.replace("\n", " "),
        "REGEX": f"/{literal}/",
        "SELECTOR": quote('[title="' + _in_hex(text, "\\{:x} ") + '"]'),
        "XPATH": quote('*[. = "' + text.replace('"', "") + '"]'),
        "QUERY": quote('"' + re.sub("[\0-\x1f]", "", _in_hex(text, r"\u{:04x}")) + '"'),
        "FORMAT": quote("%Y " + text.replace("%", "%%")),
        "ADDRESS": quote("https://shop.example/?q=" + re.sub(r"[\s\0-\x1f]", "", text)),
    }
    # Headers are refused if they hold what HTTP forbids.
    header = quote(re.sub(r"[^ -~]", "", text).strip())
    spec = re.sub(r'(user_agent:|"X-Note" =) TEXT', lambda found: f"{found[1]} HEADER_TEXT", EVERYTHING)
    fillings["HEADER_TEXT"] = header
    return re.sub(rf"\b({'|'.join(fillings)})\b", lambda found: fillings[found[0]], spec), text


def mangled(dice):
    """A spec with a few slips in it, and a page that it was meant for."""
    sample = typed_case(dice)
    tokens = _TOKEN.findall(hostile_spec(dice)[0] if dice.chance(30) else show(sample.spec))
    for _ in range(dice.pick([1, 1, 1, 2, 4])):
        places = [at for at, token in enumerate(tokens) if not token.isspace()]
        if not places:
            break
        at = dice.pick(places)
        alike = [token for token in (*tokens, *_JUNK.split()) if _sort(token) == _sort(tokens[at])]
        match dice.pick(["alike", "alike", "alike", "drop", "drop", "junk", "add", "move", "inside", "cut"]):
            case "alike":
                tokens[at] = dice.pick(alike)
            case "drop":
                del tokens[at : at + dice.roll(1, 4)]
            case "junk":
                tokens[at] = dice.pick([*_JUNK.split(), *BREAKERS, *NAMES.split()])
            case "add":
                tokens.insert(at, dice.pick(_JUNK.split()))
            case "move":
                start = dice.pick(places)
                tokens[at:at] = tokens[start : start + dice.roll(1, 8)]
            case "inside":
                cut = dice.roll(0, len(tokens[at]))
                tokens[at] = tokens[at][:cut] + dice.pick([*BREAKERS, *_JUNK.split()]) + tokens[at][cut:]
            case "cut":
                del tokens[at:]
    return "".join(tokens), sample.markup


def grafted(dice):
    """A spec in which a part or two come from elsewhere, so that it most often parses but may make no sense."""
    sample = typed_case(dice)
    spec, stock = sample.spec, [*n.walk(sample.spec), *n.walk(typed_case(dice).spec)]
    for _ in range(dice.roll(1, 2)):
        old = dice.pick(node for node in n.walk(spec) if not isinstance(node, n.Spec | n.KindBlock))
        spec = _with(spec, old, dice.pick(node for node in (old, *stock) if type(node) is type(old)))
    return show(spec), sample.markup


def _with(part, old, new):
    if part is old:
        return new
    if isinstance(part, n.Node):
        return replace(part, **{name: _with(member, old, new) for name, member in vars(part).items()})
    return tuple(_with(each, old, new) for each in part) if type(part) is tuple else part


def _sort(token):
    return "string" if token[0] in "\"'" else "number" if token.isdigit() else "word" if token[0].isalpha() else "mark"
