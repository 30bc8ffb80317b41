"""Finds the formulas that stand on lines of their own."""

import re
from dataclasses import dataclass, field
from statistics import median

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import area, grown, holds_centre, shared_height, shared_width, union
from preflight.engines.pdf.joining import join_runs
from preflight.engines.pdf.layout.analysis.maths.glyphs import Atom, Heights, atoms_of, is_nameless, usual_box
from preflight.engines.pdf.layout.analysis.maths.rebuilding import mathml_of
from preflight.engines.pdf.layout.analysis.maths.symbols import (
    FUNCTION,
    LARGE,
    MATHS_FONT,
    OPERATORS,
    PIECES,
    RELATIONS,
    STRETCHY,
)
from preflight.engines.pdf.layout.analysis.parts import Formula
from preflight.engines.pdf.layout.analysis.segments import look_of
from preflight.engines.pdf.model import Document, Graphic, Page, Run

_SIGN = re.compile(f"[{''.join(RELATIONS | LARGE)}√−∂∇\uf03d\uf0a3\uf0b3\uf0e5\uf0f2]")
_NUMBER = re.compile(r"\((?:[A-Z]\.?)?\d{1,3}(?:[.-]\d{1,3})*[a-z]?[′']?\)|\([*∗⋆†]+\)")
_WORD = re.compile(r"[A-Za-zÀ-ÖØ-öø-ɏА-я]{3,}")
_MARKER = re.compile(r"[•◦▪■▶►‣⋆\ufffd\uf0b7\uf0a7]|(?:\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})\)|\d{1,2}\.) (?![=+−<>≤≥])")
_VARIABLES = re.compile(r"^(?:cmmi|mtmi|r?[tp]xmi)|mathitalic", re.I)
_COUNT = re.compile(r"\( ?[nN] ?= ?[\d,]+ ?\)$")
_CONSTRAINT = ("s.t.", "subject to")
_MAX_RUNS, _MAX_BARS, _THIN = 6000, 300, 2.0


@dataclass(slots=True, eq=False)
class _Line:
    """Text that belongs on one line, with all that is set above and below it."""

    runs: list[Run]
    box: Box
    size: float
    bars: list[Graphic] = field(default_factory=list)
    number: list[Run] = field(default_factory=list)

    def take(self, other: "_Line") -> None:
        self.runs += other.runs
        self.bars += other.bars
        self.box, self.size = union([self.box, other.box]), max(self.size, other.size)


def displays_of(document: Document, page: Page, runs: list[Run], graphics: list[Graphic]) -> list[Formula]:
    if len(runs) > _MAX_RUNS or not _SIGN.search("".join([run.text for run in runs])):
        return []
    inked = [run for run in runs if run.upright and run.painted and not run.unseen and _has_ink(run)]
    if not any(map(_is_mathematical, inked)):
        return []
    return _Finder(document, page, inked, graphics).formulas(runs)


def _has_ink(run: Run) -> bool:
    return bool(run.text.strip()) or is_nameless(run, run.text, run.right - run.left)


def _is_mathematical(run: Run) -> bool:
    text = run.text.strip()
    if MATHS_FONT.search(run.font.name):
        return text not in ("•", "\uf0b7", "\uf0a7")
    return len(text) < 3 and text.isalpha() and (look_of(run).italic or "Α" <= text[0] <= "ω")


def _words(runs: list[Run]) -> list[str]:
    found = (word for run in runs if not _VARIABLES.search(run.font.name) for word in _WORD.findall(run.text))
    return [word for word in found if not FUNCTION.fullmatch(word)]


