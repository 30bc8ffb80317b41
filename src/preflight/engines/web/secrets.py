"""Finds a secret in a text, however forms, addresses, JSON, HTML and CSS have encoded it on its way."""

import base64
import html
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

MASK = "[secret]"
# Shorter ones would match innocent text.
SHORTEST = 4
# A form's address, inside another address, inside JSON, inside an attribute.
_MAX_LAYERS = 5
_ESCAPE = re.compile(
    r"%[c-d][0-9a-f]%[89ab][0-9a-f]|%e[0-9a-f](?:%[89ab][0-9a-f]){2}|%f[0-4](?:%[89ab][0-9a-f]){3}|%[0-9a-f]{2}"
    r"|&#?\w{1,32};|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(?:\\u|%u)[0-9a-f]{4}|\\x[0-9a-f]{2}"
    r"|\\[0-9a-f]{1,6}[ +]|\\[^a-z0-9]|\\[nrt]",
    re.IGNORECASE,
)
# What follows the start of a secret where a quotation was cut off, perhaps in the middle of an escape.
_CUT = re.compile(r"(?:[%&\\][#%\w]{0,10})?…")
_GAP = re.compile(r"[\s+]+")


class Secrets:
    def __init__(self, secrets: Collection[str]) -> None:
        spellings = {each for secret in secrets if len(secret) >= SHORTEST for each in _spellings(secret)}
        # A secret may itself hold what looks like an escape, so it is decoded as the text is.
        layers = {_levelled(layer, starts)[0].strip() for each in spellings for layer, starts in _layers(each)}
        self._needles = [each for each in layers if len(each) >= SHORTEST - 1]

    def __bool__(self) -> bool:
        return bool(self._needles)

    def are_in(self, text: str) -> bool:
        return any(self._spans(text))

    def masked(self, text: str) -> str:
        parts, done = [], 0
        for start, end in sorted(self._spans(text)):
            parts += [text[done:start], MASK] * (start >= done)
            done = max(done, end)
        return "".join([*parts, text[done:]])

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        for layer in _layers(text) if self._needles else ():
            plain, starts = _levelled(*layer)
            for needle in self._needles:
                at = -1
                while (at := plain.find(needle[:SHORTEST], at + 1)) >= 0:
                    if (end := _end_of(needle, plain, at)) is not None:
                        yield starts[at], starts[end]


def _end_of(needle: str, text: str, start: int) -> int | None:
    end = start
    while end - start < len(needle) and text[end : end + 1] == needle[end - start]:
        end += 1
    if end - start == len(needle):
        return end
    cut = _CUT.match(text, end) or _CUT.match(text, end - 1)
    return cut.end() if cut else None


def _spellings(secret: str) -> Iterator[str]:
    for form in ("NFC", "NFD"):
        yield unicodedata.normalize(form, secret)
    data = secret.encode(errors="replace")
    # Its UTF-8 on a page that is read as Western European.
    yield from (secret, data.hex(), "".join(map(_western, data)))
    for encode in (base64.b64encode, base64.urlsafe_b64encode):
        yield encode(data).decode().rstrip("=")
        # Inside a longer text, the characters at its ends also depend on its neighbours.
        for before in range(3):
            inner = encode(bytes(before) + data).decode()[(before * 8 + 5) // 6 : (before + len(data)) * 8 // 6]
            yield from [inner] * (len(inner) >= 2 * SHORTEST)


def _layers(text: str) -> Iterator[tuple[str, Sequence[int]]]:
    """The text, and what each round of decoding makes of it, with where each character starts in the text."""
    starts: Sequence[int] = range(len(text) + 1)
    yield text, starts
    for _ in range(_MAX_LAYERS):
        before = text
        text, starts = _replaced(text, starts, [(each, _decoded(each[0])) for each in _ESCAPE.finditer(text)])
        if text == before:
            return
        yield text, starts


def _levelled(text: str, starts: Sequence[int]) -> tuple[str, Sequence[int]]:
    """A form sends a space as a plus, and a page may collapse spaces or change case."""
    text, starts = _replaced(text, starts, [(each, " ") for each in _GAP.finditer(text) if each[0] != " "])
    # Only this letter grows when it is lowered.
    return text.replace("İ", "i").lower(), starts


def _replaced(text: str, starts: Sequence[int], changes: list[tuple[re.Match[str], str]]) -> tuple[str, Sequence[int]]:
    if not changes:
        return text, starts
    parts: list[str] = []
    places: list[int] = []
    done = 0
    for match, new in changes:
        if new != match[0]:
            parts += [text[done : match.start()], new]
            places += [*starts[done : match.start()], *[starts[match.start()]] * len(new)]
            done = match.end()
    return "".join([*parts, text[done:]]), [*places, *starts[done:]]


def _decoded(escape: str) -> str:
    if escape[0] == "&":
        return html.unescape(escape)
    digits = re.sub(r"[\\%][uUxX]?|[ +]", "", escape)
    if escape[1] in "uU":
        return bytes.fromhex(digits).decode("utf-16-be", "replace")
    if escape[0] == "%" or escape[1] in "xX":
        with suppress(UnicodeDecodeError):
            return bytes.fromhex(digits).decode()
        return "".join(map(_western, bytes.fromhex(digits)))
    if len(escape) > 2:
        return chr(min(int(digits, 16), 0x10FFFF))
    return " " if escape[1] in "nrt" else escape[1]


def _western(byte: int) -> str:
    return bytes([byte]).decode("cp1252", "ignore") or chr(byte)
