"""The steps of the analysis, in their order."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import holds_centre, shared_height, union
from preflight.engines.pdf.layout.analysis.breaks import find_breaks
from preflight.engines.pdf.layout.analysis.drawn import Drawn, sort_graphics
from preflight.engines.pdf.layout.analysis.flow import flow_of
from preflight.engines.pdf.layout.analysis.forms.placing import add_fields
from preflight.engines.pdf.layout.analysis.forms.ticks import Tick, spell_symbols, ticks_of
from preflight.engines.pdf.layout.analysis.furniture import take_furniture, take_line_numbers
from preflight.engines.pdf.layout.analysis.headings import bookmark_levels, set_levels
from preflight.engines.pdf.layout.analysis.inline import add_languages, add_links
from preflight.engines.pdf.layout.analysis.joining import join_segments
from preflight.engines.pdf.layout.analysis.kinds import find_kinds
from preflight.engines.pdf.layout.analysis.labels import find_marker
from preflight.engines.pdf.layout.analysis.learned.deciding import Deciding, decided
from preflight.engines.pdf.layout.analysis.learned.surroundings import Surroundings
from preflight.engines.pdf.layout.analysis.maths.accents import join_accents
from preflight.engines.pdf.layout.analysis.maths.displays import displays_of
from preflight.engines.pdf.layout.analysis.maths.scripts import mark_scripts
from preflight.engines.pdf.layout.analysis.ordering import order_pages, with_pictures
from preflight.engines.pdf.layout.analysis.paragraphs import around_pictures, paragraphs_of, rejoined, stacks_of
from preflight.engines.pdf.layout.analysis.parts import (
    Area,
    Look,
    Paragraph,
    Picture,
    Region,
    Segment,
    Sheet,
    Stack,
    TableCell,
)
from preflight.engines.pdf.layout.analysis.pictures import MIN_SIDE, pictures_of, running_graphics
from preflight.engines.pdf.layout.analysis.regions import regions_of
from preflight.engines.pdf.layout.analysis.roles import find_roles
from preflight.engines.pdf.layout.analysis.segments import joined, rows_of, segments_of
from preflight.engines.pdf.layout.analysis.shadows import readable_runs
from preflight.engines.pdf.layout.analysis.tables.building import build_tables, lift_caption
from preflight.engines.pdf.layout.analysis.tables.finding import find_tabular
from preflight.engines.pdf.layout.analysis.tables.ruled import lattices_of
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


def analyse(document: Document, material: dict[Page, Material]) -> Analysis:
    return decided(steps_of(document, material))


def steps_of(document: Document, material: dict[Page, Material]) -> Deciding[Analysis]:
    ticks = {page: [] if each.tagged else ticks_of(page, each.runs, each.graphics) for page, each in material.items()}
    material = {page: _text_material(document, page, each, ticks[page]) for page, each in material.items()}
    sheets = [_sheet(page, each) for page, each in material.items()]
    furniture = [number for sheet in sheets for number in take_line_numbers(sheet)]
    body = _usual_look(segment for sheet in sheets for segment in sheet.segments)
    yield from join_segments(sheets, body)
    for sheet in sheets:
        _note_marks(document, sheet)
        sheet.lattices = lattices_of(sheet.page, sheet.segments, sheet.drawn)
    around = Surroundings(sheets, body)
    yield from find_tabular(sheets, around)
    furniture += yield from take_furniture(sheets, around)
    ornaments = running_graphics({sheet.page: sheet.drawn for sheet in sheets})
    for sheet in sheets:
        _take_pictures(sheet, ornaments, material[sheet.page])
    yield from build_tables(sheets, around)
    pages, widgets = yield from _paragraphs(sheets, around)
    for areas in pages.values():
        find_kinds(areas, body)
    cells = [cell.areas for sheet in sheets for table in sheet.tables for cell in table.cells if _has_markers(cell)]
    bookmarks = bookmark_levels(document)
    yield from find_roles([[area for areas in pages.values() for area in areas], *cells], set(bookmarks), around)
    set_levels(pages, bookmarks)
    regions = regions_of(flow_of(pages))
    add_languages(regions, document.language)
    add_links(regions, [a for each in material.values() for a in each.annotations if a.subtype == "Link"])
    regions = add_fields(regions, widgets, [tick for own in ticks.values() for tick in own])
    for region in regions:
        spell_symbols(region)
        join_accents(region)
        mark_scripts(region)
    return Analysis(regions, furniture)


def _text_material(document: Document, page: Page, material: Material, ticks: list[Tick]) -> Material:
    """Without its formulas and tick boxes, so that their parts make no tables, paragraphs or figures."""
    formulas = displays_of(document, page, material.runs, material.graphics)
    taken = {item for each in formulas for item in (*each.runs, *each.graphics, *each.number)}
    taken.update(item for tick in ticks for item in tick.content)
    runs, graphics = [r for r in material.runs if r not in taken], [g for g in material.graphics if g not in taken]
    return replace(material, runs=runs, graphics=graphics, pictures=[*material.pictures, *formulas])


def _sheet(page: Page, material: Material) -> Sheet:
    segments, typed_rules = segments_of(readable_runs(material.runs))
    drawn = sort_graphics(material.graphics, material.rules + typed_rules)
    return Sheet(page, segments, drawn, [each for each in material.annotations if each.subtype == "Widget"])


def _usual_look(segments: Iterable[Segment]) -> Look:
    amounts: Counter[Look] = Counter()
    for segment in segments:
        amounts[segment.look] += len(segment.text)
    return max(amounts, key=amounts.__getitem__, default=Look(10, False, False, "", ()))


def _note_marks(document: Document, sheet: Sheet) -> None:
    dots = [image for image in sheet.drawn.images if image.box[2] - image.box[0] < MIN_SIDE][:200]
    for line in sheet.segments:
        find_marker(document, line, dots)
        line.underlined = _is_underlined(line, sheet.drawn)


def _is_underlined(line: Segment, drawn: Drawn) -> bool:
    start, end = (bisect_left(drawn.level, (y,)) for y in (line.baseline, line.baseline + 0.3 * line.size))
    return any(
        (
            abs(rule.end - line.right) < line.size
            or (line.tabbed and line.text_left + 3 * line.size < rule.end < line.right)
        )
        and line.left - line.size < rule.start < line.text_left + line.size
        for rule in drawn.level[start:end]
    )


def _take_pictures(sheet: Sheet, ornaments: set[Graphic], material: Material) -> None:
    cells = [each for each in sheet.segments if each.tabular > 0.5]
    tables = [table for table in sheet.lattices if any(holds_centre(table.box, each.box) for each in cells)]
    # The scale of a chart beside a table is often taken for one more column.
    cells = [each for each in cells if each.tabular > 0.95]
    prose = [each for each in sheet.segments if each.tabular <= 0.95]
    pictures, prose = pictures_of(sheet.page, sheet.drawn, prose, cells, tables, ornaments, material.tagged)
    cells += [each for each in prose if each.tabular > 0.5]
    wide = [each.box for each in pictures if each.box[2] - each.box[0] > 50][:20]
    sheet.segments, sheet.pictures = (
        around_pictures([e for e in prose if e.tabular <= 0.5], wide) + cells,
        pictures + material.pictures,
    )


def _has_markers(cell: TableCell) -> bool:
    return any(isinstance(area, Paragraph) and area.marker for area in cell.areas)


def _paragraphs(sheets: list[Sheet], around: Surroundings) -> Deciding[tuple[dict[Page, list[Area]], list[Annotation]]]:
    """The areas of each page in reading order, and the fields that are in no cell."""
    stacks: dict[Sheet | TableCell, list[tuple[Stack, Box, bool]]] = {}
    for sheet in sheets:
        for table in sheet.tables:
            sheet.segments += lift_caption(table)
            for cell in table.cells:
                lines = [joined(*row) for row in rows_of(cell.segments)] if len(cell.segments) > 1 else cell.segments
                room = (cell.box[0], cell.box[1], cell.box[2] - 4, cell.box[3])
                stacks[cell] = [(lines, room, True)] if lines else []
        own = stacks_of(rejoined(sheet.segments, [each.box for each in sheet.widgets]))
        boxes = [union(line.box for line in stack) for stack in own]
        obstacles = boxes + [area.box for area in (*sheet.tables, *sheet.pictures)]
        margin = min((box[0] for box in obstacles), default=0)
        edge = max([sheet.page.width - max(margin, 36), *(box[2] for box in boxes)])
        stacks[sheet] = [
            (stack, _room(box, obstacles[:400], edge), False) for stack, box in zip(own, boxes, strict=True)
        ]
    goes_on = yield from find_breaks([each for own in stacks.values() for each in own], around)

    def paragraphs(holder: Sheet | TableCell) -> list[Area]:
        return [each for stack, room, _ in stacks[holder] for each in paragraphs_of(stack, goes_on, room)]

    for sheet in sheets:
        for cell in (cell for table in sheet.tables for cell in table.cells):
            _fill_cell(sheet, cell, paragraphs(cell))
    ordered = yield from order_pages([[*each.tables, *each.pictures, *paragraphs(each)] for each in sheets], around)
    pages = {}
    for sheet, areas in zip(sheets, ordered, strict=True):
        running = [
            Paragraph(sheet.page, union(each.box for each in stack), stack[0].order, stack, "running")
            for stack in stacks_of(sheet.running)
        ]
        running.sort(key=lambda each: (round(each.box[1] / 4), each.box[0]))
        high = [each for each in running if each.box[3] < sheet.page.height / 2]
        pages[sheet.page] = [*high, *areas, *(each for each in running if each not in high)]
    return pages, [widget for sheet in sheets for widget in sheet.widgets]


def _fill_cell(sheet: Sheet, cell: TableCell, paragraphs: list[Area]) -> None:
    """Gives it its paragraphs, and the sheet's figures and fields that lie in it."""
    if inside := [each for each in sheet.pictures if holds_centre(cell.box, each.box)]:
        sheet.pictures = [each for each in sheet.pictures if each not in inside]
    cell.areas = with_pictures(paragraphs, inside)
    if held := [each for each in sheet.widgets if not cell.segments and holds_centre(cell.box, each.box)]:
        cell.widgets, sheet.widgets = held, [each for each in sheet.widgets if each not in held]


def _room(box: Box, obstacles: list[Box], edge: float) -> Box:
    """Up to whatever stands to its right."""
    beside = [other[0] - 12 for other in obstacles if other[0] > box[2] and shared_height(box, other) > 0]
    return (box[0], box[1], min([edge, *beside]), box[3])
