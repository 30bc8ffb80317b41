"""Backup and restore of the embedded default: SQLite and a folder."""

import json
import os
import shutil
import sqlite3
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from preflight.platform.database import DATABASE_FILE
from preflight.platform.errors import SetupError
from preflight.platform.runtime import Runtime
from preflight.platform.vault import KEY_FILE

BLOBS = "blobs"
_ATTEMPTS = 5


def back_up(runtime: Runtime, archive: Path, *, with_secret_key: bool) -> list[str]:
    """Safe beside a running service. Returns the keys of the blobs that the database names and the store lacks."""
    folder, key_file = runtime.store.folder, runtime.settings.data_dir / KEY_FILE
    if not runtime.on_sqlite or folder is None:
        raise SetupError("This backs up SQLite and a folder. Back up PostgreSQL and S3 with their own tools.")
    if with_secret_key and (runtime.settings.secret_key or not key_file.exists()):
        raise SetupError("The secret key comes from PREFLIGHT_SECRET_KEY, so keep a copy of that setting instead.")
    if archive.exists():
        raise SetupError(f"{archive} exists already. Choose another name.")
    missing: list[str] = []
    with tempfile.TemporaryDirectory(dir=archive.parent, prefix=".preflight-") as scratch:
        draft, snapshot = Path(scratch, "draft"), Path(scratch, DATABASE_FILE)
        # A blob may be deleted between the snapshot and its copying. A new snapshot no longer names it.
        for _ in range(_ATTEMPTS):
            _snapshot(runtime, snapshot)
            lacked_before, missing = missing, _write(draft, snapshot, folder, key_file if with_secret_key else None)
            if missing == lacked_before:
                break
        draft.chmod(0o600)
        draft.rename(archive)
    return missing


def restore(archive: Path, data_dir: Path) -> bool:
    """Into a folder that holds no database. True when the backup held the secret key."""
    if (data_dir / DATABASE_FILE).exists():
        raise SetupError(f"{data_dir} already holds a database. Set PREFLIGHT_DATA_DIR to a new folder.")
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=data_dir) as scratch:
        try:
            _unpack(archive, Path(scratch))
            with closing(sqlite3.connect(f"{Path(scratch, DATABASE_FILE).as_uri()}?mode=rw", uri=True)) as database:
                database.execute("SELECT version_num FROM alembic_version").fetchone()
                # Those that ran beside the backup do not run here, and their work is to be taken up at once.
                database.execute("DELETE FROM workers")
                database.commit()
        except (tarfile.TarError, sqlite3.Error, EOFError) as error:
            raise SetupError(f"{archive} is not a whole Preflight backup. Nothing was restored.") from error
        has_key = Path(scratch, KEY_FILE).exists()
        # The database comes last, so that a restore which is cut short can be repeated.
        if Path(scratch, BLOBS).exists():
            shutil.copytree(Path(scratch, BLOBS), data_dir / BLOBS, copy_function=os.replace, dirs_exist_ok=True)
        for name in (KEY_FILE, DATABASE_FILE):
            with suppress(FileNotFoundError):
                Path(scratch, name).replace(data_dir / name)
    return has_key


def _snapshot(runtime: Runtime, copy: Path) -> None:
    copy.unlink(missing_ok=True)
    with closing(sqlite3.connect(runtime.engine.url.database or "", timeout=30)) as source:
        source.execute("VACUUM INTO ?", [str(copy)])


def _write(archive: Path, snapshot: Path, folder: Path, key_file: Path | None) -> list[str]:
    missing = []
    with tarfile.open(archive, "w:gz", compresslevel=1) as tar:
        named = dict.fromkeys(_keys_named(snapshot))
        for key in named | dict.fromkeys(_keys_beside_sources(snapshot, folder)):
            try:
                tar.add(folder / key, f"{BLOBS}/{key}")
            except FileNotFoundError:
                missing += [key] * (key in named)
        if key_file:
            tar.add(key_file, KEY_FILE)
        # Last, so that an archive which was cut short has no database.
        tar.add(snapshot, DATABASE_FILE)
    with archive.open("rb") as file:
        os.fsync(file.fileno())
    return missing


def _keys_named(snapshot: Path) -> Iterator[str]:
    with closing(sqlite3.connect(snapshot)) as database:
        kept = "SELECT blob FROM artifacts JOIN scans ON scans.id = scan_id WHERE NOT deleting"
        yield from (json.loads(blob)["key"] for (blob,) in database.execute(kept))
        sources = "SELECT project_id, id, sha256 FROM uploads WHERE status IN ('uploaded', 'validating', 'ready')"
        yield from map("/".join, database.execute(sources))
        copies = "SELECT project_id, folder_name, sha256 FROM versions WHERE is_stored"
        yield from map("/".join, database.execute(copies))
        published = "SELECT kept FROM publications JOIN items ON items.id = item_id WHERE NOT deleting"
        yield from {blob["key"] for (kept,) in database.execute(published) for blob in json.loads(kept)}


def _keys_beside_sources(snapshot: Path, folder: Path) -> Iterator[str]:
    """What fixes have recognized, converted and fetched. No row names it, and made anew it may differ from what people
    have corrected and answered."""
    with closing(sqlite3.connect(snapshot)) as database:
        sources = "SELECT project_id, folder_name FROM versions WHERE id IN (SELECT version_id FROM fixes)"
        for source in map("/".join, database.execute(sources)):
            with suppress(FileNotFoundError):
                # While a blob is being written, its name has a "#".
                yield from (f"{source}/{each.name}" for each in (folder / source).iterdir() if each.name.isalnum())


def _unpack(archive: Path, folder: Path) -> None:
    with tarfile.open(archive, "r|gz") as tar:
        for member in tar:
            target = (folder / member.name).resolve()
            source = tar.extractfile(member) if member.isfile() and target.is_relative_to(folder.resolve()) else None
            if source is None:
                raise tarfile.TarError(member.name)
            target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            target.touch(mode=0o600)
            with target.open("wb") as file:
                shutil.copyfileobj(source, file)
