"""Runs the requested rules on a loaded page."""

import base64
import logging
from collections.abc import Iterable
from pathlib import Path

from preflight.engines.contract import Check, EngineRequest, EngineResult, FetchedPage, Limitation
from preflight.engines.web import scripts
from preflight.engines.web.catalog import BY_ID
from preflight.engines.web.devtools import Json
from preflight.engines.web.findings import Findings
from preflight.engines.web.frames import Frame
from preflight.engines.web.loading import PageLoad
from preflight.engines.web.options import Limits
from preflight.engines.web.source_lines import SourceLines

log = logging.getLogger(__name__)


class Audit:
    def __init__(self, load: PageLoad, request: EngineRequest, limits: Limits, source: Path | None) -> None:
        self.load = load
        self.limits = limits
        self.source = source
        self.probed = False
        self.limitations: list[Limitation] = []
        self.findings = Findings(request.rule_ids & BY_ID.keys(), with_source=source is not None)

    def run(self, *, screenshot: bool) -> EngineResult:
        tab = self.load.tab
        tab.allow(self.limits.rules_seconds)
        picture = base64.b64encode(tab.screenshot()).decode() if screenshot else None
        top = Frame(tab, tab.frame_id)
        partials = list(self._run_axe(top, {}))
        frames = list(top.walk())
        for result in top.run("axeBridge.finish", partials):
            rule = next(entry for entry in BY_ID.values() if result["id"] in entry.axe)
            self.findings.record(rule.rule.id, Check(result["status"]))
            for node in result["nodes"]:
                self.findings.report(rule.rule.id, frames[node["frame"]], node["ref"], node["outcome"], rule.message)
        self.findings.locate()
        lines = SourceLines(self.source.read_bytes(), top.facts["charset"]) if self.source else None
        return EngineResult(
            observations=self.findings.observations(lines, unstyled=False),
            checks=self.findings.checks,
            limitations=self.limitations,
            engine_versions={"axe-core": scripts.axe_version(), "chromium": tab.browser.version},
            fetched=FetchedPage(self.load.url, self.load.sha256, top.run("prepare.links"), picture),
        )

    def _run_axe(self, frame: Frame, context: Json) -> Iterable[Json | None]:
        root = frame
        while root.parent:
            root = root.parent
        ids = [axe_id for rule in self.findings.wanted for axe_id in BY_ID[rule].axe]
        partial = frame.run("axeBridge.run", ids, len(list(root.walk())) - 1, context)
        yield partial
        for spec in partial["frames"]:
            child = frame.children[spec["ref"]] = frame.child(spec["ref"])
            yield from self._run_axe(child, {"initiator": False}) if child else [None]
