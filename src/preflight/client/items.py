"""The client's calls about items, their issues, and answers."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote

import msgspec

from preflight.client.fixes import SignIn, how_to_fix
from preflight.client.session import Session
from preflight.client.transport import Transport
from preflight.fixes.records import AnswerRecord, FixRecord
from preflight.reports.item_model import Changed, IssueGroupRecord, IssueRecord, ItemRecord, VersionRecord

Item = ItemRecord | str


class Items:
    """`Client.items`. Keyword arguments are the members or filters of the route."""

    def __init__(self, client: Session, transport: Transport) -> None:
        self._client = client
        self._transport = transport

    def all(self, **filters: str) -> Iterator[ItemRecord]:
        return (msgspec.convert(each, ItemRecord) for each in self._client.iterate("/v1/items", **filters))

    def get(self, item: Item) -> ItemRecord:
        return msgspec.convert(self._client.request("GET", _path(item)), ItemRecord)

    def change(self, items: Sequence[Item], **members: Any) -> Changed:
        body = {"ids": list(map(_id, items)), "change": msgspec.to_builtins(members)}
        return msgspec.convert(self._client.request("PATCH", "/v1/items", body), Changed)

    def delete(self, item: Item) -> None:
        self._client.request("DELETE", _path(item))

    def versions(self, item: Item) -> Iterator[VersionRecord]:
        return (msgspec.convert(each, VersionRecord) for each in self._client.iterate(f"{_path(item)}/versions"))

    def check(self, item: Item) -> ItemRecord:
        """One page of a monitor. Returns at once, and its `checking` is true until the check has ended."""
        return msgspec.convert(self._client.request("POST", f"{_path(item)}/check"), ItemRecord)

    def fix(self, item: Item, profiles: Sequence[str] = (), *, sign_in: SignIn = None, **options: bool) -> FixRecord:
        """Its fix, started if it has none. Returns at once."""
        body = how_to_fix(profiles, options, sign_in)
        return msgspec.convert(self._client.request("POST", f"{_path(item)}/fixes", body), FixRecord)

    def issues(self, item: Item | None = None, **filters: str) -> Iterator[IssueRecord]:
        """Of one item, or of all."""
        rows = self._client.iterate(f"{_path(item) if item else '/v1'}/issues", **filters)
        return (msgspec.convert(each, IssueRecord) for each in rows)

    def groups(self, **filters: str) -> Iterator[IssueGroupRecord]:
        """Of the findings that wait for a decision."""
        return (msgspec.convert(each, IssueGroupRecord) for each in self._client.iterate("/v1/issue-groups", **filters))

    def decide(self, which: Sequence[IssueRecord | str] | Mapping[str, str], decision: str, **members: Any) -> Changed:
        """`which` is some issues, or a group such as `{"rule_id": "web.contrast"}`."""
        named = {"group": dict(which)} if isinstance(which, Mapping) else {"ids": list(map(_id, which))}
        body = named | {"decision": decision} | msgspec.to_builtins(members)
        return msgspec.convert(self._client.request("POST", "/v1/issues/decisions", body), Changed)

    def undo(self, change: Changed) -> Changed:
        if change.change_id is None:
            return change
        return msgspec.convert(self._client.request("POST", f"/v1/changes/{change.change_id}/undo"), Changed)

    def export(self, kind: str = "xlsx", **filters: str) -> bytes:
        return self._transport.send("GET", f"/v1/items.{quote(kind, safe='')}", params=filters).content

    def answers(self, **filters: str) -> Iterator[AnswerRecord]:
        return (msgspec.convert(each, AnswerRecord) for each in self._client.iterate("/v1/answers", **filters))

    def change_answer(self, answer: AnswerRecord | str, text: str) -> AnswerRecord:
        """In every item that uses it. Given a record, it is refused if someone has changed it since that was read."""
        seen = {} if isinstance(answer, str) else {"seen_at": answer.answered_at.isoformat()}
        path = f"/v1/answers/{quote(_id(answer), safe='')}"
        return msgspec.convert(self._client.request("PATCH", path, {"answer": text} | seen), AnswerRecord)


def _id(record: ItemRecord | IssueRecord | AnswerRecord | str) -> str:
    return record if isinstance(record, str) else record.id


def _path(item: Item) -> str:
    return f"/v1/items/{quote(_id(item), safe='')}"
