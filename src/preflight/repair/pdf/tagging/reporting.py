"""Tells the user what was tagged."""

from collections import Counter
from collections.abc import Iterator

from preflight.engines.common.wording import counted, excerpt
from preflight.engines.contract import Location
from preflight.engines.pdf.layout.analysis.parts import Paragraph, Region
from preflight.repair.contract import Guess

_NOUNS = {"H": "heading", "P": "paragraph", "L": "list", "Table": "table", "Figure": "figure", "Note": "footnote"}


def _all(regions: list[Region]) -> list[Region]:
    return [each for region in regions for each in region.walk() if isinstance(each, Region)]


def counts_of(regions: list[Region]) -> Counter[str]:
    return Counter(region.role.rstrip("123456") for region in _all(regions))


def summary_of(counts: Counter[str]) -> str:
    *parts, last = [counted(counts[role], noun) for role, noun in _NOUNS.items() if counts[role]] or ["no text"]
    return f"{', '.join(parts)} and {last}" if parts else last


def guesses_in(regions: list[Region]) -> Iterator[tuple[str, Guess]]:
    """All but the paragraphs, each with its noun."""
    for region in _all(regions):
        role, area = region.role.rstrip("123456"), region.area
        if area and role in _NOUNS and role != "P":
            noun = f"level {region.role[1:]} heading" if role == "H" else _NOUNS[role]
            words = excerpt(area.text) if isinstance(area, Paragraph) else None
            yield _NOUNS[role], Guess(f"Tagged a {noun}.", Location(page_number=area.page.number, excerpt=words))
