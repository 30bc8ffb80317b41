"""Scans markup through a real server and browser."""

import atexit
import contextlib
import io
import math
import struct
import threading
import wave
from dataclasses import dataclass
from functools import cache

from preflight.engines.contract import EngineRequest
from preflight.engines.web.catalog import BY_ID
from preflight.engines.web.session import Session
from preflight.pipeline.pictures.reader import Reader, ReadingsInMemory
from preflight.platform.egress.policy import EgressPolicy
from preflight.platform.sandbox.launching import ForkServer
from preflight.platform.sandbox.runner import Sandbox
from tests.web.servers import Server

PROSE = "The library lends seeds in spring, and asks that some are brought back after the harvest in autumn."
PICTURE = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' width='40' height='40'/%3E"
NO_ALT = f'<img src="{PICTURE}">'


def page(body, head=""):
    """Markup that starts with <html> or a doctype is a whole page already."""
    if body.startswith(("<html", "<!")):
        return body
    return f'<!doctype html><html lang="en"><head><title>Seed library</title>{head}</head><body>{body}</body></html>'


def request(*rules, depth="full", **parameters):
    """With no rules, all."""
    ids = frozenset(f"web.{rule}" for rule in rules) or frozenset(BY_ID)
    return EngineRequest(ids, dict.fromkeys(ids, parameters), depth)


def found(result):
    return [(seen.rule_id.removeprefix("web."), seen.outcome) for seen in result.observations]


def limitations(result):
    return {each.code: each.incomplete for each in result.limitations}


def sound(seconds, loudness=0.5, *, pauses=False):
    with io.BytesIO() as file:
        with wave.open(file, "wb") as recording:
            recording.setparams((1, 2, 8000, 0, "NONE", ""))
            levels = (0 if pauses and step % 2400 > 1400 else loudness for step in range(8000 * seconds))
            samples = (int(32767 * level * math.sin(step / 3)) for step, level in enumerate(levels))
            recording.writeframes(struct.pack(f"<{8000 * seconds}h", *samples))
        return file.getvalue()


@cache
def _sandbox():
    sandbox = Sandbox(ForkServer(), reuse_children=True)
    atexit.register(sandbox.close)
    return sandbox


def picture_reader(readings=None):
    return Reader(_sandbox(), readings or ReadingsInMemory(), threading.Event())


@dataclass
class Scanner:
    site: Server
    session: Session

    @classmethod
    @contextlib.contextmanager
    def open(cls, engine, site, *also_allowed, **options):
        policy = EgressPolicy([server.address for server in (site, *also_allowed)], public=False)
        with engine.session(policy, picture_reader=picture_reader(), **options) as session:
            yield cls(site, session)

    def scan(self, markup, *rules, depth="full", parameters=None, **options):
        """`markup` is a page's body, a whole page, or a Reply."""
        self.site.routes["/"] = page(markup) if isinstance(markup, str) else markup
        return self.session.scan_url(f"{self.site.url}/", request(*rules, depth=depth, **parameters or {}), **options)
