import os
import sys
from typing import Annotated

import typer

from preflight import __version__
from preflight.cli import admin, baseline, catalog, doctor, fix, scan, serve, verify
from preflight.cli.terminal import UsageError, complain
from preflight.platform.errors import Refusal, SetupError

app = typer.Typer(
    help="Finds accessibility faults in documents, pages and whole sites, and fixes documents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for command in (
    scan.scan,
    baseline.baseline,
    fix.fix,
    serve.serve,
    serve.worker,
    verify.verify,
    doctor.doctor,
    catalog.profiles,
    catalog.rules,
):
    app.command()(command)
app.add_typer(admin.app, name="admin")


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"preflight {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


def main() -> None:
    if os.name == "nt":
        complain("Preflight does not run on Windows itself. Install it in WSL, or use its container image.")
        sys.exit(2)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="preflight")
    except (UsageError, SetupError, Refusal) as error:
        complain(str(error))
        sys.exit(2)
    except Exception:
        # Status 1 would read as a failed gate.
        sys.excepthook(*sys.exc_info())
        sys.stderr.flush()
        os._exit(2)
