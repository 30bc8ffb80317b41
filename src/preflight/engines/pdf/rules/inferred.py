"""The guesses and doubts of `preflight fix`, which stay recorded in the file until a person settles them."""

from collections.abc import Iterator

from preflight.engines.common.wording import counted
from preflight.engines.pdf.doubts import fix_record, recorded_queries, unsettled_queries
from preflight.engines.pdf.model import Document
from preflight.engines.pdf.rules.base import Fault, cite, fix, rule


@rule(
    "inferred-changes",
    "Automatic fixes have not been confirmed",
    "major",
    cite("1.3.1", "7.1", "8.2.1", "01-006"),
    fix(
        "Check the guesses that `preflight fix --questions` lists, and answer its `confirm` question with yes.",
        "compare the Tags panel with the pages, and correct it. Then confirm with `preflight fix --answers`.",
        "fix the issues there and export with tags, so that nothing has to be guessed.",
    ),
    applies=lambda document: fix_record(document.catalog),
    assisted=True,
)
def inferred_changes(document: Document) -> Iterator[Fault]:
    """Tags, titles and labels that a machine inferred never pass as checked."""
    if guesses := fix_record(document.catalog).nodes("/Inferred"):
        count = sum(max(guess.integer("/Count"), 1) for guess in guesses)
        listed = " ".join(guess.text("/Summary") or "" for guess in guesses)
        yield Fault(f"`preflight fix` made {counted(count, 'guessed change')} that nobody has confirmed.", name=listed)


@rule(
    "doubtful-reading",
    "A place may be read out wrongly",
    "major",
    cite("1.3.1", "7.1", "8.2.1", "01-006"),
    fix(
        "Compare the place with what a screen reader says there, and answer its `check` question.",
        "correct the place in the Tags panel. Then answer its question with yes, with `preflight fix --answers`.",
        "export the document with tags, so that nothing has to be guessed.",
    ),
    applies=lambda document: recorded_queries(document.catalog),
)
def doubtful_reading(document: Document) -> Iterator[Fault]:
    """A place that `preflight fix` was unsure of needs review until a person finds it right, and fails if wrong."""
    for query in unsettled_queries(document.catalog):
        is_open = query.state == "open"
        opening = "Nobody has checked how this place is read." if is_open else "A person found that this reads wrongly."
        for number, (page_number, box) in enumerate(query.places):
            page = document.pages[page_number - 1] if page_number <= len(document.pages) else None
            # The reason comes from the file, and may quote it.
            yield Fault(opening, page, review=is_open, name=query.reason, identity=f"{query.id} {number}", box=box)
