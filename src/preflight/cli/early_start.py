"""Lets the document parsers load on one core while the command loads on another."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from preflight.engines.modules import modules_for
from preflight.platform.sandbox.launching import ForkServer
from preflight.standards.kinds import kind_named


@contextmanager
def parsers_loading(targets: Iterable[str]) -> Iterator[ForkServer | None]:
    """None if no target is named like a document: a folder has yet to be read."""
    kinds = {kind.type for kind in map(kind_named, targets) if kind and kind.is_document}
    if not kinds:
        yield None
        return
    with closing(ForkServer(modules_for(kinds))) as server:
        server.start()
        yield server
