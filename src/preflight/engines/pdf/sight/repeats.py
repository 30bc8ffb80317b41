"""Tells where a title, a bookmark or a description gives away words that the pages cover."""

import re

from preflight.engines.pdf.joining import join_runs
from preflight.engines.pdf.model import Document, view

_WORD = re.compile(r"[^\W_]{4,}")


def words_in(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


@view
def _withheld(document: Document) -> set[str]:
    """A word that shows anywhere else is no secret."""
    words = {word for page in document.pages for word in page.covered_words}
    for page in document.pages if words else ():
        words -= words_in(join_runs(page.runs))
    return words


def repeats_covered(document: Document, text: str | None) -> bool:
    return bool(text and _withheld(document) and _withheld(document) & words_in(text))
