"""What several routes share in the OpenAPI document."""

from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Query

T = TypeVar("T")
ProjectQuery = Annotated[str, Query(max_length=200, description="The key's own project, as `GET /v1/me` gives it.")]


@dataclass(frozen=True, slots=True)
class Listing(Generic[T]):
    data: list[T]


def file_responses(*media_types: str) -> dict[int | str, dict[str, Any]]:
    etag = {"ETag": {"description": "The quoted SHA-256 of the bytes.", "schema": {"type": "string"}}}
    return {
        200: {"description": "The file.", "headers": etag, "content": {each: {} for each in media_types}},
        304: {"description": "`If-None-Match` holds the file's ETag."},
    }
