"""The place on the page of each figure, formula and table, which ISO 32000 has a tag state as its BBox."""

from pikepdf import Object

from preflight.engines.pdf.geometry import inverse, transform
from preflight.engines.pdf.rules.boxes import missing_boxes
from preflight.repair.pdf.job import PdfRepair


def bounding_boxes(job: PdfRepair) -> None:
    missing = missing_boxes(job.document) if job.has_tags else []
    # Checkers report only figures, so a table alone is no reason to replace a file that is otherwise sound.
    if not (job.journal.changes or any(each.role == "Figure" for each, _, _ in missing)):
        return
    for element, page, box in missing:
        edges = Object.parse(b"[%.2f %.2f %.2f %.2f]" % transform(box, inverse(page.matrix)))
        job.tree.tag_of(element).set_attribute("Layout", "/BBox", edges)
    if missing:
        summary = "Stated where figures, formulas and tables lie on their pages."
        job.journal.changed("pdf.bounding-box", "certain", summary, job.locate(missing[0][0]), len(missing))
