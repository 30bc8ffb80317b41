"""Finds which of many boxes meet."""

import numpy as np
from numpy.typing import NDArray

Boxes = NDArray[np.float64]


def meetings(boxes: Boxes, others: Boxes) -> tuple[NDArray[np.intp], NDArray[np.intp], Boxes]:
    """For each two that share some area: their indexes, and the width and height that they share."""
    rows, columns = ((boxes[:, 3, None] > others[:, 1].copy()) & (boxes[:, 1, None] < others[:, 3].copy())).nonzero()
    sides = np.minimum(boxes[rows, 2:], others[columns, 2:]) - np.maximum(boxes[rows, :2], others[columns, :2])
    met = (sides[:, 0] > 0) & (sides[:, 1] > 0)
    return rows[met], columns[met], sides[met]
