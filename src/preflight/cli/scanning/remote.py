"""Scans through a server."""

import threading
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from preflight.assessment.plan import Plan
from preflight.cli.scanning.acting import Acting
from preflight.cli.scanning.options import Flags, Options
from preflight.cli.scanning.page_bundle import bundle_of
from preflight.cli.scanning.records import new_record, refused
from preflight.cli.scanning.targets import Target, for_upload, require_fit_by_name
from preflight.cli.terminal import UsageError, note
from preflight.client import ApiError, Client, PreflightError, UploadRejected
from preflight.client.client import media_type_of
from preflight.engines.intake.contract import HTML
from preflight.engines.web.builds import completed
from preflight.engines.web.journeys import App
from preflight.platform.failures import ScanFailure, cancelled, rejected
from preflight.reports.json_report import read_json
from preflight.reports.model import Report, ScanRecord
from preflight.standards.kinds import DOCUMENT_TYPES, document_kind_of, document_named

# Long enough to wait for a place while a large queue drains.
PATIENCE_SECONDS = 3600
_NEEDED_SCOPES = ("scans:write", "scans:read", "reports:read")


def connect(flags: Flags) -> Client:
    try:
        client = Client(flags.server or "", environment=flags.environment, patience=PATIENCE_SECONDS)
        lacking = [scope for scope in _NEEDED_SCOPES if scope not in client.me.scopes]
    except PreflightError as error:
        raise UsageError(str(error)) from None
    if lacking:
        raise UsageError(f"The API key lacks the scope {' and '.join(lacking)}. Use a key that has it.")
    return client


class RemoteScanner:
    def __init__(self, options: Options, baseline_id: str | None, acting: Acting, stop: threading.Event) -> None:
        self._acting = acting
        flags, self._options, self._baseline_id, self._stop = options.flags, options, baseline_id, stop
        self._plan = Plan(options.policy.profiles, gate=options.policy.gate)
        self._client = connect(flags)
        try:
            offered = list(self._client.iterate("/v1/profiles"))
        except PreflightError as error:
            raise UsageError(str(error)) from None
        self._fits = {name: each["asset_types"] for each in offered for name in (each["id"], f"{each['name']}@latest")}
        if unknown := [selector for selector in options.policy.profiles if selector not in self._fits]:
            raise UsageError(f"The server has no profile {unknown[0]}. GET /v1/profiles lists its own.")

    def close(self) -> None:
        self._client.close()

    def scan(self, target: Target, on_progress: Callable[[ScanRecord], None]) -> Report:
        def follow(record: ScanRecord) -> None:
            if self._stop.is_set():
                self._client.cancel(record, "The command was interrupted.")
                raise cancelled()
            on_progress(record)

        try:
            record = self._start(target)
            note(f"{target.typed} is scan {record.id}.")
            record = self._client.wait(record, on_progress=follow)
            return read_json(self._client.report(record)) if record.result else Report(scan=record)
        except ScanFailure as error:
            failure = error
        except (UploadRejected, ApiError) as error:
            failure = rejected(error.code, str(error))
        except PreflightError as error:
            failure = ScanFailure("engine_failed", "service_unavailable", str(error))
        return refused(new_record(target, self._plan), self._plan, failure)

    def _start(self, target: Target) -> ScanRecord:
        if target.problem:
            raise target.problem
        options = self._options
        require_fit_by_name(target, lambda kind: any(kind in self._fits[each] for each in options.policy.profiles))
        asset, kinds = (options.web_asset(target.url), {"url"}) if target.url else self._upload(target)
        asset |= self._acting.members(target) if kinds <= {"url", "html"} else {}
        if target.url and not options.flags.site and (named := document_named(target.url)):
            kinds = {named.type}
        kinds |= set(DOCUMENT_TYPES) if options.flags.include_documents else set()
        fitting = [each for each in options.policy.profiles if not kinds.isdisjoint(self._fits[each])]
        fields = options.request_fields(target.key)
        fields["rule_pack_id"] = options.flags.rule_pack
        fields["options"]["compare_to_baseline"] = self._baseline_id
        return self._client.create_scan(asset, fitting or options.policy.profiles, **fields)

    def _upload(self, target: Target) -> tuple[dict[str, Any], set[str]]:
        content, name = for_upload(target.read(), target.path), Path(target.path).name
        asset: dict[str, Any] = {"type": "upload"}
        if media_type_of(content, name) == HTML:
            viewport = self._options.policy.viewport
            asset |= {"viewport": viewport} if viewport != "desktop" else {}
            app = completed(self._acting.app_for(target), target.root, target.path)
            asset |= {"app": asdict(app)} if app != App(False, "/", exclude=app.exclude) else {}
            if bundle := bundle_of(target.root, target.path, content, app):
                # The pages that it frames are packed too, and are not to be scanned by themselves.
                content, asset = bundle, asset | {"pages": [target.path]}
        upload = self._client.upload(content, name)
        kind = document_kind_of(upload.detected_media_type)
        return asset | {"upload_id": upload.id}, {kind.type if kind else "html"}
