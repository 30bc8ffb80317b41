"""Spaces between the words of an author's tags."""

from preflight.engines.pdf.rules.words import joined_blocks
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.tagging.writing import TagWriter


def word_spaces(job: PdfRepair) -> None:
    if not job.has_tags or not joined_blocks(job.document):
        return
    rewriter = job.rewriter({block.page.number for block in joined_blocks(job.document)})
    writer = TagWriter(rewriter, job.tree)
    for block in joined_blocks(rewriter.document):
        if rewriter.can_rewrite(block.page):
            writer.add_spaces(block.runs)
    if count := rewriter.added_spaces:
        job.journal.changed("pdf.word-spaces", "certain", "Added the spaces between words.", count=count)
        rewriter.write()
        job.pages_changed()
