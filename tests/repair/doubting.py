"""Has the fixer raise given doubts, whatever the tagger makes of the page."""

from unittest.mock import patch

from preflight.engines.pdf.doubts import Doubt
from preflight.repair.pdf import fixer
from preflight.repair.pdf.doubting import raise_doubts
from tests.pdf.builder import Draft
from tests.repair.pdf_fixing import fixed

REASON = "The amount may be misread."


def raising(*doubts):
    return patch.object(fixer, "FIXES", (("doubts", lambda job: raise_doubts(job, doubts)), *fixer.FIXES))


def fees():
    draft = Draft()
    draft.heading("Harbour fees")
    draft.block(draft.tag("P"), "A mooring costs 527,000 a year.")
    draft.table([["Berth", "Fee"], ["North", "120"], ["South", "95"]])
    return draft.save()


def doubts_of(source):
    """One about the amount alone, and one about the table."""
    runs = fixed(source).document.pages[0].runs
    line, first, last = (next(run for run in runs if word in run.text) for word in ("527", "Berth", "95"))
    amount = (line.left + 0.52 * (line.right - line.left), line.top, line.left + 0.77 * (line.right - line.left))
    return (
        Doubt("amount", 1, (*amount, line.bottom), REASON, takes_text=True),
        Doubt("table", 1, (first.left, first.top, last.right, last.bottom), "The table's header is a guess."),
    )


def doubted():
    """A fixed copy that records both."""
    with raising(*doubts_of(source := fees())):
        return fixed(source).data
