"""Gives questions their pictures. This part runs outside the sandbox, and parses nothing."""

import hashlib
import threading
from dataclasses import replace

from preflight import __version__
from preflight.engines.runner import Engines
from preflight.platform import serial
from preflight.platform.failures import ScanFailure
from preflight.repair.contract import FixResult, Memory, Question, Subject
from preflight.repair.office.drawing.records import NOT_DRAWN, Drawing, Proof

_CUT = "preflight.repair.office.drawing.cutting:cut"


def illustrate(
    engines: Engines,
    kind: str,
    data: bytes,
    source_sha256: str,
    result: FixResult,
    memory: Memory | None,
    cancel: threading.Event | None,
) -> FixResult:
    """What has been drawn of a source, or has proved impossible to draw, is kept in `memory`."""
    if lack := engines.libreoffice.lack(kind):
        drawings = dict.fromkeys(result.undrawn, Drawing(why_none=f"There is no picture, since {lack}."))
    else:
        key = hashlib.sha256(f"drawings {__version__} {source_sha256}".encode()).hexdigest()
        drawings = serial.decode((memory and memory.get(key)) or b"{}", dict[str, Drawing])
        if new := {name: subject for name, subject in result.undrawn.items() if name not in drawings}:
            drawings |= _draw(engines, kind, data, new, cancel)
            if memory:
                memory.put(key, serial.encode(drawings))

    def shown(question: Question) -> Question:
        drawing = drawings[question.id] if question.id in result.undrawn else None
        return replace(question, picture=drawing.picture, why_no_picture=drawing.why_none) if drawing else question

    return replace(result, questions=[*map(shown, result.questions)], recalled=[*map(shown, result.recalled)])


def _draw(
    engines: Engines, kind: str, data: bytes, subjects: dict[str, Subject], cancel: threading.Event | None
) -> dict[str, Drawing]:
    drawings, call = dict.fromkeys(subjects, Drawing(why_none=NOT_DRAWN)), engines.sandbox.call
    try:
        proof = call(f"preflight.repair.office.{kind}.proof:proof_of", data, subjects, returns=Proof, cancel=cancel)
        drawings |= {name: Drawing(why_none=why) for name, why in proof.layout.withheld.items()}
        if proof.layout.cuttings:
            [printed] = engines.libreoffice.convert(proof.data, kind, kind, ["pdf"], cancel)
            pictures = call(_CUT, printed, proof.layout, returns=dict[str, bytes], cancel=cancel)
            drawings |= {name: Drawing(picture) for name, picture in pictures.items()}
    except ScanFailure as failure:
        # The fix is of use without them.
        if failure.status == "cancelled":
            raise
    return drawings
