"""The scan request that a monitor keeps."""

from typing import Any

from preflight.monitors.tables import Monitor
from preflight.platform import serial
from preflight.platform.runtime import Db
from preflight.scans.inputs import CreateScan

SECRET_MEMBERS = ("headers", "cookies", "login", "journeys", "storage_state")


def keep_request(db: Db, monitor: Monitor, request: CreateScan) -> None:
    plain = request.model_dump(mode="json", include=set(CreateScan.model_fields), exclude_none=True)
    plain["options"].pop("compare_to_baseline", None)
    secrets = {name: value for name in SECRET_MEMBERS if (value := plain["asset"].pop(name, None))}
    monitor.request, monitor.secrets = plain, db.vault.seal(serial.encode(secrets)) if secrets else None


def request_of(db: Db, monitor: Monitor) -> CreateScan:
    secrets = serial.decode(db.vault.unseal(monitor.secrets), dict[str, Any]) if monitor.secrets else {}
    return CreateScan.model_validate(monitor.request | {"asset": monitor.request["asset"] | secrets})
