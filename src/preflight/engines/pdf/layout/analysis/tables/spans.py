"""Decides which columns each header of a table without a lattice stands for."""

from collections import defaultdict
from collections.abc import Iterator

from preflight.engines.pdf.layout.analysis.learned.deciding import Deciding, by_name, decide
from preflight.engines.pdf.layout.analysis.parts import Segment
from preflight.engines.pdf.layout.analysis.tables.columns import Draft
from preflight.engines.pdf.layout.analysis.tables.headers import MAX_HEADER_LINES, leading_count

Span = tuple[int, int]
_MAX_WIDENING = 8  # columns, to each side
_NO_RULE = 50.0


def header_lines(draft: Draft) -> int:
    """A table keeps a line of data."""
    lines = draft.lines[:-1][:MAX_HEADER_LINES]
    count = leading_count([[draft.heads_column.get(each, 0) for each in line] for line in lines])
    while 0 < count < len(draft.lines) - 1 and draft.starts[count] < 0.2:
        count += 1
    return count


def find_spans(drafts: list[Draft]) -> Deciding[None]:
    """Widens the reach of headers. The likeliest choice comes first, and no two in a line share a column."""
    described = {(draft, *key): found for draft in drafts if not draft.lattice for key, found in _candidates(draft)}
    subjects = list(described)
    answers = yield from decide("span", subjects, by_name(list(described.values())))
    totals: dict[Segment, float] = defaultdict(float)
    for probability, (_, _, segment, _) in zip(answers, subjects, strict=True):
        totals[segment] += probability
    settled: set[Segment] = set()
    taken: dict[tuple[Draft, int], set[int]] = defaultdict(set)
    for probability, (draft, number, segment, span) in sorted(
        zip(answers, subjects, strict=True), key=lambda each: -each[0]
    ):
        if segment not in settled and taken[draft, number].isdisjoint(range(*span)):
            settled.add(segment)
            taken[draft, number].update(range(*span))
            draft.reach[segment], segment.certainty = span, probability / totals[segment]


def _candidates(draft: Draft) -> Iterator[tuple[tuple[int, Segment, Span], dict[str, float]]]:
    count, edges, reach = header_lines(draft), draft.edges, draft.reach
    inks: dict[int, list[Segment]] = defaultdict(list)
    for each in (each for line in draft.lines[max(count - 1, 0) :] for each in line) if count else ():
        if reach[each][1] == reach[each][0] + 1:
            inks[reach[each][0]].append(each)
    lefts = [min((each.left for each in inks[at]), default=edges[at]) for at in range(draft.width)]
    rights = [max((each.right for each in inks[at]), default=edges[at + 1]) for at in range(draft.width)]
    for number, line in enumerate(draft.lines[:count]):
        lower: dict[int, str] = defaultdict(str)
        for each in (each for later in draft.lines[number + 1 : count] for each in later):
            lower[reach[each][0]] += each.text
        for place, segment in enumerate(line):
            first, end = reach[segment]
            low = min(reach[line[place - 1]][1], first) if place else 0
            high = max(reach[line[place + 1]][0], end) if place + 1 < len(line) else draft.width
            size, y = max(segment.size, 1), segment.baseline
            steps = [
                abs(line[at].centre - segment.centre) if 0 <= at < len(line) else 0 for at in (place - 1, place + 1)
            ]
            under = [r for r in draft.level if y < r.place < y + 2.2 * size and r.start < segment.centre < r.end]
            sides = [rule.place for rule in draft.upright if rule.start < y - 0.3 * size < rule.end]
            for start in range(max(low, first - _MAX_WIDENING), end):
                for stop in range(max(start, first) + 1, min(high, end + _MAX_WIDENING) + 1):
                    left, right, width = lefts[start], rights[stop - 1], stop - start
                    # Figures are set flush right, so a column's room starts well before their ink.
                    room = rights[start - 1] if start else left
                    before, after = (room - size, left + 1), (right - 1, lefts[stop] + 1 if stop < draft.width else 1e6)
                    yield (
                        (number, segment, (start, stop)),
                        {
                            "width": width,
                            "widened": width - (end - first),
                            "lopsided": (first - start) - (stop - end),
                            "first": start,
                            "to_last": draft.width - stop,
                            "columns": draft.width,
                            "free_before": start - low,
                            "free_after": high - stop,
                            "in_line": len(line),
                            "place": place,
                            "tiling": width * len(line) / max(draft.width - 1, 1),
                            # Headers of like groups stand one group's width apart.
                            "step_before": steps[0] / max(right - room, 1),
                            "step_after": steps[1] / max(right - room, 1),
                            "lines_below": count - number - 1,
                            "off_centre": abs(segment.centre - (left + right) / 2) / size,
                            "off_room": abs(segment.centre - (room + right) / 2) / size,
                            "off_share": abs(segment.centre - (left + right) / 2) / max(right - left, 1),
                            "off_left": (segment.left - left) / size,
                            "off_right": (right - segment.right) / size,
                            "fills": segment.width / max(right - left, 1),
                            "rule_down": (under[0].place - y) / size if under else _NO_RULE,
                            "rule_left": (left - under[0].start) / size if under else _NO_RULE,
                            "rule_right": (under[0].end - right) / size if under else _NO_RULE,
                            "rule_before": (under[0].start - room) / size if under else _NO_RULE,
                            "sides": len(sides),
                            "side_before": any(before[0] < x < before[1] for x in sides),
                            "side_after": any(after[0] < x < after[1] for x in sides),
                            "side_within": sum(left + 1 < x < right - 1 for x in sides),
                            "headed": sum(bool(lower[at]) for at in range(start, stop)) / width,
                            "distinct": len({lower[at] for at in range(start, stop)}) / width,
                            "repeats_after": bool(lower[start]) and lower[start] == lower[stop],
                            "repeats_before": bool(lower[stop - 1]) and lower[stop - 1] == lower[start - 1],
                            "pitch": (draft.lines[number + 1][0].baseline - y) / size,
                            "next_starts": draft.starts[number + 1],
                            "next_in_turn": any(each.order == segment.order + 1 for each in draft.lines[number + 1]),
                        },
                    )
