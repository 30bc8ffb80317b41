"""A web rule's metadata, with what the engine needs to run it."""

from dataclasses import dataclass

from preflight.standards.rules import Depth, Parameter, References, Repair, Rule, Severity


@dataclass(frozen=True, slots=True)
class Entry:
    rule: Rule
    # The axe-core rules that it reports, and what to say when one fails. Our own rules word their own messages.
    axe: tuple[str, ...]
    message: str
    # It rests on how the page looks, so it is not certain when a style sheet is missing.
    visual: bool


def rule(
    name: str,
    title: str,
    severity: Severity,
    *,
    why: str,
    fix: tuple[str, ...],
    wcag: str = "",
    act: str = "",
    axe: str = "",
    message: str = "",
    assisted: bool = False,
    visual: bool = False,
    depth: Depth = "standard",
    parameters: tuple[Parameter, ...] = (),
) -> Entry:
    """`wcag`, `act` and `axe` are lists of ids with spaces between. A rule with no criterion is advice.

    `fix` is the repair's summary, then its steps. A rule with a `message` reports axe-core's rule of the same name,
    unless `axe` names others.
    """
    return Entry(
        Rule(
            id=f"web.{name}",
            title=title,
            severity=severity,
            automation="assisted" if assisted else "automated",
            references=References(wcag=tuple(wcag.split()), act=tuple(act.split())),
            repair=Repair(fix[0], fix[1:]),
            description=why,
            advisory=not wcag,
            depth=depth,
            parameters=parameters,
        ),
        axe=tuple(axe.split()) or ((name,) if message else ()),
        message=message,
        visual=visual,
    )
