"""Turns the text of a page into words that can stand in a title, a label or a description."""

import re

from preflight.engines.common.wording import collapse
from preflight.engines.pdf.fonts.font import UNMAPPED, UNNAMED

_UNSPOKEN = re.compile(f"[\x00-\x1f\x7f-\x9f\u200b\ufeff\ue000-\uf8ff\U000f0000-\U0010fffd{UNNAMED}]")
_LEADERS = re.compile(r"(?:[._…·] ?){4,}")


def words_of(text: str | None) -> str:
    """Empty where the text has no letter or digit, or where some of it cannot be read."""
    words = collapse(_LEADERS.sub(" ", _UNSPOKEN.sub(" ", text or "")))
    return words if UNMAPPED not in words and any(map(str.isalnum, words)) else ""
