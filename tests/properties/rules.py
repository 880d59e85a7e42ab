"""Random rules. Each is grown along one page, from steps that find something there, with some that do not."""

from contextlib import suppress
from dataclasses import replace

from tests.properties import pages
from tests.properties.slow import Ambiguous, Evaluator, Spot, children
from tests.properties.slow_markdown import picture
from tests.properties.slow_strings import ALL, STRING, shape_of, strings
from tests.properties.tree import NODE_XPATHS, ROW_GROUPS, TEXT_XPATHS
from w4f.hel import nodes as n

PCDATA, ANY = n.Tag("pcdata"), n.Tag("*")
AXES = (
    ["child"] * 3 + ["flow"] * 4 + ["descendant"] * 2 + ["next", "prev", "parent", "after", "after", "until", "xpath"]
)
SELECTORS = [".a", ".b", "[class]", "div {}", "{}.a", "* > {}", "* + {}", ".a ~ {}", "{}, .c", "{}:first-child"]
SELECTORS += ["{}:last-child", "{}:nth-child(odd)", "{}:nth-child(2)", "{}:not(.a)", "{}:has(b)", "body *"]
SINGLES = [(0,), (0,), (1,), (-1,), (-1,), (-2,), (2,)]
LISTS = [(n.Range(1, None),), (n.Range(0, 1),), (n.Range(0, -2),), (n.Range(-2, None),), (n.Range(-3, 1),)]
LISTS += [(0, 2), (1, 0, 0), (0, n.Range(2, None)), (-1, n.Range(0, 0)), (n.Range(1, 1), n.Range(0, 1))]
SEARCHES = [r"\d+", r"\w+", r"(\w)\w*", "^[^ ]+", ".*", r"(\d)?\w", "[aeiou]", r"^\s*$", "E", "e", "tea", "t p", "5"]
RECORDS = [r"(\w)(\w+)?", r"(\S+)(.*)", r"(?P<head>.)(?P<rest>.*)"]
QUERIES = ["name", "price", "tags", "offer.price", "offer.sold", "tags[0]", "[name, price]", "length(to_string(tags))"]
PROPERTIES = ["name", "price", "tags", "offer.price", "mainEntity", "mainEntity.name"]
# These operators refuse most text. Each stands with a number to cut out, and the units to put after that.
AMOUNTS = {"expand": (r"[1-9][0-9]?(?:\.[0-9])?", ["K", "M"]), "ago": ("[2-9]", [" days ago", " hours ago"])}
# A field may have any name, such as one that Python, the language or the generated code has a use for.
NAMES = """
    title class def None page self cls list str int tuple parse dtd Link Page type match json_ _ _x __x __init__ _page
    node dom item value fence date Decimal Url annotations dataclass Any xml xmlns a-b a_b ª ﬁ fi 제목 html txt where
    div p li text_node candidates fences base strings any next len found values row cell table record trace each url
"""


