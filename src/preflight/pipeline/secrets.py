"""Takes a login's secrets out of a result. A page may well show the name that was typed into it."""

import re
from collections.abc import Collection
from dataclasses import replace

from preflight.engines.contract import EngineResult, FetchedPage, Location, PageView
from preflight.engines.web.options import Login
from preflight.engines.web.secrets import MASK, SHORTEST, Secrets

# The part of a header or cookie that no page shows by chance, as it may show "Bearer" or "en-US".
_TOKEN = re.compile(r"[\w+/%-]{16,}")
_QUOTES = ("snippet", "excerpt", "name", "heading", "near")


class Masker:
    def __init__(self, secrets: Collection[str], login: Login | None = None) -> None:
        sent = [*login.headers.values(), *login.cookies.values()] if login else []
        tokens = [token for value in sent for token in _TOKEN.findall(value) if any(map(str.isdigit, token))]
        self._typed, self._all = Secrets(secrets), Secrets([*secrets, *tokens])
        short = "|".join(re.escape(each) for each in secrets if len(each) < SHORTEST and each.strip())
        self._short = re.compile(rf"(?<!\w)(?:{short})(?!\w)") if short else None

    def text(self, text: str) -> str:
        return self._all.masked(text)

    def result(self, result: EngineResult) -> None:
        if not (self._all or self._short):
            return
        result.observations = [
            replace(
                each,
                message=self.text(each.message),
                location=self._location(each.location),
                other_places=tuple(map(self._location, each.other_places)),
                surroundings=self._optional(each.surroundings),
                address=self._optional(each.address),
            )
            for each in result.observations
        ]
        result.checks = {
            rule: replace(each, note=self._optional(each.note), traceback=self._optional(each.traceback))
            for rule, each in result.checks.items()
        }
        result.limitations = [
            replace(each, message=self.text(each.message), names=tuple(map(self.text, each.names)))
            for each in result.limitations
        ]
        result.fetched = result.fetched and self._page(result.fetched)
        result.embeds = [
            replace(each, url=self.text(each.url), name=each.name and self._quote(each.name)) for each in result.embeds
        ]
        result.view = result.view and self._view(result.view)

    def _quote(self, text: str) -> str:
        return self._short.sub(MASK, self.text(text)) if self._short else self.text(text)

    def _view(self, view: PageView) -> PageView:
        landmarks, headings, stops = (
            [replace(each, name=self._quote(each.name)) for each in entries]
            for entries in (view.landmarks, view.headings, view.stops)
        )
        return replace(view, title=self._quote(view.title), landmarks=landmarks, headings=headings, stops=stops)

    def _optional(self, text: str | None) -> str | None:
        return text and self.text(text)

    def _page(self, page: FetchedPage) -> FetchedPage:
        typed = self._typed
        links = [each for each in page.links if not typed.are_in(each)]
        urls = (url for each in page.resources or () for url in (each.url, each.final_url or ""))
        return replace(
            page,
            final_url=typed.masked(page.final_url),
            shown_url=page.shown_url and typed.masked(page.shown_url),
            refresh_url=page.refresh_url and typed.masked(page.refresh_url),
            canonical_url=page.canonical_url and typed.masked(page.canonical_url),
            links=links,
            links_withheld=page.links_withheld + len(page.links) - len(links),
            sign_out_links=[each for each in page.sign_out_links if not typed.are_in(each)],
            action_links=[each for each in page.action_links if not typed.are_in(each)],
            # They would be kept for reuse.
            resources=None if any(map(self._all.are_in, urls)) else page.resources,
        )

    def _location(self, location: Location) -> Location:
        values = {name: getattr(location, name) for name in Location.__dataclass_fields__}
        masked = {name: self.text(each) for name, each in values.items() if isinstance(each, str)}
        if self._short:
            masked |= {name: self._short.sub(MASK, each) for name, each in masked.items() if name in _QUOTES}
        return replace(location, **masked)  # type: ignore[arg-type]
