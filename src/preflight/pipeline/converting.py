"""A file in an old format is examined as its modern copy, and the result says what that copy cannot show."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace

from preflight.engines.contract import Check, Limitation, Observation
from preflight.engines.intake.contract import ALT_TEXT, Intake, OldFile
from preflight.engines.runner import Engines
from preflight.pipeline.examined import Examined
from preflight.platform.content import Content
from preflight.platform.failures import ScanFailure, rejected
from preflight.standards.kinds import KINDS, OLD_FORMATS
from preflight.standards.rules import Repair

CONVERTED = "converted_copy"
_REPAIR = Repair(
    "Publish a copy in a current format, or check this file with a screen reader.",
    ("`preflight fix` writes such a copy. So does File > Save As, in the program that made the file.",),
)


@dataclass(frozen=True, slots=True)
class Conversion:
    data: bytes
    # That of the copy, with `old` for its source.
    intake: Intake
    old: OldFile
    lacks_alt_text: bool
    # The source in the further formats that were asked for.
    also: list[bytes]


def why_unreadable(suffix: str, lack: str) -> str:
    old = OLD_FORMATS[suffix]
    return f"Preflight cannot scan this kind of file ({old.title}), since {lack}. Save it as .{old.modern}."


def convert(
    engines: Engines,
    data: Content,
    old: OldFile,
    cancel: threading.Event | None = None,
    *,
    name: str = "",
    also: Sequence[str] = (),
) -> Conversion:
    kind = OLD_FORMATS[old.suffix].modern
    if lack := engines.libreoffice.lack(kind):
        raise ScanFailure("unsupported", "unsupported_media_type", why_unreadable(old.suffix, lack))
    try:
        copy, *more = engines.libreoffice.convert(data, old.suffix, kind, [kind, *also], cancel, name)
    except ScanFailure as failure:
        if old.may_need_password and failure.code == "malformed_document":
            message = "The workbook is encrypted. In Excel, save a copy without the password, and scan that."
            raise rejected("password_required", message) from failure
        if failure.code == "engine_crashed":
            message = "LibreOffice stopped on this file, which may be damaged. Save it again, as a current Office file."
            raise rejected("malformed_document", message) from failure
        raise
    restored = engines.restore_alt_text(data, copy, old.suffix)
    old = replace(old, unshown=old.unshown + ALT_TEXT * restored.lacks_alt_text)
    intake = replace(engines.inspect(restored.data, KINDS[kind].media_type), old=old)
    return Conversion(restored.data, intake, old, restored.lacks_alt_text, more)


def as_converted(examined: Examined, old: OldFile, digest: str) -> Examined:
    """From the examination of the copy, that of its source, whose digest is given."""
    result, kind = examined.results[""], examined.asset_type
    # These can neither fail nor pass.
    unshown = {f"{kind}.{name}" for name in old.unshown} & result.checks.keys()
    origin = f"This comes from a copy that was converted from .{old.suffix}"
    observations = [
        replace(each, outcome="needs_review", message=f"{each.message} {origin}, which cannot show this for certain.")
        if each.rule_id in unshown
        else replace(each, message=f"{each.message} {origin}.")
        for each in result.observations
    ]
    skipped = Check("skipped", f"A copy that was converted from .{old.suffix} cannot show this.")
    checks = result.checks | dict.fromkeys(unshown, skipped)
    checked = f"The {OLD_FORMATS[old.suffix].title} was checked as a copy that LibreOffice converted to .{kind}."
    gap = f"What LibreOffice does not read{', such as its macros,' * old.has_macros} was not checked."
    # With no rule to ask a person, only an incomplete result keeps it from looking like a pass.
    if asks := (rule_id := f"{kind}.unread-content") in checks:
        message = f"This file is in an old format (.{old.suffix}). {gap}"
        observations.append(Observation(rule_id, "needs_review", message, CONVERTED, repair=_REPAIR))
        checks[rule_id] = Check("ran") if checks[rule_id].status == "inapplicable" else checks[rule_id]
    limitations = [*result.limitations, Limitation(CONVERTED, checked if asks else f"{checked} {gap}", not asks)]
    marked = replace(result, observations=observations, checks=checks, limitations=limitations)
    return replace(examined, results={"": marked}, sha256=digest, converted_from=old.suffix)
