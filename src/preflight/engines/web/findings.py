"""Collects what rules and probes found on one page, and turns it into observations."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from preflight.engines.common.wording import excerpt
from preflight.engines.contract import MAX_OTHER_PLACES, Check, Location, Observation, Outcome
from preflight.engines.web.catalog import BY_ID
from preflight.engines.web.devtools import Json
from preflight.engines.web.frames import Frame
from preflight.engines.web.source_lines import SourceLines
from preflight.standards.rules import References, Severity

_OWN_STYLE = re.compile(r"\s(style|color|bgcolor)=")
_LONGEST_QUOTE = 2000
_OF_TEXT_COLOUR = ("web.contrast", "web.contrast-enhanced", "web.link-in-text")
_PRECEDENCE = ("inapplicable", "skipped", "ran", "error")
# Where both rules report one element, they mean the same fault.
_SUPERSEDED_BY = {
    "web.skip-link-target": "web.skip-link-broken",
    "web.page-has-heading-one": "web.content-heading",
    "web.label-title-only": "web.field-label",
    "web.viewport-zoom-large": "web.viewport-zoom",
    "web.aria-allowed-role": "web.aria-role",
    "web.enlarged-text-clipping": "web.zoom-clipping",
    "web.placeholder-label": "web.field-label",
    "web.id-repeated": "web.duplicate-id",
    "web.link-fragment-missing": "web.skip-link-target",
    "web.image-spacer": "web.image-alt-placeholder",
    "web.name-vague": "web.image-alt-placeholder",
    "web.quotation-language": "web.passage-language",
    "web.image-hidden": "web.image-text-missing",
    "web.image-link-silent": "web.image-text-missing",
    "web.image-of-text": "web.image-text-missing",
    "web.video-captions": "web.captions-file",
    "web.frame-not-seen": "web.embedded-player",
}


@dataclass(slots=True)
class Hit:
    rule: str
    frame: Frame
    ref: int
    outcome: Outcome
    message: str
    # Hits of one rule with the same group and outcome, in one part of the page, become one observation.
    group: str | None = None
    # The group spans all parts of the page.
    whole_page: bool = False
    # The element to show the author, where the fault belongs to a container and is first seen in there.
    shown: int | None = None
    # In how many similar places the issue occurs.
    count: int = 1
    # The elements of those places, besides this one.
    also: list[int] = field(default_factory=list)
    # Sets apart components that look alike but need different fixes.
    variant: str = ""
    severity: Severity | None = None
    # The subset of the rule's references that holds for this hit.
    wcag: list[str] | None = None
    act: list[str] | None = None
    # What to quote in place of the element's own text.
    quote: str | None = None
    place: Json = field(default_factory=dict)
    other_places: list[Json] = field(default_factory=list)
    lowered: bool = False


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:32]


def _group_of(hit: Hit) -> tuple[str, str]:
    return hit.group or "", "" if hit.whole_page else hit.place["region"]


def _thing_of(hit: Hit) -> str:
    return f"{hit.place['steadyIdentity']}{hit.place['ownPicture']}"


def _has_own_colour(hit: Hit) -> bool:
    return bool(hit.place["ownColour"]) and hit.rule in _OF_TEXT_COLOUR


def _comes_from_class(hit: Hit) -> bool:
    is_styled = hit.variant or BY_ID[hit.rule].visual
    return bool(hit.place["component"] and is_styled and not (_has_own_colour(hit) or hit.place["ownPicture"]))


def _edit_of(hit: Hit, identity: str) -> list[str]:
    """What one edit fixes. A style holds for every element of a class, while words are written for each element."""
    classes = hit.place["component"]
    is_known = classes or hit.place["inTemplate"]
    if hit.variant and (_has_own_colour(hit) or (not is_known and _OWN_STYLE.search(hit.place["snippet"]))):
        return [hit.variant, identity]
    if hit.variant or (classes and BY_ID[hit.rule].visual):
        return [hit.variant or classes]
    return [identity, classes or "", "" if is_known else hit.place["surroundings"] or ""]


class Findings:
    def __init__(self, wanted: Iterable[str], *, with_source: bool) -> None:
        self.wanted = frozenset(wanted)
        self.checks: dict[str, Check] = {}
        self.hits: list[Hit] = []
        self._with_source = with_source
        self._owners: dict[Frame, Json] = {}

    def wants(self, *rules: str) -> bool:
        return not self.wanted.isdisjoint(rules)

    def add(self, frame: Frame, hits: Iterable[Json]) -> None:
        self.hits += [Hit(frame=frame, **hit) for hit in hits if hit["rule"] in self.wanted]

    def report(self, rule: str, frame: Frame, ref: int, outcome: Outcome, message: str, **details: object) -> None:
        """Doubts of one rule are merged, unless `details` give another group or None."""
        group = rule if outcome == "needs_review" else None
        self.add(frame, [{"rule": rule, "ref": ref, "outcome": outcome, "message": message, "group": group, **details}])

    def record(self, rule: str, check: Check) -> None:
        """A rule runs once for each frame; the worst of its checks stands."""
        known = self.checks.get(rule)
        if known and _PRECEDENCE.index(known.status) > _PRECEDENCE.index(check.status):
            return
        if rule in self.wanted and not (known and known.status == check.status and known.note):
            self.checks[rule] = check

    def locate(self) -> None:
        """Describes the elements of new hits, before the page changes any further."""
        by_frame = defaultdict(list)
        for hit in self.hits:
            if not hit.place:
                by_frame[hit.frame].append(hit)
        for frame, hits in by_frame.items():
            subjects = [(hit.ref, hit.shown) for hit in hits]
            subjects += [(ref, None) for hit in hits for ref in hit.also[:MAX_OTHER_PLACES]]
            places = iter(frame.run("describe.all", subjects, self._with_source and not frame.parent))
            for hit in hits:
                hit.place = next(places) | {"quote": hit.quote}
            for hit in hits:
                hit.other_places = [next(places) for _ in hit.also[:MAX_OTHER_PLACES]]
            while frame.parent and frame not in self._owners:
                self._owners[frame] = frame.parent.run("describe.all", [(frame.owner, None)], self._with_source)[0]
                frame = frame.parent

    def drop_unlocated(self) -> None:
        self.hits = [hit for hit in self.hits if hit.place and (not hit.frame.parent or hit.frame in self._owners)]

    @property
    def has_visual_failure(self) -> bool:
        rules = (BY_ID[hit.rule] for hit in self.hits if hit.place and hit.outcome == "failed")
        return any(each.visual and each.rule.automation != "assisted" for each in rules)

    def observations(self, lines: SourceLines | None, *, unstyled: bool) -> list[Observation]:
        """In document order. With `unstyled`, nothing that rests on the page's looks is certain."""
        merged: dict[tuple[object, ...], list[Hit]] = {}
        everything = {(hit.rule, hit.frame, hit.ref) for hit in self.hits}
        seen = set()
        # A failure outranks a doubt about the same element.
        for hit in sorted((h for h in self.hits if h.place), key=lambda h: (self._order(h), h.rule, h.outcome)):
            if unstyled and hit.outcome == "failed" and BY_ID[hit.rule].visual:
                message = f"{hit.message} A style sheet did not load, so the published page may differ."
                group = hit.group or hit.variant or "unstyled"
                hit = replace(hit, outcome="needs_review", message=message, group=group, lowered=True)
            superseded = (_SUPERSEDED_BY.get(hit.rule), hit.frame, hit.ref) in everything
            if superseded or (hit.rule, hit.frame, hit.ref) in seen:
                continue
            seen.add((hit.rule, hit.frame, hit.ref))
            key = (hit.rule, hit.frame, hit.ref) if hit.group is None else (hit.rule, hit.outcome, *_group_of(hit))
            merged.setdefault(key, []).append(hit)
        return [self._observe(first, others, lines) for first, *others in merged.values()]

    def _chain(self, frame: Frame) -> list[Json]:
        return [*self._chain(frame.parent), self._owners[frame]] if frame.parent else []

    def _order(self, hit: Hit) -> list[int]:
        return [place["order"] for place in (*self._chain(hit.frame), hit.place)]

    def _observe(self, hit: Hit, others: list[Hit], lines: SourceLines | None) -> Observation:
        place, owners = hit.place, self._chain(hit.frame)
        steady = surroundings = None
        if hit.group is not None:
            identity = component = _digest("group", hit.outcome, *_group_of(hit))
            # Two pages' doubts of one rule are the same only if they are about the same things.
            # In a menu or a footer, whose other items come and go, the first stands for them.
            things = [each for each in (hit, *others) if not _comes_from_class(each)]
            own = things[:1] + [each for each in things if not each.place["inTemplate"]]
            if own:
                component = _digest(identity, *sorted({_thing_of(each) for each in own}))
        else:
            identity = _digest(*(owner["identity"] for owner in owners), place["identity"])
            steady = _digest(*(owner["steadyIdentity"] for owner in owners), place["steadyIdentity"])
            surroundings = place["surroundings"]
            component = _digest(place["region"], *_edit_of(hit, steady))
        places = [(each.frame, where) for each in (hit, *others) for where in (each.place, *each.other_places)]
        rule = BY_ID[hit.rule].rule
        references = None
        if hit.wcag is not None or hit.act is not None:
            references = References(
                wcag=rule.references.wcag if hit.wcag is None else tuple(hit.wcag),
                act=rule.references.act if hit.act is None else tuple(hit.act),
            )
        return Observation(
            rule_id=hit.rule,
            outcome="needs_review" if rule.automation == "assisted" else hit.outcome,
            message=hit.message,
            identity=identity,
            component=component,
            occurrences=sum(each.count for each in (hit, *others)),
            other_places=tuple(self._location(*each, lines) for each in places[1 : MAX_OTHER_PLACES + 1]),
            severity=hit.severity,
            references=references,
            address=" >>> ".join(each["selector"] for each in (*owners, place)),
            surroundings=surroundings,
            steady_identity=steady,
            lowered=hit.lowered,
            in_shared_part=place["inTemplate"],
            in_shared_style=bool(hit.variant and _comes_from_class(hit)),
            of_own_page=hit.rule == "web.language-mismatch",
            location=self._location(hit.frame, place, lines),
        )

    def _location(self, frame: Frame, place: Json, lines: SourceLines | None) -> Location:
        owners = self._chain(frame)
        source = (owners[0] if owners else place).get("source")
        return Location(
            selector=place["selector"],
            frame=" >>> ".join(owner["selector"] for owner in owners) or None,
            snippet=excerpt(place["snippet"], 400),
            excerpt=excerpt(quote, _LONGEST_QUOTE) if (quote := place.get("quote")) else excerpt(place["text"]) or None,
            line=lines.line_of(source) if lines and source else None,
            bbox=tuple(place["bbox"]) if place["bbox"] and not owners else None,
        )
