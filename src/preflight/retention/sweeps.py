"""What is done by the clock: each minute, whatever has expired; each day, the blobs that nothing names."""

from datetime import timedelta
from itertools import groupby

from sqlalchemy import delete, select, update

from preflight.connections.tables import Publication
from preflight.inventory.tables import Version
from preflight.inventory.versions import file_of
from preflight.pipeline.reuse import LIFETIME
from preflight.platform import clock
from preflight.platform.jobs import Handler, Job
from preflight.platform.runtime import Db, Runtime
from preflight.retention.files import purge_source, purge_version
from preflight.retention.requests import delete_scan
from preflight.scans.admission import SITE_WINDOW
from preflight.scans.jobs import FINISH_SITE
from preflight.scans.tables import Artifact, KeptExamination, Scan
from preflight.tenants.access import operator
from preflight.tenants.idempotency import KEPT_FOR
from preflight.tenants.tables import IdempotencyRecord, Organization, Project
from preflight.uploads.intents import NEVER, end_of
from preflight.uploads.tables import Upload
from preflight.workbench import Workbench

SWEEP_EXPIRED = Job("retention.sweep-expired", "chores")
SWEEP_ORPHANS = Job("retention.sweep-orphans", "chores")
SCHEDULE = {SWEEP_EXPIRED: timedelta(minutes=1), SWEEP_ORPHANS: timedelta(days=1)}
# A blob is written before the row that names it, and a large site's reports take a while.
ORPHAN_AGE = timedelta(hours=24)
FINISHED_JOBS_KEPT = timedelta(hours=25)
_HOLDING_CONTENT = ("awaiting_upload", "uploading", "uploaded", "ready", "deleting")
_BATCH = 500


def sweep_expired(bench: Workbench) -> None:
    runtime, now = bench.runtime, clock.now()
    due = select(Upload.id).where(Upload.status.in_(_HOLDING_CONTENT), Upload.expires_at <= now)
    for (upload_id,) in runtime.rows_in_batches(due, Upload.id, _BATCH):
        purge_source(bench, upload_id)
    ended = select(Version.id).where(Version.expires_at <= now)
    for (version_id,) in runtime.rows_in_batches(ended, Version.id, _BATCH):
        purge_version(bench, version_id)
    _expire_screenshots(runtime)
    with runtime.write() as db:
        db.change(delete(IdempotencyRecord).where(IdempotencyRecord.created_at < now - KEPT_FOR))
        db.change(delete(KeptExamination).where(KeptExamination.created_at < now - LIFETIME))
        _end_overdue_sites(db)
        _expire_reports(db)
        _limit_kept_files(db)
    _forget_finished_jobs(runtime)


def sweep_orphans(bench: Workbench) -> None:
    runtime, cutoff = bench.runtime, clock.now() - ORPHAN_AGE
    # The store may be a folder or bucket that holds other things too.
    old = (key for key, written in runtime.store.listing() if written < cutoff and key.startswith("prj_"))
    for folder, keys in groupby(old, lambda key: key.rpartition("/")[0]):
        with runtime.read() as db:
            named = _keys_named(db, folder.rpartition("/")[2])
        if named is not None:
            for key in set(keys) - named:
                runtime.store.delete(key)


def _keys_named(db: Db, owner_id: str) -> set[str] | None:
    """None while the owner may still come to name more."""
    version = db.scalar(select(Version).where(Version.folder_name == owner_id))
    if version and (version.is_stored or file_of(db, version)):
        return None
    if db.get(Publication, owner_id):
        return None
    if upload := db.get(Upload, owner_id):
        return set() if upload.status in ("rejected", "expired", "deleted") else None
    if (scan := db.get(Scan, owner_id)) and scan.ended_at is None:
        return None
    return {blob.key for blob in db.scalars(select(Artifact.blob).where(Artifact.scan_id == owner_id))}


def _expire_screenshots(runtime: Runtime) -> None:
    expired = select(Artifact.scan_id, Artifact.name, Artifact.blob).where(Artifact.expires_at <= clock.now())
    for scan_id, name, blob in runtime.rows_in_batches(expired, Artifact.scan_id, _BATCH):
        runtime.store.delete(blob.key)
        with runtime.write() as db:
            db.change(delete(Artifact).where(Artifact.scan_id == scan_id, Artifact.name == name))


def _end_overdue_sites(db: Db) -> None:
    overdue = select(Scan).where(Scan.ended_at.is_(None), Scan.created_at <= clock.now() - SITE_WINDOW)
    for scan in db.scalars(overdue).all():
        if scan.record.site:
            db.enqueue(FINISH_SITE, scan.id, turn=scan.organization_id, once=f"deadline-{scan.id}")


def _expire_reports(db: Db) -> None:
    if days := db.settings.report_retention_days:
        old = select(Scan).where(Scan.ended_at < clock.now() - timedelta(days=days), ~Scan.deleting).limit(_BATCH)
        for scan in db.scalars(old).all():
            delete_scan(db, operator(scan.organization_id, scan.project_id), scan.id, "The report retention ended.")


def _limit_kept_files(db: Db) -> None:
    """Once an organization forbids keeping files, those that it has get the longest time that it still allows."""
    for organization in db.scalars(select(Organization)).all():
        if end := end_of(organization.retentions[-1]):
            projects = select(Project.id).where(Project.organization_id == organization.id)
            lasting = (Upload.status == "ready", Upload.expires_at == NEVER, Upload.organization_id == organization.id)
            db.change(update(Upload).where(*lasting).values(expires_at=end))
            fetched = (Version.is_stored, ~Version.lives_by_source, Version.expires_at.is_(None))
            db.change(update(Version).where(Version.project_id.in_(projects), *fetched).values(expires_at=end))


def _forget_finished_jobs(runtime: Runtime) -> None:
    before = (clock.now() - FINISHED_JOBS_KEPT).isoformat()
    while finished := runtime.queue.list_workflows(
        status=["SUCCESS", "ERROR", "CANCELLED"],
        completed_before=before,
        limit=_BATCH,
        load_input=False,
        load_output=False,
    ):
        runtime.queue.delete_workflows([each.workflow_id for each in finished])


HANDLERS = [Handler(SWEEP_EXPIRED, sweep_expired), Handler(SWEEP_ORPHANS, sweep_orphans)]
