"""`preflight doctor`."""

import typer

from preflight.cli.terminal import printable

_COLOURS = {"ok": "green", "warning": "yellow", "missing": "red"}


def doctor() -> None:
    """Say what is missing on this machine, and how to fix it. Exit status 1 if anything is."""
    from preflight.cli.diagnosis import diagnose

    states = set()
    for part, state, advice in diagnose():
        states.add(state)
        typer.echo(f"{typer.style(f'{state:<8}', fg=_COLOURS[state], bold=True)} {part:<9} {printable(advice)}")
    raise typer.Exit(int("missing" in states))
