"""One run of `preflight fix`, from its flags to its exit status."""

import sys
import threading
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING

from preflight.assessment.suppressions import Suppressor
from preflight.cli.fixing.copies import deliver
from preflight.cli.fixing.downloads import content_of
from preflight.cli.fixing.flags import Flags
from preflight.cli.fixing.memory import Folder
from preflight.cli.fixing.output import TextReport, json_line
from preflight.cli.fixing.paths import Task, tasks_of
from preflight.cli.fixing.sheets import Sheets
from preflight.cli.fixing.written import Written
from preflight.cli.interrupts import interruptible
from preflight.cli.scanning.local import local_plan
from preflight.cli.scanning.options import Options
from preflight.cli.scanning.parallel import JOBS_BY_CORES, in_order
from preflight.cli.scanning.progress import Progress
from preflight.cli.scanning.targets import Target
from preflight.cli.terminal import as_written, note
from preflight.cli.writing import require_writable
from preflight.engines.modules import modules_for_files
from preflight.engines.runner import Engines
from preflight.fixes.fixing import Order, fix_file
from preflight.fixes.question_sheets import Questionnaire
from preflight.fixes.report import FixReport
from preflight.platform.failures import ScanFailure
from preflight.platform.sandbox.launching import ForkServer
from preflight.platform.settings import Settings
from preflight.repair.fixers import FIXERS
from preflight.standards.kinds import kind_named

if TYPE_CHECKING:
    from preflight.cli.fixing.remote import RemoteFixer


@dataclass(frozen=True, slots=True)
class LocalFixer:
    engines: Engines
    order: Order
    options: Options

    def close(self) -> None:
        self.engines.close()

    def fix(self, target: Target, stop: threading.Event) -> FixReport:
        suppressor, name = Suppressor(self.options.policy.suppressions, target.key), as_written(target.path)
        data = content_of(target, stop)
        return fix_file(self.engines, data, self.order, name=name, suppressor=suppressor, cancel=stop)


def run(flags: Flags, fork_server: ForkServer) -> int:
    options, settings = flags.scan_options(), Settings()
    plan = None if flags.server else local_plan(options, settings)
    written = Written(flags.output_dir)
    tasks, sheets = tasks_of(flags, options, written), Sheets(flags, written)
    answers = {key: answer.text for key, answer in sheets.answers.items()}
    require_writable(flags.output_dir)
    fixer: LocalFixer | RemoteFixer
    if plan:
        fixer = LocalFixer(
            _engines(tasks, settings, fork_server),
            Order(plan, flags.fix_options(), answers, memory=Folder(settings.cache_dir), html=flags.html),
            options,
        )
    else:
        from preflight.cli.fixing import remote

        fixer = remote.RemoteFixer(flags, options, answers)
    report, questionnaire, used, status = TextReport(flags), Questionnaire(), set(), 0
    with interruptible(), closing(fixer), closing(_fix_all(tasks, fixer, options, written)) as outcomes:
        for task, outcome in outcomes:
            target, output = task.target.typed, str(task.output) if outcome.status == "fixed" else None
            if flags.format == "text":
                report.file(target, output, outcome)
            else:
                sys.stdout.buffer.write(json_line(target, output, outcome))
                sys.stdout.flush()
                if outcome.failure:
                    note(f"Not fixed: {target}: {outcome.failure.message}")
            questionnaire.add(as_written(target), outcome.questions)
            used.update(outcome.answered)
            status = max(status, 2 if outcome.failure else int(not outcome.is_done))
    sheets.write(questionnaire)
    if flags.format == "text":
        report.total(len(questionnaire.asked))
    sheets.report_unknown(used)
    return status


def _fix_all(
    tasks: list[Task], fixer: "LocalFixer | RemoteFixer", options: Options, written: Written
) -> Generator[tuple[Task, FixReport], None, None]:
    """In the order of the tasks."""
    stop = threading.Event()

    def fix_one(task: Task) -> tuple[Task, FixReport]:
        try:
            if task.target.problem:
                raise task.target.problem
            outcome = fixer.fix(task.target, stop)
        except ScanFailure as failure:
            outcome = FixReport("refused", failure=failure)
        task = task.for_outcome(outcome)
        return task, deliver(task, outcome, written)

    with (
        closing(Progress(len(tasks), "Worked through")) as progress,
        closing(in_order(fix_one, tasks, options.flags.jobs or JOBS_BY_CORES, progress, stop)) as outcomes,
    ):
        yield from (each for _, each in outcomes)


def _engines(tasks: list[Task], settings: Settings, server: ForkServer) -> Engines:
    named = (kind_named(task.target.path) for task in tasks)
    kinds = sorted({kind.type for kind in named if kind and kind.type in FIXERS})
    server.preload(modules_for_files(task.target.path for task in tasks))
    server.preload([module for kind in kinds for module in FIXERS[kind].modules])
    server.start()
    return Engines(server, one_user=True, seconds=settings.document_seconds, memory_mb=settings.document_memory_mb)
