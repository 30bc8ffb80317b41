"""The steps of the analysis, in their order."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import holds_centre, shared_height, union
from preflight.engines.pdf.layout.analysis.aligned import aligned_tables
from preflight.engines.pdf.layout.analysis.breaks import Spacing
from preflight.engines.pdf.layout.analysis.drawn import Drawn, sort_graphics
from preflight.engines.pdf.layout.analysis.flow import flow_of
from preflight.engines.pdf.layout.analysis.furniture import running_segments
from preflight.engines.pdf.layout.analysis.headers import find_headers
from preflight.engines.pdf.layout.analysis.headings import bookmark_levels, find_headings
from preflight.engines.pdf.layout.analysis.inline import add_fields, add_languages, add_links
from preflight.engines.pdf.layout.analysis.kinds import find_kinds
from preflight.engines.pdf.layout.analysis.labels import find_marker, with_bullets_joined
from preflight.engines.pdf.layout.analysis.ordering import in_reading_order
from preflight.engines.pdf.layout.analysis.paragraphs import (
    around_pictures,
    lines_of,
    paragraphs_of,
    stacks_of,
)
from preflight.engines.pdf.layout.analysis.parts import Area, Look, Picture, Region, Segment, Stack, Table, TableCell
from preflight.engines.pdf.layout.analysis.pictures import MIN_SIDE, pictures_of, running_graphics
from preflight.engines.pdf.layout.analysis.regions import regions_of
from preflight.engines.pdf.layout.analysis.ruled import ruled_tables, shade_cells
from preflight.engines.pdf.layout.analysis.segments import segments_of
from preflight.engines.pdf.layout.analysis.unseen import readable_runs
from preflight.engines.pdf.model import Annotation, Document, Graphic, Page, Run


@dataclass(slots=True)
class Material:
    """What of one page is to be analysed."""

    runs: list[Run]
    graphics: list[Graphic]
    annotations: list[Annotation] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)  # known already, with their content
    tagged: list[Run | Graphic] = field(default_factory=list)  # the rest of the page, which keeps its tags
    rules: list[Box] = field(default_factory=list)  # that a scan shows


@dataclass(slots=True)
class Analysis:
    """Whatever is in neither list is decoration."""

    regions: list[Region]
    furniture: list[Segment]


@dataclass(slots=True)
class _Sheet:
    """A page, once its tables and figures are known."""

    tables: list[Table]
    pictures: list[Picture]
    stacks: list[Stack]
    cell_stacks: dict[TableCell, list[Stack]]


def analyse(document: Document, material: dict[Page, Material]) -> Analysis:
    segments = {page: segments_of(readable_runs(page, each.runs)) for page, each in material.items()}
    drawn = {page: sort_graphics(each.graphics, each.rules) for page, each in material.items()}
    furniture = running_segments(segments, _usual_look(s for found in segments.values() for s in found).size)
    ornaments = running_graphics(drawn)
    sheets = {
        page: _sheet(
            document, page, material[page], [s for s in segments[page] if s not in furniture], drawn[page], ornaments
        )
        for page in material
    }
    spacing = Spacing(stack for sheet in sheets.values() for stack in sheet.stacks)
    cell_spacing = Spacing(s for sheet in sheets.values() for stacks in sheet.cell_stacks.values() for s in stacks)
    body = _usual_look(line for sheet in sheets.values() for stack in sheet.stacks for line in stack)
    pages, widgets = {}, []
    for page, sheet in sheets.items():
        sheet.pictures += material[page].pictures
        widgets += _fill_cells(sheet, cell_spacing, [a for a in material[page].annotations if a.subtype == "Widget"])
        pages[page] = _areas(page, sheet, spacing)
        find_kinds(pages[page], body)
    if pages:
        find_headings(pages, body, bookmark_levels(document))
    flow = flow_of(pages)
    for area in flow:
        if isinstance(area, Table):
            find_headers(area)
    regions = regions_of(flow)
    add_languages(regions, document.language)
    add_links(regions, [a for each in material.values() for a in each.annotations if a.subtype == "Link"])
    add_fields(regions, widgets)
    return Analysis(regions, [segment for found in segments.values() for segment in found if segment in furniture])


def _usual_look(segments: Iterable[Segment]) -> Look:
    amounts: Counter[Look] = Counter()
    for segment in segments:
        amounts[segment.look] += len(segment.text)
    return max(amounts, key=amounts.__getitem__, default=Look(10, False, False, "", ()))


def _sheet(
    document: Document, page: Page, material: Material, segments: list[Segment], drawn: Drawn, ornaments: set[Graphic]
) -> _Sheet:
    tables, segments = ruled_tables(page, segments, drawn)
    pictures, segments = pictures_of(page, drawn, segments, tables, ornaments, material.tagged)
    segments = around_pictures(segments, [each.box for each in pictures if each.box[2] - each.box[0] > 50][:20])
    unruled, segments = aligned_tables(page, with_bullets_joined(segments), drawn)
    tables += unruled
    dots = [image for image in drawn.images if image.box[2] - image.box[0] < MIN_SIDE][:200]

    def stacks(held: list[Segment], in_cell: bool) -> list[Stack]:
        lines = lines_of(held, in_cell=in_cell) if len(held) > 1 else held
        for line in lines:
            find_marker(document, line, dots)
            line.underlined = _is_underlined(line, drawn)
        return stacks_of(lines) if len(lines) > 1 else [lines] if lines else []

    for table in tables:
        shade_cells(table, drawn.panels)
    cell_stacks = {cell: stacks(cell.segments, True) for table in tables for cell in table.cells}
    return _Sheet(tables, pictures, stacks(segments, False), cell_stacks)


def _is_underlined(line: Segment, drawn: Drawn) -> bool:
    start, end = (bisect_left(drawn.level, (y,)) for y in (line.baseline, line.baseline + 0.3 * line.size))
    return any(
        abs(rule.end - line.right) < line.size and line.left - line.size < rule.start < line.text_left + line.size
        for rule in drawn.level[start:end]
    )


def _fill_cells(sheet: _Sheet, spacing: Spacing, widgets: list[Annotation]) -> list[Annotation]:
    """Gives each cell its paragraphs, figures and fields. Returns the fields that are in no cell."""
    for table in sheet.tables:
        for cell in table.cells:
            room = (cell.box[0], cell.box[1], cell.box[2] - 4, cell.box[3])
            areas: list[Area] = [p for stack in sheet.cell_stacks[cell] for p in paragraphs_of(stack, spacing, room)]
            if inside := [each for each in sheet.pictures if table.ruled and holds_centre(cell.box, each.box)]:
                sheet.pictures = [each for each in sheet.pictures if each not in inside]
            cell.areas = in_reading_order([*areas, *inside]) if len(areas) > 1 or inside else areas
            if held := [each for each in widgets if not cell.segments and holds_centre(cell.box, each.box)]:
                cell.widgets, widgets = held, [each for each in widgets if each not in held]
    return widgets


def _areas(page: Page, sheet: _Sheet, spacing: Spacing) -> list[Area]:
    boxes = [union(line.box for line in stack) for stack in sheet.stacks]
    obstacles = boxes + [area.box for area in (*sheet.tables, *sheet.pictures)]
    margin = min((box[0] for box in obstacles), default=0)
    edge = max([page.width - max(margin, 36), *(box[2] for box in boxes)])
    areas: list[Area] = [*sheet.tables, *sheet.pictures]
    for stack, box in zip(sheet.stacks, boxes, strict=True):
        areas += paragraphs_of(stack, spacing, _room(box, obstacles[:400], edge))
    return in_reading_order(areas)


def _room(box: Box, obstacles: list[Box], edge: float) -> Box:
    """Up to whatever stands to its right."""
    beside = [other[0] - 12 for other in obstacles if other[0] > box[2] and shared_height(box, other) > 0]
    return (box[0], box[1], min([edge, *beside]), box[3])
