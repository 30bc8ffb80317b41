"""Asks a monitor's known addresses that its crawl did not meet. Only an address itself can say that it is gone."""

from dataclasses import replace
from itertools import islice

from sqlalchemy import select

from preflight.connections.reading import is_private
from preflight.inventory.tables import Item
from preflight.scans.tables import Scan
from preflight.sites.crawl import Crawl
from preflight.sites.omissions import WARNING_OF_DOCUMENT
from preflight.sites.tables import Site, SitePage
from preflight.sites.territory import Candidate, Candidates, Territory
from preflight.standards.kinds import document_named
from preflight.workbench import Workbench

_BATCH = 200


def ask_unlinked(bench: Workbench, scan_id: str) -> bool:
    """True if the crawl goes on."""
    runtime = bench.runtime
    with runtime.read() as db:
        scan, site = db.get(Scan, scan_id), db.get(Site, scan_id)
        if scan is None or scan.target is None or scan.monitor_id is None or site is None or site.closed_with:
            return False
        territory = Territory(scan.target, scan.plan, site.origin, site.robots, has_login=scan.target.had_login)
        pages = db.execute(
            select(SitePage.url_key, SitePage.scope_key, SitePage.renamed_from).filter_by(scan_id=scan_id)
        )
        met = {each for row in pages for each in row}
        known = select(Item.scope, Item.scope_key).filter_by(project_id=scan.project_id, monitor_id=scan.monitor_id)
        rows = db.execute(known.where(Item.present, ~Item.deleting).order_by(Item.id))
        unmet = [scope for scope, key in rows if met.isdisjoint((scope, key))]
    found = Candidates()
    for scope in unmet:
        url = scope if "://" in scope else site.origin + scope
        territory.consider(url, "link", found)
        if scan.target.connection_id and is_private(url) and (kind := document_named(url)) and territory.chosen(url):
            found.urls[url] = Candidate(kind.type, territory.omission_of(kind.type), not territory.holds(url))
    # A document that is only listed is asked for too, unless it is another site's.
    urls = (
        (url, replace(each, omission=None) if each.omission and each.omission.code in WARNING_OF_DOCUMENT else each)
        for url, each in found.urls.items()
        if not (each.external and each.omission)
    )
    while True:
        batch = dict(islice(urls, _BATCH))
        with runtime.write() as db:
            crawl = Crawl.lock(db, scan_id)
            if not (crawl and crawl.takes_work and crawl.progress.discovery_method):
                return False
            crawl.admit(Candidates(batch))
            goes_on = bool(crawl.counters.queued or crawl.site.lanes)
            if goes_on and not batch:
                crawl.staff()
            crawl.save()
        if not batch:
            return goes_on
