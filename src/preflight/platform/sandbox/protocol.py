"""What crosses the sandbox's wall. Replies are JSON, never pickles: the child is not trusted."""

from dataclasses import dataclass, field

from preflight.platform.failures import FailureStatus
from preflight.platform.progress import PageProgress

MAX_MAPPED = 2  # a document and its fixed copy


@dataclass(frozen=True, slots=True)
class Workspace:
    """For a library that cannot work without threads and files of its own."""

    # The one folder that the child may write in.
    folder: str
    # What it may read beside that, code and fonts.
    readable: list[str]


@dataclass(frozen=True, slots=True)
class Order:
    """Sent as one line, before the document's bytes."""

    function: str  # module:name
    arguments: list[str]  # each as JSON
    size: int
    seconds: int
    memory_bytes: int
    # Whether the child may wait for another order.
    may_stay: bool
    workspace: Workspace | None = None
    # What comes as a descriptor, ahead of the first order: members of the first argument, and "" for the document.
    mapped: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Reply:
    """Sent as one line, before the function's result. One that is not the last has progress, or a piece of a file."""

    failure: tuple[FailureStatus, str, str] | None = None
    out_of_memory: bool = False
    # The exception's class and place. Its text may quote the document, so it stays out of logs.
    crash: str | None = None
    traceback: str | None = None
    layers: list[str] = field(default_factory=list)
    size: int = 0  # of the result
    stays: bool = False
    is_last: bool = True
    progress: PageProgress | None = None
    file_member: str | None = None  # of the result, which the pieces make up
