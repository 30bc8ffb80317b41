"""Lays the page out again: spaced out, zoomed, narrow and turned."""

from preflight.engines.web.subject import Subject, step

# A window of 1280 by 1024 pixels, at 200% and at 400%.
_ZOOMED = (640, 512)
_NARROW = (320, 256)
# So alike that only a query for orientation tells them apart.
_LANDSCAPE, _PORTRAIT = (901, 900), (901, 902)


def _set_window(subject: Subject, size: tuple[int, int] | None) -> None:
    subject.tab.resize(size)
    # The page's scripts hear of the new size with the next frame.
    if subject.listeners(subject.top).anywhere("resize"):
        subject.top.run("afterFrames", 1)
        subject.let_scripts_react()


@step("web.text-spacing-clipping", "web.enlarged-text-clipping", "web.zoom-clipping", "web.reflow", "web.orientation")
def resize(subject: Subject) -> None:
    top, wants = subject.top, subject.findings.wants
    for frame in subject.frames:
        frame.run("resizing.noteWheels", subject.listeners(frame).elements("wheel", "mousewheel"))
    if wants("web.text-spacing-clipping"):
        for frame in subject.frames:
            frame.run("resizing.noteCutsWithSpacing")
    if wants("web.enlarged-text-clipping"):
        for frame in subject.frames:
            frame.run("resizing.noteCutsEnlarged")
    if wants("web.zoom-clipping"):
        _set_window(subject, _ZOOMED)
        for frame in subject.frames:
            frame.run("resizing.noteCuts", "zoom")
    if wants("web.reflow"):
        _set_window(subject, _NARROW)
        subject.run_rule(top, "web.reflow")
    subject.record("web.orientation", applied=False)
    if wants("web.orientation") and top.run("resizing.dependsOnOrientation"):
        _set_window(subject, _LANDSCAPE)
        top.run("resizing.rememberAngles")
        _set_window(subject, _PORTRAIT)
        subject.run_rule(top, "web.orientation")
    _set_window(subject, None)
    for frame in subject.frames:
        subject.run_rule(frame, "web.text-spacing-clipping")
        subject.run_rule(frame, "web.zoom-clipping")
        subject.run_rule(frame, "web.enlarged-text-clipping")
