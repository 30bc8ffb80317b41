"""Answers a scan's requests for a folder's documents from the folder itself."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TypeVar
from urllib.parse import urlsplit

from sqlalchemy import select

from preflight.connections.contract import ConnectionFailure, Entry, Source
from preflight.connections.folders import PRIVATE_HOST, Folder
from preflight.connections.sources import address_of, open_source
from preflight.connections.tables import Connection, Publication
from preflight.engines.contract import Resource
from preflight.pipeline.fetching import Fetched
from preflight.platform.failures import FetchFailure
from preflight.platform.runtime import Runtime
from preflight.standards.kinds import OTHER_DOCUMENTS, document_named, suffix_of

T = TypeVar("T")
_RUNS_AT_ONCE = 8


def is_private(url: str) -> bool:
    """Whether it is the address of a file in a folder that is on no site."""
    return (urlsplit(url).hostname or "").endswith(PRIVATE_HOST)


def as_fetch_failure(failure: ConnectionFailure) -> FetchFailure:
    return FetchFailure(failure.code, failure.message, transient=failure.uncertain)


@dataclass(frozen=True)
class ConnectedFiles:
    """Its listing is made once, and tells which files need not be read again."""

    runtime: Runtime
    connection_id: str
    # No site is crawled beside it, so what the folder lacks is gone.
    alone: bool
    # One file is read sooner without a listing.
    lists: bool = True

    @cached_property
    def _opened(self) -> tuple[Source, str, frozenset[str]]:
        awaited = select(Publication.url).filter_by(connection_id=self.connection_id, awaited=True)
        with self.runtime.read() as db:
            source = open_source(db, connection := db.get(Connection, self.connection_id))
            return source, address_of(connection) if connection else "", frozenset(db.scalars(awaited))

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        return {each.path: each for each in self._opened[0].entries()}

    def entries(self) -> list[Entry]:
        return _asking(lambda: list(self._entries.values()))

    def holds(self, url: str) -> bool:
        """Whether the address is answered here, so that no robots.txt has a say."""
        return _asking(lambda: self._path_of(url)) is not None

    def get(self, url: str, limit: int, known: Resource | None) -> Fetched | None:
        """None for an address that the web must answer."""
        return _asking(lambda: self._get(url, limit, known))

    def _path_of(self, url: str) -> str | None:
        source, home, awaited = self._opened
        is_document = document_named(url) or suffix_of(url) in OTHER_DOCUMENTS
        if not isinstance(source, Folder) or not url.startswith(home) or url in awaited:
            return None
        if (path := source.locate(url)) is None and (self.alone or is_private(url)):
            message = "Its name has a backslash or a character that cannot be shown. Rename the file."
            raise ConnectionFailure("fetch_failed", message)
        is_listed = is_document and (not self.lists or path in self._entries)
        return path if self.alone or is_private(url) or is_listed else None

    def _get(self, url: str, limit: int, known: Resource | None) -> Fetched | None:
        if (path := self._path_of(url)) is None:
            return None
        source = self._opened[0]
        mark = self._entries[path].mark if self.lists and path in self._entries else None
        if mark and known and known.etag == f'"{mark}"':
            return Fetched(url, "", b"", whole=True, unchanged=True)
        if (body := source.read(path)) is None:
            if not (self.alone or is_private(url)):
                return None
            # A disk that is not mounted must not look like deleted files.
            source.check()
            raise FetchFailure("fetch_failed", "The file is not in its folder any more.", http_status=404)
        is_whole = len(body) <= limit
        return Fetched(url, "", body if is_whole else body[:limit], is_whole, mark and f'"{mark}"')


@lru_cache(_RUNS_AT_ONCE)
def files_of_run(_scan_id: str, runtime: Runtime, connection_id: str, alone: bool) -> ConnectedFiles:
    """A run's jobs in one process share one listing."""
    return ConnectedFiles(runtime, connection_id, alone)


def _asking(question: Callable[[], T]) -> T:
    try:
        return question()
    except ConnectionFailure as failure:
        raise as_fetch_failure(failure) from failure
