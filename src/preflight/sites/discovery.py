"""The first job of a site scan: survey the site, reserve its pages, and start page work."""

from dataclasses import replace
from itertools import islice

from preflight.platform import clock
from preflight.platform.failures import ScanFailure
from preflight.platform.jobs import Handler
from preflight.platform.runtime import Runtime
from preflight.reports.assembly import moved
from preflight.scans.examiners import connected_files, examiner_for, share_login
from preflight.scans.jobs import DISCOVER_SITE
from preflight.scans.lifecycle import advance, fail_scan, give_up, lock_open_scan, private_input
from preflight.scans.tables import Scan
from preflight.sites.connected import join, survey_folder
from preflight.sites.crawl import Crawl
from preflight.sites.survey import Survey, first_page_alone, survey_site
from preflight.sites.tables import Site
from preflight.sites.territory import Candidates
from preflight.workbench import Workbench

BATCH = 200


def discover(bench: Workbench, scan_id: str) -> None:
    runtime = bench.runtime
    with runtime.read() as db:
        scan = db.get(Scan, scan_id)
        if scan is None or scan.target is None or scan.status not in ("queued", "fetching"):
            return
        private = private_input(db, scan)
    advance(runtime, scan_id, "fetching")
    try:
        with examiner_for(bench, scan, private) as examiner:
            target, files = scan.target, connected_files(bench, scan)
            if files and files.alone:
                survey = survey_folder(target, scan.plan, files)
            elif examiner.sign_in(target.url):
                survey = survey_site(target, scan.plan, examiner.fetcher)
                survey = join(survey, target, scan.plan, files) if files else survey
            else:
                survey = first_page_alone(target)
            share_login(bench, scan_id, private, examiner)
    except ScanFailure as failure:
        fail_scan(runtime, scan_id, failure, only_while=("queued", "fetching"))
        return
    urls = iter(survey.found.urls.items())
    while batch := dict(islice(urls, BATCH)):
        bench.give_way()
        if not _admit(runtime, scan_id, survey, Candidates(batch, survey.found.warnings)):
            return
    with runtime.write() as db:
        if (crawl := Crawl.lock(db, scan_id)) and not crawl.progress.discovery_method:
            crawl.progress = replace(crawl.progress, discovery_method=survey.method)
            crawl.scan.publish(moved(crawl.scan.record, "scanning"))
            crawl.pause(survey.crawl_delay)
            crawl.staff()
            crawl.save()


def _admit(runtime: Runtime, scan_id: str, survey: Survey, batch: Candidates) -> bool:
    """False when the scan has ended, or another run of this job got further."""
    with runtime.write() as db:
        scan = lock_open_scan(db, scan_id)
        if scan is None or scan.status != "fetching":
            return False
        site = db.get(Site, scan_id) or db.create(
            Site(
                scan_id=scan_id,
                origin=survey.origin,
                robots=survey.robots,
                robots_read_at=clock.now(),
                crawl_delay_ms=round(survey.crawl_delay * 1000),
                follows_links=survey.follows_links,
            )
        )
        crawl = Crawl(db, scan, site)
        crawl.admit(batch)
        crawl.save()
    return True


HANDLERS = [Handler(DISCOVER_SITE, discover, give_up)]
