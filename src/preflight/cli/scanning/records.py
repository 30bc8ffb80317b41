"""The record of a scan that no service holds."""

from dataclasses import replace

from preflight.assessment.plan import Plan
from preflight.cli.scanning.targets import Target
from preflight.platform import clock
from preflight.platform.failures import ScanFailure
from preflight.platform.ids import new_id
from preflight.reports.assembly import failed
from preflight.reports.model import LISTING, Options, Report, ScanRecord, Transition


def new_record(target: Target, plan: Plan) -> ScanRecord:
    now = clock.now()
    return ScanRecord(
        id=new_id("scn"),
        status="fetching",
        asset=None,
        asset_key=target.key,
        resolved_profiles=list(plan.profile_ids),
        options=Options(
            include_excerpts=plan.include_excerpts,
            depth=plan.depth,
            explore=plan.explore,
            explore_fetches=list(plan.explore_fetches),
        ),
        state_transitions=[Transition("created", now), Transition("fetching", now)],
        created_at=now,
        updated_at=now,
    )


def refused(record: ScanRecord, plan: Plan, failure: ScanFailure) -> Report:
    return Report(scan=failed(record, plan, failure))


def listed_only(report: Report) -> Report:
    """Of a file in a folder that was not scanned. It has no gate, so it neither passes nor fails."""
    failure = report.scan.failure and replace(report.scan.failure, phase=LISTING)
    return replace(report, scan=replace(report.scan, failure=failure, quality_gate=None))
