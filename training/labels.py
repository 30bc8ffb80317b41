"""What each word of a training page belongs to."""

from dataclasses import dataclass
from pathlib import Path

import msgspec

from preflight.engines.contract import Box


@dataclass(frozen=True, slots=True)
class Label:
    role: str  # P, H, LI, Caption, Note, TOCI, Figure, Formula or Furniture
    block: int  # a paragraph, or the like
    table: int = 0
    row: int = 0
    column: int = 0
    rows: int = 1
    columns: int = 1
    header: str = ""  # Column or Row


Key = dict[int, list[tuple[Box, Label]]]  # by page


def save_key(key: Key, path: Path) -> None:
    path.write_bytes(msgspec.json.encode(key))


def load_key(path: Path) -> Key:
    return msgspec.json.decode(path.read_bytes(), type=Key)
