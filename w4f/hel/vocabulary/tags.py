"""The tags that may be written bare."""

_HTML = """
    a abbr acronym address applet area article aside audio b base basefont bdi bdo bgsound big blink blockquote body
    br button canvas caption center cite code col colgroup command content data datalist dd del details dfn dialog
    dir div dl dt em embed fencedframe fieldset figcaption figure font footer form frame frameset h1 h2 h3 h4 h5 h6
    head header hgroup hr html i iframe ilayer image img input ins isindex kbd keygen label layer legend li link
    listing main map mark marquee menu menuitem meta meter multicol nav nextid nobr noembed noframes nolayer noscript
    object ol optgroup option output p param picture plaintext pre progress q rb rp rt rtc ruby s samp script search
    section select selectedcontent shadow slot small source spacer span strike strong style sub summary sup table
    tbody td template textarea tfoot th thead time title tr track tt u ul var video wbr xmp
"""
_SVG = """
    altglyph altglyphdef altglyphitem animate animatecolor animatemotion animatetransform circle clippath cursor defs
    desc discard ellipse feblend fecolormatrix fecomponenttransfer fecomposite feconvolvematrix fediffuselighting
    fedisplacementmap fedistantlight fedropshadow feflood fefunca fefuncb fefuncg fefuncr fegaussianblur feimage
    femerge femergenode femorphology feoffset fepointlight fespecularlighting fespotlight fetile feturbulence filter
    foreignobject g glyph glyphref hkern line lineargradient marker mask metadata mpath path pattern polygon polyline
    radialgradient rect set stop svg switch symbol text textpath tref tspan use view vkern
"""
_MATHML = """
    annotation maction maligngroup malignmark math menclose merror mfenced mfrac mglyph mi mlabeledtr mlongdiv
    mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow ms mscarries mscarry msgroup msline mspace msqrt
    msrow mstack mstyle msub msubsup msup mtable mtd mtext mtr munder munderover none semantics
"""
HTML_TAGS = frozenset(_HTML.split())
FOREIGN_TAGS = frozenset((_SVG + _MATHML).split())


def is_known_tag(name: str) -> bool:
    """Whether a lower-case tag may be written bare; any other is written `tag("…")`."""
    return name in HTML_TAGS or name in FOREIGN_TAGS or "-" in name
