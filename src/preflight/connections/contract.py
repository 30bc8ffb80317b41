"""What every kind of connection does."""

from dataclasses import dataclass
from typing import Protocol

from preflight.platform.content import Content


@dataclass(frozen=True, slots=True)
class Entry:
    # What its connection knows it by.
    path: str
    url: str
    # It changes whenever the content does. None where only the content can tell.
    mark: str | None = None
    # Of a web page, where its authors edit it.
    editor_url: str | None = None


class ConnectionFailure(Exception):
    """`message` names the cause and the remedy. A write that fails with `uncertain` may have happened all the same."""

    def __init__(self, code: str, message: str, *, uncertain: bool = False) -> None:
        super().__init__(message)
        self.code, self.message, self.uncertain = code, message[:500], uncertain


class Source(Protocol):
    """Each method raises ConnectionFailure. Each write is whole or not at all, and may be repeated."""

    def check(self) -> None:
        """That it can be reached and read."""

    def entries(self) -> list[Entry]: ...

    def locate(self, url: str) -> str | None:
        """The path of what is at this address, if that is one of its own."""

    def read(self, path: str) -> Content | None:
        """None if there is no such file."""

    def replace(self, path: str, expected: str, content: Content) -> None:
        """Only while its SHA-256 is `expected`."""

    def add(self, beside: str, name: str, content: Content) -> Entry:
        """Never in place of another file."""

    def remove(self, path: str, expected: str) -> None:
        """Only while its SHA-256 is `expected`."""


def changed() -> ConnectionFailure:
    return ConnectionFailure(
        "source_changed",
        "Someone has changed, moved or deleted the file since Preflight read it, so it was left as it is. "
        "Check it again, and fix the new version.",
    )


def too_large() -> ConnectionFailure:
    return ConnectionFailure("file_too_large", "The file is larger than 500 MiB. Split it.")
