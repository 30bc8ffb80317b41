"""Joins the pages into one flow, in which paragraphs and tables go on over columns and pages."""

from preflight.engines.pdf.geometry import shared_width
from preflight.engines.pdf.layout.analysis.breaks import runs_on
from preflight.engines.pdf.layout.analysis.kinds import is_raised, note_label
from preflight.engines.pdf.layout.analysis.parts import ASIDES, Area, Formula, Paragraph, Table
from preflight.engines.pdf.layout.analysis.tables.continuing import append_rows, continues, is_page_head
from preflight.engines.pdf.layout.lines import ends_sentence
from preflight.engines.pdf.model import Page

_MAX_FLOATS = 12  # figures, notes and boxes that may stand between two parts of a paragraph


def flow_of(pages: dict[Page, list[Area]]) -> list[Area]:
    """Captions are left to their figures and tables. Repeated header rows are dropped, and so become artifacts."""
    flow: list[Area] = []
    table: tuple[Table, Table] | None = None  # the whole, and its last part
    for page, areas in pages.items():
        own = [area for area in areas if not (isinstance(area, Paragraph) and area.kind == "caption")]
        if table and table[1].page.number == page.number - 1 and (head := _head_above_rest(table[1], own)):
            # It is read after the whole table, where it heads nothing.
            head.kind = "text"
            flow.append(head)
            own.remove(head)
        for area in _with_notes_in_place(own):
            if isinstance(area, Table):
                if table and table[1].page.number == page.number - 1 and continues(table[1], area):
                    append_rows(table[0], area)
                    flow += [area.caption] if area.caption else []
                    table = table[0], area
                    continue
                table = area, area
            elif not (isinstance(area, Paragraph) and area.kind in ASIDES):
                table = None
            if isinstance(area, Paragraph) and (start := _start_of(area, flow)):
                start.rest.append(area)
            else:
                flow.append(area)
    return flow


def _head_above_rest(table: Table, areas: list[Area]) -> Paragraph | None:
    """The one line that stands on a page before the rest of the table."""
    match areas:
        case [Paragraph() as head, Table() as rest, *_] if is_page_head(head) and continues(table, rest):
            return head
    return None


def _with_notes_in_place(areas: list[Area]) -> list[Area]:
    """A footnote is read after the paragraph that refers to it."""
    notes = [area for area in areas if isinstance(area, Paragraph) and area.kind == "note"]
    waiting = {note_label(note): note for note in notes}
    placed: list[Area] = []
    for area in areas:
        if area not in notes:
            placed.append(area)
            for line in area.lines if waiting and isinstance(area, Paragraph) else ():
                marks = [run.text.strip() for run in line.runs if is_raised(run, line)]
                placed += [waiting.pop(mark) for mark in marks if mark in waiting]
    return placed + [note for note in notes if note not in placed]


def _start_of(paragraph: Paragraph, flow: list[Area]) -> Paragraph | None:
    """The unfinished paragraph that this one goes on with."""
    first = paragraph.lines[0]
    if paragraph.kind != "text" or paragraph.marker:
        return None
    for passed, start in enumerate(flow[: -_MAX_FLOATS - 1 : -1]):
        if isinstance(start, Formula):
            return None
        if not isinstance(start, Paragraph) or start.kind in ASIDES:
            continue
        last = (start.rest or [start])[-1]
        end = last.lines[-1]
        if abs(end.look.size - first.look.size) > 0.4 or start.kind not in ("text", "item"):
            if first.text[0].islower():
                continue
            return None
        below = last.page is paragraph.page and first.top > end.top and shared_width(end.box, first.box) > 0
        if paragraph.page.number - last.page.number > 1 or (below and not passed):
            return None
        if runs_on(end, first) and (last.full or len(last.lines) > 1):
            return start
        indented = len(paragraph.lines) > 1 and first.left > paragraph.lines[1].left + 0.5 * first.size
        unfinished = last.full and not ends_sentence(end.text) and end.look == first.look and len(end.text) > 30
        return start if unfinished and not indented and not below else None
    return None
