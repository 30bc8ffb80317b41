"""The client's calls about monitors."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote

import msgspec

from preflight.client.session import Session
from preflight.client.transport import Transport
from preflight.reports.item_model import IssueRecord, ItemRecord
from preflight.reports.model import ScanRecord
from preflight.reports.monitor_model import MonitorRecord, Point, Progress
from preflight.standards.selectors import DEFAULT_PROFILE

Monitor = MonitorRecord | str


class Monitors:
    """`Client.monitors`. Keyword arguments are the members or filters of the route."""

    def __init__(self, client: Session, transport: Transport) -> None:
        self._client = client
        self._transport = transport

    def create(
        self,
        name: str,
        asset: Mapping[str, Any],
        schedule: str,
        profiles: Sequence[str] = (DEFAULT_PROFILE,),
        **fields: Any,
    ) -> MonitorRecord:
        body = self._client.scan_request(asset, profiles) | {"name": name, "schedule": schedule} | fields
        return msgspec.convert(self._client.request("POST", "/v1/monitors", body), MonitorRecord)

    def all(self) -> Iterator[MonitorRecord]:
        return (msgspec.convert(each, MonitorRecord) for each in self._client.iterate("/v1/monitors"))

    def get(self, monitor: Monitor) -> MonitorRecord:
        return msgspec.convert(self._client.request("GET", _path(monitor)), MonitorRecord)

    def change(self, monitor: Monitor, **members: Any) -> MonitorRecord:
        return msgspec.convert(self._client.request("PATCH", _path(monitor), _plain(members)), MonitorRecord)

    def delete(self, monitor: Monitor) -> None:
        self._client.request("DELETE", _path(monitor))

    def run(self, monitor: Monitor) -> ScanRecord:
        """Returns at once. `Client.wait` follows the scan."""
        return msgspec.convert(self._client.request("POST", f"{_path(monitor)}/runs"), ScanRecord)

    def items(self, monitor: Monitor, **filters: str) -> Iterator[ItemRecord]:
        rows = self._client.iterate(f"{_path(monitor)}/items", **filters)
        return (msgspec.convert(each, ItemRecord) for each in rows)

    def change_items(self, monitor: Monitor, items: Sequence[ItemRecord | str], **members: Any) -> list[ItemRecord]:
        body = {"ids": [each if isinstance(each, str) else each.id for each in items], "change": _plain(members)}
        return msgspec.convert(self._client.request("PATCH", f"{_path(monitor)}/items", body)["data"], list[ItemRecord])

    def issues(self, monitor: Monitor, **filters: str) -> Iterator[IssueRecord]:
        rows = self._client.iterate(f"{_path(monitor)}/issues", **filters)
        return (msgspec.convert(each, IssueRecord) for each in rows)

    def history(self, monitor: Monitor) -> Iterator[Point]:
        return (msgspec.convert(each, Point) for each in self._client.iterate(f"{_path(monitor)}/history"))

    def progress(self, monitor: Monitor, section: str | None = None) -> Progress:
        return msgspec.convert(self._client.request("GET", f"{_path(monitor)}/progress", section=section), Progress)

    def export(self, monitor: Monitor, name: str = "all.xlsx", section: str = "") -> bytes:
        path = f"{_path(monitor)}/exports/{quote(name, safe='')}"
        return self._transport.send("GET", path, params={"section": section}).content


def _plain(members: Mapping[str, Any]) -> Any:
    """Dates become their ISO form."""
    return msgspec.to_builtins(members)


def _path(monitor: Monitor) -> str:
    return f"/v1/monitors/{quote(monitor if isinstance(monitor, str) else monitor.id, safe='')}"
