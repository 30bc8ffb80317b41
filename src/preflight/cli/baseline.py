"""`preflight baseline`. It has the options of `scan`, so that the two can share a command line."""

import inspect
from typing import Any

import typer

from preflight.cli.scan import scan


def baseline(**given: Any) -> None:
    """Scan, and write what was found as a short baseline for `scan --baseline FILE --new-only`.

    Exit status: 0 it was written, 2 wrong usage or a target could not be scanned.
    """
    from preflight.cli.scanning.options import Flags
    from preflight.cli.scanning.run import write_baseline

    raise typer.Exit(write_baseline(Flags(**given)))


baseline.__signature__ = inspect.signature(scan)  # type: ignore[attr-defined]
baseline.__annotations__ = scan.__annotations__
