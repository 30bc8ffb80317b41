"""Ends a command cleanly, however it is told to stop."""

import os
import shutil
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_CLEAN_UP_SECONDS = 8
_INTERRUPTED = 130


@contextmanager
def interruptible() -> Iterator[None]:
    """The first signal unwinds as Ctrl-C does. A second one, or a clean-up that drags on, ends the process at once.

    All scratch files go into one folder, so that either way leaves none. The browser and the sandbox end by
    themselves when their pipes close.
    """
    scratch = tempfile.tempdir = tempfile.mkdtemp(prefix="preflight-")

    def end_now(_number: int, _frame: FrameType | None) -> None:
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(_INTERRUPTED)

    def unwind(_number: int, _frame: FrameType | None) -> None:
        for each in (*_SIGNALS, signal.SIGALRM):
            signal.signal(each, end_now)
        signal.alarm(_CLEAN_UP_SECONDS)
        raise KeyboardInterrupt

    for each in _SIGNALS:
        # Under nohup, a hang-up is to be ignored.
        if signal.getsignal(each) != signal.SIG_IGN:
            signal.signal(each, unwind)
    try:
        yield
    finally:
        tempfile.tempdir = None
        shutil.rmtree(scratch, ignore_errors=True)
