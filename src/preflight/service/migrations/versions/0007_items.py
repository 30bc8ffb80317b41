"""One inventory: items, versions, issues and answers, in place of a monitor's own and of a fix's uploads.

`service.filling` then adds what only scans hold, and works out the columns that follow from others.
"""

import hashlib
import json
from typing import Any

import sqlalchemy as sa
from alembic import op

from preflight.platform import clock
from preflight.platform.ids import new_id
from preflight.platform.urls import key_of, path_of

revision = "0007"
down_revision = "0006"

TEXT = sa.String().with_variant(sa.String(collation="C"), "postgresql")
# `Item.derive` sets these.
_UNDERIVED = {"stage": None, "in_review": 0, "sort_name": "", "rank": 0, "age": 0, "due_order": 0}
_NEW_ITEM = {"is_form": False, "deleting": False, "criteria_not_run": 0, **_UNDERIVED}
_NEW_VERSION = {"kind": "original", "is_paid": False, "is_stored": False, "lives_by_source": False}


def upgrade() -> None:
    _create_tables()
    op.add_column("organizations", sa.Column("keeps_files", sa.Boolean(), nullable=False, server_default=sa.true()))
    op.add_column("scans", sa.Column("fix_id", TEXT))
    op.add_column("fixes", sa.Column("item_id", TEXT, nullable=False, server_default=""))
    op.add_column("fixes", sa.Column("version_id", TEXT, nullable=False, server_default=""))
    op.add_column("fixes", sa.Column("site", sa.Text()))
    op.add_column("fixes", sa.Column("copy_id", TEXT))
    op.add_column("fix_questions", sa.Column("state", sa.String(), nullable=False, server_default="open"))
    op.add_column("fix_questions", sa.Column("answer_id", TEXT))
    op.add_column("fix_questions", sa.Column("problem", TEXT))
    for table, columns in (
        ("scans", ["fix_id"]),
        ("fixes", ["item_id"]),
        ("fixes", ["version_id"]),
        ("fix_questions", ["answer_id"]),
        ("fix_questions", ["state", "fix_id", "position"]),
    ):
        op.create_index(f"ix_{table}_{'_'.join(columns)}", table, columns)

    data = _Data(op.get_bind())
    for monitor in data.rows("monitors"):
        _move_items(data, monitor)
    _move_issues()
    for fix in data.rows("fixes"):
        _move_fix(data, fix)
    _move_answers(data)

    op.drop_table("monitor_issues")
    op.drop_table("monitor_items")
    op.execute("UPDATE fixes SET upload_id = NULL WHERE page_id IS NOT NULL")
    for column in ("result_upload_id", "linked_from", "scan_ids"):
        op.drop_column("fixes", column)
    for column in ("answer", "answered_by", "answered_at"):
        op.drop_column("fix_questions", column)


class _Data:
    """The tables as they are in the database now."""

    def __init__(self, connection: sa.Connection) -> None:
        self.run, self.now, tables = connection.execute, clock.now().replace(tzinfo=None), sa.MetaData()
        names = ("monitors", "monitor_items", "items", "versions", "scans", "site_pages", "fixes", "fix_questions")
        tables.reflect(connection, only=[*names, "answers", "uploads", "organizations"])
        self.tables = tables.tables

    def rows(self, name: str, **equal: Any) -> list[Any]:
        """Oldest first."""
        table = self.tables[name]
        return list(self.run(sa.select(table).filter_by(**equal).order_by(*table.primary_key)))

    def row(self, name: str, key: str | None) -> Any:
        return next(iter(self.rows(name, id=key)), None) if key else None

    def add(self, name: str, values: dict[str, Any]) -> str:
        self.run(self.tables[name].insert(), values)
        return str(values["id"])

    def set(self, name: str, key: str, **values: Any) -> None:
        self.run(self.tables[name].update().filter_by(id=key).values(values))


