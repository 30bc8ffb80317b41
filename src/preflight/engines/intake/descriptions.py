"""Carries alt text over to a converted copy. LibreOffice drops that of many shapes, groups and charts."""

import io
import re
import struct
from collections import Counter
from collections.abc import Iterator

import olefile
from lxml import etree

from preflight.engines.common.archive import open_archive, read_chunks
from preflight.engines.common.wording import collapse
from preflight.engines.intake.contract import Restored
from preflight.engines.ooxml.editing import Draft, writable
from preflight.engines.ooxml.markup import Element
from preflight.platform.content import Content, as_bytes

# A drawing's name, the attribute that holds such a text in the copy, and the text.
Described = tuple[str, str, str]

# The header of a drawing's table of properties: their number, the record's type, and its size.
_PROPERTIES = re.compile(rb"(?=(..)(?:\x0b\xf0|\x22\xf1)(..\0\0))", re.S)
_NAME, _DESCRIPTION, _IS_LONG = 0x380, 0x381, 0x8000
_SVG = "{urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0}"
_RICH_PROPERTY = re.compile(rb"\\sn (wzName|wzDescription)\s*\}\s*\{\\sv ?((?:\\.|[^\\{}])*)\}", re.S)
_RICH_ESCAPE = re.compile(rb"\\u(-?\d+) ?(?:\\'..|[^\\])?|\\'([0-9a-fA-F]{2})|\\[a-z]+-?\d* ?|\\(.)|[\r\n]", re.S)
# So many letters tell one text from another, whatever became of its spaces.
_LETTERS = 40


def restore(source: Content, copy: bytes, suffix: str) -> Restored:
    read = _of_rich_text if suffix == "rtf" else _of_open_document if suffix.startswith("od") else _of_compound_file
    described = [each for each in read(as_bytes(source)) if _key(each[2])]
    if not described:
        return Restored(copy, False)
    draft = Draft(copy)
    parts = (
        draft.xml(part) for part in draft.parts() if re.fullmatch(r"word/\w+\.xml|.*/(slide|drawing)\w*\.xml", part)
    )
    drawings = [
        each for root in parts if root is not None for each in root.iter("{*}docPr", "{*}cNvPr") if _speaks(each)
    ]
    present = " ".join(_letters(each.get("descr", "") + each.get("title", "")) for each in drawings)
    named: dict[str, list[Element]] = {}
    for each in drawings:
        named.setdefault(each.get("name", ""), []).append(each)
    is_lost, uses = False, Counter(each[:2] for each in described)
    for name, attribute, text in described:
        if _key(text) in present:
            continue
        # Only a name that one drawing has, in both files, says for certain whose it is.
        if name and len(named.get(name, ())) == 1 and uses[name, attribute] == 1:
            named[name][0].set(attribute, writable(text))
        else:
            is_lost = True
    return Restored(draft.save() or copy, is_lost and not all(each.get("descr") for each in drawings))


def _key(text: str) -> str:
    return _letters(text)[:_LETTERS]


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text)


def _speaks(said: Element) -> bool:
    """In Word, the frame speaks for the picture in it."""
    return next(said.iterancestors("{*}inline", "{*}anchor"), None) is None or said.tag.endswith("}docPr")


def _of_open_document(data: bytes) -> Iterator[Described]:
    with open_archive(data, office=True) as archive:
        for part in [each for each in ("content.xml", "styles.xml") if each in archive.NameToInfo]:
            parser = etree.XMLPullParser(tag=(_SVG + "desc", _SVG + "title"), resolve_entities=False)
            for chunk in read_chunks(archive, archive.getinfo(part)):
                parser.feed(chunk)
            for _, found in parser.read_events():
                assert isinstance(found, etree._Element)
                if (shape := found.getparent()) is not None:
                    names = (value for key, value in shape.items() if str(key).endswith("drawing:1.0}name"))
                    yield str(next(names, "")), "descr" if found.tag == _SVG + "desc" else "title", found.text or ""


def _of_rich_text(data: bytes) -> Iterator[Described]:
    def plain(found: re.Match[bytes]) -> bytes:
        if found[1]:
            return chr(int(found[1]) % 65536).encode(errors="replace")
        return bytes.fromhex(found[2].decode()).decode("cp1252", "replace").encode() if found[2] else found[3] or b""

    for drawing in re.split(rb"\\(?:shpinst|picprop)\b", data)[1:]:
        values = {key: _RICH_ESCAPE.sub(plain, text) for key, text in _RICH_PROPERTY.findall(drawing)}
        name, text = (values.get(key, b"").decode(errors="replace") for key in (b"wzName", b"wzDescription"))
        yield name, "descr", collapse(text)


def _of_compound_file(data: bytes) -> Iterator[Described]:
    container = olefile.OleFileIO(io.BytesIO(data))
    for path in [each for each in container.listdir() if not each[1:]]:
        stream = container.openstream(path).read()
        for found in _PROPERTIES.finditer(stream):
            version, size = (int.from_bytes(each, "little") for each in found.groups())
            if version & 15 == 3 and (
                values := _long_values(stream[(at := found.start() + 8) : at + size], version >> 4)
            ):
                name, text = (values.get(key, b"").decode("utf-16le", "replace") for key in (_NAME, _DESCRIPTION))
                yield name.rstrip("\0"), "descr", text.rstrip("\0")


def _long_values(record: bytes, count: int) -> dict[int, bytes]:
    """They follow the table, in its order. Empty where the sizes do not add up, as in a picture's bytes."""
    at, values = 6 * count, {}
    for key, size in struct.iter_unpack("<HI", record[:at]) if at <= len(record) else ():
        if key & _IS_LONG:
            values[key & 0x3FFF] = record[at : (at := at + size)]
    return values if at == len(record) else {}
