"""The one thing to do next about a page or document."""

from typing import Literal

from preflight.console.wording import OPTION_FOR_REFUSAL
from preflight.fixes.records import OPEN, FixRecord
from preflight.repair.fixers import FIXERS
from preflight.reports.item_model import ItemRecord

Step = Literal[
    "gone",
    "checking",
    "fixing",
    "answer",
    "correct_tags",
    "download",
    "fix",
    "upload",
    "check",
    "edit",
    "decide",
    "see_gaps",
    "checklist",
]


def next_step(
    item: ItemRecord, fix: FixRecord | None, *, can_fix: bool, is_being_checked: bool, is_correctable: bool = False
) -> Step:
    """The first that applies."""
    failures, to_decide = (item.summary.failures, item.summary.needs_review) if item.summary else (0, 0)
    is_unseen = item.summary is None or item.failure is not None
    is_outdated = bool(fix and fix.failure and fix.failure.code == "source_changed")
    has_lost_file = item.asset_type in FIXERS and not (can_fix or item.url or (fix and fix.has_files))
    needs_person = bool(item.fix and item.fix.needs_person and fix and fix.has_files)
    has_remedy = bool(can_fix and fix and fix.failure and fix.failure.code in OPTION_FOR_REFUSAL)
    steps: dict[Step, object] = {
        "checking": is_being_checked,
        "gone": item.stage == "gone",
        "answer": needs_person and fix and fix.open_questions,
        "fixing": fix and fix.status in OPEN,
        "correct_tags": needs_person,
        "download": item.stage == "ready" and fix and fix.has_files,
        "check": item.url and (is_unseen or is_outdated),
        "upload": (is_unseen and not has_remedy) or (failures and has_lost_file),
        "fix": has_remedy or (can_fix and (failures if item.is_document else is_correctable)),
        "edit": failures,
        "decide": to_decide,
        "see_gaps": item.result == "incomplete",
    }
    return next((step for step, applies in steps.items() if applies), "checklist")
