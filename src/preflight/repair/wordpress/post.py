"""A page or post as a fix's source. Its JSON is the file of the item's version."""

from dataclasses import dataclass, field
from typing import Literal

from preflight.engines.contract import Location, Origin
from preflight.platform import serial
from preflight.platform.content import Content, as_bytes

# How much of a publication's changes the public page has.
Extent = Literal["all", "some", "none"]
# A fix reaches a finding that has one of these origins and one of these rules.
REACHED: tuple[Origin, ...] = ("content", "media_library")
_ANSWERED = (
    "image-alt image-alt-placeholder image-hidden image-link-silent fake-heading heading-order fake-list "
    "table-headers-missing link-name link-vague link-vague-alone link-punctuation frame-title frame-same-title "
    "name-vague passage-language passage-language-valid phrase-language quotation-language"
)
ANSWERED_RULES = tuple(f"web.{name}" for name in _ANSWERED.split())


@dataclass(frozen=True, slots=True)
class LibraryPicture:
    """The featured picture, or one of a gallery shortcode. WordPress takes its alt text from the media library."""

    id: int
    url: str
    alt: str


@dataclass(frozen=True, slots=True)
class Post:
    # WordPress's `content.raw`.
    content: str
    library: list[LibraryPicture] = field(default_factory=list)
    # The page builder that shows its own data in place of the content.
    builder: str | None = None

    @classmethod
    def of(cls, data: Content) -> "Post":
        return serial.decode(as_bytes(data), cls)

    @property
    def data(self) -> bytes:
        return serial.encode(self)


@dataclass(frozen=True, slots=True)
class Asked:
    """Places of a public page, whose origins are wanted."""

    # The content as WordPress shows it, with shortcodes, reusable blocks and plugins' blocks filled in.
    rendered: str
    places: list[Location]


@dataclass(frozen=True, slots=True)
class Shown:
    """A picture that needs alt text. `library_id` is the one that the markup gives."""

    url: str
    library_id: int | None


@dataclass(frozen=True, slots=True)
class Picture:
    question_id: str
    thumbnail: bytes | None
    # What the media library says of it.
    suggestion: str | None = None


@dataclass(frozen=True, slots=True)
class Context:
    """What a fix needs from the site. It is the request's `prepared`."""

    # That which the public page declares.
    language: str | None = None
    # By address, as the markup has it. One that could not be fetched is missing.
    pictures: dict[str, Picture] = field(default_factory=dict)
