"""Decides, at the end of each line, whether its paragraph goes on."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from preflight.engines.pdf.layout.analysis.labels import LEADER
from preflight.engines.pdf.layout.analysis.parts import Segment, Stack
from preflight.engines.pdf.layout.blocks import wraps
from preflight.engines.pdf.layout.lines import ends_sentence, is_bold, is_right_to_left
from preflight.engines.pdf.layout.markers import DRAWN_BULLET

Verdict = tuple[bool, float]  # whether the paragraph goes on, and how sure that is
_FIELD = re.compile(r"[A-Z][\w /-]{1,24}:(?: |$)")
_ENTRY_END = re.compile(rf"(?:{LEADER.pattern})\W*\w{{1,5}}$")


def runs_on(upper: Segment, lower: Segment) -> bool:
    """Whether the words themselves say that a sentence goes on."""
    return lower.text[0].islower() and not lower.marker and not ends_sentence(upper.text)


class Spacing:
    """The distance between the lines of a paragraph, learnt from the sentences that run over a line's end."""

    def __init__(self, stacks: Iterable[Stack]) -> None:
        self._seen: dict[tuple[int, float], Counter[float]] = defaultdict(Counter)
        ends: Counter[bool] = Counter()
        last_ends: Counter[bool] = Counter()
        fixed: Counter[bool] = Counter()
        for stack in stacks:
            fixed.update(line.main.font.fixed_pitch for line in stack if line.text[-1] == ".")
            last_ends[_ends_in_space(stack[-1])] += 1
            for upper, lower in pairwise(stack):
                if upper.look.size == lower.look.size and len(upper.text) > 20 and runs_on(upper, lower):
                    for page in (0, upper.main.page.number):
                        self._seen[page, upper.look.size][round(lower.baseline - upper.baseline, 1)] += 1
                    ends[_ends_in_space(upper) or upper.text.endswith("-")] += 1
        # Most writers keep the space at which they wrap a line. A line without one then ends its paragraph.
        self.wraps_at_spaces = ends[True] >= 3 and ends[True] > 0.95 * ends.total()
        # Some keep a space there only. A line with one then goes on.
        self.spaces_mean_wraps = self.wraps_at_spaces and last_ends[True] < 0.25 * last_ends.total()
        # Where sentences are in a fixed-pitch font, that font is no sign of code.
        self.typewritten = fixed[True] > fixed[False]
        self._pitches = {key: _median(seen) for key, seen in self._seen.items() if seen.total() > 1}
        ratios: Counter[float] = Counter()
        for (page, size), pitch in self._pitches.items():
            if not page and size:
                ratios[pitch / size] += self._seen[page, size].total()
        self._ratio = _median(ratios) if ratios else 1.25

    def pitch(self, line: Segment) -> float:
        size = line.look.size
        known = self._pitches.get((line.main.page.number, size)) or self._pitches.get((0, size))
        return known or size * min(max(self._ratio, 1.25), 1.5)


