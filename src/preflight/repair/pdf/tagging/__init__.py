"""Tags the content that has no tags."""

from preflight.engines.pdf.rules.usefulness import tags_useless
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.ocr.layer import add_text_layer
from preflight.repair.pdf.packets import parts_of
from preflight.repair.pdf.tagging.completing import complete_tags, needs_completing
from preflight.repair.pdf.tagging.covered import untag_covered
from preflight.repair.pdf.tagging.mending import mend_tags
from preflight.repair.pdf.tagging.parts import tag_parts
from preflight.repair.pdf.tagging.whole import tag_document

__all__ = ["add_text_layer", "mend_tags", "tag_content", "untag_covered"]


def tag_content(job: PdfRepair) -> None:
    """Puts all untagged content into a tag or an artifact."""
    if job.may_guess and not job.made_tree and (parts := parts_of(job.pdf, job.document if job.has_tags else None)):
        tag_parts(job, parts)
        job.refresh()
        if any(part.is_tagged for part in job.parts):
            _complete(job)
        return
    if not job.tree.root.kids:
        if job.may_guess:
            tag_document(job)
        return
    document = job.document
    is_empty = not any(piece.runs or piece.graphics for piece in document.structure.pieces)
    if job.options.retag and job.made_tree:
        job.journal.note("tags_kept", "The tags were not replaced, since Preflight made them. Fix the original file.")
    elif job.may_guess and (
        job.options.retag
        or (is_empty and any(run.mark.is_loose for page in document.pages for run in page.runs))
        or (not job.made_tree and not job.mended and job.faults(tags_useless))
    ):
        tag_document(job)
        return
    _complete(job)


def _complete(job: PdfRepair) -> None:
    if any(map(needs_completing(job.document, may_guess=job.may_guess), job.document.pages)):
        complete_tags(job)
