"""Blobs, in a folder or in S3."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote, urlsplit

import structlog
from obstore.exceptions import BaseError
from obstore.store import LocalStore, S3Store

from preflight.platform.content import Content, content_of
from preflight.platform.errors import Outage, Refusal, SetupError
from preflight.platform.settings import Settings

log = structlog.get_logger()
MEBIBYTE = 1 << 20
S3_SILENCE = timedelta(seconds=60)
_NO_BUCKET = "NoSuchBucket"


@dataclass(frozen=True, slots=True)
class Blob:
    key: str
    sha256: str
    size_bytes: int


class DamagedBlob(Refusal):
    def __init__(self) -> None:
        super().__init__(
            503,
            "storage_integrity_metadata_unavailable",
            "The stored file is missing or no longer matches its digest, so it is not served. "
            "Ask the operator to restore it from a backup.",
            retry_after=3600,
        )


class Store:
    def __init__(self, settings: Settings) -> None:
        self._scratch = settings.data_dir / "tmp"
        self._scratch.mkdir(mode=0o700, exist_ok=True)
        self._min_free = settings.min_free_disk_mb * MEBIBYTE
        self.folder: Path | None = None
        url = settings.storage_url or str(settings.data_dir / "blobs")
        self._store: LocalStore | S3Store
        if url.startswith("s3://"):
            self._store = _open_s3(url)
        elif url.startswith("file://") or "://" not in url:
            self.folder = Path(unquote(urlsplit(url).path) if "://" in url else url).absolute()
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._store = LocalStore(self.folder, automatic_cleanup=True)
        else:
            raise SetupError("PREFLIGHT_STORAGE_URL must be a folder, file:///folder or s3://bucket/prefix.")

    def require_room(self) -> None:
        """New work stops before the disk is full, so that work under way can finish."""
        for folder in filter(None, (self._scratch, self.folder)):
            if shutil.disk_usage(folder).free < self._min_free:
                raise _disk_full()

    def scratch_file(self) -> IO[bytes]:
        """Nameless, so that a crash leaves nothing behind; in memory while it is small."""
        return tempfile.SpooledTemporaryFile(max_size=MEBIBYTE, dir=str(self._scratch))

    def put(self, folder: str, file: IO[bytes]) -> Blob:
        """Named by its digest, so that two workers on one job never overwrite each other's bytes."""
        file.seek(0)
        digest = hashlib.sha256()
        for chunk in _chunks(file):
            digest.update(chunk)
        blob = Blob(f"{folder}/{digest.hexdigest()}", digest.hexdigest(), file.tell())
        file.seek(0)
        with _as_outage():
            content = file.read() if blob.size_bytes <= MEBIBYTE else _chunks(file)
            self._store.put(blob.key, content, max_concurrency=1)
            if self.folder:
                _flush(self.folder / blob.key)
        return blob

    def open(self, blob: Blob) -> IO[bytes]:
        """A copy that is known to match the digest. The caller closes it."""
        copy, digest = self.scratch_file(), hashlib.sha256()
        with _as_outage(), _if_present():
            for chunk in self._store.get(blob.key).stream(min_chunk_size=MEBIBYTE):
                digest.update(chunk)
                copy.write(chunk)
        if digest.hexdigest() != blob.sha256:
            copy.close()
            log.error("blob_damaged", key=blob.key)
            raise DamagedBlob
        copy.seek(0)
        return copy

    def read(self, blob: Blob) -> bytes:
        with self.open(blob) as file:
            return file.read()

    def content(self, blob: Blob) -> Content:
        """For a document, which may be too large to read."""
        with self.open(blob) as file:
            return content_of(file)

    def listing(self, folder: str | None = None) -> Iterator[tuple[str, datetime]]:
        """Each key, with the time of its writing."""
        with _as_outage():
            for batch in self._store.list(folder):
                for entry in batch:
                    yield entry["path"], entry["last_modified"]

    def delete(self, key: str) -> None:
        with _as_outage(), _if_present():
            self._store.delete(key)

    def delete_folder(self, folder: str) -> None:
        for key in [key for key, _ in self.listing(folder)]:
            self.delete(key)

    def check(self) -> None:
        with _as_outage():
            self._store.put("ready", b"ready")
        self.require_room()


def _open_s3(url: str) -> S3Store:
    """Credentials, region and endpoint come from the usual `AWS_*` variables."""
    endpoint = os.environ.get("AWS_ENDPOINT_URL") or os.environ.get("AWS_ENDPOINT", "")
    backoff: Any = {"init_backoff": timedelta(seconds=0.1), "max_backoff": timedelta(seconds=1), "base": 2}
    return S3Store.from_url(
        url,
        client_options={
            "allow_http": endpoint.startswith("http://"),
            "connect_timeout": timedelta(seconds=3),
            # `timeout` covers a whole body, which may be gigabytes on a slow line. Only silence is a fault.
            "timeout": timedelta(days=1),
            "read_timeout": S3_SILENCE,
        },
        retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=10), "backoff": backoff},
    )


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    while chunk := file.read(MEBIBYTE):
        yield chunk


def _flush(path: Path) -> None:
    """obstore does not, and the database is about to say that the blob exists."""
    for each in (path, path.parent):
        descriptor = os.open(each, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def _if_present() -> Iterator[None]:
    """S3 answers 404 for a missing bucket too, which says nothing about the blob."""
    try:
        yield
    except FileNotFoundError as error:
        if _NO_BUCKET in str(error):
            raise


def _disk_full() -> Outage:
    return Outage("storage_unavailable", "The service's disk is full. Try again once the operator has made room.")


@contextmanager
def _as_outage() -> Iterator[None]:
    try:
        yield
    except (BaseError, OSError) as error:
        log.warning("storage_unavailable", cause=str(error).splitlines()[0][:300])
        if "No space left" in str(error):
            raise _disk_full() from error
        if _NO_BUCKET in str(error):
            message = "The file store's bucket does not exist. Ask the operator to check PREFLIGHT_STORAGE_URL."
            raise Outage("storage_unavailable", message) from error
        raise Outage("storage_unavailable", "The file store cannot be reached. Try again shortly.") from error
