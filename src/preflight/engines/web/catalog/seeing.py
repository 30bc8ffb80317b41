"""Rules about contrast, size and zoom."""

from preflight.engines.web.catalog.entry import rule
from preflight.standards.rules import Parameter

_CONTRAST_FIX = (
    "Darken the text or lighten its background, or the other way round, until the ratio is reached.",
    "Where text is on an image, put a solid or nearly solid background behind it.",
)
_CLIPPING_FIX = (
    "Let the box grow with its text.",
    "Use `min-height` in place of `height`, let lines wrap, or change `overflow: hidden` to `auto`.",
)


def _ratios(normal: float, large: float) -> tuple[Parameter, ...]:
    return (
        Parameter("minimum_ratio", "number", normal, "The contrast that text needs.", 1, 21),
        Parameter(
            "minimum_ratio_large",
            "number",
            large,
            "For text from 24 pixels, or 18.7 if bold.",
            1,
            21,
        ),
    )


ENTRIES = (
    rule(
        "contrast",
        "Text has too little contrast",
        "major",
        wcag="1.4.3 1.4.6",
        act="afw4f7 09o5cg",
        visual=True,
        parameters=_ratios(4.5, 3),
        why="People with low vision, and anyone in bright light, cannot read pale text.",
        fix=_CONTRAST_FIX,
    ),
    rule(
        "contrast-enhanced",
        "Text lacks enhanced contrast",
        "minor",
        wcag="1.4.6",
        act="09o5cg",
        visual=True,
        parameters=_ratios(7, 4.5),
        why="People with much reduced sight need more than the minimum contrast.",
        fix=_CONTRAST_FIX,
    ),
    rule(
        "control-contrast",
        "Form field's border is too faint",
        "major",
        wcag="1.4.11",
        visual=True,
        why="People with low vision cannot find a field whose border they cannot see.",
        fix=("Give the field a border with a contrast of 3:1, such as `#767676` on white.",),
    ),
    rule(
        "link-in-text",
        "Link differs from the surrounding text only by colour",
        "major",
        wcag="1.4.1",
        visual=True,
        why="People who do not see the difference in colour miss the link.",
        fix=("Underline links in running text.",),
    ),
    rule(
        "target-size",
        "Target is too small",
        "minor",
        wcag="2.5.8",
        visual=True,
        parameters=(
            Parameter("minimum_size", "integer", 24, "The width and height that a target needs, in pixels.", 1, 100),
        ),
        why="People with a tremor, or on a touch screen, hit the wrong one.",
        fix=(
            "Make the target 24 by 24 pixels, or leave that much room around it.",
            "In a list of links, set `line-height` to 24 pixels or more.",
        ),
    ),
    rule(
        "inline-spacing",
        "Text spacing cannot be changed",
        "minor",
        wcag="1.4.12",
        act="24afc2 9e45ec 78fd32",
        axe="avoid-inline-spacing",
        visual=True,
        message="The style attribute forces a narrow line height, letter spacing or word spacing with !important.",
        why="People with dyslexia or low vision cannot widen it.",
        fix=("Remove `!important` from the style attribute.",),
    ),
    rule(
        "text-spacing-clipping",
        "Text is cut off when spaced out",
        "major",
        wcag="1.4.12",
        visual=True,
        depth="full",
        why="People who widen the spacing to read lose part of the text.",
        fix=_CLIPPING_FIX,
    ),
    rule(
        "zoom-clipping",
        "Text is cut off at 200% zoom",
        "major",
        wcag="1.4.4",
        act="59br37",
        visual=True,
        depth="full",
        why="People who zoom to read lose part of the text.",
        fix=_CLIPPING_FIX,
    ),
    rule(
        "reflow",
        "Page does not fit a narrow window",
        "major",
        wcag="1.4.10",
        visual=True,
        depth="full",
        why="People who zoom to 400% must scroll sideways for every line.",
        fix=(
            "Let the layout shrink to 320 pixels.",
            "Use `max-width` in place of `width` and `min-width`, and stack columns in a media query.",
            "Let long words break with `overflow-wrap: anywhere`.",
        ),
    ),
    rule(
        "orientation",
        "Page is locked to one orientation",
        "major",
        wcag="1.3.4",
        act="b33eff",
        visual=True,
        depth="full",
        why="A device that is fixed to a wheelchair cannot be turned.",
        fix=("Remove the rotation from the `orientation` media query.",),
    ),
    rule(
        "hover-content",
        "Content shown on hover covers text or disappears",
        "minor",
        wcag="1.4.13",
        visual=True,
        depth="full",
        why="People who magnify the screen must move onto it to read it, and clear it to read what it covers.",
        fix=("Keep the content open while the mouse is on it, and close it on Escape.",),
    ),
)
