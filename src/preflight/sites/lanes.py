"""Page work. A lane takes a site's pages one by one for a short while, then queues its successor.

So a site never holds more than a few jobs, and other tenants' jobs get their turn in between.
"""

import secrets
import time
from dataclasses import replace

from sqlalchemy import select, update

from preflight.assessment.records import PageRef
from preflight.engines.contract import MAX_VIEWS, FetchedPage
from preflight.pipeline.examined import Examined
from preflight.pipeline.examining import Examiner
from preflight.pipeline.fetching import Fetcher
from preflight.pipeline.judging import Judgement, judge
from preflight.pipeline.links import may_act
from preflight.pipeline.sources import Url
from preflight.platform import clock
from preflight.platform.failures import FetchFailure, ScanFailure
from preflight.platform.jobs import Handler
from preflight.platform.urls import normalize_url
from preflight.policy.suppressions import active_suppressor
from preflight.reports.model import Failure, scope_of
from preflight.scans.baselines import extent_of
from preflight.scans.examiners import examiner_for, share_login
from preflight.scans.lifecycle import private_input
from preflight.scans.posts import trace_to_post
from preflight.scans.tables import Scan
from preflight.scans.views import store_views
from preflight.sites.baselines import baseline_at
from preflight.sites.crawl import WORK_LANE, Crawl
from preflight.sites.omissions import DISALLOWED
from preflight.sites.recording import record_failure, record_scan
from preflight.sites.renames import past_of
from preflight.sites.robots import OtherOrigins, fetch_robots, is_stale
from preflight.sites.sampling import plan_for
from preflight.sites.tables import Site, SitePage
from preflight.sites.territory import Candidates, Territory
from preflight.sites.traps import calendar_of
from preflight.workbench import Workbench

PAGES_PER_TURN = 50
SECONDS_PER_TURN = 20
LONGEST_WAIT_IN_PLACE = 2
_BROKE = Failure("engine_unavailable", "The scan of this page stopped unexpectedly several times.", "scanning")


def work_lane(bench: Workbench, scan_id: str, token: str) -> None:
    with bench.runtime.read() as db:
        scan, site = db.get(Scan, scan_id), db.get(Site, scan_id)
        if scan is None or scan.target is None or scan.ended_at or site is None or token not in site.lanes:
            return
        private, robots = private_input(db, scan), site.robots
    with examiner_for(bench, scan, private) as examiner:
        if scan.target.crawls and is_stale(site.robots_read_at or scan.created_at):
            robots = _read_robots_again(bench, site, examiner.fetcher)
        territory = Territory(scan.target, scan.plan, site.origin, robots, has_login=examiner.access.signs_in)
        _Lane(bench, scan, site, token, territory, examiner).work()
        share_login(bench, scan_id, private, examiner)
    _close_lane(bench, scan_id, token)


def _read_robots_again(bench: Workbench, site: Site, fetcher: Fetcher) -> str:
    """RFC 9309 lets a crawler keep its copy while the file cannot be reached."""
    try:
        robots = fetch_robots(site.origin, fetcher)
    except ScanFailure:
        robots = site.robots
    with bench.runtime.write() as db:
        db.change(update(Site).where(Site.scan_id == site.scan_id).values(robots=robots, robots_read_at=clock.now()))
    return robots


