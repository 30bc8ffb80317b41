"""The levels of headings."""

from collections import Counter, defaultdict

from preflight.engines.pdf.model import Document, Element
from preflight.engines.pdf.rules import headings as rules
from preflight.repair.pdf.job import PdfRepair

DEEPEST = 6
_SECTIONS = ("Part", "Art", "Sect")


def headings_of(document: Document) -> list[Element]:
    return [element for element in document.structure.elements if element.role[:1] == "H" and element.is_heading]


def _type_size(document: Document, heading: Element) -> int:
    return next((round(run.size) for run in document.structure.runs_of(heading) if run.text.strip()), 0)


def depth_of(heading: Element) -> int:
    depth, ancestor = 0, heading.parent
    while ancestor:
        depth, ancestor = depth + (ancestor.role in _SECTIONS), ancestor.parent
    return depth


def unnumbered(job: PdfRepair) -> None:
    """An H takes the level of the headings of its size. Among H alone, its depth and then its size rank it."""
    faults = job.faults(rules.unnumbered_heading) if job.may_guess else []
    if not any("pdfua1" not in (fault.cites or {}) or job.journal.wants("pdf.document-root") for fault in faults):
        return
    document = job.document
    by_size: dict[int, Counter[int]] = defaultdict(Counter)
    for heading in headings_of(document):
        if heading.heading_level:
            by_size[_type_size(document, heading)][heading.heading_level] += 1
    ranks = {heading: (depth_of(heading), -_type_size(document, heading)) for heading in document.with_role("H")}
    order = sorted(set(ranks.values()))
    for heading, rank in ranks.items():
        size = -rank[1]
        if not by_size:
            level = order.index(rank) + 1
        elif size in by_size:
            level = by_size[size].most_common(1)[0][0]
        else:
            level = max((max(levels) for other, levels in by_size.items() if other > size), default=0) + 1
        job.tree.tag_of(heading).rename(f"H{min(level, DEEPEST)}")
        job.journal.changed("pdf.unnumbered-heading", "inferred", "Gave headings a level.", job.locate(heading))


def levels(job: PdfRepair) -> None:
    """Each heading stays under the one that it was under, and moves up to just below it."""
    if not (job.may_guess and job.faults(rules.heading_levels)):
        return
    above: list[int] = []
    for heading in headings_of(job.document):
        if stated := heading.heading_level:
            while above and above[-1] >= stated:
                above.pop()
            above.append(stated)
            if len(above) != stated and len(above) <= DEEPEST:
                job.tree.tag_of(heading).rename(f"H{len(above)}")
                summary = "Renumbered headings, so that they start at level 1 and skip none."
                job.journal.changed("pdf.heading-levels", "inferred", summary, job.locate(heading))
