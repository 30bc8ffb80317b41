"""Describes each segment of a document by its own looks, its neighbours, and what is drawn around it."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from preflight.engines.pdf.layout.analysis.drawn import WHITE
from preflight.engines.pdf.layout.analysis.learned.deciding import Numbers
from preflight.engines.pdf.layout.analysis.learned.wording import NAMES, shape_of
from preflight.engines.pdf.layout.analysis.parts import Look, Segment, Sheet

Indexes = NDArray[np.intp]
Features = dict[str, Numbers]
FAR = 60.0  # font sizes: what is further off, or missing, counts as this far
ABSENT = -9.0  # every feature of a neighbour that is not there
SIDES = ("up", "down", "before", "after")
_AT_ONCE, _WINDOW = 256, 192  # segments; only so many above and below are compared
_REACH = 7  # font sizes above and below, in which segments are taken to line up
_OWN = (
    "left", "right", "baseline", "size", "order", "last_order", "x", "x_end", "y", "width", "scale", "bold", "italic",
    "fixed", "uniformity", "other_colour", "other_font", "upright", "ends_space", "leader", "tabbed", "underlined",
    "marked", "hang", "starts_bold", "ends_bold", "runs", "page", "landscape", "pitch", "recognized", "style",
)  # fmt: skip
# Places on the page and in the file serve to work out other features, and mean nothing by themselves.
_RAW = frozenset({"left", "right", "baseline", "order", "last_order", "style"})


class Surroundings:
    """It numbers the segments, by page and from the top down. A neighbour that is missing has the number -1."""

    def __init__(self, sheets: Sequence[Sheet], body: Look) -> None:
        self.segments: list[Segment] = []
        for sheet in sheets:
            self.segments += sorted(sheet.segments, key=lambda each: each.baseline)
        styles: dict[Look, int] = {}
        rows = []
        for index, each in enumerate(self.segments):
            each.index = index
            rows.append(_own(each, body, styles.setdefault(each.look, len(styles))) + shape_of(each.text))
        table = np.array(rows, np.float32).reshape(len(rows), len(_OWN) + len(NAMES))
        self.own: Features = dict(zip(_OWN + NAMES, table.T, strict=True))
        parts, start = [], 0
        for sheet in sheets:
            end = start + len(sheet.segments)
            drawn = _drawn_boxes(sheet)
            for first in range(start, end, _AT_ONCE):
                own = slice(first, min(first + _AT_ONCE, end))
                others = slice(max(first - _WINDOW, start), min(own.stop + _WINDOW, end))
                parts.append(self._neighbours(own, others) | self._drawn(own, drawn, end - start))
            start = end
        found = {name: np.concatenate([part[name] for part in parts]) for name in (parts[0] if parts else ())}
        self.sides: dict[str, Indexes] = {side: found.pop(side, np.empty(0)).astype(np.intp) for side in SIDES}
        self.own |= {name: column.astype(np.float32) for name, column in found.items()}
        self._padded: Features = {}

    def at(self, prefix: str, indexes: Indexes, names: Iterable[str] | None = None) -> Features:
        names = [name for name in self.own if name not in _RAW] if names is None else names
        return {f"{prefix}{name}": self.of(name, indexes) for name in names} if len(indexes) else {}

    def of(self, name: str, indexes: Indexes) -> Numbers:
        if name not in self._padded:
            self._padded[name] = np.append(self.own[name], np.float32(ABSENT))
        return self._padded[name][indexes]

    def beside(self, side: str, indexes: Indexes) -> Indexes:
        return np.where(indexes < 0, -1, self.sides[side][indexes])

    def between(self, prefix: str, first: Indexes, second: Indexes) -> Features:
        """How the second stands to the first, in the first's font size."""
        if not len(first):
            return {}

        def change(name: str) -> Numbers:
            return self.of(name, second) - self.of(name, first)

        size = np.maximum(self.of("size", first), 1)
        found = {
            "left": change("left") / size,
            "right": change("right") / size,
            "centre": (change("left") + change("right")) / 2 / size,
            "down": change("baseline") / size,
            "size": change("size") / size,
            "bold": change("bold"),
            "alike": change("style") == 0,
            "order": (self.of("order", second) - self.of("last_order", first)).clip(-30, 30),
        }
        missing = (first < 0) | (second < 0)
        return {f"{prefix}{name}": np.where(missing, np.float32(-FAR), each) for name, each in found.items()}

    def _neighbours(self, own: slice, others: slice) -> dict[str, NDArray[np.generic]]:
        left, right, baseline, size = (self.own[name][own, None] for name in _OWN[:4])
        lefts, rights, baselines, sizes = (self.own[name][None, others] for name in _OWN[:4])
        size, numeric = np.maximum(size, 1), self.own["numeric"][None, others] > 0
        down = (baselines - baseline) / size
        level = np.abs(down) < 0.5 * np.minimum(np.maximum(sizes / size, 1), 1.7)
        stacked = (np.minimum(right, rights) > np.maximum(left, lefts)) & ~level
        gaps = {
            "up": np.where(stacked & (down < 0), -down, FAR),
            "down": np.where(stacked & (down > 0), down, FAR),
            "before": np.where(level & (lefts < left), (left - rights) / size, FAR),
            "after": np.where(level & (lefts > left), (lefts - right) / size, FAR),
        }
        found: dict[str, NDArray[np.generic]] = {}
        for side, each in gaps.items():
            found[f"gap_{side}"] = least = each.min(axis=1).clip(max=FAR)
            found[side] = np.where(least < FAR, each.argmin(axis=1) + others.start, -1)
            if side in ("up", "down"):
                found[f"count_{side}"] = (each < np.minimum(least + 0.3, FAR)[:, None]).sum(axis=1)
        near = (np.abs(down) < _REACH) & ~level
        edges = {"left": lefts - left, "right": rights - right, "centre": (lefts + rights - left - right) / 2}
        in_line = np.zeros_like(near)
        for name, offsets in edges.items():
            aligned = near & (np.abs(offsets) < 0.25 * size)
            found[f"aligned_{name}"], in_line = aligned.sum(axis=1), in_line | aligned
        column = near & stacked
        count = np.maximum(column.sum(axis=1), 1)
        # The lane of white that starts just right of it, as a gutter between columns does.
        lane = right + np.minimum(found["gap_after"].astype(np.float32)[:, None] / 2, 1.5) * size
        crossing = (lefts < lane) & (rights > lane) & ~level
        above = np.where(crossing & (down < 0), -down, FAR).min(axis=1, keepdims=True)
        below = np.where(crossing & (down > 0), down, FAR).min(axis=1, keepdims=True)
        along = (down > -np.minimum(above, 15)) & (down < np.minimum(below, 15)) & ~level
        next_left = right + found["gap_after"].astype(np.float32)[:, None] * size
        lengths = self.own["length"][None, others]
        return found | {
            "in_row": level.sum(axis=1),
            "before_in_row": (level & (lefts < left)).sum(axis=1),
            "row_numeric": (level & numeric).sum(axis=1),
            "row_longest": (level * lengths).max(axis=1),
            "row_left": np.where(level, lefts, left).min(axis=1) / 612,
            "row_width": (np.where(level, rights, right).max(axis=1) - np.where(level, lefts, left).min(axis=1)) / 612,
            "near": near.sum(axis=1),
            "near_numeric": (near & numeric).sum(axis=1),
            "numeric_above": (near & numeric & (down < 0)).sum(axis=1),
            "aligned_numeric": (in_line & numeric).sum(axis=1),
            "column_numeric": (column & numeric).sum(axis=1) / count,
            "column_numeric_below": (stacked & numeric & (down > 0) & (down < 14)).sum(axis=1),
            "column_length": (column * lengths).sum(axis=1) / count,
            "column_lower": (column * self.own["starts_lower"][None, others]).sum(axis=1) / count,
            "column_right": (np.where(column, rights, right).max(axis=1) - right[:, 0]) / size[:, 0],
            "column_left": (left[:, 0] - np.where(column, lefts, left).min(axis=1)) / size[:, 0],
            "lane_up": above[:, 0],
            "lane_down": below[:, 0],
            "lane_starts": (along & (np.abs(lefts - next_left) < 0.3 * size)).sum(axis=1),
            "lane_right": (along & (lefts > lane) & (lefts < next_left + 3 * size)).sum(axis=1),
            "lane_left": (along & (rights < lane) & (rights > left)).sum(axis=1),
            "larger_near": (sizes > 1.08 * size).sum(axis=1),
        }

    def _drawn(self, own: slice, drawn: dict[str, Numbers], count: int) -> dict[str, NDArray[np.generic]]:
        left, right, baseline, size = (self.own[name][own, None] for name in _OWN[:4])
        size = np.maximum(size, 1)
        x, y, rows = (left + right) / 2, baseline - 0.3 * size, np.arange(len(left))
        found: dict[str, NDArray[np.generic]] = {"on_page": np.full(len(left), count)}
        for kind, boxes in drawn.items():
            x0, y0, x1, y1 = boxes.T[:, None]
            over, level = (x0 <= x) & (x1 >= x), (y0 <= y) & (y1 >= y)
            found[f"{kind}_near"] = (over & (y1 > y - 10 * size) & (y0 < y + 10 * size)).sum(axis=1)
            found[f"{kind}_level"] = level.sum(axis=1)
            gaps = {
                "up": (over & (y1 <= y), y - y1, x1 - x0),
                "down": (over & (y0 >= y), y0 - y, x1 - x0),
                "before": (level & (x1 <= left + 2), left - x1, y1 - y0),
                "after": (level & (x0 >= right - 2), x0 - right, y1 - y0),
            }
            for side, (met, gap, length) in gaps.items():
                distances = np.where(met, gap / size, FAR)
                nearest = distances.argmin(axis=1)
                found[f"{kind}_{side}"] = least = distances[rows, nearest].clip(max=FAR)
                found[f"{kind}_{side}_length"] = np.where(least < FAR, length[0, nearest] / size[:, 0], 0)
            if kind == "panel":
                heights = np.where(over & level, (y1 - y0) / size, FAR)
                found["panel_height"], nearest = heights.min(axis=1), heights.argmin(axis=1)
                found["panel_width"] = np.where(heights.min(axis=1) < FAR, (x1 - x0)[0, nearest] / size[:, 0], 0)
        return found


