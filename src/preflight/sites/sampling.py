"""The pages of a monitor's run that are checked at full depth: a few of each template, and the same in each run.

The caller holds the crawl's lock.
"""

from collections import Counter
from dataclasses import replace

from sqlalchemy import select

from preflight.assessment.checked import Checked
from preflight.assessment.plan import Plan
from preflight.engines.contract import Check
from preflight.engines.registry import find_rule
from preflight.engines.web.catalog.states import RULE_IDS as STATE_RULES
from preflight.platform.runtime import Db
from preflight.scans.findings import among
from preflight.scans.tables import FindingRow, Scan
from preflight.sites.crawl import Crawl
from preflight.sites.tables import Sampled, Site, SitePage

PAGES_PER_TEMPLATE = 2
MAX_PAGES = 100
# A page that comes back within so many runs is probed again.
_RUNS_AWAITED = 10
_NOT_SAMPLED = Check(
    "skipped", "This rule presses keys or resizes the page, so it ran only on a sample of the pages of each template."
)


def is_probe(rule_id: str) -> bool:
    rule = find_rule(rule_id)
    return rule is not None and rule.depth == "full"


def plan_for(crawl: Crawl, page: SitePage) -> Plan:
    if not crawl.target.samples_templates:
        return crawl.scan.plan
    if crawl.site.sample is None:
        crawl.site.sample = _inherited(crawl)
    # Journeys start from the first page, and must not be taken twice.
    if page.number == 1 and page.url_key not in crawl.site.sample:
        crawl.site.sample = dict([(page.url_key, Sampled()), *crawl.site.sample.items()][:MAX_PAGES])
    return replace(crawl.scan.plan, depth="full") if page.url_key in crawl.site.sample else crawl.scan.plan


def joins_sample(crawl: Crawl, page: SitePage, template: str) -> bool:
    """Notes the template that the page has shown. True if the page has only now become one of the sample."""
    sample = crawl.site.sample or {}
    is_new = page.url_key not in sample
    if is_new:
        alike = sum(each == Sampled(template) for each in sample.values())
        # Half of the places are kept for templates that have no page yet.
        if alike >= PAGES_PER_TEMPLATE or len(sample) >= (MAX_PAGES // 2 if alike else MAX_PAGES):
            return False
    crawl.site.sample = sample | {page.url_key: Sampled(template)}
    return is_new


def noting_sample(checked: Checked) -> Checked:
    """Says why the probes left a page out."""
    left_out = [
        rule_id
        for rule_id, check in checked.checks.items()
        if check.status == "skipped" and is_probe(rule_id) and rule_id not in STATE_RULES
    ]
    return replace(checked, checks=checked.checks | dict.fromkeys(left_out, _NOT_SAMPLED))


def _inherited(crawl: Crawl) -> dict[str, Sampled]:
    """The sample of the last run, less the pages that have long been gone, or that a redesign has made too many."""
    db = crawl.db
    earlier = select(Scan, Site.sample).join(Site, Site.scan_id == Scan.id).where(Site.sample.is_not(None))
    earlier = earlier.where(Scan.asset_id == crawl.scan.asset_id, Scan.status == "completed", ~Scan.deleting)
    for scan, sample in db.execute(earlier.order_by(Scan.id.desc())).all():
        if sample and scan.target and scan.target.monitor_id == crawl.target.monitor_id:
            return _still_wanted(db, scan, sample)
    return {}


def _still_wanted(db: Db, last: Scan, sample: dict[str, Sampled]) -> dict[str, Sampled]:
    query = select(SitePage).where(SitePage.scan_id == last.id, SitePage.url_key.in_(sample))
    pages = {page.url_key: page for page in db.scalars(query)}
    # A site that was down says nothing about its pages.
    was_up = bool(last.record.site and last.record.site.counters.completed > 1)
    wanted, alike = {}, Counter[str]()
    for key, each in sample.items():
        page = pages.get(key)
        if page is None or page.status == "skipped":
            if (missed := each.missed + was_up) < _RUNS_AWAITED:
                wanted[key] = replace(each, missed=missed)
            continue
        alike[each.template] += 1
        if alike[each.template] <= PAGES_PER_TEMPLATE or _may_fail_probes(db, page):
            wanted[key] = each
    return wanted


def _may_fail_probes(db: Db, page: SitePage) -> bool:
    found = select(FindingRow.rule_id).where(among(page.scan_id, page.positions)).distinct()
    return page.status != "completed" or page.result == "incomplete" or any(map(is_probe, db.scalars(found)))
