"""The words around the rules: sections, options, the clauses of retrieval rules, and keywords."""

from .words import Setting, Word, by_name

_SWITCH = ("true", "false")

SECTIONS = by_name(
    Word("EXTRACTION_RULES", "EXTRACTION_RULES Product { title = h1.txt; }", "A page kind, with its rules."),
    Word(
        "RETRIEVAL_RULES",
        'RETRIEVAL_RULES { search(q) { URL: "https://shop.example/?q=$q$"; } }',
        "How to get pages: requests, forms, a login and steps in a browser.",
    ),
    Word("XML_MAPPING", "XML_MAPPING { Product = .Product ( .Title ); }", "How results are written as XML."),
    Word("OPTIONS", 'OPTIONS { locale: "de"; }', "Settings for the whole spec."),
)

OPTIONS = by_name(
    Setting("locale", 'locale: "de";', "How numbers and dates are read."),
    Setting("encoding", 'encoding: "cp1251";', "The charset, whatever the response and the page say."),
    Setting("ignore", "ignore: b, font;", "Tags that are removed from the tree. Their content stays."),
    Setting("drop", 'drop: ".sortkey, sup";', "A selector for elements that are removed with their content."),
    Setting("max_page_mb", "max_page_mb: 200;", "The largest page that is read."),
    Setting("delay", "delay: 0.5;", "Seconds from one request to a host to the next, or auto.", choices=("auto",)),
    Setting("concurrency", "concurrency: 8;", "Requests at once to a host."),
    Setting("timeout", "timeout: 60;", "Seconds for a whole response, and for each browser step."),
    Setting("retries", "retries: 3;", "Further tries after 408, 429, 5xx, a time-out or a broken connection."),
    Setting("retry_posts", "retry_posts: true;", "Whether a POST is tried again too.", choices=_SWITCH),
    Setting("robots", "robots: false;", "Whether a crawl obeys robots.txt.", choices=_SWITCH),
    Setting("user_agent", 'user_agent: "tea prices";', "The User-Agent header of each request."),
    Setting("browser", "browser: true;", "Whether every page is fetched in the browser.", choices=_SWITCH),
    Setting("ignore_params", 'ignore_params: "sid", "ref_*";', "Parameters of a URL that make no new page in a crawl."),
    Setting("max_file_mb", "max_file_mb: 100;", "The largest file that a crawl downloads."),
)

# The clauses that are done in turn, on the page that the request gave.
STEP_CLAUSES = by_name(
    Setting("SUBMIT", 'SUBMIT: css("form") WITH "q" = term;', "Sends a form."),
    Setting("WAIT", 'WAIT: css(".card");', "Waits in the browser until the node is there."),
    Setting("CLICK", 'CLICK: css(".more") UNTIL END;', "Waits in the browser for the node, and clicks it."),
    Setting("SCROLL", "SCROLL: 3;", "Scrolls the browser to the bottom so many times."),
    Setting("EXPECT", 'EXPECT: css("a.logout");', "Fails unless the page has this node."),
)

CLAUSES = by_name(
    Setting("URL", 'URL: "https://shop.example/?q=$term$";', "The address, with each parameter between dollar signs."),
    Setting("METHOD", "METHOD: POST;", "The request's method, which is GET by default.", choices=("GET", "POST")),
    Setting("PARAM", 'PARAM: "q" = term;', "Values for the query of a GET, or for the form body of a POST."),
    Setting("JSON", """JSON: '{"q": $term$}';""", "The body of a POST."),
    Setting("HEADER", 'HEADER: "Accept-Language" = "en";', "Headers that go with every request of the rule."),
    Setting("BASIC", 'BASIC: "user" = env("NAME"), "password" = env("KEY");', "Basic authentication, in LOGIN."),
    *STEP_CLAUSES.values(),
)

# LOGIN takes all clauses. A retrieval rule and FOLLOW take these.
RULE_CLAUSES = tuple(name for name in CLAUSES if name != "BASIC")
FOLLOW_CLAUSES = ("HEADER", *STEP_CLAUSES)

KEYWORDS = by_name(
    Word("html", "html.body.h1.txt", "The page's root. After a comma, the text read as HTML."),
    Word("xml", "xml..item[*].title.txt", "The page read as XML."),
    Word("pcdata", "p.pcdata[1].txt", "A text between tags, as a node."),
    Word("call", 'call feed( after = json "cursor" )', "A link that is the request of a retrieval rule."),
    Word("PATTERN", "PATTERN li < b ( .txt ), i ( .txt )? >", "A record for each place where the tree has this form."),
    Word("WHERE", 'tr[i:*].td.txt WHERE tr[i].th.txt == "Price"', "Conditions on the rule's index variables."),
    Word("AND", "tr{ .th AND .td }", "Both conditions hold."),
    Word("OR", "tr{ .th OR .td }", "One of the conditions holds."),
    Word("NOT", "tr{ NOT .th }", "The condition does not hold."),
    Word("None", "int | None", "Lets the value be missing."),
    Word("FOLLOW", 'FOLLOW Product { WAIT: css(".price"); }', "Headers and steps for each link to this page kind."),
    Word("LOGIN", 'LOGIN { URL: "/login"; SUBMIT: form; }', "How to log in before any page is fetched."),
    Word("WITH", 'SUBMIT: form WITH "q" = term;', "The values to fill a form with."),
    Word("UNTIL END", "SCROLL: UNTIL END;", "Repeats the step until nothing more comes."),
    Word("LIMIT", "SCROLL: UNTIL END LIMIT 500;", "How often the step is repeated at most."),
    Word("env", 'env("SHOP_PASSWORD")', "A secret, which is read from this environment variable."),
)
