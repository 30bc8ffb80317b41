import stat
import struct
import zipfile

import pytest

from preflight.engines.intake.bundle import extract
from preflight.engines.intake.contract import ZIP
from preflight.engines.intake.inspection import inspect
from preflight.platform.failures import ScanFailure
from tests.docx.builder import zipped

PAGE = "<!doctype html><title>Parks</title><p>Open daily</p>"
DIRECTORY = b"PK\x01\x02"


def bundle(others=None):
    return zipped({"index.html": PAGE} | (others or {}))


def patched(data, offset, layout, value):
    """Changes a field of the directory's last entry."""
    changed = bytearray(data)
    struct.pack_into(layout, changed, data.rindex(DIRECTORY) + offset, value)
    return bytes(changed)


def symbolic_link():
    entry = zipfile.ZipInfo("style.css")
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


def test_pages_are_listed_and_every_file_is_unpacked(tmp_path):
    data = bundle(
        {
            "docs/": "",
            "docs\\Guide.HTM": PAGE,
            "./about": PAGE,
            "cafe\u0301 menu.html": PAGE,
            "app.js": f"#!/usr/bin/env node\nconst page = '{PAGE}'",
            "empty.html": "",
            "__MACOSX/._index.html": "\0\5\26\7",
        }
    )
    pages = ["about", "café menu.html", "docs/Guide.HTM", "index.html"]
    assert inspect(data, ZIP).html_files == pages
    extract(data, tmp_path)
    written = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*") if path.is_file()}
    assert written == {*pages, "app.js", "empty.html"}
    assert {(tmp_path / page).read_text() for page in pages} == {PAGE}


def test_names_in_unmarked_utf8_are_read():
    # Six bytes for six, so that the names change and their flags do not.
    data = bundle({"XX.htm": PAGE}).replace(b"XX.htm", "é.htm".encode())
    assert inspect(data, ZIP).html_files == ["index.html", "é.htm"]


UNSAFE = {
    "parent": (bundle({"../a.html": PAGE}), "unsafe_archive_path"),
    "parent by backslash": (bundle({"a\\..\\..\\b.html": PAGE}), "unsafe_archive_path"),
    "absolute": (bundle({"/a.html": PAGE}), "unsafe_archive_path"),
    "drive": (bundle({"C:\\a.html": PAGE}), "unsafe_archive_path"),
    "symbolic link": (bundle({symbolic_link(): "../a"}), "unsafe_archive_path"),
    "file and folder alike": (bundle({"index.html/a.css": ""}), "unsafe_archive_path"),
    "one path twice": (bundle({"./index.html": PAGE}), "unsafe_archive_path"),
    "long name": (bundle({"a" * 300: ""}), "unsafe_archive_path"),
    "password": (patched(bundle(), 8, "<H", 1), "password_required"),
    "huge": (patched(bundle(), 24, "<I", 2**31), "zip_bomb"),
    "packed too tightly": (patched(bundle(), 24, "<I", 200 * 2**20), "zip_bomb"),
    "overlapping": (patched(bundle({"b.html": PAGE}), 42, "<I", 0), "zip_bomb"),
    "size that lies": (patched(bundle(), 24, "<I", 5), "malformed_document"),
    "bad checksum": (patched(bundle(), 16, "<I", 0), "malformed_document"),
}


@pytest.mark.parametrize("name", UNSAFE)
def test_inspection_and_unpacking_both_refuse(name, tmp_path):
    data, code = UNSAFE[name]
    for attempt in (lambda: inspect(data, ZIP), lambda: extract(data, tmp_path / "a/b")):
        with pytest.raises(ScanFailure) as raised:
            attempt()
        assert raised.value.code == code
    assert {path.name for path in tmp_path.rglob("*")} <= {"a", "b", "index.html"}


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({}, "no_html_in_bundle"),
        ({"notes.txt": "Hello", "fake.html": b"\x89PNG\r\n"}, "no_html_in_bundle"),
        ({"index.html": PAGE, "logo.png": b"\x7fELF" + bytes(60)}, "executable_content"),
        ({f"{number}.html": PAGE for number in range(501)}, "page_limit_exceeded"),
        (dict.fromkeys(map(str, range(20_001)), ""), "zip_bomb"),
    ],
    ids=["empty", "no page", "program", "501 pages", "too many files"],
)
def test_inspection_refuses(files, code):
    with pytest.raises(ScanFailure) as raised:
        inspect(zipped(files), ZIP)
    assert raised.value.code == code


def test_500_pages_are_admitted():
    assert len(inspect(zipped({f"{number}.html": PAGE for number in range(500)}), ZIP).html_files) == 500
