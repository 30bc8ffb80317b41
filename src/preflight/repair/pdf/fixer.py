"""Fixes one PDF."""

from collections.abc import Callable
from functools import partial

from preflight.engines.pdf.opening import open_pdf
from preflight.repair.contract import FixRequest, FixResult
from preflight.repair.pdf import tagging
from preflight.repair.pdf.job import Job

# In their order. Each is named for the rule that it answers, and is left out as a whole if it does harm.
FIXES: tuple[tuple[str, Callable[[Job], None]], ...] = (
    ("pdf.scanned-page", tagging.add_text_layer),
    ("pdf.untagged-text", tagging.tag_content),
)


def fix(data: bytes, request: FixRequest) -> FixResult:
    with open_pdf(data) as pdf:
        job = Job(pdf, data, request)
        for name, step in FIXES:
            job.journal.run(name, partial(step, job))
            job.refresh()
        return job.journal.result(job.save() if job.journal.changes else None)
