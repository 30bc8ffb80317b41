"""Turns the text of a page into words that can stand in a title, a label or a description."""

import re
from dataclasses import replace
from itertools import groupby

from preflight.engines.common.wording import collapse
from preflight.engines.pdf.fonts.font import UNMAPPED, UNNAMED
from preflight.engines.pdf.joining import join_runs
from preflight.engines.pdf.model import BLOT, Element, Run

_UNSPOKEN = re.compile(f"[\x00-\x1f\x7f-\x9f\u200b\ufeff\ue000-\uf8ff\U000f0000-\U0010fffd{UNNAMED}]")
_LEADERS = re.compile(r"(?:[._…·] ?){4,}")


def _respelling(run: Run) -> Element | None:
    element = run.mark.piece.element if run.mark.piece and not run.unseen else None
    return element if element and element.role == "Span" and element.actual_text else None


def as_read(runs: list[Run]) -> str:
    """With the words that tags spell out, such as those with TeX's accents."""
    parts: list[Run] = []
    for span, group in groupby(runs, _respelling):
        own = list(group)
        parts += [replace(own[0], text=span.actual_text or "", right=own[-1].right)] if span else own
    return join_runs(parts)


def words_of(text: str | None) -> str:
    """Empty where the text has no letter or digit, or where some of it cannot be read or seen."""
    words = collapse(_LEADERS.sub(" ", _UNSPOKEN.sub(" ", text or "")))
    return words if UNMAPPED not in words and BLOT not in words and any(map(str.isalnum, words)) else ""
