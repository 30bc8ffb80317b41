"""Which part of a picture is shown, and which way up."""

from typing import NamedTuple

from preflight.engines.ooxml.colours import share_of
from preflight.engines.ooxml.markup import A, Element, attribute, child, descend, integer, local_name, truthy

_GROUPS = ("grpSp", "wgp")
# A picture that is tilted by less still shows the same thing, and still points the same way.
_ANGLE_STEP = 45


class View(NamedTuple):
    # The shares that are cut from its left, top, right and bottom.
    crop: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0)
    # It is mirrored from left to right first, and then turned clockwise, in degrees.
    mirrored: bool = False
    angle: float = 0.0

    def turned(self, angle: float, *, across: bool, down: bool) -> "View":
        """After a further flip and turn. A flip from top to bottom is the other flip and half a turn."""
        flips = across != down
        own = -self.angle if flips else self.angle
        return View(self.crop, self.mirrored != flips, (own + 180 * down + angle) % 360)

    @property
    def key(self) -> bytes:
        """Empty for a whole picture that is the right way up. Programs round these numbers differently."""
        angle = round(self.angle / _ANGLE_STEP) * _ANGLE_STEP % 360
        numbers = [*(round(share * 100) for share in self.crop), int(self.mirrored), angle]
        return " ".join(map(str, numbers)).encode() if any(numbers) else b""


def drawing_view(blip: Element) -> View:
    fill = blip.getparent()
    cut, spread = (
        [share_of(attribute(holder, side)) for side in "ltrb"]
        for holder in (child(fill, A + "srcRect"), descend(fill, A + "stretch", A + "fillRect"))
    )
    # A shape's fill is cropped by spreading it beyond the shape's edges.
    crop = (
        cut[side]
        + max(0.0, -spread[side]) / max(0.01, 1 - spread[side] - spread[side - 2]) * (1 - cut[side] - cut[side - 2])
        for side in range(4)
    )
    view = View(tuple(max(0.0, share) for share in crop))
    for shape in blip.iterancestors():
        # What stands in a text box stays upright when the box is flipped.
        if local_name(shape) == "txbxContent":
            break
        xfrm = descend(shape, "{*}grpSpPr" if local_name(shape) in _GROUPS else "{*}spPr", A + "xfrm")
        if xfrm is not None:
            angle = integer(xfrm.get("rot")) / 60_000
            view = view.turned(angle, across=truthy(xfrm.get("flipH")), down=truthy(xfrm.get("flipV")))
    return view


def vml_style(shape: "Element | None") -> dict[str, str]:
    settings = (item.partition(":") for item in attribute(shape, "style").split(";"))
    return {name.strip(): value.strip() for name, _, value in settings}


def vml_view(image: Element) -> View:
    sides = ("cropleft", "croptop", "cropright", "cropbottom")
    view = View(tuple(max(0.0, _vml_number(image.get(side, ""))) for side in sides))
    for style in map(vml_style, image.iterancestors("{*}shape", "{*}rect", "{*}group")):
        flips = style.get("flip", "")
        view = view.turned(_vml_number(style.get("rotation", "")), across="x" in flips, down="y" in flips)
    return view


def _vml_number(text: str) -> float:
    """It may be in 65,536ths, or in percent."""
    unit = 65_536 if text.endswith(("f", "fd")) else 100 if text.endswith("%") else 1
    try:
        number = float(text.rstrip("fd%")) / unit
    except ValueError:
        return 0.0
    return number if abs(number) < 1e6 else 0.0
