"""Has the sandbox open each picture, and reads those that seem to hold text, unless that has been done."""

import hashlib
import logging
import threading
import time
from collections.abc import Collection, Sequence
from typing import Protocol

from preflight.engines.web.pictures.records import Pixels, Reading
from preflight.platform.failures import ScanFailure, cancelled, frames_of
from preflight.platform.sandbox.runner import Sandbox

log = logging.getLogger(__name__)
_DECODING = "preflight.engines.web.pictures.decoding"
# After this long, whoever was reading a picture is taken to have died.
_PATIENCE_SECONDS = 60
_UNOPENED = Reading(gap="its file is damaged, too large, or of a kind that cannot be opened")
_BROKE = Reading(gap="the recognizer stopped on it")


class Readings(Protocol):
    """What the pictures of one site or run have given, by a digest of each. Its lanes and processes share it."""

    def get(self, keys: Collection[str]) -> dict[str, Reading]: ...

    def claim(self, key: str) -> bool:
        """True for the first to ask, who is then to read it."""

    def put(self, readings: dict[str, Reading]) -> None: ...


class ReadingsInMemory:
    """Safe to share between threads."""

    def __init__(self) -> None:
        self._known: dict[str, Reading] = {}
        self._claims: dict[str, object] = {}

    def get(self, keys: Collection[str]) -> dict[str, Reading]:
        return {key: self._known[key] for key in keys if key in self._known}

    def claim(self, key: str) -> bool:
        return self._claims.setdefault(key, token := object()) is token

    def put(self, readings: dict[str, Reading]) -> None:
        self._known.update(readings)


class Reader:
    def __init__(self, sandbox: Sandbox, readings: Readings, cancel: threading.Event) -> None:
        self._sandbox = sandbox
        self._readings = readings
        self._cancel = cancel

    def read(self, files: Sequence[bytes], language: str | None, most: int) -> list[Reading]:
        from preflight.repair.pdf.ocr.languages import data_for

        keys = [f"{hashlib.sha256(file).hexdigest()} {data_for(language) or ''}" for file in files]
        known = self._readings.get(set(keys))
        due = {key: file for key, file in zip(keys, files, strict=True) if key not in known}
        likely = dict(zip(due, self._screen(list(due.values())), strict=True))
        settled = {key: _UNOPENED if each is None else Reading() for key, each in likely.items() if not each}
        if settled:
            self._readings.put(settled)
        known |= settled
        taken, left_out = [key for key in due if likely[key]][:most], Reading(gap=_too_many(most))
        # Those that others are reading come last, by when they may be done.
        for key in taken:
            if self._readings.claim(key):
                known[key] = self._recognize(key, due[key], language)
        for key in (key for key in taken if key not in known):
            known[key] = self._await(key) or self._recognize(key, due[key], language)
        return [known.get(key, left_out) for key in keys]

    def _screen(self, files: list[bytes]) -> list[bool | None]:
        if not files:
            return []
        try:
            return self._sandbox.call(
                f"{_DECODING}:screen",
                b"".join(files),
                list(map(len, files)),
                returns=list[bool | None],
                cancel=self._cancel,
            )
        except ScanFailure as failure:
            if failure.code in ("cancelled", "engine_unavailable"):
                raise
        # One bad file must not cost the others their reading.
        return [each for file in files for each in self._screen([file])] if files[1:] else [None]

    def _await(self, key: str) -> Reading | None:
        end = time.monotonic() + _PATIENCE_SECONDS
        while not (found := self._readings.get([key])) and time.monotonic() < end:
            if self._cancel.wait(0.2):
                raise cancelled()
        return found.get(key)

    def _recognize(self, key: str, file: bytes, language: str | None) -> Reading:
        # It loads OpenCV and the networks.
        from preflight.pipeline.pictures.recognizing import recognize

        try:
            pixels = self._sandbox.call(f"{_DECODING}:pixels", file, returns=Pixels, cancel=self._cancel)
            reading = recognize(pixels, language)
        except ScanFailure as failure:
            if failure.code in ("cancelled", "engine_unavailable"):
                raise
            reading = _UNOPENED
        except Exception as error:
            log.error("Reading a picture broke. Please report this:\n%s", frames_of(error))
            reading = _BROKE
        self._readings.put({key: reading})
        return reading


def _too_many(most: int) -> str:
    return f"only {most} pictures of text are read on one page"
