"""Intake reads a Word file to count its pages. Where its scan follows in the same process, it gets that reading."""

from preflight.engines.docx.model import Document
from preflight.engines.docx.reader import read_document
from preflight.engines.ooxml.package import Package

_last: list[tuple[bytes, Document]] = []


def read_and_hold(data: bytes, package: Package) -> Document:
    _last.clear()
    document = read_document(package)
    _last.append((data, document))
    return document


def take_or_read(data: bytes) -> Document:
    held = [document for source, document in _last if source == data]
    _last.clear()
    return held[0] if held else read_document(Package(data))
