"""The file that `preflight baseline` writes: sorted, one finding to a line, and free of dates and ids."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

import msgspec

from preflight.assessment.baseline import Kind, Mark
from preflight.assessment.extent import Extent
from preflight.assessment.likeness import lasting
from preflight.assessment.records import UNSTATED_KNOWN_TYPES
from preflight.cli.scanning.earlier import Earlier
from preflight.cli.terminal import UsageError
from preflight.platform import serial
from preflight.reports.model import Report
from preflight.reports.wording import path_to, where_inside
from preflight.standards.rules import AssetType

VERSION = 1
_SHOWN = 160
_MARK = re.compile(r'[{,]\s*"preflight_baseline"\s*:\s*(\d+)')


class _Finding(msgspec.Struct, omit_defaults=True, kw_only=True):
    target: str
    page: str = ""
    rule: str
    # These two are for the person who reviews the file.
    outcome: str = ""
    where: str = ""
    fingerprint: str
    places: int = 1
    likeness: str | None = None
    lowered: bool = False
    way: str | None = None
    template: str | None = None


class _Page(msgspec.Struct, omit_defaults=True):
    target: str
    page: str
    # A set of rules, or None where it was not scanned.
    unchecked: str | None


class _Target(msgspec.Struct, omit_defaults=True, kw_only=True):
    target: str
    typed: str | None = None
    type: AssetType | None = None
    site: bool = False
    viewport: str | None = None
    is_file: bool = True
    url_path: str | None = None
    sha256: str | None = None
    failure: str | None = None
    profiles: list[str]
    checked: str
    met_every_scope: bool = True
    partly_seen: list[str] = []
    sign_in_pages: list[str] | None = []
    damaged: list[str] = []
    gone: list[str] = []
    ways: list[str] = []
    template_faults: list[str] = []


class _File(msgspec.Struct):
    findings: list[_Finding]
    targets: list[_Target]
    pages: list[_Page]
    rule_sets: dict[str, str]
    known_types: tuple[AssetType, ...] = UNSTATED_KNOWN_TYPES


_SETS = ("partly_seen", "damaged", "gone", "ways", "template_faults")


def is_short(text: str) -> bool:
    return _MARK.search(text) is not None


def encode(reports: Iterable[Report]) -> bytes:
    file = _File([], [], [], {})
    for report in reports:
        _add(file, report)
    file.findings.sort(key=lambda each: (each.target, each.page, each.rule, each.fingerprint))
    file.targets.sort(key=lambda each: each.target)
    file.pages.sort(key=lambda each: (each.target, each.page))
    lists: dict[str, list[Any]] = {"findings": file.findings, "targets": file.targets, "pages": file.pages}
    parts = [b'"preflight_baseline": %d' % VERSION]
    parts += [b'"%s": [\n%s\n]' % (name.encode(), b",\n".join(map(_line, rows))) for name, rows in lists.items()]
    sets = (b'"%s": %s' % (name.encode(), _line(rules)) for name, rules in sorted(file.rule_sets.items()))
    parts += [b'"rule_sets": {\n%s\n}' % b",\n".join(sets), b'"known_types": ' + _line(file.known_types)]
    return b"{\n" + b",\n".join(parts) + b"\n}\n"


def decode(text: str) -> list[Earlier]:
    """Raises KeyError or DecodeError where an edit has broken it."""
    if (mark := _MARK.search(text)) and int(mark[1]) > VERSION:
        raise UsageError("A later version of Preflight wrote this baseline. Upgrade, or make the baseline again.")
    file = serial.decode(text, _File)
    rules = {name: frozenset(ids.split()) for name, ids in file.rule_sets.items()}
    marks: defaultdict[str, list[Mark]] = defaultdict(list)
    for each in file.findings:
        known = each.places, each.likeness, each.lowered, each.way, each.template
        marks[each.target].append(Mark(each.fingerprint, each.rule, each.page, *known))
    scopes: defaultdict[str, dict[str, Collection[str] | None]] = defaultdict(dict)
    for page in file.pages:
        scopes[page.target][page.page] = None if page.unchecked is None else rules[page.unchecked]
    targets = []
    for row in file.targets:
        sets: dict[str, Any] = {name: frozenset(getattr(row, name)) for name in _SETS}
        sets["sign_in_pages"] = None if row.sign_in_pages is None else frozenset(row.sign_in_pages)
        extent = Extent(
            rules[row.checked], scopes[row.target], row.met_every_scope, known_types=file.known_types, **sets
        )
        kind = Kind.of(row.site, row.type, row.viewport, row.profiles) if row.type else None
        names = row.target, row.typed, row.is_file, row.url_path, row.sha256
        targets.append(Earlier("", *names, row.profiles, kind, row.failure, extent, marks[row.target]))
    return targets


def _line(record: object) -> bytes:
    return msgspec.json.format(serial.encode(record), indent=0)


def _add(file: _File, report: Report) -> None:
    def named(rule_ids: Iterable[str]) -> str:
        text = " ".join(sorted(rule_ids))
        file.rule_sets[name := hashlib.sha256(text.encode()).hexdigest()[:8]] = text
        return name

    earlier = Earlier.of(report)
    key, kind, extent = earlier.key, earlier.kind, earlier.extent
    file.known_types = extent.known_types if report.coverage else file.known_types
    sets: dict[str, Any] = {name: sorted(getattr(extent, name)) for name in _SETS}
    sets |= {"type": kind.asset_type, "site": kind.site, "viewport": kind.viewport} if kind else {}
    file.targets.append(
        _Target(
            target=key,
            typed=earlier.typed if earlier.is_file else None,
            is_file=earlier.is_file,
            url_path=earlier.url_path,
            # It finds the findings of a renamed file. Elsewhere it would only make the diff longer.
            sha256=earlier.sha256 if earlier.is_file and earlier.marks else None,
            failure=earlier.failure_code,
            profiles=earlier.profiles,
            checked=named(extent.rules),
            met_every_scope=extent.met_every_scope,
            sign_in_pages=None if extent.sign_in_pages is None else sorted(extent.sign_in_pages),
            **sets,
        )
    )
    file.pages += [_Page(key, page, None if ids is None else named(ids)) for page, ids in extent.scopes.items()]
    for finding, mark in zip(report.findings, earlier.marks, strict=True):
        place = where_inside(finding).removeprefix(finding.location.get("file") or "").removeprefix(", ")
        file.findings.append(
            _Finding(
                target=key,
                page=mark.scope,
                rule=mark.rule_id,
                outcome=finding.outcome,
                where=", ".join(filter(None, (place, path_to(finding.location))))[:_SHOWN],
                fingerprint=mark.fingerprint,
                places=mark.occurrences,
                likeness=lasting(mark.likeness),
                lowered=mark.lowered,
                way=mark.way,
                template=mark.template,
            )
        )
