"""The bullets and numbers that lines start with."""

import re

from preflight.engines.pdf.cutting import cut_at_character
from preflight.engines.pdf.layout.analysis.parts import Segment
from preflight.engines.pdf.layout.analysis.segments import ink_of
from preflight.engines.pdf.layout.markers import DRAWN_BULLET, Marker, drawn_bullet, marker_of
from preflight.engines.pdf.model import Document, Graphic, Run

NUMERIC = re.compile(r"[^\w]*\d[\d\W]*(?:[a-zA-Z]{1,2}\b[\d\W]*){0,2}|[-–—.…*]{1,4}")
SECTION_NUMBER = re.compile(r"(?:[A-Z]|\d{1,2})(?:\.\d{1,2}){1,6}\.?(?= |$)")
_CLAUSE = re.compile(r"(\d{1,3}) ?[a-z]? ?§(?= |$)|§ ?(\d{1,3})[a-z]?\.?(?= [^\d]|$)")
_INITIALS = re.compile(r"[A-Z]\. ?[A-Z]\.")
_SYMBOL_FONT = re.compile(r"wingdings|webdings|dingbats|symbol", re.I)
_MORE_BULLETS = "§Øü¨»›>+□◦○o"


def is_label(text: str) -> bool:
    marker = marker_in(text)
    return bool(marker and marker.text == text) or (len(text) == 1 and text in _MORE_BULLETS)


def marker_in(text: str) -> Marker | None:
    """As `marker_of`, and section numbers such as "2.1.3", each of which counts within its parent."""
    if number := SECTION_NUMBER.match(text):
        parent, _, last = number[0].rstrip(".").rpartition(".")
        return Marker(number[0], {parent + ".": int(last)})
    if clause := _CLAUSE.match(text):
        return Marker(clause[0], {"§": int(clause[1] or clause[2])})
    if _INITIALS.match(text):
        return None
    return marker_of(text) or (Marker(text[0], {}) if text[0] in "⦁◘" else None)


def find_marker(document: Document, line: Segment, small_images: list[Graphic]) -> None:
    first, marker = line.runs[0], marker_in(line.text)
    sign = first.text.strip()
    if not marker and len(sign) == 1 and len(line.runs) > 1 and first.font is not line.main.font:
        apart = line.runs[1].left - ink_of(first)[1] > 0.2 * line.size or line.text[1] == " "
        if apart and (
            sign in _MORE_BULLETS or _SYMBOL_FONT.search(first.font.name) or (line.tabbed and not sign.isalnum())
        ):
            marker = Marker(sign, {})
    if marker and marker.text != line.text:
        _, rest = split_label(line.content, len(marker.text))
        line.marker = marker
        line.text_left = next((ink_of(run)[0] for run in rest if run.text.strip()), line.left)
    elif not marker and line.main.upright:
        dot = drawn_bullet(document, line) or next((image for image in small_images if _leads(image, line)), None)
        if dot:
            line.marker, line.left = DRAWN_BULLET, dot.box[0]


def _leads(image: Graphic, line: Segment) -> bool:
    _, top, right, bottom = image.box
    return line.top < (top + bottom) / 2 < line.bottom and bottom - top < 1.2 * line.size > (line.left - right) / 2 > 0


def split_label(runs: list[Run], length: int) -> tuple[list[Run], list[Run]]:
    """After so many characters that are not blank, and the spaces that follow them."""
    for index, run in enumerate(runs):
        for offset, character in enumerate(run.text):
            if not character.isspace():
                if not length:
                    parts = cut_at_character(run, offset) if offset else []
                    if offset and len(parts) == 1:
                        return [], runs
                    return [*runs[:index], *parts[:1]], [*(parts[1:] or [run]), *runs[index + 1 :]]
                length -= 1
    return [], runs
