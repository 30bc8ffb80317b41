"""Line charts, as paths in a box of 100 by 100 that the page stretches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count


@dataclass(frozen=True, slots=True)
class Line:
    label: str
    path: str
    # The last point, which also shows a line of one day.
    dot: str
    latest: int | None


@dataclass(frozen=True, slots=True)
class Chart:
    top: int
    lines: list[Line]


def chart_of(series: Mapping[str, Sequence[int | None]], top: int | None = None) -> Chart:
    """None leaves a gap, since nothing known is not zero."""
    top = top or _round_above(max((value or 0 for values in series.values() for value in values), default=0))
    return Chart(top, [_line(label, values, top) for label, values in series.items()])


def _line(label: str, values: Sequence[int | None], top: int) -> Line:
    steps, point = [], ""
    for index, value in enumerate(values):
        if value is not None:
            point = f"{100 * index / max(len(values) - 1, 1):.1f} {100 - 100 * value / top:.1f}"
            steps.append(f"L{point}" if index and values[index - 1] is not None else f"M{point}h0")
    return Line(label, "".join(steps), f"M{point}h0" if point else "", values[-1] if values else None)


def _round_above(highest: int) -> int:
    """Even, so that the middle of the axis is whole."""
    return next(top for power in count() for each in (2, 4, 6, 8, 10) if (top := each * int(10**power)) >= highest)
