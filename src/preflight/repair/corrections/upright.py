"""A page as its reader holds it: a sideways one turned, and a tilted scan straight."""

from math import cos, radians, sin

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import Matrix, inverse, transform, union
from preflight.engines.pdf.semantic.model import Item, PageSize


class Upright:
    def __init__(self, page: PageSize) -> None:
        c, s, x, y = cos(radians(page.angle)), sin(radians(page.angle)), page.width / 2, page.height / 2
        self.matrix: Matrix = (c, -s, s, c, x - x * c - y * s, y + x * s - y * c)
        self.bounds = transform((0, 0, page.width, page.height), self.matrix)
        self._is_sideways = abs(s) > abs(c)

    def box(self, box: Box) -> Box:
        """It keeps its size, which the box around a turned box would not."""
        left, top, right, bottom = box
        x, y, _, _ = transform([(left + right) / 2, (top + bottom) / 2] * 2, self.matrix)
        across, down = ((right - left) / 2, (bottom - top) / 2)[:: -1 if self._is_sideways else 1]
        return x - across, y - down, x + across, y + down

    def around(self, items: list[Item]) -> Box:
        """Without the spaces at their ends."""
        shown = [item for item in items if item.key] or items
        return union(self.box((i.words[0], i.top, i.words[-1], i.bottom) if i.words else i.box) for i in shown)

    def on_page(self, box: Box) -> Box:
        return transform(box, inverse(self.matrix))


def middle(box: Box, axis: int) -> float:
    """Axis 0 runs across, and 1 down."""
    return (box[axis] + box[axis + 2]) / 2
