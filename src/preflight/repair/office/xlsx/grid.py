"""Where a drawing lies on its sheet, in points."""

from preflight.engines.contract import Box
from preflight.engines.ooxml.markup import EMU_PER_POINT, Element, attribute, child, integer, points, shown, truthy
from preflight.engines.ooxml.package import Package
from preflight.engines.xlsx.markup import LAST_COLUMN, X

# A column's width is given in digits of the usual font.
_DIGIT, _USUAL_DIGITS, _USUAL_HEIGHT = 5.25, 9.14, 15.0
_CHART_SHEET: Box = (0, 0, 680, 495)


class Grid:
    def __init__(self, package: Package, part: str) -> None:
        # Of the columns and the rows that have a size of their own, from 0.
        self._sizes: tuple[dict[int, float], dict[int, float]] = {}, {}
        number = 0
        for item in package.stream(part, X + "row"):
            number = integer(item.get("r"), number + 1)
            if item.tag == X + "row" and (truthy(item.get("hidden")) or item.get("ht")):
                self._sizes[1][number - 1] = 0 if truthy(item.get("hidden")) else points(item.get("ht"), 1)
        usual = child(item, X + "sheetFormatPr")
        self._usual = (
            points(attribute(usual, "defaultColWidth"), 1, _USUAL_DIGITS) * _DIGIT,
            points(attribute(usual, "defaultRowHeight"), 1, _USUAL_HEIGHT),
        )
        for span in shown(child(item, X + "cols")):
            width = 0 if truthy(span.get("hidden")) else points(span.get("width"), 1, _USUAL_DIGITS) * _DIGIT
            columns = range(max(integer(span.get("min")), 1) - 1, min(integer(span.get("max")), LAST_COLUMN))
            self._sizes[0].update(dict.fromkeys(columns, width))

    def box(self, anchor: Element) -> Box:
        start, end, at, size = (child(anchor, "{*}" + name) for name in ("from", "to", "pos", "ext"))
        left, top = self._corner(start) if start is not None else _pair(at, "x", "y")
        if end is not None:
            right, bottom = self._corner(end)
            return left, top, max(left, right), max(top, bottom)
        width, height = _pair(size, "cx", "cy")
        return (left, top, left + width, top + height) if width or height else _CHART_SHEET

    def _corner(self, marker: Element) -> tuple[float, float]:
        def along(axis: int, name: str) -> float:
            index, sizes, usual = integer(marker.findtext("{*}" + name)), self._sizes[axis], self._usual[axis]
            offset = points(marker.findtext(f"{{*}}{name}Off"), EMU_PER_POINT) if sizes.get(index) != 0 else 0
            return index * usual + sum(size - usual for at, size in sizes.items() if at < index) + offset

        return along(0, "col"), along(1, "row")


def _pair(element: "Element | None", first: str, second: str) -> tuple[float, float]:
    return points(attribute(element, first), EMU_PER_POINT), points(attribute(element, second), EMU_PER_POINT)
