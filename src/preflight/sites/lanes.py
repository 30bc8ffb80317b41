"""Page work. A lane takes a site's pages one by one for a short while, then queues its successor.

So a site never holds more than a few jobs, and other tenants' jobs get their turn in between.
"""

import secrets
import threading
import time
from contextlib import closing

from sqlalchemy import select

from preflight.platform import clock
from preflight.platform.failures import ScanFailure
from preflight.platform.jobs import Handler
from preflight.platform.runtime import Db
from preflight.reports.model import Failure
from preflight.scans.lifecycle import login_for, private_input
from preflight.scans.tables import Scan, Target
from preflight.sites.crawl import WORK_LANE, Crawl
from preflight.sites.fetching import Fetcher
from preflight.sites.judging import Judge
from preflight.sites.recording import record_document, record_failure, record_scan
from preflight.sites.tables import Site, SitePage
from preflight.sites.territory import Candidates, Territory
from preflight.sites.visits import FoundDocument, Scanned, Visit, Visitor
from preflight.workbench import Workbench

PAGES_PER_TURN = 50
SECONDS_PER_TURN = 20
LONGEST_WAIT_IN_PLACE = 2
_BROKE = Failure("engine_unavailable", "Scanning this page kept breaking or losing its worker.", "scanning")


def work_lane(bench: Workbench, scan_id: str, token: str) -> None:
    with bench.runtime.read() as db:
        scan, site = db.get(Scan, scan_id), db.get(Site, scan_id)
        if scan is None or scan.target is None or scan.ended_at or site is None or token not in site.lanes:
            return
        login = login_for(scan.target.url, private_input(db, scan))
        lane = _Lane(db, bench, scan, scan.target, site, token)
    policy = bench.runtime.settings.scan_egress()
    with (
        bench.watch(scan_id) as stop,
        bench.engines.web.session(policy, viewport=scan.target.viewport, login=login) as session,
        closing(Fetcher(policy, login, stop)) as fetcher,
    ):
        lane.work(Visitor(bench, scan, scan.target, session, fetcher, stop), stop)
    _close_lane(bench, scan_id, token)


class _Lane:
    def __init__(self, db: Db, bench: Workbench, scan: Scan, target: Target, site: Site, token: str) -> None:
        self._bench = bench
        self._scan_id = scan.id
        self._token = token
        # A frozen worker may wake while another runs the same job.
        self._claim = token + secrets.token_hex(8)
        self._follows_links = site.follows_links
        self._territory = Territory(target, site.origin, site.robots)
        self._judge = Judge(db, scan)
        self._admitted: set[str] = set()
        self._pages_left = PAGES_PER_TURN
        self._ends_at = time.monotonic() + SECONDS_PER_TURN

    def work(self, visitor: Visitor, stop: threading.Event) -> None:
        step = self._take(recovering=True)
        while step is not None:
            self._bench.give_way()
            if isinstance(step, SitePage):
                step = self._record_and_take(step, visitor.visit(step.url, step.asset_type))
            else:
                step = None if stop.wait(step) else self._take()

    def _take(self, *, recovering: bool = False) -> SitePage | float | None:
        with self._bench.runtime.write() as db:
            if not (crawl := Crawl.lock(db, self._scan_id)):
                return None
            # A worker's death is not the page's fault, so it is not one of its attempts.
            for page in _held_by(crawl, self._token) if recovering else ():
                crawl.move(page, "queued")
            return self._next(crawl)

    def _record_and_take(self, claimed: SitePage, visit: Visit) -> SitePage | float | None:
        judgement = self._judge.judge(claimed, visit) if isinstance(visit, Scanned) else None
        links = self._new_links(visit)
        with self._bench.runtime.write() as db:
            crawl, page = Crawl.lock(db, self._scan_id), db.get(SitePage, claimed.id)
            if crawl is None or page is None or page.claim != self._claim:
                return None
            if crawl.site.crawl_delay_ms:
                crawl.pause(crawl.site.crawl_delay_ms / 1000)
            if isinstance(visit, ScanFailure):
                record_failure(crawl, page, visit)
            elif isinstance(visit, FoundDocument):
                record_document(crawl, page, visit)
            elif judgement and record_scan(crawl, page, visit, judgement, self._territory):
                crawl.admit(links, page)
                self._admitted.update(url for url, kind in links.urls.items() if kind == "url")
                crawl.staff()
            return self._next(crawl)

    def _new_links(self, visit: Visit) -> Candidates:
        found = Candidates()
        if isinstance(visit, Scanned) and visit.result.fetched:
            for link in dict.fromkeys(visit.result.fetched.links):
                if link not in self._admitted:
                    self._territory.consider(link, "link", found)
        if not self._follows_links:
            found.urls = {url: kind for url, kind in found.urls.items() if kind != "url"}
        return found

    def _next(self, crawl: Crawl) -> SitePage | float | None:
        """A page that is now ours, the seconds to wait for one, or None when this turn is over."""
        step: SitePage | float | None = None
        has_time = self._pages_left and time.monotonic() < self._ends_at and not self._bench.draining.is_set()
        if has_time and crawl.takes_work and crawl.counters.queued and self._token in crawl.site.lanes:
            paused = crawl.site.not_before and crawl.site.not_before > clock.now()
            if step := None if paused else crawl.next_page():
                crawl.move(step, "active")
                step.claim = self._claim
                self._pages_left -= 1
            elif (wait := crawl.seconds_until_due()) <= LONGEST_WAIT_IN_PLACE:
                step = wait
        crawl.save()
        return step


def _held_by(crawl: Crawl, token: str) -> list[SitePage]:
    active = select(SitePage).where(SitePage.scan_id == crawl.scan.id, SitePage.status == "active")
    return [page for page in crawl.db.scalars(active) if (page.claim or "").startswith(token)]


def _close_lane(bench: Workbench, scan_id: str, token: str, failure: Failure | None = None) -> None:
    with bench.runtime.write() as db:
        if (crawl := Crawl.lock(db, scan_id)) and token in crawl.site.lanes:
            held = _held_by(crawl, token)
            # A lane that breaks before it takes a page would be replaced for ever, so it costs the next one.
            for page in held or filter(None, [crawl.next_page() if failure else None]):
                crawl.move(page, "failed" if failure else "queued", failure)
            crawl.site.lanes = [each for each in crawl.site.lanes if each != token]
            crawl.staff()
            crawl.save()


def _give_up(bench: Workbench, scan_id: str, token: str) -> None:
    _close_lane(bench, scan_id, token, _BROKE)


HANDLERS = [Handler(WORK_LANE, work_lane, _give_up)]
