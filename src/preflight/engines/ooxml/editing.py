"""Edits an Office file. Only the parts that change are written again; the rest keep their bytes."""

import hashlib
import io
import itertools
import posixpath
import re
import zipfile
from collections.abc import Iterator, Sequence
from typing import Any

from lxml import etree

from preflight.engines.common.archive import entry_name, read_chunks
from preflight.engines.ooxml.markup import ALTERNATE_CONTENT, Element, child, local_name
from preflight.engines.ooxml.package import (
    CONTENT_TYPES,
    DECLARATION,
    FAMILIES,
    Package,
    is_strict,
    normalized,
    relationships_part,
)

_RELATIONSHIPS = "http://schemas.openxmlformats.org/package/2006/relationships"
_TRANSITIONAL = re.compile(DECLARATION + rb"(http://schemas\.openxmlformats\.org/" + FAMILIES + rb"/2006/([\w/-]+))")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Draft(Package):
    """Gives out one tree for each part. The engines read those trees, fixes change them, and `save` writes them."""

    def __init__(self, data: bytes) -> None:
        self._trees: dict[str, Element] = {}
        self._digests: dict[str, bytes] = {}
        self._removed: set[str] = set()
        self._spelling: dict[str, str] = {}
        super().__init__(data)
        self.strict = is_strict(self._stored(self.main))

    def __contains__(self, part: str) -> bool:
        return (part in self._trees or part in self._entries) and part not in self._removed

    def xml(self, part: str | None) -> "Element | None":
        if part is None or part in self._removed:
            return None
        if part not in self._trees and (root := super().xml(part)) is not None:
            self._trees[part], self._digests[part] = root, _digest(root)
        return self._trees.get(part)

    def _chunks(self, part: str) -> Iterator[bytes]:
        return iter([_serialized(self._trees[part])]) if part in self._trees else super()._chunks(part)

    def _stored(self, part: str) -> bytes:
        """The start of a part, as the source has it."""
        entry = self._entries.get(part)
        return self._as_utf8(next(read_chunks(self._archive, entry), b"")) if entry else b""

    def add(self, source: str, kind: str, name: str, content_type: str, root: Element) -> Element:
        """Makes a part for a relationship of this type from `source`. A relationship that leads nowhere gives way."""
        stem, suffix = posixpath.splitext(name)
        part = next(each for n in itertools.count() if (each := f"{stem}{n or ''}{suffix}").lower() not in self)
        self._trees[part.lower()] = root
        self._spelling[part.lower()] = part
        types = self._content_types(without=part.lower())
        etree.SubElement(types, _sibling_tag(types, "Override"), PartName=f"/{part}", ContentType=content_type)
        listing = self.xml(relationships_part(source))
        if listing is None:
            listing = self._trees[relationships_part(source)] = new_root(f"{{{_RELATIONSHIPS}}}Relationships")
        for item in [item for item in listing if item.get("Type") == kind]:
            listing.remove(item)
        used = {item.get("Id") for item in listing}
        free = next(each for n in itertools.count(1) if (each := f"rId{n}") not in used)
        target = posixpath.relpath(f"/{part}", f"/{posixpath.dirname(source)}")
        etree.SubElement(listing, _sibling_tag(listing, "Relationship"), Id=free, Type=kind, Target=target)
        self._relationships.pop(source, None)
        return root

    def remove(self, source: str, part: str) -> None:
        """Takes out a part, and the relationships from `source` to it."""
        doomed = {name for name, found in self.relationships(source).items() if found.target == part}
        listing = self.xml(relationships_part(source))
        for item in [item for item in (() if listing is None else listing) if item.get("Id") in doomed]:
            detach(item)
        self._content_types(without=part)
        self._removed |= {part, relationships_part(part)}
        self._relationships.pop(source, None)

    def relationship_type(self, transitional: str, strict: str | None = None) -> str:
        if self.strict:
            return f"http://purl.oclc.org/ooxml/officeDocument/relationships/{strict or transitional}"
        return f"http://schemas.openxmlformats.org/officeDocument/2006/relationships/{transitional}"

    def _content_types(self, *, without: str) -> Element:
        types = self.xml(CONTENT_TYPES)
        assert types is not None
        for item in [item for item in types if normalized(item.get("PartName", "")) == without]:
            types.remove(item)
        return types

    def save(self) -> bytes | None:
        """None where nothing changed."""
        changed = {part: root for part, root in self._trees.items() if _digest(root) != self._digests.get(part)}
        if not changed:
            return None
        names = self._spelling | {part: entry_name(entry) for part, entry in self._entries.items()}
        out = io.BytesIO()
        with zipfile.ZipFile(out, "w") as archive:
            for part in dict.fromkeys([*self._entries, *changed]):
                if part in self._removed:
                    continue
                stored = self._entries.get(part)
                entry = zipfile.ZipInfo(names.get(part, part))
                # Pictures are packed already, and packing them again would take most of the time.
                packs = part in changed or (stored is not None and stored.compress_size < 0.95 * stored.file_size)
                entry.compress_type = zipfile.ZIP_DEFLATED if packs else zipfile.ZIP_STORED
                with archive.open(entry, "w") as file:
                    chunks = [self._written(part, changed[part])] if part in changed else super()._chunks(part)
                    file.writelines(chunks)
        return out.getvalue()

    def _written(self, part: str, root: Element) -> bytes:
        """Reading renamed the Strict namespaces, so this names them back."""
        text = _serialized(root)
        if not (is_strict(self._stored(part)) if part in self._entries else self.strict):
            return text
        source = b"".join(super()._chunks(part)) if part in self._entries else b""
        kept = {found[2] for found in _TRANSITIONAL.finditer(source)}

        def strict(found: re.Match[bytes]) -> bytes:
            return found[0] if found[2] in kept else b"%shttp://purl.oclc.org/ooxml/%s/%s" % found.group(1, 3, 4)

        return _TRANSITIONAL.sub(strict, text)


