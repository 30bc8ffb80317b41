"""The single glyphs of a formula, with the height of those that stretch."""

import ctypes
import re
import unicodedata
from collections import defaultdict
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import pypdfium2
from pypdfium2 import raw

from preflight.engines.contract import Box
from preflight.engines.pdf.fonts.font import UNMAPPED
from preflight.engines.pdf.fonts.mathematical import SYMBOL
from preflight.engines.pdf.geometry import transform
from preflight.engines.pdf.layout.analysis.maths.symbols import LARGE, MATHS_FONT, PIECES, STRETCHY
from preflight.engines.pdf.layout.analysis.segments import look_of
from preflight.engines.pdf.model import Document, Page, Run, view
from preflight.engines.pdf.render import DrawnPdf, open_for_rendering
from preflight.platform.failures import ScanFailure

AXIS = 0.25  # in font sizes above the baseline: where a fraction's bar lies
_HEIGHT, _DEPTH = 0.68, 0.1
_ALIKE = {"-": "−", "–": "−", "µ": "μ", "∆": "Δ", "\u2126": "Ω", "∣": "|", "∥": "‖", "·": "⋅", "〈": "⟨", "〉": "⟩"}
_ALPHABETS = (
    (re.compile(r"^(?:msbm|dsrom|bbm|bbold)|blackboard", re.I), "DOUBLE-STRUCK"),
    (re.compile(r"^(?:cmb?sy|rsfs|eus[mb]|lmmathsymbols)", re.I), "SCRIPT"),
    (re.compile(r"^euf[mb]", re.I), "FRAKTUR"),
)
_MATHS_ITALIC = re.compile(r"^(?:cmmi|mtmi|r?[tp]xmi|eur[mb])", re.I)


@dataclass(slots=True, eq=False)
class Atom:
    """A glyph, or a part of the formula that is rebuilt already."""

    text: str  # empty once it has `markup`
    box: Box
    baseline: float
    size: float
    order: float  # of painting
    italic: bool = False
    bold: bool = False
    markup: str = ""

    @property
    def left(self) -> float:
        return self.box[0]

    @property
    def right(self) -> float:
        return self.box[2]

    @property
    def centre(self) -> float:
        return (self.box[0] + self.box[2]) / 2

    @property
    def middle(self) -> float:
        return (self.box[1] + self.box[3]) / 2

    @property
    def height(self) -> float:
        return self.box[3] - self.box[1]


@view
def _rendered(document: Document) -> DrawnPdf:
    return open_for_rendering(document.data)


class Heights:
    """A bracket of any height has the same font size, so only its outline tells. PDFium measures that."""

    def __init__(self, document: Document, page: Page) -> None:
        self._document, self._page = document, page

    @cached_property
    def _by_baseline(self) -> dict[int, list[tuple[float, Box]]]:
        found = defaultdict(list)
        x, y, matrix = ctypes.c_double(), ctypes.c_double(), self._page.matrix
        with (
            suppress(pypdfium2.PdfiumError, ScanFailure),
            closing(_rendered(self._document).get_page(self._page.number - 1)) as page,
        ):
            text = page.get_textpage()
            for index in range(text.count_chars()):
                character = chr(min(raw.FPDFText_GetUnicode(text.raw, index), 0x10FFFF))
                if not raw.FPDFText_IsGenerated(text.raw, index) and not "\ud800" <= character <= "\udfff":
                    raw.FPDFText_GetCharOrigin(text.raw, index, x, y)
                    left, baseline, _, _ = transform((x.value, y.value, x.value, y.value), matrix)
                    found[round(baseline)].append((left, transform(text.get_charbox(index), matrix)))
        return found

    def of(self, run: Run, left: float) -> tuple[float, float] | None:
        near = self._by_baseline.get(round(run.baseline), [])
        x, box = min(near, key=lambda each: abs(each[0] - left), default=(left, None))
        return (box[1], box[3]) if box and abs(x - left) < 0.25 * run.size and box[3] > box[1] else None


def usual_box(run: Run) -> Box:
    return (run.left, run.baseline - _HEIGHT * run.size, run.right, run.baseline + _DEPTH * run.size)


def is_nameless(run: Run, text: str, width: float) -> bool:
    """Word maps the large forms of brackets and sums to a space."""
    return text == " " and width > 0.36 * run.size and "math" in run.font.name.lower()


def atoms_of(run: Run, order: int, heights: Heights) -> list[Atom]:
    look, atoms = look_of(run), []
    _, top, _, bottom = usual_box(run)
    is_maths = bool(MATHS_FONT.search(run.font.name))
    for index, (text, left, right) in enumerate(_places(run)):
        text = UNMAPPED if is_nameless(run, text, right - left) else text
        if not text.strip() or unicodedata.category(text[0]) == "Cf":
            continue
        italic = look.italic or bool(_MATHS_ITALIC.match(run.font.name))
        atom = Atom(text, (left, top, right, bottom), run.baseline, run.size, order + index / 1000, italic, look.bold)
        if len(text) == 1:
            _spell(atom, run.font.name)
        stretches = atom.text in STRETCHY and (is_maths or atom.text in LARGE or atom.text in PIECES)
        if stretches and (ink := heights.of(run, left)):
            atom.box = (left, ink[0], right, ink[1])
            atom.baseline = atom.middle + AXIS * run.size
        atoms.append(atom)
    return atoms


def _places(run: Run) -> list[tuple[str, float, float]]:
    if run.mark.replaced or not run.shown:
        step = (run.right - run.left) / max(len(run.text), 1)
        return [(text, run.left + at * step, run.left + (at + 1) * step) for at, text in enumerate(run.text)]
    places = []
    for shown in run.shown:
        measures = shown.measures()
        ends = [0.0, *accumulate(width for _, width in measures)]
        scale = (shown.right - shown.left) / (ends[-1] or 1)
        edges = [shown.left + end * scale for end in ends]
        places += [(text, edges[at], edges[at + 1]) for at, (text, _) in enumerate(measures)]
    return places


def _spell(atom: Atom, font: str) -> None:
    """Gives each sign one character, whatever the font."""
    text = atom.text
    if font.startswith("Symbol") and "\uf020" <= text <= "\uf0ff":
        text = SYMBOL.get(ord(text) & 0xFF, text)
    name = unicodedata.name(text, "")
    if re.match(r"MATHEMATICAL (?:BOLD|ITALIC|SANS-SERIF) (?!SCRIPT|FRAKTUR)|PLANCK CONSTANT$", name):
        atom.italic, atom.bold = "BOLD" not in name or "ITALIC" in name, "BOLD" in name
        text = unicodedata.normalize("NFKC", text)
    elif "A" <= text <= "Z" and (alphabet := next((each for fonts, each in _ALPHABETS if fonts.search(font)), None)):
        # A few of each alphabet were in Unicode before the rest, under other names.
        for opening in (f"MATHEMATICAL {alphabet}", alphabet, "BLACK-LETTER"):
            with suppress(KeyError):
                text = unicodedata.lookup(f"{opening} CAPITAL {text}")
                break
    atom.text = _ALIKE.get(text, text)
