"""The bodies of requests about connections."""

from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints, ValidationInfo, field_validator

from preflight.connections.folders import is_plain
from preflight.connections.records import ConnectionType
from preflight.inventory.inputs import Name
from preflight.platform.inputs import Input, ProjectId, Storable
from preflight.platform.urls import normalize_url


def _location(text: str) -> str:
    if not is_plain(text.rstrip("/")):
        raise ValueError("must be a location's name, or a path below it such as files/minutes, with no dot in front")
    return text.rstrip("/")


def _home(url: str) -> str:
    if "?" in (normal := normalize_url(url)):
        raise ValueError("must have no query")
    return normal.rstrip("/") + "/"


_Home = Annotated[str, StringConstraints(max_length=1000), Storable, AfterValidator(_home)]


class FolderSettings(Input):
    location: Annotated[str, Field(max_length=500), Storable, AfterValidator(_location)] = Field(
        description="A name that the operator gave this organization, with an optional path below it."
    )
    base_url: _Home | None = Field(None, description="The address at which the public gets this folder's files.")


class WordPressSettings(Input):
    url: _Home
    username: Annotated[Name, Field(pattern="^[^:]*$")]
    password: Name = Field(repr=False, description="An application password, from the user's profile.")


Settings = FolderSettings | WordPressSettings
SETTINGS: dict[ConnectionType, type[Settings]] = {"folder": FolderSettings, "wordpress": WordPressSettings}


class CreateConnection(Input):
    project_id: ProjectId
    name: Name
    type: ConnectionType
    settings: Settings

    @field_validator("settings", mode="before")
    @classmethod
    def _of_its_type(cls, settings: object, info: ValidationInfo) -> object:
        return SETTINGS[info.data["type"]].model_validate(settings) if "type" in info.data else settings


class ChangeConnection(Input):
    name: Name | None = None
    settings: dict[str, Annotated[str, Storable] | None] = Field(
        default_factory=dict, repr=False, description="Those that are left out stay as they are."
    )
