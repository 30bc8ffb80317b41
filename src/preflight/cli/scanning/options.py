"""What one run is to do: the flags, laid over `preflight.toml`."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from preflight.assessment.plan import GatePolicy
from preflight.cli.scanning.formats import BY_SUFFIX, OutputFormat
from preflight.cli.scanning.policy import Policy
from preflight.cli.terminal import UsageError
from preflight.engines.contract import Viewport
from preflight.reports.formats import SECTION_508, conformance_formats
from preflight.standards.rules import SEVERITIES, Depth, Severity
from preflight.standards.selectors import with_version

CONFIG_FILE = Path("preflight.toml")


@dataclass(frozen=True, slots=True)
class Flags:
    targets: list[str]
    profile: list[str] | None
    site: bool
    max_pages: int | None
    include_documents: bool
    follow_links: bool
    document_origin: list[str] | None
    include: list[str] | None
    exclude: list[str] | None
    viewport: Viewport | None
    depth: Depth | None
    wait_for: str | None
    header: list[str] | None = field(repr=False)
    cookie: list[str] | None = field(repr=False)
    explore: bool
    explore_fetches: list[str] | None
    storage_state: Path | None
    allow_network: bool
    baseline: str | None
    block_on: list[str] | None
    new_only: bool
    asset_key: str | None
    no_excerpts: bool
    config: Path | None
    server: str | None
    environment: str | None
    rule_pack: str | None
    cache: Path | None
    jobs: int | None
    format: OutputFormat | None
    output: Path | None
    verbose: bool


@dataclass(frozen=True, slots=True)
class Options:
    flags: Flags
    policy: Policy
    format: OutputFormat

    def web_asset(self, url: str) -> dict[str, Any]:
        """As the API takes it."""
        flags, policy = self.flags, self.policy
        asset: dict[str, Any] = {"type": "url", "url": url, "viewport": policy.viewport}
        asset |= {"headers": _pairs(flags.header, ":", "--header"), "cookies": _pairs(flags.cookie, "=", "--cookie")}
        if flags.wait_for:
            asset["wait"] = {"strategy": "selector", "selector": flags.wait_for, "timeout_ms": 30_000}
        if flags.site:
            asset |= {"type": "site", "include": list(policy.include), "exclude": list(policy.exclude)}
            asset |= {"include_documents": flags.include_documents, "follow_links": flags.follow_links}
            asset |= {"document_origins": flags.document_origin} if flags.document_origin else {}
            asset |= {"max_pages": flags.max_pages} if flags.max_pages else {}
        return asset

    def request_fields(self, asset_key: str) -> dict[str, Any]:
        """The members of a request to scan, besides its project, asset and profiles."""
        gate, legal = self.policy.gate, self.policy.legal_context
        return {
            "asset_key": asset_key,
            "quality_gate": {name: getattr(gate, name) for name in GatePolicy.__dataclass_fields__},
            "legal_context": legal.model_dump(mode="json", exclude_none=True) if legal else None,
            "options": {
                "depth": self.policy.depth,
                "include_excerpts": not self.flags.no_excerpts,
                "explore": self.policy.explore,
                "explore_fetches": list(self.policy.explore_fetches),
            },
        }


def resolve(flags: Flags) -> Options:
    policy = Policy()
    if flags.config or CONFIG_FILE.exists():
        from preflight.cli.scanning.config import read_config

        policy = read_config(flags.config or CONFIG_FILE)
    gate = replace(policy.gate, block_on_new_only=flags.new_only or policy.gate.block_on_new_only)
    selectors = _listed(flags.profile) or policy.profiles
    policy = replace(
        policy,
        profiles=tuple(dict.fromkeys(map(with_version, selectors))),
        depth=flags.depth or policy.depth,
        explore=flags.explore or policy.explore,
        explore_fetches=(*policy.explore_fetches, *(flags.explore_fetches or ())),
        viewport=flags.viewport or policy.viewport,
        include=tuple(flags.include or policy.include),
        exclude=(*policy.exclude, *(flags.exclude or ())),
        gate=gate if flags.block_on is None else replace(gate, block_on=_severities(flags.block_on)),
    )
    suffix = flags.output.suffix.lower() if flags.output else ""
    if not (chosen := flags.format or BY_SUFFIX.get(suffix)):
        known = ", ".join(sorted(filter(None, BY_SUFFIX)))
        raise UsageError(f"No report ends in {suffix}. Give --format, or end the name in one of {known}.")
    _check(flags, policy, chosen)
    return Options(flags, policy, chosen)


def _check(flags: Flags, policy: Policy, chosen: OutputFormat) -> None:
    if not flags.site and (flags.max_pages or flags.include_documents or flags.follow_links):
        raise UsageError("--max-pages, --include-documents and --follow-links need --site.")
    if flags.explore_fetches and not (policy.explore or flags.site):
        raise UsageError("--explore-fetches needs --explore or --site.")
    if flags.document_origin and not flags.include_documents:
        raise UsageError("--document-origin needs --site and --include-documents.")
    if not flags.server and (flags.environment or flags.rule_pack):
        raise UsageError("--environment and --rule-pack need --server.")
    if flags.cache and flags.server:
        raise UsageError("--cache is for local scans. On a server, a monitor reuses what has not changed.")
    if flags.cache and flags.no_excerpts:
        raise UsageError("The cache would hold excerpts. Leave out either --cache or --no-excerpts.")
    if flags.server and flags.allow_network:
        raise UsageError("A server gives uploaded pages no network. Leave out --server, or scan the page by its URL.")
    if flags.server and (policy.rules or policy.suppressions):
        raise UsageError(
            "A server takes its rule settings from --rule-pack and has its own suppressions. "
            "Give --config a file without `rules` and `suppressions`."
        )
    if chosen in ("acr", "openacr") and chosen not in conformance_formats(policy.profiles):
        needed = "An ACR is made from a WCAG or" if chosen == "acr" else "An OpenACR draft is made from a"
        raise UsageError(f"{needed} Section 508 scan. Add --profile {SECTION_508}.")


def _listed(values: list[str] | None) -> list[str]:
    return [each for value in values or () for each in value.replace(",", " ").split()]


def _severities(values: list[str]) -> tuple[Severity, ...]:
    names = {each.lower() for each in _listed(values)} - {"none"}
    if unknown := names.difference(SEVERITIES):
        raise UsageError(f"--block-on does not know {min(unknown)!r}. It takes {', '.join(SEVERITIES)}, or none.")
    return tuple(each for each in SEVERITIES if each in names)


def _pairs(values: list[str] | None, separator: str, flag: str) -> dict[str, str]:
    pairs = [value.partition(separator) for value in values or ()]
    if not all(found for _, found, _ in pairs):
        raise UsageError(f"Write each {flag} as NAME{separator}VALUE.")
    return {name.strip(): value.strip() for name, _, value in pairs}
