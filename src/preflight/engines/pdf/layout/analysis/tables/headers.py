"""Decides which of a table's segments head its columns, and which its rows."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from preflight.engines.pdf.layout.analysis.learned.deciding import Deciding, by_name, decide
from preflight.engines.pdf.layout.analysis.learned.surroundings import ABSENT, Surroundings
from preflight.engines.pdf.layout.analysis.parts import Segment
from preflight.engines.pdf.layout.analysis.tables.columns import Draft

MAX_HEADER_LINES = 14
_MAX_HEADER_COLUMNS = 2


def find_headers(drafts: list[Draft], around: Surroundings) -> Deciding[None]:
    described = {(draft, each): found for draft in drafts for each, found in _features(draft, around)}
    for name, candidates in (
        ("column-header", [key for key, each in described.items() if each["line"] < MAX_HEADER_LINES]),
        ("row-header", [key for key, each in described.items() if each["column"] < _MAX_HEADER_COLUMNS]),
    ):
        own = np.array([segment.index for _, segment in candidates], np.intp)
        features = by_name([described[key] for key in candidates]) | around.at("own_", own)
        for side in ("down", "after") if candidates else ():
            features |= around.between(f"{side}_", own, around.beside(side, own))
        for (draft, segment), probability in zip(
            candidates, (yield from decide(name, candidates, features)), strict=True
        ):
            (draft.heads_column if name == "column-header" else draft.heads_row)[segment] = probability
    for draft in drafts:
        _over_figures(draft, around)


def _over_figures(draft: Draft, around: Surroundings) -> None:
    """Words that stand over columns of amounts head them, however plainly they are set."""
    amounts = [sum(around.own["amount"][each.index] for each in line) for line in draft.lines]
    first = next((at for at, count in enumerate(amounts) if count), 0)
    if draft.width > 2 and sum(count > 0.5 * draft.width for count in amounts) > 0.6 * (len(amounts) - first) > 1:
        full = [
            at for at, line in enumerate(draft.lines[: min(first, MAX_HEADER_LINES)]) if len(line) > 0.5 * draft.width
        ]
        for each in (each for line in draft.lines[: max(full, default=-1) + 1] for each in line):
            draft.heads_column[each] = max(draft.heads_column.get(each, 0), 0.7)


def leading_count(groups: list[list[float]]) -> int:
    """How many lines, rows or columns are headers, taken from the start, so as to agree best with the probabilities."""
    gains = [0.0, *accumulate(sum(each) / len(each) - 0.5 if each else -0.01 for each in groups)]
    return gains.index(max(gains))


def _features(draft: Draft, around: Surroundings) -> Iterator[tuple[Segment, dict[str, float]]]:
    lines, (left, top, right, _) = draft.lines, draft.box
    numeric, year, shade = around.own["numeric"], around.own["year"], around.own["panel_height"]
    rows = list(accumulate(each > 0.5 for each in draft.starts))

    def style(segment: Segment) -> tuple[object, ...]:
        return segment.look, shade[segment.index] < 8

    def summary(prefix: str, segments: list[Segment]) -> dict[str, float]:
        indexes, count = [each.index for each in segments], len(segments) or 1
        return {
            f"{prefix}_count": len(segments),
            f"{prefix}_numeric": float((numeric[indexes].sum() - year[indexes].sum()) / count),
            f"{prefix}_bold": sum([each.look.bold for each in segments]) / count,
            f"{prefix}_shaded": (shade[indexes] < 8).sum() / count,
            f"{prefix}_length": sum([len(each.text) for each in segments]) / count,
            f"{prefix}_distinct": len({each.text for each in segments}) / count,
        }

    late = [
        each
        for line, row in zip(lines, rows, strict=True)
        if row > min(rows[-1] // 3 + 1, 3, rows[-1] - 1)
        for each in line
    ]
    by_column: dict[int, list[Segment]] = defaultdict(list)
    for each in late:
        by_column[draft.reach[each][0]].append(each)
    columns = {column: summary("below", by_column[column]) for column in range(draft.width)}
    looks = {column: Counter(map(style, own)) for column, own in by_column.items()}
    data = [each for each in late if draft.reach[each][0]]
    data_looks, size = Counter(map(style, data)), max(lines[0][0].size, 1)
    whole = summary("data", data) | summary("stub", by_column[0]) | summary("top", lines[0])
    whole |= {"columns": draft.width, "rows": rows[-1], "top_of_page": top / draft.sheet.page.height}
    whole |= {
        "first_on_page": sum(each.bottom < top for each in draft.sheet.segments),
        "corner": draft.reach[lines[0][0]][0],
    }
    rules, figures = 0, 0
    for number, line in enumerate(lines):
        early = number < MAX_HEADER_LINES
        after = lines[number + 1] if number + 1 < len(lines) else []
        end = after[0].baseline - 0.4 * size if after else line[0].baseline + size
        ruled = draft.ruled_share(line[0].baseline, end, left, right)
        shared = whole | summary("line", line) | summary("next", after if early else [])
        shared |= {
            "line": number,
            "row": rows[number],
            "filled": len(line) / draft.width,
            "first_column": draft.reach[line[0]][0],
            "rules_above": rules,
            "figures_above": figures,
            "ruled": ruled,
            "starts": draft.starts[number],
            "next_starts": draft.starts[number + 1] if after else ABSENT,
            "like_top": sum(style(each) == style(lines[0][-1]) for each in line) / len(line),
            "like_data": sum(data_looks[style(each)] for each in line) / len(line) / (len(data) or 1),
        }
        rules, figures = rules + (ruled > 0.8), figures + (shared["line_numeric"] > 0.4)
        for each in line:
            start, stop = draft.reach[each]
            if early or start < _MAX_HEADER_COLUMNS:
                alike = (
                    looks[start][style(each)] / len(by_column[start]) if by_column[start] and start in looks else ABSENT
                )
                own = {"column": start, "span": stop - start, "like_column": alike}
                yield (
                    each,
                    shared | columns[start] | own | {"own_like_data": data_looks[style(each)] / (len(data) or 1)},
                )
