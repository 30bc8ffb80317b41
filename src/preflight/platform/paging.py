"""Keyset pagination: the last page costs what the first does."""

import base64
import hmac
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from sqlalchemy import Select, SQLColumnExpression, tuple_

from preflight.platform import serial
from preflight.platform.errors import ForeignCursor
from preflight.platform.runtime import Db
from preflight.platform.vault import Vault

T = TypeVar("T")
Position = list[int | str]
_TAG_BYTES = 16


@dataclass(frozen=True, slots=True)
class Page(Generic[T]):
    data: list[T]
    next_cursor: str | None


@dataclass(frozen=True, slots=True)
class PageRequest:
    """`context` names the caller, the list and its filters. A cursor works in that context alone."""

    context: str
    cursor: str | None = None
    limit: int = 25


def paginate(
    db: Db,
    query: Select[*tuple[Any, ...]],
    order: tuple[SQLColumnExpression[Any], ...],
    request: PageRequest,
    present: Callable[..., T],
    *,
    descending: bool = False,
) -> Page[T]:
    """`order` must be unique. `present` is given the columns of each row."""
    if request.cursor is not None:
        key, after = tuple_(*order), tuple_(*read_cursor(db.vault, request.context, request.cursor))
        query = query.where(key < after if descending else key > after)
    query = query.add_columns(*order).order_by(*(column.desc() if descending else column for column in order))
    rows = db.execute(query.limit(request.limit + 1)).all()
    shown = rows[: request.limit]
    cursor = write_cursor(db.vault, request.context, list(shown[-1][-len(order) :])) if len(rows) > len(shown) else None
    return Page([present(*row[: -len(order)]) for row in shown], cursor)


def write_cursor(vault: Vault, context: str, position: Position) -> str:
    payload = serial.encode(position)
    return base64.urlsafe_b64encode(_tag(vault, context, payload) + payload).decode().rstrip("=")


def read_cursor(vault: Vault, context: str, cursor: str) -> Position:
    try:
        raw = base64.urlsafe_b64decode(cursor + "==")
    except ValueError:
        raw = b""
    payload = raw[_TAG_BYTES:]
    if not hmac.compare_digest(raw[:_TAG_BYTES], _tag(vault, context, payload)):
        raise ForeignCursor(
            422, "invalid_request", "This cursor belongs to another key, list or filter. Start again with no cursor."
        )
    return serial.decode(payload, Position)


def _tag(vault: Vault, context: str, payload: bytes) -> bytes:
    return vault.mac(serial.encode(["cursor", context]) + payload)[:_TAG_BYTES]
