"""Joins segments into lines, and lines into paragraphs."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import shared_width, union
from preflight.engines.pdf.layout.analysis.labels import LEADER, is_label
from preflight.engines.pdf.layout.analysis.parts import Paragraph, Segment
from preflight.engines.pdf.layout.analysis.segments import joined, rows_of
from preflight.engines.pdf.layout.blocks import wraps
from preflight.engines.pdf.layout.lines import ends_sentence, is_bold, is_right_to_left
from preflight.engines.pdf.layout.markers import DRAWN_BULLET

Stack = list[Segment]  # lines of one column, each straight below the last
_LOOK_BACK = 40
_NEIGHBOURS = 8
_FIELD = re.compile(r"[A-Z][\w /-]{1,24}:(?: |$)")
_ENTRY_END = re.compile(rf"(?:{LEADER.pattern})\W*\w{{1,5}}$")


def lines_of(segments: list[Segment], *, in_cell: bool = False) -> list[Segment]:
    """Closes the gaps that tabs and justification leave, and keeps those between columns."""
    lines = [segment for segment in segments if not segment.main.upright]
    rows = rows_of([segment for segment in segments if segment.main.upright])
    gutters = Counter(round(b.left / 3) for row in rows for a, b in pairwise(row) if min(len(a.text), len(b.text)) > 20)
    for row in rows:
        lines.append(row[0])
        for before, segment in pairwise(row):
            gap = (segment.left - before.right) / max(segment.size, before.size, 1)
            in_turn = segment.order == before.last_order + 1 or before.order == segment.last_order + 1
            if is_label(lines[-1].text) or (in_turn and len(lines[-1].text) < 3 and before.text.isdecimal()):
                joins = -1 < gap < (8 if in_turn else 3.5)
            elif is_right_to_left(before.text) and is_label(segment.text):
                joins = gap < 3.5
            else:
                leads = before.text.endswith(":") or segment.text.isdecimal() or bool(LEADER.search(before.text))
                column = gutters[round(segment.left / 3)] > 2 and not leads
                alike = 0.6 < segment.size / (before.size or 1) < 1.6
                joins = gap > -1 and alike and (in_cell or (in_turn and not column and (gap < 6 or leads)))
            if joins:
                lines[-1] = joined(lines[-1], segment)
                lines[-1].tabbed = True
            else:
                lines.append(segment)
    return lines


def around_pictures(segments: list[Segment], pictures: list[Box]) -> list[Segment]:
    """Joins the two parts of each line that flows round a picture."""
    found = segments[:1]
    for segment in segments[1:]:
        before = found[-1]
        in_turn = segment.order == before.last_order + 1 and abs(segment.baseline - before.baseline) < 0.5
        if (
            in_turn
            and segment.look.size == before.look.size
            and any(
                0 < left - before.right + 10 < 90
                and 0 < segment.left - right + 10 < 40
                and top - 15 < segment.baseline < bottom + 15
                for left, top, right, bottom in pictures
            )
        ):
            found[-1] = joined(before, segment)
        else:
            found.append(segment)
    return found


def stacks_of(lines: list[Segment]) -> list[Stack]:
    stacks = [[line] for line in lines if not line.main.upright]
    upright = sorted((line for line in lines if line.main.upright), key=lambda line: line.baseline)
    below: dict[Segment, list[Segment]] = defaultdict(list)
    for index, line in enumerate(upright):
        above: list[Segment] = []
        for other in reversed(upright[max(index - _LOOK_BACK, 0) : index]):
            pitch = line.baseline - other.baseline
            if pitch > 3.2 * line.size or (above and above[0].baseline - other.baseline > 0.5 * line.size):
                break
            near = shared_width(line.box, other.box) > (-3 * line.size if other.last_order + 1 == line.order else 0)
            if pitch > 0.5 * line.size and near:
                above.append(other)
        if len(above) > 1:
            above = [other for other in above if other.last_order + 1 == line.order and line.left < other.right][:1]
        if above:
            below[above[0]].append(line)
    following = {}
    for upper, lowers in below.items():
        in_turn = [lower for lower in lowers if lower.order == upper.last_order + 1]
        if in_turn or len(lowers) == 1:
            following[upper] = (in_turn or lowers)[0]
    followers = set(following.values())
    for line in upright:
        if line not in followers:
            stacks.append([line])
            while stacks[-1][-1] in following:
                stacks[-1].append(following[stacks[-1][-1]])
    return stacks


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
            fixed.update(
                line.main.font.fixed_pitch for line in stack if ends_sentence(line.text) and line.text[-1] == "."
            )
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


def paragraphs_of(stack: Stack, spacing: Spacing, room: Box) -> list[Paragraph]:
    """`room` is the cell or the part of the page that the text could fill."""
    groups, doubts = [[stack[0]]], [0.95]
    edges = [_right_edge(stack, index, room) for index in range(len(stack))]
    for index, lower in enumerate(stack[1:], 1):
        after = stack[index + 1] if index + 1 < len(stack) else None
        joins, confidence = _joins(groups[-1], lower, after, edges[index - 1], spacing)
        doubts[-1] = min(doubts[-1], confidence)
        if joins:
            lower.marker = None
            groups[-1].append(lower)
        else:
            groups.append([lower])
            doubts.append(confidence)
    found, index = [], -1
    for lines, confidence in zip(groups, doubts, strict=True):
        index += len(lines)
        box, last = union(line.box for line in lines), lines[-1]
        paragraph = Paragraph(last.main.page, box, lines[0].order, lines, confidence=confidence)
        paragraph.full = last.right > edges[index] - max(5 * last.size, 0.12 * last.width)
        found.append(paragraph)
    return found


def _right_edge(stack: Stack, index: int, room: Box) -> float:
    """Where lines wrap. The longest of a few short lines is no sign of that."""
    line = stack[index]
    near = [other for other in stack[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS] if other.size < 1.3 * line.size]
    near = near or [line]
    wrapped = [a.right for a, b in pairwise(near) if runs_on(a, b) and len(a.text) > 15]
    widest = max(other.right for other in near)
    if not wrapped:
        return max(widest, room[2]) if line.width < 25 * line.size else max(widest, room[2] - 6 * line.size)
    return widest if widest < max(wrapped) + 6 * line.size else max(*wrapped, line.right)


def _differ(upper: Segment, lower: Segment) -> bool:
    """Whether the look changes between the lines, and not just within one of them."""
    if upper.look[1:] == lower.look[1:]:
        return False
    end, start = upper.runs[-1], lower.runs[0]
    if end.font.name == start.font.name and end.ink.fill == start.ink.fill:
        return False
    return upper.uniformity > 0.95 and (upper.look.bold != lower.look.bold or lower.uniformity > 0.95)


def _joins(lines: Stack, lower: Segment, after: Segment | None, edge: float, spacing: Spacing) -> tuple[bool, float]:
    """Whether the lower line goes on with the paragraph, and how sure that is."""
    upper = lines[-1]
    size, pitch = max(upper.look.size, lower.look.size), lower.baseline - upper.baseline
    flows = runs_on(upper, lower)
    if abs(upper.look.size - lower.look.size) > 0.07 * size and abs(upper.runs[-1].size - lower.runs[0].size) > 0.3:
        return flows and not _differ(upper, lower) and pitch < 1.35 * size and abs(
            upper.size - lower.size
        ) < 0.2 * size, 0.85
    if all(run.font.fixed_pitch for run in (*upper.runs, *lower.runs)) and not spacing.typewritten:
        return pitch < 3 * size and lower.marker is not DRAWN_BULLET, 0.8  # code
    usual = upper.baseline - lines[-2].baseline if len(lines) > 1 else spacing.pitch(upper)
    if after and after.look.size == lower.look.size and runs_on(lower, after):
        usual = after.baseline - lower.baseline if len(lines) == 1 else max(usual, after.baseline - lower.baseline)
    full = wraps(upper, lower, edge)
    centred = abs(upper.centre - lower.centre) < 0.3 * size and abs(upper.left - lower.left) > 0.3 * size
    is_title = upper.look == lower.look and (size >= 30 or (size >= 20 and (centred or upper.look.bold)))
    if is_title:
        usual = (1.65 if centred else 1.4) * size
    if pitch > usual + max(0.13 * size, 1.2) and not (flows and full and (len(lines) == 1 or pitch < 1.4 * usual)):
        return False, 0.95
    if _ENTRY_END.search(upper.text[-40:]) or (
        upper.tabbed and upper.text.rpartition(" ")[2].isdecimal() and not flows
    ):
        return False, 0.9
    if lower.marker:
        hangs = lines[0].marker and lower.left > lines[0].text_left - 0.3 * size
        weak = lower.marker.positions or lower.marker.text in "-–—*"
        in_sentence = full and not ends_sentence(upper.text) and (hangs or not lines[0].marker)
        return bool(weak and in_sentence and lower.text_left - lower.left < 3 * size and not lower.tabbed), 0.8
    if (
        flows
        and upper.look.bold
        and upper.uniformity > 0.95
        and not lower.look.bold
        and not is_bold(lower.runs[0])
        and not full
    ):
        return False, 0.8
    if (
        flows
        and (full or not _differ(upper, lower))
        and (full or upper.width > min(8 * size, 0.7 * lower.width) or len(lines) == 1)
    ):
        return True, 0.95 if full else 0.7
    if _differ(upper, lower) and not (full and upper.look.bold == lower.look.bold and not ends_sentence(upper.text)):
        return False, 0.85
    if _FIELD.match(lower.text) and (lower.runs[0].font is not upper.runs[-1].font or lower.tabbed):
        return False, 0.8
    flush_right = (
        abs(upper.right - lower.right) < 0.15 * size and abs(upper.left - lower.left) > 0.3 * size and not full
    )
    if centred or flush_right or (is_right_to_left(upper.text) and abs(upper.right - lower.right) < size):
        wide = upper.width > 0.8 * max(line.width for line in (*lines, lower))
        return not ends_sentence(upper.text) or (wide and upper.width > 15 * size), 0.6
    if not full and upper.look == lower.look and not ends_sentence(upper.text):
        nearly = upper.width > 25 * size and edge - upper.right < 0.2 * upper.width and upper.text[-1].isalpha()
        if nearly or (
            upper.look.bold and upper.uniformity > 0.9 and len(upper.text) > 30 and upper.width > lower.width
        ):
            return True, 0.7
        hangs = lines[0].marker and abs(lower.left - lines[0].text_left) < 0.2 * size
        if (hangs and upper.width > 0.75 * lower.width) or (
            spacing.spaces_mean_wraps and _ends_in_space(upper) and len(upper.text) > 15
        ):
            return True, 0.75
    if not full:
        # A title is broken by hand.
        unfinished = not ends_sentence(upper.text) or (upper.look.bold and upper.text[-1] == ":")
        display = size >= 15 and unfinished and (is_title or pitch < 1.3 * size) and upper.look == lower.look
        return display and lower.left > lines[0].text_left - size, 0.6 if display else 0.85
    if spacing.wraps_at_spaces and not _ends_in_space(upper) and upper.text[-1] not in "-–—/" and " " in upper.text:
        return False, 0.8
    indent = (lower.left - (upper.text_left if len(lines) > 1 or upper.marker else upper.left)) / (size or 1)
    if not ends_sentence(upper.text):
        return indent > -1 or len(lines) == 1 or not lower.text[0].isupper(), 0.85
    if len(lines) > 1:
        return abs(indent) < 0.6, 0.8
    return (indent > -0.6 or not upper.marker or abs(lower.left - upper.left) < 0.3 * size) and indent < 6, 0.7
