"""Gives a document a whole new tree of tags."""

from preflight.engines.pdf.layout.analysis.document import Material, analyse
from preflight.engines.pdf.layout.analysis.doubts import doubts_of
from preflight.engines.pdf.layout.analysis.parts import Region
from preflight.engines.pdf.model import Page
from preflight.engines.pdf.rules.common import bookmarks
from preflight.repair.pdf.content import Artifact, Rewriter
from preflight.repair.pdf.doubting import raise_doubts
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.ocr.layer import recognition_of
from preflight.repair.pdf.ocr.material import straighten_scans
from preflight.repair.pdf.ocr.records import Recognition
from preflight.repair.pdf.tagging.keeping import described_pictures, keep_descriptions
from preflight.repair.pdf.tagging.reporting import counts_of, guesses_in, summary_of
from preflight.repair.pdf.tagging.writing import TagWriter


def tag_document(job: PdfRepair) -> None:
    rewriter = job.upright_rewriter()
    document = rewriter.document
    if document.partial:
        # Tags for the rest would make the file look whole.
        job.journal.note("not_tagged", f"The file was not tagged. {document.limitations[0].message}")
        return
    material = material_of(rewriter, document.pages, recognition_of(job))
    analysis = analyse(document, material)
    root = Region("Document", [*analysis.regions])
    if document.tagged:
        keep_descriptions(root)
        unlink_bookmarks(job)
    job.tree.clear()
    writer = TagWriter(rewriter, job.tree)
    job.tree.root.add(writer.add(root))
    writer.mark_furniture(analysis.furniture)
    writer.write()
    job.pages_changed()
    job.made_tree = True
    raise_doubts(job, doubts_of(analysis.regions))
    opening = "Replaced the tags with new ones" if document.tagged else "Tagged the document"
    rule_id = "pdf.tags-useless" if document.tagged and not job.options.retag else "pdf.tagged"
    job.journal.changed(rule_id, "inferred", f"{opening} from its layout: {summary_of(counts_of(analysis.regions))}.")
    for sort, guess in guesses_in(analysis.regions):
        job.journal.guessed(sort, guess)


def material_of(rewriter: Rewriter, pages: list[Page], recognition: Recognition) -> dict[Page, Material]:
    """All that the pages show, which loses the marks that it had."""
    pictures = described_pictures(rewriter.document)
    material = {}
    for page in pages:
        own = pictures.get(page, [])
        taken = {item for picture in own for item in (*picture.runs, *picture.graphics)}
        runs, graphics = [r for r in page.runs if r not in taken], [g for g in page.graphics if g not in taken]
        material[page] = Material(runs, graphics, [each for each in page.annotations if each.shown], own)
        rewriter.unmark_page(page)
    for run in straighten_scans(recognition, material):
        rewriter.mark(run, Artifact(superseded=True))
    return material


def unlink_bookmarks(job: PdfRepair) -> None:
    """From the tags that are about to go."""
    for bookmark in bookmarks(job.document):
        if "/SE" in bookmark and bookmark.reference:
            del job.native(bookmark)["/SE"]
