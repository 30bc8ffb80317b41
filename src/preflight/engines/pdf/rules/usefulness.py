"""Whether the tags as a whole are worth repairing, or are better replaced."""

from collections import Counter
from collections.abc import Iterator

from preflight.engines.common.wording import counted
from preflight.engines.pdf.layout.blocks import blocks, owners
from preflight.engines.pdf.model import Document
from preflight.engines.pdf.rules.base import Fault, cite, has_headings, has_role, has_text, rule
from preflight.standards.rules import Repair

_MIN_CHARACTERS = 1000
_SAMPLE_PAGES = 12
_MIN_STRUCTURES = 6
_NOUNS = {"H": "heading", "L": "list", "Table": "table"}


def _missed_structure(document: Document) -> str | None:
    """What the tagger finds on the first pages, where the tags have nothing but paragraphs and figures."""
    if has_headings(document) or has_role("L", "Table")(document):
        return None
    # The catalog must import quickly.
    from preflight.engines.pdf.layout.analysis.document import Material, analyse

    material = {
        page: Material([run for run in page.runs if not run.mark.artifact], page.graphics)
        for page in document.pages[:_SAMPLE_PAGES]
    }
    sure = [region for region in analyse(document, material).regions if (region.probability or 0) >= 0.75]
    counts = Counter(role for region in sure if (role := region.role.rstrip("123456")) in _NOUNS)
    if counts.total() < _MIN_STRUCTURES:
        return None
    return ", ".join(counted(counts[role], noun) for role, noun in _NOUNS.items() if counts[role])


def _uselessness(document: Document) -> str | None:
    owner_of = owners(document)
    shown = [run for page in document.pages for run in page.runs if not (run.mark.pagination or run.mark.hidden)]
    total = sum(len(run.text) for run in shown)
    if total < _MIN_CHARACTERS:
        return None
    read = (run for run in shown if run.mark.piece and not run.mark.artifact)
    heard = sum(len(run.text) for run in read if run.mark.piece and "figure" not in owner_of[run.mark.piece.element][1])
    if heard < 0.4 * total:
        return f"A screen reader gets {heard / total:.0%} of the text; the rest is untagged, hidden or in figures."
    tagged = blocks(document)
    if len(tagged) <= len(document.pages) and sum(len(block.lines) for block in tagged) > 25 * len(tagged):
        return "All the text of each page is in one tag."
    missed = _missed_structure(document)
    return missed and f"The tags have no heading, list or table, but the pages show at least {missed}."


@rule(
    "tags-useless",
    "Tags give screen readers little of the document",
    "major",
    cite("1.3.1", "7.1", "", "01-006"),
    Repair(
        "Replace the tags, which is quicker than fixing them.",
        (
            "In the source application: use built-in headings, lists and tables, and export again with tags.",
            "With Preflight: run `preflight fix`, which keeps the alt text, and check the result.",
        ),
    ),
    applies=has_text,
    needs_tags=True,
    assisted=True,
)
def tags_useless(document: Document) -> Iterator[Fault]:
    """Some tools write tags that hold little of the text, or none of its structure."""
    if not document.partial and (reason := _uselessness(document)):
        yield Fault(f"{reason} `preflight fix` replaces the tags.")
