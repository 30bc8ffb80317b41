"""Connections and publications, as the API gives them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from preflight.reports.model import Failure

ConnectionType = Literal["folder", "wordpress"]
PublicationStatus = Literal["queued", "running", "published", "refused", "undone"]
# What the public address gave. A folder without `base_url` has none, and is `not_public`.
Live = Literal["confirmed", "stale_cache", "other_content", "unreachable", "not_found", "not_public"]
# A `new_copy` is a fixed copy at another address, and a `linking_page` one whose links now lead there.
# An `alt_text` is that of a picture in WordPress's media library.
Role = Literal["fixed_copy", "modern_copy", "new_copy", "linking_page", "web_version", "alt_text"]
UNDER_WAY = ("queued", "running")


@dataclass(frozen=True, slots=True)
class ConnectionRecord:
    id: str
    project_id: str
    name: str
    type: ConnectionType
    # Without its secrets.
    settings: dict[str, str]
    created_at: datetime


@dataclass(frozen=True, slots=True)
class PublishedFile:
    role: Role
    path: str
    url: str
    sha256: str
    size_bytes: int
    # The digest of what it took the place of. None for a new file.
    replaced: str | None


@dataclass(frozen=True, slots=True)
class PublicationRecord:
    id: str
    project_id: str
    item_id: str
    # The item's address.
    url: str
    fix_id: str
    connection_id: str
    status: PublicationStatus
    # Why it was refused, or why its undo was.
    failure: Failure | None
    files: list[PublishedFile]
    # None until the public address has been asked.
    live: Live | None
    live_message: str | None
    live_checked_at: datetime | None
    notes: list[str]
    # Its undo is queued or running.
    undoing: bool
    can_undo: bool
    created_by: str
    created_at: datetime
    published_at: datetime | None
    undone_by: str | None
    undone_at: datetime | None

    @property
    def is_busy(self) -> bool:
        return self.status in UNDER_WAY or self.undoing or (self.status == "published" and self.live is None)


@dataclass(frozen=True, slots=True)
class Skipped:
    item_id: str
    url: str | None
    code: str
    message: str


@dataclass(frozen=True, slots=True)
class Started:
    data: list[PublicationRecord]
    skipped: list[Skipped]
