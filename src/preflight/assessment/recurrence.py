"""A fault is the template's when the same thing recurs across pages, whatever holds it."""

from collections import Counter
from collections.abc import Sequence

from preflight.assessment.records import Finding

# Outside a part that looks shared, two pages may have one photo by chance.
RECURRING_PAGES = 3


def recurs(pages: int, *, looks_shared: bool) -> bool:
    return pages >= (2 if looks_shared else RECURRING_PAGES)


def is_on_most(pages: int, all_pages: int) -> bool:
    """So many that a page which is added will have it too, through no doing of its author."""
    return pages >= max(RECURRING_PAGES, all_pages / 2)


def mark_recurring(pages: Sequence[Sequence[Finding]]) -> None:
    counts = Counter(component for page in pages for component in {each.component for each in page})
    own = {each.component for page in pages for each in page if not each.in_template}
    for page in pages:
        for each in page:
            each.in_template = recurs(counts[each.component], looks_shared=each.component not in own)
