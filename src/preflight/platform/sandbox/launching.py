"""Starts the fork server, and asks it for children. The command loads this first, so it imports little."""

import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

START_SECONDS = 120


class ForkServer:
    """Safe to share between threads. `preload` names the modules that children find already imported."""

    def __init__(self, preload: Sequence[str] = ()) -> None:
        self._modules = list(preload)
        self._lock = threading.Lock()
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    def start(self) -> None:
        """Optional: lets the parsers load while the caller does something else."""
        with self._lock:
            self._control()

    def preload(self, modules: Sequence[str]) -> None:
        """Adds to them, for the children that are still to come."""
        with self._lock:
            self._modules += modules
            if self._running:
                with suppress(OSError):  # The server's successor gets the whole list.
                    self._running[1].sendall(" ".join(modules).encode() + b"\n")

    def close(self) -> None:
        with self._lock:
            self._stop()

    def fork(self) -> tuple[socket.socket, int] | None:
        """The channel to a new child, and its process id. None if the server does not start."""
        # A server that has just died takes the first socket with it.
        for _ in range(2):
            ours, theirs = socket.socketpair()
            ours.settimeout(START_SECONDS)
            # On macOS, a socket that is closed while it is being passed may arrive dead. So `theirs` stays open
            # there until the child has answered. Elsewhere, closing it is how we learn that the server has died.
            with suppress(OSError), theirs:
                with self._lock:
                    socket.send_fds(self._control(), [b" "], [theirs.fileno()])
                if sys.platform != "darwin":
                    theirs.close()
                if child := ours.recv(4):
                    return ours, int.from_bytes(child)
            ours.close()
            time.sleep(0.1)
        return None

    def _control(self) -> socket.socket:
        if self._running is None or self._running[0].poll() is not None:
            self._stop()
            ours, theirs = socket.socketpair()
            with theirs:
                command = [sys.executable, "-P", "-m", "preflight.platform.sandbox.server", str(theirs.fileno())]
                process = subprocess.Popen(
                    [*command, *self._modules],
                    env=_environment(),
                    cwd="/",
                    pass_fds=[theirs.fileno()],
                    stdin=subprocess.DEVNULL,
                    # Parsers' warnings quote documents.
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,
                )
            self._running = process, ours
        return self._running[1]

    def _stop(self) -> None:
        if self._running:
            process, control = self._running
            control.close()
            process.kill()
            process.wait()
            self._running = None


def _environment() -> dict[str, str]:
    """No secret of the service's reaches the children."""
    kept = {name: os.environ[name] for name in ("LD_LIBRARY_PATH", "PYTHONHOME") if name in os.environ}
    paths = os.pathsep.join(os.path.realpath(entry) for entry in sys.path)
    return kept | {"PYTHONPATH": paths, "PYTHONUTF8": "1", "PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"}
