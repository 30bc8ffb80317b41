"""Where a run's results go. A file is replaced only by a whole result."""

import io
import os
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from shutil import copyfileobj, copymode
from typing import IO

import click

from preflight.cli.scanning.options import Options
from preflight.cli.scanning.text_output import text_lines
from preflight.cli.terminal import UsageError, note
from preflight.reports import formats
from preflight.reports.model import Report


def check_output(options: Options) -> None:
    """Before the scan, so that hours of work do not end in a path that cannot be written."""
    path = options.flags.output
    if path is None and options.format in ("xlsx", "acr") and sys.stdout.isatty():
        raise UsageError("A workbook cannot be shown in a terminal. Add --output report.xlsx.")
    if path is None or path.is_char_device() or path.is_fifo():
        return
    if path.exists() and any(Path(each).exists() and path.samefile(each) for each in options.flags.targets):
        raise UsageError(f"--output would write over the target {path}. Choose another name.")
    in_target = any(
        Path(each).is_dir() and path.resolve().is_relative_to(Path(each).resolve()) for each in options.flags.targets
    )
    try:
        if in_target and path.is_file() and not _is_earlier_report(path):
            raise UsageError(f"--output would write over {path}, which is not a report. Choose another name.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=path.resolve().parent), path.open("ab") if path.exists() else nullcontext():
            pass
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from None


def _is_earlier_report(path: Path) -> bool:
    """Every format says that it certifies nothing, or has columns that only ours has."""
    if not zipfile.is_zipfile(path):
        content = path.read_bytes()
        marked = any(mark in content[:1000] for mark in (b",rule_id,fingerprint", b'"preflight_baseline"'))
        return not content or marked or b"certifies nothing" in content
    with suppress(zipfile.BadZipFile, zlib.error), zipfile.ZipFile(path) as workbook:
        texts = (name for name in ("xl/sharedStrings.xml", "xl/worksheets/sheet1.xml") if name in workbook.NameToInfo)
        return any(b"certifies nothing" in workbook.open(name).read(1 << 24) for name in texts)
    return False


def write_output(options: Options, reports: Iterable[Report]) -> None:
    """JSON leaves as each target ends; the other formats rank all targets."""
    flags, chosen = options.flags, options.format
    if chosen == "text":
        lines = text_lines(list(reports), verbose=flags.verbose, new_only=options.policy.gate.block_on_new_only)
        with opened(flags.output, seekable=False) as out:
            # `echo` leaves the colours out of anything but a terminal.
            text = io.TextIOWrapper(out, "utf-8", "replace") if flags.output else None
            click.echo("\n".join(lines), text)
            if text:
                text.detach()
    elif chosen == "json":
        with opened(flags.output, seekable=False) as out:
            for report in reports:
                formats.write_report("json", report, out)
                out.flush()
    else:
        ranked = list(reports)
        with opened(flags.output, seekable=True) as out:
            if len(ranked) == 1:
                formats.write_report(chosen, ranked[0], out)
            else:
                formats.write_combined(chosen, ranked, out)
    if flags.output:
        note(f"Wrote {flags.output}.")


@contextmanager
def opened(path: Path | None, *, seekable: bool) -> Iterator[IO[bytes]]:
    try:
        if path is None and not seekable:
            yield sys.stdout.buffer
            sys.stdout.flush()
            return
        is_file = path is not None and not (path.is_char_device() or path.is_fifo())
        with tempfile.TemporaryFile() as draft:
            yield draft
            draft.seek(0)
            if path and is_file:
                _replace(path.resolve(), draft)
            else:
                with path.open("wb") if path else nullcontext(sys.stdout.buffer) as out:
                    copyfileobj(draft, out)
                    out.flush()
    except OSError as error:
        if path is None:
            # Or Python would try the rest again as it exits, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        cause = "its reader has gone" if isinstance(error, BrokenPipeError) else error.strerror
        raise UsageError(f"Cannot write {path or 'the output'}: {cause}.") from None


def _replace(path: Path, content: IO[bytes]) -> None:
    beside = path.with_name(f".preflight-{os.getpid()}.part")
    try:
        with beside.open("wb") as out:
            copyfileobj(content, out)
        if path.exists():
            copymode(path, beside)
        beside.replace(path)
    finally:
        beside.unlink(missing_ok=True)
