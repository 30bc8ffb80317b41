"""Turns the fuzzer's bytes into edits of a sound file, since a changed byte seldom gets past a parser of XML or PDF."""

import copy
import io
from collections.abc import Iterator

import pikepdf
from lxml import etree

VALUES = (
    "", "0", "-1", "1", "2", "1.5", "1e400", "NaN", "99999999999999999999", "²", "true", "x", " ", "50%", "auto",
    "FFFFFF", "A0", "B2:A1", "A1:XFD1048576", "rId1", "../..", "é\u202e<&\"'", "a" * 300,
)  # fmt: skip
MAX_EDITS = 12


def _edits(data: bytes) -> Iterator[tuple[int, int, int]]:
    """Each as the place, the action, and what the action takes."""
    for at in range(0, min(len(data) - 4, 5 * MAX_EDITS), 5):
        yield int.from_bytes(data[at : at + 2]), data[at + 2], int.from_bytes(data[at + 3 : at + 5])


def edited_parts(parts: dict[str, bytes], data: bytes) -> dict[str, bytes]:
    """Small parts get as many edits as the long styles and themes."""
    names, trees = sorted(name for name in parts if name.endswith((".xml", ".rels"))), {}
    for place, action, argument in _edits(data):
        name = names[action // 8 % len(names)]
        elements = list(trees.setdefault(name, etree.fromstring(parts[name])).iter("*"))
        element, other = elements[place % len(elements)], elements[argument % len(elements)]
        parent, value = element.getparent(), VALUES[argument % len(VALUES)]
        key = element.keys()[argument // 32 % len(element.attrib)] if element.attrib else None
        match action % 8:
            case 0 | 1 | 2 if key:
                element.set(key, value)
            case 3 if key:
                del element.attrib[key]
            case 4 if parent is not None:
                parent.remove(element)
            case 5:
                element.append(copy.deepcopy(other))
            case 6:
                element[:] = []
            case _:
                element.text = value
    return parts | {name: etree.tostring(tree) for name, tree in trees.items()}


def edited_bytes(source: bytes, data: bytes) -> bytes:
    """For a binary format. Half of the edits fall on its start, where its header is."""
    edited = bytearray(source)
    for place, action, argument in _edits(data):
        at = place % min(len(source), 600) if action % 2 else place * len(source) >> 16
        edited[at : at + 2] = (argument.to_bytes(2), b"\xff\xff", b"\0\0")[action // 2 % 3]
    return bytes(edited)


def _holders(item: pikepdf.Object) -> Iterator[pikepdf.Object]:
    """A dictionary or array, and those that it holds directly."""
    if isinstance(item, pikepdf.Array | pikepdf.Dictionary | pikepdf.Stream):
        yield item
        for inner in item if isinstance(item, pikepdf.Array) else [item[key] for key in sorted(item.keys())]:
            if not getattr(inner, "is_indirect", True):
                yield from _holders(inner)


def edited_pdf(source: bytes, data: bytes) -> bytes:
    with pikepdf.open(io.BytesIO(source)) as pdf:
        holders = [holder for item in pdf.objects for holder in _holders(item)]
        indirect = [holder for holder in holders if holder.is_indirect]
        for place, action, argument in _edits(data):
            holder = holders[place % len(holders)]
            is_array = isinstance(holder, pikepdf.Array)
            if not (keys := range(len(holder)) if is_array else sorted(set(holder.keys()) - {"/Length"})):
                continue
            key, name = keys[action // 8 % len(keys)], ("/P", "/Table", "/TH", "/L", "/Link", "/H1", "/Figure", "/X")
            values = (
                pikepdf.String(VALUES[argument % len(VALUES)]),
                (0, -1, 1, 7, 0.5, 2**31 - 1)[argument % 6],
                pikepdf.Name(name[argument % len(name)]),
                pikepdf.Array(),
                pikepdf.Dictionary(),
                indirect[argument % len(indirect)],
                pikepdf.Array([indirect[argument % len(indirect)], 0]),
            )
            if action % 8 < len(values):
                holder[key] = values[action % 8]
            else:
                del holder[key]
        pdf.save(out := io.BytesIO(), fix_metadata_version=False)
    return out.getvalue()
