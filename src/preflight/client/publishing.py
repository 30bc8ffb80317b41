"""The client's calls about connections and publications."""

import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote

import msgspec

from preflight.client.errors import WaitTimeout
from preflight.client.session import Session
from preflight.client.transport import Transport
from preflight.connections.records import ConnectionRecord, PublicationRecord, Started
from preflight.reports.item_model import ItemRecord
from preflight.reports.monitor_model import MonitorRecord
from preflight.standards.selectors import DEFAULT_PROFILE

Connection = ConnectionRecord | str
Publication = PublicationRecord | str
_LONGEST_PAUSE_SECONDS = 5


class Connections:
    """`Client.connections`."""

    def __init__(self, client: Session) -> None:
        self._client = client

    def create(self, name: str, type: str, **settings: str) -> ConnectionRecord:
        body = {"project_id": self._client.me.project_id, "name": name, "type": type, "settings": settings}
        return msgspec.convert(self._client.request("POST", "/v1/connections", body), ConnectionRecord)

    def all(self) -> Iterator[ConnectionRecord]:
        return (msgspec.convert(each, ConnectionRecord) for each in self._client.iterate("/v1/connections"))

    def get(self, connection: Connection) -> ConnectionRecord:
        return msgspec.convert(self._client.request("GET", f"/v1/connections/{_id(connection)}"), ConnectionRecord)

    def change(self, connection: Connection, name: str | None = None, **settings: str | None) -> ConnectionRecord:
        changed = self._client.request(
            "PATCH", f"/v1/connections/{_id(connection)}", {"name": name, "settings": settings}
        )
        return msgspec.convert(changed, ConnectionRecord)

    def delete(self, connection: Connection) -> None:
        self._client.request("DELETE", f"/v1/connections/{_id(connection)}")

    def watch(
        self,
        connection: Connection,
        name: str,
        schedule: str,
        profiles: Sequence[str] = (DEFAULT_PROFILE,),
        *,
        asset: Mapping[str, Any] | None = None,
        **fields: Any,
    ) -> MonitorRecord:
        """Makes a monitor of it, which also crawls the site that `asset` names."""
        body = self._client.scan_request({}, profiles) | {"asset": asset, "name": name, "schedule": schedule}
        body |= {"connection_id": _id(connection)} | fields
        return msgspec.convert(self._client.request("POST", "/v1/monitors", body), MonitorRecord)


class Publications:
    """`Client.publications`. Options are the members of the route. A change returns at once."""

    def __init__(self, client: Session, transport: Transport) -> None:
        self._client = client
        self._transport = transport

    def publish(self, item: ItemRecord | str, **options: bool) -> PublicationRecord:
        return self._record("POST", f"/v1/items/{_id(item)}/publish", options)

    def publish_all(self, items: Sequence[ItemRecord | str] | None = None, **options: bool | str) -> Started:
        """By default, all that are ready."""
        if items is not None and not items:
            return Started([], [])
        body = {"project_id": self._client.me.project_id, "ids": items and list(map(_id, items))} | options
        return msgspec.convert(self._client.request("POST", "/v1/publications", body), Started)

    def all(self, **filters: str) -> Iterator[PublicationRecord]:
        return (msgspec.convert(it, PublicationRecord) for it in self._client.iterate("/v1/publications", **filters))

    def get(self, publication: Publication) -> PublicationRecord:
        return self._record("GET", f"/v1/publications/{_id(publication)}")

    def check(self, publication: Publication) -> PublicationRecord:
        return self._record("POST", f"/v1/publications/{_id(publication)}/check")

    def undo(self, publication: Publication) -> PublicationRecord:
        return self._record("POST", f"/v1/publications/{_id(publication)}/undo")

    def evidence(self, publication: Publication) -> bytes:
        return self._transport.send("GET", f"/v1/publications/{_id(publication)}/evidence").content

    def wait(self, publication: Publication, *, timeout: float | None = None) -> PublicationRecord:
        """Until it is refused or undone, or is published and its public address has been asked."""
        give_up_at, pause = time.monotonic() + (float("inf") if timeout is None else timeout), 0.1
        while (now := self.get(publication)).is_busy:
            if (left := give_up_at - time.monotonic()) <= 0:
                raise WaitTimeout(f"{now.id} is still under way after {timeout:g} seconds.")
            time.sleep(min(pause := min(pause * 1.4, _LONGEST_PAUSE_SECONDS), left))
        return now

    def _record(self, method: str, path: str, body: object = None) -> PublicationRecord:
        return msgspec.convert(self._client.request(method, path, body), PublicationRecord)


def _id(record: ConnectionRecord | PublicationRecord | ItemRecord | str) -> str:
    return quote(record if isinstance(record, str) else record.id, safe="")
