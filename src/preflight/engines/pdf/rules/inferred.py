"""The guesses that `preflight fix` made, which stay recorded in the file until a person confirms them."""

from collections.abc import Iterator

from preflight.engines.common.wording import counted
from preflight.engines.pdf.model import Document
from preflight.engines.pdf.objects import Node
from preflight.engines.pdf.rules.base import Fault, cite, fix, rule


def fix_record(catalog: Node) -> Node:
    """PieceInfo is where ISO 32000 lets an application keep its own data. Editors leave it as it is."""
    return catalog.node("/PieceInfo").node("/Preflight").node("/Private")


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
