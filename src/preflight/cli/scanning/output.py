"""Where a run's results go. A file is replaced only by a whole result."""

import io
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from shutil import copyfileobj
from typing import IO

import typer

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
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") if path.exists() else tempfile.TemporaryFile(dir=path.parent):
            pass
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from None


def write_output(options: Options, reports: Iterable[Report]) -> None:
    """JSON leaves as each target ends; the other formats rank all targets."""
    flags, chosen = options.flags, options.format
    if chosen == "text":
        lines = text_lines(list(reports), verbose=flags.verbose, new_only=options.policy.gate.block_on_new_only)
        with _opened(flags.output, seekable=False) as out:
            # `echo` leaves the colours out of anything but a terminal.
            text = io.TextIOWrapper(out, "utf-8", "replace") if flags.output else None
            typer.echo("\n".join(lines), text)
            if text:
                text.detach()
    elif chosen == "json":
        with _opened(flags.output, seekable=False) as out:
            for report in reports:
                formats.write_report("json", report, out)
                out.flush()
    else:
        ranked = list(reports)
        with _opened(flags.output, seekable=True) as out:
            if len(ranked) == 1:
                formats.write_report(chosen, ranked[0], out)
            else:
                formats.write_combined(chosen, ranked, out)
    if flags.output:
        note(f"Wrote {flags.output}.")


@contextmanager
def _opened(path: Path | None, *, seekable: bool) -> Iterator[IO[bytes]]:
    if path is None and not seekable:
        yield sys.stdout.buffer
        return
    with tempfile.TemporaryFile() as draft:
        yield draft
        draft.seek(0)
        try:
            with path.open("wb") if path else nullcontext(sys.stdout.buffer) as out:
                copyfileobj(draft, out)
        except OSError as error:
            raise UsageError(f"Cannot write {path or 'the output'}: {error.strerror}.") from None
