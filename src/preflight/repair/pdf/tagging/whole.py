"""Gives a document a whole new tree of tags."""

from preflight.engines.pdf.geometry import union
from preflight.engines.pdf.layout.analysis.document import Material, analyse
from preflight.engines.pdf.layout.analysis.parts import Picture, Region
from preflight.engines.pdf.model import Document
from preflight.engines.pdf.reading.tracing import Trace
from preflight.engines.pdf.rules.common import bookmarks
from preflight.repair.pdf.content import Rewriter
from preflight.repair.pdf.job import Job
from preflight.repair.pdf.ocr.layer import recognition_of
from preflight.repair.pdf.tagging.keeping import described_pictures, keep_descriptions
from preflight.repair.pdf.tagging.reporting import note_doubts, summary_of
from preflight.repair.pdf.tagging.writing import CONFIDENCE, TagWriter


def has_inferred_tree(document: Document) -> bool:
    return any(CONFIDENCE in element.node for element in document.structure.top)


def tag_document(job: Job) -> None:
    rewriter = Rewriter(job.pdf, Trace(job.pdf).upright())
    document = rewriter.document
    if document.partial:
        # Tags for the rest would make the file look whole.
        job.journal.note("not_tagged", f"The file was not tagged. {document.limitations[0].message}")
        return
    pictures = described_pictures(document)
    scans = recognition_of(job).pages
    for scan in scans:
        page = document.pages[scan.number - 1]
        # The picture of a scanned page is mere ground for its text, unless it shows more than text.
        if scan.photos and page not in pictures:
            images = [graphic for graphic in page.graphics if graphic.kind == "image"]
            pictures[page] = [Picture(page, union(scan.photos), -1, images, confidence=0.6)]
    material = {}
    for page in document.pages:
        own = pictures.get(page, [])
        taken = {item for picture in own for item in (*picture.runs, *picture.graphics)}
        runs, graphics = [r for r in page.runs if r not in taken], [g for g in page.graphics if g not in taken]
        material[page] = Material(runs, graphics, [each for each in page.annotations if each.shown], own)
        rewriter.unmark_page(page)
    for scan in scans:
        material[document.pages[scan.number - 1]].rules = scan.rules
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
