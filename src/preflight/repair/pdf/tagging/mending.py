"""Mends the author's tags where they lose content, break a table or lack headings. All other tags stay."""

from collections import defaultdict
from itertools import takewhile

from pikepdf import Name

from preflight.engines.contract import Location
from preflight.engines.pdf.cutting import cut_at_position
from preflight.engines.pdf.doubts import Doubt
from preflight.engines.pdf.geometry import holds_centre, union
from preflight.engines.pdf.layout.analysis.document import Material, analyse
from preflight.engines.pdf.layout.analysis.doubts import doubts_of
from preflight.engines.pdf.layout.analysis.parts import Region
from preflight.engines.pdf.model import Annotation, Document, Page, Run
from preflight.repair.pdf.content import Rewriter
from preflight.repair.pdf.doubting import raise_doubts
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.packets import batches_of
from preflight.repair.pdf.tagging import shortcomings
from preflight.repair.pdf.tagging.keeping import keep_descriptions
from preflight.repair.pdf.tagging.placing import Item, Places
from preflight.repair.pdf.tagging.remarking import mark_again
from preflight.repair.pdf.tagging.writing import TagWriter
from preflight.repair.pdf.tree import Tag, Target

RULE = "pdf.tags-useless"
_BROKEN, _DOUBTFUL = 0.3, 0.12  # shares of a table's cells
_LONG_ROW = 0.3  # in font sizes: how far a line may lie from the one that was taken, and go with it


def mend_tags(job: PdfRepair) -> None:
    """Only once, so that what a person makes of the copy afterwards stands."""
    if not job.has_tags or job.made_tree or job.mended or not job.may_guess or job.document.partial:
        return
    job.mended = True
    if not job.parts:
        rewriter = job.rewriter()
        if not _mend(job, rewriter, [rewriter.document.pages]):
            job.keep_rewriter(rewriter)
    for batch in batches_of([part for part in job.parts if part.is_tagged]):
        with job.window([number for part in batch for number in part.pages], tags=True) as rewriter:
            _mend(job, rewriter, [[rewriter.document.pages[each - 1] for each in part.pages] for part in batch])


def _mend(job: PdfRepair, rewriter: Rewriter, parts: list[list[Page]]) -> bool:
    """Whether it has rewritten a page."""
    document, writer = rewriter.document, TagWriter(rewriter, job.tree)
    materials = ({page: Material(page.runs, page.graphics, _links(page)) for page in pages} for pages in parts)
    fresh: list[Region] = []

    def changed(summary: str, region: Region) -> None:
        assert region.area is not None
        job.journal.changed(RULE, "inferred", summary, Location(page_number=region.area.page.number))

    regions = [region for material in materials for region in analyse(document, material).regions]
    headings = shortcomings.missing_headings(document, regions)
    for region in regions:
        if region.role == "Table" and region.area:
            share = shortcomings.broken_share(document, region)
            if share >= _BROKEN and shortcomings.is_plainly_data(region):
                fresh.append(region)
                changed("Tagged a table anew, whose tags did not give its rows and cells.", region)
                continue
            if share >= _DOUBTFUL and shortcomings.is_plainly_data(region):
                reason = "The author's tags give this table other rows or cells than the page seems to show."
                raise_doubts(
                    job, [Doubt("author-table", region.area.page.number, region.area.box, reason, like="table")]
                )
            elif job.journal.wants("pdf.table-headers") and (headers := shortcomings.missing_headers(document, region)):
                for element, scope in headers.items():
                    job.tree.tag_of(element).rename("TH")
                    job.tree.tag_of(element).set_attribute("Table", "/Scope", Name(f"/{scope}"))
                raise_doubts(job, doubts_of([region]))
                summary, place = (
                    "Marked the header cells of a table that had none.",
                    Location(page_number=region.area.page.number),
                )
                job.journal.changed("pdf.table-headers", "inferred", summary, place)
        if lost := shortcomings.lost_part(document, region):
            fresh.append(lost)
            changed("Tagged text that screen readers skipped.", lost)
        elif plain := headings.get(region):
            _make_heading(writer, job.tree.tag_of(plain), region.role)
            changed("Tagged a heading that was tagged as a paragraph.", region)
    for runs in shortcomings.out_of_order(document, [region for region in regions if region not in fresh]):
        reason = "The author's tags read this in another order than the page suggests."
        raise_doubts(job, [Doubt("order", runs[0].page.number, union(run.box for run in runs), reason, like="all")])
    if fresh:
        _replace(writer, document, fresh)
        raise_doubts(job, doubts_of(fresh))
        job.pages_changed()
    else:
        writer.write()
    return bool(fresh)


