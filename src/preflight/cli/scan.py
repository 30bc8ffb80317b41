"""`preflight scan`: its options. `scanning.run` does the work."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from preflight.cli.scanning.formats import OutputFormat


def scan(
    targets: Annotated[list[str], typer.Argument(metavar="TARGET...", help="Files, folders and URLs.")],
    profile: Annotated[list[str] | None, Option(help="Repeats. Default: wcag-2.2-aa@latest.")] = None,
    site: Annotated[bool, Option("--site", help="Scan each URL's whole site.")] = False,
    max_pages: Annotated[int | None, Option(min=1, max=25_000, help="For a site. Default: 25000.")] = None,
    include_documents: Annotated[bool, Option("--include-documents", help="Scan a site's documents too.")] = False,
    document_origin: Annotated[
        list[str] | None, Option(metavar="URL", help="Also scan the linked documents of this other site. Repeats.")
    ] = None,
    follow_links: Annotated[bool, Option("--follow-links", help="Even where the site has a sitemap.")] = False,
    include: Annotated[list[str] | None, Option(metavar="GLOB", help="Only these paths of a site or folder.")] = None,
    exclude: Annotated[list[str] | None, Option(metavar="GLOB", help="Leave out these paths.")] = None,
    viewport: Annotated[Literal["desktop", "mobile"] | None, Option(help="Default: desktop.")] = None,
    depth: Annotated[Literal["standard", "full"] | None, Option(help="Default: full, or standard for a site.")] = None,
    wait_for: Annotated[str | None, Option(metavar="SELECTOR", help="Wait for this element at each URL.")] = None,
    header: Annotated[list[str] | None, Option(metavar="'NAME: VALUE'", help="Sent to the URL's origin alone.")] = None,
    cookie: Annotated[list[str] | None, Option(metavar="NAME=VALUE", help="Sent to the URL's origin alone.")] = None,
    explore: Annotated[bool, Option("--explore", help="Open menus, dialogs and tabs, and send forms empty.")] = False,
    storage_state: Annotated[Path | None, Option(metavar="FILE", help="A login that Playwright saved.")] = None,
    allow_network: Annotated[bool, Option("--allow-network", help="Let local pages load from other sites.")] = False,
    baseline: Annotated[
        str | None, Option(metavar="REPORT-OR-SCAN-ID", help="A baseline or JSON output, or with --server a scan's id.")
    ] = None,
    block_on: Annotated[
        list[str] | None, Option(metavar="SEVERITIES", help="Or `none`. Default: blocker,critical,major.")
    ] = None,
    new_only: Annotated[bool, Option("--new-only", help="Block only on what the baseline lacks.")] = False,
    asset_key: Annotated[str | None, Option(help="Names a single target, for baselines and suppressions.")] = None,
    no_excerpts: Annotated[bool, Option("--no-excerpts", help="Quote nothing from the sources.")] = False,
    config: Annotated[Path | None, Option(help="Default: preflight.toml, if it is here.")] = None,
    server: Annotated[str | None, Option(metavar="URL", help="Scan there, with the key in PREFLIGHT_API_KEY.")] = None,
    environment: Annotated[Literal["test", "staging", "production"] | None, Option(help="With --server.")] = None,
    rule_pack: Annotated[str | None, Option(metavar="ID", help="With --server.")] = None,
    cache: Annotated[Path | None, Option(metavar="DIR", help="Reuse the results of what has not changed.")] = None,
    jobs: Annotated[int | None, Option(min=1, max=64, help="Targets at once. Default: one for each core.")] = None,
    format: Annotated[OutputFormat | None, Option(help="Default: by the output's suffix, else text.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Default: standard output.")] = None,
    verbose: Annotated[bool, Option("--verbose", "-v", help="In text, list every place and repair step.")] = False,
) -> None:
    """Scan files, folders, URLs or sites.

    Exit status: 0 every gate passed, 1 a gate failed, 2 wrong usage or a target could not be scanned.
    """
    given = dict(locals())
    from preflight.cli.scanning.options import Flags
    from preflight.cli.scanning.run import run

    raise typer.Exit(run(Flags(**given)))
