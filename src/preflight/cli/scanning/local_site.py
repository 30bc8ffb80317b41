"""Scans sites with no server: the service's own crawl, on a scratch database that is removed at the end."""

import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from preflight.cli.scanning.acting import Acting
from preflight.cli.scanning.cache import open_cache
from preflight.cli.scanning.local import local_egress, local_plan
from preflight.cli.scanning.options import Options
from preflight.cli.scanning.records import new_record, refused
from preflight.cli.scanning.targets import Target
from preflight.cli.terminal import UsageError
from preflight.platform.errors import Refusal
from preflight.platform.failures import ScanFailure, rejected
from preflight.platform.logs import configure_logs
from preflight.platform.settings import Settings
from preflight.policy.rule_packs import CreateRulePack, create_rule_pack
from preflight.policy.suppressions import CreateSuppression, create_suppression
from preflight.reports.json_report import read_json
from preflight.reports.model import Report, ScanRecord
from preflight.scans.admission import create_scan
from preflight.scans.inputs import CreateScan
from preflight.scans.lifecycle import cancel_scan
from preflight.scans.reading import get_scan
from preflight.scans.results import get_report
from preflight.service.schema import open_runtime
from preflight.service.worker import Worker
from preflight.tenants.access import operator
from preflight.tenants.organizations import bootstrap


class LocalSiteScanner:
    def __init__(
        self, options: Options, settings: Settings, targets: list[Target], acting: Acting, stop: threading.Event
    ) -> None:
        self._acting = acting
        self._options = options
        self._plan = local_plan(options, settings)
        self._stop = stop
        reuse = open_cache(options.flags.cache)
        self._open = ExitStack()
        configure_logs("error")
        typed = [*(target.url for target in targets if target.url), *(options.flags.document_origin or ())]
        scratch: dict[str, Any] = {
            "data_dir": Path(self._open.enter_context(tempfile.TemporaryDirectory(prefix="preflight-"))),
            "database_url": None,
            "storage_url": None,
            "egress_allow": local_egress(settings, typed).allow,
            "worker_takes": "web",
            "drain_seconds": 10,
        }
        if jobs := options.flags.jobs:
            scratch |= {"site_concurrency": jobs, "worker_slots": jobs}
        self._runtime = open_runtime(replace(settings, **scratch))
        self._open.callback(self._runtime.close)
        self._pack_id = self._store_policy()
        worker = Worker(self._runtime)
        worker.bench.reuse = reuse
        worker.bench.site_views = "screenshot" if options.format == "html" else "drawing"
        worker.start()
        self._open.callback(worker.stop)

    def close(self) -> None:
        self._open.close()

    def scan(self, target: Target, on_progress: Callable[[ScanRecord], None]) -> Report:
        try:
            record = self._start(target)
        except ScanFailure as failure:
            return refused(new_record(target, self._plan), self._plan, failure)
        while record.completed_at is None:
            if self._stop.wait(0.25):
                with self._runtime.write() as db:
                    return Report(scan=cancel_scan(db, self._actor, record.id))
            with self._runtime.read() as db:
                record = get_scan(db, self._actor, record.id).record
            on_progress(record)
        report = Report(scan=record)
        if record.result:
            with self._runtime.read() as db:
                blob = get_report(db, self._actor, record.id, "json").blob
            report = read_json(self._runtime.store.read(blob))
        unstored = replace(report.scan, project_id=None, environment=None, asset_id=None, rule_pack=None, links={})
        return replace(report, scan=unstored)

    def _store_policy(self) -> str:
        policy = self._options.policy
        with self._runtime.write() as db:
            ids = bootstrap(db, "Local")
            self._actor = operator(ids.organization_id, ids.project_id)
            for each in policy.suppressions:
                fields: dict[str, Any] = {
                    "reason": each.reason,
                    "match": asdict(each.match),
                    "expires_at": each.expires_at,
                }
                create_suppression(db, self._actor, CreateSuppression(project_id=ids.project_id, **fields))
            rules = {rule_id: asdict(setting) for rule_id, setting in policy.rules.items()}
            pack = CreateRulePack.model_validate({"project_id": ids.project_id, "name": "Local", "rules": rules})
            return create_rule_pack(db, self._actor, pack).id

    def _start(self, target: Target) -> ScanRecord:
        if target.problem:
            raise target.problem
        body = self._options.request_fields(target.key) | {
            "project_id": self._actor.project_id,
            "environment": "production",
            "asset": self._options.web_asset(target.url or "") | self._acting.members(target),
            "profiles": self._plan.profile_ids,
            "rule_pack_id": self._pack_id,
        }
        try:
            with self._runtime.write() as db:
                return create_scan(db, self._actor, CreateScan.model_validate(body))
        except ValidationError as error:
            problem = error.errors()[0]
            raise UsageError(f"{'.'.join(map(str, problem['loc'][2:]))}: {problem['msg']}.") from None
        except Refusal as refusal:
            raise rejected(refusal.code, refusal.message) from refusal
