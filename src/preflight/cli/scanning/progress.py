"""Progress on standard error: one line that changes on a terminal, and a line now and then in a log."""

import shutil
import sys
import threading
import time

from preflight.cli.terminal import printable
from preflight.engines.common.wording import counted
from preflight.platform.progress import PageProgress
from preflight.reports.model import ScanRecord

QUIET_SECONDS = 1
LOG_SECONDS = 10


class Progress:
    def __init__(self, total: int, verb: str = "Scanned") -> None:
        self._total = total
        self._verb = verb
        self._done = 0
        self._site = ""
        self._pages: dict[int, PageProgress] = {}
        self._started = time.monotonic()
        self._live = sys.stderr.isatty()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._show, daemon=True)
        self._thread.start()

    def target_done(self) -> None:
        self._done += 1

    def pages_changed(self, progress: PageProgress | None) -> None:
        """Of the document that this thread works on. The longest of those under way is shown."""
        if progress:
            self._pages[threading.get_ident()] = progress
        else:
            self._pages.pop(threading.get_ident(), None)

    def scan_changed(self, record: ScanRecord) -> None:
        if record.site:
            count = record.site.counters
            done = count.discovered - count.queued - count.active
            self._site = (
                f"{record.status.capitalize()}: {done} of {counted(count.discovered, 'page')}, {count.failed} failed"
            )

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _show(self) -> None:
        if self._closed.wait(QUIET_SECONDS if self._live else LOG_SECONDS / 2):
            return
        while not self._closed.is_set():
            minutes, seconds = divmod(int(time.monotonic() - self._started), 60)
            pages = max(self._pages.copy().values(), key=lambda each: each.pages, default=None)
            state = self._site or f"{self._verb} {self._done} of {self._total}" + (f". {pages}" if pages else "")
            line = printable(f"{state} ({minutes}:{seconds:02})")
            # The cursor returns to the line's start, so that other output writes over it.
            sys.stderr.write(f"{line[: shutil.get_terminal_size().columns - 1]}\x1b[K\r" if self._live else f"{line}\n")
            sys.stderr.flush()
            self._closed.wait(0.25 if self._live else LOG_SECONDS)
        sys.stderr.write("\x1b[K" if self._live else "")
