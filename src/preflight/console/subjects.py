"""Names and links the things that are known by their ids, as in the audit trail."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import select

from preflight.console.visit import Visit
from preflight.console.wording import QUESTION_KINDS, name_of
from preflight.engines.registry import find_rule
from preflight.fixes.tables import AnswerRow, Batch, Fix
from preflight.inventory.tables import Item, ItemScan
from preflight.monitors.tables import Monitor
from preflight.platform.runtime import Db
from preflight.policy.tables import RulePack, RulePackVersion, SuppressionRow
from preflight.reports.text import readable_url
from preflight.scans.reading import get_scan
from preflight.scans.tables import Asset, Scan
from preflight.tenants.audit import AuditRecord
from preflight.tenants.tables import ApiKey, Invitation, Organization, Project, User
from preflight.uploads.tables import Upload
from preflight.webhooks.tables import Delivery, Endpoint


@dataclass(frozen=True, slots=True)
class Subject:
    name: str
    link: str | None = None


def subjects_of(visit: Visit, entries: Iterable[AuditRecord]) -> dict[str, Subject]:
    """What has been deleted has none. The entries are the organization's own, and so are their ids."""
    with visit.runtime.read() as db:
        found = {each.resource_id: _subject(visit, db, each.resource_id) for each in entries}
    return {resource_id: subject for resource_id, subject in found.items() if subject}


def home_of_scan(visit: Visit, scan_id: str | None = None) -> Subject:
    """The item or the site in whose history a scan stands."""
    with visit.runtime.read() as db:
        scan = get_scan(db, visit.actor, scan_id or visit.path["scan_id"])
        if scan.record.kind == "site":
            return _subject(visit, db, scan.monitor_id or "") or Subject("All sites", visit.url("monitors"))
        key = scan.fix_id or db.scalar(select(ItemScan.item_id).filter_by(scan_id=scan.id))
        return _subject(visit, db, key or "") or Subject("All pages and documents", visit.url("items"))


def _subject(visit: Visit, db: Db, key: str) -> Subject | None:
    match key.partition("_")[0]:
        case "scn" if (scan := db.get(Scan, key)) and not scan.deleting:
            link = visit.url("scan_summary", project_id=scan.project_id, scan_id=key)
            return Subject(f"{name_of(scan.record)}, {scan.record.name}", link)
        case "ast" if (asset := db.get(Asset, key)) and not asset.deleting:
            return Subject(asset.key, visit.url("items", project_id=asset.project_id, site=key))
        case "fix" if (fix := db.get(Fix, key)) and not fix.deleting:
            return _subject(visit, db, fix.item_id)
        case "itm" if (item := db.get(Item, key)) and not item.deleting:
            name = readable_url(item.name) if item.url else item.name
            return Subject(name, visit.url("one_item", project_id=item.project_id, item_id=key))
        case "mon" if (monitor := db.get(Monitor, key)) and not monitor.deleting:
            return Subject(monitor.name, visit.url("monitor_progress", project_id=monitor.project_id, monitor_id=key))
        case "ans" if answer := db.get(AnswerRow, key):
            link = visit.url("one_answer", project_id=answer.project_id, answer_id=key)
            return Subject(f"{QUESTION_KINDS[answer.kind]}, now “{answer.text[:100]}”", link)
        case "bat" if batch := db.get(Batch, key):
            return Subject("A batch of documents", visit.url("one_batch", project_id=batch.project_id, batch_id=key))
        case "upl" if upload := db.get(Upload, key):
            return Subject(upload.file_name) if upload.file_name else None
        case "sup" if row := db.get(SuppressionRow, key):
            rule, state = find_rule(row.match.rule_id or ""), "revoked" if row.revoked_at else None
            name = f"{rule.title if rule else 'One finding'} in {row.match.asset_key or 'the whole project'}"
            return Subject(name, f"{visit.url('suppressions', project_id=row.project_id, state=state)}#{key}")
        case "rpk" if pack := db.get(RulePack, key):
            name = db.get_one(RulePackVersion, (key, pack.latest_version)).name
            return Subject(name, visit.url("rule_pack", project_id=pack.project_id, rule_pack_id=key))
        case "whd" if delivery := db.get(Delivery, key):
            return Subject(delivery.url or "An earlier address", visit.url("webhooks", project_id=delivery.project_id))
        case "whe" if endpoint := db.get(Endpoint, key):
            return Subject(endpoint.url, visit.url("webhooks", project_id=endpoint.project_id))
        case "key" if api_key := db.get(ApiKey, key):
            return Subject(api_key.name, visit.url("api_keys", project_id=api_key.project_id))
        case "prj" if (project := db.get(Project, key)) and not project.deleting:
            return Subject(project.name, visit.url("overview", project_id=key))
        case "usr":
            return Subject(visit.names([key])[key], visit.url("members") if db.get(User, key) else None)
        case "inv" if invitation := db.get(Invitation, key):
            return Subject(invitation.email or "The first owner", visit.url("members"))
        case "inv":
            return Subject("A link that has been used or withdrawn")
        case "org" if organization := db.get(Organization, key):
            return Subject(organization.name)
    return None
