"""What passes between the steps of drawing. Each dictionary is by question id."""

from dataclasses import dataclass, field

from preflight.engines.contract import Box

COVERED = "There is no picture, since a part of it is covered or cannot be seen. Look at it in the document."
OFF_THE_SLIDE = "There is no picture, since it is not on the slide, so an audience does not see it."
LINKED = "There is no picture, since the document only links to it. Look at it in the document."
NOT_DRAWN = "There is no picture, since LibreOffice could not draw it. Look at it in the document."


@dataclass(frozen=True, slots=True)
class Cutting:
    """Boxes are in shares of the page."""

    page: int  # from 0
    # With none, all that is drawn on the page.
    box: Box | None = None
    outlined: list[Box] = field(default_factory=list)
    masked: list[Box] = field(default_factory=list)
    # Words that its page has, where LibreOffice might print one of the file's own pages instead.
    mark: str = ""


@dataclass(slots=True)
class Layout:
    pages: int = 0
    cuttings: dict[str, Cutting] = field(default_factory=dict)
    # Why a subject is not drawn.
    withheld: dict[str, str] = field(default_factory=dict)

    def on_new_page(self, question_id: str, mark: str = "") -> None:
        self.cuttings[question_id] = Cutting(self.pages, mark=mark)
        self.pages += 1


@dataclass(frozen=True, slots=True)
class Proof:
    data: bytes
    layout: Layout


@dataclass(frozen=True, slots=True)
class Drawing:
    picture: bytes | None = None
    why_none: str | None = None
