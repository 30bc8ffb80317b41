"""`preflight scan`: its options. `scanning.run` does the work."""

import sys
from typing import Any, get_args

import click

from preflight.cli.preloading import load_engines
from preflight.cli.scanning.formats import OutputFormat
from preflight.cli.terminal import PATH, with_lists
from preflight.platform.sandbox.launching import ForkServer
from preflight.standards.selectors import DEFAULT_PROFILE


@click.command()
@click.argument("targets", nargs=-1, required=True, metavar="TARGET...")
@click.option("--profile", multiple=True, help=f"The standard to check. May be repeated. Default: {DEFAULT_PROFILE}.")
@click.option("--site", is_flag=True, help="Scan each URL's whole site.")
@click.option("--max-pages", type=click.IntRange(1, 25_000), help="The most pages to scan on a site. Default: 25000.")
@click.option("--include-documents", is_flag=True, help="Scan a site's documents too.")
@click.option(
    "--document-origin",
    multiple=True,
    metavar="URL",
    help="Also scan the linked documents of this other site. May be repeated.",
)
@click.option("--follow-links", is_flag=True, help="Follow links even where the site has a sitemap.")
@click.option("--include", multiple=True, metavar="GLOB", help="Scan only these paths of a site or folder.")
@click.option("--exclude", multiple=True, metavar="GLOB", help="Leave out these paths.")
@click.option("--viewport", type=click.Choice(["desktop", "mobile"]), help="The screen size. Default: desktop.")
@click.option(
    "--depth",
    type=click.Choice(["standard", "full"]),
    help="`full` adds the keyboard and zoom checks. Default: full, or standard for a site.",
)
@click.option("--wait-for", metavar="SELECTOR", help="Wait for this element at each URL.")
@click.option("--header", multiple=True, metavar="'NAME: VALUE'", help="Sent only to the URL's own origin.")
@click.option("--cookie", multiple=True, metavar="NAME=VALUE", help="Sent only to the URL's own origin.")
@click.option("--explore", is_flag=True, help="Open menus, dialogs and tabs, and submit empty forms.")
@click.option(
    "--explore-fetches",
    multiple=True,
    metavar="GLOB",
    help="Safe to GET when exploring or signed in. May repeat.",
)
@click.option("--storage-state", type=PATH, metavar="FILE", help="A signed-in session that Playwright saved.")
@click.option("--allow-network", is_flag=True, help="Let local pages load from other sites.")
@click.option(
    "--baseline",
    metavar="REPORT-OR-SCAN-ID",
    help="Compare with this baseline file or JSON report, or with --server, this scan.",
)
@click.option(
    "--block-on",
    multiple=True,
    metavar="SEVERITIES",
    help="The severities that fail the gate, or `none`. Default: blocker,critical,major.",
)
@click.option("--new-only", is_flag=True, help="Block only on failures that are not in the baseline.")
@click.option("--asset-key", help="Names a single target, for baselines and suppressions.")
@click.option("--no-excerpts", is_flag=True, help="Quote nothing from the sources.")
@click.option("--config", type=PATH, help="The settings file. Default: preflight.toml, if it is here.")
@click.option("--server", metavar="URL", help="Scan on this service, with the key in PREFLIGHT_API_KEY.")
@click.option(
    "--environment",
    type=click.Choice(["test", "staging", "production"]),
    help="Recorded with the scan. Needs --server.",
)
@click.option("--rule-pack", metavar="ID", help="Apply this saved policy. Needs --server.")
@click.option("--cache", type=PATH, metavar="DIR", help="Reuse the results of what has not changed.")
@click.option(
    "--jobs", type=click.IntRange(1, 64), help="How many targets to scan at once. Default: one for each core."
)
@click.option("--format", type=click.Choice(get_args(OutputFormat)), help="Default: by the output's suffix, else text.")
@click.option("--output", "-o", type=PATH, help="The file to write. Default: standard output.")
@click.option("--verbose", "-v", is_flag=True, help="In text, list every place, and the steps of each fix.")
@click.pass_obj
def scan(fork_server: ForkServer, /, **given: Any) -> None:
    """Scan files, folders, URLs or sites.

    Exit status: 0 every gate passed, 1 a gate failed, 2 wrong usage or a target could not be scanned.
    """
    load_engines(fork_server, given)
    from preflight.cli.scanning.options import Flags
    from preflight.cli.scanning.run import run

    sys.exit(run(Flags(**with_lists(given)), fork_server))
