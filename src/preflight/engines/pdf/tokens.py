"""Splits a content stream into operations with one regular expression.

Operands stay as bytes until an operator needs them, and a whole path arrives as the operands of the operator that
paints it. That makes this several times faster than a parser that builds an object for each token.
"""

import re
from binascii import unhexlify
from operator import itemgetter

Operation = tuple[bytes, bytes]  # operands, operator
INLINE_IMAGE = b"BI"
GLYPH_STEPS = b"Td "

# Each repeated group ends in a branch that cannot match, for a fault in possessive repeats before Python 3.11.5.
_STRING = rb"\((?:[^()\\]++|\\.|(?!))*+\)"
for _ in range(3):
    _STRING = rb"\((?:[^()\\]++|\\.|" + _STRING + rb"|(?!))*+\)"
_OPERANDS = (
    rb"[^A-Za-z'\"(</%]*+(?:(?:" + _STRING + rb"|/[^\s()<>\[\]{}/%\0]*+|<(?:<|[0-9A-Fa-f\s\0]*+)"
    rb"|[mlcvyhW](?![A-Za-z])|re(?![A-Za-z])|true|false|null)[^A-Za-z'\"(</%]*+|(?!))*+"
)
# Image data ends at the first EI that text follows.
_IMAGE = rb"BI(?=[\s/]).*?(?:[\s>\0]EI(?=\s[\t-~]{8}|[\t-~]*\Z)|\Z)"
# Chromium places each glyph by itself. A line of such steps is one operator, from its first Td to its last Tj.
_STEPS = rb"Td <[0-9A-F]{2,4}> Tj(?:\n\d{1,6}+(?:\.\d++)? 0 Td <[0-9A-F]{2,4}> Tj|(?!)){2,}+"
_OPERATION = re.compile(
    rb"(" + _OPERANDS + rb")(" + _STEPS + rb"|" + _IMAGE + rb"|[A-Za-z]++\*?|['\"]|%[^\r\n]*+|\(.*|\Z)", re.S
)
_TEXT = re.compile(rb"(" + _STRING + rb"|<[0-9A-Fa-f\s\0]*+>)", re.S)
_NUMBER = re.compile(rb"-?(?:\d+\.?\d*|\.\d+)")
_ESCAPE = re.compile(rb"\\([0-7]{1,3}|\r\n|.)", re.S)
_ESCAPED = {b"n": b"\n", b"r": b"\r", b"t": b"\t", b"b": b"\b", b"f": b"\f", b"\n": b"", b"\r": b"", b"\r\n": b""}
_ESCAPED |= {b"%0*o" % (digits, code): bytes([code & 255]) for code in range(512) for digits in (1, 2, 3)}
_BRACKET = re.compile(rb"\\.|[()]", re.S)
_NAME = re.compile(rb"/[^\s()<>\[\]{}/%\0]*")
_NAME_ESCAPE = re.compile(rb"#([0-9A-Fa-f]{2})")
_MAX_NUMBER = 1e12
# `in` finds a byte's number ten times as fast as the byte.
_OPENING, _BACKSLASH, _LESS_THAN = b"(\\<"


class BadOperands(Exception):
    """An operator's operands are missing or of the wrong type."""


def operations(data: bytes) -> list[Operation]:
    """Joined again, they draw what the stream does. An inline image is one operator, with its data."""
    found: list[Operation] = _OPERATION.findall(data)
    if len(found) > 1 and found[-2][1].startswith(b"("):
        found = _with_deep_strings(data)
    if b"%" in data and any(operator.startswith(b"%") for operator in set(map(itemgetter(1), found))):
        return _without_comments(found)
    return found


