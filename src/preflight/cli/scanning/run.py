"""One run of `preflight scan` or `preflight baseline`, from its flags to its exit status."""

import re
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Protocol

from preflight.cli.interrupts import interruptible
from preflight.cli.scanning import short_baseline
from preflight.cli.scanning.acting import Acting
from preflight.cli.scanning.baseline_file import BaselineFile
from preflight.cli.scanning.options import Flags, Options, resolve
from preflight.cli.scanning.output import check_output, opened, write_output
from preflight.cli.scanning.parallel import JOBS_BY_CORES, in_order
from preflight.cli.scanning.progress import Progress
from preflight.cli.scanning.records import listed_only
from preflight.cli.scanning.targets import Target, expand_targets, is_optional
from preflight.cli.terminal import UsageError, as_written, note
from preflight.engines.common.wording import counted
from preflight.platform.ids import id_pattern
from preflight.platform.sandbox.launching import ForkServer
from preflight.platform.settings import Settings
from preflight.reports.model import Report, ScanRecord
from preflight.standards.kinds import has_old_suffix

# They mostly wait for the server.
REMOTE_JOBS = 16
_NOTHING_FITS = "Nothing was scanned, since no profile covers these kinds of file. Choose another with --profile."


class Scanner(Protocol):
    def scan(self, target: Target, on_progress: Callable[[ScanRecord], None]) -> Report: ...

    def close(self) -> None: ...


def run(flags: Flags, fork_server: ForkServer) -> int:
    options = resolve(flags)
    check_output(options)
    targets = expand_targets(options)
    baseline_id = flags.baseline if re.match(id_pattern("scn"), flags.baseline or "") else None
    if baseline_id and (not flags.server or len(targets) > 1):
        raise UsageError("A scan's id is the baseline of one target, with --server. Otherwise give a JSON output.")
    baseline = BaselineFile(Path(flags.baseline), targets) if flags.baseline and not baseline_id else None
    statuses = [0]
    listed: list[bool] = []

    def finished(reports: Iterator[tuple[Target, Report]]) -> Iterator[Report]:
        for target, report in reports:
            report = baseline.apply(report, options.policy.gate) if baseline else report
            statuses.append(_status_of(report.scan))
            listed.append(report.scan.passed_over)
            if report.scan.failure and (options.format != "text" or flags.output):
                note(f"Not scanned: {target.typed}: {report.scan.failure.message}")
            yield replace(report, target=as_written(target.typed))
        yield from baseline.removed() if baseline else ()

    with interruptible(), closing(_scan_all(options, targets, baseline_id, fork_server)) as reports:
        write_output(options, finished(reports))
    if all(listed):
        raise UsageError(_NOTHING_FITS)
    if max(statuses) == 1 and (options.format != "text" or flags.output):
        which = f" for {statuses.count(1)} of {len(targets)} targets" if len(targets) > 1 else ""
        note(f"The gate failed{which}.")
    return max(statuses)


def write_baseline(flags: Flags, fork_server: ForkServer) -> int:
    if not flags.output or flags.format not in (None, "json"):
        raise UsageError("A baseline is a JSON file. Name it, as in --output preflight-baseline.json.")
    options = resolve(replace(flags, format="json"))
    check_output(options)
    statuses, findings = [0], 0
    listed: list[bool] = []

    def finished(reports: Iterator[tuple[Target, Report]]) -> Iterator[Report]:
        nonlocal findings
        for target, report in reports:
            findings += sum(1 for _ in report.findings)
            listed.append(report.scan.passed_over)
            if report.scan.failure:
                statuses.append(_status_of(report.scan))
                note(f"Not scanned: {target.typed}: {report.scan.failure.message}")
            elif report.scan.result == "incomplete":
                causes = " ".join(each.message for each in report.limitations if each.incomplete)
                note(f"Part of {target.typed} could not be checked. {causes}")
            yield replace(report, target=as_written(target.typed))

    with interruptible(), closing(_scan_all(options, expand_targets(options), None, fork_server)) as reports:
        content = short_baseline.encode(finished(reports))
    if all(listed):
        raise UsageError(_NOTHING_FITS)
    with opened(flags.output, seekable=False) as out:
        out.write(content)
    note(f"Wrote {flags.output}, which accepts {counted(findings, 'issue')}.")
    return max(statuses)


def _status_of(scan: ScanRecord) -> int:
    if scan.status != "completed":
        return 0 if scan.passed_over else 2
    return int(not scan.quality_gate or scan.quality_gate.status != "passed")


def _is_only_listed(target: Target, scan: ScanRecord) -> bool:
    code = scan.failure.code if scan.failure else None
    # Other programs have used those suffixes too, and LibreOffice may be unable to run.
    is_unread = code == "unsupported_media_type" and target.in_folder and has_old_suffix(target.path)
    return target.listed_only or is_unread or (code == "profile_not_supported" and is_optional(target))


def _scan_all(
    options: Options, targets: list[Target], baseline_id: str | None, fork_server: ForkServer
) -> Generator[tuple[Target, Report], None, None]:
    """In the order of the targets."""
    flags, acting, stop = options.flags, Acting(options, targets), threading.Event()
    # Each job would sign in by itself, and some sites allow one login at a time.
    usual = 1 if acting.signs_in else REMOTE_JOBS if flags.server else JOBS_BY_CORES
    jobs = 1 if flags.site else flags.jobs or usual
    with (
        closing(_scanner(options, targets, baseline_id, acting, stop, fork_server)) as scanner,
        closing(Progress(len(targets))) as progress,
    ):
        scan = partial(scanner.scan, on_progress=progress.scan_changed)
        with closing(in_order(scan, targets, jobs, progress, stop)) as reports:
            for target, report in reports:
                yield target, listed_only(report) if _is_only_listed(target, report.scan) else report


def _scanner(
    options: Options,
    targets: list[Target],
    baseline_id: str | None,
    acting: Acting,
    stop: threading.Event,
    fork_server: ForkServer,
) -> Scanner:
    if options.flags.server:
        from preflight.cli.scanning.remote import RemoteScanner

        return RemoteScanner(options, baseline_id, acting, stop)
    if options.flags.site:
        from preflight.cli.scanning.local_site import LocalSiteScanner

        return LocalSiteScanner(options, Settings(), targets, acting, stop)
    from preflight.cli.scanning.local import LocalScanner

    return LocalScanner(options, Settings(), targets, acting, stop, fork_server)
