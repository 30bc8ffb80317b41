"""Text contrast: by styles where the background is plain, and by pixels elsewhere."""

from preflight.engines.web.devtools import Json
from preflight.engines.web.frames import Frame
from preflight.engines.web.subject import Subject, step

MAX_SCREENS = 25


@step("web.contrast", "web.contrast-enhanced")
def check_contrast(subject: Subject) -> None:
    findings = subject.findings
    missing_pictures = [missing.url for missing in subject.load.traffic.failed if missing.type == "Image"][:50]
    screens = 0
    for frame in subject.frames:
        result = frame.run("contrast.byStyle")
        findings.add(frame, result["hits"])
        subject.record(*check_contrast.rules, applied=result["applied"])
        while screens < MAX_SCREENS and (texts := frame.run("pixels.nextScreen")):
            screens += 1
            findings.add(frame, frame.run("pixels.judge", _measure(frame, texts), missing_pictures))
        findings.add(frame, frame.run("pixels.giveUp"))


def _measure(frame: Frame, texts: list[Json]) -> list[Json | None]:
    # NumPy and Pillow take longer to load than most pages take to check.
    from preflight.engines.web.pixels import View, measure_text

    lines = [line for text in texts for line in text["lines"]]
    view = View.around(frame, lines, margin=2) if lines else None
    if not view:
        return [None] * len(texts)
    pictures = []
    for mode in ("ink", "background", None):
        frame.run("pixels.paint", mode)
        pictures.append(view.capture())
    ink, background, actual = pictures
    return [
        measure_text(
            [(view.cut(actual, line), view.cut(background, line), view.cut(ink, line)) for line in text["lines"]],
            text["size"],
        )
        for text in texts
    ]