class Rules:
    """`spot` is a sample of where the part that is being made will start, and `depth` how much more may nest in it."""

    def __init__(self, dice, document):
        self.dice = dice
        self.slow = Evaluator(document)
        self.top = Spot(document)
        self.is_named = dice.chance(50)
        self.prefixes = []
        self.names = NAMES.split() if dice.chance(40) else []
        self.first_name = dice.roll(0, len(self.names))

    def name(self, at):
        """The name of a record's field, which alternatives must agree on."""
        return n.Name(self.names[(self.first_name + at) % len(self.names)] if at < len(self.names) else f"f{at}")

    def rule(self, at):
        choice = self.choice(self.top, 2)
        return self.with_where(n.Field(self.name(at), None, choice))

    def choice(self, spot, depth):
        chains = [self.chain(spot, depth)]
        for _ in range(2):
            if not any(self.strings(chains[0], spot)) and self.dice.chance(85):
                chains = [self.chain(spot, depth)]
        if self.dice.chance(20):
            shape = shape_of(n.Choice(tuple(chains)))
            others = [self.chain(spot, 0) for _ in range(2)] if "(" not in str(shape) else []
            others = [each for each in others if shape_of(n.Choice((each,))) == shape]
            chains.insert(self.dice.roll(0, 1), others[0] if others else self.varied(chains[0]))
        return n.Choice(tuple(chains))

    def strings(self, chain, spot):
        with suppress(Ambiguous):
            return strings(self.slow.chain(chain, spot))
        return []

    def varied(self, chain):
        """A chain of the same shape that most often finds something else."""
        if not isinstance(chain.head, n.Path) or not chain.head.steps or chain.head.steps[0].axis == "until":
            return chain
        first, *rest = chain.head.steps
        first = replace(first, index=n.Index(self.dice.pick(LISTS if first.many else SINGLES)))
        return replace(chain, head=replace(chain.head, steps=(first, *rest)))

    def chain(self, spot, depth):
        dice = self.dice
        kinds = ["value"] * 12 + ["test", "text", "jsonld"] + (["fork"] * 7 + ["pattern"] * 4 + ["group"]) * (depth > 0)
        match dice.pick([*kinds, "script"]):
            case "value":
                chain = self.reading(spot, depth)
            case "test":
                chain = n.Chain(n.Test(self.condition(spot, depth)))
            case "text":
                chain = n.Chain(n.Text(dice.pick(["none", "", "4 5"])))
            case "jsonld":
                prop = n.Operator("prop", (n.Text(dice.pick(PROPERTIES)),), self.index())
                reader = dice.pick([self.query(), prop])
                chain = n.Chain(n.JsonLd(dice.pick(["Offer", "Shop"]), self.index()), (reader,))
            case "script":
                steps = (n.Step("html"), n.Step("descendant", n.Tag("script"), index=dice.pick([ALL, self.index()])))
                js = n.Operator("js", (n.Text("STATE"),), self.index())
                scripts = n.Path(steps, n.Value("raw"), rooted=True)
                chain = n.Chain(scripts, (js, *dice.several(0, 1, self.query)))
            case "group":
                chain = n.Chain(self.choice(spot, depth - 1), (self.operator(),))
            case "fork":
                path, end = self.path(spot, depth, least=1)
                chain = n.Chain(path, (self.fork(lambda: self.choice(end, depth - 1)),))
            case "pattern":
                chain = n.Chain(self.pattern(spot, depth))
        return self.with_tail(chain, depth)

    def fork(self, make):
        choices = self.dice.several(1, 3, make)
        names = [self.name(at) if self.is_named else None for at in range(len(choices))]
        return n.Fork(tuple(n.Field(name, None, choice) for name, choice in zip(names, choices, strict=True)))

    # Paths

    def path(self, spot, depth, least=0):
        """A path without its value, and a sample of where it ends."""
        dice, steps = self.dice, ()
        rooted = spot is self.top or dice.chance(4)
        if spot is self.top and self.prefixes and dice.chance(50):
            steps, spot = dice.pick(self.prefixes)
        elif rooted:
            step, spot = self.step(
                self.top, depth, ["descendant"] * 8 + ["html", "after"] if spot is self.top else ["html"]
            )
            steps = (step,)
        for _ in range(dice.roll(0 if steps else least, 2)):
            if steps and steps[-1].axis == "xpath" and steps[-1].argument.value in TEXT_XPATHS:
                break
            if rooted:
                self.prefixes.append((steps, spot))
            step, spot = self.step(spot, depth, AXES + ["cell"] * 12 * (spot.node.tag == "tr"))
            steps += (step,)
        if steps and steps[-1].axis == "until" and spot.node.parent:  # It does nothing unless a step follows.
            step, spot = self.step(spot, depth, ["flow"])
            steps += (step,)
        return n.Path(steps, rooted=rooted), spot

    def step(self, spot, depth, axes):
        dice = self.dice
        for _ in range(1 if dice.chance(7) else 6):
            axis = dice.pick(axes)
            step = n.Step(axis, self.argument(axis, spot), index=None if axis in ("until", "html") else self.index())
            if found := self.found(step, spot):
                break
        if found and depth > 0 and axis != "until" and dice.chance(25):
            step = replace(step, filter=self.condition(dice.pick(found), depth - 1))
            found = self.found(step, spot) or found
        if step.index and len(found) < 3 and dice.chance(70):
            step = replace(step, index=ALL if step.many else n.Index(dice.pick([(0,), (-1,)])))
        if not found:
            return step, Spot(self.any())
        return step, dice.pick(found) if step.many else found[-1 if step.index == n.Index((-1,)) else 0]

    def any(self):
        return self.dice.pick(node for node in self.slow.everything if node.tag != "head")

    def found(self, step, spot):
        with suppress(Ambiguous):
            return self.slow.spots(step, spot)
        return []

    def argument(self, axis, spot):
        dice = self.dice
        match axis:
            case "html":
                return None
            case "xpath":
                return n.Text(dice.pick([*NODE_XPATHS, *TEXT_XPATHS]))
            case "after" | "cell":
                label = dice.pick(pages.LABELS)
                positions = [n.Number(text) for text in ("0", "1", "2", "-1")] * (axis == "cell")
                texts = [n.Text(label), n.Text(label.upper()), n.Text(f"{label} Size" if positions else f"{label}:")]
                return dice.pick([*texts, n.Regex(f"^{label[:2]}", "i"), n.Regex(r"\w$"), *positions])
        probe = "flow" if axis == "until" else axis
        near = [node for test in (ANY, PCDATA) for node in self.slow.candidates(n.Step(probe, test), spot)]
        near = [node for node in near if node.tag not in ("html", "head")] + spot.node.rows() * (axis == "child")
        near += [node for node in near if node.tag in ("tr", "li", "dt")] * 2
        test = self.test(dice.pick(near) if near else None, selectors=SELECTORS * (axis != "child"))
        return n.Css("*") if spot is self.top and test == ANY else test

    def test(self, node, selectors):
        """A node test, most often one that the node passes."""
        dice = self.dice
        tag = dice.pick(pages.TAGS) if node is None or dice.chance(4) else node.tag
        if tag is None:
            return PCDATA
        if selectors and dice.chance(25):
            return n.Css(dice.pick(selectors).format(tag))
        return ANY if dice.chance(10) else n.Tag(tag)

    def index(self):
        picks = self.dice.pick([None] * 5 + [[ALL.picks]] * 3 + [SINGLES, LISTS])
        return picks and n.Index(self.dice.pick(picks))

    def reading(self, spot, depth):
        """A path with its value."""
        dice = self.dice
        path, end = self.path(spot, depth)
        to_link = n.Step("descendant", n.Tag("a"))
        if dice.chance(8) and (links := self.found(to_link, end)):
            path, end = replace(path, steps=(*path.steps, to_link)), links[0]
        last = path.steps[-1] if path.steps else None
        clicks = ["click"] * 12 if last and last.argument == n.Tag("a") and last.axis != "until" else []
        others = ["getAttr", "getAttr", "raw", "src", "lines", "numberOf", "getUrl", "visible", "restOfLine"]
        others += ["markdown", *["comments"] * (1 + 3 * bool(end.node.comments()))]
        others += ["getImage"] * (1 + 5 * bool(picture(end.node)))
        match dice.pick(["txt"] * 10 + others + clicks):
            case "getAttr":
                value = n.Value("getAttr", n.Text(dice.pick(list(end.node.attributes) or ["class"])))
            case "numberOf":
                value = n.Value("numberOf", self.test(dice.pick(end.node.rows() or end.node.children or [None]), []))
            case "lines" | "comments" as name:
                value = n.Value(name, index=self.index())
            case name:
                value = n.Value(name)
        return n.Chain(replace(path, value=value))

    def condition(self, spot, depth):
        dice = self.dice
        if dice.chance(12):
            return n.Not(self.condition(spot, depth))
        if dice.chance(15):
            return dice.pick([n.And, n.Or, n.Or])((self.condition(spot, 0), self.condition(spot, depth)))
        if dice.chance(25):
            return n.Comparison(n.Chain(self.path(spot, depth, least=1)[0]))
        operand = self.reading(spot, depth)
        operand = replace(operand, tail=(self.operator(),)) if dice.chance(15) else operand
        relation = dice.pick([None, "==", "==", "!=", "=~", "=~", "!~", "<", "<=", ">", ">="])
        if relation is None and operand.head.value.name != "numberOf":
            return n.Comparison(operand)
        if relation in ("=~", "!~"):
            return n.Comparison(operand, relation, dice.pick([n.Regex, n.Text])(dice.pick(SEARCHES)))
        if relation in ("==", "!=") and dice.chance(75):
            seen = [text for text in self.strings(operand, spot) if len(text) < 40]
            return n.Comparison(operand, relation, n.Text(dice.pick(seen or ["tea"])))
        return n.Comparison(operand, relation or ">", n.Number(dice.pick(["1", "0", "5", "3.5", "1000"])))

    def with_where(self, rule):
        """Moves some filters of the rule's own path, and of its branches, to a WHERE."""
        dice, conditions, names = self.dice, [], iter("ijklmnopqrstuvwxyz")

        def from_start(condition, prefix):
            if isinstance(condition, n.Not):
                return n.Not(from_start(condition.operand, prefix))
            if not isinstance(condition, n.Comparison):
                return type(condition)(tuple(from_start(each, prefix) for each in condition.operands))
            path = condition.operand.head
            whole = replace(path, steps=(*prefix, *path.steps), rooted=True)
            return replace(condition, operand=replace(condition.operand, head=whole))

        def moved(field, prefix, outer):
            chain, *others = field.choice.chains
            if others or not isinstance(chain.head, n.Path) or (prefix and chain.head.rooted):
                return field
            steps = []
            for step in chain.head.steps:
                repeated = step
                is_local = step.filter and not any(getattr(each, "rooted", False) for each in n.walk(step.filter))
                if is_local and dice.chance(60):
                    name = next(names)
                    repeated = replace(step, filter=None, index=n.Index(variable=name))
                    own = from_start(step.filter, (*prefix, repeated))
                    conditions.append(n.Or((own, n.Not(outer))) if outer and dice.chance(50) else own)
                    step = replace(step, filter=None, index=replace(step.index or n.Index(), variable=name))
                    outer = own
                steps.append(step)
                prefix += (repeated,)
            tail = chain.tail
            if chain.head.value is None:
                tail = (n.Fork(tuple(moved(branch, prefix, outer) for branch in tail[0].branches)), *tail[1:])
            return replace(field, choice=n.Choice((n.Chain(replace(chain.head, steps=tuple(steps)), tail),)))

        rule = moved(rule, (), None)
        return replace(rule, where=n.And(tuple(conditions)) if len(conditions) > 1 else next(iter(conditions), None))

    # Operators

    def query(self):
        return n.Operator("json", (n.Text(self.dice.pick(QUERIES)),), self.index())

    def operator(self):
        dice = self.dice
        match dice.pick(
            ["match"] * 4 + ["split"] * 2 + ["replace", "plain", "flatten", "join", "lower", "upper", "map"]
        ):
            case "match":
                pattern = n.Regex(dice.pick(RECORDS if dice.chance(25) else SEARCHES), dice.pick(["", "", "i", "s"]))
                return n.Operator("match", (pattern,), self.index())
            case "split":
                return n.Operator("split", (n.Regex(dice.pick([" ", "[,;]", r"(\s)+", "e"])),), self.index())
            case "replace":
                return n.Operator(
                    "replace", (n.Regex(dice.pick([r"(\d)", "(e| )"])), n.Text(dice.pick(["", r" \1\1"])))
                )
            case "map":
                entries = (n.MapEntry(n.Text("Tea"), n.Text("leaf")), n.MapEntry(None, n.Text("other")))
                return n.Operator("map", (n.TextMap(entries),))
            case "join":
                return n.Operator("join", (n.Text(dice.pick(["; ", ""])),))
            case name:
                return n.Operator(name)

    def amount(self):
        name = self.dice.pick(AMOUNTS)
        number, units = AMOUNTS[name]
        with_unit = n.Operator("replace", (n.Regex("(.+)"), n.Text(r"\1" + self.dice.pick(units))))
        return n.Operator("match", (n.Regex(number),), self.index()), with_unit, n.Operator(name)

    def with_tail(self, chain, depth):
        dice = self.dice
        if dice.chance(4):
            chain = replace(chain, tail=(*chain.tail, *self.amount()))
        if dice.chance(25):
            chain = replace(chain, tail=(*chain.tail, *dice.several(1, 2, self.operator)))
        if shape_of(n.Choice((chain,))) in ([STRING], [[STRING]]) and dice.chance(10):
            chain = replace(chain, tail=(*chain.tail, n.Operator("unique")))
        if depth > 0 and dice.chance(10) and "(" not in str(shape_of(n.Choice((chain,)))):
            chain = replace(chain, tail=(*chain.tail, self.fork(lambda: self.on_string(depth - 1))))
        return chain

    def on_string(self, depth):
        itself = n.Chain(n.Path(value=n.Value("txt")))
        test = n.Test(n.Comparison(itself, "=~", n.Regex(self.dice.pick(SEARCHES))))
        chain = self.dice.pick([itself, n.Chain(None, (self.operator(),)), n.Chain(test)])
        chain = self.with_tail(chain, depth)
        has_default = shape_of(n.Choice((chain,))) == STRING and self.dice.chance(20)
        return n.Choice((chain, n.Chain(n.Text("none"))) if has_default else (chain,))

    # Patterns

    def pattern(self, spot, depth):
        dice = self.dice
        context, spot = self.path(spot, 0, least=1) if dice.chance(25) else (None, spot)
        nodes = [node for node in spot.node.descendants() if node.is_element and node.tag not in ("html", "head")]
        nodes += [node for node in nodes if len(node.children) > 2] * 3
        root = self.part(dice.pick(nodes) if nodes else self.any(), depth, levels=2, takes=dice.chance(30))
        root = root if n.captures(root) else replace(root, fork=self.capture(spot._replace(node=self.any()), 0))
        return n.Pattern(context, self.renamed(root, iter(range(1000))))

    def capture(self, spot, depth):
        make = (lambda: self.choice(spot, max(depth - 1, 0))) if self.dice.chance(40) else self.own_html
        return self.fork(make)

    def own_html(self):
        return n.Choice((n.Chain(n.Path(value=n.Value(self.dice.pick(["txt", "src"])))),))

    def renamed(self, part, numbers):
        """The forks of a pattern make one record, so their names must differ."""
        if getattr(part, "fork", None) and self.is_named:
            branches = (replace(each, name=self.name(next(numbers))) for each in part.fork.branches)
            part = replace(part, fork=n.Fork(tuple(branches)))
        return replace(part, children=tuple(self.renamed(child, numbers) for child in part.children))

    def part(self, node, depth, levels, takes):
        dice = self.dice
        test = self.test(node, [".a", "{}.b", "{}"] if node.tag not in ROW_GROUPS else [])
        row = node.rows() if node.tag == "table" else children(node, ANY) + children(node, PCDATA)
        row = sorted(row, key=lambda each: each.start) if levels and node.tag != "html" else []
        condition = self.condition(Spot(node), 0) if dice.chance(12) else None
        fork = self.capture(Spot(node), depth) if takes else None
        return n.PatternNode(test, condition, fork, self.parts(row, depth, levels - 1, skips=30))

    def parts(self, row, depth, levels, skips):
        dice, parts, row = self.dice, [], row[:6]
        while row:
            if dice.chance(20):
                size = dice.roll(1, 3)
                inner, row = self.parts(row[:size], depth, levels, skips=10), row[size:]
                parts += [n.PatternGroup(inner, optional=dice.chance(60))] if inner else []
                continue
            if not dice.chance(skips):
                part = self.part(row[0], depth, levels if dice.chance(40) else 0, takes=dice.chance(60))
                parts.append(replace(part, optional=dice.chance(35)))
                if parts[-1].optional and dice.chance(40):  # The next part competes for the same node.
                    continue
            row = row[1:]
        return tuple(parts)
