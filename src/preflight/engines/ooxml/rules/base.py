"""How an Office rule is declared and run, and what it reports."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, Generic, Literal, TypeVar, cast

from preflight.engines.common.wording import collapse
from preflight.engines.contract import MAX_OTHER_PLACES, Check, EngineRequest, Location, Observation
from preflight.engines.ooxml.model import OfficeFile, P
from preflight.standards.rules import Parameter, References, Repair, Rule, Severity

Settings = Mapping[str, Any]
T = TypeVar("T")
File = TypeVar("File", bound=OfficeFile)
Finder = Callable[[Any, Settings], Iterable["Fault[Any]"]]
Automation = Literal["automated", "assisted"]
# Enough to tell texts apart. A long one may have many faults, and each carries its identity.
IDENTITY_LENGTH = 400
NEAR_LENGTH = 80
WORD = re.compile(r"[^\W\d_]{3,}")
_MOST_NUMBERS = 30


@dataclass(slots=True)
class Fault(Generic[P]):
    message: str
    # What the faulty thing is. Never its position, nor a name or id that saving again may change.
    identity: str
    # None for the file as a whole.
    place: P | None = None
    certain: bool = False
    name: str | None = None
    # Defaults to the text of its place.
    excerpt: str | None = None
    component: str | None = None
    occurrences: int = 1
    severity: Severity | None = None
    # The part of the model that a fix changes, where that is not the place itself.
    subject: Any = None
    # Its identity holds nothing that tells it from others of its kind.
    nameless: bool = False
    # It is known by its slide's title.
    of_whole: bool = False
    # As in `Observation`.
    anchors: tuple[str, ...] = ()
    # The further places that it stands for.
    others: Sequence[P] = ()


@dataclass(frozen=True, slots=True)
class OfficeRule:
    rule: Rule
    find: Finder
    applies: Callable[[Any], object]


def always(file: OfficeFile) -> bool:
    return True


@dataclass(frozen=True, slots=True)
class Template:
    """A rule that has no engine and no advice yet. Its function's docstring becomes its description."""

    name: str
    title: str
    severity: Severity
    automation: Automation
    # A rule that cites no WCAG criterion is advice.
    wcag: str | None
    find: Finder
    applies: Callable[[Any], object] = always
    parameters: tuple[Parameter, ...] = ()


def template(
    name: str,
    title: str,
    severity: Severity,
    automation: Automation,
    wcag: str | None,
    *,
    applies: Callable[[Any], object] = always,
) -> Callable[[Finder], Template]:
    return lambda find: Template(name, title, severity, automation, wcag, find, applies)


@dataclass(frozen=True, slots=True)
class Rulebook:
    """Declares the rules of one engine."""

    engine: str
    # The programs that advice is given for: Microsoft's, LibreOffice and Google's.
    programs: tuple[str, str, str]
    applies: Callable[[Any], object] = always

    def adopt(self, shared: Template, repair: Repair) -> OfficeRule:
        metadata = Rule(
            f"{self.engine}.{shared.name}",
            shared.title,
            shared.severity,
            shared.automation,
            References(wcag=tuple((shared.wcag or "").split())),
            repair,
            collapse(shared.find.__doc__ or ""),
            advisory=not shared.wcag,
            parameters=shared.parameters,
        )
        return OfficeRule(metadata, shared.find, shared.applies)

    def rule(
        self,
        name: str,
        title: str,
        severity: Severity,
        automation: Automation,
        wcag: str | None,
        repair: Repair,
        *,
        applies: Callable[[Any], object] | None = None,
        parameters: tuple[Parameter, ...] = (),
    ) -> Callable[[Finder], OfficeRule]:
        return lambda find: self.adopt(
            Template(name, title, severity, automation, wcag, find, applies or self.applies, parameters), repair
        )

    def repair(self, summary: str, microsoft: str, libreoffice: str | None = None, google: str | None = None) -> Repair:
        """Give the other programs' steps only where they differ from Microsoft's."""
        steps = zip(self.programs, (microsoft, libreoffice, google), strict=True)
        return Repair(summary, tuple(f"{program}: {step}" for program, step in steps if step))


def run_rules(
    rules: Iterable[OfficeRule], file: OfficeFile, request: EngineRequest, *, partly_read: bool = False
) -> tuple[list[tuple[Rule, Fault[Any]]], dict[str, Check]]:
    found: list[tuple[Rule, Fault[Any]]] = []
    checks: dict[str, Check] = {}
    for each in rules:
        rule = each.rule
        if rule.id not in request.rule_ids:
            continue
        try:
            if each.applies(file):
                found += [(rule, fault) for fault in each.find(file, request.parameters_of(rule))]
                checks[rule.id] = Check("ran")
            elif partly_read:
                checks[rule.id] = Check("skipped", "The rule applies to nothing in the content that could be read.")
            else:
                checks[rule.id] = Check("inapplicable")
        except MemoryError:
            raise
        except Exception as error:
            checks[rule.id] = Check.crashed(error)
    return found, checks


def observation(
    rule: Rule,
    fault: Fault[Any],
    location: Location,
    *,
    address: str,
    scope: str = "",
    surroundings: str | None = None,
    unseen: str = "",
) -> Observation:
    """`scope` goes before the identity. `unseen` says why no reader meets the place, which leaves it to a person."""
    certain = fault.certain and rule.automation == "automated" and not unseen
    return Observation(
        rule.id,
        "failed" if certain else "needs_review",
        f"{fault.message} {unseen}" if unseen else fault.message,
        identity=f"{scope}|{fault.identity}" if scope and fault.identity != "document" else fault.identity,
        location=location,
        component=fault.component,
        occurrences=fault.occurrences,
        severity=fault.severity,
        address=address,
        surroundings=surroundings,
        anchors=tuple(f"{scope}|{each}" if scope else each for each in fault.anchors),
    )


def with_others(seen: Observation, fault: Fault[P], locate: Callable[[Fault[P]], Location]) -> Observation:
    places = [place for place in dict.fromkeys(fault.others) if place is not fault.place]
    if not places:
        return seen
    return replace(seen, other_places=tuple(locate(Fault("", "", each)) for each in places[:MAX_OTHER_PLACES]))


def once(compute: Callable[[File], T]) -> Callable[[File], T]:
    """For work that several rules share."""

    @wraps(compute)
    def remembered(file: File) -> T:
        if compute not in file.memo:
            file.memo[compute] = compute(file)
        return cast(T, file.memo[compute])

    return remembered


def numbered(noun: str, numbers: list[int]) -> str:
    """As in "slides 2, 5 and 9"."""
    shown = [*map(str, numbers[:_MOST_NUMBERS])]
    *first, last = shown if len(numbers) == len(shown) else [*shown, f"{len(numbers) - len(shown)} more"]
    return f"{noun}s {', '.join(first)} and {last}" if first else f"{noun} {last}"
