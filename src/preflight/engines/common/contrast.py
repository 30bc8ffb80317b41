"""WCAG's contrast arithmetic."""

import colorsys
import math

Rgb = tuple[float, float, float]  # each from 0 to 255


def to_linear(channel: float) -> float:
    value = channel / 255
    return value / 12.92 if value <= 0.04045 else float(((value + 0.055) / 1.055) ** 2.4)


def luminance(colour: Rgb) -> float:
    red, green, blue = map(to_linear, colour)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def contrast_ratio(first: Rgb, second: Rgb) -> float:
    darker, lighter = sorted((luminance(first), luminance(second)))
    return (lighter + 0.05) / (darker + 0.05)


def required_ratio(size_pt: float, *, bold: bool, enhanced: bool = False) -> float:
    large = size_pt >= 18 or (bold and size_pt >= 14)
    if enhanced:
        return 4.5 if large else 7.0
    return 3.0 if large else 4.5


def nearest_passing(ink: Rgb, paper: Rgb, ratio: float) -> Rgb | None:
    """The colour of the same hue that reaches the ratio with the least change of lightness, if any does."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*(channel / 255 for channel in ink))
    for step in range(511):
        for changed in (lightness - step / 510, lightness + step / 510):
            red, green, blue = (round(255 * c) for c in colorsys.hls_to_rgb(hue, min(1, max(0, changed)), saturation))
            if contrast_ratio((red, green, blue), paper) >= ratio:
                return red, green, blue
    return None


def format_ratio(ratio: float) -> str:
    """Rounded down, so that 4.499 never reads as the 4.5 that it misses."""
    return f"{math.floor(ratio * 100) / 100:g}:1"


def format_colour(colour: Rgb) -> str:
    return "#" + "".join(f"{round(channel):02x}" for channel in colour)
