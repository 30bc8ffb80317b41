"""The fork server: it loads the parsers once, and forks a confined child for each socket that it is handed.

`multiprocessing`'s own would inherit the service's secrets, and answer in pickles.
"""

import gc
import os
import resource
import signal
import socket
import sys
import time
import traceback
import typing
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from preflight.platform import serial
from preflight.platform.content import Content, Mapped, as_bytes
from preflight.platform.failures import ScanFailure, frames_of
from preflight.platform.sandbox.confinement import confine, readable_paths
from preflight.platform.sandbox.protocol import MAX_MAPPED, Order, Reply
from preflight.platform.sandbox.sending import Sender, sending

# The limits of time and memory hold for a child's whole life. Past these, it leaves the next order to a new one.
WORN_SECONDS = 60
WORN_MB = 200


def serve(control: socket.socket, modules: list[str]) -> None:
    """The control socket brings lines of further modules to load, and each socket with one space."""
    gc.disable()
    _load(modules)
    readable, unread = readable_paths(), b""
    signal.signal(signal.SIGCHLD, _collect_children)
    while True:
        text, descriptors, _, _ = socket.recv_fds(control, 4096, 1)
        if not text:
            return
        lines, _, unread = (unread + text).rpartition(b"\n")
        unread = unread.lstrip()
        _load(lines.decode().split())
        for descriptor in descriptors:
            with socket.socket(fileno=descriptor) as channel:
                if os.fork() == 0:
                    try:
                        control.close()
                        # A parse makes millions of objects and few cycles.
                        gc.set_threshold(200_000, 20, 100)
                        gc.enable()
                        _answer(channel, readable)
                    finally:
                        os._exit(0)


def _load(modules: list[str]) -> None:
    for module in modules:
        import_module(module)
    gc.freeze()


def _collect_children(*_: object) -> None:
    """Ignoring the signal would remove them too, but their time would then count for nobody."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _answer(channel: socket.socket, readable: list[str]) -> None:
    channel.sendall(os.getpid().to_bytes(4))
    layers: list[str] = []
    # Before it is confined, which ends the passing of descriptors.
    descriptors = socket.recv_fds(channel, 1, MAX_MAPPED)[1]
    with channel.makefile("rb") as incoming:
        while line := incoming.readline():
            order, started = serial.decode(line, Order), time.process_time()
            files: dict[str, Content] = {"": incoming.read(order.size)}
            files.update(zip(order.mapped, map(Mapped.of, descriptors), strict=False))
            with sending(sender := Sender(channel)):
                outcome, body = _carry_out(order, files, sender, layers, readable)
            stays = order.may_stay and not (outcome.crash or outcome.out_of_memory or _is_worn())
            sender.send(replace(outcome, stays=stays), body)
            if not stays:
                return
            # A long call leaves much behind, and a search for it costs little by comparison.
            if time.process_time() - started > 1:
                gc.collect()


def _is_worn() -> bool:
    usage = resource.getrusage(resource.RUSAGE_SELF)
    peak_mb = usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    return usage.ru_utime + usage.ru_stime > WORN_SECONDS or peak_mb > WORN_MB


def _carry_out(
    order: Order, files: dict[str, Content], sender: Sender, layers: list[str], readable: list[str]
) -> tuple[Reply, bytes]:
    """Confines this process before its first order, and notes how in `layers`."""
    try:
        module, name = order.function.split(":")
        function = getattr(import_module(module), name)
        shapes = list(typing.get_type_hints(function).values())[1:]
        arguments = [serial.decode(text, shape) for text, shape in zip(order.arguments, shapes, strict=False)]
        # A function that takes only bytes gets a copy.
        if Content not in list(typing.get_type_hints(function, include_extras=True).values())[:1]:
            files = {key: as_bytes(each) for key, each in files.items()}
        if members := {key: each for key, each in files.items() if key}:
            arguments[0] = replace(arguments[0], **members)
        if not layers:
            seconds = order.seconds + WORN_SECONDS * order.may_stay
            layers += confine(seconds, order.memory_bytes, readable, order.workspace)
        result, member = sender.without_file(function(files[""], *arguments))
        return Reply(layers=layers, file_member=member), result if isinstance(result, bytes) else serial.encode(result)
    except ScanFailure as failure:
        return Reply(failure=(failure.status, failure.code, failure.message)), b""
    except MemoryError:
        return Reply(out_of_memory=True), b""
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        crash = f"{type(error).__name__} in {Path(place.filename).name}, line {place.lineno}"
        return Reply(crash=crash, traceback=frames_of(error)), b""


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])), sys.argv[2:])
