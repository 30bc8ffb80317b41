"""What every fixer is asked, and what it answers."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

from preflight.engines.contract import Box, Location
from preflight.engines.pdf.semantic.model import Model
from preflight.platform.content import Content

# certain: it follows from the file. inferred: a guess, to be confirmed. answered: a person said so.
Basis = Literal["certain", "inferred", "answered"]
QuestionKind = Literal["alt_text", "title", "language", "label", "link_text", "name", "check", "confirm"]

DECORATIVE = "decorative"
YES = "yes"
NO = "no"
# The code of the failure that a fix with a bug raises. Its message is the fix's name, a colon, and the cause.
FIX_FAILED = "fix_failed"
NO_WEB_VERSION = "no_web_version"


@dataclass(frozen=True, slots=True)
class FixOptions:
    retag: bool = False
    embed_fonts: bool = False
    fix_contrast: bool = False
    break_signatures: bool = False
    declare_pdfua: bool = False
    reading_view: bool = False
    # False where nobody will see the questions' pictures, which take time to draw.
    pictures: bool = True


Action = Literal[
    "role", "group", "decoration", "before", "after", "join", "continue", "split", "indent", "outdent",
    "text", "write", "describe", "label", "accept",
    "table", "headers", "scope", "add-line", "move-line", "remove-line", "merge-cells", "split-cells", "split-table",
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class Swap:
    """The text that is read in place of the words from one key to another."""

    first: str
    last: str
    text: str
    # Where the last word ends. The editor may have known it only as a part of a longer run of text.
    right: float = 0.0


@dataclass(frozen=True, slots=True)
class TagEdit:
    """A correction of a PDF's page. `key` names its block, and `others` any further ones."""

    page_number: int
    key: str
    action: Action
    # A role, a scope, "row" or "column", a doubt's id, or the key of another block or of the word where a split is.
    value: str = ""
    # How many rows and columns of a table are headers.
    rows: int = 0
    columns: int = 0
    by: str = ""
    others: tuple[str, ...] = ()
    # A region, or a range of a table's cells. This and `line` are on the page as it is turned upright.
    box: Box | None = None
    line: tuple[float, ...] = ()  # where a table's line is, and where it goes
    text: str = ""
    swaps: tuple[Swap, ...] = ()
    # The edits of one step are undone together.
    step: str = ""
    # Of the correction in another place that it follows. Where nobody has seen this place, it is a guess.
    pattern: str = ""
    is_guess: bool = False


@dataclass(frozen=True, slots=True)
class FixRequest:
    # The rules of the profiles. They decide what is asked; every fix that needs no person is made regardless.
    rule_ids: frozenset[str]
    options: FixOptions = FixOptions()
    # By question id. An answer is trimmed and never empty, and "decorative" is in lower case.
    answers: dict[str, str] = field(default_factory=dict)
    # The fixes that must not run, since they failed the check of an earlier attempt.
    left_out: frozenset[str] = frozenset()
    # What the kind's `prepare` found out with programs that the sandbox cannot run, in its own notation.
    prepared: str | None = None
    edits: list[TagEdit] = field(default_factory=list)
    # Whether the result is to have `pages`.
    review: bool = False
    # The answers that were given elsewhere, so that the caller has not seen what they are about in this file.
    recall: frozenset[str] = frozenset()
    # Of a converted file, its source's digest, on which the ids of its questions rest.
    source_sha256: str | None = None
    # The questions whose pictures the caller has.
    pictured: frozenset[str] = frozenset()


class Memory(Protocol):
    """Where a kind's `prepare` keeps its work, from one fix to the next."""

    def get(self, key: str) -> bytes | None: ...

    def put(self, key: str, data: bytes) -> None: ...

    def forget(self, keys: list[str]) -> None: ...

    def first_like(self, question_id: str, look: bytes) -> str:
        """The id of the question about the first picture that looked like this one, which may be this one."""


@dataclass(frozen=True, slots=True)
class Change:
    rule_id: str
    basis: Basis
    summary: str  # a whole sentence, in the past tense
    location: Location = field(default_factory=Location)  # of the first place, where `count` is above one
    count: int = 1
    # Of a change to a page, in plain words.
    before: str | None = None
    after: str | None = None


@dataclass(frozen=True, slots=True)
class Choice:
    """An answer that a question offers besides the usual ones."""

    answer: str
    label: str


@dataclass(frozen=True, slots=True)
class Guess:
    """What was guessed at one place, or at `count` places that are not known one by one."""

    summary: str
    location: Location = field(default_factory=Location)
    count: int = 1


@dataclass(frozen=True, slots=True)
class Subject:
    """What a question about an Office file is to show: some of its graphics, by their indexes, or a whole slide."""

    graphics: tuple[int, ...] = ()
    slide: int | None = None


@dataclass(frozen=True, slots=True)
class Question:
    id: str
    kind: QuestionKind
    prompt: str
    location: Location = field(default_factory=Location)
    suggestion: str | None = None  # never applied by itself
    rule_id: str | None = None
    nearby_text: str | None = None
    picture: bytes | None = None  # from `thumbnails.thumbnail`
    # Of a doubt, whose kind is "check": why, what a screen reader says there, and where else the answer holds.
    reason: str | None = None
    reading: str | None = None
    takes_text: bool = False  # the right text answers it, as well as yes and no
    other_places: list[Location] = field(default_factory=list)
    why_no_picture: str | None = None
    guesses: list[Guess] = field(default_factory=list)  # of a confirmation
    # Where a yes makes a change, `reading` is what is said after it, and this what is said without it.
    reading_now: str | None = None
    choices: list[Choice] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Note:
    """Something that was not fixed, and why."""

    code: str
    message: str


@dataclass(slots=True)
class FixResult:
    data: Content | None = None  # None where nothing changed
    changes: list[Change] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)  # those still open
    notes: list[Note] = field(default_factory=list)
    # The names of the fixes that changed something, in their order. `FixRequest.left_out` takes these.
    applied: list[str] = field(default_factory=list)
    # The ids of the answers that belong to this file.
    answered: list[str] = field(default_factory=list)
    # The questions of `FixRequest.recall` that belong to it.
    recalled: list[Question] = field(default_factory=list)
    # Of a tagged PDF, the model of each page, for a review.
    pages: list[Model] = field(default_factory=list)
    # What only LibreOffice can draw, by the id of its question.
    undrawn: dict[str, Subject] = field(default_factory=dict)
    # The corrected pages and their neighbours as they were before, so that an undo shows at once.
    uncorrected: list[Model] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Comparison:
    """A fixed file, to be compared with its source."""

    fixed: Content
    options: FixOptions
    changes: list[Change]


@dataclass(frozen=True, slots=True)
class Harm:
    """A difference that no fix was allowed to make."""

    message: str  # a clause, as in "page 3 looks different"
    # The fixes that may have caused it, likeliest first. It only shortens the search.
    suspects: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Remedy:
    """What `preflight fix` does about the findings of one rule."""

    how: Literal["fix", "question", "none"]
    text: str  # what it does, or why it does neither
    option: str | None = None  # the flag that it needs


@dataclass(frozen=True, slots=True)
class Likeness:
    """How a file in an old format and its modern copy compare. The lists hold numbers of printed pages."""

    pages: tuple[int, int]
    lost_text: list[int]
    added_text: list[int]
    other_look: list[int]
    # The copy's ink, as a share of the source's.
    ink_kept: float
