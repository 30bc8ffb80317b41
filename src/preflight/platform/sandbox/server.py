"""The fork server: it loads the parsers once, and forks a confined child for each socket that it is handed.

`multiprocessing`'s own would inherit the service's secrets, and answer in pickles.
"""

import gc
import os
import signal
import socket
import sys
import traceback
import typing
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from preflight.platform import serial
from preflight.platform.failures import ScanFailure, frames_of
from preflight.platform.sandbox.confinement import confine, readable_paths
from preflight.platform.sandbox.protocol import Order, Outcome


def serve(control: socket.socket, modules: list[str]) -> None:
    gc.disable()
    for module in modules:
        import_module(module)
    gc.freeze()
    # A parse makes millions of objects and few cycles.
    gc.set_threshold(200_000, 20, 100)
    gc.enable()
    readable = readable_paths()
    signal.signal(signal.SIGCHLD, _collect_children)
    while descriptors := socket.recv_fds(control, 1, 1)[1]:
        with socket.socket(fileno=descriptors[0]) as channel:
            if os.fork() == 0:
                try:
                    control.close()
                    _answer(channel, readable)
                finally:
                    os._exit(0)


def _collect_children(*_: object) -> None:
    """Ignoring the signal would remove them too, but their time would then count for nobody."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _answer(channel: socket.socket, readable: list[str]) -> None:
    channel.sendall(os.getpid().to_bytes(4))
    with channel.makefile("rb") as incoming:
        order = serial.decode(incoming.readline(), Order)
        data = incoming.read(order.size)
    body = b""
    try:
        module, name = order.function.split(":")
        function = getattr(import_module(module), name)
        shapes = list(typing.get_type_hints(function).values())[1:]
        arguments = [serial.decode(text, shape) for text, shape in zip(order.arguments, shapes, strict=False)]
        layers = confine(order.seconds, order.memory_bytes, readable)
        result = function(data, *arguments)
        body = result if isinstance(result, bytes) else serial.encode(result)
        outcome = Outcome(layers=layers)
    except ScanFailure as failure:
        outcome = Outcome(failure=(failure.status, failure.code, failure.message))
    except MemoryError:
        outcome = Outcome(out_of_memory=True)
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        crash = f"{type(error).__name__} in {Path(place.filename).name}, line {place.lineno}"
        outcome = Outcome(crash=crash, traceback=frames_of(error))
    channel.sendall(serial.encode(outcome) + b"\n")
    channel.sendall(body)
    # Unmapping a large heap takes a while, and the parent need not wait for it.
    channel.close()


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])), sys.argv[2:])
