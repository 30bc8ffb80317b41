"""Records to JSON and back."""

import json
import re
from functools import cache
from typing import Any, TypeVar, cast

import msgspec

T = TypeVar("T")
DecodeError = msgspec.DecodeError
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_encoder = msgspec.json.Encoder()


def well_formed(text: str) -> str:
    """Damaged documents and undecodable file names hold halves of characters, which UTF-8 cannot."""
    return _LONE_SURROGATE.sub("\ufffd", text)


def encode(record: object) -> bytes:
    try:
        return _encoder.encode(record)
    except UnicodeEncodeError:
        return well_formed(json.dumps(plain(record), ensure_ascii=False, separators=(",", ":"))).encode()


def decode(data: bytes | str, shape: type[T]) -> T:
    return cast("T", _decoder(cast("Any", shape)).decode(data))


def plain(record: object) -> Any:
    """The record as dictionaries, lists, strings and numbers."""
    return msgspec.to_builtins(record)


@cache
def _decoder(shape: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(shape)
