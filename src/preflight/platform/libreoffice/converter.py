"""Finds LibreOffice, and has it convert one document in a child of the sandbox."""

import re
import shutil
import threading
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from preflight.platform.content import Content
from preflight.platform.failures import ScanFailure
from preflight.platform.sandbox.launching import ForkServer
from preflight.platform.sandbox.protocol import Workspace
from preflight.platform.sandbox.runner import Sandbox

UNAVAILABLE = "libreoffice_unavailable"
# Each part's library, and its package in Debian and Ubuntu, by the modern format that it writes.
PARTS = {
    "docx": ("libswlo.so", "libreoffice-writer"),
    "pptx": ("libsdlo.so", "libreoffice-impress"),
    "xlsx": ("libsclo.so", "libreoffice-calc"),
}
_KIT = "preflight.platform.libreoffice.kit"
# Where distributions keep the rest of it, and what it needs to find fonts.
_READABLE = (
    *("/etc/libreoffice", "/usr/share/libreoffice", "/var/lib/libreoffice", "/var/spool/libreoffice"),
    *("/etc/fonts", "/usr/share/fontconfig", "/var/cache/fontconfig", "/usr/share/liblangtag", "/usr/share/hyphen"),
)


def program_folder() -> Path | None:
    found = shutil.which("soffice") or shutil.which("libreoffice")
    return Path(found).resolve().parent if found else None


def absence(kind: str) -> str | None:
    """As a clause, where the part for this modern kind is not installed."""
    (library, package), program = PARTS[kind], program_folder()
    return (
        None if program and (program / library).is_file() else f"LibreOffice is not installed (the package {package})"
    )


class LibreOffice:
    """Safe to share between threads. Each document gets a new process and an empty profile."""

    def __init__(self, *, seconds: int, memory_mb: int) -> None:
        # A server of its own, since the parsers' libraries bring other versions of some of LibreOffice's.
        self._sandbox = Sandbox(ForkServer([_KIT]), seconds=seconds, memory_mb=memory_mb)

    def close(self) -> None:
        self._sandbox.close()

    def lack(self, kind: str) -> str | None:
        """Why it cannot work on files of this modern kind, as a clause."""
        if absent := absence(kind):
            return absent
        return None if self._is_confined else "LibreOffice cannot be confined on this system (it needs Linux 5.13)"

    @cached_property
    def _is_confined(self) -> bool:
        """A parser follows no link of its own accord. LibreOffice would, so it never runs without these."""
        return {"landlock", "seccomp"} <= set(self._sandbox.layers())

    def convert(
        self,
        data: Content,
        suffix: str,
        kind: str,
        formats: list[str],
        cancel: threading.Event | None = None,
        name: str = "",
    ) -> list[bytes]:
        """The document in each of the `formats`, such as "docx", "pdf" or "pdf:1-20". `kind` is the modern one of its
        own. A field that prints the file's name gets `name`."""
        if lack := self.lack(kind):
            raise ScanFailure("unsupported", UNAVAILABLE, f"{lack}.")
        program = program_folder()
        assert program
        with TemporaryDirectory(prefix="preflight-") as folder:
            workspace = Workspace(folder, [str(program.parent), *_READABLE])
            stem = re.sub(r"[^\w ,()-]", "_", Path(name).stem)[:60] or "document"
            arguments = str(program), folder, f"{stem}.{suffix}", formats
            # The files come back through the channel, so nothing that the child has left in the folder is opened.
            return self._sandbox.call(
                f"{_KIT}:convert", data, *arguments, returns=list[bytes], cancel=cancel, workspace=workspace
            )
