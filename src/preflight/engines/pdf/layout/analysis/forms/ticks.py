"""Tick boxes that are only drawn on the page, and whether they are ticked."""

import re
from dataclasses import dataclass
from functools import lru_cache

from preflight.engines.contract import Box
from preflight.engines.pdf.cutting import cut_at_character
from preflight.engines.pdf.fonts.font import UNNAMED
from preflight.engines.pdf.geometry import area, grown, holds_centre, intersection, shared_height
from preflight.engines.pdf.layout.analysis.drawn import WHITE, tone
from preflight.engines.pdf.layout.analysis.parts import Kid, Region
from preflight.engines.pdf.model import Graphic, Page, Run

EMPTY, TICKED = "☐", "☒"
_LEAST, _MOST = 5.5, 18  # points
_MAX_GRAPHICS, _MAX_BOXES = 5000, 400
# By font, what its codes show. Writers map these to the codes themselves, or to the same from U+F000 on.
_SYMBOL_FONTS = tuple(
    (re.compile(name, re.I), dict(zip(codes, shown, strict=True)))
    for name, codes, shown in (
        ("wingdings.?2", "£*RQSTPO", "☐☐☑☒☒☒✓✗"),
        ("wingdings(?!.?3)", "¨opqrþýxüû", "☐☐☐☐☐☑☒☒✓✗"),
        ("dingbats", "opqr345678", "☐☐☐☐✓✓✗✗✗✗"),
    )
)
_MARKS, _BOXES = frozenset("xX×✓✔✕✖✗✘√"), frozenset("☐□❏❐❑❒◻⬜")
_CURVE = re.compile(rb"[cvy]")


@dataclass(slots=True, eq=False)
class Tick:
    page: Page
    box: Box
    content: list[Run | Graphic]
    is_ticked: bool
    is_clear: bool  # False where what is in the box may be no tick

    def region(self) -> Region:
        return Region("Span", [*self.content], actual_text=f" {TICKED if self.is_ticked else EMPTY} ")


@lru_cache(maxsize=1024)
def symbols_of(font: str) -> dict[str, str] | None:
    return next((codes for name, codes in _SYMBOL_FONTS if name.search(font)), None)


def _shown_by(run: Run) -> str:
    """Its text, with the characters that a symbol font's boxes and ticks stand for."""
    codes = symbols_of(run.font.name)
    if codes is None or run.mark.replaced:
        return run.text
    text = run.text
    if UNNAMED in text and run.shown:
        own = [code.decode("latin-1") for shown in run.shown for code in [b" "] * shown.after_gap + shown.codes()]
        return "".join(codes.get(code, each) for code, each in zip(own, text, strict=False))
    return "".join(
        codes.get(chr(ord(each) & 0xFF if "\uf000" <= each <= "\uf0ff" else ord(each)), each) for each in text
    )


def _is_frame(graphic: Graphic) -> bool:
    left, top, right, bottom = graphic.box
    if not (_LEAST < right - left < _MOST and _LEAST < bottom - top < _MOST) or graphic.mark.hidden:
        return False
    if abs((right - left) - (bottom - top)) > 0.25 * (right - left) or _CURVE.search(graphic.shape.path):
        return False
    points = graphic.shape.points
    rectangles = graphic.shape.path.count(b"re")
    if graphic.kind == "fill":
        return rectangles == 2  # a ring
    corners = {(round(x, 1), round(y, 1)) for x, y in points}
    is_square = len(corners) == 4 and len({x for x, _ in corners}) == len({y for _, y in corners}) == 2
    return graphic.kind == "stroke" and (rectangles == 1 or (is_square and not _has_slant(graphic)))


