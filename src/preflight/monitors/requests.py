"""The scan request that a monitor keeps."""

from typing import Any

from preflight.connections.reading import is_private
from preflight.connections.sources import address_of
from preflight.connections.tables import Connection
from preflight.monitors.inputs import CreateMonitor
from preflight.monitors.tables import Monitor
from preflight.platform import serial
from preflight.platform.errors import invalid
from preflight.platform.runtime import Db
from preflight.platform.urls import origin_of
from preflight.scans.inputs import CreateScan, SignIn, SiteAsset
from preflight.scans.tables import Target

SECRET_MEMBERS = ("headers", "cookies", "login", "journeys", "storage_state")


def keep_request(db: Db, monitor: Monitor, request: CreateScan) -> None:
    plain = request.model_dump(mode="json", include=set(CreateScan.model_fields), exclude_none=True)
    plain["options"].pop("compare_to_baseline", None)
    secrets = {name: value for name in SECRET_MEMBERS if (value := plain["asset"].pop(name, None))}
    monitor.request, monitor.secrets = plain, db.vault.seal(serial.encode(secrets)) if secrets else None


def connected_asset(connection: Connection, request: CreateMonitor) -> tuple[SiteAsset, bool]:
    """With whether it is crawled. A connection's documents are checked unless the request says otherwise."""
    home, asset = address_of(connection), request.asset
    if connection.environment == "production" and request.environment != "production":
        # Test keys may see the items of other environments, and publish them.
        raise invalid("This connection belongs to production. Watch it there.", field="environment")
    if asset is None:
        return SiteAsset(type="site", url=home, include_documents=True), connection.type != "folder"
    if not isinstance(asset, SiteAsset):
        raise invalid("A connection goes with a whole site, not with one page.", field="asset")
    change: dict[str, object] = {} if "include_documents" in asset.model_fields_set else {"include_documents": True}
    if origin_of(home) not in (origin_of(asset.url), *asset.document_origins) and not is_private(home):
        change["document_origins"] = [*asset.document_origins[:19], origin_of(home)]
    return asset.model_copy(update=change), True


def request_of(db: Db, monitor: Monitor) -> CreateScan:
    secrets = serial.decode(db.vault.unseal(monitor.secrets), dict[str, Any]) if monitor.secrets else {}
    return CreateScan.model_validate(monitor.request | {"asset": monitor.request["asset"] | secrets})


def stored_sign_in(db: Db, site: Target) -> SignIn | None:
    """That of the monitor whose run had this target, unless the monitor has been turned to another site since."""
    monitor = db.get(Monitor, site.monitor_id) if site.monitor_id else None
    if monitor and monitor.secrets and origin_of(monitor.request["asset"]["url"]) == origin_of(site.url):
        asset = request_of(db, monitor).asset
        return asset if isinstance(asset, SignIn) else None
    return None
