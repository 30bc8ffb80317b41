"""Sets a scanned page beside the post that WordPress has for it."""

from collections.abc import Sequence
from contextlib import suppress

from preflight.assessment.records import Finding, Place
from preflight.connections.contract import ConnectionFailure
from preflight.connections.sources import open_wordpress
from preflight.connections.wordpress.advice import advise
from preflight.connections.wordpress.posts import post_at
from preflight.engines.contract import Location, Origin
from preflight.platform.content import sha256_of
from preflight.platform.failures import ScanFailure
from preflight.repair.wordpress.post import REACHED, Asked
from preflight.scans.tables import Scan
from preflight.workbench import Workbench

_ORIGINS = "preflight.repair.wordpress.origins:origins_of"
_PLACES_TRACED = 20


def trace_to_post(bench: Workbench, scan: Scan, editor_url: str, findings: Sequence[Finding]) -> str | None:
    """Gives each finding its origin, and advice to match. Returns the post's digest, if it could be read."""
    digest = None
    # The page has been scanned all the same. A fix of it would name the cause.
    with suppress(ConnectionFailure, ScanFailure):
        site = open_wordpress(bench.runtime, scan.target.connection_id if scan.target else None)
        stored = post_at(site.rest, editor_url)
        digest = sha256_of(data := stored.post.data)
        traced = [(each, _places(each)) for each in findings if "snippet" in each.location]
        asked = Asked(stored.rendered, [place for _, places in traced for place in places])
        origins = iter(bench.engines.sandbox.call(_ORIGINS, data, asked, returns=list[Origin]) if traced else ())
        for finding, places in traced:
            own = [next(origins) for _ in places]
            finding.origin = next((each for each in own if each in REACHED), own[0])
    advise(findings)
    return digest


def _places(finding: Finding) -> list[Location]:
    places: list[Place] = [finding.location, *finding.other_places[:_PLACES_TRACED]]
    return [
        Location(it.get("selector"), it.get("frame"), it.get("snippet"), excerpt=it.get("excerpt")) for it in places
    ]
