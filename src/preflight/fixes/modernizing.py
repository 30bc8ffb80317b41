"""The modern copy of a file in an old format, which is what a fix then works on."""

import hashlib
import threading
from dataclasses import dataclass, replace

from preflight import __version__
from preflight.engines.common.wording import counted
from preflight.engines.intake.contract import Intake, OldFile
from preflight.engines.ooxml.rules.base import numbered
from preflight.engines.runner import Engines
from preflight.pipeline.converting import convert
from preflight.platform import serial
from preflight.platform.content import Content, sha256_of
from preflight.platform.failures import ScanFailure, rejected
from preflight.repair.contract import Change, FixOptions, Likeness, Memory, Note
from preflight.repair.journal import changes_forbidden, signed
from preflight.standards.kinds import OLD_FORMATS

_COMPARE = "preflight.repair.office.conversion_check:compare"
# Formatted cells with nothing in them can print as thousands of pages.
_SHEET_PAGES = 30
# Beyond these, a picture or a drawing has gone or come.
_LEAST_INK, _MOST_INK = 0.7, 1.5


@dataclass(frozen=True, slots=True)
class Modern:
    data: bytes
    intake: Intake
    old: OldFile
    source_sha256: str
    likeness: Likeness

    @property
    def change(self) -> Change:
        kind = self.intake.asset_type
        return Change(f"{kind}.unread-content", "certain", f"Converted the file from .{self.old.suffix} to .{kind}.")

    @property
    def notes(self) -> list[Note]:
        (before, after), pages, notes = self.likeness.pages, self.likeness.other_look, []
        if before != after or pages:
            how = f"{numbered('page', pages)} {'is' if len(pages) == 1 else 'are'} laid out differently"
            how = f"it has {counted(after, 'page')} in place of {before:,}" if before != after else how
            message = f"The copy has the words of its source, but as LibreOffice prints it, {how}. Look at it."
            notes.append(Note("conversion_changed_layout", message))
        if self.old.is_signed:
            notes.append(Note("signature_removed", "The signature was removed. Sign the fixed file again."))
        return notes


def modernized(
    engines: Engines,
    data: Content,
    name: str,
    old: OldFile,
    options: FixOptions,
    memory: Memory | None,
    cancel: threading.Event | None,
) -> Modern:
    """With `memory`, it is converted once for all the rounds of a fix."""
    by_hand = f"In the program that made it, save it as .{OLD_FORMATS[old.suffix].modern}, and fix that."
    if old.has_macros:
        raise rejected("macro_enabled_document", f"The file has macros, which a modern copy would lose. {by_hand}")
    if old.is_locked:
        raise changes_forbidden("In the program that made it, remove the password to modify.")
    if old.is_signed and not options.break_signatures:
        raise signed()
    digest = sha256_of(data)
    key = hashlib.sha256(f"modern {__version__} {digest}".encode()).hexdigest()
    if memory and (kept := memory.get(key)):
        return serial.decode(kept, Modern)
    kind = OLD_FORMATS[old.suffix].modern
    # In print, a column cuts its texts off and rounds its numbers, so those are compared in a web page.
    views = [f"pdf:1-{_SHEET_PAGES}", "html"] if kind == "xlsx" else ["pdf"]
    copy = convert(engines, data, old, cancel, name=name, also=views)
    after = engines.libreoffice.convert(copy.data, kind, kind, views, cancel, name)
    likeness = engines.sandbox.call(_COMPARE, b"", copy.also, after, returns=Likeness, cancel=cancel)
    if harm := "the copy would lack some of its alt text" if copy.lacks_alt_text else _harm(likeness, kind):
        message = f"The file cannot be converted without harm: {harm}. {by_hand}"
        raise ScanFailure("engine_failed", "fix_would_harm", message)
    modern = Modern(copy.data, replace(copy.intake, old=None), copy.old, digest, likeness)
    if memory:
        memory.put(key, serial.encode(modern))
    return modern


def _harm(likeness: Likeness, kind: str) -> str | None:
    if likeness.lost_text:
        where = "" if kind == "xlsx" else f" of {numbered('slide' if kind == 'pptx' else 'page', likeness.lost_text)}"
        return f"the copy would lack or change words or figures{where}"
    if likeness.added_text:
        return "the copy would show words or figures that its source does not"
    # Text flows from page to page, but nothing moves on a slide.
    if likeness.other_look and kind == "pptx":
        return f"{numbered('slide', likeness.other_look)} would look different"
    return None if _LEAST_INK < likeness.ink_kept < _MOST_INK else "the copy would look very different"
