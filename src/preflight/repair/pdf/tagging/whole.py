"""Gives a document a whole new tree of tags."""

from preflight.engines.pdf.layout.analysis.document import Material, analyse
from preflight.engines.pdf.layout.analysis.parts import Region
from preflight.engines.pdf.model import Document
from preflight.engines.pdf.rules.common import bookmarks
from preflight.repair.pdf.content import Rewriter
from preflight.repair.pdf.job import Job
from preflight.repair.pdf.tagging.keeping import described_pictures, keep_descriptions
from preflight.repair.pdf.tagging.reporting import note_doubts, summary_of
from preflight.repair.pdf.tagging.writing import OWNER, TagWriter


def has_inferred_tree(document: Document) -> bool:
    return any(element.attribute(OWNER, "/Confidence") is not None for element in document.structure.top)


def tag_document(job: Job) -> None:
    rewriter = Rewriter(job.pdf, upright=True)
    document = rewriter.document
    if document.partial:
        # Tags for the rest would make the file look whole.
        job.journal.note("not_tagged", f"The file was not tagged. {document.limitations[0].message}")
        return
    pictures = described_pictures(document)
    material = {}
    for page in document.pages:
        own = pictures.get(page, [])
        taken = {item for picture in own for item in (*picture.runs, *picture.graphics)}
        runs, graphics = [r for r in page.runs if r not in taken], [g for g in page.graphics if g not in taken]
        material[page] = Material(runs, graphics, [each for each in page.annotations if each.shown], own)
        rewriter.unmark_page(page)
    analysis = analyse(document, material)
    confidences = [region.confidence for region in analysis.regions if region.confidence is not None]
    root = Region("Document", [*analysis.regions], sum(confidences) / len(confidences) if confidences else 1.0)
    if document.tagged:
        keep_descriptions(root)
        for bookmark in bookmarks(document):
            if "/SE" in bookmark and bookmark.reference:
                del job.native(bookmark)["/SE"]
    job.tree.clear()
    writer = TagWriter(rewriter, job.tree)
    job.tree.root.add(writer.add(root))
    writer.mark_furniture(analysis.furniture)
    writer.write()
    job.pages_changed()
    opening = "Replaced the tags with new ones" if document.tagged else "Tagged the document"
    job.journal.changed("pdf.tagged", "inferred", f"{opening} from its layout: {summary_of(analysis.regions)}.")
    note_doubts(job, analysis.regions)
