"""Asks the operator's vision model for drafts of alt text. Nothing waits for them."""

import base64
import json
import threading

import httpx
import structlog
from sqlalchemy import select, update

from preflight.fixes.answering import SHARED_KIND
from preflight.fixes.answers import tidied
from preflight.fixes.jobs import DRAFT
from preflight.fixes.reading import IS_OPEN
from preflight.fixes.tables import Fix, QuestionRow
from preflight.platform.egress.client import guarded_client
from preflight.platform.egress.policy import EgressBlocked
from preflight.platform.http import total_deadline
from preflight.platform.jobs import Handler
from preflight.platform.serial import well_formed
from preflight.platform.settings import Settings
from preflight.workbench import Workbench

log = structlog.get_logger()
MAX_DRAFT = 500
_MAX_REPLY_BYTES = 1 << 20
_PROMPT = "Write alt text for this picture in one short sentence. Say only what it shows."


def draft_alt_text(bench: Workbench, fix_id: str) -> None:
    """It stops at the first failure. The fix's next round tries again."""
    runtime = bench.runtime
    waiting = select(QuestionRow.id, QuestionRow.picture, Fix.project_id).join(Fix).order_by(QuestionRow.position)
    waiting = waiting.where(Fix.id == fix_id, ~Fix.deleting, IS_OPEN, QuestionRow.kind == SHARED_KIND)
    while runtime.settings.vision_url and not bench.draining.is_set():
        with runtime.read() as db:
            if not (row := db.execute(waiting.where(QuestionRow.has_picture, QuestionRow.draft.is_(None))).first()):
                return
            known = select(QuestionRow.draft).join(Fix).where(Fix.project_id == row[2], QuestionRow.id == row[0])
            draft = db.scalar(known.where(QuestionRow.draft.is_not(None)).limit(1))
        try:
            draft = _describe(runtime.settings, row[1] or b"") if draft is None else draft
        except (EgressBlocked, httpx.HTTPError, TimeoutError, ValueError, LookupError, TypeError) as error:
            log.warning("draft_failed", cause=type(error).__name__)
            return
        with runtime.write() as db:
            db.change(update(QuestionRow).filter_by(fix_id=fix_id, id=row[0]).values(draft=draft))


def _describe(settings: Settings, jpeg: bytes) -> str:
    picture = {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"}}
    message = {"role": "user", "content": [picture, {"type": "text", "text": _PROMPT}]}
    body = {"model": settings.vision_model, "messages": [message], "max_tokens": 100, "temperature": 0}
    headers = {"Accept-Encoding": "identity"}
    if settings.vision_key:
        headers["Authorization"] = f"Bearer {settings.vision_key.get_secret_value()}"
    url, reply = f"{(settings.vision_url or '').rstrip('/')}/chat/completions", bytearray()
    with (
        guarded_client(settings.vision_egress(), timeout=settings.vision_seconds) as client,
        total_deadline(settings.vision_seconds, threading.Event()) as extensions,
        client.stream("POST", url, json=body, headers=headers, extensions=extensions) as response,
    ):
        for chunk in response.raise_for_status().iter_raw():
            reply += chunk
            if len(reply) > _MAX_REPLY_BYTES:
                raise ValueError("too long")
    return tidied(well_formed(json.loads(reply)["choices"][0]["message"]["content"]))[:MAX_DRAFT]


HANDLERS = [Handler(DRAFT, draft_alt_text)]
