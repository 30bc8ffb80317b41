"""What examining a source yields."""

from dataclasses import dataclass, replace
from datetime import datetime

from preflight.engines.contract import EngineResult, FetchedPage, PageLayout, PageView
from preflight.standards.rules import AssetType


@dataclass(frozen=True, slots=True)
class Examined:
    """Plain data. It can be stored, and judged again while the content, the rules and the engine are the same."""

    asset_type: AssetType
    # By path for the files of a bundle, and under "" for anything else.
    results: dict[str, EngineResult]
    # Of the bytes that were examined.
    sha256: str = ""
    # A document's pages, or the HTML files that were checked.
    pages: int = 1
    # Where a URL led.
    final_url: str | None = None
    # When it was examined, if that was in an earlier scan.
    reused_from: datetime | None = None
    # The suffix of an old format, whose modern copy was examined.
    converted_from: str | None = None

    @property
    def fetched(self) -> FetchedPage | None:
        return self.results[""].fetched if self.asset_type == "url" else None

    @property
    def content_digest(self) -> str:
        """A page's is of what it showed, since its source may hold tokens, or be the same shell for every view.
        `assessment.changes` compares two."""
        page = self.fetched
        if not (page and page.content_digest):
            return self.sha256
        return f"{page.content_digest}/{page.style_digest}" if page.style_digest else page.content_digest

    @property
    def views(self) -> list[PageView]:
        return [replace(result.view, page=path) for path, result in self.results.items() if result.view]

    @property
    def layouts(self) -> list[PageLayout]:
        return self.results[""].layouts if "" in self.results else []
