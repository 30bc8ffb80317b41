"""`preflight doctor`."""

import sys

import click

from preflight.cli.terminal import printable

_COLOURS = {"ok": "green", "warning": "yellow", "missing": "red"}


@click.command()
def doctor() -> None:
    """Say what is missing on this machine, and how to fix it. Exit status 1 if anything is."""
    from preflight.cli.diagnosis import diagnose

    states = set()
    for part, state, advice in diagnose():
        states.add(state)
        click.echo(f"{click.style(f'{state:<8}', fg=_COLOURS[state], bold=True)} {part:<9} {printable(advice)}")
    sys.exit(int("missing" in states))
