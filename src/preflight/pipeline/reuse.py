"""Gives an earlier examination again, while the content, the rules and the engines are the same."""

import hashlib
import threading
import zlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Protocol

from preflight import __version__, engines
from preflight.assessment.plan import Plan
from preflight.engines.contract import Resource
from preflight.engines.intake.contract import Intake
from preflight.pipeline.examined import Examined
from preflight.platform import clock, serial
from preflight.standards.kinds import DOCUMENT_TYPES
from preflight.standards.rules import AssetType

LIFETIME = timedelta(days=30)
_LIBRARIES = ("pikepdf", "pypdfium2", "fonttools", "lxml", "pillow")


class Shelf(Protocol):
    """Where examinations are kept."""

    def get(self, key: str) -> bytes | None: ...

    def put(self, key: str, data: bytes) -> None: ...


@dataclass(frozen=True, slots=True)
class Kept:
    at: datetime
    # None in the entry of a document's URL, whose examination is kept under its digest.
    examined: Examined | None
    resources: Sequence[Resource] = ()
    intake: Intake | None = None


class Reuse:
    """For one run. Safe to share between threads."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._lock = threading.Lock()
        # What each URL holds in this run, as far as it has been asked.
        self._now: dict[str, Resource | None] = {}
        self._asking: dict[str, threading.Lock] = {}

    def recall(self, key: str) -> Kept | None:
        try:
            kept = serial.decode(zlib.decompress(data), Kept) if (data := self._shelf.get(key)) else None
        except (zlib.error, serial.DecodeError):
            return None
        if kept is None or not kept.at <= clock.now() < kept.at + LIFETIME:
            return None
        return replace(kept, examined=kept.examined and replace(kept.examined, reused_from=kept.at))

    def keep(
        self, key: str, examined: Examined | None, resources: Sequence[Resource] = (), intake: Intake | None = None
    ) -> None:
        """What was not all seen deserves another look."""
        for result in examined.results.values() if examined else ():
            broke = any(each.status == "error" for each in result.checks.values())
            if broke or any(each.incomplete for each in result.limitations):
                return
        self._shelf.put(key, zlib.compress(serial.encode(Kept(clock.now(), examined, resources, intake)), 3))

    def are_unchanged(self, resources: Sequence[Resource], ask: Callable[[Resource], Resource | None]) -> bool:
        """`ask` gives a resource as it is now, or None if that cannot be told. Each URL is asked for once."""
        for each in resources:
            with self._lock:
                asking = self._asking.setdefault(each.url, threading.Lock())
            with asking:
                if each.url not in self._now:
                    self._now[each.url] = ask(each)
            if (now := self._now[each.url]) is None or replace(now, etag=each.etag) != each:
                return False
        return bool(resources)

    def unless_unchanged(
        self, key: str, is_current: Callable[[Sequence[Resource]], bool], examine: Callable[[], Examined]
    ) -> Examined:
        """A page's earlier examination, or a new one, which is kept if it noted all that the page loaded."""
        if (kept := self.recall(key)) and kept.examined and is_current(kept.resources):
            return kept.examined
        examined = examine()
        result = examined.results[""]
        if result.fetched and (resources := result.fetched.resources) and not result.ways:
            result.fetched = replace(result.fetched, resources=None)
            self.keep(key, examined, resources)
        return examined


@dataclass(frozen=True, slots=True)
class KeptDocuments:
    """The documents that were examined under one plan. With no `reuse`, there are none."""

    reuse: Reuse | None
    plan: Plan
    page_pictures: bool

    def with_digest(self, digest: str) -> Kept | None:
        return self.reuse.recall(self._key(digest)) if self.reuse else None

    def last_at(self, url: str, kinds: Collection[AssetType]) -> tuple[Resource | None, Examined | None]:
        """What the URL gave before, if its examination can be reused."""
        at_url = self.reuse.recall(self._key(url)) if self.reuse else None
        kept = self.with_digest(at_url.resources[0].digest) if at_url else None
        if at_url and kept and kept.examined and kept.examined.asset_type in kinds:
            return at_url.resources[0], kept.examined
        return None, None

    def keep(self, digest: str, examined: Examined, intake: Intake) -> None:
        if self.reuse:
            self.reuse.keep(self._key(digest), examined, intake=intake)

    def note_download(self, resource: Resource) -> None:
        if self.reuse:
            self.reuse.keep(self._key(resource.url), None, [resource])

    def _key(self, name: str) -> str:
        return key_of(self.plan, DOCUMENT_TYPES, name, self.page_pictures)


def key_of(plan: Plan, asset_types: Sequence[AssetType], *more: object) -> str:
    """Severities, suppressions and the gate are no part of it, since they are judged afresh."""
    requests = [plan.request(each) for each in asset_types]
    asked = [(sorted(each.rule_ids), sorted(each.parameters.items()), each.depth) for each in requests]
    return hashlib.sha256(serial.encode([_engines_digest(), asked, more])).hexdigest()


@cache
def _engines_digest() -> str:
    """Of the code itself, so that a build between two releases counts as another engine too."""
    from importlib.metadata import version

    digest = hashlib.sha256(" ".join([__version__, *map(version, _LIBRARIES)]).encode())
    for file in sorted(Path(engines.__file__).parent.rglob("*")):
        if file.is_file() and file.suffix != ".pyc":
            digest.update(file.read_bytes())
    return digest.hexdigest()
