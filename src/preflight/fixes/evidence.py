"""The signed account of a fixed file: its source, its changes, and who answered and confirmed."""

from sqlalchemy import select

from preflight import __version__
from preflight.fixes.tables import AnswerRow, Batch, Fix, QuestionRow
from preflight.inventory.tables import Version
from preflight.platform import clock, serial
from preflight.platform.runtime import Db
from preflight.repair.contract import YES
from preflight.reports.evidence import parse, sign
from preflight.scans.signing_keys import current_key


def evidence_of(db: Db, fix: Fix, result: Version) -> bytes:
    query = select(QuestionRow.id, QuestionRow.state, AnswerRow).where(QuestionRow.fix_id == fix.id)
    rows = db.execute(query.outerjoin(AnswerRow, AnswerRow.id == QuestionRow.answer_id).order_by(QuestionRow.id)).all()
    confirmations = (answer for _, state, answer in rows if state == "answered" and answer and answer.kind == "confirm")
    manifest = {
        "type": "fix",
        "fix_id": fix.id,
        "item_id": fix.item_id,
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
            {"id": key, "kind": answer.kind, "answer": answer.text, "by": answer.answered_by, "at": answer.answered_at}
            for key, state, answer in rows
            if state == "answered" and answer
        ],
        "confirmation": next((_confirmation(db, each) for each in confirmations if each.text == YES), None),
        "open_questions": [key for key, state, _ in rows if state == "open"],
        "before": fix.result.before,
        "after": fix.result.after,
    }
    return sign(parse(serial.encode(manifest)), current_key(db))


def _confirmation(db: Db, answer: AnswerRow) -> dict[str, object]:
    sample = db.get_one(Batch, answer.batch_id).sample if answer.batch_id else None
    basis = "sample" if answer.batch_id else "looked_at"
    return {"basis": basis, "by": answer.answered_by, "at": answer.answered_at, "sample": sample}
