"""Tells the user what was tagged."""

from collections import Counter

from preflight.engines.common.wording import counted
from preflight.engines.pdf.layout.analysis.parts import Region

_NOUNS = {"H": "heading", "P": "paragraph", "L": "list", "Table": "table", "Figure": "figure", "Note": "footnote"}


def _all(regions: list[Region]) -> list[Region]:
    return [each for region in regions for each in region.walk() if isinstance(each, Region)]


def summary_of(regions: list[Region]) -> str:
    counts = Counter(region.role.rstrip("123456") for region in _all(regions))
    *parts, last = [counted(counts[role], noun) for role, noun in _NOUNS.items() if counts[role]] or ["no text"]
    return f"{', '.join(parts)} and {last}" if parts else last
