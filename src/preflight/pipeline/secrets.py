"""Takes a login's secrets out of a result. A page may well show the name that was typed into it."""

import re
from collections.abc import Collection
from dataclasses import replace
from html import escape

from preflight.engines.contract import EngineResult, Location
from preflight.engines.web.states.driving import SHORTEST_SECRET, spellings_of

MASK = "[secret]"


class Masker:
    def __init__(self, secrets: Collection[str]) -> None:
        forms = {
            form for each in secrets if len(each) >= SHORTEST_SECRET for form in (*spellings_of(each), escape(each))
        }
        # A quotation may be cut off in the middle of one.
        cut = {f"{form[:end]}…" for form in forms for end in range(SHORTEST_SECRET, len(form))}
        longest_first = sorted(forms | cut, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first)), re.IGNORECASE) if forms else None

    def text(self, text: str) -> str:
        return self._pattern.sub(MASK, text) if self._pattern else text

    def result(self, result: EngineResult) -> None:
        if self._pattern is None:
            return
        result.observations = [
            replace(
                each,
                location=self._location(each.location),
                surroundings=each.surroundings and self.text(each.surroundings),
                address=each.address and self.text(each.address),
            )
            for each in result.observations
        ]
        result.limitations = [
            replace(each, message=self.text(each.message), names=tuple(map(self.text, each.names)))
            for each in result.limitations
        ]
        if page := result.fetched:
            links = [each for each in page.links if self.text(each) == each]
            withheld = page.links_withheld + len(page.links) - len(links)
            result.fetched = replace(page, final_url=self.text(page.final_url), links=links, links_withheld=withheld)

    def _location(self, location: Location) -> Location:
        values = {name: getattr(location, name) for name in Location.__dataclass_fields__}
        return replace(location, **{name: self.text(each) for name, each in values.items() if isinstance(each, str)})  # type: ignore[arg-type]
