"""Calls LibreOffice as a library, through LibreOfficeKit. The program would need a socket and further processes."""

import json
import os
from ctypes import CDLL, CFUNCTYPE, POINTER, c_char_p, c_int, c_void_p, cast
from pathlib import Path
from typing import Any

from preflight.platform.content import Content, pieces_of
from preflight.platform.failures import ScanFailure, rejected
from preflight.platform.libreoffice.tidying import tidied

# The sandbox is what keeps a document in. These keep it from trying.
_SETTINGS = {
    # Or it would give text with no language that of this machine.
    "Linguistic/General": {"DefaultLocale": "zxx", "DefaultLocale_CJK": "zxx", "DefaultLocale_CTL": "zxx"},
    "Common/Security/Scripting": {"DisableMacrosExecution": "true", "BlockUntrustedRefererLinks": "true"},
    "Common/Misc": {"UseLocking": "false", "UseOpenCL": "false"},
    "Writer/Content/Update": {"Link": "2"},
    "Calc/Content/Update": {"Link": "1"},
    "Calc/Formula/Load": {"OOXMLRecalcMode": "1", "ODFRecalcMode": "1"},
}
# The places of functions in the tables of LibreOfficeKit.h, which only ever grow at the end.
_LOAD, _SAVE_AS = 4, 2
# Further than a relative link goes up.
_DEPTH = 12
_PACKAGES = (".docx", ".pptx", ".xlsx")


def convert(data: Content, program: str, folder: str, name: str, formats: list[str]) -> list[bytes]:
    work = Path(folder).resolve()
    source = work.joinpath(*"_" * _DEPTH, name)
    source.parent.mkdir(parents=True)
    with source.open("wb") as file:
        file.writelines(pieces_of(data))
    office = _start(Path(program), work)
    load = _method(office, _LOAD, c_void_p, c_char_p, c_char_p)
    if not (document := load(office, source.as_uri().encode(), b"Batch=true")):
        raise rejected("malformed_document", "The file is damaged. Save it again from the program that made it.")
    save_as = _method(document, _SAVE_AS, c_int, c_char_p, c_char_p, c_char_p)
    results = []
    for suffix, _, pages in (each.partition(":") for each in formats):
        results.append(result := source.with_name(f"{source.name}.{suffix}"))
        options = json.dumps({"PageRange": {"type": "string", "value": pages}}).encode() if pages else None
        if not save_as(document, result.as_uri().encode(), suffix.encode(), options):
            message = "LibreOffice could not convert the file. Save it again from the program that made it."
            raise ScanFailure("engine_failed", "conversion_failed", message)
    return [
        tidied(result.read_bytes(), source.parent, work) if result.suffix in _PACKAGES else result.read_bytes()
        for result in results
    ]


def _start(program: Path, work: Path) -> int:
    profile = work / "profile"
    (profile / "user").mkdir(parents=True)
    items = "".join(
        f'<item oor:path="/org.openoffice.Office.{path}"><prop oor:name="{name}"><value>{value}</value></prop></item>'
        for path, values in _SETTINGS.items()
        for name, value in values.items()
    )
    settings = f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>'
    (profile / "user/registrymodifications.xcu").write_text(settings)
    os.environ.update(HOME=str(work), TMPDIR=str(work), LANG="en_US.UTF-8", TZ="UTC", MAX_CONCURRENCY="1")
    merged = program / "libmergedlo.so"
    start = CDLL(str(merged if merged.exists() else program / "libsofficeapp.so")).libreofficekit_hook_2
    start.restype, start.argtypes = c_void_p, (c_char_p, c_char_p)
    if not (office := start(bytes(program), profile.as_uri().encode())):
        raise ScanFailure("engine_failed", "engine_unavailable", "LibreOffice did not start. Run `preflight doctor`.")
    return int(office)


def _method(instance: int, index: int, returns: Any, *takes: Any) -> Any:
    return CFUNCTYPE(returns, c_void_p, *takes)(cast(instance, POINTER(POINTER(c_void_p)))[0][index])
