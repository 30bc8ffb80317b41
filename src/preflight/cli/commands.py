"""All the commands, and how their errors end."""

import os
import sys
from typing import Any

import click

from preflight import __version__
from preflight.cli import admin, baseline, catalog, doctor, fix, scan, serve, verify
from preflight.cli.terminal import UsageError, complain
from preflight.platform.errors import Refusal, SetupError
from preflight.platform.sandbox.launching import ForkServer


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        """The most used first, not by the alphabet."""
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            # Click's own status, 1, would read as a failed gate.
            sys.exit(130)


app = _Commands(
    "preflight",
    [
        *(scan.scan, baseline.baseline, fix.fix, serve.serve, serve.worker, verify.verify, doctor.doctor),
        *(catalog.profiles, catalog.rules, admin.admin),
    ],
    help="Finds accessibility issues in documents, pages and whole sites, and fixes documents.",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110, "show_default": True},
)
click.version_option(__version__, message="%(prog)s %(version)s", help="Show the version.")(app)


def run(server: ForkServer) -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="preflight", obj=server)
    except (UsageError, SetupError, Refusal) as error:
        complain(str(error))
        sys.exit(2)
    except Exception:
        # Status 1 would read as a failed gate.
        sys.excepthook(*sys.exc_info())
        sys.stderr.flush()
        os._exit(2)