def _own(each: Segment, body: Look, style: int) -> tuple[float, ...]:
    main, look = each.main, each.look
    page, size = main.page, max(look.size, 1)
    return (
        each.left, each.right, main.baseline, look.size, each.order, each.last_order, each.left / page.width,
        each.right / page.width, main.baseline / page.height, (each.right - each.left) / size, size / max(body.size, 1),
        look.bold, look.italic, main.font.fixed_pitch, each.uniformity, look.colour != body.colour,
        look.font != body.font, main.upright, each.content[-1].text[-1:].isspace(), each.leader, each.tabbed,
        each.underlined, each.marker is not None, (each.text_left - each.left) / size, each.runs[0].font.bold,
        each.runs[-1].font.bold, len(each.runs), min(page.number, 3), page.width > page.height,
        (each.right - each.left) / size / len(each.text), not main.painted, style,
    )  # fmt: skip


def _drawn_boxes(sheet: Sheet) -> dict[str, Numbers]:
    drawn, most = sheet.drawn, 1000
    kinds = {
        "rule": [(start, y, end, y) for y, start, end in drawn.level[:most]]
        + [(x, start, x, end) for x, start, end in drawn.upright[:most]],
        "panel": [panel.box for panel in drawn.panels if panel.colour != WHITE][:most],
        "widget": [widget.box for widget in sheet.widgets[:most]],
    }
    # One box that is far away spares the case of none.
    return {kind: np.array([*boxes, (-1e6, -1e6, -1e6, -1e6)], np.float32) for kind, boxes in kinds.items()}
