"""Doubts about tick boxes that are only drawn on the page."""

from preflight.engines.pdf.doubts import Doubt
from preflight.engines.pdf.layout.analysis.forms.ticks import ticks_of
from preflight.repair.pdf.doubting import raise_doubts
from preflight.repair.pdf.job import PdfRepair

_UNREAD = "This box is ticked on the page, but no tag says so."
_UNCLEAR = "This box is read as ticked, though the mark in it is no plain tick or cross."


def drawn_ticks(job: PdfRepair) -> None:
    for page in job.document.pages if job.document.tagged else ():
        for tick in ticks_of(page, page.runs, page.graphics):
            is_read = any(item.mark.piece and not item.mark.artifact for item in tick.content[1:])
            if tick.is_ticked and not (is_read and tick.is_clear):
                like, reason = ("unclear", _UNCLEAR) if is_read else ("unread", _UNREAD)
                raise_doubts(job, [Doubt("drawn-tick", page.number, tick.box, reason, like=like)])
