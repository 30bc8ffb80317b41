"""Decides which segments are in tables."""

import numpy as np

from preflight.engines.pdf.geometry import holds_centre
from preflight.engines.pdf.layout.analysis.learned.deciding import Deciding, Numbers, by_name, decide
from preflight.engines.pdf.layout.analysis.learned.surroundings import SIDES, Features, Surroundings
from preflight.engines.pdf.layout.analysis.parts import Sheet, Table
from preflight.engines.pdf.layout.analysis.segments import rows_of
from preflight.engines.pdf.layout.analysis.tables.ledgers import ledger_entries

_LEDGER = 0.85  # so likely a table that it is read as one, and a person is asked
_NEIGHBOURS = (
    "numeric", "length", "in_row", "bold", "starts_lower", "label", "marked", "ends_colon", "gap_up", "gap_down",
    "aligned_left", "aligned_right", "rule_down", "caption",
)  # fmt: skip


def find_tabular(sheets: list[Sheet], around: Surroundings) -> Deciding[None]:
    """A second look knows what the first made of each segment's neighbours."""
    segments = around.segments
    own = np.arange(len(segments))
    around.own |= _lattices(sheets, len(segments))
    features = around.at("", own)
    for side in SIDES:
        features |= around.at(f"{side}_", around.sides[side], _NEIGHBOURS)
        features |= around.between(f"to_{side}_", own, around.sides[side])
    around.own["guess"] = np.array((yield from decide("tabular-guess", segments, features)), np.float32)
    features |= around.at("", own, ["guess"]) | _smoothed(sheets, around)
    for side in SIDES:
        features |= around.at(f"{side}_", around.sides[side], ["guess"])
        features |= around.at(f"far_{side}_", around.beside(side, around.sides[side]), ["guess"])
    probabilities = yield from decide("tabular", segments, features)
    around.own["tabular"] = np.array(probabilities, np.float32)
    for segment, probability in zip(segments, probabilities, strict=True):
        segment.tabular = probability
    for sheet in (each for each in sheets if not each.widgets):
        for segment in (each for entry in ledger_entries(rows_of(sheet.segments)) for each in entry):
            segment.tabular = max(segment.tabular, _LEDGER)


def _described(table: Table) -> dict[str, float]:
    cells = table.cells
    filled = [cell for cell in cells if cell.segments]
    sizes = [segment.look.size for cell in filled for segment in cell.segments]
    return {
        "lattice_rows": cells[-1].row + 1,
        "lattice_columns": table.column_count,
        "lattice_filled": len(filled) / len(cells),
        "lattice_regular": len(cells) / (cells[-1].row + 1) / table.column_count,
        "lattice_lines": len(sizes) / len(filled),
        "lattice_most_lines": max(len(cell.segments) for cell in filled),
        "lattice_sizes": max(sizes) / max(min(sizes), 1),
        "lattice_height": (table.box[3] - table.box[1]) / table.page.height,
        "lattice_colons": sum(cell.text.endswith(":") for cell in filled) / len(filled),
    }


def _lattices(sheets: list[Sheet], count: int) -> Features:
    names = ("rows", "columns", "filled", "regular", "lines", "most_lines", "sizes", "height", "colons", "number")
    found = {f"lattice_{name}": np.zeros(count, np.float32) for name in names}
    for sheet in sheets:
        for number, table in reversed(list(enumerate(sheet.lattices, 1))):
            inside = [each.index for each in sheet.segments if holds_centre(table.box, each.box)]
            for name, value in (by_name([_described(table)]) | {"lattice_number": np.float32(number)}).items():
                found[name][inside] = value
    return found


def _smoothed(sheets: list[Sheet], around: Surroundings) -> Features:
    """The mean of the first look over each segment's row, the rows near it, its column and its lattice."""
    parts: list[dict[str, Numbers]] = []
    start = 0
    for sheet in sheets:
        end = start + len(sheet.segments)
        for first in range(start, end, 256):
            own, others = slice(first, min(first + 256, end)), slice(max(first - 256, start), min(first + 512, end))
            left, right, y, size, lattice = (
                around.own[name][own, None] for name in ("left", "right", "baseline", "size", "lattice_number")
            )
            guess, down = around.own["guess"][None, others], (around.own["baseline"][None, others] - y) / size.clip(1)
            column = (around.own["left"][None, others] < right) & (around.own["right"][None, others] > left)
            groups = {
                "row": np.abs(down) < 0.5,
                "above": (down < -0.5) & (down > -3.5),
                "below": (down > 0.5) & (down < 3.5),
                "far_above": (down < -0.5) & (down > -10),
                "far_below": (down > 0.5) & (down < 10),
                "column_above": column & (down < -0.5) & (down > -8),
                "column_below": column & (down > 0.5) & (down < 8),
                "lattice": (around.own["lattice_number"][None, others] == lattice) & (lattice > 0),
            }
            means = {
                name: ((each * guess).sum(axis=1) - 0.01) / (each.sum(axis=1) + 0.01) for name, each in groups.items()
            }
            parts.append({f"guess_{name}": each for name, each in means.items()})
        start = end
    return {name: np.concatenate([part[name] for part in parts]) for name in (parts[0] if parts else ())}
