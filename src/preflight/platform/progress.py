"""How far the work on a document is, from wherever it runs to whoever is waiting for it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal

Activity = Literal["reading", "viewing", "recognizing", "tagging", "comparing"]


@dataclass(frozen=True, slots=True)
class PageProgress:
    """Each activity counts from the start, and a fix reads the pages several times."""

    activity: Activity
    pages_done: int
    pages: int

    def __str__(self) -> str:
        return f"{self.activity.capitalize()}: {self.pages_done:,} of {self.pages:,} pages"


_watcher: ContextVar[Callable[[PageProgress], None] | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(watcher: Callable[[PageProgress], None] | None) -> Iterator[None]:
    """The work of this thread, with the calls that it makes to the sandbox."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def report_pages(activity: Activity, pages_done: int, pages: int) -> None:
    if watcher := _watcher.get():
        watcher(PageProgress(activity, pages_done, pages))
