"""Phrases that several fixes put in their notes."""

_LISTED_PAGES = 10


def page_list(numbers: list[int]) -> str:
    more = f" and {len(numbers) - _LISTED_PAGES} more" if len(numbers) > _LISTED_PAGES else ""
    return f"page{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:_LISTED_PAGES]))}{more}"
