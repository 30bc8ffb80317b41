"""Knows a seal or a letterhead again, though each scan of it differs."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

_SIDE = 48
_SLACK = 2  # pixels by which two looks may be shifted
_ALIKE, _PART_ALIKE = 0.9, 0.45
_PARTS = 6  # each way


def look_of(picture: NDArray[np.uint8]) -> bytes | None:
    """Its shape, then a small picture that is framed by the spread of its ink, which a speck hardly moves."""
    darkness = 255.0 - picture
    if not (total := darkness.sum()):
        return None
    frame = []
    for weights in (darkness.sum(axis=0), darkness.sum(axis=1)):
        places = np.arange(len(weights))
        middle = weights @ places / total
        frame.append((middle, 2.2 * np.sqrt(weights @ (places - middle) ** 2 / total) + 1))
    (x, across), (y, down) = frame
    cut = Image.fromarray(255 - picture).crop((round(x - across), round(y - down), round(x + across), round(y + down)))
    small = cut.resize((_SIDE, _SIDE), Image.Resampling.BOX).filter(ImageFilter.GaussianBlur(0.7))
    return bytes([int(np.clip(128 + 40 * np.log(across / down), 0, 255))]) + small.tobytes()


def first_like(look: bytes, known: dict[str, bytes]) -> str | None:
    return next((name for name, other in known.items() if _are_alike(look, other)), None)


def _are_alike(first: bytes, second: bytes) -> bool:
    """As a whole and in every part, since the seals of two offices may differ in one word."""
    if len(first) != len(second) or abs(first[0] - second[0]) > 3:
        return False
    one, other = (_standard(look) for look in (first, second))
    shifts = range(-_SLACK, _SLACK + 1)
    other = max((np.roll(other, (y, x), (0, 1)) for y in shifts for x in shifts), key=lambda each: (one * each).sum())
    apart = ((one - other) ** 2).reshape(_PARTS, _SIDE // _PARTS, _PARTS, -1).mean(axis=(1, 3))
    return bool((one * other).mean() > _ALIKE and apart.max() < _PART_ALIKE)


def _standard(look: bytes) -> NDArray[np.float64]:
    values = np.frombuffer(look, np.uint8, offset=1).reshape(_SIDE, _SIDE).astype(np.float64)
    return (values - float(values.mean())) / max(float(values.std()), 1)
