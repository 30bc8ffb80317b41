"""The base of every request body."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from preflight.platform.ids import id_pattern
from preflight.platform.serial import well_formed

T = TypeVar("T")


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("must not hold a NUL character")
    if well_formed(text) != text:
        raise ValueError("must not hold half of a surrogate pair")
    return text


def _distinct(items: list[Any]) -> list[Any]:
    if len(set(items)) < len(items):
        raise ValueError("must not repeat an item")
    return items


def _whole(value: object) -> object:
    """JSON has one kind of number, so 3.0 is an integer; "3" and true are not."""
    if isinstance(value, bool | str):
        raise ValueError("must be an integer")
    return value


def _written(value: object) -> object:
    if isinstance(value, int | float):
        raise ValueError("must be an RFC 3339 string")
    return value


# PostgreSQL's text cannot hold NUL.
Storable = AfterValidator(_storable)
Distinct = Annotated[list[T], AfterValidator(_distinct), Field(json_schema_extra={"uniqueItems": True})]
Whole = BeforeValidator(_whole)
Written = BeforeValidator(_written)

Environment = Literal["test", "staging", "production"]
ProjectId = Annotated[str, StringConstraints(pattern=id_pattern("prj"))]
UploadId = Annotated[str, StringConstraints(pattern=id_pattern("upl"))]
ScanId = Annotated[str, StringConstraints(pattern=id_pattern("scn"))]
RulePackId = Annotated[str, StringConstraints(pattern=id_pattern("rpk"))]
Sha256 = Annotated[str, StringConstraints(pattern="^[a-f0-9]{64}$")]
AssetKey = Annotated[str, StringConstraints(min_length=1, max_length=2048), Storable]
Note = Annotated[str, Field(max_length=2000), Storable]
Reason = Annotated[str, StringConstraints(min_length=1, max_length=2000, strip_whitespace=True), Storable]
ProfileSelector = Annotated[
    str,
    StringConstraints(
        max_length=200, pattern=r"^[a-z0-9]+([._-][a-z0-9]+)*@(latest|[0-9]+\.[0-9]+(\.[0-9]+)?(-[0-9A-Za-z.-]+)?)$"
    ),
]
