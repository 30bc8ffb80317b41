"""Has the text in a page's pictures read, and compares it with what the page says."""

import base64
import time
from contextlib import suppress
from dataclasses import dataclass

from preflight.engines.contract import Check
from preflight.engines.web.devtools import Json, ProtocolError
from preflight.engines.web.frames import Frame
from preflight.engines.web.pictures.judging import CONTRAST, MISSING, OF_TEXT, RULES, Setting, faults_of
from preflight.engines.web.pictures.records import Reading
from preflight.engines.web.subject import Subject, step

_NOTE = "Only the pictures that seemed to hold text were read. Logos, canvases and videos were not."
_NOT_LOADED = Reading(gap="it did not load")
_NO_COPY = Reading(gap="the browser would not hand over its file")


@dataclass(frozen=True, slots=True)
class _Use:
    frame: Frame
    ref: int
    address: str
    area: float
    is_absent: bool


@step(*RULES)
def read_pictures(subject: Subject) -> None:
    # What a site itself says is not there is missing for its visitors too.
    gone = {each.url for each in subject.load.traffic.failed if each.status in (404, 410)}
    gone = set() if subject.tab.proxy.local_hosts else gone
    uses = [
        _Use(frame, each["ref"], each["address"].partition("#")[0], each["width"] * each["height"], each["isAbsent"])
        for frame in subject.frames
        for each in frame.run("pictures.list")
        if each["address"] not in gone
    ]
    if uses and subject.load.picture_reader is None:
        for rule in RULES:
            subject.findings.record(rule, Check("skipped", "This scan has no recognizer, so no picture was read."))
        return
    readings = _readings(subject, uses) if uses else {}
    subject.record(*RULES, applied=uses, note=_NOTE if any(each == Reading() for each in readings.values()) else None)
    for use in uses:
        _report(subject, use, readings[use.address])


def _readings(subject: Subject, uses: list[_Use]) -> dict[str, Reading]:
    """By address. The largest pictures come first, so that a limit leaves out the smallest."""
    limits, tab, reader = subject.limits, subject.tab, subject.load.picture_reader
    assert reader
    failed = {each.url for each in subject.load.traffic.failed}
    found: dict[str, Reading] = {}
    files: dict[str, bytes] = {}
    size = 0
    for use in sorted(uses, key=lambda each: -each.area):
        if use.address in found or use.address in files:
            continue
        if use.is_absent or use.address in failed:
            found[use.address] = _NOT_LOADED
        elif len(files) >= limits.pictures or size > limits.picture_bytes:
            most = f"{limits.pictures} pictures or {limits.picture_bytes >> 20} MiB"
            found[use.address] = Reading(gap=f"no more than {most} are looked at on one page")
        elif file := _file(subject, use):
            files[use.address], size = file, size + len(file)
        else:
            found[use.address] = _NO_COPY
    started = time.monotonic()
    read = reader.read(list(files.values()), subject.top.run("pictures.language"), limits.pictures_read)
    # The deadline is for a page that hangs, and this time was not the page's.
    tab.deadline += time.monotonic() - started
    return found | dict(zip(files, read, strict=True))


def _file(subject: Subject, use: _Use) -> bytes | None:
    """The bytes that the browser got, so that nothing is fetched twice."""
    reply: Json = {}
    if request_id := subject.load.traffic.ids.get(use.address):
        with suppress(ProtocolError):
            reply = subject.tab.call("Network.getResponseBody", requestId=request_id)
    body = reply.get("body", "")
    file = base64.b64decode(body) if reply.get("base64Encoded") else body.encode(errors="replace")
    if file and not file[:200].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return file
    # It is an SVG, or the page has made it.
    drawn = use.frame.run("pictures.drawn", use.ref, None)
    if file and not drawn:
        drawn = use.frame.run("pictures.drawn", use.ref, f"data:image/svg+xml;base64,{base64.b64encode(file).decode()}")
    return base64.b64decode(drawn) if drawn else None


def _report(subject: Subject, use: _Use, reading: Reading) -> None:
    findings = subject.findings
    faults = list(faults_of(reading, Setting(**use.frame.run("pictures.setting", use.ref)))) if reading.lines else []
    for fault in faults:
        findings.report(fault.rule, use.frame, use.ref, "needs_review", fault.message, group=None, quote=fault.words)
    # Once, under the gravest rule that the scan has.
    rule = next(filter(findings.wants, (MISSING, CONTRAST, OF_TEXT)))
    if reading.gap and all(fault.rule != rule for fault in faults):
        message = f"The picture was not read in full, since {reading.gap}. Check any text in it, and its contrast."
        findings.report(rule, use.frame, use.ref, "needs_review", message, group=reading.gap, severity="minor", act=[])
