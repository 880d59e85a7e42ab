"""What the studio tells its user when something cannot be done."""

import re

# The library's messages are written for the command line. These have a remedy in the studio too.
_REMEDIES = {
    r"--rows (\S+) makes an item of each of those": r"make a row for each item of \1",
    r"add --rows (\S+)": r"make a row for each item of \1",
    r"rename one, or use --query with AS": "rename one in the spec",
    r"pick one with --query": "choose a format that has columns",
    r"--allow-host lets it in": "add it to “Other hosts to allow” under Edit",
    r"resume it first, without --refresh": "resume it first",
    r"--update writes it": "accept the new result to write it",
    r"put some in [^;]* --update": "save a page as a test first",
}
_FLAG = r"(?<![^\s(])--([a-z][a-z-]*)"
# What stands in quotes is the text of a page or a spec, and stays as it is.
_QUOTED = r"""(?<!\w)(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")"""
_ADVICE = rf"""; [^;'"\n]*?{_FLAG}[^;\n]*| \([^()'"\n]*?{_FLAG}[^()\n]*\)"""


class Refusal(Exception):
    """A call that the studio will not carry out. The user sees the message; `status` is that of the HTTP response."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


def without_flags(message: str) -> str:
    """A message of the library for a user who has no command line.

    Advice to use a flag becomes the studio's own remedy, or is left out. Any other flag becomes plain words.
    """
    if "--" not in message:
        return message
    for advice, remedy in _REMEDIES.items():
        message = re.sub(advice, remedy, message)
    return re.sub(rf"(?P<quoted>{_QUOTED})|(?P<advice>{_ADVICE})|{_FLAG}", _reworded, message)


def _reworded(match: re.Match[str]) -> str:
    if match["quoted"]:
        return match[0]
    if match["advice"]:
        return ""
    return match[0].removeprefix("--").replace("-", " ")
