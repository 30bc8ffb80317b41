"""Decides, at the end of each line, whether its paragraph goes on."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from preflight.engines.contract import Box
from preflight.engines.pdf.layout.analysis.learned.deciding import Deciding, by_name, decide
from preflight.engines.pdf.layout.analysis.learned.surroundings import ABSENT, Surroundings
from preflight.engines.pdf.layout.analysis.parts import Segment, Stack
from preflight.engines.pdf.layout.lines import ends_sentence

_NEIGHBOURS = 8


def runs_on(upper: Segment, lower: Segment) -> bool:
    """Whether the words themselves say that a sentence goes on."""
    return lower.text[0].islower() and not lower.marker and not ends_sentence(upper.text)


class _Habits:
    """What the sentences that run over a line's end show of how this document sets a paragraph."""

    def __init__(self, stacks: Iterable[Stack]) -> None:
        seen: dict[tuple[int, float], Counter[float]] = defaultdict(Counter)
        wraps: Counter[bool] = Counter()
        ends: Counter[bool] = Counter()
        for stack in stacks:
            ends[_ends_in_space(stack[-1])] += 1
            for upper, lower in pairwise(stack):
                if upper.look.size == lower.look.size and len(upper.text) > 20 and runs_on(upper, lower):
                    for key in ((0, 0.0), (0, upper.look.size), (upper.main.page.number, upper.look.size)):
                        seen[key][round((lower.baseline - upper.baseline) / max(upper.look.size, 1), 2)] += 1
                    wraps[_ends_in_space(upper) or upper.text.endswith("-")] += 1
        # Most writers keep the space at which they wrap a line, and some keep one there only.
        self.spaces_at_wraps = wraps[True] / wraps.total() if wraps.total() > 2 else ABSENT
        self.spaces_at_ends = ends[True] / (ends.total() or 1)
        self._pitches = {
            key: sorted(each.elements())[each.total() // 2] for key, each in seen.items() if each.total() > 1
        }

    def pitch(self, line: Segment) -> float:
        keys = ((line.main.page.number, line.look.size), (0, line.look.size), (0, 0.0))
        return next((self._pitches[key] for key in keys if key in self._pitches), 1.2)


def _ends_in_space(line: Segment) -> bool:
    return line.content[-1].text[-1:].isspace()


def right_edge(stack: Stack, index: int, room: Box) -> float:
    """Where lines wrap. The longest of a few short lines is no sign of that."""
    line = stack[index]
    near = [other for other in stack[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS] if other.size < 1.3 * line.size]
    wrapped = [a.right for a, b in pairwise(near) if runs_on(a, b) and len(a.text) > 15]
    return max(*wrapped, line.right) if wrapped else max([room[2], *(other.right for other in near)])


def find_breaks(stacks: list[tuple[Stack, Box, bool]], around: Surroundings) -> Deciding[dict[Segment, float]]:
    """Each stack comes with the room that its text could fill, and whether that is a cell.

    Returns, for each line but the first of a stack, the probability that it goes on with the one above.
    """
    habits = _Habits(stack for stack, _, _ in stacks)
    pairs = [pair for stack, _, _ in stacks for pair in pairwise(stack)]
    upper, lower = (np.array([pair[side].index for pair in pairs], np.intp) for side in (0, 1))
    features = by_name([each for stack, room, in_cell in stacks for each in _features(stack, room, in_cell, habits)])
    features |= around.at("a_", upper) | around.at("b_", lower) | around.between("to_", upper, lower)
    answers = yield from decide("goes-on", pairs, features)
    return {line: probability for (_, line), probability in zip(pairs, answers, strict=True)}


def _features(stack: Stack, room: Box, in_cell: bool, habits: _Habits) -> Iterator[dict[str, float]]:
    item: Segment | None = None
    for at, (upper, lower) in enumerate(pairwise(stack)):
        size, item = max(upper.look.size, lower.look.size, 1), upper if upper.marker else item
        before, after = stack[at - 1] if at else None, stack[at + 2] if at + 2 < len(stack) else None
        pitch = (lower.baseline - upper.baseline) / size
        word = (len(lower.text.split(" ", 1)[0]) + 1) * lower.width / len(lower.text)
        end, start = upper.runs[-1], lower.runs[0]
        yield {
            "in_cell": in_cell,
            "at": min(at, 5),
            "left_in_stack": min(len(stack) - at, 6),
            "over_usual": pitch - habits.pitch(upper),
            "over_last": pitch - (upper.baseline - before.baseline) / size if before else ABSENT,
            "over_next": pitch - (after.baseline - lower.baseline) / size if after else ABSENT,
            "spare": (right_edge(stack, at, room) - upper.right - word) / size,
            "spare_in_room": (room[2] - upper.right - word) / size,
            "spare_by_next": (lower.right - upper.right - word) / size,
            "spare_by_last": (before.right - upper.right - word) / size if before else ABSENT,
            "indent": (lower.left - upper.text_left) / size,
            "last_indent": (upper.left - before.text_left) / size if before else ABSENT,
            "next_indent": (after.left - lower.left) / size if after else ABSENT,
            "item_indent": (lower.left - item.text_left) / size if item else ABSENT,
            "counts_on": bool(item and item.marker and lower.marker and lower.marker.follows(item.marker)),
            "runs_on": runs_on(upper, lower),
            "last_runs_on": bool(before and runs_on(before, upper)),
            "next_runs_on": bool(after and runs_on(lower, after)),
            "same_font": end.font.name == start.font.name,
            "same_ink": end.ink.fill == start.ink.fill,
            "same_size": abs(end.size - start.size) / size,
            "spaces_at_wraps": habits.spaces_at_wraps,
            "spaces_at_ends": habits.spaces_at_ends,
        }
