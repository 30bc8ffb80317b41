"""Joins segments into lines, and lines into paragraphs."""

from collections import Counter, defaultdict
from itertools import pairwise

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import shared_width, union
from preflight.engines.pdf.layout.analysis.breaks import LineEnd, Spacing, runs_on
from preflight.engines.pdf.layout.analysis.labels import LEADER, is_label
from preflight.engines.pdf.layout.analysis.parts import Paragraph, Segment, Stack
from preflight.engines.pdf.layout.analysis.segments import joined, rows_of
from preflight.engines.pdf.layout.lines import is_right_to_left

_LOOK_BACK = 40
_NEIGHBOURS = 8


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


def paragraphs_of(stack: Stack, spacing: Spacing, room: Box) -> list[Paragraph]:
    """`room` is the cell or the part of the page that the text could fill."""
    groups, doubts = [[stack[0]]], [0.95]
    edges = [_right_edge(stack, index, room) for index in range(len(stack))]
    for index, lower in enumerate(stack[1:], 1):
        after = stack[index + 1] if index + 1 < len(stack) else None
        joins, confidence = LineEnd(groups[-1], lower, after, edges[index - 1], spacing).verdict()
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
