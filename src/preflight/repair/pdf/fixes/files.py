"""Layers, embedded files and media clips."""

import mimetypes
from pathlib import PurePosixPath
from typing import Any

from pikepdf import Array, Dictionary

from preflight.engines.contract import Location
from preflight.engines.pdf.objects import Node, as_name
from preflight.engines.pdf.rules import annotations
from preflight.engines.pdf.rules import files as rules
from preflight.repair.contract import Question, QuestionKind
from preflight.repair.pdf.job import PdfRepair

_STATES = {"View": "/ViewState", "Print": "/PrintState", "Export": "/ExportState"}


def _switches_nothing(properties: Node, configuration: Node) -> bool:
    """Whether each layer is on or off for viewing, printing and export just as it is anyway."""
    everything = properties.nodes("/OCGs") if configuration.name("/BaseState") == "OFF" else []
    off = {layer.key for layer in everything + configuration.nodes("/OFF")}
    off -= {layer.key for layer in configuration.nodes("/ON")}
    for switch in configuration.nodes("/AS"):
        for layer in switch.nodes("/OCGs"):
            for category in map(as_name, switch.values("/Category")):
                usage = layer.node("/Usage").node(f"/{category}")
                state = usage.name(_STATES[category]) if category in _STATES else "depends" if usage else None
                if state not in (None, "OFF" if layer.key in off else "ON"):
                    return False
    return True


def _answer_or_ask(
    job: PdfRepair, kind: QuestionKind, rule_id: str, subject: str, prompt: str, place: Location
) -> str | None:
    question_id = job.journal.question_id(kind, subject)
    if not (answer := job.journal.answer(question_id)):
        job.journal.ask(Question(question_id, kind, prompt, place, rule_id=rule_id))
    return answer


def layers(job: PdfRepair) -> None:
    if not job.faults(rules.layers):
        return
    properties, held = job.document.catalog.node("/OCProperties"), job.pdf.Root.OCProperties
    others = held.get("/Configs")
    natives = [held.get("/D"), *(others.as_list() if isinstance(others, Array) else [others])]
    nodes = [
        properties.node("/D"),
        *map(properties.store.node, properties.store.listed(properties.raw.get("/Configs"))),
    ]
    for number, (node, native) in enumerate(zip(nodes, natives, strict=False)):
        if not isinstance(native, Dictionary):
            continue
        if not node.text("/Name") and not number:
            native.Name = "Default"
            job.journal.changed("pdf.layers", "certain", "Named the default layer configuration.")
        elif not node.text("/Name"):
            shown = ", ".join(layer.text("/Name") or "" for layer in node.nodes("/ON")[:10]) or "its default layers"
            prompt = f"What should layer configuration {number} be called? It shows {shown}."
            if answer := _answer_or_ask(job, "name", "pdf.layers", f"layers {number}", prompt, Location()):
                native.Name = answer
                job.journal.changed("pdf.layers", "answered", "Named layer configurations.")
        if "/AS" in node and _switches_nothing(properties, node):
            del native["/AS"]
            job.journal.changed("pdf.layers", "certain", "Removed automatic switching of layers that had no effect.")
        elif "/AS" in node and job.journal.wants("pdf.layers"):
            message = "A layer shows only on screen or only in print. That was kept, though PDF/UA forbids it."
            job.journal.note("layer_switching_kept", message)


def _dictionaries_with(job: PdfRepair, key: str) -> list[Any]:
    """File specifications and clips are often no objects of their own, so they are searched for."""
    found, pending = [], [each for each in job.pdf.objects if isinstance(each, Dictionary | Array)]
    while pending:
        holder = pending.pop()
        if isinstance(holder, Dictionary) and key in holder:
            found.append(holder)
        values = holder.as_list() if isinstance(holder, Array) else [value for _, value in holder.items()]
        pending += [value for value in values if isinstance(value, Dictionary | Array) and not value.is_indirect]
    return found[::-1]


def file_names(job: PdfRepair) -> None:
    rule_id = "pdf.embedded-file-name"
    for number, file in enumerate(_dictionaries_with(job, "/EF") if job.faults(rules.embedded_file_name) else ()):
        names = [str(file.get(key, "")) for key in ("/UF", "/F")]
        if all(names):
            continue
        prompt = f"What is the file name of attachment {number + 1}? {file.get('/Desc', '')}".strip()
        name = names[0] or names[1] or _answer_or_ask(job, "name", rule_id, f"file {number}", prompt, Location())
        if name:
            file.UF, file.F = names[0] or name, names[1] or name
            job.journal.changed(rule_id, "certain" if any(names) else "answered", "Named attachments.")


def media_clips(job: PdfRepair) -> None:
    rule_id = "pdf.media-clip"
    if not job.faults(annotations.media_clip):
        return
    clips = [each for each in _dictionaries_with(job, "/D") if each.get("/S") == "/MCD"]
    for number, clip in enumerate(clips):
        name = str(clip.D.get("/UF", clip.D.get("/F", ""))) if isinstance(clip.D, Dictionary) else ""
        if "/CT" not in clip and (media_type := mimetypes.types_map.get(PurePosixPath(name).suffix.lower())):
            clip.CT = media_type
            job.journal.changed(rule_id, "certain", "Stated the type of media clips.")
        texts = [str(each) for each in clip.Alt.as_list()] if isinstance(clip.get("/Alt"), Array) else []
        if not texts or len(texts) % 2 or not all(texts[1::2]):
            prompt = f"What does the media clip {name or number + 1} show or say?"
            if answer := _answer_or_ask(
                job, "alt_text", rule_id, f"clip {number}", prompt, Location(name=name or None)
            ):
                clip.Alt = Array(["", answer])
                job.journal.changed(rule_id, "answered", "Described media clips.")
