"""`preflight fix`: its options. `fixing.run` does the work."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option


def fix(
    targets: Annotated[list[str], typer.Argument(metavar="TARGET...", help="Files and folders.")],
    output_dir: Annotated[Path, Option(metavar="DIR", help="Where the fixed copies go. No source is changed.")],
    profile: Annotated[
        list[str] | None, Option(help="Decides what is asked and rescanned. Repeats. Default: wcag-2.2-aa@latest.")
    ] = None,
    questions: Annotated[Path | None, Option(metavar="FILE", help="Write the open questions: .xlsx or .csv.")] = None,
    answers: Annotated[list[Path] | None, Option(metavar="FILE", help="The questions, filled in. Repeats.")] = None,
    retag: Annotated[bool, Option("--retag", help="Replace a PDF's tags, keeping its alt text.")] = False,
    embed_fonts: Annotated[bool, Option("--embed-fonts", help="Embed missing fonts. Letters may change.")] = False,
    fix_contrast: Annotated[bool, Option("--fix-contrast", help="Recolour text that is too pale.")] = False,
    break_signatures: Annotated[bool, Option("--break-signatures", help="Fix signed files too.")] = False,
    declare_pdfua: Annotated[bool, Option("--declare-pdfua", help="Claim PDF/UA-1 where it is earned.")] = False,
    reading_view: Annotated[
        bool, Option("--reading-view", help="Show each PDF as a screen reader meets it, in NAME.reading.html.")
    ] = False,
    include: Annotated[list[str] | None, Option(metavar="GLOB", help="Only these paths of a folder.")] = None,
    exclude: Annotated[list[str] | None, Option(metavar="GLOB", help="Leave out these paths.")] = None,
    config: Annotated[Path | None, Option(help="Default: preflight.toml, if it is here.")] = None,
    jobs: Annotated[int | None, Option(min=1, max=64, help="Files at once. Default: one for each core.")] = None,
    server: Annotated[str | None, Option(metavar="URL", help="Fix on this service, with PREFLIGHT_API_KEY.")] = None,
    format: Annotated[Literal["text", "json"], Option(help="JSON is one line a file.")] = "text",
    verbose: Annotated[bool, Option("--verbose", "-v", help="In text, list every change and question.")] = False,
) -> None:
    """Write fixed copies of documents, and ask for what only a person knows.

    Exit status: 0 no failure or question is left, 1 some are, 2 wrong usage or a refused file.
    """
    given = dict(locals())
    from preflight.cli.fixing.flags import Flags
    from preflight.cli.fixing.run import run

    raise typer.Exit(run(Flags(**given)))
