"""Keeps what was recognized in a fix's source beside that source, so that it goes when the source does."""

import io
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import select

from preflight.fixes.tables import EmblemRow, Fix
from preflight.inventory.tables import Version
from preflight.inventory.versions import file_of
from preflight.platform.runtime import Runtime
from preflight.platform.storage import Blob, DamagedBlob
from preflight.tenants.tables import Project


@dataclass(frozen=True, slots=True)
class StoredMemory:
    runtime: Runtime
    fix: Fix
    source: Version

    def get(self, key: str) -> bytes | None:
        store = self.runtime.store
        for name in [name for name, _ in store.listing(self.source.folder) if name != self.source.blob.key]:
            with suppress(DamagedBlob):
                own, _, data = store.read(Blob(name, name.rpartition("/")[2], 0)).partition(b"\n")
                if own == key.encode():
                    return data
        return None

    def put(self, key: str, data: bytes) -> None:
        self.runtime.store.put(self.source.folder, io.BytesIO(b"%s\n%s" % (key.encode(), data)))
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