def _has_slant(graphic: Graphic) -> bool:
    if graphic.kind == "image" or graphic.shape.fills_box or b"re" in graphic.shape.path:
        return False
    for outline in graphic.shape.path.split(b"l")[:-1] if graphic.kind == "stroke" else ():
        steps = re.findall(rb"-?[\d.]+", outline)
        if b"m" in outline and len(steps) >= 4 and steps[-4] != steps[-2] and steps[-3] != steps[-1]:
            return True
    points = graphic.shape.points
    return len({round(x) for x, _ in points}) > 2 or bool(_CURVE.search(graphic.shape.path))


def ticks_of(page: Page, runs: list[Run], graphics: list[Graphic]) -> list[Tick]:
    """A square is a tick box where words stand beside it, and no field or link lies over it."""
    frames: list[Run | Graphic] = [*filter(_is_frame, graphics if len(graphics) < _MAX_GRAPHICS else ())]
    frames += [run for run in runs if len(run.text) < 3 and not run.unseen and _shown_by(run).strip() in _BOXES]
    ticks: list[Tick] = []
    for frame in frames if len(frames) < _MAX_BOXES else ():
        box = frame.box
        if any(holds_centre(each.box, box) for each in page.annotations) or any(
            holds_centre(each.box, box) for each in ticks
        ):
            continue
        near = [run for run in runs if run is not frame and shared_height(run.box, box) > 3 and run.text.strip()]
        inside = [run for run in near if holds_centre(box, run.box) and not run.unseen]
        has_words = any(
            any(map(str.isalpha, run.text)) and max(run.left - box[2], box[0] - run.right) < 2 * run.size
            for run in near
            if run not in inside
        )
        if not has_words or any(_shown_by(run).strip() not in _MARKS for run in inside):
            continue
        held = [each for each in graphics if each is not frame and _lies_in(each.box, box)]
        marks = [each for each in held if not _is_frame(each) and not _is_white(each)]
        is_filled = any(
            each.kind == "fill" and area(each.box) > 0.7 * area(box) and each.shape.fills_box for each in marks
        )
        # A filled square is the key of a chart, and a row of touching squares takes a letter in each.
        if is_filled or any(each is not frame and _touch(each.box, box) for each in frames):
            continue
        if isinstance(frame, Graphic) or inside or marks:
            is_clear = bool(inside) or all(map(_has_slant, marks))
            ticks.append(Tick(page, box, [frame, *held, *inside], bool(inside or marks), is_clear))
    # One empty square alone is more likely a chart's key.
    return ticks if len(ticks) > 1 or any(tick.is_ticked for tick in ticks) else []


def _is_white(graphic: Graphic) -> bool:
    return graphic.kind == "fill" and tone(graphic.ink.fill) == WHITE


def _lies_in(inner: Box, box: Box) -> bool:
    return holds_centre(grown(box, 1), inner) and area(intersection(grown(box, 5), inner)) >= 0.9 * area(inner) > 0


def _touch(first: Box, second: Box) -> bool:
    return shared_height(first, second) > 3 and -1.5 < max(first[0] - second[2], second[0] - first[2]) < 1.5


def spell_symbols(region: Region) -> None:
    """A symbol font's boxes and ticks have no character that a screen reader knows."""
    if region.role in ("Figure", "Formula") or (region.actual_text is not None and region.role != "Lbl"):
        return
    kids: list[Kid] = []
    for kid in region.kids:
        if isinstance(kid, Region):
            spell_symbols(kid)
        if not isinstance(kid, Run) or (text := _shown_by(kid)) == kid.text:
            kids.append(kid)
        elif region.role == "Lbl":
            # A bare tick before an item is only its bullet.
            region.actual_text = f"{text.strip()} " if text.strip() in (EMPTY, TICKED, "☑") else region.actual_text
            kids.append(kid)
        else:
            kids += _spelled(kid)
    region.kids = kids


def _spelled(run: Run) -> list[Kid]:
    parts = [run]
    for offset in range(len(run.text) - 1, 0, -1):
        parts[:1] = cut_at_character(parts[0], offset)
    return [
        part if (shown := _shown_by(part)) == part.text else Region("Span", [part], actual_text=f"{shown.strip()} ")
        for part in parts
    ]