class _Finder:
    def __init__(self, document: Document, page: Page, runs: list[Run], graphics: list[Graphic]) -> None:
        self.page, self.heights = page, Heights(document, page)
        self.order = {run: index for index, run in enumerate(runs)}
        self.graphics = shown = [each for each in graphics if each.kind != "shading" and not each.mark.hidden]
        self.level = [each for each in shown if each.box[3] - each.box[1] < _THIN < each.box[2] - each.box[0]]
        self.upright = [each.box for each in shown if each.box[2] - each.box[0] < _THIN < each.box[3] - each.box[1]]
        self.lines = self._lines(runs)

    def _atoms(self, runs: list[Run]) -> list[Atom]:
        return [
            atom for run in sorted(runs, key=self.order.__getitem__)
            for atom in atoms_of(run, self.order[run], self.heights)
        ]  # fmt: skip

    def _box(self, run: Run) -> Box:
        if STRETCHY.isdisjoint(run.text) or not (MATHS_FONT.search(run.font.name) or LARGE.intersection(run.text)):
            return usual_box(run)
        return union([atom.box for atom in self._atoms([run])] or [usual_box(run)])

    def _lines(self, runs: list[Run]) -> list[_Line]:
        # Some writers make a large sign by setting it in a large size.
        usual = median(run.size for run in runs)
        sizes = [min(run.size, usual) if run.text.strip() in STRETCHY else run.size for run in runs]
        parts = {run: _Line([run], self._box(run), size) for run, size in zip(runs, sizes, strict=True)}
        reach = {run: part.box for run, part in parts.items()}
        for bar in self.level[:_MAX_BARS]:
            if held := self._held_by(bar.box, parts):
                parts[held[0]].bars.append(bar)
                box = union([bar.box, *(reach[run] for run in held)])
                reach |= dict.fromkeys(held, box)
        for run, part in parts.items():
            part.box = reach[run]
        lines = _chained(list(parts.values()))
        # Writers may paint a formula's parts in any order.
        for line in [each for each in lines if any(map(_is_mathematical, each.runs))]:
            while line in lines and (
                other := next((each for each in lines if each is not line and _belong(line, each, 0.7)), None)
            ):
                line.take(other)
                lines.remove(other)
        return _chained(lines)

    def _held_by(self, bar: Box, parts: dict[Run, _Line]) -> list[Run]:
        """The two halves of a fraction, or what stands under a root or an overline. None for any other rule."""
        left, y, right, _ = bar
        near = [run for run in self.page.runs_between(y - 45, y + 45) if run in parts]
        within = [
            run
            for run in near
            if left - 0.3 * run.size < run.left
            and run.right < right + 0.3 * run.size
            and shared_width(run.box, bar) > 0.2 * run.size
        ]
        corners = (min(shared_height(grown(bar, 1), each), shared_width(grown(bar, 1), each)) for each in self.upright)
        if not within or any(overlap > 0 for overlap in corners):
            return []
        # A half that is itself tall lies close to the bar only in parts.
        for reach, runs in ((0.75, within), (1.4, [run for run in within if MATHS_FONT.search(run.font.name)])):
            held = [run for run in runs if shared_height(parts[run].box, bar) > -reach * run.size]
            above = [run for run in held if sum(parts[run].box[1::2]) < 2 * y]
            if not (below := [run for run in held if run not in above]):
                continue
            span, size = union(run.box for run in held), max(run.size for run in held)
            if max(span[0] - left, right - span[2]) > 0.45 * size:
                continue
            if above and abs(_centre(above) - _centre(below)) < 0.75 * size:
                return held
            if reach < 1 and (any(map(_is_mathematical, below)) or any("√" in run.text for run in near)):
                return below
        return []

    def formulas(self, runs: list[Run]) -> list[Formula]:
        numbers = [line for line in self.lines if _is_number(line)]
        displays: list[list[_Line]] = []
        for line in self.lines:
            if line in numbers:
                continue
            last = displays[-1][-1] if displays else None
            goes_on = last is not None and self._continues(displays[-1], line)
            if goes_on or self._is_display(line):
                if last and goes_on and not last.number:
                    displays[-1].append(line)
                else:
                    displays.append([line])
                beside = [each for each in numbers if _is_beside(line, each) and not self._is_parted(line, each)]
                if number := min(beside, key=lambda each: (each.box[0] < line.box[0], each.box[0]), default=None):
                    line.number = number.runs
                    numbers.remove(number)
        return [self._formula(lines, runs) for lines in displays]

    def _is_parted(self, line: _Line, number: _Line) -> bool:
        """By much that is painted between them, by a column of text, or by the place of a list's label."""
        if abs(self.lines.index(line) - self.lines.index(number)) > 3:
            return True
        left, right = min(line.box[2], number.box[2]), max(line.box[0], number.box[0])
        if number.box[0] < line.box[0] and right - left < 3 * line.size:
            return True
        between = (left + 1, line.box[1], right - 1, line.box[3])
        return any(holds_centre(between, other.box) for other in self.lines)

    def _continues(self, display: list[_Line], line: _Line) -> bool:
        last, first = display[-1], min(line.runs, key=lambda run: run.left).text.lstrip()
        below = -0.3 * line.size < line.box[1] - last.box[3] < 1.5 * line.size
        near = shared_width(last.box, line.box) > -2 * line.size
        goes_on = first[:1] in RELATIONS | OPERATORS and line.box[0] > display[0].box[0] - 1
        return below and near and (goes_on or first.startswith(_CONSTRAINT)) and len(_words(line.runs)) < 7

    def _is_display(self, line: _Line) -> bool:
        runs = sorted(line.runs, key=lambda run: run.left)
        if not any(map(_is_mathematical, runs)):
            return False
        text, size = join_runs(runs), line.size
        signs = {atom.text for atom in self._atoms(runs)} if len(_words(runs)) < 12 else set()
        has_scripts = any(run.size < 0.85 * size for run in runs)
        is_bare = not _words(runs) and sum(map(str.isalpha, text)) > 1
        is_built = bool(line.bars or signs & LARGE or line.box[3] - line.box[1] > 2 * size)
        if not signs or not (is_built or signs & RELATIONS or (signs & OPERATORS and (has_scripts or is_bare))):
            return False
        if _MARKER.match(text) or len(text) < 3 or self._is_in_table(line):
            return False
        # Words may stand in a fraction or an index, and after the formula as its condition.
        stacked = [bar.box for bar in line.bars]
        plain = [r for r in runs if r.size > 0.85 * size and all(shared_width(r.box, bar) < 1 for bar in stacked)]
        words = _words(plain)
        # As "(n = 218)" in a table, or a line where only an italic letter speaks for mathematics.
        is_count = _COUNT.search(text)
        is_set_as_maths = not is_count and any(MATHS_FONT.search(run.font.name) for run in runs)
        if not (is_built or has_scripts or signs & OPERATORS or is_set_as_maths):
            return False
        opening = _words([run for run in plain if run.left < self._first_sign(runs)])
        above = self._neighbour(line, -1)
        edges = [each.box[0] for each in (above, self._neighbour(line, 1)) if each and _words(each.runs)]
        is_indented = line.box[0] > min(edges, default=0.2 * self.page.width) + 2.6 * size
        if is_indented:
            is_named = len(opening) < 2 or (is_built and len(opening) < 4 and len(words) < len(opening) + 2)
            return is_named and sum(map(len, words)) < (0.75 if is_built else 0.6) * len(text.replace(" ", ""))
        wraps = above is not None and bool(_words(above.runs)) and line.box[1] - above.box[3] < 0.75 * size
        return not wraps and not opening and len(words) < 2

    @staticmethod
    def _first_sign(runs: list[Run]) -> float:
        signs = (run for run in runs if _SIGN.search(run.text))
        return next((run.right if run.text.rstrip()[-1:] in RELATIONS else run.left for run in signs), runs[-1].right)

    def _neighbour(self, line: _Line, side: int) -> _Line | None:
        """The next line of its column, above or below."""
        middle, wide = sum(line.box[1::2]), (line.box[0] - 3 * line.size, 0, line.box[2], 0)
        found = [
            each
            for each in self.lines
            if (sum(each.box[1::2]) - middle) * side > line.size
            and shared_width(each.box, wide if side < 0 and each.box[2] - each.box[0] < 12 * line.size else line.box)
            > 0
            and not _is_number(each)
        ]
        return min(found, key=lambda each: abs(sum(each.box[1::2]) - middle), default=None)

    def _is_in_table(self, line: _Line) -> bool:
        left, top, right, bottom = line.box
        if any(left + 2 < rule[0] < right - 2 and rule[1] < top + 1 and rule[3] > bottom - 1 for rule in self.upright):
            return True
        across = [each.box for each in self.level if each.box[0] < left + 1 and each.box[2] > right - 1]
        above = [rule for rule in across if top - 12 * line.size < rule[1] < top + 1]
        below = [rule for rule in across if bottom - 1 < rule[1] < bottom + 12 * line.size]
        frame = next((a for a in above for b in below if abs(a[0] - b[0]) + abs(a[2] - b[2]) < 2), None)
        if frame is None:
            return False
        row = (frame[0], top, frame[2], bottom)
        if any(each is not line and not _is_number(each) and holds_centre(row, each.box) for each in self.lines):
            return True
        runs = sorted(line.runs, key=lambda run: run.left)
        gaps = [run.left - max(each.right for each in runs[:at]) for at, run in enumerate(runs) if at]
        return max(gaps, default=0) > 1.1 * line.size

    def _formula(self, lines: list[_Line], everything: list[Run]) -> Formula:
        box = union(line.box for line in lines)
        bars = [bar for line in lines for bar in line.bars]
        # A rule that nothing explains may strike something out, or be a fraction that was missed.
        stray = [each for each in self.level if each not in bars and _lies_within(each.box, box)]
        parts = [
            (self._atoms(line.runs), [bar.box for bar in (*line.bars, *stray) if _lies_within(bar.box, line.box)])
            for line in lines
        ]
        own = {run for line in lines for run in line.runs}
        runs = [run for run in everything if run in own or (not run.text.strip() and holds_centre(box, run.box))]
        # A sign that is drawn as a shape would be missing.
        shapes = [each for each in self.graphics if _lies_within(each.box, box) and each not in (*bars, *stray)]
        shapes = [
            each
            for each in shapes
            if area(each.box) < 0.8 * area(box) and each.box[3] - each.box[1] < box[3] - box[1] + 4
        ]
        mathml = None if shapes else mathml_of(parts)
        return Formula(
            self.page, box, -1, bars + stray + shapes, runs, role="Formula", mathml=mathml, number=lines[-1].number
        )


