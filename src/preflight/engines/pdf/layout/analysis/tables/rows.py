"""Decides, for each line of a table, whether it starts a row or goes on with the cells above it."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median

import numpy as np

from preflight.engines.pdf.layout.analysis.learned.deciding import Deciding, by_name, decide
from preflight.engines.pdf.layout.analysis.learned.surroundings import ABSENT, Surroundings
from preflight.engines.pdf.layout.analysis.parts import Segment
from preflight.engines.pdf.layout.analysis.tables.columns import Draft

_FIRST = (
    "starts_lower", "starts_sign", "starts_digit", "ends_open", "ends_colon", "ends_comma", "ends_sentence",
    "ends_space", "capitals", "length", "bold", "marked", "leader", "total", "column_right", "column_left", "rule_up",
    "rule_down", "rule_near", "lattice_rows", "lattice_lines", "widget_level",
)  # fmt: skip


def find_rows(drafts: list[Draft], around: Surroundings) -> Deciding[None]:
    subjects = [(draft, number) for draft in drafts for number in range(1, len(draft.lines))]
    upper, lower = (np.array([draft.lines[n + step][0].index for draft, n in subjects], np.intp) for step in (-1, 0))
    features = by_name([each for draft in drafts for each in _features(draft, around)])
    features |= around.at("a_", upper, _FIRST) | around.at("b_", lower, _FIRST) | around.between("to_", upper, lower)
    answers = iter((yield from decide("row", subjects, features)))
    for draft in drafts:
        draft.starts = [1.0, *(next(answers) for _ in draft.lines[1:])]


def _features(draft: Draft, around: Surroundings) -> Iterator[dict[str, float]]:
    lines, (left, _, right, _) = draft.lines, draft.box
    numeric, lower_case = around.own["numeric"], around.own["starts_lower"]
    cells: list[dict[int, Segment]] = [{draft.reach[each][0]: each for each in line} for line in lines]
    figures = [{column for column, each in line.items() if numeric[each.index]} for line in cells]
    size = max(median(line[0].size for line in lines), 1)
    pitches = [(b[0].baseline - a[0].baseline) / size for a, b in pairwise(lines)]
    ruled = [draft.ruled_share(a[0].baseline, b[0].baseline - 0.4 * size, left, right) for a, b in pairwise(lines)]
    full = [b - a for a, b in pairwise([line[0].baseline / size for line in lines if len(line) > 0.7 * draft.width])]
    first_figures = next((number for number, each in enumerate(figures) if len(each) > 0.4 * draft.width), len(lines))
    whole = {
        "columns": draft.width,
        "lines": len(lines),
        "ruled_lines": sum(each > 0.8 for each in ruled) / len(lines),
        "rules": sum(each > 0.8 for each in ruled),
        "full_lines": len(full) / len(lines),
        "figure_lines": sum(map(bool, figures)) / len(lines),
        "stub_lines": sum(0 in line for line in cells) / len(lines),
        "has_lattice": draft.lattice is not None,
    }
    least, usual, usual_full = min(pitches, default=0), median(pitches or [0]), median(full or [0])

    def of_line(name: str, at: int) -> dict[str, float]:
        line = cells[at] if 0 <= at < len(cells) else None
        values = (
            (len(line) / draft.width, 0 in line, draft.width - 1 in line, min(line), len(figures[at]) / draft.width)
            if line
            else (ABSENT,) * 5
        )
        return dict(
            zip((f"{name}_{each}" for each in ("filled", "stub", "last", "first", "figures")), values, strict=True)
        )

    for at in range(1, len(lines)):
        above, below, pitch = cells[at - 1], cells[at], pitches[at - 1]
        shared = [(above[column], below[column]) for column in above.keys() & below.keys()]
        top, bottom = lines[at - 1][0].baseline, lines[at][0].baseline - 0.4 * size
        room = [(draft.edges[draft.reach[a][1]] - a.right) / size - 0.5 * len(b.text.split()[0]) for a, b in shared]
        earlier = [each.order for line in lines[max(at - 3, 0) : at] for each in line]
        later = [each.order for line in lines[at : at + 3] for each in line]
        yield (
            whole
            | of_line("aa", at - 2)
            | of_line("a", at - 1)
            | of_line("b", at)
            | of_line("bb", at + 1)
            | {
                "at": min(at, 8),
                "from_figures": max(min(at - first_figures, 4), -6),
                "pitch": pitch,
                "over_least": pitch - least,
                "over_usual": pitch - usual,
                "over_full": pitch - usual_full,
                "over_last": pitch - pitches[at - 2] if at > 1 else ABSENT,
                "over_next": pitch - pitches[at] if at < len(pitches) else ABSENT,
                "ruled": ruled[at - 1],
                "ruled_last": ruled[at - 2] if at > 1 else ABSENT,
                "ruled_next": ruled[at] if at < len(ruled) else ABSENT,
                "ruled_over": sum(draft.ruled_share(top, bottom, each.left, each.right) for each in lines[at])
                / len(lines[at]),
                "shaded": draft.ruled_share(top, bottom, left, right, shaded=True),
                "shared": len(shared),
                "new": len(below.keys() - above.keys()),
                "both_figures": len(figures[at] & figures[at - 1]),
                "lower_case": sum(lower_case[each.index] for each in lines[at]) / len(lines[at]),
                "unlike": sum(a.look != b.look for a, b in shared),
                "most_room": max(room, default=ABSENT),
                "least_room": min(room, default=ABSENT),
                "woven": max(min(min(later) - max(earlier), 5), -20),
                "in_turn": sum(b.order == a.order + 1 for a, b in shared) / (len(shared) or 1),
            }
        )
