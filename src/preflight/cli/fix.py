"""`preflight fix`: its options. `fixing.run` does the work."""

import sys
from typing import Any

import click

from preflight.cli.preloading import load_engines
from preflight.cli.terminal import PATH, with_lists
from preflight.platform.sandbox.launching import ForkServer
from preflight.standards.selectors import DEFAULT_PROFILE


@click.command(short_help="Write fixed copies of documents.")
@click.argument("targets", nargs=-1, required=True, metavar="TARGET...")
@click.option(
    "--output-dir", required=True, type=PATH, metavar="DIR", help="Where the fixed copies go. No source is changed."
)
@click.option(
    "--profile",
    multiple=True,
    help=f"The standard to ask questions for and scan against. May be repeated. Default: {DEFAULT_PROFILE}.",
)
@click.option("--questions", type=PATH, metavar="FILE", help="Write the open questions: .xlsx or .csv.")
@click.option(
    "--answers",
    multiple=True,
    type=PATH,
    metavar="FILE",
    help="The questions file, with your answers. May be repeated.",
)
@click.option("--retag", is_flag=True, help="Replace a PDF's tags, keeping its alt text.")
@click.option("--embed-fonts", is_flag=True, help="Embed missing fonts. Letters may look different.")
@click.option("--fix-contrast", is_flag=True, help="Recolour text that is too pale.")
@click.option("--break-signatures", is_flag=True, help="Fix signed files too, which breaks their signatures.")
@click.option("--declare-pdfua", is_flag=True, help="Mark a PDF as PDF/UA-1 if it passes and no question is open.")
@click.option("--html", is_flag=True, help="Also write a web version of each PDF, for the public, in NAME.html.")
@click.option("--reading-view", is_flag=True, help="Show each PDF as a screen reader meets it, in NAME.reading.html.")
@click.option("--include", multiple=True, metavar="GLOB", help="Fix only these paths of a folder.")
@click.option("--exclude", multiple=True, metavar="GLOB", help="Leave out these paths.")
@click.option("--config", type=PATH, help="The settings file. Default: preflight.toml, if it is here.")
@click.option("--jobs", type=click.IntRange(1, 64), help="How many files to fix at once. Default: one for each core.")
@click.option("--server", metavar="URL", help="Fix on this service, with PREFLIGHT_API_KEY.")
@click.option("--format", type=click.Choice(["text", "json"]), default="text", help="JSON has one line for each file.")
@click.option("--verbose", "-v", is_flag=True, help="In text, list every change and question.")
@click.pass_obj
def fix(fork_server: ForkServer, /, **given: Any) -> None:
    """Write fixed copies of documents, and ask for what only a person knows. A target is a file, folder or URL.

    Exit status: 0 no failure or question is left, 1 some are, 2 wrong usage or a refused file.
    """
    load_engines(fork_server, given)
    from preflight.cli.fixing.flags import Flags
    from preflight.cli.fixing.run import run

    sys.exit(run(Flags(**with_lists(given)), fork_server))
