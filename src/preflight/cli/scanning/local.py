"""Scans in this process, with the service's intake, engines and assessment. It stores nothing."""

import hashlib
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from preflight.assessment.assess import assess
from preflight.assessment.plan import Plan
from preflight.assessment.suppressions import Suppressor
from preflight.cli.scanning.options import Options
from preflight.cli.scanning.records import new_record, refused
from preflight.cli.scanning.targets import Target
from preflight.cli.terminal import UsageError
from preflight.engines.contract import EngineResult
from preflight.engines.intake.contract import HTML
from preflight.engines.runner import Engines
from preflight.engines.web.options import Login, Wait
from preflight.platform import clock
from preflight.platform.egress.policy import EgressPolicy
from preflight.platform.failures import ScanFailure
from preflight.platform.settings import Settings
from preflight.platform.urls import origin_of
from preflight.reports.assembly import completed_report, file_summary, moved, url_summary
from preflight.reports.model import Report, ScanRecord
from preflight.standards.legal import LegalContextError, assess_legal, check_context
from preflight.standards.profiles import Catalog
from preflight.standards.rules import AssetType

if TYPE_CHECKING:
    from preflight.engines.web.engine import Session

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
    return Plan(ids, policy.rules, policy.gate, policy.depth or "full", include_excerpts=not options.flags.no_excerpts)


def local_egress(settings: Settings, targets: list[Target]) -> EgressPolicy:
    """The hosts that the user typed are allowed, unless the settings confine scans to their own list."""
    typed = {urlsplit(target.url).hostname or "" for target in targets if target.url and settings.egress_public}
    return EgressPolicy((*settings.egress_allow, *sorted(typed)), settings.egress_public)


class LocalScanner:
    """`scan` is safe to call from several threads."""

    def __init__(self, options: Options, settings: Settings, targets: list[Target], stop: threading.Event) -> None:
        self._options = options
        self._plan = local_plan(options, settings)
        self._egress = local_egress(settings, targets)
        self._stop = stop
        self._pictures = options.format == "html" and len(targets) <= MOST_TARGETS_WITH_PICTURES
        suffixes = {Path(target.path).suffix.lower() for target in targets}
        self._engines = Engines(
            [kind for kind in ("pdf", "docx") if f".{kind}" in suffixes],
            browser=settings.browser,
            seconds=settings.document_seconds,
            memory_mb=settings.document_memory_mb,
        )
        if any(target.path for target in targets):
            self._engines.sandbox.start()
        self._open = ExitStack()
        self._open.callback(self._engines.close)
        self._idle: dict[Session, str | None] = {}
        self._lock = threading.Lock()

    def close(self) -> None:
        self._open.close()

    def scan(self, target: Target, on_progress: Callable[[ScanRecord], None]) -> Report:
        record, plan = new_record(target, self._plan), self._plan
        try:
            if target.problem:
                raise target.problem
            if target.url:
                record.asset = url_summary(target.url, self._options.policy.viewport)
                plan = self._fitting("url")
                results = {"": self._scan_url(target.url, plan)}
            else:
                data = target.read()
                intake = self._engines.inspect(data, None)
                record.asset = asset = file_summary(intake, hashlib.sha256(data).hexdigest(), Path(target.key).name)
                plan, record = self._fitting(intake.asset_type), moved(record, "scanning")
                request = plan.request(intake.asset_type, page_pictures=self._pictures)
                if intake.media_type == HTML:
                    asset["viewport"] = self._options.policy.viewport
                    with self._session(None) as session:
                        results = {"": session.scan_file(target.root, target.path, request, cancel=self._stop)}
                else:
                    results = self._engines.scan_source(intake, data, request, self._stop)
        except ScanFailure as failure:
            return refused(record, plan, failure)
        return self._report(target, replace(record, resolved_profiles=list(plan.profile_ids)), plan, results)

    def _fitting(self, asset_type: AssetType) -> Plan:
        """A folder holds several kinds of file, and each is scanned with the profiles that fit it."""
        fitting = tuple(profile.id for profile in self._plan.profiles if asset_type in profile.asset_types)
        if not fitting:
            message = f"{', '.join(self._plan.profile_ids)} does not apply to {asset_type}. Add a profile that does."
            raise ScanFailure("unsupported", "profile_not_supported", message)
        return replace(self._plan, profile_ids=fitting)

    def _scan_url(self, url: str, plan: Plan) -> EngineResult:
        wait = self._options.web_asset(url).get("wait")
        with self._session(origin_of(url)) as session:
            return session.scan_url(url, plan.request("url"), wait=wait and Wait(**wait), cancel=self._stop)

    @contextmanager
    def _session(self, origin: str | None) -> Iterator["Session"]:
        """One that is idle and has served this origin, or a new one. Files have no origin and no network."""
        with self._lock:
            session = next((each for each, served in self._idle.items() if served == origin), None)
            if session:
                del self._idle[session]
            elif self._idle:
                self._idle.popitem()[0].close()
        if session is None:
            asset = self._options.web_asset(origin or "")
            has_login = origin and (asset["headers"] or asset["cookies"])
            login = Login(origin, asset["headers"], asset["cookies"]) if origin and has_login else None
            policy = self._egress if origin else EgressPolicy(public=False)
            session = self._open.enter_context(
                self._engines.web.session(policy, viewport=asset["viewport"], login=login)
            )
        try:
            yield session
        finally:
            with self._lock:
                self._idle[session] = origin

    def _report(self, target: Target, record: ScanRecord, plan: Plan, results: dict[str, EngineResult]) -> Report:
        policy, asset_type = self._options.policy, record.asset_type
        record = moved(moved(record, "scanning"), "normalizing")
        suppressor = Suppressor(policy.suppressions, target.key)
        assessment = assess(plan, asset_type, results, url=target.url or f"/{target.path}", suppressor=suppressor)
        if asset_type == "html" and "" in results:
            for finding in assessment.findings:
                finding.location["file"] = target.typed
        legal = assess_legal(policy.legal_context, plan.profiles, asset_type, clock.now().date())
        return completed_report(moved(record, "reporting"), results, assessment, legal)
