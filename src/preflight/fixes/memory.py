"""Keeps what was recognized in a fix's source beside that source, so that it goes when the source does."""

import io
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import select

from preflight.fixes.tables import EmblemRow, Fix
from preflight.inventory.tables import Version
from preflight.inventory.versions import file_of
from preflight.platform.runtime import Runtime
from preflight.platform.storage import Blob, DamagedBlob
from preflight.tenants.tables import Project

_MAX_KEY = 1000


@dataclass(frozen=True)
class StoredMemory:
    runtime: Runtime
    fix: Fix
    source: Version

    @cached_property
    def _blobs(self) -> dict[str, Blob]:
        """By the key that each starts with."""
        store, found = self.runtime.store, {}
        for name in [name for name, _ in store.listing(self.source.folder) if name != self.source.blob.key]:
            with suppress(DamagedBlob), store.open(blob := Blob(name, name.rpartition("/")[2], 0)) as file:
                found[file.readline(_MAX_KEY).decode(errors="replace").removesuffix("\n")] = blob
        return found

    def get(self, key: str) -> bytes | None:
        with suppress(DamagedBlob):
            return self.runtime.store.read(blob).partition(b"\n")[2] if (blob := self._blobs.get(key)) else None
        return None

    def forget(self, keys: list[str]) -> None:
        for blob in filter(None, (self._blobs.pop(key, None) for key in keys)):
            self.runtime.store.delete(blob.key)

    def put(self, key: str, data: bytes) -> None:
        self._blobs[key] = self.runtime.store.put(self.source.folder, io.BytesIO(b"%s\n%s" % (key.encode(), data)))
        with self.runtime.read() as db:
            is_kept = file_of(db, db.get(Version, self.source.id)) is not None
        if not is_kept:  # any more
            self.runtime.store.delete_folder(self.source.folder)

    def first_like(self, question_id: str, look: bytes) -> str:
        """Among the fixes that share their answers."""
        from preflight.repair.pdf.ocr.likeness import first_like

        fix = self.fix
        known = select(EmblemRow.id, EmblemRow.look).join(Fix).order_by(Fix.created_at, EmblemRow.id)
        known = known.where(Fix.project_id == fix.project_id, Fix.environment == fix.environment, ~Fix.deleting)
        with self.runtime.write() as db:
            db.lock(Project, fix.project_id)
            if found := first_like(look, {row.id: row.look for row in db.execute(known)}):
                return found
            if db.get(Fix, fix.id):
                db.merge(EmblemRow(fix_id=fix.id, id=question_id, look=look))
        return question_id
