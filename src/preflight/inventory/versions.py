"""An item's versions, and their files."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import delete, select

from preflight.inventory.tables import Item, Version
from preflight.platform import clock
from preflight.platform.ids import new_id
from preflight.platform.runtime import Db
from preflight.platform.storage import Blob
from preflight.reports.item_model import FixState, VersionRecord
from preflight.uploads.intents import kept_upload, retained_until
from preflight.uploads.tables import Upload

# A page that changes every day would otherwise grow without end. Those with a file or a fix always stay.
IDLE_VERSIONS_KEPT = 50


@dataclass(frozen=True, slots=True)
class KeptFile:
    blob: Blob
    # None is until it is deleted.
    until: datetime | None


def versions_of(db: Db, item_id: str) -> list[Version]:
    """Newest first."""
    return list(db.scalars(select(Version).where(Version.item_id == item_id).order_by(Version.id.desc())))


def version_with(db: Db, item: Item, sha256: str) -> Version:
    """An original is made if the item has never had this content."""
    known = versions_of(db, item.id)
    return next((each for each in known if each.sha256 == sha256), None) or add_version(db, item, sha256, known)


def add_version(db: Db, item: Item, sha256: str, known: list[Version], version_id: str | None = None) -> Version:
    in_use = {item.version_id, *(each.made_from for each in known), *(each.id for each in known if each.published_at)}
    idle = [each.id for each in known if not (each.fix or each.is_stored or each.upload_id or each.id in in_use)]
    if surplus := idle[IDLE_VERSIONS_KEPT:]:
        db.change(delete(Version).where(Version.id.in_(surplus)))
    version = Version(id=version_id or new_id("ver"), item_id=item.id, project_id=item.project_id, sha256=sha256)
    version.kind, version.folder_name, version.is_paid, version.is_stored = "original", version.id, False, False
    return db.create(version)


def version_of_upload(db: Db, item: Item, upload: Upload) -> Version:
    """Of several uploads of the same bytes, it keeps to the one that stays longest."""
    version = version_with(db, item, upload.sha256)
    held = kept_upload(db, version.upload_id)
    if kept_upload(db, upload.id) and (held is None or held.expires_at < upload.expires_at):
        version.upload_id = upload.id
    version.file_name, version.size_bytes = version.file_name or upload.file_name, upload.size_bytes
    version.page_count = upload.intake.page_count if upload.intake else None
    return version


def make_present(db: Db, item: Item, version: Version, at: datetime) -> None:
    if item.version_id != version.id:
        item.version_id, item.changed_at = version.id, at
        item.sha256 = version.sha256 if item.is_document else None
        follow_fix(db, item)


def follow_fix(db: Db, item: Item) -> None:
    """A fixed copy that has taken its source's place still belongs to the fix that made it."""
    version = db.get(Version, item.version_id) if item.version_id else None
    fix: FixState | None = version.fix if version else None
    while version and version.made_from and not fix:
        version = db.get(Version, version.made_from)
        fix = version.fix if version else None
    item.fix = fix
    item.derive()


def file_of(db: Db, version: Version | None) -> KeptFile | None:
    """None from the moment that its time is up, whenever the sweep comes to it."""
    if version is None:
        return None
    if version.is_stored and version.lives_by_source:
        if source := file_of(db, db.get(Version, version.made_from or "")):
            return KeptFile(version.blob, source.until)
    elif version.is_stored and not (version.expires_at and version.expires_at <= clock.now()):
        return KeptFile(version.blob, version.expires_at)
    upload = kept_upload(db, version.upload_id)
    return KeptFile(upload.blob, retained_until(upload)) if upload else None


def present_version(db: Db, item: Item, version: Version) -> VersionRecord:
    file = file_of(db, version)
    return VersionRecord(
        id=version.id,
        item_id=item.id,
        kind=version.kind,
        sha256=version.sha256,
        size_bytes=version.size_bytes,
        made_from=version.made_from,
        fix_id=version.made_by or (version.fix.id if version.fix else None),
        is_present=item.present and version.id == item.version_id,
        has_file=file is not None,
        retained_until=file.until if file else None,
        created_at=version.created_at,
        published_at=version.published_at,
    )
