"""Removes files whose time is up. What was made from a file goes with it; answers and corrections stay."""

from sqlalchemy import delete, select, update

from preflight.fixes.standing import publish_standing
from preflight.fixes.tables import EmblemRow, Fix, PageRow, QuestionRow
from preflight.inventory.items import lock_inventory
from preflight.inventory.tables import Version
from preflight.inventory.versions import file_of
from preflight.platform import clock
from preflight.platform.jobs import Handler
from preflight.retention.requests import is_being_scanned
from preflight.uploads.intents import PURGE_SOURCE, status_of
from preflight.uploads.tables import Upload
from preflight.workbench import Workbench

_SAME_FILE = ("project_id", "environment", "sha256", "file_name")


def purge_source(bench: Workbench, upload_id: str) -> None:
    """Removes an upload's content once its time is up, and never under a running scan."""
    with bench.runtime.write() as db:
        upload = db.lock(Upload, upload_id)
        if upload is None or is_being_scanned(db, upload_id):
            return
        if upload.status == "ready" and upload.expires_at <= clock.now():
            upload.status = "deleting"
        upload.status = status_of(upload)
        versions = db.scalars(select(Version.id).where(Version.upload_id == upload_id)).all()
    if upload.status in ("deleting", "expired", "rejected"):
        bench.runtime.store.delete_folder(upload.folder)
        for version_id in versions:
            _pass_on(bench, version_id, upload)
            purge_version(bench, version_id)
        with bench.runtime.write() as db:
            db.change(update(Version).where(Version.upload_id == upload_id).values(upload_id=None))
            db.change(
                update(Upload).where(Upload.id == upload_id, Upload.status == "deleting").values(status="deleted")
            )


def _pass_on(bench: Workbench, version_id: str, ending: Upload) -> None:
    """A fix keeps its files while another upload of the same file lasts."""
    with bench.runtime.write() as db:
        if (version := db.get(Version, version_id)) and version.fix and version.upload_id == ending.id:
            same = select(Upload.id).where(Upload.status == "ready", Upload.expires_at > clock.now())
            same = same.filter_by(**{name: getattr(ending, name) for name in _SAME_FILE})
            version.upload_id = db.scalar(same.order_by(Upload.expires_at.desc()).limit(1)) or ending.id


def purge_upload_now(bench: Workbench, upload_id: str) -> None:
    with bench.runtime.write() as db:
        db.change(update(Upload).where(Upload.id == upload_id).values(expires_at=clock.now()))
    purge_source(bench, upload_id)


def purge_version(bench: Workbench, version_id: str) -> None:
    """Unless its file is still kept."""
    with bench.runtime.read() as db:
        if (version := db.get(Version, version_id)) is None or file_of(db, version):
            return
        made = db.scalars(select(Version.id).filter_by(made_from=version_id, is_stored=True)).all()
    for each in made:
        purge_version(bench, each)
    with bench.runtime.write() as db:
        lock_inventory(db, version.project_id)
        if (version := db.get(Version, version_id)) is None or file_of(db, version):
            return
        # Under the lock, or a fix that fetches the file again meanwhile would lose it.
        bench.runtime.store.delete_folder(version.folder)
        version.is_stored, version.expires_at = False, None
        fixes = select(Fix.id).where(Fix.version_id == version_id)
        db.change(delete(PageRow).where(PageRow.fix_id.in_(fixes)))
        db.change(delete(EmblemRow).where(EmblemRow.fix_id.in_(fixes)))
        emptied = {"question": None, "picture": None, "has_picture": False, "draft": None, "problem": None}
        db.change(update(QuestionRow).where(QuestionRow.fix_id.in_(fixes)).values(emptied))
        publish_standing(db, version_id)


HANDLERS = [Handler(PURGE_SOURCE, purge_source)]
