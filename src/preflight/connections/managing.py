"""Creating, finding and changing connections. Settings are tried before they are stored, with no transaction open."""

from pydantic import ValidationError
from sqlalchemy import select

from preflight.connections.contract import ConnectionFailure
from preflight.connections.inputs import SETTINGS, ChangeConnection, CreateConnection, Settings, WordPressSettings
from preflight.connections.records import ConnectionRecord
from preflight.connections.sources import open_source
from preflight.connections.tables import Connection
from preflight.connections.wordpress.site import WordPress
from preflight.platform.egress.policy import EgressBlocked, EgressPolicy
from preflight.platform.errors import Refusal, invalid
from preflight.platform.ids import new_id
from preflight.platform.paging import Page, PageRequest, paginate
from preflight.platform.runtime import Db, Runtime
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit


def tried_new(runtime: Runtime, actor: Actor, request: CreateConnection) -> Connection:
    actor.require("publish:write", request.project_id)
    connection = Connection(id=new_id("con"), project_id=actor.project_id, organization_id=actor.organization_id)
    connection.name, connection.type, connection.environment = request.name, request.type, actor.environments[-1]
    return _tried(runtime, connection, request.settings)


def tried_change(runtime: Runtime, actor: Actor, connection_id: str, change: ChangeConnection) -> Connection:
    """As it would be, and not stored."""
    with runtime.read() as db:
        connection = find_connection(db, actor, connection_id)
    connection.name = change.name or connection.name
    if not change.settings:
        return connection
    password = _password_of(runtime, connection)
    try:
        stored = connection.settings | ({"password": password} if password else {})
        settings = SETTINGS[connection.type].model_validate({**stored, **change.settings})
    except ValidationError as error:
        field, problem = error.errors()[0]["loc"][0], error.errors()[0]["msg"].removeprefix("Value error, ")
        raise invalid(f"settings.{field}: {problem}.", field=field) from None
    is_moved = isinstance(settings, WordPressSettings) and settings.url != connection.settings["url"]
    if is_moved and "password" not in change.settings:
        raise invalid("The stored password is for another address. Give the password again.", field="password")
    return _tried(runtime, connection, settings)


def create_connection(db: Db, actor: Actor, tried: Connection) -> ConnectionRecord:
    audit(db, actor, "connection.created", tried.id, type=tried.type, **tried.settings)
    return present(db.create(tried))


def find_connection(db: Db, actor: Actor, connection_id: str, *, lock: bool = False) -> Connection:
    actor.require("publish:write")
    return actor.find(db, Connection, connection_id, "connection", lock=lock)


def get_connection(db: Db, actor: Actor, connection_id: str) -> ConnectionRecord:
    return present(find_connection(db, actor, connection_id))


def list_connections(db: Db, actor: Actor, project_id: str, page: PageRequest) -> Page[ConnectionRecord]:
    actor.require_listing("publish:write", project_id)
    ours = Connection.project_id == project_id, Connection.environment.in_(actor.environments)
    return paginate(db, select(Connection).where(*ours), (Connection.id,), page, present)


def present(connection: Connection) -> ConnectionRecord:
    return ConnectionRecord(**{name: getattr(connection, name) for name in ConnectionRecord.__dataclass_fields__})


def _tried(runtime: Runtime, connection: Connection, settings: Settings) -> Connection:
    connection.settings = settings.model_dump(exclude_none=True, exclude={"password"})
    if isinstance(settings, WordPressSettings):
        _require_encryption(runtime, settings.url)
        if _password_of(runtime, connection) != settings.password:
            connection.password = runtime.vault.seal(settings.password.encode())
    try:
        with runtime.read() as db:
            source = open_source(db, connection)
        source.check()
    except ConnectionFailure as failure:
        raise Refusal(422, failure.code, failure.message) from failure
    return connection


def lacks_plugin(runtime: Runtime, actor: Actor, connection_id: str) -> bool:
    """Asks a WordPress now. Raises ConnectionFailure."""
    with runtime.read() as db:
        connection = find_connection(db, actor, connection_id)
        source = open_source(db, connection) if connection.type == "wordpress" else None
    return isinstance(source, WordPress) and not source.has_plugin()


def _password_of(runtime: Runtime, connection: Connection) -> str | None:
    return runtime.vault.unseal(connection.password).decode() if connection.password else None


def _require_encryption(runtime: Runtime, url: str) -> None:
    try:
        if not url.startswith("https:"):
            EgressPolicy(runtime.settings.egress_allow, public=False).check_url(url, resolve=False)
    except EgressBlocked:
        raise invalid(
            "Give an address that starts with https, or the password could be read on its way.", field="url"
        ) from None
