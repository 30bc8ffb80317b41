"""Adds up the recordings and embeds of many pages."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import get_args

from preflight.engines.contract import Embed, EmbedKind, EmbedState

MAX_PAGES = 1000
_WORST_FIRST = get_args(EmbedState)


@dataclass(slots=True)
class Embedded:
    """One recording or embed, as it is on the page where it is worst off."""

    kind: EmbedKind
    url: str
    name: str | None
    state: EmbedState
    seconds: int | None
    page_count: int
    # The first `MAX_PAGES`: a site's URLs, or a bundle's paths. A page that was scanned by itself is not named.
    pages: list[str]


class EmbedList:
    def __init__(self) -> None:
        self._found: dict[tuple[str, str, str | None], Embedded] = {}

    def add(self, embeds: Iterable[Embed], page: str) -> None:
        for each in embeds:
            self.merge(Embedded(each.kind, each.url, each.name, each.state, each.seconds, 1, [page] * bool(page)))

    def merge(self, new: Embedded) -> None:
        # Streams with no address are told apart by their pages.
        key = (new.kind, new.url, None if new.url else " ".join(new.pages))
        if (known := self._found.get(key)) is None:
            self._found[key] = replace(new, pages=list(new.pages))
            return
        known.name, known.seconds = known.name or new.name, known.seconds or new.seconds
        # A link says nothing of how a player presents it.
        known.state = min(known.state, new.state, key=lambda each: (each == "linked", _WORST_FIRST.index(each)))
        known.page_count += new.page_count
        known.pages += new.pages[: MAX_PAGES - len(known.pages)]

    def listed(self) -> list[Embedded]:
        """Recordings come first, and among each kind those that are on most pages."""
        kinds = get_args(EmbedKind)
        return sorted(self._found.values(), key=lambda each: (kinds.index(each.kind), -each.page_count, each.url))
