"""Works through a command's targets on several threads."""

import os
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from preflight.cli.scanning.progress import Progress
from preflight.platform.progress import watching

Item = TypeVar("Item")
Result = TypeVar("Result")
JOBS_BY_CORES = min(os.cpu_count() or 1, 8)


def in_order(
    work: Callable[[Item], Result], items: Sequence[Item], jobs: int, progress: Progress, stop: threading.Event
) -> Generator[tuple[Item, Result], None, None]:
    """Each item with its result. Once the caller has had enough, `stop` tells the work that is under way."""

    def work_on(item: Item) -> tuple[Item, Result]:
        with watching(progress.pages_changed):
            result = work(item)
        progress.pages_changed(None)
        progress.target_done()
        return item, result

    with ThreadPoolExecutor(jobs) as pool:
        try:
            yield from pool.map(work_on, items)
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