def _serialized(root: Element) -> bytes:
    return b'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\r\n' + etree.tostring(root, encoding="utf-8")


def _digest(root: Element) -> bytes:
    return hashlib.sha256(_serialized(root)).digest()


def _sibling_tag(element: Element, name: str) -> str:
    return element.tag.removesuffix(local_name(element)) + name


def new_root(tag: str, prefix: str | None = None, **others: str) -> Element:
    namespaces: dict[Any, str] = {prefix: tag[1:].partition("}")[0]}
    return etree.Element(tag, nsmap=namespaces | others)


def writable(text: str) -> str:
    """Without the characters that XML cannot hold."""
    return _NOT_IN_XML.sub(" ", text).strip()


def detach(element: "Element | None") -> None:
    if element is not None and (parent := element.getparent()) is not None:
        parent.remove(element)


def put(parent: Element, element: Element, order: Sequence[str]) -> Element:
    """Inserts a child where the schema wants it. `order` lists local names, and "*" stands for all others."""
    ranks = {name: rank for rank, name in enumerate(order)}
    other = ranks.get("*", len(order))
    rank = ranks.get(local_name(element), other)
    later = next((item for item in parent if ranks.get(local_name(item), other) > rank), None)
    if later is None:
        parent.append(element)
    else:
        later.addprevious(element)
    element.tail = None
    return element


def ensure(parent: Element, tag: str, order: Sequence[str]) -> Element:
    """The child with this tag, which is made if it is missing."""
    found = child(parent, tag)
    return put(parent, etree.SubElement(parent, tag), order) if found is None else found


def other_branches(element: Element) -> list[Element]:
    """Of the nearest set of alternatives, those that the element is not in."""
    inner = element
    for outer in element.iterancestors():
        if outer.tag == ALTERNATE_CONTENT:
            return [branch for branch in outer if branch is not inner]
        inner = outer
    return []


def with_copies(element: Element) -> list[Element]:
    """The element, and its copies in the branches that older programs show."""
    others = other_branches(element)
    if not others:
        return [element]
    own = next(outer for outer in element.iterancestors() if outer.getparent() is others[0].getparent())
    alike = list(own.iter(element.tag))
    copies = (list(branch.iter(element.tag)) for branch in others)
    return [element, *(found[alike.index(element)] for found in copies if len(found) == len(alike))]
