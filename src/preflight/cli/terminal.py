"""Reading a person's command line, and writing to them."""

import re
from pathlib import Path
from typing import Any

import click

# Control characters could move the cursor, and direction marks could reorder what follows.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
PATH = click.Path(path_type=Path)


class UsageError(Exception):
    """The command cannot run as it was typed. It exits with status 2."""


def with_lists(given: dict[str, Any]) -> dict[str, Any]:
    """An option that repeats as a list, or None where it was not given."""
    return {name: (list(value) or None) if isinstance(value, tuple) else value for name, value in given.items()}


def as_written(name: str) -> str:
    """Under an ASCII locale, Python leaves the bytes of a UTF-8 file name undecoded."""
    return name.encode(errors="surrogateescape").decode(errors="replace")


def printable(text: str) -> str:
    return _UNSAFE.sub("\ufffd", " ".join(text.split()))


def complain(message: str) -> None:
    click.echo(f"{click.style('Error:', fg='red', bold=True)} {printable(message)}", err=True)


def note(message: str) -> None:
    click.echo(printable(message), err=True)
