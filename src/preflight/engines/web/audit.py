"""Runs the requested rules on a loaded page."""

import base64
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from preflight.engines.common.wording import excerpt
from preflight.engines.contract import Check, EngineRequest, EngineResult, FetchedPage, PageView, ViewKind
from preflight.engines.web import gaps, scripts
from preflight.engines.web.arrival import Arrival, look_at
from preflight.engines.web.catalog import BY_ID
from preflight.engines.web.catalog.site import RULE_IDS as SITE_RULES
from preflight.engines.web.catalog.states import RULE_IDS as STATE_RULES
from preflight.engines.web.checks import axe, content, contrast, embeds, pictures
from preflight.engines.web.checks.outline import outline_of, template_of
from preflight.engines.web.devtools import Json, Overdue, ProtocolError
from preflight.engines.web.findings import Findings
from preflight.engines.web.frames import Frame
from preflight.engines.web.loading import PageLoad
from preflight.engines.web.options import Limits
from preflight.engines.web.probes import behaviour, focus, keyboard, pointer, resizing
from preflight.engines.web.responses import HTML_TYPES
from preflight.engines.web.secrets import Secrets
from preflight.engines.web.source_lines import SourceLines
from preflight.engines.web.subject import Step, Subject
from preflight.engines.web.tab import Tab
from preflight.engines.web.view import view_of

MAX_WALLS = 3
_LATE_SECONDS = 3

# Those that leave the page as they found it come first.
PROBES = (
    focus.compare_order,
    pointer.find_click_targets,
    pointer.compare_mouse_and_keys,
    resizing.resize,
    pointer.hover,
    focus.look_at_focus,
    focus.measure_outlines,
    pointer.find_hover_targets,
    focus.look_under_bars,
    keyboard.follow_skip_links,
    behaviour.tilt,
    behaviour.paste,
    behaviour.press_characters,
    keyboard.find_traps,
    behaviour.let_time_pass,
)
_MEDIA = (pictures.read_pictures, embeds.check_captions, embeds.check_frames)
_SCRIPTED = (axe.run_axe, *content.STEPS, *_MEDIA, contrast.check_contrast, *PROBES)
# The rules that need nothing but their script in the page.
_IN_PAGE = tuple(
    sorted(BY_ID.keys() - {rule for step in _SCRIPTED for rule in step.rules} - {*STATE_RULES, *SITE_RULES})
)


def run_page_rules(subject: Subject) -> None:
    names = [rule.removeprefix("web.") for rule in _IN_PAGE if subject.findings.wants(rule)]
    for frame in subject.frames:
        for name, result in frame.run("runRules", names).items():
            subject.take(frame, f"web.{name}", result)


# Contrast may scroll, so it is last.
CHECKS = (axe.run_axe, Step(_IN_PAGE, run_page_rules), *content.STEPS, *_MEDIA, contrast.check_contrast)


def _shows_any(tab: Tab, texts: Collection[str]) -> bool:
    fields = "[...document.querySelectorAll('input:not([type=password]), textarea')].map((field) => field.value)"
    shown = tab.evaluate(f"[document.documentElement.innerText, ...{fields}].join(' ')")
    return Secrets(texts).are_in(shown) or any(text.casefold() in shown.casefold() for text in texts)


def _references(subject: Subject) -> Json:
    """Those of the page and of its frames."""
    found: Json = subject.top.run("references.all")
    for frame in subject.frames[1:]:
        found["frames"].append(frame.facts["url"])
        # A frame that has gone since it was checked has no links left.
        with suppress(ProtocolError):
            for name, value in frame.run("references.all").items():
                if isinstance(value, list):
                    found[name] += value
    return found


