"""The signed account of a fixed file: its source, its changes, and who answered and confirmed."""

from sqlalchemy import select

from preflight import __version__
from preflight.fixes.tables import Fix, QuestionRow
from preflight.platform import clock, serial
from preflight.platform.runtime import Db
from preflight.reports.evidence import parse, sign
from preflight.scans.signing_keys import current_key
from preflight.uploads.tables import Upload


def evidence_of(db: Db, fix: Fix, result: Upload) -> bytes:
    rows = db.scalars(select(QuestionRow).where(QuestionRow.fix_id == fix.id).order_by(QuestionRow.id)).all()
    manifest = {
        "type": "fix",
        "fix_id": fix.id,
        "project_id": fix.project_id,
        "version": __version__,
        "created_at": clock.now(),
        "requested_by": fix.created_by,
        "source": {"name": fix.name, "sha256": fix.source_sha256},
        "artifacts": [{"format": fix.asset_type, "sha256": result.sha256, "size_bytes": result.size_bytes}],
        "profiles": fix.profiles,
        "options": fix.options,
        "changes": fix.result.changes,
        "tag_edits": fix.edits,
        "answers": [
            {"id": row.id, "kind": row.kind, "answer": row.answer, "by": row.answered_by, "at": row.answered_at}
            for row in rows
            if row.answer
        ],
        "open_questions": [row.id for row in rows if not row.answer],
        "before": fix.result.before,
        "after": fix.result.after,
    }
    return sign(parse(serial.encode(manifest)), current_key(db))
