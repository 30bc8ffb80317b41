"""Finds the text that stands beside, above and below a form's fields."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import grown, holds_centre, shared_height, shared_width
from preflight.engines.pdf.layout.analysis.drawn import Rule, sort_graphics
from preflight.engines.pdf.layout.analysis.forms.phrases import LINE_NUMBER, Phrase, phrases_of
from preflight.engines.pdf.layout.analysis.shadows import readable_runs
from preflight.engines.pdf.layout.lines import ends_sentence
from preflight.engines.pdf.model import Page

Passage = list[Phrase]  # in reading order
_LEADING = 1.6  # in font sizes: the most between two lines of a passage
_MAX_LINES, _MAX_ROW_HEIGHT = 12, 220


@dataclass(slots=True, eq=False)
class Blank:
    """A field or a drawn tick box, and the text that belongs to it."""

    box: Box
    is_tick: bool
    caption: Passage = field(default_factory=list)  # its own words, or its choice
    question: Passage = field(default_factory=list)  # of its row
    column: Passage = field(default_factory=list)
    heading: Passage = field(default_factory=list)  # above it and its like
    ordinal: int = 0  # among those that nothing else tells apart
    is_plain: bool = True  # whether the page leaves no doubt of that

    @property
    def middle(self) -> float:
        return (self.box[1] + self.box[3]) / 2

    def is_level(self, phrase: Phrase) -> bool:
        slack = 0.2 * phrase.size
        return self.box[1] - slack < phrase.middle < self.box[3] + slack

    def shares_row(self, other: "Blank") -> bool:
        least = min(self.box[3] - self.box[1], other.box[3] - other.box[1])
        return shared_height(self.box, other.box) > 0.4 * least


class Surroundings:
    def __init__(self, page: Page, blanks: list[Blank]) -> None:
        drawn = sort_graphics(page.graphics, [])
        thick = [box for box, _, _ in drawn.panels if box[3] - box[1] < 6 and box[2] - box[0] > 30]
        self.blanks, self.level = blanks, drawn.level + [Rule(sum(box[1::2]) / 2, box[0], box[2]) for box in thick]
        # Neither the teeth of a comb nor the sides of tick boxes part any columns.
        ticks = [grown(blank.box, 2.5) for blank in blanks if blank.is_tick]
        self.upright = [
            rule
            for rule in drawn.upright
            if rule.end - rule.start > 7
            and not all(any(holds_centre(box, (rule.place, y, rule.place, y)) for box in ticks) for y in rule[1:])
        ]
        self.phrases = phrases_of(readable_runs(page.runs), [blank.box for blank in blanks], self.upright)
        worded = [phrase for phrase in self.phrases if phrase.has_words]
        self.owners: dict[Phrase, Blank] = {}  # of the captions that are found so far
        self.questions: set[Phrase] = set()
        self.continued: set[Blank] = set()  # the lines of one answer
        asides = self._asides(worded)
        self.worded = [phrase for phrase in worded if phrase not in asides]
        self.rows = {
            a: sorted((b for b in blanks if b is a or a.shares_row(b)), key=lambda b: b.box[0]) for a in blanks
        }

    def has_field(self, phrase: Phrase) -> bool:
        return any(each.is_level(phrase) and each.box[0] > phrase.right - phrase.size for each in self.blanks)

    def _asides(self, phrases: list[Phrase]) -> set[Phrase]:
        """Prose in a margin, which runs past the rows of fields at a pace of its own."""
        stacks: list[list[Phrase]] = []
        for phrase in phrases:
            near = (
                s
                for s in reversed(stacks)
                if abs(s[-1].left - phrase.left) < 1 and phrase.baseline - s[-1].baseline < 2.5 * phrase.size
            )
            stack = next(near, None)
            if stack and not self.rule_between(stack[-1].baseline, phrase.top, phrase.left + 5):
                stack.append(phrase)
            else:
                stacks.append([phrase])
        found: set[Phrase] = set()
        for stack in stacks:
            if len(stack) < 6 or any(each.led or each.right - each.left > 16 * each.size for each in stack):
                continue
            ends = [
                (each, b.box[3]) for each in stack for b in self.blanks if b.box[0] > each.right and b.is_level(each)
            ]
            rises = [end - each.baseline for each, end in ends]
            wrapped = {round(end) for each, end in ends if each.text[0].islower()}
            if len(wrapped) > 3 and len({round(rise) for rise in rises}) > 4:
                found.update(stack)
        return found

    def beside(self, blank: Blank, side: int) -> list[Phrase]:
        """The nearest first. `side` is 1 for the right, and -1 for the left."""
        level = [each for each in self.worded if blank.is_level(each) and gap(blank, each, side) > -0.6 * each.size]
        return sorted(level, key=lambda each: gap(blank, each, side) + abs(each.middle - blank.middle) / 4)

    def between(self, blank: Blank, phrase: Phrase) -> list[Blank]:
        left, right = min(blank.box[2], phrase.right), max(blank.box[0], phrase.left)
        return [each for each in self.rows[blank] if each is not blank and left < sum(each.box[::2]) / 2 < right]

    def is_ruled_off(self, blank: Blank, phrase: Phrase) -> bool:
        """By an upright rule other than the field's own frame."""
        left, right = min(blank.box[2], phrase.right) + 1, max(blank.box[0], phrase.left) - 1
        height = blank.box[3] - blank.box[1]
        return any(
            left - 3 < rule.place < right + 3
            and rule.start < phrase.middle < rule.end
            and ((rule.end - rule.start > height + 8 and not blank.is_tick) or left + 3 < rule.place < right - 3)
            for rule in self.upright
        )

    def rule_between(self, top: float, bottom: float, x: float) -> bool:
        return any(top < rule.place < bottom and rule.start < x < rule.end for rule in self.level)

    def cell_sides(self, blank: Blank) -> tuple[float, float]:
        """The rules at its left and right where they are near, or else its own sides."""
        left, _, right, _ = blank.box
        places = [rule.place for rule in self.upright if rule.start < blank.middle < rule.end]
        if blank.is_tick:
            places = [r.place for r in self.upright if r.start < blank.box[1] - 3 and blank.box[3] + 3 < r.end]
        start = max((x for x in places if left - 130 < x < left + 3), default=None)
        end = min((x for x in places if right - 3 < x < right + 130), default=None)
        if start is not None and end is None and right + 130 > max(rule.end for rule in self.level or self.upright):
            end = max(right, max(rule.end for rule in self.level or self.upright))
        return (left, right) if start is None or end is None else (start, end)

    def band(self, y: float, left: float, right: float) -> tuple[float, float] | None:
        """The level rules above and below a height that reach across."""
        places = [rule.place for rule in self.level if rule.start < left + 4 and right - 4 < rule.end]
        top, bottom = max((p for p in places if p < y), default=None), min((p for p in places if p > y), default=None)
        return None if top is None or bottom is None or bottom - top > _MAX_ROW_HEIGHT else (top, bottom)

    def stub(self, blank: Blank) -> Passage:
        """The text of the ruled cell at the start of its row, where that row holds one line of fields."""
        first = self.rows[blank][0]
        places = sorted(r.place for r in self.upright if r.start < blank.middle < r.end and r.place < first.box[0] + 3)
        places = [x for x in places if not first.is_tick or x < first.box[0] - 2]
        for start, end in zip(reversed([0.0, *places[:-1]]), reversed(places), strict=False):
            if not (band := self.band(blank.middle, end - 20, end)):
                break
            if any(band[0] < each.middle < band[1] and each not in self.rows[blank] for each in self.blanks):
                break
            held = [
                each for each in self.phrases if band[0] < each.middle < band[1] and start - 2 < each.left < end - 2
            ]
            if any(each.has_words for each in held) and (start == 0 or start == places[0]):
                return held
        return []

    def number_of(self, phrase: Phrase) -> Passage:
        before = [
            each
            for each in self.phrases
            if abs(each.baseline - phrase.baseline) < 0.4 * phrase.size
            and 0 < phrase.left - each.right < 3 * phrase.size
        ]
        number = max(before, key=lambda each: each.right, default=None)
        if number is None or not LINE_NUMBER.fullmatch(number.text):
            return []
        parted = any(b.is_level(number) and number.right < sum(b.box[::2]) / 2 < phrase.left for b in self.blanks)
        return [] if parted else [number]

    def _starts_item(self, phrase: Phrase) -> bool:
        first = phrase.text.split()[0]
        is_numbered = phrase.text_left > phrase.left and (first[0] == "(" or first[-1] in ".)" or phrase.bold)
        is_set_off = phrase.text_left - phrase.left > (0.6 * len(first) + 0.5) * phrase.size
        return is_numbered or is_set_off or first[0] == "•" or bool(self.number_of(phrase))

    def _has_other_field(self, phrase: Phrase, blank: Blank) -> bool:
        return not blank.is_level(phrase) and any(
            other.is_level(phrase)
            and other not in self.rows[blank]
            and (other.box[0] > phrase.left or (other.is_tick and phrase.left - other.box[2] < 2 * phrase.size))
            and (other.box[0] < max(blank.box[2], phrase.right + 2 * phrase.size) or phrase.led)
            for other in self.blanks
        )

    def _lines_from(self, phrase: Phrase, blank: Blank, side: int) -> Iterator[Phrase]:
        for _ in range(_MAX_LINES):
            size = phrase.size
            near = [
                each
                for each in self.phrases
                if 0.6 * min(size, each.size)
                < (each.baseline - phrase.baseline) * side
                < _LEADING * max(size, each.size)
                and _are_aligned(each, phrase)
            ]
            line = min(near, key=lambda each: (not each.has_words, abs(each.baseline - phrase.baseline)), default=None)
            if line is None or self._has_other_field(line, blank):
                return
            upper, lower = (phrase, line) if side > 0 else (line, phrase)
            x = (max(upper.left, lower.left) + min(upper.right, lower.right)) / 2
            if upper.led or self._starts_item(lower) or self.rule_between(upper.baseline, lower.middle, x):
                return
            # As "Child 1" is, under a question that is asked of each child.
            if ends_sentence(upper.text) and lower.text[0].isupper() and len(lower.text) < 20 and not lower.led:
                return
            yield (phrase := line)

    def passage(self, phrase: Phrase, blank: Blank, *, downward: bool = True) -> Passage:
        """The whole question that the phrase is a line of, with its number."""
        lines = [phrase, *self._lines_from(phrase, blank, -1)]
        if not self._starts_item(lines[-1]):
            wrapped = (at for at in range(1, len(lines)) if not _wraps(lines[at], lines[at - 1], blank))
            del lines[next(wrapped, len(lines)) :]
        lines.reverse()
        for line in self._lines_from(phrase, blank, 1) if downward else ():
            goes_on = (
                blank.is_level(line) or not line.text[0].isupper() or lines[-1].right - lines[-1].left > 20 * line.size
            )
            if not goes_on or not _wraps(lines[-1], line, blank):
                break
            lines.append(line)
        return self.number_of(lines[0]) + lines


def gap(blank: Blank, phrase: Phrase, side: int) -> float:
    return phrase.left - blank.box[2] if side > 0 else blank.box[0] - phrase.right


def _are_aligned(first: Phrase, second: Phrase) -> bool:
    size = max(first.size, second.size)
    starts = min(abs(a - b) for a in (first.left, first.text_left) for b in (second.left, second.text_left))
    centres = abs(first.left + first.right - second.left - second.right) / 2
    lined_up = starts < 1.3 * size or centres < 0.5 * size or abs(first.right - second.right) < 0.2 * size
    return lined_up and shared_width(first.box, second.box) > 0


def _wraps(upper: Phrase, lower: Phrase, blank: Blank) -> bool:
    if lower.text[0].islower() or lower.text[0] == "(":
        return True
    if ends_sentence(upper.text) or upper.size > 1.15 * lower.size:
        return False
    first_word = len(lower.text.split()[0]) * 0.5 * lower.size
    is_centred = abs(upper.left + upper.right - lower.left - lower.right) < upper.size
    is_full = is_centred or upper.right + first_word + upper.size > lower.right
    return (blank.is_level(upper) and blank.is_level(lower)) or (is_full and upper.bold == lower.bold)
