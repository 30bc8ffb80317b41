"""Takes text that is covered or blacked out out of the author's tags, which would read it aloud."""

from preflight.engines.contract import Location
from preflight.engines.pdf.model import BLOT, Document, Element, Piece
from preflight.engines.pdf.rules.content import covered_text
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.tagging.placing import index_of
from preflight.repair.pdf.tagging.writing import TagWriter


def _pieces(document: Document) -> list[Piece]:
    """A figure is read by its alt text, whatever labels it covers."""
    pages = {fault.subject[0].page for fault in covered_text.judge(document) if isinstance(fault.subject, list)}
    runs = (run for page in document.pages if page in pages for run in page.runs)
    found = (run.mark.piece for run in runs if run.unseen == "covered" and BLOT in run.text and not run.mark.artifact)
    return [piece for piece in dict.fromkeys(found) if piece and piece.mcid >= 0 and not _is_described(piece.element)]


def _is_described(element: Element | None) -> bool:
    while element and not (element.role in ("Figure", "Formula") and element.alt):
        element = element.parent
    return element is not None


def untag_covered(job: PdfRepair) -> None:
    if not job.has_tags or not _pieces(job.document):
        return
    rewriter = job.rewriter({piece.runs[0].page.number for piece in _pieces(job.document)})
    writer = TagWriter(rewriter, job.tree)
    changed = []
    for piece in _pieces(rewriter.document):
        page, tag = piece.runs[0].page, job.tree.tag_of(piece.element)
        kids = writer.kids_of(tag)
        if not rewriter.can_rewrite(page) or (index := index_of(kids, piece, page)) is None:
            continue
        rewriter.unmark(piece)
        shown = [run for run in piece.runs if run.unseen != "covered"]
        kids[index : index + 1] = writer.claim([*shown, *piece.graphics], piece.element.role or "Span")
        element: Element | None = piece.element
        while element and element.replaced:  # It would still say the covered words.
            for key in ("/ActualText", "/Alt"):
                job.tree.tag_of(element).set(key, None)
            element = element.parent
        changed.append(tag)
        summary = "Took covered text out of the tags, so that it is not read out. It is still in the file."
        job.journal.changed("pdf.covered-text", "certain", summary, Location(page_number=page.number))
    writer.write()
    for tag in changed:
        tag.prune()
    job.pages_changed()
