"""Puts a scan's record and report together, the same way for the service and for a local scan."""

import hashlib
from dataclasses import replace
from typing import get_args

from preflight import __version__
from preflight.assessment.gate import gate_without_result
from preflight.assessment.plan import Plan
from preflight.assessment.records import BaselineChanges
from preflight.assessment.tally import Verdict
from preflight.engines.contract import Limitation, Viewport
from preflight.engines.intake.contract import Intake
from preflight.pipeline.examined import Examined
from preflight.pipeline.judging import Judgement
from preflight.platform import clock
from preflight.platform.failures import FetchFailure, ScanFailure
from preflight.reports.model import AssetSummary, Failure, OpenStatus, Report, ScanRecord, ScanStatus, Transition
from preflight.standards.legal import LegalAssessment

OPEN_STATUSES: tuple[OpenStatus, ...] = get_args(OpenStatus)  # in the order that a scan passes them


def url_summary(normal_url: str, viewport: Viewport) -> AssetSummary:
    digest = hashlib.sha256(normal_url.encode()).hexdigest()
    return {"type": "url", "sha256": digest, "url": normal_url, "viewport": viewport}


def file_summary(intake: Intake, sha256: str, file_name: str) -> AssetSummary:
    summary: AssetSummary = {"type": intake.asset_type, "sha256": sha256, "file_name": file_name}
    if intake.page_count:
        summary["page_count"] = intake.page_count
    return summary


def moved(record: ScanRecord, status: ScanStatus, code: str | None = None, reason: str | None = None) -> ScanRecord:
    """A scan that is run again after a crash never moves back."""
    if status in OPEN_STATUSES and status not in OPEN_STATUSES[OPEN_STATUSES.index(record.status) + 1 :]:
        return record
    now = max(clock.now(), record.updated_at)
    return replace(
        record,
        status=status,
        state_transitions=[*record.state_transitions, Transition(status, now, code, reason)],
        updated_at=now,
        completed_at=None if status in OPEN_STATUSES else now,
    )


def failed(record: ScanRecord, plan: Plan, failure: ScanFailure) -> ScanRecord:
    if isinstance(failure, FetchFailure):
        record = _with_final_url(record, failure.final_url)
        if failure.code == "not_html":
            failure = ScanFailure("unsupported", "unsupported_media_type", failure.message)
    return replace(
        moved(record, failure.status, failure.code),
        failure=Failure(failure.code, failure.message, record.status),
        quality_gate=gate_without_result(plan.gate),
    )


def judged(record: ScanRecord, verdict: Verdict, changes: BaselineChanges | None) -> ScanRecord:
    return replace(
        record,
        result=verdict.result,
        risk_score=verdict.risk_score,
        quality_gate=verdict.gate,
        gate_policy=verdict.gate_policy,
        summary=verdict.summary,
        coverage=verdict.coverage.summary,
        engine_versions={"preflight": __version__} | verdict.engine_versions,
        baseline=changes,
    )


def report_of_verdict(record: ScanRecord, verdict: Verdict, legal: list[LegalAssessment]) -> Report:
    return Report(
        scan=record,
        coverage=verdict.coverage,
        repair_plan=verdict.repair_plan,
        legal=legal,
        limitations=verdict.limitations,
        embeds=verdict.embeds,
    )


def completed_report(
    record: ScanRecord, examined: Examined, judgement: Judgement, legal: list[LegalAssessment]
) -> Report:
    """Of one document, page or bundle."""
    record = moved(judged(record, judgement.verdict, judgement.changes), "completed")
    record = replace(
        record, reused_from=examined.reused_from, asset=record.asset and _as_examined(record.asset, examined)
    )
    report = report_of_verdict(_with_final_url(record, examined.final_url), judgement.verdict, legal)
    if examined.reused_from:
        message = (
            f"It has not changed since it was checked on {examined.reused_from:%Y-%m-%d}, so that check was reused."
        )
        report = replace(report, limitations=[*report.limitations, Limitation("reused", message)])
    return replace(report, findings=judgement.findings, layouts=examined.layouts, views=examined.views)


def _as_examined(asset: AssetSummary, examined: Examined) -> AssetSummary:
    """A URL that answers with a document is scanned as that document."""
    if asset["type"] == "url" and examined.asset_type != "url":
        asset = asset | {"type": examined.asset_type, "page_count": examined.pages}
    return asset | {"converted_from": examined.converted_from} if examined.converted_from else asset


def _with_final_url(record: ScanRecord, url: str | None) -> ScanRecord:
    return (
        replace(record, asset=record.asset | {"final_url": url})
        if url and record.asset and "url" in record.asset
        else record
    )
