"""Puts the areas of a page in reading order.

What stands above something comes before it. For two areas in different columns, a model decides.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from preflight.engines.pdf.geometry import shared_width
from preflight.engines.pdf.joining import is_right_to_left
from preflight.engines.pdf.layout.analysis.learned.deciding import Deciding, decide
from preflight.engines.pdf.layout.analysis.learned.surroundings import Features, Indexes, Surroundings
from preflight.engines.pdf.layout.analysis.parts import Area, Paragraph, Picture, Segment, Table

_MAX_AREAS = 400  # on one page; more are read as they are painted
_MAX_PAIRS = 3000  # on one page, the nearest
_LIST_REACH = 40  # points
_OF_LINE = (
    "scale", "bold", "marked", "numeric", "label", "starts_lower", "ends_colon", "ends_sentence", "leader", "tabular",
    "rule_after", "rule_before", "rule_after_length", "panel_height", "widget_level", "widget_after", "lane_up",
    "lane_down", "in_row", "length",
)  # fmt: skip


def order_pages(pages: list[list[Area]], around: Surroundings) -> Deciding[list[list[Area]]]:
    texts = [
        sorted((each for each in areas if not isinstance(each, Picture)), key=lambda each: each.order)
        for areas in pages
    ]
    found = [_pairs(areas, around) for areas in texts]
    subjects = [(areas[a], areas[b]) for areas, (_, pairs, _) in zip(texts, found, strict=True) for a, b in pairs.T]
    parts = [features for _, _, features in found if features]
    features = {name: np.concatenate([part[name] for part in parts]) for name in (parts[0] if parts else ())}
    answers, start, ordered = np.array((yield from decide("order", subjects, features))), 0, []
    for areas, own, (precedes, (first, second), described) in zip(pages, texts, found, strict=True):
        leads = 2 * answers[start : start + len(first)] - 1
        if described:
            leads[_are_lists(own, first, second)] = 1
        precedes[first, second], precedes[second, first] = leads.clip(0), (-leads).clip(0)
        start += len(first)
        ordered.append(with_pictures(_sorted(own, precedes), [each for each in areas if isinstance(each, Picture)]))
    return ordered


def _are_lists(areas: list[Area], first: Indexes, second: Indexes) -> NDArray[np.bool_]:
    """Two lists of bullets that stand side by side are read one after the other, with their headings."""
    left, top, right, bottom = np.array([each.box for each in areas]).T
    bullets = np.array(
        [bool(isinstance(each, Paragraph) and each.marker and not each.marker.positions) for each in areas]
    )
    near = np.maximum(np.subtract.outer(top, bottom), np.subtract.outer(top, bottom).T) < _LIST_REACH
    column = np.minimum.outer(right, right) - np.maximum.outer(left, left) > 2
    in_list = (near & column & bullets).sum(axis=1) > 1
    has_fields = any(each.subtype == "Widget" for each in areas[0].page.annotations)
    found: NDArray[np.bool_] = in_list[first] & in_list[second] & (not has_fields)
    return found


def first_line(area: Area) -> Segment:
    if isinstance(area, Table):
        return next(cell.segments[0] for cell in area.cells if cell.segments)
    assert isinstance(area, Paragraph)
    return area.lines[0]


def _pairs(areas: list[Area], around: Surroundings) -> tuple[NDArray[np.float32], Indexes, Features]:
    """How strongly each area must precede each other, the pairs that are left open, and their features."""
    count = len(areas) if len(areas) <= _MAX_AREAS else 0
    if count < 2:
        return np.zeros((count, count), np.float32), np.empty((2, 0), np.intp), {}
    left, top, right, bottom = np.array([each.box for each in areas], np.float32).T
    if sum(is_right_to_left(first_line(each).text) for each in areas) > count / 2:
        left, right = -right, -left
    stacked = np.minimum.outer(right, right) - np.maximum.outer(left, left) > 2
    above = stacked & np.less.outer(top + bottom, top + bottom)
    weights = above.astype(np.float32)
    # Something that reaches across both, between them, settles it too.
    settled = (weights @ weights) > 0
    is_open = ~stacked & ~settled & ~settled.T & np.less.outer(left, left)
    first, second = is_open.nonzero()
    if len(first) > _MAX_PAIRS:
        nearest = np.argsort(np.abs(top[first] - top[second]), kind="stable")[:_MAX_PAIRS]
        first, second = first[nearest], second[nearest]
    if not len(first):
        return 3 * weights, np.empty((2, 0), np.intp), {}
    lines = np.array([first_line(each).index for each in areas], np.intp)
    last = np.array([each.lines[-1].index if isinstance(each, Paragraph) else -1 for each in areas], np.intp)
    size, sizes = np.maximum(around.of("size", lines), 1), np.array([len(getattr(each, "lines", ())) for each in areas])
    level = np.abs(np.subtract.outer(top, top)) < 0.4 * size[:, None]
    beside = is_open | is_open.T
    has_partner = (level & beside).any(axis=1)
    # The areas that stand in a's column and beside b, and the reverse.
    column_a, column_b = stacked[first] & beside[second], stacked[second] & beside[first]
    paragraphs = [each for each in areas if isinstance(each, Paragraph)]
    woven = sum(not 0 <= b.order - a.last_order <= 1 for each in paragraphs for a, b in pairwise(each.lines))
    features: dict[str, NDArray[np.generic]] = {
        "painted": (second - first).clip(-20, 20),
        "tops": (top[second] - top[first]) / size[first],
        "bottoms": (bottom[second] - bottom[first]) / size[first],
        "under": (top[first] - bottom[second]) / size[first],
        "over": (top[second] - bottom[first]) / size[first],
        "gap": (left[second] - right[first]) / size[first],
        "offset": (left[second] - left[first]) / areas[0].page.width,
        "areas": np.full(len(first), count),
        "jumps": np.full(len(first), np.diagonal(above, -1).mean()),
        "from_top": np.full(len(first), (np.diff(top) > -2).mean()),
        "woven": np.full(len(first), woven / max(sizes.sum() - len(paragraphs), 1)),
        "widgets": np.full(len(first), sum(each.subtype == "Widget" for each in areas[0].page.annotations)),
        "painted_between": (column_a & (np.arange(count) > second[:, None])).sum(axis=1) / column_a.sum(axis=1).clip(1),
    }
    for name, own, column in (("a", first, column_a), ("b", second, column_b)):
        members = column.sum(axis=1).clip(1)
        features |= {
            f"{name}_width": (right - left)[own] / size[own],
            f"{name}_lines": sizes[own],
            f"{name}_y": top[own] / areas[0].page.height,
            f"{name}_column": members,
            f"{name}_partners": (column & has_partner).sum(axis=1) / members,
            f"{name}_column_lines": (column * sizes).sum(axis=1) / members,
            f"{name}_column_width": (column * (right - left)).max(axis=1) / size[own],
            f"{name}_column_scale": (column * size).sum(axis=1) / members / size[first],
            f"{name}_column_top": (top[own] - np.where(column, top, 1e6).min(axis=1)) / size[own],
            f"{name}_column_bottom": (np.where(column, bottom, 0).max(axis=1) - bottom[own]) / size[own],
        }
        features |= around.at(f"{name}_", lines[own], _OF_LINE) | around.at(
            f"{name}_last_", last[own], ["ends_sentence", "leader"]
        )
    return 3 * weights, np.array([first, second]), {name: each.astype(np.float32) for name, each in features.items()}


def _sorted(areas: list[Area], precedes: NDArray[np.float32]) -> list[Area]:
    """Next comes the area that least speaks against. Among equals, the first that was painted."""
    if len(precedes) < 2:
        return areas
    against, ordered = precedes.sum(axis=0), []
    for _ in areas:
        at = int(against.argmin())
        # A choice is in doubt if the model overrules it, or would as soon have had another.
        rivals = np.isfinite(against) & (precedes[at] > 0) & (precedes[at] < 0.4) & (against - precedes[at] < 0.4)
        areas[at].out_of_order = bool(against[at] > 0.4 or rivals.any())
        ordered.append(areas[at])
        against -= precedes[at]
        against[at] = np.inf
    return ordered


def with_pictures(ordered: list[Area], pictures: list[Picture]) -> list[Area]:
    for picture in sorted(pictures, key=lambda area: area.box[1::-1]):
        ordered.insert(_place_of(picture, ordered), picture)
    return ordered


def _place_of(picture: Area, ordered: list[Area]) -> int:
    """After what stands above it in its column, or else before the first thing that is not above it."""
    box = picture.box
    above = [at for at, area in enumerate(ordered) if shared_width(area.box, box) > 0 and area.box[1] < box[1]]
    start = max(above, key=lambda at: ordered[at].box[1]) + 1 if above else 0
    while start < len(ordered) and ordered[start].box[3] <= box[1] + 2:
        if start and above and ordered[start].box[1] < ordered[start - 1].box[1]:
            break
        start += 1
    return start