class Audit:
    def __init__(self, load: PageLoad, request: EngineRequest, limits: Limits, source: Path | None) -> None:
        self._load = load
        self._request = request
        self._limits = limits
        self._source = source
        self._findings = Findings(request.rule_ids & BY_ID.keys(), with_source=source is not None)
        # The page has been acted on, and is cut off from the network.
        self.probed = False

    def run(self, *, screenshot: bool, secrets: Collection[str] = (), view: ViewKind | None = None) -> EngineResult:
        load, tab, findings = self._load, self._load.tab, self._findings
        tab.allow(self._limits.rules_seconds)
        withheld = screenshot and bool(secrets) and _shows_any(tab, secrets)
        picture = base64.b64encode(tab.screenshot()).decode() if screenshot and not withheld else None
        subject = Subject(load, self._request, self._limits, findings)
        if withheld:
            subject.limit("screenshot_withheld", "The page shows a sign-in secret, so it has no screenshot.")
        top = subject.top
        self._note_parse_error(subject)
        self._bring_in_late_content(subject)
        self._check_and_lift_walls(subject)
        self._check(subject, scope=None)
        references = _references(subject)
        missed = gaps.Gaps(subject, references["frames"], local=self._source is not None)
        arrival = look_at(tab, thorough=bool(missed.awaited_data))
        missed.note(arrival)
        fetched = self._fetched(subject, references, arrival, picture)
        embedded = embeds.embeds_of(subject)
        # By now the page may show what it did not at first.
        pictured = view == "screenshot" and not (withheld or (secrets and _shows_any(tab, secrets)))
        page_view = self._view(subject, pictured=pictured) if view else None
        self._probe(subject)
        for rule in STATE_RULES:
            findings.record(
                rule,
                Check("skipped", "This rule uses the page's controls, so it runs only when a scan explores."),
            )
        for rule in SITE_RULES:
            findings.record(rule, Check("skipped", "This rule compares pages, and runs only in a site scan."))
        missed.note_styles(lowered=findings.has_visual_failure)
        lines = SourceLines(self._source.read_bytes(), top.facts["charset"]) if self._source else None
        return EngineResult(
            observations=findings.observations(lines, unstyled=missed.lacks_styles),
            checks=findings.checks,
            limitations=list(subject.limitations.values()),
            engine_versions={"axe-core": scripts.axe_version(), "chromium": tab.browser.version},
            fetched=fetched,
            embeds=embedded,
            view=page_view,
        )

    def run_in_place(self, scope: int | None) -> EngineResult:
        """Checks a part of the page, or else the open dialog or the whole, and undoes what checking has changed."""
        load, findings = self._load, self._findings
        load.tab.allow(max(load.tab.deadline - time.monotonic(), self._limits.rules_seconds))
        subject = Subject(load, self._request, self._limits, findings)
        self._check(subject, subject.top.run("modal.find") if scope is None else scope)
        missed = gaps.Gaps(subject, (), local=bool(load.tab.proxy.local_hosts))
        if scope is None:
            missed.note(look_at(load.tab, thorough=bool(missed.awaited_data)))
        missed.note_styles(lowered=findings.has_visual_failure)
        embedded = embeds.embeds_of(subject)
        subject.top.run("dom.restore")
        observations = findings.observations(None, unstyled=missed.lacks_styles)
        return EngineResult(observations, findings.checks, list(subject.limitations.values()), embeds=embedded)

    def _fetched(self, subject: Subject, references: Json, arrival: Arrival, picture: str | None) -> FetchedPage:
        load = self._load
        if embedded := tuple(dict.fromkeys(map(gaps.shown, references["embedded"]))):
            message = "The page embeds documents. They are not checked as part of it."
            subject.limit("embedded_documents", message, names=embedded)
        if references["garbled"]:
            message = f"Some letters came out garbled, as the browser read the page as {subject.top.facts['charset']}."
            subject.limit("text_garbled", f'{message} Save it as UTF-8, with <meta charset="utf-8"> at its start.')
        shown_url = subject.top.run("references.address")
        return FetchedPage(
            load.url,
            load.sha256,
            [*references["links"], *references["embedded"], *filter(None, [load.refresh_target])],
            picture,
            shown_url=shown_url if shown_url != load.url else None,
            refresh_url=load.refresh_target or load.refused_target,
            resources=load.recorder.resources(load.sha256) if load.recorder else None,
            only_redirects=bool(load.refresh_target or load.refused_target) and arrival.sparse,
            canonical_url=references["canonical"],
            content_digest=references["content_digest"],
            style_digest=references["style_digest"],
            is_sign_in_form=arrival.sign_in_form,
            sign_out_links=references["sign_out_links"],
            action_links=references["action_links"],
            template=template_of(subject),
            short=arrival.short,
            unconfirmed_size=load.unconfirmed_size,
            outline=outline_of(subject) if self._findings.wants(*SITE_RULES) else None,
        )

    def _view(self, subject: Subject, *, pictured: bool) -> PageView | None:
        try:
            return view_of(subject.top, pictured=pictured)
        except ProtocolError:
            if subject.top.drop_dead_frames():
                return self._view(subject, pictured=pictured)
            subject.limit("view_missing", "The screen reader's view of this page could not be made.")
            return None

    def _note_parse_error(self, subject: Subject) -> None:
        if subject.top.facts["type"] != "text/html" and (error := subject.top.run("references.takeParseError")):
            message = f"The page is not well-formed XHTML, so browsers stop reading it: {excerpt(error, 200)}."
            subject.limit("parse_error", f"{message} Correct that, and scan again.", incomplete=True)

    def _bring_in_late_content(self, subject: Subject) -> None:
        top = subject.top
        scrolls = top.note("observesScrolling")
        screen = 1
        while scrolls and top.run("prepare.showScreen", screen):
            screen += 1
        if scrolls and top.run("prepare.isLongerThanShown"):
            message = f"The page was scrolled through {screen} screens. What it loads only further down was not seen."
            subject.limit("scrolling_capped", message)
        if scrolls or top.facts["lazy"]:
            self._load.settle(_LATE_SECONDS)
        end = time.monotonic() + _LATE_SECONDS
        while top.run("media.loading") and time.monotonic() < end:
            top.tab.pause(0.03)

    def _check_and_lift_walls(self, subject: Subject) -> None:
        """Checks each dialog that hides the page, and then takes it away."""
        top = subject.top
        for lifted in range(MAX_WALLS + 1):
            if (dialog := top.run("modal.find")) is None:
                break
            if lifted == MAX_WALLS:
                gaps.note_wall(subject, passed=False)
                return
            self._check(subject, scope=dialog)
            top.run("prepare.read", None)
            embeds.load_captions(subject, top)
            self._cut_off()
            top.run("modal.lift")
            top.run("afterFrames", 2)
            subject.let_scripts_react()
        if lifted:
            gaps.note_wall(subject, passed=not top.run("prepare.isBlank"))

    def _check(self, subject: Subject, scope: int | None) -> None:
        self._read(subject, subject.top, scope)
        for step in CHECKS:
            self._run_step(subject, step)

    def _read(self, subject: Subject, frame: Frame, scope: int | None = None) -> None:
        """Reads a document and those of its frames."""
        owners = frame.run("prepare.read", scope)
        axe.set_up(frame)
        frame.children = {}
        for owner in owners:
            child = frame.child(owner) if len(subject.frames) <= self._limits.frames else None
            try:
                if child:
                    subject.start(child)
                    # The browser's own error page, a picture or a PDF. What failed to load is listed as missing.
                    if child.facts["url"].startswith("chrome-error:") or child.facts["type"] not in HTML_TYPES:
                        continue
                    frame.children[owner] = child
                    self._read(subject, child)
            except ProtocolError:
                child = None
            frame.children[owner] = child

    def _run_step(self, subject: Subject, step: Step) -> None:
        if not self._findings.wants(*step.rules):
            return
        try:
            step.run(subject)
            self._findings.locate()
        except ProtocolError as error:
            # A frame that reloads or removes itself must not cost the rest of the page its check.
            self._findings.drop_unlocated()
            if subject.top.drop_dead_frames():
                self._run_step(subject, step)
            else:
                subject.broke(step.rules, error)

    def _cut_off(self) -> None:
        self.probed = True
        self._load.tab.proxy.seal()

    def _probe(self, subject: Subject) -> None:
        left_out = None
        if self._request.depth == "standard":
            left_out = Check("skipped", 'This rule presses keys or resizes the page, so it runs only at depth "full".')
        for probe in (probe for probe in PROBES if self._findings.wants(*probe.rules)):
            if not left_out:
                self._cut_off()
                subject.tab.allow(self._limits.probe_seconds)
                try:
                    self._run_step(subject, probe)
                    continue
                except Overdue:
                    left_out = Check("error", "The page stopped responding during the keyboard, mouse and zoom checks.")
            for rule in probe.rules:
                self._findings.record(rule, left_out)
