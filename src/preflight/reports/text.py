"""Makes users' text fit to print in any format."""

import re
from urllib.parse import unquote

# What XML cannot hold, what a terminal would obey, and what turns the text around it back to front.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# That of a connected folder which is on no site. People know it by its location's name.
FOLDER_ADDRESS = re.compile(r"^https://([\w-]+)\.folder\.invalid/")
_ESCAPED_LETTERS = re.compile("(?:%20|%[89A-F][0-9A-F])+", re.IGNORECASE)
MAX_TEXT = 4000


def printable(text: str, limit: int = MAX_TEXT) -> str:
    """An ellipsis marks a cut, and U+FFFD a character that was replaced."""
    if len(text) > limit:
        text = text[: limit - 1] + "…"
    return text if text.isprintable() else _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def readable_url(url: str) -> str:
    """With accents and spaces as people write them. What would change its meaning stays escaped."""
    return _ESCAPED_LETTERS.sub(_unescaped, FOLDER_ADDRESS.sub(r"\1/", url))


def _unescaped(escapes: re.Match[str]) -> str:
    text = unquote(escapes[0])
    return text if text.isprintable() and "\ufffd" not in text else escapes[0]
