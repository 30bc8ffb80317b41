"""PDF objects as plain Python values, read on demand and never trusted to have the right type.

qpdf writes an object as JSON several times faster than its entries can be fetched one by one. In that form a
name is "/Name", a string "u:text" or "b:hex", and a reference "12 0 R".
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from msgspec import json

if TYPE_CHECKING:
    import pikepdf

_decode = json.Decoder().decode
_MAX_INHERITANCE = 200
_DIGITS = "123456789"  # Only a reference starts with one.


class UnreadableStream(Exception):
    """A stream's data cannot be decoded."""


def plain(item: pikepdf.Object) -> Any:
    try:
        return _decode(item.to_json(True))
    except ValueError:
        # qpdf passes on some numbers that JSON does not allow, and strings that are not quite Unicode.
        return _plain_by_entry(item)


def _plain_by_entry(item: Any, nested: bool = False) -> Any:
    import pikepdf

    if not isinstance(item, pikepdf.Object):
        return item if item is None or isinstance(item, int) else float(item)
    if nested and item.is_indirect:
        return "{} {} R".format(*item.objgen)
    if isinstance(item, pikepdf.Array):
        return [_plain_by_entry(entry, True) for entry in item.as_list()]
    if isinstance(item, pikepdf.Dictionary | pikepdf.Stream):
        return {key: _plain_by_entry(entry, True) for key, entry in item.items()}
    if isinstance(item, pikepdf.String):
        return "b:" + bytes(item).hex()
    return _decode(item.to_json())


def is_reference(value: Any) -> bool:
    return type(value) is str and value[0] in _DIGITS


def as_text(value: Any) -> str | None:
    if type(value) is not str:
        return None
    if value[0] == "u":
        return value[2:]
    if value[0] != "b":
        return None
    data = bytes.fromhex(value[2:])
    if data.startswith((b"\xfe\xff", b"\xff\xfe")):
        return data.decode("utf-16", "replace")
    if data.startswith(b"\xef\xbb\xbf"):
        return data.decode("utf-8-sig", "replace")
    return data.decode("pdfdoc_pikepdf", "replace")


def as_name(value: Any) -> str | None:
    """Without its slash."""
    if type(value) is not str:
        return None
    return value[1:] if value[0] == "/" else value[3:] if value[0] == "n" else None


class Store:
    """The objects of one open document."""

    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self.pdf = pdf
        self.empty: Node = _Absent({}, self)
        self._values: dict[str, Any] = {}

    def release(self) -> None:
        """Lets go of the file's bytes too, which would otherwise wait for a search for garbage."""
        vars(self).clear()

    def native(self, reference: str) -> Any:
        number, generation, _ = reference.split(" ")
        return self.pdf.get_object(int(number), int(generation))

    def load(self, reference: str) -> Any:
        """Reads an object without keeping it."""
        item = self.native(reference)
        try:
            return _decode(item.to_json(True))
        except (ValueError, AttributeError):  # The latter from numbers, which pikepdf gives as Python's own.
            return _plain_by_entry(item)

    def resolve(self, value: Any) -> Any:
        if type(value) is not str or value[0] not in _DIGITS:
            return value
        if value not in self._values:
            self._values[value] = self.load(value)
        return self._values[value]

    def node(self, value: Any) -> Node:
        raw = self.resolve(value)
        if type(raw) is not dict:
            return self.empty
        return Node(raw, self, value if raw is not value else None)

    def listed(self, value: Any) -> list[Any]:
        """The entries of an array, unresolved. A lone value counts as an array of one."""
        raw = self.resolve(value)
        return raw if type(raw) is list else [] if raw is None else [value]


