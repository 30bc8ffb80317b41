"""Keeps a project's examinations for its monitors to reuse."""

from dataclasses import dataclass
from functools import lru_cache

from sqlalchemy import delete, select

from preflight.pipeline.reuse import Reuse
from preflight.platform import clock
from preflight.platform.runtime import Runtime
from preflight.scans.tables import Asset, KeptExamination, Scan
from preflight.workbench import Workbench

_RUNS_AT_ONCE = 16


@dataclass(frozen=True, slots=True)
class _ProjectShelf:
    runtime: Runtime
    project_id: str
    asset_id: str

    def get(self, key: str) -> bytes | None:
        ours = (KeptExamination.project_id == self.project_id, KeptExamination.key == key)
        with self.runtime.read() as db:
            return db.scalar(select(KeptExamination.data).where(*ours))

    def put(self, key: str, data: bytes) -> None:
        row = {"project_id": self.project_id, "key": key, "asset_id": self.asset_id, "data": data}
        with self.runtime.write() as db:
            if db.get(Asset, self.asset_id, with_for_update={"key_share": True, "read": True}):
                db.change(delete(KeptExamination).filter_by(project_id=self.project_id, key=key))
                db.create_missing(KeptExamination, [row | {"created_at": clock.now()}])


def reuse_for(bench: Workbench, scan: Scan) -> Reuse | None:
    """An examination quotes its content, so a scan that may not quote keeps none."""
    if not scan.plan.include_excerpts:
        return None
    if bench.reuse or not (scan.target and scan.target.monitor_id):
        return bench.reuse
    return _reuse_in(scan.id, _ProjectShelf(bench.runtime, scan.project_id, scan.asset_id))


@lru_cache(_RUNS_AT_ONCE)
def _reuse_in(_scan_id: str, shelf: _ProjectShelf) -> Reuse:
    """A run's jobs in one process share what they have asked."""
    return Reuse(shelf)