def _centre(runs: list[Run]) -> float:
    return (min(run.left for run in runs) + max(run.right for run in runs)) / 2


def _chained(parts: list[_Line]) -> list[_Line]:
    """Joins those that are painted in turn along one line."""
    lines: list[_Line] = []
    for part in parts:
        last = lines[-1] if lines else None
        if last and _belong(last, part, 4) and not (_is_beside(last, part) and (_is_number(last) or _is_number(part))):
            last.take(part)
        else:
            lines.append(part)
    return lines


def _lies_within(inner: Box, outer: Box) -> bool:
    return holds_centre(outer, inner) and outer[0] - 3 < inner[0] and inner[2] < outer[2] + 3


def _is_number(line: _Line) -> bool:
    return len(line.runs) < 4 and bool(_NUMBER.fullmatch("".join(run.text for run in line.runs).replace(" ", "")))


def _is_beside(line: _Line, number: _Line) -> bool:
    return shared_height(line.box, number.box) > 0 and shared_width(line.box, number.box) < -0.45 * line.size


def _belong(first: _Line, second: _Line, gap: float) -> bool:
    """`gap` is in font sizes."""
    if _are_pieces(first.runs[-1], second.runs[0]):
        return shared_height(first.box, second.box) > -0.7 * first.size
    small, large = sorted((first, second), key=lambda line: line.size)
    across, down = shared_width(first.box, second.box), shared_height(first.box, second.box)
    if across < -gap * large.size or (gap < 1 and _is_beside(first, second) and any(map(_is_number, (first, second)))):
        return False
    if down > 0.3 * min(line.box[3] - line.box[1] for line in (first, second)):
        return True
    # A limit stands clear of its sign, and so does the note on a brace.
    signs = [run for run in large.runs[-12:] + large.runs[:1] if _takes_limits(run)]
    is_limit = small.size < 0.87 * large.size and any(shared_width(run.box, small.box) > 0 for run in signs)
    is_brace = "⏟" in second.runs[0].text or "⏞" in second.runs[0].text
    return down > -0.6 * large.size and (is_limit or is_brace)


def _are_pieces(first: Run, second: Run) -> bool:
    """Of one tall bracket."""
    stretch = first.text[-1:] in STRETCHY and second.text[:1] in STRETCHY and first.font is second.font
    in_turn = first.text[-1] == second.text[0] or second.text[0] in PIECES
    return stretch and in_turn and abs(first.right - second.right) < 0.1 * first.size


def _takes_limits(run: Run) -> bool:
    return bool(re.search(f"[{''.join(LARGE)}⏟⏞=→\uf0e5]|lim|min|max|sup|inf", run.text)) and len(run.text) < 16