class Node:
    """A dictionary or stream. One that is absent is empty and false, so look-ups can be chained."""

    __slots__ = ("raw", "reference", "store")

    def __init__(self, raw: dict[str, Any], store: Store, reference: str | None = None) -> None:
        self.raw = raw
        self.store = store
        self.reference = reference

    def __contains__(self, key: str) -> bool:
        return key in self.raw

    @property
    def key(self) -> str | int:
        """Equal for two nodes of the same object, direct or not."""
        return self.reference or id(self.raw)

    def get(self, key: str) -> Any:
        value = self.raw.get(key)
        return self.store.resolve(value) if type(value) is str and value[0] in _DIGITS else value

    def node(self, key: str) -> Node:
        return self.store.node(self.raw[key]) if key in self.raw else self.store.empty

    def nodes(self, key: str) -> list[Node]:
        if key not in self.raw:
            return []
        return [node for value in self.store.listed(self.raw.get(key)) if (node := self.store.node(value))]

    def values(self, key: str) -> list[Any]:
        resolve = self.store.resolve
        return [resolve(value) if type(value) is str else value for value in self.store.listed(self.raw.get(key))]

    def children(self) -> list[Node]:
        return [node for value in self.raw.values() if (node := self.store.node(value))]

    def name(self, key: str) -> str | None:
        return as_name(self.get(key))

    def text(self, key: str) -> str | None:
        return as_text(self.get(key))

    def integer(self, key: str, default: int = 0) -> int:
        value = self.get(key)
        return int(value) if type(value) in (int, float) else default

    def number(self, key: str, default: float = 0.0) -> float:
        value = self.get(key)
        return float(value) if type(value) in (int, float) else default

    def numbers(self, key: str) -> list[float]:
        return [value if type(value) in (int, float) else 0 for value in self.values(key)]

    def holder_of(self, key: str) -> Node:
        """The nearest of this page or field and its ancestors that has the key."""
        node = self
        for _ in range(_MAX_INHERITANCE):
            if key in node.raw or not node:
                break
            node = node.node("/Parent")
        return node

    @property
    def is_stream(self) -> bool:
        import pikepdf

        return self.reference is not None and isinstance(self.store.native(self.reference), pikepdf.Stream)

    def data(self) -> bytes:
        """A stream's decoded bytes; none for anything else."""
        import pikepdf
        from zlib_ng import zlib_ng

        stream = self.store.native(self.reference) if self.reference else None
        if not isinstance(stream, pikepdf.Stream):
            return b""
        if "/JBIG2Decode" in self.values("/Filter"):
            raise UnreadableStream  # pikepdf would start another program. Pixels come from PDFium.
        try:
            if self.raw.get("/Filter") == "/FlateDecode" and "/DecodeParms" not in self.raw:
                # Twice as fast as qpdf, which still gets the damaged streams, since it saves what it can of them.
                with suppress(zlib_ng.error):  # type: ignore[arg-type]
                    return zlib_ng.decompress(stream.read_raw_bytes())
            return stream.read_bytes(pikepdf.StreamDecodeLevel.specialized)
        except (pikepdf.PdfError, RuntimeError, ValueError) as error:
            raise UnreadableStream from error

    def data_if_readable(self) -> bytes:
        try:
            return self.data()
        except UnreadableStream:
            return b""

    def tree_entries(self, key: str) -> Iterator[tuple[Any, Any]]:
        """The pairs of a name tree ("/Names") or number tree ("/Nums"), with their values unresolved."""
        for node in walk([self], "/Kids"):
            pairs = self.store.listed(node.raw.get(key))
            for label, value in zip(pairs[::2], pairs[1::2], strict=False):
                if type(label := self.store.resolve(label)) in (int, str):
                    yield label, value


class _Absent(Node):
    """A class of its own, so that testing any other node costs no call."""

    def __bool__(self) -> bool:
        return False


def walk(roots: list[Node], *keys: str) -> Iterator[Node]:
    """Each node that the keys lead to, once, however deep or cyclic the links."""
    seen = set()
    pending = roots[::-1]
    while pending:
        node = pending.pop()
        if node and node.key not in seen:
            seen.add(node.key)
            yield node
            for key in reversed(keys):
                if key in node.raw:
                    pending += reversed(node.nodes(key))
