"""Stacks lines, and joins them into paragraphs."""

from collections import defaultdict
from itertools import pairwise

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import shared_width, union
from preflight.engines.pdf.layout.analysis.breaks import right_edge
from preflight.engines.pdf.layout.analysis.labels import NUMERIC, is_label, marker_in
from preflight.engines.pdf.layout.analysis.parts import Paragraph, Segment, Stack
from preflight.engines.pdf.layout.analysis.segments import joined, rows_of

_LOOK_BACK = 40


def rejoined(segments: list[Segment], widgets: list[Box]) -> list[Segment]:
    """Outside a table, a clause is read with its number, and a name with the figure that its dots lead to."""
    if not any(each.leader or is_label(each.text) for each in segments):
        return segments
    found = [each for each in segments if not each.main.upright]
    for first, *others in rows_of([each for each in segments if each.main.upright]):
        found.append(first)
        is_form = any(top < first.baseline < bottom + first.size for _, top, _, bottom in widgets)
        for segment in others:
            before = found[-1]
            is_clause = (
                is_label(before.text) and segment.left - before.right < 10 * segment.size and len(segment.text) > 15
            )
            leads = before.leader and NUMERIC.fullmatch(segment.text) and not before.text[-1].isdigit()
            if is_form or not (is_clause or leads):
                found.append(segment)
                continue
            found[-1] = joined(before, segment)
            if is_clause:
                found[-1].index, found[-1].marker, found[-1].text_left = (
                    segment.index,
                    marker_in(before.text),
                    segment.left,
                )
    return found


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


def _is_entry(line: Segment) -> bool:
    return line.leader and line.text[-1].isdigit()


def paragraphs_of(stack: Stack, goes_on: dict[Segment, float], room: Box) -> list[Paragraph]:
    """`room` is the cell or the part of the page that the text could fill."""
    starts = [
        0,
        *(at for at in range(1, len(stack)) if goes_on[stack[at]] <= 0.5 or _is_entry(stack[at - 1])),
        len(stack),
    ]
    found = []
    for start, end in pairwise(starts):
        lines, last = stack[start:end], stack[end - 1]
        for line in lines[1:]:
            line.marker = None
        decided = (goes_on[line] for line in stack[max(start, 1) : end + 1])
        probability = min((max(each, 1 - each) for each in decided), default=1.0)
        box = union(line.box for line in lines)
        found.append(Paragraph(last.main.page, box, lines[0].order, lines, probability=probability))
        found[-1].full = last.right > right_edge(stack, end - 1, room) - max(5 * last.size, 0.12 * last.width)
    return found
