"""What a site's pictures have given, for all its lanes and workers. It is encrypted, and erased when the scan ends."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import select, update

from preflight.engines.web.pictures.records import Reading
from preflight.platform import serial
from preflight.platform.runtime import Db, Runtime
from preflight.scans.tables import PictureReading, Scan


@dataclass(frozen=True, slots=True)
class StoredReadings:
    runtime: Runtime
    scan_id: str

    def get(self, keys: Collection[str]) -> dict[str, Reading]:
        by_id = {self._id_of(key): key for key in keys}
        query = select(PictureReading.id, PictureReading.reading).where(PictureReading.id.in_(by_id))
        with self.runtime.read() as db:
            rows = db.execute(query).all()
        return {by_id[id_]: serial.decode(self.runtime.vault.unseal(sealed), Reading) for id_, sealed in rows if sealed}

    def claim(self, key: str) -> bool:
        with self.runtime.write() as db:
            row = {"id": self._id_of(key), "scan_id": self.scan_id}
            return not self._is_open(db) or bool(db.create_missing(PictureReading, [row]))

    def put(self, readings: dict[str, Reading]) -> None:
        sealed = {self._id_of(key): self.runtime.vault.seal(serial.encode(each)) for key, each in readings.items()}
        rows = [{"id": id_, "scan_id": self.scan_id, "reading": each} for id_, each in sorted(sealed.items())]
        with self.runtime.write() as db:
            if self._is_open(db) and db.create_missing(PictureReading, rows) < len(rows):
                for id_, each in sorted(sealed.items()):
                    db.change(update(PictureReading).filter_by(id=id_, reading=None).values(reading=each))

    def _id_of(self, key: str) -> str:
        return hashlib.sha256(f"{self.scan_id} {key}".encode()).hexdigest()

    def _is_open(self, db: Db) -> bool:
        """Its lock keeps the scan from ending, and its rows from being erased, before ours are written."""
        return db.scalar(select(Scan.id).filter_by(id=self.scan_id, ended_at=None).with_for_update()) is not None
