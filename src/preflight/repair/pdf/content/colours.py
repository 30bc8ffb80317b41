"""Sets the colour of text, in a way that the file's output intent allows."""

import pikepdf

from preflight.engines.common.contrast import Rgb, to_linear

SPACE_NAME = "/PreflightRGB"
_GAMMA = 2.2
# The white and the primaries of sRGB.
_SPACE = (
    b"[/CalRGB <</WhitePoint [0.9505 1 1.089] /Gamma [2.2 2.2 2.2]"
    b" /Matrix [0.4124 0.2126 0.0193 0.3576 0.7152 0.1192 0.1805 0.0722 0.9505]>>]"
)


def calibrated_space() -> pikepdf.Object:
    return pikepdf.Object.parse(_SPACE)


def fill_colour(colour: Rgb, *, calibrated: bool) -> bytes:
    if calibrated:
        red, green, blue = (to_linear(channel) ** (1 / _GAMMA) for channel in colour)
        return b"\n%b cs %.4f %.4f %.4f sc\n" % (SPACE_NAME.encode(), red, green, blue)
    return b"\n%.4f %.4f %.4f rg\n" % tuple(channel / 255 for channel in colour)
