"""Names with one figure each look just like a table of contents. Only the figures tell them apart."""

import re
from collections import defaultdict
from itertools import pairwise

from preflight.engines.pdf.layout.analysis.parts import Segment

_FIGURE = re.compile(r"[-–−(]?[$€£]? ?\d[\d,]*(?:\.\d\d)?\)?")
_MIN_ROWS = 4


def ledger_entries(rows: list[list[Segment]]) -> list[tuple[Segment, Segment]]:
    """Each name with its figure, where figures stand flush right and, unlike the numbers of pages, do not rise."""
    columns: dict[int, list[tuple[Segment, Segment]]] = defaultdict(list)
    for name, figure in (row[-2:] for row in rows if len(row) > 1):
        is_apart = name.leader or figure.left - name.right > 3 * name.size
        if is_apart and _FIGURE.fullmatch(figure.text) and sum(map(str.isalpha, name.text)) > 2:
            edge = next((each for each in columns if abs(each - figure.right) < 0.6 * figure.size), round(figure.right))
            columns[edge].append((name, figure))
    found = []
    for entries in columns.values():
        values = [int(re.sub(r"\D", "", figure.text)[:18]) for _, figure in entries]
        if len(entries) >= _MIN_ROWS and sum(b < a for a, b in pairwise(values)) > max(len(values) / 5, 1):
            found += entries
    return found
