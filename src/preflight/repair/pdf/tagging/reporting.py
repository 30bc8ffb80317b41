"""Tells the user what was tagged, and where to look first."""

from collections import Counter

from preflight.engines.common.wording import counted
from preflight.engines.pdf.layout.analysis.parts import Region
from preflight.repair.pdf.job import Job
from preflight.repair.pdf.wording import page_list

DOUBTFUL = 0.65  # A tag with less confidence should be checked.
_NOUNS = {"H": "heading", "P": "paragraph", "L": "list", "Table": "table", "Figure": "figure", "Note": "footnote"}


def _all(regions: list[Region]) -> list[Region]:
    return [each for region in regions for each in region.walk() if isinstance(each, Region)]


def summary_of(regions: list[Region]) -> str:
    counts = Counter(region.role.rstrip("123456") for region in _all(regions))
    *parts, last = [counted(counts[role], noun) for role, noun in _NOUNS.items() if counts[role]] or ["no text"]
    return f"{', '.join(parts)} and {last}" if parts else last


def note_doubts(job: Job, regions: list[Region]) -> None:
    doubts = Counter(each.area.page.number for each in _all(regions) if each.area and (each.confidence or 1) < DOUBTFUL)
    if doubts:
        pages = page_list([number for number, _ in doubts.most_common()])
        job.journal.note(
            "tags_doubtful",
            f"Check {counted(doubts.total(), 'doubtful tag')} first, on {pages}. --reading-view shows them.",
        )