def _name_key(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()


def _add_version(data: _Data, item_id: str, project_id: str, sha256: str, at: Any) -> str:
    key = new_id("ver")
    version = {"id": key, "folder_name": key, "item_id": item_id, "project_id": project_id, "created_at": at}
    return data.add("versions", version | _NEW_VERSION | {"sha256": sha256})


def _move_items(data: _Data, monitor: Any) -> None:
    last, owners = (
        data.row("scans", monitor.last_scan_id),
        {it["name"]: it["owner"] for it in json.loads(monitor.sections)},
    )
    not_run = (json.loads(last.record).get("coverage") or {}).get("not_run", 0) if last else 0
    scans, pages = data.tables["scans"], data.tables["site_pages"]
    kept = set(data.run(sa.select(scans.c.id).filter_by(project_id=monitor.project_id)).scalars())
    for old in data.rows("monitor_items", monitor_id=monitor.id):
        item = {name: value for name, value in old._mapping.items() if name != "sort_url"} | _NEW_ITEM
        item |= {"project_id": monitor.project_id, "environment": monitor.environment, "placed": True}
        item |= {"name": old.url, "name_key": _name_key(old.url), "section_owner": owners.get(old.section)}
        item |= {"asset_id": last.asset_id if last else None, "criteria_not_run": 0 if old.is_document else not_run}
        renamed = data.run(sa.select(pages.c.known_as).filter_by(id=old.page_id)).scalar() if old.page_id else None
        item["known_as"] = (renamed or old.scope) if old.page_id else ""
        data.add("items", item if old.scan_id in kept else item | {"scan_id": None, "page_id": None})
        if digest := (old.content_digest or "").partition("/")[0]:
            at = old.changed_at or old.first_seen_at
            data.set("items", old.id, version_id=_add_version(data, old.id, monitor.project_id, digest, at))


def _move_issues() -> None:
    is_failure = "(NOT suppressed AND (outcome = 'failed' OR coalesce(review, '') = 'confirm'))"
    same = (
        "id, item_id, monitor_id, section, state, fingerprint, likeness, way, rule_id, title, severity, outcome, rank, "
        "message, place, suppressed, review, first_seen_at, closed_at, returned_at, times_returned"
    )
    # Until its monitor's next run tells its component, each issue is a group of its own.
    op.execute(
        f"""
        INSERT INTO issues
            ({same}, project_id, environment, component, failing, counted, waiting, counted_in, counted_as)
        SELECT {same},
            (SELECT project_id FROM monitors WHERE id = monitor_id),
            (SELECT environment FROM monitors WHERE id = monitor_id),
            fingerprint, state = 'open' AND {is_failure}, state = 'open' AND {is_failure},
            CASE WHEN state = 'open' AND NOT suppressed AND outcome <> 'failed' AND review IS NULL
                THEN rule_id || ' ' || fingerprint END,
            changed_in,
            CASE WHEN NOT {is_failure} THEN NULL WHEN state <> 'open' THEN state
                WHEN times_returned > 0 THEN 'returned' ELSE 'new' END
        FROM monitor_issues
        """
    )
    op.execute(
        """
        INSERT INTO item_scans (item_id, scan_id, page_id, version_id, monitor_id)
        SELECT item.id, run.scan_id, page.id,
            CASE WHEN page.content_digest = item.content_digest OR run.scan_id = item.scan_id THEN item.version_id END,
            run.monitor_id
        FROM monitor_runs AS run
        JOIN scans ON scans.id = run.scan_id
        JOIN items AS item ON item.monitor_id = run.monitor_id
        LEFT JOIN site_pages AS page ON page.scan_id = run.scan_id AND page.scope_key = item.scope_key
        WHERE page.id IS NOT NULL OR (item.known_as = '' AND item.present)
        """
    )


def _item_of(data: _Data, fix: Any) -> Any:
    scan, page = data.row("scans", fix.source_scan_id), data.row("site_pages", fix.page_id)
    name, scope = fix.name, (fix.name if page and page.external else path_of(fix.name)) if fix.page_id else ""
    if not fix.page_id:
        # The name that it was last scanned under.
        scan = next(reversed(data.rows("scans", upload_id=fix.upload_id, environment=fix.environment)), None)
        name = json.loads(scan.record)["asset_key"] if scan else name
    ours = {"project_id": fix.project_id, "environment": fix.environment}
    monitor_id = json.loads(scan.target).get("monitor_id") if scan and scan.target else None
    found = data.rows("items", name_key=_name_key(name), **ours)
    if monitor_id:
        # It may have been renamed since.
        found += data.rows("items", sha256=fix.source_sha256, monitor_id=monitor_id, known_as=scope)
    if found:
        return min(found, key=lambda each: (each.monitor_id != monitor_id, each.id))
    item = {"id": new_id("itm"), "name": name, "name_key": _name_key(name), "url": name if fix.page_id else None}
    item |= {"scope": scope, "scope_key": key_of(scope), "asset_id": scan.asset_id if scan else None}
    item |= {"asset_type": fix.asset_type, "is_document": True, "present": True, "placed": False}
    item |= {"linked_from": fix.linked_from, "first_seen_at": fix.created_at}
    return data.row("items", data.add("items", item | ours | _NEW_ITEM))


def _version_of(data: _Data, item: Any, sha256: str, at: Any) -> Any:
    found = data.rows("versions", item_id=item.id, sha256=sha256)
    return found[0] if found else data.row("versions", _add_version(data, item.id, item.project_id, sha256, at))


def _describe(data: _Data, version: Any, upload: Any) -> None:
    pages = json.loads(upload.intake).get("page_count") if upload.intake else None
    data.set("versions", version.id, file_name=upload.file_name, size_bytes=upload.size_bytes, page_count=pages)


def _take_over(data: _Data, version: Any, upload: Any, **lifetime: Any) -> None:
    """Of an upload that Preflight made for itself. Its bytes stay where they are. One that is not needed expires."""
    is_scanned = any(each.ended_at is None for each in data.rows("scans", upload_id=upload.id))
    if upload.status == "ready" and upload.expires_at > data.now and not (version.is_stored or is_scanned):
        data.set("versions", version.id, is_stored=True, folder_name=upload.id, **lifetime)
        data.run(data.tables["uploads"].delete().filter_by(id=upload.id))
    else:
        data.set("uploads", upload.id, expires_at=min(upload.expires_at, data.now))


def _move_fix(data: _Data, fix: Any) -> None:
    item, result = _item_of(data, fix), json.loads(fix.result)
    source, upload = _version_of(data, item, fix.source_sha256, fix.created_at), data.row("uploads", fix.upload_id)
    if item.monitor_id is None:
        data.set("items", item.id, version_id=source.id, sha256=source.sha256, changed_at=fix.created_at)
    if result.get("after") and fix.owed is None:
        data.set("versions", source.id, is_paid=True)
    if upload:
        _describe(data, source, upload)
    if upload and fix.page_id:
        may_keep = "30d" in json.loads(data.row("organizations", fix.organization_id).allowed_retentions)
        _take_over(data, source, upload, expires_at=None if may_keep else upload.expires_at)
    elif upload and upload.status in ("ready", "deleting"):
        held = data.row("uploads", source.upload_id)
        if held is None or held.status != "ready" or (upload.status == "ready" and held.expires_at < upload.expires_at):
            data.set("versions", source.id, upload_id=upload.id)
    copy = None
    if (written := data.row("uploads", fix.result_upload_id)) and result["changed"]:
        copy = _version_of(data, item, written.sha256, written.created_at)
        data.set("versions", copy.id, kind="fixed", made_from=source.id, made_by=fix.id)
        _describe(data, copy, written)
        _take_over(data, copy, written, lives_by_source=True)
    elif written:
        copy = source
        data.set("uploads", written.id, expires_at=min(written.expires_at, data.now))
    scan = data.row("scans", fix.source_scan_id)
    site = (scan.target if scan else json.dumps({"url": fix.name})) if fix.page_id else None
    data.set("fixes", fix.id, item_id=item.id, version_id=source.id, copy_id=copy.id if copy else None, site=site)
    for scan_id in json.loads(fix.scan_ids):
        data.set("scans", scan_id, fix_id=fix.id)


def _move_answers(data: _Data) -> None:
    """Each fix had a copy of a picture's answer. Copies that differ stay apart."""
    questions, fixes = data.tables["fix_questions"], data.tables["fixes"]
    asked = (questions.c[name] for name in ("fix_id", "id", "kind", "answer", "answered_by", "answered_at"))
    query = sa.select(*asked, fixes.c.project_id, fixes.c.environment, fixes.c.version_id, fixes.c.status).join(fixes)
    known: dict[tuple[str | None, ...], str] = {}
    for row in data.run(query.where(questions.c.answer.is_not(None)).order_by(questions.c.answered_at)).all():
        answer = {"project_id": row.project_id, "environment": row.environment, "question_id": row.id}
        answer |= {"version_id": None if row.kind == "alt_text" else row.version_id, "text": row.answer}
        if (key := tuple(answer.values())) not in known:
            given = {"text": row.answer, "by": row.answered_by, "at": f"{row.answered_at.isoformat()}Z"}
            answer |= {"id": new_id("ans"), "kind": row.kind, "answered_by": row.answered_by}
            answer |= {
                "answered_at": row.answered_at,
                "last_used": json.dumps(given) if row.status == "fixed" else None,
            }
            known[key] = data.add("answers", answer)
        ours = questions.update().filter_by(fix_id=row.fix_id, id=row.id)
        data.run(ours.values(state="answered", answer_id=known[key]))


def _create_tables() -> None:
    op.create_table(
        "items",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("environment", sa.String(), nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("name_key", TEXT, nullable=False),
        sa.Column("url", TEXT),
        sa.Column("scope", TEXT, nullable=False),
        sa.Column("scope_key", TEXT, nullable=False),
        sa.Column("known_as", TEXT),
        sa.Column("asset_id", TEXT),
        sa.Column("monitor_id", TEXT),
        sa.Column("asset_type", sa.String(), nullable=False),
        sa.Column("is_document", sa.Boolean(), nullable=False),
        sa.Column("is_form", sa.Boolean(), nullable=False),
        sa.Column("present", sa.Boolean(), nullable=False),
        sa.Column("deleting", sa.Boolean(), nullable=False),
        sa.Column("linked_from", sa.Text(), nullable=False),
        sa.Column("first_seen_at", sa.DateTime(), nullable=False),
        sa.Column("version_id", TEXT),
        sa.Column("sha256", TEXT),
        sa.Column("content_digest", TEXT),
        sa.Column("changed_at", sa.DateTime()),
        sa.Column("fix_id", TEXT),
        sa.Column("fix", sa.Text()),
        sa.Column("result", sa.String()),
        sa.Column("risk_score", sa.BigInteger()),
        sa.Column("summary", sa.Text()),
        sa.Column("criteria_not_run", sa.BigInteger(), nullable=False),
        sa.Column("failure", sa.Text()),
        sa.Column("checked_at", sa.DateTime()),
        sa.Column("met_in", TEXT),
        sa.Column("scan_id", TEXT),
        sa.Column("page_id", TEXT),
        sa.Column("section", TEXT),
        sa.Column("section_owner", TEXT),
        sa.Column("placed", sa.Boolean(), nullable=False),
        sa.Column("owner", TEXT),
        sa.Column("decision", sa.String()),
        sa.Column("due", sa.Date()),
        sa.Column("note", TEXT),
        sa.Column("published", sa.Date()),
        sa.Column("in_use", sa.Boolean()),
        sa.Column("stage", sa.String()),
        sa.Column("responsible", TEXT),
        sa.Column("in_review", sa.BigInteger(), nullable=False),
        sa.Column("sort_name", TEXT, nullable=False),
        sa.Column("rank", sa.BigInteger(), nullable=False),
        sa.Column("age", sa.BigInteger(), nullable=False),
        sa.Column("due_order", sa.BigInteger(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name=op.f("fk_items_project_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_items")),
    )
    op.create_index(op.f("ix_items_asset_id_scope_key"), "items", ["asset_id", "scope_key"])
    op.create_index(
        "ix_items_by_age",
        "items",
        [
            "project_id",
            "age",
            "id",
            "stage",
            "asset_type",
            "is_document",
            "monitor_id",
            "section",
            "responsible",
            "decision",
        ],
    )
    op.create_index(
        "ix_items_by_due",
        "items",
        [
            "project_id",
            "due_order",
            "id",
            "stage",
            "asset_type",
            "is_document",
            "monitor_id",
            "section",
            "responsible",
            "decision",
        ],
    )
    op.create_index(
        "ix_items_by_failures",
        "items",
        [
            "project_id",
            "rank",
            "id",
            "stage",
            "asset_type",
            "is_document",
            "monitor_id",
            "section",
            "responsible",
            "decision",
        ],
    )
    op.create_index(
        "ix_items_by_name",
        "items",
        [
            "project_id",
            "sort_name",
            "id",
            "stage",
            "asset_type",
            "is_document",
            "monitor_id",
            "section",
            "responsible",
            "decision",
        ],
    )
    op.create_index(
        "ix_items_counted",
        "items",
        [
            "project_id",
            "stage",
            "is_document",
            "environment",
            "monitor_id",
            "section",
            "rank",
            "in_review",
            "criteria_not_run",
        ],
    )
    op.create_index(
        "ix_items_by_stage",
        "items",
        [
            "project_id",
            "stage",
            "rank",
            "id",
            "asset_type",
            "is_document",
            "monitor_id",
            "section",
            "responsible",
            "decision",
        ],
    )
    op.create_index(op.f("ix_items_fix_id"), "items", ["fix_id"])
    op.create_index(op.f("ix_items_name_key_project_id"), "items", ["name_key", "project_id"])
    op.create_index(op.f("ix_items_project_id"), "items", ["project_id"])
    op.create_index(op.f("ix_items_scan_id"), "items", ["scan_id"])
    op.create_index(op.f("ix_items_scope_key_monitor_id"), "items", ["scope_key", "monitor_id"])
    op.create_index(op.f("ix_items_sha256_project_id"), "items", ["sha256", "project_id"])
    op.create_table(
        "versions",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("sha256", TEXT, nullable=False),
        sa.Column("size_bytes", sa.BigInteger()),
        sa.Column("file_name", TEXT),
        sa.Column("page_count", sa.BigInteger()),
        sa.Column("made_from", TEXT),
        sa.Column("made_by", TEXT),
        sa.Column("fix", sa.Text()),
        sa.Column("is_paid", sa.Boolean(), nullable=False),
        sa.Column("upload_id", TEXT),
        sa.Column("is_stored", sa.Boolean(), nullable=False),
        sa.Column("folder_name", TEXT, nullable=False),
        sa.Column("lives_by_source", sa.Boolean(), nullable=False),
        sa.Column("expires_at", sa.DateTime()),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("item_id", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name=op.f("fk_versions_item_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_versions")),
    )
    op.create_index(op.f("ix_versions_expires_at"), "versions", ["expires_at"])
    op.create_index(op.f("ix_versions_folder_name"), "versions", ["folder_name"])
    op.create_index(op.f("ix_versions_item_id"), "versions", ["item_id"])
    op.create_index(op.f("ix_versions_made_from"), "versions", ["made_from"])
    op.create_index(op.f("ix_versions_upload_id"), "versions", ["upload_id"])
    op.create_table(
        "item_scans",
        sa.Column("item_id", TEXT, nullable=False),
        sa.Column("scan_id", TEXT, nullable=False),
        sa.Column("page_id", TEXT),
        sa.Column("version_id", TEXT),
        sa.Column("monitor_id", TEXT),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name=op.f("fk_item_scans_item_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["scan_id"], ["scans.id"], name=op.f("fk_item_scans_scan_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("item_id", "scan_id", name=op.f("pk_item_scans")),
    )
    op.create_index(op.f("ix_item_scans_scan_id_page_id"), "item_scans", ["scan_id", "page_id"])
    op.create_table(
        "issues",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("environment", sa.String(), nullable=False),
        sa.Column("monitor_id", TEXT),
        sa.Column("section", TEXT),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("fingerprint", TEXT, nullable=False),
        sa.Column("likeness", TEXT),
        sa.Column("component", TEXT, nullable=False),
        sa.Column("way", TEXT),
        sa.Column("viewport", TEXT),
        sa.Column("file", TEXT),
        sa.Column("rule_id", TEXT, nullable=False),
        sa.Column("title", TEXT, nullable=False),
        sa.Column("severity", sa.String(), nullable=False),
        sa.Column("outcome", TEXT, nullable=False),
        sa.Column("rank", sa.BigInteger(), nullable=False),
        sa.Column("message", TEXT, nullable=False),
        sa.Column("place", TEXT, nullable=False),
        sa.Column("suppressed", sa.Boolean(), nullable=False),
        sa.Column("review", sa.String()),
        sa.Column("first_seen_at", sa.DateTime(), nullable=False),
        sa.Column("closed_at", sa.DateTime()),
        sa.Column("returned_at", sa.DateTime()),
        sa.Column("times_returned", sa.BigInteger(), nullable=False),
        sa.Column("failing", sa.Boolean(), nullable=False),
        sa.Column("waiting", TEXT),
        sa.Column("counted", sa.Boolean(), nullable=False),
        sa.Column("uncounted", sa.String()),
        sa.Column("counted_in", TEXT),
        sa.Column("counted_as", TEXT),
        sa.Column("item_id", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name=op.f("fk_issues_item_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_issues")),
    )
    op.create_index("ix_issues_by_rank", "issues", ["project_id", "rank", "id", "monitor_id"])
    op.create_index("ix_issues_by_rule", "issues", ["project_id", "rule_id", "rank", "id", "monitor_id", "state"])
    op.create_index("ix_issues_by_section", "issues", ["project_id", "section", "rank", "id", "monitor_id", "state"])
    op.create_index("ix_issues_by_state", "issues", ["project_id", "state", "rank", "id", "monitor_id"])
    op.create_index(op.f("ix_issues_counted_in"), "issues", ["counted_in"])
    op.create_index(op.f("ix_issues_item_id"), "issues", ["item_id"])
    op.create_index(op.f("ix_issues_uncounted_monitor_id"), "issues", ["uncounted", "monitor_id"])
    op.create_index(
        "ix_issues_waiting", "issues", ["project_id", "waiting", "id", "monitor_id", "section", "environment"]
    )
    op.create_table(
        "item_changes",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("item_id", TEXT, nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("made_by", TEXT, nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("was", sa.Text(), nullable=False),
        sa.Column("became", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name=op.f("fk_item_changes_item_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", "item_id", name=op.f("pk_item_changes")),
    )
    op.create_index(op.f("ix_item_changes_item_id_id"), "item_changes", ["item_id", "id"])
    op.create_table(
        "standing_reviews",
        sa.Column("asset_id", TEXT, nullable=False),
        sa.Column("setting", TEXT, nullable=False),
        sa.Column("subject", TEXT, nullable=False),
        sa.Column("content", TEXT, nullable=False),
        sa.Column("digest", TEXT, nullable=False),
        sa.Column("places", sa.BigInteger(), nullable=False),
        sa.Column("review", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["asset_id"], ["assets.id"], name=op.f("fk_standing_reviews_asset_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("asset_id", "setting", "subject", "content", name=op.f("pk_standing_reviews")),
    )
    op.create_table(
        "answers",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("environment", sa.String(), nullable=False),
        sa.Column("question_id", TEXT, nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("version_id", TEXT),
        sa.Column("text", TEXT, nullable=False),
        sa.Column("answered_by", TEXT, nullable=False),
        sa.Column("answered_at", sa.DateTime(), nullable=False),
        sa.Column("last_used", sa.Text()),
        sa.Column("project_id", TEXT, nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name=op.f("fk_answers_project_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_answers")),
    )
    op.create_index(op.f("ix_answers_project_id"), "answers", ["project_id"])
    op.create_index(op.f("ix_answers_project_id_id"), "answers", ["project_id", "id"])
    op.create_index(op.f("ix_answers_question_id"), "answers", ["question_id"])
