"""In a document that has tags, tags what they left out, and mends marks that contradict each other."""

from collections import defaultdict
from collections.abc import Callable

from preflight.engines.contract import Location
from preflight.engines.pdf.layout.analysis.document import Analysis, Material, analyse
from preflight.engines.pdf.layout.analysis.doubts import doubts_of
from preflight.engines.pdf.layout.analysis.parts import Kid
from preflight.engines.pdf.model import Document, Graphic, Page, Piece, Run
from preflight.repair.contract import Basis
from preflight.repair.pdf.content import Artifact
from preflight.repair.pdf.doubting import raise_doubts
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.ocr.layer import recognition_of
from preflight.repair.pdf.ocr.material import straighten_scans
from preflight.repair.pdf.tagging.placing import Item, Places, items_of
from preflight.repair.pdf.tagging.remarking import mark_again
from preflight.repair.pdf.tagging.writing import TagWriter


def _conflict(document: Document) -> Callable[[Page], str | None]:
    """The rule that a page's marks break, if any."""
    pages: dict[Piece, set[Page]] = defaultdict(set)
    reused = any(use.times > 1 and use.has_mcids for use in document.forms.values())
    for page in document.pages if reused else ():
        for item in items_of(page):
            if item.mark.piece:
                pages[item.mark.piece].add(page)
    sharing = {page for found in pages.values() if len(found) > 1 for page in found}
    sharing.update(use.page for use in document.forms.values() if use.times > 1 and use.has_mcids)

    def conflict(page: Page) -> str | None:
        if page.mixed_marks:
            return "pdf.artifact-nesting"
        return "pdf.parent-tree" if page.repeated_marks else "pdf.xobjects" if page in sharing else None

    return conflict


def needs_completing(document: Document, *, may_guess: bool) -> Callable[[Page], bool]:
    conflict = _conflict(document)

    def needs(page: Page) -> bool:
        loose = _loose_on(page)
        if not may_guess and any(item.text.strip() if isinstance(item, Run) else _is_sizeable(item) for item in loose):
            return False
        # Each further use of a shared form would need new tags.
        if not may_guess and conflict(page) == "pdf.xobjects":
            return False
        return bool(loose or conflict(page))

    return needs


def complete_tags(job: PdfRepair) -> None:
    numbers = {
        page.number for page in filter(needs_completing(job.document, may_guess=job.may_guess), job.document.pages)
    }
    rewriter = job.rewriter(numbers)
    document, writer = rewriter.document, TagWriter(rewriter, job.tree)
    conflict = _conflict(document)
    material = {}
    claimed: set[Piece] = set()
    needing = filter(needs_completing(document, may_guess=job.may_guess), document.pages)
    pages = list(filter(rewriter.can_rewrite, needing))
    for page in pages if job.may_guess else _without_pictures(document, pages):
        loose = _loose_on(page)
        if rule_id := conflict(page):
            loose |= mark_again(writer, page, items_of(page), claimed)
            summary = "Marked the page's content again, so that each part is in one tag or is an artifact."
            job.journal.changed(rule_id, "certain", summary, Location(page_number=page.number))
        rewriter.mark_rest_as_decoration(page)
        material[page] = _material(page, loose)
    for run in straighten_scans(recognition_of(job), material):
        rewriter.mark(run, Artifact(superseded=True))
    analysis = analyse(document, material)
    places = Places(writer, document)
    for region in analysis.regions:
        places.insert(region)
    writer.mark_furniture(analysis.furniture)
    writer.write()
    # Later fixes care nothing for shapes and blanks, so those are not worth reading the pages again.
    if analysis.regions or analysis.furniture or any(map(conflict, material)):
        job.pages_changed()
    raise_doubts(job, doubts_of(analysis.regions))
    _report(job, analysis, material)


def _loose_on(page: Page) -> set[Item]:
    return {item for item in items_of(page) if item.mark.is_loose}


def _material(page: Page, loose: set[Item]) -> Material:
    runs, graphics = [run for run in page.runs if run in loose], [each for each in page.graphics if each in loose]
    return Material(runs, graphics, tagged=[item for item in items_of(page) if item.mark.piece])


def _without_pictures(document: Document, pages: list[Page]) -> list[Page]:
    """Small images and shapes may be taken for a picture too, which is a guess."""
    regions = analyse(document, {page: _material(page, _loose_on(page)) for page in pages}).regions
    guessed = {region.area.page for region in regions if region.area}
    return [page for page in pages if page not in guessed]


def _report(job: PdfRepair, analysis: Analysis, material: dict[Page, Material]) -> None:
    def changed(rule_id: str, basis: Basis, summary: str, page: Page, count: int = 1) -> None:
        job.journal.changed(rule_id, basis, summary, Location(page_number=page.number), count)

    placed: set[Kid] = {run for segment in analysis.furniture for run in segment.content}
    for region in analysis.regions:
        placed.update(kids := list(region.walk()))
        assert region.area is not None
        if any(isinstance(kid, Run) for kid in kids):
            changed("pdf.untagged-text", "inferred", "Tagged text that had no tag.", region.area.page)
        else:
            changed("pdf.untagged-graphics", "inferred", "Tagged a picture that had no tag.", region.area.page)
    for segment in analysis.furniture:
        summary = "Marked a page header, footer or page number as an artifact."
        changed("pdf.untagged-text", "inferred", summary, segment.main.page)
    for page, each in material.items():
        rest = [graphic for graphic in each.graphics if graphic not in placed]
        if images := sum(map(_may_be_picture, rest)):
            summary = "Marked a background or a repeated picture as decoration."
            changed("pdf.untagged-graphics", "inferred", summary, page, images)
        if len(rest) > images or not placed.issuperset(each.runs):
            summary = "Marked a page's lines, shading, blank space and invisible text as artifacts."
            changed("pdf.untagged-graphics", "certain", summary, page)


def _may_be_picture(graphic: Graphic) -> bool:
    """Borders and shading have no curves."""
    return _is_sizeable(graphic) and (graphic.kind == "image" or b"c" in graphic.shape.path)


def _is_sizeable(graphic: Graphic) -> bool:
    left, top, right, bottom = graphic.box
    return min(right - left, bottom - top) >= 24
