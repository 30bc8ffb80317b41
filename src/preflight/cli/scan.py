"""`preflight scan`: its options. `scanning.run` does the work."""

import sys
from typing import Any, get_args

import click

from preflight.cli.scanning.formats import OutputFormat
from preflight.cli.terminal import PATH, with_lists
from preflight.engines.modules import modules_for_files
from preflight.platform.sandbox.launching import ForkServer


@click.command()
@click.argument("targets", nargs=-1, required=True, metavar="TARGET...")
@click.option("--profile", multiple=True, help="Repeats. Default: wcag-2.2-aa@latest.")
@click.option("--site", is_flag=True, help="Scan each URL's whole site.")
@click.option("--max-pages", type=click.IntRange(1, 25_000), help="For a site. Default: 25000.")
@click.option("--include-documents", is_flag=True, help="Scan a site's documents too.")
@click.option(
    "--document-origin",
    multiple=True,
    metavar="URL",
    help="Also scan the linked documents of this other site. Repeats.",
)
@click.option("--follow-links", is_flag=True, help="Even where the site has a sitemap.")
@click.option("--include", multiple=True, metavar="GLOB", help="Only these paths of a site or folder.")
@click.option("--exclude", multiple=True, metavar="GLOB", help="Leave out these paths.")
@click.option("--viewport", type=click.Choice(["desktop", "mobile"]), help="Default: desktop.")
@click.option("--depth", type=click.Choice(["standard", "full"]), help="Default: full, or standard for a site.")
@click.option("--wait-for", metavar="SELECTOR", help="Wait for this element at each URL.")
@click.option("--header", multiple=True, metavar="'NAME: VALUE'", help="Sent to the URL's origin alone.")
@click.option("--cookie", multiple=True, metavar="NAME=VALUE", help="Sent to the URL's origin alone.")
@click.option("--explore", is_flag=True, help="Open menus, dialogs and tabs, and send forms empty.")
@click.option("--storage-state", type=PATH, metavar="FILE", help="A login that Playwright saved.")
@click.option("--allow-network", is_flag=True, help="Let local pages load from other sites.")
@click.option(
    "--baseline", metavar="REPORT-OR-SCAN-ID", help="A baseline or JSON output, or with --server a scan's id."
)
@click.option("--block-on", multiple=True, metavar="SEVERITIES", help="Or `none`. Default: blocker,critical,major.")
@click.option("--new-only", is_flag=True, help="Block only on what the baseline lacks.")
@click.option("--asset-key", help="Names a single target, for baselines and suppressions.")
@click.option("--no-excerpts", is_flag=True, help="Quote nothing from the sources.")
@click.option("--config", type=PATH, help="Default: preflight.toml, if it is here.")
@click.option("--server", metavar="URL", help="Scan there, with the key in PREFLIGHT_API_KEY.")
@click.option("--environment", type=click.Choice(["test", "staging", "production"]), help="With --server.")
@click.option("--rule-pack", metavar="ID", help="With --server.")
@click.option("--cache", type=PATH, metavar="DIR", help="Reuse the results of what has not changed.")
@click.option("--jobs", type=click.IntRange(1, 64), help="Targets at once. Default: one for each core.")
@click.option("--format", type=click.Choice(get_args(OutputFormat)), help="Default: by the output's suffix, else text.")
@click.option("--output", "-o", type=PATH, help="Default: standard output.")
@click.option("--verbose", "-v", is_flag=True, help="In text, list every place and step of its fix.")
@click.pass_obj
def scan(fork_server: ForkServer, /, **given: Any) -> None:
    """Scan files, folders, URLs or sites.

    Exit status: 0 every gate passed, 1 a gate failed, 2 wrong usage or a target could not be scanned.
    """
    if not given["server"]:
        fork_server.preload(modules_for_files(given["targets"]))
    from preflight.cli.scanning.options import Flags
    from preflight.cli.scanning.run import run

    sys.exit(run(Flags(**with_lists(given)), fork_server))
