"""`preflight baseline`. It has the options of `scan`, so that the two can share a command line."""

import sys
from typing import Any

import click

from preflight.cli.preloading import load_engines
from preflight.cli.scan import scan
from preflight.cli.terminal import with_lists
from preflight.platform.sandbox.launching import ForkServer


@click.command(params=scan.params, short_help="Accept today's issues, so that only new ones block.")
@click.pass_obj
def baseline(fork_server: ForkServer, /, **given: Any) -> None:
    """Scan, and write what was found as a short baseline for `scan --baseline FILE --new-only`.

    Exit status: 0 it was written, 2 wrong usage or a target could not be scanned.
    """
    load_engines(fork_server, given)
    from preflight.cli.scanning.options import Flags
    from preflight.cli.scanning.run import write_baseline

    sys.exit(write_baseline(Flags(**with_lists(given)), fork_server))
