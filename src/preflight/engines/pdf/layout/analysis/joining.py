"""Decides, at each gap in a line, whether the text on both sides is one block or cell."""

from bisect import bisect_left
from itertools import pairwise

import numpy as np

from preflight.engines.pdf.layout.analysis.learned.deciding import Deciding, decide
from preflight.engines.pdf.layout.analysis.learned.surroundings import Surroundings
from preflight.engines.pdf.layout.analysis.parts import Look, Segment, Sheet
from preflight.engines.pdf.layout.analysis.segments import joined, rows_of
from preflight.engines.pdf.layout.analysis.tables.ledgers import ledger_entries

_AROUND = ("numeric", "length", "gap_after", "gap_before", "label", "starts_lower", "in_row")


def join_segments(sheets: list[Sheet], body: Look) -> Deciding[None]:
    around = Surroundings(sheets, body)
    rows = [rows_of([each for each in sheet.segments if each.main.upright]) for sheet in sheets]
    pairs = [pair for own in rows for row in own for pair in pairwise(row)]
    first, second = (np.array([pair[side].index for pair in pairs], np.intp) for side in (0, 1))
    features = around.at("a_", first) | around.at("b_", second) | around.between("to_", first, second)
    if pairs:
        gap = (around.of("left", second) - around.of("right", first)) / np.maximum(around.of("size", first), 1)
        features |= {
            "gap": gap,
            # The gaps of a justified line are all alike.
            "gap_before": np.abs(around.of("gap_before", first) - gap),
            "gap_after": np.abs(around.of("gap_after", second) - gap),
            **{f"{kind}_between": around.of(f"{kind}_after", first) - gap for kind in ("rule", "panel", "widget")},
        }
        for name, side, own in (
            ("au_", "up", first),
            ("ad_", "down", first),
            ("bu_", "up", second),
            ("bd_", "down", second),
        ):
            other = around.beside(side, own)
            features |= around.at(name, other, _AROUND) | around.between(name + "to_", own, other)
        for side in ("up", "down"):
            features[f"same_{side}"] = around.beside(side, first) == around.beside(side, second)
        features |= around.at("aa_", around.beside("before", first), _AROUND)
        features |= around.at("bb_", around.beside("after", second), _AROUND)
    answers = iter((yield from decide("join", pairs, features)))
    for sheet, own_rows in zip(sheets, rows, strict=True):
        found = [each for each in sheet.segments if not each.main.upright]
        figures = {figure for _, figure in ledger_entries(own_rows)}
        for row in own_rows:
            groups: list[list[Segment]] = [row[:1]]
            for before, segment in pairwise(row):
                probability = max(
                    next(answers) * (not (segment in figures or _is_gutter(before, segment, around))),
                    _is_blank_in_sentence(before, segment, sheet),
                )
                before.certainty = min(before.certainty, max(probability, 1 - probability))
                if probability > 0.5:
                    groups[-1].append(segment)
                else:
                    groups.append([segment])
            found += [joined(*group) for group in groups]
        sheet.segments = sorted(found, key=lambda each: each.order)
        # In the order of painting, a line's neighbour is then one step away, however many pieces it had.
        for order, segment in enumerate(sheet.segments):
            segment.order = segment.last_order = order


def _is_gutter(before: Segment, after: Segment, around: Surroundings) -> bool:
    """A wide gap between running words, which the lines above or below have too."""
    is_prose = min(before.text.count(" "), after.text.count(" ")) > 3 and not (before.leader or before.text[-1] == ":")
    return is_prose and after.left - before.right > 3 * before.size and around.own["lane_starts"][before.index] > 0


def _is_blank_in_sentence(before: Segment, after: Segment, sheet: Sheet) -> bool:
    """As in "made this ____ day of ____". The line to write on ends where the words go on."""
    if not (after.text[0].islower() or after.text[0] == ",") or after.left - before.right < before.size:
        return False
    y, slack = before.baseline, 1.5 * before.size
    rules = sheet.drawn.level[
        bisect_left(sheet.drawn.level, (y - 1,)) : bisect_left(sheet.drawn.level, (y + slack / 3,))
    ]
    return any(abs(rule.start - before.right) < slack and abs(rule.end - after.left) < slack for rule in rules)
