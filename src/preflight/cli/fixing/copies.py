"""Puts one file's results in the output folder, where people's own files may stand too."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from preflight.cli.fixing.paths import Task
from preflight.cli.fixing.written import Written, digest_of
from preflight.cli.terminal import as_written
from preflight.cli.writing import write_whole
from preflight.fixes.report import FixReport
from preflight.platform.content import Content, sha256_of
from preflight.platform.failures import ScanFailure, rejected
from preflight.repair.contract import Note


def deliver(task: Task, outcome: FixReport, written: Written) -> FixReport:
    """Returns the outcome without its bytes, which a long run must not keep."""
    if outcome.failure:
        return _with_old_copy(task, outcome)
    files = {task.output: outcome.data, task.reading_view: outcome.reading_view}
    if outcome.web_version or _is_named_pdf(task):
        files[task.web_version] = outcome.web_version
    if not any(data is not None or os.path.lexists(path) for path, data in files.items()):
        return outcome
    try:
        with written.alone():
            notes = list(_update(task, files, written))
    except OSError as error:
        message = f"Cannot write {task.output}: {error.strerror}. Make room there, or choose another --output-dir."
        failure = ScanFailure("engine_failed", "output_not_written", message)
        return _with_old_copy(task, _refused(outcome, failure))
    except ScanFailure as failure:
        return _refused(outcome, failure)
    outcome = replace(outcome, web_path=str(task.web_version) if outcome.web_version else None)
    return replace(outcome, data=None, reading_view=None, web_version=None, notes=outcome.notes + notes)


def _is_named_pdf(task: Task) -> bool:
    """A Word file often has the name of the PDF beside it, and nothing to do with that one's web version."""
    return task.output.suffix.lower() == ".pdf"


def _refused(outcome: FixReport, failure: ScanFailure) -> FixReport:
    return FixReport("refused", failure=failure, before=outcome.before, answered=outcome.answered)


def _update(task: Task, files: dict[Path, Content | None], written: Written) -> Iterator[Note]:
    source = task.target.root / task.target.path
    found = {path: digest_of(path) for path in files}
    wanted = {path: sha256_of(data) for path, data in files.items() if data is not None}
    for path, digest in wanted.items():
        if found[path] not in (None, digest) and not written.knows(path, found[path]):
            raise _not_ours(path)
    for path, data in files.items():
        is_its_copy = written.knows(path, found[path], source)
        if data is not None:
            written.add(path, wanted[path], source)
            if found[path] != wanted[path]:
                _replace(path, data, found[path])
            if found[path] not in (None, wanted[path]) and not is_its_copy and path == task.output:
                yield Note("copy_replaced", f"{_named(path)} was the copy of a file in another place, and is replaced.")
        # What was made from the copy is out of date only once the copy changes.
        elif found[path] and (path == task.output or found[task.output] != wanted.get(task.output)):
            if is_its_copy:
                path.unlink()
                yield Note(
                    "old_copy_removed", f"{_named(path)} was from an earlier run and is out of date, so it is removed."
                )
            else:
                yield _left(path)
        # With no copy, nothing tells whether the source is still the one that it was made from.
        elif is_its_copy and path == task.web_version and task.output not in wanted:
            yield _left(path)


def _replace(path: Path, data: Content, found: str | None) -> None:
    def still_the_same() -> None:
        if digest_of(path) != found:
            raise _not_ours(path)

    write_whole(path, data, last_check=still_the_same)


def _not_ours(path: Path) -> ScanFailure:
    return rejected(
        "output_exists",
        f"{_named(path)} is left as it is: Preflight has no record of writing it, or it was edited since. Move or "
        "delete it, or choose another --output-dir.",
    )


def _with_old_copy(task: Task, outcome: FixReport) -> FixReport:
    """A refusal may pass, so it removes nothing."""
    paths = [] if task.target.problem else [task.output, *[task.web_version] * _is_named_pdf(task)]
    return replace(outcome, notes=[*outcome.notes, *(_left(path) for path in paths if path.is_file())])


def _left(path: Path) -> Note:
    message = f"{_named(path)} is not from this run, and is left as it is. If it is an old copy, do not publish it."
    return Note("old_copy_left", message)


def _named(path: Path) -> str:
    return as_written(str(path))
