"""Tags the content that has no tags."""

from preflight.repair.pdf.job import Job
from preflight.repair.pdf.ocr.layer import add_text_layer
from preflight.repair.pdf.tagging.completing import complete_tags, needs_completing
from preflight.repair.pdf.tagging.whole import has_inferred_tree, tag_document

__all__ = ["add_text_layer", "tag_content"]


def tag_content(job: Job) -> None:
    """Puts all untagged content into a tag or an artifact."""
    if not job.tree.root.kids:
        if job.may_guess:
            tag_document(job)
        return
    document = job.document
    is_empty = not any(piece.runs or piece.graphics for piece in document.structure.pieces)
    if job.options.retag and has_inferred_tree(document):
        job.journal.note("tags_kept", "The tags were not replaced, since Preflight made them. Fix the original file.")
    elif job.may_guess and (
        job.options.retag or (is_empty and any(run.mark.is_loose for page in document.pages for run in page.runs))
    ):
        tag_document(job)
        return
    if any(map(needs_completing(document, may_guess=job.may_guess), document.pages)):
        complete_tags(job)
