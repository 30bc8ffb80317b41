"""Tells captions, footnotes, entries of contents and code from running text."""

import re

from preflight.engines.pdf.geometry import shared_width
from preflight.engines.pdf.layout.analysis.parts import Area, Formula, Look, Paragraph, Picture, Segment, Table
from preflight.engines.pdf.layout.lines import CAPTION
from preflight.engines.pdf.model import Run

_PAGE_REFERENCE = re.compile(r"(?:\d{1,4}|\b[ivxl]{1,6})$")
_NOTE_LABEL = re.compile(r"\d{1,3}(?=\s|[A-Z“\"])|[*†‡§¶]{1,3}")


def find_kinds(areas: list[Area], body: Look) -> None:
    paragraphs = [area for area in areas if isinstance(area, Paragraph)]
    entries = [each for each in paragraphs if each.kind == "text" and _is_entry(each)]
    for entry in entries if len(entries) > 2 or all(each.lines[-1].leader for each in entries) else ():
        entry.kind = "contents"
    for paragraph in paragraphs:
        if paragraph.kind != "text":
            continue
        if (
            paragraph.look.font != body.font
            and not paragraph.marker
            and all(line.main.font.fixed_pitch for line in paragraph.lines)
        ):
            paragraph.kind = "code"
        elif CAPTION.match(paragraph.text):
            _attach_caption(paragraph, areas)
    for paragraph in paragraphs:
        if paragraph.kind == "text" and _is_note(paragraph, paragraphs, body):
            paragraph.kind = "note"


def _is_entry(paragraph: Paragraph) -> bool:
    last = paragraph.lines[-1]
    if (
        not _PAGE_REFERENCE.search(last.text[-7:])
        or len(paragraph.lines) > 3
        or not any(map(str.isalpha, paragraph.text))
    ):
        return False
    set_off = len(last.runs) > 1 and last.runs[-1].left - last.runs[-2].right > 2 * last.size
    return last.leader or (set_off and last.runs[-1].text.strip().isdecimal())


def _attach_caption(paragraph: Paragraph, areas: list[Area]) -> None:
    def distance(area: Area) -> float:
        return max(area.box[1] - paragraph.box[3], paragraph.box[1] - area.box[3])

    kind = Table if paragraph.text[:3].lower() == "tab" else Picture
    free = [
        area
        for area in areas
        if isinstance(area, Table | Picture) and not isinstance(area, Formula) and not area.caption
    ]
    near = [a for a in free if shared_width(a.box, paragraph.box) > 0 and distance(a) < 3.5 * paragraph.look.size]
    # "Table 2 shows" starts a sentence.
    if near and not re.match(r"\S+ ?[\d.-]+ [a-z]", paragraph.text):
        min(near, key=lambda area: (not isinstance(area, kind), distance(area))).caption = paragraph
        paragraph.kind = "caption"


def is_raised(run: Run, line: Segment) -> bool:
    return run.size < 0.85 * line.size and run.baseline < line.baseline - 0.1 * line.size


def note_label(paragraph: Paragraph) -> str:
    line = paragraph.lines[0]
    first = line.runs[0]
    if is_raised(first, line) and len(first.text) < 5:
        return first.text.strip()
    return label[0] if (label := _NOTE_LABEL.match(line.text)) else ""


def _is_note(paragraph: Paragraph, paragraphs: list[Paragraph], body: Look) -> bool:
    size = paragraph.look.size
    if size > body.size or paragraph.box[3] < 0.55 * paragraph.page.height or len(paragraph.text) < 8:
        return False
    if not (label := note_label(paragraph)) or (
        size > 0.93 * body.size and paragraph.lines[0].runs[0].size > 0.85 * size
    ):
        return False
    below = [
        each for each in paragraphs if each.box[1] > paragraph.box[3] and shared_width(each.box, paragraph.box) > 0
    ]
    return all(each.look.size <= size + 0.5 or len(each.text) < 30 for each in below) and len(label) < 4
