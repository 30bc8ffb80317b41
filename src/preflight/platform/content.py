"""A file's bytes: in memory while they are few, and otherwise in a nameless file that is never read whole."""

import hashlib
import io
import mmap
import os
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from typing import IO, TYPE_CHECKING, Annotated, Any, BinaryIO, Self, TypeAlias

from preflight.platform.failures import ScanFailure

MAX_IN_MEMORY = 8 << 20
PIECE_BYTES = 1 << 20


class Mapped(mmap.mmap):
    """It is sliced and searched as bytes are. What is touched that way stays in memory, so long reads use `reader`."""

    descriptor: int

    @classmethod
    def of(cls, descriptor: int) -> Self:
        """It takes the descriptor over."""
        made = cls(descriptor, 0, access=mmap.ACCESS_READ)
        made.descriptor = descriptor
        weakref.finalize(made, os.close, descriptor)
        return made

    def __contains__(self, part: Any) -> bool:
        found = self.find(part, 0) >= 0
        self.madvise(mmap.MADV_DONTNEED)
        return found

    def startswith(self, start: bytes | tuple[bytes, ...]) -> bool:
        return self[:1024].startswith(start)

    def isspace(self) -> bool:
        return all(piece.isspace() for piece in pieces_of(self))


if TYPE_CHECKING:
    Content: TypeAlias = bytes | Mapped
else:
    # A record's JSON holds it as bytes. The sandbox hands a mapped one over beside the record.
    Content = Annotated[bytes, Mapped]


class _Window(io.RawIOBase):
    """With a position of its own, which a duplicate of the descriptor would not have."""

    def __init__(self, content: Mapped, start: int, end: int) -> None:
        self._content, self._start, self._size, self._at = content, start, end - start, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._at = max((0, self._at, self._size)[whence] + offset, 0)
        return self._at

    def readinto(self, buffer: Any) -> int:
        piece = self.read(len(buffer))
        buffer[: len(piece)] = piece
        return len(piece)

    def read(self, size: int = -1) -> bytes:
        left = max(self._size - self._at, 0)
        piece = os.pread(self._content.descriptor, left if size < 0 else min(size, left), self._start + self._at)
        self._at += len(piece)
        return piece

    readall = read


def reader(content: Content, start: int = 0, end: int | None = None) -> BinaryIO:
    if isinstance(content, bytes):
        return io.BytesIO(content[start:end])
    return io.BufferedReader(_Window(content, start, len(content) if end is None else end))


def as_bytes(content: Content) -> bytes:
    """For what cannot do without a copy."""
    return content if isinstance(content, bytes) else reader(content).read()


def pieces_of(content: Content) -> Iterator[bytes]:
    return pieces_in(reader(content))


def pieces_in(file: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: file.read(PIECE_BYTES), b"")


def sha256_of(content: Content) -> str:
    digest = hashlib.sha256()
    for piece in pieces_of(content):
        digest.update(piece)
    return digest.hexdigest()


def content_of(file: IO[bytes]) -> Content:
    """Of a temporary file that nothing writes to any more. The caller closes it."""
    if file.seek(0, os.SEEK_END) <= MAX_IN_MEMORY:
        file.seek(0)
        return file.read()
    file.flush()
    # Opened anew, so that whoever is handed it cannot write to it.
    return Mapped.of(os.open(f"/dev/fd/{file.fileno()}", os.O_RDONLY))


def gathered(pieces: Iterable[bytes]) -> Content:
    with tempfile.SpooledTemporaryFile(MAX_IN_MEMORY) as file:
        for piece in pieces:
            try:
                file.write(piece)
                file.flush()
            except OSError as error:
                message = f"A large file cannot be kept in {tempfile.gettempdir()}: {error.strerror}."
                raise ScanFailure(
                    "engine_failed", "storage_unavailable", f"{message} Make room there, or set TMPDIR."
                ) from error
        return content_of(file)
