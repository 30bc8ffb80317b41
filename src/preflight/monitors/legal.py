"""Which exceptions of a monitor's law might apply to one of its documents."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select

from preflight.monitors.tables import Monitor
from preflight.platform import clock
from preflight.platform.runtime import Db
from preflight.reports.item_model import ItemRecord
from preflight.scans.tables import Scan
from preflight.standards.indications import Indication, indications_for
from preflight.standards.legal_context import LegalContext


def with_indications(db: Db, items: Sequence[ItemRecord]) -> list[ItemRecord]:
    laws = {key: _law_of(db, key) for key in {each.monitor_id for each in items if each.is_document} if key}
    return [
        replace(each, legal_indications=_indications(each, *law))
        if each.is_document and (law := laws.get(each.monitor_id or ""))
        else each
        for each in items
    ]


def _law_of(db: Db, monitor_id: str) -> tuple[str, LegalContext] | None:
    monitor = db.get(Monitor, monitor_id)
    if monitor is None or not (declared := monitor.request.get("legal_context")):
        return None
    assessed = db.scalar(select(Scan.legal).where(Scan.id == monitor.last_scan_id))
    laws = [each.profile.partition("@")[0] for each in assessed or () if each.status == "declared"]
    return (laws[0], LegalContext.model_validate(declared)) if laws else None


def _indications(item: ItemRecord, law: str, context: LegalContext) -> list[Indication]:
    """Each rests on what a person has declared of this document, and every exception on its date."""
    facts = {
        "publication_date": item.published,
        "archive_content": item.decision == "archive",
        # A form is there to be used, until someone says that it no longer is.
        "administrative_service": True if item.is_form and item.in_use is None else item.in_use,
    }
    found = indications_for(law, context.model_copy(update=facts), "pdf", clock.now().date())
    return [
        each
        for each in found
        if (each.code.endswith("_exception_may_apply") and item.published and not facts["administrative_service"])
        or (each.code.endswith("_exception_unlikely") and (item.published or item.in_use))
    ]
