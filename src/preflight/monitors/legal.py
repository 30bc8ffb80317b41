"""Which exceptions of the monitor's law might apply to one of its documents."""

from collections.abc import Callable

from sqlalchemy import select

from preflight.monitors.tables import Item, Monitor
from preflight.platform import clock
from preflight.platform.runtime import Db
from preflight.scans.tables import Scan
from preflight.standards.indications import Indication, indications_for
from preflight.standards.legal_context import LegalContext


def indicator_for(db: Db, monitor: Monitor) -> Callable[[Item], list[Indication]]:
    declared = monitor.request.get("legal_context")
    assessed = db.scalar(select(Scan.legal).where(Scan.id == monitor.last_scan_id)) if declared else None
    laws = [each.profile.partition("@")[0] for each in assessed or () if each.status == "declared"]
    if not laws:
        return lambda _: []
    context, law = LegalContext.model_validate(declared), laws[0]

    def indicate(item: Item) -> list[Indication]:
        if not item.is_document:
            return []
        # With no date given, we know only that it is no later than this. That never speaks against an exception.
        facts = {
            "publication_date": item.published or (item.changed_at or item.first_seen_at).date(),
            "archive_content": item.decision == "archive",
            "administrative_service": item.in_use,
        }
        found = indications_for(law, context.model_copy(update=facts), "pdf", clock.now().date())
        return [
            each
            for each in found
            if each.code.endswith("_exception_may_apply")
            or (each.code.endswith("_exception_unlikely") and (item.published or item.in_use))
        ]

    return indicate
