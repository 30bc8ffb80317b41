"""What happens by itself in a slide show."""

from collections.abc import Iterator

from preflight.engines.ooxml.markup import Element, attribute, child, integer, shown, truthy
from preflight.engines.ooxml.rules.base import Settings, numbered
from preflight.engines.pptx.markup import P
from preflight.engines.pptx.model import Deck, Shape, Slide
from preflight.engines.pptx.rules.base import Fault, repair, rule, slide_fault


def _setting(slide: Slide, name: str) -> "Element | None":
    return next((item for item in shown(slide.root) if item.tag == P + name), None)


def _steps(slide: Slide) -> list[Element]:
    timing = _setting(slide, "timing")
    return [] if timing is None else list(timing.iter(P + "cTn"))


def _target(slide: Slide, step: "Element | None") -> Shape | None:
    wanted = None if step is None else attribute(next(step.iter(P + "spTgt"), None), "spid")
    return next((shape for shape in slide.shapes if shape.id == wanted), None)


@rule(
    "auto-advance",
    "Slides advance by themselves",
    "major",
    "assisted",
    "2.2.1 2.2.2",
    repair(
        "Let the reader decide when to move to the next slide.",
        "Clear Transitions > Advance Slide > After, and choose Apply To All.",
        "Choose Slide > Slide Transition, and set Advance Slide to On mouse click.",
        "Turn off Auto-play in the slide show's options.",
    ),
)
def auto_advance(deck: Deck, settings: Settings) -> Iterator[Fault]:
    """Finds slides with a time after which the next one comes, unless the show is set to ignore timings."""
    times = {slide: attribute(_setting(slide, "transition"), "advTm") for slide in deck.slides if not slide.hidden}
    timed = [slide for slide, time in times.items() if time and deck.uses_timings]
    if timed:
        message = (
            f"The slide show moves on from {numbered('slide', [slide.number for slide in timed])} by itself, "
            f"after as little as {min(integer(times[slide]) for slide in timed) / 1000:g} seconds."
        )
        yield Fault(
            message, "document", timed[0].whole, occurrences=len(timed), others=[each.whole for each in timed[1:]]
        )


@rule(
    "endless-animation",
    "Animation repeats without end",
    "major",
    "assisted",
    "2.2.2",
    repair(
        "Let it stop within 5 seconds.",
        "In Animations > Animation Pane, open the effect's Timing, and set Repeat to none.",
        "In View > Animation, open the effect's options, and set Repeat to none.",
    ),
)
def endless_animation(deck: Deck, settings: Settings) -> Iterator[Fault]:
    """Finds effects and recordings that repeat until the next click or the end of the slide."""
    for slide in deck.slides:
        if endless := [step for step in _steps(slide) if step.get("repeatCount") == "indefinite"]:
            target = _target(slide, endless[0]) or _target(slide, endless[0].getparent())
            fault = slide_fault(slide, "An animation repeats without end. Check that it can be stopped.", target)
            fault.occurrences = len(endless)
            targets = (_target(slide, step) or _target(slide, step.getparent()) for step in endless[1:])
            fault.others = [each for each in targets if each]
            yield fault


def _starts_by_itself(slide: Slide) -> Iterator[Shape | None]:
    transition = _setting(slide, "transition")
    if transition is not None and next(transition.iter(P + "stSnd"), None) is not None:
        yield None
    steps = _steps(slide)
    players = [player for step in steps if (player := step.getparent()) is not None and player.tag == P + "cMediaNode"]
    silent = {_target(slide, player) for player in players if truthy(player.get("mute")) or player.get("vol") == "0"}
    for step in steps:
        if step.get("nodeType") in ("clickEffect", "interactiveSeq"):
            break
        if step.get("presetClass") == "mediacall" and (shape := _target(slide, step)) not in silent:
            yield shape
    for player in players:
        start = child(child(child(player, P + "cTn"), P + "stCondLst"), P + "cond")
        at_once = attribute(start, "delay").isdigit() and not attribute(start, "evt")
        if at_once and (shape := _target(slide, player)) not in silent:
            yield shape


@rule(
    "sound-autoplay",
    "Sound starts by itself",
    "major",
    "assisted",
    "1.4.2",
    repair(
        "Let the reader start it.",
        "Select it and set Playback > Start to When Clicked On. Set Transitions > Sound to No Sound.",
        "In View > Animation, set Start to On click. In Slide > Slide Transition, set Sound to No sound.",
        "Right-click it, choose Format options, and set it to play on click.",
    ),
)
def sound_autoplay(deck: Deck, settings: Settings) -> Iterator[Fault]:
    """Sound that plays as a slide appears drowns out a screen reader. Muted recordings are left out."""
    for slide in deck.slides:
        for shape in dict.fromkeys(_starts_by_itself(slide)):
            message = "Sound starts as the slide appears. Check that it ends within 3 seconds or can be stopped."
            yield slide_fault(slide, message, shape)


RULES = (auto_advance, endless_animation, sound_autoplay)