def _with_deep_strings(data: bytes) -> list[Operation]:
    """The slow way, for strings whose brackets nest deeper than the expression follows."""
    found: list[Operation] = []
    position, carried = 0, []
    # With the bracket alone as the operator, no match copies the rest of the stream.
    pattern = re.compile(_OPERATION.pattern.replace(rb"|\(.*|", rb"|\(|"), re.S)
    while position < len(data) and (match := pattern.match(data, position)):
        position = match.end()
        carried.append(match[1])
        if match[2] != b"(":
            found.append((b"".join(carried), match[2]))
            carried = []
            continue
        depth = 1
        for bracket in _BRACKET.finditer(data, position):
            depth += (bracket[0] == b"(") - (bracket[0] == b")")
            if not depth:
                carried.append(b"<" + unescape(data[position : bracket.start()]).hex().encode() + b">")
                position = bracket.end()
                break
        else:
            break
    return found


def _without_comments(found: list[Operation]) -> list[Operation]:
    tidy, carried = [], []
    for operands, operator in found:
        carried.append(operands)
        if not operator.startswith(b"%"):
            tidy.append((b" ".join(carried), operator))
            carried = []
    return tidy


def unescape(literal: bytes) -> bytes:
    parts = _ESCAPE.split(literal)
    parts[1::2] = map(_ESCAPED.get, parts[1::2], parts[1::2])
    return b"".join(parts)


def from_hex(digits: bytes) -> bytes:
    try:
        return unhexlify(digits)
    except ValueError:
        clean = re.sub(rb"[^0-9A-Fa-f]", b"", digits)
        return bytes.fromhex((clean + b"0" * (len(clean) % 2)).decode())


def strings_and_gaps(operands: bytes) -> tuple[list[bytes], list[bytes]]:
    """The strings of a text operator, and what stands before, between and after them."""
    if _OPENING not in operands:
        parts = operands.replace(b">", b"<").split(b"<")
        try:
            return list(map(unhexlify, parts[1::2])), parts[::2]
        except ValueError:
            return list(map(from_hex, parts[1::2])), parts[::2]
    if _BACKSLASH not in operands and _LESS_THAN not in operands:
        parts = operands.replace(b")", b"(").split(b"(")
        # Brackets that alternate are not nested.
        if operands.translate(None, _NOT_BRACKETS) == b"()" * (len(parts) // 2):
            return parts[1::2], parts[::2]
    parts = _TEXT.split(operands)
    strings = [
        from_hex(token[1:-1])
        if token[0] == _LESS_THAN
        else unescape(token[1:-1])
        if _BACKSLASH in token
        else token[1:-1]
        for token in parts[1::2]
    ]
    return strings, parts[::2]


_NOT_BRACKETS = bytes(code for code in range(256) if code not in b"()")


def numbers(operands: bytes) -> list[float]:
    """Whatever reads as a number, as viewers take "--5" and "1.2.3"."""
    return [max(-_MAX_NUMBER, min(float(token), _MAX_NUMBER)) for token in _NUMBER.findall(operands)]


def one_number(operands: bytes) -> float:
    try:
        return float(operands)
    except ValueError as error:
        raise BadOperands from error


def last_numbers(operands: bytes, count: int) -> list[float]:
    try:
        found = [*map(float, operands.split())]
    except ValueError:
        found = numbers(operands)
    if len(found) == count:
        return found
    if len(found) < count:
        raise BadOperands
    return found[-count:]


def last_name(operands: bytes) -> str:
    if found := names(operands):
        return found[-1]
    raise BadOperands


def names(operands: bytes) -> list[str]:
    """Spelled as the keys of a `Node`."""
    found = []
    for name in _NAME.findall(operands):
        data = _NAME_ESCAPE.sub(lambda match: bytes([int(match[1], 16)]), name) if b"#" in name else name
        try:
            found.append(data.decode())
        except UnicodeDecodeError:
            escaped = (chr(c) if 32 < c < 127 and c not in b"#/()<>[]{}%" else f"#{c:02x}" for c in data[1:])
            found.append("n:/" + "".join(escaped))
    return found