def _median(counts: Counter[float]) -> float:
    return sorted(counts.elements())[(counts.total() - 1) // 2]


def _ends_in_space(line: Segment) -> bool:
    return line.content[-1].text[-1:].isspace()


def _differ(upper: Segment, lower: Segment) -> bool:
    """Whether the look changes between the lines, and not just within one of them."""
    if upper.look[1:] == lower.look[1:]:
        return False
    end, start = upper.runs[-1], lower.runs[0]
    if end.font.name == start.font.name and end.ink.fill == start.ink.fill:
        return False
    return upper.uniformity > 0.95 and (upper.look.bold != lower.look.bold or lower.uniformity > 0.95)


class LineEnd:
    """Between a paragraph's lines so far and the next. Each sign is asked in turn, the strongest first."""

    def __init__(self, lines: Stack, lower: Segment, after: Segment | None, edge: float, spacing: Spacing) -> None:
        self.lines, self.lower, self.after, self.edge, self.spacing = lines, lower, after, edge, spacing
        self.upper = upper = lines[-1]
        self.size = size = max(upper.look.size, lower.look.size)
        self.pitch = lower.baseline - upper.baseline
        self.flows = runs_on(upper, lower)
        self.full = wraps(upper, lower, edge)
        self.unfinished = not ends_sentence(upper.text)
        self.ragged_left = abs(upper.left - lower.left) > 0.3 * size
        self.centred = self.ragged_left and abs(upper.centre - lower.centre) < 0.3 * size
        self.is_title = upper.look == lower.look and (size >= 30 or (size >= 20 and (self.centred or upper.look.bold)))

    def verdict(self) -> Verdict:
        return (
            self._by_type()
            or self._by_gap()
            or self._by_label()
            or self._by_words_and_look()
            or self._by_alignment()
            or (self._after_full_line() if self.full else self._after_short_line())
        )

    def _by_type(self) -> Verdict | None:
        upper, lower, size = self.upper, self.lower, self.size
        if abs(upper.look.size - lower.look.size) > 0.07 * size and abs(upper.runs[-1].size - lower.runs[0].size) > 0.3:
            alike = not _differ(upper, lower) and abs(upper.size - lower.size) < 0.2 * size
            return self.flows and alike and self.pitch < 1.35 * size, 0.85
        if not self.spacing.typewritten and all(run.font.fixed_pitch for run in (*upper.runs, *lower.runs)):
            return self.pitch < 3 * size and lower.marker is not DRAWN_BULLET, 0.8  # code
        return None

    def _by_gap(self) -> Verdict | None:
        lines, lower, after = self.lines, self.lower, self.after
        usual = self.upper.baseline - lines[-2].baseline if len(lines) > 1 else self.spacing.pitch(self.upper)
        if after and after.look.size == lower.look.size and runs_on(lower, after):
            usual = max(usual if len(lines) > 1 else 0, after.baseline - lower.baseline)
        if self.is_title:
            usual = (1.65 if self.centred else 1.4) * self.size
        # A tall symbol may push two lines of a sentence apart.
        in_sentence = self.flows and self.full and (len(lines) == 1 or self.pitch < 1.4 * usual)
        return (False, 0.95) if self.pitch > usual + max(0.13 * self.size, 1.2) and not in_sentence else None

    def _by_label(self) -> Verdict | None:
        """A page number ends an entry of the contents, and a bullet or number starts an item."""
        first, upper, lower = self.lines[0], self.upper, self.lower
        set_off = upper.tabbed and upper.text.rpartition(" ")[2].isdecimal() and not self.flows
        if set_off or _ENTRY_END.search(upper.text[-40:]):
            return False, 0.9
        if not lower.marker:
            return None
        # A sentence may wrap just before a number or a dash.
        weak = (lower.marker.positions or lower.marker.text in "-–—*") and not lower.tabbed
        in_line = not first.marker or lower.left > first.text_left - 0.3 * self.size
        close = lower.text_left - lower.left < 3 * self.size
        return bool(weak and in_line and close and self.full and self.unfinished), 0.8

    def _by_words_and_look(self) -> Verdict | None:
        upper, lower = self.upper, self.lower
        differ = _differ(upper, lower)
        if self.flows and self.full:
            return True, 0.95
        if (
            self.flows
            and upper.look.bold
            and upper.uniformity > 0.95
            and not (lower.look.bold or is_bold(lower.runs[0]))
        ):
            return False, 0.8  # a term above its definition
        if self.flows and not differ and (len(self.lines) == 1 or upper.width > min(8 * self.size, 0.7 * lower.width)):
            return True, 0.7
        if differ and not (self.full and self.unfinished and upper.look.bold == lower.look.bold):
            return False, 0.85
        if _FIELD.match(lower.text) and (lower.runs[0].font is not upper.runs[-1].font or lower.tabbed):
            return False, 0.8
        return None

    def _by_alignment(self) -> Verdict | None:
        """Where lines do not start at one edge, a short line and an indent tell nothing."""
        upper, lower, offset = self.upper, self.lower, abs(self.upper.right - self.lower.right)
        flush_right = offset < 0.15 * self.size and self.ragged_left and not self.full
        if not (self.centred or flush_right or (offset < self.size and is_right_to_left(upper.text))):
            return None
        wide = upper.width > max(15 * self.size, *(0.8 * line.width for line in (*self.lines[-8:], lower)))
        return self.unfinished or wide, 0.6

    def _after_short_line(self) -> Verdict:
        first, upper, lower, size = self.lines[0], self.upper, self.lower, self.size
        if upper.look != lower.look:
            return False, 0.85
        nearly_full = upper.width > max(25 * size, 5 * (self.edge - upper.right)) and upper.text[-1].isalpha()
        long_heading = upper.look.bold and upper.uniformity > 0.9 and len(upper.text) > 30 and upper.width > lower.width
        if self.unfinished and (nearly_full or long_heading):
            return True, 0.7
        hangs = first.marker and abs(lower.left - first.text_left) < 0.2 * size and upper.width > 0.75 * lower.width
        wrapped = self.spacing.spaces_mean_wraps and _ends_in_space(upper) and len(upper.text) > 15
        if self.unfinished and (hangs or wrapped):
            return True, 0.75
        # A title is broken by hand.
        is_display = size >= 15 and (self.is_title or self.pitch < 1.3 * size)
        if is_display and (self.unfinished or (upper.look.bold and upper.text[-1] == ":")):
            return lower.left > first.text_left - size, 0.6
        return False, 0.85

    def _after_full_line(self) -> Verdict:
        upper, lower, is_first = self.upper, self.lower, len(self.lines) == 1
        if (
            self.spacing.wraps_at_spaces
            and not _ends_in_space(upper)
            and upper.text[-1] not in "-–—/"
            and " " in upper.text
        ):
            return False, 0.8
        indent = (lower.left - upper.text_left) / (self.size or 1)
        if self.unfinished:
            return indent > -1 or is_first or not lower.text[0].isupper(), 0.85
        if not is_first:
            return abs(indent) < 0.6, 0.8
        return indent < 6 and (indent > -0.6 or not upper.marker or not self.ragged_left), 0.7
