"""The text operators of a content stream: turns shown strings into runs with their place on the page."""

from itertools import pairwise
from math import hypot

from preflight.engines.pdf.fonts.font import Font, Glyphs
from preflight.engines.pdf.geometry import FAR, IDENTITY, Matrix, transform
from preflight.engines.pdf.model import ASCENT, DESCENT, Ink, Mark, Page, Run
from preflight.engines.pdf.paths import Shape, same_clip
from preflight.engines.pdf.tokens import last_numbers, numbers, one_number, strings_and_gaps

WORD_GAP, COLUMN_GAP = 0.17, 1.0  # in font sizes
_CELL_GAP = 0.45  # the least that may part two cells
_MAX_SHIFTS = 20_000
_SHORT = 24  # bytes. Spaces, bullets and figures recur all through a document.


class _Shifts(dict[bytes, float]):
    """What each gap between the strings of a TJ shifts by. A font has few, and to look one up beats reading it."""

    def __missing__(self, gap: bytes) -> float:
        try:
            shift = float(gap)
        except ValueError:  # Some gaps hold no number, or several.
            shift = sum(numbers(gap.rpartition(b"[")[2].partition(b"]")[0]))
        if len(self) < _MAX_SHIFTS and len(gap) < _SHORT:
            self[gap] = shift
        return shift


_shift_of = _Shifts().__getitem__