def _links(page: Page) -> list[Annotation]:
    return [each for each in page.annotations if each.shown and each.subtype in ("Link", "Widget")]


def _make_heading(writer: TagWriter, tag: Tag, role: str) -> None:
    if tag.name != "LBody":
        tag.rename(role)
        return
    kids = writer.kids_of(tag)
    own = list(takewhile(lambda kid: not isinstance(kid, Tag) or kid.name in ("Span", "Link"), kids))
    heading = writer.tags.new(role)
    writer.kids_of(heading).extend(own)
    kids[: len(own)] = [heading]


def _replace(writer: TagWriter, document: Document, regions: list[Region]) -> None:
    taken: dict[Page, list[Run]] = defaultdict(list)
    for region in regions:
        _keep_text_only(region)
        keep_descriptions(region)
        for run in shortcomings.runs_in(region):
            taken[run.page].append(run)
    kept = {page: _rest(page, runs) for page, runs in taken.items()}
    emptied = {run.mark.piece.element for runs in taken.values() for run in runs if run.mark.piece}
    for page, items in kept.items():
        mark_again(writer, page, items, set())
    for link in (kid for region in regions for kid in region.walk() if isinstance(kid, Annotation) and kid.element):
        assert link.element is not None
        kids = writer.kids_of(writer.tags.tag_of(link.element))
        kids[:] = [kid for kid in kids if not (isinstance(kid, Target) and kid.reference == link.node.reference)]
        emptied.add(link.element)
    places = Places(writer, document, kept)
    for region in regions:
        places.insert(region)
    writer.write()
    for element in emptied:
        _prune(writer.tags.tag_of(element))


def _keep_text_only(region: Region) -> None:
    """Pictures and fields keep the tags, and so the alt text, that the author gave them."""
    for each in [kid for kid in region.walk() if isinstance(kid, Region)]:
        each.kids = [kid for kid in each.kids if not (isinstance(kid, Region) and kid.role in ("Figure", "Form"))]


def _rest(page: Page, taken: list[Run]) -> list[Item]:
    """The analysis cuts runs into parts, so these are known by their places."""
    lines: dict[int, list[Run]] = defaultdict(list)
    for run in taken:
        lines[round(run.baseline)].append(run)
    rest: list[Item] = []
    for whole in page.runs:
        own = [run for run in lines.get(round(whole.baseline), ()) if run.mark is whole.mark]
        if not own:
            rest.append(whole)
            continue
        left, top, right, bottom = union(run.box for run in own)
        parts = [part for half in cut_at_position(whole, left) for part in cut_at_position(half, right)]
        reach = (left, top - _LONG_ROW * whole.size, right + whole.size, bottom + _LONG_ROW * whole.size)
        rest += [
            part
            for part in parts
            if not holds_centre(reach if part.text.isspace() else (left, top, right, bottom), part.box)
        ]
    return [*rest, *page.graphics]


def _prune(tag: Tag) -> None:
    """A cell goes only with its whole row, which would otherwise be too short."""
    outer: Tag | None = tag
    while outer and outer.parent and all(isinstance(kid, Tag) for kid in outer.descendants()):
        inner, outer = outer, outer.parent
        if inner.name not in ("TD", "TH"):
            outer.remove(inner)
