"""Sets of rows in one column, kept as their runs, and an index of areas."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from preflight.engines.xlsx.markup import LAST_ROW, Area

T = TypeVar("T")
_BAND, _LAST_BAND = 64, 1024


@dataclass(frozen=True, slots=True)
class Spans:
    column: int
    # The first and the last row of each run, in turn, from the top down.
    edges: list[int]

    @classmethod
    def of(cls, column: int, runs: Iterable[tuple[int, int]]) -> "Spans":
        edges: list[int] = []
        for top, bottom in sorted(runs):
            if edges and top <= edges[-1] + 1:
                edges[-1] = max(edges[-1], bottom)
            else:
                edges += (top, bottom)
        return cls(column, edges)

    def __bool__(self) -> bool:
        return bool(self.edges)

    def runs(self) -> Iterator[tuple[int, int]]:
        return zip(self.edges[::2], self.edges[1::2], strict=True)

    def rows(self) -> Iterator[int]:
        return (row for top, bottom in self.runs() for row in range(top, bottom + 1))

    def areas(self) -> Iterator[Area]:
        return (Area(top, self.column, bottom, self.column) for top, bottom in self.runs())

    def between(self, top: int, bottom: int) -> "Spans":
        start, stop = bisect_left(self.edges, top), bisect_right(self.edges, bottom)
        # An odd index falls inside a run, which is cut there.
        edges = [top] * (start % 2) + self.edges[start:stop] + [bottom] * (stop % 2)
        return Spans(self.column, edges if top <= bottom else [])

    def outside(self, other: "Spans") -> "Spans":
        limits = [0, *other.edges, max(LAST_ROW, *self.edges[-1:], 0) + 1]
        gaps = zip(limits[::2], limits[1::2], strict=True)
        return Spans(self.column, [edge for above, below in gaps for edge in self.between(above + 1, below - 1).edges])


class AreaIndex(Generic[T]):
    """Finds the things that meet an area, among thousands. They are filed under the bands of rows that they reach."""

    def __init__(self) -> None:
        self._bands: dict[int, list[tuple[Area, T]]] = {}

    @staticmethod
    def _bands_of(area: Area) -> range:
        return range(min(area.top // _BAND, _LAST_BAND), min(area.bottom // _BAND, _LAST_BAND) + 1)

    def add(self, area: Area, thing: T) -> None:
        for band in self._bands_of(area):
            self._bands.setdefault(band, []).append((area, thing))

    def meeting(self, area: Area) -> Iterator[T]:
        return (thing for band in self._bands_of(area) for at, thing in self._bands.get(band, ()) if at.meets(area))
