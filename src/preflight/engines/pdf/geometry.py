"""Boxes and matrices. A box is left, top, right, bottom, in points from the top left of the displayed page."""

from collections.abc import Iterable, Sequence

from preflight.engines.contract import Box

Matrix = tuple[float, float, float, float, float, float]
IDENTITY: Matrix = (1.0, 0.0, 0.0, 1.0, 0.0, 0.0)
NOWHERE: Box = (0.0, 0.0, 0.0, 0.0)
FAR = 1e30  # Damaged numbers overflow beyond this, into infinities that no report can hold.


def multiply(first: Sequence[float], second: Matrix) -> Matrix:
    a, b, c, d, e, f = first
    g, h, i, j, k, m = second
    return (a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, e * g + f * i + k, e * h + f * j + m)


def inverse(matrix: Matrix) -> Matrix:
    a, b, c, d, e, f = matrix
    scale = a * d - b * c
    return (d / scale, -b / scale, -c / scale, a / scale, (c * f - d * e) / scale, (b * e - a * f) / scale)


def transform(rectangle: Sequence[float], matrix: Matrix) -> Box:
    x0, y0, x1, y1 = rectangle
    a, b, c, d, e, f = matrix
    if b or c:
        xs = (x0 * a + y0 * c, x1 * a + y0 * c, x0 * a + y1 * c, x1 * a + y1 * c)
        ys = (x0 * b + y0 * d, x1 * b + y0 * d, x0 * b + y1 * d, x1 * b + y1 * d)
        x0, y0, x1, y1 = min(xs), min(ys), max(xs), max(ys)
    else:
        x0, y0, x1, y1 = x0 * a, y0 * d, x1 * a, y1 * d
        if x1 < x0:
            x0, x1 = x1, x0
        if y1 < y0:
            y0, y1 = y1, y0
    return (x0 + e, y0 + f, x1 + e, y1 + f) if -FAR < x0 + y0 + x1 + y1 + 2 * (e + f) < FAR else NOWHERE


def union(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return (min(lefts), min(tops), max(rights), max(bottoms))


def intersection(first: Box, second: Box) -> Box:
    left, top, right, bottom = first
    # Calls of min and max would take three times as long, and this runs for every shape.
    left = second[0] if second[0] > left else left
    top = second[1] if second[1] > top else top
    right = second[2] if second[2] < right else right
    bottom = second[3] if second[3] < bottom else bottom
    return (left, top, right, bottom) if left <= right and top <= bottom else NOWHERE


def area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def shared_width(first: Box, second: Box) -> float:
    """Negative where a gap lies between them."""
    return min(first[2], second[2]) - max(first[0], second[0])


def shared_height(first: Box, second: Box) -> float:
    return min(first[3], second[3]) - max(first[1], second[1])


def grown(box: Box, by: float) -> Box:
    return (box[0] - by, box[1] - by, box[2] + by, box[3] + by)


def holds_centre(outer: Box, inner: Box) -> bool:
    return outer[0] <= (inner[0] + inner[2]) / 2 <= outer[2] and outer[1] <= (inner[1] + inner[3]) / 2 <= outer[3]
