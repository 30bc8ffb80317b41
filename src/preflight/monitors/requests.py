"""The scan request that a monitor keeps."""

from typing import Any

from preflight.monitors.tables import Monitor
from preflight.platform import serial
from preflight.platform.runtime import Db
from preflight.platform.urls import origin_of
from preflight.scans.inputs import CreateScan, SignIn
from preflight.scans.tables import Target

SECRET_MEMBERS = ("headers", "cookies", "login", "journeys", "storage_state")


def keep_request(db: Db, monitor: Monitor, request: CreateScan) -> None:
    plain = request.model_dump(mode="json", include=set(CreateScan.model_fields), exclude_none=True)
    plain["options"].pop("compare_to_baseline", None)
    secrets = {name: value for name in SECRET_MEMBERS if (value := plain["asset"].pop(name, None))}
    monitor.request, monitor.secrets = plain, db.vault.seal(serial.encode(secrets)) if secrets else None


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
