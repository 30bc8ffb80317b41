"""Asks the operator's vision model for drafts of alt text. Nothing waits for them."""

import base64
import json
import re
import threading

import httpx
import structlog
from sqlalchemy import func, select, update

from preflight.fixes.answer_sheets import tidied
from preflight.fixes.jobs import DRAFT
from preflight.fixes.questions import SHARED_KIND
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
_UNFINISHED = ("length", "content_filter", "tool_calls", "function_call", "error")
# Some servers leave a model's reasoning in its reply, and its opening tag may be part of the prompt.
_REASONING = re.compile(r"\A.*</think>|<think>.*", re.DOTALL)


def draft_alt_text(bench: Workbench, fix_id: str) -> None:
    """It stops at the first failure, and passes over a reply that is no draft. The fix's next round tries again."""
    runtime, has_draft = bench.runtime, func.coalesce(QuestionRow.draft, "") != ""
    passed_over: list[str] = []
    waiting = select(QuestionRow.id, QuestionRow.picture, Fix.project_id).join(Fix).order_by(QuestionRow.position)
    waiting = waiting.where(Fix.id == fix_id, ~Fix.deleting, IS_OPEN, QuestionRow.kind == SHARED_KIND)
    while runtime.settings.vision_url and not bench.draining.is_set():
        with runtime.read() as db:
            untried = waiting.where(QuestionRow.has_picture, ~has_draft, QuestionRow.id.not_in(passed_over))
            if not (row := db.execute(untried).first()):
                return
            known = select(QuestionRow.draft).join(Fix).where(Fix.project_id == row[2], QuestionRow.id == row[0])
            draft = db.scalar(known.where(has_draft).limit(1))
        try:
            draft = _describe(runtime.settings, row[1] or b"") if draft is None else draft
        except (EgressBlocked, httpx.HTTPError, TimeoutError, ValueError, LookupError, TypeError) as error:
            log.warning("draft_failed", cause=type(error).__name__)
            return
        if not draft:
            log.warning("draft_failed", cause="the reply was empty, cut off or too long")
            passed_over.append(row[0])
            continue
        with runtime.write() as db:
            db.change(update(QuestionRow).filter_by(fix_id=fix_id, id=row[0]).values(draft=draft))


def _describe(settings: Settings, jpeg: bytes) -> str | None:
    picture = {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"}}
    message = {"role": "user", "content": [picture, {"type": "text", "text": _PROMPT}]}
    # Reasoning models refuse a temperature and `max_tokens`, and would spend a small budget before their first word.
    body = {"model": settings.vision_model, "messages": [message]}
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
    choice = json.loads(reply)["choices"][0]
    if (
        not isinstance(text := dict(choice["message"]).get("content"), str)
        or choice.get("finish_reason") in _UNFINISHED
    ):
        return None
    draft = tidied(well_formed(_REASONING.sub("", text)))
    return draft if len(draft) <= MAX_DRAFT else None


HANDLERS = [Handler(DRAFT, draft_alt_text)]
