"""`preflight baseline`. It has the options of `scan`, so that the two can share a command line."""

import sys
from typing import Any

import click

from preflight.cli.early_start import parsers_loading
from preflight.cli.scan import scan
from preflight.cli.terminal import with_lists


@click.command(params=scan.params)
def baseline(**given: Any) -> None:
    """Scan, and write what was found as a short baseline for `scan --baseline FILE --new-only`.

    Exit status: 0 it was written, 2 wrong usage or a target could not be scanned.
    """
    with parsers_loading(() if given["server"] else given["targets"]) as server:
        from preflight.cli.scanning.options import Flags
        from preflight.cli.scanning.run import write_baseline

        sys.exit(write_baseline(Flags(**with_lists(given)), server))
