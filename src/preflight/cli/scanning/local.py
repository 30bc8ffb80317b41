"""Scans in this process, through the service's pipeline. It stores nothing."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from preflight.assessment.plan import Plan
from preflight.assessment.suppressions import Suppressor
from preflight.cli.scanning.acting import Acting, site_of
from preflight.cli.scanning.cache import open_cache
from preflight.cli.scanning.options import Options
from preflight.cli.scanning.records import new_record, refused
from preflight.cli.scanning.targets import Target, require_fit_by_name
from preflight.cli.terminal import UsageError
from preflight.engines.contract import MAX_VIEWS, ViewKind
from preflight.engines.modules import modules_for_files
from preflight.engines.runner import Engines
from preflight.engines.web.options import Login, Wait
from preflight.pipeline.examining import Access, Examiner
from preflight.pipeline.judging import judge
from preflight.pipeline.pictures.reader import ReadingsInMemory
from preflight.pipeline.sources import File, Url
from preflight.platform import clock
from preflight.platform.egress.policy import EgressPolicy
from preflight.platform.failures import ScanFailure
from preflight.platform.sandbox.launching import ForkServer
from preflight.platform.settings import Settings
from preflight.reports.assembly import completed_report, file_summary, moved, url_summary
from preflight.reports.model import AssetSummary, Report, ScanRecord
from preflight.standards.kinds import kind_named
from preflight.standards.legal import LegalContextError, assess_legal, check_context
from preflight.standards.profiles import Catalog

MOST_TARGETS_WITH_PICTURES = 20


def local_plan(options: Options, settings: Settings) -> Plan:
    policy, catalog = options.policy, Catalog(settings.private_beta, frozenset(settings.retired_profiles))
    resolved = {selector: catalog.resolve(selector) for selector in policy.profiles}
    if unknown := [selector for selector, profile in resolved.items() if profile is None]:
        raise UsageError(f"There is no profile {unknown[0].removesuffix('@latest')}. `preflight profiles` lists them.")
    profiles = list(dict.fromkeys(filter(None, resolved.values())))
    try:
        if policy.legal_context:
            check_context(policy.legal_context, profiles)
    except LegalContextError as error:
        raise UsageError(error.message) from None
    ids = tuple(profile.id for profile in profiles)
    depth, excerpts = policy.depth or "full", not options.flags.no_excerpts
    return Plan(
        ids,
        policy.rules,
        policy.gate,
        depth,
        include_excerpts=excerpts,
        explore=policy.explore,
        explore_fetches=policy.explore_fetches,
    )


def local_egress(settings: Settings, urls: Iterable[str]) -> EgressPolicy:
    """The hosts that the user typed are allowed, unless the settings confine scans to their own list."""
    typed = {urlsplit(url).hostname for url in urls if settings.egress_public}
    return EgressPolicy((*settings.egress_allow, *sorted(filter(None, typed))), settings.egress_public)


class LocalScanner:
    """`scan` is safe to call from several threads."""

    def __init__(
        self,
        options: Options,
        settings: Settings,
        targets: list[Target],
        acting: Acting,
        stop: threading.Event,
        fork_server: ForkServer,
    ) -> None:
        self._acting = acting
        self._options = options
        self._plan = local_plan(options, settings)
        self._egress = local_egress(settings, (target.url for target in targets if target.url))
        self._stop = stop
        self._reuse = open_cache(options.flags.cache)
        self._readings = ReadingsInMemory()
        self._pictures = options.format == "html" and len(targets) <= MOST_TARGETS_WITH_PICTURES
        self._view: ViewKind = "screenshot" if options.format == "html" else "drawing"
        pages = [each.key for each in targets if not ((kind := kind_named(each.path)) and kind.is_document)]
        self._viewed = set(pages[:MAX_VIEWS] if options.format in ("html", "json") else ())
        self._engines = Engines(
            fork_server,
            one_user=True,
            browser=settings.browser,
            seconds=settings.document_seconds,
            memory_mb=settings.document_memory_mb,
        )
        if any(target.path for target in targets):
            fork_server.preload(modules_for_files(target.path for target in targets))
            fork_server.start()
        self._open = ExitStack()
        self._open.callback(self._engines.close)
        self._idle: dict[Examiner, str | None] = {}
        self._lock = threading.Lock()

    def close(self) -> None:
        self._open.close()

    def scan(self, target: Target, on_progress: Callable[[ScanRecord], None]) -> Report:
        record, policy = new_record(target, self._plan), self._options.policy
        source: File | Url | None = None
        try:
            source = replace(self._source(target), view=self._view if target.key in self._viewed else None)
            with self._examiner(site_of(target)) as examiner:
                examined = examiner.examine(source, self._plan)
        except ScanFailure as failure:
            return refused(replace(record, asset=self._summary(target, source)), self._plan, failure)
        plan = self._plan.narrowed_to(examined.asset_type)
        record = replace(record, asset=self._summary(target, source), resolved_profiles=list(plan.profile_ids))
        record = moved(moved(record, "scanning"), "normalizing")
        suppressor = Suppressor(policy.suppressions, target.key)
        judgement = judge(examined, plan, suppressor=suppressor, url=target.url or f"/{target.path}")
        if examined.asset_type == "html" and "" in examined.results:
            for finding in judgement.findings:
                finding.location["file"] = target.typed
        legal = assess_legal(policy.legal_context, plan.profiles, examined.asset_type, clock.now().date())
        return completed_report(moved(record, "reporting"), examined, judgement, legal)

    def _source(self, target: Target) -> File | Url:
        if target.problem:
            raise target.problem
        if target.url:
            wait = self._options.web_asset(target.url).get("wait")
            return Url.alone(target.url, wait and Wait(**wait), with_journeys=self._acting.leads(target))
        require_fit_by_name(target, self._plan.fits)
        app, leads = self._acting.app_for(target), self._acting.leads(target)
        return File(target.read(), root=target.root, path=target.path, app=app, with_journeys=leads)

    def _summary(self, target: Target, source: File | Url | None) -> AssetSummary | None:
        viewport = self._options.policy.viewport
        if isinstance(source, Url):
            return url_summary(source.url, viewport)
        if source is None or source.intake is None:
            return None
        summary = file_summary(source.intake, source.digest, Path(target.key).name)
        return summary | {"viewport": viewport} if source.intake.asset_type == "html" else summary

    @contextmanager
    def _examiner(self, origin: str | None) -> Iterator[Examiner]:
        """One that is idle and has served this origin, or a new one. Files have no origin."""
        with self._lock:
            examiner = next((each for each, served in self._idle.items() if served == origin), None)
            if examiner:
                del self._idle[examiner]
            elif self._idle:
                self._idle.popitem()[0].close()
        if examiner is None:
            examiner = Examiner(
                self._engines,
                self._access(origin),
                cancel=self._stop,
                page_pictures=self._pictures,
                reuse=self._reuse,
                readings=self._readings,
            )
            self._open.enter_context(closing(examiner))
        try:
            yield examiner
        finally:
            with self._lock:
                self._idle[examiner] = origin

    def _access(self, origin: str | None) -> Access:
        asset, script = self._options.web_asset(origin or ""), self._acting.script(origin)
        if origin is None:
            access = Access(viewport=asset["viewport"], script=script)
            return replace(access, egress=self._egress) if self._options.flags.allow_network else access
        login = Login(origin, asset["headers"], asset["cookies"]) if asset["headers"] or asset["cookies"] else None
        return Access(self._egress, asset["viewport"], login, script, origin)