class _Lane:
    def __init__(
        self, bench: Workbench, scan: Scan, site: Site, token: str, territory: Territory, examiner: Examiner
    ) -> None:
        self._bench = bench
        self._scan = scan
        self._token = token
        # A frozen worker may wake while another runs the same job.
        self._claim = token + secrets.token_hex(8)
        self._follows_links = site.follows_links
        self._territory = territory
        self._examiner = examiner
        self._other_origins = OtherOrigins(examiner.fetcher)
        with bench.runtime.read() as db:
            self._suppressor = active_suppressor(db, scan.project_id, scan.environment, scan.record.asset_key)
            self._baseline_extent = extent_of(db, scan.record.options.compare_to_baseline)
        # For the page that it holds.
        self._plan = scan.plan
        self._admitted: set[str] = set()
        self._pages_left = PAGES_PER_TURN
        self._ends_at = time.monotonic() + SECONDS_PER_TURN

    def work(self) -> None:
        step = self._take(recovering=True)
        while step is not None:
            self._bench.give_way()
            if isinstance(step, SitePage):
                step = self._record_and_take(step, self._examine(step))
            else:
                step = None if self._examiner.cancel.wait(step) else self._take()

    def _examine(self, page: SitePage) -> Examined | ScanFailure:
        target = self._scan.target
        source = Url(
            page.url,
            target.wait if target else None,
            with_journeys=page.number == 1,
            reached_from=target.url if target and self._follows_links and page.number == 1 else None,
            crawled=True,
            documents=self._territory.documents,
            named_as_document=page.asset_type != "url" or page.external,
            view=self._bench.site_views if self._has_view(page) else None,
        )
        try:
            # The rules may have changed since the page was found.
            allows = self._other_origins.allow if page.external else self._territory.allowed_by_robots
            if not ((files := self._examiner.access.files) and files.holds(page.url)) and not allows(page.url):
                raise FetchFailure(DISALLOWED.code, DISALLOWED.message)
            examined = self._examiner.examine(source, self._plan)
            if examined.asset_type == "url" and examined.fetched is None:
                [cause] = examined.results[""].limitations
                raise FetchFailure(cause.code, cause.message)
            return replace(examined, final_url=_in_normal_form(examined.final_url or page.url))
        except ScanFailure as failure:
            return failure

    def _has_view(self, page: SitePage) -> bool:
        """The first pages, and a monitor's sample of each template."""
        return page.number <= MAX_VIEWS or self._plan.depth != self._scan.plan.depth

    def _judge(self, page: SitePage, examined: Examined) -> Judgement:
        # A document may be served from anywhere, so its link names it.
        url = examined.final_url if examined.fetched and examined.final_url else page.url
        scope, baseline_id = scope_of(url, external=page.external), self._scan.record.options.compare_to_baseline
        baseline = None
        if not examined.fetched and self._scan.monitor_id:
            past = past_of(self._bench.runtime, self._examiner.fetcher, self._scan, url, scope, examined.sha256)
            page.renamed_from, page.known_as = past.renamed_from, past.known_as
        if baseline_id and self._baseline_extent:
            with self._bench.runtime.read() as db:
                baseline = baseline_at(db, baseline_id, self._baseline_extent, page.renamed_from or scope)
        judgement = judge(
            examined,
            self._scan.plan,
            suppressor=self._suppressor,
            baseline=baseline,
            url=url,
            scope=scope,
            known_as=page.known_as,
        )
        for finding in judgement.findings:
            finding.page = PageRef(page.id, page.url)
        if page.editor_url:
            page.post_sha256 = trace_to_post(self._bench, self._scan, page.editor_url, judgement.findings)
        return judgement

    def _take(self, *, recovering: bool = False) -> SitePage | float | None:
        with self._bench.runtime.write() as db:
            if not (crawl := Crawl.lock(db, self._scan.id)):
                return None
            # A worker's death is not the page's fault, so it is not one of its attempts.
            for page in _held_by(crawl, self._token) if recovering else ():
                crawl.move(page, "queued")
            return self._next(crawl)

    def _record_and_take(self, claimed: SitePage, outcome: Examined | ScanFailure) -> SitePage | float | None:
        judgement = self._judge(claimed, outcome) if isinstance(outcome, Examined) else None
        links = self._new_links(outcome.fetched if isinstance(outcome, Examined) else None)
        with self._bench.runtime.write() as db:
            crawl, page = Crawl.lock(db, self._scan.id), db.get(SitePage, claimed.id)
            if crawl is None or page is None or page.claim != self._claim:
                return None
            if crawl.site.crawl_delay_ms:
                crawl.pause(crawl.site.crawl_delay_ms / 1000)
            if isinstance(outcome, ScanFailure):
                record_failure(crawl, page, outcome, self._territory)
            elif judgement and record_scan(crawl, page, outcome, judgement, self._territory):
                page.renamed_from, page.known_as = claimed.renamed_from, claimed.known_as
                page.post_sha256 = claimed.post_sha256
                if self._has_view(page):
                    store_views(
                        db, self._scan.id, (replace(each, page=page.url) for each in outcome.views), page.number
                    )
                crawl.admit(links, page)
                self._admitted.update(url for url, each in links.urls.items() if each.is_page and not calendar_of(url))
                crawl.staff()
            return self._next(crawl)

    def _new_links(self, fetched: FetchedPage | None) -> Candidates:
        found = Candidates()
        for link in fetched.sign_out_links if fetched else ():
            self._territory.consider(link, "sign_out_link", found)
        acting = may_act(fetched) if fetched and self._examiner.access.signs_in else set()
        for link in dict.fromkeys(fetched.links if fetched else ()):
            if link not in self._admitted:
                self._territory.consider(link, "action_link" if link in acting else "link", found)
        if not self._follows_links:
            pages = {url for url, each in found.urls.items() if each.is_page or each.is_held_back_page}
            found.urls = {url: each for url, each in found.urls.items() if each.external or url not in pages}
        return found

    def _next(self, crawl: Crawl) -> SitePage | float | None:
        """A page that is now ours, the seconds to wait for one, or None when this turn is over."""
        step: SitePage | float | None = None
        has_time = self._pages_left and time.monotonic() < self._ends_at and not self._bench.draining.is_set()
        if has_time and crawl.takes_work and crawl.counters.queued and self._token in crawl.site.lanes:
            paused = crawl.site.not_before and crawl.site.not_before > clock.now()
            if step := None if paused else crawl.next_page():
                crawl.move(step, "active")
                step.claim, self._plan = self._claim, plan_for(crawl, step)
                self._pages_left -= 1
            elif (wait := crawl.seconds_until_due()) <= LONGEST_WAIT_IN_PLACE:
                step = wait
        crawl.save()
        return step


def _in_normal_form(url: str) -> str:
    try:
        return normalize_url(url, keep_route=True)
    except ValueError as error:
        raise FetchFailure("fetch_failed", f"The URL that it redirects to {error}.") from error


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
