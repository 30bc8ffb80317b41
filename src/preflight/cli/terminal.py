"""Writing to a person."""

import re

import typer

# Control characters could move the cursor, and direction marks could reorder what follows.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class UsageError(Exception):
    """The command cannot run as it was typed. It exits with status 2."""


def as_written(name: str) -> str:
    """Under an ASCII locale, Python leaves the bytes of a UTF-8 file name undecoded."""
    return name.encode(errors="surrogateescape").decode(errors="replace")


def printable(text: str) -> str:
    return _UNSAFE.sub("\ufffd", " ".join(text.split()))


def complain(message: str) -> None:
    typer.echo(f"{typer.style('Error:', fg='red', bold=True)} {printable(message)}", err=True)


def note(message: str) -> None:
    typer.echo(printable(message), err=True)