class TextMachine:
    """Holds the part of the graphics state that text depends on."""

    def __init__(self, page: Page, font: Font) -> None:
        self.page = page
        self.matrix: Matrix = page.matrix
        self.clip: Shape | None = None
        self.ink = Ink()
        self.mark = Mark()
        self.font = font
        self.font_size = 1.0
        self.character_spacing = self.word_spacing = self.leading = self.rise = 0.0
        self.stretch = 1.0
        self.line: Matrix = IDENTITY
        self.advance = 0.0  # along the line, from its start
        self.run: Run | None = None  # the run that the next text may extend

    def begin_text(self, _: bytes) -> None:
        self.line, self.advance = IDENTITY, 0.0

    def set_line(self, operands: bytes) -> None:
        a, b, c, d, e, f = last_numbers(operands, 6)
        self.line, self.advance = (a, b, c, d, e, f), 0.0

    def move(self, operands: bytes) -> None:
        x, y = last_numbers(operands, 2)
        a, b, c, d, e, f = self.line
        self.line, self.advance = (a, b, c, d, x * a + y * c + e, x * b + y * d + f), 0.0

    def move_and_set_leading(self, operands: bytes) -> None:
        self.leading = -last_numbers(operands, 2)[1]
        self.move(operands)

    def next_line(self, _: bytes) -> None:
        a, b, c, d, e, f = self.line
        self.line, self.advance = (a, b, c, d, e - self.leading * c, f - self.leading * d), 0.0

    def set_character_spacing(self, operands: bytes) -> None:
        self.character_spacing = one_number(operands)

    def set_word_spacing(self, operands: bytes) -> None:
        self.word_spacing = one_number(operands)

    def set_leading(self, operands: bytes) -> None:
        self.leading = one_number(operands)

    def set_rise(self, operands: bytes) -> None:
        self.rise = one_number(operands)

    def set_stretch(self, operands: bytes) -> None:
        self.stretch = one_number(operands) / 100

    def show_on_next_line(self, operands: bytes) -> None:
        self.next_line(operands)
        self.show(operands)

    def show_with_spacing(self, operands: bytes) -> None:
        self.word_spacing, self.character_spacing = last_numbers(strings_and_gaps(operands)[1][0], 2)
        self.show_on_next_line(operands)

    def show(self, operands: bytes) -> None:
        glyphs = self.font.unpainted if self.ink.mode == 3 else self.font.painted
        measured = glyphs.recent.get(operands)
        if measured is None:
            string = b"".join(strings_and_gaps(operands)[0])
            if self.character_spacing > self.font_size * _CELL_GAP > 0:
                self._show_apart(glyphs, string)
                return
            measured = glyphs.measure(string)
            if len(operands) < 12:
                glyphs.recent[operands] = measured
        self._place(glyphs, measured, 0.0)

    def show_adjusted(self, operands: bytes) -> None:
        glyphs = self.font.unpainted if self.ink.mode == 3 else self.font.painted
        if measured := glyphs.unshifted.get(operands):
            self._place(glyphs, measured, 0.0)
            return
        strings, gaps = strings_and_gaps(operands)
        shifts = [*map(_shift_of, gaps)]
        if len(strings) == 1 and not any(shifts):
            measured = glyphs.measure(strings[0])
            if len(operands) < _SHORT:
                glyphs.unshifted[operands] = measured
            self._place(glyphs, measured, 0.0)
            return
        # Some writers set a wide character spacing and take it back between most letters.
        tracking = self.character_spacing / self.font_size * 1000 if self.font_size else 0.0
        wide = tracking - WORD_GAP * 1000
        if shifts[0]:
            self._shift(shifts[0])
        if not (inner := shifts[1:-1]) or min(inner) > wide:
            self._place(glyphs, glyphs.measure(b"".join(strings)), sum(inner))
            if shifts[-1]:
                self._shift(shifts[-1])
            return
        start = 0
        for end in range(1, len(strings) + 1):
            if shifts[end] <= wide or end == len(strings):
                self._place(glyphs, glyphs.measure(b"".join(strings[start:end])), sum(shifts[start + 1 : end]))
                self._shift(shifts[end])
                start = end

    def show_steps(self, operands: bytes, steps: bytes) -> None:
        """Td and Tj by turns, along one line. Glyphs that follow closely are placed together."""
        self.move(operands)
        words = steps.split()
        strings, moves = words[1::5], words[3::5]
        glyphs = self.font.unpainted if self.ink.mode == 3 else self.font.painted
        plain = self.stretch == 1 and not (self.character_spacing or self.word_spacing or self.font.vertical)
        if not (plain and self.font_size > 0 and glyphs.recent.keys() >= set(strings)):
            for string, move in zip(strings, [b"0", *moves], strict=True):
                self.move(move + b" 0")
                self.show(string)
            return
        texts, widths, _, _ = zip(*map(glyphs.recent.__getitem__, strings), strict=True)
        scale, distances = 1000 / self.font_size, list(map(float, moves))
        gaps = [distance * scale - width for distance, width in zip(distances, widths, strict=False)]
        ends = [end for end, gap in enumerate(gaps, 1) if gap > WORD_GAP * 1000] if max(gaps) > WORD_GAP * 1000 else []
        for start, end in pairwise([0, *ends, len(strings)]):
            measured = "".join(texts[start:end]), sum(widths[start:end]), end - start, 0
            self._place(glyphs, measured, -sum(gaps[start : end - 1]))
            self.move(b"%f 0" % sum(distances[start:end]))
        self.advance = widths[-1] / scale

    def _show_apart(self, glyphs: Glyphs, string: bytes) -> None:
        """Character spacing so wide that it carries each glyph to another column."""
        step = 2 if self.font.composite else 1
        for start in range(0, len(string), step):
            self._place(glyphs, glyphs.measure(string[start : start + step]), 0.0)

    def _shift(self, thousandths: float) -> None:
        self.advance -= thousandths * self.font_size * self.stretch / 1000

    def _place(self, glyphs: Glyphs, measured: tuple[str, float, int, int], kerning: float) -> None:
        text, width, count, spaces = measured
        if not count:
            return
        font_size, spacing, start = self.font_size, self.character_spacing, self.advance
        width = (width - kerning) * font_size / 1000 + (count - 1) * spacing + spaces * self.word_spacing
        width *= self.stretch
        self.advance = start + width + spacing * self.stretch
        a, b, c, d, e, f = self.line
        g, h, i, j, k, m = self.matrix
        along_x, along_y, up_x, up_y = a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j
        x = e * g + f * i + k + start * along_x + self.rise * up_x
        y = e * h + f * j + m + start * along_y + self.rise * up_y
        font, run = self.font, self.run
        if abs(along_y) < along_x * 0.02 and not font.vertical:
            size, right = abs(up_y * font_size), x + width * along_x
            if right < x:
                x, right = right, x
            if (
                run
                and run.mark is self.mark
                and run.font is font
                and run.ink is self.ink
                and (run.clip is self.clip or same_clip(run.clip, self.clip))
                and -0.01 < run.size - size < 0.01
                and -0.5 < run.baseline - y < 0.5
                and right < FAR
                and -0.5 * size < (gap := x - run.right) < COLUMN_GAP * size
            ):
                spaced = gap > WORD_GAP * size and text[:1] != " " and run.text[-1:] != " "
                run.text += " " + text if spaced else text
                run.right = right
                run.gaps += spaced and text[:1].isalpha()
            else:
                run = self.run = self._add(text, x, y - size * ASCENT, right, y + size * DESCENT, y, size, True)
        else:
            extent = (0.0, -DESCENT * font_size, width, ASCENT * font_size)
            if font.vertical:
                extent, self.advance = (-font_size / 2, -count * font_size, font_size / 2, 0.0), start
                self.line = (a, b, c, d, e - count * font_size * c, f - count * font_size * d)
            box = transform(extent, (along_x, along_y, up_x, up_y, x, y))
            run, self.run = self._add(text, *box, y, abs(font_size) * hypot(up_x, up_y), False), None
            if not font.vertical and run.size:
                run.frame = (along_x * width, along_y * width, up_x * font_size, up_y * font_size, x, y)
        if glyphs.fresh:
            glyphs.note_first_use(run)

    def _add(
        self, text: str, left: float, top: float, right: float, bottom: float, y: float, size: float, upright: bool
    ) -> Run:
        page, mark = self.page, self.mark
        below = len(page.graphics)
        if not -FAR < left + right + y + size < FAR:
            left = top = right = bottom = y = size = 0.0
        run = Run(text, left, top, right, bottom, y, size, upright, self.font, self.ink, mark, self.clip, page, below)
        page.runs.append(run)
        if mark.piece and not mark.artifact:
            mark.piece.runs.append(run)
        return run
