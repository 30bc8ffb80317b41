"""The file as a whole: its title, and the changes that a fix guessed at."""

from collections.abc import Iterator
from typing import Any

from preflight.engines.common.wording import counted, is_placeholder_title
from preflight.engines.ooxml.model import OfficeFile
from preflight.engines.ooxml.properties import INFERRED
from preflight.engines.ooxml.rules.base import Fault, Settings, template

# What headers and footers say around the page number.
PAGE_WORDS = {"page", "pages", "seite", "von", "página", "pagina", "sur", "van", "sida", "side", "strona", "стр"}
CONFIRM = (
    "Check the changes. Then answer yes to the question that asks you to confirm them.",
    f'Choose File > Info > Properties > Advanced Properties > Custom, and delete "{INFERRED}".',
    f'Choose File > Properties > Custom Properties, and remove "{INFERRED}".',
)
# What is guessed at for each rule. The record is the file's own text, and messages quote none.
_GUESSES = {
    "title": "title",
    "title-placeholder": "title",
    "language": "language",
    "language-mismatch": "language",
    "language-of-parts": "passage language",
    "table-header": "header row",
    "table-header-repeat": "header row",
    "unmarked-data": "header row",
    "fake-heading": "heading",
    "heading-skip": "heading level",
    "heading-first-level": "heading level",
    "typed-list": "list",
    "control-name": "control name",
    "slide-title": "slide title",
    "reading-order": "reading order",
}


@template(
    "title",
    "Document has no title",
    "major",
    "automated",
    "2.4.2",
)
def title(file: OfficeFile, settings: Settings) -> Iterator[Fault[Any]]:
    """The title in the file's properties names the document, and any PDF made from it."""
    if not file.title:
        yield Fault("The document has no title in its properties.", "document", certain=True)


@template(
    "title-placeholder",
    "Title is a placeholder",
    "minor",
    "assisted",
    "2.4.2",
    applies=lambda file: file.title,
)
def title_placeholder(file: OfficeFile, settings: Settings) -> Iterator[Fault[Any]]:
    """Finds titles such as "Document1", file names, and titles with no letters."""
    if is_placeholder_title(file.title) or not any(map(str.isalpha, file.title)):
        yield Fault("The title is a placeholder or a file name.", "document", excerpt=file.title)


def guesses(inferred: dict[str, int]) -> str:
    """As in "1 title, 3 headings"."""
    totals: dict[str, int] = {}
    for name, count in inferred.items():
        noun = _GUESSES.get(name, "other change")
        totals[noun] = totals.get(noun, 0) + count
    return ", ".join(counted(count, noun) for noun, count in totals.items())


@template(
    "inferred-changes",
    "Automatic changes have not been confirmed",
    "major",
    "assisted",
    "1.3.1",
    applies=lambda file: file.inferred,
)
def inferred_changes(file: OfficeFile, settings: Settings) -> Iterator[Fault[Any]]:
    """A fix records in the file what it guessed at, so that a machine's guess never passes as checked."""
    yield Fault(
        f"Preflight made these guesses when it fixed the file: {guesses(file.inferred)}. Check them.", "document"
    )
