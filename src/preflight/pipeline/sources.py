"""The things that can be examined."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from preflight.engines.contract import ViewKind
from preflight.engines.intake.contract import Intake
from preflight.engines.web.journeys import App
from preflight.engines.web.options import Wait
from preflight.platform.content import Content, sha256_of
from preflight.platform.failures import FetchFailure
from preflight.standards.kinds import DOCUMENT_TYPES, document_named
from preflight.standards.rules import AssetType


@dataclass
class File:
    data: Content = field(repr=False)
    # An upload has been through intake. For any other file, examining fills this in, even if the engine then fails.
    intake: Intake | None = None
    # An HTML file at `root / path` is opened there, with `root` served as its site. With no root, the
    # path only says whether it is XHTML.
    root: Path | None = None
    path: str = ""
    # The pages of a bundle to check, if not all.
    pages: Collection[str] = ()
    app: App = App()  # noqa: RUF009
    # The journeys and the named routes are taken once, with one page of all.
    with_journeys: bool = True
    view: ViewKind | None = None

    @cached_property
    def digest(self) -> str:
        return sha256_of(self.data)


@dataclass(frozen=True, slots=True)
class Url:
    url: str
    wait: Wait | None = None
    screenshot: bool = False
    # A crawl follows what the page leads to, and wants to know which kind of document a download is.
    crawled: bool = False
    # The kinds of document to examine, if that is what the URL gives.
    documents: Collection[AssetType] = ()
    # Its name suggests a document, so it is fetched before a browser is tried.
    named_as_document: bool = False
    # The URL that was asked for, where a redirect from it has already been followed.
    reached_from: str | None = None
    with_journeys: bool = True
    view: ViewKind | None = None

    @classmethod
    def alone(cls, url: str, wait: Wait | None, *, screenshot: bool = False, with_journeys: bool = True) -> "Url":
        """A page or a document, whichever it gives."""
        is_named = document_named(url) is not None
        return cls(url, wait, screenshot, False, DOCUMENT_TYPES, is_named, with_journeys=with_journeys)


class DocumentFound(FetchFailure):
    """A URL gave a document of a kind that was not asked for. `asset_type` is None where no engine reads the kind."""

    def __init__(self, asset_type: AssetType | None, message: str) -> None:
        super().__init__("not_html", message)
        self.asset_type = asset_type
